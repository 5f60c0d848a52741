//! Entries in the order in which a tick walks them: a chain of blocks of 64 lanes.
//!
//! Removing a lane leaves a gap, and adding one moves its neighbours as far as the nearest gap. Each
//! tick closes a few gaps if there are many. Whatever moves a lane takes a function `moved`, which
//! tells the lane's entry its new slot.
//!
//! The lanes keep the walk's cursor themselves, so it follows its lane when that moves. If the
//! entry under the cursor is removed, its lane stays as a placeholder until the cursor leaves.

mod block;
mod chain;
#[cfg(test)]
mod tests;

pub use block::{Block, BlockId, Columns, LANES, Lane, Slot, lanes_after, lanes_from, lanes_in};

use super::{Heap, PageMut};
use crate::error::Result;
use crate::hint::seldom;
use chain::Chain;
use std::iter::successors;
use std::ops::{Index, IndexMut};

/// A lane that is added at the end of a block begins a new one, rather than move more than this.
const FEW_MOVES: u32 = 8;
/// Adding lanes needs gaps, so until none has been added for so many ticks, blocks are only merged.
const CALM_TICKS: u32 = 16;
/// A tick refills one block, and one more for each so many that there are.
const BLOCKS_PER_REFILL: usize = 64;

pub struct Lanes<C: Columns> {
    blocks: Chain<C>,
    /// The live lanes, placeholders included.
    len: usize,
    /// The block that the cursor is in, during a walk.
    walked: Option<BlockId>,
    /// Whether the cursor's lane goes when the cursor leaves it.
    is_cursor_removed: bool,
    /// False only if no lane is marked.
    any_marked: bool,
    /// The calls of `compact` since a lane was last added.
    calm_ticks: u32,
    /// The block at which refilling goes on.
    refilling: Option<BlockId>,
}

/// The blocks that `lanes` lanes may need. If all are in use, two neighbours fit into one.
fn blocks_for(lanes: usize) -> usize {
    if lanes == 0 { 0 } else { lanes / (LANES / 2) + 2 }
}

impl<C: Columns> Lanes<C> {
    pub fn new(heap: Heap) -> Self {
        Self {
            blocks: Chain::new(heap),
            len: 0,
            walked: None,
            is_cursor_removed: false,
            any_marked: false,
            calm_ticks: 0,
            refilling: None,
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
    pub fn id(&self, at: Slot) -> Option<C::Id> {
        self[at].ids[at.lane()]
    }

    pub fn key(&self, at: Slot) -> C::Key {
        self[at].keys[at.lane()]
    }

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
    #[cold]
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

    pub fn clear_marks(&mut self) {
        let mut next = self.blocks.first.filter(|_| std::mem::take(&mut self.any_marked));
        while let Some(id) = next {
            self.blocks[id].marked = 0;
            next = self.blocks[id].next;
        }
    }

    /// The first lane after `after`, or from the start, that is in the mask which `select` picks.
    pub fn find_after(
        &self,
        after: Option<Slot>,
        mut select: impl FnMut(&Block<C>) -> u64,
    ) -> Option<Slot> {
        let (mut id, mut allowed) = match after {
            Some(after) => (after.block(), lanes_after(after.lane())),
            None => (self.blocks.first?, u64::MAX),
        };
        loop {
            let block = &self.blocks[id];
            match lanes_in(select(block) & allowed).next() {
                Some(lane) => return Some(id.slot(lane)),
                None => (id, allowed) = (block.next?, u64::MAX),
            }
        }
    }

    pub fn first(&self) -> Option<Slot> {
        self.find_after(None, Block::live)
    }

    pub fn last(&self) -> Option<Slot> {
        self.blocks.last.map(|id| id.slot(self.blocks[id].end() - 1))
    }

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
    pub fn cursor(&self) -> Option<Slot> {
        self.walked.map(|id| id.slot(self.blocks[id].cursor_lane()))
    }

    pub fn is_cursor(&self, at: Slot) -> bool {
        at.is_in(self.walked) && self[at].cursor_lane() == at.lane()
    }

    pub fn walked_block(&self) -> Option<BlockId> {
        self.walked
    }

    /// Moves the cursor to another live lane.
    pub fn set_cursor(&mut self, to: Slot) {
        self.lift_cursor();
        self.put_cursor(to.block(), to.lane());
    }

    /// Moves the cursor on to the first of these lanes, and lends their block to the walk.
    #[inline(always)]
    pub fn enter(&mut self, id: BlockId, lanes: u64) -> PageMut<'_, Block<C>> {
        self.lift_cursor();
        self.put_cursor(id, lanes.trailing_zeros() as usize)
    }

    /// Lends the walk the block that it is in.
    pub fn lend_walked(&mut self) -> Option<PageMut<'_, Block<C>>> {
        Some(self.blocks.pages.lend(self.walked?.number()))
    }

