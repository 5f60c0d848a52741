//! Records with stable ids, in pages that go back to the allocator when they are empty.
//!
//! A new record gets the lowest free id. So the ids depend only on which records there are, and not
//! on what has been reserved, trimmed or restored.

use super::Heap;
use super::bits::BitSet;
use super::pages::Pages;
use crate::error::{Error, Result, require_intact};
use crate::hint::seldom;
use std::iter::successors;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// Records to a page.
const PAGE: usize = u32::BITS as usize;

/// Names a record in a `Slab<T>`.
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub fn new(number: u32) -> Option<Self> {
        NonZeroU32::new(number).map(|number| Self(number, PhantomData))
    }

    pub fn number(self) -> u32 {
        self.0.get()
    }

    /// Its page, and its place in that.
    fn split(self) -> (usize, usize) {
        (self.number() as usize / PAGE, self.number() as usize % PAGE)
    }
}

// Deriving these would demand the same of `T`.
impl<T> Copy for Id<T> {}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

struct Page<T> {
    /// A bit for each record.
    used: u32,
    records: [Option<T>; PAGE],
}

pub struct Slab<T> {
    pages: Pages<Page<T>>,
    /// The pages that hold records.
    occupied: BitSet,
    /// The pages that are there and are not full.
    open: BitSet,
    len: usize,
    capacity: usize,
}

impl<T> Slab<T> {
    pub fn new(heap: Heap) -> Self {
        let (pages, occupied, open) = (Pages::new(heap), BitSet::new(heap), BitSet::new(heap));
        Self { pages, occupied, open, len: 0, capacity: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Every id that may be in use. It borrows nothing, so the slab may change meanwhile. Where the
    /// records may be few and far apart, `first_after` is quicker.
    pub fn ids(&self) -> impl Iterator<Item = Id<T>> + use<T> {
        let end = self.occupied.last().map_or(0, |page| (page + 1) * PAGE);
        (PAGE as u32..end as u32).filter_map(Id::new)
    }

    /// The first id in use whose number is above `number`.
    pub fn first_after(&self, number: u32) -> Option<Id<T>> {
        let mut page = number as usize / PAGE;
        let mut used = self.pages.get(page).map_or(0, |page| page.used);
        used &= !1 << (number as usize % PAGE);
        if used == 0 {
            page = self.occupied.first_from(page + 1)?;
            used = self.pages[page].used;
        }
        Id::new((page * PAGE) as u32 + used.trailing_zeros())
    }

    /// The records in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        let pages =
            successors(self.occupied.first_from(0), |page| self.occupied.first_from(page + 1));
        pages.flat_map(|page| {
            let records = self.pages[page].records.iter().zip((page * PAGE) as u32..);
            records.filter_map(|(record, number)| Some((Id::new(number)?, record.as_ref()?)))
        })
    }

    pub fn get(&self, id: Id<T>) -> Option<&T> {
        let (page, place) = id.split();
        self.pages.get(page)?.records[place].as_ref()
    }

    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        let (page, place) = id.split();
        self.pages.get_mut(page)?.records[place].as_mut()
    }

    /// Makes room for one `insert`.
    pub fn reserve_one(&mut self) -> Result<()> {
        let missing = self.pages.first_free();
        if missing < self.open.first() { self.add_page(missing) } else { Ok(()) }
    }

    /// Makes room for `total` records in all.
    pub fn reserve_total(&mut self, total: usize) -> Result<()> {
        while let missing = self.pages.first_free()
            && missing <= total.div_ceil(PAGE)
        {
            self.add_page(missing)?;
        }
        Ok(())
    }

    /// Makes room for a record with this id, which must be free.
    pub fn reserve_at(&mut self, id: Id<T>) -> Result<()> {
        require_intact(self.get(id).is_none(), &"an id is used twice")?;
        match id.split().0 {
            0 => Err(Error::Damaged(&"an id is out of range")),
            page if self.pages.get(page).is_none() => self.add_page(page),
            _ => Ok(()),
        }
    }

