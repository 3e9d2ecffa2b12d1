//! One table of a file, whatever its format: rows and cells, each with its place in the file.

use std::sync::Arc;

use serde::Serialize;

use super::Problem;
use super::delimited::{NO_SEPARATOR, SEPARATORS, scan};
use crate::diagnostic::{Fallible, Fault, Source, Span, error, warning};
use crate::display::clip;

/// The header is looked for among this many rows that are not empty.
pub(super) const OPENING_ROWS: usize = 50;
/// Every row is read under every heading, so this bounds the work that a small file can cause.
pub(super) const MOST_COLUMNS: usize = 500;

/// A whole CSV file, a tab of a workbook, or a table or list inside a page or a JSON file.
pub(super) struct Sheet {
    /// Empty if the file gives it none.
    pub name: String,
    pub doc: String,
    pub form: Form,
    pub is_hidden: bool,
    /// The place of a fault of the whole sheet.
    pub start: Span,
    /// What the reader has to say about it, which matters only if it is imported.
    pub faults: Vec<Fault>,
    content: Content,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Text that was saved from a spreadsheet.
    Saved,
    /// Any other text, in which a comma may be only a comma.
    Typed,
    Tab,
    Markdown,
    /// A list in Markdown or JSON, every item of which is a result.
    List,
    Json,
    Foundry,
}

enum Content {
    /// Text whose separator depends on what it is read as.
    Text(Arc<Source>),
    Rows(Vec<Row>),
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Row {
    /// From 1, as a spreadsheet shows it.
    pub number: usize,
    /// Those that are not empty, in order.
    pub cells: Vec<Cell>,
    #[serde(skip)]
    pub span: Span,
    /// Where a quotation mark opens a cell that nothing closes properly.
    #[serde(skip)]
    pub unclosed: Option<Span>,
    /// How far the cells were moved left, if they come from the right half of a folded table.
    #[serde(skip)]
    pub shift: usize,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Cell {
    /// From 0.
    pub column: usize,
    /// Without the spaces around it.
    pub text: String,
    #[serde(skip)]
    pub span: Span,
}

impl Form {
    /// Whether the format itself says that the first row is the header.
    pub fn has_header(self) -> bool {
        matches!(self, Form::Markdown | Form::Json | Form::Foundry)
    }

    /// Whether the format stores numbers as numbers, which then always have a decimal point.
    pub fn has_numbers(self) -> bool {
        matches!(self, Form::Tab | Form::Json | Form::Foundry)
    }
}

impl Sheet {
    pub fn of_rows(name: &str, form: Form, start: Span, rows: Vec<Row>) -> Sheet {
        let (name, doc, content) = (name.into(), String::new(), Content::Rows(rows));
        Sheet { name, doc, form, is_hidden: false, start, faults: Vec::new(), content }
    }

    pub fn of_text(source: Arc<Source>, form: Form, start: Span) -> Sheet {
        Sheet { content: Content::Text(source), ..Sheet::of_rows("", form, start, Vec::new()) }
    }

    /// The separators that its cells may have, in order of preference.
    pub fn separators(&self) -> &'static [char] {
        if matches!(self.content, Content::Text(_)) { &SEPARATORS } else { &['|'] }
    }

    /// The rows that are not empty.
    pub fn rows(&self, separator: char) -> Box<dyn Iterator<Item = Row> + '_> {
        match &self.content {
            Content::Text(source) => Box::new(scan(&source.text, self.start.file, separator)),
            Content::Rows(rows) => Box::new(rows.iter().cloned()),
        }
    }

    /// The rows with one cell each, unless the format has split them further.
    pub fn lines(&self) -> Box<dyn Iterator<Item = Row> + '_> {
        // A spreadsheet pads a lone column with separators if other columns were ever touched.
        let only_pads = |&separator: &char| {
            let is_padded = |row: Row| row.cells[0].span != row.span;
            self.rows(separator).all(|row| row.cells.len() == 1)
                && self.rows(separator).take(OPENING_ROWS).all(is_padded)
        };
        self.rows(self.separators().iter().copied().find(only_pads).unwrap_or(NO_SEPARATOR))
    }

    /// The separator that splits the most of the opening rows.
    pub fn likeliest_separator(&self) -> char {
        let split = |&separator: &char| {
            self.rows(separator).take(OPENING_ROWS).filter(|row| row.cells.len() > 1).count()
        };
        self.separators().iter().copied().rev().max_by_key(split).unwrap_or(',')
    }
}

