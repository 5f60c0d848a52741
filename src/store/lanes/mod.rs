//! Entries in walk order: a sorted directory of blocks.
//!
//! An entry is found by its key and serial, so moving a lane touches nothing outside its block.

mod edit;
mod spares;
#[cfg(test)]
mod tests;

use super::{Array, Block, Boxed, Columns, Heap, Id, LANES, lanes_from};

const CLASSES: usize = 64;

/// A lane's place. Any insertion or removal may change it.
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

/// A block, which is never empty, and its line in the directory.
pub struct Shelf<C: Columns> {
    pub block: Boxed<Block<C>>,
    /// No lane here sorts before these, and every earlier block's lanes do. Unused on the first.
    key: C::Key,
    serial: u64,
}

pub struct Lanes<C: Columns> {
    shelves: Array<Shelf<C>>,
    spare: Option<Boxed<Block<C>>>,
    spares: usize,
    len: usize,
    /// Where the entry asked for next is likely to be.
    hint: Pos,
    /// For each class of key, the block to which one was last added.
    recent: [u32; CLASSES],
    /// The block at which compaction goes on.
    sweep: Option<usize>,
    /// False only if no lane is marked.
    any_marked: bool,
}

impl<C: Columns> Lanes<C> {
    pub const fn new(heap: Heap) -> Self {
        let shelves = Array::new(heap);
        Self {
            shelves,
            spare: None,
            spares: 0,
            len: 0,
            hint: Pos::START,
            recent: [0; CLASSES],
            sweep: None,
            any_marked: false,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn shelves(&mut self) -> &mut [Shelf<C>] {
        &mut self.shelves
    }

    #[inline]
    pub fn block(&self, at: Pos) -> &Block<C> {
        &self.shelves[at.block()].block
    }

    #[inline]
    pub fn block_mut(&mut self, at: Pos) -> &mut Block<C> {
        &mut self.shelves[at.block()].block
    }

    pub fn id(&self, at: Pos) -> Id {
        self.block(at).ids[at.lane()]
    }

    pub fn key(&self, at: Pos) -> C::Key {
        self.block(at).keys[at.lane()]
    }

    pub fn row(&self, at: Pos) -> C::Row {
        self.block(at).columns.get(at.lane())
    }

    pub fn last(&self) -> Option<Pos> {
        Some(Pos::new(self.shelves.len().checked_sub(1)?, self.shelves.last()?.block.end() - 1))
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

    /// Finds an entry that is here.
    #[inline(always)]
    pub fn find(&self, id: Id, key: C::Key, serial: u64) -> Pos {
        let near = self.shelves.get(self.hint.block());
        if near.is_some_and(|shelf| shelf.block.ids[self.hint.lane()] == id) {
            return self.hint;
        }
        let block = self.shelf_for(key, serial);
        Pos::new(block, self.shelves[block].block.lane_of(id))
    }

    /// Finds an entry that is here, without its key, by looking everywhere.
    #[cold]
    pub fn search(&self, id: Id) -> Pos {
        self.positions().find(|&at| self.id(at) == id).expect("the entry is here")
    }

    /// Says where `find` should look first.
    #[inline]
    pub fn expect(&mut self, at: Pos) {
        self.hint = at;
    }

    /// The first lane from `from` on that is in the mask which `select` picks.
    #[inline]
    pub fn first_of(&self, from: Pos, select: impl Fn(&Block<C>) -> u64) -> Option<Pos> {
        let mut allowed = lanes_from(from.lane());
        for (block, shelf) in self.shelves.iter().enumerate().skip(from.block()) {
            let mask = select(&shelf.block) & allowed;
            if mask != 0 {
                return Some(Pos::new(block, mask.trailing_zeros() as usize));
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
        mut select: impl FnMut(&Block<C>) -> u64,
    ) -> Option<(usize, u64, &mut Block<C>)> {
        let mut allowed = lanes_from(from.lane());
        for (shelf, number) in
            self.shelves.get_mut(from.block()..)?.iter_mut().zip(from.block()..last + 1)
        {
            let mask = select(&shelf.block) & allowed;
            if mask != 0 {
                return Some((number, mask, &mut shelf.block));
            }
            allowed = u64::MAX;
        }
        None
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block<C>> {
        self.shelves.iter().map(|shelf| &*shelf.block)
    }

    /// The first live lane from `from` on.
    #[inline]
    pub fn first_from(&self, from: Pos) -> Option<Pos> {
        self.first_of(from, |block| block.live)
    }

    /// The first lane whose key is at least `key`.
    pub fn first_with(&self, key: C::Key) -> Option<Pos> {
        let number = self.shelf_for(key, 0);
        self.first_from(Pos::new(number, self.shelves.get(number)?.block.lower_bound(key)))
    }

    /// The live lanes, in order.
    pub fn positions(&self) -> impl Iterator<Item = Pos> {
        std::iter::successors(self.first_from(Pos::START), |at| self.first_from(at.next()))
    }

    pub fn set_marked(&mut self, at: Pos, marked: bool) {
        self.block_mut(at).set_marked(at.lane(), marked);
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
            self.shelves.iter_mut().for_each(|shelf| shelf.block.marked = 0);
        }
    }

    /// Panics unless the lanes are in order and the directory leads to each.
    pub fn check(&self, serial_of: impl Fn(Id) -> u64) {
        for Shelf { block, .. } in self.shelves.iter() {
            assert!(block.live != 0 && (block.active | block.marked) & !block.live == 0);
            assert_eq!(block.count(), block.live.count_ones() as usize);
            assert!(self.any_marked || block.marked == 0);
            assert_eq!(block.ids.iter().filter(|&&id| id != super::NONE).count(), block.count());
        }
        let order = |at| (self.key(at), serial_of(self.id(at)));
        assert!(self.positions().map(order).is_sorted_by(|a, b| a < b));
        assert!(self.positions().all(|at| self.shelf_for(order(at).0, order(at).1) == at.block()));
        assert_eq!(self.positions().count(), self.len);
    }
}
