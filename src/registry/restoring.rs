//! Filling a registry from a saved state, in which each entry has its handle already.

use super::selectors::{self, StoredSelector};
use super::texts::TextOf;
use super::{Entry, EntryId, Flags, Lists, Registry, TimerData, TimerId, UpdateId, entry};
use crate::error::{Error, Result, require_intact};
use crate::handle::{Handle, Kind};
use crate::host::Call;
use crate::spec::{EntrySpec, Selector};
use crate::store::{Id, Slab};
use std::num::NonZeroU64;

const CLASH: &&str =
    &"two entries clash; has the hook given two targets or selectors the same address?";

/// A saved entry, with the pointers that the host has given it.
pub struct Restored<'a> {
    pub handle: Handle,
    pub kind: Kind,
    pub flags: Flags,
    pub spec: EntrySpec<'a>,
    pub selector: Option<Selector<'a>>,
}

impl Restored<'_> {
    /// Makes room for it at the place that its handle names, and gives that with its record.
    fn admit<D>(&self, slab: &mut Slab<Entry<D>>, data: D) -> Result<(Id<Entry<D>>, Entry<D>)> {
        let both = Id::new(self.handle.index).zip(NonZeroU64::new(self.handle.serial));
        let (id, serial) = both.ok_or(Error::Damaged(&"a handle is out of range"))?;
        slab.reserve_at(id)?;
        Ok((id, Entry::new((serial, self.handle.tag()), &self.spec, self.kind, self.flags, data)))
    }
}

impl<U, T> Registry<U, T> {
    pub fn next_script_id(&self) -> u32 {
        self.next_script_id
    }

    /// An entry's name, and its target's, as the host gave them.
    pub fn names<D>(&self, id: Id<Entry<D>>, entry: &Entry<D>) -> (Option<&[u8]>, Option<&[u8]>) {
        if self.texts.is_empty() {
            return (None, None);
        }
        let is_timer = entry.handle(id).table() == Handle::TIMERS;
        let own = if is_timer { TextOf::Timer(id.number()) } else { TextOf::Update(id.number()) };
        (self.texts.get(own), entry.target.and_then(|it| self.texts.get(TextOf::Target(it))))
    }

    /// Forgets all entries without a word to the host, and keeps their memory.
    pub fn clear(&mut self) {
        self.updates.clear();
        self.timers.clear();
        self.targets.clear();
        self.index.clear();
        self.texts.clear();
    }

    /// Makes room for an entry's target, and gives the lists that it has so far.
    fn admit_target(&mut self, entry: &Restored) -> Result<Lists<U, T>> {
        let lists = self.find(entry.spec.target);
        if lists.is_empty() {
            self.targets.reserve_one()?;
        } else {
            require_intact(self.target_flag(lists) == entry.flags & Flags::TARGET_PAUSED, CLASH)?;
        }
        Ok(lists)
    }

    /// Adds an update or an owner. If it fails, the entry has not been added.
    pub fn restore_update(&mut self, entry: &Restored, data: U) -> Result<UpdateId<U>> {
        let (lists, kind) = (self.admit_target(entry)?, entry.kind);
        require_intact(kind == Kind::Owner || self.update_in(lists, kind).is_none(), CLASH)?;
        let (id, record) = entry.admit(&mut self.updates, data)?;
        let has_texts = self.texts.prepare(&entry.spec, None)?;

        self.updates.insert_at(id, record);
        self.list_update(id, lists, &entry.spec, kind, has_texts);
        Ok(id)
    }

    /// Adds a timer or a script entry. A target's timers must come together and newest first, and
    /// `previous` is the timer that came before this one. If it fails, the entry has not been added.
    pub fn restore_timer(
        &mut self,
        entry: &Restored,
        previous: Option<TimerId<T>>,
        own: T,
    ) -> Result<TimerId<T>> {
        let (lists, target) = (self.admit_target(entry)?, entry.spec.target);
        let is_script = entry.kind == Kind::Script;
        let newer = lists.timers.and(previous);
        let is_in_order = newer
            .map(|id| &self.timers[id])
            .is_none_or(|newer| newer.target == target && newer.serial() > entry.handle.serial);
        let twin = entry.selector.and_then(|selector| match is_script {
            true => self.find_script(selector.script_id()),
            false => self.timer_in(lists, selector),
        });
        require_intact(is_in_order && twin.is_none(), CLASH)?;
        let data = TimerData { selector: StoredSelector::new(entry.selector), own };
        let (id, record) = entry.admit(&mut self.timers, data)?;
        let is_indexed = self.index.admit(&mut self.timers, lists.timers, is_script)?;
        let long_key = entry.selector.map(|selector| selector.bytes).filter(selectors::is_long);
        let has_texts = self.texts.prepare(&entry.spec, long_key)?;

        self.timers.insert_at(id, record);
        entry::link(&mut self.timers, id, newer, lists.timers);
        if let (Some(target), None) = (target, newer) {
            self.targets.add_to(target, |lists| lists.timers = Some(id));
        }
        if has_texts {
            self.timers[id].flags |= self.texts.commit(TextOf::Timer(id.number()), target);
        }
        if is_indexed {
            self.index.insert(&mut self.timers, id);
        }
        Ok(id)
    }

    /// Names an entry that has been restored, or its target.
    pub fn restore_name(&mut self, id: EntryId<U, T>, is_target: bool, name: &[u8]) -> Result<()> {
        let (own, found) = match id {
            EntryId::Update(id) => (
                TextOf::Update(id.number()),
                self.updates.get_mut(id).map(|entry| (entry.target, &mut entry.flags)),
            ),
            EntryId::Timer(id) => (
                TextOf::Timer(id.number()),
                self.timers.get_mut(id).map(|entry| (entry.target, &mut entry.flags)),
            ),
        };
        // The hook may have dropped the entry.
        let Some((target, flags)) = found else { return Ok(()) };
        let mut spec = EntrySpec::plain(target, Call::VACANT.function);
        *if is_target { &mut spec.target_name } else { &mut spec.name } = Some(name);
        self.texts.prepare(&spec, None)?;
        *flags |= self.texts.commit(own, target);
        Ok(())
    }

    /// This restored registry takes over from the old one, and has its targets retained.
    pub fn succeed(&mut self, old: &mut Self, next_serial: u64, next_script_id: u32) {
        std::mem::swap(&mut self.pending, &mut old.pending);
        std::mem::swap(&mut self.usage, &mut old.usage);
        (self.tag, self.next_script_id) = (old.tag, next_script_id);
        self.next_serial = NonZeroU64::new(next_serial).unwrap_or(NonZeroU64::MIN);
        if !self.tag.is_repeatable() {
            // The handles that were made since the save must stay stale.
            self.next_serial = self.next_serial.max(old.next_serial);
        }
        self.usage.note(self.len().max(old.len()));
        self.pending.retain_all(self.targets.iter().map(|(target, _)| target));
    }

    pub fn release_targets_of(&mut self, old: &Self) {
        self.pending.release_all(old.targets.iter().map(|(target, _)| target), self.targets.len());
    }
}
