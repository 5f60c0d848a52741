//! The record that every entry has, whatever its kind and profile, and how one is made.

use super::targets::{Record, Targets, Vacancy};
use super::{Core, EntrySpec, Remains};
use crate::error::{Error, Result};
use crate::host::ContextFn;
use crate::limits::{CCSCHED_MAX_ADDED_PER_TICK, CCSCHED_MAX_ENTRIES};
use crate::store::{Heap, Id, NONE, Owners, Slab, Spot};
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
    /// A timer that is in the index of selectors.
    pub const INDEXED: u8 = 128;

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
    /// A timer's selector label (or `NONE`), a script entry's id, or how often an update has been
    /// replaced in place.
    pub identity: u32,
    /// The lane of an update or a cocos timer.
    pub spot: Spot,
    pub clock: u16,
    pub kind: Kind,
    pub flags: Flags,
}

impl Handle {
    /// The handle of the post with this number.
    pub fn of_post(number: u64) -> Self {
        Self { serial: number, index: NONE, revision: 0 }
    }

    #[inline]
    pub fn post_number(self) -> Option<u64> {
        (self == Self::of_post(self.serial)).then_some(self.serial)
    }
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
    pub fn selector(&self) -> Id {
        if self.kind == Kind::Timer { self.identity } else { NONE }
    }
}

/// A removed entry's slot carries what is owed to the host, so removal needs no memory.
#[derive(Default)]
pub(super) enum Body {
    Live(Entry),
    Dead(Remains),
    #[default]
    Vacant,
}

/// Room for an entry and for its target's record. Most targets have one entry, and share its slot,
/// so that finding the one brings the other into the cache. A slot is claimed while either is there.
#[derive(Default)]
#[repr(C)]
pub(super) struct Slot {
    pub record: Record,
    pub body: Body,
}

// The memory budget of a target with an update has no room for more.
const _: () = assert!(size_of::<Slot>() <= 56);

/// The two pools of slots. Each page of the second has a page of native timers with the same ids.
pub const PLAIN: usize = 0;
pub const TIMED: usize = 1;

/// `len` is kept away from `next_serial`, or the compiler would add to both with one wide load, which
/// stalls behind a removal's store to `len`.
#[repr(C)]
pub struct Entries {
    len: usize,
    pub(super) slots: Slab<Slot, 2>,
    pub(super) targets: Targets,
    next_serial: u64,
    /// `next_serial` when the outermost call began.
    call_serial: u64,
}

impl Entries {
    pub const fn new(heap: Heap) -> Self {
        Self {
            slots: Slab::new(heap),
            targets: Targets::new(heap),
            len: 0,
            next_serial: 1,
            call_serial: 1,
        }
    }

    /// Counts the dead that are still owed something, too.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The id of every entry and every target is below this.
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
        match &self.slots.slot(id)?.body {
            Body::Live(entry) => Some(entry),
            _ => None,
        }
    }

    #[inline]
    pub fn handle(&self, id: Id) -> Handle {
        let entry = &self[id];
        Handle {
            serial: entry.serial,
            index: id,
            revision: if entry.is_update() { entry.identity } else { 0 },
        }
    }

    #[inline]
    pub fn resolve(&self, handle: Handle) -> Result<Id> {
        let live = self.get(handle.index).is_some_and(|entry| !entry.flags.any(Flags::CANCELLED));
        if live && self.handle(handle.index) == handle {
            Ok(handle.index)
        } else {
            Err(Error::NotFound)
        }
    }

    /// Whether one more entry, or one `add_remains`, is within the limits.
    #[inline(always)]
    pub(super) fn check_limits(&self) -> Result<()> {
        if self.len >= CCSCHED_MAX_ENTRIES as usize {
            return Err(Error::Limit(&"CCSCHED_MAX_ENTRIES"));
        }
        if self.next_serial - self.call_serial >= u64::from(CCSCHED_MAX_ADDED_PER_TICK) {
            return Err(Error::Limit(&"CCSCHED_MAX_ADDED_PER_TICK"));
        }
        Ok(())
    }

    /// The next entry, as it is if its target, if it has one, is new.
    #[inline(always)]
    pub(super) fn new_entry(
        &self,
        id: Id,
        spec: &EntrySpec,
        kind: Kind,
        identity: u32,
        clock: u16,
    ) -> Entry {
        let mut flags = Flags::default();
        flags.set(Flags::HAS_CONTEXT, spec.has_context);
        flags.set(if spec.target.is_some() { Flags::HALTED } else { Flags::PAUSED }, spec.paused);
        Entry {
            serial: self.next_serial,
            destroy: spec.destroy,
            target: spec.target.map_or(NONE, |_| id),
            prev: id,
            next: id,
            identity,
            spot: Spot::NONE,
            clock,
            kind,
            flags,
        }
    }

    /// An entry or its remains have left their slot.
    #[inline(always)]
    pub(super) fn uncount(&mut self) {
        self.len -= 1;
    }

    #[inline(always)]
    pub fn free(&mut self, id: Id) {
        self.uncount();
        let slot = &mut self.slots[id];
        slot.body = Body::Vacant;
        if !slot.record.is_in_use() {
            self.release_slot(id);
        }
    }

    #[inline(always)]
    pub(super) fn bury(&mut self, id: Id, remains: Remains) {
        self.slots[id].body = Body::Dead(remains);
    }

    pub(super) fn add_remains(&mut self, remains: Remains) -> Id {
        // It counts against the limit, or destructors could replace one another for ever.
        (self.next_serial, self.len) = (self.next_serial + 1, self.len + 1);
        let id = self.slots.claim(PLAIN);
        self.bury(id, remains);
        id
    }

    #[inline(always)]
    pub(super) fn remains(&mut self, id: Id) -> &mut Remains {
        match &mut self.slots[id].body {
            Body::Dead(remains) => remains,
            _ => unreachable!("only the dead are queued"),
        }
    }
}

