//! Sixty-four lanes in columns, with a bit for each in three masks.

use super::{Id, NONE};
use std::cell::Cell;

pub const LANES: usize = 64;

/// The mask of `lane` and all above it; `lane` may be `LANES`.
#[inline]
pub fn lanes_from(lane: usize) -> u64 {
    u64::MAX.checked_shl(lane as u32).unwrap_or(0)
}

/// Where an entry's lane is: its block's home, and its place in that. Unlike a `Pos` it has no order,
/// and changes only when the lane itself moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot(u32);

impl Spot {
    pub const NONE: Self = Self(NONE);

    #[inline(always)]
    pub(super) fn home(self) -> usize {
        self.0 as usize / LANES
    }

    #[inline(always)]
    pub fn lane(self) -> usize {
        self.0 as usize % LANES
    }
}

/// The records that the lanes belong to. Each keeps its lane's spot.
pub trait Owners {
    fn serial(&self, id: Id) -> u64;
    fn spot(&self, id: Id) -> Spot;
    fn set_spot(&mut self, id: Id, spot: Spot);
}

/// What a kind of entry keeps in each lane.
pub trait Columns {
    /// Lanes lie in the order of their keys, and then of their entries' serials.
    type Key: Copy + Ord + Default;
    type Row;
    const VACANT: Self;

    fn get(&self, lane: usize) -> Self::Row;
    fn set(&mut self, lane: usize, row: Self::Row);
    /// If new keys are not usually the greatest: a number that tells apart those in common use.
    fn class(_key: Self::Key) -> Option<usize> {
        None
    }

    /// Called when a lane ceases to be live.
    fn vacate(&mut self, _lane: usize) {}
}

/// The masks lie apart, or the compiler would change them in vector registers, which is slower.
#[repr(C)]
pub struct Block<C: Columns> {
    pub columns: C,
    /// Lanes that hold an entry; the others are gaps.
    pub live: u64,
    /// How many lanes are live.
    count: u32,
    /// Its number in the table of blocks, which it keeps for life.
    pub(super) home: u32,
    /// Live lanes that are not paused.
    pub active: u64,
    /// Its line in the directory when that was last looked up; in a spare block, the next one's home.
    pub(super) number: Cell<u32>,
    /// Live lanes that a walk must treat specially. Each user says how.
    pub marked: u64,
    /// These two mean nothing in the gaps.
    pub ids: [Id; LANES],
    pub keys: [C::Key; LANES],
}

/// What a new lane holds.
pub struct Lane<C: Columns> {
    pub id: Id,
    pub key: C::Key,
    pub row: C::Row,
    pub active: bool,
}

#[inline]
fn assign(mask: &mut u64, lane: usize, value: bool) {
    *mask = *mask & !(1 << lane) | u64::from(value) << lane;
}

impl<C: Columns> Block<C> {
    pub(super) fn new(home: u32) -> Self {
        let (ids, keys) = ([NONE; LANES], [C::Key::default(); LANES]);
        Self {
            columns: C::VACANT,
            live: 0,
            active: 0,
            marked: 0,
            count: 0,
            home,
            number: Cell::new(0),
            ids,
            keys,
        }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count as usize
    }

    #[inline(always)]
    pub(super) fn spot(&self, lane: usize) -> Spot {
        Spot(self.home * LANES as u32 + lane as u32)
    }

    /// The lane after the last live one.
    #[inline]
    pub(super) fn end(&self) -> usize {
        LANES - self.live.leading_zeros() as usize
    }

    /// The lanes that a plain walk calls.
    #[inline]
    pub fn runnable(&self) -> u64 {
        self.active & !self.marked
    }

    #[inline]
    pub fn is_active(&self, lane: usize) -> bool {
        self.active >> lane & 1 != 0
    }

    #[inline]
    pub fn is_marked(&self, lane: usize) -> bool {
        self.marked >> lane & 1 != 0
    }

    #[inline]
    pub fn set_active(&mut self, lane: usize, active: bool) {
        assign(&mut self.active, lane, active);
    }

    #[inline]
    pub fn set_marked(&mut self, lane: usize, marked: bool) {
        assign(&mut self.marked, lane, marked);
    }

    /// The lane after the last live one whose key is at most `key`.
    #[inline]
    pub(super) fn upper_bound(&self, key: C::Key) -> usize {
        let mut end = self.end();
        while end > 0 && (self.live >> (end - 1) & 1 == 0 || self.keys[end - 1] > key) {
            end -= 1;
        }
        end
    }

