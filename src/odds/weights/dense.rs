//! Distributions of whole numbers as arrays, for sums of independent rolls.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::number::Number;
use crate::odds::question::budget::{Budget, refusal, room_for};
use crate::odds::question::faults::Solve;
use crate::odds::weights::tally::Leak;
use crate::odds::weights::weight::{TINY, Weight};
use crate::value::Value;

/// Numbers beyond this are added one by one, by the evaluator, which reports overflow.
pub(crate) const LARGEST: i64 = 1 << 60;

/// The weights of `low`, `low + 1` and so on. A number that cannot occur has weight zero.
#[derive(Clone, Debug)]
pub(crate) struct Dense<W> {
    pub low: i64,
    pub weights: SmallVec<[W; 4]>,
}

impl<W> Default for Dense<W> {
    fn default() -> Self {
        Dense { low: 0, weights: SmallVec::new() }
    }
}

impl<W: Weight> Dense<W> {
    pub fn point(at: i64, weight: W) -> Self {
        Dense { low: at, weights: smallvec![weight] }
    }

    /// `None` if the numbers are too large or too far apart. A number may occur twice.
    pub fn of<'a>(outcomes: impl Iterator<Item = (i64, &'a W)> + Clone) -> Option<Self> {
        let numbers = outcomes.clone().map(|(n, _)| n);
        let (low, high) = (numbers.clone().min()?, numbers.clone().max()?);
        if low < -LARGEST || high > LARGEST || (high - low) as usize > 16 * numbers.count() + 128 {
            return None;
        }
        let mut weights: SmallVec<[W; 4]> = smallvec![W::zero(); (high - low) as usize + 1];
        outcomes.for_each(|(n, weight)| weights[(n - low) as usize].add(weight));
        Some(Dense { low, weights })
    }

    pub fn of_values(outcomes: &[(Value, W)]) -> Option<Self> {
        let whole = outcomes.iter().filter_map(|(value, weight)| Some((whole(value)?, weight)));
        (whole.clone().count() == outcomes.len()).then(|| Dense::of(whole))?
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (i64, &W)> + Clone {
        (self.low..).zip(&self.weights).filter(|(_, weight)| !weight.is_zero())
    }

    pub fn into_values(self) -> Vec<(Value, W)> {
        let possible = (self.low..).zip(self.weights).filter(|(_, weight)| !weight.is_zero());
        possible.map(|(n, weight)| (Value::Int(n), weight)).collect()
    }

    pub fn mass(&self) -> W {
        W::sum(&self.weights)
    }

    pub fn negated(mut self) -> Self {
        self.low = -(self.low + self.len() as i64 - 1);
        self.weights.reverse();
        self
    }

    /// Adds `other`, moved up by `shift` and scaled.
    #[inline]
    pub fn add_scaled(&mut self, other: &Self, shift: i64, scale: &W) {
        let low = other.low + shift;
        match (&mut self.weights[..], &other.weights[..]) {
            ([own], [weight]) if low == self.low => return own.add(&weight.times(scale)),
            ([], [weight]) => return *self = Dense::point(low, weight.times(scale)),
            ([], _) => self.low = low,
            _ => {}
        }
        if low < self.low {
            self.weights.insert_many(0, std::iter::repeat_n(W::zero(), (self.low - low) as usize));
            self.low = low;
        }
        let start = (low - self.low) as usize;
        if self.len() < start + other.len() {
            self.weights.resize(start + other.len(), W::zero());
        }
        W::add_scaled(&mut self.weights[start..], &other.weights, scale);
    }

    /// Gives up each end as far as it weighs less than `negligible`.
    pub fn trim(&mut self, negligible: f64, leak: &mut Leak<W>) {
        let light = |weights: &mut dyn Iterator<Item = &W>| {
            let mut so_far = 0.0;
            weights
                .take_while(|weight| {
                    so_far += weight.to_f64();
                    so_far < negligible
                })
                .count()
        };
        let kept = self.len() - light(&mut self.weights.iter().rev());
        self.weights.drain(kept..).for_each(|weight| leak.lose(&weight));
        let dropped = light(&mut self.weights.iter());
        self.weights.drain(..dropped).for_each(|weight| leak.lose(&weight));
        self.low += dropped as i64;
    }

    fn is_even(&self) -> bool {
        self.weights.iter().all(|weight| *weight == self.weights[0])
    }

    /// The distribution of the sum of the two.
    pub fn plus(&self, other: &Self, budget: &mut Budget) -> Solve<Self> {
        let (long, short) = if self.len() >= other.len() { (self, other) } else { (other, self) };
        if short.len() == 0 {
            return Ok(Dense::default());
        }
        let low =
            Some(self.low + other.low).filter(|low| low.abs() < 2 * LARGEST).ok_or_else(refusal)?;
        let cost = long.weights[long.len() / 2].cost();
        room_for((long.len() + short.len() - 1) as f64, cost.min(8 + cost / 4))?;
        let weights = if short.len() > if W::EXACT { 3 } else { 12 } && short.is_even() {
            budget.spend(long.len() * cost)?;
            windows(&long.weights, short.len(), &short.weights[0], Vec::new())
        } else if !W::HAS_FLOOR {
            let cost = if W::EXACT { cost * 16 } else { 6 };
            products(&long.weights, &short.weights, cost, budget)?
        } else {
            float_products(&long.weights, &short.weights, budget)?
        };
        Ok(Dense { low, weights: weights.into() })
    }

    /// The distribution of the sum of `count` such rolls. With a `negligible` above zero, the far
    /// tails are lost along the way.
    pub fn repeated(
        &self,
        count: u64,
        negligible: f64,
        leak: &mut Leak<W>,
        budget: &mut Budget,
    ) -> Solve<Self> {
        let length = count as f64 * (self.len() as f64 - 1.0) + 1.0;
        if negligible == 0.0 {
            room_for(length, 2)?;
        }
        if W::EXACT {
            budget.expect(length * count as f64 * (8.0 + count as f64 / 40.0))?;
        }
        // By doubling, the work goes with the square of the part that floats can hold.
        let held = length.min(21.0 * self.len() as f64 * (count as f64).sqrt());
        let (by_adding, by_doubling) = (length * count as f64 / 2.0, held * held / 40.0);
        let is_wide_die = self.len() > 12 && self.is_even();
        if self.is_even() {
            budget.expect(if is_wide_die { by_adding.min(by_doubling) } else { by_doubling })?;
        }
        let one_by_one = W::EXACT || is_wide_die && by_adding < by_doubling;
        if count == 0 {
            return Ok(Dense::point(0, W::one()));
        }
        if one_by_one && is_wide_die && negligible == 0.0 {
            return self.repeated_evenly(count, budget);
        }
        let mut sum = self.clone();
        let mut add = |sum: &Self, other: &Self, dice_so_far: u64| -> Solve<Self> {
            let mut next = sum.plus(other, budget)?;
            // What is lost from a partial sum is lost each time that sum is used.
            let uses = if one_by_one { 1 } else { count / dice_so_far };
            let mut trimmed = Leak::default();
            next.trim(negligible / count as f64, &mut trimmed);
            leak.absorb(&trimmed, &W::ratio(uses, 1));
            Ok(next)
        };
        if one_by_one {
            return (2..=count).try_fold(sum, |sum, dice| add(&sum, self, dice));
        }
        for bit in (0..count.ilog2()).rev() {
            sum = add(&sum, &sum, count >> bit & !1)?;
            if count >> bit & 1 == 1 {
                sum = add(&sum, self, count >> bit)?;
            }
        }
        Ok(sum)
    }

    /// The same for a fair die, in two arrays that take turns: fresh memory costs more than the sums.
    fn repeated_evenly(&self, count: u64, budget: &mut Budget) -> Solve<Self> {
        let low = self
            .low
            .checked_mul(count as i64)
            .filter(|low| low.abs() < 2 * LARGEST)
            .ok_or_else(refusal)?;
        let (mut sum, mut spare) = (self.weights.to_vec(), Vec::new());
        for _ in 1..count {
            budget.spend(sum.len() * sum[sum.len() / 2].cost())?;
            spare = windows(&sum, self.len(), &self.weights[0], spare);
            std::mem::swap(&mut sum, &mut spare);
        }
        Ok(Dense { low, weights: sum.into() })
    }
}

