//! A clock's fixed steps: when they fall, and the simulation time that they make.
//!
//! A step is *empty* if the clock has no fixed update and no timer that is due in it. Empty steps
//! need no visit: they are counted whenever the clock is next read.

use super::time::{self, LAST, NEVER, PER_SECOND, Time};
use crate::error::{Error, Result};
use crate::limits::CCSCHED_MAX_CALLS_PER_TICK;
use std::ops::Range;

/// As the number of the tick whose steps are running: none is.
pub const NO_TICK: u64 = 0;

#[derive(Clone, Copy)]
pub struct Steps {
    pub length: Time,
    /// The most steps in one tick.
    pub most: u32,
    /// A tick that is this near to a whole number of steps has that many.
    pub tolerance: Time,
    /// Time towards the next step. The tolerance can take it a little below 0, or past a step.
    pub gathered: Time,
    /// The sum of the steps that have begun. Fixed-step timers count this.
    pub simulated: Time,
    /// A step has begun, and has yet to have its turn. That outlasts a tick if the clock is paused.
    pub is_owed: bool,
    /// The reading up to which time has been gathered.
    pub gathered_until: Time,
    pub tally: Tally,
}

/// What holds for the steps of one tick.
#[derive(Clone, Copy)]
pub struct Tally {
    tick: u64,
    /// The steps that have begun in it.
    begun: Time,
    /// How much earlier the tolerance makes them fall.
    lead: Time,
}

impl Tally {
    const NONE: Self = Self { tick: NO_TICK, begun: 0, lead: 0 };
}

impl Steps {
    pub const DEFAULT: Self = Self {
        length: PER_SECOND / 60,
        most: 8,
        tolerance: 0,
        gathered: 0,
        simulated: 0,
        is_owed: false,
        gathered_until: 0,
        tally: Tally::NONE,
    };

    pub fn set_length(&mut self, seconds: f64, most: u32) -> Result<()> {
        let length = if time::is_nan(seconds) { 0 } else { time::units(seconds) };
        if length == 0 || length == NEVER || most == 0 {
            return Err(Error::Invalid(
                &"the step must be finite and above 0, and max_steps above 0",
            ));
        }
        if most > CCSCHED_MAX_CALLS_PER_TICK {
            return Err(Error::Limit(&"CCSCHED_MAX_CALLS_PER_TICK"));
        }
        (self.length, self.most) = (length, most);
        Ok(())
    }

    pub fn set_tolerance(&mut self, seconds: f64) -> Result<()> {
        if time::is_nan(seconds) || time::is_negative(seconds) {
            return Err(Error::Invalid(&"the tolerance must be 0 or more"));
        }
        self.tolerance = time::units(seconds);
        Ok(())
    }

    /// Gathers the time that the clock has `run` in a `tick` and before, if it `has_steps`, and lets
    /// those steps pass that fall before its `alarm`, which are empty.
    #[inline(always)]
    pub fn follow(&mut self, has_steps: bool, run: Range<Time>, tick: u64, alarm: Time) {
        if !has_steps {
            self.gathered_until = run.end;
        }
        if self.tally.tick != tick {
            // Had the cap acted in one of the ticks since, the clock would have been read in it.
            self.tally = Tally::NONE;
            self.gather(run.start, alarm);
            self.tally = Tally { tick, ..Tally::NONE };
        }
        self.gather(run.end, alarm);
    }

    #[inline(always)]
    fn gather(&mut self, now: Time, alarm: Time) {
        if now > self.gathered_until {
            self.gathered = self.gathered.saturating_add(now - self.gathered_until);
            self.gathered_until = now;
            match self.fallen(if alarm <= now { now - alarm + 1 } else { 0 }) {
                0 => {}
                count => self.pass(count),
            }
        }
    }

    /// How many of the steps that have not begun had fallen this long ago.
    fn fallen(&self, ago: Time) -> Time {
        match self.gathered.saturating_add(self.tally.lead).saturating_sub(ago) {
            time if time < self.length => 0,
            time => time / self.length,
        }
    }

    /// How many more steps may begin in this tick.
    fn room(&self) -> Time {
        let Tally { tick, begun, .. } = self.tally;
        if tick == NO_TICK { NEVER } else { (Time::from(self.most) - begun).max(0) }
    }

