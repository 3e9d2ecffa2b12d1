//! The exact odds that sampled trials ask for, kept because later trials ask the same.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{GlobalState, Machine, Mode};
use crate::diagnostic::Eval;
use crate::value::{Distribution, Exact, Roll, Stamp, Value};

/// A larger question or answer is not kept, since looking for it could cost more than solving it.
const LARGEST: usize = 1_000;
/// Past either of these all answers are forgotten, so that memory does not grow with the trials.
const MOST_ANSWERS: usize = 4_096;
const MOST_ITEMS: usize = 200_000;

#[derive(Default)]
pub(super) struct Answers {
    known: FxHashMap<(Stamp, Exact), Rc<Distribution<Value>>>,
    items: usize,
}

impl Machine<'_> {
    /// The exact distribution of a Roll.
    pub(super) fn solve(&mut self, roll: &Rc<Roll>) -> Eval<Rc<Distribution<Value>>> {
        let (solver, question) = (self.setup.solver, Value::Roll(roll.clone()));
        let asked = question.bulk().size();
        if self.context.mode != Mode::Simulation || asked > LARGEST {
            return solver.odds(self, roll).map(Rc::new);
        }
        let key = (self.context.stamp, Exact(question));
        if let Some(odds) = self.caches.answers.known.get(&key) {
            return Ok(odds.clone());
        }
        let odds = Rc::new(solver.odds(self, roll)?);
        let size = asked + Value::Odds(odds.clone()).bulk().size();
        if size <= LARGEST && self.globals_are_settled() {
            if self.caches.answers.known.len() >= MOST_ANSWERS
                || self.caches.answers.items >= MOST_ITEMS
            {
                self.caches.answers = Answers::default();
            }
            self.caches.answers.items += size;
            self.caches.answers.known.insert(key, odds.clone());
        }
        Ok(odds)
    }

    /// Whether every top-level `let` that has been read is the same in every trial.
    fn globals_are_settled(&self) -> bool {
        self.globals.iter().all(|global| {
            matches!(global, GlobalState::Unknown | GlobalState::Known { rolled: false, .. })
        })
    }
}
