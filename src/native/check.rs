//! The native invariants, for tests.

use super::Native;
use super::timer::Place;
use crate::state::Core;

impl Core {
    /// Panics unless queues, lanes, timers and entries agree.
    pub fn check_native(&self) {
        let Native { clocks, timers, .. } = &self.native;

        let (mut queued, mut members, mut lanes) = (0, 0, 0);
        for clock in clocks.all() {
            clock.fixed.check(&self.entries);
            clock.steady.lanes.check(timers);
            queued += clock.queues.iter().map(|queue| queue.check(timers)).sum::<usize>();
            members += clock.queues.iter().map(|queue| queue.members).sum::<usize>();
            lanes += clock.steady.lanes.len();
            assert!(
                self.walking
                    || clock.steady.cursor.is_none()
                        && clock.queues.iter().all(|queue| queue.due.is_empty())
            );
        }
        for id in 0..self.entries.end() {
            let Some(entry) =
                self.entries.get(id).filter(|entry| entry.is_timer() && self.is_native())
            else {
                continue;
            };
            let (timer, clock) = (&timers[id], &clocks[entry.clock]);
            members -= 1;
            assert!((entry.serial, entry.clock) == (timers.body(id).serial, timer.clock));
            assert_eq!(timer.paused, !self.is_active(id));
            let out = matches!(timer.place, Place::Out | Place::Benched);
            assert!(timer.paused == out || timer.place == Place::Due);
            queued -= usize::from(!out && timer.place != Place::Steady);
            lanes -= usize::from(timer.has_lane);
            let at = timer.has_lane.then(|| timers.body(id).lane);
            let active = at.is_some_and(|at| clock.steady.lanes.block(at).is_active(at.lane()));
            assert_eq!(active, timer.place == Place::Steady);
        }
        assert_eq!((queued, members, lanes), (0, 0, 0));
    }
}
