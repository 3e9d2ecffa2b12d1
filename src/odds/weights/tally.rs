//! Weighted outcomes, and the probability that reaches none.

use std::hash::Hash;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::odds::question::budget::room_for;
use crate::odds::question::faults::Solve;
use crate::odds::states::{cells_of, own_cells};
use crate::odds::weights::weight::Weight;
use crate::value::{Exact, Value};

pub(crate) type Map<K, V> = IndexMap<K, V, FxBuildHasher>;

/// Probability that leads to no outcome.
#[derive(Clone, Debug)]
pub(crate) struct Leak<W> {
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

    /// Takes on the leak of something that is reached with this weight.
    #[inline]
    pub fn absorb(&mut self, other: &Leak<W>, weight: &W) {
        if !other.gone.is_zero() {
            self.gone.add(&other.gone.times(weight));
            self.lost += other.lost.times(&weight.to_f64());
            self.pending += other.pending.times(&weight.to_f64());
        }
    }

    /// The leak of `count` tries in a row, each of which gets through with the chance `mass`.
    pub fn repeated(&self, mass: &W, count: u64) -> Leak<W> {
        let (mut leak, mut reached) = (Leak::default(), W::one());
        for _ in (0..count).take_while(|_| !self.gone.is_zero()) {
            leak.absorb(self, &reached);
            reached = reached.times(mass);
        }
        leak
    }
}

/// Outcomes that all differ. With the leak, their weights add up to 1.
#[derive(Clone, Debug)]
pub(crate) struct Dist<W> {
    pub outcomes: Vec<(Value, W)>,
    pub leak: Leak<W>,
}

/// Distributions are shared between the tables that remember them.
pub(crate) type Odds<W> = Rc<Dist<W>>;

impl<W: Weight> Default for Dist<W> {
    fn default() -> Self {
        Dist { outcomes: Vec::new(), leak: Leak::default() }
    }
}

impl<W: Weight> Dist<W> {
    pub fn new(outcomes: Vec<(Value, W)>, leak: Leak<W>) -> Odds<W> {
        Rc::new(Dist { outcomes, leak })
    }

    pub fn sure(value: Value) -> Odds<W> {
        Dist::new(vec![(value, W::one())], Leak::default())
    }

    /// Its one outcome, if nothing else can happen.
    pub fn as_sure(&self) -> Option<&Value> {
        match &self.outcomes[..] {
            [(value, _)] if self.leak.gone.is_zero() => Some(value),
            _ => None,
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> + Clone {
        self.outcomes.iter().map(|(value, _)| value)
    }

    /// The chance of any outcome at all.
    pub fn mass(&self) -> W {
        if self.leak.gone.is_zero() {
            return W::one();
        }
        W::sum(self.outcomes.iter().map(|(_, weight)| weight))
    }

    /// The outcomes, given that there is one.
    pub fn rescaled(&self) -> Vec<(Value, W)> {
        if self.leak.gone.is_zero() {
            return self.outcomes.clone();
        }
        let mass = self.mass();
        self.outcomes.iter().map(|(value, weight)| (value.clone(), weight.over(&mass))).collect()
    }

    pub fn cells(&self) -> usize {
        let each =
            self.outcomes.last().map_or(0, |(value, weight)| cells_of(value) + weight.cost());
        self.outcomes.len() * each + 6
    }
}

/// The leak of several rolls, one after another.
pub(crate) fn joint_leak<'a, W: Weight>(dists: impl IntoIterator<Item = &'a Dist<W>>) -> Leak<W> {
    let (mut leak, mut reached) = (Leak::default(), W::one());
    for dist in dists.into_iter().filter(|dist| !dist.leak.gone.is_zero()) {
        leak.absorb(&dist.leak, &reached);
        reached = reached.times(&dist.mass());
    }
    leak
}

/// Adds to the weight of a key.
#[inline]
pub(crate) fn credit<K: Hash + Eq, W: Weight>(map: &mut Map<K, W>, key: K, weight: W) {
    match map.entry(key) {
        indexmap::map::Entry::Occupied(mut known) => known.get_mut().add(&weight),
        indexmap::map::Entry::Vacant(new) => drop(new.insert(weight)),
    }
}

/// A distribution in the making, which merges values that nothing can tell apart.
pub(crate) struct Tally<W> {
    weights: Map<Exact, W>,
    pub leak: Leak<W>,
}

impl<W: Weight> Default for Tally<W> {
    fn default() -> Self {
        Tally { weights: Map::default(), leak: Leak::default() }
    }
}

impl<W: Weight> Tally<W> {
    #[inline]
    pub fn add(&mut self, value: Value, weight: W) {
        credit(&mut self.weights, Exact(value), weight);
    }

    /// Adds all of a distribution that is reached with this weight.
    pub fn add_all(&mut self, dist: &Dist<W>, weight: &W) -> Solve<()> {
        self.leak.absorb(&dist.leak, weight);
        dist.outcomes.iter().for_each(|(value, own)| self.add(value.clone(), own.times(weight)));
        self.check_room()
    }

    #[inline]
    pub fn check_room(&self) -> Solve<()> {
        let count = self.weights.len();
        let is_large = |value: &Exact| count > 10_000 || count > 100 && value.0.bulk().size() > 100;
        match self.weights.last().filter(|(value, _)| is_large(value)) {
            Some((value, weight)) => {
                room_for(count as f64, own_cells(&value.0) + weight.cost() + 2)
            }
            None => Ok(()),
        }
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn any(&self, test: impl Fn(&Value) -> bool) -> bool {
        self.weights.keys().any(|value| test(&value.0))
    }

    pub fn into_parts(self) -> (impl Iterator<Item = (Value, W)>, Leak<W>) {
        (self.weights.into_iter().map(|(value, weight)| (value.0, weight)), self.leak)
    }

    pub fn finish(self) -> Odds<W> {
        let outcomes = self.weights.into_iter().map(|(value, weight)| (value.0, weight)).collect();
        Dist::new(outcomes, self.leak)
    }
}
