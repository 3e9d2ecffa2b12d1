//! The distribution of an expression whose value is all that comes of it.

use smallvec::SmallVec;

use crate::eval::Step;
use crate::odds::analysis::facts::Facts;
use crate::odds::analysis::tree::children;
use crate::odds::question::budget::{crowding, room_for};
use crate::odds::question::faults::{Halt, Solve, too_many_outcomes_unless};
use crate::odds::solver::{Outcomes, Solver, in_frame};
use crate::odds::statements::{Statement, Want};
use crate::odds::states::{Exits, Frame, Key, States};
use crate::odds::weights::tally::{Odds, Tally, joint_leak};
use crate::odds::weights::weight::Weight;
use crate::program::{Change, CodeId, Expr, ExprKind, GlobalId};
use crate::value::Value;

pub(crate) type Operands<W> = SmallVec<[Outcomes<W>; 4]>;

/// Whether an expression evaluates all its children in order, and then works on their values.
pub(crate) fn is_strict(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(
        expr.kind,
        Interpolate(_)
            | List(_)
            | Record(..)
            | KeyedRecord(_)
            | Dice(_)
            | Pool(_)
            | Weighted(_)
            | Reroll(_)
            | Negate(_)
            | Not(_)
            | Binary(..)
            | Field(..)
            | Index(_)
            | Check(..)
            | Call(..)
            | Builtin(..)
    )
}

