//! Probabilities, as floats or as exact fractions.
//!
//! There is no subtraction, so floats keep their precision far into the tails.

use std::cell::Cell;
use std::fmt::Debug;

use crate::number::Number;

/// Floats stop here instead of reaching zero, so that a possible outcome stays possible.
pub(crate) const TINY: f64 = 1e-300;
/// A float below this may owe some of its digits to the floor of [`TINY`].
pub(crate) const DOUBTFUL: f64 = 1e-280;

thread_local! {
    static DIVIDED_BY_DOUBTFUL: Cell<bool> = const { Cell::new(false) };
}

/// Runs `inner`, and tells whether it divided by a [`DOUBTFUL`] float. Only a division can blow
/// the floor up into an error that matters.
pub(crate) fn watching_range<T>(inner: impl FnOnce() -> T) -> (T, bool) {
    let outer = DIVIDED_BY_DOUBTFUL.replace(false);
    (inner(), DIVIDED_BY_DOUBTFUL.replace(outer))
}

pub(crate) trait Weight: Clone + Debug + PartialEq + 'static {
    const EXACT: bool;
    /// Whether products stop at [`TINY`].
    const HAS_FLOOR: bool = false;

    /// The denominator must not be zero.
    fn ratio(numerator: u64, denominator: u64) -> Self;
    /// The size of a number, without its sign.
    fn of(number: Number) -> Self;
    fn add(&mut self, other: &Self);
    fn times(&self, other: &Self) -> Self;
    /// The divisor must not be zero.
    fn over(&self, divisor: &Self) -> Self;
    fn is_zero(&self) -> bool;
    /// Above zero if the weight is, however small that may be.
    fn to_f64(&self) -> f64;
    /// Such as `1/4`, if the weight is exact.
    fn fraction(&self) -> Option<String>;

    /// The work of one product and one sum, in the units of the budget.
    fn cost(&self) -> usize;

    /// Keeps long products from growing without end.
    fn shorten(_weights: &mut [Self]) {}

    /// Gives fractions one denominator, which keeps their sums and those of their products quick.
    fn align(_weights: &mut [Self]) {}

    /// Adds each weight, scaled, to its sum.
    #[inline]
    fn add_scaled(sums: &mut [Self], weights: &[Self], scale: &Self) {
        sums.iter_mut().zip(weights).for_each(|(sum, weight)| sum.add(&weight.times(scale)));
    }

    /// The same, for a caller that sees to the floor of [`TINY`] itself.
    #[inline]
    fn add_products(sums: &mut [Self], weights: &[Self], scale: &Self) {
        Self::add_scaled(sums, weights, scale);
    }

    /// One such product.
    #[inline]
    fn add_product(&mut self, weight: &Self, scale: &Self) {
        self.add(&weight.times(scale));
    }

    fn power(&self, exponent: u64) -> Self {
        match exponent {
            0 => Self::one(),
            1 => self.clone(),
            _ if exponent % 2 == 1 => self.power(exponent - 1).times(self),
            _ => self.times(self).power(exponent / 2),
        }
    }

    #[inline]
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
    const HAS_FLOOR: bool = true;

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
        if *divisor < DOUBTFUL {
            DIVIDED_BY_DOUBTFUL.set(true);
        }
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

    #[inline]
    fn add_products(sums: &mut [f64], weights: &[f64], scale: &f64) {
        sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * scale);
    }

    #[inline]
    fn add_product(&mut self, weight: &f64, scale: &f64) {
        *self += weight * scale;
    }
}
