//! Sixty-four lanes in columns, with a bit for each in three masks.

use super::{Boxed, Id, NONE};

pub const LANES: usize = 64;

/// The mask of `lane` and all above it; `lane` may be `LANES`.
#[inline]
pub fn lanes_from(lane: usize) -> u64 {
    u64::MAX.checked_shl(lane as u32).unwrap_or(0)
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

#[repr(C)]
pub struct Block<C: Columns> {
    pub columns: C,
    /// Lanes that hold an entry; the others are gaps.
    pub live: u64,
    /// Live lanes that are not paused.
    pub active: u64,
    /// Live lanes that a walk must treat specially. Each user says how.
    pub marked: u64,
    /// How many lanes are live.
    count: usize,
    pub(super) next_spare: Option<Boxed<Self>>,
    /// `NONE` in the gaps.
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
    pub(super) fn new() -> Self {
        let (ids, keys) = ([NONE; LANES], [C::Key::default(); LANES]);
        Self {
            columns: C::VACANT,
            live: 0,
            active: 0,
            marked: 0,
            count: 0,
            next_spare: None,
            ids,
            keys,
        }
    }

    pub fn count(&self) -> usize {
        self.count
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

    /// The lane that holds `id`, which must be here.
    #[inline]
    pub(super) fn lane_of(&self, id: Id) -> usize {
        // A sum over all lanes, with no early exit, compiles to a few vector instructions.
        let lane: u32 = self.ids.iter().zip(0..).map(|(&at, n)| if at == id { n } else { 0 }).sum();
        assert!(self.ids[lane as usize % LANES] == id, "the entry is in this block");
        lane as usize % LANES
    }

    /// The lane after the last live one whose key is at most `key`.
    #[inline]
    pub(super) fn upper_bound(&self, key: C::Key) -> usize {
        let mut end = self.end();
        while end > 0 && (self.ids[end - 1] == NONE || self.keys[end - 1] > key) {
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
        self.ids[lane] = NONE;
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
    fn place(&mut self, lane: usize, (content, marked): (Lane<C>, bool)) {
        self.put(lane % LANES, content);
        self.marked |= u64::from(marked) << (lane % LANES);
    }

    #[inline(always)]
    fn shift(&mut self, from: usize, to: usize) {
        let taken = self.take(from);
        self.place(to, taken);
    }

    /// Frees a lane between `at - 1` and `at` by moving lanes into a gap, and returns it. The
    /// block must have a gap.
    pub(super) fn open(&mut self, at: usize) -> usize {
        let above = !self.live & lanes_from(at);
        if above != 0 {
            (at..above.trailing_zeros() as usize).rev().for_each(|lane| self.shift(lane, lane + 1));
            return at;
        }
        let gap = LANES - 1 - (!self.live).leading_zeros() as usize;
        (gap + 1..at).for_each(|lane| self.shift(lane, lane - 1));
        at - 1
    }

    /// Closes the gaps.
    pub(super) fn pack(&mut self) {
        let mut to = self.live.trailing_ones() as usize;
        let mut rest = self.live & lanes_from(to);
        while rest != 0 {
            self.shift(rest.trailing_zeros() as usize, to);
            (rest, to) = (rest & (rest - 1), to + 1);
        }
    }

    /// Appends the live lanes of `other` from lane `first` on, as far as they fit.
    pub(super) fn draw_from(&mut self, other: &mut Self, first: usize) {
        let (mut rest, mut to) = (other.live & lanes_from(first), self.end());
        while rest != 0 && to < LANES {
            self.place(to, other.take(rest.trailing_zeros() as usize));
            (rest, to) = (rest & (rest - 1), to + 1);
        }
    }
}
