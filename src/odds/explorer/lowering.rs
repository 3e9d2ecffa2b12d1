//! Turns a tree of expressions into a [`Routine`].
//!
//! It works backwards: each expression is told where its value goes and which point comes after it,
//! and gives the point at which it starts.

use std::rc::Rc;
use std::slice::from_ref;

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use crate::diagnostic::Span;
use crate::odds::analysis::facts::Analysis;
use crate::odds::explorer::atoms::Atom;
use crate::odds::explorer::liveness::{self, Surroundings};
use crate::odds::explorer::routine::{
    Each, Jumps, Meaning, Op, Point, PointId, Receiver, Register, Registers, Routine,
};
use crate::odds::expressions::values::is_strict;
use crate::program::Slots;
use crate::program::{
    Access, Apply, Builtin, Change, CodeId, Constant, Expr, ExprKind, Pattern, Program, Slot, Store,
};
use crate::sorting::OrderBy;

pub(crate) struct Lowering<'a, 'p> {
    program: &'p Program,
    analysis: &'a Analysis<'p>,
    callees: FxHashMap<CodeId, Rc<Routine<'p>>>,
    routine: Routine<'p>,
    jumps: Jumps,
    setting: Register,
    /// The place in the code that new points stand for.
    span: Span,
}

/// Where a value goes, if it is wanted, and what happens next.
#[derive(Clone, Copy)]
struct Then {
    into: Option<Register>,
    next: PointId,
}

