//! The best choice at every node of a game, by policy iteration in one component at a time.
//!
//! Only policies under which the game is sure to end are considered. The first is found by
//! searching for a way out, and a choice then changes only for one that is strictly better, which
//! cannot close the way out unless going round for ever earns more and more.

use crate::diagnostic::error;
use crate::odds::chains::components::Components;
use crate::odds::chains::cycles::Cycle;
use crate::odds::chains::flows::LARGE_CYCLE;
use crate::odds::chains::graph::{Graph, NodeId};
use crate::odds::chains::sweeper::Sweeps;
use crate::odds::question::budget::Budget;
use crate::odds::question::faults::{Solve, endless};
use crate::odds::weights::weight::Weight;

/// Two values that differ by less than this share are a tie.
const TIE: f64 = 1e-12;
/// Sweeping stops when a value rests on earlier guesses by no more than this share.
const SWEPT: f64 = 1e-16;
/// Passes that improve the choices, between two evaluations. They are much the cheaper.
const PASSES: usize = 4;

pub(super) struct Policy {
    /// The mean of all that is earned from each node on.
    values: Vec<f64>,
    is_choice: Vec<bool>,
    chosen: Vec<u32>,
    /// No play from here is sure to end.
    is_doomed: Vec<bool>,
    /// What rounding can leave where gains and losses cancel out.
    noise: f64,
}

impl Policy {
    /// Each node earns its reward at every visit, and the highest mean of their sum is the best.
    pub fn best<W: Weight>(
        graph: &Graph<W>,
        start: NodeId,
        is_choice: Vec<bool>,
        rewards: Vec<f64>,
        budget: &mut Budget,
    ) -> Solve<Policy> {
        let (count, components) = (graph.len(), &graph.components([start]));
        let (low, high) =
            rewards.iter().fold((0.0f64, 0.0f64), |(low, high), &it| (low.min(it), high.max(it)));
        let (values, chosen, is_doomed) = (vec![0.0; count], vec![0; count], vec![false; count]);
        let policy =
            Policy { values, is_choice, chosen, is_doomed, noise: high.min(-low) * TIE / 10.0 };
        let (ends, places, (cycle, amounts)) =
            (vec![false; count], vec![0; count], Default::default());
        let mut search =
            Iteration { graph, components, rewards, policy, ends, cycle, places, amounts };
        for members in components.iter() {
            match *members {
                [node] if !graph.targets(NodeId(node)).contains(&NodeId(node)) => {
                    search.solve_alone(NodeId(node))
                }
                _ => search.solve_cycle(members, budget)?,
            }
        }
        budget.spend(graph.work_to_settle() as usize)?;
        if search.policy.can_end(start) { Ok(search.policy) } else { Err(endless().into()) }
    }

    pub fn value(&self, node: NodeId) -> f64 {
        self.values[node.index()]
    }

    pub fn chosen(&self, node: NodeId) -> usize {
        self.chosen[node.index()] as usize
    }

    pub fn can_end(&self, node: NodeId) -> bool {
        !self.is_doomed[node.index()]
    }

    /// The choices from which the game can be brought to an end.
    pub fn choices(&self) -> impl Iterator<Item = NodeId> {
        let nodes = (0..self.values.len() as u32).map(NodeId);
        nodes.filter(|&node| self.is_choice[node.index()] && self.can_end(node))
    }

    /// How much better one value is than another: 0 if it is worse, or if they are a tie.
    pub fn lead(&self, value: f64, other: f64) -> f64 {
        let is_better = value - other > TIE * value.abs().max(other.abs()) + self.noise;
        if is_better { value - other } else { 0.0 }
    }
}

struct Iteration<'g, W> {
    graph: &'g Graph<W>,
    components: &'g Components,
    rewards: Vec<f64>,
    policy: Policy,
    /// Under the choices so far, there is a way from here to an end.
    ends: Vec<bool>,
    cycle: Cycle<f64>,
    /// Each node's number within its component.
    places: Vec<u32>,
    amounts: Vec<f64>,
}

/// The last found come first, since values flow backwards.
fn backwards(members: &[u32]) -> impl DoubleEndedIterator<Item = NodeId> + Clone {
    members.iter().rev().copied().map(NodeId)
}

impl<'g, W: Weight> Iteration<'g, W> {
    fn is_choice(&self, node: NodeId) -> bool {
        self.policy.is_choice[node.index()]
    }

