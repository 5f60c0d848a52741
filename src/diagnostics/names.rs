//! The names that the host gives to entries and targets.

use crate::error::Result;
use crate::state::{Core, EntrySpec, Flags};
use crate::store::{Id, NONE, Tag};

/// Labels acquired for an entry that is about to be made; either may be `NONE`.
pub struct Names {
    entry: Id,
    target: Id,
}

/// One to one, so that the index needs no other key.
fn hash(entry: Id) -> u32 {
    entry.wrapping_mul(0x9E37_79B1)
}

impl Core {
    /// This must be the last step that can fail.
    #[inline]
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

    #[inline]
    pub fn give_names(&mut self, id: Id, names: Names) {
        if names.entry != NONE {
            self.entries[id].flags.set(Flags::NAMED, true);
            self.diagnostics.names.insert(hash(id), names.entry);
        }
        if names.target != NONE {
            let record = &mut self.targets[self.entries[id].target];
            self.labels.release(record.name());
            record.set_name(names.target);
        }
    }

    pub(super) fn name_of(&self, id: Id) -> Option<Id> {
        self.diagnostics.names.matches(hash(id)).next()
    }

    pub fn forget_name(&mut self, id: Id) {
        if let Some(label) = self.name_of(id) {
            self.diagnostics.names.remove(hash(id), label);
            self.labels.release(label);
        }
    }
}
