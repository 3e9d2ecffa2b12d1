//! Arithmetic, joining and ranges.

use std::rc::Rc;

use super::Machine;
use crate::diagnostic::{Eval, Fallible, Fault, error};
use crate::number::Number;
use crate::program::Member;
use crate::syntax::ast::BinaryOp;
use crate::value::{Count, Formula, List, Range, Value};

/// The result for two whole numbers, where that is quick and cannot fail.
#[inline(always)]
pub(super) fn on_whole_numbers(op: BinaryOp, a: i64, b: i64) -> Option<Value> {
    match calculate_whole_numbers(op, a, b) {
        Some(n) => Some(Value::Int(n)),
        None => compare_whole_numbers(op, a, b).map(Value::from),
    }
}

#[inline(always)]
pub(super) fn calculate_whole_numbers(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Subtract => a.checked_sub(b),
        BinaryOp::Multiply => a.checked_mul(b),
        BinaryOp::Divide if b > 0 && a % b == 0 => Some(a / b),
        BinaryOp::Div if b > 0 => Some(a.div_euclid(b)),
        BinaryOp::Mod if b > 0 => Some(a.rem_euclid(b)),
        _ => None,
    }
}

#[inline(always)]
pub(super) fn compare_whole_numbers(op: BinaryOp, a: i64, b: i64) -> Option<bool> {
    match op {
        BinaryOp::Equal => Some(a == b),
        BinaryOp::NotEqual => Some(a != b),
        BinaryOp::Less => Some(a < b),
        BinaryOp::AtMost => Some(a <= b),
        BinaryOp::Greater => Some(a > b),
        BinaryOp::AtLeast => Some(a >= b),
        _ => None,
    }
}

fn arithmetic(op: BinaryOp) -> Option<fn(Number, Number) -> Fallible<Number>> {
    Some(match op {
        BinaryOp::Add => Number::add,
        BinaryOp::Subtract => Number::subtract,
        BinaryOp::Multiply => Number::multiply,
        BinaryOp::Divide => Number::divide,
        BinaryOp::Div => Number::div_floor,
        BinaryOp::Mod => Number::modulo,
        BinaryOp::Of => Number::percent_of,
        BinaryOp::Power => Number::power,
        _ => return None,
    })
}

