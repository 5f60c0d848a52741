//! The native profile: integer clocks, and timers queued by deadline.
//!
//! From the bottom up: `time` converts seconds to units. `clocks` keeps the readings, and knows
//! which clocks a tick must visit. `timer` has the rules for one timer, and `queue` orders many.
//! An `Agenda` is what one clock has scheduled. `Native` joins them to the registry: `entries`
//! schedules and unschedules, `pausing` pauses, and `walk` steps through a tick.

mod agenda;
#[cfg(feature = "testing")]
mod check;
mod clocks;
mod entries;
mod frame_timers;
mod links;
mod members;
mod pausing;
mod queue;
mod save;
mod state;
mod steps;
mod time;
mod timer;
mod timers;
mod updates;
mod walk;

pub use clocks::ClockId;
#[cfg(feature = "testing")]
pub use save::seal;
pub use save::{Binding, BindingHook, Bound, Ids, Verdict};
pub use state::{ClockInfo, Native};
pub use timer::Counts;
pub use walk::{Calls, Run, Turn};
