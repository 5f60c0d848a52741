//! What the diagnostics keep and print. They only read descriptions; `dispatch` feeds them.

mod decimal;
mod tables;
mod timings;

pub use tables::{entries_head, entry_line, timing_line, timings_head};
pub use timings::Row;

use crate::store::Heap;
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
        Self { switches: Switches::default(), timings: Timings::new(heap) }
    }

    pub fn set_switches(&mut self, switches: Switches) {
        if switches.timings && !self.switches.timings {
            self.timings.clear();
        }
        self.switches = switches;
    }
}
