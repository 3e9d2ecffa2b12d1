//! Values that the exact solver has not looked into yet. The numbers index its own tables.

use super::Exact;
use crate::program::CodeId;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lazy {
    /// A rolled number that nothing has read. Only one local holds it.
    Unseen(usize),
    /// A list of dice that nothing has read. It is in one place only, and never inside a value.
    Fresh { view: usize },
    /// A list of dice that may be copied. All that is known of it is one row of its site's table.
    Shared { view: usize, site: usize, row: usize },
    /// A rolled field that nothing has read. It may be copied: a reading starts the solver again.
    Unread { site: usize },
    /// A list of dice, known by its length, its first item and the rest. The rest is taken once.
    Peeled { site: usize, length: u32, first: Exact, rest: Exact },
    /// The result of a call that ends a recursive function, with the frame that it starts from.
    Call(CodeId, Vec<Exact>),
}
