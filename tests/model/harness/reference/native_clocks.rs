//! The native profile: clocks, and the order of a tick.

use super::entries::Kind;
use super::{Id, Model};
use crate::harness::event::Unwind;

/// A count of 1/705,600,000 s, or of ticks. It is wide so that no sum overflows.
pub type Units = i128;

const UNITS_PER_SECOND: f64 = 705_600_000.0;

/// A time that no clock reaches: about 207 years.
pub const NEVER: Units = 1 << 62;

pub fn units(seconds: f64) -> Units {
    (seconds.clamp(0.0, 1e20) * UNITS_PER_SECOND).round() as Units
}

pub fn seconds(units: Units) -> f64 {
    units as f64 / UNITS_PER_SECOND
}

#[derive(Default)]
pub struct Clock {
    pub live: bool,
    pub scale: f64,
    pub now: Units,
    pub ticks: Units,
    pub paused: bool,
    /// It has been paused at some point in the running tick, or was made in it.
    pub halted: bool,
    pub step: Units,
    pub max_steps: u32,
    /// Time gathered towards the next fixed step.
    pub gathered: Units,
    /// What the running tick gives its updates.
    dt: f32,
}

impl Clock {
    pub fn new() -> Self {
        let step = units(1.0 / 60.0);
        Clock { live: true, scale: 1.0, halted: true, step, max_steps: 8, ..Clock::default() }
    }
}

impl Model<'_> {
    pub(super) fn outlives_a_clock(&self, dt: f64) -> bool {
        let mut running = self.native.clocks.iter().filter(|clock| clock.live && !clock.paused);
        running.any(|clock| clock.now + units(dt * clock.scale) >= NEVER)
    }

    pub(super) fn destroy_clock(&mut self, clock: usize) {
        self.native.clocks[clock].live = false;
        self.native_remove_all(self.live(|entry| entry.clock == clock));
    }

    pub(super) fn native_tick(&mut self, dt: f64) -> Result<(), Unwind> {
        self.native.ticks_begun += 1;
        let steps: Vec<_> = (0..self.native.clocks.len()).map(|c| self.advance(c, dt)).collect();
        for (clock, (count, step)) in steps.into_iter().enumerate() {
            for _ in 0..count {
                for id in self.by_priority(Kind::Fixed) {
                    if self.entries[id].clock == clock {
                        self.run_update(id, step)?;
                    }
                }
            }
        }
        for id in self.by_priority(Kind::Update) {
            self.run_update(id, self.native.clocks[self.entries[id].clock].dt)?;
        }
        self.native_run_timers()
    }

    /// Advances one clock, and gives the number of its fixed steps and their `dt`.
    fn advance(&mut self, index: usize, dt: f64) -> (Units, f32) {
        let has_fixed = self.first_live(|e| e.kind == Kind::Fixed && e.clock == index).is_some();
        let clock = &mut self.native.clocks[index];
        clock.halted = clock.paused;
        if clock.paused || !clock.live {
            return (0, 0.0);
        }
        let advance = units(dt * clock.scale);
        clock.dt = (dt * clock.scale) as f32;
        clock.now += advance;
        clock.ticks += 1;
        let mut steps = 0;
        if has_fixed {
            clock.gathered += advance;
            steps = (clock.gathered / clock.step).min(clock.max_steps.into());
            clock.gathered %= clock.step;
        }
        let step = seconds(clock.step) as f32;
        for id in self.live(|e| e.is_timed() && e.clock == index && !self.is_unpaused(e)) {
            self.entries[id].native.sit_out(advance);
        }
        (steps, step)
    }

    fn by_priority(&self, kind: Kind) -> Vec<Id> {
        let mut updates = self.live(|entry| entry.kind == kind);
        updates.sort_by_key(|&id| (self.entries[id].priority, id));
        updates
    }

    fn run_update(&mut self, id: Id, dt: f32) -> Result<(), Unwind> {
        if self.may_run(id) {
            self.call_entry(self.describe_call(id), dt, |_| ())?;
        }
        Ok(())
    }
}
