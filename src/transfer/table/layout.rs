//! Finding the tables in a sheet: the header of each, its rows, and the column that it is rolled by.

use super::headings::{Role, has_figures, headed_column, is_dash, is_figure, names_a_die};
use super::lines;
use super::weights::is_weight;
use crate::diagnostic::{Fault, join_words, warning};
use crate::display::clip;
use crate::transfer::dice::{dice_in, only_dice};
use crate::transfer::keys::keys;
use crate::transfer::sheet::{
    Cell, Form, OPENING_ROWS, Row, Sheet, column_letters, is_sentence, unread_above,
};
use crate::transfer::{Import, loosely};

/// How a row is chosen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum By {
    Rolls(usize),
    /// The columns of each range's low and high end.
    Ends(usize, usize),
    Weights(usize),
    /// Every row is as likely as any other.
    Evenly,
}

impl By {
    pub fn columns(self) -> impl Iterator<Item = usize> {
        let columns = match self {
            By::Rolls(column) | By::Weights(column) => [Some(column), None],
            By::Ends(low, high) => [Some(low), Some(high)],
            By::Evenly => [None, None],
        };
        columns.into_iter().flatten()
    }
}

/// One table.
pub(super) struct Layout {
    /// The rows above the header, which may name the table or its dice.
    pub titles: Vec<String>,
    /// Those of the titles that are sentences about the table.
    pub doc: Vec<String>,
    pub header: Option<Row>,
    pub rows: Vec<Row>,
    pub by: By,
    pub separator: char,
}

/// All that a sheet holds.
pub(super) struct Reading {
    /// The rows as they were split into cells.
    pub grid: Vec<Row>,
    pub tables: Vec<Layout>,
    pub faults: Vec<Fault>,
}

impl Reading {
    pub fn of(sheet: &Sheet, options: &Import) -> Reading {
        let mut faults = Vec::new();
        let (separator, grid) = split(sheet, options, &mut faults);
        let new = |titles: &[Row], header: Option<&Row>, rows: &[Row]| Layout {
            titles: titles.iter().map(Row::summary).collect(),
            doc: sentences(titles),
            header: header.cloned(),
            rows: rows.to_vec(),
            by: By::Evenly,
            separator,
        };
        let mut tables: Vec<Layout> = Vec::new();
        if let Some(Err(fault)) = grid.iter().map(Row::check_width).find(Result::is_err) {
            faults.push(*fault);
            tables.push(new(&[], None, &[]));
        } else if grid.iter().all(|row| row.cells.len() == 1) {
            let (titles, items) = lines::plain_list(&grid, sheet.form, options, &mut faults);
            tables.extend((!grid.is_empty()).then(|| new(titles, None, &items)));
        } else {
            let (mut titles, mut header, mut rest) = opening(&grid, sheet.form, options);
            faults.extend(unread_above(titles));
            let column = header.and_then(|header| headed_column(header, rest));
            loop {
                // A further header starts another table, and the lone cells above it are its titles.
                let is_header = |&at: &usize| {
                    rest[at].cell(column.unwrap_or(0)).is_some_and(|cell| !is_figure(cell))
                        && headed_column(&rest[at], &rest[at + 1..]) == column
                };
                let next = column.and_then(|_| (0..rest.len()).find(is_header));
                let rows = &rest[..next.unwrap_or(rest.len())];
                let is_lone = |row: &&Row| row.cells.len() == 1 && !is_figure(&row.cells[0]);
                let lone = rows.iter().rev().take_while(is_lone).count();
                let mut table = new(titles, header, rows);
                let has_figures =
                    table.header.is_none() || table.choose(options, &mut Vec::new()) != By::Evenly;
                let (rows, notes) = rows.split_at(rows.len() - if has_figures { lone } else { 0 });
                table.rows.truncate(rows.len());
                for part in table.side_by_side() {
                    join(&mut tables, part);
                }
                let Some(next) = next else {
                    faults.extend(notes.iter().map(unread_note));
                    break;
                };
                (titles, header, rest) = (notes, Some(&rest[next]), &rest[next + 1..]);
            }
            for table in &mut tables {
                table.by = table.choose(options, &mut faults);
                faults.extend(table.drop_dashed_rows());
            }
        }
        if let Some(first) =
            tables.first_mut().filter(|_| matches!(sheet.form, Form::Markdown | Form::List))
        {
            first.titles.insert(0, sheet.name.clone());
        }
        Reading { grid, tables, faults }
    }

    /// Whether the sheet has no column of rolls, but a title that names its dice.
    pub fn is_rolled_list(&self) -> bool {
        let has_dice = |table: &Layout| table.titles.iter().any(|it| !dice_in(it).is_empty());
        self.tables.iter().any(|table| table.by == By::Evenly && has_dice(table))
    }

