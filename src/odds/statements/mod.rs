//! Carries a weighted set of frames through statements.

pub(crate) mod assignments;
pub(crate) mod branches;
pub(crate) mod effects;
pub(crate) mod for_loops;
mod recurring;
pub(crate) mod stores;
pub(crate) mod while_loops;

use crate::odds::analysis::facts::Facts;
use crate::odds::analysis::tree::{as_call_for_each, children};
use crate::odds::expressions::values::is_strict;
use crate::odds::pools::Waiting;
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Ending, Exit, Outcomes, Solver};
use crate::odds::states::{Exits, Frame, States};
use crate::odds::weights::weight::Weight;
use crate::program::{Expr, ExprKind, Slot};
use crate::value::Value;

/// What becomes of a statement's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Want {
    Nothing,
    /// It is pushed on the frame.
    Value,
    /// It is the result of the call, so the state goes no further.
    Result,
}

/// A statement in its place. The `operands` last values of each frame are inputs that it takes off.
#[derive(Clone, Copy)]
pub(crate) struct Statement<'a, 'p> {
    pub expr: &'p Expr,
    pub facts: &'a Facts,
    pub operands: usize,
    pub want: Want,
}

/// A state, and what an expression gives in it.
struct Solved<W> {
    frame: Frame,
    weight: W,
    got: Outcomes<W>,
    /// How many states are still to be solved, this one included.
    rows_left: usize,
    /// Something has been revealed for it.
    is_retry: bool,
}

