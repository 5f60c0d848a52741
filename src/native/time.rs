//! Time as a count of 1/705,600,000 s, in which the usual frame lengths are whole numbers.

use crate::error::{Error, Result};

pub const PER_SECOND: u64 = 705_600_000;

/// About 207 years. No clock reaches it, longer times are cut to it, and so no sum overflows.
pub const NEVER: u64 = 1 << 62;

/// Rounds to the nearest unit. Negative times count as 0.
#[inline(always)]
pub fn units(seconds: f64) -> u64 {
    if seconds > 0.0 {
        let exact = (seconds * PER_SECOND as f64).min(NEVER as f64);
        // By hand, as `round` would call into the maths library.
        let whole = exact as i64;
        whole.cast_unsigned() + u64::from(exact - whole as f64 >= 0.5)
    } else {
        0
    }
}

#[inline]
pub fn seconds(units: u64) -> f64 {
    units.cast_signed() as f64 / PER_SECOND as f64
}

/// Reads an interval or a delay, in seconds or in ticks.
#[inline]
pub fn span(value: f64, in_ticks: bool) -> Result<u64> {
    if value.is_nan() {
        return Err(Error::Invalid(&"an interval or a delay is NaN"));
    }
    if !in_ticks {
        return Ok(units(value));
    }
    let ticks = value.clamp(0.0, NEVER as f64);
    let whole = ticks as u64;
    if whole as f64 == ticks {
        Ok(whole)
    } else {
        Err(Error::Invalid(&"a count of ticks must be whole"))
    }
}

/// The inverse of `span`.
pub fn span_value(span: u64, in_ticks: bool) -> f64 {
    match span {
        NEVER.. => f64::INFINITY,
        _ if in_ticks => span as f64,
        _ => seconds(span),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_frames_are_exact() {
        for rate in [24, 30, 60, 90, 120, 144] {
            assert_eq!(units(1.0 / rate as f64) * rate, PER_SECOND);
        }
    }

    #[test]
    fn odd_times_round_or_saturate() {
        let unit = 1.0 / PER_SECOND as f64;
        let times = [-1.0, 5e-324, 0.49 * unit, 0.51 * unit, 1e300, f64::INFINITY];
        assert_eq!(times.map(units), [0, 0, 0, 1, NEVER, NEVER]);
    }
}
