//! Calls that the explorer steps into, and the choices that they lead to.

use crate::diagnostic::Span;
use crate::eval::{Callee, Passed, too_deep};
use crate::limits::CALL_DEPTH;
use crate::odds::chains::graph::NodeId;
use crate::odds::explorer::atoms::Atom;
use crate::odds::explorer::liveness::Use;
use crate::odds::explorer::operations::Values;
use crate::odds::explorer::routine::{Each, Op, PointId, Register};
use crate::odds::explorer::sites::{Instance, Merging, SiteId};
use crate::odds::explorer::steps::{Here, Step};
use crate::odds::explorer::table::Row;
use crate::odds::explorer::{Event, Explorer};
use crate::odds::expressions::apply::code_of;
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::Frame;
use crate::odds::weights::tally::Leak;
use crate::odds::weights::weight::Weight;
use crate::program::{Builtin, CodeId, ExprKind};
use crate::syntax::ast::BinaryOp;
use crate::value::{Exact, Lazy, Roll, Value};

/// Calls are stepped into for speed only this deep, in case they recur by way of closures.
const DEEPEST_FOR_SPEED: u32 = 24;

/// A frame that waits for a call to return. A callee holds it as one atom.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    /// Where the call is.
    pub site: SiteId,
    /// Where it goes on, and the row of [`super::sites::Site::frames`] that has its registers.
    resume: SiteId,
    pub row: Row,
    into: Option<u32>,
    /// What becomes of the callee's result in the whole game.
    result_use: Use,
    depth: u32,
    /// The frame that waits for this one.
    pub outer: Atom,
}

/// What a call can be followed into.
pub(super) enum Target {
    Code(CodeId, Frame),
    Each(Builtin, Frame),
    /// The options of a `choose`.
    Choice(Value),
}

/// A call that ends a recursive function, which the solver leaves to be made.
pub(super) fn as_call(value: &Value) -> Option<(CodeId, &[Exact])> {
    match value {
        Value::Lazy(lazy) if let Lazy::Call(code, inputs) = &**lazy => Some((*code, inputs)),
        _ => None,
    }
}

impl<'s, 'm, 'p, W: Weight> Explorer<'s, 'm, 'p, W> {
    /// An explorer for a game, with its first node. `None` if the Roll is no code to step into.
    pub fn of_game(
        solver: &'s mut Solver<'m, 'p, W>,
        roll: &Roll,
    ) -> Solve<Option<(Self, NodeId)>> {
        let mut explorer = Explorer::new(solver, true);
        let Some(Target::Code(code, frame)) = explorer.target_of_roll(roll) else {
            return Ok(None);
        };
        let instance = explorer.instance_of_code(code);
        let setting = (instance.routine.setting(), Value::Int(0));
        let values = (0..).map(Register).zip(frame).chain([setting]);
        let first = explorer.move_into(&instance, instance.routine.start, values)?;
        let start = explorer.make(first);
        let start = explorer.walk(start)?;
        Ok(Some((explorer, start)))
    }

    pub(super) fn caller(&self, atom: Atom) -> Option<&Caller> {
        self.callers.get(usize::try_from(atom.as_whole()?).ok()?)
    }

    fn caller_at(&self, site: SiteId) -> Atom {
        let (instance, _) = self.place(site);
        self.atom(instance, instance.routine.caller())
    }

    /// The frames that wait for the one at a site, innermost first.
    pub(super) fn callers_at(&self, at: SiteId) -> impl Iterator<Item = &Caller> {
        std::iter::successors(self.caller(self.caller_at(at)), |it| self.caller(it.outer))
    }

    pub(super) fn use_of_result(&self, caller: Atom) -> Use {
        let outermost = if self.is_game { Use::Times(1) } else { Use::Inspected };
        self.caller(caller).map_or(outermost, |caller| caller.result_use)
    }

    /// Notes the calls that a fault at a site passes through.
    #[cold]
    pub(super) fn through_callers(&self, at: SiteId, halt: Halt) -> Halt {
        let spans = self.callers_at(at).map(|caller| {
            let (instance, point) = self.place(caller.site);
            instance.routine.points[point.0].span
        });
        spans.filter(|span| *span != Span::default()).fold(halt, Halt::through)
    }

