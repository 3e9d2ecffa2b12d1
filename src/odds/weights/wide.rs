//! Probabilities as floats with an exponent that cannot run out.
//!
//! They are several times slower than plain floats, so a question is solved with them only if
//! plain floats have proved too narrow for it.

use super::weight::Weight;
use crate::diagnostic::{Fault, error};
use crate::number::Number;

/// For a build with the feature `narrow-odds`, which solves nothing with these.
pub(crate) fn left_out() -> Box<Fault> {
    error(
        "odds-too-fine",
        "These odds hang on a chance below 1 in 10 ^ 280, too small to follow here.",
    )
    .help("Ask about fewer dice or a likelier case. The installed program has no such limit.")
}

/// One step of the exponent: two to the power of 256.
const STEP: f64 = f64::from_bits((1023 + 256) << 52);

/// `digits` times [`STEP`] to the power of `steps`. The digits are from 1 up to `STEP`, or else 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wide {
    digits: f64,
    steps: i64,
}

impl Wide {
    /// Zero has the least exponent, so that a sum treats it as too small to count.
    const ZERO: Wide = Wide { digits: 0.0, steps: i64::MIN };

    #[inline]
    fn new(mut digits: f64, mut steps: i64) -> Wide {
        if digits == 0.0 || !digits.is_finite() {
            return Wide::ZERO;
        }
        while digits >= STEP {
            (digits, steps) = (digits / STEP, steps.saturating_add(1));
        }
        while digits < 1.0 {
            (digits, steps) = (digits * STEP, steps.saturating_sub(1));
        }
        Wide { digits, steps }
    }
}

impl Weight for Wide {
    const EXACT: bool = false;

    fn ratio(numerator: u64, denominator: u64) -> Wide {
        Wide::new(numerator as f64 / denominator as f64, 0)
    }

    fn of(number: Number) -> Wide {
        Wide::new(number.to_f64().abs(), 0)
    }

    #[inline]
    fn add(&mut self, other: &Wide) {
        let (large, small) =
            if self.steps >= other.steps { (*self, *other) } else { (*other, *self) };
        *self = match large.steps.abs_diff(small.steps) {
            0 => Wide::new(large.digits + small.digits, large.steps),
            1 => Wide::new(large.digits + small.digits / STEP, large.steps),
            _ => large,
        };
    }

    #[inline]
    fn times(&self, other: &Wide) -> Wide {
        Wide::new(self.digits * other.digits, self.steps.saturating_add(other.steps))
    }

    fn over(&self, divisor: &Wide) -> Wide {
        Wide::new(self.digits / divisor.digits, self.steps.saturating_sub(divisor.steps))
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self.digits == 0.0
    }

    fn to_f64(&self) -> f64 {
        if self.is_zero() {
            return 0.0;
        }
        let scale = if self.steps < 0 { 1.0 / STEP } else { STEP };
        let scaled =
            (0..self.steps.unsigned_abs().min(6)).fold(self.digits, |so_far, _| so_far * scale);
        scaled.max(f64::MIN_POSITIVE)
    }

    fn fraction(&self) -> Option<String> {
        None
    }

    #[inline]
    fn cost(&self) -> usize {
        2
    }
}

#[test]
fn chances_far_below_a_float_keep_their_digits() {
    let (one, three) =
        (Wide::ratio(1, 6).power(5000), Wide::ratio(1, 6).power(4999).times(&Wide::ratio(1, 2)));
    let whole = Wide::sum([&Wide::zero(), &one, &three, &one.power(2)]);
    assert!((one.over(&whole).to_f64() - 0.25).abs() < 1e-12);
    assert_eq!(Wide::ratio(1, 2).power(1000).to_f64(), 0.5f64.powi(1000));
    assert!(one.to_f64() > 0.0 && one.times(&Wide::zero()).is_zero());
}
