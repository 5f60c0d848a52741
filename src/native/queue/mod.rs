//! The timers of one clock that count the same thing, by deadline.
//!
//! A timer waits in one of these parts. A queue with few timers has no wheel.
//!
//! | part     | deadlines                                                  | order            |
//! |----------|------------------------------------------------------------|------------------|
//! | near     | those before the wheel's first slot, if they came in order | sorted           |
//! | unsorted | the others of those, and past ones, until the next round   | none             |
//! | wheel    | from there to 13 minutes ahead                             | none in one slot |
//! | heap     | all others                                                 | a heap           |
//!
//! A round is one tick, or one fixed step. It begins with `collect`, which moves the timers whose
//! deadlines have come to the `due` list.

mod sort;
mod wheel;

use super::links::{Links, List, Nodes, PairingHeap};
use super::time::Time;
use super::timer::{Counts, Place, Timer, TimerId, Timers, timer_mut};
use crate::error::Result;
use crate::store::{self, Box, Heap};
use wheel::{NO_HEADS, Wheel};

/// A queue with more timers than this has a wheel, which takes 24 KB.
const FEW: usize = 128;

/// The wheel's spans are 12 ms long, which is a little under a frame.
const SECONDS_SHIFT: u32 = 23;

pub struct Queue {
    /// All its timers, paused ones included.
    pub len: u32,
    /// The reading when the due timers were last collected.
    collected: Time,
    /// The timers that have a turn in this round, in order.
    due: List<TimerId>,
    /// The timers that are held or suspended until this round ends.
    parked: List<TimerId>,
    unsorted: List<TimerId>,
    near: List<TimerId>,
    heap: PairingHeap<TimerId>,
    wheel: Option<Box<Wheel>>,
}

/// Where in a queue a timer was.
#[derive(Clone, Copy)]
pub struct Position {
    pub place: Place,
    deadline: Time,
    links: Links<TimerId>,
}

impl Position {
    /// The caller must `unlink` the timer.
    #[inline]
    pub fn take(timer: &mut Timer) -> Self {
        let place = std::mem::replace(&mut timer.place, Place::Nowhere);
        Self { place, deadline: timer.deadline, links: timer.links }
    }
}

impl Queue {
    pub const fn new() -> Self {
        Self {
            len: 0,
            collected: 0,
            due: List::EMPTY,
            parked: List::EMPTY,
            unsorted: List::EMPTY,
            near: List::EMPTY,
            heap: PairingHeap::EMPTY,
            wheel: None,
        }
    }

