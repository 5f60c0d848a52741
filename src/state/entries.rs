//! The record that every entry has, whatever its kind and profile, and how one is made.

use super::{Core, EntrySpec, Remains};
use crate::error::{Error, Result};
use crate::host::ContextFn;
use crate::limits::{CCSCHED_MAX_ADDED_PER_TICK, CCSCHED_MAX_ENTRIES};
use crate::store::{Heap, Id, NONE, Slab};
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Update,
    FixedUpdate,
    Timer,
    Script,
    Owner,
    /// Only described as an entry: posts live in the driver's queue.
    Post,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Handle {
    pub serial: u64,
    pub index: Id,
    pub revision: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Flags(u8);

impl Flags {
    /// Paused through its handle.
    pub const PAUSED: u8 = 1;
    /// The pause flag that a cocos update has apart from its target's timers. Others ignore it.
    pub const HALTED: u8 = 2;
    /// Unscheduled, but kept until the walk removes it: a cocos2 update or a cocos script entry.
    pub const CANCELLED: u8 = 4;
    pub const HAS_CONTEXT: u8 = 8;
    pub const NAMED: u8 = 16;
    pub const WARNED: u8 = 32;
    pub const RAN_AWAY: u8 = 64;

    #[inline]
    pub fn any(self, flags: u8) -> bool {
        self.0 & flags != 0
    }

    #[inline]
    pub fn set(&mut self, flag: u8, value: bool) {
        self.0 = self.0 & !flag | if value { flag } else { 0 };
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    /// The order of scheduling. It is never reused, so it is also the generation in handles.
    pub serial: u64,
    pub destroy: Option<ContextFn>,
    /// Its target's record, or `NONE`; and its neighbours in that target's ring of entries.
    pub target: Id,
    pub prev: Id,
    pub next: Id,
    /// An update's priority, a timer's selector label (or `NONE`), a script entry's id.
    pub identity: u32,
    /// How often an update has been replaced in place; a native timer's record; how much older
    /// than a cocos timer its group is.
    pub detail: u32,
    pub clock: u16,
    pub kind: Kind,
    pub flags: Flags,
}

impl Entry {
    #[inline]
    pub fn is_update(&self) -> bool {
        matches!(self.kind, Kind::Update | Kind::FixedUpdate)
    }

    #[inline]
    pub fn is_timer(&self) -> bool {
        matches!(self.kind, Kind::Timer | Kind::Script)
    }

    #[inline]
    pub fn priority(&self) -> i32 {
        self.identity.cast_signed()
    }

    #[inline]
    pub fn selector(&self) -> Id {
        if self.kind == Kind::Timer { self.identity } else { NONE }
    }
}

/// A removed entry's slot carries what is owed to the host, so removal needs no memory.
enum Slot {
    Live(Entry),
    Dead(Remains),
    Vacant(Id),
}

impl crate::store::Slot for Slot {
    fn vacant(next: Id) -> Self {
        Self::Vacant(next)
    }

    fn next_vacant(&self) -> Id {
        if let Self::Vacant(next) = *self { next } else { unreachable!("the free list is sound") }
    }

    fn is_vacant(&self) -> bool {
        matches!(self, Self::Vacant(_))
    }
}

// The memory budget of a target with an update has no room for more.
const _: () = assert!(size_of::<Slot>() <= 40);

pub struct Entries {
    slots: Slab<Slot>,
    next_serial: u64,
    /// `next_serial` when the outermost call began.
    call_serial: u64,
}

impl Entries {
    pub const fn new(heap: Heap) -> Self {
        Self { slots: Slab::new(heap), next_serial: 1, call_serial: 1 }
    }

    /// Counts the dead that are still owed something, too.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn end(&self) -> Id {
        self.slots.end()
    }

    pub fn next_serial(&self) -> u64 {
        self.next_serial
    }

    /// Starts the count against `CCSCHED_MAX_ADDED_PER_TICK`.
    #[inline]
    pub fn begin_outermost_call(&mut self) {
        self.call_serial = self.next_serial;
    }

    #[inline(always)]
    pub fn get(&self, id: Id) -> Option<&Entry> {
        match self.slots.slot(id)? {
            Slot::Live(entry) => Some(entry),
            _ => None,
        }
    }

    #[inline]
    pub fn handle(&self, id: Id) -> Handle {
        let entry = &self[id];
        Handle {
            serial: entry.serial,
            index: id,
            revision: if entry.is_update() { entry.detail } else { 0 },
        }
    }

    pub fn resolve(&self, handle: Handle) -> Result<Id> {
        let live = self.get(handle.index).is_some_and(|entry| !entry.flags.any(Flags::CANCELLED));
        if live && self.handle(handle.index) == handle {
            Ok(handle.index)
        } else {
            Err(Error::NotFound)
        }
    }

    /// Makes room for one more entry, or one `add_remains`, within the limits.
    #[inline(always)]
    pub fn admit(&mut self) -> Result<()> {
        if self.slots.len() >= CCSCHED_MAX_ENTRIES as usize {
            return Err(Error::Limit(&"CCSCHED_MAX_ENTRIES"));
        }
        if self.next_serial - self.call_serial >= u64::from(CCSCHED_MAX_ADDED_PER_TICK) {
            return Err(Error::Limit(&"CCSCHED_MAX_ADDED_PER_TICK"));
        }
        self.slots.reserve(1)
    }

    pub fn reserve(&mut self, extra: usize) -> Result<()> {
        self.slots.reserve(extra)
    }

    pub fn trim(&mut self, keep: usize) {
        self.slots.trim(keep);
    }

    #[inline(always)]
    pub fn free(&mut self, id: Id) {
        self.slots.remove(id);
    }

    pub(super) fn bury(&mut self, id: Id, remains: Remains) {
        self.slots[id] = Slot::Dead(remains);
    }

    pub(super) fn add_remains(&mut self, remains: Remains) -> Id {
        // It counts against the limit, or destructors could replace one another for ever.
        self.next_serial += 1;
        self.slots.insert(Slot::Dead(remains))
    }

    #[inline(always)]
    pub(super) fn remains(&mut self, id: Id) -> &mut Remains {
        match &mut self.slots[id] {
            Slot::Dead(remains) => remains,
            _ => unreachable!("only the dead are queued"),
        }
    }
}

impl Index<Id> for Entries {
    type Output = Entry;
    #[inline(always)]
    fn index(&self, id: Id) -> &Entry {
        self.get(id).expect("the entry is live")
    }
}

impl IndexMut<Id> for Entries {
    #[inline(always)]
    fn index_mut(&mut self, id: Id) -> &mut Entry {
        match &mut self.slots[id] {
            Slot::Live(entry) => entry,
            _ => unreachable!("the entry is live"),
        }
    }
}

impl Core {
    /// Makes room for an entry, and for its target if that has no record yet.
    #[inline(always)]
    pub(super) fn admit(&mut self, spec: &EntrySpec, target: Option<Id>) -> Result<()> {
        self.entries.admit()?;
        if spec.target.is_some() && target.is_none() { self.targets.reserve(1) } else { Ok(()) }
    }

    /// Makes an entry for which there is room, and joins it to its target, whose record is
    /// `target` if it has one. Returns its id and a copy. Its lane or timer is the caller's to add.
    #[inline(always)]
    pub(super) fn add_entry(
        &mut self,
        spec: &EntrySpec,
        target: Option<Id>,
        kind: Kind,
        identity: u32,
        clock: u16,
    ) -> (Id, Entry) {
        let mut flags = Flags::default();
        flags.set(Flags::HAS_CONTEXT, spec.has_context);
        flags.set(Flags::PAUSED, spec.paused && spec.target.is_none());
        flags.set(Flags::HALTED, spec.paused && spec.target.is_some());
        let (id, slot) = self.entries.slots.claim();
        let record = match (target, spec.target) {
            (None, Some(pointer)) => self.targets.add(pointer, id),
            _ => target.unwrap_or(NONE),
        };
        let (serial, destroy) = (self.entries.next_serial, spec.destroy);
        let entry = Entry {
            serial,
            destroy,
            target: record,
            prev: id,
            next: id,
            identity,
            detail: 0,
            clock,
            kind,
            flags,
        };
        *slot = Slot::Live(entry);
        self.entries.next_serial += 1;
        self.capacity.note(self.entries.len());
        match (target, spec.target) {
            (Some(target), _) => self.link(target, id, kind),
            (None, Some(pointer)) if self.rules.holds && self.is_native() => {
                self.chores.retain(pointer)
            }
            _ => {}
        }
        (id, entry)
    }
}

#[cfg(test)]
mod tests {
    use crate::cocos::Vector;
    use crate::host::{Call, Target};
    use crate::state::{Core, EntrySpec, Kind, Profile, Rules, TimerSpec, UpdateSpec};
    use crate::store::Heap;

    fn core(profile: Profile) -> (Core, EntrySpec<'static>) {
        let rules = Rules {
            profile,
            holds: false,
            paused_ignores_update: false,
            update_again_sets_pause: false,
        };
        (
            Core::new(rules, Vector::PLAIN, Heap::SYSTEM, false),
            EntrySpec::plain(Some(Target::dangling()), Call::VACANT),
        )
    }

    #[test]
    fn groups_and_handles_outlast_four_billion_entries() {
        let (mut core, entry) = core(Profile::Cocos3);
        let add = |core: &mut Core, serial| {
            (core.entries.next_serial, core.entries.call_serial) = (serial, serial);
            let handle = core.schedule_timer(&TimerSpec::endless(entry, 1.0)).unwrap().handle;
            core.check();
            handle
        };
        let (first, second) = (add(&mut core, 1), add(&mut core, 2));
        core.remove(second.index);
        let late = add(&mut core, 2 + (1 << 32));
        assert!(late.index == second.index && core.entries.resolve(second).is_err());
        core.remove(first.index);
        add(&mut core, 1 << 62);
        assert_eq!(core.entries.resolve(late), Ok(late.index));
    }

    #[test]
    fn a_revision_does_not_wrap_round_to_a_stale_handle() {
        let (mut core, entry) = core(Profile::Native);
        core.create_clock().unwrap();
        let spec = UpdateSpec { entry, priority: 0, kind: Kind::Update };
        let stale = core.schedule_update(&spec).unwrap().handle;
        core.entries[stale.index].detail = u32::MAX;
        let newest = core.schedule_update(&spec).unwrap().handle;
        assert!(core.entries.resolve(stale).is_err() && core.entries.resolve(newest).is_ok());
    }
}
