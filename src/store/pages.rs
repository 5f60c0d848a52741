//! Boxes with stable numbers, so that growing copies none of them and any can be given back.

use super::{Array, Boxed, Heap, Id};
use crate::error::Result;
use std::ops::{Index, IndexMut};

/// Records to a page.
pub const PAGE: usize = 64;

pub struct Pages<T> {
    table: Array<Option<Boxed<T>>>,
    /// Every number below this is taken.
    first_gap: usize,
}

impl<T> Pages<T> {
    pub const fn new(heap: Heap) -> Self {
        Self { table: Array::new(heap), first_gap: 0 }
    }

    pub fn heap(&self) -> Heap {
        self.table.heap()
    }

    /// Every number taken is below this.
    pub fn end(&self) -> usize {
        self.table.len()
    }

    /// The least number that is not taken.
    pub fn next_number(&mut self) -> usize {
        while self.get(self.first_gap).is_some() {
            self.first_gap += 1;
        }
        self.first_gap
    }

    /// Makes room to `put` a page at `number`.
    pub fn reserve(&mut self, number: usize) -> Result<()> {
        self.table.reserve((number + 1).saturating_sub(self.end()))
    }

    pub fn put(&mut self, number: usize, page: Boxed<T>) {
        (self.end()..=number).for_each(|_| self.table.push(None));
        self.table[number] = Some(page);
    }

    /// Gives back the page with this number, if there is one.
    pub fn free(&mut self, number: usize) {
        if let Some(page) = self.table.get_mut(number) {
            (*page, self.first_gap) = (None, self.first_gap.min(number));
        }
    }

    /// Shrinks the table itself.
    pub fn trim(&mut self) {
        while self.table.last().is_some_and(Option::is_none) {
            self.table.pop();
        }
        self.table.trim(0);
    }

    #[inline(always)]
    pub fn get(&self, number: usize) -> Option<&T> {
        self.table.get(number)?.as_deref()
    }

    #[inline(always)]
    pub fn get_mut(&mut self, number: usize) -> Option<&mut T> {
        self.table.get_mut(number)?.as_deref_mut()
    }

    pub fn pair(&mut self, numbers: [usize; 2]) -> [&mut T; 2] {
        let pair = self.table.get_disjoint_mut(numbers).expect("the numbers differ");
        pair.map(|page| page.as_deref_mut().expect("the page is there"))
    }
}

/// Pages of records. An id is a page's number and a place in it.
pub struct Records<T>(pub Pages<[T; PAGE]>);

impl<T> Records<T> {
    /// Every slot, vacant or not.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Id, &T)> {
        let pages = (0..self.0.end()).filter_map(|number| Some((number, self.0.get(number)?)));
        pages.flat_map(|(number, page)| (number as Id * PAGE as Id..).zip(page))
    }

    /// The slot, which may be vacant; `None` for `NONE`.
    #[inline(always)]
    pub fn slot(&self, id: Id) -> Option<&T> {
        Some(&self.0.get(id as usize / PAGE)?[id as usize % PAGE])
    }

    #[inline(always)]
    pub fn slot_mut(&mut self, id: Id) -> Option<&mut T> {
        Some(&mut self.0.get_mut(id as usize / PAGE)?[id as usize % PAGE])
    }
}

impl<T> Index<usize> for Pages<T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, number: usize) -> &T {
        self.get(number).expect("the page is there")
    }
}

impl<T> IndexMut<usize> for Pages<T> {
    #[inline(always)]
    fn index_mut(&mut self, number: usize) -> &mut T {
        self.get_mut(number).expect("the page is there")
    }
}

impl<T> Index<Id> for Records<T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, id: Id) -> &T {
        self.slot(id).expect("the id is in use")
    }
}

impl<T> IndexMut<Id> for Records<T> {
    #[inline(always)]
    fn index_mut(&mut self, id: Id) -> &mut T {
        self.slot_mut(id).expect("the id is in use")
    }
}
