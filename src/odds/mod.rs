//! Exact odds. `docs/odds.md` describes the method.
//!
//! The solver walks the same tree as the evaluator, with a weighted set of frames in the place of
//! one. Whatever does not roll is left to the evaluator, and so is every operation on values.

mod analysis;
mod chains;
mod expressions;
mod pools;
mod question;
mod solver;
mod statements;
mod states;
#[cfg(test)]
mod tests;
mod weights;

use std::rc::Rc;

use self::question::budget::Budget;
use self::question::faults::{Halt, too_many_outcomes};
use self::question::replay::{Follower, Replay, replay_within};
use self::solver::Solver;
use self::weights::fraction::Fraction;
use self::weights::tally::{Odds, Tally};
use self::weights::weight::Weight;
use crate::diagnostic::{Eval, Stop};
use crate::dice::Chance;
use crate::eval::{Machine, Mode};
use crate::program::Role;
use crate::value::{Distribution, Roll, Value};

/// The share of the whole that may be lost.
const MOST_LOST: f64 = 5e-13;
/// What one endless die, loop or recursion may lose at the first attempt.
const NEGLIGIBLE: f64 = 1e-14;
/// Below this, a `given` counts as one that cannot be met.
const LEAST_NEGLIGIBLE: f64 = 1e-150;

/// The exact distribution of a Roll. It takes nothing from the machine's source of chance.
pub(crate) fn exact(
    machine: &mut Machine,
    roll: &Rc<Roll>,
    fractions: bool,
) -> Eval<Distribution<Value>> {
    let is_outermost = !matches!(machine.context.mode, Mode::Odds | Mode::Simulation);
    machine.aside(Mode::Odds, |machine| {
        machine.deeper(|machine| {
            if fractions {
                exact_as::<Fraction>(machine, roll, is_outermost)
            } else {
                exact_as::<f64>(machine, roll, is_outermost)
            }
        })
    })
}

fn exact_as<W: Weight>(
    machine: &mut Machine,
    roll: &Roll,
    is_outermost: bool,
) -> Eval<Distribution<Value>> {
    let mut budget = Budget::new(machine.setup.host, is_outermost);
    let (odds, _) =
        machine.with_fuel(u64::MAX, |machine| match precisely::<W>(machine, roll, &mut budget) {
            Ok(odds) => Ok(odds),
            Err(Halt::Fault(fault)) if is_outermost && fault.has_a_path() => {
                Err(question::blame::with_its_dice(machine, roll, fault).into())
            }
            Err(Halt::Fault(fault)) => Err(fault.into()),
            Err(_) => replayed_within(machine, roll, &mut budget),
        });
    budget.finish();
    question::answer::answer(machine, Rc::unwrap_or_clone(odds?))
}

/// Solves a Roll, and again with more care for as long as too much is lost.
fn precisely<'p, W: Weight>(
    machine: &mut Machine<'p>,
    roll: &Roll,
    budget: &mut Budget<'p>,
) -> Result<Odds<W>, Halt> {
    let (mut negligible, mut depth) = (NEGLIGIBLE, if W::EXACT { 256 } else { 60 });
    loop {
        let stop_at_once = Chance::Chosen(Box::new(Follower::default()));
        let ((result, went_too_deep), _) = machine.with_chance(stop_at_once, |machine| {
            as_question(machine, roll, |machine, is_script| {
                let mut solver = Solver::<W>::new(machine, budget.clone(), negligible, depth);
                let result = solver.solve(roll, is_script);
                *budget = solver.budget;
                (result, solver.calls.went_too_deep)
            })
        });
        let odds = result?;
        let followed: f64 = odds.outcomes.iter().map(|(_, weight)| weight.to_f64()).sum();
        if odds.leak.lost <= MOST_LOST * followed {
            return Ok(odds);
        }
        if went_too_deep {
            depth *= 4;
        } else if negligible > LEAST_NEGLIGIBLE {
            negligible *= (0.1 * MOST_LOST * followed / odds.leak.lost).max(negligible);
        } else {
            return if followed == 0.0 { Ok(odds) } else { Err(too_many_outcomes().into()) };
        }
    }
}

/// If the question is a whole script, its top-level `let`s roll with the present source of chance,
/// and are forgotten afterwards.
fn as_question<'p, T>(
    machine: &mut Machine<'p>,
    roll: &Roll,
    inner: impl FnOnce(&mut Machine<'p>, bool) -> T,
) -> T {
    if !matches!(roll, Roll::Code(closure) if machine.program[closure.code].role == Role::Script) {
        return inner(machine, false);
    }
    let globals = machine.globals.clone();
    let result = machine.as_script(|machine| inner(machine, true));
    machine.globals = globals;
    result
}

fn roll_once(machine: &mut Machine, roll: &Roll) -> Eval<Value> {
    as_question(machine, roll, |machine, _| machine.roll(roll))
}

/// The same outcomes as the solver's, from running every path through the dice.
fn replayed<W: Weight>(machine: &mut Machine, roll: &Roll, replay: Replay<W>) -> Eval<Odds<W>> {
    let mut tally = Tally::default();
    let found = |value, weight| tally.add(value, weight);
    tally.leak = replay.explore(machine, |machine| roll_once(machine, roll), found)?;
    Ok(tally.finish())
}

/// The same, as the last resort for a question that the solver has no way into.
fn replayed_within<W: Weight>(
    machine: &mut Machine,
    roll: &Roll,
    budget: &mut Budget,
) -> Eval<Odds<W>> {
    let mut tally = Tally::default();
    let found = |value, weight| tally.add(value, weight);
    match replay_within(machine, budget, NEGLIGIBLE, |machine| roll_once(machine, roll), found) {
        Ok(leak) => tally.leak = leak,
        Err(Halt::Fault(fault)) => return Err(fault.into()),
        Err(_) => return Err(Stop::Signal),
    }
    Ok(tally.finish())
}
