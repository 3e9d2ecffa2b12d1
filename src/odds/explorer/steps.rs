//! What a point does to a state: remembered, worked out whole, or left to its parts.

use crate::dice::OPEN_CHOICE;
use crate::odds::analysis::tree::children;
use crate::odds::chains::graph::Fan;
use crate::odds::explorer::atoms::Atom;
use crate::odds::explorer::routine::{Jumps, Op, Point, PointId, Register};
use crate::odds::explorer::sites::{Action, Instance, SiteId};
use crate::odds::explorer::{Event, Explorer};
use crate::odds::expressions::values::is_strict;
use crate::odds::question::budget::threshold;
use crate::odds::question::faults::{Halt, Solve, choice_out_of_reach};
use crate::odds::solver::{Exit, Outcomes};
use crate::odds::statements::Want;
use crate::odds::states::{Exits, Frame, States};
use crate::odds::weights::tally::Leak;
use crate::odds::weights::weight::Weight;
use crate::program::{Expr, ExprKind};
use crate::value::Value;

/// A step is worth working out whole if it is asked for this many times for each answer.
const ASKED_PER_ANSWER: usize = 6;
/// From this many answers, a step that is hardly ever asked for twice is no longer remembered.
const ANSWERS_ON_TRIAL: usize = threshold(4000);
/// Nothing is taken apart for speed before this much work, so that small chains stay cheap.
const WORK_BEFORE_PARTS: u64 = threshold(20_000) as u64;
/// Code that works on heavy values is taken apart only if it has more outcomes than this on
/// average. Its parts are no cheaper, so the gain must come from adding up their outcomes where the
/// whole multiplies them.
const FEW_OUTCOMES: usize = threshold(12);
/// The average is taken as if so many more answers had had no outcome, since the first say little.
const ANSWERS_IN_DOUBT: usize = threshold(5);
/// A loop of more turns has shortcuts in the solver that would be lost by taking it apart.
pub(crate) const SHORT_LOOP: usize = 12;
const NO_STEP: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Write {
    pub register: u32,
    pub atom: Atom,
}

/// A site to go to, after a range of the explorer's writes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub to: SiteId,
    pub first_write: u32,
    pub end_write: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    Go(Move),
    /// The same, for a move that is not kept.
    Once(Move),
    Parts(SiteId),
    /// Two moves: to where the caller goes on afterwards, and into the callee.
    Call {
        first_move: u32,
    },
    Stop(Event),
}

/// The point of a site, in its instance.
#[derive(Clone, Copy)]
pub(super) struct Here<'a, 'p> {
    pub site: SiteId,
    pub instance: &'a Instance<'p>,
    pub point: &'a Point<'p>,
}

impl<'p, W: Weight> Explorer<'_, '_, 'p, W> {
    #[inline(always)]
    pub(super) fn step(&mut self, at: SiteId) -> Solve<Step> {
        let meets_lazy_values = self.has_lazy_values && self.lazy_registers(at).next().is_some();
        let site = &mut self.sites[at.index()];
        if meets_lazy_values || !site.remembers {
            return self.work_out(at).map(|step| match step {
                Step::Go(own) => Step::Once(own),
                step => step,
            });
        }
        site.asked += 1;
        let (row, _) = site.steps.find_or_add(&self.registers, NO_STEP);
        let is_asked_often = site.asked >= ASKED_PER_ANSWER * site.steps.len();
        match self.steps.get(*site.steps.value(row) as usize) {
            Some(Step::Parts(_) | Step::Call { .. }) if is_asked_often && !site.chooses => {}
            Some(known) => return Ok(*known),
            None => {}
        }
        let step = self.work_out(at)?;
        let site = &mut self.sites[at.index()];
        if !matches!(step, Step::Parts(next) if next == at) {
            *site.steps.value(row) = self.steps.len() as u32;
            self.steps.push(step);
        }
        self.table_bytes += site.steps.row_bytes();
        if site.steps.len() > ANSWERS_ON_TRIAL && site.asked < site.steps.len() * 5 / 4 {
            match step {
                Step::Parts(next) if next != at => site.action = Action::Goto(next),
                Step::Go(_) => site.remembers = false,
                _ => {}
            }
        }
        Ok(step)
    }

    fn lazy_registers(&self, at: SiteId) -> impl Iterator<Item = Register> {
        let (instance, point) = self.place(at);
        let live = instance.routine.live[point.0].registers.iter().map(|(register, _)| *register);
        live.filter(|&register| self.registers[instance.index(register) as usize].is_lazy())
    }

