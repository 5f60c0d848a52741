//! The entries on one clock, so that destroying it need not search for them.
//!
//! The default clock is never destroyed, so its entries are not listed and pay nothing.

use super::clocks::ClockId;
use super::timer::Timer;
use crate::error::Result;
use crate::registry;
use crate::store::{self, Heap, Slot, Table, hash_word};

pub type EntryId = registry::EntryId<Slot, Timer>;

pub struct Members(Table<EntryId>);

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
        Self(Table::new_in(heap))
    }

    pub fn heap(&self) -> &Heap {
        self.0.allocator()
    }
    pub fn reserve_one(&mut self, clock: ClockId) -> Result<()> {
        if clock == ClockId::DEFAULT { Ok(()) } else { store::reserve_table(&mut self.0, 1, hash) }
    }
    #[inline]
    pub fn add(&mut self, clock: ClockId, id: EntryId) {
        if clock != ClockId::DEFAULT {
            self.insert(id);
        }
    }
    fn insert(&mut self, id: EntryId) {
        store::add_to_table(&mut self.0, id, hash);
    }
    pub fn remove(&mut self, clock: ClockId, id: EntryId) {
        if clock != ClockId::DEFAULT {
            self.delete(id);
        }
    }
    fn delete(&mut self, id: EntryId) {
        if let Ok(found) = self.0.find_entry(hash(&id), |other| key(other) == key(&id)) {
            found.remove();
        }
    }

    /// Empties the list, and gives the entries that were in it.
    pub fn take(&mut self) -> impl Iterator<Item = EntryId> + use<> {
        let empty = Table::new_in(*self.heap());
        std::mem::replace(&mut self.0, empty).into_iter()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn trim(&mut self) {
        store::trim_table(&mut self.0, 0, hash);
    }
}
