//! Time as a count of 1/705,600,000 s, in which the usual frame lengths are whole numbers.
//!
//! A host may trap invalid operations, overflow and division by zero, so nothing here may raise
//! them, whatever the input. Values are therefore tested and clamped by their bits. Where a branch
//! guards an operation, `black_box` keeps the compiler from running it ahead of the test.

use crate::error::{Error, Result};
use std::hint::black_box;

/// A reading or a length of time, in units or in ticks.
pub type Time = i64;

pub const PER_SECOND: Time = 705_600_000;

/// About 207 years. No clock reaches it, longer times are cut to it, and so no sum overflows.
pub const NEVER: Time = 1 << 62;

/// The reading at which a clock stands still for good.
pub const LAST: Time = NEVER - 1;

/// How far a tick has got, from 0 to `TICK_END`. It is what the clocks of different trees are
/// compared by, and it is fine enough to tell any two readings of one clock apart.
pub type Moment = i64;

pub const TICK_END: Moment = 1 << 62;

/// Milliseconds, and the rates whose frames make up those of all common displays.
const RATES: [u64; 4] = [1000, 720, 75, 165];

const SIGN: u64 = 1 << 63;
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// The bits at the end of a double's fraction that a float lacks.
const EXTRA_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;

/// The bits of the absolute value. They are in the same order as the values, with NaN on top.
fn magnitude(value: f64) -> u64 {
    value.to_bits() & !SIGN
}

/// The power of two that the value lies at or above; -1023 for 0 and for denormals.
fn exponent(value: f64) -> i32 {
    (magnitude(value) >> FRACTION_BITS) as i32 - 1023
}

/// The 53 binary digits of a normal value.
fn mantissa(value: f64) -> u64 {
    value.to_bits() & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS
}

pub fn is_nan(value: f64) -> bool {
    magnitude(value) > f64::INFINITY.to_bits()
}

pub fn is_finite(value: f64) -> bool {
    magnitude(value) < f64::INFINITY.to_bits()
}

pub fn is_positive(value: f64) -> bool {
    value.to_bits().cast_signed() > 0
}

pub fn is_negative(value: f64) -> bool {
    value.to_bits() > SIGN
}

/// Brings a value into the range from 0 to `most`.
fn clamp(value: f64, most: f64) -> f64 {
    let bits = value.to_bits().cast_signed().clamp(0, most.to_bits().cast_signed());
    f64::from_bits(bits.cast_unsigned())
}

/// The number that the programmer meant. Game data is mostly `float`, and `0.1f` is a little more
/// than six frames at 60 Hz. So the float nearest to a whole number of milliseconds or of frames
/// counts as that number. Any other value counts as itself.
#[inline]
pub fn meant(value: f64) -> f64 {
    let is_float = value.to_bits().trailing_zeros() >= EXTRA_BITS;
    // A smaller float is less than half a millisecond, and a larger one is whole.
    if is_float && (-11..23).contains(&exponent(value)) { snap(value) } else { value }
}
#[inline(never)]
fn snap(float: f64) -> f64 {
    // The float is `digits / 2^shift`, and its neighbours differ by 1 in `digits`.
    let (digits, shift) = (mantissa(float) >> EXTRA_BITS, 23 - exponent(float));
    for rate in RATES {
        let count = (digits * rate + (1 << (shift - 1))) >> shift;
        match (digits * rate).abs_diff(count << shift) {
            0 => break,
            error if 2 * error < rate => {
                return (count.cast_signed() as f64 / rate as f64).copysign(float);
            }
            _ => {}
        }
    }
    float
}

/// Rounds to the nearest unit, half up. Negative times count as 0.
pub fn round_to_units(seconds: f64) -> Time {
    /// Below so many seconds, twice the units fit into an integer.
    const LONG: f64 = 6e9;
    fn negative_or_long(seconds: f64) -> Time {
        // A product of this size has no fraction.
        ((black_box(clamp(seconds, 1e10)) * PER_SECOND as f64) as Time).min(NEVER)
    }
    if seconds.to_bits() < LONG.to_bits() {
        ((black_box(seconds) * (2 * PER_SECOND) as f64) as Time + 1) >> 1
    } else {
        negative_or_long(seconds)
    }
}

/// Reads a time that the host has given in seconds.
pub fn units(seconds: f64) -> Time {
    round_to_units(meant(seconds))
}
pub fn seconds(units: Time) -> f64 {
    units as f64 / PER_SECOND as f64
}

/// Reads a length of time that the host has given in seconds or in ticks.
pub fn span(value: f64, in_ticks: bool) -> Result<Time> {
    match value.to_bits() {
        0 => Ok(0),
        _ if is_nan(value) => Err(Error::Invalid(&"an interval or a delay is NaN")),
        _ if in_ticks => whole_ticks(value),
        _ => Ok(units(value)),
    }
}
fn whole_ticks(value: f64) -> Result<Time> {
    let ticks = clamp(value, NEVER as f64);
    let whole = ticks as Time;
    if whole as f64 == ticks {
        Ok(whole)
    } else {
        Err(Error::Invalid(&"a count of ticks must be whole"))
    }
}

/// The inverse of `span`.
pub fn span_value(span: Time, in_ticks: bool) -> f64 {
    match span {
        NEVER.. => f64::INFINITY,
        _ if in_ticks => span as f64,
        _ => seconds(span),
    }
}

