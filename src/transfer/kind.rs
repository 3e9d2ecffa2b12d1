//! A kind made from the columns of a sheet that fits no other.

use rustc_hash::FxHashSet;

use super::arithmetic::arithmetic;
use super::cell::yes_or_no;
use super::header::Header;
use super::listing::Listing;
use super::literal::Literal;
use super::number::Numbers;
use super::sheet::{Cell, OPENING_ROWS, Row, Sheet, is_spreadsheet_error};
use super::{Draft, Upload, declared_name, loosely, plain, word};
use crate::diagnostic::{Fault, error, warning};
use crate::display::{clip, field_name};

/// A draft that declares the kind, and unless it has errors, the kind's name and the rows to read.
pub(crate) fn new_kind(upload: &Upload) -> (Draft, Option<(String, Listing)>) {
    let mut draft = Draft::default();
    let no_header = || {
        error("no-header", "This sheet has no header row.").help("Put a heading above each column.")
    };
    let Some(mut listing) = Listing::find(upload, widest_row, no_header, &mut draft) else {
        return (draft, None);
    };
    let kind = declared_name(&upload.options.kind, "kind");
    let Listing { header, rows, format, .. } = &mut listing;
    let mut headings: Vec<&mut Cell> = header.cells.iter_mut().collect();
    headings.retain(|cell| !upload.options.ignores(&cell.text, cell.column));
    let cells_of = |column| rows.iter().filter_map(move |row: &Row| Some((row, row.cell(column)?)));
    let texts =
        headings.iter().flat_map(|heading| cells_of(heading.column)).map(|it| it.1.text.as_str());
    let numbers = Numbers::of(upload.options.decimal, *format, texts);
    let headed = |name: &str| headings.iter().position(|cell| loosely(&cell.text) == loosely(name));
    let has_words = |cell: &&mut Cell| {
        cells_of(cell.column).any(|it| matches!(numbers.read(&it.1.text), Ok(None)))
    };
    let named = ["name", &kind, &format!("{kind} name"), "title"].into_iter().find_map(headed);
    let name_at = named.or(headings.iter().position(has_words)).unwrap_or(0);
    let doc_at = ["doc", "description", "desc"].into_iter().find_map(headed);
    let mut taken: FxHashSet<String> = ["name", "doc"].into_iter().map(String::from).collect();
    let mut fields = String::new();
    for (at, heading) in headings.into_iter().enumerate() {
        if at == name_at || Some(at) == doc_at {
            heading.text = if at == name_at { "name" } else { "doc" }.into();
            continue;
        }
        let plainest =
            Some(word(&heading.text)).filter(|it| !it.is_empty()).unwrap_or("number".into());
        let mut name = plainest.clone();
        for count in 2.. {
            if taken.insert(name.clone()) {
                break;
            }
            name = format!("{plainest}_{count}");
        }
        let cells: Vec<_> = cells_of(heading.column).collect();
        let ty = field_type(&cells, rows.len(), numbers, &heading.text, &mut draft.faults);
        fields += &format!("  {}: {ty}\n", field_name(&name));
        heading.text = name;
    }
    draft.script = format!("kind {kind} {{\n{fields}}}\n");
    (draft, Some((kind, listing)))
}

/// The first row that is about as wide as any, since a title is narrower and a stray cell rare.
fn widest_row(sheet: &Sheet) -> Option<Header> {
    let separator = sheet.likeliest_separator();
    let rows: Vec<Row> = sheet.rows(separator).take(OPENING_ROWS).collect();
    let mut widths: Vec<usize> = rows.iter().map(|row| row.cells.len()).collect();
    widths.sort_unstable();
    let usual = *widths.get(widths.len() * 3 / 4)?;
    let has_name = |row: &Row| {
        row.cells.len() > 1 && row.cells.iter().any(|cell| loosely(&cell.text) == "name")
    };
    let is_header =
        |row: &Row| sheet.form.has_header() || has_name(row) || row.cells.len() >= usual;
    Some(Header { row: rows.into_iter().find(is_header)?, separator, fit: (0, false) })
}

/// The narrowest type that holds every cell of a column, with a default if some rows have none.
fn field_type(
    cells: &[(&Row, &Cell)],
    rows: usize,
    numbers: Numbers,
    heading: &str,
    faults: &mut Vec<Fault>,
) -> String {
    let mut filled = cells.to_vec();
    filled.retain(|(_, cell)| plain(&cell.text) != "-" && !is_spreadsheet_error(&cell.text));
    let all = |test: &dyn Fn(&str) -> bool| {
        !filled.is_empty() && filled.iter().all(|it| test(&it.1.text))
    };
    let is_number = |text: &str| !matches!(numbers.read(text), Ok(None));
    let is_dice = |text: &str| {
        arithmetic(text, "", "").is_ok_and(|(_, it)| it.has_dice && it.names.is_empty())
    };
    let literal = |text: &str| {
        text.starts_with(['[', '{']).then(|| Literal::parse(text, &|_| None)).flatten()
    };
    let is_texts = |text: &str| matches!(literal(text), Some(Literal::List(items)) if items.iter().all(|it| matches!(it, Literal::Text(_))));
    let (ty, default) = if all(&is_number) {
        faults.extend(filled.iter().find_map(|(row, cell)| numbers.doubt(row, cell)));
        ("Number", "?")
    } else if all(&|text| yes_or_no(text).is_ok()) {
        ("Bool", " = false")
    } else if all(&|text| is_number(text) || is_dice(text)) {
        ("Roll", "?")
    } else if all(&is_texts) {
        ("[Text]", " = []")
    } else if filled.iter().any(|it| literal(&it.1.text).is_some()) {
        ("Any", " = none")
    } else {
        faults.extend(mixed_column(&filled, heading, |text| is_number(text) || is_dice(text)));
        return if cells.len() < rows { "Text = \"\"" } else { "Text" }.into();
    };
    format!("{ty}{}", if filled.len() < rows { default } else { "" })
}

/// Names the first cell that makes text of a column that is mostly numbers.
pub(super) fn mixed_column(
    cells: &[(&Row, &Cell)],
    heading: &str,
    is_number: impl Fn(&str) -> bool,
) -> Option<Fault> {
    let words: Vec<_> = cells.iter().filter(|(_, cell)| !is_number(&cell.text)).collect();
    let (row, cell) = words.first().filter(|_| words.len() * 2 < cells.len())?;
    let message = format!(
        "In {}, `{}` is not a number, so the whole column is read as text.",
        row.address(cell.column, heading),
        clip(&cell.text, 60)
    );
    let help = "To calculate with this column, give that cell a number or leave it empty.";
    Some(*warning("mixed-column", message).at(cell.span).help(help))
}
