//! The empty blocks kept in hand, so that adding a lane cannot fail.

use super::Lanes;
use crate::error::Result;
use crate::store::{Block, Boxed, Columns, LANES};

impl<C: Columns> Lanes<C> {
    /// Makes room for one `insert`.
    #[inline(always)]
    pub fn reserve_one(&mut self) -> Result<()> {
        if self.spares == 0 {
            self.add_spares(1)?;
        }
        self.shelves.reserve(1)
    }

    /// The blocks that `lanes` lanes need, allowing for those that are not yet compacted.
    fn blocks_for(lanes: usize) -> usize {
        if lanes == 0 { 0 } else { lanes / (LANES / 2) + 2 }
    }

    /// Makes room for `lanes` lanes in all.
    pub fn reserve_total(&mut self, lanes: usize) -> Result<()> {
        let more = Self::blocks_for(lanes).saturating_sub(self.shelves.len());
        self.shelves.reserve(more + more / 2)?;
        self.add_spares(more.saturating_sub(self.spares))
    }

    #[cold]
    fn add_spares(&mut self, count: usize) -> Result<()> {
        for _ in 0..count {
            let block = Boxed::new(self.shelves.heap(), Block::new)?;
            self.push_spare(block);
        }
        Ok(())
    }

    pub(super) fn push_spare(&mut self, mut block: Boxed<Block<C>>) {
        block.next_spare = self.spare.take();
        self.spare = Some(block);
        self.spares += 1;
    }

    pub(super) fn pop_spare(&mut self) -> Option<Boxed<Block<C>>> {
        let mut block = self.spare.take()?;
        self.spare = block.next_spare.take();
        self.spares -= 1;
        Some(block)
    }

    /// Gives back memory beyond room for `keep` lanes.
    pub fn trim(&mut self, keep: usize) {
        let blocks = Self::blocks_for(keep);
        while self.shelves.len() + self.spares > blocks && self.pop_spare().is_some() {}
        self.shelves.trim(blocks + blocks / 2);
    }
}

impl<C: Columns> Drop for Lanes<C> {
    fn drop(&mut self) {
        // One at a time: dropping the chain whole would recurse once for each block.
        while self.pop_spare().is_some() {}
    }
}