impl<'p, W: Weight> Solver<'_, 'p, W> {
    /// The states that reach the end of `expr`, without the locals that are no longer needed.
    pub(crate) fn run(
        &mut self,
        expr: &'p Expr,
        mut states: States<W>,
        want: Want,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        if states.is_empty() || want == Want::Nothing && matches!(expr.kind, ExprKind::None) {
            return Ok(states);
        }
        self.guard_stack()?;
        let facts = self.analysis.of(expr);
        self.budget.spend(states.len() * states.cost())?;
        let (is_block, before) = (matches!(expr.kind, ExprKind::Block(_)), states.len());
        if !is_block {
            states = self.share_copies(&facts, states, exits)?;
            self.note_growth(expr, &facts, before, &states);
        }
        let (mut done, mut rest) = (States::default(), States::default());
        if facts.rolls.get() {
            rest = states;
        } else {
            done.rows.reserve(states.len());
            for (frame, weight) in states.rows {
                let ending = if self.is_plain(&facts, &frame) {
                    self.try_plainly(expr, &facts, &frame)?
                } else {
                    None
                };
                match ending {
                    Some(ending) => end(&facts, frame, weight, ending, want, exits, &mut done)?,
                    None => rest.rows.push((frame, weight)),
                }
            }
        }
        let has_changed = !rest.is_empty() || !facts.outputs.is_empty() || !facts.dead.is_empty();
        // The statements of a block see to their own lists, unless it ran in one go.
        let in_one_go = if is_block { done.len() } else { usize::MAX };
        if !rest.is_empty() {
            use ExprKind::*;
            let statement = Statement { expr, facts: &facts, operands: 0, want };
            let ends = match expr.kind {
                Block(_) => self.run_directly(statement, rest, exits),
                _ if self.goes_in_steps(expr, &facts, &rest) => {
                    self.run_directly(statement, rest, exits)
                }
                _ if facts.is_pure() => self.for_each_value(rest, want, exits, |solver, frame| {
                    solver.value_with(expr, &facts, frame)
                }),
                Update(..) | Assign(..) if self.may_carry_unseen(&rest) => {
                    self.run_directly(statement, rest, exits)
                }
                If(..) | Match(_) | While(_) | Update(..) => {
                    self.run_remembered(statement, rest, exits)
                }
                Assign(..) if !facts.adds.is_empty() => self.run_remembered(statement, rest, exits),
                _ => self.run_directly(statement, rest, exits),
            };
            done.append(ends.map_err(|halt| halt.at(expr.span))?)?;
        }
        for &slot in facts.outputs.iter().filter(|&&slot| facts.unordered.has(slot)) {
            for (frame, _) in done.rows.iter_mut().take(in_one_go) {
                self.pools.forget_order(&mut frame[slot])?;
            }
        }
        if has_changed {
            self.drop_slots(&mut done, facts.dead.iter().copied())?;
        }
        self.note_growth(expr, &facts, before, &done);
        Ok(done)
    }

    /// Whether an expression is better run part by part in the frames that hold its lists: the
    /// states can then merge in between, and the last copy of a list can be handed to a call.
    #[inline]
    pub(crate) fn goes_in_steps(&self, expr: &Expr, facts: &Facts, states: &States<W>) -> bool {
        (facts.is_compound
            || facts.usage.makes_lists && (is_strict(expr) || self.is_strict_method(expr)))
            && self.pools.are_held_in(&facts.inputs, states)
            || self.pools.are_turned_over() && self.reads_on_both_sides(expr, states)
    }

    /// Whether one held list is read on both sides of some operator in a chain of them.
    fn reads_on_both_sides(&self, expr: &Expr, states: &States<W>) -> bool {
        let ExprKind::Binary(_, sides) = &expr.kind else { return false };
        let [left, right] = [0, 1].map(|side| self.analysis.of(&sides[side]));
        let is_shared =
            |&slot: &Slot| right.inputs.contains(&slot) && self.pools.are_held_in(&[slot], states);
        left.inputs.iter().any(is_shared)
            || sides.iter().any(|side| self.reads_on_both_sides(side, states))
    }

    pub(crate) fn drop_slots(
        &mut self,
        states: &mut States<W>,
        slots: impl Iterator<Item = Slot> + Clone,
    ) -> Solve<()> {
        states.edit(|frame| {
            slots.clone().for_each(|slot| std::mem::take(&mut frame[slot]).discard())
        });
        self.budget.spend(states.len() * 4)?;
        states.merge()
    }

    /// Gives `take` what `solve` gives for each state. A state for which it needs more of a held
    /// list is split by that, and tried again.
    #[inline]
    fn solve_each(
        &mut self,
        mut states: States<W>,
        may_forget: bool,
        exits: &mut Exits<W>,
        mut solve: impl FnMut(&mut Self, &Frame) -> Solve<Outcomes<W>>,
        mut take: impl FnMut(&mut Self, &mut Exits<W>, Solved<W>) -> Solve<()>,
    ) -> Solve<()> {
        let (mut waiting, mut is_retry) = (Waiting::default(), false);
        loop {
            let count = states.len();
            for ((frame, weight), rows_left) in states.rows.into_iter().zip((1..=count).rev()) {
                match solve(self, &frame) {
                    Ok(got) => {
                        take(self, exits, Solved { frame, weight, got, rows_left, is_retry })?
                    }
                    Err(Halt::Reveal(demand)) if self.pools.serves(&demand) => {
                        waiting.entry(demand).or_default().push((frame, weight))
                    }
                    Err(halt) => return Err(halt),
                }
            }
            if waiting.is_empty() {
                return Ok(());
            }
            (states, is_retry) = (self.reveal(&mut waiting, may_forget, exits)?, true);
        }
    }

    /// Splits each state by the outcomes that `solve` gives for it.
    pub(crate) fn split_each(
        &mut self,
        states: States<W>,
        exits: &mut Exits<W>,
        solve: impl FnMut(&mut Self, &Frame) -> Solve<Outcomes<W>>,
        mut place: impl FnMut(&mut Frame, Value),
    ) -> Solve<States<W>> {
        let mut next = States::default();
        self.solve_each(states, true, exits, solve, |solver, exits, solved| {
            let Solved { frame, weight, got, rows_left, is_retry } = solved;
            let mut go_on = |solver: &mut Self, mut frame, value, weight| {
                place(&mut frame, value);
                if is_retry {
                    solver.pools.end_statement(&mut frame)?;
                }
                next.push(frame, weight)
            };
            let odds = match got {
                Outcomes::One(value) => return go_on(solver, frame, value, weight),
                Outcomes::Many(odds) => odds,
            };
            let work = odds.outcomes.len() * (20 + weight.cost());
            solver.budget.expect(work as f64 * rows_left as f64 / 4.0)?;
            solver.budget.spend(work)?;
            exits.returned.leak.absorb(&odds.leak, &weight);
            odds.outcomes.iter().try_for_each(|(value, own)| {
                let mut copy = Vec::with_capacity(frame.len() + 1);
                copy.extend_from_slice(&frame);
                go_on(solver, copy, value.clone(), weight.times(own))
            })
        })?;
        Ok(next)
    }

    pub(crate) fn for_each_value(
        &mut self,
        states: States<W>,
        want: Want,
        exits: &mut Exits<W>,
        solve: impl FnMut(&mut Self, &Frame) -> Solve<Outcomes<W>>,
    ) -> Solve<States<W>> {
        if want == Want::Value {
            return self.split_each(states, exits, solve, Frame::push);
        }
        let mut next = States::default();
        self.solve_each(states, want != Want::Result, exits, solve, |solver, exits, solved| {
            let Solved { frame, weight, got, .. } = solved;
            match (got, want) {
                (got, Want::Result) => {
                    solver.budget.spend(got.len() * (1 + weight.cost()))?;
                    got.add_to(&mut exits.returned, weight)?;
                }
                (Outcomes::One(_), _) => next.rows.push((frame, weight)),
                (Outcomes::Many(odds), _) => {
                    exits.returned.leak.absorb(&odds.leak, &weight);
                    next.rows.extend(
                        (!odds.outcomes.is_empty()).then(|| (frame, weight.times(&odds.mass()))),
                    );
                }
            }
            Ok(())
        })?;
        Ok(next)
    }

    /// Takes the states through the parts of `expr`.
    pub(crate) fn run_directly(
        &mut self,
        statement: Statement<'_, 'p>,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let Statement { expr, facts, want, .. } = statement;
        let give = |solver: &mut Self, states, exits: &mut Exits<W>, value: Value| {
            solver.for_each_value(states, want, exits, |_, _| Ok(Outcomes::One(value.clone())))
        };
        match &expr.kind {
            ExprKind::Block(statements) => match statements.split_last() {
                Some((last, before)) => {
                    let states = before.iter().try_fold(states, |states, statement| {
                        self.run(statement, states, Want::Nothing, exits)
                    })?;
                    self.run(last, states, want, exits)
                }
                None => give(self, states, exits, Value::None),
            },
            ExprKind::If(branches, otherwise) => {
                let (mut done, mut rest) = (States::default(), states);
                for [condition, branch] in branches {
                    let (yes, no) = self.test(condition, rest, exits)?;
                    done.append(self.run_branch(facts, branch, yes, want, exits)?)?;
                    rest = no;
                }
                done.append(self.run_branch(facts, otherwise, rest, want, exits)?)?;
                Ok(done)
            }
            ExprKind::Match(lookup) => self.run_match(lookup, statement, states, exits),
            ExprKind::And(_) | ExprKind::Or(_) => {
                let (yes, no) = self.test_both(expr, states, exits)?;
                let mut done = give(self, yes, exits, Value::True)?;
                done.append(give(self, no, exits, Value::False)?)?;
                Ok(done)
            }
            ExprKind::Return(value) => self.run(value, states, Want::Result, exits),
            ExprKind::Within(parts) => self.run_within(parts, states, want, exits),
            _ if is_strict(expr) || self.is_strict_method(expr) => {
                self.run_strict(statement, states, exits)
            }
            _ => match self
                .run_statement(expr, facts, states, exits)
                .map_err(|halt| halt.at(expr.span))?
            {
                Ok(done) if want == Want::Nothing => Ok(done),
                Ok(done) => give(self, done, exits, Value::None),
                Err(states) => self.run_by_replay(statement, states, exits),
            },
        }
    }

    /// Runs a statement that gives `none`, or hands the states back if there is no shortcut for it.
    fn run_statement(
        &mut self,
        expr: &'p Expr,
        facts: &Facts,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<Result<States<W>, States<W>>> {
        let has_pure_parts = |solver: &Self| {
            children(solver.program, expr).iter().all(|part| solver.analysis.of(part).is_pure())
        };
        Ok(Ok(match &expr.kind {
            ExprKind::Assign(slot, value) => self.run_assign(*slot, value, facts, states, exits)?,
            ExprKind::Update(slot, op, value) => {
                self.run_update(*slot, *op, value, states, exits)?
            }
            ExprKind::Default(slot, value) => {
                let (mut unset, mut given) = (States::default(), States::default());
                (unset.rows, given.rows) = states
                    .rows
                    .into_iter()
                    .partition(|(frame, _)| matches!(frame[*slot], Value::Unset));
                given.append(self.run_assign(*slot, value, facts, unset, exits)?)?;
                given
            }
            ExprKind::Unpack(pattern, value) => {
                let states = self.run(value, states, Want::Value, exits)?;
                self.unpack(pattern, states, exits)?
            }
            ExprKind::Store(store) if has_pure_parts(self) => {
                self.run_store(store, facts, states, exits)?
            }
            ExprKind::For(..) => self.run_for(expr, facts, states, exits)?,
            ExprKind::While(parts) if !self.analysis.of(&parts[0]).jumps => {
                self.run_while(parts, facts, states, exits)?
            }
            ExprKind::Given(condition) => {
                self.machine.allow_given()?;
                let (yes, no) = self.test(condition, states, exits)?;
                exits.returned.leak.gone.add(&no.mass());
                yes
            }
            ExprKind::Assert(parts) if has_pure_parts(self) => {
                let before = States::of(states.rows.clone());
                let mut aside = Exits::default();
                let (yes, no) = self.test(&parts[0], states, &mut aside)?;
                if !no.is_empty() {
                    return Ok(Err(before));
                }
                exits.returned.leak.absorb(&aside.returned.leak, &W::one());
                yes
            }
            _ => return Ok(Err(states)),
        }))
    }

    /// For operands that assign, jump or share lazy lists, and so are not independent.
    fn run_strict(
        &mut self,
        Statement { expr, facts, want, .. }: Statement<'_, 'p>,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let parts = children(self.program, expr);
        let count = parts.len();
        let mut states = parts
            .iter()
            .try_fold(states, |states, part| self.run(part, states, Want::Value, exits))?;
        if matches!(expr.kind, ExprKind::Binary(..) | ExprKind::Builtin(..) | ExprKind::Apply(_)) {
            states
                .rows
                .iter_mut()
                .try_for_each(|(frame, _)| self.pools.hold_operands(frame, count))?;
        }
        let mut done = States::default();
        if let Some((builtin, _)) = as_call_for_each(self.program, expr) {
            let mut in_turns = States::default();
            for (frame, weight) in std::mem::take(&mut states.rows) {
                let needs_turns = self.needs_turns(facts.id, builtin, &frame[frame.len() - 2..])?;
                if needs_turns { &mut in_turns } else { &mut states }.rows.push((frame, weight));
            }
            let ends = self
                .call_in_turns(facts.id, builtin, in_turns, exits)
                .map_err(|halt| halt.at(expr.span))?;
            done = self.for_each_value(ends, want, exits, |_, frame| {
                Ok(Outcomes::One(frame[frame.len() - 1].clone()))
            })?;
        }
        done.append(self.for_each_value(states, want, exits, |solver, frame| {
            let operands =
                frame[frame.len() - count..].iter().cloned().map(Outcomes::One).collect();
            solver.combine(expr, facts, operands).map_err(|halt| halt.at(expr.span))
        })?)?;
        let result = usize::from(want == Want::Value);
        done.edit(|frame| drop(frame.drain(frame.len() - result - count..frame.len() - result)));
        Ok(done)
    }

    fn run_by_replay(
        &mut self,
        Statement { expr, facts, want, .. }: Statement<'_, 'p>,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let states = self.spell_out_slots(&facts.inputs, states, exits)?;
        let mut done = States::default();
        for (frame, weight) in states.rows {
            let (endings, leak) = self.replay_in(expr, facts, &frame)?;
            exits.returned.leak.absorb(&leak, &weight);
            for (ending, own) in endings {
                end(facts, frame.clone(), weight.times(&own), ending, want, exits, &mut done)?;
            }
        }
        Ok(done)
    }
}

pub(crate) fn replace_result(frame: &mut Frame, value: Value) {
    frame.pop();
    frame.push(value);
}

/// Sends a state on from one ending of a statement.
fn end<W: Weight>(
    facts: &Facts,
    mut frame: Frame,
    weight: W,
    (exit, values): Ending,
    want: Want,
    exits: &mut Exits<W>,
    done: &mut States<W>,
) -> Solve<()> {
    let mut values = values.0.into_iter();
    facts.outputs.iter().zip(&mut values).for_each(|(&slot, value)| frame[slot] = value);
    let value = values.next().unwrap_or_default();
    match (exit, want) {
        (Exit::Return, _) | (Exit::Normal, Want::Result) => {
            Outcomes::One(value).add_to(&mut exits.returned, weight)
        }
        _ => {
            frame.extend((exit == Exit::Normal && want == Want::Value).then_some(value));
            exits.by(exit, done).push(frame, weight)
        }
    }
}
