//! Who is scheduled: entries, their targets and selectors, and what is owed to the host.
//!
//! The registry knows nothing of time or of the order of calls. Each family of rules owns one, and
//! keeps its own data in the entries: `U` in each update, and `T` in each timer.
//!
//! Nothing here runs host code, the allocator aside. Hooks and destructors are queued in `Pending`,
//! and `dispatch` runs them when the state is consistent again.

#[cfg(feature = "testing")]
mod check;
mod describe;
mod entry;
mod outlived;
mod pending;
mod restoring;
mod selectors;
mod targets;
mod texts;
mod usage;

pub use describe::{CurrentCall, Description, Timing};
pub use entry::{Entry, EntryId, Flags, TimerData, TimerEntry, TimerId, UpdateId};
pub use pending::{Hook, Pending, Warnings};
pub use restoring::Restored;
pub use targets::Lists;
pub use usage::Reserved;

use crate::error::{Error, Result, ensure};
use crate::handle::{Handle, Kind, Tag};
use crate::hint::seldom;
use crate::host::{Call, Pointer, Target};
use crate::limits::CCSCHED_MAX_ENTRIES;
use crate::spec::{EntrySpec, Selector, SelectorKind, TimerSpec};
use crate::store::{Heap, Id, Slab};
use crate::traps::Trap;
use outlived::Outlived;
use selectors::{SelectorIndex, StoredSelector};
use std::iter::successors;
use std::num::NonZeroU64;
use targets::Targets;
use texts::{TextOf, Texts};
use usage::{Size, Usage};

/// What every call looks at comes first, so that it lies at the same offset in both families.
#[repr(C)]
pub struct Registry<U, T> {
    pub pending: Pending,
    next_serial: NonZeroU64,
    /// What the handles of new entries carry.
    tag: Tag,
    usage: Usage,
    targets: Targets<U, T>,
    /// Updates, fixed updates and owners.
    pub updates: Slab<Entry<U>>,
    /// Timers and script entries.
    pub timers: Slab<TimerEntry<T>>,
    index: SelectorIndex<T>,
    texts: Texts,
    outlived: Option<Outlived<T>>,
    next_script_id: u32,
}

/// Finding entries.
impl<U, T> Registry<U, T> {
    /// Allocates nothing.
    pub fn new(heap: Heap, pending: Pending) -> Self {
        Self {
            updates: Slab::new(heap),
            timers: Slab::new(heap),
            pending,
            targets: Targets::new(heap),
            index: SelectorIndex::new(heap),
            texts: Texts::new(heap),
            outlived: None,
            usage: Usage::default(),
            next_serial: NonZeroU64::MIN,
            tag: Tag::NONE,
            next_script_id: 1,
        }
    }

    pub fn len(&self) -> usize {
        self.updates.len() + self.timers.len()
    }

    pub fn next_serial(&self) -> u64 {
        self.next_serial.get()
    }

    pub fn set_tag(&mut self, tag: Tag) {
        self.tag = tag;
    }

    pub fn tag(&self) -> Tag {
        self.tag
    }

    /// The handle of the entry that was added last, without looking it up.
    pub fn last_handle(&self, table: u32, index: u32) -> Handle {
        Handle::new(table, self.tag, self.next_serial() - 1, index)
    }

    /// The live entry that a handle names.
    #[inline(always)]
    pub fn resolve(&self, handle: Handle) -> Result<EntryId<U, T>> {
        fn live<D>(slab: &Slab<Entry<D>>, handle: Handle) -> Option<Id<Entry<D>>> {
            let id = Id::new(handle.index)?;
            let entry = slab.get(id).filter(|entry| entry.is_live())?;
            (entry.serial() == handle.serial && entry.tag == handle.tag()).then_some(id)
        }
        match handle.table() {
            Handle::UPDATES => live(&self.updates, handle).map(EntryId::Update),
            Handle::TIMERS => live(&self.timers, handle).map(EntryId::Timer),
            _ => None,
        }
        .ok_or(Error::NotFound)
    }

