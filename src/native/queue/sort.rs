//! Putting timers in the order of their calls, with no memory but the stack.

use super::wheel::{Heads, NO_HEADS};
use crate::native::links::{Links, List};
use crate::native::time::Time;
use crate::native::timer::{Place, TimerId, Timers, timer_mut};
use arrayvec::ArrayVec;

/// So many timers are sorted at a time. The sorted runs are then merged.
const RUN: usize = 1 << u8::BITS;

/// Sorts the timers that are chained from `heads`. Returns those that are due at `now`, and the rest.
pub fn sorted(mut heads: Heads, now: Time, timers: &mut Timers) -> [List<TimerId>; 2] {
    let run = sorted_run(&mut heads, now, timers);
    if heads == NO_HEADS {
        return run;
    }
    let merge = |[due, rest]: &mut [List<TimerId>; 2],
                 [more_due, more]: [List<TimerId>; 2],
                 timers: &mut Timers| {
        due.merge(more_due, timers);
        rest.merge(more, timers);
    };
    // This counts in binary: each level is empty, or has twice as many runs as the one before.
    let mut levels = [None; u32::BITS as usize];
    levels[0] = Some(run);
    while heads != NO_HEADS {
        let (mut run, mut level) = (sorted_run(&mut heads, now, timers), 0);
        while let Some(other) = levels[level].take() {
            merge(&mut run, other, timers);
            level += 1;
        }
        levels[level] = Some(run);
    }
    let mut all = [List::EMPTY; 2];
    levels.into_iter().flatten().for_each(|run| merge(&mut all, run, timers));
    all
}

/// Sorts the first timers of the chains, and leaves the rest in `heads`.
fn sorted_run(heads: &mut Heads, now: Time, timers: &mut Timers) -> [List<TimerId>; 2] {
    // A key has the deadline, the serial and the place in `ids`, so that only numbers are sorted.
    let (mut keys, mut ids) = (ArrayVec::<u128, RUN>::new(), [None; RUN]);
    while *heads != NO_HEADS && keys.remaining_capacity() >= heads.len() {
        for next in &mut *heads {
            let Some(id) = *next else { continue };
            let entry = &timers[id];
            let low = entry.serial() << u8::BITS | keys.len() as u64;
            ids[keys.len()] = Some(id);
            keys.push(
                u128::from(entry.data.own.deadline.cast_unsigned()) << u64::BITS | u128::from(low),
            );
            *next = entry.data.own.links.next;
        }
    }
    keys.sort_unstable();
    let (due, rest) = keys.split_at(keys.partition_point(|&key| (key >> u64::BITS) as Time <= now));
    let mut chain = |keys: &[u128], place| {
        let mut ids = keys.iter().map(|&key| ids[usize::from(key as u8)]);
        let first = ids.next().flatten();
        let (mut prev, mut current) = (None, first);
        while let Some(id) = current {
            current = ids.next().flatten();
            let timer = timer_mut(timers, id);
            (timer.links, timer.place) = (Links::between(prev, current), place);
            prev = Some(id);
        }
        List { first, last: prev }
    };
    [chain(due, Place::Due), chain(rest, Place::Near)]
}
