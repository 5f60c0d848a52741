//! Handing out the slots of paged records, and giving back the pages that are empty.

use super::{Array, Boxed, Heap, Id, NONE, PAGE, Pages, Records};
use crate::error::Result;
use std::ops::{Deref, DerefMut};

/// What is known about a page.
#[derive(Clone, Copy)]
struct Note {
    /// A bit for each slot that is not claimed. A page that has been given back has none.
    vacant: u64,
    next_open: u32,
    pool: u8,
}

#[derive(Clone, Copy)]
struct Pool {
    /// The top of the stack of pages that have room.
    open: u32,
    room: usize,
    capacity: usize,
}

/// Each page belongs to one of `POOLS` pools, so that records of one sort lie together. A slot that
/// is not claimed holds `T::default()`, or what its last user left there.
pub struct Slab<T, const POOLS: usize = 1> {
    records: Records<T>,
    notes: Array<Note>,
    pools: [Pool; POOLS],
}

impl<T: Default, const POOLS: usize> Slab<T, POOLS> {
    pub const fn new(heap: Heap) -> Self {
        Self {
            records: Records(Pages::new(heap)),
            notes: Array::new(heap),
            pools: [Pool { open: NONE, room: 0, capacity: 0 }; POOLS],
        }
    }

    /// How many of the pool's slots are claimed.
    pub fn used(&self, pool: usize) -> usize {
        self.pools[pool].capacity - self.pools[pool].room
    }

    /// The slots of all pools, claimed or not.
    pub fn capacity(&self) -> usize {
        self.pools.iter().map(|pool| pool.capacity).sum()
    }

    /// Every id in use is below this.
    pub fn end(&self) -> Id {
        (self.records.0.end() * PAGE) as Id
    }

    #[inline(always)]
    pub fn room(&self, pool: usize) -> usize {
        self.pools[pool].room
    }

    #[inline(always)]
    pub fn pool_of(&self, id: Id) -> usize {
        self.notes[id as usize / PAGE].pool.into()
    }

    #[inline(always)]
    pub fn reserve(&mut self, pool: usize, extra: usize) -> Result<()> {
        while self.room(pool) < extra {
            self.add_page(pool, &mut |_| Ok(()))?;
        }
        Ok(())
    }

    /// `agree` gets the page's number, and is the last step that can fail.
    #[cold]
    pub fn add_page(
        &mut self,
        pool: usize,
        agree: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let pages = &mut self.records.0;
        let number = pages.next_number();
        pages.reserve(number)?;
        self.notes.reserve(1)?;
        let page = Boxed::from_fn(pages.heap(), |_| T::default())?;
        agree(number)?;
        pages.put(number, page);
        let Pool { open, room, capacity } = &mut self.pools[pool];
        let note = Note { vacant: u64::MAX, next_open: *open, pool: pool as u8 };
        match self.notes.get_mut(number) {
            Some(gap) => *gap = note,
            None => self.notes.push(note),
        }
        (*open, *room, *capacity) = (number as u32, *room + PAGE, *capacity + PAGE);
        Ok(())
    }

    /// Takes a slot, for which there must be room.
    #[inline(always)]
    pub fn claim(&mut self, pool: usize) -> Id {
        let pool = &mut self.pools[pool];
        let note = &mut self.notes[pool.open as usize];
        let id = pool.open * PAGE as Id + note.vacant.trailing_zeros();
        note.vacant &= note.vacant - 1;
        pool.open = std::hint::select_unpredictable(note.vacant == 0, note.next_open, pool.open);
        pool.room -= 1;
        id
    }

    /// Gives a slot up, and leaves its record as it is.
    #[inline(always)]
    pub fn unclaim(&mut self, id: Id) {
        let number = id / PAGE as Id;
        let note = &mut self.notes[number as usize];
        let pool = &mut self.pools[usize::from(note.pool) % POOLS];
        debug_assert!(note.vacant >> (id as usize % PAGE) & 1 == 0);
        if note.vacant == 0 {
            note.next_open = std::mem::replace(&mut pool.open, number);
        }
        note.vacant |= 1 << (id as usize % PAGE);
        pool.room += 1;
    }