    pub fn resolve_timer(&self, handle: Handle) -> Result<TimerId<T>> {
        match self.resolve(handle)? {
            EntryId::Timer(id) => Ok(id),
            EntryId::Update(_) => Err(Error::Unsupported(&"the handle is not a timer's")),
        }
    }

    pub fn update_handle(&self, id: UpdateId<U>) -> Handle {
        self.updates[id].handle(id)
    }

    pub fn timer_handle(&self, id: TimerId<T>) -> Handle {
        self.timers[id].handle(id)
    }

    pub fn handle(&self, id: EntryId<U, T>) -> Handle {
        match id {
            EntryId::Update(id) => self.update_handle(id),
            EntryId::Timer(id) => self.timer_handle(id),
        }
    }

    /// The handle of the first live entry, in some fixed order, after the place of `after`.
    pub fn handle_after(&self, after: Handle) -> Option<Handle> {
        fn next<D>(slab: &Slab<Entry<D>>, after: u32) -> Option<Id<Entry<D>>> {
            successors(slab.first_after(after), |id| slab.first_after(id.number()))
                .find(|&id| slab[id].is_live())
        }
        let timer = |after| next(&self.timers, after).map(|id| self.timer_handle(id));
        if after.table() == Handle::TIMERS {
            return timer(after.index);
        }
        next(&self.updates, after.index).map(|id| self.update_handle(id)).or_else(|| timer(0))
    }

    /// The heads of the target's lists. Both are empty if it has no entries, or is `None`.
    #[inline(always)]
    pub fn find(&self, target: Option<Target>) -> Lists<U, T> {
        match target {
            Some(target) => self.targets.get(target),
            None => Lists::EMPTY,
        }
    }

    /// Every target that has entries, in no stated order.
    pub fn targets(&self) -> impl Iterator<Item = (Target, Lists<U, T>)> {
        self.targets.iter()
    }

    /// A target's update, its fixed update, and then its owners.
    pub fn updates_in(&self, lists: Lists<U, T>) -> impl Iterator<Item = UpdateId<U>> {
        successors(lists.updates, |&id| self.updates[id].next())
    }

    /// A target's timers, newest first.
    pub fn timers_in(&self, lists: Lists<U, T>) -> impl Iterator<Item = TimerId<T>> {
        successors(lists.timers, |&id| self.timers[id].next())
    }

    /// A target's update or fixed update.
    pub fn update_in(&self, lists: Lists<U, T>, kind: Kind) -> Option<UpdateId<U>> {
        let mut id = lists.updates?;
        loop {
            match &self.updates[id] {
                entry if entry.kind == kind => return Some(id),
                entry if entry.kind == Kind::Owner => return None,
                entry => id = entry.next()?,
            }
        }
    }

    /// `TARGET_PAUSED` if the first entry in these lists has it, and else no flag. In the native
    /// profile all entries of a target agree.
    pub fn target_flag(&self, lists: Lists<U, T>) -> Flags {
        let flags = match (lists.updates, lists.timers) {
            (Some(id), _) => self.updates[id].flags,
            (None, Some(id)) => self.timers[id].flags,
            (None, None) => Flags::empty(),
        };
        flags & Flags::TARGET_PAUSED
    }

