//! What the expressions that evaluate all their parts then do with the values.

use std::cmp::Ordering;

use smallvec::{SmallVec, smallvec};

use crate::diagnostic::error;
use crate::dice::Term;
use crate::eval::keyed_record;
use crate::number::Number;
use crate::odds::analysis::facts::Facts;
use crate::odds::expressions::values::Operands;
use crate::odds::question::budget::threshold;
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::weights::arithmetic;
use crate::odds::weights::tally::Tally;
use crate::odds::weights::weight::Weight;
use crate::program::{Builtin, DiceTerm, Expr, ExprKind};
use crate::syntax::ast::BinaryOp;
use crate::value::Value;

/// A list or a record of rolls with more outcomes than this stays lazy.
const MOST_LISTED: f64 = threshold(500) as f64;

impl<'p, W: Weight> Solver<'_, 'p, W> {
    /// The outcomes of a strict expression, from those of its independent parts.
    pub(crate) fn combine(
        &mut self,
        expr: &'p Expr,
        facts: &Facts,
        mut operands: Operands<W>,
    ) -> Solve<Outcomes<W>> {
        let combinations: f64 = operands.iter().map(|operand| operand.len() as f64).product();
        match &expr.kind {
            _ if combinations == 0.0 => self.product(operands, |_, _| Err(Halt::Undecided)),
            ExprKind::Binary(op, _) => self.binary(*op, operands),
            ExprKind::List(_) if combinations > MOST_LISTED || operands.len() == 1 => {
                self.list_of(operands.into_iter().map(|item| (item, 1)).collect())
            }
            ExprKind::List(_) => self.gather(operands, |_, items| Ok(Value::list(items.to_vec())?)),
            ExprKind::Record(shape, _) => {
                if combinations > MOST_LISTED
                    && operands.iter().filter(|got| got.len() > 1).count() > 1
                {
                    let unread = |(field, got)| self.pools.leave_unread(facts.id, field, got);
                    operands = operands.into_iter().enumerate().map(unread).collect();
                }
                self.gather(operands, |solver, values| {
                    Ok(solver.machine.record(*shape, values.to_vec())?)
                })
            }
            ExprKind::KeyedRecord(_) => self.gather(operands, |_, parts| Ok(keyed_record(parts)?)),
            ExprKind::Builtin(builtin @ (Builtin::Max | Builtin::Min), args)
                if operands.len() > 1
                    && args.last().is_some_and(|&(slot, _)| slot < args.len())
                    && combinations > 16.0
                    && operands.iter().all(arithmetic::is_whole) =>
            {
                let best =
                    if *builtin == Builtin::Max { Ordering::Greater } else { Ordering::Less };
                let first = operands.remove(0).odds();
                Ok(Outcomes::of(
                    operands
                        .into_iter()
                        .fold(first, |a, b| arithmetic::best_of(&a, &b.odds(), best)),
                ))
            }
            ExprKind::Call(code, args) if combinations > 1.0 => {
                let operands = operands
                    .into_iter()
                    .zip(args)
                    .map(|(got, (slot, arg))| self.pass_unseen(*code, *slot, Some(arg), got))
                    .collect();
                self.product(operands, |solver, values| solver.operation(expr, facts, values))
            }
            _ => self.product(operands, |solver, values| solver.operation(expr, facts, values)),
        }
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, operands: Operands<W>) -> Solve<Outcomes<W>> {
        let shortcut = match &operands[..] {
            [Outcomes::Many(left), Outcomes::Many(right)] => {
                arithmetic::shortcut(op, left, right, &mut self.budget)?
            }
            [Outcomes::Many(roll), Outcomes::One(Value::Int(n))] => {
                arithmetic::with_number(op, roll, |own| (own, *n))
            }
            [Outcomes::One(Value::Int(n)), Outcomes::Many(roll)] => {
                arithmetic::with_number(op, roll, |own| (*n, own))
            }
            _ => None,
        };
        if let Some(odds) = shortcut {
            let cost = odds.outcomes.first().map_or(1, |(_, weight)| weight.cost());
            self.budget.spend(operands.iter().map(Outcomes::len).sum::<usize>() * cost)?;
            return Ok(Outcomes::of(odds));
        }
        self.product(operands, |solver, sides| {
            if sides.iter().any(|side| solver.pools.is_in(side)) {
                return solver.binary_on_pools(op, sides);
            }
            let (left, right) = (std::mem::take(&mut sides[0]), std::mem::take(&mut sides[1]));
            Ok(Outcomes::One(solver.machine.binary(op, left, right)?))
        })
    }

    fn operation(
        &mut self,
        expr: &'p Expr,
        facts: &Facts,
        values: &mut [Value],
    ) -> Solve<Outcomes<W>> {
        match &expr.kind {
            ExprKind::Call(code, args) => {
                let mut frame = vec![Value::Unset; self.program[*code].frame_size];
                args.iter()
                    .zip(values)
                    .for_each(|((slot, _), value)| frame[*slot] = std::mem::take(value));
                self.call_from(facts, *code, &frame).map_err(|halt| halt.through(expr.span))
            }
            ExprKind::Builtin(builtin, args) => {
                let count = builtin.slot_count(args.last().map(|&(slot, _)| slot));
                let mut bound: SmallVec<[Value; 4]> = smallvec![Value::Unset; count];
                args.iter()
                    .zip(values)
                    .for_each(|((slot, _), value)| bound[*slot] = std::mem::take(value));
                let got = self
                    .builtin(facts.id, *builtin, &mut bound)
                    .map_err(|halt| halt.through(expr.span))?;
                if matches!(builtin, Builtin::Repeat | Builtin::Draw | Builtin::Shuffle) {
                    self.pools.note_place(&got, expr.span);
                }
                Ok(got)
            }
            ExprKind::Apply(apply) => {
                self.strict_method(apply, facts, values).map_err(|halt| halt.through(expr.span))
            }
            ExprKind::Reroll(_) => self.reroll(std::mem::take(&mut values[0])),
            ExprKind::Field(_, name) => {
                let held = self.pass_lazily(values, |solver, values| {
                    Ok(Outcomes::One(solver.machine.held(&values[0], *name)?))
                });
                held.and_then(|held| self.then(held, Self::reroll))
                    .map_err(|halt| halt.through(expr.span))
            }
            ExprKind::Index(_) => match self.item_of_pool(&values[0], &values[1])? {
                Some(item) => Ok(item),
                None => self.pass_lazily(values, |solver, sides| {
                    solver.operate(|machine| machine.index_at(&sides[0], &sides[1], expr.span))
                }),
            },
            ExprKind::Check(value, expected) => {
                if let Some(sample) = self.pools.stand_in(&values[0])
                    && self
                        .machine
                        .check(sample.clone(), expected, value.span)
                        .is_ok_and(|same| same.is_identical(&sample))
                {
                    return Ok(Outcomes::One(std::mem::take(&mut values[0])));
                }
                self.pass_lazily(values, |solver, values| {
                    Ok(Outcomes::One(solver.machine.check(
                        values[0].clone(),
                        expected,
                        value.span,
                    )?))
                })
            }
            _ => self.on_concrete(values, |solver, values| solver.plain_operation(expr, values)),
        }
    }

    fn plain_operation(&mut self, expr: &'p Expr, values: &mut [Value]) -> Solve<Outcomes<W>> {
        Ok(Outcomes::One(match &expr.kind {
            ExprKind::Dice(term) => {
                return self.term(term, values).and_then(|term| self.total_of(&term));
            }
            ExprKind::Pool(term) => {
                let pool = self.term(term, values).and_then(|term| self.pool_of(&term))?;
                self.pools.note_place(&pool, expr.span);
                return Ok(pool);
            }
            ExprKind::Weighted(weights) => return Ok(weighted((1..).map(Value::Int), weights)),
            ExprKind::Negate(_) => self.machine.negate(std::mem::take(&mut values[0]))?,
            ExprKind::Not(operand) => {
                (!self.machine.truth(&values[0]).map_err(|fault| fault.at(operand.span))?).into()
            }
            ExprKind::Interpolate(pieces) => {
                let mut text = String::new();
                for ((piece, format), value) in pieces.iter().zip(values) {
                    self.machine.write_piece(&mut text, value, *format, piece.span)?;
                }
                Value::text(text)?
            }
            _ => return Err(Halt::Undecided),
        }))
    }

    /// A dice term, from the values of its numbers in order.
    fn term(&self, term: &DiceTerm, values: &[Value]) -> Solve<Term> {
        let mut values = values.iter();
        let mut next = |expr: &Expr| {
            let value = values.next().unwrap_or(&Value::None);
            value.as_number().ok_or_else(|| {
                error(
                    "wrong-type",
                    format!("Dice need a number here, not {}.", self.machine.describe(value)),
                )
                .help("Put a whole number in the brackets, as in `(level)d6`.")
                .at(expr.span)
            })
        };
        let (count, sides) = (next(&term.count)?, term.sides.try_map(&mut next)?);
        let modifiers = term.modifiers.iter().map(|modifier| modifier.try_map(&mut next));
        Ok(Term::new(count, sides, modifiers.collect::<Result<_, _>>()?)?)
    }

    fn binary_on_pools(&mut self, op: BinaryOp, sides: &mut [Value]) -> Solve<Outcomes<W>> {
        if let (BinaryOp::In | BinaryOp::NotIn, [wanted, list]) = (op, &mut *sides) {
            self.ready_to_search(list, wanted)?;
        }
        let again = &mut |solver: &mut Self, sides: &mut [Value]| {
            solver.binary(op, sides.iter().cloned().map(Outcomes::One).collect())
        };
        if let Some(got) = self.on_class(sides, again)? {
            return Ok(got);
        }
        if let Some(got) = self.operator_on_pools(op, &sides[0], &sides[1])? {
            return Ok(got);
        }
        let apply = |solver: &mut Self, sides: &mut [Value]| {
            Ok(Outcomes::One(solver.machine.binary(op, sides[0].clone(), sides[1].clone())?))
        };
        // Joining two lists or two records only moves what they hold.
        if op == BinaryOp::Add {
            self.pass_lazily(sides, apply)
        } else {
            self.on_concrete(sides, apply)
        }
    }
}

/// One of the items, as likely as its weight. No weight is negative, and one is positive.
pub(crate) fn weighted<W: Weight>(
    items: impl Iterator<Item = Value>,
    weights: &[Number],
) -> Outcomes<W> {
    let weights: Vec<W> = weights.iter().map(|&weight| W::of(weight)).collect();
    let (total, mut tally) = (W::sum(&weights), Tally::default());
    for (item, weight) in items.zip(weights).filter(|(_, weight)| !weight.is_zero()) {
        tally.add(item, weight.over(&total));
    }
    Outcomes::of(tally.finish())
}
