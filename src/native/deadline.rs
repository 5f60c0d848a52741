//! How long until anything is due.

use super::Native;
use super::clocks::{SECONDS, TICKS};
use super::time::{self, NEVER};
use crate::state::Core;
use crate::store::Pos;

impl Core {
    pub fn next_native_deadline(&mut self) -> f64 {
        let Native { clocks, timers, .. } = &mut self.native;
        let mut from = Pos::START;
        while let Some(at) = self.updates.first_of(from, |block| block.active) {
            if !clocks[self.updates.row(at).1].paused {
                return 0.0;
            }
            from = at.next();
        }
        let mut soonest = f64::INFINITY;
        for (_, clock) in clocks.all_mut().filter(|(_, clock)| !clock.paused) {
            let steady = clock.steady.lanes.first_of(Pos::START, |block| block.active).is_some();
            if steady || clock.queues[TICKS].earliest(timers).is_some_and(|tick| tick < NEVER) {
                return 0.0;
            }
            let timer = clock.queues[SECONDS].earliest(timers).filter(|&deadline| deadline < NEVER);
            let timer = timer.map(|deadline| deadline.saturating_sub(clock.now()));
            let step = clock
                .fixed
                .first_of(Pos::START, |block| block.active)
                .map(|_| clock.time_to_step());
            match timer.into_iter().chain(step).min() {
                Some(0) => return 0.0,
                Some(wait) if clock.scale > 0.0 => {
                    soonest = soonest.min(time::seconds(wait) / clock.scale)
                }
                _ => {}
            }
        }
        soonest
    }
}
