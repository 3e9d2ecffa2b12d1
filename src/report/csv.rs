//! Results as CSV, in which no text can become a spreadsheet formula.

use super::{OddsView, Series, odds_csv};
use crate::display::{self, rows_of, safe};
use crate::number::Number;
use crate::value::Data;

/// Whether a spreadsheet would compute this text, once any apostrophes before it were gone.
pub(crate) fn looks_like_formula(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    bare.starts_with(['\t', '\r'])
        || bare.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// A cell that stays text: a spreadsheet takes a leading apostrophe to mean just that.
pub(crate) fn text_cell(text: &str) -> String {
    let text = safe(text);
    let text = if looks_like_formula(&text) { format!("'{text}") } else { text.into_owned() };
    // Semicolons and tabs are quoted too, since some spreadsheets split on them.
    if text.contains([',', ';', '"', '\n', '\t']) {
        return format!("\"{}\"", text.replace('"', "\"\""));
    }
    text
}

pub(super) fn value_cell(data: &Data) -> String {
    match data {
        Data::Number(Number::Int(whole)) => whole.to_string(),
        Data::Number(other) => other.to_f64().to_string(),
        _ => text_cell(&display::cell(data)),
    }
}

/// Adds a line of cells that are ready to write.
pub(crate) fn push_row(out: &mut String, cells: impl IntoIterator<Item = String>) {
    let line = cells.into_iter().collect::<Vec<_>>().join(",");
    // Readers skip an empty line, which would lose the row.
    out.push_str(if line.is_empty() { "\"\"" } else { &line });
    out.push('\n');
}

/// Records and entries get a header. Any other list has a line for each item.
pub(crate) fn csv(data: &Data) -> String {
    let items = match data {
        Data::None => return String::new(),
        Data::Odds(odds) => {
            let series =
                Series { source: String::new(), bindings: Vec::new(), odds: (**odds).clone() };
            return odds_csv(&[series], OddsView::default());
        }
        Data::List(items) => items.as_slice(),
        _ => std::slice::from_ref(data),
    };
    let mut out = String::new();
    if let Some((keys, rows)) = rows_of(items) {
        push_row(&mut out, keys.into_iter().map(text_cell));
        rows.into_iter().for_each(|row| push_row(&mut out, row.into_iter().map(value_cell)));
        return out;
    }
    for item in items {
        match item {
            Data::List(cells) => push_row(&mut out, cells.iter().map(value_cell)),
            _ => push_row(&mut out, [value_cell(item)]),
        }
    }
    out
}
