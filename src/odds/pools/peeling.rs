//! A recursion that takes a pool apart from the front: `xs[1]` here, and `xs.drop(1)` passed on.
//!
//! Each call rolls only the first item. What is then known of the others is a fresh pool again.

use super::making::{Recipe, fresh};
use super::view::Order;
use super::{Pools, Walker, fresh_view_in};
use crate::odds::question::faults::Solve;
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::lazy;
use crate::odds::weights::tally::{Leak, Tally};
use crate::odds::weights::weight::Weight;
use crate::program::Builtin;
use crate::value::{Exact, Lazy, Value};

/// What a built-in gives for a peeled list, if it is one of those that such a list serves.
pub(super) fn read_peeled(builtin: Builtin, list: &Value, args: &[Value]) -> Option<Value> {
    let Value::Lazy(list) = list else { return None };
    let Lazy::Peeled { length, first, rest, .. } = &**list else { return None };
    match (builtin, args) {
        (Builtin::Len, []) => Some(Value::Int((*length).into())),
        (Builtin::First, []) => Some(first.0.clone()),
        (Builtin::Drop, [Value::Int(1)]) => Some(rest.0.clone()),
        _ => None,
    }
}

impl<W: Weight> Pools<W> {
    pub fn is_peeled(&self, value: &Value) -> bool {
        read_peeled(Builtin::Len, value, &[]).is_some()
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// The ways in which a list can start. Anything that cannot be peeled stays as it is.
    pub(crate) fn peel(&mut self, place: usize, list: &Value) -> Solve<Outcomes<W>> {
        let (Some(view), Some(length @ 1..), Some(site)) =
            (fresh_view_in(list), self.pools.fixed_length(list), self.pools.wager(place, 0))
        else {
            return Ok(Outcomes::One(list.clone()));
        };
        let peeled = |first: Value, rest: Value| {
            lazy(Lazy::Peeled { site, length, first: Exact(first), rest: Exact(rest) })
        };
        if let Some(mut rolls) = self.pools.rolls_in(list, false) {
            let first = rolls[0].0.clone();
            rolls[0].1 -= 1;
            rolls.retain(|(_, count)| *count > 0);
            let parts = [first, self.list_of(place, rolls)?];
            return self.product(parts.into_iter().collect(), |_, parts| {
                Ok(Outcomes::One(peeled(parts[0].clone(), parts[1].clone())))
            });
        }
        let is_sorted = self.pools.views[view].order != Order::AsMade
            && self.pools.source_of(view).is_independent();
        let (whole, place) =
            self.pools.rests.get(&view).map_or((view, None), |&(whole, at)| (whole, Some(at)));
        let walker =
            self.pools.walkers.remove(&whole).or_else(|| self.pools.walker(&fresh(whole), false));
        let Some(mut walker) = walker.filter(|_| is_sorted) else {
            return Ok(Outcomes::One(list.clone()));
        };
        let mut tally = Tally::default();
        let result = self.first_steps(&mut walker, place).and_then(|steps| {
            steps.into_iter().try_for_each(|(first, to, weight)| {
                tally.add(peeled(first, self.rest_at(whole, &walker, to)?), weight);
                Ok(())
            })
        });
        self.pools.walkers.insert(whole, walker);
        result.map(|()| Outcomes::of(tally.finish()))
    }

    /// Each next item from a place or from the start, with the place after it and its chance.
    fn first_steps(
        &mut self,
        walker: &mut Walker<W>,
        place: Option<u64>,
    ) -> Solve<Vec<(Value, u64, W)>> {
        let mut steps = Vec::new();
        for (place, weight) in place.map_or_else(|| walker.starts(), |at| vec![(at, W::one())]) {
            walker.step(place, &mut self.budget, |item, to, chance| {
                steps.extend(item.map(|(_, item)| (item.clone(), to, weight.times(chance))));
                Ok(())
            })?;
        }
        Ok(steps)
    }

    /// The rest of a sorted list, from a place in it.
    fn rest_at(&mut self, whole: usize, walker: &Walker<W>, place: u64) -> Solve<Value> {
        if place == Walker::<W>::END {
            return Ok(Value::list(Vec::new())?);
        }
        let rest = self.make(Recipe::Rest(whole, place), |solver| {
            let (source, view) = walker.rest(place, solver.pools.sources.len());
            solver.pools.sources.push(source.into());
            let view = solver.pools.intern(view);
            solver.pools.rests.insert(view, (whole, place));
            Ok((view, Leak::default()))
        })?;
        Ok(rest.sure().unwrap_or_default())
    }
}
