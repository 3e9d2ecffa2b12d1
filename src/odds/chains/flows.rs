//! How much probability passes through each state of a Markov chain.
//!
//! Strongly connected components are solved in order, each by elimination. A large one is first
//! tried by passing floats round it until none is left.

use crate::number::Number;
use crate::odds::chains::components::Components;
use crate::odds::chains::cycles::Cycle;
use crate::odds::chains::graph::{Graph, Node, NodeId};
use crate::odds::chains::sweeper::Sweeper;
use crate::odds::question::budget::{Budget, threshold};
use crate::odds::question::faults::{Solve, endless};
use crate::odds::weights::tally::Leak;
use crate::odds::weights::weight::{TINY, Weight};

pub(crate) const LARGE_CYCLE: usize = threshold(150);

impl<W: Weight> Graph<W> {
    pub fn components(&self, roots: impl IntoIterator<Item = NodeId>) -> Components {
        Components::new(
            self.len(),
            roots.into_iter().map(NodeId::index),
            |node| self.edge_range(NodeId(node as u32)),
            |edge| self.target(edge).index(),
        )
    }

    /// Where the starts end if the nodes not yet followed are lost.
    pub fn settle(&self, starts: &[(NodeId, W)], budget: &mut Budget) -> Solve<Settled<W>> {
        let components = self.components(starts.iter().map(|(node, _)| *node));
        let mut flows = Flows::new(self, &components);
        starts.iter().for_each(|(node, weight)| flows.mass[node.index()].add(weight));
        flows.settle(budget, |_, _| {})?;
        let mut settled = Settled { ends: Vec::new(), waiting: Vec::new(), leak: flows.leak };
        for (node, weight) in (0..).map(NodeId).zip(flows.mass) {
            match self.node(node) {
                _ if weight.is_zero() => {}
                Node::End => settled.ends.push((node, weight)),
                _ => {
                    settled.waiting.push((node, weight.to_f64()));
                    settled.leak.lose(&weight);
                }
            }
        }
        Ok(settled)
    }
}

/// Where the probability of a chain ends.
pub(crate) struct Settled<W> {
    pub ends: Vec<(NodeId, W)>,
    /// The nodes that have not been followed. Their weight is part of the leak too.
    pub waiting: Vec<(NodeId, f64)>,
    pub leak: Leak<W>,
}

pub(crate) struct Flows<'g, W> {
    graph: &'g Graph<W>,
    components: &'g Components,
    /// What is at each node now.
    pub mass: Vec<W>,
    pub leak: Leak<W>,
    cycle: Cycle<W>,
    /// Each node's number within its component.
    places: Vec<u32>,
    visits: Vec<W>,
}

impl<'g, W: Weight> Flows<'g, W> {
    pub fn new(graph: &'g Graph<W>, components: &'g Components) -> Self {
        let (mass, places) = (vec![W::zero(); graph.len()], vec![0; graph.len()]);
        let (leak, cycle, visits) = Default::default();
        Flows { graph, components, mass, leak, cycle, places, visits }
    }

    /// Moves all the mass on to nodes without edges. `visit` hears what passes through each node.
    pub fn settle(&mut self, budget: &mut Budget, mut visit: impl FnMut(NodeId, &W)) -> Solve<()> {
        let (graph, components) = (self.graph, self.components);
        budget.spend(components.nodes().len() / 2)?;
        for members in components.iter().rev() {
            let first = NodeId(members[0]);
            let is_empty =
                |flows: &Self| members.iter().all(|&node| flows.mass[node as usize].is_zero());
            if is_empty(self) || !matches!(graph.node(first), Node::Followed { .. }) {
                continue;
            }
            let leader = components.leader(first.index());
            let is_outside = |node: NodeId| components.leader(node.index()) != leader;
            if !members.iter().any(|&node| self.can_leave(NodeId(node), is_outside)) {
                return Err(endless().into());
            }
            if members.len() == 1 {
                let leaving = self.leaving(first);
                self.empty(first, leaving.as_ref(), budget, &mut visit)?;
                continue;
            }
            if members.len() > LARGE_CYCLE
                && !W::EXACT
                && self.sweep(members, budget, &mut visit)?
            {
                continue;
            }
            let mut visits = std::mem::take(&mut self.visits);
            visits.extend(members.iter().map(|&node| self.take(NodeId(node))));
            self.load(members, is_outside);
            self.cycle.solve(budget)?;
            self.cycle.visits(&mut visits);
            for (&node, visits) in members.iter().zip(visits.drain(..)) {
                visit(NodeId(node), &visits);
                self.pass_on(NodeId(node), &visits, is_outside, budget)?;
            }
            self.visits = visits;
        }
        Ok(())
    }

