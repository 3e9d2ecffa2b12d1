//! How much probability passes through each state of a Markov chain.
//!
//! Strongly connected components are solved in order. A cycle is solved by eliminating its states
//! one at a time, where the chance of leaving a state is a sum, never one minus another chance.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::odds::chains::components::components;
use crate::odds::question::budget::{Budget, threshold};
use crate::odds::question::faults::{Solve, endless};
use crate::odds::weights::tally::Leak;
use crate::odds::weights::weight::Weight;

/// Cycles of more states than this are first tried by passing floats round until none is left.
const LARGE_CYCLE: usize = threshold(150);
const MOST_SWEEPS: usize = 400;

/// A state without a [`Node::edges`] range keeps what reaches it.
pub(crate) struct Node<W> {
    pub edges: Option<std::ops::Range<usize>>,
    pub leak: Option<Box<Leak<W>>>,
}

pub(crate) struct Graph<W> {
    pub nodes: Vec<Node<W>>,
    pub edges: Vec<(u32, W)>,
}

impl<W: Weight> Graph<W> {
    fn edges_of(&self, node: usize) -> impl Iterator<Item = (usize, &W)> {
        let range = self.nodes[node].edges.clone().unwrap_or_default();
        self.edges[range].iter().map(|(to, weight)| (*to as usize, weight))
    }

    fn gone_from(&self, node: usize) -> W {
        self.nodes[node].leak.as_ref().map_or_else(W::zero, |leak| leak.gone.clone())
    }

    /// Turns what starts in each state into what ends there. Gives what leaks on the way.
    pub fn settle(&self, mass: &mut [W], budget: &mut Budget) -> Solve<Leak<W>> {
        let (order, component_of) = components(
            self.nodes.len(),
            |node| self.nodes[node].edges.clone().unwrap_or_default(),
            |edge| self.edges[edge].0 as usize,
        );
        let mut leak = Leak::default();
        for members in order.chunk_by(|&a, &b| component_of[a] == component_of[b]).rev() {
            if self.nodes[members[0]].edges.is_none() {
                continue;
            }
            let is_inside = |node: usize| component_of[node] == component_of[members[0]];
            if !members.iter().any(|&node| self.can_leave(node, is_inside)) {
                return Err(endless().into());
            }
            if members.len() > LARGE_CYCLE && !W::EXACT {
                self.sweep(members, mass, &mut leak, budget)?;
            }
            if members.iter().all(|&node| mass[node].is_zero()) {
                continue;
            }
            let visits = match *members {
                [node] => vec![self.visits_alone(node, &mass[node])],
                _ => Cycle::new(self, members, mass).visits(budget)?,
            };
            for (&node, visits) in members.iter().zip(visits) {
                mass[node] = W::zero();
                self.pass_on(node, &visits, |to| !is_inside(to), mass, &mut leak, budget)?;
            }
        }
        Ok(leak)
    }

    /// What is merely lost, as from an exploding die, is no way out.
    fn can_leave(&self, node: usize, is_inside: impl Fn(usize) -> bool) -> bool {
        let leak = self.nodes[node].leak.as_ref();
        leak.is_some_and(|leak| leak.gone.to_f64() > leak.lost * 1.001)
            || self.edges_of(node).any(|(to, _)| !is_inside(to))
    }

    fn visits_alone(&self, node: usize, arriving: &W) -> W {
        if self.edges_of(node).all(|(to, _)| to != node) {
            return arriving.clone();
        }
        let mut leaving = self.gone_from(node);
        self.edges_of(node)
            .filter(|(to, _)| *to != node)
            .for_each(|(_, weight)| leaving.add(weight));
        arriving.over(&leaving)
    }

    fn pass_on(
        &self,
        node: usize,
        visits: &W,
        reaches: impl Fn(usize) -> bool,
        mass: &mut [W],
        leak: &mut Leak<W>,
        budget: &mut Budget,
    ) -> Solve<()> {
        for (to, weight) in self.edges_of(node).filter(|(to, _)| reaches(*to)) {
            mass[to].add(&visits.times(weight));
        }
        self.nodes[node].leak.iter().for_each(|own| leak.absorb(own, visits));
        budget.spend(self.edges_of(node).count() * visits.cost() + 3)
    }

