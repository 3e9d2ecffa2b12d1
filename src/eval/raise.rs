//! Finding the numbers inside a value, and raising one of them to see how much it matters.

use std::rc::Rc;

use super::Machine;
use crate::diagnostic::Eval;
use crate::number::Number;
use crate::program::EntryId;
use crate::syntax::ast::BinaryOp;
use crate::syntax::is_name;
use crate::value::{Roll, Value};

/// The way to a part of a value: the place of a field or an item at each level.
type Path = Vec<usize>;

/// A number, a Roll, or a list of numbers, which rise together.
pub(crate) struct Input {
    /// Such as `mus` or `skills["Long Sword"]`.
    pub name: String,
    /// What it is before it is raised.
    pub value: String,
    pub path: Path,
}

/// A listed entry that has one input raised wherever it is looked up.
pub(crate) struct Raised<'a> {
    pub entry: EntryId,
    pub path: &'a [usize],
    pub by: Number,
}

fn is_input(value: &Value) -> bool {
    match value {
        Value::Roll(roll) => !matches!(**roll, Roll::Fixed(Value::None)),
        Value::List(list) => {
            !list.items().is_empty() && list.items().iter().all(|item| item.as_number().is_some())
        }
        _ => value.as_number().is_some(),
    }
}

impl Machine<'_> {
    /// Every input of a value. Those of an entry are the fields that `with` could set; the entries
    /// that it refers to are not looked into.
    pub fn inputs(&mut self, value: &Value) -> Eval<Vec<Input>> {
        let mut found = Vec::new();
        self.gather_inputs(value, "", &[], false, &mut found)?;
        Ok(found)
    }

    fn gather_inputs(
        &mut self,
        value: &Value,
        name: &str,
        path: &[usize],
        is_in_entry: bool,
        found: &mut Vec<Input>,
    ) -> Eval<()> {
        self.work(1 + path.len())?;
        if is_input(value) {
            found.push(Input { name: name.into(), value: self.brief(value), path: path.into() });
            return Ok(());
        }
        let field = |key: &str| match name {
            "" => key.into(),
            _ if is_name(key) => format!("{name}.{key}"),
            _ => format!("{name}[{}]", crate::syntax::quote(key)),
        };
        let mut parts = Vec::new();
        match value {
            Value::Record(record) => {
                let fields = record.iter().enumerate();
                parts.extend(fields.map(|(at, (key, part))| (at, field(key), part.clone())));
            }
            Value::List(list) => {
                let items = list.items().iter().enumerate();
                parts.extend(
                    items.map(|(at, item)| (at, format!("{name}[{}]", at + 1), item.clone())),
                );
            }
            Value::Entry(entry) if !is_in_entry => {
                let program = self.program;
                for (at, def) in program[entry.kind()].fields.iter().enumerate() {
                    if !def.derived && !program[def.name].starts_with('_') {
                        parts.push((at, field(&program[def.name]), self.held_field(entry, at)?));
                    }
                }
            }
            _ => {}
        }
        let is_in_entry = is_in_entry || matches!(value, Value::Entry(_));
        parts.into_iter().try_for_each(|(at, name, part)| {
            self.gather_inputs(&part, &name, &[path, &[at]].concat(), is_in_entry, found)
        })
    }

    /// A copy of a value, with the input at the end of a path raised.
    pub fn raised(&mut self, value: &Value, path: &[usize], by: Number) -> Eval<Value> {
        Ok(match (value, path) {
            (Value::Entry(entry), &[at, ref rest @ ..]) => {
                let part = self.held_field(entry, at)?;
                let (part, mut copy) = (self.raised(&part, rest, by)?, entry.clone());
                Rc::make_mut(&mut copy).pin(
                    at,
                    self.program[entry.kind()].fields[at].name,
                    part,
                )?;
                Value::Entry(copy)
            }
            (Value::Record(record), &[at, ref rest @ ..]) if at < record.len() => {
                let (part, mut copy) =
                    (self.raised(&record.values()[at], rest, by)?, record.clone());
                Rc::make_mut(&mut copy).replace(at, part)?;
                Value::Record(copy)
            }
            (Value::List(list), _) => {
                let item = |(at, item): (usize, &Value)| match path.split_first() {
                    Some((&chosen, _)) if chosen != at => Ok(item.clone()),
                    _ => self.raised(item, path.get(1..).unwrap_or_default(), by),
                };
                Value::list(list.items().iter().enumerate().map(item).collect::<Eval<_>>()?)?
            }
            (Value::Roll(roll), _) => {
                let step = Rc::new(Roll::Fixed(by.into()));
                Value::Roll(Rc::new(Roll::joined(BinaryOp::Add, roll.clone(), step)?))
            }
            _ => self.binary(BinaryOp::Add, value.clone(), by.into())?,
        })
    }
}
