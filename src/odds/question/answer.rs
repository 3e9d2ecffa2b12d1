//! Turns what the solver found into the distribution that scripts and reports see.

use crate::diagnostic::Eval;
use crate::eval::Machine;
use crate::odds::question::faults::nothing_left;
use crate::odds::weights::tally::Dist;
use crate::odds::weights::weight::{TINY, Weight};
use crate::sorting::OrderBy;
use crate::value::{Distribution, Outcome, Value};

/// Sorts the outcomes, merges those that are equal, and rescales them for what `given` discarded.
pub(crate) fn answer<W: Weight>(machine: &mut Machine, dist: Dist<W>) -> Eval<Distribution<Value>> {
    let Dist { mut outcomes, leak } = dist;
    if outcomes.is_empty() {
        return Err(nothing_left().into());
    }
    outcomes.order_by(|a, b| a.0.outcome_order(&b.0));
    let outcomes = merge_equal(machine, outcomes)?;
    let mut whole = W::sum(outcomes.iter().map(|(_, weight)| weight));
    let lost = leak.lost / (whole.to_f64() + leak.lost);
    if leak.lost > 0.0 {
        let nothing_discarded = leak.gone.to_f64() <= leak.lost * (1.0 + 1e-9);
        whole.add(&if nothing_discarded {
            leak.gone
        } else {
            W::of(crate::number::Number::Approx(leak.lost))
        });
    }
    let outcome = |(value, weight): (Value, W)| {
        let share = weight.over(&whole);
        let is_known = !W::HAS_FLOOR || weight.to_f64() > TINY * 1e10;
        let p = Some(share.to_f64()).filter(|&p| is_known && p > TINY * 1e10).unwrap_or(0.0);
        Outcome { value, p, fraction: share.fraction() }
    };
    Ok(Distribution {
        outcomes: outcomes.into_iter().map(outcome).collect(),
        lost,
        trials: None,
        decisions: None,
    })
}

/// The solver keeps apart what `==` does not, such as records whose fields differ in order.
fn merge_equal<W: Weight>(
    machine: &mut Machine,
    outcomes: Vec<(Value, W)>,
) -> Eval<Vec<(Value, W)>> {
    use std::hash::Hasher;
    if outcomes.iter().all(|(value, _)| value.is_plain() && !matches!(value, Value::Approx(_))) {
        return Ok(outcomes);
    }
    let mut merged: Vec<(Value, W)> = Vec::with_capacity(outcomes.len());
    let mut alike = rustc_hash::FxHashMap::<u64, smallvec::SmallVec<[usize; 2]>>::default();
    'outcomes: for (value, weight) in outcomes {
        let mut hasher = rustc_hash::FxHasher::default();
        value.hash_loosely(&mut hasher);
        let places = alike.entry(hasher.finish()).or_default();
        for &place in places.iter() {
            machine.work(1)?;
            if machine.equal(&merged[place].0, &value)? {
                merged[place].1.add(&weight);
                continue 'outcomes;
            }
        }
        places.push(merged.len());
        merged.push((value, weight));
    }
    Ok(merged)
}
