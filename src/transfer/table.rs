//! A sheet with a range column and result columns, as a rollable table.

use super::arithmetic::arithmetic;
use super::keys::{Key, dice_for, is_date, keys, not_a_key};
use super::literal::Literal;
use super::number::Numbers;
use super::sheet::{Cell, Draft, OPENING_ROWS, Row, SEPARATORS, Upload, column_letters};
use super::{loosely, problem};
use crate::diagnostic::{Fallible, Fault, error, warning};
use crate::display::{clip, width_of};
use crate::syntax::is_name;

const ROLL_HEADINGS: [&str; 7] = ["roll", "rolls", "range", "dice", "die", "dieroll", "diceroll"];
const WEIGHT_HEADINGS: [&str; 4] = ["weight", "weights", "chance", "frequency"];

/// Reads a table. Its `name` is made into a word, and `dice` beats whatever the sheet suggests.
pub(crate) fn import_table(upload: &Upload, name: &str, dice: Option<&str>) -> Draft {
    let mut draft = Draft::default();
    if let Err(fault) = write_table(upload, name, dice, &mut draft) {
        draft.faults.push(*fault);
    }
    draft
}

fn is_key(cell: &Cell) -> bool {
    keys(&cell.text).is_some() || is_date(&cell.text)
}

fn is_body(row: &Row) -> bool {
    row.cells.len() > 1 && row.cells.iter().any(is_key)
}

/// The dice that a heading names, as in `2d6` or `Roll (d100)`.
fn dice_in(heading: &str) -> Option<String> {
    let words = heading.split([' ', '(', ')', '[', ']', ':']);
    std::iter::once(heading).chain(words).find_map(|text| {
        let (code, terms) = arithmetic(text, "dice", "").ok()?;
        (terms.has_dice && terms.names.is_empty()).then(|| code.replacen('D', "d", 1))
    })
}

/// `Random Encounters` as `random_encounters`.
fn word(text: &str) -> String {
    let parts = text.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("_").to_lowercase()
}

/// The rows from the header on, split where that gives most rows a range and a result.
struct Layout {
    separator: char,
    header: Option<Row>,
    rows: Vec<Row>,
    key_column: usize,
}

impl Layout {
    fn of(upload: &Upload) -> Fallible<Layout> {
        let score =
            |&separator: &char| upload.rows(separator).take(OPENING_ROWS).filter(is_body).count();
        let separator = SEPARATORS.into_iter().rev().max_by_key(score).unwrap_or(',');
        let mut above: Vec<Row> = upload.rows(separator).collect();
        let is_heading = |cell: &Cell| {
            let word = loosely(&cell.text);
            ROLL_HEADINGS.contains(&&*word)
                || WEIGHT_HEADINGS.contains(&&*word)
                || dice_in(&cell.text).is_some()
        };
        let opening = &above[..above.len().min(OPENING_ROWS)];
        // The first row under a header may be the very one that is mistyped.
        let plainly_headed = opening.iter().enumerate().position(|(at, row)| {
            let under = |cell: &Cell| {
                opening
                    .iter()
                    .skip(at + 1)
                    .take(2)
                    .any(|next| next.cell(cell.column).is_some_and(is_key))
            };
            row.cells.len() > 1
                && !is_body(row)
                && row.cells.iter().any(|cell| is_heading(cell) && under(cell))
        });
        let Some(first) =
            plainly_headed.map(|at| at + 1).or_else(|| opening.iter().position(is_body))
        else {
            let fault = error("no-ranges", "This sheet has no row with a roll and a result.")
                .at(upload.start());
            return Err(fault.help(
                "Put rolls such as `1-3` in the first column, and the results beside them.",
            ));
        };
        let mut rows = above.split_off(first);
        let header = above.pop().filter(|row| {
            row.cells.len() > 1 && !rows.iter().all(|it| it.cells.len() > row.cells.len() + 1)
        });
        rows.retain(|row| header.as_ref().is_none_or(|header| !row.has_same_cells(header)));
        let candidates = || {
            rows.first()
                .into_iter()
                .flat_map(|row| &row.cells)
                .filter(|cell| is_key(cell))
                .map(|cell| cell.column)
        };
        let heading = |column: usize| header.as_ref()?.cell(column);
        let is_roll = |&column: &usize| {
            heading(column).is_some_and(|cell| is_heading(cell) && !is_weight(cell))
        };
        let key_column = candidates().find(is_roll).or(candidates().next()).unwrap_or(0);
        Ok(Layout { separator, header, rows, key_column })
    }

