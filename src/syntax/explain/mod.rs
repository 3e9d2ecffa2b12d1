//! Says why the grammar refused a statement, in its author's terms.

use std::ops::Range;

use super::grammar::Rule;
use super::layout::Layout;
use crate::diagnostic::{Fault, error};

pub(super) fn refusal(layout: &Layout, _: Range<usize>, at: usize, wanted: &[Rule]) -> Box<Fault> {
    let index = layout.index_at(at);
    error("syntax", format!("`{}` cannot stand here.", layout.word(index).trim()))
        .at(layout.span(index))
        .help(format!("Expected {wanted:?}."))
}