    /// Gets a wheel, if so many timers call for one.
    #[inline]
    pub fn reserve(
        &mut self,
        len: usize,
        counts: Counts,
        heap: &Heap,
        timers: &mut Timers,
    ) -> Result<()> {
        if self.wheel.is_none() && len > FEW {
            self.add_wheel(counts, *heap, timers)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn add_wheel(&mut self, counts: Counts, heap: Heap, timers: &mut Timers) -> Result<()> {
        let shift = if counts == Counts::Ticks { 0 } else { SECONDS_SHIFT };
        self.wheel = Some(store::boxed(Wheel::new(shift, self.collected), heap)?);
        let mut near = self.near.take();
        while let Some(id) = near.pop(timers) {
            self.insert(id, timers);
        }
        Ok(())
    }

    /// Forgets its timers, and keeps its wheel. `start_at` must follow.
    pub fn clear(&mut self) {
        *self = Self { wheel: self.wheel.take(), ..Self::new() };
    }

    pub fn start_at(&mut self, now: Time) {
        self.collected = now;
        if let Some(wheel) = &mut self.wheel {
            wheel.reset(now);
        }
    }

    /// Gives back the wheel of an empty queue.
    pub fn trim(&mut self) {
        self.wheel.take_if(|_| self.len == 0);
    }

    pub fn insert(&mut self, id: TimerId, timers: &mut Timers) {
        self.insert_by(id, timer_mut(timers, id).deadline, timers);
    }

    /// As `insert`, with the timer's deadline in hand.
    #[inline(always)]
    pub fn insert_by(&mut self, id: TimerId, deadline: Time, timers: &mut Timers) {
        let Some(wheel) = &mut self.wheel else { return self.insert_at(id, Place::Near, timers) };
        match wheel.place_for(deadline) {
            ring @ (Place::Fine | Place::Coarse) => wheel.insert(id, ring, deadline, timers),
            place => self.insert_at(id, place, timers),
        }
    }

    /// Adds a timer outside the wheel: to the part given if it fits there, and else where it does.
    #[inline(never)]
    fn insert_at(&mut self, id: TimerId, place: Place, timers: &mut Timers) {
        let order = timers.key(id);
        let is_near = place == Place::Near && order.0 > self.collected;
        if is_near && self.near.last.is_none_or(|last| timers.key(last) < order) {
            self.push(id, Place::Near, timers);
        } else if order.0 <= self.collected || is_near && self.wheel.is_some() {
            self.push(id, Place::Unsorted, timers);
        } else {
            self.push_to_heap(id, timers);
        }
    }

    #[inline]
    fn list(&mut self, place: Place) -> &mut List<TimerId> {
        match place {
            Place::Due => &mut self.due,
            Place::Unsorted => &mut self.unsorted,
            Place::Near => &mut self.near,
            _ => &mut self.parked,
        }
    }

    /// Adds a timer to the end of the list for this place.
    #[inline]
    pub fn push(&mut self, id: TimerId, place: Place, timers: &mut Timers) {
        timer_mut(timers, id).place = place;
        self.list(place).push(id, timers);
    }

    fn push_to_heap(&mut self, id: TimerId, timers: &mut Timers) {
        timer_mut(timers, id).place = Place::Heap;
        self.heap.push(id, timers);
    }

    /// Takes a timer out, if it is in.
    pub fn remove(&mut self, id: TimerId, timers: &mut Timers) {
        let position = Position::take(timer_mut(timers, id));
        self.unlink(id, position, timers);
    }

    /// As `remove`, without looking the timer up again.
    #[inline(always)]
    pub fn unlink(&mut self, id: TimerId, position: Position, timers: &mut Timers) {
        let Position { place, deadline, links } = position;
        match (place, &mut self.wheel) {
            (Place::Fine | Place::Coarse, Some(wheel)) => {
                wheel.unlink(id, place, deadline, links, timers)
            }
            (Place::Nowhere | Place::Paused | Place::InLane, _) => {}
            (Place::Heap, _) => self.heap.remove(id, timers),
            _ => self.list(place).unlink(id, links, timers),
        }
    }

    #[inline]
    pub fn first_due(&self) -> Option<TimerId> {
        self.due.first
    }

    /// Takes out the first due timer, which this is.
    #[inline]
    pub fn pop_due(&mut self, timer: &mut Timer) {
        timer.place = Place::Nowhere;
        self.due.drop_first(timer.links.next);
    }

    /// A timer that must be put back before the round can end.
    #[inline]
    pub fn left_over(&self) -> Option<TimerId> {
        self.due.first.or(self.parked.first)
    }

    /// Fixes the due timers.
    #[inline]
    pub fn collect(&mut self, now: Time, timers: &mut Timers) {
        self.collected = now;
        if self.len > 0 || self.wheel.is_some() {
            self.gather_due(timers);
        }
    }

    fn gather_due(&mut self, timers: &mut Timers) {
        let now = self.collected;
        let (mut next, mut last) = (self.near.first, None);
        while let Some(timer) = next.map(|id| timer_mut(timers, id))
            && timer.deadline <= now
        {
            timer.place = Place::Due;
            last = std::mem::replace(&mut next, timer.links.next);
        }
        if let Some(last) = last {
            self.due = self.near.split_front(last, timers);
        }
        self.turn_wheel(timers);
        if self.heap.first().is_some_and(|id| timers.key(id).0 <= now) {
            self.gather_from_heap(timers);
        }
        if self.unsorted.first.is_some() {
            let mut heads = NO_HEADS;
            heads[0] = self.unsorted.take().first;
            let [due, mut rest] = sort::sorted(heads, now, timers);
            self.due.merge(due, timers);
            while let Some(id) = rest.pop(timers) {
                self.push_to_heap(id, timers);
            }
        }
    }

    #[inline(never)]
    fn gather_from_heap(&mut self, timers: &mut Timers) {
        let mut due = List::EMPTY;
        while let Some(id) = self.heap.first().filter(|&id| timers.key(id).0 <= self.collected) {
            self.heap.remove(id, timers);
            timer_mut(timers, id).place = Place::Due;
            due.push(id, timers);
        }
        self.due.merge(due, timers);
    }

    /// Empties the slots that time has reached, and a share of the next coarse one.
    #[inline]
    fn turn_wheel(&mut self, timers: &mut Timers) {
        let Some(wheel) = &mut self.wheel else { return };
        let (fine, coarse) = wheel.turn(self.collected);
        for number in fine {
            let heads = wheel.slot(Place::Fine, number);
            if *heads != NO_HEADS {
                let [due, near] = sort::sorted(std::mem::take(heads), self.collected, timers);
                self.due.append(due, timers);
                self.near.append(near, timers);
            }
        }
        let next = wheel.next_coarse();
        if !coarse.is_empty() || *wheel.slot(Place::Coarse, next) != NO_HEADS {
            coarse.for_each(|number| self.refine(number, usize::MAX, timers));
            // At 60 Hz a coarse slot lasts 180 ticks, so it is empty well before its time.
            self.refine(next, self.len as usize / 64 + 16, timers);
        }
    }

    /// Moves up to so many timers from a coarse slot to where they belong by now.
    fn refine(&mut self, number: Time, most: usize, timers: &mut Timers) {
        for _ in 0..most {
            let wheel = self.wheel.as_mut();
            let Some(id) = wheel.and_then(|wheel| wheel.pop(Place::Coarse, number, timers)) else {
                return;
            };
            self.insert(id, timers);
        }
    }

    /// The earliest deadline, or a time already reached if some deadline has been. It is
    /// `Time::MAX` if all its timers are paused.
    pub fn earliest(&mut self, timers: &mut Timers) -> Time {
        while let Some(id) = self.unsorted.first.filter(|&id| timers.key(id).0 > self.collected) {
            self.unsorted.remove(id, timers);
            self.push_to_heap(id, timers);
        }
        if self.due.first.or(self.unsorted.first).is_some() {
            return self.collected;
        }
        // A slot has no order. Moving it to the heap gives it one that later changes keep.
        for ring in [Place::Fine, Place::Coarse] {
            let known = self.earliest_outside_wheel(timers);
            let number = self.wheel.as_mut().and_then(|wheel| wheel.first_slot(ring, known));
            while let Some((wheel, number)) = self.wheel.as_mut().zip(number)
                && let Some(id) = wheel.pop(ring, number, timers)
            {
                self.push_to_heap(id, timers);
            }
        }
        self.earliest_outside_wheel(timers)
    }

    fn earliest_outside_wheel(&self, timers: &Timers) -> Time {
        let parked = std::iter::successors(self.parked.first, |&id| timers[id].data.own.links.next);
        let active = parked.filter(|&id| timers[id].flags.is_active());
        let candidates = active.chain(self.near.first).chain(self.heap.first());
        candidates.map(|id| timers.key(id).0).min().unwrap_or(Time::MAX)
    }

    /// Panics unless each timer here is where it says, and in order. Returns how many there are.
    #[cfg(feature = "testing")]
    pub fn check(&self, timers: &Timers) -> usize {
        let chain = |first| std::iter::successors(first, |&id| timers[id].data.own.links.next);
        let count = |first, places: &[Place]| {
            assert!(chain(first).all(|id| places.contains(&timers[id].data.own.place)));
            chain(first).count()
        };
        assert!(chain(self.near.first).is_sorted_by_key(|id| timers.key(id)));
        let mut total = count(self.due.first, &[Place::Due])
            + count(self.parked.first, &[Place::Held, Place::Suspended])
            + count(self.unsorted.first, &[Place::Unsorted])
            + count(self.near.first, &[Place::Near]);
        for head in self.wheel.iter().flat_map(|wheel| wheel.heads()) {
            assert!(chain(Some(head)).all(|id| timers.key(id).0 > self.collected));
            total += count(Some(head), &[Place::Fine, Place::Coarse]);
        }
        let mut trees = Vec::from_iter(self.heap.first());
        while let Some(parent) = trees.pop() {
            let first = timers[parent].data.own.links.child;
            assert!(chain(first).all(|child| timers.key(parent) <= timers.key(child)));
            trees.extend(chain(first));
            total += usize::from(timers[parent].data.own.place == Place::Heap);
        }
        total
    }
}
