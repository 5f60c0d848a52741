//! Boxes with stable numbers, so that growing copies none of them and any can be given back.
//!
//! Unsafe code: every pointer in the table leads to a page that the table owns. A number that is not
//! taken shares the pointer of number 0, the *anchor*. So indexing, which each call does several
//! times, needs no test for a missing page: a wrong number gives a wrong page, never a freed one.

#![allow(unsafe_code)]

use super::{Box, Heap, Vec, missing};
use crate::error::Result;
use std::ops::{Index, IndexMut};
use std::ptr::NonNull;

/// The number of a page that has been removed, and stays only while it is the anchor.
const REMOVED: usize = usize::MAX;

#[repr(C)]
struct Page<T> {
    value: T,
    number: usize,
}

/// Numbers start at 1, so that an `Option` of one takes no extra room.
pub struct Pages<T> {
    table: Vec<NonNull<Page<T>>>,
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

    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        (1..self.end()).filter_map(|number| Some((number, self.get(number)?)))
    }

    /// The least number that is not taken.
    pub fn free_number(&mut self) -> usize {
        while self.get(self.first_free).is_some() {
            self.first_free += 1;
        }
        self.first_free
    }

    pub fn add(&mut self, number: usize, value: T) -> Result<()> {
        assert!(number > 0 && self.get(number).is_none());
        let extra = (number + 1).saturating_sub(self.end());
        super::reserve(&mut self.table, extra)?;
        let page = super::boxed(Page { value, number }, *self.table.allocator())?;
        let page = NonNull::from(Box::leak(page));
        let anchor = self.table.first().copied().unwrap_or(page);
        self.table.extend((0..extra).map(|_| anchor));
        self.table[number] = page;
        Ok(())
    }

    /// Frees a page, or leaves that to `trim` if it is the anchor.
    pub fn remove(&mut self, number: usize) {
        assert!(self.get(number).is_some());
        self.page_mut(number).number = REMOVED;
        let anchor = self.table[0];
        let page = std::mem::replace(&mut self.table[number], anchor);
        if page != anchor {
            // SAFETY: only the anchor is in the table more than once.
            unsafe { self.free(page) };
        }
        self.first_free = self.first_free.min(number);
    }

    /// Shrinks the table itself, and frees an anchor that has been removed.
    pub fn trim(&mut self) {
        let last = (1..self.end()).rfind(|&number| self.get(number).is_some());
        let removed = self.table.first().copied().filter(|_| self.page(0).number == REMOVED);
        self.table.truncate(last.map_or(0, |last| last + 1));
        if let Some(old) = removed {
            if let Some(new) = self.table.iter().copied().find(|&page| page != old) {
                self.table.iter_mut().filter(|page| **page == old).for_each(|page| *page = new);
            }
            // SAFETY: it is no longer in the table.
            unsafe { self.free(old) };
        }
        super::trim(&mut self.table, 0);
    }

    /// # Safety
    /// The page must be one of these, and must not be used again.
    unsafe fn free(&self, page: NonNull<Page<T>>) {
        // SAFETY: `add` took it out of such a box.
        drop(unsafe { Box::from_raw_in(page.as_ptr(), *self.table.allocator()) });
    }

    #[inline(always)]
    fn page(&self, number: usize) -> &Page<T> {
        // SAFETY: see the top of the file.
        unsafe { self.table.get(number).unwrap_or_else(|| missing()).as_ref() }
    }

    #[inline(always)]
    fn page_mut(&mut self, number: usize) -> &mut Page<T> {
        // SAFETY: see the top of the file. All pages are borrowed together.
        unsafe { self.table.get_mut(number).unwrap_or_else(|| missing()).as_mut() }
    }

    #[inline]
    pub fn get(&self, number: usize) -> Option<&T> {
        (number < self.end() && self.page(number).number == number).then(|| &self[number])
    }

    #[inline]
    pub fn get_mut(&mut self, number: usize) -> Option<&mut T> {
        self.get(number)?;
        Some(&mut self[number])
    }
}

impl<T> Drop for Pages<T> {
    fn drop(&mut self) {
        let Some(&anchor) = self.table.first() else { return };
        for &page in self.table.iter().filter(|&&page| page != anchor).chain([&anchor]) {
            // SAFETY: only the anchor is in the table more than once.
            unsafe { self.free(page) };
        }
    }
}

impl<T> Index<usize> for Pages<T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, number: usize) -> &T {
        debug_assert_eq!(self.page(number).number, number);
        &self.page(number).value
    }
}

impl<T> IndexMut<usize> for Pages<T> {
    #[inline(always)]
    fn index_mut(&mut self, number: usize) -> &mut T {
        debug_assert_eq!(self.page(number).number, number);
        &mut self.page_mut(number).value
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::rc::Rc;

    #[test]
    fn each_page_is_dropped_once_whichever_goes_first() {
        for removed in [[1, 2, 5], [5, 2, 1], [2, 1, 5]] {
            let (mut pages, count) = (Pages::new(Heap::SYSTEM), Rc::new(()));
            [1, 5, 2].into_iter().for_each(|number| pages.add(number, count.clone()).unwrap());
            for (gone, number) in removed.into_iter().enumerate() {
                pages.remove(number);
                assert!(pages.get(number).is_none() && pages.get(0).is_none());
                pages.trim();
                assert_eq!((pages.iter().count(), Rc::strong_count(&count)), (2 - gone, 3 - gone));
            }
            pages.add(3, count.clone()).unwrap();
            pages.remove(3);
            pages.add(3, count.clone()).unwrap();
            drop(pages);
            assert_eq!(Rc::strong_count(&count), 1);
        }
    }
}
