//! Follows the states of a chain, likeliest first, until none is left or those left are too
//! unlikely to matter.

use std::collections::VecDeque;

use crate::odds::chains::flows::Settled;
use crate::odds::chains::graph::{Graph, Node, NodeId};
use crate::odds::question::budget::Budget;
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::weights::weight::Weight;

/// Up to this many states, it costs little to find out whether a chain has a last one.
const SMALL_CHAIN: usize = 20_000;

/// States that can be followed one at a time.
pub(crate) trait Space<'p, W> {
    /// Connects a waiting node, and adds the new nodes that it leads to.
    fn follow(&mut self, node: NodeId) -> Solve<()>;
    fn graph_and_budget(&mut self) -> (&Graph<W>, &mut Budget<'p>);
}

/// What has been made of a graph that may still have waiting nodes.
pub(crate) trait Findings {
    /// The chance of reaching a waiting node.
    fn at_risk(&self) -> f64;
    /// That chance for each of them, if it is known.
    fn waiting(&self) -> &[(NodeId, f64)];
}

impl<W> Findings for Settled<W> {
    fn at_risk(&self) -> f64 {
        self.waiting.iter().map(|(_, chance)| chance).sum()
    }

    fn waiting(&self) -> &[(NodeId, f64)] {
        &self.waiting
    }
}

/// A rough chance of reaching a node, which decides only the order of the search.
#[derive(Clone, Copy)]
struct Guess {
    chance: f64,
    /// The likeliest queue that it stands in.
    queue: u16,
}

/// The waiting nodes, in one queue for each power of four.
#[derive(Default)]
struct Frontier {
    guesses: Vec<Guess>,
    queues: Vec<VecDeque<NodeId>>,
    first_queue: usize,
    waiting: usize,
}

impl Frontier {
    const UNQUEUED: u16 = u16::MAX;

    fn make_room(&mut self, nodes: usize) {
        self.guesses.resize(nodes, Guess { chance: 0.0, queue: Self::UNQUEUED });
    }

    #[inline]
    fn raise(&mut self, node: NodeId, chance: f64) {
        let guess = &mut self.guesses[node.index()];
        guess.chance = (guess.chance + chance).clamp(1e-290, 1.0);
        let exponent = |x: f64| (x.to_bits() >> 52) as usize;
        let queue = (exponent(1.0) - exponent(guess.chance)) / 2;
        if queue < usize::from(guess.queue) {
            self.waiting += usize::from(guess.queue == Self::UNQUEUED);
            guess.queue = queue as u16;
            if self.queues.len() <= queue {
                self.queues.resize_with(queue + 1, VecDeque::new);
            }
            self.queues[queue].push_back(node);
            self.first_queue = self.first_queue.min(queue);
        }
    }

    fn likeliest<W: Weight>(&mut self, graph: &Graph<W>) -> Option<(NodeId, f64)> {
        loop {
            let queue = self.queues.get_mut(self.first_queue)?;
            match queue.front() {
                Some(&node) if matches!(graph.node(node), Node::Waiting) => {
                    return Some((node, self.guesses[node.index()].chance));
                }
                Some(_) => drop(queue.pop_front()),
                None => self.first_queue += 1,
            }
        }
    }

    fn pass_on<W: Weight>(&mut self, graph: &Graph<W>, node: NodeId, chance: f64) {
        self.make_room(graph.len());
        self.waiting -= 1;
        for (to, weight) in graph.edges(node) {
            if matches!(graph.node(to), Node::Waiting) {
                self.raise(to, chance * weight.to_f64());
            }
        }
    }
}

/// Searches from the starts, and gives what `look` makes of the graph in the end. `negligible` is
/// the share of the starts' weight that may be left waiting.
pub(crate) fn search<'p, W: Weight, S: Space<'p, W>, T: Findings>(
    space: &mut S,
    starts: &[(NodeId, W)],
    negligible: f64,
    mut look: impl FnMut(&mut S) -> Solve<T>,
) -> Solve<T> {
    let negligible = negligible * starts.iter().map(|(_, weight)| weight.to_f64()).sum::<f64>();
    let (graph, budget) = space.graph_and_budget();
    let (mut frontier, began) = (Frontier::default(), budget.spent);
    frontier.make_room(graph.len());
    for (node, weight) in starts {
        if matches!(graph.node(*node), Node::Waiting) {
            frontier.raise(*node, weight.to_f64());
        }
    }
    // Once there is a good enough answer, the search goes on a little: it may be about to end.
    let mut good_enough = None;
    let (mut followed, mut most_waiting) = (0usize, 0);
    let (mut next_look, mut work_before_look) = (0, 0);
    loop {
        let (graph, budget) = space.graph_and_budget();
        let Some((node, chance)) = frontier.likeliest(graph) else { return look(space) };
        if chance < negligible && followed >= next_look && budget.spent >= work_before_look {
            if let Some(findings) = good_enough {
                return Ok(findings);
            }
            let before = budget.spent;
            let findings = look(space)?;
            for &(node, chance) in findings.waiting() {
                frontier.guesses[node.index()].chance = 0.0;
                frontier.raise(node, chance);
            }
            // Looking must not come to cost more than following does.
            let (graph, budget) = space.graph_and_budget();
            let look_cost = (budget.spent - before).max(graph.work_to_settle());
            work_before_look = budget.spent + if W::EXACT { 0 } else { 12 * look_cost };
            next_look = followed + followed / 4 + 1;
            if findings.at_risk() <= negligible {
                if !W::EXACT && followed > SMALL_CHAIN {
                    return Ok(findings);
                }
                good_enough = Some(findings);
                next_look = followed + followed.max(if W::EXACT { SMALL_CHAIN } else { 1000 });
            }
            continue;
        }
        followed += 1;
        let mut result = space.follow(node);
        let (graph, budget) = space.graph_and_budget();
        frontier.pass_on(graph, node, chance);
        // While the states in wait are not getting fewer, most of the work is still to come.
        if followed >= 1000 && frontier.waiting + 2 >= most_waiting {
            result = result.and(budget.expect((budget.spent - began) as f64));
        }
        most_waiting = most_waiting.max(frontier.waiting);
        match result {
            Ok(()) => {}
            Err(Halt::Fault(fault)) if fault.comes_of_growth() => {
                return good_enough.ok_or(Halt::Fault(fault));
            }
            Err(halt) => return Err(halt),
        }
    }
}
