//! Lists threaded through the timers themselves, so that moving a timer needs no memory.

use super::Timers;
use crate::store::{Id, NONE};

/// Timers that are sorted at once, on the stack. Longer lists are merged from such pieces.
const PIECE: usize = 128;

#[derive(Clone, Copy)]
pub struct List {
    pub head: Id,
    pub tail: Id,
}

impl List {
    pub const EMPTY: Self = Self { head: NONE, tail: NONE };

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.head == NONE
    }

    #[inline]
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::EMPTY)
    }

    #[inline]
    pub fn push(&mut self, id: Id, timers: &mut Timers) {
        timers[id].next = NONE;
        self.append(Self { head: id, tail: id }, timers);
    }

    pub fn push_front(&mut self, id: Id, timers: &mut Timers) {
        let rest = self.take();
        self.push(id, timers);
        self.append(rest, timers);
    }

    #[inline]
    pub fn append(&mut self, other: Self, timers: &mut Timers) {
        if other.is_empty() {
            return;
        }
        timers[other.head].prev = self.tail;
        match timers.get_mut(self.tail) {
            Some(tail) => tail.next = other.head,
            None => self.head = other.head,
        }
        self.tail = other.tail;
    }

    #[inline]
    pub fn remove(&mut self, id: Id, timers: &mut Timers) {
        let (prev, next) = (timers[id].prev, timers[id].next);
        *timers.get_mut(prev).map_or(&mut self.head, |prev| &mut prev.next) = next;
        *timers.get_mut(next).map_or(&mut self.tail, |next| &mut next.prev) = prev;
    }

    /// Merges two sorted lists.
    pub fn merge(mut self, mut other: Self, timers: &mut Timers) -> Self {
        let mut merged = Self::EMPTY;
        while !self.is_empty() && !other.is_empty() {
            let from = if timers[self.head].order() < timers[other.head].order() {
                &mut self
            } else {
                &mut other
            };
            let id = from.head;
            from.head = timers[id].next;
            merged.push(id, timers);
        }
        merged.append(if self.is_empty() { other } else { self }, timers);
        merged
    }

    /// Sorts by deadline, then by the order of scheduling.
    pub fn sort(&mut self, timers: &mut Timers) {
        if self.head == self.tail {
            return;
        }
        let mut next = self.head;
        *self = Self::sorted_piece(&mut next, timers);
        if next == NONE {
            return;
        }
        // Place n holds 2^n pieces, merged, or nothing.
        let mut merged = [Self::EMPTY; 32];
        merged[0] = *self;
        while next != NONE {
            let mut carry = Self::sorted_piece(&mut next, timers);
            for place in &mut merged {
                if place.is_empty() {
                    *place = carry;
                    break;
                }
                carry = place.take().merge(carry, timers);
            }
        }
        *self = merged.into_iter().fold(Self::EMPTY, |all, part| part.merge(all, timers));
    }

    fn sorted_piece(next: &mut Id, timers: &mut Timers) -> Self {
        let mut piece = [(0, NONE); PIECE];
        let mut len = 0;
        while let Some((timer, place)) = timers.get(*next).zip(piece.get_mut(len)) {
            *place = (timer.order(), *next);
            (*next, len) = (timer.next, len + 1);
        }
        let piece = &mut piece[..len];
        piece.sort_unstable_by_key(|&(order, _)| order);
        let id_at = |place: usize| piece.get(place).map_or(NONE, |&(_, id)| id);
        for place in 0..len {
            let timer = &mut timers[id_at(place)];
            (timer.prev, timer.next) = (id_at(place.wrapping_sub(1)), id_at(place + 1));
        }
        Self { head: id_at(0), tail: id_at(len - 1) }
    }

    /// The timers, after a check of their links.
    pub fn checked(self, timers: &Timers) -> impl Iterator<Item = Id> {
        assert!(
            self.is_empty() == (self.tail == NONE)
                && timers.get(self.head).is_none_or(|head| head.prev == NONE)
        );
        std::iter::successors((!self.is_empty()).then_some(self.head), move |&id| {
            let next = timers[id].next;
            assert_eq!(timers.get(next).map_or(self.tail, |next| next.prev), id);
            (next != NONE).then_some(next)
        })
    }
}
