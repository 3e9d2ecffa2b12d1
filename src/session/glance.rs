//! Values as the prompt shows them: entries in a few lines, and copies that nobody has kept.

use std::rc::Rc;

use crate::diagnostic::Eval;
use crate::display::{self, field_name};
use crate::eval::Machine;
use crate::value::{Entry, Value};

/// The field in which a kind says how its entries look at the prompt.
const BRIEF: &str = "_brief";
/// How far inside lists and records an entry is looked for.
const DEEPEST: usize = 3;
/// A longer list is data, and not a party.
const LONGEST: usize = 200;

/// A value with each entry in it as its `_brief`, or none if no entry in it has one.
pub(crate) fn brief(machine: &mut Machine, value: &Value) -> Eval<Option<String>> {
    brief_within(machine, value, DEEPEST)
}

fn brief_within(machine: &mut Machine, value: &Value, depth: usize) -> Eval<Option<String>> {
    let parts: Vec<(Option<String>, &Value)> = match value {
        Value::Entry(entry) => return text_field(machine, entry, BRIEF),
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

/// A field's text, if the entry has that field and it is not blank. A user's own comes first.
pub(crate) fn text_field(
    machine: &mut Machine,
    entry: &Rc<Entry>,
    name: &str,
) -> Eval<Option<String>> {
    let (kind, symbols) = (&machine.program[entry.kind()], &machine.program.symbols);
    let plain = symbols.find(name);
    let mut both = plain.and_then(|it| symbols.twin(it)).into_iter().chain(plain);
    let Some(&index) = both.find_map(|symbol| kind.field_index.get(&symbol)) else {
        return Ok(None);
    };
    Ok(match machine.held_field(entry, index)? {
        Value::Text(text) if !text.trim().is_empty() => Some(text.trim_end().into()),
        _ => None,
    })
}

/// Each entry that a name holds and of which `result` has a changed copy: the code that reaches it,
/// and the code that reaches the copy from `_`, if that is sure.
pub(super) fn unkept(result: &Value, names: &[(&str, &Value)]) -> Vec<(String, Option<String>)> {
    let (mut held, mut copies) = (Vec::new(), Vec::new());
    for (name, value) in names {
        find_entries(value, name.to_string(), DEEPEST, &mut held);
    }
    find_entries(result, "_".into(), DEEPEST, &mut copies);
    copies.retain(|(_, copy)| held.iter().all(|(_, entry)| !copy.is_identical(entry)));
    let is_kin = |a: &Value, b: &Value| match (a, b) {
        (Value::Entry(a), Value::Entry(b)) => Rc::ptr_eq(&a.origin, &b.origin) && a.name == b.name,
        _ => false,
    };
    // Among look-alikes, such as three orcs, there is no telling whose copy it is.
    let pair = |(path, copy): (String, &Value)| {
        let mut kin = held.iter().filter(|(_, entry)| is_kin(entry, copy)).map(|(it, _)| it);
        let first = kin.next()?;
        Some((first.clone(), kin.next().is_none().then_some(path)))
    };
    let mut pairs: Vec<_> = copies.into_iter().filter_map(pair).collect();
    let mut seen = std::collections::HashSet::new();
    pairs.retain(|(place, _)| seen.insert(place.clone()));
    pairs
}

fn find_entries<'v>(
    value: &'v Value,
    path: String,
    depth: usize,
    found: &mut Vec<(String, &'v Value)>,
) {
    match value {
        Value::Entry(_) if found.len() < LONGEST => found.push((path, value)),
        Value::List(list) if depth > 0 && list.items().len() <= LONGEST => {
            for (item, at) in list.items().iter().zip(1..).filter(|(item, _)| !item.is_plain()) {
                find_entries(item, format!("{path}[{at}]"), depth - 1, found);
            }
        }
        Value::Record(record) if depth > 0 && record.len() <= LONGEST => {
            for (key, item) in record.iter().filter(|(_, item)| !item.is_plain()) {
                let key = field_name(key);
                let step =
                    if key.starts_with('"') { format!("[{key}]") } else { format!(".{key}") };
                find_entries(item, format!("{path}{step}"), depth - 1, found);
            }
        }
        _ => {}
    }
}