    #[cold]
    fn add_page(&mut self, page: usize) -> Result<()> {
        self.occupied.reserve(page + 1)?;
        self.open.reserve(page + 1)?;
        self.pages.add(page, Page { used: 0, records: [const { None }; PAGE] })?;
        self.capacity += PAGE;
        self.open.insert(page);
        Ok(())
    }

    /// Adds a record. There must be room.
    #[inline(always)]
    pub fn insert(&mut self, record: T) -> Id<T> {
        let number = self.open.first();
        let place = self.pages[number].used.trailing_ones() as usize % PAGE;
        self.fill((number, place), record);
        Id::new((number * PAGE + place) as u32).expect("pages count from 1")
    }

    /// Adds a record with an id that room was made for.
    pub fn insert_at(&mut self, id: Id<T>, record: T) {
        self.fill(id.split(), record);
    }

    #[inline(always)] // The record is then built in its place.
    fn fill(&mut self, (number, place): (usize, usize), record: T) {
        let page = &mut self.pages[number];
        page.records[place] = Some(record);
        self.len += 1;
        let old = page.used;
        page.used |= 1 << place;
        if seldom(old == 0) {
            self.occupied.insert(number);
        } else if page.used == u32::MAX {
            self.open.remove(number);
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, id: Id<T>) {
        let (number, place) = id.split();
        let page = &mut self.pages[number];
        debug_assert!(page.records[place].is_some());
        let was_full = page.used == u32::MAX;
        page.used &= !(1 << place);
        page.records[place] = None;
        self.len -= 1;
        if seldom(page.used == 0) {
            self.occupied.remove(number);
        } else if was_full {
            self.open.insert(number);
        }
    }

    /// Removes all records, and keeps the pages.
    pub fn clear(&mut self) {
        while let Some(number) = self.occupied.first_from(0) {
            let page = &mut self.pages[number];
            page.used = 0;
            page.records.fill_with(|| None);
            self.occupied.remove(number);
            self.open.insert(number);
        }
        self.len = 0;
    }

    /// Gives back empty pages, last first, but keeps the room for `keep` records. Each is counted
    /// off `budget`, and it stops when that is used up.
    pub fn trim(&mut self, keep: usize, budget: &mut usize) {
        for page in (keep.div_ceil(PAGE) + 1..self.pages.end()).rev() {
            if *budget > 0 && self.pages.get(page).is_some_and(|page| page.used == 0) {
                self.pages.remove(page);
                self.open.remove(page);
                self.capacity -= PAGE;
                *budget -= 1;
            }
        }
        self.pages.trim();
        self.occupied.trim(self.pages.end());
        self.open.trim(self.pages.end());
    }
}

impl<T> Index<Id<T>> for Slab<T> {
    type Output = T;
    fn index(&self, id: Id<T>) -> &T {
        self.get(id).unwrap_or_else(|| super::missing())
    }
}

impl<T> IndexMut<Id<T>> for Slab<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        self.get_mut(id).unwrap_or_else(|| super::missing())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(slab: &mut Slab<usize>, value: usize) -> Id<usize> {
        slab.reserve_one().unwrap();
        slab.insert(value)
    }

    #[test]
    fn trimming_keeps_records_and_the_lowest_ids_are_used_again() {
        let mut slab = Slab::new(Heap::SYSTEM);
        let ids: Vec<_> = (0..32 * PAGE).map(|n| add(&mut slab, n)).collect();
        ids.iter().filter(|&&id| id != ids[500]).for_each(|&id| slab.remove(id));
        let mut budget = 3;
        slab.trim(0, &mut budget);
        assert_eq!((budget, slab.capacity()), (0, 29 * PAGE));
        slab.trim(PAGE + 1, &mut 100);
        assert_eq!(slab.capacity(), 3 * PAGE);
        slab.trim(0, &mut 100);
        assert_eq!((slab.len(), slab.capacity(), slab[ids[500]]), (1, PAGE, 500));
        assert!(slab.first_after(0) == Some(ids[500]));
        assert!(slab.first_after(ids[500].number()).is_none());
        assert!(ids.iter().filter(|&&id| id != ids[500]).all(|&id| add(&mut slab, 0) == id));
    }
}
