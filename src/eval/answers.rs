//! The exact odds that have been worked out, kept because the same question often comes again: in
//! every sampled trial, or at every step of a strategy that looks ahead.

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{GlobalState, Goal, Machine, Mode};
use crate::diagnostic::{Eval, Fault, error};
use crate::value::{Distribution, Exact, Roll, Stamp, Value};

/// A larger question is not looked up, since that could cost more than solving it.
const LARGEST: usize = 20_000;
/// Past this many items, the answers that have not been used lately are forgotten.
const MOST_ITEMS: usize = 2_000_000;
/// Trials may ask new questions for ever, and memory must not grow with their number.
const MOST_ITEMS_IN_TRIALS: usize = 1_000_000;
/// What keeping any answer costs, in items.
const OVERHEAD: usize = 30;

/// All that an answer can depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Question {
    stamp: Stamp,
    roll: Exact,
    goal: Option<Goal>,
    has_player: bool,
    /// The top-level `let`s that have been rolled, each by its number.
    rolled: Vec<(usize, Exact)>,
}

type Answer = Rc<Distribution<Value>>;

#[derive(Default)]
pub(super) struct Answers {
    recent: FxHashMap<Question, Answer>,
    /// What `recent` held when it was last full.
    older: FxHashMap<Question, Answer>,
    items: usize,
    under_way: FxHashSet<Question>,
    work: Rc<Cell<u64>>,
    studies: Vec<Box<dyn Any>>,
}

impl Answers {
    fn recall(&mut self, question: &Question, room: usize) -> Option<Answer> {
        if let Some(answer) = self.recent.get(question) {
            return Some(answer.clone());
        }
        let (question, answer) = self.older.remove_entry(question)?;
        self.keep(question, answer.clone(), room);
        Some(answer)
    }

    fn keep(&mut self, question: Question, answer: Answer, room: usize) {
        let items = OVERHEAD + question.size() + 3 * Value::Odds(answer.clone()).bulk().size();
        if items > room {
            return;
        }
        if self.items + items > room {
            (self.older, self.items) = (std::mem::take(&mut self.recent), 0);
        }
        self.items += items;
        self.recent.insert(question, answer);
    }
}

impl Question {
    fn size(&self) -> usize {
        let rolled = self.rolled.iter().map(|(_, value)| value);
        rolled.chain([&self.roll]).map(|value| value.0.bulk().size()).sum()
    }
}

impl Machine<'_> {
    /// The exact distribution of a Roll.
    pub(super) fn solve(&mut self, roll: &Rc<Roll>) -> Eval<Answer> {
        self.solve_for(roll, None)
    }

    /// The same, under best play if there is a goal.
    pub(super) fn solve_for(&mut self, roll: &Rc<Roll>, goal: Option<Goal>) -> Eval<Answer> {
        let solve = |machine: &mut Self| match goal {
            Some(goal) => machine.setup.solver.best_play(machine, roll, goal),
            None => machine.setup.solver.odds(machine, roll),
        };
        let question = Question {
            stamp: self.context.stamp,
            roll: Exact(Value::Roll(roll.clone())),
            goal,
            has_player: self.context.has_player,
            rolled: self.rolled_globals().map(|(id, value)| (id, Exact(value.clone()))).collect(),
        };
        self.caches.replays.outside_reads += question.rolled.len() as u64;
        // A field must report all that it reads, and may not read what was rolled.
        let size = question.size();
        if size > LARGEST || self.context.sealed.is_some() {
            return solve(self).map(Rc::new);
        }
        self.work(size)?;
        let is_trial = self.context.mode == Mode::Simulation;
        let room = self.caches.share_of(if is_trial { MOST_ITEMS_IN_TRIALS } else { MOST_ITEMS });
        if let Some(answer) = self.caches.answers.recall(&question, room) {
            return Ok(answer);
        }
        if !self.caches.answers.under_way.insert(question.clone()) {
            return Err(needs_itself().into());
        }
        let answer = solve(self).map(Rc::new);
        self.caches.answers.under_way.remove(&question);
        // If the question had a top-level `let` rolled for it, the answer depends on that too.
        if let Ok(answer) = &answer
            && self.rolled_globals().count() == question.rolled.len()
        {
            self.caches.answers.keep(question, answer.clone(), room);
        }
        answer
    }

    fn rolled_globals(&self) -> impl Iterator<Item = (usize, &Value)> {
        self.globals.iter().enumerate().filter_map(|(id, global)| match global {
            GlobalState::Known { value, rolled: true } => Some((id, value)),
            _ => None,
        })
    }

    /// What solvers that have finished had worked out about the program, for the next to take over.
    pub fn solver_studies(&mut self) -> &mut Vec<Box<dyn Any>> {
        &mut self.caches.answers.studies
    }

    /// The count of the solver's work, which a question shares with all the questions inside it.
    pub fn solver_work(&mut self) -> Rc<Cell<u64>> {
        if !self.context.mode.is_exact() {
            self.caches.answers.work = Rc::default();
        }
        self.caches.answers.work.clone()
    }
}

fn needs_itself() -> Box<Fault> {
    error("odds-cycle", "These odds are needed to work out these very odds.").help(
        "Ask about a later step, such as one with fewer rerolls left, so that the looking ahead \
         comes to an end.",
    )
}
