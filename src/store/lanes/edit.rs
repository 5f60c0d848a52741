//! Adding, removing and compacting lanes.
//!
//! Removal leaves a gap. Sparse neighbours merge at once, and `compact` closes the other gaps a
//! little on each tick, so no call ever moves everything.

use super::{CLASSES, Lanes, Pos, Shelf};
use crate::store::{Block, Columns, Id, LANES, Lane};

/// Neighbours merge when together they hold no more than this.
const MERGE: usize = LANES * 3 / 4;

impl<C: Columns> Lanes<C> {
    /// Adds an unmarked lane for `id`, behind all others with its key, none of which may have a
    /// higher serial. `serial_of` must know every id here.
    #[inline(always)]
    pub fn insert(&mut self, lane: Lane<C>, serial: u64, serial_of: impl Fn(Id) -> u64) -> Pos {
        let class = C::class(lane.key).map(|class| class % CLASSES);
        let number =
            class.map_or(self.shelves.len().wrapping_sub(1), |class| self.recent[class] as usize);
        let ends_key =
            self.shelves.get(number.wrapping_add(1)).is_none_or(|next| next.key > lane.key);
        let at = match self.shelves.get(number).and_then(|shelf| shelf.block.end_for(lane.key)) {
            Some(end) if ends_key => Pos::new(number, end),
            _ => self.make_room(lane.key, serial, &serial_of),
        };
        if let Some(class) = class {
            self.recent[class] = at.block() as u32;
        }
        self.block_mut(at).put(at.lane(), lane);
        self.len += 1;
        self.hint = at;
        at
    }

    #[inline(never)]
    fn make_room(&mut self, key: C::Key, serial: u64, serial_of: &dyn Fn(Id) -> u64) -> Pos {
        let number = self.shelf_for(key, serial);
        let Some(shelf) = self.shelves.get_mut(number) else {
            return self.add_shelf(0, key, serial);
        };
        let block = &mut shelf.block;
        let at = block.upper_bound(key);
        if at == LANES {
            if block.count() > MERGE {
                return self.add_shelf(number + 1, key, serial);
            }
            block.pack();
            return Pos::new(number, block.end());
        }
        if block.live != u64::MAX {
            return Pos::new(number, block.open(at));
        }
        // More are likely to follow at the front, or behind a long run of one key: cutting there
        // lets them be appended, and leaves full blocks behind.
        let cut = if at == 0 || at >= 8 && block.keys[at - 8] == key { at } else { LANES / 2 };
        let (upper_key, upper_serial) = (block.keys[cut], serial_of(block.ids[cut]));
        self.add_shelf(number + 1, upper_key, upper_serial);
        let (lower, upper) = self.pair(number);
        upper.draw_from(lower, cut);
        if at <= cut {
            Pos::new(number, lower.open(at))
        } else {
            Pos::new(number + 1, upper.open(at - cut))
        }
    }

    fn add_shelf(&mut self, number: usize, key: C::Key, serial: u64) -> Pos {
        let block = self.pop_spare().expect("room was reserved");
        self.shelves.insert(number, Shelf { block, key, serial });
        if C::class(key).is_some() {
            self.recent.iter_mut().for_each(|recent| {
                *recent = recent.wrapping_add(u32::from(*recent >= number as u32))
            });
        }
        Pos::new(number, 0)
    }

    fn drop_shelf(&mut self, number: usize) {
        let shelf = self.shelves.remove(number);
        self.push_spare(shelf.block);
    }

    fn pair(&mut self, number: usize) -> (&mut Block<C>, &mut Block<C>) {
        let (lower, upper) = self.shelves.split_at_mut(number + 1);
        (&mut lower[number].block, &mut upper[0].block)
    }

    #[inline(always)]
    pub fn remove(&mut self, at: Pos) {
        self.len -= 1;
        let block = self.block_mut(at);
        block.clear(at.lane());
        if block.count() <= MERGE / 2 {
            self.merge_near(at.block());
        }
    }

    fn merge_near(&mut self, number: usize) {
        let count = |number: usize| self.shelves.get(number).map_or(LANES, |at| at.block.count());
        let own = count(number);
        let lower = if own == 0 {
            return self.drop_shelf(number);
        } else if own + count(number.wrapping_sub(1)) <= MERGE {
            number - 1
        } else if own + count(number + 1) <= MERGE {
            number
        } else {
            return;
        };
        self.refill(lower);
    }

    /// Fills a block from the next one. Returns whether that one is left with anything.
    fn refill(&mut self, number: usize) -> bool {
        let (lower, upper) = self.pair(number);
        lower.pack();
        lower.draw_from(upper, 0);
        let left = upper.live != 0;
        if !left {
            self.drop_shelf(number + 1);
        }
        left
    }

    /// Does a bounded share of closing gaps, once about a sixteenth of the lanes are gaps. Returns
    /// whether there may be more to do.
    #[inline]
    pub fn compact(&mut self, serial_of: impl Fn(Id) -> u64) -> bool {
        let wanted = self.sweep.is_some()
            || self.shelves.len() * LANES > self.len + self.len / 16 + 2 * LANES;
        if wanted {
            self.sweep_some(&serial_of);
        }
        wanted
    }

    fn sweep_some(&mut self, serial_of: &dyn Fn(Id) -> u64) {
        let mut number = self.sweep.take().unwrap_or(0);
        for _ in 0..2 + self.shelves.len() / 32 {
            if number + 1 >= self.shelves.len() {
                return;
            }
            if self.shelves[number].block.live == u64::MAX {
                number += 1;
            } else if self.refill(number) {
                number += 1;
                let shelf = &mut self.shelves[number];
                let first = shelf.block.live.trailing_zeros() as usize;
                (shelf.key, shelf.serial) =
                    (shelf.block.keys[first], serial_of(shelf.block.ids[first]));
            }
        }
        self.sweep = Some(number);
    }
}
