//! Filling a registry from a saved state, in which each entry has its id and its serial already.

use super::selectors::{self, StoredSelector};
use super::texts::TextOf;
use super::{Entry, EntryId, Flags, Lists, Registry, TimerData, TimerId, UpdateId, entry};
use crate::error::{Error, Result, require_intact};
use crate::handle::{Handle, Kind};
use crate::host::Target;
use crate::limits::CCSCHED_MAX_ENTRIES;
use crate::spec::{EntrySpec, Selector};
use crate::store::{Id, Slab};
use std::num::NonZeroU64;

const CLASH: &&str =
    &"two entries clash; has the hook given two targets or selectors the same address?";

pub struct Restored<'a> {
    pub handle: Handle,
    pub kind: Kind,
    pub flags: Flags,
    pub spec: EntrySpec<'a>,
    pub selector: Option<Selector<'a>>,
}

impl Restored<'_> {
    /// Makes room for it, and gives its id and its serial.
    #[inline]
    fn admit<D>(&self, slab: &mut Slab<Entry<D>>) -> Result<(Id<Entry<D>>, NonZeroU64)> {
        // A slab adds a page only when it is full, so no id lies far above the limit.
        let id = Id::new(self.handle.index).filter(|id| id.number() < CCSCHED_MAX_ENTRIES + 1024);
        let both = id.zip(NonZeroU64::new(self.handle.serial));
        let (id, serial) = both.ok_or(Error::Damaged(&"a handle is out of range"))?;
        slab.reserve_at(id)?;
        Ok((id, serial))
    }
}

impl<U, T> Registry<U, T> {
    pub fn next_script_id(&self) -> u32 {
        self.next_script_id
    }

    /// An entry's name, and its target's.
    #[inline]
    pub fn names(&self, id: EntryId<U, T>, target: Option<Target>) -> [Option<&[u8]>; 2] {
        if self.texts.is_empty() { [None; 2] } else { self.find_names(id, target) }
    }

    #[inline(never)]
    fn find_names(&self, id: EntryId<U, T>, target: Option<Target>) -> [Option<&[u8]>; 2] {
        let own = match id {
            EntryId::Update(id) => TextOf::Update(id.number()),
            EntryId::Timer(id) => TextOf::Timer(id.number()),
        };
        [Some(own), target.map(TextOf::Target)].map(|of| self.texts.get(of?))
    }

    /// Forgets all entries without a word to the host, and keeps their memory.
    pub fn clear(&mut self) {
        self.updates.clear();
        self.timers.clear();
        self.targets.clear();
        self.index.clear();
        self.texts.clear();
    }

    /// Finds the lists that a restored entry joins, and makes room for a new target.
    #[inline]
    fn lists_for(&mut self, new: &Restored) -> Result<Lists<U, T>> {
        let lists = self.find(new.spec.target);
        if !lists.is_empty() {
            require_intact(self.target_flag(lists) == new.flags & Flags::TARGET_PAUSED, CLASH)?;
        } else if new.spec.target.is_some() {
            self.targets.reserve(1)?;
        }
        Ok(lists)
    }

    /// Owners must come after the updates. If it fails, the entry has not been added.
    #[inline]
    pub fn restore_update(&mut self, new: &Restored, data: U) -> Result<UpdateId<U>> {
        let (lists, (id, serial)) = (self.lists_for(new)?, new.admit(&mut self.updates)?);
        require_intact(
            new.kind == Kind::Owner || self.update_in(lists, new.kind).is_none(),
            CLASH,
        )?;
        let has_texts = self.texts.prepare(&new.spec, None)?;
        self.updates.insert_at(id, Entry::new(serial, &new.spec, new.kind, new.flags, data));
        self.list_update(id, lists, &new.spec, new.kind, has_texts);
        Ok(id)
    }

    /// A target's timers must come together, newest first. `previous` is the last one restored.
    #[inline]
    pub fn restore_timer(
        &mut self,
        new: &Restored,
        previous: Option<TimerId<T>>,
        own: T,
    ) -> Result<TimerId<T>> {
        let (lists, (id, serial)) = (self.lists_for(new)?, new.admit(&mut self.timers)?);
        let previous = previous.filter(|_| lists.timers.is_some());
        let follows =
            |id| self.timers[id].target == new.spec.target && self.timers[id].serial > serial;
        let is_taken = |selector| match new.kind {
            Kind::Script => self.indexed_timer(None, selector, None).is_some(),
            _ => self.timer_in(lists, selector).is_some(),
        };
        require_intact(previous.is_none_or(follows) && !new.selector.is_some_and(is_taken), CLASH)?;
        let is_indexed =
            (new.kind == Kind::Script || previous.is_some()) && self.admit_to_index(lists)?;
        let long_key = new.selector.map(|selector| selector.bytes).filter(selectors::is_long);
        let has_texts = self.texts.prepare(&new.spec, long_key)?;

        let data = TimerData { selector: StoredSelector::NONE, own };
        let entry =
            self.timers.insert_at(id, Entry::new(serial, &new.spec, new.kind, new.flags, data));
        if let Some(selector) = new.selector {
            entry.data.selector.set(selector);
        }
        match new.spec.target {
            Some(target) if previous.is_none() => {
                self.targets.set(target, lists, Lists { timers: Some(id), ..lists })
            }
            _ => entry::link(&mut self.timers, id, previous, lists.timers),
        }
        if has_texts {
            let flags = self.texts.commit(TextOf::Timer(id.number()), new.spec.target);
            self.timers[id].flags |= flags;
        }
        if is_indexed {
            self.index.insert(&mut self.timers, id);
        }
        Ok(id)
    }

    /// This restored registry takes over from the old one, and has its targets retained.
    pub fn succeed(&mut self, old: &mut Self, next_serial: u64, next_script_id: u32) {
        self.updates.relink();
        self.timers.relink();
        std::mem::swap(&mut self.pending, &mut old.pending);
        std::mem::swap(&mut self.usage, &mut old.usage);
        // No serial is used twice, so the handles made since the save stay stale.
        self.next_serial =
            old.next_serial.max(NonZeroU64::new(next_serial).unwrap_or(NonZeroU64::MIN));
        let added = old.next_serial() - old.call_serial.get();
        self.call_serial = NonZeroU64::new(self.next_serial() - added).unwrap_or(NonZeroU64::MIN);
        self.next_script_id = next_script_id;
        self.usage.note(self.len().max(old.len()));
        self.pending.retain_all(self.targets.iter().map(|(target, _)| target));
    }

    pub fn release_targets_of(&mut self, old: &Self) {
        self.pending
            .release_all(old.targets.iter().map(|(target, _)| target), self.targets.iter().len());
    }
}
