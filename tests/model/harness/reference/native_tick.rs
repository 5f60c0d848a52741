//! The native profile: the order of a tick.

use super::entries::{Entry, Kind};
use super::native_time::{Units, seconds};
use super::{Id, Model};
use crate::harness::event::Unwind;

impl Model<'_> {
    pub(super) fn native_tick(&mut self, dt: f64) -> Result<(), Unwind> {
        self.native.ticks_begun += 1;
        self.native.clocks = self.native.clocks_after(dt).expect("an admitted tick");
        let mut plans = Vec::new();
        for clock in 0..self.native.clocks.len() {
            if self.native.clocks[clock].halted {
                continue;
            }
            self.sit_out(clock, false, self.native.clocks[clock].advance);
            let has_steps =
                |e: &Entry| e.clock == clock && (e.kind == Kind::Fixed || e.native.fixed_step);
            if self.first_live(has_steps).is_some() {
                plans.push((
                    clock,
                    self.native.clocks[clock].gather(),
                    self.native.clocks[clock].step,
                ));
            }
        }
        for (clock, count, step) in plans {
            (0..count).try_for_each(|_| self.run_step(clock, step))?;
        }
        for id in self.by_priority(|entry| entry.kind == Kind::Update) {
            self.run_update(id, self.native.clocks[self.entries[id].clock].dt)?;
        }
        self.native_run_timers(|entry| !entry.native.fixed_step)
    }

    fn run_step(&mut self, clock: usize, step: Units) -> Result<(), Unwind> {
        if self.native.clocks[clock].halted {
            return Ok(());
        }
        self.native.steps_begun += 1;
        self.native.clocks[clock].simulated += step;
        self.sit_out(clock, true, step);
        for id in self.by_priority(|entry| entry.kind == Kind::Fixed && entry.clock == clock) {
            self.run_update(id, seconds(step))?;
        }
        self.native_run_timers(|entry| entry.native.fixed_step && entry.clock == clock)
    }

    /// Keeps a tick, or a fixed step, from counting for the paused timers that live by it.
    fn sit_out(&mut self, clock: usize, fixed_step: bool, advance: Units) {
        let lives_by_it =
            |e: &Entry| e.is_timed() && e.clock == clock && e.native.fixed_step == fixed_step;
        for id in self.live(|entry| lives_by_it(entry) && !self.is_unpaused(entry)) {
            self.entries[id].native.sit_out(advance);
        }
    }

    fn by_priority(&self, test: impl Fn(&Entry) -> bool) -> Vec<Id> {
        let mut updates = self.live(test);
        updates.sort_by_key(|&id| self.entries[id].priority);
        updates
    }

    fn run_update(&mut self, id: Id, dt: f64) -> Result<(), Unwind> {
        if self.may_run(id) {
            self.call_entry(self.describe_call(id), dt as f32, |_| ())?;
        }
        Ok(())
    }
}
