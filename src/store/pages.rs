//! Pages with stable numbers, so that growing copies none of them and any can be given back.
//!
//! Unsafe code: every pointer in the table owns its page, as a box would. It is no box because that
//! would carry a copy of the allocator, and because a `PageMut` gives out the pointer itself.

#![allow(unsafe_code)]

use super::{Box, Heap, Vec, missing};
use crate::error::Result;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::ptr::NonNull;

/// Numbers start at 1, so that an `Option` of one takes no extra room.
pub struct Pages<T> {
    table: Vec<Option<NonNull<T>>>,
    first_free: usize,
}

/// Borrows a page as `&mut` does.
pub struct PageMut<'a, T>(NonNull<T>, PhantomData<&'a mut T>);

impl<T> Pages<T> {
    pub fn new(heap: Heap) -> Self {
        Self { table: Vec::new_in(heap), first_free: 1 }
    }

    /// Every number that is taken is below this.
    pub fn end(&self) -> usize {
        self.table.len()
    }

    /// The least number that is not taken.
    pub fn first_free(&self) -> usize {
        self.first_free
    }

    pub fn add(&mut self, number: usize, page: T) -> Result<()> {
        assert!(number > 0 && self.get(number).is_none());
        let page = super::boxed(page, *self.table.allocator())?;
        super::lengthen(&mut self.table, number + 1)?;
        self.table[number] = NonNull::new(Box::into_raw_with_allocator(page).0);
        while self.get(self.first_free).is_some() {
            self.first_free += 1;
        }
        Ok(())
    }

    pub fn remove(&mut self, number: usize) {
        if let Some(page) = self.table[number].take() {
            self.first_free = self.first_free.min(number);
            // SAFETY: `add` took it out of such a box, and the table no longer has it.
            drop(unsafe { Box::from_raw_in(page.as_ptr(), *self.table.allocator()) });
        }
    }

    /// Shrinks the table itself.
    pub fn trim(&mut self) {
        let last = self.table.iter().rposition(Option::is_some);
        self.table.truncate(last.map_or(0, |last| last + 1));
        super::trim(&mut self.table, 0);
    }

    fn pointer(&self, number: usize) -> Option<NonNull<T>> {
        *self.table.get(number)?
    }

    pub fn get(&self, number: usize) -> Option<&T> {
        // SAFETY: the table owns the page, and is borrowed for as long.
        Some(unsafe { self.pointer(number)?.as_ref() })
    }

    pub fn get_mut(&mut self, number: usize) -> Option<&mut T> {
        // SAFETY: as in `get`.
        Some(unsafe { self.pointer(number)?.as_mut() })
    }

    pub fn lend(&mut self, number: usize) -> PageMut<'_, T> {
        PageMut(self.pointer(number).unwrap_or_else(|| missing()), PhantomData)
    }
}

impl<T> Drop for Pages<T> {
    fn drop(&mut self) {
        (0..self.end()).for_each(|number| self.remove(number));
    }
}

impl<T> Index<usize> for Pages<T> {
    type Output = T;
    fn index(&self, number: usize) -> &T {
        self.get(number).unwrap_or_else(|| missing())
    }
}

impl<T> IndexMut<usize> for Pages<T> {
    fn index_mut(&mut self, number: usize) -> &mut T {
        self.get_mut(number).unwrap_or_else(|| missing())
    }
}

impl<T> PageMut<'_, T> {
    /// The pointer that all references to the page come from. Unlike one that is made from a
    /// reference, it stays good while others come and go, until the page is removed.
    pub fn into_pointer(self) -> NonNull<T> {
        self.0
    }
}

impl<T> Deref for PageMut<'_, T> {
    type Target = T;
    fn deref(&self) -> &T {
        // SAFETY: this borrows the table that owns the page.
        unsafe { self.0.as_ref() }
    }
}

impl<T> DerefMut for PageMut<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`.
        unsafe { self.0.as_mut() }
    }
}
