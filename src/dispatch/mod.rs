//! The tick and its loops, and the one place where host code runs.
//!
//! A `Guard` is one call's stay in a scheduler. It lends out the state or runs host code, never both
//! at once, so no reference into the state is alive while a callback calls back in.

mod calls;
mod cocos;
mod guard;
mod hooks;
mod inspect;
mod lease;
mod native;
mod posts;
mod requests;
mod save;
mod scheduler;
mod state;
mod tick;
mod watch;

pub use calls::{CallHooks, EntryHook};
pub use guard::Guard;
pub use scheduler::{Options, Scheduler, Shared};
pub use state::{Profile, State};
