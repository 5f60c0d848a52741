//! Adding, removing and compacting lanes.

use super::block::NO_CURSOR;
use super::{Block, BlockId, Columns, LANES, Lane, Lanes, Slot, lanes_from, lanes_in};
use crate::error::Result;

/// A block with more lanes than this is not worth rearranging to make room at one of its ends.
const CROWDED: usize = LANES * 3 / 4;
/// So many lanes with one key are a run, to which more are likely to be added.
const RUN: usize = 8;
/// Moving a lane costs about as much as walking past this many gaps.
const GAPS_PER_MOVE: usize = 32;

/// The blocks that `lanes` lanes may need. If all are in use, two neighbours fit into one.
fn blocks_for(lanes: usize) -> usize {
    if lanes == 0 { 0 } else { lanes / (LANES / 2) + 2 }
}

impl<C: Columns> Lanes<C> {
    /// Whether `reserve_one` has nothing to do.
    #[inline]
    pub fn has_room(&self) -> bool {
        self.blocks.has_spare()
    }

    /// Makes room for one insertion. Lanes may move.
    #[inline]
    pub fn reserve_one(&mut self, mut moved: impl FnMut(C::Id, Slot)) -> Result<()> {
        if self.has_room() { Ok(()) } else { self.find_spare(&mut moved) }
    }

    #[cold]
    fn find_spare(&mut self, moved: &mut impl FnMut(C::Id, Slot)) -> Result<()> {
        if self.blocks.len < blocks_for(self.len).max(1) {
            return self.blocks.reserve_total(self.blocks.len + 1);
        }
        // It looks on from where compaction stands, so a series of calls passes each block once.
        loop {
            let id = self.compacting.or(self.blocks.first).expect("there are blocks");
            self.compacting = self[id].next;
            if self[id].next.is_some_and(|next| self[id].count() + self[next].count() <= LANES) {
                self.refill(id, moved);
                return Ok(());
            }
        }
    }

    /// Makes room for `lanes` lanes in all, however they come and go.
    pub fn reserve_total(&mut self, lanes: usize) -> Result<()> {
        self.blocks.reserve_total(blocks_for(lanes))
    }

    /// Gives back memory beyond room for `keep` lanes, and counts each block off `budget`.
    pub fn trim(&mut self, keep: usize, budget: &mut usize) {
        self.blocks.trim(blocks_for(keep), budget);
    }

    /// Adds a lane behind all others whose key is at most its own.
    #[inline(always)]
    pub fn insert(&mut self, lane: Lane<C>, moved: impl FnMut(C::Id, Slot)) -> Slot {
        let place = self.blocks.last_where(|bound| bound <= lane.key);
        let place = place.map(|id| (id, self[id].upper_bound(lane.key)));
        self.insert_at(place, lane, moved)
    }

    /// `place` is a block, and the first of its lanes that must follow the new one. `None` is the
    /// very front. The lane's key must belong there.
    #[inline(always)]
    pub fn insert_at(
        &mut self,
        place: Option<(BlockId, usize)>,
        lane: Lane<C>,
        mut moved: impl FnMut(C::Id, Slot),
    ) -> Slot {
        let at = self.gap_at(place).unwrap_or_else(|| self.make_gap(place, lane.key, &mut moved));
        self.fill(at, lane);
        at
    }

    /// The gap at a place, if there is one.
    #[inline(always)]
    pub fn gap_at(&self, place: Option<(BlockId, usize)>) -> Option<Slot> {
        match place {
            Some((id, at @ 1..LANES)) if self[id].live >> at & 1 == 0 => Some(id.slot(at)),
            _ => None,
        }
    }

    /// Puts a lane into a gap, and returns its block.
    #[inline(always)]
    pub fn fill(&mut self, at: Slot, lane: Lane<C>) -> &mut Block<C> {
        self.len += 1;
        self.any_marked |= lane.marked;
        let block = &mut self[at];
        block.put(at.lane(), lane);
        block
    }

