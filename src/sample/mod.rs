//! Odds by sampling, on all cores.
//!
//! Trials come in blocks of a fixed size, and each block has a stream of chance of its own. So it
//! does not matter which thread runs a block: a seed gives the same counts, or the same first error.

mod crew;
mod paired;
mod portable;
mod scene;
mod share;
mod trials;
mod watch;

use std::ops::Range;
use std::rc::Rc;

pub(crate) use paired::{Estimate, each_trial, figure_of};
pub(crate) use share::share;
pub(crate) use trials::BLOCK;
use trials::{Halt, Job, Seen};

use crate::diagnostic::{Eval, Fault, error};
use crate::eval::{Machine, Mode};
use crate::sorting::OrderBy;
use crate::value::{Distribution, Outcome, Roll, Value};

/// The distribution of a Roll over so many trials. Those that `given` discards do not count.
pub(crate) fn simulate(
    machine: &mut Machine,
    roll: &Rc<Roll>,
    trials: u64,
) -> Eval<Distribution<Value>> {
    let odds = simulate_part(machine, roll, 0..trials)?;
    if odds.outcomes.is_empty() { Err(nothing_given(trials).into()) } else { Ok(odds) }
}

/// The same over some of the trials, from the start of a block. It may have no outcomes.
pub(crate) fn simulate_part(
    machine: &mut Machine,
    roll: &Rc<Roll>,
    trials: Range<u64>,
) -> Eval<Distribution<Value>> {
    let seed = machine.dice.chance.next_seed()?.filter(|_| !machine.context.mode.is_exact());
    let seed = seed.ok_or_else(under_odds)?;
    machine.seen.rolls += 1;
    loop {
        let job = Job::new(seed, trials.end).starting_at(trials.start / BLOCK);
        let result = if machine.context.mode == Mode::Simulation {
            // The outer simulation has every core busy already.
            job.work_on(machine, roll, |_| {}).map_err(|failure| failure.halt)
        } else {
            crew::run(machine, roll, &job)
        };
        match result {
            Ok(seen) => return summarise(machine, seen),
            Err(Halt::Fault(fault)) => return Err(fault.into()),
            Err(Halt::Needs(global)) => machine.global(global)?.discard(),
        }
    }
}

fn summarise(machine: &mut Machine, mut seen: Vec<Seen>) -> Eval<Distribution<Value>> {
    // Of outcomes that are equal but not identical, the earliest stands for all.
    seen.sort_unstable_by_key(|seen| seen.first_trial);
    let mut sets = machine.sets_in(seen.iter().map(|seen| (&seen.value, seen.count)))?;
    trials::check_variety(sets.len())?;
    sets.order_by(|a, b| a.0.outcome_order(b.0));
    let kept: u64 = sets.iter().map(|set| set.1).sum();
    let outcome = |(value, count): (&Value, u64)| Outcome {
        value: value.clone(),
        p: count as f64 / kept as f64,
        fraction: None,
    };
    let outcomes = sets.into_iter().map(outcome).collect();
    Ok(Distribution { outcomes, lost: 0.0, trials: Some(kept), decisions: None })
}

pub(crate) fn nothing_given(trials: u64) -> Box<Fault> {
    error("nothing-given", format!("No trial out of {trials} got past `given`."))
        .help("Loosen the condition, or run more trials if it is only rare.")
}

fn under_odds() -> Box<Fault> {
    error("simulate-under-odds", "Exact odds cannot be worked out for code that calls `simulate`.")
        .help("Use `odds` in its place, or sample the whole question.")
        .command_help("Use `odds` in its place, or sample the whole question with `toad sim`.")
}
