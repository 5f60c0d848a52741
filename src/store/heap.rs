//! The host's allocator.
//!
//! Unsafe code: its two functions are called as `malloc` and `free` are.

#![allow(unsafe_code)]

use crate::error::{Error, Result};
use crate::host::Pointer;

use std::ptr::{self, NonNull};

type Allocate = unsafe extern "C-unwind" fn(Pointer, usize) -> Pointer;
type Deallocate = unsafe extern "C-unwind" fn(Pointer, Pointer, usize);

/// The alignment that every platform's `malloc` gives.
pub(super) const MALLOC_ALIGN: usize = 8;

#[derive(Clone, Copy)]
pub struct Heap {
    allocate: Allocate,
    deallocate: Deallocate,
    user: Pointer,
}

impl Heap {
    pub const SYSTEM: Self = {
        extern "C-unwind" fn allocate(_: Pointer, size: usize) -> Pointer {
            // SAFETY: malloc takes any size.
            unsafe { libc::malloc(size) }
        }
        unsafe extern "C-unwind" fn deallocate(_: Pointer, block: Pointer, _: usize) {
            // SAFETY: `block` came from `allocate`.
            unsafe { libc::free(block) }
        }
        Self { allocate, deallocate, user: ptr::null_mut() }
    };

    /// # Safety
    /// The two must behave as `malloc` and `free` do, on any thread, while any copy of this lives.
    pub unsafe fn new(allocate: Allocate, deallocate: Deallocate, user: Pointer) -> Self {
        Self { allocate, deallocate, user }
    }

    pub(super) fn take(self, size: usize) -> Result<NonNull<u8>> {
        // SAFETY: the promise made to `new`.
        let block = NonNull::new(unsafe { (self.allocate)(self.user, size) });
        let block = block.ok_or(Error::OutOfMemory)?.cast::<u8>();
        if block.addr().get() % MALLOC_ALIGN != 0 {
            // SAFETY: just allocated, with this size.
            unsafe { self.give(block, size) };
            return Err(Error::Invalid(&"the allocator returned a misaligned block"));
        }
        Ok(block)
    }

    /// # Safety
    /// `block` must have come from `take(size)`, and not be used again.
    pub(super) unsafe fn give(self, block: NonNull<u8>, size: usize) {
        // SAFETY: the promises made to `new` and by the caller.
        unsafe { (self.deallocate)(self.user, block.as_ptr().cast(), size) }
    }
}
