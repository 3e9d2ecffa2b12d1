//! Statements that give a local a new value.

use crate::odds::analysis::facts::Facts;
use crate::odds::analysis::tree::as_change;
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::statements::{Want, replace_result};
use crate::odds::states::{Exits, Frame, States};
use crate::odds::weights::weight::Weight;
use crate::program::{Expr, Pattern, Slot};
use crate::syntax::ast::BinaryOp;
use crate::value::Value;

impl<'p, W: Weight> Solver<'_, 'p, W> {
    /// Whether a number that a loop carries may stay unseen. In a Markov chain it may not, since
    /// the states would then never recur.
    pub(crate) fn may_carry_unseen(&self, states: &States<W>) -> bool {
        states.len() == 1 && !self.is_in_chain
    }

    /// Splits the states by the unseen numbers in these slots.
    pub(crate) fn reveal_all(
        &mut self,
        slots: &[Slot],
        mut states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        for &slot in slots {
            if states.rows.iter().any(|(frame, _)| self.pools.is_unseen(&frame[slot])) {
                states = self.split_each(
                    states,
                    exits,
                    |solver, frame| Ok(solver.pools.reveal(&frame[slot])),
                    |frame, value| frame[slot] = value,
                )?;
            }
        }
        Ok(states)
    }

    pub(crate) fn run_assign(
        &mut self,
        slot: Slot,
        value: &'p Expr,
        facts: &Facts,
        mut states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let own = self.analysis.of(value);
        if !own.is_pure() || self.goes_in_steps(value, &own, &states) {
            let mut done = self.run(value, states, Want::Value, exits)?;
            done.edit(|frame| frame[slot] = frame.pop().unwrap_or_default());
            return Ok(done);
        }
        if let Some(change) = as_change(slot, value)
            && let Some(done) = self.add_by_change(slot, change, &mut states, exits)?
        {
            return Ok(done);
        }
        // A roll that owes nothing to the states need not multiply them before it is read.
        let may_wait = if facts.carried.has(slot) {
            self.may_carry_unseen(&states)
        } else {
            states.len() == 1 || own.inputs.is_empty()
        };
        let solve = |solver: &mut Self, frame: &Frame| {
            let got = solver.value_with(value, &own, frame)?;
            Ok(if may_wait { solver.pools.hide(got) } else { got })
        };
        self.split_each(states, exits, solve, |frame, value| frame[slot] = value)
    }

    pub(crate) fn run_update(
        &mut self,
        slot: Slot,
        op: BinaryOp,
        value: &'p Expr,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let own = self.analysis.of(value);
        let is_pure = own.is_pure() && !self.goes_in_steps(value, &own, &states);
        let states = if is_pure { states } else { self.run(value, states, Want::Value, exits)? };
        let may_wait = self.may_carry_unseen(&states);
        let solve = |solver: &mut Self, frame: &Frame| {
            let right = if is_pure {
                solver.value(value, frame)?
            } else {
                Outcomes::One(frame.last().cloned().unwrap_or_default())
            };
            let got = solver
                .binary(op, [solver.pools.reveal(&frame[slot]), right].into_iter().collect())?;
            Ok(if may_wait { solver.pools.hide(got) } else { got })
        };
        self.split_each(states, exits, solve, |frame, value| {
            frame.truncate(frame.len() - usize::from(!is_pure));
            frame[slot] = value;
        })
    }

    /// Takes the last value off each frame, and binds a pattern to it.
    pub(crate) fn unpack(
        &mut self,
        pattern: &Pattern,
        mut states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        if matches!(pattern, Pattern::List(..)) {
            self.open_results(&mut states)?;
        }
        let solve = |solver: &mut Self, frame: &Frame| {
            solver.fit_to_pattern(pattern, frame.last().unwrap_or(&Value::None))
        };
        let mut states = if self.pools.are_in_use() && matches!(pattern, Pattern::List(..)) {
            self.split_each(states, exits, solve, replace_result)?
        } else {
            states
        };
        for (frame, _) in &mut states.rows {
            let value = frame.pop().unwrap_or_default();
            if !bind(pattern, &value, frame) {
                let fill = |slots: &mut [Value]| slots.clone_from_slice(frame);
                let refused = self
                    .machine
                    .with_frame(frame.len(), fill, |machine| machine.unpack(pattern, value));
                return Err(refused.map_or_else(Halt::from, |()| Halt::Undecided));
            }
        }
        Ok(states)
    }

    /// Takes the lists of a bundle into the frame that it is the last value of.
    fn open_results(&mut self, states: &mut States<W>) -> Solve<()> {
        for (frame, _) in &mut states.rows {
            let top = frame.len() - 1;
            if self.pools.is_bundle(&frame[top]) {
                self.pools.hold(frame, top)?;
            }
        }
        Ok(())
    }

    /// Spells out the pools that a pattern takes apart.
    fn fit_to_pattern(&mut self, pattern: &Pattern, value: &Value) -> Solve<Outcomes<W>> {
        match (pattern, value) {
            (Pattern::List(parts, _), Value::Lazy(_))
                if let Some(items) = self.pools.as_parts(value, parts.len()) =>
            {
                self.fit_to_pattern(pattern, &Value::list(items)?)
            }
            (Pattern::List(..), Value::Lazy(_)) => self.concrete(value),
            (Pattern::List(parts, _), Value::List(list)) if self.pools.is_in(value) => {
                let mut items = list.items().to_vec();
                for (part, item) in parts.iter().zip(&mut items) {
                    *item = self.fit_to_pattern(part, item)?.sure().ok_or(Halt::Undecided)?;
                }
                Ok(Outcomes::One(Value::list(items)?))
            }
            _ => Ok(Outcomes::One(value.clone())),
        }
    }
}

/// Binds a pattern's names, and tells whether the value fits it.
pub(crate) fn bind(pattern: &Pattern, value: &Value, frame: &mut Frame) -> bool {
    match pattern {
        Pattern::Slot(slot) => {
            frame[*slot] = value.clone();
            true
        }
        Pattern::List(parts, _) => value.as_items().is_some_and(|items| {
            items.len() == parts.len() as u64
                && parts.iter().zip(items.iter()).all(|(part, item)| bind(part, &item, frame))
        }),
    }
}
