//! The entries on one clock, so that destroying it need not search for them.
//!
//! The default clock is never destroyed, so its entries are not listed and pay nothing.

use super::clocks::ClockId;
use super::timer::Timer;
use crate::error::Result;
use crate::registry;
use crate::store::{self, Heap, Slot, Table, Vec, hash_word};

pub type EntryId = registry::EntryId<Slot, Timer>;

pub struct Members {
    table: Table<EntryId>,
    /// Empty, with room for all of them. Destroying a clock must need no memory.
    sorted: Vec<EntryId>,
}

/// A number that no other entry has.
fn key(id: &EntryId) -> u64 {
    match id {
        EntryId::Update(id) => u64::from(id.number()) << 1,
        EntryId::Timer(id) => u64::from(id.number()) << 1 | 1,
    }
}

fn hash(id: &EntryId) -> u64 {
    hash_word(key(id))
}

impl Members {
    pub fn new(heap: Heap) -> Self {
        Self { table: Table::new_in(heap), sorted: Vec::new_in(heap) }
    }

    pub fn heap(&self) -> &Heap {
        self.table.allocator()
    }

    pub fn reserve_one(&mut self, clock: ClockId) -> Result<()> {
        if clock == ClockId::DEFAULT { Ok(()) } else { self.grow() }
    }

    #[inline(never)]
    fn grow(&mut self) -> Result<()> {
        store::reserve_table(&mut self.table, 1, hash)?;
        store::reserve(&mut self.sorted, self.table.len() + 1)
    }

    #[inline]
    pub fn add(&mut self, clock: ClockId, id: EntryId) {
        if clock != ClockId::DEFAULT {
            self.insert(id);
        }
    }

    fn insert(&mut self, id: EntryId) {
        store::add_to_table(&mut self.table, id, hash);
    }

    pub fn remove(&mut self, clock: ClockId, id: EntryId) {
        if clock != ClockId::DEFAULT {
            self.delete(id);
        }
    }

    fn delete(&mut self, id: EntryId) {
        if let Ok(found) = self.table.find_entry(hash(&id), |other| key(other) == key(&id)) {
            found.remove();
        }
    }

    /// Empties the list, and gives the entries that were in it. The table's own order depends on its
    /// past, so with that a rollback would change the order of their destructors.
    pub fn take(&mut self) -> impl Iterator<Item = EntryId> + use<> {
        let Self { table, mut sorted } = std::mem::replace(self, Self::new(*self.heap()));
        sorted.extend(table);
        sorted.sort_unstable_by_key(key);
        sorted.into_iter()
    }

    pub fn clear(&mut self) {
        self.table.clear();
    }

    pub fn trim(&mut self) {
        store::trim_table(&mut self.table, 0, hash);
        store::trim(&mut self.sorted, self.table.len());
    }
}
