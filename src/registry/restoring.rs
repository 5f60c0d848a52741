//! Filling a registry from a saved state, in which each entry has its id and its serial already.
//!
//! It takes two passes: `put_` adds the records, and `list_` then joins them to their targets. If
//! either fails, the registry is fit only for its records to be read and for being cleared.

use super::selectors::{self, StoredSelector};
use super::texts::TextOf;
use super::{Entry, EntryId, Flags, Lists, Registry, TimerData, TimerId, UpdateId, entry};
use crate::error::{Error, Result, require_intact};
use crate::handle::{Handle, Kind, Tag};
use crate::host::{Call, Target};
use crate::limits::CCSCHED_MAX_ENTRIES;
use crate::spec::{EntrySpec, Selector};
use crate::store::{Id, Slab};
use std::num::NonZeroU64;

const CLASH: &&str =
    &"two entries clash; has the hook given two targets or selectors the same address?";

/// The place that has been made for a saved entry.
pub struct Vacancy<D> {
    id: Id<Entry<D>>,
    serial: NonZeroU64,
    tag: Tag,
}

impl<D> Vacancy<D> {
    #[inline(always)]
    pub fn make(slab: &mut Slab<Entry<D>>, handle: Handle) -> Result<Self> {
        // A slab adds a page only when it is full, so no id lies far above the limit.
        let id = Id::new(handle.index).filter(|id| id.number() < CCSCHED_MAX_ENTRIES + 1024);
        let both = id.zip(NonZeroU64::new(handle.serial));
        let (id, serial) = both.ok_or(Error::Damaged(&"a handle is out of range"))?;
        slab.reserve_at(id)?;
        Ok(Self { id, serial, tag: handle.tag() })
    }
}

fn text_of<U, T>(id: EntryId<U, T>) -> TextOf {
    match id {
        EntryId::Update(id) => TextOf::Update(id.number()),
        EntryId::Timer(id) => TextOf::Timer(id.number()),
    }
}

impl<U, T> Registry<U, T> {
    pub fn next_script_id(&self) -> u32 {
        self.next_script_id
    }

    /// Gives `visit` each name with its entry. A target's name comes with its first entry, and true.
    pub fn for_each_name(&self, visit: &mut impl FnMut(EntryId<U, T>, bool, &[u8])) {
        if self.texts.is_empty() {
            return;
        }
        let updates = self.updates.iter().map(|(id, entry)| (EntryId::Update(id), entry.target));
        let timers = self.timers.iter().map(|(id, entry)| (EntryId::Timer(id), entry.target));
        for (id, target) in updates.chain(timers) {
            let lists = self.find(target);
            let first = lists.updates.map(EntryId::Update).or(lists.timers.map(EntryId::Timer));
            let target = target.filter(|_| first.map(text_of) == Some(text_of(id)));
            for (is_target, of) in [(false, Some(text_of(id))), (true, target.map(TextOf::Target))]
            {
                if let Some(name) = of.and_then(|of| self.texts.get(of)) {
                    visit(id, is_target, name);
                }
            }
        }
    }

    pub fn restore_name(&mut self, id: EntryId<U, T>, is_target: bool, name: &[u8]) -> Result<()> {
        let found = match id {
            EntryId::Update(id) => {
                self.updates.get_mut(id).map(|entry| (entry.target, &mut entry.flags))
            }
            EntryId::Timer(id) => {
                self.timers.get_mut(id).map(|entry| (entry.target, &mut entry.flags))
            }
        };
        let (target, flags) = found.ok_or(Error::Damaged(&"a name has no entry"))?;
        let mut spec = EntrySpec::plain(target, Call::VACANT.function);
        *if is_target { &mut spec.target_name } else { &mut spec.name } = Some(name);
        self.texts.prepare(&spec, None)?;
        *flags |= self.texts.commit(text_of(id), target);
        Ok(())
    }

    /// Forgets all entries without a word to the host, and keeps their memory.
    pub fn clear(&mut self) {
        self.updates.clear();
        self.timers.clear();
        self.targets.clear();
        self.index.clear();
        self.texts.clear();
    }

    #[inline(always)]
    pub fn put_update(
        &mut self,
        at: Vacancy<U>,
        spec: &EntrySpec,
        kind: Kind,
        flags: Flags,
        data: U,
    ) -> UpdateId<U> {
        self.updates.insert_at(at.id, Entry::new((at.serial, at.tag), spec, kind, flags, data));
        at.id
    }

