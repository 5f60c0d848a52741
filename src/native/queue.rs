//! Timers by deadline: a ring of slots for the near future, and a heap for the rest.
//!
//! Adding to the ring and cancelling are a few stores. A slot is sorted when time reaches it.
//! Timers leave the heap only when they are due, so nothing is ever moved in bulk.

use super::list::List;
use super::timers::Place;
use super::{Timers, heap};
use crate::error::Result;
use crate::store::{Array, Boxed, Heap, Id, NONE};

const SLOTS: usize = 1024;

struct Ring {
    slots: [List; SLOTS],
    /// A bit for each slot.
    occupied: [u64; SLOTS / 64],
    unsorted: [u64; SLOTS / 64],
}

pub struct Queue {
    /// The clock's reading.
    pub now: u64,
    /// The reading when the due timers were last fixed. The ring starts at its slot.
    collected: u64,
    /// A slot spans 2^shift.
    shift: u32,
    /// Timers on this time line, queued or not. The heap has room for all, so that resuming one
    /// or giving it its next deadline cannot fail.
    pub members: usize,
    /// The timers fixed as due in this tick, in order.
    pub due: List,
    /// Timers whose deadlines had been collected when they were added.
    overdue: List,
    heap: Array<Id>,
    ring: Option<Boxed<Ring>>,
}

impl Ring {
    #[inline]
    fn has(bits: &[u64; SLOTS / 64], slot: usize) -> bool {
        bits[slot / 64] >> (slot % 64) & 1 != 0
    }

    #[inline]
    fn note_if_empty(&mut self, slot: usize) {
        let gone = u64::from(self.slots[slot].is_empty()) << (slot % 64);
        self.occupied[slot / 64] &= !gone;
        self.unsorted[slot / 64] &= !gone;
    }

    fn sorted(&mut self, slot: usize, timers: &mut Timers) -> &mut List {
        if Self::has(&self.unsorted, slot) {
            self.unsorted[slot / 64] &= !(1 << (slot % 64));
            self.slots[slot].sort(timers);
        }
        &mut self.slots[slot]
    }

    /// The first occupied slot, going round from `start`.
    fn first_from(&self, start: usize) -> Option<usize> {
        (0..=SLOTS / 64).find_map(|step| {
            let word = (start / 64 + step) % (SLOTS / 64);
            let bits =
                self.occupied[word] & if step == 0 { u64::MAX << (start % 64) } else { u64::MAX };
            (bits != 0).then(|| word * 64 + bits.trailing_zeros() as usize)
        })
    }
}

/// Splits off the front of a sorted list, as far as it is due at `now`.
#[inline]
fn split_due(list: &mut List, now: u64, timers: &mut Timers) -> List {
    let mut due = List::EMPTY;
    let head = list.head;
    while let Some(timer) = timers.get_mut(list.head).filter(|timer| timer.deadline <= now) {
        timer.place = Place::Due;
        due = List { head, tail: std::mem::replace(&mut list.head, timer.next) };
    }
    if !due.is_empty() {
        timers[due.tail].next = NONE;
        *timers.get_mut(list.head).map_or(&mut list.tail, |rest| &mut rest.prev) = NONE;
    }
    due
}

impl Queue {
    pub const fn new(heap: Heap, shift: u32) -> Self {
        let (due, overdue) = (List::EMPTY, List::EMPTY);
        Self {
            now: 0,
            collected: 0,
            shift,
            members: 0,
            due,
            overdue,
            heap: Array::new(heap),
            ring: None,
        }
    }

    #[inline]
    fn slot(&self, time: u64) -> usize {
        (time >> self.shift) as usize % SLOTS
    }

    /// Makes room for this many members in all.
    #[inline]
    pub fn reserve_total(&mut self, members: usize) -> Result<()> {
        if self.ring.is_none() {
            self.add_ring()?;
        }
        self.heap.reserve(members.saturating_sub(self.heap.len()))
    }

    #[cold]
    fn add_ring(&mut self) -> Result<()> {
        let empty = || Ring {
            slots: [List::EMPTY; SLOTS],
            occupied: [0; SLOTS / 64],
            unsorted: [0; SLOTS / 64],
        };
        self.ring = Some(Boxed::new(self.heap.heap(), empty)?);
        Ok(())
    }

    pub fn trim(&mut self, keep: usize) {
        self.heap.trim(keep.max(self.members));
    }

