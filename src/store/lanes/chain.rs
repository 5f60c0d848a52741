//! The blocks in order, a directory that finds them by key, and the spare ones.

use super::{Block, BlockId, Columns};
use crate::error::Result;
use crate::store::pages::Pages;
use crate::store::{self, Heap, Vec};
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

pub struct Chain<C: Columns> {
    pub pages: Pages<Block<C>>,
    pub first: Option<BlockId>,
    pub last: Option<BlockId>,
    /// How many blocks are linked. None of them is empty.
    pub len: usize,
    /// For each bound that some block has, in order, the last block with it.
    directory: Vec<(C::Key, BlockId)>,
    /// The empty blocks kept in hand, linked by `next`.
    spare: Option<BlockId>,
    spares: usize,
}

impl<C: Columns> Chain<C> {
    pub fn new(heap: Heap) -> Self {
        let (pages, directory) = (Pages::new(heap), Vec::new_in(heap));
        Self { pages, first: None, last: None, len: 0, directory, spare: None, spares: 0 }
    }

    /// The last block whose bound passes `test`, which must hold for a leading run of them.
    pub fn last_where(&self, test: impl Fn(C::Key) -> bool) -> Option<BlockId> {
        let passed = self.directory.partition_point(|&(bound, _)| test(bound));
        self.directory[..passed].last().map(|&(_, id)| id)
    }

    /// Puts a spare block after `prev`, or first. The caller must fill a lane of it.
    pub fn link(&mut self, prev: Option<BlockId>, bound: C::Key) -> BlockId {
        let id = self.pop_spare().expect("room was reserved");
        let next = prev.map_or(self.first, |prev| self[prev].next);
        self.join(prev, Some(id));
        self.join(Some(id), next);
        self.len += 1;
        self[id].bound = bound;
        self.list(id);
        id
    }

    /// Makes a spare of a block that has become empty.
    pub fn unlink(&mut self, id: BlockId) {
        self.unlist(id);
        self.join(self[id].prev, self[id].next);
        self.len -= 1;
        self.push_spare(id);
    }

    pub fn set_bound(&mut self, id: BlockId, bound: C::Key) {
        if self[id].bound != bound {
            self.unlist(id);
            self[id].bound = bound;
            self.list(id);
        }
    }

    fn join(&mut self, prev: Option<BlockId>, next: Option<BlockId>) {
        match prev {
            Some(prev) => self[prev].next = next,
            None => self.first = next,
        }
        match next {
            Some(next) => self[next].prev = prev,
            None => self.last = prev,
        }
    }

    /// The place in the directory of the block's bound, unless a later block has it too.
    fn listing(&self, id: BlockId) -> Option<std::result::Result<usize, usize>> {
        let Block { bound, next, .. } = self[id];
        let is_last = next.is_none_or(|next| self[next].bound != bound);
        is_last.then(|| self.directory.binary_search_by_key(&bound, |&(bound, _)| bound))
    }

    fn list(&mut self, id: BlockId) {
        match self.listing(id) {
            Some(Ok(place)) => self.directory[place].1 = id,
            Some(Err(place)) => self.directory.insert(place, (self[id].bound, id)),
            None => {}
        }
    }

    fn unlist(&mut self, id: BlockId) {
        let Some(Ok(place)) = self.listing(id) else { return };
        match self[id].prev.filter(|&prev| self[prev].bound == self[id].bound) {
            Some(prev) => self.directory[place].1 = prev,
            None => drop(self.directory.remove(place)),
        }
    }

    pub fn has_spare(&self) -> bool {
        self.spare.is_some()
    }

    /// Makes spares until there are `total` blocks in all.
    pub fn reserve_total(&mut self, total: usize) -> Result<()> {
        let unlisted = total.saturating_sub(self.directory.len());
        store::reserve(&mut self.directory, unlisted)?;
        while self.len + self.spares < total {
            let number = self.pages.first_free();
            self.pages.add(number, Block::new())?;
            self.push_spare(BlockId(NonZeroU32::new(number as u32).expect("pages count from 1")));
        }
        Ok(())
    }

    /// Frees spares while there are more than `keep` blocks in all, and counts each off `budget`.
    pub fn trim(&mut self, keep: usize, budget: &mut usize) {
        while self.len + self.spares > keep
            && *budget > 0
            && let Some(id) = self.pop_spare()
        {
            self.pages.remove(id.number());
            *budget -= 1;
        }
        self.pages.trim();
        store::trim(&mut self.directory, self.len + self.spares);
    }

    fn push_spare(&mut self, id: BlockId) {
        self[id].next = self.spare.replace(id);
        self.spares += 1;
    }

    fn pop_spare(&mut self) -> Option<BlockId> {
        let id = self.spare?;
        self.spare = self[id].next;
        self.spares -= 1;
        Some(id)
    }
}

impl<C: Columns> Index<BlockId> for Chain<C> {
    type Output = Block<C>;
    fn index(&self, id: BlockId) -> &Block<C> {
        &self.pages[id.number()]
    }
}

impl<C: Columns> IndexMut<BlockId> for Chain<C> {
    fn index_mut(&mut self, id: BlockId) -> &mut Block<C> {
        &mut self.pages[id.number()]
    }
}
