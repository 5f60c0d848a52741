//! A clock's fixed steps: how many a tick has, and the simulation time that they make.

use super::time::{self, NEVER, PER_SECOND, Time};
use crate::error::{Error, Result};
use crate::limits::CCSCHED_MAX_CALLS_PER_TICK;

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
}

/// The steps that one tick has yet to begin. They keep their length if the clock gets another.
#[derive(Clone, Copy, Default)]
pub struct Batch {
    pub count: u32,
    pub length: Time,
}

impl Steps {
    pub const DEFAULT: Self =
        Self { length: PER_SECOND / 60, most: 8, tolerance: 0, gathered: 0, simulated: 0 };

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

    /// Adds a tick's time, and takes out the steps that it makes.
    pub fn gather(&mut self, advance: Time) -> Batch {
        let total = self.gathered.saturating_add(advance);
        let whole = self.steady_count(advance, total).unwrap_or(total.max(0) / self.length);
        self.gathered = total - whole * self.length;
        Batch { count: whole.min(self.most.into()) as u32, length: self.length }
    }

    /// The whole number of steps that the tick is within the tolerance of, unless taking that many
    /// would leave the simulation too far ahead of the clock or behind it.
    fn steady_count(&self, advance: Time, total: Time) -> Option<Time> {
        let tolerance = Some(self.tolerance.min(self.length / 2)).filter(|&time| time > 0)?;
        let count = (advance + self.length / 2) / self.length;
        let taken = count * self.length;
        let is_near = count >= 1 && (advance - taken).abs() <= tolerance;
        let is_level = (-tolerance..self.length + tolerance).contains(&(total - taken));
        (is_near && is_level).then_some(count)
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
        self.length - self.gathered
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
        (1..=3600).filter(|&n| steps.gather(end(n) - end(n - 1)).count != 1).count()
    }

    #[test]
    fn a_tolerance_leaves_only_the_uneven_frames_that_are_needed() {
        assert!(uneven_frames(1.0 / 60.0, 0.0) > 1000);
        assert_eq!(uneven_frames(1.0 / 60.0, 0.002), 0);
        assert_eq!(uneven_frames(1.0 / 59.94, 0.002), 3);
    }
}
