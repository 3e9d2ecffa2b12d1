//! Text whose cells are separated by commas, semicolons, tabs or bars.
//!
//! It is scanned here, not by a CSV library, because faults must point at single cells, count
//! empty rows as a spreadsheet does, and catch a quotation mark that is never closed.

use std::ops::Range;

use super::sheet::{Row, trimmed};
use crate::diagnostic::{FileId, Span};
use crate::report::looks_like_formula;

/// In order of preference, when several would do.
pub(super) const SEPARATORS: [char; 4] = ['\t', ';', ',', '|'];
/// No text holds this character, so with it each line is one cell.
pub(super) const NO_SEPARATOR: char = '\0';

/// The rows that hold more than a rule.
pub(super) fn scan(text: &str, file: FileId, separator: char) -> impl Iterator<Item = Row> {
    let mut scanner = Scanner { text, file, at: 0, separator, rows: 0 };
    std::iter::from_fn(move || scanner.row()).filter(move |row| !is_blank(row, separator))
}

/// An empty row, a line of dashes, the fence around a block of Markdown, or Excel's `sep=` line.
fn is_blank(row: &Row, separator: char) -> bool {
    let is_dashes = |text: &str| {
        let is_dash = |c: char| "-=_─━═—".contains(c);
        (text.len() > 2 || separator == '|')
            && text.contains(is_dash)
            && text.chars().all(|c| is_dash(c) || ":+| ".contains(c))
    };
    let is_hint = |text: &str| row.number == 1 && text.len() <= 5 && text.starts_with("sep=");
    let mut texts = row.cells.iter().map(|cell| cell.text.as_str());
    texts.all(|text| is_dashes(text) || text.starts_with("```") || is_hint(text))
}

struct Scanner<'a> {
    text: &'a str,
    file: FileId,
    at: usize,
    separator: char,
    rows: usize,
}

impl Scanner<'_> {
    fn row(&mut self) -> Option<Row> {
        let start = self.at;
        self.text.get(start..).filter(|rest| !rest.is_empty())?;
        self.rows += 1;
        let mut row = Row::new(self.rows, self.span(start..start));
        for column in 0.. {
            let (text, range) = self.cell(&mut row);
            let text = trimmed(&text);
            // An export, or a spreadsheet, puts an apostrophe before text that looks like a formula.
            let text = text.strip_prefix('\'').filter(|_| looks_like_formula(text)).unwrap_or(text);
            row.push(column, text, self.span(range));
            let goes_on = self.text[self.at..].starts_with(self.separator);
            row.span = self.span(start..self.at);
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
                row.unclosed.get_or_insert(self.span(start..start + 1));
            }
        }
        self.at = start + bare.len();
        (bare.into(), start..start + bare.trim_end().len())
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range.start, range.end)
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
            let text = crate::syntax::decode(&writer.into_inner().unwrap()).unwrap();
            let mut read = vec![vec![String::new(); 3]; rows.len()];
            for row in scan(&text, FileId::default(), separator) {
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
