//! A four-way heap of timers, earliest first. Each timer's `prev` is its place in it.

use super::Timers;
use crate::store::{Array, Id};

const WAYS: usize = 4;

fn put(heap: &mut [Id], at: usize, id: Id, timers: &mut Timers) {
    heap[at] = id;
    timers[id].prev = at as Id;
}

/// Puts `id` into the hole at `at`, or wherever above or below it belongs.
fn settle(heap: &mut [Id], mut at: usize, id: Id, timers: &mut Timers) {
    let order = timers.order(id);
    while at > 0 && timers.order(heap[(at - 1) / WAYS]) > order {
        put(heap, at, heap[(at - 1) / WAYS], timers);
        at = (at - 1) / WAYS;
    }
    loop {
        let children = at * WAYS + 1..heap.len().min(at * WAYS + 1 + WAYS);
        match children.map(|child| (timers.order(heap[child]), child)).min() {
            Some((least, child)) if least < order => {
                put(heap, at, heap[child], timers);
                at = child;
            }
            _ => return put(heap, at, id, timers),
        }
    }
}

pub fn push(heap: &mut Array<Id>, id: Id, timers: &mut Timers) {
    let end = heap.len();
    heap.push(id);
    settle(heap, end, id, timers);
}

pub fn remove(heap: &mut Array<Id>, id: Id, timers: &mut Timers) {
    let at = timers[id].prev as usize;
    if let Some(last) = heap.pop().filter(|&last| last != id) {
        settle(heap, at, last, timers);
    }
}

/// Panics unless it is a heap.
pub fn check(heap: &[Id], timers: &Timers) {
    for (at, &id) in heap.iter().enumerate() {
        assert_eq!(timers[id].prev as usize, at);
        assert!(timers.order(heap[at.saturating_sub(1) / WAYS]) <= timers.order(id));
    }
}
