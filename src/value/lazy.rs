//! Values that the exact solver has not looked into yet.

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lazy;
