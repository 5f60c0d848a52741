//! The targets that have entries, found by their addresses.
//!
//! A target's record lies in the slot of its first entry, whose id it shares, and stays there when
//! that entry goes. But when one entry is left, the record moves to its slot. So a target's id
//! holds only until one of its entries is removed.

use super::entries::Body;
use super::{Core, Entries};
use crate::error::Result;
use crate::host::{Pointer, Target};
use crate::store::{Heap, Id, Index, NONE, hash_word};

#[derive(Default)]
pub struct Record {
    /// `None` in a slot without a target.
    pointer: Option<Target>,
    pub first: Id,
    /// The name's label plus one, above the three flags.
    bits: u32,
}

const PAUSED: u32 = 1;
const GROUP: u32 = 2;
const INDEXED: u32 = 4;
const NAME_SHIFT: u32 = 3;

impl Record {
    #[inline(always)]
    pub(super) fn new(pointer: Option<Target>, first: Id) -> Self {
        Self { pointer, first, bits: 0 }
    }

    /// Makes it look unused. Returns its target, and its name for the caller to release.
    #[inline(always)]
    pub(super) fn retire(&mut self) -> (Option<Target>, Id) {
        (self.pointer.take(), self.name())
    }

    #[inline(always)]
    pub(super) fn is_in_use(&self) -> bool {
        self.pointer.is_some()
    }

    #[inline(always)]
    pub fn pointer(&self) -> Target {
        self.pointer.expect("the record is in use")
    }

    #[inline]
    fn set(&mut self, flag: u32, value: bool) {
        self.bits = self.bits & !flag | if value { flag } else { 0 };
    }

    /// Native: the flag for all its entries. Cocos: the flag of its group of timers.
    pub fn is_paused(&self) -> bool {
        self.bits & PAUSED != 0
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.set(PAUSED, paused);
    }

    /// Cocos: whether it has a group, which may be empty while the walk visits it.
    pub fn has_group(&self) -> bool {
        self.bits & GROUP != 0
    }

    pub fn set_group(&mut self, group: bool) {
        self.set(GROUP, group);
    }

    /// Whether its timers are in the index of selectors.
    pub fn is_indexed(&self) -> bool {
        self.bits & INDEXED != 0
    }

    pub fn set_indexed(&mut self) {
        self.set(INDEXED, true);
    }

    pub fn name(&self) -> Id {
        (self.bits >> NAME_SHIFT).wrapping_sub(1)
    }

    pub fn set_name(&mut self, label: Id) {
        self.bits = self.bits & (PAUSED | GROUP | INDEXED) | label.wrapping_add(1) << NAME_SHIFT;
    }
}

pub struct Targets {
    index: Index,
    /// The target that left last, and its slot. Its record looks unused, but it keeps the slot and
    /// its place in the index, since a target that unschedules something often schedules something
    /// else next, and a new object often has the address of the one just freed.
    lingering: (Option<Target>, Id),
    /// The pool of that slot, once no remains are in it.
    lingering_pool: Option<u8>,
}

/// The slot that a new entry takes.
#[derive(Clone, Copy)]
pub(super) enum Vacancy {
    /// That of its target, which was lingering.
    Lingering,
    /// A free one, which is entered in the index under its new target's hash.
    Indexed(u32),
    Unindexed,
}

#[inline(always)]
fn hash(target: Target) -> u32 {
    hash_word(target.addr().get() as u64)
}

impl Targets {
    pub const fn new(heap: Heap) -> Self {
        Self { index: Index::new(heap), lingering: (None, NONE), lingering_pool: None }
    }

    pub fn len(&self) -> usize {
        self.index.len() - usize::from(self.lingering.0.is_some())
    }

    #[inline(always)]
    pub fn has_room(&self, extra: usize) -> bool {
        self.index.has_room(extra)
    }

    #[inline(always)]
    pub fn lingers_in(&self, id: Id) -> bool {
        self.lingering.1 == id
    }
}

impl Entries {
    /// `None` for `NONE`.
    #[inline(always)]
    pub fn get_target(&self, id: Id) -> Option<&Record> {
        self.slots.slot(id).map(|slot| &slot.record).filter(|record| record.is_in_use())
    }

    #[inline(always)]
    pub fn target(&self, id: Id) -> &Record {
        debug_assert!(self.get_target(id).is_some());
        &self.slots[id].record
    }

    #[inline(always)]
    pub fn target_mut(&mut self, id: Id) -> &mut Record {
        debug_assert!(self.get_target(id).is_some());
        &mut self.slots[id].record
    }

    /// The address of the target with this record, or null for `NONE`.
    pub fn target_pointer(&self, id: Id) -> Pointer {
        self.get_target(id).map_or(std::ptr::null_mut(), |record| record.pointer().as_ptr())
    }

    /// False for `NONE`.
    #[inline(always)]
    pub fn is_target_paused(&self, id: Id) -> bool {
        self.get_target(id).is_some_and(Record::is_paused)
    }

    /// As `find_target`, but `None` unless one look settles it.
    #[inline(always)]
    pub(super) fn glance(&self, target: Target) -> Option<Option<Id>> {
        match self.targets.index.glance(hash(target))? {
            Some(id) => (self.slots.slot(id)?.record.pointer == Some(target)).then_some(Some(id)),
            None => Some(None),
        }
    }

