//! Calls, total time and worst time for each piece of code.

use super::slow::{SlowCalls, Stopwatch};
use crate::handle::Kind;
use crate::registry::Description;
use crate::store::{self, Heap, Table, Vec, hash_bytes, reserve_table};
use crate::text::{Line, Name};
use std::cmp::Reverse;
use std::fmt::Write;
use std::time::Duration;

const MOST_ROWS: usize = 65_536;
/// Script entries that are known only by a number get a row each until there are so many rows of
/// script entries. Delays take a new number each time.
const MOST_SCRIPT_ROWS: usize = 64;

/// What was called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Code {
    /// `None` for an action, which the host has timed itself.
    pub kind: Option<Kind>,
    pub function: usize,
    pub name: Name,
    pub target_name: Name,
    /// Whether the name is a timer's key, for want of a better one.
    pub is_key: bool,
}

#[derive(Clone, Copy)]
pub struct Row {
    /// What its calls have in common.
    shared: Code,
    /// Its worst call.
    pub sample: Code,
    pub has_other_names: bool,
    pub calls: u64,
    pub total: Duration,
    pub worst: Duration,
    pub slow: SlowCalls,
}

pub struct Timings {
    rows: Vec<Row>,
    /// Places in `rows`.
    index: Table<usize>,
    script_rows: usize,
    /// Calls for which no row could be made: a tick does not fail for memory.
    pub unrecorded: u64,
    pub stopwatch: Stopwatch,
}

impl From<&Description> for Code {
    fn from(about: &Description) -> Self {
        let &Description { kind, code: function, name, target_name, name_is_key, .. } = about;
        Self { kind: Some(kind), function, name, target_name, is_key: name_is_key }
    }
}

impl Code {
    fn hash(&self) -> u64 {
        let names = [&self.name, &self.target_name];
        names
            .iter()
            .fold(self.function as u64, |hash, name| hash_bytes(hash, name.as_str().as_bytes()))
    }

    /// Drops from the name what only tells apart the entries of one piece of code: a key in square
    /// brackets, the numbered words of a bare key, or the number after a script entry's name.
    fn shared(&self) -> Self {
        let (whole, mut name) = (self.name.as_str(), Name::default());
        let is_numbered = |word: &str| word.bytes().any(|byte| byte.is_ascii_digit());
        let _ = match (self.kind, whole.split_once(" ["), whole.rsplit_once(' ')) {
            _ if self.is_key => whole
                .split_inclusive(|character: char| !character.is_ascii_alphanumeric())
                .try_for_each(|word| name.write_str(if is_numbered(word) { "#" } else { word })),
            (Some(Kind::Timer), Some((code, _)), _) => name.write_str(code),
            (Some(Kind::Script), _, Some((code, number))) if number.parse::<i64>().is_ok() => {
                name.write_str(code)
            }
            _ => return *self,
        };
        Self { name, ..*self }
    }
}

impl Timings {
    pub fn new(heap: Heap, stopwatch: Stopwatch) -> Self {
        let (rows, index) = (Vec::new_in(heap), Table::new_in(heap));
        Self { rows, index, script_rows: 0, unrecorded: 0, stopwatch }
    }

    pub fn clear(&mut self) {
        *self = Self::new(*self.rows.allocator(), self.stopwatch);
    }

    pub fn row(&self, place: usize) -> Option<Row> {
        self.rows.get(place).copied()
    }

    fn find(&self, shared: &Code) -> Option<usize> {
        self.index.find(shared.hash(), |&place| self.rows[place].shared == *shared).copied()
    }

    fn place_of(&mut self, code: &Code) -> Option<usize> {
        let is_script = code.kind == Some(Kind::Script);
        let has_own_row =
            is_script && (self.script_rows < MOST_SCRIPT_ROWS || self.find(code).is_some());
        let shared = if has_own_row { *code } else { code.shared() };
        if let Some(place) = self.find(&shared) {
            return Some(place);
        }
        let place = Some(self.rows.len()).filter(|&len| len < MOST_ROWS)?;
        store::reserve(&mut self.rows, 1).ok()?;
        reserve_table(&mut self.index, 1, |&place| self.rows[place].shared.hash()).ok()?;
        self.rows.push(Row {
            shared,
            sample: *code,
            has_other_names: false,
            calls: 0,
            total: Duration::ZERO,
            worst: Duration::ZERO,
            slow: SlowCalls::default(),
        });
        self.script_rows += usize::from(is_script);
        self.add_to_index(place);
        Some(place)
    }

    fn add_to_index(&mut self, place: usize) {
        let hash = |&place: &usize| self.rows[place].shared.hash();
        store::add_to_table(&mut self.index, place, hash);
    }

    /// Counts a call that has just ended, and returns what there is to say of slow calls.
    pub fn record(&mut self, code: &Code, took: Duration) -> Option<Line> {
        let Some(place) = self.place_of(code) else {
            self.unrecorded += 1;
            return None;
        };
        let row = &mut self.rows[place];
        row.has_other_names |= row.sample.name != code.name;
        if took > row.worst {
            (row.sample, row.worst) = (*code, took);
        }
        (row.calls, row.total) = (row.calls + 1, row.total.saturating_add(took));
        let line = self.stopwatch.judge(&mut row.slow, code, took);
        line.or_else(|| self.stopwatch.sum_up(&mut self.rows))
    }

    /// Puts the greatest total first.
    pub fn sort(&mut self) {
        self.rows.sort_unstable_by_key(|row| Reverse(row.total));
        self.index.clear();
        (0..self.rows.len()).for_each(|place| self.add_to_index(place));
    }
}
