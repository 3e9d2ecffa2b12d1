//! Excel's `.xlsx`, read cell by cell so that a vast, sparse tab costs nothing.

use std::io::Cursor;

use calamine::{Data, Reader, SheetType, Style, Xlsx};

use super::read::{Book, unreadable};
use crate::diagnostic::Fallible;

/// Stands for a formula whose value was never saved. It has the form of a spreadsheet's error.
const NOT_CALCULATED: &str = "#NOT_CALCULATED!";

pub(super) fn read(bytes: &[u8], book: &mut Book) -> Fallible<()> {
    let mut file = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    for sheet in file.sheets_metadata().to_vec().iter().filter(|it| it.typ == SheetType::WorkSheet)
    {
        let mut cells = file.worksheet_cells_reader(&sheet.name).map_err(unreadable)?;
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
            let (place, value) = (cell.get_position(), Data::from(cell.get_value().clone()));
            let style = cells.styles().get(style).filter(|_| value != Data::Empty);
            book.put(place, &value, style.is_some_and(is_percent))?;
            if style.is_some_and(has_unit) && matches!(value, Data::Int(_) | Data::Float(_)) {
                book.note_unread("A unit that only a cell's format shows is left out", place);
            }
            if style.is_some_and(|it| it.font.as_ref().is_some_and(|font| font.strikethrough)) {
                book.note_unread("A cell that is struck out is read like any other", place);
            }
        }
        drop(cells);
        let mut cells = file.worksheet_cells_reader(&sheet.name).map_err(unreadable)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
            if cell.formula.is_some() && !book.has(cell.pos) {
                book.put(cell.pos, &Data::String(NOT_CALCULATED.into()), false)?;
            }
        }
        drop(cells);
        book.end_tab(sheet, &file.merge_cells_by_sheet_name(&sheet.name).map_err(unreadable)?)?;
    }
    Ok(())
}

/// Whether a format puts a word beside its number, as `0" gp"` and `0\ \g\p` do.
fn has_unit(style: &Style) -> bool {
    style.number_format.as_ref().is_some_and(|format| {
        let code = &format.format_code;
        code.split('"').skip(1).step_by(2).any(|quoted| quoted.contains(char::is_alphabetic))
            || code.split('\\').skip(1).any(|escaped| escaped.starts_with(char::is_alphabetic))
    })
}

/// Whether 0.25 is shown as 25%. A `%` in quotes or after a backslash is only a letter.
fn is_percent(style: &Style) -> bool {
    style.number_format.as_ref().is_some_and(|format| {
        let mut unquoted = format.format_code.split('"').step_by(2);
        matches!(format.format_id, Some(9 | 10))
            || unquoted.any(|part| part.replace("\\%", "").contains('%'))
    })
}
