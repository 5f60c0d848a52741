//! Pausing and resuming targets and entries.

use super::entries::Lists;
use super::members::EntryId;
use super::state::Native;
use super::timer::{Place, TimerId};
use super::updates::UpdateId;
use crate::handle::Kind;
use crate::host::Target;
use crate::registry::Flags;
use crate::traps::Trap;

impl Native {
    pub fn is_target_paused(&self, target: Target) -> bool {
        !self.registry.target_flag(self.registry.find(Some(target))).is_empty()
    }

    #[inline]
    pub fn set_target_paused(&mut self, target: Target, paused: bool) {
        let lists = self.registry.find(Some(target));
        if lists.is_empty() && paused && self.registry.pending.wants(Trap::PauseForgotten) {
            self.registry.warn_of_target(target, Trap::PauseForgotten);
        }
        if self.registry.target_flag(lists).is_empty() == paused {
            self.flag_target(lists, paused);
        }
    }

    /// Gives each entry of a target its copy of the target's flag.
    pub(super) fn flag_target(&mut self, lists: Lists, paused: bool) {
        let mut next = lists.updates;
        while let Some(id) = next {
            let entry = &mut self.registry.updates[id];
            entry.flags.set(Flags::TARGET_PAUSED, paused);
            next = entry.next();
            self.refresh_update(id);
        }
        let mut next = lists.timers;
        while let Some(id) = next {
            next = self.registry.timers[id].next();
            self.flag_timer(id, Flags::TARGET_PAUSED, paused);
        }
    }

    pub fn set_entry_paused(&mut self, id: EntryId, paused: bool) {
        let flags = match id {
            EntryId::Update(id) => {
                self.registry.updates[id].flags.set(Flags::PAUSED, paused);
                self.refresh_update(id);
                self.registry.updates[id].flags
            }
            EntryId::Timer(id) => {
                self.flag_timer(id, Flags::PAUSED, paused);
                self.registry.timers[id].flags
            }
        };
        if !paused && flags.contains(Flags::TARGET_PAUSED) {
            self.warn(id, Trap::TargetStillPaused);
        }
    }

    /// Brings an update's lane into line with its pause flags.
    #[inline]
    pub(super) fn refresh_update(&mut self, id: UpdateId) {
        let entry = &self.registry.updates[id];
        let (kind, at, active) = (entry.kind, entry.data, entry.flags.is_active());
        if kind != Kind::Owner
            && self.list_mut(kind).0.activate(at, active)
            && kind == Kind::FixedUpdate
        {
            let count = &mut self.clocks[self.fixed_updates.row(at).1].agenda.active_fixed_updates;
            *count = if active { *count + 1 } else { *count - 1 };
        }
    }

    fn flag_timer(&mut self, id: TimerId, flag: Flags, value: bool) {
        let timers = &mut self.registry.timers;
        let entry = &mut timers[id];
        let (was_active, clock) = (entry.flags.is_active(), entry.data.own.clock);
        entry.flags.set(flag, value);
        if entry.flags.is_active() == was_active {
            return;
        }
        let (reading, agenda) = self.clocks.read(clock);
        agenda.follow_flags(id, reading, timers);
        let timer = &timers[id].data.own;
        if timer.place != Place::Paused {
            let (counts, deadline) = (timer.counts, timer.deadline);
            self.set_alarm(clock, counts, deadline);
        }
    }

    fn is_hit_by_pause(&self, lists: Lists, least: i32) -> bool {
        self.registry.target_flag(lists).is_empty() && !self.is_spared(lists, least)
    }

    /// Gives `list` each target that pausing from `least` would list, once.
    pub fn targets_from(&self, least: i32, list: &mut dyn FnMut(Target)) {
        let hit = self.registry.targets().filter(|&(_, lists)| self.is_hit_by_pause(lists, least));
        hit.for_each(|(target, _)| list(target));
    }

    pub fn pause_from(&mut self, least: i32) {
        self.for_each_entry(|native, _, target| {
            let lists = native.registry.find(target);
            if native.is_hit_by_pause(lists, least) {
                native.flag_target(lists, true);
            }
        });
    }
}
