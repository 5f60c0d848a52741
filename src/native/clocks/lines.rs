//! The time lines of the clocks that have no parent.
//!
//! Such a clock rounds `dt` times its scale in each tick, so its reading cannot be worked out
//! later. But all with one scale advance alike, so a tick costs one sum for each scale in use.

use super::clock::{Line, Reading};
use crate::error::Result;
use crate::native::links::PairingHeap;
use crate::native::time::{self, NEVER};
use crate::store::{self, Heap, Id, Slab, Table, Vec, hash_word};

pub struct Lines {
    pub slab: Slab<Line>,
    pub list: Vec<Id<Line>>,
    by_scale: Table<Id<Line>>,
}

fn hash(scale: f64) -> u64 {
    hash_word(scale.to_bits())
}

impl Lines {
    pub fn new(heap: Heap) -> Self {
        Self { slab: Slab::new(heap), list: Vec::new_in(heap), by_scale: Table::new_in(heap) }
    }

    /// Makes room for this many clocks to have a line each, so that `join` never needs memory.
    pub fn reserve(&mut self, clocks: usize) -> Result<()> {
        let len = self.list.len();
        self.slab.reserve_total(clocks)?;
        store::reserve(&mut self.list, clocks.saturating_sub(len))?;
        // A table that is at most half full clears its tombstones in place.
        let extra = (2 * clocks).saturating_sub(len);
        store::reserve_table(&mut self.by_scale, extra, |&id| hash(self.slab[id].scale))
    }

    pub fn clear(&mut self) {
        self.slab.clear();
        self.list.clear();
        self.by_scale.clear();
    }

    pub fn trim(&mut self, clocks: usize, budget: &mut usize) {
        self.slab.trim(clocks, budget);
        store::trim(&mut self.list, clocks);
        store::trim_table(&mut self.by_scale, 2 * clocks, |&id| hash(self.slab[id].scale));
    }

    /// Adds a clock to a line with this scale.
    pub fn join(&mut self, scale: f64) -> Id<Line> {
        // An old line takes no new clocks, or a series of them could run it past any limit.
        let fits =
            |line: &Line| line.scale.to_bits() == scale.to_bits() && line.now.time < NEVER / 2;
        let found = self.by_scale.find(hash(scale), |&id| fits(&self.slab[id])).copied();
        let id = found.unwrap_or_else(|| self.add(scale));
        self.slab[id].clocks += 1;
        id
    }

    fn add(&mut self, scale: f64) -> Id<Line> {
        let (id, _) = self.slab.insert(Line {
            scale,
            now: Reading::default(),
            time_before: 0,
            alarms: [PairingHeap::EMPTY; 3],
            clocks: 0,
            position: self.list.len() as u32,
        });
        self.list.push(id);
        store::add_to_table(&mut self.by_scale, id, |&id| hash(self.slab[id].scale));
        id
    }

    pub fn leave(&mut self, id: Id<Line>) {
        let line = &mut self.slab[id];
        line.clocks -= 1;
        let Line { clocks: 0, scale, position, .. } = *line else { return };
        if let Ok(found) = self.by_scale.find_entry(hash(scale), |&other| other == id) {
            found.remove();
        }
        self.list.swap_remove(position as usize);
        if let Some(&moved) = self.list.get(position as usize) {
            self.slab[moved].position = position;
        }
        self.slab.remove(id);
    }

    #[inline]
    pub fn advance(&mut self, dt: f64) {
        for &id in &self.list {
            let line = &mut self.slab[id];
            let advance = time::round_to_units(time::product(dt, line.scale));
            line.time_before = line.now.time;
            line.now.time = line.now.time.saturating_add(advance);
            line.now.ticks += 1;
        }
    }

    /// Undoes `advance`.
    pub fn take_back(&mut self) {
        for &id in &self.list {
            let line = &mut self.slab[id];
            line.now = Reading { time: line.time_before, ticks: line.now.ticks - 1 };
        }
    }
}
