//! Probabilities, as floats or as exact fractions.
//!
//! There is no subtraction, so floats keep their precision far into the tails.

use std::fmt::Debug;

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{Float, One, ToPrimitive, Zero};

use crate::number::Number;

/// Floats stop here instead of reaching zero, so that a possible outcome stays possible.
pub(super) const TINY: f64 = 1e-300;

pub(super) trait Weight: Clone + Debug + PartialEq + 'static {
    const EXACT: bool;

    /// The denominator must not be zero.
    fn ratio(numerator: u64, denominator: u64) -> Self;
    /// The size of a number, without its sign.
    fn of(number: Number) -> Self;
    fn add(&mut self, other: &Self);
    fn times(&self, other: &Self) -> Self;
    /// The divisor must not be zero.
    fn over(&self, divisor: &Self) -> Self;
    fn is_zero(&self) -> bool;
    fn to_f64(&self) -> f64;
    /// Such as `1/4`, if the weight is exact.
    fn fraction(&self) -> Option<String>;

    /// The work of one product and one sum, in the units of the budget.
    fn cost(&self) -> usize;

    fn add_products(sums: &mut [Self], weights: &[Self], scale: &Self) {
        sums.iter_mut().zip(weights).for_each(|(sum, weight)| sum.add(&weight.times(scale)));
    }

    fn power(&self, exponent: u64) -> Self {
        match exponent {
            0 => Self::one(),
            _ if exponent % 2 == 1 => self.power(exponent - 1).times(self),
            _ => self.times(self).power(exponent / 2),
        }
    }

    fn zero() -> Self {
        Self::ratio(0, 1)
    }

    fn one() -> Self {
        Self::ratio(1, 1)
    }

    fn sum<'a>(weights: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::zero();
        weights.into_iter().for_each(|weight| sum.add(weight));
        sum
    }
}

impl Weight for f64 {
    const EXACT: bool = false;

    #[inline]
    fn ratio(numerator: u64, denominator: u64) -> f64 {
        numerator as f64 / denominator as f64
    }

    fn of(number: Number) -> f64 {
        number.to_f64().abs()
    }

    #[inline]
    fn add(&mut self, other: &f64) {
        *self += other;
    }

    #[inline]
    fn times(&self, other: &f64) -> f64 {
        let floor = if *self > 0.0 && *other > 0.0 { TINY } else { 0.0 };
        let product = self * other;
        if product > floor { product } else { floor }
    }

    #[inline]
    fn over(&self, divisor: &f64) -> f64 {
        self / divisor
    }

    #[inline]
    fn is_zero(&self) -> bool {
        *self == 0.0
    }

    #[inline]
    fn to_f64(&self) -> f64 {
        *self
    }

    fn fraction(&self) -> Option<String> {
        None
    }

    #[inline]
    fn cost(&self) -> usize {
        1
    }

    /// Without the floor of [`TINY`], so that it runs on vectors.
    fn add_products(sums: &mut [f64], weights: &[f64], scale: &f64) {
        sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * scale);
    }
}

/// An exact fraction. It is reduced only by division: most sums have one denominator throughout,
/// and finding common factors would cost more than all the rest.
#[derive(Clone, Debug)]
pub(super) struct Fraction {
    top: BigUint,
    bottom: BigUint,
}

impl Fraction {
    fn reduced(top: BigUint, bottom: BigUint) -> Fraction {
        let common = common_factor(&top, &bottom);
        Fraction { top: top / &common, bottom: bottom / common }
    }
}

/// Euclid's method ends in a few steps when the two share most of their factors, as ours do.
fn common_factor(a: &BigUint, b: &BigUint) -> BigUint {
    let (mut a, mut b) = (b.clone(), a % b);
    while !b.is_zero() {
        if let (Some(a), Some(b)) = (a.to_u128(), b.to_u128()) {
            return a.gcd(&b).into();
        }
        a %= &b;
        std::mem::swap(&mut a, &mut b);
    }
    a
}

impl PartialEq for Fraction {
    fn eq(&self, other: &Fraction) -> bool {
        if self.bottom == other.bottom {
            return self.top == other.top;
        }
        &self.top * &other.bottom == &other.top * &self.bottom
    }
}

impl Weight for Fraction {
    const EXACT: bool = true;

    fn ratio(numerator: u64, denominator: u64) -> Fraction {
        Fraction { top: numerator.into(), bottom: denominator.into() }
    }

    fn of(number: Number) -> Fraction {
        match number {
            Number::Int(n) => Fraction::ratio(n.unsigned_abs(), 1),
            Number::Ratio(top, bottom) => {
                Fraction::ratio(top.unsigned_abs(), bottom.unsigned_abs())
            }
            Number::Approx(x) => {
                let (mantissa, exponent, _) = x.integer_decode();
                let top = BigUint::from(mantissa) << exponent.max(0);
                Fraction::reduced(top, BigUint::one() << (-exponent).max(0))
            }
        }
    }

    fn add(&mut self, other: &Fraction) {
        if self.bottom == other.bottom {
            self.top += &other.top;
        } else if self.is_zero() {
            self.clone_from(other);
        } else if !other.is_zero() {
            let common = common_factor(&self.bottom, &other.bottom);
            let (mine, theirs) = (&other.bottom / &common, &self.bottom / &common);
            self.top = &self.top * &mine + &other.top * theirs;
            self.bottom *= mine;
        }
    }

    fn times(&self, other: &Fraction) -> Fraction {
        Fraction { top: &self.top * &other.top, bottom: &self.bottom * &other.bottom }
    }

    fn over(&self, divisor: &Fraction) -> Fraction {
        Fraction::reduced(&self.top * &divisor.bottom, &self.bottom * &divisor.top)
    }

    fn is_zero(&self) -> bool {
        self.top.is_zero()
    }

    fn to_f64(&self) -> f64 {
        let leading = |n: &BigUint| {
            let dropped = n.bits().saturating_sub(64);
            ((n >> dropped).to_f64().unwrap_or(0.0), dropped as f64)
        };
        let ((top, up), (bottom, down)) = (leading(&self.top), leading(&self.bottom));
        top / bottom * (up - down).exp2()
    }

    fn fraction(&self) -> Option<String> {
        let Fraction { top, bottom } = Fraction::reduced(self.top.clone(), self.bottom.clone());
        Some(format!("{top}/{bottom}"))
    }

    fn cost(&self) -> usize {
        let words = self.bottom.bits() as usize / 64;
        12 + words + words * words / 64
    }
}
