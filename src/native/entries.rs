//! What the host does to entries and targets: scheduling, pausing, describing and removing them.

use super::clocks::{ClockId, Stage};
use super::members::EntryId;
use super::state::{Lists, Native};
use super::time;
use super::timer::TimerId;
use super::updates::{Update, UpdateId};
use super::walk::Calling;
use crate::error::{Error, Result};
use crate::handle::{Handle, Kind};
use crate::host::{Call, Pointer, Target};
use crate::registry::{CurrentCall, Description, Flags};
use crate::spec::{EntrySpec, Scheduled, Selector, TimerSpec, UpdateSpec};
use crate::store::Slot;
use crate::traps::Trap;

/// A timer that is started afresh in so many ticks, without a call, gets a warning.
const RESTARTS: u8 = 50;

impl Native {
    pub fn schedule_update(&mut self, spec: &UpdateSpec) -> Result<Scheduled> {
        let clock = self.clocks.resolve(spec.entry.clock)?;
        let update = Update { call: spec.entry.call, clock, priority: spec.priority };
        let lists = self.registry.find(spec.entry.target);
        let inherited = self.registry.target_flag(lists);
        self.clocks.agenda(clock).members.reserve_one(clock)?;
        let old = self.registry.update_in(lists, spec.kind);
        let keeps_place =
            |&id: &UpdateId| self.updates.keeps_place(&self.registry.updates[id], update);
        let id = if let Some(id) = old.filter(keeps_place) {
            let object = self.updates.get(&self.registry.updates[id]).call.object;
            self.registry.replace_update(id, &spec.entry, object, self.is_running(id))?;
            self.updates.replace(id, &self.registry.updates[id], update, &mut self.clocks);
            id
        } else {
            let flags = inherited | Flags::asked_by(&spec.entry);
            self.updates.make_room(spec.kind, &mut self.registry.updates)?;
            let id = self.registry.add_update(lists, &spec.entry, spec.kind, flags, Slot::NONE)?;
            let waits = self.clocks.stage() != Stage::Over;
            self.updates.add(id, update, waits, &mut self.registry.updates, &mut self.clocks);
            old.into_iter().for_each(|old| self.remove_update(old));
            id
        };
        self.note_target(lists, inherited, &spec.entry);
        let handle = self.registry.last_handle(Handle::UPDATES, id.number());
        Ok(Scheduled { handle, took_context: true })
    }

    pub fn schedule_timer(&mut self, spec: &TimerSpec) -> Result<Scheduled> {
        let lists = self.registry.find(spec.entry.target);
        let old = spec.selector.and_then(|selector| self.registry.timer_in(lists, selector));
        let inherited = self.registry.target_flag(lists);
        let id = self.timetable().add(spec, lists, inherited | Flags::asked_by(&spec.entry))?;
        let handle = self.registry.last_handle(Handle::TIMERS, id.number());
        // The new one is there first, so that the target keeps its flag and its hold.
        if let Some(old) = old {
            self.replace_timer(old, id);
        }
        self.note_target(lists, inherited, &spec.entry);
        Ok(Scheduled { handle, took_context: true })
    }

    fn replace_timer(&mut self, old: TimerId, new: TimerId) {
        if self.registry.pending.wants(Trap::NeverDue) {
            let restarts = self.count_restart(old);
            let warned = self.registry.timers[old].flags & Flags::WARNED;
            self.registry.timers[new].flags |= warned;
            self.note_restarts(new, restarts);
        }
        self.timetable().remove(old);
    }

    pub fn create_owner(&mut self, target: Option<Target>) -> Result<Handle> {
        let (spec, lists) =
            (EntrySpec::plain(target, Call::VACANT.function), self.registry.find(target));
        let inherited = self.registry.target_flag(lists);
        let id = self.registry.add_update(lists, &spec, Kind::Owner, inherited, Slot::NONE)?;
        self.note_target(lists, inherited, &spec);
        Ok(self.registry.update_handle(id))
    }