    pub fn selector(&self, id: TimerId<T>) -> Option<Selector<'_>> {
        self.selector_of(id, &self.timers[id])
    }

    /// As `selector`, with the timer's record in hand.
    pub fn selector_of<'a>(
        &'a self,
        id: TimerId<T>,
        timer: &'a TimerEntry<T>,
    ) -> Option<Selector<'a>> {
        timer.data.selector.read(|| self.texts.get(TextOf::Key(id.number())))
    }

    /// The oldest of a target's timers with this selector. There can be two: a cocos timer in its
    /// last call, and its successor.
    #[inline(always)]
    pub fn timer_in(&self, lists: Lists<U, T>, selector: Selector) -> Option<TimerId<T>> {
        match self.search(lists, selector) {
            Some(found) => found.map(|(id, _)| id),
            None => self.timer_except(lists, selector, None),
        }
    }

    /// As `timer_in`, with the timer's record, for a short selector among a few timers. Otherwise it
    /// gives no answer.
    #[inline(always)] // A call would cost as much as the search.
    pub fn search(
        &self,
        lists: Lists<U, T>,
        selector: Selector,
    ) -> Option<Option<(TimerId<T>, &TimerEntry<T>)>> {
        let Some(mut id) = lists.timers else { return Some(None) };
        let mut timer = &self.timers[id];
        if seldom(timer.flags.contains(Flags::INDEXED) || selectors::is_long(&selector.bytes)) {
            return None;
        }
        let (wanted, mut oldest) = (StoredSelector::short(selector), None);
        loop {
            if timer.data.selector.is(wanted) {
                oldest = Some((id, timer));
            }
            let Some(next) = timer.next() else { return Some(oldest) };
            (id, timer) = (next, &self.timers[next]);
        }
    }

    /// As `timer_in`, but it passes over `except`.
    #[inline(never)]
    pub fn timer_except(
        &self,
        lists: Lists<U, T>,
        selector: Selector,
        except: Option<TimerId<T>>,
    ) -> Option<TimerId<T>> {
        let newest = &self.timers[lists.timers?];
        let matches = |&id: &TimerId<T>| Some(id) != except && self.selector(id) == Some(selector);
        if newest.flags.contains(Flags::INDEXED) {
            let found = self.index.candidates(&self.timers, newest.target, selector);
            found.filter(matches).min_by_key(|&id| self.timers[id].serial)
        } else {
            self.timers_in(lists).filter(matches).last()
        }
    }

    pub fn find_script(&self, script: u32) -> Option<TimerId<T>> {
        let selector = Selector { kind: SelectorKind::Script, bytes: &script.to_le_bytes() };
        self.index.candidates(&self.timers, None, selector).next()
    }

    /// The id of a script entry, or 0 for a timer.
    pub fn script_id(&self, id: TimerId<T>) -> u32 {
        self.selector(id).map_or(0, Selector::script_id)
    }

    /// The id for a new script entry: `wanted`, or a fresh one if that is 0.
    pub fn choose_script_id(&self, wanted: u32) -> Result<u32> {
        let is_free = |&script: &u32| script != 0 && self.find_script(script).is_none();
        match wanted {
            0 => (self.next_script_id..=u32::MAX).chain(1..self.next_script_id).find(is_free),
            _ => Some(wanted).filter(is_free),
        }
        .ok_or(Error::AlreadyExists)
    }

    /// Notes that an id from `choose_script_id` has been used. Fresh ids lie above the host's own
    /// too, so none comes back until they wrap around.
    pub fn note_script_id(&mut self, script: u32, is_fresh: bool) {
        if is_fresh || script >= self.next_script_id && script != u32::MAX {
            self.next_script_id = script.wrapping_add(1);
        }
    }

    /// Makes a script entry's handle and id stale, though it stays for now.
    pub fn cancel_script(&mut self, id: TimerId<T>) {
        self.index.remove(&mut self.timers, id);
        self.timers[id].flags |= Flags::CANCELLED;
    }
}

/// Adding and replacing entries. Each first makes all the room that it needs, and only then changes
/// anything, so a call that fails has changed nothing.
impl<U, T> Registry<U, T> {
    /// Checks the limits, and makes the room that any new entry needs.
    #[inline(always)]
    fn admit(&mut self, lists: Lists<U, T>, spec: &EntrySpec) -> Result<()> {
        ensure(self.len() < CCSCHED_MAX_ENTRIES as usize, Error::Limit(&"CCSCHED_MAX_ENTRIES"))?;
        if spec.target.is_some() && lists.is_empty() {
            self.targets.reserve_one()?;
        }
        self.pending.reserve_for(spec.destroy.is_some())
    }

