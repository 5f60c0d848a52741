//! The native profile: integer clocks, and timers queued by deadline.
//!
//! A timer is in one `Place` at a time. Most wait in their clock's queue. Those that run on every
//! tick share one deadline, so they sit in lanes instead and are called as updates are.

mod changes;
mod check;
mod clocks;
mod deadline;
mod firing;
mod heap;
mod list;
mod placing;
mod queue;
mod ring;
mod sort;
mod steady;
mod time;
mod timer;
mod walk;

pub use clocks::NO_CLOCKS;
pub use walk::walk;

use crate::error::Result;
use crate::state::Entries;
use crate::store::{Heap, Id, NONE};
use clocks::{Clocks, SECONDS};
use timer::Timers;

pub struct Native {
    pub clocks: Clocks,
    pub timers: Timers,
    /// Entries from this serial on were scheduled during the running tick.
    tick_serial: u64,
    /// The timer that is in the midst of a burst, and its calls so far.
    burst: (Id, u32),
    /// The periods that the running timer missed.
    pub missed: u64,
}

impl Native {
    pub const fn new(heap: Heap) -> Self {
        Self {
            clocks: Clocks::new(heap),
            timers: Timers::new(heap),
            tick_serial: 0,
            burst: (NONE, 0),
            missed: 0,
        }
    }

    pub fn reserve(&mut self, timers: usize) -> Result<()> {
        if timers == 0 { Ok(()) } else { self.clocks[0].queues[SECONDS].reserve_total(timers) }
    }

    pub fn trim(&mut self, timers: usize, budget: &mut usize) {
        self.timers.trim();
        for (slot, clock) in self.clocks.all_mut() {
            clock.fixed.trim(0, budget);
            clock.steady.lanes.trim(0, budget);
            for (line, queue) in clock.queues.iter_mut().enumerate() {
                queue.trim(if (slot, line) == (0, SECONDS) { timers } else { 0 });
            }
        }
    }

    pub fn compact(&mut self, entries: &mut Entries) -> bool {
        self.clocks.all_mut().fold(false, |unfinished, (_, clock)| {
            clock.fixed.compact(entries) | clock.steady.lanes.compact(&mut self.timers) | unfinished
        })
    }
}
