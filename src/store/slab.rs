//! Records with stable ids, in pages, so that growing copies none of them.

use super::{Array, Boxed, Heap, Id, NONE};
use crate::error::Result;
use std::ops::{Index, IndexMut};

const PAGE: usize = 256;
const END: u16 = u16::MAX;

/// A record that can stand for an empty slot, so that slots need no tag of their own.
pub trait Slot {
    fn vacant(next: Id) -> Self;
    /// What `vacant` or `vacate` was given.
    fn next_vacant(&self) -> Id;
    fn is_vacant(&self) -> bool;

    fn vacate(&mut self, next: Id)
    where
        Self: Sized,
    {
        *self = Self::vacant(next);
    }
}

struct Page<T> {
    /// `None` if the page has been given back.
    slots: Option<Boxed<[T; PAGE]>>,
    /// The first of the list of vacated slots, or `END`. If there are none, the first `used` slots
    /// are the ones in use.
    free: u16,
    used: u16,
    next_open: u32,
}

pub struct Slab<T> {
    pages: Array<Page<T>>,
    /// The top of the stack of pages that have room.
    open: u32,
    /// No page before this one has been given back.
    first_gap: usize,
    len: usize,
    capacity: usize,
}

#[inline(always)]
fn split(id: Id) -> (usize, usize) {
    (id as usize / PAGE, id as usize % PAGE)
}

impl<T: Slot> Slab<T> {
    pub const fn new(heap: Heap) -> Self {
        Self { pages: Array::new(heap), open: NONE, first_gap: 0, len: 0, capacity: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Every id in use is below this.
    pub fn end(&self) -> Id {
        (self.pages.len() * PAGE) as Id
    }

    #[inline(always)]
    pub fn has_room(&self, extra: usize) -> bool {
        self.capacity - self.len >= extra
    }

    #[inline(always)]
    pub fn reserve(&mut self, extra: usize) -> Result<()> {
        while !self.has_room(extra) {
            self.add_page()?;
        }
        Ok(())
    }

    #[cold]
    fn add_page(&mut self) -> Result<()> {
        self.pages.reserve(1)?;
        let slots = Some(Boxed::from_fn(self.pages.heap(), |_| T::vacant(NONE))?);
        let page = Page { slots, free: END, used: 0, next_open: self.open };
        while self.pages.get(self.first_gap).is_some_and(|page| page.slots.is_some()) {
            self.first_gap += 1;
        }
        match self.pages.get_mut(self.first_gap) {
            Some(gap) => *gap = page,
            None => self.pages.push(page),
        }
        self.open = self.first_gap as u32;
        self.capacity += PAGE;
        Ok(())
    }

    /// Takes a vacant slot, which the caller must fill.
    #[inline(always)]
    pub fn claim(&mut self) -> (Id, &mut T) {
        let number = self.open;
        let page = &mut self.pages[number as usize];
        let place = usize::from(if page.free == END { page.used } else { page.free }) % PAGE;
        let slot = &mut page.slots.as_mut().expect("room was reserved")[place];
        if page.free != END {
            page.free = slot.next_vacant() as u16;
        }
        page.used += 1;
        self.open = if usize::from(page.used) == PAGE { page.next_open } else { number };
        self.len += 1;
        (number * PAGE as Id + place as Id, slot)
    }

    #[inline(always)]
    pub fn insert(&mut self, record: T) -> Id {
        let (id, slot) = self.claim();
        *slot = record;
        id
    }

    #[inline(always)]
    pub fn remove(&mut self, id: Id) {
        let (number, place) = split(id);
        let page = &mut self.pages[number];
        let slot = &mut page.slots.as_mut().expect("the id is in use")[place];

        slot.vacate(page.free.into());
        // An empty page fills in order again, which suits the cache.
        page.free = if page.used == 1 { END } else { place as u16 };
        if usize::from(page.used) == PAGE {
            page.next_open = std::mem::replace(&mut self.open, number as u32);
        }
        page.used -= 1;
        self.len -= 1;
    }

    /// The slot, which may be vacant; `None` for `NONE`.
    #[inline(always)]
    pub fn slot(&self, id: Id) -> Option<&T> {
        let (page, place) = split(id);
        Some(&self.pages.get(page)?.slots.as_ref()?[place])
    }

    #[inline(always)]
    pub fn slot_mut(&mut self, id: Id) -> Option<&mut T> {
        let (page, place) = split(id);
        Some(&mut self.pages.get_mut(page)?.slots.as_mut()?[place])
    }

    #[inline(always)]
    pub fn get(&self, id: Id) -> Option<&T> {
        self.slot(id).filter(|slot| !slot.is_vacant())
    }

    /// Gives back empty pages while room for `keep` records remains.
    pub fn trim(&mut self, keep: usize) {
        (self.open, self.first_gap) = (NONE, 0);
        for (number, page) in self.pages.iter_mut().enumerate().rev() {
            if page.slots.is_none() || usize::from(page.used) == PAGE {
                continue;
            }
            if page.used == 0 && self.capacity - PAGE >= keep {
                page.slots = None;
                self.capacity -= PAGE;
            } else {
                page.next_open = std::mem::replace(&mut self.open, number as u32);
            }
        }
        while self.pages.last().is_some_and(|page| page.slots.is_none()) {
            self.pages.pop();
        }
        self.pages.trim(0);
    }
}

impl<T: Slot> Index<Id> for Slab<T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, id: Id) -> &T {
        debug_assert!(self.get(id).is_some());
        self.slot(id).expect("the id is in use")
    }
}

impl<T: Slot> IndexMut<Id> for Slab<T> {
    #[inline(always)]
    fn index_mut(&mut self, id: Id) -> &mut T {
        debug_assert!(self.get(id).is_some());
        self.slot_mut(id).expect("the id is in use")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Slot for std::result::Result<u64, Id> {
        fn vacant(next: Id) -> Self {
            Err(next)
        }
        fn next_vacant(&self) -> Id {
            self.unwrap_err()
        }
        fn is_vacant(&self) -> bool {
            self.is_err()
        }
    }

    #[test]
    fn trimming_keeps_records_and_their_ids_are_used_again() {
        let mut slab = Slab::new(Heap::SYSTEM);
        let add = |slab: &mut Slab<std::result::Result<u64, Id>>, n| {
            slab.reserve(1).unwrap();
            slab.insert(Ok(n))
        };
        let ids: Vec<_> = (0..2_048).map(|n| add(&mut slab, n)).collect();
        ids.iter().filter(|&&id| id != 1_000).for_each(|&id| slab.remove(id));
        slab.trim(PAGE + 1);
        assert_eq!(slab.capacity, 2 * PAGE);
        slab.trim(0);
        assert_eq!(
            (slab.len(), slab.capacity, slab.end(), slab[1_000]),
            (1, PAGE, 1_024, Ok(1_000))
        );
        assert!((0..1_023).all(|n| add(&mut slab, n) < 1_024));
    }
}
