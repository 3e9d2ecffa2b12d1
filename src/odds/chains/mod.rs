//! Markov chains: finding their states, and working out where the probability ends.

pub(crate) mod chain;
pub(crate) mod components;
pub(crate) mod cycles;
pub(crate) mod flows;
pub(crate) mod graph;
pub(crate) mod search;
pub(crate) mod sweeper;