impl Owners for Entries {
    #[inline(always)]
    fn serial(&self, id: Id) -> u64 {
        self[id].serial
    }

    fn spot(&self, id: Id) -> Spot {
        self[id].spot
    }

    #[inline(always)]
    fn set_spot(&mut self, id: Id, spot: Spot) {
        self[id].spot = spot;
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
        match &mut self.slots[id].body {
            Body::Live(entry) => entry,
            _ => unreachable!("the entry is live"),
        }
    }
}

impl Core {
    /// Makes room in a pool for one entry or `add_remains`, and for a target if there is a new one.
    #[inline(always)]
    pub(super) fn admit(&mut self, pool: usize, new_target: bool) -> Result<()> {
        self.entries.check_limits()?;
        let targets = usize::from(new_target);
        if self.entries.slots.room(pool) > 0 && (!new_target || self.entries.targets.has_room(1)) {
            return Ok(());
        }
        self.grow(pool, 1, targets)
    }

    /// Makes room for so many more slots in a pool, and targets.
    #[cold]
    pub(super) fn grow(&mut self, pool: usize, slots: usize, targets: usize) -> Result<()> {
        self.entries.evict();
        while self.entries.slots.room(pool) < slots {
            self.entries.slots.add_page(pool, &mut |number| {
                if pool == TIMED { self.native.timers.add_page(number) } else { Ok(()) }
            })?;
        }
        self.entries.reserve_targets(targets)
    }

    /// Puts the next entry in the slot claimed for it.
    #[inline(always)]
    pub(super) fn fill(&mut self, id: Id, slot: Slot) {
        let entries = &mut self.entries;
        entries.slots[id] = slot;
        (entries.next_serial, entries.len) = (entries.next_serial + 1, entries.len + 1);
        self.capacity.note(entries.len);
    }

    /// Makes an entry for which there is room, and joins it to its target, whose record is
    /// `target` if it has one. Returns its id and a copy. Its lane or timer is the caller's to add.
    #[inline(always)]
    pub(super) fn add_entry(
        &mut self,
        spec: &EntrySpec,
        target: Option<Id>,
        (kind, pool): (Kind, usize),
        identity: u32,
        clock: u16,
    ) -> (Id, Entry) {
        let entries = &mut self.entries;
        let new_target = spec.target.filter(|_| target.is_none());
        let vacancy = new_target.map_or(Vacancy::Unindexed, |new| entries.make_vacancy(new, pool));
        let id = entries.claim(vacancy, pool);
        let mut entry = entries.new_entry(id, spec, kind, identity, clock);
        entry.target = target.unwrap_or(entry.target);
        self.fill(id, Slot { record: Record::new(new_target, id), body: Body::Live(entry) });
        match (target, new_target) {
            (Some(target), _) => self.link(target, id, kind),
            (None, Some(pointer)) if self.is_native() => self.hold(pointer),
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
        core.entries[stale.index].identity = u32::MAX;
        let newest = core.schedule_update(&spec).unwrap().handle;
        assert!(core.entries.resolve(stale).is_err() && core.entries.resolve(newest).is_ok());
    }
}
