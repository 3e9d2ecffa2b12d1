//! Loops and recursions as Markov chains.

pub(crate) mod chain;
pub(crate) mod components;
pub(crate) mod flows;
