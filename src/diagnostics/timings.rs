//! Calls, total time and worst time for each callback.

use crate::handle::Kind;
use crate::registry::Description;
use crate::store::{self, Heap, Table, Vec, hash_bytes, reserve_table};
use crate::text::Name;
use std::cmp::Reverse;
use std::time::Duration;

const MOST_ROWS: usize = 65_536;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key {
    pub kind: Kind,
    pub function: usize,
    pub name: Name,
    pub target_name: Name,
}

#[derive(Clone, Copy)]
pub struct Row {
    pub key: Key,
    pub calls: u64,
    pub total: Duration,
    pub worst: Duration,
}

pub struct Timings {
    rows: Vec<Row>,
    /// Places in `rows`.
    index: Table<usize>,
    /// Calls for which no row could be made: a tick does not fail for memory.
    pub unrecorded: u64,
}

impl Key {
    fn hash(&self) -> u64 {
        let names = [&self.name, &self.target_name];
        names
            .iter()
            .fold(self.function as u64, |hash, name| hash_bytes(hash, name.as_str().as_bytes()))
    }
}

impl Timings {
    pub fn new(heap: Heap) -> Self {
        Self { rows: Vec::new_in(heap), index: Table::new_in(heap), unrecorded: 0 }
    }

    pub fn clear(&mut self) {
        *self = Self::new(*self.rows.allocator());
    }

    pub fn row(&self, place: usize) -> Option<Row> {
        self.rows.get(place).copied()
    }

    fn place_of(&mut self, key: Key) -> Option<usize> {
        if let Some(&place) = self.index.find(key.hash(), |&place| self.rows[place].key == key) {
            return Some(place);
        }
        let place = Some(self.rows.len()).filter(|&len| len < MOST_ROWS)?;
        store::reserve(&mut self.rows, 1).ok()?;
        reserve_table(&mut self.index, 1, |&place| self.rows[place].key.hash()).ok()?;
        self.rows.push(Row { key, calls: 0, total: Duration::ZERO, worst: Duration::ZERO });
        self.add_to_index(place);
        Some(place)
    }

    fn add_to_index(&mut self, place: usize) {
        let hash = |&place: &usize| self.rows[place].key.hash();
        store::add_to_table(&mut self.index, place, hash);
    }

    pub fn record(&mut self, about: &Description, took: Duration) {
        let &Description { kind, code: function, name, target_name, .. } = about;
        let Some(place) = self.place_of(Key { kind, function, name, target_name }) else {
            self.unrecorded += 1;
            return;
        };
        let row = &mut self.rows[place];
        (row.calls, row.total, row.worst) = (row.calls + 1, row.total + took, row.worst.max(took));
    }

    /// Puts the greatest total first.
    pub fn sort(&mut self) {
        self.rows.sort_unstable_by_key(|row| Reverse(row.total));
        self.index.clear();
        (0..self.rows.len()).for_each(|place| self.add_to_index(place));
    }
}
