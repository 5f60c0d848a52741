//! The native profile's invariants, for tests.

use super::links::Nodes;
use super::state::Native;
use super::timer::{Counts, Place};
use std::collections::HashMap;

impl Native {
    /// Panics unless the lanes, the queues and the clocks' alarms agree with the entries.
    pub fn check(&self) {
        self.registry.check();
        let timers = &self.registry.timers;
        self.updates.check(|id| self.registry.updates[id].data);
        self.fixed_updates.check(|id| self.registry.updates[id].data);
        // For each queue: its timers, and those that are in one of its parts.
        let mut tally = HashMap::<_, (usize, usize)>::new();
        for (id, entry) in timers.iter().filter(|(_, entry)| entry.is_live()) {
            let timer = &entry.data.own;
            let (all, queued) =
                tally.entry((timer.clock.number(), timer.counts as u8)).or_default();
            *all += 1;
            *queued += usize::from(!matches!(timer.place, Place::Paused | Place::InLane));
            match timer.place {
                Place::Nowhere => panic!("a timer is nowhere"),
                Place::Due | Place::Held | Place::Suspended => assert!(self.is_walking),
                Place::Paused => assert!(!entry.flags.is_active()),
                _ => {
                    assert!(entry.flags.is_active());
                    let (reason, when) = timer.counts.alarm(timers.key(id).0);
                    let is_watched = self.clocks.wakes_by(timer.clock, reason, when);
                    assert!(is_watched || timer.place == Place::InLane);
                }
            }
        }
        for clock in self.clocks.ids().filter(|&id| self.clocks.exists(id)) {
            let agenda = &self.clocks[clock].agenda;
            for (queue, counts) in agenda.queues.iter().zip(Counts::ALL) {
                let expected = tally.remove(&(clock.number(), counts as u8)).unwrap_or_default();
                assert_eq!((queue.len as usize, queue.check(timers)), expected);
            }
            if let Some(frame_timers) = &agenda.frame_timers {
                let lanes = &frame_timers.lanes;
                lanes.check(|id| timers[id].data.own.lane().expect("it has a lane"));
                let active = lanes.blocks().map(|(_, block)| block.active().count_ones() as usize);
                assert_eq!(active.sum::<usize>(), frame_timers.in_step);
            }
        }
        assert!(tally.is_empty());
    }
}
