//! Adding, removing and compacting lanes.
//!
//! Removal leaves a gap. A block that has got sparse merges with a sparse neighbour, and `compact`
//! closes the other gaps a little on each tick, so no call ever moves everything.

use super::{CLASSES, Lanes, Pos, Shelf};
use crate::store::{Block, Columns, LANES, Lane, Owners, Spot};

/// Neighbours merge when together they hold no more than this.
const MERGE: usize = LANES * 3 / 4;
/// So many lanes with one key are a run, to which more are likely to be added.
const RUN: usize = 8;

/// A free lane that is in the right place for some key.
pub struct Opening<'a, C: Columns> {
    block: &'a mut Block<C>,
    lane: usize,
    len: &'a mut usize,
    any_marked: &'a mut bool,
}

impl<C: Columns> Opening<'_, C> {
    #[inline(always)]
    pub fn mark(&mut self) {
        self.block.set_marked(self.lane, true);
        *self.any_marked = true;
    }

    /// Adds a lane with that key. Its spot is the caller's to keep.
    #[inline(always)]
    pub fn fill(self, lane: Lane<C>) -> Spot {
        *self.len += 1;
        self.block.put(self.lane, lane);
        self.block.spot(self.lane)
    }
}

impl<C: Columns> Lanes<C> {
    /// The lane behind all with this key, if that is free and can be found without a search.
    #[inline(always)]
    pub fn opening(&mut self, key: C::Key) -> Option<Opening<'_, C>> {
        let shelf = match C::class(key) {
            None => self.shelves.last()?,
            Some(class) => {
                let number = self.recent[class % CLASSES] as usize;
                let shelf = self.shelves.get(number)?;
                self.shelves.get(number + 1).is_none_or(|next| next.key > key).then_some(shelf)?
            }
        };
        let block = self.blocks.get_mut(shelf.home as usize)?;
        Some(Opening {
            lane: block.end_for(key)?,
            block,
            len: &mut self.len,
            any_marked: &mut self.any_marked,
        })
    }

    /// Adds an unmarked lane, behind all others with its key, none of which may have a higher
    /// serial. Its spot is the caller's to keep.
    #[inline(never)]
    pub fn insert(&mut self, lane: Lane<C>, serial: u64, owners: &mut impl Owners) -> Spot {
        if let Some(opening) = self.opening(lane.key) {
            return opening.fill(lane);
        }
        let at = self.make_room(lane.key, serial, owners);
        if let Some(class) = C::class(lane.key) {
            self.recent[class % CLASSES] = at.block() as u32;
        }
        let block = &mut self.blocks[self.shelves[at.block()].home as usize];
        Opening { block, lane: at.lane(), len: &mut self.len, any_marked: &mut self.any_marked }
            .fill(lane)
    }

    #[inline(never)]
    fn make_room(&mut self, key: C::Key, serial: u64, owners: &mut impl Owners) -> Pos {
        let number = self.shelf_for(key, serial);
        if self.shelves.is_empty() {
            return self.add_shelf(0, key, serial);
        }
        let block = self.block_mut(Pos::new(number, 0));
        let at = block.upper_bound(key);
        if at == LANES {
            if block.count() > MERGE {
                return self.add_shelf(number + 1, key, serial);
            }
            block.pack(owners);
            return Pos::new(number, block.end());
        }
        // More are likely to follow at the front, or behind a run: cutting there lets them be
        // appended, and leaves full blocks behind.
        let behind_run = at >= RUN && block.keys[at - RUN] == key;
        let (down, up) = block.ways_to_gaps(at);
        if down.min(up) < if behind_run { RUN } else { LANES } {
            return Pos::new(number, block.open(at, owners));
        }
        let cut = if at == 0 || behind_run { at } else { LANES / 2 };
        let (upper_key, upper_serial) = (block.keys[cut], owners.serial(block.ids[cut]));
        self.add_shelf(number + 1, upper_key, upper_serial);
        let [lower, upper] = self.pair(number);
        upper.draw_from(lower, cut, owners);
        if at <= cut {
            Pos::new(number, lower.open(at, owners))
        } else {
            Pos::new(number + 1, upper.open(at - cut, owners))
        }
    }

    fn add_shelf(&mut self, number: usize, key: C::Key, serial: u64) -> Pos {
        let home = self.pop_spare().expect("room was reserved");
        self.shelves.insert(number, Shelf { home, key, serial });
        if C::class(key).is_some() {
            self.recent.iter_mut().for_each(|recent| {
                *recent = recent.wrapping_add(u32::from(*recent >= number as u32))
            });
        }
        Pos::new(number, 0)
    }

    fn drop_shelf(&mut self, number: usize) {
        let shelf = self.shelves.remove(number);
        self.push_spare(shelf.home);
        self.merges += 1;
    }

    fn pair(&mut self, number: usize) -> [&mut Block<C>; 2] {
        self.blocks.pair([number, number + 1].map(|number| self.shelves[number].home as usize))
    }

    /// Removes the lane of the entry with this serial.
    #[inline(always)]
    pub fn remove(&mut self, spot: Spot, serial: u64, owners: &mut impl Owners) {
        self.len -= 1;
        let block = self.block_mut(spot);
        block.clear(spot.lane());
        // Only at every eighth count, since finding the neighbours takes a search.
        const { assert!(MERGE / 2 == 0b11000) };
        if block.count() & !(MERGE / 2) == 0 {
            self.merge_near(spot, serial, owners);
        }
    }

    /// The lanes in use on this line of the directory. A line that is not there counts as full.
    fn count_on(&self, number: usize) -> usize {
        self.nth(number).map_or(LANES, Block::count)
    }

    #[cold]
    #[inline(never)]
    fn merge_near(&mut self, spot: Spot, serial: u64, owners: &mut impl Owners) {
        let number = self.pos(spot, serial).block();
        let own = self.count_on(number);
        let lower = if own == 0 {
            return self.drop_shelf(number);
        } else if own + self.count_on(number.wrapping_sub(1)) <= MERGE {
            number - 1
        } else if own + self.count_on(number + 1) <= MERGE {
            number
        } else {
            return;
        };
        self.refill(lower, owners);
    }

    /// Frees a block by merging two neighbours, if any fit into one. It looks from where compaction
    /// stands, and leaves it there, so that a series of calls passes each block once.
    #[cold]
    pub(super) fn merge_any(&mut self, owners: &mut impl Owners) -> bool {
        let pairs = self.shelves.len().saturating_sub(1);
        let start = self.sweep.unwrap_or(0).min(pairs);
        let fits = |&number: &usize| self.count_on(number) + self.count_on(number + 1) <= LANES;
        let Some(number) = (start..pairs).chain(0..start).find(fits) else { return false };
        self.sweep = Some(number);
        !self.refill(number, owners)
    }

    /// Fills a block from the next one. Returns whether that one is left with anything.
    fn refill(&mut self, number: usize, owners: &mut impl Owners) -> bool {
        let [lower, upper] = self.pair(number);
        if lower.end() + upper.count() > LANES {
            lower.pack(owners);
        }
        lower.draw_from(upper, 0, owners);
        let left = upper.live != 0;
        if !left {
            self.drop_shelf(number + 1);
        }
        left
    }

    /// Does a bounded share of closing gaps, once about a sixteenth of the lanes are gaps. Returns
    /// whether there may be more to do. It rests while over a thirty-second of the lanes go in each
    /// tick, since that would undo its work.
    #[inline]
    pub fn compact(&mut self, owners: &mut impl Owners) -> bool {
        let wanted = self.sweep.is_some()
            || self.shelves.len() * LANES > self.len + self.len / 16 + 2 * LANES;
        if wanted && self.merges <= self.shelves.len() / 32 + 1 {
            self.sweep_some(owners);
        }
        self.merges = 0;
        wanted
    }

    #[inline(never)]
    fn sweep_some(&mut self, owners: &mut impl Owners) {
        let mut number = self.sweep.take().unwrap_or(0);
        for _ in 0..2 + self.shelves.len() / 32 {
            if number + 1 >= self.shelves.len() {
                return;
            }
            if self.block(Pos::new(number, 0)).live == u64::MAX {
                number += 1;
            } else if self.refill(number, owners) {
                number += 1;
                let shelf = &mut self.shelves[number];
                let block = &self.blocks[shelf.home as usize];
                let first = block.live.trailing_zeros() as usize;
                (shelf.key, shelf.serial) = (block.keys[first], owners.serial(block.ids[first]));
            }
        }
        self.sweep = Some(number);
    }
}