    /// Gives back up to `budget` empty pages, last first, while each pool keeps slots for its share
    /// of `keep`. Each is counted off the budget, and `freed` gets its number.
    pub fn trim(&mut self, keep: [usize; POOLS], budget: &mut usize, freed: &mut dyn FnMut(usize)) {
        self.pools.iter_mut().for_each(|pool| pool.open = NONE);
        for (number, note) in self.notes.iter_mut().enumerate().rev() {
            let pool = usize::from(note.pool);
            let (keep, pool) = (keep[pool], &mut self.pools[pool]);
            if note.vacant == u64::MAX && pool.capacity - PAGE >= keep && *budget > 0 {
                (note.vacant, *budget) = (0, *budget - 1);
                (pool.room, pool.capacity) = (pool.room - PAGE, pool.capacity - PAGE);
                self.records.0.free(number);
                freed(number);
            } else if note.vacant != 0 {
                note.next_open = std::mem::replace(&mut pool.open, number as u32);
            }
        }
        self.records.0.trim();
        while self.notes.len() > self.records.0.end() {
            self.notes.pop();
        }
        self.notes.trim(0);
    }
}

impl<T: Default> Slab<T> {
    #[inline(always)]
    pub fn insert(&mut self, record: T) -> Id {
        let id = self.claim(0);
        self[id] = record;
        id
    }

    #[inline(always)]
    pub fn remove(&mut self, id: Id) {
        self[id] = T::default();
        self.unclaim(id);
    }
}

impl<T, const POOLS: usize> Deref for Slab<T, POOLS> {
    type Target = Records<T>;
    #[inline(always)]
    fn deref(&self) -> &Records<T> {
        &self.records
    }
}

impl<T, const POOLS: usize> DerefMut for Slab<T, POOLS> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Records<T> {
        &mut self.records
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add<const POOLS: usize>(slab: &mut Slab<u64, POOLS>, pool: usize, value: u64) -> Id {
        slab.reserve(pool, 1).unwrap();
        let id = slab.claim(pool);
        slab[id] = value;
        id
    }

    #[test]
    fn trimming_keeps_records_and_their_ids_are_used_again() {
        let mut slab = Slab::new(Heap::SYSTEM);
        let ids: Vec<_> = (0..2_048).map(|n| add(&mut slab, 0, n)).collect();
        ids.iter().filter(|&&id| id != 1_000).for_each(|&id| slab.remove(id));
        let (mut budget, mut freed) = (3, Vec::new());
        slab.trim([0], &mut budget, &mut |number| freed.push(number));
        assert_eq!((budget, freed), (0, vec![31, 30, 29]));
        slab.trim([PAGE + 1], &mut 100, &mut |_| {});
        assert_eq!(slab.room(0), 2 * PAGE - 1);
        slab.trim([0], &mut 100, &mut |_| {});
        assert_eq!((slab.used(0), slab.room(0), slab.end(), slab[1_000]), (1, 63, 1_024, 1_000));
        assert!((0..1_023).all(|n| add(&mut slab, 0, n) < 1_024));
    }

    #[test]
    fn pools_share_no_page() {
        let mut slab = Slab::<u64, 2>::new(Heap::SYSTEM);
        let ids: Vec<_> = (0..1_000).map(|n| add(&mut slab, n % 2, 0)).collect();
        ids[..500].iter().for_each(|&id| slab.unclaim(id));
        slab.trim([0, 0], &mut 100, &mut |_| {});
        for pool in (0..1_000).map(|n| n / 500) {
            let id = add(&mut slab, pool, 0);
            assert_eq!(slab.pool_of(id), pool);
        }
        assert_eq!([slab.used(0), slab.used(1)], [750, 750]);
    }
}
