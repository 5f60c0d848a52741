//! What threads share: the gate to a scheduler's state, and the queue of posts.
//!
//! Nothing here runs host code, apart from the allocator and the functions of a post's type.

mod barrier;
mod brief;
mod gate;
mod platform;
mod posts;

pub use gate::{Gate, Seat};
pub use platform::{AtomicBool, AtomicUsize, NOBODY, ThreadId, thread_id};
pub use posts::{Batch, Post, Posts};
