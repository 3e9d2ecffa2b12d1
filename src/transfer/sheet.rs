//! A spreadsheet saved as text: its rows and cells, each with its place in the file.
//!
//! The file is scanned here, not by a CSV library, because faults must point at single cells, count
//! empty rows as a spreadsheet does, and catch a quotation mark that is never closed.

use std::ops::Range;

use super::{Decimal, Problem, loosely};
use crate::diagnostic::{
    Diagnostic, Fallible, Fault, FileId, Source, Sources, Span, error, warning,
};
use crate::display::clip;
use crate::report::looks_like_formula;
use crate::syntax::decode_as;

/// In order of preference, when several would do.
pub(super) const SEPARATORS: [char; 4] = ['\t', ';', ',', '|'];
/// The header is looked for among this many rows that are not empty.
pub(super) const OPENING_ROWS: usize = 50;
/// Every row is read under every heading, so this bounds the work that a small file can cause.
pub(super) const MOST_COLUMNS: usize = 500;
/// What a spreadsheet shows for a formula that went wrong.
const SPREADSHEET_ERRORS: [&str; 6] = ["#REF!", "#N/A", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"];

/// A file to import, and what the user has said about it.
pub(crate) struct Upload {
    pub decimal: Option<Decimal>,
    /// The headings of columns to leave out.
    pub ignored: Vec<String>,
    sources: Sources,
    is_guess: bool,
}

pub(super) struct Row {
    /// From 1, as a spreadsheet shows it.
    pub number: usize,
    pub span: Span,
    /// Those that are not empty, in order.
    pub cells: Vec<Cell>,
    /// Where a quotation mark opens a cell that nothing closes properly.
    unclosed: Option<Span>,
}

pub(super) struct Cell {
    /// From 0.
    pub column: usize,
    /// Without the spaces around it.
    pub text: String,
    pub span: Span,
}

impl Upload {
    pub fn new(name: &str, bytes: &[u8], encoding: Option<&str>) -> Fallible<Upload> {
        let decoded = decode_as(bytes, encoding).map_err(|mut fault| {
            fault.message = fault.message.replace("This file", &format!("`{name}`"));
            fault
        })?;
        let mut sources = Sources::default();
        sources.add(Source::new(name, decoded.text, false));
        Ok(Upload { decimal: None, ignored: Vec::new(), sources, is_guess: decoded.is_guess })
    }

    /// Points at the first letter that another encoding would read differently.
    fn guessed_encoding(&self) -> Option<Fault> {
        let mut letters = self.text().char_indices().filter(|_| self.is_guess);
        let (at, letter) = letters.find(|(_, letter)| !letter.is_ascii())?;
        let message =
            "This file is not Unicode, so it was read as Windows-1252 (Western European).";
        let fault = warning("guessed-encoding", message)
            .at(span(at..at + letter.len_utf8()))
            .help("If its letters look wrong, save it again as UTF-8.")
            .command_help("If its letters look wrong, name its encoding, as in `--encoding windows-1251`, or save it again as UTF-8.");
        Some(*fault)
    }

    fn text(&self) -> &str {
        &self.sources.get(FileId::default()).text
    }

    pub(super) fn start(&self) -> Span {
        span(0..self.text().find('\n').unwrap_or(self.text().len()))
    }

    /// The rows that are not empty.
    pub(super) fn rows(&self, separator: char) -> impl Iterator<Item = Row> {
        let mut scanner = Scanner { text: self.text(), at: 0, separator, rows: 0 };
        std::iter::from_fn(move || scanner.row())
            .filter(|row| !row.cells.is_empty() && !row.is_rule())
    }

    pub(super) fn ignores(&self, heading: &str, column: usize) -> bool {
        let names = |given: &String| {
            loosely(given) == loosely(heading) && !heading.is_empty()
                || *given == column_letters(column)
        };
        self.ignored.iter().any(names)
    }
}

fn span(range: Range<usize>) -> Span {
    Span::new(FileId::default(), range.start, range.end)
}

/// `A` for the first column, and `AA` for the 27th.
pub(super) fn column_letters(column: usize) -> String {
    let before = if column < 26 { String::new() } else { column_letters(column / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

impl Row {
    pub fn cell(&self, column: usize) -> Option<&Cell> {
        self.cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|at| &self.cells[at])
    }

    /// A line of dashes under a header, or the fence around a block pasted from a web page.
    fn is_rule(&self) -> bool {
        let is_dashes =
            |cell: &Cell| cell.text.len() > 2 && cell.text.chars().all(|c| "-=:_".contains(c));
        self.cells.iter().all(|cell| is_dashes(cell) || cell.text.starts_with("```"))
    }

    pub fn has_same_cells(&self, other: &Row) -> bool {
        self.cells.iter().map(|cell| &cell.text).eq(other.cells.iter().map(|cell| &cell.text))
    }

    /// A fault of the file itself, after which the row's cells cannot be trusted.
    pub fn damage(&self) -> Option<Box<Fault>> {
        if let Some(quote) = self.unclosed {
            let message = format!(
                "A quotation mark in row {} opens a cell that is never closed.",
                self.number
            );
            let help = "Save the file again from the spreadsheet. By hand, write `\"\"` for each `\"` inside a quoted cell.";
            return Some(error("unclosed-cell", message).at(quote).help(help));
        }
        let cell =
            self.cells.iter().find(|cell| SPREADSHEET_ERRORS.contains(&cell.text.as_str()))?;
        let problem = super::problem(
            &cell.text,
            "is a spreadsheet's error",
            "Mend the formula there, and save the file again.",
        );
        Some(self.bad_cell(cell, "", problem))
    }

    /// Refuses a header with more columns than the limit.
    pub fn check_width(&self) -> Fallible<()> {
        let Some(cell) = self.cells.get(MOST_COLUMNS) else { return Ok(()) };
        let fault = error(
            "too-many-columns",
            format!("This sheet has more than the limit of {MOST_COLUMNS} columns."),
        );
        Err(fault.at(cell.span).help("Give each entry a row, and each field a column."))
    }

    pub fn bad_cell(&self, cell: &Cell, heading: &str, problem: Problem) -> Box<Fault> {
        let message = format!("In {}, {}.", self.address(cell.column, heading), problem.cause);
        error("bad-cell", message).at(cell.span).help(problem.help)
    }

    /// Such as "row 3, column C (cost)".
    pub fn address(&self, column: usize, heading: &str) -> String {
        let heading =
            if heading.is_empty() { String::new() } else { format!(" ({})", clip(heading, 40)) };
        format!("row {}, column {}{heading}", self.number, column_letters(column))
    }

    /// The fault of a cell that stands under no heading.
    pub fn stray_cell(&self, cell: &Cell) -> Box<Fault> {
        let help = format!(
            "Give the column a heading, or leave it out with `--ignore {}`. If the cell before it holds a comma, put that cell in quotes.",
            column_letters(cell.column)
        );
        self.bad_cell(cell, "", super::problem(&cell.text, "stands under no heading", help))
    }
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    separator: char,
    rows: usize,
}

impl Scanner<'_> {
    fn row(&mut self) -> Option<Row> {
        let start = self.at;
        self.text.get(start..).filter(|rest| !rest.is_empty())?;
        self.rows += 1;
        let mut row =
            Row { number: self.rows, span: span(start..start), cells: Vec::new(), unclosed: None };
        for column in 0.. {
            let (text, range) = self.cell(&mut row);
            let text = text
                .trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}');
            // An export, or a spreadsheet, puts an apostrophe before text that looks like a formula.
            let text = text.strip_prefix('\'').filter(|_| looks_like_formula(text)).unwrap_or(text);
            if !text.is_empty() {
                row.cells.push(Cell { column, text: text.into(), span: span(range) });
            }
            let goes_on = self.text[self.at..].starts_with(self.separator);
            row.span = span(start..self.at);
            self.at += 1;
            if !goes_on {
                break;
            }
        }
        Some(row)
    }

    /// Reads up to the next separator or the end of the row.
    fn cell(&mut self, row: &mut Row) -> (String, Range<usize>) {
        let start = self.after_spaces(self.at);
        let rest = &self.text[start..];
        let bare = &rest[..rest.find([self.separator, '\n']).unwrap_or(rest.len())];
        if let Some(inside) = rest.strip_prefix('"') {
            let close = closing_quote(inside);
            let end = close.map(|close| self.after_spaces(start + close + 2));
            if let Some((close, end)) = close.zip(end).filter(|&(_, end)| self.ends_cell(end)) {
                self.at = end;
                return (inside[..close].replace("\"\"", "\""), start..start + close + 2);
            }
            // A cell typed by hand, such as `"Old" Maps`, closes its quotes and goes on.
            if close.is_none_or(|close| close >= bare.len()) {
                row.unclosed.get_or_insert(span(start..start + 1));
            }
        }
        self.at = start + bare.len();
        (bare.into(), start..start + bare.trim_end().len())
    }

    fn after_spaces(&self, at: usize) -> usize {
        self.text.len() - self.text[at..].trim_start_matches(' ').len()
    }

    fn ends_cell(&self, at: usize) -> bool {
        self.text[at..].chars().next().is_none_or(|c| c == self.separator || c == '\n')
    }
}

/// The first quotation mark that is not doubled.
fn closing_quote(inside: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + inside[from..].find('"')?;
        if !inside[at + 1..].starts_with('"') {
            return Some(at);
        }
        from = at + 2;
    }
}

