//! The native profile: how clocks advance, and how they gather fixed steps.

use super::Model;
use super::native_targets::Native;
use super::native_time::{NEVER, Units, exact_product, meant, scaled_units, units};

#[derive(Clone, Default)]
pub struct Clock {
    pub live: bool,
    pub parent: Option<usize>,
    pub scale: f64,
    pub now: Units,
    pub ticks: Units,
    pub paused: bool,
    /// It or an ancestor has been paused at some point in the running tick, or it was made in it.
    pub halted: bool,
    pub step: Units,
    pub max_steps: u32,
    pub tolerance: Units,
    /// Time gathered towards the next fixed step. With a tolerance it can be negative.
    pub gathered: Units,
    /// The sum of the fixed steps that have begun.
    pub simulated: Units,
    /// How far the running tick has advanced it, and what that tick gives its updates.
    pub advance: Units,
    pub dt: f64,
    /// The parent's advance since the clock's own scale or pause flag last changed.
    followed: Units,
}

impl Clock {
    pub fn new(parent: Option<usize>) -> Self {
        let step = units(1.0 / 60.0);
        Clock {
            live: true,
            parent,
            scale: 1.0,
            halted: true,
            step,
            max_steps: 8,
            ..Clock::default()
        }
    }

    pub fn set_scale(&mut self, scale: f64) {
        if meant(scale).to_bits() != meant(self.scale).to_bits() {
            self.followed = 0;
        }
        self.scale = scale;
    }

    fn rate(&self) -> f64 {
        meant(self.scale).max(0.0)
    }

    /// Begins a tick. The parent has done so already.
    fn begin_tick(&mut self, dt: f64, parent: Option<&Clock>) {
        self.halted = !self.live || self.paused || parent.is_some_and(|parent| parent.halted);
        if self.halted {
            return;
        }
        self.dt = (parent.map_or(dt, |parent| parent.dt) * self.scale).clamp(f64::MIN, f64::MAX);
        self.advance = match parent {
            None => scaled_units(dt, self.scale),
            Some(parent) => {
                let before = exact_product(self.followed, self.rate());
                self.followed += parent.advance;
                exact_product(self.followed, self.rate()) - before
            }
        };
        self.now += self.advance;
        self.ticks += 1;
    }

    /// Gathers the running tick's time, and gives the number of fixed steps to run.
    pub fn gather(&mut self) -> Units {
        let (step, slack) = (self.step, self.tolerance.min(self.step / 2));
        let nearest = (2 * self.advance + step) / (2 * step);
        let noise = self.advance - nearest * step;
        let is_steady = slack > 0
            && nearest >= 1
            && noise.abs() <= slack
            && (-slack..step + slack).contains(&(self.gathered + noise));
        let steps = if is_steady { nearest } else { (self.gathered + self.advance).max(0) / step };
        self.gathered += self.advance - steps * step;
        steps.min(self.max_steps.into())
    }
}

impl Native {
    /// The clocks as a tick would leave them, unless it takes one past the end of time.
    pub fn clocks_after(&self, dt: f64) -> Option<Vec<Clock>> {
        let mut clocks: Vec<Clock> = Vec::with_capacity(self.clocks.len());
        for mut clock in self.clocks.iter().cloned() {
            clock.begin_tick(dt, clock.parent.map(|parent| &clocks[parent]));
            if clock.now >= NEVER {
                return None;
            }
            clocks.push(clock);
        }
        Some(clocks)
    }

    /// A clock, its parent, and so on.
    pub fn lineage(&self, clock: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(clock), |&clock| self.clocks[clock].parent)
    }

    /// A clock and its descendants.
    fn family(&self, clock: usize) -> Vec<usize> {
        (clock..self.clocks.len())
            .filter(|&other| self.lineage(other).any(|c| c == clock))
            .collect()
    }

    pub fn is_clock_paused(&self, clock: usize) -> bool {
        self.lineage(clock).any(|clock| self.clocks[clock].paused)
    }

    pub fn pause_clock(&mut self, clock: usize, paused: bool) {
        if std::mem::replace(&mut self.clocks[clock].paused, paused) != paused {
            self.clocks[clock].followed = 0;
        }
        for member in self.family(clock) {
            self.clocks[member].halted |= paused;
        }
    }

    /// The seconds that a clock gains for each second of `dt`.
    pub fn speed(&self, clock: usize) -> f64 {
        self.lineage(clock).map(|clock| self.clocks[clock].rate()).product()
    }
}

impl Model<'_> {
    pub(super) fn destroy_clock(&mut self, clock: usize) {
        let family = self.native.family(clock);
        for &member in &family {
            self.native.clocks[member].live = false;
        }
        self.native_remove_all(self.live(|entry| family.contains(&entry.clock)));
    }
}
