//! Putting timers in the order of their calls, with no memory but the stack.

use crate::native::links::{Links, List};
use crate::native::timer::{Place, TimerId, Timers, timer_mut};

/// So many timers are sorted at a time. The sorted runs are then merged.
const RUN: usize = 256;

/// Makes a sorted list of the timers that are chained from `first`, and gives them this place.
pub fn sorted(mut first: Option<TimerId>, place: Place, timers: &mut Timers) -> List<TimerId> {
    let run = sorted_run(&mut first, place, timers);
    if first.is_none() {
        return run;
    }
    // This counts in binary: each list is empty, or has twice as many runs as the one before.
    let mut merged = [List::EMPTY; u32::BITS as usize];
    merged[0] = run;
    while first.is_some() {
        let mut run = sorted_run(&mut first, place, timers);
        let mut level = 0;
        while merged[level].first.is_some() {
            run.merge(merged[level].take(), timers);
            level += 1;
        }
        merged[level] = run;
    }
    let mut all = List::EMPTY;
    merged.into_iter().for_each(|list| all.merge(list, timers));
    all
}

/// Sorts the first timers of a chain, and leaves the rest in `next`.
fn sorted_run(next: &mut Option<TimerId>, place: Place, timers: &mut Timers) -> List<TimerId> {
    let mut found = arrayvec::ArrayVec::<(u128, TimerId), RUN>::new();
    while let Some(id) = next.filter(|_| !found.is_full()) {
        let entry = &timers[id];
        let deadline = entry.data.own.deadline.cast_unsigned();
        found.push((u128::from(deadline) << 64 | u128::from(entry.serial()), id));
        *next = entry.data.own.links.next;
    }
    found.sort_unstable_by_key(|&(order, _)| order);
    let id_at = |position: usize| found.get(position).map(|&(_, id)| id);
    let mut prev = None;
    for (position, &(_, id)) in found.iter().enumerate() {
        let timer = timer_mut(timers, id);
        (timer.links, timer.place) = (Links::between(prev, id_at(position + 1)), place);
        prev = Some(id);
    }
    List { first: id_at(0), last: prev }
}
