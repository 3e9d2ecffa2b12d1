//! Values made ready to show: plain trees that need no program and no evaluator.

use serde::{Deserialize, Serialize};

use super::Distribution;
use crate::number::Number;
use crate::program::Member;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Data {
    None,
    Bool(bool),
    Number(Number),
    Text(String),
    /// A scale member's name, and its place in its scale.
    Member(String, Member),
    /// Shown as written, without quotes: a formula, a Roll, a function, a kind.
    Code(String),
    /// An entry in brief, by its name: a reference, or an entry inside another value.
    Reference(String),
    List(Vec<Data>),
    /// A range too long to spell out, with both ends.
    Range(i64, i64),
    Record(Vec<(String, Data)>),
    Entry(Box<EntryData>),
    Odds(Box<Distribution<Data>>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct EntryData {
    pub kind: String,
    pub name: String,
    /// `name` and `doc` first; without private fields and the `sheet`.
    pub fields: Vec<(String, Data)>,
    /// Its `_printed` field, which `print` shows in place of the others.
    pub printed: Option<String>,
}
