//! Probabilities as exact fractions.

use std::rc::Rc;

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{Float, One, ToPrimitive, Zero};

use crate::number::Number;
use crate::odds::weights::weight::Weight;

/// A denominator with more bits than this is likely to share most of them with its numerator.
const LONG: u64 = 1024;

/// An exact fraction. It is reduced only by division: most sums have one denominator throughout,
/// and finding common factors would cost more than all the rest.
#[derive(Clone, Debug)]
pub(crate) struct Fraction {
    top: BigUint,
    bottom: Rc<BigUint>,
}

/// How a scaled weight is added to a sum. It serves all that have the same two denominators.
struct Addition {
    /// The denominators of the sum, unless that is zero, and of the weight.
    bottoms: (Option<Rc<BigUint>>, Rc<BigUint>),
    /// What their numerators are multiplied by.
    factors: [BigUint; 2],
    bottom: Rc<BigUint>,
}

impl Addition {
    fn new(sum: &Fraction, weight: &Fraction, scale: &Fraction) -> Addition {
        let own = (!sum.is_zero()).then(|| sum.bottom.clone());
        let other = &*weight.bottom * &*scale.bottom;
        let (factors, bottom) = match &own {
            None => ([BigUint::one(), scale.top.clone()], Rc::new(other)),
            Some(own) if **own == other => ([BigUint::one(), scale.top.clone()], own.clone()),
            Some(own) => {
                let common = common_factor(own, &other);
                let factors = [other / &common, &**own / common * &scale.top];
                let bottom = Rc::new(&**own * &factors[0]);
                (factors, bottom)
            }
        };
        Addition { bottoms: (own, weight.bottom.clone()), factors, bottom }
    }

    fn serves(&self, sum: &Fraction, weight: &Fraction) -> bool {
        self.bottoms.1 == weight.bottom
            && self.bottoms.0.as_ref() == (!sum.is_zero()).then_some(&sum.bottom)
    }
}

impl Fraction {
    fn reduced(top: BigUint, bottom: BigUint) -> Fraction {
        let common = common_factor(&top, &bottom);
        Fraction { top: top / &common, bottom: Rc::new(bottom / common) }
    }
}

/// Euclid's method ends in a few steps when the two share most of their factors, as ours do.
fn common_factor(a: &BigUint, b: &BigUint) -> BigUint {
    let (mut a, mut b) = (b.clone(), a % b);
    while !b.is_zero() {
        if let (Some(a), Some(b)) = (a.to_u128(), b.to_u128()) {
            return a.gcd(&b).into();
        }
        match leading_steps(&a, &b) {
            Some(rows) => [a, b] = rows.map(|[x, y]| difference(&a * x, &b * y)),
            None => {
                a %= &b;
                std::mem::swap(&mut a, &mut b);
            }
        }
    }
    a
}

fn difference(a: BigUint, b: BigUint) -> BigUint {
    if a > b { a - b } else { b - a }
}

/// Lehmer's shortcut: as many of Euclid's steps as the leading bits decide, where `a` is the larger.
/// Each of the two remainders is then the difference of these multiples of `a` and `b`.
fn leading_steps(a: &BigUint, b: &BigUint) -> Option<[[u64; 2]; 2]> {
    let dropped = a.bits().saturating_sub(62);
    let (mut x, mut y) = ((a >> dropped).to_i64()?, (b >> dropped).to_i64()?);
    let (mut upper, mut lower) = ([1, 0], [0, 1]);
    while let Some(times) = (x + upper[0]).checked_div(y + lower[0])
        && (x + upper[1]).checked_div(y + lower[1]) == Some(times)
    {
        (upper, lower) = (lower, [upper[0] - times * lower[0], upper[1] - times * lower[1]]);
        (x, y) = (y, x - times * y);
    }
    (upper[1] != 0).then(|| [upper, lower].map(|row| row.map(i64::unsigned_abs)))
}

impl PartialEq for Fraction {
    fn eq(&self, other: &Fraction) -> bool {
        if self.bottom == other.bottom {
            return self.top == other.top;
        }
        &self.top * &*other.bottom == &other.top * &*self.bottom
    }
}

