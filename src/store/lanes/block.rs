//! Sixty-four lanes in columns, with a bit for each in three masks.

use std::num::NonZeroU32;

pub const LANES: usize = 64;

/// The mask of `lane` and all above it; `lane` may be `LANES`.
pub fn lanes_from(lane: usize) -> u64 {
    u64::MAX.checked_shl(lane as u32).unwrap_or(0)
}

/// The mask of all lanes above `lane`.
pub fn lanes_after(lane: usize) -> u64 {
    !1 << lane
}

/// The lanes of a mask, lowest first.
pub fn lanes_in(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES)?;
        mask &= mask - 1;
        Some(lane)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockId(pub(super) NonZeroU32);

/// Where a lane is: its block, and its place in that. It changes only when the lane moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(u32);

impl BlockId {
    pub fn slot(self, lane: usize) -> Slot {
        Slot(self.0.get() * LANES as u32 + lane as u32)
    }

    pub(super) fn number(self) -> usize {
        self.0.get() as usize
    }
}

impl Slot {
    /// For an entry that is about to get its lane. No block has it.
    pub const NONE: Self = Self(0);

    pub fn block(self) -> BlockId {
        BlockId(NonZeroU32::new(self.0 / LANES as u32).expect("the entry has a lane"))
    }

    pub fn lane(self) -> usize {
        self.0 as usize % LANES
    }

    pub(super) fn next_lane(self) -> Self {
        Self(self.0 + 1)
    }

    pub(super) fn is_in(self, block: Option<BlockId>) -> bool {
        self.block_number() == block.map_or(0, BlockId::number)
    }

    pub(super) fn block_number(self) -> usize {
        self.0 as usize / LANES
    }
}

/// What one kind of entry keeps in its lanes.
pub trait Columns {
    /// Names the entry that a lane belongs to.
    type Id: Copy;
    /// Lanes lie in the order of their keys. It is `()` where the caller decides each place.
    type Key: Copy + Ord + Default;
    type Row;
    const VACANT: Self;

    fn get(&self, lane: usize) -> Self::Row;
    fn set(&mut self, lane: usize, row: Self::Row);
}

/// All that one lane holds.
pub struct Lane<C: Columns> {
    /// `None` in a placeholder, which keeps the place of an entry that has gone.
    pub id: Option<C::Id>,
    pub key: C::Key,
    pub row: C::Row,
    pub active: bool,
    pub marked: bool,
}

/// The columns begin a cache line, for the vector code.
#[repr(C, align(64))]
pub struct Block<C: Columns> {
    pub columns: C,
    /// The lanes in use. The others are gaps, whose ids, keys and rows mean nothing.
    pub(super) live: u64,
    pub(super) prev: Option<BlockId>,
    pub(super) next: Option<BlockId>,
    /// The live lanes that are not paused.
    pub(super) active: u64,
    /// The lane that the walk is at, if it is in this block. A loop over the block's lanes sets it
    /// before each call.
    pub cursor: u8,
    /// No key here is below this, and no key in an earlier block is above it.
    pub(super) bound: C::Key,
    /// The live lanes that a walk passes over although they may be active. Each user says why.
    pub(super) marked: u64,
    pub(super) ids: [Option<C::Id>; LANES],
    pub(super) keys: [C::Key; LANES],
}

fn assign(mask: &mut u64, lane: usize, value: bool) {
    *mask = *mask & !(1 << lane) | u64::from(value) << lane;
}

impl<C: Columns> Block<C> {
    pub(super) fn new() -> Self {
        Self {
            columns: C::VACANT,
            live: 0,
            prev: None,
            next: None,
            active: 0,
            cursor: 0,
            bound: C::Key::default(),
            marked: 0,
            ids: [None; LANES],
            keys: [C::Key::default(); LANES],
        }
    }

    pub fn live(&self) -> u64 {
        self.live
    }

    pub fn active(&self) -> u64 {
        self.active
    }

    pub fn marked(&self) -> u64 {
        self.marked
    }

    /// The lanes that a plain walk calls.
    pub fn runnable(&self) -> u64 {
        self.active & !self.marked
    }

    pub fn next(&self) -> Option<BlockId> {
        self.next
    }

    pub fn id(&self, lane: usize) -> Option<C::Id> {
        self.ids[lane]
    }

    pub fn key(&self, lane: usize) -> C::Key {
        self.keys[lane]
    }

    /// The lane that the walk is at, if this is the block that it is in.
    pub fn cursor_lane(&self) -> usize {
        usize::from(self.cursor) % LANES
    }

    pub fn is_active(&self, lane: usize) -> bool {
        self.active >> lane & 1 != 0
    }

