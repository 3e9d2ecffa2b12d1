//! Spreadsheets, pages and roll tables in and out.
//!
//! `upload` reads a file of any format into `sheet`s of rows and cells. `entries` or `table` then
//! writes a `draft` of a script, whose faults point back at the cells.

mod arithmetic;
mod brackets;
mod cell;
mod delimited;
mod dice;
mod draft;
mod entries;
mod export;
mod foundry;
mod header;
mod json;
mod keys;
mod kind;
mod listing;
mod literal;
mod markdown;
mod number;
mod options;
mod sheet;
mod table;
mod upload;
mod workbook;

pub use draft::Imported;
pub(crate) use draft::{DRAFT, Draft};
pub(crate) use entries::{import_entries, import_under};
pub(crate) use export::export;
pub(crate) use foundry::export_foundry;
pub(crate) use kind::new_kind;
pub use number::DecimalMark;
pub use options::Import;
pub(crate) use table::import_tables;
pub(crate) use upload::Upload;
pub use workbook::Workbook;

/// Why a cell cannot be read.
#[derive(Debug)]
struct Problem {
    /// The end of a sentence about the cell, such as "`lots` is not a number".
    cause: String,
    help: String,
    /// The same help for the `toad` command, which may name its flags.
    command_help: String,
}

impl Problem {
    fn for_command(self, help: impl Into<String>) -> Problem {
        Problem { command_help: help.into(), ..self }
    }
}

type Read<T> = Result<T, Problem>;

fn problem(text: &str, cause: &str, help: impl Into<String>) -> Problem {
    let (cause, help) = (format!("`{}` {cause}", crate::display::clip(text, 60)), help.into());
    Problem { cause, command_help: help.clone(), help }
}

/// A word without its letter case, spaces and punctuation: `Toll On` and `toll_on` agree.
fn loosely(text: &str) -> String {
    let letters = text.chars().map(plain_char).filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// `Random Encounters` as `random_encounters`.
fn word(text: &str) -> String {
    let parts = text.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("_").to_lowercase()
}

/// A name for a declaration that is as near to `text` as the language allows.
fn declared_name(text: &str, what: &str) -> String {
    let forms = [text.into(), word(text), format!("{what}_{}", word(text))];
    forms.into_iter().find(|name| crate::syntax::is_name(name)).unwrap_or("imported".into())
}

/// The lines of `##` text that stand above a declaration.
fn doc_lines(doc: &str) -> String {
    let line = |line: &str| format!("## {line}").trim_end().to_string() + "\n";
    crate::display::safe(doc).lines().map(line).collect()
}

/// The keyboard's form of a sign, digit or space that word processors and typesetters replace.
fn plain_char(c: char) -> char {
    match c {
        '−' | '–' | '—' | '‑' | '‐' | '‒' | '―' | '﹣' | '⁃' => '-',
        '×' => '*',
        '⁄' => '/',
        '’' => '\'',
        '！'..='～' => char::from_u32(c as u32 - 0xfee0).unwrap_or(c),
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}

fn plain(text: &str) -> String {
    text.trim().chars().map(plain_char).collect()
}
