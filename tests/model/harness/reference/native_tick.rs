//! The native profile: the order of a tick.

use super::entries::{Entry, Kind};
use super::native_time::Units;
use super::{Id, Model};
use crate::harness::event::Unwind;

impl Model<'_> {
    pub(super) fn native_tick(&mut self, dt: f64) -> Result<(), Unwind> {
        self.native.round += 1;
        self.native.round_of_tick = self.native.round;
        self.native.begin_tick(dt);
        self.sit_out(|entry| entry.native.counts_ticks, 0, 1);
        self.native.is_walking = true;
        let result = self.walk();
        self.native.is_walking = false;
        result
    }

    fn walk(&mut self) -> Result<(), Unwind> {
        self.native_run_steps()?;
        for id in self.by_priority(|entry| entry.kind == Kind::Update) {
            self.run_update(id, self.native.clocks[self.entries[id].clock].dt)?;
        }
        self.native_run_timers(|entry| !entry.native.fixed_step)
    }

    /// Keeps time and ticks from counting for those of these timers that are paused on running clocks.
    pub(super) fn sit_out(&mut self, test: impl Fn(&Entry) -> bool, time: Units, ticks: Units) {
        let is_passed_by = |e: &Entry| !self.is_unpaused(e) && !self.native.clocks[e.clock].halted;
        for id in self.live(|entry| entry.is_timed() && test(entry) && is_passed_by(entry)) {
            self.entries[id].native.sit_out(time, ticks);
        }
    }

    pub(super) fn by_priority(&self, test: impl Fn(&Entry) -> bool) -> Vec<Id> {
        let mut updates = self.live(test);
        updates.sort_by_key(|&id| self.entries[id].priority);
        updates
    }

    pub(super) fn run_update(&mut self, id: Id, dt: f64) -> Result<(), Unwind> {
        if self.may_run(id) {
            self.call_entry(self.describe_call(id), dt as f32, |_| ())?;
        }
        Ok(())
    }
}
