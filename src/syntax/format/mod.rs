//! The formatter. It keeps the author's tokens and line breaks, and decides the space between them.

mod indent;
mod lines;
mod roles;

use super::layout::Layout;
use super::parse::parse;
use crate::diagnostic::{Fault, FileId, Span, error};
use roles::Reading;

/// The text in the one style, or the errors that keep it from being read.
pub(crate) fn format(file: FileId, text: &str) -> Result<String, Vec<Fault>> {
    let (errors, warnings): (Vec<_>, _) =
        parse(file, text).faults.into_iter().partition(Fault::is_error);
    if !errors.is_empty() {
        return Err(errors);
    }
    let layout = Layout::new(file, text, 0);
    let mut reading = Reading::of(&layout).map_err(|fault| vec![*fault])?;
    reading.keep_doubts(&layout, &warnings);
    let tidy = lines::write(&layout, &reading.roles);
    if tidy == text
        || Reading::of(&Layout::new(file, &tidy, 0)).is_ok_and(|new| new.shape == reading.shape)
    {
        return Ok(tidy);
    }
    let fault = error(
        "cannot-format",
        "Tidying this file would change what it means, so it is left as it is.",
    )
    .at(Span::new(file, 0, 0))
    .help("This is a fault in the formatter, not in the script; please report it with the file.");
    Err(vec![*fault])
}

/// A token with the punctuation of a word processor made plain. Not for texts or comments.
fn plain(word: &str) -> impl Iterator<Item = char> {
    word.chars().map(|c| match c {
        '–' | '−' => '-',
        '×' => '*',
        c => c,
    })
}
