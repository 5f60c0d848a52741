//! Containers on the host's allocator.
//!
//! Growing is split from adding: `reserve` can fail and changes nothing that shows, and the adding
//! that follows cannot fail. Removing never allocates; spare room is kept until `trim`.

mod array;
mod block;
mod boxed;
mod heap;
mod index;
mod labels;
mod lanes;
mod slab;

pub use array::Array;
pub use block::{Block, Columns, LANES, Lane, lanes_from};
pub use boxed::Boxed;
pub use heap::Heap;
pub use index::{Index, hash_bytes, hash_word};
pub use labels::{Labels, Tag};
pub use lanes::{Lanes, Pos, Shelf};
pub use slab::{Slab, Slot};

/// A place in a slab.
pub type Id = u32;
pub const NONE: Id = Id::MAX;
