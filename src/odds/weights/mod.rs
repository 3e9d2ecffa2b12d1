//! Probabilities, and distributions of values.

pub(crate) mod arithmetic;
pub(crate) mod dense;
pub(crate) mod fraction;
pub(crate) mod tally;
pub(crate) mod weight;
pub(crate) mod wide;
