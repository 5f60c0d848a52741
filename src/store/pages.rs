//! Boxes with stable numbers, so that growing copies none of them and any can be given back.

use super::{Box, Heap, Vec};
use crate::error::Result;
use std::ops::{Index, IndexMut};

/// Numbers start at 1, so that an `Option` of one takes no extra room.
pub struct Pages<T> {
    table: Vec<Option<Box<T>>>,
    /// Every number from 1 up to this is taken.
    first_free: usize,
}

impl<T> Pages<T> {
    pub fn new(heap: Heap) -> Self {
        Self { table: Vec::new_in(heap), first_free: 1 }
    }

    /// Every number that is taken is below this.
    pub fn end(&self) -> usize {
        self.table.len()
    }

    /// The least number that is not taken.
    pub fn free_number(&mut self) -> usize {
        while self.get(self.first_free).is_some() {
            self.first_free += 1;
        }
        self.first_free
    }

    pub fn add(&mut self, number: usize, page: T) -> Result<()> {
        assert!(number > 0 && self.get(number).is_none());
        let page = super::boxed(page, *self.table.allocator())?;
        super::lengthen(&mut self.table, number + 1)?;
        self.table[number] = Some(page);
        Ok(())
    }

    pub fn remove(&mut self, number: usize) {
        self.table[number] = None;
        self.first_free = self.first_free.min(number);
    }

    /// Shrinks the table itself.
    pub fn trim(&mut self) {
        let last = self.table.iter().rposition(Option::is_some);
        self.table.truncate(last.map_or(0, |last| last + 1));
        super::trim(&mut self.table, 0);
    }

    pub fn get(&self, number: usize) -> Option<&T> {
        self.table.get(number)?.as_deref()
    }

    pub fn get_mut(&mut self, number: usize) -> Option<&mut T> {
        self.table.get_mut(number)?.as_deref_mut()
    }
}

impl<T> Index<usize> for Pages<T> {
    type Output = T;
    fn index(&self, number: usize) -> &T {
        self.get(number).expect("the page is in use")
    }
}

impl<T> IndexMut<usize> for Pages<T> {
    fn index_mut(&mut self, number: usize) -> &mut T {
        self.get_mut(number).expect("the page is in use")
    }
}
