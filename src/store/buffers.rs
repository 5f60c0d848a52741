//! Byte buffers that are kept for reuse, so that copying the same texts again needs no memory.

use super::{Heap, Vec, reserve};
use crate::error::Result;

/// The buffers of one capacity.
struct Class {
    /// It has room for all that were made, so that giving one back never allocates.
    free: Vec<Vec<u8>>,
    made: usize,
}

/// The class at index `n` has buffers of `2^n` bytes.
pub struct BufferPool(Vec<Class>);

/// The least capacity that a growing `Vec<u8>` has.
const SMALLEST: usize = 8;

impl BufferPool {
    pub fn new(heap: Heap) -> Self {
        Self(Vec::new_in(heap))
    }

    pub fn copy_of(&mut self, bytes: &[u8]) -> Result<Vec<u8>> {
        let (heap, capacity) = (*self.0.allocator(), bytes.len().max(SMALLEST).next_power_of_two());
        let index = capacity.ilog2() as usize;
        while self.0.len() <= index {
            reserve(&mut self.0, 1)?;
            self.0.push(Class { free: Vec::new_in(heap), made: 0 });
        }
        let class = &mut self.0[index];
        let mut buffer = class.free.pop().unwrap_or_else(|| Vec::new_in(heap));
        if buffer.capacity() == 0 {
            reserve(&mut class.free, class.made + 1)?;
            reserve(&mut buffer, capacity)?;
            class.made += 1;
        }
        buffer.extend_from_slice(bytes);
        Ok(buffer)
    }

    /// Keeps the buffer if it fits a class, and otherwise frees it.
    pub fn give_back(&mut self, mut buffer: Vec<u8>) {
        let capacity = buffer.capacity();
        if capacity.is_power_of_two()
            && let Some(class) = self.0.get_mut(capacity.ilog2() as usize)
            && class.free.len() < class.made
        {
            buffer.clear();
            class.free.push(buffer);
        }
    }
}
