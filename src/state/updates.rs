//! Scheduling and unscheduling updates.

use super::{
    Core, EntrySpec, Flags, Handle, Kind, Profile, Remains, Running, Scheduled, UpdateList,
    UpdateSpec,
};
use crate::diagnostics::Names;
use crate::error::{Error, Result};
use crate::host::{Call, Callback, Pointer, Target};
use crate::store::{Columns, Id, LANES, Lane, Lanes, NONE, Pos};

pub struct UpdateColumns {
    pub calls: [Call; LANES],
    pub clocks: [u16; LANES],
}

impl Columns for UpdateColumns {
    type Key = i32;
    type Row = (Call, u16);

    const VACANT: Self = Self { calls: [Call::VACANT; LANES], clocks: [0; LANES] };

    #[inline(always)]
    fn class(priority: i32) -> Option<usize> {
        // The golden ratio spreads any evenly spaced priorities.
        Some((priority.cast_unsigned().wrapping_mul(0x9E37_79B9) >> 26) as usize)
    }

    fn get(&self, lane: usize) -> Self::Row {
        (self.calls[lane], self.clocks[lane])
    }

    fn set(&mut self, lane: usize, row: Self::Row) {
        (self.calls[lane], self.clocks[lane]) = row;
    }

    fn vacate(&mut self, lane: usize) {
        self.clocks[lane] = 0;
    }
}

impl Core {
    /// The lanes that hold an update, and its place in them.
    #[inline]
    pub fn update_lane(&mut self, id: Id) -> (&mut Lanes<UpdateColumns>, Pos) {
        let entry = self.entries[id];
        let lanes = self.update_lanes(UpdateList::of(entry.kind, entry.clock));
        let at = lanes.find(id, entry.priority(), entry.serial);
        (lanes, at)
    }

    #[inline(always)]
    fn check_update_kind(&self, kind: Kind) -> Result<()> {
        if kind == Kind::FixedUpdate {
            self.native_only(&"fixed steps need the native profile")
        } else {
            Ok(())
        }
    }

    /// Refuses what the cocos profiles cannot offer.
    pub fn native_only(&self, why: &'static &'static str) -> Result<()> {
        if self.is_native() { Ok(()) } else { Err(Error::Unsupported(why)) }
    }

    /// The simple call. The steps are inlined into it, so that the options it lacks cost nothing.
    #[inline(never)]
    pub fn schedule_plain_update(
        &mut self,
        target: Target,
        function: Callback,
        priority: i32,
    ) -> Result<()> {
        let spec = || UpdateSpec {
            entry: EntrySpec::plain(Some(target), Call { function, object: target.as_ptr() }),
            priority,
            kind: Kind::Update,
        };
        match self.targets.find(target) {
            None => self.schedule_update_on(&spec(), None),
            Some(_) => self.schedule_update(&spec()),
        }
        .map(drop)
    }

    #[inline(never)]
    pub fn schedule_update(&mut self, spec: &UpdateSpec) -> Result<Scheduled> {
        self.schedule_update_on(
            spec,
            spec.entry.target.and_then(|target| self.targets.find(target)),
        )
    }

    #[inline(always)]
    fn schedule_update_on(&mut self, spec: &UpdateSpec, target: Option<Id>) -> Result<Scheduled> {
        self.check_update_kind(spec.kind)?;
        let clock = self.clock_slot(spec.entry.clock)?;
        let old = target.and_then(|target| self.update_of(target, spec.kind));
        let list = UpdateList::of(spec.kind, clock);
        if let Some(old) = old {
            let entry = &self.entries[old];
            let same_place = entry.priority() == spec.priority
                && UpdateList::of(entry.kind, entry.clock) == list;
            match (self.rules.profile, same_place) {
                (Profile::Native, true) => return self.replace_update(old, spec, clock),
                (Profile::Cocos2, _) | (Profile::Cocos3, true) => {
                    return Ok(self.keep_update(old, spec));
                }
                _ => {}
            }
        }
        self.admit(&spec.entry, target)?;
        self.update_lanes(list).reserve_one()?;
        let names = self.acquire_names(&spec.entry)?;

        let (id, entry) =
            self.add_entry(&spec.entry, target, spec.kind, spec.priority.cast_unsigned(), clock);
        self.give_names(id, names);
        let paused = spec.entry.paused
            || self.is_native() && target.is_some_and(|target| self.targets.is_paused(target));
        let lane = Lane { id, key: spec.priority, row: (spec.entry.call, clock), active: !paused };
        let waits = self.is_native() && self.walking;
        if let Some(old) = old {
            // First, so that the next stop moves past it as if the new one were not there yet.
            self.remove(old);
        }
        let lanes = list.lanes(&mut self.updates, &mut self.native);
        let at = lanes.insert(lane, entry.serial, |id| self.entries[id].serial);
        if waits {
            lanes.set_marked(at, true);
        }
        if entry.target != NONE && !self.is_native() {
            self.hold(entry.target);
        }
        self.pause_new_native(id, &spec.entry);
        Ok(Scheduled {
            handle: Handle { serial: entry.serial, index: id, revision: 0 },
            took_context: true,
        })
    }