    fn take_serial(&mut self) -> NonZeroU64 {
        let next = self.next_serial.saturating_add(1);
        std::mem::replace(&mut self.next_serial, next)
    }

    #[inline(always)]
    fn new_entry<D>(&mut self, spec: &EntrySpec, kind: Kind, flags: Flags, data: D) -> Entry<D> {
        self.usage.note_addition(self.len() + 1);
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
        let id = self.updates.insert(entry);
        self.list_update(id, lists, spec, kind, has_texts);
        Ok(id)
    }

    /// Puts a new update or owner into its target's list, and gives it its prepared texts.
    #[inline(always)]
    fn list_update(
        &mut self,
        id: UpdateId<U>,
        lists: Lists<U, T>,
        spec: &EntrySpec,
        kind: Kind,
        has_texts: bool,
    ) {
        if let Some(target) = spec.target {
            let comes_first = |&id: &UpdateId<U>| self.updates[id].kind < kind;
            let before = self.updates_in(lists).take_while(comes_first).last();
            entry::link(&mut self.updates, id, before, lists.updates);
            if before.is_none() {
                self.targets.add_to(target, |lists| lists.updates = Some(id));
            }
        }
        if has_texts {
            self.updates[id].flags |= self.texts.commit(TextOf::Update(id.number()), spec.target);
        }
    }

    /// As `add_update`, for a timer or a script entry.
    #[inline(always)] // The family's data is then built in its place.
    pub fn add_timer(
        &mut self,
        lists: Lists<U, T>,
        spec: &TimerSpec,
        flags: Flags,
        data: T,
    ) -> Result<TimerId<T>> {
        self.admit(lists, &spec.entry)?;
        self.timers.reserve_one()?;
        let is_indexed = self.index.admit(&mut self.timers, lists.timers, spec.is_script())?;
        let long_key = spec.selector.map(|selector| selector.bytes).filter(selectors::is_long);
        let has_texts = self.texts.prepare(&spec.entry, long_key)?;

        let kind = if spec.is_script() { Kind::Script } else { Kind::Timer };
        let data = TimerData { selector: StoredSelector::new(spec.selector), own: data };
        let entry = self.new_entry(&spec.entry, kind, flags, data).before(lists.timers);
        let id = self.timers.insert(entry);
        if let Some(older) = lists.timers {
            self.timers[older].set_prev(id);
        }
        if let Some(target) = spec.entry.target {
            self.targets.add_to(target, |lists| lists.timers = Some(id));
        }
        if has_texts {
            let flags = self.texts.commit(TextOf::Timer(id.number()), spec.entry.target);
            self.timers[id].flags |= flags;
        }
        if is_indexed {
            self.index.insert(&mut self.timers, id);
        }
        Ok(id)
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
        self.end_update(id, object, is_running);
        self.renew_handle(id);
        self.pending.promise_destructor(spec.destroy);
        let update = &mut self.updates[id];
        update.destroy = spec.destroy;
        update.flags &= Flags::TARGET_PAUSED;
        update.flags.set(Flags::HAS_CONTEXT, spec.has_context);
        update.flags |= self.texts.commit(TextOf::Update(id.number()), spec.target);
        Ok(())
    }
}

/// Removing entries, which needs no memory and cannot fail.
impl<U, T> Registry<U, T> {
    /// Forgets an update's name, and queues its destructor for now or for the end of its call.
    #[inline(always)]
    fn end_update(&mut self, id: UpdateId<U>, object: Pointer, is_running: bool) {
        let update = &self.updates[id];
        let destructor = update.destructor(object);
        if update.flags.contains(Flags::NAMED) {
            self.texts.remove(TextOf::Update(id.number()));
        }
        let destructor =
            if is_running { self.outlive_update(id).keep(destructor) } else { destructor };
        self.pending.push(destructor);
    }

