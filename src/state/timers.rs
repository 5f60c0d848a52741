//! Scheduling, finding and unscheduling timers and script entries. The profile keeps their time.

use super::entries::{PLAIN, TIMED};
use super::{Core, Entry, Flags, Handle, Kind, Scheduled, Selector, TimerSpec};
use crate::error::{Error, Result};
use crate::host::{Callback, Pointer, Target};
use crate::store::{Id, NONE, hash_word};

/// As a count of calls left: no end.
pub const ENDLESS: u32 = u32::MAX;

/// Takes one off a count of calls left.
#[inline]
pub fn count_call(left: &mut u32) {
    *left = left.saturating_sub(u32::from(*left != ENDLESS));
}

/// A timer's times, as the host is told them.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub interval: f64,
    pub remaining: f64,
    pub calls_left: u32,
    pub counts_ticks: bool,
}

fn script_hash(script: u32) -> u32 {
    hash_word(script.into())
}

impl Core {
    /// The simple call. The short cut is inlined into it, so that the options it lacks cost nothing.
    #[inline(never)]
    pub fn schedule_plain_timer<const NATIVE: bool>(
        &mut self,
        target: Target,
        function: Callback,
        interval: f64,
        repeat: u32,
        delay: f64,
    ) -> Result<()> {
        let plain = || TimerSpec::plain(target, function, interval, repeat, delay);
        match self.add_lone_timer::<NATIVE>(&plain()) {
            Some(_) => Ok(()),
            None => self.schedule_timer(&plain()).map(drop),
        }
    }

    #[inline(never)]
    pub fn schedule_timer(&mut self, spec: &TimerSpec) -> Result<Scheduled> {
        let target = spec.entry.target.and_then(|target| self.entries.find_target(target));
        let selector = self.acquire_selector(spec.selector)?;
        let scheduled = if self.is_native() {
            self.schedule_in::<true>(spec, target, selector)
        } else {
            self.schedule_in::<false>(spec, target, selector)
        };
        if !matches!(scheduled, Ok(Scheduled { took_context: true, .. })) {
            self.labels.release(selector);
        }
        scheduled
    }

    #[inline(always)]
    fn schedule_in<const NATIVE: bool>(
        &mut self,
        spec: &TimerSpec,
        target: Option<Id>,
        selector: Id,
    ) -> Result<Scheduled> {
        let clock = self.clock_slot(spec.entry.clock)?;
        let old = target
            .filter(|_| selector != NONE)
            .and_then(|target| self.unspent_timer(target, selector));
        let mut times = (0, 0);
        if NATIVE {
            times = self.prepare_native(spec, clock)?;
        } else if let Some(kept) = self.prepare_cocos(spec, old)? {
            return Ok(Scheduled { handle: self.entries.handle(kept), took_context: false });
        }
        let pool = if NATIVE { TIMED } else { PLAIN };
        self.admit(pool, spec.entry.target.is_some() && target.is_none())?;
        if let Some(target) = target {
            self.reserve_selector(target)?;
        }
        let names = self.acquire_names(&spec.entry)?;

        let (kind, identity) = spec.script.map_or((Kind::Timer, selector), |id| (Kind::Script, id));
        let (id, entry) = self.add_entry(&spec.entry, target, (kind, pool), identity, clock);
        self.give_names(id, names);
        if target.is_some() {
            self.index_timer(id);
        }
        if NATIVE {
            let paused =
                entry.flags.any(Flags::PAUSED) || self.entries.is_target_paused(entry.target);
            self.native.add(id, entry.serial, clock, paused, spec, times);
            // The new one is there first, so that the target keeps its flag and its hold.
            if let Some(old) = old {
                self.remove(old);
            }
            self.pause_new_native(id, &spec.entry);
        } else {
            self.add_cocos(id, &entry, spec);
        }
        Ok(Scheduled {
            handle: Handle { serial: entry.serial, index: id, revision: 0 },
            took_context: true,
        })
    }

    /// Only the timer being called can be spent, and only in cocos3.
    fn unspent_timer(&self, target: Id, selector: Id) -> Option<Id> {
        self.timer_with(target, selector, |id| !(self.is_running(id) && self.is_spent(id)))
    }

    pub fn find_timer(&self, target: Target, selector: Selector) -> Result<Handle> {
        let found = self.entries.find_target(target).zip(self.find_selector(selector));
        let id = found.and_then(|(target, selector)| self.unspent_timer(target, selector));
        id.map(|id| self.entries.handle(id)).ok_or(Error::NotFound)
    }

    pub fn unschedule_timer(&mut self, target: Target, selector: Selector) {
        let found = self.entries.find_target(target).zip(self.find_selector(selector));
        if let Some(id) =
            found.and_then(|(target, selector)| self.timer_with(target, selector, |_| true))
        {
            self.remove(id);
        }
    }

    /// Removes the timer from its profile and from the indexes; returns what its callback got.
    #[inline(always)]
    pub(super) fn take_timer(&mut self, id: Id, entry: &Entry) -> Pointer {
        let object = if self.is_native() {
            let object = self.native.object(id);
            self.native.remove(id, entry.clock);
            object
        } else {
            self.take_cocos(id, entry)
        };
        self.forget_selector(id, entry);
        if entry.kind == Kind::Script && !entry.flags.any(Flags::CANCELLED) {
            self.forget_script_id(id);
        }
        object
    }

    fn find_script(&self, script: u32) -> Option<Id> {
        self.scripts.find(script_hash(script), |id| self.entries[id].identity == script)
    }

    pub(super) fn trim_script_ids(&mut self) {
        self.scripts.trim(0, |id| script_hash(self.entries[id].identity));
    }

    pub fn forget_script_id(&mut self, id: Id) {
        self.scripts.remove(script_hash(self.entries[id].identity), id);
    }

    /// `wanted` is the id to use, or 0 for a fresh one. Returns the id too.
    pub fn schedule_script(&mut self, spec: TimerSpec, wanted: u32) -> Result<(Scheduled, u32)> {
        let mut script = if wanted == 0 { self.next_script_id } else { wanted };
        while script == 0 || self.find_script(script).is_some() {
            if wanted != 0 {
                return Err(Error::AlreadyExists);
            }
            script = script.wrapping_add(1);
        }
        self.scripts.reserve(1, |id| script_hash(self.entries[id].identity))?;
        let scheduled = self.schedule_timer(&TimerSpec { script: Some(script), ..spec })?;
        self.scripts.insert(script_hash(script), scheduled.handle.index);
        // Fresh ids lie above the host's own too, so none comes back until they wrap around.
        if wanted == 0 || script >= self.next_script_id && script != u32::MAX {
            self.next_script_id = script.wrapping_add(1);
        }
        Ok((scheduled, script))
    }

    pub fn unschedule_script(&mut self, script: u32) {
        if let Some(id) = self.find_script(script) {
            self.unschedule(id);
        }
    }
}
