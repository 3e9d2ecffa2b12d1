//! Finds the states of a loop or a recursion, likeliest first, until none is left or those left
//! are too unlikely to matter.

use std::collections::BinaryHeap;

use crate::odds::chains::flows::{Graph, Node};
use crate::odds::question::budget::{Budget, crowding, room_for};
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::Solver;
use crate::odds::states::Key;
use crate::odds::weights::tally::{Leak, Map};
use crate::odds::weights::weight::Weight;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    /// About to run this statement of a loop's body, from 0, or a call.
    At(usize),
    /// Past the loop.
    Left,
    Returned,
}

pub(crate) type State = (Place, Key);

/// Where one state leads, or where all of them end.
pub(crate) struct Moves<W> {
    pub to: Vec<(State, W)>,
    pub leak: Leak<W>,
}

/// A rough chance of reaching a state, which decides only the order of the search.
#[derive(Default)]
struct Guess {
    now: f64,
    queued: f64,
}

struct Chain<W> {
    states: Map<State, Guess>,
    graph: Graph<W>,
    starts: Vec<(u32, W)>,
    /// Positive floats order as their bits do.
    waiting: BinaryHeap<(u64, u32)>,
    unfollowed: usize,
    cells: usize,
}

impl<W: Weight> Chain<W> {
    fn reach(&mut self, state: State, chance: f64) -> u32 {
        let goes_on = matches!(state.0, Place::At(_));
        let entry = self.states.entry(state);
        let index = entry.index();
        if index == self.graph.nodes.len() {
            self.unfollowed += usize::from(goes_on);
            self.cells += entry.key().1.cells() + 8;
            self.graph.nodes.push(Node { edges: None, leak: None });
        }
        let guess = entry.or_default();
        guess.now += chance.max(f64::MIN_POSITIVE);
        if goes_on && guess.now > 4.0 * guess.queued && self.graph.nodes[index].edges.is_none() {
            guess.queued = guess.now;
            self.waiting.push((guess.now.to_bits(), index as u32));
        }
        index as u32
    }

    /// The likeliest state that has not been followed, with its rough chance.
    fn next(&mut self) -> Option<(usize, f64)> {
        loop {
            let index = self.waiting.peek()?.1 as usize;
            if self.graph.nodes[index].edges.is_none() {
                return Some((index, self.states[index].now));
            }
            self.waiting.pop();
        }
    }

    fn record(&mut self, index: usize, moves: Moves<W>, budget: &mut Budget) -> Solve<()> {
        let each = moves.to.last().map_or(0, |((_, key), _)| key.cost());
        budget.spend((60 + moves.to.len() * (each + 10)) * crowding(self.states.len()))?;
        self.unfollowed -= 1;
        let (start, chance) = (self.graph.edges.len(), self.states[index].now);
        let leak = (!moves.leak.gone.is_zero()).then(|| Box::new(moves.leak));
        self.graph.nodes[index] = Node { edges: Some(start..start + moves.to.len()), leak };
        for (state, weight) in moves.to {
            let to = self.reach(state, chance * weight.to_f64());
            self.cells += weight.cost();
            self.graph.edges.push((to, weight));
        }
        room_for(self.states.len() as f64, self.cells / self.states.len())
    }

    /// Where everything ends if the states not yet followed are lost, and the weight of those.
    fn settle(&mut self, solver: &mut Solver<W>) -> Solve<(Moves<W>, f64)> {
        let mut mass = vec![W::zero(); self.states.len()];
        self.starts.iter().for_each(|(index, weight)| mass[*index as usize].add(weight));
        let leak = self.graph.settle(&mut mass, &mut solver.budget)?;
        let (mut ends, mut unfollowed) = (Moves { to: Vec::new(), leak }, 0.0);
        for (index, ((state, guess), weight)) in self.states.iter_mut().zip(mass).enumerate() {
            match state.0 {
                _ if weight.is_zero() => {}
                Place::At(_) => {
                    (guess.now, guess.queued) = (weight.to_f64(), weight.to_f64());
                    self.waiting.push((guess.now.to_bits(), index as u32));
                    unfollowed += guess.now;
                    ends.leak.lose(&weight);
                }
                _ => ends.to.push((state.clone(), weight)),
            }
        }
        Ok((ends, unfollowed))
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// Where the starting states end, when `step` says where each state leads.
    pub(crate) fn follow_chain(
        &mut self,
        starts: Vec<(State, W)>,
        mut step: impl FnMut(&mut Self, &State) -> Solve<Moves<W>>,
    ) -> Solve<Moves<W>> {
        let graph = Graph { nodes: Vec::new(), edges: Vec::new() };
        let (states, waiting) = Default::default();
        let mut chain =
            Chain { states, graph, starts: Vec::new(), waiting, unfollowed: 0, cells: 0 };
        let negligible =
            self.negligible * starts.iter().map(|(_, weight)| weight.to_f64()).sum::<f64>();
        for (state, weight) in starts {
            let index = chain.reach(state, weight.to_f64());
            chain.starts.push((index, weight));
        }
        // Once there is a good enough answer, the search goes on a little: it may be about to end.
        let mut good_enough = None;
        let (mut followed, mut next_look, mut most_unfollowed) = (0, 0, 0);
        let spent = self.budget.spent;
        while let Some((index, chance)) = chain.next() {
            if followed >= next_look && chance < negligible {
                if let Some(ends) = good_enough {
                    return Ok(ends);
                }
                let (ends, unfollowed) = chain.settle(self)?;
                next_look = followed + followed / 4 + 1;
                if unfollowed <= negligible {
                    good_enough = Some(ends);
                    next_look = followed
                        + if W::EXACT {
                            followed.max(20_000)
                        } else {
                            followed.clamp(1000, 20_000)
                        };
                }
                continue;
            }
            let Some((state, _)) = chain.states.get_index(index) else { break };
            followed += 1;
            let mut result =
                step(self, state).and_then(|moves| chain.record(index, moves, &mut self.budget));
            // While the states in wait are not getting fewer, most of the work is still to come.
            if followed >= 1000 && chain.unfollowed + 2 >= most_unfollowed {
                result = result.and(self.budget.expect(3.0 * (self.budget.spent - spent) as f64));
            }
            most_unfollowed = most_unfollowed.max(chain.unfollowed);
            match (result, good_enough) {
                (Err(Halt::Fault(fault)), Some(ends)) if fault.comes_of_growth() => {
                    return Ok(ends);
                }
                (result, ends) => good_enough = result.map(|()| ends)?,
            }
        }
        Ok(chain.settle(self)?.0)
    }
}
