//! The layer between threads, the state and the host's code.
//!
//! A `Turn` is one thread's stay in a scheduler. It lends out the state or runs host code, never
//! both at once, so no reference into the state is alive while a callback calls back in.

#[cfg(not(loom))]
mod barrier;
mod gate;
mod handover;
mod post_queue;
mod posts;
mod requests;
mod run;
mod scheduler;
mod settle;
mod sync;
mod turn;
mod unwind;

#[cfg(loom)]
pub use gate::Gate;
pub use post_queue::Post;
pub use run::{Found, Halt, Run, Step};
pub use scheduler::{Scheduler, Shared};
pub use turn::{Gone, Turn};
pub use unwind::{finally, on_unwind};
