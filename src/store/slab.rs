//! Records with stable ids, in pages that go back to the allocator when they are empty.

use super::pages::Pages;
use super::{Heap, Vec, missing};
use crate::error::{Error, Result, require_intact};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// Records to a page.
const PAGE: usize = u32::BITS as usize;

/// Names a record in a `Slab<T>`.
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    #[inline]
    pub fn new(number: u32) -> Option<Self> {
        NonZeroU32::new(number).map(|number| Self(number, PhantomData))
    }

    #[inline]
    pub fn number(self) -> u32 {
        self.0.get()
    }

    /// Its page, and its place in that.
    #[inline]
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

/// The free places of one page.
#[derive(Clone, Copy, Default)]
struct Vacancies {
    /// A bit for each place. A page that is not there has none.
    places: u32,
    /// The next page with a free place, or 0.
    next: u32,
}

pub struct Slab<T> {
    pages: Pages<[Option<T>; PAGE]>,
    /// By page number.
    vacancies: Vec<Vacancies>,
    /// The first page with a free place, or 0.
    open: u32,
    len: usize,
    capacity: usize,
}

impl<T> Slab<T> {
    pub fn new(heap: Heap) -> Self {
        Self { pages: Pages::new(heap), vacancies: Vec::new_in(heap), open: 0, len: 0, capacity: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Every id that may be in use. It borrows nothing, so the slab may change meanwhile.
    pub fn ids(&self) -> impl Iterator<Item = Id<T>> + use<T> {
        self.ids_after(PAGE as u32 - 1)
    }

    /// As `ids`, for those whose numbers are above `number`.
    pub fn ids_after(&self, number: u32) -> impl Iterator<Item = Id<T>> + use<T> {
        (number + 1..(self.pages.end() * PAGE) as u32).filter_map(Id::new)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.pages.iter().flat_map(|(page, records)| {
            let ids = ((page * PAGE) as u32..).map(Id::new);
            records.iter().zip(ids).filter_map(|(record, id)| Some((id?, record.as_ref()?)))
        })
    }

    #[inline]
    pub fn get(&self, id: Id<T>) -> Option<&T> {
        let (page, place) = id.split();
        self.pages.get(page)?[place].as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        let (page, place) = id.split();
        self.pages.get_mut(page)?[place].as_mut()
    }

    /// Makes room for one `insert`.
    #[inline]
    pub fn reserve_one(&mut self) -> Result<()> {
        if self.open == 0 { self.grow() } else { Ok(()) }
    }

    /// Makes room for `total` records in all.
    pub fn reserve_total(&mut self, total: usize) -> Result<()> {
        while self.capacity < total {
            self.grow()?;
        }
        Ok(())
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        let page = self.pages.free_number();
        self.add_page(page)
    }

    #[cold]
    fn add_page(&mut self, page: usize) -> Result<()> {
        let extra = (page + 1).saturating_sub(self.vacancies.len());
        super::reserve(&mut self.vacancies, extra)?;
        self.pages.add(page, [const { None }; PAGE])?;
        self.vacancies.extend((0..extra).map(|_| Vacancies::default()));
        self.vacancies[page] = Vacancies { places: u32::MAX, next: self.open };
        self.open = page as u32;
        self.capacity += PAGE;
        Ok(())
    }

    /// Adds a record. There must be room.
    #[inline(always)]
    pub fn insert(&mut self, record: T) -> (Id<T>, &mut T) {
        let page = self.open as usize;
        let vacancies = &mut self.vacancies[page];
        let place = vacancies.places.trailing_zeros() as usize % PAGE;
        vacancies.places &= vacancies.places - 1;
        if vacancies.places == 0 {
            self.open = vacancies.next;
        }
        self.len += 1;
        let id = Id::new((page * PAGE + place) as u32).expect("room was reserved");
        (id, self.pages[page][place].insert(record))
    }

    /// Makes room for a record with this id, which must be free.
    #[inline]
    pub fn reserve_at(&mut self, id: Id<T>) -> Result<()> {
        let (page, place) = id.split();
        match self.pages.get(page) {
            Some(records) => require_intact(records[place].is_none(), &"an id is used twice"),
            None if page == 0 => Err(Error::Damaged(&"an id is out of range")),
            None => self.add_page(page),
        }
    }

    /// Adds a record with the id that room was made for. `relink` must come before any `insert`.
    #[inline(always)]
    pub fn insert_at(&mut self, id: Id<T>, record: T) -> &mut T {
        let (page, place) = id.split();
        self.vacancies[page].places &= !(1 << place);
        self.len += 1;
        self.pages[page][place].insert(record)
    }

    /// Finds the pages that have free places again.
    pub fn relink(&mut self) {
        self.open = 0;
        for (page, vacancies) in self.vacancies.iter_mut().enumerate().rev() {
            if vacancies.places != 0 {
                vacancies.next = std::mem::replace(&mut self.open, page as u32);
            }
        }
    }

    /// Removes all records, and keeps the pages.
    pub fn clear(&mut self) {
        for (page, vacancies) in self.vacancies.iter_mut().enumerate() {
            if let Some(records) = self.pages.get_mut(page).filter(|_| vacancies.places != u32::MAX)
            {
                records.iter_mut().for_each(|record| *record = None);
                vacancies.places = u32::MAX;
            }
        }
        self.len = 0;
        self.relink();
    }

    #[inline(always)]
    pub fn remove(&mut self, id: Id<T>) {
        let (page, place) = id.split();
        debug_assert!(self.get(id).is_some());
        self.pages[page][place] = None;
        let vacancies = &mut self.vacancies[page];
        if vacancies.places == 0 {
            vacancies.next = std::mem::replace(&mut self.open, page as u32);
        }
        vacancies.places |= 1 << place;
        self.len -= 1;
    }

    /// Gives back empty pages, last first, while there is room for `keep` records. Each is counted
    /// off `budget`, and it stops when that is used up.
    #[inline(never)]
    pub fn trim(&mut self, keep: usize, budget: &mut usize) {
        for (page, vacancies) in self.vacancies.iter_mut().enumerate().rev() {
            if vacancies.places == u32::MAX && self.capacity - PAGE >= keep && *budget > 0 {
                vacancies.places = 0;
                self.pages.remove(page);
                self.capacity -= PAGE;
                *budget -= 1;
            }
        }
        self.relink();
        self.pages.trim();
        self.vacancies.truncate(self.pages.end());
        super::trim(&mut self.vacancies, 0);
    }
}

impl<T> Index<Id<T>> for Slab<T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, id: Id<T>) -> &T {
        let (page, place) = id.split();
        self.pages[page][place].as_ref().unwrap_or_else(|| missing())
    }
}

impl<T> IndexMut<Id<T>> for Slab<T> {
    #[inline(always)]
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        let (page, place) = id.split();
        self.pages[page][place].as_mut().unwrap_or_else(|| missing())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(slab: &mut Slab<usize>, value: usize) -> Id<usize> {
        slab.reserve_one().unwrap();
        slab.insert(value).0
    }

    #[test]
    fn trimming_keeps_records_and_their_ids_are_used_again() {
        let mut slab = Slab::new(Heap::SYSTEM);
        let ids: std::vec::Vec<_> = (0..32 * PAGE).map(|n| add(&mut slab, n)).collect();
        ids.iter().filter(|&&id| id != ids[500]).for_each(|&id| slab.remove(id));
        let mut budget = 3;
        slab.trim(0, &mut budget);
        assert_eq!((budget, slab.capacity()), (0, 29 * PAGE));
        slab.trim(PAGE + 1, &mut 100);
        assert_eq!(slab.capacity(), 2 * PAGE);
        slab.trim(0, &mut 100);
        assert_eq!((slab.len(), slab.capacity(), slab[ids[500]]), (1, PAGE, 500));
        assert!((1..16 * PAGE).all(|n| add(&mut slab, n).number() as usize / PAGE <= 16));
    }
}
