//! The walk over an expression: from each construct to the method that evaluates it.
//!
//! An `Eval<Value>` comes back through memory, which costs more than most constructs do. So between
//! one node and the next a fault waits in the machine, and the result fits in two registers.

use super::expr::keyed_record;
use super::{Machine, Signal};
use crate::diagnostic::{Eval, Fault, Span, Stop};
use crate::program::{Constant, Expr, ExprKind};
use crate::value::Value;

/// The walk stopped: at the machine's `fault` if it has one, and otherwise at its `signal`.
struct Stopped;

type Walk = Result<Value, Stopped>;

impl Machine<'_> {
    /// Evaluates an expression in the current frame. Leaves cost no call.
    #[inline(always)]
    pub fn eval(&mut self, expr: &Expr) -> Eval<Value> {
        match expr.kind {
            ExprKind::Int(n) => Ok(Value::Int(n)),
            ExprKind::Local(slot) => Ok(self.local(slot).copy()),
            _ => match self.walk(expr) {
                Ok(value) => Ok(value),
                Err(Stopped) => Err(self.fault.take().map_or(Stop::Signal, Stop::Fault)),
            },
        }
    }

    /// Each common construct has a function of its own, so that this one only jumps.
    #[inline(never)]
    fn walk(&mut self, expr: &Expr) -> Walk {
        use ExprKind as E;
        match &expr.kind {
            E::None => Ok(Value::None),
            E::Constant(Constant::Bool(truth)) => Ok((*truth).into()),
            E::Constant(Constant::Member(member)) => Ok(Value::Member(*member)),
            E::Constant(constant) => self.node(expr, move |m, _| Ok(m.constant(*constant))),
            E::Take(slot) => Ok(self.take_local(*slot)),
            E::Global(id) => self.node(expr, move |m, _| m.global(*id)),
            E::Option(id) => self.node(expr, move |m, _| m.option(*id)),
            E::List(items) => self.node(expr, move |m, _| m.eval_list(items)),
            E::Record(shape, values) => self.node(expr, move |m, _| m.eval_record(*shape, values)),
            E::Dice(term) => self.node(expr, move |m, at| m.dice(term, *at)),
            E::Not(_) | E::And(_) | E::Or(_) => {
                self.node(expr, move |m, _| Ok(m.logic(expr)?.into()))
            }
            E::Binary(op, sides) => self.node(expr, move |m, at| m.eval_binary(*op, sides, at)),
            E::Field(object, name) => self.node(expr, move |m, at| m.eval_field(object, *name, at)),
            E::Index(sides) => self.node(expr, move |m, _| m.eval_index(sides)),
            E::Check(value, expected) => self.node(expr, move |m, _| m.eval_check(value, expected)),
            E::Call(code, args) => self.node(expr, move |m, at| m.eval_call(*code, args, at)),
            E::Builtin(which, args) => {
                self.node(expr, move |m, at| m.eval_builtin(*which, args, at))
            }
            E::Apply(apply) => self.node(expr, move |m, at| m.eval_apply(apply, *at)),
            E::Default(slot, value) => self.node(expr, move |m, _| m.eval_default(*slot, value)),
            E::Block(statements) => self.node(expr, move |m, _| m.eval_block(statements)),
            E::If(branches, other) => self.node(expr, move |m, _| m.eval_if(branches, other)),
            E::Match(lookup) => self.node(expr, move |m, _| m.eval_match(lookup)),
            E::Assign(slot, value) => self.node(expr, move |m, _| m.eval_assign(*slot, value)),
            E::Update(..) => self.node(expr, move |m, _| m.eval_update(expr)),
            E::Store(store) => self.node(expr, move |m, _| done(m.eval_store(store))),
            E::For(names, parts) => self.node(expr, move |m, _| done(m.eval_for(names, parts))),
            E::Return(value) => self.node(expr, move |m, _| m.eval_return(value)),
            _ => self.node(expr, move |m, _| m.eval_rare(expr)),
        }
    }

    /// Evaluates one construct, and gives a fault its place unless it has a closer one.
    /// `evaluate` should hold at most two references, so that it too travels in registers.
    #[inline(never)]
    fn node(
        &mut self,
        expr: &Expr,
        evaluate: impl FnOnce(&mut Self, &Span) -> Eval<Value>,
    ) -> Walk {
        match evaluate(self, &expr.span) {
            Ok(value) => Ok(value),
            Err(Stop::Signal) => Err(Stopped),
            Err(Stop::Fault(fault)) => Err(self.stop_at(fault, expr)),
        }
    }

    #[cold]
    fn stop_at(&mut self, fault: Box<Fault>, expr: &Expr) -> Stopped {
        self.fault = Some(fault.at(expr.span));
        Stopped
    }

    #[inline(always)]
    #[rustfmt::skip]
    fn eval_rare(&mut self, expr: &Expr) -> Eval<Value> {
        use ExprKind as E;
        match &expr.kind {
            E::GlobalIfReady(id) => self.global_if_ready(*id),
            E::Usual(id) => self.usual(*id, expr.span),
            E::Interpolate(pieces) => self.eval_text(pieces),
            E::KeyedRecord(parts) => Ok(keyed_record(&self.eval_all(parts)?)?),
            E::Pool(term) => self.pool(term, expr.span),
            E::Weighted(weights) => Ok(Value::Int(self.weighted_row(weights)? as i64 + 1)),
            E::Roll(code) => self.make_roll(*code),
            E::Reroll(held) => self.eval(held).and_then(|held| self.reroll(held)),
            E::Negate(operand) => self.eval(operand).and_then(|value| self.negate(value)),
            E::With(object, changes) => self.eval_with(object, changes),
            E::Closure(code) => Ok(self.make_closure(*code)?),
            E::Unpack(names, value) => done(self.eval(value).and_then(|v| self.unpack(names, v))),
            E::Define(id) => self.global(*id).map(|_| Value::None),
            E::While(parts) => done(self.eval_while(&parts[0], &parts[1])),
            E::Break => self.raise(Signal::Break),
            E::Continue => self.raise(Signal::Continue),
            E::Given(condition) => done(self.eval_given(condition)),
            E::Assert(parts) => done(self.eval_assert(&parts[0], &parts[1])),
            E::Rigged(parts) => self.eval_rigged(&parts[0], &parts[1]),
            E::Within(parts) => self.eval_within(&parts[0], &parts[1]),
            E::None | E::Int(_) | E::Local(_) | E::Take(_) | E::Constant(_) | E::Global(_)
            | E::Option(_) | E::List(_) | E::Record(..) | E::Dice(_) | E::Not(_) | E::And(_)
            | E::Or(_) | E::Binary(..) | E::Field(..) | E::Index(_) | E::Check(..) | E::Call(..)
            | E::Builtin(..) | E::Apply(_) | E::Default(..) | E::Block(_) | E::If(..) | E::Match(_)
            | E::Assign(..) | E::Update(..) | E::Store(_) | E::For(..) | E::Return(_) => self.eval(expr),
        }
    }
}

/// A statement's value.
#[inline(always)]
fn done(result: Eval<()>) -> Eval<Value> {
    result.map(|()| Value::None)
}
