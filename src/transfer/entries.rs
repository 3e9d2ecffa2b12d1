//! A sheet with a row for each entry, as a script.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::cell::{Reader, unquoted};
use super::export::{fixed_default, written};
use super::header::{Column, Family};
use super::listing::Listing;
use super::literal::{Literal, quoted};
use super::number::Numbers;
use super::sheet::{Cell, Form, Row, is_total, unread_above};
use super::{Draft, Problem, Upload, doc_lines, loosely, problem};
use crate::diagnostic::{Eval, Fault, Span, error, join_words, warning};
use crate::display::{field_name, safe, width_of};
use crate::eval::Machine;
use crate::program::{Field, KindId, Symbol, Type, lookup_key};
use crate::session::Named;
use crate::sorting::OrderBy;
use crate::value::{Entry, Value};

/// An entry that fits in this many columns takes one line.
const LINE_WIDTH: usize = 100;

/// Reads the sheet whose header fits a kind best, as entries of that kind.
pub(crate) fn import_entries(
    machine: &mut Machine,
    names: &[Named],
    kind: KindId,
    upload: &Upload,
) -> Eval<Draft> {
    let family = Family::of(machine.program, kind);
    let mut draft = Draft::default();
    match Listing::find(
        upload,
        |sheet| family.find_header(sheet),
        || family.no_header(),
        &mut draft,
    ) {
        Some(listing) => import_under(machine, names, kind, upload, listing, draft),
        None => Ok(draft),
    }
}

/// Adds the rows under a header to the draft, as entries of a kind.
pub(crate) fn import_under(
    machine: &mut Machine,
    names: &[Named],
    kind: KindId,
    upload: &Upload,
    listing: Listing,
    mut draft: Draft,
) -> Eval<Draft> {
    let family = Family::of(machine.program, kind);
    let Listing { above, header, rows, format } = &listing;
    match family.earlier_header(above, header) {
        Some(fault) => draft.faults.push(*fault),
        None => draft.faults.extend(unread_above(above)),
    }
    let columns = family.columns(header, &upload.options, &mut draft.faults);
    let reader = Reader::new(machine.program, names, kind);
    let mut entries = Entries {
        upload,
        form: format.0,
        header,
        columns,
        family,
        names,
        reader,
        draft,
        seen: FxHashMap::default(),
        refusals: FxHashMap::default(),
        refused: 0,
    };
    entries.survey(rows, format.1);
    let mut was_line = false;
    for row in rows {
        machine.work(header.cells.len())?;
        if let Some(entry) = entries.entry(machine, row)? {
            was_line = entries.write(row, &entry, was_line);
        }
    }
    entries.name_repeats();
    Ok(entries.draft)
}

struct Entries<'a> {
    upload: &'a Upload,
    form: Form,
    header: &'a Row,
    /// One for each cell of the header.
    columns: Vec<Column>,
    family: Family<'a>,
    names: &'a [Named],
    reader: Reader<'a>,
    draft: Draft,
    /// The row of each name so far.
    seen: FxHashMap<String, usize>,
    /// For each column and cause, the index of its fault and the later rows that have it too.
    refusals: FxHashMap<(usize, String), (usize, Vec<usize>)>,
    /// The number of the last row that had a cell refused.
    refused: usize,
}

/// One row, read.
struct NewEntry {
    name: String,
    doc: String,
    /// It is like the loaded entry that it replaces, for the sake of that one's code.
    is_like_old: bool,
    fields: Vec<(Symbol, Literal, Span)>,
}

fn entry_name(cell: &Cell) -> String {
    unquoted(&cell.text).unwrap_or_else(|| cell.text.replace(char::is_whitespace, " "))
}