    pub(super) fn atom(&self, instance: &Instance, register: Register) -> Atom {
        self.registers[instance.index(register) as usize]
    }

    pub(super) fn value(&self, instance: &Instance, register: Register) -> Value {
        self.atoms.value(self.atom(instance, register))
    }

    #[inline(never)]
    fn work_out(&mut self, at: SiteId) -> Solve<Step> {
        let (instance, id) = self.place(at);
        let instance = &instance.clone();
        let here = Here { site: at, instance, point: &instance.routine.points[id.0] };
        self.solver.guard_stack()?;
        self.solver.budget.spend(10)?;
        let spent = self.solver.budget.spent;
        self.enter_setting(self.atom(instance, here.point.setting).as_index());
        let lazy: Vec<_> =
            if self.has_lazy_values { self.lazy_registers(at).collect() } else { Vec::new() };
        let step = match here.point.op {
            Op::Whole { code, parts: Some(parts), .. }
                if lazy.is_empty() && self.is_better_apart(here, code) =>
            {
                Ok(Step::Parts(instance.site(parts)))
            }
            Op::Whole { code, jumps, .. } => self.solve_whole(here, code, jumps, &lazy),
            _ if !lazy.is_empty() => self.spell_out(here, id, &lazy),
            _ => self.operation(here).map_err(|halt| halt.at(here.point.span)),
        };
        // Copies of heavy values, and their fields worked out afresh, about double the time.
        if here.point.reads.iter().any(|&read| self.atoms.is_heavy(self.atom(instance, read))) {
            self.solver.budget.spend((self.solver.budget.spent - spent) as usize)?;
        }
        let site = &mut self.sites[at.index()];
        let moves = match step {
            Ok(Step::Go(_)) => 1,
            Ok(Step::Stop(Event::Roll { fan, .. })) => fan.len(),
            _ => 0,
        };
        site.answers += moves.min(1);
        site.moves += moves;
        match step {
            Err(halt) if self.is_game && (halt.needs_a_node() || halt.is_endless()) => {
                self.take_apart(here, halt)
            }
            step => step,
        }
    }

    /// From now on a site is left to its parts, or to its callee, since there is a choice inside,
    /// or a loop without end that the player may be able to keep out of.
    fn take_apart(&mut self, here: Here<'_, 'p>, halt: Halt) -> Solve<Step> {
        let site = &mut self.sites[here.site.index()];
        let was_known = std::mem::replace(&mut site.chooses, true);
        match here.point.op {
            Op::Whole { parts: Some(parts), .. } => {
                site.action = Action::Goto(here.instance.site(parts));
                Ok(Step::Parts(here.instance.site(parts)))
            }
            Op::Operate(_) | Op::Invoke(..) | Op::Each(_) if !was_known => {
                site.collects = !site.sums.is_empty();
                Ok(Step::Parts(here.site))
            }
            _ => Err(match halt {
                Halt::Fault(choice) if choice.code == OPEN_CHOICE => {
                    choice_out_of_reach(*choice, here.point.span).into()
                }
                other => other,
            }),
        }
    }

    /// What a site's steps are looked up by.
    fn keys(&self, here: Here) -> impl Iterator<Item = Atom> + Clone {
        let setting = here.instance.index(here.point.setting);
        let columns = self.sites[here.site.index()].steps.registers();
        columns.filter(move |&it| it != setting).map(|it| self.registers[it as usize])
    }

    /// Whether a site's answers are too seldom reused, where those of its parts might not be.
    fn is_seldom_reused(&self, here: Here) -> bool {
        let site = &self.sites[here.site.index()];
        site.asked < ASKED_PER_ANSWER * site.steps.len()
            && self.solver.budget.spent > self.began + WORK_BEFORE_PARTS
            && !here.point.stays_whole.get()
            && (self.keys(here).count() > 1 || self.keys(here).any(|it| self.atoms.has_parts(it)))
    }

    /// Whether, on top of that, there is enough to gain by merging between its rolls.
    pub(super) fn reads_too_much(&self, here: Here) -> bool {
        let site = &self.sites[here.site.index()];
        self.is_seldom_reused(here)
            && (site.moves > FEW_OUTCOMES * (site.answers + ANSWERS_IN_DOUBT)
                || !self.keys(here).any(|it| self.atoms.is_heavy(it)))
    }

