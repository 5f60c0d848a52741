//! A timing wheel. Adding a timer and cancelling it are a few stores.
//!
//! Time is cut into spans, and a slot has a list of the timers of one span, in no order. With spans
//! of 12 ms, the wheel reaches 97 seconds ahead.

use super::pairing_heap::{Links, Nodes};
use super::time::Time;
use super::timer::{Location, TimerId, Timers, timer_mut};
use crate::error::Result;
use crate::store::{self, Heap, Vec};

const SLOTS: usize = 8192;

pub struct Wheel {
    /// A span is 2^shift long.
    shift: u32,
    /// The first span that has a slot.
    start: Time,
    /// No timer is in an earlier span than this.
    first: Time,
    len: usize,
    /// The first timer of each list.
    slots: Vec<Option<TimerId>>,
}

impl Wheel {
    pub fn new(shift: u32, heap: Heap) -> Result<Self> {
        let mut slots = Vec::new_in(heap);
        store::reserve(&mut slots, SLOTS)?;
        slots.resize(SLOTS, None);
        Ok(Self { shift, start: 0, first: Time::MAX, len: 0, slots })
    }

    pub fn clear(&mut self) {
        if self.len > 0 {
            self.slots.fill(None);
        }
        (self.start, self.first, self.len) = (0, Time::MAX, 0);
    }

    fn slot(&mut self, span: Time) -> &mut Option<TimerId> {
        &mut self.slots[span as usize % SLOTS]
    }

    /// Gives the slots that time has passed to later spans, as far as they are empty.
    pub fn turn(&mut self, now: Time) {
        self.start = self.first.min((now >> self.shift) + 1);
    }

    /// Adds a timer, and returns true, if there is a slot for its deadline.
    pub fn insert(&mut self, id: TimerId, deadline: Time, timers: &mut Timers) -> bool {
        let span = deadline >> self.shift;
        if !(0..SLOTS as Time).contains(&(span - self.start)) {
            return false;
        }
        (self.first, self.len) = (self.first.min(span), self.len + 1);
        let (next, timer) = (self.slot(span).replace(id), timer_mut(timers, id));
        (timer.links.prev, timer.links.next, timer.location) = (None, next, Location::Wheel);
        if let Some(next) = next {
            timers.links(next).prev = Some(id);
        }
        true
    }

    pub fn remove(&mut self, id: TimerId, timers: &mut Timers) {
        let timer = timer_mut(timers, id);
        let Links { prev, next, .. } = timer.links;
        match prev {
            Some(prev) => timers.links(prev).next = next,
            None => *self.slot(timer.deadline >> self.shift) = next,
        }
        if let Some(next) = next {
            timers.links(next).prev = prev;
        }
        self.len -= 1;
        if self.len == 0 {
            self.first = Time::MAX;
        }
    }

    /// Empties the first slot that has timers, if its span begins by `limit`, and gives each of them
    /// to `take`. Returns whether there was one.
    pub fn empty_first_slot(
        &mut self,
        limit: Time,
        timers: &mut Timers,
        mut take: impl FnMut(TimerId, &mut Timers),
    ) -> bool {
        let before = self.len;
        while self.len == before && before > 0 && self.first <= limit >> self.shift {
            let mut next = self.slot(self.first).take();
            while let Some(id) = next {
                next = timers.links(id).next;
                self.len -= 1;
                take(id, timers);
            }
            self.first = if self.len == 0 { Time::MAX } else { self.first + 1 };
        }
        self.len < before
    }

    /// Panics unless each timer is in its slot. Returns how many there are.
    #[cfg(feature = "testing")]
    pub fn check(&self, timers: &Timers) -> usize {
        let mut count = 0;
        for (slot, &head) in self.slots.iter().enumerate().filter(|_| self.len > 0) {
            for id in std::iter::successors(head, |&id| timers[id].data.own.links.next) {
                let timer = &timers[id].data.own;
                let span = timer.deadline >> self.shift;
                assert!(timer.location == Location::Wheel && span as usize % SLOTS == slot);
                assert!(self.start <= self.first && self.first <= span);
                assert!(span - self.start < SLOTS as Time);
                count += 1;
            }
        }
        assert_eq!(count, self.len);
        count
    }
}
