//! The timers of one clock that count the same thing, by deadline.
//!
//! A timer waits in the wheel if that has a slot for it, and otherwise in the heap. A queue with few
//! timers has no wheel. A round begins with `pick`, which moves the due timers to a heap of their
//! own, so that whatever comes due later waits for the next round.

use super::pairing_heap::{Nodes, PairingHeap};
use super::time::Time;
use super::timer::{Counts, Location, Order, TimerEntry, TimerId, Timers, timer_mut};
use super::wheel::Wheel;
use crate::error::Result;
use crate::store::{self, Box, Heap};
use arrayvec::ArrayVec;

/// A queue with more timers than this has a wheel, which takes 32 KB.
const FEW: usize = 128;

/// The wheel's spans are 12 ms long, which is a little under a frame.
const SECONDS_SHIFT: u32 = 23;

pub struct Queue {
    /// All its timers, also those that are paused or in lanes.
    pub len: u32,
    due: PairingHeap<TimerId>,
    heap: PairingHeap<TimerId>,
    wheel: Option<Box<Wheel>>,
}

/// Timers on their way to the heaps. Sorting them first is much faster than having a heap do it.
type Unsorted = ArrayVec<(Order, TimerId), 256>;

impl Queue {
    pub const EMPTY: Self =
        Self { len: 0, due: PairingHeap::EMPTY, heap: PairingHeap::EMPTY, wheel: None };

    /// Gets a wheel, if so many timers call for one.
    pub fn reserve(&mut self, len: usize, counts: Counts, heap: &Heap) -> Result<()> {
        if self.wheel.is_none() && len > FEW {
            let shift = if counts == Counts::Ticks { 0 } else { SECONDS_SHIFT };
            self.wheel = Some(store::boxed(Wheel::new(shift, *heap)?, *heap)?);
        }
        Ok(())
    }

    /// Forgets its timers, and keeps its wheel.
    pub fn clear(&mut self) {
        *self = Self { wheel: self.wheel.take(), ..Self::EMPTY };
        self.wheel.iter_mut().for_each(|wheel| wheel.clear());
    }

    /// Gives back the wheel of an empty queue.
    pub fn trim(&mut self) {
        self.wheel.take_if(|_| self.len == 0);
    }

    /// Adds a timer that has this deadline.
    pub fn insert(&mut self, id: TimerId, deadline: Time, now: Time, timers: &mut Timers) {
        if let Some(wheel) = &mut self.wheel {
            wheel.turn(now);
            if wheel.insert(id, deadline, timers) {
                return;
            }
        }
        timer_mut(timers, id).location = Location::Heap;
        self.heap.push(id, timers);
    }

    /// Gives a timer a turn in the running round.
    pub fn insert_due(&mut self, id: TimerId, timers: &mut Timers) {
        timer_mut(timers, id).location = Location::Due;
        self.due.push(id, timers);
    }

    /// Takes out a timer that is at this location, if that is part of a queue.
    pub fn remove(&mut self, id: TimerId, location: Location, timers: &mut Timers) {
        match (location, &mut self.wheel) {
            (Location::Wheel, Some(wheel)) => wheel.remove(id, timers),
            (Location::Heap, _) => self.heap.remove(id, timers),
            (Location::Due, _) => self.due.remove(id, timers),
            _ => {}
        }
    }

    pub fn first_due(&self) -> Option<TimerId> {
        self.due.first()
    }

    /// Gives a turn to each timer whose deadline has come, unless `divert` takes it.
    pub fn pick(
        &mut self,
        now: Time,
        timers: &mut Timers,
        mut divert: impl FnMut(TimerId, &mut TimerEntry) -> bool,
    ) {
        let (mut unsorted, mut wheel) = (Unsorted::new(), self.wheel.take());
        let mut take = |queue: &mut Self, id, timers: &mut Timers| {
            if !divert(id, &mut timers[id]) {
                queue.sort_in(id, &mut unsorted, now, timers);
            }
        };
        while let Some(id) = self.heap.first().filter(|&id| timers.key(id).0 <= now) {
            self.heap.pop(timers);
            take(self, id, timers);
        }
        if let Some(wheel) = &mut wheel {
            while wheel.empty_first_slot(now, timers, |id, timers| take(self, id, timers)) {}
        }
        self.wheel = wheel;
        self.sort(&mut unsorted, now, timers);
    }

    /// Sends a timer on its way to the due ones if its deadline is `now` or before, or to the heap.
    fn sort_in(&mut self, id: TimerId, unsorted: &mut Unsorted, now: Time, timers: &mut Timers) {
        let (order, timer) = (timers.key(id), timer_mut(timers, id));
        if timer.deadline <= now {
            (timer.location, timer.burst) = (Location::Due, 0);
        } else {
            timer.location = Location::Heap;
        }
        unsorted.push((order, id));
        if unsorted.is_full() {
            self.sort(unsorted, now, timers);
        }
    }

    fn sort(&mut self, unsorted: &mut Unsorted, now: Time, timers: &mut Timers) {
        unsorted.sort_unstable_by_key(|&(order, _)| order);
        let (due, later) = unsorted.split_at(unsorted.partition_point(|(order, _)| order.0 <= now));
        self.due.add_sorted(due.iter().map(|&(_, id)| id), timers);
        self.heap.add_sorted(later.iter().map(|&(_, id)| id), timers);
        unsorted.clear();
    }

    /// The earliest deadline of a timer that is queued, or `Time::MAX`.
    pub fn earliest(&mut self, timers: &mut Timers) -> Time {
        let first = |heap: PairingHeap<TimerId>, timers: &Timers| {
            heap.first().map_or(Time::MAX, |id| timers.key(id).0)
        };
        if let Some(mut wheel) = self.wheel.take() {
            // A slot has no order, so the first one moves to the heap if it may have the answer.
            let mut unsorted = Unsorted::new();
            wheel.empty_first_slot(first(self.heap, timers), timers, |id, timers| {
                self.sort_in(id, &mut unsorted, Time::MIN, timers);
            });
            self.sort(&mut unsorted, Time::MIN, timers);
            self.wheel = Some(wheel);
        }
        first(self.due, timers).min(first(self.heap, timers))
    }

    /// Panics unless each timer here is where it says, and in order. Returns how many there are.
    #[cfg(feature = "testing")]
    pub fn check(&self, timers: &Timers) -> usize {
        let mut total = self.wheel.as_ref().map_or(0, |wheel| wheel.check(timers));
        for (heap, location) in [(self.due, Location::Due), (self.heap, Location::Heap)] {
            let mut trees = Vec::from_iter(heap.first());
            while let Some(parent) = trees.pop() {
                let timer = &timers[parent].data.own;
                assert_eq!(timer.location, location);
                let next = |&id: &TimerId| timers[id].data.own.links.next;
                let children = || std::iter::successors(timer.links.child, next);
                assert!(children().all(|child| timers.key(parent) <= timers.key(child)));
                trees.extend(children());
                total += 1;
            }
        }
        total
    }
}
