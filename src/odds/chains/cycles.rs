//! Solves one strongly connected component by eliminating its states one at a time.
//!
//! The chance of leaving a state is always a sum, never one minus another chance, so that tiny
//! chances stay precise. The same elimination tells how often each state is visited, and what each
//! is worth.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use crate::odds::question::budget::{Budget, room_for};
use crate::odds::question::faults::Solve;
use crate::odds::weights::weight::Weight;

/// Up to this many states, the order of elimination makes no difference worth looking for.
const FEW_STATES: usize = 6;
const NOWHERE: u32 = u32::MAX;

struct State<W> {
    /// The edges to other states that remain. Once it is eliminated, they are shares of `leaving`.
    row: Vec<(u32, W)>,
    /// The states that have had an edge to it, some of which may be eliminated by now.
    sources: Vec<u32>,
    live_sources: usize,
    /// The chance of leaving the component.
    out: W,
    is_eliminated: bool,
}

struct Eliminated<W> {
    state: usize,
    /// Its chance of moving on to a later state or out of the component.
    leaving: W,
    /// The edges into it from later states, as a range of [`Cycle::entries`].
    entries: Range<usize>,
}

/// A component, with its states numbered from 0. One `Cycle` serves many components in turn.
pub(crate) struct Cycle<W> {
    count: usize,
    states: Vec<State<W>>,
    eliminated: Vec<Eliminated<W>>,
    entries: Vec<(u32, W)>,
    /// For each state, its place in the row at hand.
    places: Vec<u32>,
    /// For each edge of the row at hand, the last source that was found to have it too.
    shared_with: Vec<u32>,
}

impl<W> Default for Cycle<W> {
    fn default() -> Self {
        let (states, eliminated, entries, places, shared_with) = Default::default();
        Cycle { count: 0, states, eliminated, entries, places, shared_with }
    }
}

impl<W: Weight> Cycle<W> {
    /// Starts on a component of so many states.
    pub fn reset(&mut self, count: usize) {
        self.count = count;
        self.eliminated.clear();
        self.entries.clear();
        for state in self.states.iter_mut().take(count) {
            state.row.clear();
            state.sources.clear();
            (state.live_sources, state.out, state.is_eliminated) = (0, W::zero(), false);
        }
        while self.states.len() < count {
            let (row, sources, live_sources, is_eliminated) = Default::default();
            self.states.push(State { row, sources, live_sources, out: W::zero(), is_eliminated });
            self.places.push(NOWHERE);
        }
    }

    /// Gives a state all its edges. One without a target leaves the component.
    #[inline]
    pub fn connect(&mut self, from: usize, edges: impl Iterator<Item = (Option<u32>, W)>) {
        let mut row = std::mem::take(&mut self.states[from].row);
        for (to, weight) in edges {
            match to.map(|to| to as usize) {
                None => self.states[from].out.add(&weight),
                Some(to) if to == from => {}
                Some(to) if self.places[to] != NOWHERE => {
                    row[self.places[to] as usize].1.add(&weight);
                }
                Some(to) => {
                    self.places[to] = row.len() as u32;
                    row.push((to as u32, weight));
                    self.states[to].sources.push(from as u32);
                    self.states[to].live_sources += 1;
                }
            }
        }
        row.iter().for_each(|(to, _)| self.places[*to as usize] = NOWHERE);
        self.states[from].row = row;
    }

    /// How many edges the elimination of a state touches.
    fn fill(&self, state: usize) -> usize {
        self.states[state].row.len() * self.states[state].live_sources
    }

    /// Eliminates every state, the cheapest first. There must be a way out from each.
    pub fn solve(&mut self, budget: &mut Budget) -> Solve<()> {
        if self.count <= FEW_STATES {
            (0..self.count).for_each(|state| self.eliminate(state));
            return budget.spend(self.count * 4 * self.eliminated[0].leaving.cost());
        }
        let mut queue: BinaryHeap<_> =
            (0..self.count).map(|state| Reverse((self.fill(state), state))).collect();
        while let Some(Reverse((fill, state))) = queue.pop() {
            if self.fill(state) > fill {
                queue.push(Reverse((self.fill(state), state)));
                continue;
            }
            let State { row, out, .. } = &self.states[state];
            let cost = row.first().map_or(1, |(_, weight)| weight.cost()).max(out.cost());
            let work = if W::EXACT { (fill + 8) * 3 * cost } else { (fill / 2 + 8) * cost };
            // Only the last few get cheaper again.
            budget.expect(work as f64 * queue.len().saturating_sub(row.len()) as f64 / 2.0)?;
            budget.spend(work)?;
            room_for(self.entries.len() as f64 / 2.0, 5)?;
            self.eliminate(state);
        }
        Ok(())
    }

