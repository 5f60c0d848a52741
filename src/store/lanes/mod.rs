//! Entries in the order in which a tick walks them: a chain of blocks of 64 lanes.
//!
//! Removing a lane leaves a gap, and adding one moves its neighbours as far as the nearest gap.
//! Whatever moves a lane takes a function `moved`, which tells the lane's entry its new slot.
//!
//! The lanes keep the walk's cursor themselves, so it follows its lane when that moves. If the
//! entry under the cursor is removed, its lane stays as a placeholder until the cursor leaves.

mod block;
mod chain;
mod edit;
#[cfg(test)]
mod tests;

pub use block::{Block, BlockId, Columns, LANES, Lane, Slot, lanes_from, lanes_in};

use super::Heap;
use block::NO_CURSOR;
use chain::Chain;
use std::iter::successors;
use std::ops::{Index, IndexMut};

pub struct Lanes<C: Columns> {
    blocks: Chain<C>,
    /// The live lanes, placeholders included.
    len: usize,
    /// The block that the cursor is in, during a walk.
    walked: Option<BlockId>,
    /// False only if the lane at the cursor is no placeholder.
    has_placeholder: bool,
    /// False only if no lane is marked.
    any_marked: bool,
    /// The block at which compaction goes on.
    compacting: Option<BlockId>,
    /// How many lanes compaction may move.
    credit: isize,
}