type Lower<'a, 'p> = fn(&mut Lowering<'a, 'p>, &'p Expr, Then) -> PointId;

fn then(into: Register, next: PointId) -> Then {
    Then { into: Some(into), next }
}

fn constant(expr: &Expr) -> Option<Atom> {
    match expr.kind {
        ExprKind::None => Some(Atom::NONE),
        ExprKind::Int(n) => Atom::whole(n),
        ExprKind::Constant(Constant::Bool(truth)) => {
            Some(if truth { Atom::TRUE } else { Atom::FALSE })
        }
        _ => None,
    }
}

impl<'a, 'p> Lowering<'a, 'p> {
    pub fn new(program: &'p Program, analysis: &'a Analysis<'p>, slots: usize) -> Self {
        let (points, live, jumps, span, stays_whole, callees) = Default::default();
        let mut meanings = vec![Meaning::Slot; slots];
        meanings.extend([Meaning::Bookkeeping; 3]);
        let (start, end) = (PointId(0), PointId(0));
        let routine = Routine {
            code: None,
            points,
            live,
            meanings,
            slots,
            unordered: <_>::default(),
            start,
            end,
            stays_whole,
        };
        let (setting, result) = (routine.setting(), routine.result());
        let mut lowering = Lowering { program, analysis, callees, routine, jumps, setting, span };
        lowering.fork(Op::Return, [result], []);
        lowering
    }

    /// The code must have been analysed.
    pub fn of_code(
        mut self,
        code: CodeId,
        callees: FxHashMap<CodeId, Rc<Routine<'p>>>,
    ) -> Routine<'p> {
        (self.routine.code, self.callees) = (Some(code), callees);
        self.routine.unordered = self.analysis.of(&self.program[code].body).unordered.clone();
        let body = self.expr(&self.program[code].body, self.returning());
        let start = self.fork(Op::Start, [], [body]);
        self.finish(start)
    }

    /// A `while` that hands on the `kept` slots, and the `sums` unless they are numbers.
    pub fn of_loop(mut self, parts: &'p [Expr; 2], kept: &[Slot], sums: &[Slot]) -> Routine<'p> {
        self.routine.unordered = self.analysis.of(&parts[1]).unordered.clone();
        let reads = sums.iter().chain(kept).map(|&slot| Register(slot));
        let leave = self.fork(Op::Leave { sums: sums.len() }, reads, []);
        let start = self.while_loop(parts, leave, Self::groups);
        self.finish(start)
    }

    pub fn of_each(mut self, builtin: Builtin) -> Routine<'p> {
        let start = self.fork(Op::Start, [], []);
        let each =
            self.fork(Op::Each(builtin), (0..Each::SLOTS).map(Register), [start, PointId(0)]);
        self.routine.points[each.0].into = Some(Each::LAST_RESULT);
        self.routine.points[start.0].exits.push(each);
        self.finish(start)
    }

    fn finish(mut self, start: PointId) -> Routine<'p> {
        self.routine.start = start;
        let Lowering { program, analysis, callees, .. } = self;
        liveness::work_out(&mut self.routine, &Surroundings { program, analysis, callees });
        self.routine
    }

    fn returning(&self) -> Then {
        then(self.routine.result(), self.routine.end)
    }

    fn register(&mut self, meaning: Meaning) -> Register {
        self.routine.meanings.push(meaning);
        Register(self.routine.meanings.len() - 1)
    }

    fn register_for(&mut self, expr: &Expr) -> Register {
        self.register(Meaning::Value(expr.span))
    }

    /// Adds a point that gives no value.
    fn fork(
        &mut self,
        op: Op<'p>,
        reads: impl IntoIterator<Item = Register>,
        exits: impl IntoIterator<Item = PointId>,
    ) -> PointId {
        let (reads, exits) = (reads.into_iter().collect(), exits.into_iter().collect());
        let (setting, span) = (self.setting, self.span);
        let (into, whole, stays_whole) = Default::default();
        self.routine.points.push(Point {
            op,
            reads,
            into,
            exits,
            setting,
            span,
            whole,
            stays_whole,
        });
        PointId(self.routine.points.len() - 1)
    }

    fn point(
        &mut self,
        op: Op<'p>,
        reads: impl IntoIterator<Item = Register>,
        to: Then,
    ) -> PointId {
        let point = self.fork(op, reads, [to.next]);
        self.routine.points[point.0].into = to.into;
        point
    }

    fn set(&mut self, atom: Atom, to: Then) -> PointId {
        if to.into.is_some() { self.point(Op::Set(atom), [], to) } else { to.next }
    }

    fn at<T>(&mut self, span: Span, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let result = inner(self);
        self.span = outer;
        result
    }

    fn expr(&mut self, expr: &'p Expr, to: Then) -> PointId {
        use ExprKind::{Break, Continue, Define, Local, Take};
        let is_one_step = constant(expr).is_some()
            || matches!(expr.kind, Local(_) | Take(_) | Break | Continue | Define(_));
        if is_one_step {
            return self.parts_or_whole(expr, to);
        }
        self.whole(from_ref(expr), to, |this| this.parts(expr, to))
    }

    fn whole(
        &mut self,
        code: &'p [Expr],
        to: Then,
        parts: impl FnOnce(&mut Self) -> Option<PointId>,
    ) -> PointId {
        let first_part = self.routine.points.len();
        let op = Op::Whole { code, parts: parts(self), jumps: self.jumps };
        let reads: Slots =
            code.iter().flat_map(|expr| self.analysis.of(expr).inputs.clone()).collect();
        let span = code[0].span.to(code[code.len() - 1].span);
        let whole =
            self.at(span, |this| this.point(op, reads.list().into_iter().map(Register), to));
        for part in &mut self.routine.points[first_part..whole.0] {
            part.whole.get_or_insert(whole);
        }
        whole
    }

    fn statements(&mut self, statements: &'p [Expr], next: PointId) -> PointId {
        statements.iter().rfold(next, |next, expr| self.expr(expr, Then { into: None, next }))
    }

    /// The body of a loop, cut wherever no more is live than at the top. Stopping there adds up the
    /// outcomes of the statements, where going on would multiply them.
    fn groups(&mut self, body: &'p Expr, to: Then) -> PointId {
        let ExprKind::Block(statements) = &body.kind else { return self.expr(body, to) };
        let (analysis, facts) = (self.analysis, self.analysis.of(body));
        let at_top = facts.live_before.or(&facts.live_after);
        let belong_together =
            |_: &Expr, later: &Expr| !analysis.of(later).live_before.without(&at_top).is_empty();
        statements.chunk_by(belong_together).rfold(to.next, |next, group| match group {
            [_] => self.statements(group, next),
            _ => self
                .whole(group, Then { into: None, next }, |this| Some(this.statements(group, next))),
        })
    }

    /// The start of the steps that make up an expression. `None` if it cannot be taken apart.
    fn parts(&mut self, expr: &'p Expr, to: Then) -> Option<PointId> {
        self.at(expr.span, |this| this.value_parts(expr, to).or_else(|| this.statement(expr, to)))
    }

    /// For an expression that is all there is to the one around it.
    fn parts_or_whole(&mut self, expr: &'p Expr, to: Then) -> PointId {
        self.parts(expr, to).unwrap_or_else(|| self.whole(from_ref(expr), to, |_| None))
    }

    fn value_parts(&mut self, expr: &'p Expr, to: Then) -> Option<PointId> {
        if let Some(atom) = constant(expr) {
            return Some(self.set(atom, to));
        }
        Some(match &expr.kind {
            ExprKind::Local(slot) | ExprKind::Take(slot) => {
                self.point(Op::Read, [Register(*slot)], to)
            }
            ExprKind::Block(statements) => match statements.split_last() {
                Some((last, before)) => {
                    let last = self.expr(last, to);
                    self.statements(before, last)
                }
                None => self.set(Atom::NONE, to),
            },
            ExprKind::If(branches, otherwise) => {
                let otherwise = self.expr(otherwise, to);
                branches.iter().rev().fold(otherwise, |no, [condition, branch]| {
                    let yes = self.expr(branch, to);
                    self.test(condition, yes, no)
                })
            }
            ExprKind::And(sides) | ExprKind::Or(sides) => {
                let (yes, no) = (self.set(Atom::TRUE, to), self.set(Atom::FALSE, to));
                let second = self.test(&sides[1], yes, no);
                match expr.kind {
                    ExprKind::And(_) => self.test(&sides[0], second, no),
                    _ => self.test(&sides[0], yes, second),
                }
            }
            ExprKind::Match(lookup) => {
                let rows: Vec<_> =
                    lookup.rows.iter().map(|row| self.expr(&row.value, to)).collect();
                self.operands([&lookup.subject], |this, subject| {
                    this.fork(Op::Match(lookup), subject, rows)
                })
            }
            ExprKind::Within(parts) => {
                let (outer, inner) = (self.setting, self.register(Meaning::Bookkeeping));
                self.setting = inner;
                let body = self.expr(&parts[1], to);
                self.setting = outer;
                self.operands([&parts[0]], |this, name| {
                    this.at(parts[0].span, |this| this.point(Op::Within, name, then(inner, body)))
                })
            }
            ExprKind::With(object, changes) => self.with(object, changes, to),
            ExprKind::Apply(apply) => self.apply(expr, apply, to),
            _ if is_strict(expr) => {
                let children = crate::odds::analysis::tree::children(self.program, expr);
                self.operands(children, |this, operands| {
                    this.point(Op::Operate(expr), operands, to)
                })
            }
            _ => return None,
        })
    }

    fn statement(&mut self, expr: &'p Expr, to: Then) -> Option<PointId> {
        let next = self.set(Atom::NONE, to);
        Some(match &expr.kind {
            ExprKind::Assign(slot, value) => self.parts(value, then(Register(*slot), next))?,
            ExprKind::Update(slot, op, amount) => self.operands([&**amount], |this, amount| {
                let slot = Register(*slot);
                this.point(Op::Update(*op), [slot, amount[0]], then(slot, next))
            }),
            ExprKind::Unpack(pattern, value) => self
                .operands([&**value], |this, value| this.fork(Op::Unpack(pattern), value, [next])),
            ExprKind::Default(slot, value) => {
                let unset = self.expr(value, then(Register(*slot), next));
                self.fork(Op::IfUnset, [Register(*slot)], [unset, next])
            }
            ExprKind::Store(store) if self.program[store.value].escape.is_none() => {
                self.store(store, next)
            }
            ExprKind::Define(global) => {
                let value = self.register(Meaning::Bookkeeping);
                let bind = self.point(Op::Bind(*global), [value], then(self.setting, next));
                let define = self.point(Op::Define(*global), [], then(value, next));
                self.routine.points[define.0].exits.push(bind);
                define
            }
            ExprKind::While(parts) => self.while_loop(parts, next, Self::expr),
            ExprKind::For(pattern, parts) => self.for_loop(pattern, parts, next),
            ExprKind::Break => self.jumps.broke?,
            ExprKind::Continue => self.jumps.continued?,
            ExprKind::Return(value) => self.parts_or_whole(value, self.returning()),
            _ => return None,
        })
    }

    /// Evaluates expressions in order, and then goes to the point that `using` makes.
    fn operands(
        &mut self,
        operands: impl IntoIterator<Item = &'p Expr>,
        using: impl FnOnce(&mut Self, Registers) -> PointId,
    ) -> PointId {
        let mut operands: Vec<_> =
            operands.into_iter().map(|operand| (operand, self.register_for(operand))).collect();
        let next = using(self, operands.iter().map(|(_, register)| *register).collect());
        // With the constants first, `f(x) + 1` has its 1 in hand at the call, as `1 + f(x)` has.
        operands.order_by_key(|(operand, _)| constant(operand).is_none());
        operands
            .into_iter()
            .rfold(next, |next, (operand, into)| self.expr(operand, then(into, next)))
    }

    fn test(&mut self, condition: &'p Expr, yes: PointId, no: PointId) -> PointId {
        if constant(condition) == Some(Atom::TRUE) {
            return yes;
        }
        self.operands([condition], |this, truth| {
            this.at(condition.span, |this| this.fork(Op::Branch, truth, [yes, no]))
        })
    }

    fn turn(
        &mut self,
        body: &'p Expr,
        top: PointId,
        after: PointId,
        lower: Lower<'a, 'p>,
    ) -> PointId {
        let jumps = Jumps { broke: Some(after), continued: Some(top) };
        let outer = std::mem::replace(&mut self.jumps, jumps);
        let start = lower(self, body, Then { into: None, next: top });
        self.jumps = outer;
        start
    }

    fn while_loop(
        &mut self,
        [condition, body]: &'p [Expr; 2],
        next: PointId,
        lower: Lower<'a, 'p>,
    ) -> PointId {
        let top = self.fork(Op::Turn, [], []);
        let turn = self.turn(body, top, next, lower);
        self.routine.points[top.0].exits = smallvec![self.test(condition, turn, next)];
        top
    }

    fn for_loop(&mut self, pattern: &'p Pattern, parts: &'p [Expr; 2], next: PointId) -> PointId {
        let [items, body] = parts;
        let (list, item) = (self.register_for(items), self.register(Meaning::Bookkeeping));
        let opening = Span { end: items.span.start, ..self.span };
        let turns = self.register(Meaning::Turns(opening, list));
        let top = self.fork(Op::Turn, [], []);
        let turn = self.turn(body, top, next, Self::expr);
        let take = match pattern {
            Pattern::Slot(slot) => then(Register(*slot), turn),
            Pattern::List(..) => then(item, self.fork(Op::Unpack(pattern), [item], [turn])),
        };
        let take = self.point(Op::Next, [list, turns], take);
        self.routine.points[take.0].exits.push(next);
        self.routine.points[top.0].exits.push(take);
        let first = self.set(Atom::ZERO, then(turns, top));
        self.operands([items], |this, value| {
            this.at(items.span, |this| this.point(Op::Items, value, then(list, first)))
        })
    }

    /// A value that is rolled here and now, or kept unrolled, as the receiver turns out to want.
    fn value_or_roll(
        &mut self,
        code: CodeId,
        receiver: Receiver<'p>,
        reads: &[Register],
        to: Then,
    ) -> PointId {
        let own = &self.program[code];
        let now = self.expr(&own.body, to);
        let captures = own.captures.iter().map(|&(slot, _)| Register(slot));
        let later = self.point(Op::Capture(code), captures, to);
        self.fork(Op::IfWaits(receiver), reads.iter().copied(), [later, now])
    }

    fn with(&mut self, object: &'p Expr, changes: &'p [Change], mut to: Then) -> PointId {
        for change in changes.iter().rev() {
            let target = self.register_for(object);
            let value = self.register_for(&self.program[change.value].body);
            let next = self.point(Op::Change(change), [target, value], to);
            let receiver = Receiver::Change(change);
            to = then(
                target,
                self.value_or_roll(change.value, receiver, &[target], then(value, next)),
            );
        }
        self.expr(object, to)
    }

    fn store(&mut self, store: &'p Store, next: PointId) -> PointId {
        let index = |access: &'p Access| match access {
            Access::Index(index) => Some(index),
            Access::Field(..) => None,
        };
        self.operands(store.path.iter().filter_map(index), |this, mut reads| {
            let value = this.register_for(&this.program[store.value].body);
            reads.insert(0, Register(store.slot));
            let all = reads.iter().copied().chain([value]);
            let next = this.point(Op::Store(store), all, then(Register(store.slot), next));
            this.value_or_roll(store.value, Receiver::Store(store), &reads, then(value, next))
        })
    }

    fn apply(&mut self, expr: &'p Expr, apply: &'p Apply, to: Then) -> PointId {
        let program = self.program;
        let found = self.register(Meaning::Bookkeeping);
        let args = apply.args.iter().map(|arg| self.register_for(&program[arg.value].body));
        let reads: Registers = [found].into_iter().chain(args).collect();
        let callee = &reads[..1 + usize::from(apply.method.is_some())];
        let mut next = self.point(Op::Invoke(expr, apply), reads.clone(), to);
        for (position, arg) in apply.args.iter().enumerate().rev() {
            let (receiver, own) =
                (Receiver::Argument(apply, position), then(reads[position + 1], next));
            next = if position == 0 && apply.method.is_some() {
                let now = self.expr(&program[arg.value].body, own);
                let later = self.whole(from_ref(expr), to, |_| None);
                self.fork(Op::IfWaits(receiver), [found], [later, now])
            } else {
                self.value_or_roll(arg.value, receiver, callee, own)
            };
        }
        match &apply.candidates[..] {
            [only] if apply.method.is_none() => self.expr(only, then(found, next)),
            names => {
                let slots = names.iter().flat_map(|name| self.analysis.of(name).inputs.clone());
                let slots: Vec<_> = slots.map(Register).collect();
                self.point(Op::Find(apply), slots, then(found, next))
            }
        }
    }
}
