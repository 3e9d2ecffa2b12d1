//! Values as the prompt shows them: entries in a few lines, and copies that nobody has kept.

use crate::diagnostic::Eval;
use crate::display::{self, field_name};
use crate::eval::Machine;
use crate::program::Program;
use crate::value::Value;

/// How far inside lists and records an entry is looked for.
const DEEPEST: usize = 3;
/// A longer list is data, and not a party.
const LONGEST: usize = 200;

/// A value with each entry in it as its `_brief` or `_printed`, or none if no entry in it has one.
pub(crate) fn brief(machine: &mut Machine, value: &Value) -> Eval<Option<String>> {
    brief_within(machine, value, DEEPEST)
}

fn brief_within(machine: &mut Machine, value: &Value, depth: usize) -> Eval<Option<String>> {
    let parts: Vec<(Option<String>, &Value)> = match value {
        Value::Entry(entry) => {
            return match machine.text_field(entry, "_brief")? {
                None => machine.text_field(entry, "_printed"),
                brief => Ok(brief),
            };
        }
        Value::List(list) if depth > 0 && list.items().len() <= LONGEST => {
            list.items().iter().map(|item| (None, item)).collect()
        }
        Value::Record(record) if depth > 0 && record.len() <= LONGEST => {
            record.iter().map(|(key, value)| (Some(field_name(key)), value)).collect()
        }
        _ => return Ok(None),
    };
    let briefs = parts.iter().map(|(_, part)| brief_within(machine, part, depth - 1));
    let briefs = briefs.collect::<Eval<Vec<_>>>()?;
    if briefs.iter().all(Option::is_none) {
        return Ok(None);
    }
    let mut lines = Vec::new();
    for ((key, part), brief) in parts.into_iter().zip(briefs) {
        let text = brief.map_or_else(|| machine.to_text(part), Ok)?;
        let text = display::safe(&text);
        lines.push(match key {
            Some(key) if text.contains('\n') => format!("{key}:\n  {}", text.replace('\n', "\n  ")),
            Some(key) => format!("{key}: {text}"),
            None => text.into_owned(),
        });
    }
    Ok(Some(lines.join("\n")))
}

/// Each entry that a name holds and of which `result` has a changed copy: the code that reaches it,
/// and the code that reaches the copy from `_`, if that is sure. `typed` is the input.
pub(super) fn unkept(
    program: &Program,
    typed: &str,
    result: &Value,
    names: &[(&str, &Value)],
) -> Vec<(String, Option<String>)> {
    let (mut held, mut copies) = (Vec::new(), Vec::new());
    for (name, value) in names {
        find_entries(Some(program), value, name.to_string(), DEEPEST, &mut held);
    }
    find_entries(None, result, "_".into(), DEEPEST, &mut copies);
    copies.retain(|(_, copy)| held.iter().all(|(_, entry)| !copy.is_identical(entry)));
    let is_kin = |a: &Value, b: &Value| match (a, b) {
        (Value::Entry(a), Value::Entry(b)) => {
            (a.kind(), a.origin.listed, &a.name) == (b.kind(), b.origin.listed, &b.name)
        }
        _ => false,
    };
    // Among look-alikes, such as three orcs, only the input can tell whose copy it is.
    let pair = |(path, copy): (String, &Value)| {
        let kin = held.iter().filter(|(_, entry)| is_kin(entry, copy));
        let kin: Vec<&str> = kin.map(|(place, _)| place.as_str()).collect();
        let spelt: Vec<&str> = kin.iter().copied().filter(|place| typed.contains(place)).collect();
        match (&kin[..], &spelt[..]) {
            ([only], _) | (_, [only]) => Some((only.to_string(), Some(path))),
            _ => Some((kin.first()?.split(['.', '[']).next()?.to_string(), None)),
        }
    };
    let mut pairs: Vec<_> = copies.into_iter().filter_map(pair).collect();
    let mut seen = std::collections::HashSet::new();
    pairs.retain(|(place, _)| seen.insert(place.clone()));
    pairs
}

/// With a program, it also looks into the fields that play has set, such as the sides of a fight.
fn find_entries<'v>(
    program: Option<&Program>,
    value: &'v Value,
    path: String,
    depth: usize,
    found: &mut Vec<(String, &'v Value)>,
) {
    let field = |key: &str| match field_name(key) {
        key if key.starts_with('"') => format!("[{key}]"),
        key => format!(".{key}"),
    };
    let is_worth = |part: &Value| depth > 0 && !part.is_plain();
    let parts: Vec<(String, &Value)> = match value {
        Value::Entry(entry) if found.len() < LONGEST => {
            found.push((path.clone(), value));
            let pins = entry.pins().iter().filter(|(_, part)| is_worth(part));
            let pins = pins.filter_map(|(name, part)| Some((&program?[*name], part)));
            let public = pins.filter(|(name, _)| !name.starts_with('_'));
            public.map(|(name, part)| (field(name), part)).collect()
        }
        Value::List(list) if list.items().len() <= LONGEST => {
            let items = list.items().iter().zip(1..).filter(|(item, _)| is_worth(item));
            items.map(|(item, at)| (format!("[{at}]"), item)).collect()
        }
        Value::Record(record) if record.len() <= LONGEST => {
            let fields = record.iter().filter(|(_, item)| is_worth(item));
            fields.map(|(key, item)| (field(key), item)).collect()
        }
        _ => return,
    };
    for (step, part) in parts {
        find_entries(program, part, format!("{path}{step}"), depth - 1, found);
    }
}