    pub fn is_marked(&self, lane: usize) -> bool {
        self.marked >> lane & 1 != 0
    }

    pub fn set_active(&mut self, lane: usize, active: bool) {
        assign(&mut self.active, lane, active);
    }

    pub fn set_all_active(&mut self, lanes: u64, active: bool) {
        self.active = if active { self.active | lanes } else { self.active & !lanes };
    }

    pub(super) fn set_marked(&mut self, lane: usize, marked: bool) {
        assign(&mut self.marked, lane, marked);
    }

    pub(super) fn count(&self) -> usize {
        self.live.count_ones() as usize
    }

    pub fn first(&self) -> usize {
        self.live.trailing_zeros() as usize
    }

    /// The lane after the last live one.
    pub(super) fn end(&self) -> usize {
        LANES - self.live.leading_zeros() as usize
    }

    /// The lane after the last live one whose key is at most `key`.
    pub(super) fn upper_bound(&self, key: C::Key) -> usize {
        let mut end = self.end();
        while end > 0 && (self.live >> (end - 1) & 1 == 0 || self.keys[end - 1] > key) {
            end -= 1;
        }
        end
    }

    /// Whether this lane has the same key, and a gap after it.
    pub(super) fn can_follow(&self, lane: usize, key: C::Key) -> bool {
        self.keys[lane] == key && !self.live >> lane & 2 != 0
    }

    /// The gap that is nearest to the border between the lanes `at - 1` and `at`. There must be one.
    pub(super) fn gap_near(&self, at: usize) -> usize {
        let (lane, gaps) = ((at - 1) % LANES, !self.live);
        // Either count is 64 if there is no gap on its side.
        let below = (gaps << (LANES - 1 - lane)).leading_zeros() as usize;
        let above = (gaps >> lane >> 1).trailing_zeros() as usize;
        if below < above { lane - below } else { at + above }
    }

    /// The live lanes whose keys are at least `key`.
    pub fn lanes_from_key(&self, key: C::Key) -> u64 {
        if self.keys[(self.end() - 1) % LANES] < key {
            return 0;
        }
        let first = lanes_in(self.live).find(|&lane| self.keys[lane] >= key);
        self.live & lanes_from(first.unwrap_or(LANES))
    }

    /// Fills a gap.
    pub(super) fn put(&mut self, lane: usize, content: Lane<C>) {
        self.columns.set(lane, content.row);
        (self.ids[lane], self.keys[lane]) = (content.id, content.key);
        self.live |= 1 << lane;
        self.active |= u64::from(content.active) << lane;
        self.marked |= u64::from(content.marked) << lane;
    }

    /// Makes a placeholder of the lane.
    pub(super) fn vacate(&mut self, lane: usize) {
        self.ids[lane] = None;
        self.active &= !(1 << lane);
        self.marked &= !(1 << lane);
    }

    /// Moves the lanes between a gap and `wanted` one place towards the gap, so that `wanted` is free.
    /// `moved` gets each lane's entry and its new place.
    pub(super) fn shift(&mut self, gap: usize, wanted: usize, mut moved: impl FnMut(C::Id, usize)) {
        let (gap, wanted) = (gap % LANES, wanted % LANES);
        self.live ^= (1 << gap) ^ (1 << wanted);
        // The gap's bits are clear, so adding those of the lanes moves them up, without a carry.
        let step = if gap > wanted {
            let lanes = (1 << gap) - (1 << wanted);
            self.active += self.active & lanes;
            self.marked += self.marked & lanes;
            self.cursor += (lanes >> self.cursor_lane() & 1) as u8;
            usize::MAX
        } else {
            let lanes = ((1 << wanted) - (1 << gap)) << 1;
            self.active -= (self.active & lanes) >> 1;
            self.marked -= (self.marked & lanes) >> 1;
            self.cursor -= (lanes >> self.cursor_lane() & 1) as u8;
            1
        };
        let mut to = gap;
        while to != wanted {
            let from = to.wrapping_add(step) % LANES;
            self.columns.set(to, self.columns.get(from));
            (self.ids[to], self.keys[to]) = (self.ids[from], self.keys[from]);
            if let Some(id) = self.ids[to] {
                moved(id, to);
            }
            to = from;
        }
    }

    /// Makes a gap of the lane, and returns what it held.
    pub(super) fn take(&mut self, lane: usize) -> Lane<C> {
        let (id, key, row) = (self.ids[lane], self.keys[lane], self.columns.get(lane));
        let (active, marked) = (self.is_active(lane), self.is_marked(lane));
        self.vacate(lane);
        self.live &= !(1 << lane);
        Lane { id, key, row, active, marked }
    }
}
