//! Best play: the odds under the choices that make the mean highest or lowest.
//!
//! The explorer turns the code into a graph of dice and choices, a Markov decision process. The
//! best policy is found for that, and the graph under that policy is an ordinary Markov chain.

mod policy;
mod totals;

use std::rc::Rc;

use self::policy::Policy;
use crate::diagnostic::{Eval, Fault, Stop, error};
use crate::dice::Chance;
use crate::eval::{Goal, Machine, Mode};
use crate::odds::chains::graph::{Node, NodeId};
use crate::odds::chains::search::{Findings, search};
use crate::odds::explorer::Explorer;
use crate::odds::explorer::situations::Taken;
use crate::odds::question::answer::answer;
use crate::odds::question::budget::Budget;
use crate::odds::question::faults::{Halt, Solve, too_many_outcomes};
use crate::odds::question::replay::Follower;
use crate::odds::solver::Solver;
use crate::odds::weights::fraction::Fraction;
use crate::odds::weights::tally::Odds;
use crate::odds::weights::weight::{Weight, watching_range};
use crate::odds::weights::wide::Wide;
use crate::odds::{MOST_LOST, NEGLIGIBLE, WORK_TO_START, as_question};
use crate::value::{Decision, Distribution, Roll, Value};

/// How often a game is solved again with more care, if too much of it was lost.
const MOST_ATTEMPTS: usize = 6;

type Played<W> = (Odds<W>, Vec<Decision<Value>>);

/// The exact distribution of a Roll under best play, with the choices that make it up. It is
/// inlined for the same reason as [`exact`](super::exact).
#[inline(always)]
pub(crate) fn best_play(
    machine: &mut Machine,
    roll: &Rc<Roll>,
    goal: Goal,
    fractions: bool,
) -> Eval<Distribution<Value>> {
    match fractions {
        true => best_play_in::<true>(machine, roll, goal),
        false => best_play_in::<false>(machine, roll, goal),
    }
}

fn best_play_in<'p, const FRACTIONS: bool>(
    machine: &mut Machine<'p>,
    roll: &Rc<Roll>,
    goal: Goal,
) -> Eval<Distribution<Value>> {
    let is_outermost = matches!(machine.context.mode, Mode::Play | Mode::Quiet);
    let mut budget = Budget::new(machine.setup.host, machine.solver_work(), is_outermost);
    let solve = |machine: &mut Machine<'p>| {
        budget.spend(WORK_TO_START).map_err(Halt::into_stop)?;
        if FRACTIONS {
            return played_as::<Fraction>(machine, roll, goal, &mut budget);
        }
        match watching_range(|| played_as::<f64>(machine, roll, goal, &mut budget)) {
            (result, false) => result,
            _ if cfg!(feature = "narrow-odds") => {
                Err(crate::odds::weights::wide::left_out().into())
            }
            _ => played_as::<Wide>(machine, roll, goal, &mut budget),
        }
    };
    let in_mode = |machine: &mut Machine<'p>| machine.aside(Mode::BestPlay, |it| it.deeper(solve));
    let (result, _) = machine.with_fuel(u64::MAX, in_mode);
    budget.finish();
    result
}

fn played_as<'p, W: Weight>(
    machine: &mut Machine<'p>,
    roll: &Roll,
    goal: Goal,
    budget: &mut Budget<'p>,
) -> Eval<Distribution<Value>> {
    let (mut negligible, mut depth) = (NEGLIGIBLE, 256);
    for _ in 0..MOST_ATTEMPTS {
        let stop_at_once = Chance::Chosen(Box::new(Follower::default()));
        let (result, _) = machine.with_chance(stop_at_once, |machine| {
            as_question(machine, roll, |machine, is_script| {
                let mut solver = Solver::<W>::new(machine, budget.clone(), negligible, depth);
                let result = solver.play(roll, goal);
                depth *= if solver.calls.went_too_deep { 4 } else { 1 };
                *budget = solver.finish();
                result.map_err(|halt| stop_for(halt, machine, is_script))
            })
        });
        let (odds, decisions) = result?;
        if odds.leak.lost <= MOST_LOST {
            let odds = answer(machine, Rc::unwrap_or_clone(odds))?;
            return Ok(Distribution { decisions: Some(decisions), ..odds });
        }
        negligible *= 0.1 * MOST_LOST / odds.leak.lost;
    }
    Err(too_many_outcomes().into())
}

/// Inside a script, a top-level `let` that is still to be rolled is for the question around this.
fn stop_for(halt: Halt, machine: &Machine, is_script: bool) -> Stop {
    let Halt::Global(id) = halt else { return halt.into_stop() };
    if !is_script {
        return Stop::Signal;
    }
    let global = &machine.program[id];
    error("let-too-late", format!("`{}` is read before its line has been reached.", global.name))
        .at(global.span)
        .help("Best play must know when each die is rolled. Move this `let` above its first use.")
        .into()
}

