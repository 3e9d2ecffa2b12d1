//! Statements that change a part of a local.

use smallvec::SmallVec;

use crate::eval::Step;
use crate::odds::analysis::facts::Facts;
use crate::odds::question::budget::threshold;
use crate::odds::question::faults::Solve;
use crate::odds::solver::{Outcomes, Solver, in_frame};
use crate::odds::states::{Exits, Frame, States, cells_of};
use crate::odds::weights::dense::{Dense, whole};
use crate::odds::weights::weight::Weight;
use crate::program::{Access, Change, Expr, Slot, Store};
use crate::syntax::ast::BinaryOp;
use crate::value::Value;

/// With more states than this, a roll is added to all of them at once.
const FEW_STATES: usize = threshold(8);

/// A roll that is added to a part of a local, or taken from it.
struct Addition<'a, 'p> {
    slot: Slot,
    path: &'a [Step],
    op: Option<BinaryOp>,
    roll: &'p Expr,
}

impl<'p, W: Weight> Solver<'_, 'p, W> {
    /// Its indexes and its value must be pure.
    pub(crate) fn run_store(
        &mut self,
        store: &'p Store,
        facts: &Facts,
        mut states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        if let Some(done) = self.add_by_store(store, facts, &mut states, exits)? {
            return Ok(done);
        }
        self.split_each(
            states,
            exits,
            |solver, frame| solver.stored(store, facts, frame),
            |frame, value| frame[store.slot] = value,
        )
    }

    /// Its indexes, and then its value.
    fn parts_of(&self, store: &'p Store) -> SmallVec<[&'p Expr; 4]> {
        let indexes = store.path.iter().filter_map(|access| match access {
            Access::Index(index) => Some(index),
            Access::Field(..) => None,
        });
        indexes.chain([&self.program[store.value].body]).collect()
    }

    /// Whether there are many states, in all of which these expressions read the same.
    fn is_same_in_many(&self, parts: &[&Expr], states: &States<W>) -> bool {
        states.len() > FEW_STATES && {
            let varying = states.varying();
            let varies = |slot: &Slot| varying.contains(slot);
            parts.iter().all(|part| {
                let inputs = &self.analysis.of(part).inputs;
                !inputs.iter().any(varies) && !self.pools.are_held_in(inputs, states)
            })
        }
    }

    /// `x.field += roll`.
    fn add_by_store(
        &mut self,
        store: &'p Store,
        facts: &Facts,
        states: &mut States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<Option<States<W>>> {
        let parts = self.parts_of(store);
        let Some((roll, indexes)) = parts.split_last() else { return Ok(None) };
        if store.op.is_none() || !self.is_same_in_many(&parts, states) {
            return Ok(None);
        }
        let first = &states.rows[0].0;
        let indexes = self.operands(indexes, |solver, index| solver.value(index, first))?;
        let Some(indexes) = indexes.into_iter().map(Outcomes::sure).collect::<Option<Vec<Value>>>()
        else {
            return Ok(None);
        };
        let path = &path_of(store, &indexes);
        let addition = Addition { slot: store.slot, path, op: store.op, roll };
        self.add_to_part(addition, states, exits, |solver, frame, amount| {
            frame[store.slot] = solver.store_in(store, facts, frame, path, amount)?;
            Ok(())
        })
    }

    /// `x = x with { field += roll }`.
    pub(crate) fn add_by_change(
        &mut self,
        slot: Slot,
        change: &'p Change,
        states: &mut States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<Option<States<W>>> {
        let roll = &self.program[change.value].body;
        if !self.is_same_in_many(&[roll], states) || !self.analysis.of(roll).is_pure() {
            return Ok(None);
        }
        let path = &[Step::Field(change.field, change.span)];
        let addition = Addition { slot, path, op: change.op, roll };
        self.add_to_part(addition, states, exits, |solver, frame, amount| {
            Ok(solver.machine.change(&mut frame[slot], change, amount)?)
        })
    }

    /// Takes all the states through an addition as a sum of arrays, if its numbers are whole.
    /// `apply` does its operation in one frame.
    fn add_to_part(
        &mut self,
        Addition { slot, path, op, roll }: Addition<'_, 'p>,
        states: &mut States<W>,
        exits: &mut Exits<W>,
        apply: impl Fn(&mut Self, &mut Frame, Value) -> Solve<()>,
    ) -> Solve<Option<States<W>>> {
        let sign = match op {
            Some(BinaryOp::Add) => 1,
            Some(BinaryOp::Subtract) => -1,
            _ => return Ok(None),
        };
        let (varying, mut done) = (states.varying(), States::default());
        let numbers =
            states.rows.iter().map(|(frame, _)| whole(&self.part_at(&frame[slot], path)?));
        let Some(numbers) = numbers.collect::<Option<Vec<i64>>>() else { return Ok(None) };
        let roll = self.value(roll, &states.rows[0].0)?.odds();
        let all_numbers =
            Dense::of(numbers.iter().copied().zip(states.rows.iter().map(|(_, weight)| weight)));
        let (Some(amounts), Some(_)) = (Dense::of_values(&roll.outcomes), all_numbers) else {
            return Ok(None);
        };
        let amounts = if sign < 0 { amounts.negated() } else { amounts };
        exits.returned.leak.absorb(&roll.leak, &states.mass());

        for ((frame, _), number) in states.rows.iter_mut().zip(numbers) {
            apply(self, frame, Value::Int(-number * sign))?;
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
                apply(self, &mut frame, Value::Int(total * sign))?;
                self.budget.spend(40)?;
                done.push(frame, weight.clone())?;
            }
        }
        Ok(Some(done))
    }

    /// The end of a path through records and lists, or the lazy value at which it stops.
    fn part_at(&mut self, value: &Value, path: &[Step]) -> Option<Value> {
        let part = match (value, path.first()) {
            (Value::Lazy(_), _) | (_, None) => return Some(value.clone()),
            (Value::Record(_), Some(Step::Field(name, _))) => self.machine.held(value, *name),
            (Value::Record(_) | Value::List(_), Some(Step::Index(index, _))) => {
                self.machine.index(value, index)
            }
            _ => return None,
        };
        self.part_at(&part.ok()?, &path[1..])
    }

    /// Spells out the part that an operator is about to work on, and none of the others.
    pub(crate) fn read_part(
        &mut self,
        whole: &Value,
        path: &[Step],
        op: Option<BinaryOp>,
    ) -> Solve<()> {
        if op.is_some()
            && !matches!(whole, Value::Lazy(_))
            && self.pools.is_in(whole)
            && let Some(part @ Value::Lazy(_)) = self.part_at(whole, path)
        {
            return Err(self.pools.demand_all(&[part]));
        }
        Ok(())
    }

    /// The new values of the local that a [`Store`] changes.
    fn stored(&mut self, store: &'p Store, facts: &Facts, frame: &Frame) -> Solve<Outcomes<W>> {
        let parts = self.parts_of(store);
        let indexes = self.operands(&parts[..parts.len() - 1], |solver, index| {
            let index = solver.value(index, frame)?;
            solver.then_concrete(index)
        })?;
        self.product(indexes, |solver, indexes| {
            let (path, target) = (path_of(store, indexes), &frame[store.slot]);
            if let ([Step::Index(place, _)], None) = (&path[..], store.op)
                && let Some(around) = solver.pools.around(target, place)
            {
                let items = solver.value_or_roll(store.value, frame, false)?;
                let items = solver.then_concrete(items)?;
                return solver.then(items, |solver, item| {
                    solver.pools.with_item(target, around, item).map(Outcomes::One)
                });
            }
            solver.read_part(target, &path, store.op)?;
            solver.spell_out_on_fault(std::slice::from_ref(target), |solver| {
                let waits =
                    solver.ask(facts, frame, |machine| machine.store_waits(store, &path))?;
                let value = solver.value_or_roll(store.value, frame, waits)?;
                let replaces = store.op.is_none() && path.len() == 1;
                let value = if replaces { value } else { solver.then_concrete(value)? };
                solver.then(value, |solver, value| {
                    solver.holding(&mut [value, target.clone()], &mut |solver, values| {
                        solver.check_fit(&values[0], target, replaces)?;
                        solver.pools.note_nesting(&values[..1]);
                        let value = values[0].clone();
                        solver.store_in(store, facts, frame, &path, value).map(Outcomes::One)
                    })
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
        self.budget.spend(10 + 3 * cells_of(&frame[store.slot]))?;
        in_frame(self.machine, facts, frame, |machine| {
            machine.store(store, path, value)?;
            Ok(machine.local(store.slot).clone())
        })
    }
}

pub(crate) fn path_of(store: &Store, indexes: &[Value]) -> Vec<Step> {
    let mut indexes = indexes.iter();
    let step = |access: &Access| match access {
        Access::Field(name, span) => Step::Field(*name, *span),
        Access::Index(index) => {
            Step::Index(indexes.next().cloned().unwrap_or_default(), index.span)
        }
    };
    store.path.iter().map(step).collect()
}
