//! Lists threaded through the timers themselves, so that moving a timer needs no memory.

use super::Timers;
use super::timer::Timer;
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

    /// Copies out the deadlines and ids in order, if they fit, and returns how many there are. It
    /// works from both ends at once, since each step may wait for memory.
    fn gather(self, found: &mut [(u64, Id); SHORT], timers: &Timers) -> Option<usize> {
        let (mut front, mut back) = (self.head, self.tail);
        for step in 0..SHORT / 2 {
            let (first, last) = (&timers[front], &timers[back]);
            (found[step], found[SHORT - 1 - step]) =
                ((first.deadline, front), (last.deadline, back));
            if front == back || first.next == back {
                let from_front = step + usize::from(front != back);
                found.copy_within(SHORT - 1 - step.., from_front);
                return Some(from_front + step + 1);
            }
            (front, back) = (first.next, last.prev);
        }
        None
    }

    /// Finds each timer's place by counting the keys below its own, which vector code does without
    /// a branch. A key is the top of the deadline above the old place, so no two are equal.
    #[inline(never)]
    fn sort_if_short(&mut self, timers: &mut Timers) -> bool {
        let mut found = [(0, NONE); SHORT];
        let Some(len) = self.gather(&mut found, timers) else { return false };
        let deadlines = found[..len].iter().map(|&(deadline, _)| deadline);
        let (least, most) =
            deadlines.fold((u64::MAX, 0), |(least, most), at| (at.min(least), at.max(most)));
        let shift = (u64::BITS - (most - least).leading_zeros()).saturating_sub(23);
        let mut keys = [i32::MAX; SHORT];
        for (place, (key, (deadline, _))) in keys.iter_mut().zip(&found[..len]).enumerate() {
            *key = (((deadline - least) >> shift) as usize * SHORT + place) as i32;
        }
        let (mut sorted, groups) =
            ([0; SHORT], keys[..len.next_multiple_of(16)].as_chunks::<16>().0);
        for &key in &keys[..len] {
            let below = groups.iter().fold([0; 4], |mut below, group| {
                group
                    .iter()
                    .enumerate()
                    .for_each(|(n, &other)| below[n % 4] += u32::from(other < key));
                below
            });
            sorted[below.iter().sum::<u32>() as usize % SHORT] = key as usize;
        }
        let id_of = |key: usize| found[key % SHORT].1;
        // Timers whose keys differ only in their old places are mostly in order already.
        for mut place in 1..len {
            while place > 0
                && sorted[place - 1] / SHORT == sorted[place] / SHORT
                && timers[id_of(sorted[place - 1])].order() > timers[id_of(sorted[place])].order()
            {
                sorted.swap(place - 1, place);
                place -= 1;
            }
        }
        *self = Self { head: id_of(sorted[0]), tail: NONE };
        for place in 0..len {
            let id = id_of(sorted[place]);
            let timer = &mut timers[id];
            timer.prev = std::mem::replace(&mut self.tail, id);
            timer.next = if place + 1 < len { id_of(sorted[place + 1]) } else { NONE };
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