    /// How plainly the sheet is a rollable table: 2 if a heading says so, and 1 if it has figures.
    pub fn certainty(&self) -> u8 {
        let certainty = |table: &Layout| match table.by {
            By::Evenly => 0,
            By::Rolls(column)
                if table.header.is_some() && Role::of(table.heading(column)) == Role::Other =>
            {
                1
            }
            _ => 2,
        };
        self.tables.iter().map(certainty).max().unwrap_or(0)
    }
}

/// The lines above a table that are prose, not titles.
fn sentences(titles: &[Row]) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    let mut is_wrapped = false;
    for row in titles.iter().rev().filter(|row| row.cells.len() == 1) {
        let text = &row.cells[0].text;
        let is_prose = is_wrapped || is_sentence(text);
        is_wrapped = is_prose && text.starts_with(char::is_lowercase);
        found.extend(is_prose.then(|| text.clone()));
    }
    found.reverse();
    found
}

/// The rows of a sheet, split where that gives the most of them a roll and a result.
fn split(sheet: &Sheet, options: &Import, faults: &mut Vec<Fault>) -> (char, Vec<Row>) {
    let is_body = |row: &Row| row.cells.len() > 1 && row.cells.iter().any(is_figure);
    let opening = |separator: char| sheet.rows(separator).take(OPENING_ROWS);
    let scored =
        sheet.separators().iter().rev().map(|&it| (opening(it).filter(is_body).count(), it));
    let (score, separator) = match scored.max_by_key(|it| it.0) {
        Some(best @ (1.., _)) => best,
        _ => (0, sheet.likeliest_separator()),
    };
    let (all, split) =
        (opening(separator).count(), opening(separator).filter(|row| row.cells.len() > 1).count());
    // In a list, a comma is only a comma.
    let is_prose =
        sheet.form == Form::Typed && [',', ';'].contains(&separator) && score * 2 < split;
    let is_grid = split * 2 >= all && !is_prose || score > 1 && score * 2 > split;
    let lines: Vec<Row> = sheet.lines().take(OPENING_ROWS).collect();
    if lines.iter().all(|row| row.cells.len() == 1) && !sheet.form.has_header() {
        let dice = options.roll.as_deref();
        if !options.is_even() && lines::numbered(&lines, dice.is_some()) > score {
            return (',', lines::pasted(sheet.lines().collect(), dice, faults));
        } else if !is_grid {
            return (',', sheet.lines().collect());
        }
    }
    (separator, sheet.rows(separator).collect())
}

/// The titles, the first header, and all that follows.
fn opening<'a>(
    grid: &'a [Row],
    form: Form,
    options: &Import,
) -> (&'a [Row], Option<&'a Row>, &'a [Row]) {
    let headed = |at: usize| (&grid[..at], Some(&grid[at]), &grid[at + 1..]);
    if form.has_header() && grid[0].cells.first().is_some_and(|cell| !is_figure(cell)) {
        return headed(0);
    }
    let opening = &grid[..grid.len().min(OPENING_ROWS)];
    let is_header = |&at: &usize| headed_column(&grid[at], &grid[at + 1..]).is_some();
    if let Some(first) = (0..opening.len()).find(is_header) {
        // A title may name the dice too.
        return headed((first..opening.len()).take_while(is_header).last().unwrap_or(first));
    }
    let first_split = grid.iter().position(|row| row.cells.len() > 1).unwrap_or(0);
    let Some(column) = column_of_figures(opening, |column| !options.ignores("", column)) else {
        return headed(first_split);
    };
    // Only dice put a digit in a heading, so any other such cell is a roll that is mistyped.
    let has_digit = |row: &Row| {
        row.cell(column).is_some_and(|cell| {
            is_figure(cell)
                || is_dash(cell)
                || row.cells.len() > 1
                    && cell.text.contains(|c: char| c.is_ascii_digit())
                    && !names_a_die(&cell.text)
        })
    };
    let first_figure =
        opening.iter().position(|row| row.cell(column).is_some_and(is_figure)).unwrap_or(0);
    match (0..first_figure).rev().find(|&at| !has_digit(&grid[at])) {
        Some(at) if grid[at].cells.len() > 1 => headed(at),
        Some(at) => (&grid[..=at], None, &grid[at + 1..]),
        None => (&[], None, grid),
    }
}

