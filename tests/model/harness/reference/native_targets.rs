//! The native profile: targets with their one flag and one hold, and updates.

use super::entries::{Entry, Kind};
use super::hooks::Pending;
use super::native_clocks::Clock;
use super::native_time::Units;
use super::{Id, Model};
use crate::harness::event::Args;
use crate::harness::program::{Target, Update};
use ccsched::{CCSCHED_FLAG_FIXED_STEP, CCSCHED_FLAG_PAUSED};

#[derive(Default)]
pub struct Native {
    /// Every clock there has ever been, oldest first.
    pub clocks: Vec<Clock>,
    /// The targets that have entries, and whether each is paused.
    pub targets: Vec<(Target, bool)>,
    /// The clocks as they were when the running tick's steps were over.
    pub clocks_after_steps: Vec<Clock>,
    /// The latest tick's `dt`, and how far that tick has got.
    pub dt: f64,
    pub moment: Units,
    pub is_stepping: bool,
    pub is_walking: bool,
    /// The rounds that have begun: one with each tick, and one for the steps of each moment.
    pub round: u64,
    pub round_of_tick: u64,
    /// The timers that have joined the running round, as links of a chain.
    pub links: Vec<Id>,
    /// The retains of a restore that have yet to return.
    pub retains_owed: usize,
    /// Releases that wait for those, or for the end of the tick.
    pub late_releases: Vec<Pending>,
}

impl Native {
    pub fn new() -> Self {
        Native { clocks: vec![Clock::new(None)], ..Native::default() }
    }

    pub fn is_paused(&self, target: Target) -> bool {
        self.targets.contains(&(target, true))
    }

    pub fn pause_target(&mut self, target: Target, paused: bool) {
        for known in self.targets.iter_mut().filter(|known| known.0 == target) {
            known.1 = paused;
        }
    }
}

impl Model<'_> {
    pub(super) fn native_add(&mut self, entry: Entry, flags: u32) -> Id {
        let target = entry.target;
        if target != 0 && !self.native.targets.iter().any(|known| known.0 == target) {
            self.native.targets.push((target, false));
            self.retain(target);
        }
        if flags & CCSCHED_FLAG_PAUSED != 0 {
            self.native.pause_target(target, true);
        }
        self.add(entry)
    }

    pub(super) fn native_remove(&mut self, id: Id) {
        self.discard(id);
        let target = self.entries[id].target;
        if self.first_live(|entry| entry.target == target).is_none()
            && let Some(index) = self.native.targets.iter().position(|known| known.0 == target)
        {
            self.native.targets.remove(index);
            self.release(target);
        }
    }

    pub(super) fn native_schedule_update(&mut self, update: Update, args: Args) -> Id {
        let kind =
            if update.flags & CCSCHED_FLAG_FIXED_STEP != 0 { Kind::Fixed } else { Kind::Update };
        let Update { target, priority, flags, .. } = update;
        let old = self.first_live(|e| target != 0 && e.target == target && e.kind == kind);
        let entry = Entry { priority, ..self.new_entry(kind, target, flags, args) };
        let id = self.native_add(entry, flags);
        let Some(old) = old else { return id };
        self.native_remove(old);
        let other_steps = kind == Kind::Fixed && self.entries[old].clock != self.entries[id].clock;
        if self.entries[old].priority != priority || other_steps {
            return id;
        }
        // The order of scheduling is the order of `entries`, so this takes the old one's place.
        self.entries[id].born = self.entries[old].born;
        self.entries.swap(old, id);
        old
    }

    pub(super) fn native_clear_target(&mut self, target: Target) {
        let timers = self.live(|entry| entry.target == target && entry.is_timed());
        for id in timers.into_iter().rev() {
            self.native_remove(id);
        }
        self.native_remove_all(self.live(|entry| entry.target == target));
    }

    pub(super) fn native_remove_all(&mut self, entries: Vec<Id>) {
        self.in_any_order(|model| entries.into_iter().for_each(|id| model.native_remove(id)));
    }

    pub(super) fn is_spared(&self, target: Target, priority: i32) -> bool {
        let below = |e: &Entry| e.target == target && e.is_update() && e.priority < priority;
        target != 0 && self.first_live(below).is_some()
    }

    pub(super) fn native_clear_from(&mut self, priority: i32) {
        self.native_remove_all(self.live(|entry| !self.is_spared(entry.target, priority)));
    }

    /// The targets that pausing from this priority lists.
    pub(super) fn native_targets_from(&self, priority: i32) -> Vec<Target> {
        let unpaused = self.native.targets.iter().filter(|known| !known.1).map(|known| known.0);
        unpaused.filter(|&target| !self.is_spared(target, priority)).collect()
    }

    /// Whether neither its own flag nor its target's is set.
    pub(super) fn is_unpaused(&self, entry: &Entry) -> bool {
        !entry.paused && !self.native.is_paused(entry.target)
    }

    /// Whether a native entry may be called now, in the running tick.
    pub(super) fn may_run(&self, id: Id) -> bool {
        let entry = &self.entries[id];
        let round = if entry.is_stepped() { self.native.round } else { self.native.round_of_tick };
        !self.destroyed
            && entry.live
            && entry.born < round
            && !self.native.clocks[entry.clock].halted
            && self.is_unpaused(entry)
    }
}
