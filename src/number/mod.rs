//! The one number type: exact while 64 bits allow, and approximate after that.

mod print;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

use num_integer::{Integer, Roots};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::diagnostic::{Fallible, Fault, error};
use crate::syntax::ast::Decimal;

/// 2 to the power 63: the first float past the whole numbers.
const PAST_WHOLE: f64 = 9_223_372_036_854_775_808.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Number {
    Int(i64),
    /// In lowest terms, with a denominator over 1.
    Ratio(i64, #[serde(deserialize_with = "denominator")] i64),
    /// Finite, and never a negative zero.
    Approx(f64),
}

fn denominator<'de, D: Deserializer<'de>>(input: D) -> Result<i64, D::Error> {
    let number = i64::deserialize(input)?;
    if number > 1 { Ok(number) } else { Err(de::Error::custom("a denominator is over 1")) }
}

/// A numerator and a positive denominator, with room for the product of any two.
type Wide = (i128, i128);

impl Number {
    pub fn from_decimal(decimal: Decimal) -> Number {
        Number::lowest_terms(decimal.digits, 10i64.saturating_pow(decimal.places))
    }

    /// An approximate number. Infinity and NaN are errors.
    pub fn approx(x: f64) -> Fallible<Number> {
        if x.is_finite() {
            return Ok(Number::Approx(x + 0.0));
        }
        Err(error("overflow", "This number is too large to work with, even roughly.")
            .help("Look for a value that grows without end, and cap it with `min`."))
    }

    /// A chance or a mean, rounded to 12 significant digits to hide the noise of its sums.
    pub fn statistic(x: f64) -> Fallible<Number> {
        Number::approx(format!("{x:.11e}").parse().unwrap_or(x))
    }

    /// The simple fraction that a finite float stands for, such as 1/36 or 0.1, or else the float.
    pub fn simplest(x: f64) -> Number {
        // Each step of a continued fraction gives the nearest fraction with so small a denominator.
        let (mut rest, mut last, mut next) = (x, (0.0, 1.0), (1.0, 0.0));
        loop {
            let whole = rest.floor();
            (last, next) = (next, (whole * next.0 + last.0, whole * next.1 + last.1));
            if !(next.1 < 2e7 && next.0.abs() < 1e15) {
                return Number::Approx(x);
            }
            if (next.0 / next.1 - x).abs() <= x.abs() * 4e-15 {
                return Number::lowest_terms(next.0 as i64, next.1 as i64);
            }
            rest = 1.0 / (rest - whole);
        }
    }

    /// The denominator must be positive.
    fn lowest_terms(numerator: i64, denominator: i64) -> Number {
        let common = numerator.unsigned_abs().gcd(&denominator.unsigned_abs()) as i64;
        match denominator / common {
            1 => Number::Int(numerator / common),
            denominator => Number::Ratio(numerator / common, denominator),
        }
    }

    fn narrow((numerator, denominator): Wide) -> Fallible<Number> {
        if let (Ok(n), Ok(d)) = (i64::try_from(numerator), i64::try_from(denominator)) {
            return Ok(Number::lowest_terms(n, d));
        }
        let common = numerator.gcd(&denominator);
        let (numerator, denominator) = (numerator / common, denominator / common);
        match (i64::try_from(numerator), i64::try_from(denominator)) {
            (Ok(n), Ok(1)) => Ok(Number::Int(n)),
            (Ok(n), Ok(d)) => Ok(Number::Ratio(n, d)),
            (Err(_), Ok(1)) => Err(overflow()),
            _ => Number::approx(numerator as f64 / denominator as f64),
        }
    }

    fn wide(self) -> Option<Wide> {
        match self {
            Number::Int(n) => Some((n.into(), 1)),
            Number::Ratio(n, d) => Some((n.into(), d.into())),
            Number::Approx(_) => None,
        }
    }

    /// Applies `exact` if both numbers are exact, and otherwise `rough`.
    fn combine(
        self,
        other: Number,
        exact: impl FnOnce(Wide, Wide) -> Wide,
        rough: impl FnOnce(f64, f64) -> f64,
    ) -> Fallible<Number> {
        match (self.wide(), other.wide()) {
            (Some(a), Some(b)) => Number::narrow(exact(a, b)),
            _ => Number::approx(rough(self.to_f64(), other.to_f64())),
        }
    }

    #[inline]
    pub fn add(self, other: Number) -> Fallible<Number> {
        if let (Number::Int(a), Number::Int(b)) = (self, other) {
            return a.checked_add(b).map(Number::Int).ok_or_else(overflow);
        }
        self.combine(other, |(a, b), (c, d)| (a * d + c * b, b * d), |x, y| x + y)
    }

    pub fn subtract(self, other: Number) -> Fallible<Number> {
        self.combine(other, |(a, b), (c, d)| (a * d - c * b, b * d), |x, y| x - y)
    }

    pub fn multiply(self, other: Number) -> Fallible<Number> {
        self.combine(other, |(a, b), (c, d)| (a * c, b * d), |x, y| x * y)
    }

    pub fn divide(self, other: Number) -> Fallible<Number> {
        let exact = |(a, b): Wide, (c, d): Wide| (a * d * c.signum(), b * c.abs());
        self.combine(other.divisor()?, exact, |x, y| x / y)
    }

    /// `div`: the quotient, rounded down.
    pub fn div_floor(self, other: Number) -> Fallible<Number> {
        let exact = |(a, b): Wide, (c, d): Wide| (Integer::div_floor(&(a * d), &(b * c)), 1);
        self.combine(other.divisor()?, exact, |x, y| x / y)?.floor()
    }

    /// `mod`: what `div` leaves, which has the sign of the divisor.
    pub fn modulo(self, other: Number) -> Fallible<Number> {
        let exact = |(a, b): Wide, (c, d): Wide| ((a * d).mod_floor(&(b * c)), b * d);
        let rough = |x: f64, y: f64| match without_noise(x / y) {
            times if times != x / y && times.fract() == 0.0 => 0.0,
            times => x - y * times.floor(),
        };
        self.combine(other.divisor()?, exact, rough)
    }

    /// `of`: `self * other / 100`. Only the result has to fit.
    pub fn percent_of(self, other: Number) -> Fallible<Number> {
        if let (Some((a, b)), Some((c, d))) = (self.wide(), other.wide())
            && let Some(denominator) = (b * d).checked_mul(100)
        {
            return Number::narrow((a * c, denominator));
        }
        self.multiply(other)?.divide(Number::Int(100))
    }

    pub fn power(self, exponent: Number) -> Fallible<Number> {
        if exponent.is_negative() {
            self.divisor()?;
        }
        if let (Some((n, d)), Number::Int(times)) = (self.wide(), exponent) {
            let (n, d) = if times < 0 { (d * n.signum(), n.abs()) } else { (n, d) };
            let raised = |base: i128| whole_power(base, times.unsigned_abs());
            match (raised(n), raised(d)) {
                (Some(n), Some(1)) => return Ok(Number::Int(n)),
                (Some(n), Some(d)) => return Ok(Number::Ratio(n, d)),
                (None, Some(1)) => return Err(overflow()),
                _ => {}
            }
        }
        if self.is_negative() && exponent.to_f64().fract() != 0.0 {
            return Err(no_root(self));
        }
        Number::approx(self.clean_root(exponent).unwrap_or(self.to_f64().powf(exponent.to_f64())))
    }

    /// A fractional power that comes out even, as `64 ^ (1/3)` does. Floats would just miss it.
    fn clean_root(self, exponent: Number) -> Option<f64> {
        let Number::Ratio(times, degree @ ..64) = exponent else { return None };
        let root = |n: i128| {
            let root = n.nth_root(degree as u32);
            (root.checked_pow(degree as u32)? == n).then_some(root)
        };
        let (n, d) = self.wide().filter(|_| !self.is_negative())?;
        let base = Number::narrow((root(n)?, root(d)?)).ok()?;
        base.power(Number::Int(times)).ok().map(Number::to_f64)
    }

    pub fn sqrt(self) -> Fallible<Number> {
        if self.is_negative() { Err(no_root(self)) } else { Number::approx(self.to_f64().sqrt()) }
    }

    pub fn negate(self) -> Fallible<Number> {
        Number::Int(0).subtract(self)
    }

    pub fn abs(self) -> Fallible<Number> {
        if self.is_negative() { self.negate() } else { Ok(self) }
    }

    pub fn floor(self) -> Fallible<Number> {
        self.made_whole(i64::div_euclid, f64::floor)
    }

    pub fn ceil(self) -> Fallible<Number> {
        self.made_whole(|n, d| n.div_euclid(d) + 1, f64::ceil)
    }

    /// The nearest whole number. Halves go away from zero.
    pub fn round(self) -> Fallible<Number> {
        let exact = |n: i64, d: i64| {
            let half_or_more = (n % d).unsigned_abs() * 2 >= d.unsigned_abs();
            n / d + if half_or_more { n.signum() } else { 0 }
        };
        self.made_whole(exact, f64::round)
    }

    fn made_whole(self, exact: fn(i64, i64) -> i64, rough: fn(f64) -> f64) -> Fallible<Number> {
        match self {
            Number::Int(_) => Ok(self),
            Number::Ratio(n, d) => Ok(Number::Int(exact(n, d))),
            Number::Approx(x) => Number::Approx(rough(without_noise(x)))
                .to_whole()
                .map(Number::Int)
                .ok_or_else(overflow),
        }
    }

    /// An exact number is made approximate to compare with an approximate one.
    #[inline]
    pub fn compare(self, other: Number) -> Ordering {
        match (self.wide(), other.wide()) {
            (Some((a, b)), Some((c, d))) => (a * d).cmp(&(c * b)),
            _ => self.to_f64().partial_cmp(&other.to_f64()).unwrap_or(Ordering::Equal),
        }
    }

    #[inline]
    pub fn to_f64(self) -> f64 {
        match self {
            Number::Int(n) => n as f64,
            Number::Ratio(n, d) => n as f64 / d as f64,
            Number::Approx(x) => x,
        }
    }

    /// The number if it is whole, as `sqrt(16)` is too.
    #[inline]
    pub fn to_whole(self) -> Option<i64> {
        match self {
            Number::Int(n) => Some(n),
            Number::Ratio(..) => None,
            Number::Approx(x) => {
                (x.fract() == 0.0 && (-PAST_WHOLE..PAST_WHOLE).contains(&x)).then_some(x as i64)
            }
        }
    }

    pub fn is_negative(self) -> bool {
        self.to_f64() < 0.0
    }

    pub fn is_zero(self) -> bool {
        self.to_f64() == 0.0
    }

    fn divisor(self) -> Fallible<Number> {
        if self.is_zero() {
            return Err(error("division-by-zero", "A number cannot be divided by zero.")
                .help("Check the divisor first, as in `if n == 0 { 0 } else { total / n }`."));
        }
        Ok(self)
    }
}

/// A float that misses a whole number or a half only in its last bits is taken to be that, so that
/// `floor` of what prints as 29 is not 28. In a large number those bits may be meant.
fn without_noise(x: f64) -> f64 {
    let clean = (x * 2.0).round() / 2.0;
    if x.abs() < 1e7 && (x - clean).abs() <= 4.0 * f64::EPSILON * x.abs() { clean } else { x }
}

/// `base ^ times`, if that fits in 64 bits.
fn whole_power(base: i128, times: u64) -> Option<i64> {
    // Past 64 only 0, 1 and -1 fit, and for them only the parity matters.
    let times = if times > 64 { 64 + times % 2 } else { times };
    i64::try_from(base.checked_pow(times as u32)?).ok()
}

pub(crate) fn overflow() -> Box<Fault> {
    error("overflow", "This whole number is too large: the limit is 9,223,372,036,854,775,807.")
        .help("Divide before you multiply, or cap a value that keeps growing with `min`.")
}

fn no_root(number: Number) -> Box<Fault> {
    error("negative-root", format!("A root needs a number that is not negative, not {number}."))
        .help("Use `abs(x)` to drop the sign, or `max(x, 0)` to stop at zero.")
}