/// A script made from a sheet, before the checker has seen it.
#[derive(Default)]
pub(crate) struct Draft {
    pub script: String,
    pub(super) faults: Vec<Fault>,
    /// For each piece of the script, in order: its offset, its row, and its cell or row in the file.
    origins: Vec<(usize, usize, Span)>,
}

impl Draft {
    /// What is written from here on comes from this place in the sheet.
    pub(super) fn trace(&mut self, row: &Row, place: Span) {
        self.origins.push((self.script.len(), row.number, place));
    }

    /// The sheet's own faults, and those that the checker `found` in the script, which it knows as
    /// `name`, each moved to the cell that it came from.
    pub fn diagnostics(
        &self,
        upload: &Upload,
        name: &str,
        found: &[Diagnostic],
    ) -> Vec<Diagnostic> {
        let mut faults = self.faults.clone();
        faults.extend(upload.guessed_encoding());
        // Rows with bad cells are missing from the script, which would look like further faults.
        let is_partial = faults.iter().any(Fault::is_error);
        let (own, elsewhere): (Vec<_>, Vec<_>) =
            found.iter().partition(|one| one.file() == Some(name));
        let own = own.into_iter().filter(|one| !is_partial || one.code() == "failed-require");
        faults.extend(own.map(|one| self.moved(one, upload)));
        faults.sort_by_key(|fault| fault.span);
        let elsewhere = elsewhere.into_iter().filter(|one| one.is_error()).cloned();
        faults
            .into_iter()
            .map(|fault| Diagnostic::new(fault, &upload.sources))
            .chain(elsewhere)
            .collect()
    }

