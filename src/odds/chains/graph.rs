//! The states of a chain and the edges between them, in flat arrays.

use std::ops::Range;

use crate::odds::weights::tally::Leak;
use crate::odds::weights::weight::Weight;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct NodeId(pub u32);

impl NodeId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The weights of the edges that leave a node. Nodes that roll the same dice share one fan.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fan {
    first_weight: u32,
    count: u32,
    /// An index into the graph's leaks, where 0 stands for none.
    leak: u32,
}

impl Fan {
    /// One edge that is always taken.
    pub const SURE: Fan = Fan { first_weight: 0, count: 1, leak: 0 };

    #[inline(always)]
    pub fn len(self) -> usize {
        self.count as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Node {
    /// Its edges are not known yet. Whatever reaches it is lost.
    Waiting,
    /// It keeps whatever reaches it.
    End,
    Followed {
        first_edge: u32,
        fan: Fan,
    },
}

pub(crate) struct Graph<W> {
    nodes: Vec<Node>,
    targets: Vec<NodeId>,
    weights: Vec<W>,
    leaks: Vec<Leak<W>>,
    weight_cells: usize,
}

impl<W: Weight> Default for Graph<W> {
    fn default() -> Self {
        let (nodes, targets) = Default::default();
        let (weights, leaks) = (vec![W::one()], vec![Leak::default()]);
        Graph { nodes, targets, weights, leaks, weight_cells: 0 }
    }
}

impl<W: Weight> Graph<W> {
    #[inline]
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The id that the next node will get.
    #[inline]
    pub fn next_id(&self) -> NodeId {
        NodeId(self.nodes.len() as u32)
    }

    pub fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id.index()]
    }

    pub fn add_fan(&mut self, weights: impl IntoIterator<Item = W>, leak: Leak<W>) -> Fan {
        let first = self.weights.len();
        self.weights.extend(weights);
        let count = self.weights.len() - first;
        self.weight_cells += count * self.weights.last().map_or(1, W::cost);
        let mut fan = Fan { first_weight: first as u32, count: count as u32, leak: 0 };
        if !leak.gone.is_zero() {
            fan.leak = self.leaks.len() as u32;
            self.leaks.push(leak);
        }
        fan
    }

    /// Gives a node its edges: one target for each weight of the fan.
    pub fn connect(&mut self, from: NodeId, fan: Fan, targets: &[NodeId]) {
        self.nodes[from.index()] = Node::Followed { first_edge: self.targets.len() as u32, fan };
        self.targets.extend_from_slice(targets);
    }

    /// Makes one of a node's edges sure, and takes the others away.
    pub fn keep_only(&mut self, id: NodeId, edge: usize) {
        let first_edge = (self.edge_range(id).start + edge) as u32;
        self.nodes[id.index()] = Node::Followed { first_edge, fan: Fan::SURE };
    }

    pub fn make_end(&mut self, id: NodeId) {
        self.nodes[id.index()] = Node::End;
    }

    /// The numbers of a node's edges, for [`Self::target`].
    #[inline]
    pub fn edge_range(&self, id: NodeId) -> Range<usize> {
        match self.node(id) {
            Node::Followed { first_edge, fan } => {
                first_edge as usize..first_edge as usize + fan.len()
            }
            _ => 0..0,
        }
    }

    #[inline]
    pub fn target(&self, edge: usize) -> NodeId {
        self.targets[edge]
    }

    #[inline]
    pub fn targets(&self, id: NodeId) -> &[NodeId] {
        &self.targets[self.edge_range(id)]
    }

    #[inline(always)]
    pub fn targets_and_weights(&self, id: NodeId) -> (&[NodeId], &[W]) {
        match self.node(id) {
            Node::Followed { first_edge, fan } => (
                &self.targets[first_edge as usize..][..fan.len()],
                &self.weights[fan.first_weight as usize..][..fan.len()],
            ),
            _ => Default::default(),
        }
    }

    /// The weights of [`Fan::SURE`].
    #[inline]
    pub fn sure(&self) -> &[W] {
        &self.weights[..1]
    }

    #[inline(always)]
    pub fn edges(&self, id: NodeId) -> impl Iterator<Item = (NodeId, &W)> {
        let (targets, weights) = self.targets_and_weights(id);
        (0..targets.len()).map(|edge| (targets[edge], &weights[edge]))
    }

    #[inline]
    pub fn leak(&self, id: NodeId) -> Option<&Leak<W>> {
        match self.node(id) {
            Node::Followed { fan, .. } if fan.leak != 0 => Some(&self.leaks[fan.leak as usize]),
            _ => None,
        }
    }

    /// About the work of one pass over all of it, in the units of the budget.
    pub fn work_to_settle(&self) -> u64 {
        (self.targets.len() * self.weights[self.weights.len() - 1].cost() + 10 * self.len()) as u64
    }

    /// About how many cells of 16 bytes it takes, with the tables that solving it needs.
    pub fn cells(&self) -> usize {
        4 * self.nodes.len() + self.targets.len() / 4 + self.weight_cells + 3 * self.leaks.len()
    }
}