    fn heading(&self, column: usize) -> &str {
        self.header.as_ref().and_then(|header| header.cell(column)).map_or("", |cell| &cell.text)
    }

    /// The result columns, each with its name as a field.
    fn results(&self, upload: &Upload) -> Fallible<Vec<(usize, String)>> {
        self.header.iter().chain(self.rows.first()).try_for_each(Row::check_width)?;
        let mut columns: Vec<usize> = match &self.header {
            Some(header) => header.cells.iter().map(|cell| cell.column).collect(),
            None => self
                .rows
                .iter()
                .take(1)
                .flat_map(|row| &row.cells)
                .map(|cell| cell.column)
                .collect(),
        };
        columns.retain(|&column| {
            column != self.key_column && !upload.ignores(self.heading(column), column)
        });
        let mut named = indexmap::IndexMap::new();
        for &column in &columns {
            let name = word(self.heading(column));
            if columns.len() > 1 && name.is_empty() || named.insert(name, column).is_some() {
                let message =
                    format!("Column {} needs a heading of its own.", column_letters(column));
                let place = self.header.as_ref().map_or(upload.start(), |header| header.span);
                let help = "With several result columns, each heading becomes the name of a field.";
                return Err(error("no-header", message).at(place).help(help));
            }
        }
        if named.is_empty() {
            let fault =
                error("no-results", "This sheet has no column of results.").at(upload.start());
            return Err(fault.help("Put the results in a column beside the rolls."));
        }
        Ok(named.into_iter().map(|(name, column)| (column, name)).collect())
    }
}

fn is_weight(heading: &Cell) -> bool {
    WEIGHT_HEADINGS.contains(&&*loosely(&heading.text))
}

fn write_table(upload: &Upload, name: &str, dice: Option<&str>, draft: &mut Draft) -> Fallible<()> {
    let layout = Layout::of(upload)?;
    let results = layout.results(upload)?;
    let cells_of = |column: usize| {
        layout.rows.iter().filter_map(move |row| row.cell(column)).map(|cell| cell.text.as_str())
    };
    let numbers = Numbers::of(
        upload.decimal,
        layout.separator,
        results.iter().flat_map(|(column, _)| cells_of(*column)),
    );
    let is_number = |text: &str| !matches!(numbers.read(text), Ok(None));
    let key_heading = layout.header.as_ref().and_then(|header| header.cell(layout.key_column));
    let is_weighted = dice.is_none()
        && key_heading.is_some_and(is_weight)
        && cells_of(layout.key_column).all(is_number);
    let mut numeric = Vec::new();
    for &(column, _) in &results {
        let cells = layout.rows.iter().filter_map(|row| Some((row, row.cell(column)?)));
        let (figures, words): (Vec<_>, Vec<_>) = cells.partition(|(_, cell)| is_number(&cell.text));
        if let Some((row, cell)) = words.first().filter(|_| figures.len() > words.len()) {
            let place = row.address(column, layout.heading(column));
            let message = format!(
                "In {place}, `{}` is not a number, so the whole column is read as text.",
                clip(&cell.text, 60)
            );
            let help = "To calculate with this column, give that cell a number or leave it empty.";
            draft.faults.push(*warning("mixed-column", message).at(cell.span).help(help));
        }
        numeric.push(words.is_empty() && !figures.is_empty());
    }
    let mut table =
        Table { layout: &layout, upload, results, numeric, numbers, is_weighted, keys: Vec::new() };
    let mut lines = Vec::new();
    for row in &layout.rows {
        match table.line(row) {
            Ok(line) => lines.push((row, line)),
            Err(faults) => draft.faults.extend(faults),
        }
    }
    if draft.faults.iter().any(Fault::is_error) {
        return Ok(());
    }
    let mode =
        if is_weighted { "weighted".into() } else { format!("roll {}", table.dice(dice, draft)?) };
    let name = [name.into(), word(name), format!("table_{}", word(name))]
        .into_iter()
        .find(|name| is_name(name));
    draft.script = format!("table {} {mode} {{\n", name.unwrap_or("imported".into()));
    let width = lines.iter().map(|(_, (keys, _))| width_of(keys)).max().unwrap_or(0).min(100);
    for (row, (keys, value)) in lines {
        draft.trace(row, row.cell(layout.key_column).map_or(row.span, |cell| cell.span));
        draft.script += &format!("  {keys:width$} => {value}\n");
    }
    draft.script += "}\n";
    Ok(())
}