/// The first column in which at least half of the rows have a figure, or a dash in place of one.
fn column_of_figures(rows: &[Row], may_be: impl Fn(usize) -> bool) -> Option<usize> {
    let rows: Vec<&Row> =
        rows.iter().take(OPENING_ROWS).filter(|row| row.cells.len() > 1).collect();
    let mut columns: Vec<usize> = rows
        .iter()
        .flat_map(|row| &row.cells)
        .filter(|cell| is_figure(cell) || is_dash(cell))
        .map(|cell| cell.column)
        .collect();
    columns.sort_unstable();
    let common = columns.chunk_by(|a, b| a == b).filter(|same| same.len() * 2 >= rows.len());
    let has_figure = |column| rows.iter().any(|row| row.cell(column).is_some_and(is_figure));
    common.map(|same| same[0]).find(|&column| may_be(column) && has_figure(column))
}

/// Adds a table, or only its rows if it goes on where the last one with that header stopped.
fn join(tables: &mut Vec<Layout>, mut table: Layout) {
    if let Some(last) = tables.last_mut()
        && let (Some(header), Some(again)) = (&last.header, &table.header)
        && header.has_same_cells(again)
        && let Some(column) = headed_column(header, &last.rows)
    {
        let first_roll = |table: &Layout| keys(&table.rows.first()?.cell(column)?.text);
        if Role::of(last.heading(column)) == Role::Weights || first_roll(last) != first_roll(&table)
        {
            return last.rows.append(&mut table.rows);
        }
    }
    tables.push(table);
}

fn unread_note(row: &Row) -> Fault {
    let message = format!(
        "Row {}, `{}`, is taken for a note under the table, and left out.",
        row.number,
        row.summary()
    );
    *warning("unread-row", message).at(row.span).help("If it is a result, give it a roll.")
}

impl Layout {
    pub fn heading(&self, column: usize) -> &str {
        self.header.as_ref().and_then(|header| header.cell(column)).map_or("", |cell| &cell.text)
    }

