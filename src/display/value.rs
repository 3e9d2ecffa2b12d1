//! One value as text.

use super::records::{entry, entry_list, fields_table, records_table};
use super::{Measure, Style, chart, figure, safe, true_mean, width_of, with_plays};
use crate::diagnostic::plural;
use crate::syntax::quote;
use crate::value::Data;

/// A value as `"{x}"` shows it: a text bare, and odds as a bar chart.
pub(crate) fn text(data: &Data, style: Style) -> String {
    match data {
        Data::Odds(odds) => chart(odds, Measure::Exactly, Style { colour: false, ..style }),
        _ => label(data),
    }
}

/// As [`inline`], but a text by itself has no quotes.
pub(crate) fn label(data: &Data) -> String {
    if let Data::Text(text) = data { text.clone() } else { inline(data) }
}

/// A value on one line, much as a script would write it.
pub(crate) fn inline(data: &Data) -> String {
    let mut out = String::new();
    write_inline(data, &mut out);
    out
}

fn write_inline(data: &Data, out: &mut String) {
    match data {
        Data::None => out.push_str("none"),
        Data::Bool(truth) => out.push_str(if *truth { "true" } else { "false" }),
        Data::Number(number) => out.push_str(&number.to_string()),
        Data::Text(text) => out.push_str(&quote(text)),
        Data::Code(name) | Data::Member(name, _) | Data::Reference(name) => out.push_str(name),
        Data::Entry(entry) => out.push_str(&entry.name),
        Data::Range(low, high) => out.push_str(&format!("{low}..{high}")),
        Data::List(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index > 0 { ", " } else { "" });
                write_inline(item, out);
            }
            out.push(']');
        }
        Data::Record(fields) => {
            out.push('{');
            for (index, (key, value)) in fields.iter().enumerate() {
                out.push_str(if index > 0 { ", " } else { " " });
                out.push_str(&field_name(key));
                out.push_str(": ");
                write_inline(value, out);
            }
            out.push_str(if fields.is_empty() { "}" } else { " }" });
        }
        Data::Odds(odds) => {
            out.push_str(&format!("odds of {}", plural(odds.outcomes.len(), "outcome")));
            if let Some(mean) = true_mean(odds) {
                out.push_str(&format!(" with mean {}", figure(mean)));
            }
        }
    }
}

/// A record's key, in quotes unless it is a word.
pub(crate) fn field_name(key: &str) -> String {
    let is_word = key.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && key.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_word { key.into() } else { quote(key) }
}

/// A value as `toad run` and `print` show it, safe for a terminal.
pub(crate) fn result(data: &Data, style: Style) -> String {
    let all = |items: &[Data], test: fn(&Data) -> bool| !items.is_empty() && items.iter().all(test);
    match data {
        Data::Odds(odds) => with_plays(chart(odds, Measure::Exactly, style), odds, style),
        Data::Entry(whole) => match &whole.printed {
            Some(text) => safe(text).into_owned(),
            None => entry(whole, style),
        },
        Data::List(items) if all(items, |item| matches!(item, Data::Entry(_))) => {
            entry_list(items, style)
        }
        Data::List(items) => records_table(items, style).unwrap_or_else(|| safe_label(data)),
        Data::Record(fields) => match safe_label(data) {
            line if width_of(&line) <= style.room() => line,
            _ => fields_table(fields, style),
        },
        _ => safe_label(data),
    }
}

fn safe_label(data: &Data) -> String {
    safe(&label(data)).into_owned()
}
