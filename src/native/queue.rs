//! The timers of one clock that count the same thing, by deadline.
//!
//! A timer waits in the wheel if that has a slot for it, and otherwise in the heap. A queue with few
//! timers has no wheel. A round begins with `pick`, which moves the due timers to a heap of their
//! own, so that whatever comes due later waits for the next round.

use super::pairing_heap::{Nodes, PairingHeap};
use super::time::Time;
use super::timer::{Counts, Location, Timer, TimerEntry, TimerId, Timers, timer_mut};
use super::wheel::Wheel;
use crate::error::Result;
use crate::store::{self, Box, Heap};

/// A queue with more timers than this has a wheel.
const FEW: u32 = 128;

/// The wheel's spans are 3 ms long, so that a frame covers several.
const SECONDS_SHIFT: u32 = 21;

pub struct Queue {
    /// All its timers, also those that are paused or in lanes.
    pub len: u32,
    /// How many it has room for.
    capacity: u32,
    pub due: PairingHeap<TimerId>,
    heap: PairingHeap<TimerId>,
    wheel: Option<Box<Wheel>>,
}

impl Queue {
    pub const EMPTY: Self = Self {
        len: 0,
        capacity: FEW,
        due: PairingHeap::EMPTY,
        heap: PairingHeap::EMPTY,
        wheel: None,
    };

    /// Makes room for so many timers in all.
    pub fn reserve(
        &mut self,
        len: usize,
        counts: Counts,
        heap: &Heap,
        timers: &mut Timers,
    ) -> Result<()> {
        if len <= self.capacity as usize { Ok(()) } else { self.grow(len, counts, *heap, timers) }
    }

    #[cold]
    fn grow(&mut self, len: usize, counts: Counts, heap: Heap, timers: &mut Timers) -> Result<()> {
        let shift = if counts == Counts::Ticks { 0 } else { SECONDS_SHIFT };
        // If a new wheel gets no room, it has no slots either, and so stays empty.
        let wheel = match &mut self.wheel {
            Some(wheel) => wheel,
            none => none.insert(store::boxed(Wheel::new(shift, heap), heap)?),
        };
        self.capacity = wheel.reserve(len, timers)?.try_into().unwrap_or(u32::MAX);
        Ok(())
    }

    /// Forgets its timers, and keeps its wheel.
    pub fn clear(&mut self) {
        (self.len, self.due, self.heap) = (0, PairingHeap::EMPTY, PairingHeap::EMPTY);
        self.wheel.iter_mut().for_each(|wheel| wheel.clear());
    }

    /// Gives back spare room, and the wheel of an empty queue.
    pub fn trim(&mut self) {
        self.wheel.take_if(|_| self.len == 0);
        self.capacity = self.wheel.as_mut().map_or(FEW, |wheel| {
            wheel.trim(self.len as usize);
            self.len
        });
    }

    /// Adds a timer that has this deadline.
    #[inline(always)]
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

    /// Takes out a timer, of which this is a copy, if its location is part of a queue.
    #[inline(always)]
    pub fn remove(&mut self, id: TimerId, timer: &Timer, timers: &mut Timers) {
        match (timer.location, &mut self.wheel) {
            (Location::Wheel, Some(wheel)) => wheel.remove(timer, timers),
            (Location::Heap, _) => self.heap.remove(id, timers),
            (Location::Due, _) => self.due.remove(id, timers),
            _ => {}
        }
    }

    /// Gives a turn to each timer whose deadline has come, unless `divert` takes it.
    #[inline(never)]
    pub fn pick(
        &mut self,
        now: Time,
        timers: &mut Timers,
        mut divert: impl FnMut(&mut TimerEntry) -> bool,
    ) {
        let mut keep = |entry: &mut TimerEntry| {
            (entry.data.own.location, entry.data.own.burst) = (Location::Due, 0);
            !divert(entry)
        };
        while let Some(id) = self.heap.first().filter(|&id| timers.key(id).0 <= now) {
            self.heap.pop(timers);
            if keep(&mut timers[id]) {
                self.due.push(id, timers);
            }
        }
        if let Some(wheel) = &mut self.wheel {
            self.due.add_sorted(wheel.take_until(now, timers, keep), timers);
        }
    }

    fn earliest_outside_wheel(&self, timers: &Timers) -> Time {
        let first = |heap: PairingHeap<_>| heap.first().map_or(Time::MAX, |id| timers.key(id).0);
        first(self.due).min(first(self.heap))
    }

    /// As `earliest`, but cheaper, and it may be up to a span of the wheel too early.
    pub fn lower_bound(&mut self, timers: &Timers) -> Time {
        let in_wheel = self.wheel.as_mut().map_or(Time::MAX, |wheel| wheel.lower_bound());
        in_wheel.min(self.earliest_outside_wheel(timers))
    }

    /// The earliest deadline of a timer that is queued, or `Time::MAX`.
    pub fn earliest(&mut self, timers: &mut Timers) -> Time {
        let known = self.earliest_outside_wheel(timers);
        let Some(wheel) = &mut self.wheel else { return known };
        let bound = wheel.lower_bound();
        if bound < known {
            // A slot has no order. In the heap its timers have one that later changes keep.
            let keep = |entry: &mut TimerEntry| {
                entry.data.own.location = Location::Heap;
                true
            };
            let limit = wheel.end_of_span(bound);
            self.heap.add_sorted(wheel.take_until(limit, timers, keep), timers);
        }
        self.earliest_outside_wheel(timers)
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