pub(crate) fn whole(value: &Value) -> Option<i64> {
    if let Value::Int(n) = value { Some(*n) } else { None }
}

/// The sum of every `width` neighbours, scaled. Each window is the end of one block and the start
/// of the next, so nothing is subtracted. `sums` only lends its memory.
fn windows<W: Weight>(weights: &[W], width: usize, scale: &W, mut sums: Vec<W>) -> Vec<W> {
    sums.clear();
    sums.reserve(weights.len() + 2 * width);
    let mut tails = vec![W::zero(); width + 1];
    for block in weights.chunks(width).chain([&[][..]]) {
        let mut head = W::zero();
        sums.extend(tails[1..].iter().enumerate().map(|(offset, tail)| {
            block.get(offset).inspect(|weight| head.add(weight));
            let mut sum = head.clone();
            sum.add(tail);
            sum.times(scale)
        }));
        let mut tail = W::zero();
        for (offset, own) in tails.iter_mut().enumerate().rev() {
            block.get(offset).inspect(|weight| tail.add(weight));
            own.clone_from(&tail);
        }
    }
    sums.truncate(weights.len() + width - 1);
    sums
}

/// `cost` is that of sixteen products.
fn products<W: Weight>(long: &[W], short: &[W], cost: usize, budget: &mut Budget) -> Solve<Vec<W>> {
    budget.expect(long.len() as f64 * short.len() as f64 * cost as f64 / 16.0)?;
    let mut sums = vec![W::zero(); long.len() + short.len() - 1];
    for (at, scale) in short.iter().enumerate().filter(|(_, scale)| !scale.is_zero()) {
        budget.spend(long.len() * cost / 16 + 1)?;
        W::add_products(&mut sums[at..], long, scale);
    }
    Ok(sums)
}

