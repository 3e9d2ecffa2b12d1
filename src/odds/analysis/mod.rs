//! What can be known of the code before it is solved: which slots it reads and writes, and which are live.

pub(crate) mod facts;
pub(crate) mod order;
pub(crate) mod recursion;
pub(crate) mod tree;
pub(crate) mod usage;
