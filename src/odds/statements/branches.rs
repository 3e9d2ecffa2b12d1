//! Statements that send states different ways: conditions, `match` and `within`.

use crate::odds::analysis::facts::Facts;
use crate::odds::analysis::tree::children;
use crate::odds::question::faults::Solve;
use crate::odds::solver::Solver;
use crate::odds::statements::{Statement, Want, replace_result};
use crate::odds::states::{Exits, Frame, States};
use crate::odds::weights::weight::Weight;
use crate::program::{Expr, ExprKind, Match};
use crate::value::Value;

impl<'p, W: Weight> Solver<'_, 'p, W> {
    /// Splits states into those where a condition is true and those where it is false.
    pub(crate) fn test(
        &mut self,
        condition: &'p Expr,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<(States<W>, States<W>)> {
        let (mut yes, mut no) = (States::default(), States::default());
        let facts = self.analysis.of(condition);
        let states = self.share_copies(&facts, states, exits)?;
        let states = if facts.is_pure() && !self.goes_in_steps(condition, &facts, &states) {
            self.split_each(
                states,
                exits,
                |solver, frame| solver.value_with(condition, &facts, frame),
                Frame::push,
            )?
        } else {
            self.run(condition, states, Want::Value, exits)?
        };
        for (mut frame, weight) in states.rows {
            let truth = self
                .machine
                .truth(&frame.pop().unwrap_or_default())
                .map_err(|fault| fault.at(condition.span))?;
            if truth { &mut yes } else { &mut no }.rows.push((frame, weight));
        }
        Ok((yes, no))
    }

    pub(crate) fn test_both(
        &mut self,
        expr: &'p Expr,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<(States<W>, States<W>)> {
        let sides = children(self.program, expr);
        let (mut yes, mut no) = self.test(sides[0], states, exits)?;
        let open = if matches!(expr.kind, ExprKind::And(_)) { &mut yes } else { &mut no };
        let (also_yes, also_no) = self.test(sides[1], std::mem::take(open), exits)?;
        yes.append(also_yes)?;
        no.append(also_no)?;
        Ok((yes, no))
    }

    /// Runs one branch of a choice, for which the locals that only the others need are dropped.
    pub(crate) fn run_branch(
        &mut self,
        choice: &Facts,
        branch: &'p Expr,
        mut states: States<W>,
        want: Want,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        if states.len() > 1 {
            let facts = self.analysis.of(branch);
            self.drop_slots(
                &mut states,
                choice.dead.iter().copied().filter(|&slot| !facts.live_before.has(slot)),
            )?;
        }
        self.run(branch, states, want, exits)
    }

    pub(crate) fn run_match(
        &mut self,
        lookup: &'p Match,
        Statement { facts, want, .. }: Statement<'_, 'p>,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let mut rows = std::collections::BTreeMap::<usize, States<W>>::new();
        let mut states = self.run(&lookup.subject, states, Want::Value, exits)?;
        for subject in states.rows.iter_mut().filter_map(|(frame, _)| frame.last_mut()) {
            if matches!(subject, Value::Lazy(_)) {
                let row = |value: &Value| {
                    Some(Value::Int(self.machine.choose_row(lookup, value).ok()? as i64))
                };
                *subject = self.pools.example_by(subject, row)?;
            }
        }
        for (mut frame, weight) in self.concrete_results(states, exits)?.rows {
            let row = self.machine.choose_row(lookup, &frame.pop().unwrap_or_default())?;
            rows.entry(row).or_default().rows.push((frame, weight));
        }
        let mut done = States::default();
        for (row, states) in rows {
            done.append(self.run_branch(facts, &lookup.rows[row].value, states, want, exits)?)?;
        }
        Ok(done)
    }

    /// Spells out any pool in the last value of each frame.
    fn concrete_results(&mut self, states: States<W>, exits: &mut Exits<W>) -> Solve<States<W>> {
        if !states
            .rows
            .iter()
            .any(|(frame, _)| frame.last().is_some_and(|last| self.pools.is_in(last)))
        {
            return Ok(states);
        }
        self.split_each(
            states,
            exits,
            |solver, frame| solver.concrete(frame.last().unwrap_or(&Value::None)),
            replace_result,
        )
    }

    pub(crate) fn run_within(
        &mut self,
        [name, body]: &'p [Expr; 2],
        states: States<W>,
        want: Want,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let (mut done, outer) = (States::default(), self.machine.world());
        for (world, states) in self.run(name, states, Want::Value, exits)?.split_by_result() {
            let world = self.machine.world_named(&world).map_err(|fault| fault.at(name.span))?;
            self.machine.set_world(world);
            let result = self.run(body, states, want, exits);
            self.machine.set_world(outer);
            done.append(result?)?;
        }
        Ok(done)
    }
}
