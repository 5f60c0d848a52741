//! Rounding a double to a float, for a host that may trap overflow.

/// Whether it rounds to a finite float.
pub fn fits_float(value: f64) -> bool {
    /// The least magnitude that rounds to infinity.
    const TOO_LARGE: u64 = (f32::MAX as f64).to_bits() + (1 << 28);
    // The shift drops the sign.
    value.to_bits() << 1 < TOO_LARGE << 1
}

/// Rounds to a float as a cast does, but a value that is too large raises no overflow exception.
pub fn narrow(value: f64) -> f32 {
    // Inlined, the compiler may make the cast first and choose afterwards, as it does on aarch64.
    #[cold]
    #[inline(never)]
    fn saturate(value: f64) -> f32 {
        let magnitude = if value.is_nan() { f32::NAN } else { f32::INFINITY };
        if value.is_sign_negative() { -magnitude } else { magnitude }
    }
    if fits_float(value) { value as f32 } else { saturate(value) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrowing_agrees_with_a_cast() {
        let most = f64::from(f32::MAX);
        let halfway = most + 2_f64.powi(103);
        for value in [0.0, 1e-50, 0.1, most, halfway.next_down(), halfway, f64::MAX, f64::INFINITY]
        {
            assert_eq!(narrow(value).to_bits(), (value as f32).to_bits());
            assert_eq!(narrow(-value).to_bits(), (-value as f32).to_bits());
        }
        assert!(narrow(f64::NAN).is_nan());
    }
}
