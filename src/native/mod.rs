//! The native profile: integer clocks, and timers queued by deadline.
//!
//! From the bottom up: `time` converts seconds to units. `timer` has the rules for one timer, and
//! `queue` orders many. An `Agenda` is what one clock has scheduled. `clocks` keeps the readings, and
//! knows which clocks a tick must visit. `Updates` and `Timetable` change the updates and the timers
//! of all clocks, and a `Walk` steps through a tick. `Native` joins them to the registry.

mod agenda;
#[cfg(feature = "testing")]
mod check;
mod clocks;
mod entries;
mod frame_timers;
mod members;
mod pairing_heap;
mod queue;
mod save;
mod state;
mod steps;
mod time;
mod timer;
mod timetable;
mod updates;
mod walk;
mod wheel;

#[cfg(feature = "testing")]
pub use save::seal;
pub use save::{Binding, BindingHook, Bound, Ids, Verdict};
pub use state::{ClockInfo, Native};
pub use timer::TimerId;
pub use updates::{CallColumns, Run};
pub use walk::{Turn, Walk};