/// The highest chance, under any play, of reaching a state that has not been followed.
struct Risk(f64);

impl Findings for Risk {
    fn at_risk(&self) -> f64 {
        self.0
    }

    fn waiting(&self) -> &[(NodeId, f64)] {
        &[]
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    fn play(&mut self, roll: &Roll, goal: Goal) -> Solve<Played<W>> {
        loop {
            let played = self.play_once(roll, goal);
            match self.counters.judge(played) {
                Err(Halt::Restart) => self.memo.forget(),
                result => return result,
            }
        }
    }

    fn play_once(&mut self, roll: &Roll, goal: Goal) -> Solve<Played<W>> {
        let negligible = self.negligible;
        let Some((mut game, start)) = Explorer::of_game(self, roll)? else {
            let got = self.roll(roll).and_then(|got| self.then_concrete(got))?.odds();
            got.values().try_for_each(|value| score(self.machine, value).map(drop))?;
            return Ok((got, Vec::new()));
        };
        let found = search(&mut game, &[(start, W::one())], negligible, |game| game.risk(start));
        found.map_err(|halt| game.name_the_crowd(halt))?;
        game.check_payments()?;
        let policy = game.best_policy(start, goal)?;
        let rivals: Vec<_> = policy.choices().map(|node| game.taken(&policy, node)).collect();
        rivals.iter().for_each(|taken| game.graph.keep_only(taken.node, taken.option));
        let (odds, visits) = game.totals(start)?;
        let arising = rivals.into_iter().map(|it| Taken { times: visits[it.node.index()], ..it });
        let decisions = game.decisions(arising.filter(|taken| taken.times > 0.0))?;
        Ok((odds, decisions))
    }
}

impl<W: Weight> Explorer<'_, '_, '_, W> {
    fn policy(&mut self, start: NodeId, rewards: Vec<f64>) -> Solve<Policy> {
        let is_choice = self.nodes().map(|node| self.is_choice(node)).collect();
        Policy::best(&self.graph, start, is_choice, rewards, &mut self.solver.budget)
    }

    fn risk(&mut self, start: NodeId) -> Solve<Risk> {
        let is_waiting = |node| matches!(self.graph.node(node), Node::Waiting);
        if !self.nodes().any(is_waiting) {
            return Ok(Risk(0.0));
        }
        let rewards = self.nodes().map(|node| f64::from(is_waiting(node))).collect();
        Ok(Risk(self.policy(start, rewards)?.value(start)))
    }

    fn best_policy(&mut self, start: NodeId, goal: Goal) -> Solve<Policy> {
        let sign = if goal == Goal::Lowest { -1.0 } else { 1.0 };
        let mut rewards = vec![0.0; self.graph.len()];
        for node in self.nodes().filter(|&node| matches!(self.graph.node(node), Node::End)) {
            let result = self.unpaid_result(node);
            rewards[node.index()] = sign * score(self.solver.machine, &result)?;
        }
        for (node, amount) in &self.payments {
            rewards[node.index()] = sign * amount.to_f64();
        }
        self.policy(start, rewards)
    }

    /// What the policy takes at a choice, and the best of the options that differ from that.
    fn taken(&self, policy: &Policy, node: NodeId) -> Taken {
        let (option, targets) = (policy.chosen(node), self.graph.targets(node));
        let others = (0..targets.len()).rev().filter(|&other| {
            policy.can_end(targets[other]) && !self.are_same_option(node, other, option)
        });
        let value = |option: usize| policy.value(targets[option]);
        let rival = others.max_by(|&a, &b| value(a).total_cmp(&value(b)));
        let rival = rival.map(|rival| (rival, policy.lead(value(option), value(rival))));
        Taken { node, option, rival, times: 0.0 }
    }
}

/// What an outcome counts for.
fn score(machine: &Machine, value: &Value) -> Result<f64, Box<Fault>> {
    let help = match value {
        Value::True => return Ok(1.0),
        Value::False => return Ok(0.0),
        _ if let Some(number) = value.as_number() => return Ok(number.to_f64()),
        Value::None => "End every path with what the player is after, such as a score or `true`.",
        Value::Member(_) => "Use its `.rank`, or compare it, as in `effect >= Good`.",
        Value::Record(_) | Value::Entry(_) => "Read the field that the player cares about.",
        Value::Odds(_) => {
            "Leave out the `odds(…)` or `best_play(…)` here, and keep what is inside."
        }
        _ => "Compare it with something, or turn it into a score.",
    };
    let got = machine.describe(value);
    let message = format!("Best play needs a number or a condition, but this can give {got}.");
    Err(error("no-score", message).help(help))
}