impl Weight for Fraction {
    const EXACT: bool = true;

    fn ratio(numerator: u64, denominator: u64) -> Fraction {
        Fraction { top: numerator.into(), bottom: Rc::new(denominator.into()) }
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
            let (mine, theirs) = (&*other.bottom / &common, &*self.bottom / &common);
            self.top = &self.top * &mine + &other.top * theirs;
            self.bottom = Rc::new(&*self.bottom * mine);
        }
    }

    fn times(&self, other: &Fraction) -> Fraction {
        Fraction { top: &self.top * &other.top, bottom: Rc::new(&*self.bottom * &*other.bottom) }
    }

    fn add_scaled(sums: &mut [Fraction], weights: &[Fraction], scale: &Fraction) {
        let mut last: Option<Addition> = None;
        for (sum, weight) in sums.iter_mut().zip(weights).filter(|(_, weight)| !weight.is_zero()) {
            last.take_if(|addition| !addition.serves(sum, weight));
            let Addition { factors, bottom, .. } =
                last.get_or_insert_with(|| Addition::new(sum, weight, scale));
            if !factors[0].is_one() {
                sum.top *= &factors[0];
            }
            sum.top += &weight.top * &factors[1];
            sum.bottom = bottom.clone();
        }
    }

    fn over(&self, divisor: &Fraction) -> Fraction {
        Fraction::reduced(&self.top * &*divisor.bottom, &*self.bottom * &divisor.top)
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
        let least = if self.is_zero() { 0.0 } else { f64::MIN_POSITIVE };
        (top / bottom * (up - down).exp2()).max(least)
    }

    fn fraction(&self) -> Option<String> {
        let Fraction { top, bottom } = self.over(&Weight::one());
        Some(format!("{top}/{bottom}"))
    }

    fn shorten(weights: &mut [Fraction]) {
        if weights.iter().any(|weight| weight.bottom.bits() > LONG) {
            Self::align(weights);
        }
    }

    fn align(weights: &mut [Fraction]) {
        let mut bottom = BigUint::one();
        for weight in weights.iter_mut() {
            *weight = weight.over(&Weight::one());
            bottom *= &*weight.bottom / common_factor(&bottom, &weight.bottom);
        }
        let bottom = Rc::new(bottom);
        for weight in weights {
            weight.top *= &*bottom / &*weight.bottom;
            weight.bottom = bottom.clone();
        }
    }

    fn cost(&self) -> usize {
        let words = self.bottom.bits() as usize / 64;
        12 + words + words * words / 64
    }
}

#[test]
fn common_factors_of_long_numbers() {
    let power = |base: u32, exponent: u32| BigUint::from(base).pow(exponent);
    for exponent in (0..400).step_by(7) {
        let shared = power(6, exponent % 90);
        let (a, b) = (power(35, exponent) + 2u32, power(10, 300 - exponent / 2) + exponent);
        let (a, b) = (a * &shared, b * &shared);
        assert_eq!(common_factor(&a, &b), a.gcd(&b));
    }
}

#[test]
fn scaled_sums_agree_with_plain_ones() {
    let fractions = |pairs: &[(u64, u64)]| -> Vec<Fraction> {
        pairs.iter().map(|&(top, bottom)| Fraction::ratio(top, bottom)).collect()
    };
    let before = fractions(&[(0, 1), (0, 5), (1, 30), (7, 30), (2, 9), (2, 9), (1, 2)]);
    let weights = fractions(&[(1, 6), (5, 6), (1, 6), (5, 6), (1, 6), (0, 6), (3, 7)]);
    let (mut sums, scale) = (before.clone(), Fraction::ratio(2, 5));
    Fraction::add_scaled(&mut sums, &weights, &scale);
    for ((mut expected, weight), sum) in before.into_iter().zip(weights).zip(sums) {
        expected.add(&weight.times(&scale));
        assert_eq!(sum, expected);
    }
}