struct Table<'a> {
    layout: &'a Layout,
    upload: &'a Upload,
    results: Vec<(usize, String)>,
    /// For each result column, whether it holds only numbers.
    numeric: Vec<bool>,
    numbers: Numbers,
    is_weighted: bool,
    keys: Vec<Key>,
}

impl Table<'_> {
    /// The code of a row's keys and of its value.
    fn line(&mut self, row: &Row) -> Result<(String, String), Vec<Fault>> {
        let layout = self.layout;
        if let Some(fault) = row.damage() {
            return Err(vec![*fault]);
        }
        let is_stray = |cell: &&Cell| {
            let (column, heading) = (cell.column, layout.heading(cell.column));
            let is_result = self.results.binary_search_by_key(&column, |result| result.0).is_ok();
            column != layout.key_column && !is_result && !self.upload.ignores(heading, column)
        };
        let mut faults: Vec<_> =
            row.cells.iter().filter(is_stray).take(3).map(|cell| *row.stray_cell(cell)).collect();
        let keys = self.keys_of(row).map_err(|fault| faults.push(*fault));
        let mut fields = Vec::new();
        for ((column, name), &is_numeric) in self.results.iter().zip(&self.numeric) {
            let value = match row.cell(*column) {
                None if is_numeric => Ok(Literal::none()),
                None => Ok(Literal::Text(String::new())),
                Some(cell) if is_numeric => self.number(row, cell).map(Literal::Number),
                Some(cell) => Ok(Literal::Text(cell.text.clone())),
            };
            fields.extend(
                value.map_err(|fault| faults.push(*fault)).map(|value| (name.clone(), value)),
            );
        }
        match (keys, &fields[..]) {
            (Ok(keys), [(_, only)]) if faults.is_empty() => Ok((keys, only.code())),
            (Ok(keys), _) if faults.is_empty() => Ok((keys, Literal::Record(fields).code())),
            _ => Err(faults),
        }
    }

    fn number(&self, row: &Row, cell: &Cell) -> Fallible<String> {
        let read = self.numbers.read(&cell.text);
        let read = read.and_then(|number| {
            number.ok_or_else(|| problem(&cell.text, "is not a number", "Write only the number."))
        });
        read.map_err(|problem| row.bad_cell(cell, self.layout.heading(cell.column), problem))
    }

    fn keys_of(&mut self, row: &Row) -> Fallible<String> {
        let column = self.layout.key_column;
        let heading = self.layout.heading(column);
        let Some(cell) = row.cell(column) else {
            let message = format!(
                "The cell in {} is empty, but every row needs a roll.",
                row.address(column, heading)
            );
            return Err(error("empty-cell", message)
                .at(row.span)
                .help("Fill it in, or delete the row."));
        };
        if self.is_weighted {
            return self.number(row, cell);
        }
        let keys =
            keys(&cell.text).ok_or_else(|| row.bad_cell(cell, heading, not_a_key(&cell.text)))?;
        self.keys.extend(&keys);
        Ok(keys.into_iter().map(Key::code).collect::<Vec<_>>().join(" or "))
    }

    /// The dice that the user gave, or the heading names, or the ranges imply.
    fn dice(&self, given: Option<&str>, draft: &mut Draft) -> Fallible<String> {
        if let Some(given) = given {
            let message = format!("`{}` after `--roll` is not a roll of dice.", clip(given, 40));
            return dice_in(given).ok_or_else(|| {
                error("not-dice", message).help("Write it as `--roll 2d6` or `--roll \"d20 + 2\"`.")
            });
        }
        if let Some(dice) = dice_in(self.layout.heading(self.layout.key_column)) {
            return Ok(dice);
        }
        let place = self
            .layout
            .header
            .as_ref()
            .or(self.layout.rows.first())
            .map_or(self.upload.start(), |row| row.span);
        let help =
            "Make the dice the heading of the column of rolls, as in `2d6`, or add `--roll 2d6`.";
        let dice = dice_for(&self.keys).ok_or_else(|| {
            error("no-dice", "The rolls in this sheet do not tell which dice to roll.")
                .at(place)
                .help(help)
        })?;
        if !dice.starts_with('d') {
            let message = format!(
                "The sheet does not name its dice, so `{dice}` was chosen to fit its rolls."
            );
            draft.faults.push(*warning("guessed-dice", message).at(place).help(help));
        }
        Ok(dice)
    }
}
