//! Lists threaded through the timers themselves, so that moving a timer needs no memory.

use super::Timers;
use super::timers::Timer;
use crate::store::{Id, NONE};

/// A list no longer than this is sorted on the stack. A longer one is first dealt into piles.
const SHORT: usize = 128;
const PILES: usize = 64;

#[derive(Clone, Copy)]
pub struct List {
    pub head: Id,
    pub tail: Id,
}

impl List {
    pub const EMPTY: Self = Self { head: NONE, tail: NONE };

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.head == NONE
    }

    #[inline(always)]
    pub fn push(&mut self, id: Id, timers: &mut Timers) {
        let timer = &mut timers[id];
        (timer.prev, timer.next) = (self.tail, NONE);
        *timers.slot_mut(self.tail).map_or(&mut self.head, |tail| &mut tail.next) = id;
        self.tail = id;
    }

    pub fn push_front(&mut self, id: Id, timers: &mut Timers) {
        let rest = std::mem::replace(self, Self::EMPTY);
        self.push(id, timers);
        self.append(rest, timers);
    }

    #[inline]
    pub fn append(&mut self, other: Self, timers: &mut Timers) {
        if !other.is_empty() {
            timers[other.head].prev = self.tail;
            *timers.slot_mut(self.tail).map_or(&mut self.head, |tail| &mut tail.next) = other.head;
            self.tail = other.tail;
        }
    }

    /// Removes the timer that has these neighbours.
    #[inline(always)]
    pub fn unlink(&mut self, prev: Id, next: Id, timers: &mut Timers) {
        *timers.slot_mut(prev).map_or(&mut self.head, |prev| &mut prev.next) = next;
        *timers.slot_mut(next).map_or(&mut self.tail, |next| &mut next.prev) = prev;
    }

    #[inline(always)]
    pub fn iter(self, timers: &Timers) -> impl Iterator<Item = (Id, &Timer)> {
        let mut next = self.head;
        std::iter::from_fn(move || {
            timers.slot(next).map(|timer| (std::mem::replace(&mut next, timer.next), timer))
        })
    }

    /// Sorts by deadline, then by the order of scheduling.
    pub fn sort(&mut self, timers: &mut Timers) {
        if self.head != self.tail && !self.sort_if_short(timers) {
            self.deal(timers);
        }
    }

    #[inline(never)]
    fn sort_if_short(&mut self, timers: &mut Timers) -> bool {
        // Plain words sort without branches: the top of the deadline, above the place in `ids`.
        let (mut ids, mut keys, mut len) = ([NONE; SHORT], [0_u64; SHORT], 0);
        for (id, timer) in self.iter(timers) {
            if len == SHORT {
                return false;
            }
            (ids[len], keys[len]) = (id, timer.deadline / SHORT as u64 * SHORT as u64 + len as u64);
            len += 1;
        }
        let id_of = |key: u64| ids[key as usize % SHORT];
        keys[..len].sort_unstable();
        for run in keys[..len].chunk_by_mut(|a, b| a ^ b < SHORT as u64).filter(|run| run.len() > 1)
        {
            run.sort_unstable_by_key(|&key| timers[id_of(key)].order());
        }
        *self = Self { head: id_of(keys[0]), tail: NONE };
        for place in 0..len {
            let id = id_of(keys[place]);
            let timer = &mut timers[id];
            timer.prev = std::mem::replace(&mut self.tail, id);
            timer.next = if place + 1 < len { id_of(keys[place + 1]) } else { NONE };
        }
        true
    }

    /// Deals the timers into piles by their leading digits, and sorts each pile.
    fn deal(&mut self, timers: &mut Timers) {
        let (mut least, mut most, mut sorted) = (u128::MAX, 0, true);
        for order in self.iter(timers).map(|(_, timer)| timer.order()) {
            sorted &= order >= most;
            (least, most) = (least.min(order), most.max(order));
        }
        if sorted {
            return;
        }
        let shift = (most - least).ilog2().saturating_sub(PILES.ilog2() - 1);
        let mut piles = [Self::EMPTY; PILES];
        let mut id = std::mem::replace(self, Self::EMPTY).head;
        while let Some(timer) = timers.slot(id) {
            let (pile, next) = (((timer.order() - least) >> shift) as usize, timer.next);
            piles[pile].push(std::mem::replace(&mut id, next), timers);
        }
        for pile in &mut piles {
            pile.sort(timers);
            self.append(*pile, timers);
        }
    }

    /// Panics unless the links agree. Returns the length.
    pub fn check(self, timers: &Timers) -> usize {
        let (last, len) = self.iter(timers).fold((NONE, 0), |(prev, len), (id, timer)| {
            assert_eq!(timer.prev, prev);
            (id, len + 1)
        });
        assert_eq!(last, self.tail);
        len
    }
}
