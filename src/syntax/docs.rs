//! The `##` text above a line inside a declaration, such as a table's row or a world's `set`.

use super::layout::Layout;
use crate::diagnostic::FileId;

pub(crate) struct InnerDocs<'a>(Layout<'a>);

impl<'a> InnerDocs<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        InnerDocs(Layout::new(file, text, 0))
    }

    /// The text above the line that holds this byte. A line that begins a declaration has none,
    /// because what stands above it describes the whole declaration.
    pub fn above_line(&self, offset: usize) -> String {
        let layout = &self.0;
        let on_line = 0..=layout.index_at(offset).min(layout.tokens.len().saturating_sub(1));
        let first = on_line.rev().take(MOST_TOKENS).find(|&index| layout.starts_line(index));
        match first.filter(|&index| layout.brackets.is_inside(index)) {
            Some(index) => layout.doc_above(layout.offset(index)),
            None => String::new(),
        }
    }
}

/// How far back the start of a line is looked for, so that a table on one line stays quick.
const MOST_TOKENS: usize = 200;
