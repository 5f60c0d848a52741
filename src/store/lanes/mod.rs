//! Entries in walk order: a sorted directory of blocks.
//!
//! A walk goes by `Pos`, through the directory. An entry goes straight to its lane by its `Spot`.

mod edit;
mod spares;
#[cfg(test)]
mod tests;

pub use edit::Opening;

use super::{Array, Block, Columns, Heap, Id, LANES, NONE, Owners, Pages, Spot, lanes_from};

const CLASSES: usize = 64;

/// A lane's place in the order. Any insertion or removal may change it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pos(usize);

impl Pos {
    pub const START: Self = Self(0);
    /// Beyond every lane.
    pub const END: Self = Self(usize::MAX);

    #[inline]
    pub fn new(block: usize, lane: usize) -> Self {
        Self(block * LANES + lane)
    }

    #[inline]
    pub fn block(self) -> usize {
        self.0 / LANES
    }

    #[inline]
    pub fn lane(self) -> usize {
        self.0 % LANES
    }

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// A line in the directory, for a block that is not empty.
struct Shelf<C: Columns> {
    home: u32,
    /// No lane here sorts before these, and every earlier block's lanes do. Unused on the first.
    key: C::Key,
    serial: u64,
}

/// The blocks from some line of the directory to its end.
pub struct Stretch<'a, C: Columns> {
    shelves: &'a [Shelf<C>],
    blocks: &'a mut Pages<Block<C>>,
}

impl<C: Columns> Stretch<'_, C> {
    #[inline(always)]
    pub fn get_mut(&mut self, number: usize) -> Option<&mut Block<C>> {
        self.blocks.get_mut(self.shelves.get(number)?.home as usize)
    }
}

/// Either way of naming a lane.
pub trait Address: Copy {
    fn split<C: Columns>(self, lanes: &Lanes<C>) -> (usize, usize);
}

impl Address for Pos {
    #[inline(always)]
    fn split<C: Columns>(self, lanes: &Lanes<C>) -> (usize, usize) {
        (lanes.shelves[self.block()].home as usize, self.lane())
    }
}

impl Address for Spot {
    #[inline(always)]
    fn split<C: Columns>(self, _: &Lanes<C>) -> (usize, usize) {
        (self.home(), self.lane())
    }
}

pub struct Lanes<C: Columns> {
    shelves: Array<Shelf<C>>,
    /// By their homes.
    blocks: Pages<Block<C>>,
    /// The home of the first spare block.
    spare: u32,
    spares: usize,
    /// Up to this many lanes, blocks are merged rather than allocated.
    reserved: usize,
    len: usize,
    /// For each class of key, the block to which one was last added.
    recent: [u32; CLASSES],
    /// The block at which compaction goes on.
    sweep: Option<usize>,
    /// Blocks that removals have emptied or merged since the last tick.
    merges: usize,
    /// False only if no lane is marked.
    any_marked: bool,
}