    /// Native: the same priority keeps the place, and takes the new callback.
    #[inline(never)]
    fn replace_update(&mut self, id: Id, spec: &UpdateSpec, clock: u16) -> Result<Scheduled> {
        let old = self.entries[id];
        if old.destroy.is_some() {
            self.entries.admit()?;
        }
        let names: Names = self.acquire_names(&spec.entry)?;
        if old.flags.any(Flags::NAMED) {
            self.forget_name(id);
        }
        let (lanes, at) = self.update_lane(id);
        let (call, _) = lanes.row(at);
        lanes.block_mut(at).columns.set(at.lane(), (spec.entry.call, clock));
        let running = self.is_running(id);
        if running {
            self.running = Running::Gone(self.entries.handle(id), self.targets.pointer(old.target));
        }
        if old.destroy.is_some() {
            let (destroy, context) = (old.destroy, old.context(call.object));
            let slot =
                self.entries.add_remains(Remains { destroy, context, release: None, next: NONE });
            self.chores.queue(slot, running, &mut self.entries);
        }
        let entry = &mut self.entries[id];
        (entry.destroy, entry.clock, entry.flags) = (spec.entry.destroy, clock, Flags::default());
        entry.flags.set(Flags::HAS_CONTEXT, spec.entry.has_context);
        self.give_names(id, names);
        self.refresh(id);
        self.pause_new_native(id, &spec.entry);
        Ok(Scheduled { handle: self.revise(id), took_context: true })
    }

    /// Makes the update's handles stale, and returns a new one. The count stops rather than wraps,
    /// so that a handle that has gone stale never comes back.
    fn revise(&mut self, id: Id) -> Handle {
        let entry = &mut self.entries[id];
        entry.detail = entry.detail.saturating_add(1);
        self.entries.handle(id)
    }

    /// Cocos: the engine keeps the old update, and 2.x only takes back a cancellation.
    #[inline(never)]
    fn keep_update(&mut self, id: Id, spec: &UpdateSpec) -> Scheduled {
        self.warn_of_kept_update(id, spec);
        if self.entries[id].flags.any(Flags::CANCELLED) {
            self.entries[id].flags.set(Flags::CANCELLED | Flags::PAUSED, false);
            let (lanes, at) = self.update_lane(id);
            lanes.set_marked(at, false);
            self.revise(id);
        }
        if self.rules.update_again_sets_pause {
            self.entries[id].flags.set(Flags::HALTED, spec.entry.paused);
        }
        self.refresh(id);
        Scheduled { handle: self.entries.handle(id), took_context: false }
    }

    pub fn find_update(&self, target: Target) -> Result<Handle> {
        let id = self.targets.find(target).and_then(|target| self.update_of(target, Kind::Update));
        let handle = id.map(|id| self.entries.handle(id)).ok_or(Error::NotFound)?;
        self.entries.resolve(handle).map(|_| handle)
    }

    pub fn unschedule_update(&mut self, target: Target, kind: Kind) -> Result<()> {
        self.check_update_kind(kind)?;
        if let Some(id) = self.targets.find(target).and_then(|target| self.update_of(target, kind))
        {
            self.unschedule(id);
        }
        Ok(())
    }

    /// Cocos2: during the walk an update keeps its place and its hold, but is not called.
    pub(super) fn cancel_update(&mut self, id: Id) {
        self.entries[id].flags.set(Flags::CANCELLED, true);
        let (lanes, at) = self.update_lane(id);
        lanes.set_marked(at, true);
    }

    /// Removes the update's lane, and returns what its callback got.
    #[inline(never)]
    pub(super) fn take_update(&mut self, id: Id) -> Pointer {
        let entry = self.entries[id];
        let list = UpdateList::of(entry.kind, entry.clock);
        let at = self.update_lanes(list).find(id, entry.priority(), entry.serial);
        self.move_stop_past(id, list, at);
        let lanes = self.update_lanes(list);
        let (call, _) = lanes.row(at);
        lanes.remove(at);
        call.object
    }
}
