//! Scheduling updates and owners, and describing and removing entries of every kind.

use super::clocks::ClockId;
use super::members::EntryId;
use super::state::{Calling, Native};
use super::time;
use super::timer::{Counts, Timer, TimerId};
use super::updates::{self, Update, UpdateId, UpdateList};
use crate::error::{Error, Result};
use crate::handle::{Handle, Kind};
use crate::host::{Call, Pointer, Target};
use crate::registry::{self, CurrentCall, Description, Flags};
use crate::spec::{EntrySpec, Scheduled, Selector, UpdateSpec};
use crate::store::Slot;
use crate::traps::Trap;

pub type Lists = registry::Lists<Slot, Timer>;

impl Native {
    #[inline]
    pub fn schedule_update(&mut self, spec: &UpdateSpec) -> Result<Scheduled> {
        let clock = self.clocks.resolve(spec.entry.clock)?;
        let update = Update { call: spec.entry.call, clock, priority: spec.priority };
        let lists = self.registry.find(spec.entry.target);
        self.clocks[clock].agenda.members.reserve_one(clock)?;
        let id = match self.registry.update_in(lists, spec.kind) {
            Some(old)
                if self.list(spec.kind).belongs_at(self.registry.updates[old].data, update) =>
            {
                self.replace_update(old, spec, update)?
            }
            old => self.add_update(lists, spec, update, old)?,
        };
        self.note_target(lists, &spec.entry);
        let handle = self.registry.last_handle(Handle::UPDATES, id.number());
        Ok(Scheduled { handle, took_context: true })
    }

    /// Adds an update, in place of `old` if there is one.
    #[inline]
    fn add_update(
        &mut self,
        lists: Lists,
        spec: &UpdateSpec,
        update: Update,
        old: Option<UpdateId>,
    ) -> Result<UpdateId> {
        let (flags, waits) =
            (self.registry.target_flag(lists) | Flags::asked_by(&spec.entry), self.is_walking);
        let (list, registry) = self.list_mut(spec.kind);
        list.make_room(&mut registry.updates)?;
        let id = registry.add_update(lists, &spec.entry, spec.kind, flags, Slot::NONE)?;
        let entries = &mut self.registry.updates;
        if spec.kind == Kind::FixedUpdate {
            self.fixed_updates.add(id, update, flags.is_active(), waits, entries);
        } else {
            updates::add(&mut self.updates, id, update, flags.is_active(), waits, entries);
        }
        self.join_clock(id, spec.kind, update.clock, flags.is_active());
        if let Some(old) = old {
            self.unschedule(EntryId::Update(old));
        }
        Ok(id)
    }

    /// Lists an update that has a lane on its clock.
    #[inline]
    pub(super) fn join_clock(&mut self, id: UpdateId, kind: Kind, clock: ClockId, is_active: bool) {
        self.clocks[clock].agenda.members.add(clock, EntryId::Update(id));
        if kind == Kind::FixedUpdate {
            let (reading, agenda) = self.clocks.read(clock);
            agenda.add_stepped(reading);
            agenda.active_fixed_updates += u32::from(is_active);
            self.set_alarm(clock, Counts::Steps, 0);
        }
    }

    /// The update keeps its place, and takes the new callback.
    #[inline(never)]
    fn replace_update(
        &mut self,
        id: UpdateId,
        spec: &UpdateSpec,
        update: Update,
    ) -> Result<UpdateId> {
        let at = self.registry.updates[id].data;
        let (old, is_running) = (self.list(spec.kind).get(at), self.is_running(spec.kind, at));
        self.registry.replace_update(id, &spec.entry, old.call.object, is_running)?;
        self.list_mut(spec.kind).0.replace(at, update);
        if old.clock != update.clock {
            self.clocks[old.clock].agenda.members.remove(old.clock, EntryId::Update(id));
            self.clocks[update.clock].agenda.members.add(update.clock, EntryId::Update(id));
        }
        self.refresh_update(id);
        Ok(id)
    }

    pub fn create_owner(&mut self, target: Option<Target>) -> Result<Handle> {
        let (spec, lists) =
            (EntrySpec::plain(target, Call::VACANT.function), self.registry.find(target));
        let id = self.registry.add_update(
            lists,
            &spec,
            Kind::Owner,
            self.registry.target_flag(lists),
            Slot::NONE,
        )?;
        self.note_target(lists, &spec);
        Ok(self.registry.update_handle(id))
    }

    /// Holds or pauses the target of a new entry, as needed. `lists` are as they were before.
    #[inline]
    pub(super) fn note_target(&mut self, lists: Lists, spec: &EntrySpec) {
        if lists.is_empty() {
            self.registry.pending.retain(spec.target);
        } else if spec.paused {
            self.flag_target(self.registry.find(spec.target), true);
        }
    }

    #[inline(always)]
    pub fn find_timer(&self, target: Target, selector: Selector) -> Option<Handle> {
        let (id, timer) = self.registry.record_in(self.registry.find(Some(target)), selector)?;
        Some(timer.handle(id))
    }

    #[inline]
    pub fn unschedule(&mut self, id: EntryId) {
        match id {
            EntryId::Update(id) => self.remove_update(id),
            EntryId::Timer(id) => self.remove_timer(id),
        }
    }