    fn is_better_apart(&mut self, here: Here<'_, 'p>, code: &'p [Expr]) -> bool {
        if !self.is_seldom_reused(here) {
            return false;
        }
        let rolls = |expr: &Expr| self.solver.analysis.of(expr).rolls.get();
        let mut expr = &code[0];
        while let (ExprKind::Assign(_, value) | ExprKind::Return(value), 1) =
            (&expr.kind, code.len())
        {
            expr = value;
        }
        let is_choice = code.len() > 1
            || matches!(
                expr.kind,
                ExprKind::Block(_) | ExprKind::If(..) | ExprKind::And(_) | ExprKind::Or(_)
            );
        if !code.iter().any(rolls) {
            // The evaluator is quicker than the walk at all but tests of single numbers.
            let has_parts = |register| self.atoms.has_parts(self.atom(here.instance, register));
            return match &expr.kind {
                ExprKind::If(branches, _) if code.len() == 1 => branches.iter().all(|[test, _]| {
                    !self.solver.analysis.of(test).inputs.iter().any(|&it| has_parts(Register(it)))
                }),
                _ => is_choice && !here.point.reads.iter().copied().any(has_parts),
            };
        }
        if !self.reads_too_much(here) {
            return false;
        }
        match &expr.kind {
            _ if is_choice => true,
            ExprKind::While(parts) => {
                !self.solver.routines.long_loops.contains(&std::ptr::from_ref(&parts[1]))
            }
            ExprKind::For(_, parts) => self.is_short(here, &parts[0]),
            // The solver adds and compares independent rolls without going through every pair.
            _ if is_strict(expr) => {
                children(self.solver.program, expr).iter().filter(|part| rolls(part)).count() < 2
            }
            _ => true,
        }
    }

    fn is_short(&mut self, here: Here<'_, 'p>, items: &'p Expr) -> bool {
        let (facts, frame) = (self.solver.analysis.of(items), self.frame(here, &[]));
        let found = (!facts.rolls.get()).then(|| self.solver.try_plainly(items, &facts, &frame));
        let Some(Ok(Some((_, values)))) = found else { return false };
        values
            .0
            .last()
            .and_then(Value::as_items)
            .is_some_and(|items| items.len() <= SHORT_LOOP as u64)
    }

    /// The slots that a point reads, and the lazy ones. Any other is `Unset`.
    pub(super) fn frame(&self, here: Here, lazy: &[Register]) -> Frame {
        let mut frame = vec![Value::Unset; here.instance.routine.slots];
        for &register in here.point.reads.iter().chain(lazy) {
            if let Some(slot) = frame.get_mut(register.0) {
                *slot = self.value(here.instance, register);
            }
        }
        frame
    }

    /// Lazy values may share their dice, so all of them go to the solver and come back.
    fn solve_whole(
        &mut self,
        here: Here<'_, 'p>,
        code: &'p [Expr],
        jumps: Jumps,
        lazy: &[Register],
    ) -> Solve<Step> {
        let Here { instance, point, .. } = here;
        let (frame, routine) = (self.frame(here, lazy), &instance.routine);
        let facts = self.solver.analysis.of(&code[0]);
        let exit_point = |exit| match exit {
            Exit::Normal => Some((point.exits[0], point.into)),
            Exit::Break => Some((jumps.broke?, None)),
            Exit::Continue => Some((jumps.continued?, None)),
            Exit::Return => Some((routine.end, Some(routine.result()))),
        };
        if code.len() == 1
            && let Some((exit, mut values)) =
                self.solver.try_without_dice(&code[0], &facts, &frame)?
        {
            let (to, into) = exit_point(exit).ok_or(Halt::Undecided)?;
            let value = into.zip(values.0.pop());
            let outputs = facts.outputs.iter().map(|&slot| Register(slot)).zip(values.0);
            return Ok(Step::Go(self.add_move(here, to, outputs.chain(value))?));
        }
        let want = if point.into.is_some() { Want::Value } else { Want::Nothing };
        let (mut done, mut exits) = (States::one(frame), Exits::default());
        let mut changed: Vec<_> = lazy.iter().map(|register| register.0).collect();
        for expr in code {
            done = self.solver.run(expr, done, want, &mut exits)?;
            changed.extend(&self.solver.analysis.of(expr).outputs);
        }
        let (mut ends, slots) = (Vec::new(), routine.slots);
        let (broke, continued) =
            (std::mem::take(&mut exits.broke), std::mem::take(&mut exits.continued));
        for (exit, states) in
            [(Exit::Normal, done), (Exit::Break, broke), (Exit::Continue, continued)]
        {
            let mut states = self.solver.reveal_all(&changed, states, &mut exits)?;
            let Some((to, into)) = exit_point(exit) else { continue };
            if self.is_game
                && into.is_some()
                && states.rows.iter().any(|(frame, _)| self.is_lazy(&frame[slots]))
            {
                let all: Vec<_> = changed.iter().copied().chain([slots]).collect();
                states = self.solver.spell_out_slots(&all, states, &mut exits)?;
            }
            for (mut frame, weight) in states.rows {
                let value = into.and_then(|into| Some((into, frame.pop()?)));
                let outputs = changed.iter().map(|&slot| (Register(slot), frame[slot].clone()));
                ends.push((self.add_move(here, to, outputs.chain(value))?, weight));
            }
        }
        let returned = Outcomes::Many(exits.returned.finish());
        let returned = self.spelt_out_in_game(returned)?.odds();
        for (value, weight) in &returned.outcomes {
            let own = self.add_move(here, routine.end, [(routine.result(), value.clone())])?;
            ends.push((own, weight.clone()));
        }
        Ok(self.roll(ends, returned.leak.clone()))
    }