    fn moved(&self, found: &Diagnostic, upload: &Upload) -> Fault {
        let offset = found.span().map_or(0, |span| span.start as usize);
        let after = self.origins.partition_point(|&(start, ..)| start <= offset);
        let mut fault = found.without_places();
        fault.span = Some(upload.start());
        if let Some(&(_, row, place)) = after.checked_sub(1).and_then(|at| self.origins.get(at)) {
            let mut letters = fault.message.chars();
            let first: String = letters.next().into_iter().flat_map(char::to_lowercase).collect();
            fault.message = format!("In row {row}, {first}{}", letters.as_str());
            fault.span = Some(place);
        }
        fault
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dice::Rng;
    use crate::report::{push_row, text_cell};

    /// Rows of three cells, full of all that needs quoting. None has spaces around it to trim.
    fn awkward_rows(seed: u64) -> Vec<Vec<String>> {
        const SCRAPS: [&str; 10] = ["a", "é", "\"", "\"\"", ",", ";", "\t", "|", "\n", " "];
        let mut rng = Rng::new(seed);
        let mut cell = |_| {
            let scraps = (0..rng.below(6)).map(|_| SCRAPS[rng.below(10) as usize]);
            scraps.collect::<String>().trim().to_string()
        };
        (0..20).map(|_| (0..3).map(&mut cell).collect()).collect()
    }

    #[test]
    fn reads_what_the_csv_crate_writes() {
        for (seed, &separator) in (0..200).zip(SEPARATORS.iter().cycle()) {
            let rows = awkward_rows(seed);
            let mut writer = csv::WriterBuilder::new()
                .delimiter(separator as u8)
                .terminator(csv::Terminator::CRLF)
                .quote_style(
                    [csv::QuoteStyle::Necessary, csv::QuoteStyle::Always][seed as usize / 100],
                )
                .from_writer(Vec::new());
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            let upload = Upload::new("a.csv", &writer.into_inner().unwrap(), None).unwrap();
            let mut read = vec![vec![String::new(); 3]; rows.len()];
            for row in upload.rows(separator) {
                assert!(row.unclosed.is_none(), "seed {seed}");
                row.cells
                    .into_iter()
                    .for_each(|cell| read[row.number - 1][cell.column] = cell.text);
            }
            assert_eq!(read, rows, "seed {seed}");
        }
    }

    #[test]
    fn the_csv_crate_reads_what_is_written() {
        for seed in 0..200 {
            let (rows, mut text) = (awkward_rows(seed), String::new());
            rows.iter().for_each(|row| push_row(&mut text, row.iter().map(|cell| text_cell(cell))));
            let mut reader =
                csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
            let read: Vec<_> = reader.records().map(Result::unwrap).collect();
            assert_eq!(read, rows, "seed {seed}");
        }
    }
}
