//! Expressions: each gives a distribution of values.

pub(crate) mod apply;
pub(crate) mod builtins;
pub(crate) mod calls;
pub(crate) mod operations;
pub(crate) mod values;
