//! Arithmetic on one number, or on a list of them.

use indexmap::IndexMap;

use super::Call;
use crate::diagnostic::{Eval, Fallible, Fault};
use crate::eval::Machine;
use crate::number::{Number, overflow};
use crate::program::Builtin;
use crate::syntax::ast::BinaryOp;
use crate::value::{Items, Range, Text, Value};

const NEAR_ENOUGH: Number = Number::Ratio(1, 1_000_000_000);

impl Machine<'_> {
    pub(super) fn change_number(
        &self,
        call: Call,
        change: fn(Number) -> Fallible<Number>,
    ) -> Eval<Value> {
        Ok(change(self.number_at(call, 0)?)?.into())
    }

    pub(super) fn round_number(&self, call: Call) -> Eval<Value> {
        let x = self.number_at(call, 0)?;
        if matches!(call[1], Value::Unset) {
            return Ok(x.round()?.into());
        }
        let step = self.number_at(call, 1)?;
        if step.is_negative() || step.is_zero() {
            let help = "`to` is a step: `to: 10` rounds to tens, and `to: 0.01` to two decimals.";
            return Err(self.unfit(call, 1, "a number above 0").help(help).into());
        }
        Ok(x.divide(step)?.round()?.multiply(step)?.into())
    }

    pub(super) fn are_near(&self, call: Call) -> Eval<Value> {
        let (a, b) = (self.number_at(call, 0)?, self.number_at(call, 1)?);
        let by =
            if matches!(call[2], Value::Unset) { NEAR_ENOUGH } else { self.number_at(call, 2)? };
        if by.is_negative() {
            return Err(self.unfit(call, 2, "0 or more").into());
        }
        // A gap too wide to be a number is not near.
        let gap = a.subtract(b).and_then(Number::abs);
        Ok(gap.is_ok_and(|gap| gap.compare(by).is_le()).into())
    }

    /// `sum` and `product`.
    pub(super) fn total_of(&mut self, call: Call) -> Eval<Value> {
        let items = self.items_at(call, 0)?;
        let (op, start) = match (call.builtin, items) {
            (Builtin::Sum, Items::Range(range)) => return Ok(sum_of_range(range)?),
            (Builtin::Sum, Items::List(records @ [Value::Record(_), ..])) => {
                return self.sum_of_records(call, records);
            }
            (Builtin::Sum, _) => (BinaryOp::Add, 0),
            // Any other long range overflows within a few items.
            (_, Items::Range(range)) if range.count > 21 && matches!(range.first, -20..=0) => {
                return Ok(Value::Int(0));
            }
            _ => (BinaryOp::Multiply, 1),
        };
        let mut total = None;
        for item in items.iter() {
            self.work(1)?;
            if item.as_number().is_none() && !matches!(item, Value::Formula(_)) {
                return Err(self.cannot_total(call, &item).into());
            }
            total = Some(match total {
                Some(total) => self.binary(op, total, item)?,
                None => item,
            });
        }
        Ok(total.unwrap_or(Value::Int(start)))
    }

    /// Adds up each field. If the records differ in their fields, those of the sum are in
    /// alphabetical order, so that the order of the list makes no difference.
    fn sum_of_records(&mut self, call: Call, items: &[Value]) -> Eval<Value> {
        let (mut totals, mut are_alike) = (IndexMap::<Text, Value>::new(), true);
        for item in items {
            let (Value::Record(record), Value::Record(first)) = (item, &items[0]) else {
                let got = self.describe(item);
                let message = format!("`sum` cannot add {got} to a record.");
                let help = "Make every item a record. An empty one, `{}`, adds nothing.";
                return Err(call.fault("wrong-type", message).help(help).into());
            };
            self.work(1 + record.len())?;
            are_alike &= record.has_shape_of(first);
            for (key, amount) in record.iter() {
                if amount.as_number().is_none() {
                    let (key, got) = (&**key, self.describe(amount));
                    let message =
                        format!("`sum` needs numbers, but the field `{key}` holds {got}.");
                    let help =
                        "Take a number from each item first, as in `xs.map(fn(x) => x.weight)`.";
                    return Err(call.fault("wrong-type", message).help(help).into());
                }
                let total = totals.entry(key.clone()).or_insert(Value::Int(0));
                *total = self.binary(BinaryOp::Add, std::mem::take(total), amount.clone())?;
            }
        }
        if !are_alike {
            totals.sort_keys();
        }
        Ok(Value::record(totals)?)
    }

    fn cannot_total(&self, call: Call, item: &Value) -> Box<Fault> {
        let (name, got) = (call.name(), self.describe(item));
        let help = match item {
            Value::True | Value::False => "To count the true ones, write `count(xs, true)`.",
            Value::Text(_) => "To put texts together, write `join(xs)`.",
            Value::List(_) | Value::Range(_) => "Open the inner lists first, with `flatten(xs)`.",
            Value::None => "Leave those out first, with `xs.filter(fn(x) => x != none)`.",
            _ => "Take a number from each item first, as in `xs.map(fn(x) => x.weight)`.",
        };
        call.fault("wrong-type", format!("`{name}` needs numbers, but the list holds {got}."))
            .help(help)
    }
}

fn sum_of_range(range: Range) -> Fallible<Value> {
    let (first, count) = (i128::from(range.first), i128::from(range.count));
    let doubled = (2 * first + count - 1).checked_mul(count);
    doubled.and_then(|n| i64::try_from(n / 2).ok()).map(Value::Int).ok_or_else(overflow)
}