    /// Begins so many steps, but drops those beyond the cap.
    fn pass(&mut self, count: Time) {
        let begun = count.min(self.room());
        self.gathered -= count * self.length;
        self.simulated = self.simulated.saturating_add(begun * self.length).min(LAST);
        self.tally.begun = self.tally.begun.saturating_add(begun);
    }

    /// The empty steps to come, if the next call is due at this simulation time.
    fn empty_before(&self, due: Time) -> Time {
        if due > self.simulated { (due - self.simulated - 1) / self.length } else { 0 }
    }

    /// Begins the steps that have fallen, up to the first that is not empty, which is then owed.
    pub fn begin(&mut self, due: Time) {
        let (fallen, empty) = (self.fallen(0), self.empty_before(due));
        if !self.is_owed {
            self.is_owed = empty < fallen.min(self.room());
            self.pass(if self.is_owed { empty + 1 } else { fallen });
        }
    }

    /// Lets no further step begin in this tick.
    pub fn drop_rest(&mut self) {
        self.tally.begun = CCSCHED_MAX_CALLS_PER_TICK.into();
    }

    /// The reading at which `begin` is next needed in this tick or a later one, or `Time::MAX`.
    pub fn next_visit(&self, due: Time) -> Time {
        if self.is_owed || self.fallen(0) > 0 {
            return 0;
        }
        if due == Time::MAX || self.room() == 0 {
            return Time::MAX;
        }
        let first = self.length - self.tally.lead - self.gathered;
        let wait = first.saturating_add(self.empty_before(due) * self.length);
        self.gathered_until.saturating_add(wait).min(NEVER)
    }

    /// The least advance in one tick at which the cap or the tolerance may act.
    pub fn uneven_advance(&self) -> Time {
        let is_steadied = self.tolerance > 0 || self.tally.lead != 0;
        if is_steadied { 0 } else { self.room().saturating_mul(self.length).min(NEVER) }
    }

    /// At the start of a tick with this advance: if that is within the tolerance of a whole number
    /// of steps, moves the steps so that it has that many, unless it would leave the simulation too
    /// far ahead of the clock or behind it.
    pub fn steady(&mut self, advance: Time) {
        let tolerance = self.tolerance.min(self.length / 2);
        let count = (advance + self.length / 2) / self.length;
        let noise = advance - count * self.length;
        let left = self.gathered.saturating_add(noise);
        let is_level = (-tolerance..self.length + tolerance).contains(&left);
        if count >= 1 && noise.abs() <= tolerance && is_level {
            self.tally.lead = left.clamp(0, self.length - 1) - left;
        }
    }

    /// Whether it could have come about by the rules, so that no sum overflows.
    pub fn is_sound(&self) -> bool {
        (1..NEVER).contains(&self.length)
            && (1..=CCSCHED_MAX_CALLS_PER_TICK).contains(&self.most)
            && (0..=NEVER).contains(&self.tolerance)
            && (-NEVER / 2..NEVER + NEVER / 2).contains(&self.gathered)
            && (0..NEVER).contains(&self.simulated)
    }

    pub fn time_to_next(&self) -> Time {
        if self.is_owed { 0 } else { self.length - self.gathered }
    }

    /// How far the clock is past its last step, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        self.gathered.clamp(0, self.length) as f64 / self.length as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 3,600 frames have no step or two, with up to 0.5 ms of noise on each frame's end.
    fn uneven_frames(frame: f64, tolerance: f64) -> usize {
        let mut steps = Steps::DEFAULT;
        steps.set_tolerance(tolerance).unwrap();
        let end = |n: i32| time::units(f64::from(n) * frame + f64::from(n * n % 101 - 50) * 1e-5);
        let is_uneven = |&n: &i32| {
            let (start, now, before) = (end(n - 1) - end(0), end(n) - end(0), steps.simulated);
            steps.follow(true, start..start, n as u64, Time::MAX);
            steps.steady(now - start);
            steps.follow(true, start..now, n as u64, Time::MAX);
            steps.simulated - before != steps.length
        };
        (1..=3600).filter(is_uneven).count()
    }

    #[test]
    fn a_tolerance_leaves_only_the_uneven_frames_that_are_needed() {
        assert!(uneven_frames(1.0 / 60.0, 0.0) > 1000);
        assert_eq!(uneven_frames(1.0 / 60.0, 0.002), 0);
        assert_eq!(uneven_frames(1.0 / 59.94, 0.002), 3);
    }
}
