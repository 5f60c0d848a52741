//! The host's allocator.
//!
//! Unsafe code: its two functions are called as `malloc` and `free` are.

#![allow(unsafe_code)]

use crate::error::{Error, Result};
use crate::host::Pointer;
use allocator_api2::alloc::{AllocError, Allocator, Layout};
use std::ptr::{self, NonNull};

type Allocate = unsafe extern "C-unwind" fn(Pointer, usize) -> Pointer;
type Deallocate = unsafe extern "C-unwind" fn(Pointer, Pointer, usize);

/// The alignment that every platform's `malloc` gives.
const MALLOC_ALIGN: usize = 8;

#[derive(Clone, Copy)]
pub struct Heap {
    allocate: Allocate,
    deallocate: Deallocate,
    user: Pointer,
}

/// The extra bytes that a block needs if it must be aligned beyond what `malloc` gives. The byte
/// before such a block says how far it lies from the start of the allocation.
fn padding(layout: Layout) -> usize {
    assert!(layout.align() <= u8::MAX.into());
    if layout.align() > MALLOC_ALIGN { layout.align() } else { 0 }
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

    /// Allocates, and says why if that fails. The size must not be 0.
    pub fn take(&self, layout: Layout) -> Result<NonNull<u8>> {
        let size = layout.size() + padding(layout);
        // SAFETY: the promise made to `new`. The offset is within the padding, and at least 1.
        unsafe {
            let block = NonNull::new((self.allocate)(self.user, size)).ok_or(Error::OutOfMemory)?;
            if !block.addr().get().is_multiple_of(MALLOC_ALIGN) {
                (self.deallocate)(self.user, block.as_ptr(), size);
                return Err(Error::Invalid(&"the allocator returned a misaligned block"));
            }
            if padding(layout) == 0 {
                return Ok(block.cast());
            }
            let offset = layout.align() - block.addr().get() % layout.align();
            let aligned = block.cast::<u8>().add(offset);
            aligned.sub(1).write(offset as u8);
            Ok(aligned)
        }
    }
}

// SAFETY: copies of a `Heap` are the same allocator, and a block is valid until it is given back.
unsafe impl Allocator for Heap {
    fn allocate(&self, layout: Layout) -> std::result::Result<NonNull<[u8]>, AllocError> {
        let block = match layout.size() {
            0 => NonNull::new(ptr::without_provenance_mut(layout.align())),
            _ => self.take(layout).ok(),
        };
        block.map(|block| NonNull::slice_from_raw_parts(block, layout.size())).ok_or(AllocError)
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        if layout.size() > 0 {
            // SAFETY: the block came from `take` with this layout.
            unsafe {
                let offset = if padding(layout) == 0 { 0 } else { block.sub(1).read().into() };
                let size = layout.size() + padding(layout);
                (self.deallocate)(self.user, block.sub(offset).as_ptr().cast(), size);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_is_aligned_beyond_malloc() {
        #[repr(align(64))]
        struct Wide(usize);
        let boxes = [0, 1, 2, 3].map(|n| crate::store::boxed(Wide(n), Heap::SYSTEM).unwrap());
        for (n, wide) in boxes.iter().map(|boxed| &**boxed).enumerate() {
            assert_eq!((ptr::from_ref(wide).addr() % 64, wide.0), (0, n));
        }
    }
}
