//! Weighted outcomes, and the probability that reaches none.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::weight::Weight;
use crate::value::{Exact, Value};

pub(super) type Map<K, V> = IndexMap<K, V, FxBuildHasher>;

/// Probability that leads to no outcome.
#[derive(Clone, Debug)]
pub(super) struct Leak<W> {
    /// All of it: what `given` discarded, and the two parts below.
    pub gone: W,
    /// What was too unlikely to follow up.
    pub lost: f64,
    /// What waits for a recursive call that is still being solved.
    pub pending: f64,
}

impl<W: Weight> Default for Leak<W> {
    fn default() -> Self {
        Leak { gone: W::zero(), lost: 0.0, pending: 0.0 }
    }
}

impl<W: Weight> Leak<W> {
    pub fn lose(&mut self, weight: &W) {
        self.gone.add(weight);
        self.lost += weight.to_f64();
    }
}

/// Outcomes that all differ. With the leak, their weights add up to 1.
#[derive(Clone, Debug)]
pub(super) struct Dist<W> {
    pub outcomes: Vec<(Value, W)>,
    pub leak: Leak<W>,
}

/// Adds to the weight of a key.
#[inline]
pub(super) fn credit<K: Hash + Eq, W: Weight>(map: &mut Map<K, W>, key: K, weight: W) {
    match map.entry(key) {
        indexmap::map::Entry::Occupied(mut known) => known.get_mut().add(&weight),
        indexmap::map::Entry::Vacant(new) => drop(new.insert(weight)),
    }
}

/// A distribution in the making, which merges values that nothing can tell apart.
pub(super) struct Tally<W> {
    weights: Map<Exact, W>,
    pub leak: Leak<W>,
}

impl<W: Weight> Default for Tally<W> {
    fn default() -> Self {
        Tally { weights: Map::default(), leak: Leak::default() }
    }
}

impl<W: Weight> Tally<W> {
    pub fn add(&mut self, value: Value, weight: W) {
        credit(&mut self.weights, Exact(value), weight);
    }

    pub fn finish(self) -> Dist<W> {
        let outcomes = self.weights.into_iter().map(|(value, weight)| (value.0, weight)).collect();
        Dist { outcomes, leak: self.leak }
    }
}
