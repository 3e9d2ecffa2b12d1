//! A script made from a file, and its faults, each in the cell that it came from.

use serde::Serialize;

use super::Upload;
use super::sheet::{Row, Sheet};
use crate::diagnostic::{Diagnostic, Fault, Span};
use crate::sorting::OrderBy;

/// What the checker calls the script that an import has made.
pub(crate) const DRAFT: &str = "<import>";

/// A script before the checker has seen it.
#[derive(Default)]
pub(crate) struct Draft {
    pub script: String,
    /// It names something that is loaded, so it must begin with `use` lines.
    pub needs_uses: bool,
    pub(super) faults: Vec<Fault>,
    /// For each piece of the script, in order: its offset, its row, and its cell or row in the file.
    origins: Vec<(usize, usize, Span)>,
    grids: Vec<Grid>,
}

/// What an import made of a file.
///
/// It serialises as `script`, `sheets`, `grids` (the rows and cells that were read) and `faults`.
/// A fault has the index of its `grid`, the number of its `row` and its `column` from 0, so far as
/// it has a place.
#[derive(Debug, Default, Serialize)]
pub struct Imported {
    script: Option<String>,
    sheets: Vec<String>,
    grids: Vec<Grid>,
    faults: Vec<CellFault>,
    #[serde(skip)]
    diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, Serialize)]
struct Grid {
    name: String,
    rows: Vec<Row>,
}

#[derive(Debug, Serialize)]
struct CellFault {
    severity: &'static str,
    code: String,
    message: String,
    help: Option<String>,
    grid: Option<usize>,
    row: Option<usize>,
    column: Option<usize>,
}

impl Imported {
    /// The script, unless there is an error. It has been checked.
    pub fn script(&self) -> Option<&str> {
        self.script.as_deref()
    }

    /// The names of the file's tabs or tables, any of which [`Import::sheet`](super::Import::sheet)
    /// may choose.
    pub fn sheets(&self) -> &[String] {
        &self.sheets
    }

    /// The errors and warnings, in the order of their places.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// An import that stopped before it read any row.
    pub(crate) fn refused(diagnostics: Vec<Diagnostic>) -> Imported {
        let faults = diagnostics.iter().map(CellFault::of).collect();
        Imported { faults, diagnostics, ..Imported::default() }
    }

    /// Finds the row and the cell of the first faults, which have these sorted `places`.
    fn locate(&mut self, places: &[Option<Span>]) {
        let inside = |outer: Span| {
            let first = places.partition_point(|&it| it < Some(Span { end: 0, ..outer }));
            let starts_inside = move |&at: &usize| {
                places[at].is_some_and(|it| it.file == outer.file && it.start <= outer.end)
            };
            let is_inside = move |&at: &usize| places[at].is_some_and(|it| outer.contains(it));
            (first..places.len()).take_while(starts_inside).filter(is_inside)
        };
        for (index, grid) in self.grids.iter().enumerate() {
            for row in &grid.rows {
                let cells = row.cells.iter().map(|cell| (cell.span, Some(cell.column)));
                for (span, column) in cells.chain([(row.span, None)]) {
                    for at in inside(span) {
                        let fault = &mut self.faults[at];
                        if fault.row.is_none() {
                            (fault.grid, fault.row, fault.column) =
                                (Some(index), Some(row.number), column);
                        }
                    }
                }
            }
        }
    }
}

impl CellFault {
    fn of(diagnostic: &Diagnostic) -> CellFault {
        CellFault {
            severity: if diagnostic.is_error() { "error" } else { "warning" },
            code: diagnostic.code().into(),
            message: diagnostic.message().into(),
            help: diagnostic.help().map(String::from),
            grid: None,
            row: None,
            column: None,
        }
    }
}

impl Draft {
    /// Notes that a sheet is imported, and the rows that it was split into.
    pub(super) fn take_in(&mut self, sheet: &Sheet, rows: Vec<Row>) {
        self.faults.extend_from_slice(&sheet.faults);
        self.grids.push(Grid { name: sheet.name.clone(), rows });
    }

    /// What is written from here on comes from this place in the sheet.
    pub(super) fn trace(&mut self, row: &Row, place: Span) {
        self.origins.push((self.script.len(), row.number, place));
    }

    pub(super) fn has_errors(&self) -> bool {
        self.faults.iter().any(Fault::is_error)
    }

    /// Joins the file's own faults with those that the checker `found` in the script.
    pub fn finish(mut self, upload: &Upload, found: &[Diagnostic], use_lines: &str) -> Imported {
        // Rows with bad cells are missing from the script, which would look like further faults.
        let is_partial = self.has_errors();
        let mut faults = std::mem::take(&mut self.faults);
        faults.extend_from_slice(&upload.faults);
        let (own, elsewhere): (Vec<_>, Vec<_>) =
            found.iter().partition(|one| one.file() == Some(DRAFT));
        let own = own.into_iter().filter(|one| !is_partial || one.code() == "failed-require");
        faults.extend(own.map(|one| self.moved(one)));
        faults.order_by_key(|fault| fault.span);
        let places: Vec<_> = faults.iter().map(|fault| fault.span).collect();
        let placed = faults.into_iter().map(|fault| Diagnostic::new(fault, &upload.sources));
        let elsewhere = elsewhere.into_iter().filter(|one| one.is_error()).cloned();
        let mut imported = Imported::refused(placed.chain(elsewhere).collect());
        if !imported.diagnostics.iter().any(Diagnostic::is_error) {
            imported.script =
                Some(if self.needs_uses { use_lines } else { "" }.to_string() + &self.script);
        }
        imported.sheets = upload.sheets.iter().map(|sheet| sheet.name.clone()).collect();
        imported.grids = self.grids;
        imported.locate(&places);
        imported
    }

    fn moved(&self, found: &Diagnostic) -> Fault {
        let offset = found.span().map_or(0, |span| span.start as usize);
        let after = self.origins.partition_point(|&(start, ..)| start <= offset);
        let mut fault = found.without_places();
        if let Some(&(_, row, place)) = after.checked_sub(1).and_then(|at| self.origins.get(at)) {
            let mut letters = fault.message.chars();
            let first: String = letters.next().into_iter().flat_map(char::to_lowercase).collect();
            fault.message = format!("In row {row}, {first}{}", letters.as_str());
            fault.span = Some(place);
        }
        if fault.code == "table-gap" {
            let help = "Add the missing row, or mend the ranges or the dice. A last row such as `12+` or `else` takes all other rolls.";
            return *Box::new(fault).help(help);
        }
        fault
    }
}
