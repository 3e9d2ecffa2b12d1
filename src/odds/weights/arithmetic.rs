//! Operators on two independent whole numbers, without going through every pair.

use std::cmp::Ordering;

use crate::odds::question::budget::Budget;
use crate::odds::question::faults::Solve;
use crate::odds::solver::Outcomes;
use crate::odds::weights::dense::{Dense, whole};
use crate::odds::weights::tally::{Dist, Odds, Tally, joint_leak};
use crate::odds::weights::weight::Weight;
use crate::syntax::ast::BinaryOp;
use crate::value::Value;

pub(crate) fn is_whole<W: Weight>(got: &Outcomes<W>) -> bool {
    match got {
        Outcomes::One(value) => whole(value).is_some(),
        Outcomes::Many(odds) => odds.values().all(|value| whole(value).is_some()),
    }
}

fn comparison(op: BinaryOp) -> Option<fn(Ordering) -> bool> {
    Some(match op {
        BinaryOp::Equal => Ordering::is_eq,
        BinaryOp::NotEqual => Ordering::is_ne,
        BinaryOp::Less => Ordering::is_lt,
        BinaryOp::AtMost => Ordering::is_le,
        BinaryOp::Greater => Ordering::is_gt,
        BinaryOp::AtLeast => Ordering::is_ge,
        _ => return None,
    })
}

/// Compares, adds or subtracts a roll and a fixed number. `sides` puts the two in their order.
pub(crate) fn with_number<W: Weight>(
    op: BinaryOp,
    roll: &Dist<W>,
    sides: impl Fn(i64) -> (i64, i64),
) -> Option<Odds<W>> {
    let mut outcomes = Vec::new();
    if let Some(holds) = comparison(op) {
        let mut weights = [W::zero(), W::zero()];
        for (value, weight) in &roll.outcomes {
            let (left, right) = sides(whole(value)?);
            weights[usize::from(holds(left.cmp(&right)))].add(weight);
        }
        let verdicts = [Value::False, Value::True].into_iter().zip(weights);
        outcomes.extend(verdicts.filter(|(_, weight)| !weight.is_zero()));
    } else {
        let operation = match op {
            BinaryOp::Add => i64::checked_add,
            BinaryOp::Subtract => i64::checked_sub,
            _ => return None,
        };
        outcomes.reserve(roll.outcomes.len());
        for (value, weight) in &roll.outcomes {
            let (left, right) = sides(whole(value)?);
            outcomes.push((Value::Int(operation(left, right)?), weight.clone()));
        }
    }
    Some(Dist::new(outcomes, roll.leak.clone()))
}

/// `None` if the pairs must be gone through after all.
pub(crate) fn shortcut<W: Weight>(
    op: BinaryOp,
    left: &Dist<W>,
    right: &Dist<W>,
    budget: &mut Budget,
) -> Solve<Option<Odds<W>>> {
    use BinaryOp::{Add, Subtract};
    if !left.values().chain(right.values()).all(|value| whole(value).is_some()) {
        return Ok(None);
    }
    budget.spend(2 * (left.outcomes.len() + right.outcomes.len()))?;
    if matches!(op, Add | Subtract) {
        let (Some(a), Some(b)) =
            (Dense::of_values(&left.outcomes), Dense::of_values(&right.outcomes))
        else {
            return Ok(None);
        };
        let sum = a.plus(&if op == Add { b } else { b.negated() }, budget)?;
        return Ok(Some(Dist::new(sum.into_values(), joint_leak([left, right]))));
    }
    let Some(holds) = comparison(op) else { return Ok(None) };
    let mut tally = Tally::default();
    tally.leak = joint_leak([left, right]);
    for order in [Ordering::Less, Ordering::Equal, Ordering::Greater] {
        pairs(left, right, order, |_, weight| tally.add(holds(order).into(), weight));
    }
    Ok(Some(tally.finish()))
}

/// The higher or the lower of two whole numbers.
pub(crate) fn best_of<W: Weight>(left: &Dist<W>, right: &Dist<W>, best: Ordering) -> Odds<W> {
    let mut tally = Tally::default();
    tally.leak = joint_leak([left, right]);
    for (one, other, order) in
        [(left, right, best), (right, left, best), (left, right, Ordering::Equal)]
    {
        pairs(one, other, order, |n, weight| tally.add(Value::Int(n), weight));
    }
    tally.finish()
}

/// Each number of `one`, with the chance that it comes up and compares so with `other`.
fn pairs<W: Weight>(
    one: &Dist<W>,
    other: &Dist<W>,
    order: Ordering,
    mut found: impl FnMut(i64, W),
) {
    let rank = |n: i64| if order.is_lt() { !n } else { n };
    let sorted = |dist: &'_ Dist<W>| {
        let mut places: Vec<(i64, usize)> =
            dist.values().filter_map(whole).map(rank).zip(0..).collect();
        places.sort_unstable();
        places
    };
    let (mut others, mut beaten) = (sorted(other).into_iter().peekable(), W::zero());
    for (own, place) in sorted(one) {
        while let Some((_, passed)) = others.next_if(|&(theirs, _)| theirs < own) {
            beaten.add(&other.outcomes[passed].1);
        }
        let tied = others
            .peek()
            .filter(|&&(theirs, _)| theirs == own)
            .map(|&(_, at)| &other.outcomes[at].1);
        if let Some(chance) =
            if order.is_eq() { tied } else { Some(&beaten).filter(|beaten| !beaten.is_zero()) }
        {
            found(rank(own), one.outcomes[place].1.times(chance));
        }
    }
}
