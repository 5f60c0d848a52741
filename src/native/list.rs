//! Lists threaded through the timers themselves, so that moving a timer needs no memory.

use super::Timers;
use super::timer::{Head, Place};
use crate::store::{Id, NONE, prefetch};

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

    #[inline(always)]
    pub fn iter(self, timers: &Timers) -> impl Iterator<Item = (Id, &Head)> {
        let mut next = self.head;
        std::iter::from_fn(move || {
            timers.parts(next).map(|(timer, _)| (std::mem::replace(&mut next, timer.next), timer))
        })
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
