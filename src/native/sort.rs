//! Putting a list of timers in the order of their calls, with no memory but the stack.

use super::Timers;
use super::list::List;
use crate::store::{Id, NONE, prefetch};

/// A list no longer than this is sorted on the stack. A longer one is first dealt into piles.
const SHORT: usize = 128;
const PILES: usize = 64;

/// Deadlines and ids.
type Found = [(u64, Id); SHORT];

impl List {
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
}