impl<C: Columns> Lanes<C> {
    pub fn new(heap: Heap) -> Self {
        let blocks = Chain::new(heap);
        Self {
            blocks,
            len: 0,
            walked: None,
            has_placeholder: false,
            any_marked: false,
            compacting: None,
            credit: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn first_block(&self) -> Option<BlockId> {
        self.blocks.first
    }

    /// `None` in a placeholder.
    #[inline]
    pub fn id(&self, at: Slot) -> Option<C::Id> {
        self[at].ids[at.lane()]
    }

    #[inline]
    pub fn key(&self, at: Slot) -> C::Key {
        self[at].keys[at.lane()]
    }

    #[inline]
    pub fn row(&self, at: Slot) -> C::Row {
        self[at].columns.get(at.lane())
    }

    pub fn is_marked(&self, at: Slot) -> bool {
        self[at].is_marked(at.lane())
    }

    pub fn set_marked(&mut self, at: Slot, marked: bool) {
        self[at].set_marked(at.lane(), marked);
        self.any_marked |= marked;
    }

    /// Whether some lane may be marked.
    pub fn has_marks(&self) -> bool {
        self.any_marked
    }

    /// Removes the marked placeholders, and finds out whether any marks are left.
    #[inline(never)]
    pub fn remove_placeholders(&mut self) {
        self.any_marked = false;
        let mut next = self.find_after(None, Block::marked);
        while let Some(at) = next {
            next = self.find_after(Some(at), Block::marked);
            match self.id(at) {
                Some(_) => self.any_marked = true,
                None => self.remove(at),
            }
        }
    }

    #[inline]
    pub fn clear_marks(&mut self) {
        let mut next = self.blocks.first.filter(|_| std::mem::take(&mut self.any_marked));
        while let Some(id) = next {
            self.blocks[id].marked = 0;
            next = self.blocks[id].next;
        }
    }

    /// The first block in which `select` picks lanes behind `after`, or from the start, and those.
    #[inline]
    fn scan(
        &self,
        after: Option<Slot>,
        mut select: impl FnMut(&Block<C>) -> u64,
    ) -> Option<(BlockId, u64)> {
        let (mut id, mut allowed) = match after {
            Some(after) => (after.block(), !1 << after.lane()),
            None => (self.blocks.first?, u64::MAX),
        };
        loop {
            let block = &self.blocks[id];
            match select(block) & allowed {
                0 => (id, allowed) = (block.next?, u64::MAX),
                lanes => return Some((id, lanes)),
            }
        }
    }

    /// The first lane behind `after`, or from the start, that is in the mask which `select` picks.
    #[inline]
    pub fn find_after(
        &self,
        after: Option<Slot>,
        select: impl FnMut(&Block<C>) -> u64,
    ) -> Option<Slot> {
        self.scan(after, select).map(|(id, lanes)| id.slot(lanes.trailing_zeros() as usize))
    }

    pub fn first(&self) -> Option<Slot> {
        self.find_after(None, Block::live)
    }

    pub fn last(&self) -> Option<Slot> {
        self.blocks.last.map(|id| id.slot(self.blocks[id].end() - 1))
    }

    #[inline]
    pub fn after(&self, at: Slot) -> Option<Slot> {
        self.find_after(Some(at), Block::live)
    }

    pub fn before(&self, at: Slot) -> Option<Slot> {
        match (self[at].live & !lanes_from(at.lane())).checked_ilog2() {
            Some(lane) => Some(at.block().slot(lane as usize)),
            None => self[at].prev.map(|id| id.slot(self.blocks[id].end() - 1)),
        }
    }

    /// The first lane whose key is at least `key`.
    pub fn first_with(&self, key: C::Key) -> Option<Slot> {
        let id = self.blocks.last_where(|bound| bound < key).or(self.blocks.first)?;
        let start = id.slot(self.blocks[id].first());
        successors(Some(start), |&at| self.after(at)).find(|&at| self.key(at) >= key)
    }

    /// The last lane whose key is at most `key`.
    pub fn last_with(&self, key: C::Key) -> Option<Slot> {
        let id = self.blocks.last_where(|bound| bound <= key)?;
        match self[id].upper_bound(key) {
            0 => self.before(id.slot(0)),
            end => Some(id.slot(end - 1)),
        }
    }

    pub fn blocks(&self) -> impl Iterator<Item = (BlockId, &Block<C>)> {
        successors(self.blocks.first, |&id| self.blocks[id].next).map(|id| (id, &self.blocks[id]))
    }

    /// The live lanes, in order.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.blocks().flat_map(|(id, block)| lanes_in(block.live).map(move |lane| id.slot(lane)))
    }

    /// The lane that the walk is at.
    #[inline]
    pub fn cursor(&self) -> Option<Slot> {
        self.walked.map(|id| id.slot(self.blocks[id].cursor_lane()))
    }

    #[inline]
    pub fn walked_block(&self) -> Option<BlockId> {
        self.walked
    }

    /// False only if the cursor can leave its lane without removing it.
    #[inline]
    pub fn has_placeholder(&self) -> bool {
        self.has_placeholder
    }

    /// The block that the walk is in, and its lane there.
    #[inline]
    pub fn at_cursor(&mut self) -> Option<(&mut Block<C>, usize)> {
        let block = &mut self.blocks[self.walked?];
        let lane = block.cursor_lane();
        Some((block, lane))
    }

    /// Moves the cursor to a live lane.
    #[inline(never)]
    pub fn set_cursor(&mut self, to: Slot) {
        self.lift_cursor();
        self.put_cursor(to.block(), to.lane());
    }

    /// As `move_cursor`, to another live lane of the block that the walk is in.
    #[inline(always)]
    pub fn step_cursor(&mut self, lane: usize) -> Option<&mut Block<C>> {
        let block = &mut self.blocks[self.walked?];
        let left = block.cursor_lane();
        if self.has_placeholder {
            self.has_placeholder = false;
            if block.id(left).is_none() && !block.is_marked(left) {
                block.live &= !(1 << left);
                self.len -= 1;
            }
        }
        block.cursor = lane as u8;
        Some(block)
    }

    /// As `set_cursor`, and returns the block.
    #[inline(always)]
    pub fn move_cursor(&mut self, id: BlockId, lane: usize) -> &mut Block<C> {
        if self.walked.is_some_and(|walked| walked != id || self.has_placeholder) {
            self.lift_cursor();
        }
        self.put_cursor(id, lane)
    }

    #[inline(always)]
    fn put_cursor(&mut self, id: BlockId, lane: usize) -> &mut Block<C> {
        let block = &mut self.blocks[id];
        self.walked = Some(id);
        block.cursor = lane as u8;
        block
    }

    /// Ends the walk. An unmarked placeholder that the cursor leaves behind is removed.
    #[inline(always)]
    pub fn lift_cursor(&mut self) {
        let Some(id) = self.walked else { return };
        let lane = std::mem::replace(&mut self.blocks[id].cursor, NO_CURSOR);
        self.walked = None;
        if self.has_placeholder {
            self.drop_placeholder(id.slot(usize::from(lane) % LANES));
        }
    }

    #[inline(never)]
    fn drop_placeholder(&mut self, at: Slot) {
        let is_spent = self.id(at).is_none() && !self.is_marked(at);
        if is_spent {
            self.make_gap_of(at);
        }
        self.has_placeholder = false;
    }

    /// Moves the cursor on to the next lane that `select` picks. Returns its block, and the lanes
    /// picked there from it on. If there is none, the cursor stays.
    #[inline(always)]
    pub fn seek(&mut self, select: impl Fn(&Block<C>) -> u64) -> Option<(&mut Block<C>, u64)> {
        let (mut id, mut lanes) = match self.walked {
            Some(id) => (id, select(&self[id]) & !1 << self[id].cursor_lane()),
            None => self.blocks.first.map(|id| (id, select(&self[id])))?,
        };
        while lanes == 0 {
            id = self[id].next?;
            lanes = select(&self[id]);
        }
        Some((self.move_cursor(id, lanes.trailing_zeros() as usize), lanes))
    }

    /// The next runnable lane behind the cursor, if its key is below `bound`. The search stops
    /// there, so it does not pass over all the paused lanes beyond.
    #[inline]
    pub fn next_below(&self, bound: C::Key) -> Option<Slot> {
        let next =
            self.find_after(self.cursor(), |block| block.runnable() | block.lanes_from_key(bound));
        next.filter(|&at| self.key(at) < bound)
    }

    /// As `seek`, for the runnable lanes whose keys are below `bound`.
    #[inline]
    pub fn seek_below(&mut self, bound: C::Key) -> Option<(&mut Block<C>, u64)> {
        let at = self.next_below(bound)?;
        self.set_cursor(at);
        let block = &mut self[at];
        let lanes = block.runnable() & !block.lanes_from_key(bound) & lanes_from(at.lane());
        Some((block, lanes))
    }

    /// The entry that the walk is at, unless it has been removed.
    #[inline]
    pub fn id_at_cursor(&self) -> Option<C::Id> {
        self.id(self.cursor()?)
    }

    /// Panics unless the lanes are in order, and each entry knows its slot.
    #[cfg(any(test, feature = "testing"))]
    pub fn check(&self, slot_of: impl Fn(C::Id) -> Slot) {
        let mut earlier = None;
        for (id, block) in self.blocks() {
            assert!(block.live != 0 && (block.active | block.marked) & !block.live == 0);
            assert!(self.any_marked || block.marked == 0);
            assert_eq!(block.cursor != NO_CURSOR, self.walked == Some(id));
            assert!(earlier <= Some(block.bound) && block.bound <= block.keys[block.first()]);
            let is_listed = self.blocks.last_where(|bound| bound <= block.bound) == Some(id);
            assert_eq!(is_listed, block.next.is_none_or(|next| self[next].bound != block.bound));
            earlier = Some(block.keys[block.end() - 1]);
        }
        assert!(self.slots().map(|at| self.key(at)).is_sorted());
        assert!(self.slots().all(|at| match self.id(at) {
            Some(id) => slot_of(id) == at,
            None => self.cursor() == Some(at) || self.is_marked(at),
        }));
        assert_eq!((self.slots().count(), self.blocks().count()), (self.len, self.blocks.len));
    }
}

/// A slot leads to the block that it is in.
impl<C: Columns> Index<Slot> for Lanes<C> {
    type Output = Block<C>;
    #[inline]
    fn index(&self, at: Slot) -> &Block<C> {
        &self.blocks.pages[at.block_number()]
    }
}

impl<C: Columns> IndexMut<Slot> for Lanes<C> {
    #[inline]
    fn index_mut(&mut self, at: Slot) -> &mut Block<C> {
        &mut self.blocks.pages[at.block_number()]
    }
}

impl<C: Columns> Index<BlockId> for Lanes<C> {
    type Output = Block<C>;
    #[inline]
    fn index(&self, id: BlockId) -> &Block<C> {
        &self.blocks[id]
    }
}

impl<C: Columns> IndexMut<BlockId> for Lanes<C> {
    #[inline]
    fn index_mut(&mut self, id: BlockId) -> &mut Block<C> {
        &mut self.blocks[id]
    }
}
