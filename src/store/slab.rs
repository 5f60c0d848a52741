//! Records with stable ids, in pages, so that growing copies none of them.

use super::{Array, Heap, Id, NONE};
use crate::error::Result;
use std::ops::{Index, IndexMut};

const PAGE: usize = 256;

enum Slot<T> {
    Used(T),
    /// The next free slot of the page.
    Free(Id),
}

struct Page<T> {
    /// Without capacity if the page has been given back.
    slots: Array<Slot<T>>,
    free: Id,
    used: u32,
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

fn split(id: Id) -> (usize, usize) {
    (id as usize / PAGE, id as usize % PAGE)
}

impl<T> Slab<T> {
    /// The bytes that one record takes.
    pub const SLOT_SIZE: usize = size_of::<Slot<T>>();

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

    #[inline]
    pub fn reserve(&mut self, extra: usize) -> Result<()> {
        while self.capacity - self.len < extra {
            self.add_page()?;
        }
        Ok(())
    }

    #[cold]
    fn add_page(&mut self) -> Result<()> {
        self.pages.reserve(1)?;
        let slots = Array::with_capacity(self.pages.heap(), PAGE)?;
        let page = Page { slots, free: NONE, used: 0, next_open: self.open };
        while self.pages.get(self.first_gap).is_some_and(|page| page.slots.capacity() > 0) {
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

    #[inline]
    pub fn insert(&mut self, record: T) -> Id {
        let number = self.open;
        let page = &mut self.pages[number as usize];
        let slot = match page.slots.get_mut(page.free as usize) {
            Some(slot) => {
                let Slot::Free(next) = *slot else { unreachable!("the free list is sound") };
                *slot = Slot::Used(record);
                std::mem::replace(&mut page.free, next)
            }
            None => {
                page.slots.push(Slot::Used(record));
                page.slots.len() as Id - 1
            }
        };
        page.used += 1;
        if page.used == PAGE as u32 {
            self.open = page.next_open;
        }
        self.len += 1;
        number * PAGE as Id + slot
    }

    #[inline]
    pub fn remove(&mut self, id: Id) {
        let (number, slot) = split(id);
        let page = &mut self.pages[number];
        debug_assert!(matches!(page.slots[slot], Slot::Used(_)));
        page.slots[slot] = Slot::Free(page.free);
        page.free = slot as Id;
        if page.used == PAGE as u32 {
            page.next_open = std::mem::replace(&mut self.open, number as u32);
        }
        page.used -= 1;
        self.len -= 1;
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<&T> {
        let (page, slot) = split(id);
        match self.pages.get(page)?.slots.get(slot)? {
            Slot::Used(record) => Some(record),
            Slot::Free(_) => None,
        }
    }

    #[inline]
    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        let (page, slot) = split(id);
        match self.pages.get_mut(page)?.slots.get_mut(slot)? {
            Slot::Used(record) => Some(record),
            Slot::Free(_) => None,
        }
    }

    /// Gives back empty pages while room for `keep` records remains.
    pub fn trim(&mut self, keep: usize) {
        (self.open, self.first_gap) = (NONE, 0);
        for (number, page) in self.pages.iter_mut().enumerate().rev() {
            if page.slots.capacity() == 0 || page.used == PAGE as u32 {
                continue;
            }
            if page.used == 0 && self.capacity - PAGE >= keep {
                page.slots = Array::new(page.slots.heap());
                self.capacity -= PAGE;
            } else {
                page.next_open = std::mem::replace(&mut self.open, number as u32);
            }
        }
        while self.pages.last().is_some_and(|page| page.slots.capacity() == 0) {
            self.pages.pop();
        }
        self.pages.trim(0);
    }
}

impl<T> Index<Id> for Slab<T> {
    type Output = T;
    #[inline]
    fn index(&self, id: Id) -> &T {
        self.get(id).expect("the id is in use")
    }
}

impl<T> IndexMut<Id> for Slab<T> {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut T {
        self.get_mut(id).expect("the id is in use")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trimming_keeps_records_and_their_ids_are_used_again() {
        let mut slab = Slab::new(Heap::SYSTEM);
        let add = |slab: &mut Slab<u64>, n| {
            slab.reserve(1).unwrap();
            slab.insert(n)
        };
        let ids: Vec<_> = (0..2_048).map(|n| add(&mut slab, n)).collect();
        ids.iter().filter(|&&id| id != 1_000).for_each(|&id| slab.remove(id));
        slab.trim(PAGE + 1);
        assert_eq!(slab.capacity, 2 * PAGE);
        slab.trim(0);
        assert_eq!((slab.len(), slab.capacity, slab.end(), slab[1_000]), (1, PAGE, 1_024, 1_000));
        assert!((0..1_023).all(|n| add(&mut slab, n) < 1_024));
    }
}
