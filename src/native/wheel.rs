//! A timing wheel. Adding a timer and cancelling it are a few stores.
//!
//! Time is cut into spans, and a slot has a list of the timers of one span, in no order. The wheel
//! grows with its timers. With spans of 3 ms it reaches 6 seconds ahead at first, and 97 in the end.

use super::pairing_heap::{Links, Nodes};
use super::time::Time;
use super::timer::{Location, Timer, TimerEntry, TimerId, Timers, timer_mut};
use crate::error::Result;
use crate::store::{self, Heap, Id, Vec};

const FEWEST_SLOTS: usize = 1 << 11;
const MOST_SLOTS: usize = 1 << 15;

/// Following a list mostly waits for memory, so those of so many slots are followed side by side.
const AT_ONCE: usize = 8;

pub struct Wheel {
    /// A span is 2^shift long.
    shift: u32,
    /// The first span that has a slot.
    start: Time,
    /// No deadline here is earlier than this.
    first: Time,
    len: usize,
    /// The first timer of each list. Their number is a power of two.
    slots: Vec<Option<TimerId>>,
    /// Room to sort in. Each number has a timer's id, and above that the low part of its deadline.
    sorted: Vec<u64>,
}

fn id_in(number: u64) -> TimerId {
    Id::new(number as u32).expect("it was made from an id")
}

impl Wheel {
    /// It has no slots until `reserve`.
    pub fn new(shift: u32, heap: Heap) -> Self {
        let (slots, sorted) = (Vec::new_in(heap), Vec::new_in(heap));
        Self { shift, start: 0, first: Time::MAX, len: 0, slots, sorted }
    }

    /// Makes room for so many timers. Returns how many it has room for.
    pub fn reserve(&mut self, len: usize, timers: &mut Timers) -> Result<usize> {
        self.sorted.clear();
        store::reserve(&mut self.sorted, len)?;
        let wanted =
            (4 * self.sorted.capacity()).clamp(FEWEST_SLOTS, MOST_SLOTS).next_power_of_two();
        if wanted > self.slots.len() {
            let mut slots = Vec::new_in(*self.slots.allocator());
            store::reserve(&mut slots, wanted)?;
            slots.resize(wanted, None);
            self.len = 0;
            for mut next in std::mem::replace(&mut self.slots, slots) {
                while let Some(id) = next {
                    next = timers.links(id).next;
                    self.insert(id, timers.key(id).0, timers);
                }
            }
        }
        Ok(self.sorted.capacity())
    }

    pub fn trim(&mut self, len: usize) {
        self.sorted.clear();
        store::trim(&mut self.sorted, len);
    }

    pub fn clear(&mut self) {
        if self.len > 0 {
            self.slots.fill(None);
        }
        (self.start, self.first, self.len) = (0, Time::MAX, 0);
    }

    fn slot(&mut self, span: Time) -> &mut Option<TimerId> {
        let index = span as usize & (self.slots.len() - 1);
        &mut self.slots[index]
    }

    /// Gives the slots that time has passed to later spans, as far as they are empty.
    pub fn turn(&mut self, now: Time) {
        self.start = self.first.min(now) >> self.shift;
    }

    /// Adds a timer, and returns true, if there is a slot for its deadline.
    #[inline(always)]
    pub fn insert(&mut self, id: TimerId, deadline: Time, timers: &mut Timers) -> bool {
        let span = deadline >> self.shift;
        if !(0..self.slots.len() as Time).contains(&(span - self.start)) {
            return false;
        }
        (self.first, self.len) = (self.first.min(deadline), self.len + 1);
        let (next, timer) = (self.slot(span).replace(id), timer_mut(timers, id));
        (timer.links.prev, timer.links.next, timer.location) = (None, next, Location::Wheel);
        if let Some(next) = next {
            timers.links(next).prev = Some(id);
        }
        true
    }

    /// Takes out the timer of which this is a copy.
    #[inline(always)]
    pub fn remove(&mut self, timer: &Timer, timers: &mut Timers) {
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

    /// A time that no deadline here is before, and that is in the span of the earliest. It is
    /// `Time::MAX` if the wheel is empty.
    pub fn lower_bound(&mut self) -> Time {
        while self.len > 0 && self.slot(self.first >> self.shift).is_none() {
            self.first = self.end_of_span(self.first) + 1;
        }
        self.first
    }

    pub fn end_of_span(&self, time: Time) -> Time {
        time | ((1 << self.shift) - 1)
    }

    /// Takes out the timers whose deadlines are at most `limit`, and shows each to `keep`. Gives
    /// those that it keeps in the order of their calls.
    pub fn take_until<Keep: FnMut(&mut TimerEntry) -> bool>(
        &mut self,
        limit: Time,
        timers: &mut Timers,
        mut keep: Keep,
    ) -> impl Iterator<Item = TimerId> + use<'_, Keep> {
        self.sorted.clear();
        while self.first <= limit && self.lower_bound() <= limit {
            let (span, from) = (self.first >> self.shift, self.sorted.len());
            let spans = span..((limit >> self.shift) + 1).min(span + AT_ONCE as Time);
            self.first = spans.end << self.shift;
            let mut lists = [None; AT_ONCE];
            let lists = &mut lists[..(spans.end - span) as usize];
            lists.iter_mut().zip(spans).for_each(|(list, span)| *list = self.slot(span).take());
            while lists.iter().any(Option::is_some) {
                for next in &mut *lists {
                    let Some(id) = *next else { continue };
                    let entry = &mut timers[id];
                    let deadline = entry.data.own.deadline;
                    (*next, self.len) = (entry.data.own.links.next, self.len - 1);
                    if deadline > limit {
                        self.insert(id, deadline, timers);
                    } else if keep(entry) {
                        let offset = (deadline - (span << self.shift)).cast_unsigned();
                        self.sorted.push(offset << u32::BITS | u64::from(id.number()));
                    }
                }
            }
            let taken = &mut self.sorted[from..];
            taken.sort_unstable();
            for tie in taken.chunk_by_mut(|a, b| a >> u32::BITS == b >> u32::BITS) {
                tie.sort_unstable_by_key(|&number| timers[id_in(number)].serial());
            }
            if self.len == 0 {
                self.first = Time::MAX;
            }
        }
        self.sorted.iter().map(|&number| id_in(number))
    }

    /// Panics unless each timer is in its slot. Returns how many there are.
    #[cfg(feature = "testing")]
    pub fn check(&self, timers: &Timers) -> usize {
        let mut count = 0;
        for (slot, &head) in self.slots.iter().enumerate().filter(|_| self.len > 0) {
            for id in std::iter::successors(head, |&id| timers[id].data.own.links.next) {
                let timer = &timers[id].data.own;
                let span = timer.deadline >> self.shift;
                assert!(
                    timer.location == Location::Wheel && span as usize % self.slots.len() == slot
                );
                assert!(self.start <= self.first >> self.shift && self.first <= timer.deadline);
                assert!(span - self.start < self.slots.len() as Time);
                count += 1;
            }
        }
        assert_eq!(count, self.len);
        count
    }
}
