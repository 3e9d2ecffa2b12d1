//! Spreadsheets in and out: `toad import` and `toad export`.

mod arithmetic;
mod cell;
mod entries;
mod export;
mod header;
mod keys;
mod literal;
mod number;
mod sheet;
mod table;

pub(crate) use entries::import_entries;
pub(crate) use export::export;
pub(crate) use number::Decimal;
pub(crate) use sheet::Upload;
pub(crate) use table::import_table;

/// Why a cell cannot be read.
#[derive(Debug)]
struct Problem {
    /// The end of a sentence about the cell, such as "`lots` is not a number".
    cause: String,
    help: String,
}

type Read<T> = Result<T, Problem>;

fn problem(text: &str, cause: &str, help: impl Into<String>) -> Problem {
    Problem { cause: format!("`{}` {cause}", crate::display::clip(text, 60)), help: help.into() }
}

/// A word without its letter case, spaces and punctuation: `Toll On` and `toll_on` agree.
fn loosely(text: &str) -> String {
    let letters = text.chars().map(plain_char).filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// The keyboard's form of a sign, digit or space that word processors and typesetters replace.
fn plain_char(c: char) -> char {
    match c {
        '−' | '–' | '—' | '‑' | '‐' => '-',
        '×' => '*',
        '’' => '\'',
        '！'..='～' => char::from_u32(c as u32 - 0xfee0).unwrap_or(c),
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}

fn plain(text: &str) -> String {
    text.trim().chars().map(plain_char).collect()
}
