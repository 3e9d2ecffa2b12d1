//! Aligned tables that fit the window.

use super::layout::{pad_left, pad_right, widest};
use super::{Style, bold, dim, safe, width_of, wrap};

pub(super) const GAP: usize = 2;
/// A column is not wrapped to less than this.
const NARROWEST: usize = 24;

struct Column {
    index: usize,
    width: usize,
    is_numeric: bool,
}

/// Lays out rows under a header, which may be empty. Nothing is left out: long cells wrap, and
/// columns that still do not fit go on in a further block, beside the first column again.
pub(crate) fn table(header: &[String], rows: &[Vec<String>], style: Style) -> String {
    let clean = |row: &[String]| row.iter().map(|cell| safe(cell).replace('\t', " ")).collect();
    let header: Vec<String> = clean(header);
    let rows: Vec<Vec<String>> = rows.iter().map(|row| clean(row)).collect();
    let count = rows.iter().map(Vec::len).fold(header.len(), usize::max);
    let mut columns: Vec<Column> = (0..count).map(|index| measure(index, &header, &rows)).collect();
    narrow(&mut columns, style.room());
    let draw = |block: Vec<&Column>| {
        let mut lines = Vec::new();
        if !header.is_empty() {
            lines.extend(row_lines(&header, &block).iter().map(|line| bold(line, style)));
            let rules: Vec<_> = block.iter().map(|column| "─".repeat(column.width)).collect();
            lines.push(dim(&rules.join(&" ".repeat(GAP)), style));
        }
        lines.extend(rows.iter().flat_map(|row| row_lines(row, &block)));
        lines.join("\n")
    };
    blocks(&columns, style.room()).into_iter().map(draw).collect::<Vec<_>>().join("\n\n")
}

fn measure(index: usize, header: &[String], rows: &[Vec<String>]) -> Column {
    let cells = || rows.iter().filter_map(|row| row.get(index));
    let width = widest(cells().chain(header.get(index)).flat_map(|cell| cell.lines()));
    Column { index, width: width.max(1), is_numeric: cells().all(|cell| is_figure(cell)) }
}

/// Whether a cell is empty or reads as a number, such as `-3`, `12.5%` or `7.01 ±0.02`.
pub(crate) fn is_figure(cell: &str) -> bool {
    let figure = cell.trim_start_matches([' ', '-', '+', '<', '>']);
    cell.is_empty()
        || figure.starts_with(|c: char| c.is_ascii_digit())
            && figure.chars().all(|c| c.is_ascii_digit() || ".,% ±".contains(c))
}

/// Caps the widest columns, as little as will let all of them fit.
fn narrow(columns: &mut [Column], room: usize) {
    let total =
        |cap: usize| columns.iter().map(|column| column.width.min(cap) + GAP).sum::<usize>();
    let fitting = (NARROWEST..=room).rev().find(|&cap| total(cap) <= room + GAP);
    let cap = fitting.unwrap_or((room - GAP) / 2);
    for column in columns {
        column.width = column.width.min(cap);
    }
}

fn blocks(columns: &[Column], room: usize) -> Vec<Vec<&Column>> {
    let Some((first, rest)) = columns.split_first() else { return Vec::new() };
    let mut blocks = Vec::new();
    let (mut block, mut used) = (vec![first], first.width);
    for column in rest {
        if used + GAP + column.width > room && block.len() > 1 {
            blocks.push(std::mem::replace(&mut block, vec![first]));
            used = first.width;
        }
        block.push(column);
        used += GAP + column.width;
    }
    blocks.push(block);
    blocks
}

fn row_lines(row: &[String], columns: &[&Column]) -> Vec<String> {
    let lines_of = |column: &&Column| match row.get(column.index) {
        Some(cell) if width_of(cell) <= column.width && !cell.contains('\n') => vec![cell.clone()],
        Some(cell) => wrap(cell, column.width).lines().map(String::from).collect(),
        None => Vec::new(),
    };
    let cells: Vec<Vec<String>> = columns.iter().map(lines_of).collect();
    let line = |at: usize| {
        let parts = columns.iter().zip(&cells).map(|(column, lines)| {
            let pad = if column.is_numeric { pad_left } else { pad_right };
            pad(lines.get(at).map_or("", String::as_str), column.width)
        });
        parts.collect::<Vec<_>>().join(&" ".repeat(GAP)).trim_end().to_string()
    };
    (0..cells.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(cells: &[&str]) -> Vec<String> {
        cells.iter().map(|&cell| cell.into()).collect()
    }

    #[test]
    fn numbers_go_right_and_wide_characters_line_up() {
        let rows = [row(&["剣", "5"]), row(&["Club", "120"])];
        let drawn = table(&row(&["name", "gp"]), &rows, Style::default());
        assert_eq!(drawn, "name   gp\n────  ───\n剣      5\nClub  120");
    }

    #[test]
    fn a_wide_table_fits_and_loses_nothing() {
        let cells: Vec<String> = (0..30).map(|n| format!("cell{n} {}", "x ".repeat(n))).collect();
        let drawn = table(&[], &[cells], Style { width: 50, ..Style::default() });
        assert!(drawn.lines().all(|line| width_of(line) <= 50), "{drawn}");
        assert_eq!(drawn.matches('x').count(), (0..30).sum::<usize>());
    }
}
