//! Adding and replacing entries. Each first makes all the room that it needs, and only then changes
//! anything, so a call that fails has changed nothing.

use super::removing::Outlived;
use super::selectors::{self, StoredSelector};
use super::texts::TextOf;
use super::{Entry, Flags, Lists, Registry, TimerData, TimerId, UpdateId, entry};
use crate::error::{Error, Result, ensure};
use crate::handle::Kind;
use crate::host::Pointer;
use crate::limits::CCSCHED_MAX_ENTRIES;
use crate::spec::{EntrySpec, TimerSpec};
use std::num::NonZeroU64;

/// Shows that there is room for a timer, and says where it was made.
#[must_use]
pub struct Admitted {
    is_indexed: bool,
    has_texts: bool,
}

impl<U, T> Registry<U, T> {
    /// Checks the limits, and makes the room that any new entry needs.
    #[inline(always)]
    fn admit(&mut self, lists: Lists<U, T>, spec: &EntrySpec) -> Result<()> {
        let is_easy = self.len() < CCSCHED_MAX_ENTRIES as usize
            && self.targets.has_room()
            && self.pending.has_room_for(spec.destroy.is_some());
        if is_easy { Ok(()) } else { self.admit_with_care(lists, spec) }
    }

    #[cold]
    fn admit_with_care(&mut self, lists: Lists<U, T>, spec: &EntrySpec) -> Result<()> {
        ensure(self.len() < CCSCHED_MAX_ENTRIES as usize, Error::Limit(&"CCSCHED_MAX_ENTRIES"))?;
        if spec.target.is_some() && lists.is_empty() {
            self.targets.reserve_one()?;
        }
        self.pending.reserve_for(spec.destroy.is_some())
    }

    #[inline]
    fn take_serial(&mut self) -> NonZeroU64 {
        let next = self.next_serial.saturating_add(1);
        std::mem::replace(&mut self.next_serial, next)
    }

    #[inline(always)]
    fn new_entry<D>(&mut self, spec: &EntrySpec, kind: Kind, flags: Flags, data: D) -> Entry<D> {
        self.usage.note(self.len() + 1);
        self.pending.promise_destructor(spec.destroy);
        Entry::new((self.take_serial(), self.tag), spec, kind, flags, data)
    }

    /// Adds an update or an owner to the target whose lists these are. If it fails, nothing has
    /// changed, so the caller should make it the last step that can. The caller retains the target.
    #[inline(always)]
    pub fn add_update(
        &mut self,
        lists: Lists<U, T>,
        spec: &EntrySpec,
        kind: Kind,
        flags: Flags,
        data: U,
    ) -> Result<UpdateId<U>> {
        self.admit(lists, spec)?;
        self.updates.reserve_one()?;
        let has_texts = self.texts.prepare(spec, None)?;

        let entry = self.new_entry(spec, kind, flags, data);
        let (id, _) = self.updates.insert(entry);
        self.list_update(id, lists, spec, kind, has_texts);
        Ok(id)
    }

    /// Puts a new update or owner into its target's list, and gives it its prepared texts.
    #[inline(always)]
    pub(super) fn list_update(
        &mut self,
        id: UpdateId<U>,
        lists: Lists<U, T>,
        spec: &EntrySpec,
        kind: Kind,
        has_texts: bool,
    ) {
        if let Some(target) = spec.target {
            let is_update = |&id: &UpdateId<U>| self.updates[id].kind != Kind::Owner;
            let last_update = (kind == Kind::Owner)
                .then(|| self.updates_in(lists).take_while(is_update).last())
                .flatten();
            entry::link(&mut self.updates, id, last_update, lists.updates);
            if last_update.is_none() {
                self.targets.add_to(target, lists, |lists| lists.updates = Some(id));
            }
        }
        if has_texts {
            self.updates[id].flags |= self.texts.commit(TextOf::Update(id.number()), spec.target);
        }
    }

    /// Makes the room for a timer or a script entry, which `add_timer` must then add. If it fails,
    /// nothing has changed, so the caller should make it the last step that can.
    #[inline(always)]
    pub fn admit_timer(&mut self, lists: Lists<U, T>, spec: &TimerSpec) -> Result<Admitted> {
        self.admit(lists, &spec.entry)?;
        self.timers.reserve_one()?;
        let is_indexed =
            (spec.is_script() || lists.timers.is_some()) && self.admit_to_index(lists)?;
        let long_key = spec.selector.map(|selector| selector.bytes).filter(selectors::is_long);
        let has_texts = self.texts.prepare(&spec.entry, long_key)?;
        Ok(Admitted { is_indexed, has_texts })
    }

    /// Adds a timer to the target whose lists these are. The caller retains the target.
    #[inline(always)]
    pub fn add_timer(
        &mut self,
        Admitted { is_indexed, has_texts }: Admitted,
        lists: Lists<U, T>,
        spec: &TimerSpec,
        flags: Flags,
        data: T,
    ) -> TimerId<T> {
        let kind = if spec.is_script() { Kind::Script } else { Kind::Timer };
        let data = TimerData { selector: StoredSelector::new(spec.selector), own: data };
        let entry = self.new_entry(&spec.entry, kind, flags, data).before(lists.timers);
        let (id, _) = self.timers.insert(entry);
        if let Some(older) = lists.timers {
            self.timers[older].set_prev(id);
        }
        if let Some(target) = spec.entry.target {
            self.targets.add_to(target, lists, |lists| lists.timers = Some(id));
        }
        if has_texts {
            let flags = self.texts.commit(TextOf::Timer(id.number()), spec.entry.target);
            self.timers[id].flags |= flags;
        }
        if is_indexed {
            self.index.insert(&mut self.timers, id);
        }
        id
    }

    /// Gives an update a new handle, so that the older ones are stale.
    pub fn renew_handle(&mut self, id: UpdateId<U>) {
        let serial = self.take_serial();
        let update = &mut self.updates[id];
        (update.serial, update.tag) = (serial, self.tag);
    }

    /// Gives an update a new handle, and the context and names of `spec`. `object` is what its old
    /// callback got. If it fails, nothing has changed.
    pub fn replace_update(
        &mut self,
        id: UpdateId<U>,
        spec: &EntrySpec,
        object: Pointer,
        is_running: bool,
    ) -> Result<()> {
        self.pending.reserve_for(spec.destroy.is_some())?;
        self.texts.prepare(spec, None)?;
        if is_running && self.outlived.is_none() {
            let (handle, target) = (self.update_handle(id), self.updates[id].target);
            self.outlived = Some(Outlived::of(handle, target));
        }
        self.renew_handle(id);
        self.end_update(id, object, is_running);
        self.pending.promise_destructor(spec.destroy);
        let update = &mut self.updates[id];
        update.destroy = spec.destroy;
        update.flags &= Flags::TARGET_PAUSED;
        update.flags.set(Flags::HAS_CONTEXT, spec.has_context);
        update.flags |= self.texts.commit(TextOf::Update(id.number()), spec.target);
        Ok(())
    }
}