    /// An operation that may be a call.
    pub(super) fn operate(&mut self, here: Here<'_, 'p>, values: Values) -> Solve<Step> {
        let (span, chooses) = (here.point.span, self.sites[here.site.index()].chooses);
        if chooses || self.reads_too_much(here) {
            match self.target(here, &values).map_err(|halt| halt.through(span))? {
                Some(target) if chooses || self.is_worth_entering(here, &target) => {
                    return self.enter(here, here.point.exits[0], target, &[]);
                }
                _ => {}
            }
        }
        let got = match here.point.op {
            Op::Invoke(expr, apply) => {
                let (callee, passed) = self.callee_and_arguments(apply, &values)?;
                let facts = self.solver.analysis.of(expr);
                let got = self.solver.invoke(facts.id, Some(&facts), &callee, &passed);
                got.map_err(|halt| halt.through(span))?
            }
            Op::Operate(expr) => {
                let facts = self.solver.analysis.of(expr);
                self.solver.combine(
                    expr,
                    &facts,
                    values.into_iter().map(Outcomes::One).collect(),
                )?
            }
            _ => return Err(Halt::Undecided),
        };
        self.give(here, got, &[])
    }

    fn is_worth_entering(&mut self, here: Here, target: &Target) -> bool {
        let Target::Code(code, _) = *target else { return false };
        let depth = self.caller(self.caller_at(here.site)).map_or(0, |caller| caller.depth);
        depth < DEEPEST_FOR_SPEED
            && self.solver.analysis.of_code(code).rolls.get()
            && !self.solver.analysis.recur_together(code, code)
            && !self.instance_of_code(code).routine.stays_whole.get()
    }