    /// Remembers a running update as it was when its call began.
    #[cold]
    fn outlive_update(&mut self, id: UpdateId<U>) -> &mut Outlived<T> {
        let update = &self.updates[id];
        self.outlived.get_or_insert(Outlived::new(update.handle(id), update.target, None))
    }

    /// Removes an update or an owner. `object` is what its callback gets. Returns whether its
    /// target is left without entries; the caller releases it.
    pub fn remove_update(&mut self, id: UpdateId<U>, object: Pointer, is_running: bool) -> bool {
        let (links, target) = (self.updates[id].links(), self.updates[id].target);
        self.discard_update(id, object, is_running);
        let head = entry::unlink(&mut self.updates, links);
        target
            .zip(head)
            .is_some_and(|(target, head)| self.relist(target, |lists| lists.updates = head))
    }

    /// As `remove_update`, for a timer or a script entry.
    pub fn remove_timer(&mut self, id: TimerId<T>, object: Pointer, is_running: bool) -> bool {
        let (links, target) = (self.timers[id].links(), self.timers[id].target);
        self.discard_timer(id, object, is_running);
        let head = entry::unlink(&mut self.timers, links);
        target
            .zip(head)
            .is_some_and(|(target, head)| self.relist(target, |lists| lists.timers = head))
    }

    /// Changes the heads of a target's lists. Returns whether the target has gone.
    #[inline(always)]
    fn relist(&mut self, target: Target, change: impl FnOnce(&mut Lists<U, T>)) -> bool {
        let is_gone = self.targets.change(target, change);
        if is_gone {
            self.texts.remove_target(target);
        }
        is_gone
    }

    /// Takes a target's timers off it, and its other entries too if `all`, with one look-up. Returns
    /// its lists as they were. The caller must discard each entry that was taken off.
    #[inline(always)]
    pub fn detach(&mut self, target: Target, all: bool) -> Lists<U, T> {
        let mut old = Lists::EMPTY;
        self.relist(target, |lists| {
            old = *lists;
            *lists = Lists { updates: lists.updates.filter(|_| !all), timers: None };
        });
        old
    }

    /// Ends an update that is in no list any more.
    pub fn discard_update(&mut self, id: UpdateId<U>, object: Pointer, is_running: bool) {
        self.end_update(id, object, is_running);
        self.updates.remove(id);
        self.usage.note_removal();
    }

    /// Ends a timer that is in no list any more. The record of a running one stays until `end_call`.
    #[inline(always)]
    pub fn discard_timer(&mut self, id: TimerId<T>, object: Pointer, is_running: bool) {
        let timer = &self.timers[id];
        let (destructor, flags) = (timer.destructor(object), timer.flags);
        if flags.contains(Flags::INDEXED) {
            self.index.remove(&mut self.timers, id);
        }
        if is_running {
            let timer = &mut self.timers[id];
            timer.flags |= Flags::REMOVED;
            self.outlived
                .insert(Outlived::new(timer.handle(id), timer.target, Some(id)))
                .keep(destructor);
        } else {
            self.free_timer(id, flags);
            self.pending.push(destructor);
        }
    }

    #[inline(always)]
    fn free_timer(&mut self, id: TimerId<T>, flags: Flags) {
        if flags.intersects(Flags::NAMED | Flags::LONG_KEY) {
            self.texts.remove(TextOf::Timer(id.number()));
            self.texts.remove(TextOf::Key(id.number()));
        }
        self.timers.remove(id);
        self.usage.note_removal();
    }

    /// The record of the running timer, if it has been removed.
    pub fn outlived_timer(&self) -> Option<TimerId<T>> {
        self.outlived.as_ref()?.timer
    }

    /// The running callback has returned, so what it outlived may go.
    #[inline]
    pub fn end_call(&mut self) {
        if self.outlived.is_some() {
            self.end_outlived();
        }
    }

    #[inline(never)]
    fn end_outlived(&mut self) {
        if let Some(outlived) = self.outlived.take() {
            self.pending.push(outlived.destructor());
            if let Some(id) = outlived.timer {
                self.free_timer(id, self.timers[id].flags);
            }
        }
    }
}

