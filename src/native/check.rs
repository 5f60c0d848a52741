//! The native profile's invariants, for tests.

use super::clocks::Stage;
use super::state::Native;
use super::timer::Location;
use std::collections::HashMap;

/// Panics unless the lanes, the queues and the clocks' alarms agree with the entries.
pub fn check(native: &Native) {
    let Native { registry, clocks, updates, .. } = native;
    let (timers, is_over) = (&registry.timers, clocks.stage() == Stage::Over);
    registry.check();
    updates.plain.check(|id| registry.updates[id].data);
    updates.fixed.check(|id| registry.updates[id].data);
    // For each queue: its timers, and those that are in one of its parts.
    let mut tally = HashMap::<_, (usize, usize)>::new();
    for (_, entry) in timers.iter().filter(|(_, entry)| entry.is_live()) {
        let timer = &entry.data.own;
        let (all, queued) = tally.entry((timer.clock.number(), timer.counts as u8)).or_default();
        *all += 1;
        *queued += usize::from(!matches!(timer.location, Location::Paused | Location::Lane));
        match timer.location {
            Location::Due => assert!(!is_over),
            Location::Paused => assert!(!entry.flags.is_active()),
            _ => {
                let deadline = clocks[timer.clock].agenda.whole(entry).deadline;
                assert!(entry.flags.is_active());
                assert!(!is_over || clocks.expects(timer.clock, timer.counts, deadline));
            }
        }
    }
    for clock in clocks.ids() {
        let agenda = &clocks[clock].agenda;
        for (counts, queue) in agenda.queues.iter().enumerate() {
            let expected = tally.remove(&(clock.number(), counts as u8)).unwrap_or_default();
            assert_eq!((queue.len as usize, queue.check(timers)), expected);
        }
        if let Some(frame_timers) = &agenda.frame_timers {
            let lanes = &frame_timers.lanes;
            lanes.check(|id| timers[id].data.own.lane);
            let active = lanes.blocks().map(|(_, block)| block.active().count_ones() as usize);
            assert_eq!(active.sum::<usize>(), frame_timers.active);
        }
    }
    assert!(tally.is_empty());
}
