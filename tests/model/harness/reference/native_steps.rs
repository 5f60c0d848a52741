//! The native profile: the fixed steps of a tick, moment by moment.

use super::Model;
use super::entries::{Entry, Kind};
use super::native_clocks::{TICK_END, moment_of, time_at};
use super::native_time::{NEVER, Units, seconds, units};
use crate::harness::event::Unwind;

#[derive(Clone, Default)]
pub struct Steps {
    pub length: Units,
    pub most: u32,
    pub tolerance: Units,
    /// Time gathered towards the next step. With a tolerance it can be negative.
    pub gathered: Units,
    /// The sum of the steps that have begun.
    pub simulated: Units,
    /// A step has begun, and has yet to have its turn.
    pub is_owed: bool,
    /// In the running tick: the steps that have begun, and how much earlier they fall.
    begun: u32,
    lead: Units,
}

impl Steps {
    pub fn new() -> Self {
        Steps { length: units(1.0 / 60.0), most: 8, ..Steps::default() }
    }

    /// Moves the steps of a tick with this advance, if the tolerance gives it a certain number.
    fn steady(&mut self, advance: Units) {
        let (step, slack) = (self.length, self.tolerance.min(self.length / 2));
        let nearest = (2 * advance + step) / (2 * step);
        let noise = advance - nearest * step;
        let left = self.gathered + noise;
        if nearest >= 1 && noise.abs() <= slack && (-slack..step + slack).contains(&left) {
            self.lead = left.clamp(0, step - 1) - left;
        }
    }

    fn time_to_next(&self) -> Units {
        self.length - self.gathered - self.lead
    }
}

impl Model<'_> {
    fn has_steps(&self, clock: usize) -> bool {
        self.first_live(|entry| entry.clock == clock && entry.is_stepped()).is_some()
    }

    fn running_clocks(&self) -> Vec<usize> {
        (0..self.native.clocks.len()).filter(|&clock| !self.native.clocks[clock].halted).collect()
    }

    pub(super) fn native_run_steps(&mut self) -> Result<(), Unwind> {
        for clock in 0..self.native.clocks.len() {
            let end = time_at(&self.native.clocks, clock, TICK_END, self.native.dt);
            let is_stepping = !self.native.clocks[clock].halted && self.has_steps(clock);
            let clock = &mut self.native.clocks[clock];
            (clock.steps.begun, clock.steps.lead) = (0, 0);
            if is_stepping {
                clock.steps.steady(end - clock.now);
            }
        }
        let result = self.run_rounds(Self::run_step);
        if result.is_err() {
            self.native.clocks.iter_mut().for_each(|clock| clock.steps.begun = u32::MAX);
            self.run_rounds(|_, _| Ok(()))?;
        }
        self.move_to(TICK_END);
        self.native.end_steps();
        result
    }

    fn run_rounds(
        &mut self,
        run: fn(&mut Self, usize) -> Result<(), Unwind>,
    ) -> Result<(), Unwind> {
        while let Some(moment) =
            self.running_clocks().into_iter().filter_map(|c| self.next_step(c)).min()
        {
            self.move_to(moment);
            self.native.round += 1;
            // A clock that one of these steps resumes has its turn in the next round.
            for clock in self.running_clocks() {
                let is_running = !self.native.clocks[clock].halted;
                if is_running && std::mem::take(&mut self.native.clocks[clock].steps.is_owed) {
                    run(self, clock)?;
                }
            }
        }
        Ok(())
    }

    /// The moment in this tick at which a running clock next has a step to begin, run or drop.
    fn next_step(&self, index: usize) -> Option<Units> {
        let (clock, present) = (&self.native.clocks[index], self.native.moment);
        let (steps, has_steps) = (&clock.steps, self.has_steps(index));
        if steps.is_owed || (has_steps && steps.time_to_next() <= 0) {
            return Some(present);
        }
        let time =
            (has_steps && steps.begun < steps.most).then(|| clock.now + steps.time_to_next())?;
        moment_of(&self.native.clocks, index, time, self.native.dt)
    }

    /// Advances all clocks to a moment, and begins the steps that have fallen by then.
    fn move_to(&mut self, moment: Units) {
        self.native.moment = moment;
        for index in self.running_clocks() {
            let now = time_at(&self.native.clocks, index, moment, self.native.dt);
            let advance = now - std::mem::replace(&mut self.native.clocks[index].now, now);
            self.sit_out(|entry| entry.clock == index && !entry.native.fixed_step, advance, 0);
            if self.has_steps(index) {
                self.native.clocks[index].steps.gathered += advance;
                self.begin_steps(index);
            }
        }
    }

    /// A step in which the clock has nothing to call is over as soon as it has begun.
    fn begin_steps(&mut self, clock: usize) {
        while let steps = &mut self.native.clocks[clock].steps
            && !steps.is_owed
            && steps.time_to_next() <= 0
        {
            if steps.begun >= steps.most {
                steps.gathered -= (steps.gathered + steps.lead) / steps.length * steps.length;
                return;
            }
            let advance = steps.length.min(NEVER - 1 - steps.simulated);
            steps.begun += 1;
            steps.gathered -= steps.length;
            steps.simulated += advance;
            let simulated = steps.simulated;
            self.sit_out(|entry| entry.clock == clock && entry.native.fixed_step, advance, 0);
            let is_due = |e: &Entry| self.is_unpaused(e) && e.native.deadline() <= simulated;
            let has_call = |e: &Entry| e.kind == Kind::Fixed || (e.native.fixed_step && is_due(e));
            self.native.clocks[clock].steps.is_owed =
                self.first_live(|entry| entry.clock == clock && has_call(entry)).is_some();
        }
    }

    fn run_step(&mut self, clock: usize) -> Result<(), Unwind> {
        let dt = seconds(self.native.clocks[clock].steps.length);
        for id in self.by_priority(|entry| entry.kind == Kind::Fixed && entry.clock == clock) {
            self.run_update(id, dt)?;
        }
        self.native_run_timers(|entry| entry.native.fixed_step && entry.clock == clock)
    }
}