    fn remove_update(&mut self, id: UpdateId) {
        let (target, (object, is_running)) =
            (self.registry.updates[id].target, self.take_update(id));
        if self.registry.remove_update(id, object, is_running) {
            self.registry.pending.release_after_tick(target);
        }
    }

    pub(super) fn remove_timer(&mut self, id: TimerId) {
        let (target, (object, is_running)) = (self.registry.timers[id].target, self.take_timer(id));
        if self.registry.remove_timer(id, object, is_running) {
            self.registry.pending.release_after_tick(target);
        }
    }

    /// Takes an update out of its list. Returns what its callback gets, and whether it is being
    /// called.
    fn take_update(&mut self, id: UpdateId) -> (Pointer, bool) {
        let registry::Entry { kind, data: at, .. } = self.registry.updates[id];
        if kind == Kind::Owner {
            return (std::ptr::null_mut(), false);
        }
        let is_running = self.is_running(kind, at);
        let list = self.list_mut(kind).0;
        let (Update { call, clock, .. }, was_active) = (list.get(at), list.activate(at, false));
        list.delete(at);
        let agenda = &mut self.clocks[clock].agenda;
        agenda.members.remove(clock, EntryId::Update(id));
        if kind == Kind::FixedUpdate {
            agenda.remove_stepped();
            agenda.active_fixed_updates -= u32::from(was_active);
        }
        (call.object, is_running)
    }

    pub fn clear_target(&mut self, target: Target) {
        let lists = self.registry.detach(target, true);
        let mut next = lists.timers;
        while let Some(id) = next {
            next = self.registry.timers[id].next();
            let (object, is_running) = self.take_timer(id);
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
    pub(super) fn for_each_entry(
        &mut self,
        mut visit: impl FnMut(&mut Self, EntryId, Option<Target>),
    ) {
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
    pub(super) fn is_spared(&self, lists: Lists, least: i32) -> bool {
        let entries = self.registry.updates_in(lists).map(|id| &self.registry.updates[id]);
        let mut updates = entries.take_while(|entry| entry.kind != Kind::Owner);
        updates.any(|entry| self.list(entry.kind).get(entry.data).priority < least)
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
            self.clocks[leaf].agenda.members.take().for_each(|id| self.unschedule(id));
            self.clocks.destroy(leaf);
        }
        Ok(())
    }

    fn is_running(&self, kind: Kind, at: Slot) -> bool {
        matches!(self.calling, Calling::Update(calling) if calling == kind)
            && self.list(kind).is_cursor(at)
    }

    /// The timer that is being called. One that was in a lane is not found once it is removed.
    #[inline(always)]
    pub(super) fn running_timer(&self) -> Option<TimerId> {
        match self.calling {
            Calling::Timer { id, .. } => Some(id),
            Calling::Lane(clock) => {
                self.clocks[clock].agenda.frame_timers.as_ref()?.lanes.id_at_cursor()
            }
            _ => None,
        }
    }

    /// The entry that is being called.
    fn running(&self) -> Option<EntryId> {
        match self.calling {
            Calling::Update(Kind::Update) => self.updates.id_at_cursor().map(EntryId::Update),
            Calling::Update(_) => self.fixed_updates.id_at_cursor().map(EntryId::Update),
            _ => self.running_timer().map(EntryId::Timer),
        }
    }

    /// Begins the call of the entry at the cursor, and describes it as it was just before.
    #[cold]
    pub fn begin_observed_call(&mut self) -> (Call, Description) {
        let about = self.describe(self.running().expect("the cursor is at an entry"));
        if let Calling::Lane(clock) = self.calling
            && let lanes = &mut self.clocks[clock].agenda.lanes().lanes
            && let Some(at) = lanes.cursor()
        {
            lanes[at].columns.count_call(at.lane());
        }
        let function = about.callback.expect("an owner has no lane");
        (Call { function, object: about.object }, about)
    }

    pub fn current_call(&self) -> Option<CurrentCall> {
        let call = self.registry.current_call(self.running())?;
        let Calling::Timer { missed, late, .. } = self.calling else { return Some(call) };
        Some(CurrentCall { missed: missed.cast_unsigned(), late: time::seconds(late), ..call })
    }

    pub fn describe(&self, id: EntryId) -> Description {
        let (mut about, clock) = match id {
            EntryId::Update(update) => {
                let entry = &self.registry.updates[update];
                if entry.kind == Kind::Owner {
                    return self.registry.describe(id, None);
                }
                let Update { call, clock, priority } = self.list(entry.kind).get(entry.data);
                let mut about = Description { priority, ..self.registry.describe(id, Some(call)) };
                about.timing.fixed_step = entry.kind == Kind::FixedUpdate;
                (about, clock)
            }
            EntryId::Timer(timer) => {
                let timer = &self.registry.timers[timer].data.own;
                let agenda = &self.clocks[timer.clock].agenda;
                let now = agenda.now(timer.counts, self.clocks.reading(timer.clock));
                let about = self.registry.describe(id, Some(timer.call));
                (
                    Description { timing: timer.timing(now, agenda.calls_left(timer)), ..about },
                    timer.clock,
                )
            }
        };
        (about.clock, about.clock_paused) =
            (self.clocks.public_id(clock), self.clocks.is_stopped(clock));
        about
    }

    #[cold]
    pub(super) fn warn(&mut self, id: EntryId, trap: Trap) {
        if self.registry.pending.wants(trap) {
            self.registry.warn(id, trap, self.describe(id));
        }
    }
}