    /// Words that tell this table from others in its sheet.
    pub fn title(&self) -> Option<&str> {
        let mut headings = self.header.iter().flat_map(|header| &header.cells);
        let of_results =
            headings.find(|cell| self.by.columns().all(|column| column != cell.column));
        let is_prose = |title: &str| {
            let start = title.trim_end_matches('…');
            self.doc.iter().any(|line| line == title || start != title && line.starts_with(start))
        };
        self.titles
            .iter()
            .rfind(|title| !is_prose(title))
            .or(of_results.map(|cell| &cell.text))
            .map(String::as_str)
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = (&Row, &Cell)> {
        self.rows.iter().filter_map(move |row| Some((row, row.cell(column)?)))
    }

    /// Books fold a long table into halves, and print short ones beside each other.
    fn side_by_side(self) -> Vec<Layout> {
        let Some(header) = &self.header else { return vec![self] };
        let first = &header.cells[0];
        let starts_one = |cell: &Cell| match Role::of(&cell.text) {
            Role::Dice => {
                self.cells(cell.column).all(|it| is_figure(it.1))
                    && has_figures(cell.column, &self.rows)
            }
            role => role != Role::Other && cell.text == first.text,
        };
        let parts: Vec<&[Cell]> = header.cells.chunk_by(|_, next| !starts_one(next)).collect();
        if parts.len() == 1
            || Role::of(&first.text) == Role::Other
            || parts.iter().any(|part| part.len() == 1)
        {
            return vec![self];
        }
        let part = |index: usize| {
            let shift = parts[index][0].column - first.column;
            let start = if index == 0 { 0 } else { parts[index][0].column };
            let end = parts.get(index + 1).map_or(usize::MAX, |next| next[0].column);
            let cut = |row: &Row| {
                let inside = row.cells.iter().filter(|cell| (start..end).contains(&cell.column));
                let cells: Vec<Cell> = inside
                    .map(|cell| Cell { column: cell.column - shift, ..cell.clone() })
                    .collect();
                (!cells.is_empty()).then_some(Row { cells, shift, ..*row })
            };
            let rows = self.rows.iter().filter_map(cut).collect();
            // A title over several tables names none of them.
            Layout { titles: Vec::new(), doc: self.doc.clone(), header: cut(header), rows, ..self }
        };
        (0..parts.len()).map(part).collect()
    }

    /// Leaves out the rows that have a dash for their roll or weight, and names them.
    fn drop_dashed_rows(&mut self) -> Option<Fault> {
        let by = self.by;
        let is_dashed = |row: &mut Row| {
            by != By::Evenly && by.columns().all(|column| row.cell(column).is_some_and(is_dash))
        };
        let dashed: Vec<Row> = self.rows.extract_if(.., is_dashed).collect();
        let numbers = join_words(dashed.iter().map(|row| row.number.to_string()), "and");
        let message = format!(
            "A row with a dash for its roll never comes up, and is left out: row {numbers}."
        );
        Some(*warning("unread-row", message).at(dashed.first()?.span))
    }

    /// Picks the column that decides the chances, and says so where another might have been meant.
    fn choose(&self, options: &Import, faults: &mut Vec<Fault>) -> By {
        if options.is_even() {
            return By::Evenly;
        }
        let is_read = |column: usize| !options.ignores(self.heading(column), column);
        let headings = self.header.iter().flat_map(|header| &header.cells);
        let figures: Vec<(Role, &Cell)> = headings
            .filter(|cell| is_read(cell.column) && has_figures(cell.column, &self.rows))
            .map(|cell| (Role::of(&cell.text), cell))
            .collect();
        let headed = |role: Role| figures.iter().find(|it| it.0 == role).map(|it| it.1.column);
        let has_ranges = |&column: &usize| {
            self.cells(column).any(|(_, it)| !is_weight(&it.text) && keys(&it.text).is_some())
        };
        let first = column_of_figures(&self.rows, is_read);
        let ends = headed(Role::Low).zip(headed(Role::High));
        let weights = headed(Role::Weights).filter(|it| options.roll.is_none() && !has_ranges(it));
        // Beside weights, `Min` and `Max` are rolls only if no two rows share one.
        let are_rolls = |&(low, high): &(usize, usize)| {
            let end = |row: &Row, column| keys(&row.cell(column)?.text)?.first()?.low;
            let rise = self.rows.windows(2).all(|pair| end(&pair[0], high) < end(&pair[1], low));
            rise || weights.is_none() && [Some(low), headed(Role::RowNumbers)].contains(&first)
        };
        let rolls = headed(Role::Dice).or(headed(Role::Rolls));
        let by = match (rolls, ends.filter(are_rolls), weights) {
            (Some(column), ..) => By::Rolls(column),
            (_, Some((low, high)), _) => By::Ends(low, high),
            (.., Some(column)) if !first.is_some_and(|it| has_ranges(&it)) => By::Weights(column),
            _ => {
                // A first column that is headed for rolls holds them, even if none can be read.
                let leading = self.header.iter().flat_map(|header| header.cells.first());
                let unread = leading.filter(|it| {
                    is_read(it.column) && matches!(Role::of(&it.text), Role::Dice | Role::Rolls)
                });
                let column =
                    unread.map(|it| it.column).next().or(headed(Role::Weights).filter(has_ranges));
                column.or(first).map_or(By::Evenly, By::Rolls)
            }
        };
        let mut doubt = |message: String, help: &str| {
            let place = self.header.as_ref().map(|header| header.span);
            let even = "To keep every column and make the rows equally likely,";
            faults.extend(place.map(|place| {
                *warning("guessed-rolls", message)
                    .at(place)
                    .help(format!("{help} {even} give `even` as the dice."))
                    .command_help(format!("{help} {even} add `--roll even`."))
            }));
        };
        let called = |column: usize| {
            format!("{} ({})", column_letters(column), clip(self.heading(column), 40))
        };
        let to_name =
            "If that is wrong, head the right column with its dice, as in `d20`, or with `Chance`.";
        // Further right, `Weight` may be in pounds, and `Range` in yards.
        let is_further_right = |column: usize, words: &[&str]| {
            words.contains(&&*loosely(self.heading(column)))
                && self.header.iter().flat_map(|it| &it.cells).any(|it| it.column < column)
                && options.roll.is_none()
        };
        let has_other_numbers = |column: usize| {
            let mut cells = self.rows.iter().take(2).flat_map(|row| &row.cells);
            cells.any(|it| {
                it.column != column
                    && is_read(it.column)
                    && (it.text.starts_with(|c: char| c.is_ascii_digit())
                        || only_dice(&it.text).is_some())
            })
        };
        let second_dice = figures.iter().filter(|it| it.0 == Role::Dice).nth(1);
        match by {
            By::Rolls(column) if second_dice.is_some() || Role::of(self.heading(column)) == Role::Other && options.roll.is_none()
                || is_further_right(column, &["range", "dice", "die"]) && !has_ranges(&column) => {
                doubt(format!("The rolls are taken from column {}.", called(column)), to_name);
            }
            By::Weights(column) if first.is_some_and(|first| first < column)
                || is_further_right(column, &["weight"]) && has_other_numbers(column) => {
                doubt(format!("The chances are taken from column {}.", called(column)), to_name);
            }
            By::Evenly => doubt(
                "No column holds rolls or weights, so this row is taken for the header, and the others are equally likely.".into(),
                to_name,
            ),
            _ => {}
        }
        by
    }
}