    pub fn take(&mut self, node: NodeId) -> W {
        std::mem::replace(&mut self.mass[node.index()], W::zero())
    }

    /// What is merely lost, as from an exploding die, is no way out.
    fn can_leave(&self, node: NodeId, is_outside: impl Fn(NodeId) -> bool) -> bool {
        self.graph.targets(node).iter().any(|&to| is_outside(to))
            || self.graph.leak(node).is_some_and(|leak| leak.gone.to_f64() > leak.lost * 1.001)
    }

    fn load(&mut self, members: &[u32], is_outside: impl Fn(NodeId) -> bool) {
        self.cycle.reset(members.len());
        (0..).zip(members).for_each(|(place, &node)| self.places[node as usize] = place);
        for (place, &node) in members.iter().enumerate() {
            let edges = self.graph.edges(NodeId(node)).map(|(to, weight)| {
                ((!is_outside(to)).then(|| self.places[to.index()]), weight.clone())
            });
            let leak = self.graph.leak(NodeId(node)).map(|leak| (None, leak.gone.clone()));
            self.cycle.connect(place, edges.chain(leak));
        }
    }

    /// The chance of moving on from a node, if it has an edge back to itself.
    fn leaving(&self, node: NodeId) -> Option<W> {
        self.graph.targets(node).contains(&node).then(|| {
            let others = self.graph.edges(node).filter(|(to, _)| *to != node);
            let leak = self.graph.leak(node).map(|leak| &leak.gone);
            W::sum(others.map(|(_, weight)| weight).chain(leak))
        })
    }

    /// Passes all that is at a node on to other nodes.
    #[inline]
    fn empty(
        &mut self,
        node: NodeId,
        leaving: Option<&W>,
        budget: &mut Budget,
        visit: &mut impl FnMut(NodeId, &W),
    ) -> Solve<()> {
        let arriving = self.take(node);
        let visits = leaving.map(|leaving| arriving.over(leaving)).unwrap_or(arriving);
        visit(node, &visits);
        self.pass_on(node, &visits, |to| to != node, budget)
    }

    #[inline]
    fn pass_on(
        &mut self,
        node: NodeId,
        visits: &W,
        reaches: impl Fn(NodeId) -> bool,
        budget: &mut Budget,
    ) -> Solve<()> {
        for (to, weight) in self.graph.edges(node).filter(|(to, _)| reaches(*to)) {
            self.mass[to.index()].add(&visits.times(weight));
        }
        if let Some(own) = self.graph.leak(node) {
            self.leak.absorb(own, visits);
        }
        budget.spend(self.graph.targets(node).len() * visits.cost() / 2 + 1)
    }

    /// Tells whether that emptied the component. If not, what is left is for elimination.
    fn sweep(
        &mut self,
        members: &[u32],
        budget: &mut Budget,
        visit: &mut impl FnMut(NodeId, &W),
    ) -> Solve<bool> {
        let members: Vec<_> = members.iter().rev().copied().map(NodeId).collect();
        (0..).zip(&members).for_each(|(place, node)| self.places[node.index()] = place);
        let (graph, components) = (self.graph, self.components);
        let leader = components.leader(members[0].index());
        let is_outside = |node: NodeId| components.leader(node.index()) != leader;
        let stays =
            |&node: &NodeId| self.leaving(node).map_or_else(W::one, |it| W::one().over(&it));
        let stays: Vec<W> = members.iter().map(stays).collect();
        let mass: Vec<W> = members.iter().map(|&node| self.take(node)).collect();
        // What leaves the component is passed on afterwards.
        let inner_edges = |place: usize| {
            let (node, places) = (members[place], &self.places);
            let inner = graph.edges(node).filter(move |&(to, _)| to != node && !is_outside(to));
            inner.map(|(to, weight)| (places[to.index()] as usize, weight))
        };
        let mut sweeper = Sweeper::new(stays, mass, inner_edges);
        let is_empty = sweeper.run(budget)?;
        for (node, (mut visits, left)) in members.into_iter().zip(sweeper.finish()) {
            if W::HAS_FLOOR && visits.is_zero() {
                visits = W::of(Number::Approx(TINY));
            }
            visit(node, &visits);
            self.pass_on(node, &visits, is_outside, budget)?;
            if !is_empty {
                self.mass[node.index()] = left;
            }
        }
        Ok(is_empty)
    }
}
