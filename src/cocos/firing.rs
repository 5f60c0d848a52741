//! The firing rule: which `dt` a due timer gets, and what is left of its time afterwards.

use crate::rules::Firing;

/// How a visit's calls are made: the engine's rule, and whether its cure is on.
#[derive(Clone, Copy)]
pub struct Style {
    pub firing: Firing,
    pub keeps_remainder: bool,
}

/// One call of a timer. It is fixed before the call, which may change the timer.
#[derive(Clone, Copy, Default)]
pub struct Shot {
    pub dt: f32,
    /// Whether it is the call that ends the delay.
    pub ends_delay: bool,
    /// For `Firing::Once`: the elapsed time after the call.
    remainder: f32,
}

impl Shot {
    /// Whether a timer that catches up, and has this much time left, gets the same call again.
    pub fn repeats(self, elapsed: f32) -> bool {
        elapsed >= self.dt && elapsed > 0.0
    }

    /// Whether repeating it would never use up this much time. The second test is for rounding
    /// downwards, which takes a little off however small the call is.
    pub fn is_futile(self, elapsed: f32) -> bool {
        elapsed - self.dt >= elapsed || self.dt < elapsed * (f32::EPSILON / 4.0)
    }
}

/// Splits the elapsed time into whole periods and a remainder, where that has a meaning.
#[inline(never)] // Its tests would otherwise be made without the cure too.
fn whole_periods(elapsed: f32, interval: f32) -> (f32, f32) {
    if interval > 0.0 && elapsed.is_finite() {
        (elapsed - elapsed % interval, elapsed % interval)
    } else {
        (elapsed, 0.0)
    }
}

impl Style {
    /// The call for a timer whose elapsed time has reached its threshold.
    pub fn shot(self, elapsed: f32, threshold: f32, waiting: bool) -> Shot {
        let (dt, remainder) = match self.firing {
            Firing::CatchUp if threshold > 0.0 => (threshold, 0.0),
            Firing::Once if self.keeps_remainder && !waiting => whole_periods(elapsed, threshold),
            _ => (elapsed, 0.0),
        };
        Shot { dt, ends_delay: waiting, remainder }
    }

    /// The elapsed time after a call that ends no delay, given what it is when that returns.
    pub fn elapsed_after(self, shot: Shot, elapsed: f32) -> f32 {
        match self.firing {
            Firing::Once => shot.remainder,
            Firing::CatchUp => elapsed - shot.dt,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calls_in_100_seconds(firing: Firing, keeps_remainder: bool) -> usize {
        let (style, mut elapsed) = (Style { firing, keeps_remainder }, 0.0);
        let frames = (0..2_400).filter(|_| {
            elapsed += 1.0 / 24.0;
            let is_due = elapsed >= 0.1;
            if is_due {
                elapsed = style.elapsed_after(style.shot(elapsed, 0.1, false), elapsed);
            }
            is_due
        });
        frames.count()
    }

    #[test]
    fn a_tenth_of_a_second_at_24_frames_keeps_its_pace_unless_the_remainder_is_dropped() {
        assert_eq!(calls_in_100_seconds(Firing::Once, false), 800);
        assert!(calls_in_100_seconds(Firing::Once, true).abs_diff(1_000) <= 1);
        assert!(calls_in_100_seconds(Firing::CatchUp, false).abs_diff(1_000) <= 1);
    }
}
