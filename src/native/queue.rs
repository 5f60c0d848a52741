//! Timers by deadline: a fine ring for the near future, a coarse ring beyond it, and a heap for
//! the rest.
//!
//! Adding to a ring and cancelling are a few stores. A fine slot is sorted when time reaches it.
//! A coarse slot spans half the fine ring, so it moves there a share at a time while the slot
//! before it passes, and no tick moves timers in bulk.

use super::list::List;
use super::ring::{Bits, Ring, SLOTS, slot};
use super::timer::{Head, Place};
use super::{Timers, heap};
use crate::error::Result;
use crate::store::{Array, Boxed, Heap, Id, NONE};

/// A coarse slot spans 2^COARSER fine ones.
const COARSER: u32 = SLOTS.ilog2() - 1;

struct Rings {
    fine: Ring,
    unsorted: Bits,
    coarse: Ring,
    /// The lengths of the coarse lists.
    counts: [u32; SLOTS],
}

pub struct Queue {
    /// The clock's reading.
    pub now: u64,
    /// The reading when the due timers were last fixed. The rings start at its slots.
    collected: u64,
    /// Fine slots up to this span are kept sorted: time is in them, or `earliest` has looked.
    /// Otherwise each short tick, or each query between two additions, would sort one again.
    kept: u64,
    /// A fine slot spans 2^shift.
    shift: u32,
    /// Timers on this time line, queued or not. The heap has room for all, so that resuming one
    /// or giving it its next deadline cannot fail.
    pub members: usize,
    /// The timers fixed as due in this tick, in order.
    pub due: List,
    /// Timers whose deadlines had been collected when they were added.
    overdue: List,
    /// Timers that came out of order for a slot that is kept sorted. Those that the next tick does
    /// not find due go to the heap.
    loose: List,
    heap: Array<Id>,
    rings: Option<Boxed<Rings>>,
}

impl Rings {
    #[inline]
    fn sorted(&mut self, slot: usize, timers: &mut Timers) -> &mut List {
        if self.unsorted.has(slot) {
            self.unsorted.clear(slot);
            self.fine.lists[slot].sort(timers);
        }
        &mut self.fine.lists[slot]
    }
}

