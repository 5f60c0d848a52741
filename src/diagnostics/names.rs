//! The names that the host gives to entries and targets.

use crate::error::Result;
use crate::state::{Core, EntrySpec, Flags};
use crate::store::{Heap, Id, Index, NONE, Slab, Slot, Tag, hash_word};

/// Labels acquired for an entry that is about to be made; either may be `NONE`.
pub struct Names {
    entry: Id,
    target: Id,
}

/// An entry and its name's label. In a vacant slot they are `NONE` and the next such slot.
struct Named(Id, Id);

impl Slot for Named {
    fn vacant(next: Id) -> Self {
        Self(NONE, next)
    }

    fn next_vacant(&self) -> Id {
        self.1
    }

    fn is_vacant(&self) -> bool {
        self.0 == NONE
    }
}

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

    fn reserve(&mut self, extra: usize) -> Result<()> {
        self.named.reserve(extra)?;
        self.index.reserve(extra, |slot| hash(self.named[slot].0))
    }

    pub fn trim(&mut self) {
        self.named.trim(0);
        self.index.trim(0, |slot| hash(self.named[slot].0));
    }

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

    fn acquire_both(&mut self, name: Option<&[u8]>, target_name: Option<&[u8]>) -> Result<Names> {
        self.diagnostics.names.reserve(name.is_some().into())?;
        let mut acquire = |name: Option<&[u8]>| {
            name.map_or(Ok(NONE), |name| self.labels.acquire(Tag::Text, name))
        };
        let entry = acquire(name)?;
        let target = acquire(target_name);
        Ok(Names { entry, target: target.inspect_err(|_| self.labels.release(entry))? })
    }

    #[inline(always)]
    pub fn give_names(&mut self, id: Id, names: Names) {
        if names.entry != NONE {
            self.entries[id].flags.set(Flags::NAMED, true);
            self.diagnostics.names.add(id, names.entry);
        }
        if names.target != NONE {
            let record = &mut self.targets[self.entries[id].target];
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
