//! The targets that have entries, found by their addresses.

use super::{TimerId, UpdateId};
use crate::error::Result;
use crate::host::Target;
use crate::store::{Heap, Table, add_to_table, hash_word, reserve_table, trim_table};

/// The first entry in each of a target's two lists. It is a copy, and goes out of date when one of
/// the target's entries is added or removed.
pub struct Lists<U, T> {
    pub updates: Option<UpdateId<U>>,
    pub timers: Option<TimerId<T>>,
}

impl<U, T> Lists<U, T> {
    pub const EMPTY: Self = Self { updates: None, timers: None };

    pub fn is_empty(self) -> bool {
        self.updates.is_none() && self.timers.is_none()
    }
}

impl<U, T> Copy for Lists<U, T> {}

impl<U, T> Clone for Lists<U, T> {
    fn clone(&self) -> Self {
        *self
    }
}

type Record<U, T> = (Target, Lists<U, T>);

pub struct Targets<U, T>(Table<Record<U, T>>);

fn hash(target: Target) -> u64 {
    hash_word(target.addr().get() as u64)
}

fn rehash<U, T>(record: &Record<U, T>) -> u64 {
    hash(record.0)
}

impl<U, T> Targets<U, T> {
    pub fn new(heap: Heap) -> Self {
        Self(Table::new_in(heap))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The target's lists, which are empty if it has no entries.
    #[inline(always)]
    pub fn get(&self, target: Target) -> Lists<U, T> {
        let found = self.0.find(hash(target), |record| record.0 == target);
        found.map_or(Lists::EMPTY, |record| record.1)
    }

    pub fn iter(&self) -> impl Iterator<Item = Record<U, T>> {
        self.0.iter().copied()
    }

    /// Changes the target's lists, if it has any. Returns whether that has emptied them.
    #[inline(always)]
    pub fn change(&mut self, target: Target, change: impl FnOnce(&mut Lists<U, T>)) -> bool {
        let Ok(mut found) = self.0.find_entry(hash(target), move |record| record.0 == target)
        else {
            return false;
        };
        change(&mut found.get_mut().1);
        let is_empty = found.get().1.is_empty();
        if is_empty {
            found.remove();
        }
        is_empty
    }

    pub fn reserve_one(&mut self) -> Result<()> {
        reserve_table(&mut self.0, 1, rehash)
    }

    /// The room that `targets` need however they come and go. Removals leave marks in the table,
    /// and it cleans those up without allocating only while it is at most half full.
    fn room_for(targets: usize) -> usize {
        2 * targets
    }

    pub fn reserve_total(&mut self, targets: usize) -> Result<()> {
        let extra = Self::room_for(targets).saturating_sub(self.len());
        reserve_table(&mut self.0, extra, rehash)
    }

    /// Changes the target's lists, which were `old`, and leaves them with an entry. If `old` is
    /// empty, there must be room.
    #[inline(always)]
    pub fn add_to(
        &mut self,
        target: Target,
        mut old: Lists<U, T>,
        change: impl FnOnce(&mut Lists<U, T>),
    ) {
        if old.is_empty() {
            change(&mut old);
            add_to_table(&mut self.0, (target, old), rehash);
        } else if let Some(record) = self.0.find_mut(hash(target), |record| record.0 == target) {
            change(&mut record.1);
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn trim(&mut self, keep: usize) {
        trim_table(&mut self.0, Self::room_for(keep), rehash);
    }
}
