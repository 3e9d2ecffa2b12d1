//! A number that best play adds to without knowing it, such as the turns taken so far.

use std::cell::Cell;
use std::rc::Rc;

use super::Value;
use crate::number::Number;
use crate::syntax::ast::BinaryOp;

/// The unknown number behind some [`Count`]s. Its copies are all the same counter.
#[derive(Clone, Debug, Default)]
pub(crate) struct Counter(Rc<Cell<bool>>);

impl Counter {
    /// Notes that a script has needed the number itself, so whatever came of that is wrong.
    pub fn note_read(&self) {
        self.0.set(true);
    }

    pub fn was_read(&self) -> bool {
        self.0.get()
    }
}

impl PartialEq for Counter {
    fn eq(&self, other: &Counter) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

/// So many `times` a counter, `plus` a known number.
#[derive(Debug, PartialEq)]
pub(crate) struct Count {
    pub counter: Counter,
    pub times: i64,
    pub plus: i64,
}

impl Count {
    pub fn of(counter: &Counter) -> Value {
        Value::Count(Rc::new(Count { counter: counter.clone(), times: 1, plus: 0 }))
    }

    /// What an operator gives for a count and a whole number, if that is a count again.
    pub fn calculate(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
        let (count, factor, more) = match (op, left, right) {
            (BinaryOp::Add, Value::Count(count), Value::Int(n))
            | (BinaryOp::Add, Value::Int(n), Value::Count(count)) => (count, 1, *n),
            (BinaryOp::Subtract, Value::Count(count), Value::Int(n)) => {
                (count, 1, n.checked_neg()?)
            }
            (BinaryOp::Subtract, Value::Int(n), Value::Count(count)) => (count, -1, *n),
            (BinaryOp::Multiply, Value::Count(count), Value::Int(n))
            | (BinaryOp::Multiply, Value::Int(n), Value::Count(count)) => (count, *n, 0),
            _ => return None,
        };
        let times = count.times.checked_mul(factor)?;
        let plus = count.plus.checked_mul(factor)?.checked_add(more)?;
        Some(Value::Count(Rc::new(Count { counter: count.counter.clone(), times, plus })))
    }

    /// It has no number to give.
    #[cold]
    pub(super) fn read(&self) -> Option<Number> {
        self.counter.note_read();
        None
    }
}

impl Value {
    /// Goes through the counts inside a value.
    pub fn each_count(&self, visit: &mut dyn FnMut(&Count)) {
        self.each_inside(&mut |part| {
            if let Value::Count(count) = part {
                visit(count);
            }
        });
    }

    /// For a value that goes where its counts could not be found again.
    pub fn read_counts(&self) {
        self.each_count(&mut |count| count.counter.note_read());
    }
}
