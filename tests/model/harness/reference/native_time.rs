//! The native profile: from seconds to whole units, and back.

/// A count of 1/705,600,000 s, or of ticks. It is wide so that no sum overflows.
pub type Units = i128;

const UNITS_PER_SECOND: f64 = 705_600_000.0;

/// A time that no clock reaches: about 207 years.
pub const NEVER: Units = 1 << 62;

/// The number that the programmer meant, if this is the `float` nearest to a whole number of
/// milliseconds or of frames.
pub fn meant(number: f64) -> f64 {
    let size = number.abs();
    let fractions = [1000.0, 720.0, 75.0, 165.0].map(|rate| (size * rate + 0.5).floor() / rate);
    let fits = |&exact: &f64| exact > 0.0 && size.is_finite() && f64::from(exact as f32) == size;
    fractions.into_iter().find(fits).map_or(number, |exact| exact.copysign(number))
}

pub fn units(seconds: f64) -> Units {
    scaled_units(seconds, 1.0)
}

pub fn scaled_units(seconds: f64, scale: f64) -> Units {
    ((meant(seconds) * meant(scale)).clamp(0.0, 1e20) * UNITS_PER_SECOND).round() as Units
}

pub fn seconds(units: Units) -> f64 {
    units as f64 / UNITS_PER_SECOND
}

/// A time multiplied by a scale that is not negative, with one rounding: to the nearest, half up.
pub fn exact_product(time: Units, scale: f64) -> Units {
    // A double is a whole number of 53 bits times a power of two.
    let digits = Units::from(scale.to_bits() & ((1 << 52) - 1) | 1 << 52);
    let shift = 1075 - (scale.abs().to_bits() >> 52) as i32;
    match shift {
        120.. => 0,
        1.. => (time * digits + (1 << (shift - 1))) >> shift,
        _ => (time * digits).min(NEVER) << (-shift).min(16),
    }
}