    #[inline(always)]
    pub fn find_target(&self, target: Target) -> Option<Id> {
        match self.glance(target) {
            Some(found) => found,
            None if self.targets.lingering.0 == Some(target) => None,
            None => self.search(target),
        }
    }

    #[inline(never)]
    fn search(&self, target: Target) -> Option<Id> {
        self.targets.index.find(hash(target), |id| {
            self.slots.slot(id).is_some_and(|slot| slot.record.pointer == Some(target))
        })
    }

    /// Where a new entry without an old target goes, if there is room and one look can tell.
    #[inline(always)]
    pub(super) fn vacancy(&self, target: Option<Target>, pool: usize) -> Option<Vacancy> {
        let targets = &self.targets;
        if target.is_some() && targets.lingering.0 == target {
            return (targets.lingering_pool == Some(pool as u8)).then_some(Vacancy::Lingering);
        }
        if self.slots.room(pool) == 0 {
            return None;
        }
        let Some(hash) = target.map(hash) else { return Some(Vacancy::Unindexed) };
        (targets.has_room(1) && targets.index.glance(hash) == Some(None))
            .then_some(Vacancy::Indexed(hash))
    }

    /// As `vacancy`, for a target that is known to be new and to have room.
    pub(super) fn make_vacancy(&mut self, target: Target, pool: usize) -> Vacancy {
        if self.targets.lingering.0 == Some(target) {
            if self.targets.lingering_pool == Some(pool as u8) {
                return Vacancy::Lingering;
            }
            self.evict();
        }
        Vacancy::Indexed(hash(target))
    }

    /// Claims a slot, which the caller must fill.
    #[inline(always)]
    pub(super) fn claim(&mut self, vacancy: Vacancy, pool: usize) -> Id {
        if let Vacancy::Lingering = vacancy {
            return std::mem::replace(&mut self.targets.lingering, (None, NONE)).1;
        }
        let id = self.slots.claim(pool);
        if let Vacancy::Indexed(hash) = vacancy {
            self.targets.index.insert(hash, id);
        }
        id
    }

    /// The slot, which has no record in use, now has no entry or remains either.
    #[inline(always)]
    pub(super) fn release_slot(&mut self, id: Id) {
        if self.targets.lingers_in(id) {
            self.targets.lingering_pool = Some(self.slots.pool_of(id) as u8);
        } else {
            self.slots.unclaim(id);
        }
    }

    /// Makes this the lingering target, and forgets the one before. `pool` is the slot's, if it holds
    /// nothing else.
    #[inline(always)]
    pub(super) fn linger(&mut self, target: Option<Target>, id: Id, pool: Option<usize>) {
        self.targets.lingering_pool = pool.map(|pool| pool as u8);
        if let (Some(target), id) = std::mem::replace(&mut self.targets.lingering, (target, id)) {
            self.leave_slot(target, id);
        }
    }

    pub(super) fn evict(&mut self) {
        self.linger(None, NONE, None);
    }

    #[inline(never)]
    fn leave_slot(&mut self, target: Target, id: Id) {
        self.targets.index.remove(hash(target), id);
        if matches!(self.slots[id].body, Body::Vacant) {
            self.slots.unclaim(id);
        }
    }

    pub(super) fn reserve_targets(&mut self, extra: usize) -> Result<()> {
        self.evict();
        let Self { slots, targets: Targets { index, .. }, .. } = self;
        if index.has_room(extra) || slots.end() as usize > 4 * index.len() {
            return index.reserve(extra, |id| hash(slots[id].record.pointer()));
        }
        // Reading the slots in order is quicker than following the index, unless few have targets.
        *index = index.emptied(extra)?;
        slots.iter().for_each(|(id, slot)| {
            if let Some(target) = slot.record.pointer {
                index.insert(hash(target), id);
            }
        });
        Ok(())
    }

    pub(super) fn trim_targets(&mut self, keep: usize) {
        self.evict();
        self.targets.index.trim(keep, |id| hash(self.slots[id].record.pointer()));
    }
}

impl Core {
    /// Has the host retain the target, if it asked to.
    #[inline(always)]
    pub fn hold(&mut self, target: Target) {
        if self.rules.holds {
            self.chores.retain(target);
        }
    }

    /// Forgets a target that has neither entries nor a group.
    #[inline(always)]
    pub fn drop_target(&mut self, id: Id) {
        let (pointer, name) = self.entries.target_mut(id).retire();
        if name != NONE {
            self.labels.release(name);
        }
        let is_vacant = matches!(self.entries.slots[id].body, Body::Vacant);
        self.entries.linger(pointer, id, is_vacant.then(|| self.entries.slots.pool_of(id)));
    }

    /// Moves a target's record to the slot of its only entry, so that the two take one slot. The
    /// index of selectors goes by a target's id, so the records of those in it stay.
    #[inline(never)]
    pub(super) fn move_target(&mut self, id: Id, only: Id) {
        let entries = &mut self.entries;
        if entries.target(id).is_indexed() {
            return;
        }
        let record = std::mem::take(entries.target_mut(id));
        entries.leave_slot(record.pointer(), id);
        entries.targets.index.insert(hash(record.pointer()), only);
        (entries.slots[only].record, entries[only].target) = (record, only);
        self.cocos.follow_target(id, only);
    }
}
