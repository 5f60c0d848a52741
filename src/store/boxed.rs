//! A box on the host's allocator.
//!
//! Unsafe code: a `Boxed` is the only owner of its allocation, and frees it with the allocator and
//! the size that made it.

#![allow(unsafe_code)]

use super::heap::{Heap, MALLOC_ALIGN};
use crate::error::Result;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

#[repr(C)]
struct Boxing<T> {
    value: T,
    heap: Heap,
    allocation: NonNull<u8>,
}

/// A box of any alignment. It is one word: the allocator is kept behind the value.
pub struct Boxed<T>(NonNull<Boxing<T>>);

impl<T> Boxed<T> {
    const ALIGN: usize = align_of::<Boxing<T>>();
    const SIZE: usize = size_of::<Boxing<T>>() + Self::ALIGN.saturating_sub(MALLOC_ALIGN);

    /// # Safety
    /// `fill` must write a whole `T`.
    #[inline(always)]
    unsafe fn filled_by(heap: Heap, fill: impl FnOnce(*mut T)) -> Result<Self> {
        let allocation = heap.take(Self::SIZE)?;
        let padding = allocation.addr().get().wrapping_neg() % Self::ALIGN;
        // SAFETY: SIZE allows for the most padding that an allocation from `take` can need, and
        // every field is written.
        unsafe {
            let boxing = allocation.add(padding).cast::<Boxing<T>>();
            let fields = boxing.as_ptr();
            fill(&raw mut (*fields).value);
            (&raw mut (*fields).heap).write(heap);
            (&raw mut (*fields).allocation).write(allocation);
            Ok(Self(boxing))
        }
    }

    pub fn new(heap: Heap, make: impl FnOnce() -> T) -> Result<Self> {
        // SAFETY: it writes a whole `T`.
        unsafe { Self::filled_by(heap, |value| value.write(make())) }
    }

    pub fn into_raw(self) -> NonNull<T> {
        std::mem::ManuallyDrop::new(self).0.cast()
    }

    /// # Safety
    /// `value` must have come from `into_raw`, and have no other user.
    pub unsafe fn from_raw(value: NonNull<T>) -> Self {
        Self(value.cast())
    }
}

impl<T, const N: usize> Boxed<[T; N]> {
    /// Makes each item in its place, rather than the whole on the stack.
    pub fn from_fn(heap: Heap, make: impl Fn(usize) -> T) -> Result<Self> {
        // SAFETY: it writes all `N` items.
        unsafe {
            Self::filled_by(heap, |items| {
                (0..N).for_each(|n| items.cast::<T>().add(n).write(make(n)))
            })
        }
    }
}

impl<T> Deref for Boxed<T> {
    type Target = T;
    fn deref(&self) -> &T {
        // SAFETY: written in `new`, and owned by `self`.
        unsafe { &self.0.as_ref().value }
    }
}

impl<T> DerefMut for Boxed<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: written in `new`, and owned by `self`.
        unsafe { &mut self.0.as_mut().value }
    }
}

impl<T> Drop for Boxed<T> {
    fn drop(&mut self) {
        // SAFETY: the value is dropped once, and then the allocation that `new` made is freed.
        unsafe {
            let boxing = self.0.as_ptr();
            let (heap, allocation) = ((*boxing).heap, (*boxing).allocation);
            ptr::drop_in_place(&raw mut (*boxing).value);
            heap.give(allocation, Self::SIZE);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_is_aligned_beyond_malloc() {
        #[repr(align(64))]
        struct Wide(u8);
        let boxes: Vec<_> = (0..8).map(|n| Boxed::new(Heap::SYSTEM, || Wide(n)).unwrap()).collect();
        for (n, boxed) in boxes.iter().enumerate() {
            assert_eq!(ptr::from_ref(&**boxed).addr() % 64, 0);
            assert_eq!(usize::from((**boxed).0), n);
        }
    }
}