    /// The lane after the last live one whose key is below `key`.
    #[inline]
    pub(super) fn lower_bound(&self, key: C::Key) -> usize {
        // It halves the lanes, and lets each gap stand for the next live lane.
        let is_below = |lane: usize| {
            let rest = self.live >> lane;
            (rest != 0) & (self.keys[(lane + rest.trailing_zeros() as usize) % LANES] < key)
        };
        let below = [32, 16, 8, 4, 2, 1]
            .iter()
            .fold(0, |at, half| at + half * usize::from(is_below(at + half - 1)));
        below + usize::from(is_below(below))
    }

    /// The free lane behind the last live one, if there is one and `key` belongs there.
    #[inline(always)]
    pub(super) fn end_for(&self, key: C::Key) -> Option<usize> {
        let last = self.live.checked_ilog2()? as usize;
        (last < LANES - 1 && self.keys[last] <= key).then_some(last + 1)
    }

    #[inline(always)]
    pub(super) fn put(&mut self, lane: usize, content: Lane<C>) {
        self.columns.set(lane, content.row);
        (self.ids[lane], self.keys[lane]) = (content.id, content.key);
        self.live |= 1 << lane;
        self.active |= u64::from(content.active) << lane;
        self.count += 1;
    }

    #[inline(always)]
    pub(super) fn clear(&mut self, lane: usize) {
        self.columns.vacate(lane);

        for mask in [&mut self.live, &mut self.active, &mut self.marked] {
            *mask &= !(1 << lane);
        }
        self.count -= 1;
    }

    /// Returns what the lane held, and whether it was marked.
    #[inline(always)]
    fn take(&mut self, lane: usize) -> (Lane<C>, bool) {
        let lane = lane % LANES;
        let (id, key, row) = (self.ids[lane], self.keys[lane], self.columns.get(lane));
        let taken = (Lane { id, key, row, active: self.is_active(lane) }, self.is_marked(lane));
        self.clear(lane);
        taken
    }

    #[inline(always)]
    fn place(&mut self, lane: usize, (content, marked): (Lane<C>, bool), owners: &mut impl Owners) {
        let lane = lane % LANES;
        owners.set_spot(content.id, self.spot(lane));
        self.put(lane, content);
        self.marked |= u64::from(marked) << lane;
    }

    #[inline(always)]
    fn shift(&mut self, from: usize, to: usize, owners: &mut impl Owners) {
        let taken = self.take(from);
        self.place(to, taken, owners);
    }

    /// How many lanes lie between `at` and the nearest gap below it, and the nearest above; `LANES`
    /// where there is none.
    pub(super) fn ways_to_gaps(&self, at: usize) -> (usize, usize) {
        let (below, above) = (!self.live & !lanes_from(at), !self.live & lanes_from(at));
        (
            below.checked_ilog2().map_or(LANES, |gap| at - 1 - gap as usize),
            if above == 0 { LANES } else { above.trailing_zeros() as usize - at },
        )
    }

    /// Frees a lane between `at - 1` and `at` by moving lanes into the nearest gap, and returns it.
    /// The block must have a gap.
    #[inline(never)]
    pub(super) fn open(&mut self, at: usize, owners: &mut impl Owners) -> usize {
        let (down, up) = self.ways_to_gaps(at);
        let (mut gap, freed) = if up <= down { (at + up, at) } else { (at - 1 - down, at - 1) };
        while gap != freed {
            let from = if gap > freed { gap - 1 } else { gap + 1 };
            self.shift(from, gap, owners);
            gap = from;
        }
        freed
    }

    /// Closes the gaps.
    #[inline(never)]
    pub(super) fn pack(&mut self, owners: &mut impl Owners) {
        let mut to = self.live.trailing_ones() as usize;
        let mut rest = self.live & lanes_from(to);
        while rest != 0 {
            self.shift(rest.trailing_zeros() as usize, to, owners);
            (rest, to) = (rest & (rest - 1), to + 1);
        }
    }

    /// Appends the live lanes of `other` from lane `first` on, as far as they fit.
    #[inline(never)]
    pub(super) fn draw_from(&mut self, other: &mut Self, first: usize, owners: &mut impl Owners) {
        let (mut rest, mut to) = (other.live & lanes_from(first), self.end());
        while rest != 0 && to < LANES {
            self.place(to, other.take(rest.trailing_zeros() as usize), owners);
            (rest, to) = (rest & (rest - 1), to + 1);
        }
    }
}
