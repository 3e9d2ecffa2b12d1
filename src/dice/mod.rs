//! Dice terms, and the source of chance that rolls them.

mod chance;
mod faces;
mod rng;
mod roll;
mod term;
#[cfg(test)]
mod tests;

pub(crate) use chance::{Chance, Choice, Chooser, OPEN_CHOICE, Rigging};
pub(crate) use rng::{Rng, Throw, places_of};
pub use roll::{Die, Rolled};
pub(crate) use term::{MOST_DICE, Term};