impl Queue {
    pub const fn new(heap: Heap, shift: u32) -> Self {
        let (due, overdue) = (List::EMPTY, List::EMPTY);
        Self {
            now: 0,
            collected: 0,
            kept: 0,
            shift,
            members: 0,
            due,
            overdue,
            loose: List::EMPTY,
            heap: Array::new(heap),
            rings: None,
        }
    }

    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.members < self.heap.capacity()
    }

    /// Makes room for this many members in all.
    #[inline(always)]
    pub fn reserve_total(&mut self, members: usize) -> Result<()> {
        if members > self.heap.capacity() { self.grow(members) } else { Ok(()) }
    }

    #[cold]
    fn grow(&mut self, members: usize) -> Result<()> {
        if self.rings.is_none() {
            let empty = || Rings {
                fine: Ring::new(),
                unsorted: Bits::default(),
                coarse: Ring::new(),
                counts: [0; SLOTS],
            };
            self.rings = Some(Boxed::new(self.heap.heap(), empty)?);
        }
        self.heap.reserve(members - self.heap.len())
    }

    pub fn trim(&mut self, keep: usize) {
        self.heap.trim(keep.max(self.members));
    }

    #[inline(always)]
    pub fn insert(&mut self, id: Id, timers: &mut Timers) {
        let head = timers[id];
        self.insert_as(id, head, timers);
    }

    /// Queues a timer, and gives it this head, but for its place and its neighbours.
    #[inline(always)]
    pub fn insert_as(&mut self, id: Id, head: Head, timers: &mut Timers) {
        let (span, present) = (head.deadline >> self.shift, self.collected >> self.shift);
        let (place, list) = match self.rings.as_deref_mut() {
            Some(rings) if span > self.kept && span - present < SLOTS as u64 => {
                rings.unsorted.set(slot(span));
                (Place::Fine, rings.fine.occupy(slot(span)))
            }
            Some(rings)
                if span > self.kept && (span >> COARSER) - (present >> COARSER) < SLOTS as u64 =>
            {
                rings.counts[slot(span >> COARSER)] += 1;
                (Place::Coarse, rings.coarse.occupy(slot(span >> COARSER)))
            }
            _ => {
                timers[id] = head;
                return self.insert_now_or_far(id, timers);
            }
        };
        timers[id] = Head { place, prev: list.tail, next: NONE, ..head };
        list.extend(id, timers);
    }

    #[inline(never)]
    fn insert_now_or_far(&mut self, id: Id, timers: &mut Timers) {
        let (deadline, order) = (timers[id].deadline, timers.order(id));
        let span = deadline >> self.shift;
        let (place, list) = match self.rings.as_deref_mut().filter(|_| span <= self.kept) {
            _ if deadline <= self.collected => (Place::Overdue, &mut self.overdue),
            Some(rings) => match rings.fine.lists[slot(span)].tail {
                tail if tail != NONE && timers.order(tail) > order => {
                    (Place::Loose, &mut self.loose)
                }
                _ => (Place::Fine, rings.fine.occupy(slot(span))),
            },
            None => return self.put_in_heap(id, timers),
        };
        timers[id].place = place;
        list.push(id, timers);
    }

    /// Takes a timer out, if it is in.
    #[inline(always)]
    pub fn remove(&mut self, id: Id, timers: &mut Timers) {
        let timer = &mut timers[id];
        let Head { prev, next, deadline, .. } = *timer;
        let (place, span) =
            (std::mem::replace(&mut timer.place, Place::Out), deadline >> self.shift);
        let (ring, slot) = match (place, self.rings.as_deref_mut()) {
            (Place::Fine, Some(rings)) => (&mut rings.fine, slot(span)),
            (Place::Coarse, Some(rings)) => {
                rings.counts[slot(span >> COARSER)] -= 1;
                (&mut rings.coarse, slot(span >> COARSER))
            }
            (Place::Out, _) => return,
            _ => return self.remove_from(place, id, timers),
        };
        ring.lists[slot].unlink(prev, next, timers);
        if prev & next == NONE {
            ring.occupied.clear(slot);
        }
    }

    #[inline(never)]
    fn remove_from(&mut self, place: Place, id: Id, timers: &mut Timers) {
        let list = match place {
            Place::Heap => return heap::remove(&mut self.heap, id, timers),
            Place::Overdue => &mut self.overdue,
            Place::Loose => &mut self.loose,
            Place::Due => &mut self.due,
            _ => return,
        };
        list.unlink(timers[id].prev, timers[id].next, timers);
    }

    /// Takes the first timer out of a coarse slot.
    fn pop_coarse(&mut self, span: u64, timers: &mut Timers) -> Option<Id> {
        let id =
            Some(self.rings.as_ref()?.coarse.lists[slot(span)].head).filter(|&id| id != NONE)?;
        self.remove(id, timers);
        Some(id)
    }

    /// Fixes the due timers.
    #[inline(always)]
    pub fn collect(&mut self, timers: &mut Timers) {
        let from = std::mem::replace(&mut self.collected, self.now);
        self.kept = self.kept.max(self.now >> self.shift);
        if self.members > 0 {
            self.collect_from(from, timers);
        }
    }

    fn collect_from(&mut self, from: u64, timers: &mut Timers) {
        let now = self.now;
        if !self.overdue.is_empty() {
            self.overdue.sort(timers);
            self.due = self.overdue.split_due(now, timers);
        }
        let Some(rings) = self.rings.as_deref_mut() else { return };
        let (first, present) = (from >> self.shift, now >> self.shift);
        for slot in (first..present.min(first + SLOTS as u64 - 1) + 1).map(slot) {
            if rings.fine.occupied.has(slot) {
                let due = rings.sorted(slot, timers).split_due(now, timers);
                self.due.append(due, timers);
                rings.fine.note_if_empty(slot);
            }
        }
        if first >> COARSER != present >> COARSER
            || rings.coarse.occupied.has(slot((present >> COARSER) + 1))
        {
            self.refine(from, timers);
        }
        while let Some(&id) = self.heap.first().filter(|&&id| timers[id].deadline <= now) {
            heap::remove(&mut self.heap, id, timers);
            self.insert(id, timers);
        }
        self.gather_loose(timers);
        if !self.overdue.is_empty() {
            self.overdue.sort(timers);
            let late = self.overdue.split_due(now, timers);
            self.due.merge(late, timers);
        }
    }

    #[inline]
    fn gather_loose(&mut self, timers: &mut Timers) {
        while let Some(id) = self.loose.pop(timers) {
            if timers[id].deadline <= self.collected {
                timers[id].place = Place::Overdue;
                self.overdue.push(id, timers);
            } else {
                self.put_in_heap(id, timers);
            }
        }
    }

    fn put_in_heap(&mut self, id: Id, timers: &mut Timers) {
        timers[id].place = Place::Heap;
        heap::push(&mut self.heap, id, timers);
    }

    /// Empties the coarse slots that time has reached since `from`, and a share of the next one.
    fn refine(&mut self, from: u64, timers: &mut Timers) {
        let shift = self.shift + COARSER;
        let (first, present) = (from >> shift, self.now >> shift);
        let waiting =
            |queue: &Self, span| queue.rings.as_ref().map_or(0, |rings| rings.counts[slot(span)]);
        for span in first + 1..=present.min(first + SLOTS as u64 - 1) {
            while let Some(id) = self.pop_coarse(span, timers) {
                self.insert(id, timers);
            }
        }
        // Twice the even share, so that the slot is empty well before its time.
        let (passed, left) = (self.now - from, ((present + 1) << shift) - from);
        let share =
            (2 * u128::from(waiting(self, present + 1)) * u128::from(passed)).div_ceil(left.into());
        for _ in 0..share {
            let Some(id) = self.pop_coarse(present + 1, timers) else { break };
            self.insert(id, timers);
        }
    }

    /// The earliest deadline, or a time already reached if some deadline has been.
    pub fn earliest(&mut self, timers: &mut Timers) -> Option<u64> {
        if !self.due.is_empty() || !self.overdue.is_empty() {
            return Some(self.collected);
        }
        self.gather_loose(timers);
        let present = self.collected >> self.shift;
        let rings = self.rings.as_deref_mut()?;
        let first = rings.fine.first_from(present);
        self.kept = self.kept.max(first.unwrap_or(0));
        let fine = first.map(|span| rings.sorted(slot(span), timers).head);
        let coarse = rings.coarse.first_from(present >> COARSER);
        let earliest = |heap: &[Id], timers: &Timers| {
            fine.iter().chain(heap.first()).map(|&id| timers[id].deadline).min()
        };
        // A coarse slot has no order. Moving it to the heap gives it one that later changes keep.
        let known = earliest(&self.heap, timers).unwrap_or(u64::MAX);
        if let Some(span) = coarse.filter(|span| span << (self.shift + COARSER) < known) {
            while let Some(id) = self.pop_coarse(span, timers) {
                self.put_in_heap(id, timers);
            }
        }
        earliest(&self.heap, timers)
    }

    /// Panics unless each timer here is where it says, and where its deadline puts it. Returns
    /// how many there are.
    pub fn check(&self, timers: &Timers) -> usize {
        let count = |list: List, place, fits: &dyn Fn(u64) -> bool| {
            assert!(
                list.iter(timers).all(|(_, timer)| timer.place == place && fits(timer.deadline))
            );
            list.check(timers)
        };
        let mut total = count(self.due, Place::Due, &|_| true) + self.heap.len();
        total += count(self.loose, Place::Loose, &|deadline| deadline > self.collected);
        total += count(self.overdue, Place::Overdue, &|deadline| deadline <= self.collected);
        assert!(
            self.heap.iter().all(|&id| timers[id].place == Place::Heap)
                && self.heap.capacity() >= self.members
        );
        heap::check(&self.heap, timers);
        let Some(rings) = &self.rings else { return total };
        for (ring, place, shift) in [
            (&rings.fine, Place::Fine, self.shift),
            (&rings.coarse, Place::Coarse, self.shift + COARSER),
        ] {
            let (mut next, end) =
                (self.collected >> shift, (self.collected >> shift) + SLOTS as u64);
            while let Some(span) = ring.first_from(next).filter(|&span| span < end) {
                let list = ring.lists[slot(span)];
                let len = count(list, place, &|deadline| {
                    deadline > self.collected && deadline >> shift == span
                });
                let sorted = || list.iter(timers).is_sorted_by_key(|(id, _)| timers.order(id));
                assert!(
                    len > 0
                        && if place == Place::Fine {
                            span > self.kept && rings.unsorted.has(slot(span)) || sorted()
                        } else {
                            rings.counts[slot(span)] as usize == len
                        }
                );
                (total, next) = (total + len, span + 1);
            }
        }
        total
    }
}
