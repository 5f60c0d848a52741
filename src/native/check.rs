//! The native invariants, for tests.

use super::Native;
use super::timer::Place;
use crate::state::Core;

impl Core {
    /// Panics unless queues, lanes, timers and entries agree.
    pub fn check_native(&self) {
        let Native { clocks, timers, .. } = &self.native;
        let serial_of = |id| self.entries[id].serial;
        let (mut queued, mut members, mut lanes) = (0, 0, 0);
        for clock in clocks.all() {
            clock.fixed.check(serial_of);
            clock.steady.lanes.check(serial_of);
            queued += clock.queues.iter().map(|queue| queue.check(timers)).sum::<usize>();
            members += clock.queues.iter().map(|queue| queue.members).sum::<usize>();
            lanes += clock.steady.lanes.len();
            assert!(
                self.walking
                    || clock.steady.cursor.is_none()
                        && clock.queues.iter().all(|queue| queue.due.is_empty())
            );
        }
        assert_eq!(members, timers.len());
        for (id, timer) in (0..timers.end()).filter_map(|id| Some((id, timers.get(id)?))) {
            let (entry, clock) = (&self.entries[timer.entry], &clocks[timer.clock]);
            assert!((entry.detail, entry.serial, entry.clock) == (id, timer.serial, timer.clock));
            assert_eq!(timer.paused, !self.is_active(timer.entry));
            let out = matches!(timer.place, Place::Out | Place::Benched);
            assert!(timer.paused == out || timer.place == Place::Due);
            queued -= usize::from(!out && timer.place != Place::Steady);
            lanes -= usize::from(timer.has_lane);
            let at = timer.has_lane.then(|| clock.lane_of(timer));
            let active = at.is_some_and(|at| clock.steady.lanes.block(at).is_active(at.lane()));
            assert_eq!(active, timer.place == Place::Steady);
        }
        assert_eq!((queued, lanes), (0, 0));
    }
}
