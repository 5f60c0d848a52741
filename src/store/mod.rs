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
mod pages;
mod prefetch;
mod slab;

pub use array::Array;
pub use block::{Block, Columns, LANES, Lane, Owners, Spot, lanes_from};
pub use boxed::Boxed;
pub use heap::Heap;
pub use index::{Index, hash_bytes, hash_word};
pub use labels::{Labels, Tag};
pub use lanes::{Lanes, Opening, Pos, Stretch};
pub use pages::{PAGE, Pages, Records};
pub use prefetch::prefetch;
pub use slab::Slab;

/// A place in a slab.
pub type Id = u32;
pub const NONE: Id = Id::MAX;
