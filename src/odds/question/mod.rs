//! A whole question: its rolled top-level `let`s, and starting again when a wager is lost.

pub(crate) mod answer;
pub(crate) mod blame;
pub(crate) mod budget;
pub(crate) mod crowds;
pub(crate) mod faults;
pub(crate) mod replay;

use crate::diagnostic::Stop;
use crate::eval::{GlobalState, WorldKey};
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::statements::Want;
use crate::odds::states::{Exits, Frame, States};
use crate::odds::weights::tally::Odds;
use crate::odds::weights::weight::Weight;
use crate::program::{ExprKind, GlobalId, GlobalValue};
use crate::value::{Roll, Value};

impl<W: Weight> Solver<'_, '_, W> {
    /// `is_script` makes the top-level `let`s part of each outcome.
    pub(crate) fn solve(&mut self, roll: &Roll, is_script: bool) -> Solve<Odds<W>> {
        let globals = if is_script { self.globals_of(roll) } else { Vec::new() };
        loop {
            let result = self.solve_given(roll, &globals);
            if globals.is_empty() {
                self.memo.forget_where(|value| self.pools.is_in(value));
            } else {
                self.memo.forget();
            }
            match result {
                Err(Halt::Restart) => self.crowd = None,
                Err(Halt::Fault(fault)) if !fault.has_a_path() => {
                    return Err(self.blame_the_crowd(fault).into());
                }
                // The evaluator may have met a card of which only the class is known.
                Err(_) if self.pools.stop_merging() => {}
                result => return result,
            }
        }
    }

    fn globals_of(&self, roll: &Roll) -> Vec<GlobalId> {
        let (Roll::Code(script), mut globals) = (roll, Vec::new()) else { return Vec::new() };
        let mut waiting = vec![&self.program[script.code].body];
        while let Some(expr) = waiting.pop() {
            match &expr.kind {
                ExprKind::Define(id) => globals.push(*id),
                ExprKind::Block(statements) => waiting.extend(statements.iter().rev()),
                _ => {}
            }
        }
        globals
    }

    /// Solves the Roll once for each outcome of those globals that roll.
    fn solve_given(&mut self, roll: &Roll, globals: &[GlobalId]) -> Solve<Odds<W>> {
        self.guard_stack()?;
        for &id in globals {
            if let Some((id, values)) = self.first_to_roll(id, &mut Vec::new())? {
                return self.solve_for_each(roll, globals, id, values);
            }
        }
        let got = self.roll(roll).and_then(|got| self.then_concrete(got));
        match got {
            Err(Halt::Undecided | Halt::Global(_)) if !self.lazy_globals.is_empty() => {
                Err(self.spell_out_globals())
            }
            got => got.map(Outcomes::odds),
        }
    }

    pub(crate) fn then_concrete(&mut self, got: Outcomes<W>) -> Solve<Outcomes<W>> {
        if self.pools.is_in_any(&got) {
            self.then(got, |solver, value| solver.concrete(&value))
        } else {
            Ok(got)
        }
    }

    fn spell_out_globals(&mut self) -> Halt {
        let values: Vec<Value> = self.lazy_globals.values().cloned().collect();
        self.pools.demand_all(&values)
    }

    /// The outcomes of a global, or of one that it needs first. `None` if it does not roll, or if
    /// it fails: that is for its own line to report, which a `given` may keep from being reached.
    fn first_to_roll(
        &mut self,
        id: GlobalId,
        needed_by: &mut Vec<GlobalId>,
    ) -> Solve<Option<(GlobalId, Odds<W>)>> {
        if self.lazy_globals.contains_key(&id) || needed_by.contains(&id) {
            return Ok(None);
        }
        match self.machine.global(id) {
            Err(Stop::Signal) => drop(self.machine.take_signal()),
            Err(Stop::Fault(fault)) if fault.is_interrupt() => return Err(fault.into()),
            _ => return Ok(None),
        }
        let global = &self.program[id];
        let got = match global.value {
            GlobalValue::Code(_) if global.must_be_plain => return Ok(None),
            GlobalValue::Code(code) => {
                let outer = self.machine.world();
                self.machine.set_world(WorldKey::of(self.program.home_world));
                self.machine.globals[id.0] = GlobalState::Computing;
                let got = self.call(code, &vec![Value::Unset; self.program[code].frame_size]);
                self.machine.globals[id.0] = GlobalState::Unknown;
                self.machine.set_world(outer);
                got
            }
            GlobalValue::Part(whole, _) if !self.lazy_globals.contains_key(&whole) => {
                Err(Halt::Global(whole))
            }
            _ => Err(Halt::Undecided),
        };
        match got {
            Ok(got) => Ok(Some((id, got.odds()))),
            Err(Halt::Global(other)) => {
                needed_by.push(id);
                self.first_to_roll(other, needed_by)
            }
            Err(Halt::Fault(fault)) if fault.has_a_path() => Ok(None),
            Err(Halt::Undecided) if !self.lazy_globals.is_empty() => Err(self.spell_out_globals()),
            Err(halt) => Err(halt),
        }
    }

    fn solve_for_each(
        &mut self,
        roll: &Roll,
        globals: &[GlobalId],
        id: GlobalId,
        values: Odds<W>,
    ) -> Solve<Odds<W>> {
        let (before, mut exits) = (self.machine.globals.clone(), Exits::default());
        exits.returned.leak = values.leak.clone();
        let solve = |solver: &mut Self, frame: &Frame| {
            solver.budget.spend(200 + before.len())?;
            solver.memo.forget();
            solver.pools.forget_functions();
            let value = frame[0].clone();
            if solver.pools.is_in(&value) {
                solver.lazy_globals.insert(id, value);
            } else {
                solver.machine.globals[id.0] = GlobalState::Known { value, rolled: true };
            }
            let odds = solver.beneath_global(frame, |solver| solver.solve_given(roll, globals));
            solver.lazy_globals.remove(&id);
            solver.machine.globals.clone_from(&before);
            odds.map(Outcomes::Many)
        };
        for (value, weight) in &values.outcomes {
            let mut frame = vec![value.clone()];
            self.pools.hold(&mut frame, 0)?;
            let states = States::of(vec![(frame, weight.clone())]);
            self.for_each_value(states, Want::Result, &mut exits, solve)?;
        }
        Ok(exits.returned.finish())
    }
}