/// Multiplies two finite numbers. A product near the end of the doubles becomes the largest one.
pub fn product(a: f64, b: f64) -> f64 {
    if exponent(a) + exponent(b) < 1022 {
        black_box(a) * b
    } else {
        f64::from_bits(f64::MAX.to_bits() | (a.to_bits() ^ b.to_bits()) & SIGN)
    }
}

/// The part of a tick's `advance` that has passed at a moment, rounded down.
pub fn passed_at(moment: Moment, advance: Time) -> Time {
    ((i128::from(advance) * i128::from(moment)) >> TICK_END.ilog2()) as Time
}

/// What is to `other` as `part` is to `whole`, rounded up. `part` must be from 1 to `whole`.
pub fn in_proportion(part: Time, whole: Time, other: Time) -> Time {
    let [part, whole, other] = [part, whole, other].map(|time| u128::from(time.cast_unsigned()));
    (part * other).div_ceil(whole) as Time
}

/// The `dt` in which a clock at this scale advances by `wait`.
pub fn dt_for(wait: Time, scale: f64) -> f64 {
    if wait <= 0 {
        return 0.0;
    }
    let wait = seconds(wait);
    let is_normal = is_positive(scale) && exponent(scale) > -1023;
    if is_normal && exponent(wait) - exponent(scale) < 1023 {
        wait / black_box(scale)
    } else {
        f64::INFINITY
    }
}

/// The scale of a child clock, as `digits / 2^shift`. Its products are exact until they are
/// rounded, so a clock's reading does not depend on how often it is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ratio {
    digits: u64,
    shift: u32,
}

impl Ratio {
    pub const ONE: Self = Self { digits: 1, shift: 0 };

    /// A negative scale counts as 0, and so does one too small to make a unit in a clock's life.
    pub fn new(scale: f64) -> Self {
        let fraction_bits = FRACTION_BITS.cast_signed();
        match exponent(scale) {
            power if power < -64 || !is_positive(scale) => Self { digits: 0, shift: 0 },
            62.. => Self { digits: NEVER.cast_unsigned(), shift: 0 },
            power => {
                let digits = mantissa(scale) << (power - fraction_bits).max(0);
                let shift = (fraction_bits - power).max(0).cast_unsigned();
                let zeros = digits.trailing_zeros().min(shift);
                Self { digits: digits >> zeros, shift: shift - zeros }
            }
        }
    }

    fn half(self) -> u128 {
        1 << self.shift >> 1
    }

    /// Scales a length of time, and rounds half up. The result is at most `NEVER`.
    pub fn apply(self, time: Time) -> Time {
        if self == Self::ONE {
            return time.min(NEVER);
        }
        let exact = u128::from(time.cast_unsigned()) * u128::from(self.digits);
        ((exact + self.half()) >> self.shift).min(NEVER as u128) as Time
    }

    /// The least time that `apply` makes `goal` or more, if a clock can live so long. `goal` must
    /// be above 0.
    pub fn least_for(self, goal: Time) -> Option<Time> {
        if self == Self::ONE {
            return (goal <= NEVER).then_some(goal);
        }
        let exact = u128::from(goal.cast_unsigned()).checked_mul(1 << self.shift)? - self.half();
        let least = match self.digits {
            0 => return None,
            1 => exact,
            digits => exact.div_ceil(digits.into()),
        };
        (least <= NEVER as u128).then_some(least as Time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_frames_are_exact_as_doubles_and_as_floats() {
        for rate in [24, 30, 60, 75, 90, 120, 144, 240] {
            assert_eq!(units(1.0 / rate as f64) * rate, PER_SECOND);
            assert_eq!(units((1.0 / rate as f32).into()) * rate, PER_SECOND);
        }
    }

    #[test]
    fn every_millisecond_as_a_float_counts_as_itself() {
        for count in 0..100_000 {
            assert_eq!(units((count as f32 / 1000.0).into()), count * PER_SECOND / 1000);
        }
        assert_eq!(meant((-0.1_f32).into()), -0.1);
        assert_eq!(meant(0.1_f32.next_up().into()), 0.1_f32.next_up().into());
    }

    #[test]
    fn odd_times_round_or_saturate() {
        let unit = 1.0 / PER_SECOND as f64;
        let times = [-1.0, 5e-324, 0.49 * unit, 0.51 * unit, 1e300, f64::INFINITY];
        assert_eq!(times.map(units), [0, 0, 0, 1, NEVER, NEVER]);
    }

    #[test]
    fn a_ratio_finds_the_first_time_that_reaches_a_goal() {
        for ratio in [1e-9, 0.1, 1.0 / 3.0, 0.5, 1.0, 2.5, 1e17, 1e300].map(Ratio::new) {
            for goal in [1, 2, 3, 1000, PER_SECOND] {
                let least = ratio.least_for(goal).unwrap();
                assert!(ratio.apply(least - 1) < goal && goal <= ratio.apply(least));
            }
        }
        for ratio in [-1.0, 0.0, 5e-324, 1e-19].map(Ratio::new) {
            assert_eq!((ratio.apply(NEVER), ratio.least_for(1)), (0, None));
        }
    }
}