impl Machine<'_> {
    #[inline(never)]
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Eval<Value> {
        if op.is_comparison() {
            return self.compare(op, &left, &right).map(Value::from);
        }
        if (matches!(left, Value::Count(_)) || matches!(right, Value::Count(_)))
            && let Some(count) = Count::calculate(op, &left, &right)
        {
            return Ok(count);
        }
        let Some(calculate) = arithmetic(op) else { return self.range(&left, &right) };
        if let (Some(a), Some(b)) = (left.as_number(), right.as_number()) {
            return Ok(calculate(a, b)?.into());
        }
        let in_formula =
            |side: &Value| matches!(side, Value::Formula(_)) || side.as_number().is_some();
        if in_formula(&left) && in_formula(&right) {
            return Ok(Value::Formula(Rc::new(Formula::joined(op, [left, right])?)));
        }
        if op == BinaryOp::Add {
            return self.join(left, right);
        }
        Err(self.cannot_calculate(op, &left, &right).into())
    }

    pub fn negate(&mut self, value: Value) -> Eval<Value> {
        if let Some(count) = Count::calculate(BinaryOp::Subtract, &Value::Int(0), &value) {
            return Ok(count);
        }
        if let Some(number) = value.as_number() {
            return Ok(number.negate()?.into());
        }
        if matches!(value, Value::Formula(_)) {
            return self.binary(BinaryOp::Subtract, Value::Int(0), value);
        }
        let message =
            format!("Only a number can be negative, but this is {}.", self.describe(&value));
        Err(error("wrong-type", message).help(self.number_hint(&value)).into())
    }

    /// `+` on two texts, lists or records. The left one grows in place if nothing else holds it.
    fn join(&mut self, mut left: Value, right: Value) -> Eval<Value> {
        match (&mut left, &right, right.as_items()) {
            (Value::Text(text), Value::Text(more), _) => {
                let copied = if text.is_shared() { text.len() } else { 0 };
                self.work((copied + more.len()) / 16)?;
                text.append(more)?;
            }
            (Value::List(list), _, Some(more)) => {
                let copied = if Rc::strong_count(list) > 1 { list.items().len() } else { 0 };
                self.work(copied + more.expanded_len()?)?;
                let list = Rc::make_mut(list);
                more.iter().try_for_each(|item| list.push(item))?;
            }
            (Value::Range(range), _, Some(_)) => {
                let expanded = List::new(crate::value::Items::Range(**range).to_vec()?)?;
                self.work(expanded.items().len())?;
                return self.join(expanded.into(), right);
            }
            (Value::Record(record), Value::Record(more), _) => {
                let copied = if Rc::strong_count(record) > 1 { record.len() } else { 0 };
                self.work(copied + more.len())?;
                Rc::make_mut(record).merge(more)?;
            }
            _ => {
                let fault = self.cannot_calculate(BinaryOp::Add, &left, &right);
                return Err(fault.into());
            }
        }
        Ok(left)
    }

    fn range(&mut self, first: &Value, last: &Value) -> Eval<Value> {
        if let (Value::Member(first), Value::Member(last)) = (first, last)
            && first.scale() == last.scale()
        {
            let member = |index| Value::Member(Member::new(first.scale(), index));
            return Ok(Value::list((first.index()..=last.index()).map(member).collect())?);
        }
        let whole = |end: &Value| {
            end.as_number().and_then(Number::to_whole).ok_or_else(|| {
                let found = self.describe(end);
                let message =
                    format!("A range runs between whole numbers, but one end is {found}.");
                error("bad-range", message).help(match end.as_number() {
                    Some(_) => "Make it whole with `round`, `floor` or `ceil`.",
                    None => "Write it as `1..6`.",
                })
            })
        };
        let (first, last) = (whole(first)?, whole(last)?);
        let count = (i128::from(last) - i128::from(first) + 1).max(0);
        let Ok(count) = i64::try_from(count) else {
            let fault = error("too-large", "This range has more items than can be counted.");
            return Err(fault.help("Bring its ends closer together.").into());
        };
        Ok(Value::Range(Rc::new(Range { first, count: count as u64 })))
    }

    #[cold]
    fn cannot_calculate(&self, op: BinaryOp, left: &Value, right: &Value) -> Box<Fault> {
        let odd = if left.as_number().is_some() { right } else { left };
        let help = match (op, left, right) {
            (BinaryOp::Add, Value::Text(_), _) | (BinaryOp::Add, _, Value::Text(_))
                if left.as_items().is_none() =>
            {
                "To put a value into a text, write it in braces, as in \"hit for {n}\". To \
                 calculate with a text, write `number(x)`."
                    .into()
            }
            (BinaryOp::Add, Value::List(_) | Value::Range(_), _) => {
                "To add an item, put it in a list: `xs + [x]`. To add to the total, write \
                 `sum(xs) + x`."
                    .into()
            }
            (BinaryOp::Multiply, Value::List(list), count)
            | (BinaryOp::Multiply, count, Value::List(list))
                if let Some(count) = count.as_int() =>
            {
                match list.items() {
                    [_] => format!(
                        "For {count} of them, write `repeat({count}, x)` in place of `[x] * {count}`."
                    ),
                    _ => format!(
                        "To repeat the list, write `repeat({count}, xs).flatten()`. To multiply each \
                         item, write `xs.map(fn(x) => x * {count})`."
                    ),
                }
            }
            (BinaryOp::Multiply, Value::Entry(_), count)
            | (BinaryOp::Multiply, count, Value::Entry(_))
                if let Some(count) = count.as_int() =>
            {
                format!(
                    "For a list of {count} of them, write `repeat({count}, x)`. To calculate, take one of its fields."
                )
            }
            (BinaryOp::Add, Value::Entry(_), Value::Record(_)) => {
                "To change an entry's fields, write `x with { … }`.".into()
            }
            (BinaryOp::Subtract, Value::Record(_), _) => {
                "To remove a field, write `without(r, \"name\")`.".into()
            }
            _ => self.number_hint(odd),
        };
        let (left, right) = (self.describe(left), self.describe(right));
        let message = format!("`{}` does not work on {left} and {right}.", op.symbol());
        error("wrong-type", message).help(help)
    }
}