    fn put_cursor(&mut self, id: BlockId, lane: usize) -> PageMut<'_, Block<C>> {
        self.walked = Some(id);
        let mut block = self.blocks.pages.lend(id.number());
        block.cursor = lane as u8;
        block
    }

    /// Ends the walk.
    #[inline]
    pub fn lift_cursor(&mut self) {
        if self.is_cursor_removed {
            self.remove_cursor_lane();
        }
        self.walked = None;
    }

    #[inline(never)]
    fn remove_cursor_lane(&mut self) {
        let at = self.cursor().expect("a walk is in progress");
        (self.walked, self.is_cursor_removed) = (None, false);
        self.remove(at);
    }

    /// The block with this id, unless it has been given back.
    pub fn block_mut(&mut self, id: BlockId) -> Option<&mut Block<C>> {
        self.blocks.pages.get_mut(id.number())
    }

    /// Moves the cursor on to the next lane that `select` picks. Returns its block, and the lanes
    /// picked there from it on. If there is none, the cursor stays.
    #[inline(always)]
    pub fn seek(
        &mut self,
        select: impl Fn(&Block<C>) -> u64,
    ) -> Option<(PageMut<'_, Block<C>>, u64)> {
        let (mut id, mut lanes) = match self.walked {
            Some(id) => (id, select(&self[id]) & lanes_after(self[id].cursor_lane())),
            None => self.blocks.first.map(|id| (id, select(&self[id])))?,
        };
        while lanes == 0 {
            id = self[id].next?;
            lanes = select(&self[id]);
        }
        Some((self.enter(id, lanes), lanes))
    }

    /// The next runnable lanes after the cursor whose keys are below `bound`, and their block. The
    /// search stops at `bound`, so it does not pass over all the paused lanes beyond.
    pub fn next_below(&self, bound: C::Key) -> Option<(BlockId, u64)> {
        let mut beyond = 0;
        let at = self.find_after(self.cursor(), |block| {
            beyond = block.lanes_from_key(bound);
            block.runnable() | beyond
        })?;
        let lanes = self[at].runnable() & !beyond & lanes_from(at.lane());
        (lanes != 0).then_some((at.block(), lanes))
    }

    /// The entry that the walk is at, unless it has been removed.
    pub fn id_at_cursor(&self) -> Option<C::Id> {
        self.id(self.cursor()?)
    }

    /// Makes room for one insertion. Lanes may move.
    pub fn reserve_one(&mut self, mut moved: impl FnMut(C::Id, Slot)) -> Result<()> {
        if seldom(!self.blocks.has_spare()) && !self.merge_two(&mut moved) {
            self.blocks.reserve_total(self.blocks.len + 1)?;
        }
        Ok(())
    }

    /// Makes room for `lanes` lanes in all, however they come and go.
    pub fn reserve_total(&mut self, lanes: usize) -> Result<()> {
        self.blocks.reserve_total(blocks_for(lanes))
    }

    /// Gives back memory beyond room for `keep` lanes, and counts each block off `budget`.
    pub fn trim(&mut self, keep: usize, budget: &mut usize) {
        self.blocks.trim(blocks_for(keep), budget);
    }

    /// Adds a lane after all others whose key is at most its own.
    #[inline(always)]
    pub fn insert(&mut self, lane: Lane<C>, moved: impl FnMut(C::Id, Slot)) -> Slot {
        let last = self.last().filter(|&last| self.key(last) <= lane.key);
        self.insert_after(last.or_else(|| self.last_with(lane.key)), lane, moved)
    }

    /// Adds a lane right after `before`, or else first. Its key must belong there.
    #[inline(always)] // The row is then built in its place.
    pub fn insert_after(
        &mut self,
        before: Option<Slot>,
        lane: Lane<C>,
        mut moved: impl FnMut(C::Id, Slot),
    ) -> Slot {
        let at = match before {
            Some(before) if self[before].can_follow(before.lane(), lane.key) => before.next_lane(),
            Some(before) => self.open_after(before, lane.key, &mut moved),
            None => self.open_first(lane.key),
        };
        (self.len, self.calm_ticks) = (self.len + 1, 0);
        self.any_marked |= lane.marked;
        self[at].put(at.lane(), lane);
        at
    }

    /// Makes a gap before all lanes. A new block fills from its end, since more may come there.
    #[cold]
    fn open_first(&mut self, key: C::Key) -> Slot {
        let Some(first) = self.first() else { return self.blocks.link(None, key).slot(0) };
        if first.lane() > 0 {
            self.blocks.set_bound(first.block(), key);
            return first.block().slot(first.lane() - 1);
        }
        self.blocks.set_bound(first.block(), self.key(first));
        self.blocks.link(None, key).slot(LANES - 1)
    }

    /// Makes a gap right after a lane.
    #[inline(never)] // Most insertions do without it, and are then half as long.
    fn open_after(
        &mut self,
        before: Slot,
        key: C::Key,
        moved: &mut impl FnMut(C::Id, Slot),
    ) -> Slot {
        let (id, at) = (before.block(), before.lane() + 1);
        // Lanes without keys are spared the look at the next block.
        if size_of::<C::Key>() > 0
            && let Some(next) = self[id].next.filter(|&next| self[next].bound < key)
        {
            self.blocks.set_bound(next, key);
        }
        let block = &mut self.blocks[id];
        if at == LANES && block.live.leading_ones() > FEW_MOVES {
            return self.blocks.link(Some(id), key).slot(0);
        }
        if block.live == u64::MAX {
            let before = self.split(before, key, moved);
            return self.open_after(before, key, moved);
        }
        let gap = block.gap_near(at);
        let wanted = if gap < at { at - 1 } else { at };
        block.shift(gap, wanted, |entry, lane| moved(entry, id.slot(lane)));
        id.slot(wanted)
    }

    /// Cuts a full block in two, for a lane with this key after `before`. Returns where that is now.
    #[cold]
    fn split(&mut self, before: Slot, key: C::Key, moved: &mut impl FnMut(C::Id, Slot)) -> Slot {
        let (id, at, keys) = (before.block(), before.lane() + 1, &self[before].keys);
        // After a cut at the end of a run of equal keys, the run grows without moving any lane.
        let cut = if keys[at - 1] == key && keys[at] != key { at } else { LANES / 2 };
        let upper = self.blocks.link(Some(id), keys[cut]);
        self.move_lanes((id, lanes_from(cut)), (upper, 0), moved);
        if at > cut { upper.slot(before.lane() - cut) } else { before }
    }

    /// Moves some lanes of a block to the gaps of another from `first` on, as far as they fit.
    fn move_lanes(
        &mut self,
        (source, lanes): (BlockId, u64),
        (id, first): (BlockId, usize),
        moved: &mut impl FnMut(C::Id, Slot),
    ) {
        for (from, to) in lanes_in(lanes).zip(first..LANES) {
            let (lane, to) = (self[source].take(from), id.slot(to));
            if self.is_cursor(source.slot(from)) {
                self.put_cursor(to.block(), to.lane());
            }
            if let Some(id) = lane.id {
                moved(id, to);
            }
            self[to].put(to.lane(), lane);
        }
    }

    /// Removes a lane, or makes a placeholder of it if the cursor is there.
    #[inline(always)]
    pub fn remove(&mut self, at: Slot) {
        let is_cursor = self.is_cursor(at);
        let block = &mut self.blocks.pages[at.block_number()];
        block.vacate(at.lane());
        if is_cursor {
            self.is_cursor_removed = true;
            return;
        }
        block.live &= !(1 << at.lane());
        self.len -= 1;
        if block.live == 0 {
            self.drop_block(at.block());
        }
    }

    /// Makes a marked placeholder of a lane, which stays until it is removed.
    pub fn leave_placeholder(&mut self, at: Slot) {
        self[at].vacate(at.lane());
        self.set_marked(at, true);
    }

    /// Removes all lanes, and keeps their blocks as spares. No walk may be running.
    pub fn clear(&mut self) {
        while let Some(id) = self.blocks.last {
            let block = &mut self[id];
            (block.live, block.active, block.marked) = (0, 0, 0);
            self.drop_block(id);
        }
        self.len = 0;
    }

    #[cold]
    fn drop_block(&mut self, id: BlockId) {
        if self.refilling == Some(id) {
            self.refilling = self[id].next;
        }
        self.blocks.unlink(id);
    }

    /// Merges two neighbouring blocks if the blocks are less than half full. Returns whether it has.
    /// It looks on from where it last stopped, so a series of calls passes each block once.
    #[inline(never)]
    fn merge_two(&mut self, moved: &mut impl FnMut(C::Id, Slot)) -> bool {
        if self.is_empty() || self.blocks.len < blocks_for(self.len) {
            return false;
        }
        loop {
            let id = self.refilling.or(self.blocks.first).expect("there are blocks");
            let count = self[id].count();
            self.refilling = self[id].next;
            if let Some(next) = self.refilling.filter(|&next| count + self[next].count() <= LANES) {
                self.refill(id, next, moved);
                return true;
            }
        }
    }

    /// Closes a block's gaps, and fills it from the next one.
    fn refill(&mut self, id: BlockId, next: BlockId, moved: &mut impl FnMut(C::Id, Slot)) {
        let (live, count) = (self[id].live, self[id].count());
        let packed = live.trailing_ones() as usize;
        self.move_lanes((id, live & lanes_from(packed)), (id, packed), moved);
        self.move_lanes((next, self[next].live), (id, count), moved);
        match lanes_in(self[next].live).next() {
            Some(first) => self.blocks.set_bound(next, self[next].keys[first]),
            None => self.drop_block(next),
        }
    }

    /// Does one tick's share of closing gaps, while there is more than one to eight lanes. Returns
    /// whether there may be more to do.
    pub fn compact(&mut self, mut moved: impl FnMut(C::Id, Slot)) -> bool {
        self.calm_ticks = self.calm_ticks.saturating_add(1);
        for _ in 0..=self.blocks.len / BLOCKS_PER_REFILL {
            if self.blocks.len * LANES <= self.len + self.len / 8 + 3 * LANES {
                return false;
            }
            if self.calm_ticks < CALM_TICKS {
                self.merge_two(&mut moved);
                continue;
            }
            let id = self.refilling.or(self.blocks.first).expect("there are blocks");
            if let Some(next) = self[id].next {
                self.refill(id, next, &mut moved);
            }
            let has_room = self[id].live != u64::MAX && self[id].next.is_some();
            self.refilling = if has_room { Some(id) } else { self[id].next };
        }
        true
    }

    /// Panics unless the lanes are in order, and each entry knows its slot.
    #[cfg(any(test, feature = "testing"))]
    pub fn check(&self, slot_of: impl Fn(C::Id) -> Slot) {
        let mut earlier = None;
        for (id, block) in self.blocks() {
            assert!(block.live != 0 && (block.active | block.marked) & !block.live == 0);
            assert!(self.any_marked || block.marked == 0);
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
    fn index(&self, at: Slot) -> &Block<C> {
        &self.blocks.pages[at.block_number()]
    }
}

impl<C: Columns> IndexMut<Slot> for Lanes<C> {
    fn index_mut(&mut self, at: Slot) -> &mut Block<C> {
        &mut self.blocks.pages[at.block_number()]
    }
}

impl<C: Columns> Index<BlockId> for Lanes<C> {
    type Output = Block<C>;
    fn index(&self, id: BlockId) -> &Block<C> {
        &self.blocks[id]
    }
}

impl<C: Columns> IndexMut<BlockId> for Lanes<C> {
    fn index_mut(&mut self, id: BlockId) -> &mut Block<C> {
        &mut self.blocks[id]
    }
}
