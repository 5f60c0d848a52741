//! The native profile: how clocks advance through a tick.

use super::Model;
use super::native_steps::Steps;
use super::native_targets::Native;
use super::native_time::{NEVER, Units, exact_product, meant, scaled_units, seconds};

/// A tick's moments go from 0 to this.
pub const TICK_END: Units = 1 << 62;

#[derive(Clone, Default)]
pub struct Clock {
    pub live: bool,
    pub parent: Option<usize>,
    pub scale: f64,
    /// The cap on its `dt`, or 0.
    pub max_dt: f64,
    pub now: Units,
    pub ticks: Units,
    pub paused: bool,
    /// Nothing on it may be called in the running tick.
    pub halted: bool,
    pub steps: Steps,
    /// Its time when the running tick began, and what that tick gives its updates.
    start: Units,
    pub dt: f64,
    /// Its time and its parent's when its pace or its pause flag last changed. A clock without a
    /// parent starts afresh in each tick, and has the moment in place of a parent's time.
    origin: Units,
    source_origin: Units,
    has_changed_in_tick: bool,
}

impl Clock {
    pub fn new(parent: Option<usize>) -> Self {
        Clock { live: true, parent, scale: 1.0, steps: Steps::new(), ..Clock::default() }
    }

    fn rate(&self) -> f64 {
        meant(self.scale).max(0.0)
    }

    /// What a clock without a parent takes from a tick, before its scale.
    pub fn capped(&self, dt: f64) -> f64 {
        if self.max_dt > 0.0 { dt.min(self.max_dt) } else { dt }
    }

    /// How far a whole tick advances a clock without a parent.
    pub fn advance(&self, dt: f64) -> Units {
        if self.paused { 0 } else { scaled_units(self.capped(dt), self.scale).min(NEVER) }
    }
}

/// A clock's time at a moment of a tick with this `dt`, if nothing more changes.
pub fn time_at(clocks: &[Clock], clock: usize, moment: Units, dt: f64) -> Units {
    let clock = &clocks[clock];
    let (source, source_start) = match clock.parent {
        Some(parent) => (time_at(clocks, parent, moment, dt), clocks[parent].start),
        None => (moment, 0),
    };
    if source < clock.source_origin {
        // Up to its last change, it counts as having run evenly.
        let (part, whole) = (source - source_start, clock.source_origin - source_start);
        return clock.start + (clock.origin - clock.start) * part / whole;
    }
    let advance = match clock.parent {
        _ if clock.paused => 0,
        Some(_) => exact_product(source - clock.source_origin, clock.rate()),
        None => {
            let passed = |moment| clock.advance(dt) * moment / TICK_END;
            passed(source) - passed(clock.source_origin)
        }
    };
    (clock.origin + advance).min(NEVER - 1)
}

/// The first moment of the tick at which a clock has reached a time, if it does.
pub fn moment_of(clocks: &[Clock], clock: usize, time: Units, dt: f64) -> Option<Units> {
    let has_reached = |moment| time_at(clocks, clock, moment, dt) >= time;
    let (mut low, mut high) = (0, has_reached(TICK_END).then_some(TICK_END)?);
    while low < high && !has_reached(low) {
        let middle = (low + high) / 2;
        if has_reached(middle) { high = middle } else { low = middle + 1 }
    }
    Some(low)
}

impl Native {
    pub fn begin_tick(&mut self, dt: f64) {
        (self.dt, self.moment, self.is_stepping) = (dt, 0, true);
        self.find_halted();
        for clock in &mut self.clocks {
            (clock.start, clock.has_changed_in_tick) = (clock.now, false);
            clock.ticks += Units::from(!clock.halted);
            if clock.parent.is_none() {
                (clock.origin, clock.source_origin) = (clock.now, 0);
            }
        }
    }

    /// The steps are over, and the clocks are at the end of the tick.
    pub fn end_steps(&mut self) {
        self.is_stepping = false;
        for index in 0..self.clocks.len() {
            let clock = &self.clocks[index];
            let given = clock.parent.map_or(clock.capped(self.dt), |parent| self.clocks[parent].dt);
            self.clocks[index].dt = if clock.has_changed_in_tick {
                seconds(clock.now - clock.start)
            } else {
                (given * clock.scale).clamp(f64::MIN, f64::MAX)
            };
        }
        self.clocks_after_steps = self.clocks.clone();
    }

    /// While the steps run, a clock is halted just as long as it is paused. After that it stays so.
    fn find_halted(&mut self) {
        for index in 0..self.clocks.len() {
            let is_stopped = !self.clocks[index].live || self.is_clock_paused(index);
            let clock = &mut self.clocks[index];
            clock.halted = is_stopped || (clock.halted && !self.is_stepping);
        }
    }

    fn note_change(&mut self, index: usize) {
        let parent = self.clocks[index].parent;
        let source = parent.map_or(self.moment, |parent| self.clocks[parent].now);
        let clock = &mut self.clocks[index];
        (clock.origin, clock.source_origin, clock.has_changed_in_tick) = (clock.now, source, true);
        self.find_halted();
    }

    pub fn create_clock(&mut self, parent: Option<usize>) {
        let mut clock = Clock { halted: true, ..Clock::new(parent) };
        if let Some(parent) = parent {
            clock.steps.length = self.clocks[parent].steps.length;
        }
        self.clocks.push(clock);
        self.note_change(self.clocks.len() - 1);
    }

    pub fn set_scale(&mut self, index: usize, scale: f64) {
        let old = std::mem::replace(&mut self.clocks[index].scale, scale);
        if meant(scale).to_bits() != meant(old).to_bits() {
            self.note_change(index);
        }
    }

    pub fn set_max_dt(&mut self, index: usize, seconds: f64) {
        let max_dt = if seconds.is_finite() { seconds } else { 0.0 };
        if std::mem::replace(&mut self.clocks[index].max_dt, max_dt) != max_dt {
            self.note_change(index);
        }
    }

    pub fn pause_clock(&mut self, index: usize, paused: bool) {
        if std::mem::replace(&mut self.clocks[index].paused, paused) != paused {
            self.note_change(index);
        }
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
        self.native.find_halted();
        self.native_remove_all(self.live(|entry| family.contains(&entry.clock)));
    }
}
