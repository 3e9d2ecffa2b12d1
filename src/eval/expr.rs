//! The walk over an expression.

use std::rc::Rc;

use super::{Machine, Signal, operator};
use crate::diagnostic::{Eval, Fallible, Span};
use crate::program::{Constant, Expr, ExprKind, ShapeId, Slot};
use crate::syntax::ast::BinaryOp;
use crate::value::{Formula, Record, Shape, Value};

impl Machine<'_> {
    /// Evaluates an expression in the current frame. Leaves cost no call.
    #[inline(always)]
    pub fn eval(&mut self, expr: &Expr) -> Eval<Value> {
        match expr.kind {
            ExprKind::Int(n) => Ok(Value::Int(n)),
            ExprKind::Local(slot) => Ok(match self.local(slot) {
                Value::Int(n) => Value::Int(*n),
                other => other.clone(),
            }),
            _ => self.eval_branch(expr),
        }
    }

    /// The constructs that loops and calls spend their time in. Each has a function of its own, so
    /// that this one needs no frame.
    fn eval_branch(&mut self, expr: &Expr) -> Eval<Value> {
        match &expr.kind {
            ExprKind::Binary(op, sides) => self.eval_binary(*op, sides, expr),
            ExprKind::Field(object, name) => self.eval_field(object, *name, expr),
            ExprKind::Block(statements) => self.eval_block(statements),
            ExprKind::If(branches, otherwise) => self.eval_if(branches, otherwise),
            ExprKind::Call(code, args) => self.eval_call(*code, args, expr),
            ExprKind::Assign(slot, value) => self.eval_assign(*slot, value),
            ExprKind::Update(slot, op, value) => self.eval_update(*slot, *op, value, expr),
            _ => self.eval_placed(expr),
        }
    }

    #[inline(never)]
    fn eval_placed(&mut self, expr: &Expr) -> Eval<Value> {
        self.eval_other(expr).map_err(|stop| stop.at(expr.span))
    }

    #[inline(always)]
    fn eval_other(&mut self, expr: &Expr) -> Eval<Value> {
        let done = |result: Eval<()>| result.map(|()| Value::None);
        match &expr.kind {
            ExprKind::None => Ok(Value::None),
            ExprKind::Take(slot) => Ok(std::mem::take(&mut self.stack[self.base + slot])),
            ExprKind::Constant(constant) => Ok(self.constant(*constant)),
            ExprKind::Global(id) => self.global(*id),
            ExprKind::GlobalIfReady(id) => self.global_if_ready(*id),
            ExprKind::Option(id) => self.option(*id),
            ExprKind::Interpolate(pieces) => self.eval_text(pieces),
            ExprKind::List(items) => Ok(Value::list(self.eval_all(items)?)?),
            ExprKind::Record(shape, values) => {
                let values = self.eval_all(values)?;
                Ok(self.record(*shape, values)?)
            }
            ExprKind::KeyedRecord(parts) => Ok(keyed_record(&self.eval_all(parts)?)?),
            ExprKind::Dice(term) => self.dice(term, expr.span),
            ExprKind::Pool(term) => self.pool(term, expr.span),
            ExprKind::Weighted(weights) => Ok(Value::Int(self.weighted(weights)? as i64 + 1)),
            ExprKind::Roll(code) => self.make_roll(*code),
            ExprKind::Reroll(held) => self.eval(held).and_then(|held| self.reroll(held)),
            ExprKind::Negate(operand) => self.eval(operand).and_then(|value| self.negate(value)),
            ExprKind::Not(_) | ExprKind::And(_) | ExprKind::Or(_) => Ok(self.holds(expr)?.into()),
            ExprKind::Index(sides) => {
                let (object, index) = (self.eval(&sides[0])?, self.eval(&sides[1])?);
                self.index(&object, &index)
            }
            ExprKind::With(object, changes) => self.eval_with(object, changes),
            ExprKind::Check(value, expected) => {
                self.eval(value).and_then(|found| self.check(found, expected, value.span))
            }
            ExprKind::Closure(code) => Ok(self.make_closure(*code)?),
            ExprKind::Builtin(builtin, args) => self.eval_builtin(*builtin, args, expr.span),
            ExprKind::Apply(apply) => self.eval_apply(apply, expr.span),
            ExprKind::Default(slot, value) => match self.local(*slot) {
                Value::Unset => self.eval_assign(*slot, value),
                _ => Ok(Value::None),
            },
            ExprKind::Match(lookup) => self.eval_match(lookup),
            ExprKind::Unpack(pattern, value) => {
                done(self.eval(value).and_then(|value| self.unpack(pattern, value)))
            }
            ExprKind::Store(store) => done(self.eval_store(store)),
            ExprKind::Define(id) => self.global(*id).map(|_| Value::None),
            ExprKind::For(pattern, parts) => done(self.eval_for(pattern, &parts[0], &parts[1])),
            ExprKind::While(parts) => done(self.eval_while(&parts[0], &parts[1])),
            ExprKind::Break => self.raise(Signal::Break),
            ExprKind::Continue => self.raise(Signal::Continue),
            ExprKind::Return(value) => {
                self.eval(value).and_then(|value| self.raise(Signal::Return(value)))
            }
            ExprKind::Given(condition) => done(self.eval_given(condition)),
            ExprKind::Assert(parts) => done(self.eval_assert(&parts[0], &parts[1])),
            ExprKind::Rigged(parts) => self.eval_rigged(&parts[0], &parts[1]),
            ExprKind::Within(parts) => self.eval_within(&parts[0], &parts[1]),
            ExprKind::Int(_)
            | ExprKind::Local(_)
            | ExprKind::Binary(..)
            | ExprKind::Field(..)
            | ExprKind::Block(_)
            | ExprKind::If(..)
            | ExprKind::Call(..)
            | ExprKind::Assign(..)
            | ExprKind::Update(..) => self.eval(expr),
        }
    }

    #[inline(never)]
    fn eval_binary(&mut self, op: BinaryOp, sides: &[Expr; 2], whole: &Expr) -> Eval<Value> {
        let left = self.eval(&sides[0])?;
        let right = self.eval(&sides[1])?;
        self.operate(op, left, right, &whole.span)
    }

    #[inline(always)]
    pub(super) fn operate(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        span: &Span,
    ) -> Eval<Value> {
        if let (Value::Int(a), Value::Int(b)) = (&left, &right)
            && let Some(result) = operator::on_whole_numbers(op, *a, *b)
        {
            std::mem::forget((left, right));
            return Ok(result);
        }
        self.binary(op, left, right).map_err(|stop| stop.at(*span))
    }

    #[inline(never)]
    fn eval_assign(&mut self, slot: Slot, value: &Expr) -> Eval<Value> {
        let value = self.eval(value)?;
        self.set_local(slot, value);
        Ok(Value::None)
    }

    /// Moves the old value out, so that a list or a text grows in place.
    #[inline(never)]
    fn eval_update(&mut self, slot: Slot, op: BinaryOp, value: &Expr, whole: &Expr) -> Eval<Value> {
        let right = self.eval(value)?;
        let left = std::mem::take(&mut self.stack[self.base + slot]);
        let result = self.operate(op, left, right, &whole.span)?;
        self.set_local(slot, result);
        Ok(Value::None)
    }

    #[inline(never)]
    fn eval_all(&mut self, exprs: &[Expr]) -> Eval<Vec<Value>> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            values.push(self.eval(expr)?);
        }
        Ok(values)
    }

    pub fn constant(&mut self, constant: Constant) -> Value {
        match constant {
            Constant::None => Value::None,
            Constant::Bool(truth) => truth.into(),
            Constant::Number(number) => number.into(),
            Constant::Text(symbol) => Value::Text(self.text_of(symbol).clone()),
            Constant::Member(member) => Value::Member(member),
            Constant::Scale(scale) => Value::Scale(scale),
            Constant::Kind(kind) => Value::Kind(kind),
            Constant::Function(code) => Value::Function(code),
            Constant::Builtin(builtin) => Value::builtin(builtin),
            Constant::Formula(word) => Value::Formula(Rc::new(Formula::Word(word))),
        }
    }

    /// The record of a literal, from one value for each of its keys.
    pub fn record(&mut self, shape: ShapeId, values: Vec<Value>) -> Fallible<Value> {
        let keys = match &self.shapes[shape.0] {
            Some(keys) => keys.clone(),
            None => {
                let symbols = &self.program[shape];
                let keys = Shape::new(symbols.iter().map(|&key| self.text_of(key).clone()));
                self.shapes[shape.0].insert(Rc::new(keys)).clone()
            }
        };
        Ok(Value::Record(Rc::new(Record::new(keys, values)?)))
    }
}

/// The record of key, value, key, value. Every key is a text, since it was written in quotes.
pub(crate) fn keyed_record(parts: &[Value]) -> Fallible<Value> {
    Value::record(parts.chunks_exact(2).filter_map(|pair| match pair {
        [Value::Text(key), value] => Some((key.clone(), value.clone())),
        _ => None,
    }))
}
