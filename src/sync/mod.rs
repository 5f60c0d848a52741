//! What threads share: the lock, the posts, and the requests of threads that found the lock taken.
//!
//! Nothing here runs host code, apart from the allocator and the functions of a post's type.

mod lock;
mod platform;
mod posts;
mod requests;

pub use lock::Lock;
pub use platform::{AtomicBool, AtomicUsize, Instant, compiler_fence};
pub use posts::{Batch, Post, Posts};
pub use requests::{GRACE, Progress, Removal, Request, Requests};