    /// Makes a gap at a place, which must then be filled.
    #[inline]
    pub fn make_gap(
        &mut self,
        place: Option<(BlockId, usize)>,
        key: C::Key,
        moved: &mut impl FnMut(C::Id, Slot),
    ) -> Slot {
        if let Some((id, at @ 1..LANES)) = place {
            let (down, up) = self.distances_to_gaps(id, at);
            if down.min(up) < RUN && self[id].first() < at {
                return self.shift(id, at, moved);
            }
        }
        self.rearrange(place, key, moved)
    }

    #[inline(never)]
    fn rearrange(
        &mut self,
        place: Option<(BlockId, usize)>,
        key: C::Key,
        moved: &mut impl FnMut(C::Id, Slot),
    ) -> Slot {
        let Some((id, at)) = place.or(self.blocks.first.map(|first| (first, 0))) else {
            return self.blocks.link(None, key).slot(0);
        };
        self.blocks.set_bound(id, key.min(self[id].bound));
        let block = &self[id];
        let at = at.max(block.first());
        if at == LANES && block.count() <= CROWDED {
            self.pack(id, moved);
            return id.slot(self[id].end());
        }
        if at == LANES {
            return self.blocks.link(Some(id), key).slot(0);
        }
        if at == 0 && block.count() > CROWDED {
            // More are likely to come at the front, so the new block fills from its end.
            let (prev, bound) = (block.prev, block.bound);
            self.blocks.set_bound(id, block.keys[0]);
            return self.blocks.link(prev, bound).slot(LANES - 1);
        }
        // Cutting the block behind a run lets the next lanes of the run be appended.
        let ends_run = at >= RUN && block.keys[at - RUN] == key && block.keys[at] != key;
        let (down, up) = self.distances_to_gaps(id, at);
        let (mut id, mut at) = (id, at);
        if down.min(up) >= if ends_run { RUN } else { LANES } {
            let cut = if ends_run { at } else { LANES / 2 };
            let upper = self.blocks.link(Some(id), self[id].keys[cut]);
            self.draw(upper, id, cut, moved);
            if at > cut {
                (id, at) = (upper, at - cut);
            }
        }
        self.shift(id, at, moved)
    }

    /// How many lanes lie between `at` and the nearest gap below it, and the nearest above. It is
    /// `LANES` where there is none.
    #[inline]
    fn distances_to_gaps(&self, id: BlockId, at: usize) -> (usize, usize) {
        let gaps = !self[id].live;
        let (below, above) = (gaps & !lanes_from(at), gaps & lanes_from(at));
        (
            below.checked_ilog2().map_or(LANES, |gap| at - 1 - gap as usize),
            if above == 0 { LANES } else { above.trailing_zeros() as usize - at },
        )
    }

    /// Opens a gap between the lanes `at - 1` and `at`, by moving lanes into the nearest one.
    #[inline(always)]
    fn shift(&mut self, id: BlockId, at: usize, moved: &mut impl FnMut(C::Id, Slot)) -> Slot {
        let (down, up) = self.distances_to_gaps(id, at);
        let (gap, wanted) = if up <= down { (at + up, at) } else { (at - 1 - down, at - 1) };
        self[id].shift(gap, wanted, |entry, lane| moved(entry, id.slot(lane)));
        self.credit -= up.min(down) as isize;
        id.slot(wanted)
    }

    /// Closes the block's gaps.
    #[inline(never)]
    fn pack(&mut self, id: BlockId, moved: &mut impl FnMut(C::Id, Slot)) {
        let packed = self[id].live.trailing_ones() as usize;
        for (from, to) in lanes_in(self[id].live & lanes_from(packed)).zip(packed..) {
            self.move_lane(id.slot(from), id.slot(to), moved);
        }
    }