impl<C: Columns> Lanes<C> {
    pub const fn new(heap: Heap) -> Self {
        let shelves = Array::new(heap);
        Self {
            shelves,
            blocks: Pages::new(heap),
            spare: NONE,
            spares: 0,
            reserved: 0,
            len: 0,
            recent: [0; CLASSES],
            sweep: None,
            merges: 0,
            any_marked: false,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn stretch(&mut self, first: usize) -> Stretch<'_, C> {
        Stretch { shelves: self.shelves.get(first..).unwrap_or_default(), blocks: &mut self.blocks }
    }

    /// The block on this line of the directory.
    #[inline(always)]
    fn nth(&self, number: usize) -> Option<&Block<C>> {
        self.blocks.get(self.shelves.get(number)?.home as usize)
    }

    #[inline(always)]
    pub fn block(&self, at: impl Address) -> &Block<C> {
        &self.blocks[at.split(self).0]
    }

    #[inline(always)]
    pub fn block_mut(&mut self, at: impl Address) -> &mut Block<C> {
        let (home, _) = at.split(self);
        &mut self.blocks[home]
    }

    #[inline]
    pub fn id(&self, at: Pos) -> Id {
        self.block(at).ids[at.lane()]
    }

    #[inline]
    pub fn key(&self, at: impl Address) -> C::Key {
        self.block(at).keys[at.split(self).1]
    }

    #[inline]
    pub fn row(&self, at: impl Address) -> C::Row {
        self.block(at).columns.get(at.split(self).1)
    }

    #[inline]
    pub fn spot(&self, at: Pos) -> Spot {
        self.block(at).spot(at.lane())
    }

    pub fn last(&self) -> Option<Pos> {
        let number = self.shelves.len().checked_sub(1)?;
        Some(Pos::new(number, self.nth(number)?.end() - 1))
    }

    /// The block in which this key and serial belong.
    #[inline(always)]
    fn shelf_for(&self, key: C::Key, serial: u64) -> usize {
        let later = self.shelves.get(1..).unwrap_or_default();
        // By key alone first, which needs no branch and is nearly always enough.
        let (mut end, mut unknown) = (0, later.len() + 1);
        while unknown > 1 {
            let half = unknown / 2;
            end =
                std::hint::select_unpredictable(later[end + half - 1].key <= key, end + half, end);
            unknown -= half;
        }
        match later[..end].last() {
            Some(shelf) if (shelf.key == key) & (shelf.serial > serial) => {
                Self::search_run(&later[..end], key, serial)
            }
            _ => end,
        }
    }

    #[inline(never)]
    fn search_run(shelves: &[Shelf<C>], key: C::Key, serial: u64) -> usize {
        shelves.partition_point(|shelf| (shelf.key < key) | (shelf.serial <= serial))
    }

    /// The place in the order of the lane at `spot`, whose entry has this serial.
    #[inline(never)]
    pub fn pos(&self, spot: Spot, serial: u64) -> Pos {
        let block = self.block(spot);
        let known = self.shelves.get(block.number.get() as usize);
        if known.is_none_or(|shelf| shelf.home != block.home) {
            block.number.set(self.shelf_for(block.keys[spot.lane()], serial) as u32);
        }
        Pos::new(block.number.get() as usize, spot.lane())
    }

    /// The first lane from `from` on that is in the mask which `select` picks.
    #[inline]
    pub fn first_of(&self, from: Pos, select: impl Fn(&Block<C>) -> u64) -> Option<Pos> {
        self.scan(from, Pos::END.block(), select)
            .map(|(number, mask)| Pos::new(number, mask.trailing_zeros() as usize))
    }

    #[inline(always)]
    fn scan(
        &self,
        from: Pos,
        last: usize,
        mut select: impl FnMut(&Block<C>) -> u64,
    ) -> Option<(usize, u64)> {
        let mut allowed = lanes_from(from.lane());
        for number in from.block()..last + 1 {
            let mask = select(self.nth(number)?) & allowed;
            if mask != 0 {
                return Some((number, mask));
            }
            allowed = u64::MAX;
        }
        None
    }

    /// As `first_of`, but gives the block's number, the whole mask and the block.
    #[inline(always)]
    pub fn seek(
        &mut self,
        from: Pos,
        select: impl FnMut(&Block<C>) -> u64,
    ) -> Option<(usize, u64, &mut Block<C>)> {
        self.seek_until(from, Pos::END.block(), select)
    }

    /// As `seek`, looking no further than the block `last`.
    #[inline(always)]
    pub fn seek_until(
        &mut self,
        from: Pos,
        last: usize,
        select: impl FnMut(&Block<C>) -> u64,
    ) -> Option<(usize, u64, &mut Block<C>)> {
        let (number, mask) = self.scan(from, last, select)?;
        let block = self.blocks.get_mut(self.shelves.get(number)?.home as usize)?;
        Some((number, mask, block))
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block<C>> {
        self.shelves.iter().map(|shelf| &self.blocks[shelf.home as usize])
    }

    /// The first live lane from `from` on.
    #[inline]
    pub fn first_from(&self, from: Pos) -> Option<Pos> {
        self.first_of(from, |block| block.live)
    }

    /// The first lane whose key is at least `key`.
    pub fn first_with(&self, key: C::Key) -> Option<Pos> {
        let number = self.shelf_for(key, 0);
        self.first_from(Pos::new(number, self.nth(number)?.lower_bound(key)))
    }

    /// As `first_with`, for a walk that was last at `near` and wants the lane after.
    #[inline]
    pub fn resume(&self, key: C::Key, near: Pos) -> Option<Pos> {
        let last_passed = self.nth(near.block()).and_then(|block| {
            let lane = (block.live & !lanes_from(near.lane() + 1)).checked_ilog2()?;
            Some(block.keys[lane as usize])
        });
        if last_passed.is_some_and(|passed| passed < key) {
            let next = self.first_from(near.next())?;
            if self.key(next) >= key {
                return Some(next);
            }
        }
        self.first_with(key)
    }

    /// The live lanes, in order.
    pub fn positions(&self) -> impl Iterator<Item = Pos> {
        std::iter::successors(self.first_from(Pos::START), |at| self.first_from(at.next()))
    }

    pub fn set_marked(&mut self, at: impl Address, marked: bool) {
        let (home, lane) = at.split(self);
        self.blocks[home].set_marked(lane, marked);
        self.any_marked |= marked;
    }

    /// The first marked lane.
    #[inline]
    pub fn first_marked(&mut self) -> Option<Pos> {
        let first = self.any_marked.then(|| self.first_of(Pos::START, |block| block.marked))?;
        self.any_marked = first.is_some();
        first
    }

    #[inline]
    pub fn clear_marks(&mut self) {
        if std::mem::take(&mut self.any_marked) {
            self.shelves.iter().for_each(|shelf| self.blocks[shelf.home as usize].marked = 0);
        }
    }

    /// Panics unless the lanes are in order and both the directory and its spot lead to each.
    pub fn check(&self, owners: &impl Owners) {
        for block in self.blocks() {
            assert!(block.live != 0 && (block.active | block.marked) & !block.live == 0);
            assert_eq!(block.count(), block.live.count_ones() as usize);
            assert!(self.any_marked || block.marked == 0);
        }
        let order = |at| (self.key(at), owners.serial(self.id(at)));
        assert!(self.positions().map(order).is_sorted_by(|a, b| a < b));
        assert!(self.positions().all(|at| self.shelf_for(order(at).0, order(at).1) == at.block()));
        assert!(self.positions().all(|at| owners.spot(self.id(at)) == self.spot(at)));
        assert_eq!(self.positions().count(), self.len);
    }
}
