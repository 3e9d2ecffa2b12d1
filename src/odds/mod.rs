//! Exact odds. `docs/odds.md` describes the method.
//!
//! The solver walks the same tree as the evaluator, with a weighted set of frames in the place of
//! one. Whatever does not roll is left to the evaluator, and so is every operation on values.

mod analysis;
mod chains;
mod explorer;
mod expressions;
mod play;
mod pools;
mod question;
mod solver;
mod statements;
mod states;
#[cfg(test)]
mod tests;
mod weights;

use std::rc::Rc;

pub(crate) use self::play::best_play;
use self::question::answer::answer;
use self::question::budget::Budget;
pub(crate) use self::question::budget::charge;
use self::question::faults::{Halt, nothing_likely_left, too_many_outcomes};
use self::question::replay::{Follower, Replay, replay_within};
use self::solver::Solver;
use self::weights::fraction::Fraction;
use self::weights::tally::{Dist, Odds, Tally};
use self::weights::weight::{DOUBTFUL, Weight, watching_range};
use self::weights::wide::Wide;
use crate::diagnostic::{Eval, Stop};
use crate::dice::Chance;
use crate::eval::{Machine, Mode};
use crate::program::Role;
use crate::value::{Distribution, Roll, Value};

/// The share of the whole that may be lost.
const MOST_LOST: f64 = 5e-13;
/// What one endless die, loop or recursion may lose at the first attempt.
const NEGLIGIBLE: f64 = 1e-14;
/// The least that floats can set apart as lost.
const LEAST_NEGLIGIBLE: f64 = 1e-250;
/// The work of setting a solver up, and the most that a try to lose nothing at all may take.
const WORK_TO_START: usize = 500;
const WORK_TO_FOLLOW_ALL: u64 = 100_000_000;
/// Facts can cost more than the dice have paths. So a question that is refused after more work than
/// this is replayed for as long again.
const WORK_TO_REPLAY: u64 = 50_000_000;

/// The exact distribution of a Roll. It takes nothing from the machine's source of chance.
///
/// It is inlined so that a program that never asks for fractions is built without their solver,
/// which would be a tenth of the workbench's download.
#[inline(always)]
pub(crate) fn exact(
    machine: &mut Machine,
    roll: &Rc<Roll>,
    fractions: bool,
) -> Eval<Distribution<Value>> {
    if fractions { exact_in::<true>(machine, roll) } else { exact_in::<false>(machine, roll) }
}

fn exact_in<'p, const FRACTIONS: bool>(
    machine: &mut Machine<'p>,
    roll: &Rc<Roll>,
) -> Eval<Distribution<Value>> {
    let is_outermost = matches!(machine.context.mode, Mode::Play | Mode::Quiet);
    let mut budget = Budget::new(machine.setup.host, machine.solver_work(), is_outermost);
    let solve = |machine: &mut Machine<'p>| {
        budget.spend(WORK_TO_START).map_err(Halt::into_stop)?;
        if FRACTIONS {
            let odds = odds_as::<Fraction>(machine, roll, &mut budget, is_outermost)?;
            return answer(machine, odds);
        }
        match watching_range(|| odds_as::<f64>(machine, roll, &mut budget, is_outermost)) {
            (Ok(odds), false) if !rescales_the_floor(&odds) => answer(machine, odds),
            (Err(stop), false) => Err(stop),
            _ if cfg!(feature = "narrow-odds") => Err(weights::wide::left_out().into()),
            _ => {
                let odds = odds_as::<Wide>(machine, roll, &mut budget, is_outermost)?;
                answer(machine, odds)
            }
        }
    };
    let (result, _) = machine
        .with_fuel(u64::MAX, |machine| machine.aside(Mode::Odds, |machine| machine.deeper(solve)));
    budget.finish();
    result
}

/// Whether `given` keeps so little that outcomes on the floor of the floats would come to count.
fn rescales_the_floor(odds: &Dist<f64>) -> bool {
    odds.mass() < 1e-10 && odds.outcomes.iter().any(|(_, weight)| *weight < DOUBTFUL)
}

fn odds_as<'p, W: Weight>(
    machine: &mut Machine<'p>,
    roll: &Roll,
    budget: &mut Budget<'p>,
    is_outermost: bool,
) -> Eval<Dist<W>> {
    let odds = match precisely::<W>(machine, roll, budget) {
        Ok(odds) => odds,
        Err(Halt::Fault(fault)) if is_outermost && fault.has_a_path() => {
            return Err(question::blame::with_its_dice(machine, roll, fault).into());
        }
        Err(Halt::Fault(fault))
            if is_outermost
                && fault.code == "odds-too-large"
                && budget.in_all() > WORK_TO_REPLAY =>
        {
            budget.allow_only(WORK_TO_REPLAY);
            match replayed_within::<W>(machine, roll, budget) {
                Ok(odds) if odds.leak.lost <= MOST_LOST * odds.mass().to_f64() => odds,
                Err(Stop::Fault(reason)) if reason.is_interrupt() => return Err(reason.into()),
                _ => return Err(fault.into()),
            }
        }
        Err(Halt::Fault(fault)) => return Err(fault.into()),
        Err(_) => replayed_within(machine, roll, budget)?,
    };
    Ok(Rc::unwrap_or_clone(odds))
}

/// Solves a Roll, and again with more care for as long as too much is lost.
fn precisely<'p, W: Weight>(
    machine: &mut Machine<'p>,
    roll: &Roll,
    budget: &mut Budget<'p>,
) -> Result<Odds<W>, Halt> {
    let (mut negligible, mut depth) = (NEGLIGIBLE, if W::EXACT { 256 } else { 60 });
    let mut none_was_left = false;
    loop {
        let stop_at_once = Chance::Chosen(Box::new(Follower::default()));
        let ((result, went_too_deep), _) = machine.with_chance(stop_at_once, |machine| {
            as_question(machine, roll, |machine, is_script| {
                let mut solver = Solver::<W>::new(machine, budget.clone(), negligible, depth);
                let result = solver.solve(roll, is_script);
                let went_too_deep = solver.calls.went_too_deep;
                *budget = solver.finish();
                (result, went_too_deep)
            })
        });
        let odds = match result {
            Err(Halt::Fault(fault)) if none_was_left && fault.comes_of_growth() => {
                return Err(nothing_likely_left().into());
            }
            result => result?,
        };
        let followed: f64 = odds.outcomes.iter().map(|(_, weight)| weight.to_f64()).sum();
        if odds.leak.lost <= MOST_LOST * followed {
            return Ok(odds);
        }
        if went_too_deep {
            depth *= 4;
        } else if negligible > LEAST_NEGLIGIBLE {
            negligible *= (0.1 * MOST_LOST * followed / odds.leak.lost).max(negligible);
            negligible = negligible.max(LEAST_NEGLIGIBLE);
        } else if negligible > 0.0 {
            // All that is left to try is to follow everything, which works if that is finite.
            (negligible, none_was_left) = (0.0, followed == 0.0);
            budget.keep_only(WORK_TO_FOLLOW_ALL);
        } else {
            return Err(
                if followed == 0.0 { nothing_likely_left() } else { too_many_outcomes() }.into()
            );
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
    let leak =
        replay_within(machine, budget, NEGLIGIBLE, |machine| roll_once(machine, roll), found);
    tally.leak = leak.map_err(Halt::into_stop)?;
    Ok(tally.finish())
}