/// `A` for the first column, and `AA` for the 27th.
pub(super) fn column_letters(column: usize) -> String {
    let before = if column < 26 { String::new() } else { column_letters(column / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

impl Row {
    pub fn new(number: usize, span: Span) -> Row {
        Row { number, span, cells: Vec::new(), unclosed: None, shift: 0 }
    }

    /// Adds a cell to the right of the others, unless it is empty.
    pub fn push(&mut self, column: usize, text: &str, span: Span) {
        let text = trimmed(text);
        if !text.is_empty() {
            self.cells.push(Cell { column, text: text.into(), span });
        }
    }

    /// The start of the row, for a message.
    pub fn summary(&self) -> String {
        let texts: Vec<&str> = self.cells.iter().take(30).map(|cell| cell.text.as_str()).collect();
        clip(&texts.join(", "), 60)
    }

    pub fn cell(&self, column: usize) -> Option<&Cell> {
        self.cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|at| &self.cells[at])
    }

    pub fn has_same_cells(&self, other: &Row) -> bool {
        self.cells.iter().map(|cell| &cell.text).eq(other.cells.iter().map(|cell| &cell.text))
    }

    /// A fault of the file itself, after which the row's cells cannot be trusted.
    pub fn damage(&self, is_read: impl Fn(&Cell) -> bool) -> Option<Box<Fault>> {
        if let Some(quote) = self.unclosed {
            let message = format!(
                "A quotation mark in row {} opens a cell that is never closed.",
                self.number
            );
            let help = "Save the file again from the spreadsheet. By hand, write `\"\"` for each `\"` inside a quoted cell.";
            return Some(error("unclosed-cell", message).at(quote).help(help));
        }
        let cell =
            self.cells.iter().find(|cell| is_spreadsheet_error(&cell.text) && is_read(cell))?;
        let problem = super::problem(
            &cell.text,
            "is a spreadsheet's error",
            "Open the file in the spreadsheet, mend the formula there, and save it again.",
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
        error("bad-cell", message)
            .at(cell.span)
            .help(problem.help)
            .command_help(problem.command_help)
    }

    /// Such as "row 3, column C (cost)".
    pub fn address(&self, column: usize, heading: &str) -> String {
        let heading =
            if heading.is_empty() { String::new() } else { format!(" ({})", clip(heading, 40)) };
        format!("row {}, column {}{heading}", self.number, column_letters(column + self.shift))
    }

    /// The fault of a cell that stands under no heading.
    pub fn stray_cell(&self, cell: &Cell) -> Box<Fault> {
        let quote = "If the cell before it holds a comma, put that cell in quotes.";
        let help = format!("Give the column a heading, or leave it out. {quote}");
        let flag = format!("`--ignore {}`", column_letters(cell.column));
        let problem = super::problem(&cell.text, "stands under no heading", help).for_command(
            format!("Give the column a heading, or leave it out with {flag}. {quote}"),
        );
        self.bad_cell(cell, "", problem)
    }
}

/// Only a title may be passed over in silence, and a title is a row of one cell.
pub(super) fn unread_above(rows: &[Row]) -> impl Iterator<Item = Fault> {
    rows.iter().filter(|row| row.cells.len() > 1).map(|row| {
        let message = format!(
            "Row {}, `{}`, stands above the header and is left out.",
            row.number,
            row.summary()
        );
        *warning("unread-row", message)
            .at(row.span)
            .help("If it belongs in, move it below the header.")
    })
}

/// What a spreadsheet shows, in any language, for a formula that went wrong or a narrow column.
pub(super) fn is_spreadsheet_error(text: &str) -> bool {
    let is_code = |code: &str| code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_digit());
    let Some(word) = text.strip_prefix('#') else {
        return ["Err:", "Fehler:"].iter().any(|it| text.strip_prefix(it).is_some_and(is_code));
    };
    let is_shouted =
        word.len() > 2 && word.chars().all(|c| c.is_uppercase() || "/0_!?¡¿".contains(c));
    is_shouted && word.ends_with(['!', '?'])
        || ["N/A", "N/D", "N/B", "NV", "Н/Д", "GETTING_DATA"].contains(&word)
        || word.len() > 2 && word.bytes().all(|byte| byte == b'#')
}

/// Whether a line above a table says something about it, where a title would only name it.
pub(super) fn is_sentence(text: &str) -> bool {
    let words = text.split_whitespace().count();
    words > 1 && text.trim_end_matches([')', '"', '”']).ends_with(['.', '!']) || words > 8
}

/// Whether a cell labels a row of sums.
pub(super) fn is_total(cell: &Cell) -> bool {
    ["total", "totals", "sum"].contains(&super::loosely(&cell.text).as_str())
}

/// Without the spaces around it, even invisible ones.
pub(super) fn trimmed(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}')
}