    fn target(&mut self, here: Here<'_, 'p>, values: &[Value]) -> Solve<Option<Target>> {
        let bound = |args: &[(usize, _)], count| {
            let mut frame = vec![Value::Unset; count];
            args.iter().zip(values).for_each(|((slot, _), value)| frame[*slot] = value.clone());
            frame
        };
        let held = match here.point.op {
            Op::Invoke(_, apply) => {
                let (callee, mut passed) = self.callee_and_arguments(apply, values)?;
                return self.target_of_callee(&callee, &mut passed);
            }
            Op::Operate(expr) => match &expr.kind {
                ExprKind::Call(code, args) => {
                    return Ok(Some(Target::Code(
                        *code,
                        bound(args, self.solver.program[*code].frame_size),
                    )));
                }
                ExprKind::Builtin(builtin, args) if !builtin.is_variadic() => {
                    return self.target_of_builtin(*builtin, &bound(args, builtin.params().len()));
                }
                ExprKind::Reroll(_) => values[0].clone(),
                ExprKind::Field(_, name) => self.solver.machine.held(&values[0], *name)?,
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        Ok(if let Value::Roll(roll) = &held { self.target_of_roll(roll) } else { None })
    }

    fn target_of_roll(&self, roll: &Roll) -> Option<Target> {
        let Roll::Code(closure) = roll else { return None };
        let code = &self.solver.program[closure.code];
        let mut frame = vec![Value::Unset; code.frame_size];
        for (&(_, slot), value) in code.captures.iter().zip(&closure.captured) {
            frame[slot] = value.clone();
        }
        Some(Target::Code(closure.code, frame))
    }

    fn target_of_callee(
        &mut self,
        callee: &Callee,
        passed: &mut [Passed],
    ) -> Solve<Option<Target>> {
        match callee {
            Callee::Value(Value::Builtin(index)) => {
                let args = self.solver.machine.bind_builtin(Builtin::ALL[*index], passed)?;
                self.target_of_builtin(Builtin::ALL[*index], &args)
            }
            Callee::Value(callable) if let Some(code) = code_of(callable) => {
                Ok(Some(Target::Code(code, self.solver.machine.frame_for(callable, passed)?)))
            }
            _ => Ok(None),
        }
    }

    fn target_of_builtin(&mut self, builtin: Builtin, args: &[Value]) -> Solve<Option<Target>> {
        use Builtin::*;
        let empty = || Value::from(crate::value::List::default());
        let (items, function, so_far) = match (builtin, args) {
            (Choose, [options]) => {
                self.solver.machine.options(options)?;
                return Ok(Some(Target::Choice(options.clone())));
            }
            (Repeat, [count, roll]) if count.as_int().is_some_and(|count| count >= 0) => {
                let turns =
                    self.solver.machine.binary(BinaryOp::Range, Value::Int(1), count.clone())?;
                (turns, roll, empty())
            }
            (Map | Filter, [items, function]) => (items.clone(), function, empty()),
            (Fold, [items, start, function]) => (items.clone(), function, start.clone()),
            (Count, [items, function]) => (items.clone(), function, Value::Int(0)),
            (Any | All, [items, function]) => (items.clone(), function, (builtin == All).into()),
            (Find, [items, function]) => (items.clone(), function, Value::None),
            _ => return Ok(None),
        };
        let fits = items.as_items().is_some() && (builtin == Repeat || function.is_callable());
        let frame = vec![items, function.clone(), Value::Int(0), so_far, Value::None];
        Ok(fits.then_some(Target::Each(builtin, frame)))
    }

    /// Takes in the result of one call for `map` or its kin, and makes the next.
    pub(super) fn each(
        &mut self,
        here: Here<'_, 'p>,
        builtin: Builtin,
        values: Values,
    ) -> Solve<Step> {
        use Builtin::*;
        let [items, function, Value::Int(done), so_far, last] = &values[..] else {
            return Err(Halt::Undecided);
        };
        let item = |index: i64| items.as_items().and_then(|items| items.get(index as u64));
        let machine = &mut *self.solver.machine;
        let mut add = |more| machine.binary(BinaryOp::Add, so_far.clone(), more);
        let (so_far, is_settled) = match (builtin, item(done - 1), last.as_bool()) {
            (_, None, _) => (so_far.clone(), false),
            (Fold, ..) => (last.clone(), false),
            (Map | Repeat, ..) => (add(Value::list(vec![last.clone()])?)?, false),
            (_, _, None) => {
                return Err(machine.truth(last).map_or_else(Halt::from, |_| Halt::Undecided));
            }
            (Filter, Some(item), Some(true)) => (add(Value::list(vec![item])?)?, false),
            (Count, _, Some(true)) => (add(Value::Int(1))?, false),
            (Find, Some(item), Some(true)) => (item, true),
            (Any, _, Some(true)) | (All, _, Some(false)) => (last.clone(), true),
            _ => (so_far.clone(), false),
        };
        let Some(item) = item(*done).filter(|_| !is_settled) else {
            let result = [(here.instance.routine.result(), so_far)];
            return Ok(Step::Go(self.add_move(here, here.point.exits[1], result)?));
        };
        let args = if builtin == Fold { vec![so_far.clone(), item] } else { vec![item] };
        let kept = if builtin == Fold { Value::None } else { so_far };
        let also = [(Each::DONE, Value::Int(done + 1)), (Each::SO_FAR, kept)];
        let target = match function {
            Value::Roll(roll) => self.target_of_roll(roll),
            _ => {
                let pass = |value: &Value| Passed { name: None, value: value.clone(), span: None };
                let mut passed: Vec<_> = args.iter().map(pass).collect();
                self.target_of_callee(&Callee::Value(function.clone()), &mut passed)?
            }
        };
        let got = match (target, function) {
            (Some(target), _) => {
                self.sites[here.site.index()].chooses = true;
                return self.enter(here, here.point.exits[0], target, &also);
            }
            (None, Value::Roll(roll)) => self.solver.roll(roll)?,
            (None, _) => self.solver.call_value(0, function, &args)?,
        };
        self.give(here, got, &also)
    }

    /// The step into a target, after which the caller goes on at `resume` with `also` written.
    pub(super) fn enter(
        &mut self,
        here: Here,
        resume: PointId,
        target: Target,
        also: &[(Register, Value)],
    ) -> Solve<Step> {
        let (callee, frame) = match target {
            Target::Code(code, frame) => (self.instance_of_code(code), frame),
            Target::Each(builtin, frame) => (self.instance_of_each(builtin), frame),
            Target::Choice(options) => {
                // The options are shown in the table of plays.
                options.read_counts();
                let mut ends = Vec::new();
                let all = self.solver.machine.options(&options)?.to_vec()?;
                let share = W::ratio(1, all.len() as u64);
                for option in all {
                    let chosen = here.point.into.map(|into| (into, option));
                    ends.push((
                        self.add_move(
                            here,
                            resume,
                            chosen.into_iter().chain(also.iter().cloned()),
                        )?,
                        share.clone(),
                    ));
                }
                let (fan, first_move) = self.add_fan(ends, Leak::default());
                return Ok(Step::Stop(Event::Choice {
                    fan,
                    first_move,
                    options: self.intern(options),
                }));
            }
        };
        let afterwards = self.add_move(here, resume, also.iter().cloned())?;
        let setting = (callee.routine.setting(), self.value(here.instance, here.point.setting));
        let values = (0..).map(Register).zip(frame).chain([setting]);
        let entry = self.move_into(&callee, callee.routine.start, values)?;
        self.moves.extend([afterwards, entry]);
        Ok(Step::Call { first_move: self.moves.len() as u32 - 2 })
    }

    /// Puts the caller's registers away, and gives the callee's first site.
    pub(super) fn call(&mut self, at: SiteId, first_move: usize) -> Solve<SiteId> {
        let (resume, entry) = (self.make(self.moves[first_move]), self.moves[first_move + 1]);
        let mut caller = self.caller_at(at);
        if self.is_game && self.is_last_in_recursion(at, resume, entry.to) {
            self.sites[entry.to.index()].merging = Merging::Always;
        } else {
            caller = self.put_away(at, resume, caller)?;
        }
        let (callee, _) = self.place(entry.to);
        let index = callee.index(callee.routine.caller());
        self.registers[index as usize] = caller;
        Ok(self.make(entry))
    }

    fn put_away(&mut self, at: SiteId, resume: SiteId, outer: Atom) -> Solve<Atom> {
        let (instance, point) = self.place(at);
        let into = instance.routine.points[point.0].into;
        let after = &instance.routine.live[self.place(resume).1.0];
        let own_use = into.map_or(Use::Times(0), |into| after.use_of(into));
        let into = into.map(|into| instance.index(into));
        if self.sites[at.index()].frames.is_none() {
            let live = self.sites[resume.index()].states.registers();
            let frames = super::table::Table::new(live.filter(|&column| Some(column) != into));
            self.sites[at.index()].frames = Some(Box::new(frames));
        }
        let Some(frames) = &mut self.sites[at.index()].frames else { return Err(Halt::Undecided) };
        let (row, is_new) = frames.find_or_add(&self.registers, self.callers.len() as u32);
        let atom = Atom::of_index(*frames.value(row) as usize);
        if is_new {
            self.table_bytes += frames.row_bytes() + size_of::<Caller>();
            let depth = self.caller(outer).map_or(0, |outer| outer.depth) + 1;
            if depth > CALL_DEPTH {
                return Err(too_deep().into());
            }
            let result_use = own_use.within(self.use_of_result(outer));
            self.callers.push(Caller { site: at, resume, row, into, result_use, depth, outer });
        }
        Ok(atom)
    }

    /// Whether a recursive call's result is the caller's own, now that the caller's sums have been
    /// collected. The callee can then take the caller's place, so that the states recur.
    fn is_last_in_recursion(&mut self, at: SiteId, resume: SiteId, entry: SiteId) -> bool {
        let (own, callee) = (self.place(at).0.routine.code, self.place(entry).0.routine.code);
        let (Some(own), Some(callee)) = (own, callee) else { return false };
        if own != callee && !self.solver.analysis.recur_together(callee, own) {
            return false;
        }
        let (instance, call) = self.place(at);
        let (routine, mut point) = (&instance.routine, self.place(resume).1);
        let (Some(into), live) = (routine.points[call.0].into, &routine.live[point.0]) else {
            return false;
        };
        let is_idle = |&(register, _): &(Register, Use)| {
            [into, routine.caller(), routine.setting()].contains(&register)
                || self.atom(instance, register) == Atom::ZERO
        };
        if live.use_of(into) != Use::Times(1) || !live.registers.iter().all(is_idle) {
            return false;
        }
        loop {
            point = match routine.points[point.0].op {
                Op::Return => return true,
                Op::Whole { parts: Some(parts), .. } => parts,
                Op::Read => routine.points[point.0].exits[0],
                Op::Operate(expr)
                    if matches!(
                        expr.kind,
                        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, _)
                    ) =>
                {
                    routine.points[point.0].exits[0]
                }
                _ => return false,
            };
        }
    }

    /// Gives a result to the caller, and tells where that goes on. `None` if there is no caller.
    pub(super) fn return_from(&mut self, result: u32, caller: u32) -> Option<SiteId> {
        let (result, own_caller) =
            (self.registers[result as usize], self.registers[caller as usize]);
        let found = self.caller(own_caller).copied();
        if (self.is_game || found.is_some())
            && let Some((code, inputs)) = self.atoms.as_call(result)
        {
            // The setting comes right after the caller in every routine.
            return Some(self.call_in_place(
                code,
                inputs,
                [own_caller, self.registers[caller as usize + 1]],
            ));
        }
        let Caller { site, resume, row, into, .. } = found?;
        self.sites[site.index()].frames.as_ref()?.load(row, &mut self.registers);
        if let Some(into) = into {
            self.registers[into as usize] = result;
        }
        Some(resume)
    }

    fn call_in_place(
        &mut self,
        code: CodeId,
        inputs: Vec<Exact>,
        [caller, setting]: [Atom; 2],
    ) -> SiteId {
        let callee: Instance = self.instance_of_code(code);
        for (&slot, input) in self.solver.analysis.of_code(code).inputs.iter().zip(inputs) {
            let atom = self.intern(input.0);
            self.registers[callee.index(Register(slot)) as usize] = atom;
        }
        self.registers[callee.index(callee.routine.caller()) as usize] = caller;
        self.registers[callee.index(callee.routine.setting()) as usize] = setting;
        let start = callee.site(callee.routine.start);
        self.sites[start.index()].merging = Merging::Always;
        start
    }
}
