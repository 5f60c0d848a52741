//! The empty blocks kept in hand, so that adding a lane cannot fail.

use super::Lanes;
use crate::error::Result;
use crate::store::{Block, Boxed, Columns, LANES, Owners};

impl<C: Columns> Lanes<C> {
    /// Whether there is room for one `insert`.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.spares > 0 && self.shelves.has_room(1)
    }

    /// Makes room for one `insert`. Lanes may move.
    #[inline(always)]
    pub fn reserve_one(&mut self, owners: &mut impl Owners) -> Result<()> {
        if self.spares == 0 && !(self.len <= self.reserved && self.merge_any(owners)) {
            self.add_spares(1)?;
        }
        self.shelves.reserve(1)
    }

    /// The blocks that `lanes` lanes need. If all are in use, some two neighbours fit into one.
    fn blocks_for(lanes: usize) -> usize {
        if lanes == 0 { 0 } else { lanes / (LANES / 2) + 2 }
    }

    /// Makes room for `lanes` lanes in all.
    pub fn reserve_total(&mut self, lanes: usize) -> Result<()> {
        let more = Self::blocks_for(lanes).saturating_sub(self.shelves.len());
        self.shelves.reserve(more + more / 2)?;
        self.add_spares(more.saturating_sub(self.spares))?;
        self.reserved = lanes;
        Ok(())
    }

    #[cold]
    fn add_spares(&mut self, count: usize) -> Result<()> {
        for _ in 0..count {
            let home = self.blocks.next_number();
            self.blocks.reserve(home)?;
            self.blocks.put(home, Boxed::new(self.blocks.heap(), || Block::new(home as u32))?);
            self.push_spare(home as u32);
        }
        Ok(())
    }

    pub(super) fn push_spare(&mut self, home: u32) {
        self.blocks[home as usize].number.set(std::mem::replace(&mut self.spare, home));
        self.spares += 1;
    }

    pub(super) fn pop_spare(&mut self) -> Option<u32> {
        let next = self.blocks.get(self.spare as usize)?.number.get();
        self.spares -= 1;
        Some(std::mem::replace(&mut self.spare, next))
    }

    /// Gives back memory beyond room for `keep` lanes, and counts each block off the budget.
    pub fn trim(&mut self, keep: usize, budget: &mut usize) {
        self.reserved = keep;
        let blocks = Self::blocks_for(keep);
        while self.shelves.len() + self.spares > blocks
            && *budget > 0
            && let Some(home) = self.pop_spare()
        {
            self.blocks.free(home as usize);
            *budget -= 1;
        }
        self.blocks.trim();
        self.shelves.trim(blocks + blocks / 2);
    }
}
