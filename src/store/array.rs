//! A growable array on the host's allocator.
//!
//! Unsafe code: an `Array` is the only owner of its allocation. The allocator may unwind, so it is
//! always called before any item has been moved.

#![allow(unsafe_code)]

use super::heap::{Heap, MALLOC_ALIGN};
use crate::error::{Error, Result};
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

/// A growable array that may have room at both ends, so that edits near either one are cheap.
pub struct Array<T> {
    /// The `len` items start here, `front` places into an allocation of `capacity` places.
    first: NonNull<T>,
    len: usize,
    front: usize,
    capacity: usize,
    heap: Heap,
}

impl<T> Array<T> {
    pub const fn new(heap: Heap) -> Self {
        const { assert!(align_of::<T>() <= MALLOC_ALIGN && size_of::<T>() > 0) };
        Self { first: NonNull::dangling(), len: 0, front: 0, capacity: 0, heap }
    }

    pub fn with_capacity(heap: Heap, capacity: usize) -> Result<Self> {
        let mut array = Self::new(heap);
        if capacity > 0 {
            let size = capacity.checked_mul(size_of::<T>()).filter(|&n| n <= isize::MAX as usize);
            array.first = heap.take(size.ok_or(Error::OutOfMemory)?)?.cast();
            array.capacity = capacity;
        }
        Ok(array)
    }

    pub fn filled(heap: Heap, len: usize, item: T) -> Result<Self>
    where
        T: Copy,
    {
        let mut array = Self::with_capacity(heap, len)?;
        // SAFETY: there are `len` places.
        (0..len).for_each(|n| unsafe { array.first.add(n).write(item) });
        array.len = len;
        Ok(array)
    }

    pub fn heap(&self) -> Heap {
        self.heap
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    fn back(&self) -> usize {
        self.capacity - self.front - self.len
    }

    #[inline(always)]
    pub fn has_room(&self, extra: usize) -> bool {
        self.back() >= extra
    }

    /// Makes room for `extra` calls of `push`, or for one of `insert`.
    #[inline]
    pub fn reserve(&mut self, extra: usize) -> Result<()> {
        if self.has_room(extra) { Ok(()) } else { self.grow(extra) }
    }

    #[cold]
    fn grow(&mut self, extra: usize) -> Result<()> {
        let needed = self.len.saturating_add(extra);
        // Sliding down is worth it only if it frees enough to pay for the move.
        if self.capacity >= needed.saturating_add(self.len / 4) {
            self.slide_to(0);
            return Ok(());
        }
        self.move_to(needed.max(self.capacity.saturating_mul(2)))
    }

    /// Gives back memory beyond `keep` places if that at least halves it, and if memory allows.
    pub fn trim(&mut self, keep: usize) {
        let keep = keep.max(self.len);
        if keep <= self.capacity / 2 {
            // Failing to shrink loses nothing.
            let _ = self.move_to(keep);
        }
    }

    fn move_to(&mut self, capacity: usize) -> Result<()> {
        let mut moved = Self::with_capacity(self.heap, capacity)?;
        // SAFETY: callers ask for at least `len` places. The items change owner with `len`.
        unsafe { self.first.copy_to_nonoverlapping(moved.first, self.len) };
        moved.len = std::mem::take(&mut self.len);
        *self = moved;
        Ok(())
    }

    fn slide_to(&mut self, front: usize) {
        assert!(front + self.len <= self.capacity);
        // SAFETY: both ranges lie in the allocation, and `copy_to` allows overlap.
        unsafe {
            let first = self.first.sub(self.front).add(front);
            self.first.copy_to(first, self.len);
            (self.first, self.front) = (first, front);
        }
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        assert!(self.back() > 0, "room was reserved");
        // SAFETY: there is a free place behind the items.
        unsafe { self.first.add(self.len).write(item) };
        self.len += 1;
    }

    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        // SAFETY: the item is outside `len` now, so it is read once.
        Some(unsafe { self.first.add(self.len).read() })
    }

    pub fn insert(&mut self, at: usize, item: T) {
        assert!(at <= self.len && self.back() > 0, "room was reserved");
        let near_front = at < self.len / 2;
        if near_front && self.front == 0 {
            self.slide_to(self.back() / 2);
        }
        // SAFETY: the items on one side of `at` move into a free place on that side.
        unsafe {
            if near_front && self.front > 0 {
                self.first.copy_to(self.first.sub(1), at);
                (self.first, self.front) = (self.first.sub(1), self.front - 1);
            } else {
                self.first.add(at).copy_to(self.first.add(at + 1), self.len - at);
            }
            self.first.add(at).write(item);
        }
        self.len += 1;
    }

    pub fn remove(&mut self, at: usize) -> T {
        assert!(at < self.len);
        self.len -= 1;
        // SAFETY: the item is read once, and the items on one side of it close the gap.
        unsafe {
            let item = self.first.add(at).read();
            if at < self.len.div_ceil(2) {
                self.first.copy_to(self.first.add(1), at);
                (self.first, self.front) = (self.first.add(1), self.front + 1);
            } else {
                self.first.add(at + 1).copy_to(self.first.add(at), self.len - at);
            }
            item
        }
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        // SAFETY: `len` items start at `first`.
        unsafe { std::slice::from_raw_parts(self.first.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for Array<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: `len` items start at `first`, and `self` owns them.
        unsafe { std::slice::from_raw_parts_mut(self.first.as_ptr(), self.len) }
    }
}

impl<T> Drop for Array<T> {
    fn drop(&mut self) {
        // SAFETY: the items are dropped once, and then the allocation is freed from its start.
        unsafe {
            ptr::drop_in_place::<[T]>(&mut **self);
            if self.capacity > 0 {
                self.heap.give(self.first.sub(self.front).cast(), self.capacity * size_of::<T>());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::rc::Rc;

    #[test]
    fn an_array_matches_a_vec_and_drops_each_item_once() {
        let token = Rc::new(());
        let (mut array, mut plain) = (Array::new(Heap::SYSTEM), Vec::new());
        for step in 0..5_000_u64 {
            let random = crate::store::hash_word(step) as usize;
            let growing = step % 1_000 < 600;
            if plain.is_empty() || random.is_multiple_of(4) != growing {
                let at = [0, plain.len(), random / 16 % (plain.len() + 1)][random / 4 % 3];
                array.reserve(1).unwrap();
                array.insert(at, (step, token.clone()));
                plain.insert(at, step);
            } else {
                let at = [0, random / 16 % plain.len()][random / 4 % 2];
                assert_eq!(array.remove(at).0, plain.remove(at));
                array.trim(0);
            }
            assert!(array.iter().map(|item| &item.0).eq(&plain));
        }
        drop(array);
        assert_eq!(Rc::strong_count(&token), 1);
    }
}
