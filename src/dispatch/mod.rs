//! The tick and its loops, and the one place where host code runs.
//!
//! A `Guard` is one call's stay in a scheduler. It lends out the state or runs host code, never both
//! at once, so no reference into the state is alive while a callback or another thread calls in.

mod calls;
mod cocos;
mod events;
mod guard;
mod hooks;
mod inner;
pub mod inspect;
mod lease;
mod manner;
mod native;
pub mod posts;
pub mod removal;
mod running;
pub mod save;
mod scheduler;
pub mod short;
mod state;
pub mod tick;

pub use calls::{CallHooks, EntryHook};
pub use events::{Event, EventHook};
pub use guard::Guard;
pub use manner::Manner;
pub use scheduler::{Options, Scheduler, Shared};
pub use state::{Profile, State};
