//! Lists threaded through the timers themselves, so that moving a timer needs no memory.

use super::Timers;
use super::timer::{Head, Place};
use crate::store::{Id, NONE, prefetch};

/// A list no longer than this is sorted on the stack. A longer one is first dealt into piles.
const SHORT: usize = 128;
const PILES: usize = 64;

/// Deadlines and ids.
type Found = [(u64, Id); SHORT];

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

    /// Makes `next` follow `prev`, or come first if that is `NONE`.
    #[inline(always)]
    fn set_next(&mut self, prev: Id, next: Id, timers: &mut Timers) {
        if prev == NONE { self.head = next } else { timers[prev].next = next }
    }

    #[inline(always)]
    fn set_prev(&mut self, next: Id, prev: Id, timers: &mut Timers) {
        if next == NONE { self.tail = prev } else { timers[next].prev = prev }
    }

    /// Puts a timer behind the last, and returns the `prev` that the caller must give it.
    #[inline(always)]
    pub fn extend(&mut self, id: Id, timers: &mut Timers) -> Id {
        self.set_next(self.tail, id, timers);
        std::mem::replace(&mut self.tail, id)
    }

    #[inline(always)]
    pub fn push(&mut self, id: Id, timers: &mut Timers) {
        let prev = self.extend(id, timers);
        let timer = &mut timers[id];
        (timer.prev, timer.next) = (prev, NONE);
    }

    pub fn push_front(&mut self, id: Id, timers: &mut Timers) {
        let rest = std::mem::replace(self, Self::EMPTY);
        self.push(id, timers);
        self.append(rest, timers);
    }

    #[inline]
    pub fn append(&mut self, other: Self, timers: &mut Timers) {
        if !other.is_empty() {
            timers[other.head].prev = self.extend(other.head, timers);
            self.tail = other.tail;
        }
    }

    /// Removes the timer that has these neighbours.
    #[inline(always)]
    pub fn unlink(&mut self, prev: Id, next: Id, timers: &mut Timers) {
        self.set_next(prev, next, timers);
        self.set_prev(next, prev, timers);
    }

    /// Takes out the first timer.
    #[inline(always)]
    pub fn pop(&mut self, timers: &mut Timers) -> Option<Id> {
        let id = self.head;
        self.unlink(NONE, timers.parts(id)?.0.next, timers);
        Some(id)
    }

    /// Splits off the front of a sorted list, as far as it is due at `now`.
    #[inline]
    pub fn split_due(&mut self, now: u64, timers: &mut Timers) -> Self {
        let (mut due, head) = (Self::EMPTY, self.head);
        while let Some(mut timer) =
            timers.try_timer(self.head).filter(|timer| timer.deadline <= now)
        {
            timer.place = Place::Due;
            prefetch(timer.body.call.object);
            due = Self { head, tail: std::mem::replace(&mut self.head, timer.next) };
        }
        if !due.is_empty() {
            timers[due.tail].next = NONE;
            self.set_prev(self.head, NONE, timers);
        }
        due
    }

    /// Merges two sorted lists.
    pub fn merge(&mut self, mut other: Self, timers: &mut Timers) {
        let mut own = std::mem::replace(self, Self::EMPTY);
        while !own.is_empty() && !other.is_empty() {
            if timers.order(other.head) < timers.order(own.head) {
                std::mem::swap(&mut own, &mut other);
            }
            let bound = timers.order(other.head);
            let run = own.iter(timers).take_while(|&(id, _)| timers.order(id) < bound).last();
            let (tail, next) = run.map(|(id, timer)| (id, timer.next)).expect("the head is less");
            self.append(Self { head: own.head, tail }, timers);
            own.head = next;
        }
        self.append(if own.is_empty() { other } else { own }, timers);
    }

    #[inline(always)]
    pub fn iter(self, timers: &Timers) -> impl Iterator<Item = (Id, &Head)> {
        let mut next = self.head;
        std::iter::from_fn(move || {
            timers.parts(next).map(|(timer, _)| (std::mem::replace(&mut next, timer.next), timer))
        })
    }

    /// Sorts by deadline, then by the order of scheduling.
    pub fn sort(&mut self, timers: &mut Timers) {
        if self.head != self.tail && !self.sort_if_short(timers) {
            self.deal(timers);
        }
    }

    /// Copies out the timers in order, if they fit, and returns how many there are. It works from
    /// both ends at once, since each step may wait for memory. It also asks for the bodies,
    /// which the calls that follow will need.
    fn gather(self, found: &mut Found, timers: &Timers) -> Option<usize> {
        let (mut front, mut back) = (self.head, self.tail);
        for step in 0..SHORT / 2 {
            let mut note = |place: usize, id| {
                let (head, body) = timers.parts(id)?;
                found[place] = (head.deadline, id);
                prefetch(body);
                Some(head)
            };
            let (first, last) = (note(step, front)?, note(SHORT - 1 - step, back)?);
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
        let mut found: Found = [(0, 0); SHORT];
        let Some(len) = self.gather(&mut found, timers) else { return false };
        let deadlines = found[..len].iter().map(|&(deadline, ..)| deadline);
        let (least, most) =
            deadlines.fold((u64::MAX, 0), |(least, most), at| (at.min(least), at.max(most)));
        let shift = (u64::BITS - (most - least).leading_zeros()).saturating_sub(23);
        let mut keys = [i32::MAX; SHORT];
        for (place, (key, (deadline, ..))) in keys.iter_mut().zip(&found[..len]).enumerate() {
            *key = (((deadline - least) >> shift) as usize * SHORT + place) as i32;
        }
        let mut sorted = [0_u8; SHORT];
        for (group, own) in keys[..len.next_multiple_of(16)].as_chunks::<16>().0.iter().enumerate()
        {
            let mut below = [0_u32; 16];
            for &other in &keys[..len] {
                (0..16).for_each(|n| below[n] += u32::from(other < own[n]));
            }
            // The keys that fill up the last group all land behind the real ones.
            (0..16).for_each(|n| sorted[below[n] as usize % SHORT] = (group * 16 + n) as u8);
        }
        let timer_at =
            |sorted: &[u8; SHORT], place: usize| found[usize::from(sorted[place % SHORT]) % SHORT];
        // Timers whose keys differ only in their old places are mostly in order already.
        let follows = |(deadline, id): (u64, Id), other: (u64, Id)| {
            deadline >= other.0 && timers.order(id) > timers.order(other.1)
        };
        for mut place in 1..len {
            while place > 0 && follows(timer_at(&sorted, place - 1), timer_at(&sorted, place)) {
                sorted.swap(place - 1, place);
                place -= 1;
            }
        }
        *self = Self { head: timer_at(&sorted, 0).1, tail: NONE };
        let mut id = self.head;
        for place in 1..=len {
            let timer = &mut timers[id];
            timer.prev = std::mem::replace(&mut self.tail, id);
            id = if place < len { timer_at(&sorted, place).1 } else { NONE };
            timer.next = id;
        }
        true
    }

    /// Deals the timers into piles by their leading digits, and sorts each pile.
    fn deal(&mut self, timers: &mut Timers) {
        let (mut least, mut most, mut sorted) = (u128::MAX, 0, true);
        for order in self.iter(timers).map(|(id, _)| timers.order(id)) {
            sorted &= order >= most;
            (least, most) = (least.min(order), most.max(order));
        }
        if sorted {
            return;
        }
        let shift = (most - least).ilog2().saturating_sub(PILES.ilog2() - 1);
        // With each pile: its last timer's order, or the greatest of all once it is out of order.
        let mut piles = [(Self::EMPTY, 0); PILES];
        let mut id = std::mem::replace(self, Self::EMPTY).head;
        while id != NONE {
            let (order, next) = (timers.order(id), timers[id].next);
            let (pile, last) = &mut piles[((order - least) >> shift) as usize];
            *last = if order >= *last { order } else { u128::MAX };
            pile.push(std::mem::replace(&mut id, next), timers);
        }
        for (pile, last) in &mut piles {
            if *last == u128::MAX {
                pile.sort(timers);
            }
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
