//! A chain whose states are plain values, such as the calls of a function that ends in itself.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::odds::chains::graph::{Graph, Node, NodeId};
use crate::odds::chains::search::{Space, search};
use crate::odds::question::budget::{Budget, crowding, room_for};
use crate::odds::question::faults::Solve;
use crate::odds::solver::Solver;
use crate::odds::states::Key;
use crate::odds::weights::tally::Leak;
use crate::odds::weights::weight::Weight;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    At(usize),
    Returned,
}

pub(crate) type State = (Place, Key);

/// Where one state leads, or where all of them end.
pub(crate) struct Moves<W> {
    pub to: Vec<(State, W)>,
    pub leak: Leak<W>,
}

struct Chain<'s, 'm, 'p, W, F> {
    solver: &'s mut Solver<'m, 'p, W>,
    step: F,
    states: IndexSet<State, FxBuildHasher>,
    graph: Graph<W>,
    cells: usize,
}

impl<W: Weight, F> Chain<'_, '_, '_, W, F> {
    fn reach(&mut self, state: State) -> NodeId {
        let node = if state.0 == Place::Returned { Node::End } else { Node::Waiting };
        let (index, is_new) = self.states.insert_full(state);
        if is_new {
            self.cells += self.states[index].1.cells() + 4;
            self.graph.add(node);
        }
        NodeId(index as u32)
    }
}

impl<'m, 'p, W: Weight, F> Space<'p, W> for Chain<'_, 'm, 'p, W, F>
where
    F: FnMut(&mut Solver<'m, 'p, W>, &State) -> Solve<Moves<W>>,
{
    fn follow(&mut self, node: NodeId) -> Solve<()> {
        let moves = (self.step)(self.solver, &self.states[node.index()])?;
        let each = moves.to.last().map_or(0, |((_, key), _)| key.cost());
        self.solver
            .budget
            .spend((60 + moves.to.len() * (each + 10)) * crowding(self.states.len()))?;
        let (targets, weights): (Vec<_>, Vec<_>) =
            moves.to.into_iter().map(|(state, weight)| (self.reach(state), weight)).unzip();
        let fan = self.graph.add_fan(weights, moves.leak);
        self.graph.connect(node, fan, &targets);
        room_for(self.states.len() as f64, (self.cells + self.graph.cells()) / self.states.len())
    }

    fn graph_and_budget(&mut self) -> (&Graph<W>, &mut Budget<'p>) {
        (&self.graph, &mut self.solver.budget)
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// Where the starting states end, when `step` says where each state leads.
    pub(crate) fn follow_chain(
        &mut self,
        starts: Vec<(State, W)>,
        step: impl FnMut(&mut Self, &State) -> Solve<Moves<W>>,
    ) -> Solve<Moves<W>> {
        let negligible = self.negligible;
        let (states, graph) = Default::default();
        let mut chain = Chain { solver: self, step, states, graph, cells: 0 };
        let starts: Vec<_> =
            starts.into_iter().map(|(state, weight)| (chain.reach(state), weight)).collect();
        let settled = search(&mut chain, &starts, negligible, |chain| {
            chain.graph.settle(&starts, &mut chain.solver.budget)
        })?;
        let ends = settled.ends.into_iter();
        let to = ends.map(|(node, weight)| (chain.states[node.index()].clone(), weight));
        Ok(Moves { to: to.collect(), leak: settled.leak })
    }
}
