//! Scheduling and unscheduling updates.

use super::entries::PLAIN;
use super::{
    Core, Entry, EntrySpec, Flags, Handle, Kind, Profile, Remains, Running, Scheduled, UpdateList,
    UpdateSpec,
};
use crate::diagnostics::Names;
use crate::error::{Error, Result};
use crate::host::{Call, Callback, Pointer, Target};
use crate::store::{Columns, Id, LANES, Lane, Lanes, NONE, Spot};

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
    /// The lanes that hold an update, and its spot in them.
    #[inline]
    pub fn update_lane(&mut self, id: Id) -> (&mut Lanes<UpdateColumns>, Spot) {
        let Entry { kind, clock, spot, .. } = self.entries[id];
        (self.update_lanes(UpdateList::of(kind, clock)), spot)
    }

    pub fn priority(&self, update: Id) -> i32 {
        let Entry { kind, clock, spot, .. } = self.entries[update];
        match UpdateList::of(kind, clock) {
            UpdateList::Frame => self.updates.key(spot),
            UpdateList::Fixed(clock) => self.native.clocks[clock].fixed.key(spot),
        }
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

    /// The simple call. The short cut is inlined into it, so that the options it lacks cost nothing.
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
        match self.add_lone_update::<false>(&spec()) {
            Some(_) => Ok(()),
            None => self.schedule_update_in_full(&spec()).map(drop),
        }
    }

    #[inline(always)]
    pub fn schedule_update(&mut self, spec: &UpdateSpec) -> Result<Scheduled> {
        match self.add_lone_update::<true>(spec) {
            Some(handle) => Ok(Scheduled { handle, took_context: true }),
            None => self.schedule_update_in_full(&{ *spec }),
        }
    }

    #[inline(never)]
    fn schedule_update_in_full(&mut self, spec: &UpdateSpec) -> Result<Scheduled> {
        let target = spec.entry.target.and_then(|target| self.entries.find_target(target));
        self.check_update_kind(spec.kind)?;
        let clock = self.clock_slot(spec.entry.clock)?;
        let old = target.and_then(|target| self.update_of(target, spec.kind));
        let list = UpdateList::of(spec.kind, clock);
        if let Some(old) = old {
            let entry = &self.entries[old];
            let same_place = self.priority(old) == spec.priority
                && UpdateList::of(entry.kind, entry.clock) == list;
            match (self.rules.profile, same_place) {
                (Profile::Native, true) => return self.replace_update(old, spec, clock),
                (Profile::Cocos2, _) | (Profile::Cocos3, true) => {
                    return Ok(self.keep_update(old, spec));
                }
                _ => {}
            }
        }
        self.admit(PLAIN, spec.entry.target.is_some() && target.is_none())?;
        list.lanes(&mut self.updates, &mut self.native).reserve_one(&mut self.entries)?;
        let names = self.acquire_names(&spec.entry)?;

        let (id, entry) = self.add_entry(&spec.entry, target, (spec.kind, PLAIN), 0, clock);
        self.give_names(id, names);
        let paused = spec.entry.paused
            || self.is_native()
                && target.is_some_and(|target| self.entries.is_target_paused(target));
        let lane = Lane { id, key: spec.priority, row: (spec.entry.call, clock), active: !paused };
        let waits = self.is_native() && self.walking;
        if let Some(old) = old {
            // First, so that the next stop moves past it as if the new one were not there yet.
            self.remove(old);
        }
        let lanes = list.lanes(&mut self.updates, &mut self.native);
        let at = lanes.insert(lane, entry.serial, &mut self.entries);
        self.entries[id].spot = at;
        if waits {
            lanes.set_marked(at, true);
        }
        if let Some(target) = spec.entry.target.filter(|_| !self.is_native()) {
            self.hold(target);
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
            self.admit(PLAIN, false)?;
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
            self.running =
                Running::Gone(self.entries.handle(id), self.entries.target_pointer(old.target));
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
        entry.identity = entry.identity.saturating_add(1);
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
        let id = self
            .entries
            .find_target(target)
            .and_then(|target| self.update_of(target, Kind::Update));
        let handle = id.map(|id| self.entries.handle(id)).ok_or(Error::NotFound)?;
        self.entries.resolve(handle).map(|_| handle)
    }

    pub fn unschedule_update(&mut self, target: Target, kind: Kind) -> Result<()> {
        self.check_update_kind(kind)?;
        if let Some(id) =
            self.entries.find_target(target).and_then(|target| self.update_of(target, kind))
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
        let Entry { kind, clock, spot, serial, .. } = self.entries[id];
        let list = UpdateList::of(kind, clock);
        self.move_stop_past(id, list);
        let lanes = list.lanes(&mut self.updates, &mut self.native);
        let (call, _) = lanes.row(spot);
        lanes.remove(spot, serial, &mut self.entries);
        call.object
    }
}