    /// In a game, only a local may hold a lazy value.
    pub(super) fn spelt_out_in_game(&mut self, got: Outcomes<W>) -> Solve<Outcomes<W>> {
        if !self.is_game || !got.clone().odds().values().any(|value| self.is_lazy(value)) {
            return Ok(got);
        }
        self.solver.then(got, |solver, value| match super::calls::as_call(&value) {
            Some(_) => Ok(Outcomes::One(value)),
            None => solver.concrete(&value),
        })
    }

    /// Rolls the dice that are still hidden in lazy values, and comes back to the same point.
    fn spell_out(&mut self, here: Here<'_, 'p>, point: PointId, lazy: &[Register]) -> Solve<Step> {
        let frame = lazy.iter().map(|&register| self.value(here.instance, register)).collect();
        let (slots, mut exits) = (Vec::from_iter(0..lazy.len()), Exits::default());
        let mut ends = Vec::new();
        for (frame, weight) in
            self.solver.spell_out_slots(&slots, States::one(frame), &mut exits)?.rows
        {
            ends.push((self.add_move(here, point, lazy.iter().copied().zip(frame))?, weight));
        }
        Ok(self.roll(ends, exits.returned.leak))
    }

    /// A move within a routine. A value that is `Unset` leaves its register as it is.
    pub(super) fn add_move(
        &mut self,
        here: Here,
        to: PointId,
        values: impl IntoIterator<Item = (Register, Value)>,
    ) -> Solve<Move> {
        let given = values.into_iter().filter(|(_, value)| !matches!(value, Value::Unset));
        let own = self.move_into(here.instance, to, given)?;
        let routine = &here.instance.routine;
        if !self.is_game
            && self.writes[own.first_write as usize..].iter().any(|write| write.atom.is_lazy())
        {
            match here.point.whole {
                Some(whole) => routine.points[whole.0].stays_whole.set(true),
                None if routine.code.is_some() => routine.stays_whole.set(true),
                None => return Ok(own),
            }
            self.must_start_again = true;
            return Err(Halt::Undecided);
        }
        Ok(own)
    }

    pub(super) fn move_into(
        &mut self,
        instance: &Instance,
        to: PointId,
        values: impl IntoIterator<Item = (Register, Value)>,
    ) -> Solve<Move> {
        let (first_write, mut work) = (self.writes.len() as u32, 2);
        for (register, mut value) in values {
            if instance.routine.live[to.0].has(register) {
                if matches!(value, Value::List(_))
                    && !self.is_game
                    && instance.routine.unordered.has(register.0)
                {
                    self.solver.pools.forget_order(&mut value)?;
                }
                work += value.bulk().size() / 4;
                let atom = self.intern(value);
                self.writes.push(Write { register: instance.index(register), atom });
            }
        }
        self.solver.budget.spend(work)?;
        Ok(Move { to: instance.site(to), first_write, end_write: self.writes.len() as u32 })
    }

    /// The step that takes each of these moves with its chance.
    pub(super) fn roll(&mut self, ends: Vec<(Move, W)>, leak: Leak<W>) -> Step {
        if let ([(only, _)], true) = (&ends[..], leak.gone.is_zero()) {
            return Step::Go(*only);
        }
        let (fan, first_move) = self.add_fan(ends, leak);
        Step::Stop(Event::Roll { fan, first_move })
    }

    pub(super) fn add_fan(&mut self, ends: Vec<(Move, W)>, leak: Leak<W>) -> (Fan, u32) {
        let first_move = self.moves.len() as u32;
        self.moves.extend(ends.iter().map(|(own, _)| *own));
        (self.graph.add_fan(ends.into_iter().map(|(_, weight)| weight), leak), first_move)
    }
}
