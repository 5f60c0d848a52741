//! Putting timers in the order of their calls, with no memory but the stack.

use super::wheel::{Heads, NO_HEADS};
use crate::native::links::{Links, List, Nodes};
use crate::native::time::Time;
use crate::native::timer::{Order, Place, TimerId, Timers, timer_mut};
use arrayvec::ArrayVec;

/// A timer's key has its deadline, its serial and its place in the run, so that only numbers of one
/// word are sorted. The first two count from those of the run's first timer, in so many bits.
const DEADLINE_BITS: u32 = 24;
const SERIAL_BITS: u32 = 31;
const PLACE_BITS: u32 = u64::BITS - DEADLINE_BITS - SERIAL_BITS;

/// At most so many timers are sorted at a time. The sorted runs are then merged.
const RUN: usize = 1 << PLACE_BITS;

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

/// The key of a timer without its place, unless it lies too far from the run's first timer. The
/// deadlines in one slot of the wheel never do.
#[inline]
fn key(order: Order, first: Order) -> Option<u64> {
    let deadline = (order.0 - first.0).cast_unsigned().wrapping_add(1 << (DEADLINE_BITS - 1));
    let serial = order.1.wrapping_sub(first.1).wrapping_add(1 << (SERIAL_BITS - 1));
    let fits = deadline >> DEADLINE_BITS | serial >> SERIAL_BITS == 0;
    fits.then_some((deadline << SERIAL_BITS | serial) << PLACE_BITS)
}

/// Sorts the first timers of the chains, at least one, and leaves the rest in `heads`.
fn sorted_run(heads: &mut Heads, now: Time, timers: &mut Timers) -> [List<TimerId>; 2] {
    let (mut keys, mut ids) = (ArrayVec::<u64, RUN>::new(), ArrayVec::<TimerId, RUN>::new());
    let Some(first) = heads.iter().find_map(|&head| head).map(|id| timers.key(id)) else {
        return [List::EMPTY; 2];
    };
    let mut due = 0;
    while keys.remaining_capacity() >= heads.len() {
        let before = keys.len();
        for next in &mut *heads {
            let Some(id) = *next else { continue };
            let order = timers.key(id);
            let Some(key) = key(order, first) else { continue };
            *next = timers.links(id).next;
            keys.push(key | keys.len() as u64);
            ids.push(id);
            due += usize::from(order.0 <= now);
        }
        if keys.len() == before {
            break;
        }
    }
    keys.sort_unstable();
    let (due, rest) = keys.split_at(due);
    let mut chain = |keys: &[u64], place| {
        let mut ids = keys.iter().map(|&key| ids[key as usize % RUN]);
        let first = ids.next();
        let (mut prev, mut current) = (None, first);
        while let Some(id) = current {
            current = ids.next();
            let timer = timer_mut(timers, id);
            (timer.links, timer.place) = (Links::between(prev, current), place);
            prev = Some(id);
        }
        List { first, last: prev }
    };
    [chain(due, Place::Due), chain(rest, Place::Near)]
}
