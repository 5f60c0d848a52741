//! What the diagnostics keep and print. They only read descriptions; `dispatch` feeds them.

mod slow;
mod tables;
mod timings;

pub use slow::real_time;
pub use tables::{TimingsTable, entries_head, entry_line};
pub use timings::{Code, Row};

use crate::store::Heap;
use slow::Stopwatch;
use timings::Timings;

/// The levels of the log hook.
pub const ERROR: u32 = 1;
pub const WARNING: u32 = 2;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Switches {
    pub traps: bool,
    pub timings: bool,
    pub leftovers: bool,
    /// It only tells the host that names are wanted.
    pub names: bool,
}

pub struct Diagnostics {
    pub switches: Switches,
    pub timings: Timings,
}

impl Diagnostics {
    pub fn new(heap: Heap) -> Self {
        Self { switches: Switches::default(), timings: Timings::new(heap, Stopwatch::default()) }
    }

    pub fn set_switches(&mut self, switches: Switches) {
        if switches.timings && !self.switches.timings {
            self.timings.clear();
        }
        self.switches = switches;
    }
}
