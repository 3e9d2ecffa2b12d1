//! Equality, order and `in`.

use std::cmp::Ordering;
use std::mem::{Discriminant, discriminant};
use std::rc::Rc;

use smallvec::SmallVec;

use super::Machine;
use crate::diagnostic::{Eval, Fallible, Fault, error};
use crate::program::ScaleId;
use crate::syntax::ast::BinaryOp;
use crate::value::{Entry, FieldSet, Items, Roll, Value};

/// Values of one class can be compared with each other.
#[derive(PartialEq)]
enum Class {
    Bool,
    Number,
    List,
    Function,
    Member(ScaleId),
    Other(Discriminant<Value>),
}

fn class(value: &Value) -> Class {
    match value {
        Value::True | Value::False => Class::Bool,
        Value::Int(_) | Value::Ratio(_) | Value::Approx(_) => Class::Number,
        Value::List(_) | Value::Range(_) => Class::List,
        Value::Member(member) => Class::Member(member.scale()),
        _ if value.is_callable() => Class::Function,
        _ => Class::Other(discriminant(value)),
    }
}

fn copied_values(roll: &Roll, values: &mut Vec<Value>) {
    match roll {
        Roll::Code(closure) => values.extend_from_slice(&closure.captured),
        Roll::Fixed(_) | Roll::Applied(..) => {}
        Roll::Joined(_, sides, _) => sides.iter().for_each(|side| copied_values(side, values)),
    }
}

/// An entry compares with a text by its name.
fn name_and_entry<'v>(a: &'v Value, b: &'v Value) -> Option<(&'v str, &'v Entry)> {
    match (a, b) {
        (Value::Text(name), Value::Entry(entry)) | (Value::Entry(entry), Value::Text(name)) => {
            Some((name, entry))
        }
        _ => None,
    }
}