    /// The record is there even if this fails.
    #[inline(always)]
    pub fn put_timer(
        &mut self,
        Vacancy { id, serial, tag }: Vacancy<TimerData<T>>,
        (spec, selector): (&EntrySpec, Option<Selector>),
        kind: Kind,
        flags: Flags,
        own: T,
    ) -> Result<TimerId<T>> {
        let data = TimerData { selector: StoredSelector::new(selector), own };
        self.timers.insert_at(id, Entry::new((serial, tag), spec, kind, flags, data));
        if let Some(key) = selector.map(|selector| selector.bytes).filter(selectors::is_long) {
            self.put_long_key(id, key)?;
        }
        Ok(id)
    }

    #[cold]
    fn put_long_key(&mut self, id: TimerId<T>, key: &[u8]) -> Result<()> {
        self.texts.prepare(&EntrySpec::plain(None, Call::VACANT.function), Some(key))?;
        self.timers[id].flags |= self.texts.commit(TextOf::Timer(id.number()), None);
        Ok(())
    }

    /// Puts a timer behind a newer one of the same target.
    pub fn put_behind(&mut self, id: TimerId<T>, newer: TimerId<T>) -> Result<()> {
        entry::link(&mut self.timers, id, Some(newer), Some(newer));
        let (own, newer) = (&self.timers[id], &self.timers[newer]);
        let differs = (own.flags ^ newer.flags).contains(Flags::TARGET_PAUSED);
        require_intact(own.serial < newer.serial && !differs, CLASH)
    }

    /// Joins all updates and owners to their targets.
    pub fn list_updates(&mut self) -> Result<()> {
        for id in self.updates.ids() {
            let Some(&Entry { target: Some(target), .. }) = self.updates.get(id) else { continue };
            self.targets.reserve_one()?;
            let lists = self.targets.get_or_add(target);
            match lists.updates {
                None => lists.updates = Some(id),
                Some(_) => self.list_another_update(id, target)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn list_another_update(&mut self, id: UpdateId<U>, target: Target) -> Result<()> {
        let (lists, Entry { kind, flags, .. }) = (self.find(Some(target)), &self.updates[id]);
        let is_new = *kind == Kind::Owner || self.update_in(lists, *kind).is_none();
        require_intact(is_new && self.target_flag(lists) == *flags & Flags::TARGET_PAUSED, CLASH)?;
        self.list_update(
            id,
            lists,
            &EntrySpec::plain(Some(target), Call::VACANT.function),
            *kind,
            false,
        );
        Ok(())
    }

    /// Joins a timer and those behind it to their target, or indexes a script entry. It does nothing
    /// for a timer that is behind another. The updates must have been listed.
    #[inline(always)]
    pub fn list_timer(&mut self, id: TimerId<T>) -> Result<()> {
        let entry = &self.timers[id];
        let Some(target) = entry.target.filter(|_| entry.is_first()) else {
            return if entry.kind == Kind::Script { self.index_script(id) } else { Ok(()) };
        };
        self.targets.reserve_one()?;
        let lists = self.targets.get_or_add(target);
        let agrees =
            |update| !(self.updates[update].flags ^ entry.flags).contains(Flags::TARGET_PAUSED);
        require_intact(
            lists.timers.replace(id).is_none() && lists.updates.is_none_or(agrees),
            CLASH,
        )?;
        if entry.is_alone() { Ok(()) } else { self.check_selectors(id) }
    }

    #[inline(never)]
    fn index_script(&mut self, id: TimerId<T>) -> Result<()> {
        require_intact(self.find_script(self.script_id(id)).is_none(), CLASH)?;
        self.index.reserve(&self.timers, 1)?;
        self.index.insert(&mut self.timers, id);
        Ok(())
    }

    /// Indexes a target's timers if they are many, and sees that no two have the same selector.
    #[inline(never)]
    fn check_selectors(&mut self, first: TimerId<T>) -> Result<()> {
        let lists = Lists { updates: None, timers: Some(first) };
        let count = self.timers_in(lists).count();
        let mut next = Some(first).filter(|_| count > selectors::FEW);
        self.index.reserve(&self.timers, next.map_or(0, |_| count))?;
        while let Some(id) = next {
            let is_taken =
                |selector| self.indexed_timer(self.timers[id].target, selector, None).is_some();
            require_intact(!self.selector(id).is_some_and(is_taken), CLASH)?;
            self.index.insert(&mut self.timers, id);
            next = self.timers[id].next();
        }
        let is_found =
            |id| self.selector(id).is_none_or(|own| self.timer_in(lists, own) == Some(id));
        require_intact(count > selectors::FEW || self.timers_in(lists).all(is_found), CLASH)
    }

    /// This restored registry takes over from the old one, and has its targets retained.
    pub fn succeed(&mut self, old: &mut Self, next_serial: u64, next_script_id: u32) {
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
        self.pending.release_all(old.targets.iter().map(|(target, _)| target), self.targets.len());
    }
}