impl<'a> Entries<'a> {
    fn cell<'r>(&self, row: &'r Row, wanted: Column) -> Option<&'r Cell> {
        row.cell(
            self.header.cells[self.columns.iter().position(|&column| column == wanted)?].column,
        )
    }

    /// Learns what single rows need to know about the whole sheet.
    fn survey(&mut self, rows: &[Row], separator: char) {
        let names = rows
            .iter()
            .filter_map(|row| self.cell(row, Column::Field(Symbol::NAME)))
            .map(entry_name);
        self.reader.own_names = names.map(|name| (lookup_key(&name), name)).collect();
        let may_be_number = |ty: &Type| match ty {
            Type::Optional(inner) => **inner == Type::Number,
            _ => matches!(ty, Type::Number | Type::Roll | Type::Any),
        };
        let numeric = self.family.fields().filter(|field| may_be_number(&field.ty));
        let cells = numeric.flat_map(|field| {
            rows.iter().filter_map(|row| self.cell(row, Column::Field(field.name)))
        });
        self.reader.numbers = Numbers::of(
            self.upload.options.decimal,
            (self.form, separator),
            cells.map(|cell| cell.text.as_str()),
        );
        // A field that is not a `Number` gives no reason to take `2/5` for one.
        let untyped =
            self.family.fields().filter(|field| matches!(field.ty, Type::Any | Type::Roll));
        for name in untyped.map(|field| field.name).collect::<IndexSet<_>>() {
            let mut cells =
                rows.iter().filter_map(|row| Some((row, self.cell(row, Column::Field(name))?)));
            let doubt = cells.find_map(|(row, cell)| self.reader.numbers.doubt(row, cell));
            self.draft.faults.extend(doubt);
        }
        let last_name = rows.last().and_then(|row| self.cell(row, Column::Field(Symbol::NAME)));
        if let Some(cell) = last_name.filter(|cell| is_total(cell)) {
            let fault = warning(
                "total-row",
                "The last row looks like a total, but it is read as an entry.",
            );
            self.draft.faults.push(*fault.at(cell.span).help("If it is a total, delete the row."));
        }
        let is_bare = |row: &&Row| {
            row.cells.len() == 1 && self.cell(row, Column::Field(Symbol::NAME)).is_some()
        };
        let bare: Vec<&Row> = rows.iter().filter(is_bare).collect();
        if let Some(first) =
            bare.first().filter(|_| self.header.cells.len() > 2 && bare.len() * 2 < rows.len())
        {
            let names = join_words(bare.iter().map(|row| format!("`{}`", row.summary())), "and");
            let fault = warning(
                "bare-row",
                format!("A row with nothing but a name is read as an entry: {names}."),
            );
            self.draft.faults.push(
                *fault.at(first.span).help("If it is a subheading or a note, delete the row."),
            );
        }
        if rows.is_empty() {
            let fault = error("empty-sheet", "The sheet has a header, but no entries under it.");
            self.draft.faults.push(
                *fault
                    .at(self.header.span)
                    .help("Check that the right tab of the spreadsheet was saved."),
            );
        }
    }

    fn refuse(&mut self, row: &Row, cell: &Cell, problem: Problem) {
        self.refused = row.number;
        let key = (cell.column, problem.cause.clone());
        if let Some((_, rows)) = self.refusals.get_mut(&key) {
            return rows.push(row.number);
        }
        self.refusals.insert(key, (self.draft.faults.len(), Vec::new()));
        let heading = self.header.cell(cell.column).map_or("", |heading| &heading.text);
        self.draft.faults.push(*row.bad_cell(cell, heading, problem));
    }

    /// One slip that was copied down a column is one fault.
    fn name_repeats(&mut self) {
        for (fault, rows) in self.refusals.values().filter(|(_, rows)| !rows.is_empty()) {
            let word = if rows.len() == 1 { "row" } else { "rows" };
            let rows = join_words(rows.iter().map(usize::to_string), "and");
            self.draft.faults[*fault].message += &format!(" The same goes for {word} {rows}.");
        }
    }

    /// The entry of a row, unless the row has faults, which are then all noted.
    fn entry(&mut self, machine: &mut Machine, row: &Row) -> Eval<Option<NewEntry>> {
        let is_read = |cell: &Cell| {
            let heading = self.header.cell(cell.column).map_or("", |heading| &heading.text);
            !self.upload.options.ignores(heading, cell.column)
        };
        if let Some(fault) = row.damage(is_read) {
            self.draft.faults.push(*fault);
            return Ok(None);
        }
        let earlier = self.draft.faults.len();
        let is_stray = |cell: &&Cell| {
            self.header.cell(cell.column).is_none() && !self.upload.options.ignores("", cell.column)
        };
        let strays: Vec<Fault> =
            row.cells.iter().filter(is_stray).take(3).map(|cell| *row.stray_cell(cell)).collect();
        self.draft.faults.extend(strays);
        let Some(kind) = self.kind_of(row) else { return Ok(None) };
        self.reader.kind = kind;
        let name = self.name_of(row);
        let doc = self
            .cell(row, Column::Field(Symbol::DOC))
            .map(|cell| unquoted(&cell.text).unwrap_or_else(|| self.upload.prose(self.form, cell)));
        let mut entry =
            NewEntry { name, doc: doc.unwrap_or_default(), is_like_old: false, fields: Vec::new() };
        let old = match machine
            .program
            .find_entry(kind, &entry.name)
            .map(|id| machine.listed_entry(id))
            .transpose()?
        {
            Some(Value::Entry(old)) if old.kind() == kind => Some(old),
            _ => None,
        };
        let mut empty = Vec::new();
        for (heading, column) in self.header.cells.iter().zip(self.columns.clone()) {
            let Column::Field(name) = column else { continue };
            let field = self.reader.program[kind].field(name);
            match (row.cell(heading.column), field) {
                _ if name == Symbol::NAME || name == Symbol::DOC => {}
                (Some(cell), Some(field)) if !Reader::is_dash(&cell.text, &field.ty) => {
                    if self.is_old_code(machine, old.as_ref(), field, cell)? {
                        entry.is_like_old = true;
                        continue;
                    }
                    match self.reader.read(&cell.text, &field.ty) {
                        Ok(value) => entry.fields.push((name, value, cell.span)),
                        Err(problem) => self.refuse(row, cell, problem),
                    }
                }
                (_, Some(field)) => empty.push((heading, field)),
                (Some(cell), None) => {
                    let cause = format!(
                        "is for a field that `{}` does not have",
                        self.reader.program[kind].name
                    );
                    let help = format!(
                        "Import the sheet as the kind that has it, or name that kind in a `{}` column.",
                        self.family.kind_heading()
                    );
                    self.refuse(row, cell, problem(&cell.text, &cause, help));
                }
                (None, None) => {}
            }
        }
        for (heading, field) in empty {
            self.leave_empty(machine, (row, heading), field, old.as_ref(), &mut entry)?;
        }
        let order = &self.reader.program[kind].field_index;
        entry.fields.order_by_key(|(name, ..)| order.get(name));
        let is_sound = self.draft.faults.len() == earlier && self.refused != row.number;
        Ok((is_sound && !entry.name.is_empty()).then_some(entry))
    }

    /// Whether the cell only shows the code that the loaded entry of this name already has.
    fn is_old_code(
        &self,
        machine: &mut Machine,
        old: Option<&Rc<Entry>>,
        field: &Field,
        cell: &Cell,
    ) -> Eval<bool> {
        let Some(old) = old else { return Ok(false) };
        let shown = written(machine, &self.reader, old, field.name)?;
        Ok(shown.is_code && safe(&shown.text).split_whitespace().eq(cell.text.split_whitespace()))
    }

    /// An empty cell stands for the default, even where the entry is like an old one that gave more.
    fn leave_empty(
        &mut self,
        machine: &mut Machine,
        (row, heading): (&Row, &Cell),
        field: &Field,
        old: Option<&Rc<Entry>>,
        entry: &mut NewEntry,
    ) -> Eval<()> {
        let inherits = match old.filter(|_| entry.is_like_old) {
            Some(old) => !written(machine, &self.reader, old, field.name)?.text.is_empty(),
            None => false,
        };
        if !inherits && !field.required {
            return Ok(());
        }
        match fixed_default(&self.reader, field) {
            Some(default) => entry.fields.push((field.name, default, row.span)),
            None => {
                let message = format!(
                    "The cell in {} is empty, but it needs a value.",
                    row.address(heading.column, &heading.text)
                );
                let help = "Fill it in. If the row is only a subheading or a note, delete the row.";
                self.draft.faults.push(*error("empty-cell", message).at(row.span).help(help));
            }
        }
        Ok(())
    }

    fn kind_of(&mut self, row: &Row) -> Option<KindId> {
        let (program, kinds) = (self.reader.program, &self.family.kinds);
        let Some(cell) = self.cell(row, Column::Kind) else { return kinds.first().copied() };
        let found =
            kinds.iter().copied().find(|&kind| loosely(&program[kind].name) == loosely(&cell.text));
        if found.is_none() {
            let help = format!(
                "Write {}.",
                join_words(kinds.iter().map(|&kind| format!("`{}`", program[kind].name)), "or")
            );
            self.refuse(
                row,
                cell,
                problem(&cell.text, "is not a kind that this sheet can hold", help),
            );
        }
        found
    }

    /// Empty if there is none.
    fn name_of(&mut self, row: &Row) -> String {
        let Some(cell) = self.cell(row, Column::Field(Symbol::NAME)) else {
            if self.columns.contains(&Column::Field(Symbol::NAME)) {
                let fault = error("empty-cell", format!("Row {} has no name.", row.number));
                self.draft.faults.push(*fault.at(row.span).help("Give it one, or delete the row."));
            }
            return String::new();
        };
        let name = entry_name(cell);
        let first = *self.seen.entry(lookup_key(&name)).or_insert(row.number);
        if first != row.number {
            self.refuse(
                row,
                cell,
                problem(
                    &name,
                    &format!("is the name of row {first} too"),
                    "Rename or delete one of the two.",
                ),
            );
        }
        name
    }

    /// Adds an entry to the script, and tells whether it took just one line.
    fn write(&mut self, row: &Row, entry: &NewEntry, follows_line: bool) -> bool {
        let (program, kind) = (self.reader.program, self.reader.kind);
        let paths =
            self.names.iter().filter(|named| named.kind == Some(kind)).map(|named| &named.name);
        let mut head = format!(
            "{} {}",
            paths.min_by_key(|path| path.len()).unwrap_or(&program[kind].name),
            quoted(&entry.name)
        );
        if entry.is_like_old {
            head += &format!(" like {}", quoted(&entry.name));
        }
        let setting = |(name, value, span): &(Symbol, Literal, Span)| {
            (format!("{}: {}", field_name(&program[*name]), value.code()), *span)
        };
        let settings: Vec<(String, Span)> = entry.fields.iter().map(setting).collect();
        let fits = width_of(&head)
            + settings.iter().map(|(code, _)| width_of(code) + 2).sum::<usize>()
            + 3
            <= LINE_WIDTH;
        let is_line = fits && entry.doc.is_empty();
        let draft = &mut self.draft;
        if !(is_line && follows_line || draft.script.is_empty()) {
            draft.script.push('\n');
        }
        draft.script += &doc_lines(&entry.doc);
        draft.trace(row, row.span);
        draft.script += &format!("{head} {{");
        for (index, (code, span)) in settings.iter().enumerate() {
            draft.script += if !fits {
                "\n  "
            } else if index > 0 {
                ", "
            } else {
                " "
            };
            draft.trace(row, *span);
            draft.script += code;
        }
        draft.script += if settings.is_empty() {
            "}\n"
        } else if fits {
            " }\n"
        } else {
            "\n}\n"
        };
        is_line
    }
}
