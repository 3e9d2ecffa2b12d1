//! The numbers inside a value, each by the way to it.

use std::rc::Rc;

use crate::diagnostic::Fallible;
use crate::program::{Program, Symbol};
use crate::value::{Entry, Text, Value};

/// A longer list is a table of data, and no part of it is picked out.
const LONGEST_LIST: usize = 12;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Item(usize),
    Key(Text),
    Field(Symbol),
}

pub(super) type Path = Vec<Part>;

/// Visits each whole number with its path. For a count, the number is its known part.
pub(super) fn each_number(value: &Value, path: &mut Path, visit: &mut dyn FnMut(&Path, i64)) {
    let parts: Vec<(Part, &Value)> = match value {
        Value::Int(n) => return visit(path, *n),
        Value::Count(count) => return visit(path, count.plus),
        Value::List(list) if list.items().len() <= LONGEST_LIST => {
            (0..).map(Part::Item).zip(list.items()).collect()
        }
        Value::Record(record) => {
            record.iter().map(|(key, value)| (Part::Key(key.clone()), value)).collect()
        }
        Value::Entry(entry) => {
            entry.pins().iter().map(|(name, value)| (Part::Field(*name), value)).collect()
        }
        _ => return,
    };
    for (part, value) in parts {
        path.push(part);
        each_number(value, path, visit);
        path.pop();
    }
}

pub(super) fn part_of<'v>(value: &'v Value, path: &[Part]) -> Option<&'v Value> {
    path.iter().try_fold(value, |value, part| match (value, part) {
        (Value::List(list), Part::Item(place)) => list.items().get(*place),
        (Value::Record(record), Part::Key(key)) => record.get(key),
        (Value::Entry(entry), Part::Field(name)) => entry.pinned(*name),
        _ => None,
    })
}

/// The value with something new at the end of a path that it has.
pub(super) fn with_part(
    program: &Program,
    mut value: Value,
    path: &[Part],
    new: Value,
) -> Fallible<Value> {
    let Some((part, rest)) = path.split_first() else { return Ok(new) };
    let old = part_of(&value, &path[..1]).cloned().unwrap_or_default();
    let new = with_part(program, old, rest, new)?;
    match (&mut value, part) {
        (Value::List(list), Part::Item(place)) => drop(Rc::make_mut(list).replace(*place, new)?),
        (Value::Record(record), Part::Key(key)) => Rc::make_mut(record).insert(key.clone(), new)?,
        (Value::Entry(entry), Part::Field(name)) => {
            let index = program[entry.kind()].field_index[name];
            Entry::to_change(entry, index).pin(index, *name, new)?;
        }
        _ => {}
    }
    Ok(value)
}
