//! Statements that change locals.

use super::dense::{Dense, whole};
use super::facts::Facts;
use super::faults::{Halt, Solve};
use super::solver::{Got, Solver, in_frame};
use super::statements::{Want, replace_result};
use super::states::{Exits, Frame, States};
use super::weight::Weight;
use crate::eval::Step;
use crate::program::{Access, Expr, Pattern, Slot, Store};
use crate::syntax::ast::BinaryOp;
use crate::value::Value;

impl<'p, W: Weight> Solver<'_, 'p, W> {
    /// Whether a number that a loop carries may stay unseen. In a Markov chain it may not, since
    /// the states would then never recur.
    pub(super) fn may_carry_unseen(&self, states: &States<W>) -> bool {
        states.len() == 1 && !self.is_in_chain
    }

    /// Splits the states by the unseen numbers in these slots.
    pub(super) fn reveal_all(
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

    pub(super) fn run_assign(
        &mut self,
        slot: Slot,
        value: &'p Expr,
        facts: &Facts<'p>,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let own = self.analysis.of(value);
        if !own.is_pure() {
            let mut done = self.run(value, states, Want::Value, exits)?;
            done.edit(|frame| frame[slot] = frame.pop().unwrap_or_default());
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

    pub(super) fn run_update(
        &mut self,
        slot: Slot,
        op: BinaryOp,
        value: &'p Expr,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let is_pure = self.analysis.of(value).is_pure();
        let states = if is_pure { states } else { self.run(value, states, Want::Value, exits)? };
        let may_wait = self.may_carry_unseen(&states);
        let solve = |solver: &mut Self, frame: &Frame| {
            let right = if is_pure {
                solver.value(value, frame)?
            } else {
                Got::One(frame.last().cloned().unwrap_or_default())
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
    pub(super) fn unpack(
        &mut self,
        pattern: &Pattern,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let solve = |solver: &mut Self, frame: &Frame| {
            solver.fit_to_pattern(pattern, frame.last().unwrap_or(&Value::None))
        };
        let mut states = if self.pools.are_in_use() {
            self.split_each(states, exits, solve, replace_result)?
        } else {
            states
        };
        for (frame, _) in &mut states.rows {
            let value = frame.pop().unwrap_or_default();
            if !bind(pattern, &value, frame) {
                self.machine.stack.extend_from_slice(frame);
                let outer = std::mem::replace(
                    &mut self.machine.base,
                    self.machine.stack.len() - frame.len(),
                );
                let refused = self.machine.unpack(pattern, value);
                self.machine.stack.truncate(std::mem::replace(&mut self.machine.base, outer));
                return Err(refused.map_or_else(Halt::from, |()| Halt::Undecided));
            }
        }
        Ok(states)
    }

    /// Spells out the pools that a pattern takes apart.
    fn fit_to_pattern(&mut self, pattern: &Pattern, value: &Value) -> Solve<Got<W>> {
        match (pattern, value) {
            (Pattern::List(..), Value::Lazy(_)) => self.solid(value),
            (Pattern::List(parts, _), Value::List(list)) if self.pools.is_in(value) => {
                parts
                    .iter()
                    .zip(list.items())
                    .try_for_each(|(part, item)| self.fit_to_pattern(part, item).map(drop))?;
                Ok(Got::One(value.clone()))
            }
            _ => Ok(Got::One(value.clone())),
        }
    }

    /// Its indexes and its value must be pure.
    pub(super) fn run_store(
        &mut self,
        store: &'p Store,
        facts: &Facts<'p>,
        mut states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let mut done = States::default();
        if states.len() > 8 && self.add_to_part(store, facts, &mut states, &mut done, exits)? {
            return Ok(done);
        }
        self.split_each(
            states,
            exits,
            |solver, frame| solver.stored(store, facts, frame),
            |frame, value| frame[store.slot] = value,
        )
    }

    /// `x.field += roll` as a sum of arrays, if the roll and the path are the same in all states.
    fn add_to_part(
        &mut self,
        store: &'p Store,
        facts: &Facts<'p>,
        states: &mut States<W>,
        done: &mut States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<bool> {
        let sign = match store.op {
            Some(BinaryOp::Add) => 1,
            Some(BinaryOp::Subtract) => -1,
            _ => return Ok(false),
        };
        let (varying, first) = (states.varying(), states.rows[0].0.clone());
        if facts
            .children
            .iter()
            .any(|part| self.analysis.of(part).inputs.iter().any(|slot| varying.contains(slot)))
        {
            return Ok(false);
        }
        let Some((value, indexes)) = facts.children.split_last() else { return Ok(false) };
        let indexes = self.operands(indexes, |solver, index| solver.value(index, &first))?;
        let Some(indexes) = indexes.into_iter().map(Got::sure).collect::<Option<Vec<Value>>>()
        else {
            return Ok(false);
        };
        let path = path_of(store, &indexes);
        let numbers =
            states.rows.iter().map(|(frame, _)| self.number_at(&frame[store.slot], &path));
        let Some(numbers) = numbers.collect::<Option<Vec<i64>>>() else { return Ok(false) };
        let roll = self.value(value, &first)?.odds();
        let all_numbers =
            Dense::of(numbers.iter().copied().zip(states.rows.iter().map(|(_, weight)| weight)));
        let (Some(amounts), Some(_)) = (Dense::of_values(&roll.outcomes), all_numbers) else {
            return Ok(false);
        };
        let amounts = if sign < 0 { amounts.negated() } else { amounts };
        exits.returned.leak.absorb(&roll.leak, &states.mass());

        let add = |solver: &mut Self, frame: &mut Frame, amount: i64| -> Solve<()> {
            frame[store.slot] =
                solver.store_in(store, facts, frame, &path, Value::Int(amount * sign))?;
            Ok(())
        };
        for ((frame, _), number) in states.rows.iter_mut().zip(numbers) {
            add(self, frame, -number)?;
            frame.push(Value::Int(number));
        }
        for mut alike in std::mem::take(states).split(&varying) {
            let mut totals = Dense::default();
            for (frame, weight) in &mut alike.rows {
                totals.add_scaled(
                    &Dense::point(frame.pop().as_ref().and_then(whole).unwrap_or(0), W::one()),
                    0,
                    weight,
                );
            }
            for (total, weight) in totals.plus(&amounts, &mut self.budget)?.iter() {
                let mut frame = alike.rows[0].0.clone();
                add(self, &mut frame, total)?;
                self.budget.spend(40)?;
                done.push(frame, weight.clone())?;
            }
        }
        Ok(true)
    }

    /// The whole number at the end of a path through records and lists.
    fn number_at(&mut self, value: &Value, path: &[Step]) -> Option<i64> {
        let Some((step, rest)) = path.split_first() else { return whole(value) };
        let part = match (value, step) {
            (Value::Record(_), Step::Field(name, _)) => self.machine.held(value, *name),
            (Value::Record(_) | Value::List(_), Step::Index(index, _)) => {
                self.machine.index(value, index)
            }
            _ => return None,
        };
        self.number_at(&part.ok()?, rest)
    }

    /// The new values of the local that a [`Store`] changes.
    fn stored(&mut self, store: &'p Store, facts: &Facts<'p>, frame: &Frame) -> Solve<Got<W>> {
        let indexes = self
            .operands(&facts.children[..facts.children.len() - 1], |solver, index| {
                solver.value(index, frame)
            })?;
        self.product(indexes, |solver, indexes| {
            let (path, target) = (path_of(store, indexes), &frame[store.slot]);
            solver.spell_out_on_fault(std::slice::from_ref(target), |solver| {
                let waits =
                    solver.ask(facts, frame, |machine| machine.store_waits(store, &path))?;
                let value = solver.value_or_roll(store.value, frame, waits)?;
                let replaces_field = store.op.is_none() && path.len() == 1;
                let value = solver.fit_to_store(facts.id, value, target, replaces_field)?;
                solver.then(value, |solver, value| {
                    solver.store_in(store, facts, frame, &path, value).map(Got::One)
                })
            })
        })
    }

    fn store_in(
        &mut self,
        store: &Store,
        facts: &Facts,
        frame: &Frame,
        path: &[Step],
        value: Value,
    ) -> Solve<Value> {
        in_frame(self.machine, facts, frame, |machine| {
            machine.store(store, path, value)?;
            Ok(machine.local(store.slot).clone())
        })
    }
}

fn path_of(store: &Store, indexes: &[Value]) -> Vec<Step> {
    let mut indexes = indexes.iter();
    let step = |access: &Access| match access {
        Access::Field(name, span) => Step::Field(*name, *span),
        Access::Index(index) => {
            Step::Index(indexes.next().cloned().unwrap_or_default(), index.span)
        }
    };
    store.path.iter().map(step).collect()
}

/// Binds a pattern's names, and tells whether the value fits it.
pub(super) fn bind(pattern: &Pattern, value: &Value, frame: &mut Frame) -> bool {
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