    /// Stops when what is left in the cycle is far below the rounding of floats, and drops it.
    fn sweep(
        &self,
        members: &[usize],
        mass: &mut [W],
        leak: &mut Leak<W>,
        budget: &mut Budget,
    ) -> Solve<()> {
        let inside = |mass: &[W]| members.iter().map(|&node| mass[node].to_f64()).sum::<f64>();
        let at_first = inside(mass);
        for _ in 0..MOST_SWEEPS {
            for &node in members.iter().rev() {
                let visits =
                    self.visits_alone(node, &std::mem::replace(&mut mass[node], W::zero()));
                self.pass_on(node, &visits, |to| to != node, mass, leak, budget)?;
            }
            if inside(mass) < at_first * 1e-24 {
                members.iter().for_each(|&node| mass[node] = W::zero());
                break;
            }
        }
        Ok(())
    }
}

/// One component, with its states numbered from 0.
struct Cycle<W> {
    /// The edges to other states that remain.
    rows: Vec<FxHashMap<usize, W>>,
    sources: Vec<FxHashSet<usize>>,
    /// The chance of leaving the component.
    out: Vec<W>,
    arriving: Vec<W>,
}

impl<W: Weight> Cycle<W> {
    fn new(graph: &Graph<W>, members: &[usize], mass: &[W]) -> Self {
        let places: FxHashMap<usize, usize> = members.iter().copied().zip(0..).collect();
        let mut cycle = Cycle {
            rows: vec![FxHashMap::default(); members.len()],
            sources: vec![FxHashSet::default(); members.len()],
            out: members.iter().map(|&node| graph.gone_from(node)).collect(),
            arriving: members.iter().map(|&node| mass[node].clone()).collect(),
        };
        for (from, &node) in members.iter().enumerate() {
            for (to, weight) in graph.edges_of(node) {
                match places.get(&to) {
                    Some(&to) => cycle.link(from, to, weight),
                    None => cycle.out[from].add(weight),
                }
            }
        }
        cycle
    }

    fn link(&mut self, from: usize, to: usize, weight: &W) {
        if from != to {
            let sources = &mut self.sources[to];
            let new = || {
                sources.insert(from);
                W::zero()
            };
            self.rows[from].entry(to).or_insert_with(new).add(weight);
        }
    }

    /// How many edges its elimination touches.
    fn fill(&self, state: usize) -> usize {
        self.rows[state].len() * self.sources[state].len()
    }

    /// The expected number of visits to each state.
    fn visits(mut self, budget: &mut Budget) -> Solve<Vec<W>> {
        let count = self.rows.len();
        let mut queue: BinaryHeap<_> =
            (0..count).map(|state| Reverse((self.fill(state), state))).collect();
        let mut eliminated = Vec::with_capacity(count);
        while let Some(Reverse((fill, state))) = queue.pop() {
            if self.fill(state) > fill {
                queue.push(Reverse((self.fill(state), state)));
                continue;
            }
            let work = (fill + 8) * 3 * self.out[state].cost().max(self.arriving[state].cost());
            // The cheapest go first, and only the last few get cheaper again.
            let rest = queue.len().saturating_sub(self.rows[state].len());
            budget.expect(work as f64 * rest as f64 / 2.0)?;
            budget.spend(work)?;
            eliminated.push((state, self.eliminate(state)));
        }
        let mut visits = vec![W::zero(); count];
        for (state, (leaving, entries)) in eliminated.into_iter().rev() {
            let mut arriving = self.arriving[state].clone();
            entries.iter().for_each(|(from, weight)| arriving.add(&visits[*from].times(weight)));
            visits[state] = arriving.over(&leaving);
        }
        Ok(visits)
    }

    /// Routes every path round a state. Gives its chance of moving on, and the edges into it.
    fn eliminate(&mut self, state: usize) -> (W, Vec<(usize, W)>) {
        let row = std::mem::take(&mut self.rows[state]);
        let leaving = W::sum(row.values().chain([&self.out[state]]));
        let out = self.out[state].over(&leaving);
        let row: Vec<(usize, W)> =
            row.into_iter().map(|(to, weight)| (to, weight.over(&leaving))).collect();
        for (to, share) in &row {
            self.sources[*to].remove(&state);
            let passed = self.arriving[state].times(share);
            self.arriving[*to].add(&passed);
        }
        let mut entries = Vec::new();
        for from in std::mem::take(&mut self.sources[state]) {
            let Some(weight) = self.rows[from].remove(&state) else { continue };
            row.iter().for_each(|(to, share)| self.link(from, *to, &weight.times(share)));
            self.out[from].add(&weight.times(&out));
            entries.push((from, weight));
        }
        (leaving, entries)
    }
}