impl Machine<'_> {
    pub(super) fn compare(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Eval<bool> {
        Ok(match op {
            BinaryOp::Equal | BinaryOp::NotEqual if left.is_none() || right.is_none() => {
                (left.is_none() == right.is_none()) == (op == BinaryOp::Equal)
            }
            BinaryOp::Equal | BinaryOp::NotEqual => {
                if !self.comparable(left, right) {
                    return Err(self.cannot_compare(left, right).into());
                }
                self.equal(left, right)? == (op == BinaryOp::Equal)
            }
            BinaryOp::Less => self.order(left, right)?.is_lt(),
            BinaryOp::AtMost => self.order(left, right)?.is_le(),
            BinaryOp::Greater => self.order(left, right)?.is_gt(),
            BinaryOp::AtLeast => self.order(left, right)?.is_ge(),
            _ => self.contains(right, left)? == (op == BinaryOp::In),
        })
    }

    fn comparable(&self, left: &Value, right: &Value) -> bool {
        class(left) == class(right) || name_and_entry(left, right).is_some()
    }

    /// Equality as it is inside lists and records: values of differing types are unequal.
    #[inline]
    pub fn equal(&mut self, left: &Value, right: &Value) -> Eval<bool> {
        match (left, right) {
            (Value::Int(a), Value::Int(b)) => Ok(a == b),
            (Value::Member(a), Value::Member(b)) => Ok(a == b),
            (Value::Text(a), Value::Text(b)) if a.is(b) || a.length() != b.length() => Ok(a.is(b)),
            _ => self.equal_inside(left, right),
        }
    }

    fn equal_inside(&mut self, left: &Value, right: &Value) -> Eval<bool> {
        if let (Some(a), Some(b)) = (left.as_number(), right.as_number()) {
            return Ok(a.compare(b).is_eq());
        }
        if let (Some(a), Some(b)) = (left.as_items(), right.as_items()) {
            return Ok(a.len() == b.len() && self.equal_items(a, b)?);
        }
        if let Some((name, entry)) = name_and_entry(left, right) {
            self.work(name.len() / 64)?;
            return Ok(entry.is_called(name));
        }
        match (left, right) {
            (Value::None, other) | (other, Value::None) => Ok(other.is_none()),
            (Value::Text(a), Value::Text(b)) => {
                self.work(a.len().min(b.len()) / 64)?;
                Ok(a == b)
            }
            (Value::Record(a), Value::Record(b)) if a.len() == b.len() => {
                self.work(a.len())?;
                for (key, value) in a.iter() {
                    match b.get(key) {
                        Some(other) if self.equal(value, other)? => {}
                        _ => return Ok(false),
                    }
                }
                Ok(true)
            }
            (Value::Entry(a), Value::Entry(b)) => {
                // Which fields decided is not known, so a field that asks depends on them all.
                [a, b].into_iter().for_each(|entry| entry.note_reads(FieldSet::ALL));
                Ok(left.is_identical(right) || self.deeper(|m| m.equal_entries(a, b))?)
            }
            (Value::Formula(a), Value::Formula(b)) => {
                Ok(self.formula_text(a) == self.formula_text(b))
            }
            _ => Ok(left.is_identical(right)),
        }
    }

    fn equal_items(&mut self, these: Items, those: Items) -> Eval<bool> {
        if let (Items::Range(a), Items::Range(b)) = (these, those) {
            return Ok(a.count == 0 || a.first == b.first);
        }
        for (a, b) in these.iter().zip(those.iter()) {
            self.work(1)?;
            if !self.equal(&a, &b)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Derived fields follow from the others, so they are not compared.
    fn equal_entries(&mut self, a: &Rc<Entry>, b: &Rc<Entry>) -> Eval<bool> {
        if a.kind() != b.kind() || a.name != b.name {
            return Ok(false);
        }
        let (kind, fields) = (a.kind(), &self.program[a.kind()].fields);
        // Copies of one entry mostly differ in a field that `with` has changed.
        let differs =
            |(name, own): &&(_, Value)| !b.pinned(*name).is_some_and(|it| it.is_identical(own));
        let only_in_b = b.pins().iter().filter(|(name, _)| a.pinned(*name).is_none());
        let names = a.pins().iter().filter(differs).chain(only_in_b).map(|(name, _)| *name);
        let pinned: SmallVec<[usize; 8]> =
            names.filter_map(|name| self.field_place(kind, name)).collect();
        let others = (0..fields.len()).filter(|index| !pinned.contains(index));
        for index in pinned.iter().copied().chain(others).filter(|&it| !fields[it].derived) {
            let field = &fields[index];
            let (x, y) = (self.held_field(a, index)?, self.held_field(b, index)?);
            let same = match (&x, &y) {
                (Value::Roll(x), Value::Roll(y)) => self.equal_rolls([x, y], [a, b])?,
                // A function in a field may hold its own entry, which is being compared already.
                (Value::Closure(x), Value::Closure(y))
                    if a.pinned(field.name).or(b.pinned(field.name)).is_none() =>
                {
                    x.code == y.code
                }
                _ => self.equal(&x, &y)?,
            };
            if !same {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Two Roll fields are equal if they are written alike and have copied equal values. The entries
    /// that own them are being compared already.
    fn equal_rolls(&mut self, rolls: [&Roll; 2], owners: [&Rc<Entry>; 2]) -> Eval<bool> {
        match rolls {
            [Roll::Fixed(x), Roll::Fixed(y)] => return self.equal(x, y),
            [Roll::Joined(op, x, _), Roll::Joined(other_op, y, _)] => {
                return Ok(op == other_op
                    && self.equal_rolls([&x[0], &y[0]], owners)?
                    && self.equal_rolls([&x[1], &y[1]], owners)?);
            }
            _ => {}
        }
        let [these, those] = [0, 1].map(|side| {
            let mut values = Vec::new();
            copied_values(rolls[side], &mut values);
            values
                .retain(|value| !matches!(value, Value::Entry(it) if Rc::ptr_eq(it, owners[side])));
            values
        });
        Ok(self.roll_text(rolls[0]) == self.roll_text(rolls[1])
            && these.len() == those.len()
            && self.equal_items(Items::List(&these), Items::List(&those))?)
    }

    /// The order of `<`, which only numbers, texts, lists and members of one scale have.
    pub fn order(&mut self, left: &Value, right: &Value) -> Eval<Ordering> {
        if let (Some(a), Some(b)) = (left.as_number(), right.as_number()) {
            return Ok(a.compare(b));
        }
        match (left, right) {
            (Value::Member(a), Value::Member(b)) if a.scale() == b.scale() => return Ok(a.cmp(b)),
            (Value::Text(a), Value::Text(b)) => {
                self.work(a.len().min(b.len()) / 64)?;
                return Ok(a.cmp(b));
            }
            (Value::Range(_), Value::Range(_)) => return Ok(left.outcome_order(right)),
            _ => {}
        }
        let (Some(these), Some(those)) = (left.as_items(), right.as_items()) else {
            return Err(self.cannot_order(left, right).into());
        };
        for (a, b) in these.iter().zip(those.iter()) {
            self.work(1)?;
            match self.order(&a, &b)? {
                Ordering::Equal => {}
                unequal => return Ok(unequal),
            }
        }
        Ok(these.len().cmp(&those.len()))
    }

    fn contains(&mut self, whole: &Value, part: &Value) -> Eval<bool> {
        match (whole, part) {
            (Value::List(list), _) => {
                self.work(list.items().len())?;
                for item in list.items() {
                    if self.equal(item, part)? {
                        return Ok(true);
                    }
                }
                self.check_candidates(part, list.items().iter().cloned())?;
                Ok(false)
            }
            (Value::Range(range), _) => {
                self.check_candidates(part, Items::Range(**range).iter().take(1))?;
                let number = part.as_number().and_then(|number| number.to_whole());
                let step = number.map(|number| i128::from(number) - i128::from(range.first));
                Ok(step.is_some_and(|step| (0..i128::from(range.count)).contains(&step)))
            }
            (Value::Record(record), Value::Text(key)) => {
                self.work(key.len() / 64).map(|()| record.get(key).is_some())
            }
            (Value::Record(record), Value::Entry(entry)) => {
                self.work(record.len()).map(|()| record.keys().any(|key| entry.is_called(key)))
            }
            (Value::Entry(entry), Value::Text(key)) => {
                self.work(key.len() / 64).map(|()| self.field_named(entry, key).is_some())
            }
            (Value::Text(text), Value::Text(piece)) => {
                self.work(text.len() / 16)?;
                Ok(text.contains(&**piece))
            }
            (Value::Record(_) | Value::Text(_), Value::None) => Ok(false),
            _ => Err(self.cannot_look_in(whole, part).into()),
        }
    }

    /// Fails if there are candidates and none has the value's type, as it could never be found.
    pub fn check_candidates(
        &self,
        value: &Value,
        candidates: impl Iterator<Item = Value>,
    ) -> Fallible<()> {
        let mut candidates = candidates.filter(|candidate| !candidate.is_none()).peekable();
        match candidates.peek().cloned() {
            Some(first) if !value.is_none() && !candidates.any(|c| self.comparable(value, &c)) => {
                Err(self.cannot_compare(value, &first))
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn cannot_compare(&self, left: &Value, right: &Value) -> Box<Fault> {
        let (a, b) = (self.describe(left), self.describe(right));
        error("mixed-types", format!("This compares {a} with {b}, which can never be equal."))
            .help(self.comparison_help(left, right, "Compare two values of the same type."))
    }

    #[cold]
    fn cannot_order(&self, left: &Value, right: &Value) -> Box<Fault> {
        let (a, b) = (self.describe(left), self.describe(right));
        let usual = "Two numbers, two texts, two lists or two members of one scale have an order.";
        error("mixed-types", format!("There is no saying whether {a} is more or less than {b}."))
            .help(self.comparison_help(left, right, usual))
    }

    fn comparison_help(&self, left: &Value, right: &Value, usual: &str) -> String {
        let hint = self.comparison_hint(left, right).or_else(|| self.comparison_hint(right, left));
        hint.unwrap_or_else(|| usual.into())
    }

    fn comparison_hint(&self, one: &Value, other: &Value) -> Option<String> {
        Some(match (one, other) {
            (Value::Member(member), Value::Text(text)) => {
                let members = &self.program[member.scale()].members;
                let meant = members.iter().find(|name| name.eq_ignore_ascii_case(text));
                let name = meant.map_or(self.program.member_name(*member), String::as_str);
                format!("Write a scale's member without quotes, as in `{name}`.")
            }
            (Value::Member(_), Value::Member(_))
                if self.type_name(one) == self.type_name(other) =>
            {
                format!(
                    "Two different scales are called `{}`. A value made before a scale was declared \
                     again still belongs to the old one, so make it again.",
                    self.type_name(one)
                )
            }
            (Value::Text(_), Value::Int(_)) => "Write a number without quotes.".into(),
            _ if other.as_number().is_some() && class(one) != Class::Number => {
                self.number_hint(one)
            }
            _ => return None,
        })
    }

    #[cold]
    fn cannot_look_in(&self, whole: &Value, part: &Value) -> Box<Fault> {
        let help = match (whole, part) {
            (Value::Record(_), Value::Member(_)) => {
                "A record's keys are texts, so look for its `.name`."
            }
            (Value::Record(_) | Value::Text(_), _) => "Only a text can be looked for there.",
            (Value::Kind(_) | Value::Scale(_), _) => "Add `.all()` to get a list.",
            _ => "`in` looks in a list, among a record's keys, or in a text.",
        };
        let (whole, part) = (self.describe(whole), self.describe(part));
        error("wrong-type", format!("`in` cannot look for {part} in {whole}.")).help(help)
    }
}