    /// A node's edges under the policy.
    #[inline]
    fn edges(&self, node: NodeId) -> impl Iterator<Item = (NodeId, f64)> + use<'g, W> {
        let (targets, weights) = self.graph.targets_and_weights(node);
        let (targets, weights) = match self.is_choice(node) {
            true => (&targets[self.policy.chosen(node)..][..1], self.graph.sure()),
            false => (targets, weights),
        };
        targets.iter().zip(weights).map(|(&to, weight)| (to, weight.to_f64()))
    }

    #[inline]
    fn revalue(&mut self, node: NodeId) {
        let later: f64 = self.edges(node).map(|(to, weight)| weight * self.policy.value(to)).sum();
        self.policy.values[node.index()] = self.rewards[node.index()] + later;
    }

    fn best_value(&self, node: NodeId) -> f64 {
        let open = self.graph.targets(node).iter().filter(|&&to| self.policy.can_end(to));
        open.map(|&to| self.policy.value(to)).fold(f64::NEG_INFINITY, f64::max)
    }

    /// The options that can end, in order. With `only_best`, those that no other beats.
    fn options(&self, node: NodeId, only_best: bool) -> impl Iterator<Item = (u32, NodeId)> {
        let best = only_best.then(|| self.best_value(node));
        (0..).zip(self.graph.targets(node).iter().copied()).filter(move |&(_, to)| {
            self.policy.can_end(to)
                && best.is_none_or(|best| self.policy.lead(best, self.policy.value(to)) == 0.0)
        })
    }

    /// Takes the first option, if it is a choice, and dooms the node if it cannot end.
    fn start(&mut self, node: NodeId, only_best: bool) -> bool {
        let can_end = if self.is_choice(node) {
            let first = self.options(node, only_best).next();
            first.map(|(option, _)| self.policy.chosen[node.index()] = option).is_some()
        } else {
            self.graph.targets(node).iter().all(|&to| self.policy.can_end(to))
        };
        self.policy.is_doomed[node.index()] |= !can_end;
        can_end
    }

    fn solve_alone(&mut self, node: NodeId) {
        self.ends[node.index()] = self.start(node, true);
        self.revalue(node);
    }

    fn solve_cycle(&mut self, members: &[u32], budget: &mut Budget) -> Solve<()> {
        self.find_way_out(members, false, budget)?;
        if backwards(members).all(|node| !self.policy.can_end(node)) {
            return Ok(());
        }
        let earns = members.iter().any(|&node| self.rewards[node as usize] > 0.0);
        self.evaluate(members, budget)?;
        while self.improve(members) {
            let _ = (1..PASSES).all(|_| self.improve(members));
            if earns && !self.spread_ends(members, true, budget)? {
                let fault = error(
                    "no-best-play",
                    "There is no best play: playing on for longer is always better.",
                );
                return Err(fault
                    .help("Put a limit on the turns, or a risk or a cost on going on.")
                    .into());
            }
            self.evaluate(members, budget)?;
        }
        self.find_way_out(members, true, budget)
    }

    /// Gives each choice its first option from which the game still ends.
    fn find_way_out(&mut self, members: &[u32], only_best: bool, budget: &mut Budget) -> Solve<()> {
        loop {
            budget.spend(members.len() * 4)?;
            let mut is_settled = true;
            for node in backwards(members) {
                is_settled &= !self.policy.can_end(node) || self.start(node, only_best);
            }
            if !is_settled {
                continue;
            }
            let mut is_afresh = true;
            loop {
                if self.spread_ends(members, std::mem::take(&mut is_afresh), budget)? {
                    return Ok(());
                }
                if !self.turn_to_the_exit(members, only_best) {
                    break;
                }
            }
            backwards(members)
                .for_each(|node| self.policy.is_doomed[node.index()] |= !self.ends[node.index()]);
        }
    }

    /// Marks the nodes from which the policy leads out, and tells whether that is all that could.
    fn spread_ends(
        &mut self,
        members: &[u32],
        is_afresh: bool,
        budget: &mut Budget,
    ) -> Solve<bool> {
        if is_afresh {
            members.iter().for_each(|&node| self.ends[node as usize] = false);
        }
        loop {
            budget.spend(members.len() * 2)?;
            let (mut has_spread, mut is_complete) = (false, true);
            for (pass, node) in (0..).zip(backwards(members).chain(backwards(members).rev())) {
                if !self.ends[node.index()] && self.policy.can_end(node) {
                    let ends = self.edges(node).any(|(to, _)| self.ends[to.index()]);
                    self.ends[node.index()] = ends;
                    has_spread |= ends;
                    is_complete &= ends || pass < members.len();
                }
            }
            if is_complete || !has_spread {
                return Ok(is_complete);
            }
        }
    }

    /// Turns choices that lead nowhere to an option that leads out, and tells whether there was one.
    /// One at a time changes the fewest, but a large component has no time for that.
    fn turn_to_the_exit(&mut self, members: &[u32], only_best: bool) -> bool {
        let mut has_turned = false;
        for node in backwards(members) {
            if self.is_choice(node) && !self.ends[node.index()] && self.policy.can_end(node) {
                let found = self.options(node, only_best).find(|(_, to)| self.ends[to.index()]);
                let Some((option, _)) = found else { continue };
                (self.policy.chosen[node.index()], self.ends[node.index()]) = (option, true);
                has_turned = true;
                if only_best && members.len() <= LARGE_CYCLE {
                    break;
                }
            }
        }
        has_turned
    }

    /// One pass that takes better options where there are any. Tells whether there were.
    fn improve(&mut self, members: &[u32]) -> bool {
        let mut has_changed = false;
        for node in backwards(members) {
            if !self.policy.can_end(node) {
                continue;
            }
            if self.is_choice(node) {
                let now = self.policy.value(self.graph.targets(node)[self.policy.chosen(node)]);
                if self.policy.lead(self.best_value(node), now) > 0.0 {
                    has_changed = true;
                    self.start(node, true);
                }
            }
            if has_changed {
                self.revalue(node);
            }
        }
        has_changed
    }

    /// Works out the values of a component under the policy.
    fn evaluate(&mut self, members: &[u32], budget: &mut Budget) -> Solve<()> {
        (0..).zip(members).for_each(|(place, &node)| self.places[node as usize] = place);
        if members.len() > 8 * LARGE_CYCLE && self.sweep(members, budget)? {
            return Ok(());
        }
        self.cycle.reset(members.len());
        self.amounts.clear();
        for (place, node) in backwards(members).rev().enumerate() {
            let mut earned = self.rewards[node.index()];
            let (can_end, leader) =
                (self.policy.can_end(node), self.components.leader(node.index()));
            let edges = self.edges(node).filter(|_| can_end).map(|(to, weight)| {
                let is_inside = self.components.leader(to.index()) == leader;
                earned += if is_inside { 0.0 } else { weight * self.policy.values[to.index()] };
                (is_inside.then(|| self.places[to.index()]), weight)
            });
            let lost =
                if can_end { self.graph.leak(node).map(|leak| leak.lost) } else { Some(1.0) };
            self.cycle.connect(place, edges.chain(lost.map(|lost| (None, lost))));
            self.amounts.push(earned);
        }
        self.cycle.solve(budget)?;
        self.cycle.values(&mut self.amounts);
        members
            .iter()
            .zip(&self.amounts)
            .for_each(|(&node, &value)| self.policy.values[node as usize] = value);
        Ok(())
    }

    /// The same by passing values round, if that settles soon.
    fn sweep(&mut self, members: &[u32], budget: &mut Budget) -> Solve<bool> {
        let mut order: Vec<_> =
            backwards(members).filter(|&node| self.policy.can_end(node)).collect();
        order.sort_unstable_by(|a, b| b.cmp(a));
        let (leader, mut sweeps) = (self.components.leader(members[0] as usize), Sweeps::default());
        let work: usize = order.iter().map(|&node| self.graph.targets(node).len()).sum();
        let mut doubts = vec![1.0; members.len()];
        loop {
            budget.spend(work / 2)?;
            let mut most = 0.0f64;
            for &node in &order {
                self.revalue(node);
                let inside =
                    self.edges(node).filter(|(to, _)| self.components.leader(to.index()) == leader);
                let doubt = inside
                    .map(|(to, weight)| weight * doubts[self.places[to.index()] as usize])
                    .sum();
                doubts[self.places[node.index()] as usize] = doubt;
                most = most.max(doubt);
            }
            if most < SWEPT || !sweeps.are_promising(most, SWEPT) {
                return Ok(most < SWEPT);
            }
        }
    }
}