    /// Holds or pauses the target of a new entry, as needed. `lists` and `flag` are what it had.
    #[inline(always)]
    fn note_target(&mut self, lists: Lists, flag: Flags, spec: &EntrySpec) {
        if lists.is_empty() {
            self.registry.pending.retain(spec.target);
        } else if spec.paused && flag.is_empty() {
            self.flag_target(self.registry.find(spec.target), true);
        }
    }

    pub fn find_timer(&self, target: Target, selector: Selector) -> Option<Handle> {
        let id = self.registry.timer_in(self.registry.find(Some(target)), selector)?;
        Some(self.registry.timer_handle(id))
    }

    pub fn restart(&mut self, handle: Handle) -> Result<()> {
        let id = self.registry.resolve_timer(handle)?;
        let restarts = self.count_restart(id);
        self.timetable().restart(id);
        self.note_restarts(id, restarts);
        Ok(())
    }

    /// For a warning: a timer's restarts with one more, unless no time has passed since the last.
    fn count_restart(&mut self, id: TimerId) -> u8 {
        let counts = self.registry.pending.wants(Trap::NeverDue) && self.timetable().has_waited(id);
        self.registry.timers[id].restarts.saturating_add(counts.into())
    }

    fn note_restarts(&mut self, id: TimerId, restarts: u8) {
        self.registry.timers[id].restarts = restarts;
        if restarts >= RESTARTS {
            self.warn(EntryId::Timer(id), Trap::NeverDue);
        }
    }

    pub fn set_interval(&mut self, handle: Handle, interval: f64) -> Result<()> {
        let id = self.registry.resolve_timer(handle)?;
        self.timetable().set_interval(id, interval)
    }

    pub fn set_remaining(&mut self, handle: Handle, remaining: f64) -> Result<()> {
        let id = self.registry.resolve_timer(handle)?;
        self.timetable().set_remaining(id, remaining)
    }

    pub fn is_target_paused(&self, target: Target) -> bool {
        !self.registry.target_flag(self.registry.find(Some(target))).is_empty()
    }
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
    fn flag_target(&mut self, lists: Lists, paused: bool) {
        let mut next = lists.updates;
        while let Some(id) = next {
            let entry = &mut self.registry.updates[id];
            entry.flags.set(Flags::TARGET_PAUSED, paused);
            next = entry.next();
            self.updates.follow_flags(entry, &mut self.clocks);
        }
        let mut next = lists.timers;
        while let Some(id) = next {
            next = self.registry.timers[id].next();
            self.timetable().set_flag(id, Flags::TARGET_PAUSED, paused);
        }
    }

