//! `map`, `count`, `any` and the like as loops, for a function that reads a lazy list.
//!
//! What such a function reveals for one item can then be forgotten before the next, and the states
//! can merge in between, just as if the script had been written with `for`.

use super::operations::Plan;
use super::{as_list, is_single_use};
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::{Exits, Frame, States};
use crate::odds::weights::weight::Weight;
use crate::program::Builtin;
use crate::value::{Holding, Value};

/// The result before any item. That of `find` is a list, of the item found.
fn start_of(builtin: Builtin) -> Solve<Value> {
    Ok(match builtin {
        Builtin::Count => Value::Int(0),
        Builtin::Any | Builtin::All => (builtin == Builtin::All).into(),
        _ => Value::list(Vec::new())?,
    })
}

fn is_settled(builtin: Builtin, so_far: &Value) -> bool {
    match builtin {
        Builtin::Any | Builtin::All => so_far.as_bool() == Some(builtin == Builtin::Any),
        Builtin::Find => so_far.as_items().is_some_and(|found| !found.is_empty()),
        _ => false,
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// Whether a built-in is best run as a loop. `args` are the list and the function.
    pub(crate) fn needs_turns(
        &mut self,
        site: usize,
        builtin: Builtin,
        args: &[Value],
    ) -> Solve<bool> {
        let [list, function] = args else { return Ok(false) };
        let is_lazy = match (as_list(list), list.as_items()) {
            _ if !function.is_callable() => return Ok(false),
            (Some(list), _) if matches!(list.holding, Holding::Held(tag) if self.pools.owns(tag)) => {
                true
            }
            (_, Some(items))
                if items.len() > 1
                    && !self.pools.is_in(list)
                    && self.pools.any_is_held([function]) =>
            {
                false
            }
            _ => return Ok(false),
        };
        match self.plan_with_function(site, builtin, args, function) {
            Ok(Some((_, Plan::Read(reading) | Plan::Deny(reading) | Plan::Item(reading)))) => {
                Ok(!self.pools.views[reading.view].can_be_swept)
            }
            Err(Halt::Reveal(_)) => Ok(!is_lazy),
            Ok(_) => Ok(false),
            Err(halt) => Err(halt),
        }
    }

    /// The last two values of each frame are the list and the function. They become `none` and
    /// the result.
    pub(crate) fn call_in_turns(
        &mut self,
        site: usize,
        builtin: Builtin,
        mut states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let Some(so_far) = states.rows.first().map(|(frame, _)| frame.len()) else {
            return Ok(states);
        };
        let start = start_of(builtin)?;
        states.edit(|frame| {
            let list = std::mem::take(&mut frame[so_far - 2]);
            frame.extend([start.clone(), list]);
        });
        let call = |solver: &mut Self, frame: &Frame| {
            let item = &frame[frame.len() - 1..];
            let results = solver.call_value(site, &frame[so_far - 1], item)?;
            solver.then(results, |solver, result| {
                solver.with_result(builtin, &frame[so_far], &item[0], result)
            })
        };
        let mut done = States::default();
        for (list, states) in states.split_by_result() {
            done.append(self.run_over(&list, states, exits, &|solver, states, left, exits| {
                let mut states = solver.split_each(states, exits, call, |frame, result| {
                    frame.pop();
                    frame[so_far] = result;
                })?;
                let settled =
                    states.rows.extract_if(.., |(frame, _)| is_settled(builtin, &frame[so_far]));
                left.append(States::of(settled.collect()))?;
                Ok(states)
            })?)?;
        }
        done.edit(|frame| {
            let result = frame.pop().unwrap_or_default();
            frame[so_far - 1] = match result.as_items() {
                Some(found) if builtin == Builtin::Find => found.get(0).unwrap_or_default(),
                _ => result,
            };
        });
        Ok(done)
    }

    /// The result so far, once the function has given `result` for one more item.
    fn with_result(
        &mut self,
        builtin: Builtin,
        so_far: &Value,
        item: &Value,
        result: Value,
    ) -> Solve<Outcomes<W>> {
        let followed_by = |item: Value| -> Solve<Outcomes<W>> {
            let items = so_far.as_items().into_iter().flat_map(|items| items.iter());
            Ok(Outcomes::One(Value::list(items.chain([item]).collect())?))
        };
        if builtin == Builtin::Map {
            let results = if is_single_use(&result) {
                self.concrete(&result)?
            } else {
                Outcomes::One(result)
            };
            return self.then(results, |_, result| followed_by(result));
        }
        Ok(Outcomes::One(match (builtin, self.machine.truth(&result)?, so_far) {
            (Builtin::Any | Builtin::All, ..) => result,
            (_, false, _) => so_far.clone(),
            (Builtin::Count, _, Value::Int(count)) => Value::Int(count + 1),
            _ => return followed_by(item.clone()),
        }))
    }
}
