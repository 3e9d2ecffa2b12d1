//! Tests of reading and formatting. `tests/syntax_errors.rs` has the rendered messages.

mod format;
mod limits;
mod properties;
mod reading;
mod slips;
mod tools;

use super::{Parsed, parse};
use crate::diagnostic::{Fault, FileId};

/// One of every form, in the formatter's style.
const SAMPLE: &str = include_str!("sample.toad");

fn read(text: &str) -> Parsed {
    parse(FileId(0), text)
}

fn format(text: &str) -> Result<String, Vec<Fault>> {
    super::format(FileId(0), text)
}

fn codes(text: &str) -> Vec<&'static str> {
    read(text).faults.iter().map(|fault| fault.code).collect()
}

/// The tree of a valid text without its spans, so that two ways of writing it can be compared.
#[track_caller]
fn tree(text: &str) -> String {
    let parsed = read(text);
    assert!(!parsed.faults.iter().any(|fault| fault.is_error()), "{text}\n{:?}", parsed.faults);
    let described = format!("{:?}", parsed.statements);
    let mut parts = described.split("Span { ");
    let first = parts.next().into_iter();
    first.chain(parts.map(|part| part.split_once('}').unwrap().1)).collect()
}