    /// Appends to a block the lanes of `source` from `first` on, as far as they fit.
    #[inline(never)]
    fn draw(
        &mut self,
        id: BlockId,
        source: BlockId,
        first: usize,
        moved: &mut impl FnMut(C::Id, Slot),
    ) {
        for (from, to) in lanes_in(self[source].live & lanes_from(first)).zip(self[id].end()..LANES)
        {
            self.move_lane(source.slot(from), id.slot(to), moved);
        }
    }

    #[inline]
    fn move_lane(&mut self, from: Slot, to: Slot, moved: &mut impl FnMut(C::Id, Slot)) {
        let source = &mut self[from];
        let (has_cursor, lane) = (source.has_cursor_at(from.lane()), source.take(from.lane()));
        if has_cursor {
            source.cursor = NO_CURSOR;
            self.put_cursor(to.block(), to.lane());
        }
        if let Some(id) = lane.id {
            moved(id, to);
        }
        self[to].put(to.lane(), lane);
        self.credit -= 1;
    }

    /// Removes a lane, or makes a placeholder of it if the cursor is there.
    #[inline(always)]
    pub fn remove(&mut self, at: Slot) {
        let block = &mut self.blocks.pages[at.block_number()];
        block.vacate(at.lane());
        if block.has_cursor_at(at.lane()) {
            self.has_placeholder = true;
        } else {
            self.make_gap_of(at);
        }
    }

    /// Makes a gap of a placeholder.
    #[inline(always)]
    pub(super) fn make_gap_of(&mut self, at: Slot) {
        let block = &mut self[at];
        block.live &= !(1 << at.lane());
        if block.live == 0 {
            self.drop_block(at.block());
        }
        self.len -= 1;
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

    /// Makes a marked placeholder of a lane, which stays until it is removed.
    pub fn leave_placeholder(&mut self, at: Slot) {
        self[at].vacate(at.lane());
        self.set_marked(at, true);
    }

    #[cold]
    fn drop_block(&mut self, id: BlockId) {
        if self.compacting == Some(id) {
            self.compacting = self[id].next;
        }
        self.blocks.unlink(id);
    }

    /// Fills a block from the next one, which must exist. Returns whether that one is gone.
    fn refill(&mut self, id: BlockId, moved: &mut impl FnMut(C::Id, Slot)) -> bool {
        let next = self[id].next.expect("there is a next block");
        if self[id].end() + self[next].count() > LANES {
            self.pack(id, moved);
        }
        self.draw(id, next, 0, moved);
        let is_empty = self[next].live == 0;
        if is_empty {
            self.drop_block(next);
        } else {
            self.blocks.set_bound(next, self[next].keys[self[next].first()]);
        }
        is_empty
    }

    /// Does one tick's share of closing gaps, once about a sixteenth of the lanes are gaps. Returns
    /// whether there may be more to do.
    ///
    /// Each tick earns as many moves as its gaps have cost it, and every move is charged, those for
    /// insertions too. So compaction rests while a busy scene would only undo its work.
    #[inline]
    pub fn compact(&mut self, mut moved: impl FnMut(C::Id, Slot)) -> bool {
        let gaps = self.blocks.len * LANES - self.len;
        let is_wanted = self.compacting.is_some() || gaps > self.len / 16 + 2 * LANES;
        if is_wanted {
            self.compact_some(gaps, &mut moved);
        }
        is_wanted
    }

    #[inline(never)]
    fn compact_some(&mut self, gaps: usize, moved: &mut impl FnMut(C::Id, Slot)) {
        let earned = gaps / GAPS_PER_MOVE + 1;
        self.credit = self.credit.clamp(-(self.len as isize), 0) + earned as isize;
        while self.credit > 0 {
            self.credit -= 1;
            let Some(id) = self.compacting.or(self.blocks.first) else { return };
            let has_gaps = self[id].live != u64::MAX && self[id].next.is_some();
            let is_unfinished = has_gaps && self.refill(id, moved);
            self.compacting = if is_unfinished { Some(id) } else { self[id].next };
            if self.compacting.is_none() {
                return;
            }
        }
    }
}
