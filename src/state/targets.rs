//! The targets that have entries, found by their addresses.

use super::Core;
use crate::error::Result;
use crate::host::Target;
use crate::store::{Heap, Id, Index, Slab, Slot, hash_word};
use std::ops;

pub struct Record {
    /// `None` in a vacant slot.
    pointer: Option<Target>,
    pub first: Id,
    /// The name's label plus one, above the three flags.
    bits: u32,
}

impl Slot for Record {
    fn vacant(next: Id) -> Self {
        Self { pointer: None, first: next, bits: 0 }
    }

    fn next_vacant(&self) -> Id {
        self.first
    }

    fn is_vacant(&self) -> bool {
        self.pointer.is_none()
    }
}

const PAUSED: u32 = 1;
const GROUP: u32 = 2;
const INDEXED: u32 = 4;
const NAME_SHIFT: u32 = 3;

impl Record {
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
    records: Slab<Record>,
    index: Index,
    /// The target that left last. Its record looks vacant, but is still in the slab and the index,
    /// since a target that unschedules something often schedules something else next.
    lingering: Option<(Target, Id)>,
}

#[inline]
fn hash(target: Target) -> u32 {
    hash_word(target.addr().get() as u64)
}

impl Targets {
    pub const fn new(heap: Heap) -> Self {
        Self { records: Slab::new(heap), index: Index::new(heap), lingering: None }
    }

    pub fn len(&self) -> usize {
        self.index.len() - usize::from(self.lingering.is_some())
    }

    pub fn end(&self) -> Id {
        self.records.end()
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<&Record> {
        self.records.get(id)
    }

    #[inline(always)]
    pub fn find(&self, target: Target) -> Option<Id> {
        if self.lingers(target) {
            return None;
        }
        self.index.find(hash(target), |id| {
            self.records.slot(id).is_some_and(|record| record.pointer == Some(target))
        })
    }

    #[inline(always)]
    fn lingers(&self, target: Target) -> bool {
        self.lingering.is_some_and(|(lingering, _)| lingering == target)
    }

    #[inline(always)]
    pub(super) fn add(&mut self, target: Target, first: Id) -> Id {
        let (id, record) = match self.lingering.take_if(|&mut (lingering, _)| lingering == target) {
            Some((_, id)) => (id, self.records.slot_mut(id).expect("its page is kept")),
            None => {
                let (id, record) = self.records.claim();
                self.index.insert(hash(target), id);
                (id, record)
            }
        };
        *record = Record { pointer: Some(target), first, bits: 0 };
        id
    }

    #[inline(never)]
    fn evict(&mut self) {
        if let Some((target, id)) = self.lingering.take() {
            self.index.remove(hash(target), id);
            self.records.remove(id);
        }
    }

    /// The address of the target with this record, or null for `NONE`.
    pub fn pointer(&self, id: Id) -> crate::host::Pointer {
        self.get(id).map_or(std::ptr::null_mut(), |record| record.pointer().as_ptr())
    }

    /// False for `NONE`.
    #[inline(always)]
    pub fn is_paused(&self, id: Id) -> bool {
        self.get(id).is_some_and(Record::is_paused)
    }

    #[inline(always)]
    pub fn reserve(&mut self, extra: usize) -> Result<()> {
        if self.records.has_room(extra) && self.index.has_room(extra) {
            Ok(())
        } else {
            self.grow(extra)
        }
    }

    #[cold]
    fn grow(&mut self, extra: usize) -> Result<()> {
        self.evict();
        self.records.reserve(extra)?;
        self.index.reserve(extra, |id| hash(self.records[id].pointer()))
    }

    pub fn trim(&mut self, keep: usize) {
        self.evict();
        self.records.trim(keep);
        self.index.trim(keep, |id| hash(self.records[id].pointer()));
    }
}

impl ops::Index<Id> for Targets {
    type Output = Record;
    #[inline(always)]
    fn index(&self, id: Id) -> &Record {
        &self.records[id]
    }
}

impl ops::IndexMut<Id> for Targets {
    #[inline(always)]
    fn index_mut(&mut self, id: Id) -> &mut Record {
        &mut self.records[id]
    }
}

impl Core {
    /// Has the host retain the target, if it asked to.
    #[inline(always)]
    pub fn hold(&mut self, target: Id) {
        if self.rules.holds {
            self.chores.retain(self.targets[target].pointer());
        }
    }

    /// Forgets a target that has neither entries nor a group.
    #[inline(always)]
    pub fn drop_target(&mut self, id: Id) {
        let record = &mut self.targets[id];
        self.labels.release(record.name());
        let pointer = record.pointer.take();
        if self.targets.lingering.is_some() {
            self.targets.evict();
        }
        self.targets.lingering = pointer.map(|pointer| (pointer, id));
    }
}
