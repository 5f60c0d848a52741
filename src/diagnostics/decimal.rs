//! Floats as text. The standard library's own way would add 25 KB to the library, for two tables.

use std::fmt;

/// From here on, a number is written with an exponent.
const HUGE: f64 = 1e9;

/// A number with three decimals, or with none if the flag `#` is given.
pub struct Decimal(pub f64);

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(value) = *self;
        if value.is_nan() {
            return out.write_str("NaN");
        }
        out.write_str(if value.is_sign_negative() { "-" } else { "" })?;
        if value.is_infinite() {
            return out.write_str("inf");
        }
        // The host may trap invalid operations, so none may be moved above the tests.
        let (mut value, mut exponent) = (std::hint::black_box(value.abs()), 0);
        if value >= HUGE {
            while value >= 9.9995 {
                (value, exponent) = (value / 10.0, exponent + 1);
            }
        }
        let thousandths = (value * 1e3 + 0.5) as i64;
        write!(out, "{}", thousandths / 1_000)?;
        match exponent {
            0 if out.alternate() => Ok(()),
            0 => write!(out, ".{:03}", thousandths % 1_000),
            _ => write!(out, ".{:03}e{exponent}", thousandths % 1_000),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_the_standard_library_writes_them() {
        let usual = [0.0, 0.1, -1.05, 1.0 / 60.0, 0.9996, 123_456.789, f64::NAN, f64::NEG_INFINITY];
        for value in usual {
            assert_eq!(Decimal(value).to_string(), format!("{value:.3}"));
        }
        for value in [1e9, -2.5e12, 9.9996e20, f64::from(f32::MAX), f64::MAX] {
            assert_eq!(Decimal(value).to_string(), format!("{value:.3e}"));
        }
        assert_eq!(format!("{:#}", Decimal(30.0)), "30");
    }
}
