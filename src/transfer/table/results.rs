//! The result of each row of a table, as code.

use indexmap::IndexMap;

use super::layout::Layout;
use crate::diagnostic::{Fallible, Fault, error, warning};
use crate::transfer::dice::{dice_in, only_dice};
use crate::transfer::kind::mixed_column;
use crate::transfer::literal::{Literal, quoted};
use crate::transfer::number::Numbers;
use crate::transfer::sheet::{Cell, Form, Row, column_letters};
use crate::transfer::{Import, word};

/// One result for each row, unless some have faults.
pub(super) fn read(
    layout: &Layout,
    form: Form,
    options: &Import,
    faults: &mut Vec<Fault>,
) -> Fallible<Option<Vec<String>>> {
    let columns = columns(layout, options)?;
    let texts =
        columns.values().flat_map(|&column| layout.cells(column)).map(|it| it.1.text.as_str());
    let numbers = Numbers::of(options.decimal, (form, layout.separator), texts);
    let rolled = |text: &str| only_dice(text).filter(|_| options.inline_dice);
    let is_number = |text: &str| !matches!(numbers.read(text), Ok(None)) || rolled(text).is_some();
    let mut numeric = Vec::new();
    for &column in columns.values() {
        let cells: Vec<_> = layout.cells(column).collect();
        let is_numeric = !cells.is_empty() && cells.iter().all(|(_, cell)| is_number(&cell.text));
        faults.extend(match is_numeric {
            true => cells.iter().find_map(|(row, cell)| numbers.doubt(row, cell)),
            false => mixed_column(&cells, layout.heading(column), is_number),
        });
        numeric.push(is_numeric);
    }
    let value = |row: &Row, column: usize, is_numeric: bool| -> Fallible<Literal> {
        Ok(match row.cell(column) {
            None if is_numeric => Literal::none(),
            None => Literal::Text(String::new()),
            Some(cell) if is_numeric => {
                let number = numbers
                    .read(&cell.text)
                    .map_err(|problem| row.bad_cell(cell, layout.heading(column), problem))?;
                number
                    .map(Literal::Number)
                    .or(rolled(&cell.text).map(Literal::Word))
                    .unwrap_or(Literal::none())
            }
            Some(cell) => Literal::Word(text(&cell.text, form, options.inline_dice)),
        })
    };
    let earlier = faults.len();
    let is_read = |cell: &Cell| !options.ignores(layout.heading(cell.column), cell.column);
    let known: Vec<usize> = columns.values().copied().collect();
    let is_stray = |cell: &&Cell| {
        let is_key = layout.by.columns().any(|column| column == cell.column);
        !is_key && known.binary_search(&cell.column).is_err() && is_read(cell)
    };
    let mut results = Vec::new();
    for row in &layout.rows {
        faults.extend(row.damage(is_read).map(|fault| *fault));
        faults.extend(row.cells.iter().filter(is_stray).take(3).map(|cell| *row.stray_cell(cell)));
        let mut fields = Vec::new();
        for ((name, &column), &is_numeric) in columns.iter().zip(&numeric) {
            match value(row, column, is_numeric) {
                Ok(value) => fields.push((name.clone(), value)),
                Err(fault) => faults.push(*fault),
            }
        }
        results.push(if let [(_, only)] = &fields[..] {
            only.code()
        } else {
            Literal::Record(fields).code()
        });
    }
    let is_sound = faults.len() == earlier;
    let is_empty =
        |row: &&Row| row.cells.iter().all(|cell| known.binary_search(&cell.column).is_err());
    faults.extend(layout.rows.iter().find(is_empty).filter(|_| is_sound).map(|row| {
        let message = format!("Row {} has no result, so it gives an empty one.", row.number);
        *warning("empty-result", message)
            .at(row.span)
            .help("If it shares the result of the row above, join their rolls, as in `1-2`.")
    }));
    Ok(is_sound.then_some(results))
}

/// The result columns, by their names as fields.
fn columns(layout: &Layout, options: &Import) -> Fallible<IndexMap<String, usize>> {
    let is_result = |&column: &usize| {
        layout.by.columns().all(|key| key != column)
            && !options.ignores(layout.heading(column), column)
    };
    let columns_of = |row: &Row| -> Vec<usize> {
        row.cells.iter().map(|cell| cell.column).filter(is_result).collect()
    };
    // A lone column of results needs no heading.
    let mut rows = layout.header.iter().chain(&layout.rows);
    let Some((row, columns)) =
        rows.clone().map(|row| (row, columns_of(row))).find(|it| !it.1.is_empty())
    else {
        let fault = error("no-results", "This sheet has no column of results.")
            .help("Put the results in a column beside the rolls.");
        return Err(match rows.next() {
            Some(row) => fault.at(row.span),
            None => fault,
        });
    };
    let mut named = IndexMap::new();
    for &column in &columns {
        let name = if layout.heading(column) == "#" {
            "number".into()
        } else {
            word(layout.heading(column))
        };
        if columns.len() > 1 && name.is_empty() || named.insert(name, column).is_some() {
            let message = format!("Column {} needs a heading of its own.", column_letters(column));
            let help = "With several result columns, each heading becomes the name of a field.";
            return Err(error("no-header", message).at(row.span).help(help));
        }
    }
    Ok(named)
}

/// A text as code. Its dice roll if that was asked for, or if Foundry marks them as `[[2d6]]`.
fn text(text: &str, form: Form, inline_dice: bool) -> String {
    let inside = |part: &str| {
        let literal = quoted(part);
        literal[1..literal.len() - 1].to_string()
    };
    let (mut code, mut done) = (String::from('"'), 0);
    let found = if inline_dice || form == Form::Foundry { dice_in(text) } else { Vec::new() };
    for (range, dice) in found {
        let before = text[done..range.start].trim_end().strip_suffix("[[");
        let after = text[range.end..].trim_start().strip_prefix("]]");
        let (before, end) = match before.zip(after) {
            Some((before, after)) => (before, text.len() - after.len()),
            None if inline_dice => (&text[done..range.start], range.end),
            None => continue,
        };
        code += &format!("{}{{{dice}}}", inside(before));
        done = end;
    }
    code + &inside(&text[done..]) + "\""
}