    /// Routes every path round a state.
    fn eliminate(&mut self, state: usize) {
        let own = &mut self.states[state];
        let (mut row, sources) = (std::mem::take(&mut own.row), std::mem::take(&mut own.sources));
        let leaving = W::sum(row.iter().map(|(_, weight)| weight).chain([&own.out]));
        let out = own.out.over(&leaving);
        own.is_eliminated = true;
        for (place, (to, weight)) in row.iter_mut().enumerate() {
            *weight = weight.over(&leaving);
            self.places[*to as usize] = place as u32;
            self.states[*to as usize].live_sources -= 1;
        }
        self.shared_with.clear();
        self.shared_with.resize(row.len(), NOWHERE);
        let first_entry = self.entries.len();
        for &from in &sources {
            if !self.states[from as usize].is_eliminated {
                self.reroute(from, state, &row, &out);
            }
        }
        row.iter().for_each(|(to, _)| self.places[*to as usize] = NOWHERE);
        (self.states[state].row, self.states[state].sources) = (row, sources);
        let entries = first_entry..self.entries.len();
        self.eliminated.push(Eliminated { state, leaving, entries });
    }

    /// Replaces the edge from `from` to `state` by edges to all that `state` leads to.
    fn reroute(&mut self, from: u32, state: usize, shares: &[(u32, W)], out: &W) {
        let source = &mut self.states[from as usize];
        let Some(at) = source.row.iter().position(|(to, _)| *to as usize == state) else { return };
        let (_, weight) = source.row.swap_remove(at);
        source.out.add(&weight.times(out));
        let mut missing = shares.len();
        for (to, sum) in &mut source.row {
            let place = self.places[*to as usize] as usize;
            if let Some((_, share)) = shares.get(place) {
                sum.add(&weight.times(share));
                self.shared_with[place] = from;
                missing -= 1;
            }
        }
        missing -= usize::from(self.places[from as usize] != NOWHERE);
        for ((to, share), &sharer) in shares.iter().zip(&self.shared_with) {
            if missing == 0 {
                break;
            }
            if sharer != from && *to != from {
                self.states[from as usize].row.push((*to, weight.times(share)));
                self.states[*to as usize].sources.push(from);
                self.states[*to as usize].live_sources += 1;
                missing -= 1;
            }
        }
        self.entries.push((from, weight));
    }

    /// Turns what arrives at each state from outside into its expected number of visits.
    pub fn visits(&self, amounts: &mut [W]) {
        for Eliminated { state, .. } in &self.eliminated {
            let arriving = amounts[*state].clone();
            for (to, share) in &self.states[*state].row {
                amounts[*to as usize].add(&arriving.times(share));
            }
        }
        for Eliminated { state, leaving, entries } in self.eliminated.iter().rev() {
            let mut arriving = amounts[*state].clone();
            for (from, weight) in &self.entries[entries.clone()] {
                arriving.add(&amounts[*from as usize].times(weight));
            }
            amounts[*state] = arriving.over(leaving);
        }
    }
}

impl Cycle<f64> {
    /// Turns what one visit to each state earns into what is earned from that state on.
    pub fn values(&self, amounts: &mut [f64]) {
        for Eliminated { state, leaving, entries } in &self.eliminated {
            amounts[*state] /= leaving;
            for (from, weight) in &self.entries[entries.clone()] {
                amounts[*from as usize] += weight * amounts[*state];
            }
        }
        for Eliminated { state, .. } in self.eliminated.iter().rev() {
            let later = self.states[*state].row.iter();
            amounts[*state] += later.map(|(to, share)| share * amounts[*to as usize]).sum::<f64>();
        }
    }
}
