//! Stored values as code that gives them again.

use crate::display::field_name;
use crate::engine::call::float_literal;
use crate::session::campaign::{Code, Entry, Fields, Held, Stored, StoredType};
use crate::syntax::quote;

pub(super) fn let_line(held: &Held) -> String {
    binding(&held.name, &held.value, held.ty == Some(StoredType::Roll))
}

fn binding(name: &str, value: &Stored, is_roll: bool) -> String {
    format!("let {name}{} = {}", if is_roll { ": Roll" } else { "" }, literal(value))
}

fn literal(value: &Stored) -> String {
    match value {
        Stored::None => "none".into(),
        Stored::Bool(truth) => truth.to_string(),
        Stored::Int(whole) => whole.to_string(),
        Stored::Float(float) => float_literal(*float),
        Stored::Fraction(top, bottom) => format!("{top} / {bottom}"),
        Stored::Range(first, last) => format!("{first}..{last}"),
        Stored::Text(text) => quote(text),
        Stored::List(items) => {
            format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", "))
        }
        Stored::Record(fields) if fields.0.is_empty() => "{}".into(),
        Stored::Record(fields) => format!("{{ {} }}", pairs(fields, field_name)),
        Stored::Member(member, scale) => format!("{}.{member}", scale.name),
        Stored::Scale(name) | Stored::Kind(name) | Stored::Function(name) => name.name.clone(),
        Stored::Builtin(name) => name.clone(),
        Stored::Entry(entry) => entry_literal(entry),
        Stored::Code(code) | Stored::Roll(code) => code_literal(code),
        Stored::FixedRoll(value) => literal(value),
        Stored::Joined(joined) => {
            format!("({}) {} ({})", literal(&joined.0), joined.1, literal(&joined.2))
        }
        Stored::Odds(odds) => {
            let values =
                literal(&Stored::List(odds.outcomes.iter().map(|it| it.0.clone()).collect()));
            let chances =
                Stored::List(odds.outcomes.iter().map(|it| Stored::Float(it.1)).collect());
            format!("odds(pick({values}, {}))", literal(&chances))
        }
    }
}

fn pairs(fields: &Fields, key: impl Fn(&str) -> String) -> String {
    let pairs = fields.0.iter().map(|(name, value)| format!("{}: {}", key(name), literal(value)));
    pairs.collect::<Vec<_>>().join(", ")
}

fn entry_literal(entry: &Entry) -> String {
    let (kind, fields) =
        (&entry.kind.name, pairs(&entry.fields, |it| it.trim_start_matches('+').into()));
    let Some(listed) = &entry.listed else { return format!("{kind}.new({fields})") };
    let found = match &entry.world {
        Some(world) => format!("(within {} {{ {kind}.find({}) }})", quote(world), quote(listed)),
        None => format!("{kind}({})", quote(listed)),
    };
    if fields.is_empty() { found } else { format!("{found} with {{ {fields} }}") }
}

fn code_literal(code: &Code) -> String {
    let named = code.text.strip_prefix("fn ").and_then(|rest| rest.split('(').next());
    let name = named.map(str::trim).filter(|name| !name.is_empty());
    if code.with.0.is_empty() && name.is_none() {
        return code.text.clone();
    }
    let local = |(name, value): &(String, Stored)| {
        binding(name.trim_end_matches('\''), value, value.is_roll())
    };
    let lines =
        code.with.0.iter().map(local).chain([code.text.clone()]).chain(name.map(String::from));
    // Only a keyword can start a block.
    format!("if true {{ {} }}", lines.collect::<Vec<_>>().join("; "))
}
