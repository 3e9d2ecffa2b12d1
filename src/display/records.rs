//! Records and entries as tables.

use indexmap::IndexSet;

use super::layout::widest;
use super::table::GAP;
use super::{Style, bold, clip, dim, field_name, inline, label, one_line, safe, table, wrap};
use crate::diagnostic::plural;
use crate::number::Number;
use crate::sorting::OrderBy;
use crate::value::{Data, EntryData};

/// Records with more keys than this between them, and few in common, make no table.
const MOST_SPARSE_COLUMNS: usize = 200;
/// Nor do records that would leave more cells than this empty.
const MOST_EMPTY_CELLS: usize = 1_000_000;
/// The most columns of the window that one field takes in a list of entries.
const WIDEST_LISTED: usize = 32;

/// Whether a value has nothing to show: `none`, or an empty text, list or record.
pub(crate) fn is_blank(data: &Data) -> bool {
    match data {
        Data::None => true,
        Data::Text(text) => text.is_empty(),
        Data::List(items) => items.is_empty(),
        Data::Record(fields) => fields.is_empty(),
        _ => false,
    }
}

/// A field's name as a heading: `max_fort` is "Max fort".
pub(crate) fn heading(name: &str) -> String {
    let mut letters = name.chars().map(|c| if c == '_' { ' ' } else { c });
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// A value as a rulebook's table prints it: no outer quotes or brackets, and nothing for `none`.
pub(crate) fn cell(data: &Data) -> String {
    let join = |parts: Vec<String>, between| parts.join(between);
    let is_number = |item: &Data| matches!(item, Data::Number(Number::Int(_) | Number::Ratio(..)));
    match data {
        Data::None => String::new(),
        Data::List(items) => {
            let is_lgaite = items.len() >= 4 && items.iter().all(is_number);
            join(items.iter().map(label).collect(), if is_lgaite { "/" } else { ", " })
        }
        Data::Record(fields) => join(
            fields.iter().map(|(key, value)| format!("{key}: {}", label(value))).collect(),
            ", ",
        ),
        _ => label(data),
    }
}

type Rows<'a> = (Vec<&'a str>, Vec<Vec<&'a Data>>);

/// The keys of all the items, but for `_private` ones, and a row for each, if every item is a
/// record or an entry.
pub(crate) fn rows_of(items: &[Data]) -> Option<Rows<'_>> {
    fn fields_of(item: &Data) -> Option<&[(String, Data)]> {
        match item {
            Data::Record(fields) => Some(fields),
            Data::Entry(entry) => Some(&entry.fields),
            _ => None,
        }
    }
    let records: Vec<_> = items.iter().map(fields_of).collect::<Option<_>>()?;
    let all_keys = || records.iter().copied().flatten().map(|(key, _)| &**key);
    let keys: IndexSet<&str> = all_keys().filter(|key| !key.starts_with('_')).collect();
    let fewest = records.iter().map(|fields| fields.len()).min()?;
    let empty_cells = keys.len().saturating_mul(records.len()).saturating_sub(all_keys().count());
    let is_sparse = keys.len() > fewest * 4
        && (keys.len() > MOST_SPARSE_COLUMNS || empty_cells > MOST_EMPTY_CELLS);
    if keys.is_empty() || is_sparse {
        return None;
    }
    let mut rows = vec![vec![&Data::None; keys.len()]; records.len()];
    for (row, fields) in rows.iter_mut().zip(records) {
        for (key, value) in fields {
            if let Some(column) = keys.get_index_of(&**key) {
                row[column] = value;
            }
        }
    }
    Some((keys.into_iter().collect(), rows))
}

pub(super) fn records_table(items: &[Data], style: Style) -> Option<String> {
    let (keys, rows) = rows_of(items)?;
    let header: Vec<String> = keys.into_iter().map(String::from).collect();
    let rows: Vec<_> = rows.into_iter().map(|row| row.into_iter().map(cell).collect()).collect();
    Some(table(&header, &rows, style))
}

/// A record too long for one line, with a field on each.
pub(super) fn fields_table(fields: &[(String, Data)], style: Style) -> String {
    let line = |(key, value): &(String, Data)| {
        let field = format!("{}: {}", field_name(key), inline(value));
        format!("  {}\n", wrap(&safe(&field), style.room() - 4).replace('\n', "\n    "))
    };
    format!("{{\n{}}}", fields.iter().map(line).collect::<String>())
}

/// An entry in full: its name, its documentation, and each field that holds something.
pub(crate) fn entry(entry: &EntryData, style: Style) -> String {
    let (name, kind) = (one_line(&entry.name), one_line(&format!("({})", entry.kind)));
    let mut parts = vec![format!("{} {}", bold(&name, style), dim(&kind, style))];
    let mut rows = Vec::new();
    for (key, value) in entry.fields.iter().filter(|(_, value)| !is_blank(value)) {
        match key.as_str() {
            "name" => {}
            "doc" => parts.push(wrap(&safe(&label(value)), style.room())),
            _ => rows.push(vec![format!("  {key}"), cell(value)]),
        }
    }
    if !rows.is_empty() {
        parts.push(table(&[], &rows, style));
    }
    parts.extend(entry.printed.iter().map(|text| safe(text).into_owned()));
    parts.join("\n")
}

/// One line for each entry, with as many of the fields as fit the window.
pub(crate) fn entry_list(entries: &[Data], style: Style) -> String {
    let Some((keys, rows)) = rows_of(entries) else {
        return entries.iter().map(|entry| one_line(&label(entry))).collect::<Vec<_>>().join("\n");
    };
    let mut filled: Vec<usize> = (0..keys.len())
        .filter(|&at| at == 0 || rows.iter().any(|row| !is_blank(row[at])))
        .collect();
    filled.order_by_key(|&at| keys[at] == "doc");
    let (mut header, mut shown) = (Vec::new(), vec![Vec::new(); rows.len()]);
    let mut room = style.room() + GAP;
    for &at in &filled {
        let most = match keys[at] {
            "name" => usize::MAX,
            "doc" => room.saturating_sub(GAP).max(20),
            _ => WIDEST_LISTED,
        };
        let cells: Vec<String> = rows.iter().map(|row| clip(&cell(row[at]), most)).collect();
        let width = widest(cells.iter().map(String::as_str).chain([keys[at]])) + GAP;
        if width <= room || header.is_empty() {
            room = room.saturating_sub(width);
            header.push(keys[at].to_string());
            shown.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
        }
    }
    let drawn = table(&header, &shown, style);
    match filled.len() - header.len() {
        0 => drawn,
        more => {
            let advice = if style.is_command { "; `toad show` has all" } else { "" };
            let note = format!("{} did not fit{advice}.", plural(more, "more field"));
            format!("{drawn}\n{}", dim(&note, style))
        }
    }
}
