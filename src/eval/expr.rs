//! Literals, operators and assignments.

use std::rc::Rc;

use super::{Machine, operator};
use crate::diagnostic::{Eval, Fallible, Span};
use crate::program::{Constant, Expr, ExprKind, ShapeId, Slot};
use crate::syntax::ast::BinaryOp;
use crate::value::{Formula, List, Record, Shape, Value};

/// A failed attempt at plain arithmetic is tried again further in, so it must not go far.
const DEEPEST_SUM: u32 = 4;

impl Machine<'_> {
    /// Like [`Self::eval`], but quicker for arithmetic on whole numbers that are at hand.
    #[inline(always)]
    pub(super) fn eval_number(&mut self, expr: &Expr) -> Eval<Value> {
        if let ExprKind::Binary(op, sides) = &expr.kind
            && let Some(n) = self.calculate(*op, sides, DEEPEST_SUM)
        {
            return Ok(Value::Int(n));
        }
        self.eval(expr)
    }

    /// Changes nothing, so `None` only means that the expression must be evaluated.
    #[inline(always)]
    fn calculate(&self, op: BinaryOp, [left, right]: &[Expr; 2], depth: u32) -> Option<i64> {
        operator::calculate_whole_numbers(
            op,
            self.operand(left, depth)?,
            self.operand(right, depth)?,
        )
    }

    #[inline(always)]
    fn operand(&self, expr: &Expr, depth: u32) -> Option<i64> {
        match &expr.kind {
            ExprKind::Int(n) => Some(*n),
            ExprKind::Local(slot) | ExprKind::Take(slot) => self.local(*slot).as_int(),
            ExprKind::Binary(op, sides) if depth > 0 => self.calculate_inner(*op, sides, depth - 1),
            _ => None,
        }
    }

    #[inline(never)]
    fn calculate_inner(&self, op: BinaryOp, sides: &[Expr; 2], depth: u32) -> Option<i64> {
        self.calculate(op, sides, depth)
    }

    #[inline(always)]
    pub(super) fn eval_binary(
        &mut self,
        op: BinaryOp,
        sides: &[Expr; 2],
        span: &Span,
    ) -> Eval<Value> {
        let left = self.eval(&sides[0])?;
        let right = self.eval(&sides[1])?;
        self.operate(op, left, right, span)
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

    #[inline(always)]
    pub(super) fn eval_assign(&mut self, slot: Slot, value: &Expr) -> Eval<Value> {
        let value = self.eval_number(value)?;
        self.set_local(slot, value);
        Ok(Value::None)
    }

    #[inline(always)]
    pub(super) fn eval_default(&mut self, slot: Slot, value: &Expr) -> Eval<Value> {
        match self.local(slot) {
            Value::Unset => self.eval_assign(slot, value),
            _ => Ok(Value::None),
        }
    }

    /// Moves the old value out, so that a list or a text grows in place.
    #[inline(always)]
    pub(super) fn eval_update(&mut self, update: &Expr) -> Eval<Value> {
        let ExprKind::Update(slot, op, value) = &update.kind else { return self.eval(update) };
        let right = match &value.kind {
            // `xs += [x]` needs no list to be made.
            ExprKind::List(items) if *op == BinaryOp::Add && items.len() == 1 => {
                let item = self.eval(&items[0])?;
                if let Value::List(list) = &mut self.stack[self.base + slot]
                    && let Some(list) = Rc::get_mut(list)
                {
                    list.push(item)?;
                    return Ok(Value::None);
                }
                Value::list(vec![item])?
            }
            _ => self.eval_number(value)?,
        };
        let left = self.take_local(*slot);
        let result = self.operate(*op, left, right, &update.span)?;
        self.set_local(*slot, result);
        Ok(Value::None)
    }

    #[inline(always)]
    pub(super) fn eval_list(&mut self, items: &[Expr]) -> Eval<Value> {
        let mut list = List::with_room(items.len());
        for item in items {
            list.push(self.eval(item)?)?;
        }
        Ok(list.into())
    }

    #[inline(always)]
    pub(super) fn eval_record(&mut self, shape: ShapeId, values: &[Expr]) -> Eval<Value> {
        let values = self.eval_all(values)?;
        Ok(self.record(shape, values)?)
    }

    #[inline]
    pub(super) fn eval_all(&mut self, exprs: &[Expr]) -> Eval<Vec<Value>> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            values.push(self.eval(expr)?);
        }
        Ok(values)
    }

    #[inline]
    pub fn constant(&mut self, constant: Constant) -> Value {
        match constant {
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
        let keys = match self.caches.shapes.get(shape.0) {
            Some(keys) => keys.clone(),
            None => {
                let symbols = &self.program[shape];
                let keys = Shape::new(symbols.iter().map(|&key| self.text_of(key).clone()));
                self.caches.shapes.get_or_make(shape.0, || Rc::new(keys)).clone()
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
