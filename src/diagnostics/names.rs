//! The names that the host gives to entries and targets.

use crate::error::Result;
use crate::state::{Core, EntrySpec, Flags};
use crate::store::{Heap, Id, Index, NONE, Slab, Tag, hash_word};

/// Labels acquired for an entry that is about to be made; either may be `NONE`.
pub struct Names {
    entry: Id,
    target: Id,
}

/// An entry and its name's label.
#[derive(Default)]
struct Named(Id, Id);

/// The entries that have names. They are kept apart, so that the others pay nothing.
pub struct NamedEntries {
    named: Slab<Named>,
    index: Index,
}

fn hash(entry: Id) -> u32 {
    hash_word(entry.into())
}

impl NamedEntries {
    pub const fn new(heap: Heap) -> Self {
        Self { named: Slab::new(heap), index: Index::new(heap) }
    }

    #[inline(never)]
    fn reserve_one(&mut self) -> Result<()> {
        self.named.reserve(0, 1)?;
        self.index.reserve(1, |slot| hash(self.named[slot].0))
    }

    pub fn trim(&mut self, budget: &mut usize) {
        self.named.trim([0], budget, &mut |_| {});
        self.index.trim(0, |slot| hash(self.named[slot].0));
    }

    #[inline(never)]
    fn add(&mut self, entry: Id, label: Id) {
        self.index.insert(hash(entry), self.named.insert(Named(entry, label)));
    }

    fn find(&self, entry: Id) -> Option<Id> {
        self.index.find(hash(entry), |slot| self.named[slot].0 == entry)
    }
}

impl Core {
    /// This must be the last step that can fail.
    #[inline(always)]
    pub fn acquire_names(&mut self, spec: &EntrySpec) -> Result<Names> {
        if spec.name.is_none() && spec.target_name.is_none() {
            return Ok(Names { entry: NONE, target: NONE });
        }
        self.acquire_both(spec.name, spec.target.and(spec.target_name))
    }

    #[inline(never)]
    fn acquire_both(&mut self, name: Option<&[u8]>, target_name: Option<&[u8]>) -> Result<Names> {
        let (names, labels) = (&mut self.diagnostics.names, &mut self.labels);
        let mut acquired = Names { entry: NONE, target: NONE };
        if let Some(name) = name {
            names.reserve_one()?;
            acquired.entry = labels.acquire((Tag::Text, name))?;
        }
        if let Some(name) = target_name {
            let label = labels.acquire((Tag::Text, name));
            acquired.target = label.inspect_err(|_| labels.release(acquired.entry))?;
        }
        Ok(acquired)
    }

    #[inline(always)]
    pub fn give_names(&mut self, id: Id, names: Names) {
        if names.entry != NONE {
            self.entries[id].flags.set(Flags::NAMED, true);
            self.diagnostics.names.add(id, names.entry);
        }
        if names.target != NONE {
            let record = self.entries.target_mut(self.entries[id].target);
            self.labels.release(record.name());
            record.set_name(names.target);
        }
    }

    pub(super) fn name_of(&self, id: Id) -> Option<Id> {
        let names = &self.diagnostics.names;
        names.find(id).map(|slot| names.named[slot].1)
    }

    pub fn forget_name(&mut self, id: Id) {
        let names = &mut self.diagnostics.names;
        if let Some(slot) = names.find(id) {
            self.labels.release(names.named[slot].1);
            names.index.remove(hash(id), slot);
            names.named.remove(slot);
        }
    }
}