/// Telling the host about entries.
impl<U, T> Registry<U, T> {
    /// `call` is the entry's callback; an owner has none.
    pub fn describe(&self, id: EntryId<U, T>, call: Option<Call>) -> Description {
        Description::of(self, id, call)
    }

    /// The running call, given the entry that the walk is at.
    pub fn current_call(&self, running: Option<EntryId<U, T>>) -> Option<CurrentCall> {
        let (handle, target) = match (&self.outlived, running) {
            (Some(outlived), _) => (outlived.handle, outlived.target),
            (None, id) => match id? {
                EntryId::Update(id) => (self.update_handle(id), self.updates[id].target),
                EntryId::Timer(id) => (self.timer_handle(id), self.timers[id].target),
            },
        };
        Some(CurrentCall { handle, target, missed: 0, late: 0.0 })
    }

    /// Queues a warning about the entry that `about` describes, unless it has had one. A runaway is
    /// reported even so, once. Ask `Pending::wants` first.
    #[cold]
    pub fn warn(&mut self, id: EntryId<U, T>, trap: Trap, about: Description) {
        let flag = if trap == Trap::Runaway { Flags::RAN_AWAY } else { Flags::WARNED };
        let flags = match id {
            EntryId::Update(id) => &mut self.updates[id].flags,
            EntryId::Timer(id) => &mut self.timers[id].flags,
        };
        if !flags.contains(flag) {
            *flags |= flag;
            self.pending.warn(trap, about);
        }
    }

    /// Queues a warning about a target that has no entries. Ask `Pending::wants` first.
    #[cold]
    pub fn warn_of_target(&mut self, target: Target, trap: Trap) {
        let about = Description::new(Handle::default(), Kind::Owner);
        self.pending.warn(trap, Description { target: Some(target), ..about });
    }
}

/// Reserving memory, and giving it back.
impl<U, T> Registry<U, T> {
    pub fn reserved(&self) -> Reserved {
        self.usage.reserved
    }

    /// Allocates for so many entries in all. `set_reserved` makes it keep that room.
    pub fn reserve(&mut self, Reserved { updates, timers }: Reserved) -> Result<()> {
        let total = updates.saturating_add(timers);
        ensure(total <= CCSCHED_MAX_ENTRIES as usize, Error::Limit(&"CCSCHED_MAX_ENTRIES"))?;
        self.updates.reserve_total(updates)?;
        self.timers.reserve_total(timers)?;
        self.targets.reserve_total(total)?;
        self.pending.reserve_total(total)
    }

    pub fn set_reserved(&mut self, reserved: Reserved) {
        self.usage.reserved = reserved;
    }

    /// Whether the end of a tick may find anything to compact or to give back.
    pub fn is_untidy(&self) -> bool {
        self.usage.is_untidy
    }

    fn size(&self) -> Size {
        Size { entries: self.len(), capacity: self.updates.capacity() + self.timers.capacity() }
    }

    /// Notes the end of a tick, and whether compaction is `unfinished`. Returns how many pages and
    /// blocks to give back now.
    pub fn budget_for_tick(&mut self, unfinished: bool) -> usize {
        self.usage.end_tick(self.size(), unfinished)
    }

    pub fn has_shrunk(&mut self) -> bool {
        self.usage.has_shrunk(self.size(), 0)
    }

    /// Gives back the tables' spare room, and up to `budget` pages. A family trims its own storage
    /// first, so that what is left of the budget here says whether all is done.
    pub fn trim(&mut self, mut budget: usize) {
        let Reserved { updates, timers } = self.usage.reserved;
        self.updates.trim(updates, &mut budget);
        self.timers.trim(timers, &mut budget);
        self.targets.trim(updates + timers);
        self.pending.trim(updates + timers);
        self.index.trim(&self.timers);
        self.texts.trim();
        self.usage.note_trim(self.len(), budget > 0);
    }
}