    pub fn set_entry_paused(&mut self, id: EntryId, paused: bool) {
        let flags = match id {
            EntryId::Update(id) => {
                self.registry.updates[id].flags.set(Flags::PAUSED, paused);
                self.updates.follow_flags(&self.registry.updates[id], &mut self.clocks);
                self.registry.updates[id].flags
            }
            EntryId::Timer(id) => {
                self.timetable().set_flag(id, Flags::PAUSED, paused);
                self.registry.timers[id].flags
            }
        };
        if !paused && flags.contains(Flags::TARGET_PAUSED) {
            self.warn(id, Trap::TargetStillPaused);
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

    pub fn unschedule(&mut self, id: EntryId) {
        match id {
            EntryId::Update(id) => self.remove_update(id),
            EntryId::Timer(id) => self.timetable().remove(id),
        }
    }

    fn remove_update(&mut self, id: UpdateId) {
        let (target, (object, is_running)) =
            (self.registry.updates[id].target, self.take_update(id));
        if self.registry.remove_update(id, object, is_running) {
            self.registry.pending.release_after_tick(target);
        }
    }

    /// Takes an update out of its list. Returns what its callback gets, and whether it is being
    /// called.
    fn take_update(&mut self, id: UpdateId) -> (Pointer, bool) {
        let entry = &self.registry.updates[id];
        if entry.kind == Kind::Owner {
            return (std::ptr::null_mut(), false);
        }
        let is_running = self.is_running(id);
        (self.updates.remove(id, entry, &mut self.clocks).object, is_running)
    }

    pub fn clear_target(&mut self, target: Target) {
        let lists = self.registry.detach(target, true);
        let mut next = lists.timers;
        while let Some(id) = next {
            next = self.registry.timers[id].next();
            let (object, is_running) = self.timetable().take(id);
            self.registry.discard_timer(id, object, is_running);
        }
        let mut next = lists.updates;
        while let Some(id) = next {
            next = self.registry.updates[id].next();
            let (object, is_running) = self.take_update(id);
            self.registry.discard_update(id, object, is_running);
        }
        if !lists.is_empty() {
            self.registry.pending.release_after_tick(Some(target));
        }
    }

    /// Calls `visit` with each entry and its target. It may remove entries.
    fn for_each_entry(&mut self, mut visit: impl FnMut(&mut Self, EntryId, Option<Target>)) {
        for id in self.registry.updates.ids() {
            if let Some(target) = self.registry.updates.get(id).map(|entry| entry.target) {
                visit(self, EntryId::Update(id), target);
            }
        }
        for id in self.registry.timers.ids() {
            let timer = self.registry.timers.get(id).filter(|entry| entry.is_live());
            if let Some(target) = timer.map(|entry| entry.target) {
                visit(self, EntryId::Timer(id), target);
            }
        }
    }

    /// Whether a target has an update or a fixed update below this priority.
    fn is_spared(&self, lists: Lists, least: i32) -> bool {
        let entries = self.registry.updates_in(lists).map(|id| &self.registry.updates[id]);
        let mut updates = entries.take_while(|entry| entry.kind != Kind::Owner);
        updates.any(|entry| self.updates.get(entry).priority < least)
    }

    pub fn clear_from(&mut self, least: i32) {
        self.for_each_entry(|native, id, target| match target {
            None => native.unschedule(id),
            Some(_)
                if least > i32::MIN && native.is_spared(native.registry.find(target), least) => {}
            Some(target) => native.clear_target(target),
        });
    }

    /// Destroys a clock and its descendants, children first.
    pub fn destroy_clock(&mut self, clock: u64) -> Result<()> {
        let top = self.clocks.resolve(clock)?;
        if top == ClockId::DEFAULT {
            return Err(Error::Invalid(&"the default clock cannot be destroyed"));
        }
        while self.clocks.exists(top) {
            let leaf = self.clocks.leaf_under(top);
            self.clocks.agenda(leaf).members.take().for_each(|id| self.unschedule(id));
            self.clocks.destroy(leaf);
        }
        Ok(())
    }

    fn is_running(&self, id: UpdateId) -> bool {
        matches!(self.walk.running(&self.clocks, &self.updates), Some(EntryId::Update(running)) if running == id)
    }

    pub fn current_call(&self) -> Option<CurrentCall> {
        let call = self.registry.current_call(self.walk.running(&self.clocks, &self.updates))?;
        let Calling::Timer { missed, late, .. } = self.walk.calling else { return Some(call) };
        Some(CurrentCall { missed: missed.cast_unsigned(), late: time::seconds(late), ..call })
    }

    pub fn describe(&self, id: EntryId) -> Description {
        let (mut about, clock) = match id {
            EntryId::Update(update) => {
                let entry = &self.registry.updates[update];
                if entry.kind == Kind::Owner {
                    return self.registry.describe(id, None);
                }
                let Update { call, clock, priority } = self.updates.get(entry);
                let mut about = Description { priority, ..self.registry.describe(id, Some(call)) };
                about.timing.fixed_step = entry.kind == Kind::FixedUpdate;
                (about, clock)
            }
            EntryId::Timer(timer) => {
                let entry = &self.registry.timers[timer];
                let timer = self.clocks[entry.data.own.clock].agenda.whole(entry);
                let (reading, steps) = self.clocks.peek(timer.clock);
                let timing = timer.timing(timer.counts.now(reading, &steps));
                let about = self.registry.describe(id, Some(timer.call));
                (Description { timing, ..about }, timer.clock)
            }
        };
        (about.clock, about.clock_paused) =
            (self.clocks[clock].public_id, self.clocks.is_stopped(clock));
        about
    }
    fn warn(&mut self, id: EntryId, trap: Trap) {
        if self.registry.pending.wants(trap) {
            self.registry.warn(id, trap, self.describe(id));
        }
    }
}