impl<'p, W: Weight> Solver<'_, 'p, W> {
    /// Any list that the expression copies must have been held by the statement around it.
    pub(crate) fn value(&mut self, expr: &'p Expr, frame: &[Value]) -> Solve<Outcomes<W>> {
        match expr.kind {
            ExprKind::Int(n) => Ok(Outcomes::One(Value::Int(n))),
            ExprKind::Local(slot) | ExprKind::Take(slot) => Ok(self.pools.reveal(&frame[slot])),
            _ => self.value_with(expr, &self.analysis.of(expr), frame),
        }
    }

    pub(crate) fn value_with(
        &mut self,
        expr: &'p Expr,
        facts: &Facts,
        frame: &[Value],
    ) -> Solve<Outcomes<W>> {
        if self.is_plain(facts, frame)
            && let Some((_, mut values)) = self.try_plainly(expr, facts, frame)?
        {
            return Ok(Outcomes::One(values.0.pop().unwrap_or_default()));
        }
        if !facts.is_worth_remembering() {
            return self.work_out(expr, facts, frame);
        }
        let question = self.question(facts, Key::of(frame, &facts.inputs))?;
        let known = self.memo.values.get(&question);
        facts.note_lookup(known.is_some());
        if let Some(known) = known {
            return Ok(known.clone());
        }
        let got = self.work_out(expr, facts, frame)?;
        if let Some(cells) = cells_to_remember(&got) {
            self.memo.reserve(cells + question.2.cells());
            self.memo.values.insert(question, got.clone());
        }
        Ok(got)
    }

    fn work_out(&mut self, expr: &'p Expr, facts: &Facts, frame: &[Value]) -> Solve<Outcomes<W>> {
        self.guard_stack()?;
        self.budget.spend(20)?;
        let parts = children(self.program, expr);
        let has_pure_parts = || parts.iter().all(|part| self.analysis.of(part).is_pure());
        let is_simple = facts.usage.assigns.is_empty() || has_pure_parts();
        match &expr.kind {
            ExprKind::Local(_) | ExprKind::Take(_) => self.value(expr, frame),
            ExprKind::Global(id) | ExprKind::GlobalIfReady(id) => {
                self.global(*id).map(Outcomes::One)
            }
            ExprKind::Define(id) => self.global(*id).map(|_| Outcomes::One(Value::None)),
            ExprKind::Roll(code) => self.capture(*code, frame, true),
            ExprKind::Closure(code) => self.capture(*code, frame, false),
            ExprKind::Apply(apply) if is_simple => self.apply(apply, expr, facts, frame),
            ExprKind::With(object, changes) if is_simple => self.with(object, changes, frame),
            _ if is_simple && is_strict(expr) => {
                let operands = self.operands(parts, |solver, part| solver.value(part, frame))?;
                self.combine(expr, facts, operands)
            }
            _ => self.in_own_frames(facts.inputs.iter().map(|&slot| &frame[slot]), |solver| {
                let mut exits = Exits::default();
                let statement = Statement { expr, facts, operands: 0, want: Want::Result };
                solver.run_directly(
                    statement,
                    States::one(only_inputs(facts, frame)),
                    &mut exits,
                )?;
                solver.release(Outcomes::of(exits.returned.finish()))
            }),
        }
        .map_err(|halt| halt.at(expr.span))
    }

    fn global(&mut self, id: GlobalId) -> Solve<Value> {
        if let Some(value) = self.lazy_globals.get(&id) {
            return Ok(value.clone());
        }
        self.machine.global(id).map_err(|stop| match stop.into() {
            Halt::Undecided => Halt::Global(id),
            fault => fault,
        })
    }

    /// Solves parts in order. After one that has no outcome, the rest are never reached.
    pub(crate) fn operands<T>(
        &mut self,
        parts: impl IntoIterator<Item = T>,
        mut solve: impl FnMut(&mut Self, T) -> Solve<Outcomes<W>>,
    ) -> Solve<Operands<W>> {
        let mut operands = Operands::new();
        for part in parts {
            let is_reached = operands.last().is_none_or(|last| last.len() > 0);
            operands.push(if is_reached {
                solve(self, part)?
            } else {
                Outcomes::Many(Odds::default())
            });
        }
        Ok(operands)
    }

    /// The outcomes of `operation` over every combination of independent operands.
    pub(crate) fn product(
        &mut self,
        operands: Operands<W>,
        mut operation: impl FnMut(&mut Self, &mut [Value]) -> Solve<Outcomes<W>>,
    ) -> Solve<Outcomes<W>> {
        let mut values = SmallVec::<[Value; 4]>::new();
        let mut rolled = SmallVec::<[(usize, Odds<W>); 2]>::new();
        for operand in operands {
            match operand {
                Outcomes::One(value) => values.push(value),
                Outcomes::Many(odds) => {
                    rolled.push((values.len(), odds));
                    values.push(Value::None);
                }
            }
        }
        if rolled.is_empty() {
            return operation(self, &mut values);
        }
        let count: f64 = rolled.iter().map(|(_, odds)| odds.outcomes.len() as f64).product();
        let widest = rolled.iter().map(|(_, odds)| odds.outcomes.len()).max().unwrap_or(0);
        if self.budget.expect(count * 10.0 * crowding(widest) as f64).is_err() {
            let remedy =
                "Give the rolls that meet here fewer results, as by capping one with `min`";
            return Err(too_many_outcomes_unless(remedy).into());
        }
        let mut tally = Tally::default();
        tally.leak = joint_leak(rolled.iter().map(|(_, odds)| &**odds));
        let mut places = SmallVec::<[usize; 4]>::from_elem(0, rolled.len());
        for _ in 0..count as u64 {
            let mut args = values.clone();
            let mut weight: Option<W> = None;
            for ((at, odds), &place) in rolled.iter().zip(&places) {
                let (value, own) = &odds.outcomes[place];
                args[*at] = value.clone();
                weight = Some(weight.map_or_else(|| own.clone(), |weight| weight.times(own)));
            }
            let (got, weight) = (operation(self, &mut args)?, weight.unwrap_or_else(W::one));
            self.budget.spend(9 * crowding(tally.len()) + got.len() * weight.cost())?;
            got.add_to(&mut tally, weight)?;
            for (place, (_, odds)) in places.iter_mut().zip(&rolled).rev() {
                *place = (*place + 1) % odds.outcomes.len();
                if *place > 0 {
                    break;
                }
            }
        }
        Ok(Outcomes::of(tally.finish()))
    }

    /// Like [`Self::product`], for an operation that keeps all its operands in its result.
    pub(crate) fn gather(
        &mut self,
        operands: Operands<W>,
        mut build: impl FnMut(&mut Self, &mut [Value]) -> Solve<Value>,
    ) -> Solve<Outcomes<W>> {
        room_for(
            operands.iter().map(|operand| operand.len() as f64).product(),
            operands.len() + 8,
        )?;
        self.product(operands, |solver, values| {
            solver.holding(values, &mut |solver, values| {
                solver.pools.note_nesting(values);
                build(solver, values).map(Outcomes::One)
            })
        })
    }

    /// The outcomes of `next` for each outcome of `first`.
    pub(crate) fn then(
        &mut self,
        first: Outcomes<W>,
        mut next: impl FnMut(&mut Self, Value) -> Solve<Outcomes<W>>,
    ) -> Solve<Outcomes<W>> {
        match first {
            Outcomes::One(value) => next(self, value),
            many => self.product([many].into_iter().collect(), |solver, values| {
                next(solver, std::mem::take(&mut values[0]))
            }),
        }
    }

    /// Makes a Roll or a closure.
    pub(crate) fn capture(
        &mut self,
        code: CodeId,
        frame: &[Value],
        is_roll: bool,
    ) -> Solve<Outcomes<W>> {
        let captures = &self.program[code].captures;
        let operands = captures.iter().map(|&(slot, _)| self.pools.reveal(&frame[slot])).collect();
        self.gather(operands, |solver, values| {
            let fill = |slots: &mut [Value]| {
                for (&(slot, _), value) in captures.iter().zip(values) {
                    slots[slot] = std::mem::take(value);
                }
            };
            Ok(solver.machine.with_frame(frame.len(), fill, |machine| {
                if is_roll {
                    machine.make_roll(code)
                } else {
                    machine.make_closure(code).map_err(Into::into)
                }
            })?)
        })
    }

    /// An argument or a field's new value: rolled here and now, or kept unrolled.
    pub(crate) fn value_or_roll(
        &mut self,
        code: CodeId,
        frame: &[Value],
        waits: bool,
    ) -> Solve<Outcomes<W>> {
        if waits {
            self.capture(code, frame, true)
        } else {
            self.value(&self.program[code].body, frame)
        }
    }

    fn with(
        &mut self,
        object: &'p Expr,
        changes: &'p [Change],
        frame: &[Value],
    ) -> Solve<Outcomes<W>> {
        let mut targets = self.value(object, frame)?;
        for change in changes {
            targets = self.then(targets, |solver, target| {
                let waits = solver.machine.field_waits(&target, change.field);
                let value = solver.value_or_roll(change.value, frame, waits)?;
                solver.then(value, |solver, value| {
                    solver.holding(&mut [target.clone(), value], &mut |solver, values| {
                        let path = [Step::Field(change.field, change.span)];
                        solver.read_part(&values[0], &path, change.op)?;
                        solver.check_fit(&values[1], &values[0], change.op.is_none())?;
                        solver.move_lazily(values, &mut |solver, values| {
                            let mut changed = values[0].clone();
                            solver.machine.change(&mut changed, change, values[1].clone())?;
                            Ok(Outcomes::One(changed))
                        })
                    })
                })
            })?;
        }
        Ok(targets)
    }

    /// A held list may stay lazy when it replaces a part of a record or a list.
    pub(crate) fn check_fit(&mut self, value: &Value, target: &Value, replaces: bool) -> Solve<()> {
        let fits = replaces && matches!(target, Value::Record(_) | Value::List(_));
        if fits || !self.pools.is_in(value) {
            return Ok(());
        }
        Err(self.pools.demand_all(std::slice::from_ref(value)))
    }

    /// Reads one of the evaluator's answers about the frame.
    pub(crate) fn ask<T>(
        &mut self,
        facts: &Facts,
        frame: &[Value],
        question: impl FnOnce(&mut crate::eval::Machine<'p>) -> crate::diagnostic::Eval<T>,
    ) -> Solve<T> {
        Ok(in_frame(self.machine, facts, frame, question)?)
    }
}

/// `None` for a result that rests on a recursion that is still being solved.
pub(crate) fn cells_to_remember<W: Weight>(got: &Outcomes<W>) -> Option<usize> {
    match got {
        Outcomes::One(value) => Some(crate::odds::states::cells_of(value)),
        Outcomes::Many(odds) => (odds.leak.pending == 0.0).then(|| odds.cells()),
    }
}

/// A frame with nothing but what an expression reads.
pub(crate) fn only_inputs(facts: &Facts, frame: &[Value]) -> Frame {
    let mut own = vec![Value::None; frame.len()];
    facts.inputs.iter().for_each(|&slot| own[slot] = frame[slot].clone());
    own
}
