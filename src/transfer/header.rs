//! Finding the header of a sheet of entries, and the field that each column is for.

use super::sheet::{Cell, MOST_COLUMNS, OPENING_ROWS, Row, Sheet, column_letters};
use super::{Import, loosely};
use crate::diagnostic::{Fallible, Fault, did_you_mean, error, join_words, nearest};
use crate::display::clip;
use crate::program::{Field, KindId, Program, Symbol, Type};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Column {
    Field(Symbol),
    /// Which kind of the family each row is.
    Kind,
    /// Left out, at the user's wish or after a fault.
    Skipped,
}

/// The row of a sheet that is taken for its header.
pub(super) struct Header {
    pub row: Row,
    pub separator: char,
    /// How many of its headings name fields, and whether `name` is one.
    pub fit: (usize, bool),
}

/// A kind and those that are like it, whose entries may share a sheet.
pub(super) struct Family<'a> {
    program: &'a Program,
    pub kinds: Vec<KindId>,
}

impl<'a> Family<'a> {
    pub fn of(program: &'a Program, kind: KindId) -> Family<'a> {
        let others =
            (0..program.kinds.len()).map(KindId).filter(|&it| it != kind && program.is_a(it, kind));
        Family { program, kinds: std::iter::once(kind).chain(others).collect() }
    }

    fn head(&self) -> &'a crate::program::Kind {
        &self.program[self.kinds[0]]
    }

