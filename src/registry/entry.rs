//! The record that every entry has, and the lists that join the entries of one target.

use super::Hook;
use super::selectors::StoredSelector;
use crate::handle::{Handle, Kind, Tag};
use crate::host::{ContextFn, Pointer, Target};
use crate::spec::EntrySpec;
use crate::store::{Id, Slab};
use std::num::NonZeroU64;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Flags: u16 {
        /// Paused through its handle. A cocos timer keeps this flag and the next in its lane instead.
        const PAUSED = 1;
        /// Paused through its target. All entries that share such a flag have a copy of it.
        const TARGET_PAUSED = 1 << 1;
        /// Unscheduled, but kept until the walk removes it, as the engine does.
        const CANCELLED = 1 << 2;
        /// Removed during its own call. Only its record is left.
        const REMOVED = 1 << 3;
        /// Its callback gets a context, rather than its target.
        const HAS_CONTEXT = 1 << 4;
        /// Its name is among the texts.
        const NAMED = 1 << 5;
        /// Its selector is too long for its record, and is among the texts.
        const LONG_KEY = 1 << 6;
        /// It is in the index of selectors.
        const INDEXED = 1 << 7;
        /// The host has been warned of a trap that it walked into.
        const WARNED = 1 << 8;
        /// The host has been warned that it passed the limit of calls in a tick.
        const RAN_AWAY = 1 << 9;
        /// For warnings: the game has paused or resumed its target, or keeps it in a pool.
        const TENDED = 1 << 10;
        /// For warnings: pausing from a priority has listed its target, which is still paused.
        const LISTED = 1 << 11;
        /// For warnings: its target was paused already when it was listed.
        const LISTED_PAUSED = 1 << 12;
        /// For warnings: it waits with others of its kind, and has never been resumed.
        const POOLED = 1 << 13;
        /// Cancelled by clearing, so its target may have been freed.
        const CLEARED = 1 << 14;
    }
}

impl Flags {
    /// Whether neither pause flag is set.
    pub fn is_active(self) -> bool {
        !self.intersects(Self::PAUSED | Self::TARGET_PAUSED)
    }

    /// The flag that scheduling as paused sets. An entry without a target is paused itself.
    pub fn asked_by(spec: &EntrySpec) -> Self {
        match (spec.paused, spec.target) {
            (false, _) => Self::empty(),
            (true, Some(_)) => Self::TARGET_PAUSED,
            (true, None) => Self::PAUSED,
        }
    }
}

pub struct Entry<D> {
    /// It grows with each entry and is never reused, so it tells a live handle from a stale one.
    pub(super) serial: NonZeroU64,
    /// That of the scheduler which gave it its serial.
    pub(super) tag: Tag,
    pub destroy: Option<ContextFn>,
    pub target: Option<Target>,
    /// Its neighbours in its target's list.
    prev: Option<Id<Self>>,
    next: Option<Id<Self>>,
    pub kind: Kind,
    pub flags: Flags,
    /// For warnings: how often a native timer has been started afresh since its last call, or how
    /// many calls of a cocos timer in a row were late.
    pub restarts: u8,
    pub data: D,
}

pub struct TimerData<T> {
    pub(super) selector: StoredSelector,
    /// The family's own.
    pub own: T,
}

type Links<D> = (Option<Id<Entry<D>>>, Option<Id<Entry<D>>>);

pub type UpdateId<U> = Id<Entry<U>>;
pub type TimerEntry<T> = Entry<TimerData<T>>;
pub type TimerId<T> = Id<TimerEntry<T>>;

pub enum EntryId<U, T> {
    Update(UpdateId<U>),
    Timer(TimerId<T>),
}

impl<U, T> Copy for EntryId<U, T> {}

impl<U, T> Clone for EntryId<U, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D> Entry<D> {
    pub(super) fn new(
        (serial, tag): (NonZeroU64, Tag),
        spec: &EntrySpec,
        kind: Kind,
        mut flags: Flags,
        data: D,
    ) -> Self {
        flags.set(Flags::HAS_CONTEXT, spec.has_context);
        let (destroy, target) = (spec.destroy, spec.target);
        Self {
            serial,
            tag,
            destroy,
            target,
            prev: None,
            next: None,
            kind,
            flags,
            restarts: 0,
            data,
        }
    }

    pub fn serial(&self) -> u64 {
        self.serial.get()
    }

    /// Its handle, given its id.
    pub fn handle(&self, id: Id<Self>) -> Handle {
        let is_timer = matches!(self.kind, Kind::Timer | Kind::Script);
        let table = if is_timer { Handle::TIMERS } else { Handle::UPDATES };
        Handle::new(table, self.tag, self.serial(), id.number())
    }

    /// The next entry in its target's list, which is an older one.
    pub fn next(&self) -> Option<Id<Self>> {
        self.next
    }

    /// Whether it is the first in its list, or is in none.
    pub fn is_first(&self) -> bool {
        self.prev.is_none()
    }

    /// Whether no other entry is in its list.
    pub fn is_alone(&self) -> bool {
        self.prev.is_none() && self.next.is_none()
    }

    /// Its neighbours in its target's list.
    pub(super) fn links(&self) -> Links<D> {
        (self.prev, self.next)
    }

    /// Makes a new entry the first of the list that begins with `head`. `head` must be told too.
    pub(super) fn before(self, head: Option<Id<Self>>) -> Self {
        Self { next: head, ..self }
    }

    pub(super) fn set_prev(&mut self, prev: Id<Self>) {
        self.prev = Some(prev);
    }

    /// Whether its handle is good.
    pub fn is_live(&self) -> bool {
        !self.flags.intersects(Flags::CANCELLED | Flags::REMOVED)
    }

    /// Its context, given what its callback gets.
    pub fn context(&self, object: Pointer) -> Pointer {
        if self.flags.contains(Flags::HAS_CONTEXT) { object } else { std::ptr::null_mut() }
    }

    pub fn destructor(&self, object: Pointer) -> Option<Hook> {
        self.destroy.map(|destroy| Hook::Destroy(destroy, self.context(object)))
    }
}

/// Puts a new entry into the list that begins with `head`: after `prev`, or else first.
pub(super) fn link<D>(
    slab: &mut Slab<Entry<D>>,
    id: Id<Entry<D>>,
    prev: Option<Id<Entry<D>>>,
    head: Option<Id<Entry<D>>>,
) {
    if head.is_none() {
        return;
    }
    let next = prev.map_or(head, |prev| slab[prev].next.replace(id));
    if let Some(next) = next {
        slab[next].prev = Some(id);
    }
    let entry = &mut slab[id];
    (entry.prev, entry.next) = (prev, next);
}

/// Joins the neighbours of an entry that has gone. If it was the first, returns the list's new head.
pub(super) fn unlink<D>(
    slab: &mut Slab<Entry<D>>,
    (prev, next): Links<D>,
) -> Option<Option<Id<Entry<D>>>> {
    if let Some(next) = next {
        slab[next].prev = prev;
    }
    let Some(prev) = prev else { return Some(next) };
    slab[prev].next = next;
    None
}
