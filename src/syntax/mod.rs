//! From bytes to a spanned tree.
//!
//! `scan` cuts the text into tokens; `brackets`, `layout` and `limits` find each top-level
//! statement and make sure that it is safe to parse; the grammar parses it; and `build` makes the
//! tree. When the grammar refuses a statement, `explain` says why in the author's terms.

pub(crate) mod ast;
mod brackets;
mod build;
mod decode;
mod docs;
mod explain;
mod figures;
mod format;
mod grammar;
mod highlight;
mod layout;
mod limits;
mod outline;
mod parse;
mod scan;
mod words;

pub(crate) use build::dice_for;
pub(crate) use decode::{LARGEST_FILE, decode, decode_as, find_encoding};
pub(crate) use docs::InnerDocs;
pub(crate) use explain::quoted_declaration;
pub(crate) use format::format;
pub(crate) use highlight::{Token, TokenKind, tokens};
pub(crate) use outline::{Heading, outline};
pub(crate) use parse::{Parsed, is_incomplete, parse, parse_at, parse_expression};
pub(crate) use words::{is_name, possible_names, quote};

#[cfg(test)]
mod tests;