/// Leaves out the products that would fall below [`TINY`]: they are slow, and in a long sum most
/// are of that kind. Their outcomes stay possible.
fn float_products<W: Weight>(long: &[W], short: &[W], budget: &mut Budget) -> Solve<Vec<W>> {
    let least =
        |weights: &[W]| weights.iter().map(W::to_f64).filter(|&p| p > 0.0).fold(1.0, f64::min);
    if least(long) * least(short) > TINY {
        return products(long, short, 1, budget);
    }
    let peaks = |weights: &mut dyn Iterator<Item = &W>| -> Vec<f64> {
        weights
            .scan(0.0, |peak: &mut f64, weight| {
                *peak = peak.max(weight.to_f64());
                Some(*peak)
            })
            .collect()
    };
    let (rising, falling) = (peaks(&mut long.iter()), peaks(&mut long.iter().rev()));
    let rows = short.iter().enumerate().filter(|(_, scale)| scale.to_f64() > TINY);
    let rows = rows.map(|(at, scale)| {
        let floor = TINY / scale.to_f64();
        let start = rising.partition_point(|&peak| peak <= floor);
        let end = (long.len() - falling.partition_point(|&peak| peak <= floor)).max(start);
        (at, scale, start..end)
    });
    let (rows, work): (Vec<_>, _) = (rows.collect(), |span: &Range<usize>| span.len() / 16 + 8);
    budget.expect(rows.iter().map(|(.., span)| work(span) as f64).sum())?;
    let mut sums = vec![W::zero(); long.len() + short.len() - 1];
    for (at, scale, span) in rows {
        budget.spend(work(&span))?;
        W::add_products(&mut sums[at + span.start..], &long[span], scale);
    }
    let marks =
        |weights: &[W]| -> Vec<f64> { weights.iter().map(|w| f64::from(!w.is_zero())).collect() };
    let has_gaps = long.iter().chain(short).any(W::is_zero);
    let ways = has_gaps.then(|| products(&marks(long), &marks(short), 1, budget)).transpose()?;
    for (at, sum) in sums.iter_mut().enumerate() {
        if sum.to_f64() < TINY && ways.as_ref().is_none_or(|ways| ways[at] > 0.0) {
            *sum = W::of(Number::Approx(TINY));
        }
    }
    Ok(sums)
}