    #[inline]
    pub fn insert(&mut self, id: Id, timers: &mut Timers) {
        let (deadline, order) = (timers[id].deadline, timers[id].order());
        if deadline <= self.collected {
            timers[id].place = Place::Overdue;
            return self.overdue.push(id, timers);
        }
        let (ahead, slot) =
            ((deadline >> self.shift) - (self.collected >> self.shift), self.slot(deadline));
        if let Some(ring) = self.ring.as_deref_mut().filter(|_| ahead < SLOTS as u64) {
            let early = timers.get(ring.slots[slot].tail).is_some_and(|tail| tail.order() > order);
            // The slot that time is in stays sorted, or very short ticks would each sort it again.
            if ahead > 0 || !early {
                ring.occupied[slot / 64] |= 1 << (slot % 64);
                ring.unsorted[slot / 64] |= u64::from(early) << (slot % 64);
                timers[id].place = Place::Ring;
                return ring.slots[slot].push(id, timers);
            }
        }
        timers[id].place = Place::Heap;
        heap::push(&mut self.heap, id, timers);
    }

    /// Takes a timer out, if it is in.
    #[inline]
    pub fn remove(&mut self, id: Id, timers: &mut Timers) {
        let slot = self.slot(timers[id].deadline);
        match (std::mem::replace(&mut timers[id].place, Place::Out), &mut self.ring) {
            (Place::Ring, Some(ring)) => {
                ring.slots[slot].remove(id, timers);
                ring.note_if_empty(slot);
            }
            (Place::Heap, _) => heap::remove(&mut self.heap, id, timers),
            (Place::Overdue, _) => self.overdue.remove(id, timers),
            (Place::Due, _) => self.due.remove(id, timers),
            _ => {}
        }
    }

    /// Fixes the due timers.
    #[inline]
    pub fn collect(&mut self, timers: &mut Timers) {
        let from = std::mem::replace(&mut self.collected, self.now);
        if self.members > 0 {
            self.collect_from(from, timers);
        }
    }

    fn collect_from(&mut self, from: u64, timers: &mut Timers) {
        let now = self.now;
        if !self.overdue.is_empty() {
            self.overdue.sort(timers);
            self.due = split_due(&mut self.overdue, now, timers);
        }
        let (first, passed) = (self.slot(from), (now >> self.shift) - (from >> self.shift));
        if let Some(ring) = self.ring.as_deref_mut() {
            for slot in
                (first..=first + passed.min(SLOTS as u64 - 1) as usize).map(|slot| slot % SLOTS)
            {
                if Ring::has(&ring.occupied, slot) {
                    let due = split_due(ring.sorted(slot, timers), now, timers);
                    self.due.append(due, timers);
                    ring.note_if_empty(slot);
                }
            }
        }
        let mut far = List::EMPTY;
        while let Some(&id) = self.heap.first().filter(|&&id| timers[id].deadline <= now) {
            heap::remove(&mut self.heap, id, timers);
            timers[id].place = Place::Due;
            far.push(id, timers);
        }
        if !far.is_empty() {
            self.due = self.due.merge(far, timers);
        }
    }

    /// The earliest deadline, or a time already reached if some deadline has been.
    pub fn earliest(&mut self, timers: &mut Timers) -> Option<u64> {
        if !self.due.is_empty() || !self.overdue.is_empty() {
            return Some(self.collected);
        }
        let start = self.slot(self.collected);
        let ring = self.ring.as_deref_mut()?;
        let near = ring.first_from(start).map(|slot| ring.sorted(slot, timers).head);
        near.iter().chain(self.heap.first()).map(|&id| timers[id].deadline).min()
    }

    /// Panics unless each timer here is where it says, and where its deadline puts it. Returns
    /// how many there are.
    pub fn check(&self, timers: &Timers) -> usize {
        let count = |list: List, place| {
            list.checked(timers).inspect(|&id| assert!(timers[id].place == place)).count()
        };
        let mut total =
            count(self.due, Place::Due) + count(self.overdue, Place::Overdue) + self.heap.len();
        assert!(self.overdue.checked(timers).all(|id| timers[id].deadline <= self.collected));
        assert!(
            self.heap.iter().all(|&id| timers[id].place == Place::Heap)
                && self.heap.capacity() >= self.members
        );
        heap::check(&self.heap, timers);
        let Some(ring) = &self.ring else { return total };
        for slot in (0..SLOTS).filter(|&slot| Ring::has(&ring.occupied, slot)) {
            let list = ring.slots[slot];
            assert!(!list.is_empty());
            assert!(
                Ring::has(&ring.unsorted, slot)
                    || list.checked(timers).is_sorted_by_key(|id| timers[id].order())
            );
            for deadline in list.checked(timers).map(|id| timers[id].deadline) {
                assert!(deadline > self.collected && self.slot(deadline) == slot);
                assert!((deadline >> self.shift) - (self.collected >> self.shift) < SLOTS as u64);
            }
            total += count(list, Place::Ring);
        }
        total
    }
}
