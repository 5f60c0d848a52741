//! Containers on the host's allocator.
//!
//! Growing is split from adding. A `reserve` can fail, and then changes nothing that shows; the
//! adding that follows cannot fail. Removing never allocates, and spare room is kept until `trim`.

mod bits;
mod buffers;
mod heap;
mod lanes;
mod pages;
mod slab;
mod table;

pub use buffers::BufferPool;
pub use heap::Heap;
pub use lanes::{
    Block, BlockId, Columns, LANES, Lane, Lanes, Slot, lanes_after, lanes_from, lanes_in,
};
pub use pages::PageMut;
pub use slab::{Id, Slab};
pub use table::{
    Table, add_to_table, hash_address, hash_bytes, hash_word, reserve_table, trim_table,
};

use crate::error::{Error, Result};

pub type Box<T> = allocator_api2::boxed::Box<T, Heap>;
pub type Vec<T> = allocator_api2::vec::Vec<T, Heap>;

pub fn boxed<T>(value: T, heap: Heap) -> Result<Box<T>> {
    Box::try_new_in(value, heap).map_err(|_| Error::OutOfMemory)
}

/// Makes room for `extra` more items, so that pushing them cannot allocate.
pub fn reserve<T>(items: &mut Vec<T>, extra: usize) -> Result<()> {
    items.try_reserve(extra).map_err(|_| Error::OutOfMemory)
}

/// Adds default items until there are at least `len`.
fn lengthen<T: Default>(items: &mut Vec<T>, len: usize) -> Result<()> {
    reserve(items, len.saturating_sub(items.len()))?;
    items.resize_with(len.max(items.len()), T::default);
    Ok(())
}

pub fn copy_of(bytes: &[u8], heap: Heap) -> Result<Vec<u8>> {
    let mut copy = Vec::new_in(heap);
    reserve(&mut copy, bytes.len())?;
    copy.extend_from_slice(bytes);
    Ok(copy)
}

/// Gives back the room beyond `keep` items, if that at least halves it. Shrinking needs a new
/// block, and if there is none the old one stays.
pub fn trim<T>(items: &mut Vec<T>, keep: usize) {
    let (keep, mut smaller) = (keep.max(items.len()), Vec::new_in(*items.allocator()));
    if keep <= items.capacity() / 2 && smaller.try_reserve_exact(keep).is_ok() {
        smaller.append(items);
        *items = smaller;
    }
}

/// Ends a look-up that must not fail. With `expect`, every look-up would load that call's arguments.
#[cold]
#[inline(never)]
fn missing() -> ! {
    panic!("a record or page that should be in use is not")
}
