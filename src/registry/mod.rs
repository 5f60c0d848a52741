//! Who is scheduled: entries, their targets and selectors, and what is owed to the host.
//!
//! The registry knows nothing of time or of the order of calls. Each family of rules owns one, and
//! keeps its own data in the entries: `U` in each update, and `T` in each timer.
//!
//! Nothing here runs host code, the allocator aside. Hooks and destructors are queued in `Pending`,
//! and `dispatch` runs them when the state is consistent again.

mod adding;
#[cfg(feature = "testing")]
mod check;
mod describe;
mod entry;
mod pending;
mod removing;
mod restoring;
mod selectors;
mod targets;
mod texts;
mod usage;

pub use describe::{CurrentCall, Description, Timing};
pub use entry::{Entry, EntryId, Flags, TimerData, TimerId, UpdateId};
pub use pending::{Hook, Pending, Warnings};
pub use restoring::Restored;
pub use targets::Lists;
pub use usage::Reserved;

use crate::error::{Error, Result};
use crate::handle::{Handle, Kind, Tag};
use crate::host::Target;
use crate::store::{Heap, Id, Slab};
use removing::Outlived;
use selectors::SelectorIndex;
use std::iter::successors;
use std::num::NonZeroU64;
use targets::Targets;
use texts::Texts;
use usage::Usage;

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
    pub timers: Slab<Entry<TimerData<T>>>,
    index: SelectorIndex<T>,
    texts: Texts,
    outlived: Option<Outlived<T>>,
    next_script_id: u32,
}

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
    #[inline]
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

    #[inline]
    pub fn update_handle(&self, id: UpdateId<U>) -> Handle {
        self.updates[id].handle(id)
    }

    #[inline]
    pub fn timer_handle(&self, id: TimerId<T>) -> Handle {
        self.timers[id].handle(id)
    }

    pub fn handle(&self, id: EntryId<U, T>) -> Handle {
        match id {
            EntryId::Update(id) => self.update_handle(id),
            EntryId::Timer(id) => self.timer_handle(id),
        }
    }

    /// The handle of the first live entry, in some fixed order, behind the place of `after`.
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

    /// A target's updates and then its owners, each newest first.
    #[inline]
    pub fn updates_in(&self, lists: Lists<U, T>) -> impl Iterator<Item = UpdateId<U>> {
        successors(lists.updates, |&id| self.updates[id].next())
    }

    /// A target's timers, newest first.
    #[inline]
    pub fn timers_in(&self, lists: Lists<U, T>) -> impl Iterator<Item = TimerId<T>> {
        successors(lists.timers, |&id| self.timers[id].next())
    }

    /// A target's update or fixed update.
    #[inline(always)]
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
    #[inline]
    pub fn target_flag(&self, lists: Lists<U, T>) -> Flags {
        let flags = match (lists.updates, lists.timers) {
            (Some(id), _) => self.updates[id].flags,
            (None, Some(id)) => self.timers[id].flags,
            (None, None) => Flags::empty(),
        };
        flags & Flags::TARGET_PAUSED
    }
}
