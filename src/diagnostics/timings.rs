//! Calls, total time and worst time for each callback.

use super::{Description, Name};
use crate::driver::Turn;
use crate::state::Kind;
use crate::store::{Array, Heap, Id, Index, hash_bytes, hash_word};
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
    rows: Array<Row>,
    index: Index,
    /// Calls for which no row could be made: a tick does not fail for memory.
    pub unrecorded: u64,
}

impl Key {
    fn hash(&self) -> u32 {
        let names = [&self.name, &self.target_name];
        names.iter().fold(hash_word(self.function as u64), |hash, name| {
            hash_bytes(hash, name.as_str().as_bytes())
        })
    }
}

impl Timings {
    pub const fn new(heap: Heap) -> Self {
        Self { rows: Array::new(heap), index: Index::new(heap), unrecorded: 0 }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.rows.heap());
    }

    fn row_for(&mut self, key: Key) -> Option<&mut Row> {
        let hash = key.hash();
        let known = self.index.find(hash, |row| self.rows[row as usize].key == key);
        if known.is_none() {
            (self.rows.len() < MOST_ROWS).then_some(())?;
            self.rows.reserve(1).ok()?;
            self.index.reserve(1, |row| self.rows[row as usize].key.hash()).ok()?;
            self.index.insert(hash, self.rows.len() as Id);
            self.rows.push(Row { key, calls: 0, total: Duration::ZERO, worst: Duration::ZERO });
        }
        let row = known.map_or(self.rows.len() - 1, |row| row as usize);
        Some(&mut self.rows[row])
    }

    pub fn record(&mut self, about: &Description, took: Duration) {
        match self.row_for(Key {
            kind: about.kind,
            function: about.code,
            name: about.name,
            target_name: about.target_name,
        }) {
            Some(row) => {
                (row.calls, row.total, row.worst) =
                    (row.calls + 1, row.total + took, row.worst.max(took))
            }
            None => self.unrecorded += 1,
        }
    }

    fn sort(&mut self) {
        self.rows.sort_unstable_by_key(|row| Reverse(row.total));
        self.index.clear();
        for (row, number) in self.rows.iter().zip(0..) {
            self.index.insert(row.key.hash(), number);
        }
    }
}

/// Has `visit`, which is host code, see each row, greatest total first.
pub fn visit_timings(turn: &mut Turn, mut visit: impl FnMut(&Row)) {
    turn.core().diagnostics.timings.sort();
    for number in 0.. {
        let Some(&row) = turn.core().diagnostics.timings.rows.get(number) else { break };
        turn.host(|| visit(&row));
        if turn.alive().is_err() {
            break;
        }
    }
}
