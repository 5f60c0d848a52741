//! Pausing and resuming targets, entries and clocks.

use super::{Core, EntrySpec, Flags, Handle, Kind};
use crate::error::{Error, Result};
use crate::host::Target;
use crate::store::{Id, NONE};

#[derive(Clone, Copy)]
pub enum Pausable {
    Target(Target),
    Entry(Handle),
    Clock(u64),
}

impl Core {
    pub fn set_paused(&mut self, what: Pausable, paused: bool) -> Result<()> {
        match what {
            Pausable::Target(target) => {
                if let Some(target) = self.entries.find_target(target) {
                    self.set_target_paused(target, paused, i32::MIN);
                }
            }
            Pausable::Entry(handle) => {
                let id = self.entries.resolve(handle)?;
                if self.entries[id].kind == Kind::Owner {
                    return Err(Error::Unsupported(&"an owner cannot be paused"));
                }
                self.entries[id].flags.set(Flags::PAUSED, paused);
                self.refresh(id);
            }
            Pausable::Clock(clock) => self.set_clock_paused(clock, paused)?,
        }
        Ok(())
    }

    /// Whether the entry is paused through its target.
    #[inline]
    pub fn is_paused_by_target(&self, id: Id) -> bool {
        let entry = &self.entries[id];
        if self.is_native() || !entry.is_update() {
            self.entries.is_target_paused(entry.target)
        } else {
            entry.flags.any(Flags::HALTED)
        }
    }

    #[inline]
    pub fn is_active(&self, id: Id) -> bool {
        !self.entries[id].flags.any(Flags::PAUSED) && !self.is_paused_by_target(id)
    }

    /// Brings the entry's lane or timer into line with its pause flags.
    pub fn refresh(&mut self, id: Id) {
        let active = self.is_active(id);
        match self.entries[id].kind {
            Kind::Update | Kind::FixedUpdate => {
                let (lanes, at) = self.update_lane(id);
                lanes.block_mut(at).set_active(at.lane(), active);
            }
            Kind::Timer | Kind::Script if self.is_native() => self.set_native_active(id, active),
            Kind::Timer | Kind::Script => self.edit_cocos(id, |_| {}),
            Kind::Owner | Kind::Post => {}
        }
    }

    /// Native: scheduling something as paused sets its target's flag.
    #[inline(always)]
    pub(super) fn pause_new_native(&mut self, id: Id, spec: &EntrySpec) {
        if spec.paused && self.is_native() && self.entries[id].target != NONE {
            self.set_target_paused(self.entries[id].target, true, i32::MIN);
        }
    }

    /// In the cocos profiles an update below `priority` is left alone.
    fn set_target_paused(&mut self, target: Id, paused: bool, priority: i32) {
        let native = self.is_native();
        if let Some(id) = self.update_of(target, Kind::Update).filter(|_| !native) {
            let (spared, update) = (self.priority(id) < priority, &mut self.entries[id]);
            if !spared && update.flags.any(Flags::HALTED) != paused {
                update.flags.set(Flags::HALTED, paused);
                self.refresh(id);
            }
        }
        let record = self.entries.target_mut(target);
        if record.is_paused() != paused && (native || record.has_group()) {
            record.set_paused(paused);
            let mut next = self.first_entry(target);
            while let Some(id) = next {
                self.refresh(id);
                next = self.sibling_after(id);
            }
        }
    }

    pub fn is_target_paused(&self, target: Target) -> bool {
        let Some(target) = self.entries.find_target(target) else { return false };
        let record = self.entries.target(target);
        if self.is_native() || record.has_group() || self.rules.paused_ignores_update {
            return record.is_paused();
        }
        self.update_of(target, Kind::Update).is_some_and(|id| self.is_paused_by_target(id))
    }

    /// Whether pausing from `priority` pauses and lists the target with this record, if any.
    fn is_hit_by_pause(&self, target: Id, priority: i32) -> bool {
        self.entries.get_target(target).is_some_and(|record| {
            if self.is_native() {
                !record.is_paused() && !self.is_spared(target, priority)
            } else {
                record.has_group()
                    || self.updates_of(target).any(|id| self.priority(id) >= priority)
            }
        })
    }

    pub fn count_pause_from(&self, priority: i32) -> usize {
        (0..self.entries.end()).filter(|&target| self.is_hit_by_pause(target, priority)).count()
    }

    pub fn pause_from(&mut self, priority: i32, mut list: impl FnMut(Target)) {
        for target in 0..self.entries.end() {
            if self.is_hit_by_pause(target, priority) {
                self.set_target_paused(target, true, priority);
                list(self.entries.target(target).pointer());
            }
        }
    }
}