    /// The public fields of each kind in turn, so that shared ones come again.
    pub fn fields(&self) -> impl Iterator<Item = &'a Field> {
        let program = self.program;
        let fields = self.kinds.iter().flat_map(move |&kind| &program[kind].fields);
        fields.filter(move |field| program.is_public(field))
    }

    /// The heading of the column that says which kind a row is.
    pub fn kind_heading(&self) -> &'static str {
        let is_taken = self.fields().any(|field| loosely(&self.program[field.name]) == "kind");
        if is_taken { "entry kind" } else { "kind" }
    }

    fn column(&self, heading: &str) -> Option<Column> {
        let by = |agrees: &dyn Fn(&str) -> bool| {
            self.fields().find(|field| agrees(&self.program[field.name]))
        };
        let key = loosely(heading);
        if let Some(field) =
            by(&|name| name == heading).or_else(|| by(&|name| loosely(name) == key))
        {
            return Some(Column::Field(field.name));
        }
        let kind = loosely(&self.head().name);
        if key == kind || key == format!("{kind}name") {
            return Some(Column::Field(Symbol::NAME));
        }
        let is_list = |field: &&Field| matches!(field.ty, Type::List(_));
        let is_plural = |field: &&Field| loosely(&self.program[field.name]) == format!("{key}s");
        if let Some(list) = self.fields().filter(is_list).find(is_plural) {
            return Some(Column::Field(list.name));
        }
        match key.as_str() {
            "description" => Some(Column::Field(Symbol::DOC)),
            _ if key == loosely(self.kind_heading()) => Some(Column::Kind),
            // A unit may follow in brackets, as in "Weight (lb)".
            _ => self.column(heading.split_once(['(', '[', '（'])?.0),
        }
    }

    /// The separator, and the row, that give the most headings of known fields.
    pub fn find_header(&self, sheet: &Sheet) -> Option<Header> {
        let mut best: Option<Header> = None;
        for &separator in sheet.separators() {
            for row in
                sheet.rows(separator).take(if sheet.form.has_header() { 1 } else { OPENING_ROWS })
            {
                let cells = row.cells.iter().take(MOST_COLUMNS);
                let known = cells.filter(|cell| self.column(&cell.text).is_some()).count();
                let has_name = row.cells.iter().any(|cell| loosely(&cell.text) == "name");
                let fit = (known, has_name);
                if known > 0 && best.as_ref().is_none_or(|best| fit > best.fit) {
                    best = Some(Header { row, separator, fit });
                }
            }
        }
        best
    }

    pub fn no_header(&self) -> Box<Fault> {
        let message =
            format!("This sheet has no header row that names fields of `{}`.", self.head().name);
        let help = format!("Put headings above the entries. The fields are {}.", self.field_list());
        error("no-header", message)
            .help(format!("{help} Or have a new kind made from the columns."))
            .command_help(format!(
                "{help} Or add `--new-kind`, to have a kind made from the columns."
            ))
    }

    /// What stands above the header is taken for a title, so a table there must not pass unseen.
    pub fn earlier_header(&self, above: &[Row], header: &Row) -> Option<Box<Fault>> {
        let is_header = |row: &Row| {
            let columns: Vec<Column> = row
                .cells
                .iter()
                .take(MOST_COLUMNS)
                .filter_map(|cell| self.column(&cell.text))
                .collect();
            columns.len() > 1 && columns.contains(&Column::Field(Symbol::NAME))
        };
        let earlier =
            above.iter().filter(|row| row.number + 1 < header.number).find(|row| is_header(row))?;
        let message =
            format!("Rows {} and {} are different headers.", earlier.number, header.number);
        Some(
            error("two-headers", message)
                .at(header.span)
                .help("Put all the entries under one header, or save each table as its own file."),
        )
    }

    fn settable(&self) -> impl Iterator<Item = &'a str> {
        let program = self.program;
        let fields = self.head().fields.iter().filter(|field| !field.derived);
        fields.map(move |field| &program[field.name]).filter(|name| !name.starts_with('_'))
    }

    fn field_list(&self) -> String {
        join_words(self.settable().map(|name| format!("`{name}`")), "and")
    }

    /// What each cell of the header stands for.
    pub fn columns(&self, header: &Row, options: &Import, faults: &mut Vec<Fault>) -> Vec<Column> {
        let mut taken: Vec<(Column, &Cell)> = Vec::new();
        let mut columns = Vec::new();
        for cell in &header.cells {
            let column = match self.column(&cell.text) {
                _ if options.ignores(&cell.text, cell.column) => Ok(Column::Skipped),
                Some(column) => {
                    self.admit(column, cell, &taken).inspect(|_| taken.push((column, cell)))
                }
                None => Err(self.unknown(cell)),
            };
            columns.push(column.unwrap_or_else(|fault| {
                faults.push(*fault.at(cell.span));
                Column::Skipped
            }));
        }
        let needed =
            self.head().fields.iter().filter(|field| field.required || field.name == Symbol::NAME);
        let unknown = header.cells.iter().filter(|cell| {
            self.column(&cell.text).is_none() && !options.ignores(&cell.text, cell.column)
        });
        // A misspelt heading has been reported already.
        let meant: Vec<_> =
            unknown.filter_map(|cell| nearest(&cell.text, self.settable())).collect();
        for field in needed.filter(|field| !columns.contains(&Column::Field(field.name))) {
            let (name, kind) = (&self.program[field.name], &self.head().name);
            if meant.contains(&name) {
                continue;
            }
            let fault = error(
                "missing-column",
                format!("The sheet has no column for `{name}`, which every {kind} needs."),
            );
            faults.push(
                *fault.at(header.span).help(format!("Add a column with the heading `{name}`.")),
            );
        }
        columns
    }

    fn admit(&self, column: Column, cell: &Cell, taken: &[(Column, &Cell)]) -> Fallible<Column> {
        if let Some((_, earlier)) = taken.iter().find(|(other, _)| *other == column) {
            let message =
                format!("{} repeats column {}.", called(cell), column_letters(earlier.column));
            let help = format!(
                "Remove one, or leave this one out with `--ignore {}`.",
                column_letters(cell.column)
            );
            return Err(error("repeated-column", message)
                .help("Remove one, or leave it out.")
                .command_help(help));
        }
        if self.fields().any(|field| Column::Field(field.name) == column && field.derived) {
            let message = format!(
                "{} is for a field that the rules work out, so it cannot be given.",
                called(cell)
            );
            return Err(error("derived-column", message)
                .help("Leave the column out.")
                .command_help(format!("Leave it out with {}.", ignore_flag(cell))));
        }
        Ok(column)
    }

    fn unknown(&self, cell: &Cell) -> Box<Fault> {
        let (kind, flag) = (&self.head().name, ignore_flag(cell));
        let extend = format!("add a field with `extend {kind} {{ … }}`");
        let (help, command_help) = match did_you_mean(&cell.text, self.settable()) {
            Some(question) => {
                (question.clone(), format!("{question} To leave the column out, add {flag}."))
            }
            None => {
                let fields = format!("The fields are {}.", self.field_list());
                (
                    format!(
                        "{fields} Leave the column out, {extend}, or have a new kind made from the columns."
                    ),
                    format!(
                        "{fields} Leave the column out with {flag}, {extend} in a file that you `--use`, or have a kind made from the columns with `--new-kind`."
                    ),
                )
            }
        };
        let message = format!("{} is not a field of `{kind}`.", called(cell));
        error("unknown-column", message).help(help).command_help(command_help)
    }
}

fn called(cell: &Cell) -> String {
    format!("Column {}, `{}`,", column_letters(cell.column), clip(&cell.text, 40))
}

/// By its heading if that is safe to paste into a shell, and else by its letter.
fn ignore_flag(cell: &Cell) -> String {
    let is_word = cell.text.len() <= 30 && cell.text.chars().all(char::is_alphanumeric);
    format!("`--ignore {}`", if is_word { cell.text.clone() } else { column_letters(cell.column) })
}
