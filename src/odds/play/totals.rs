//! The odds of a game's result once its choices are fixed.
//!
//! The result is what the game ends with, plus the payments on the way. The probability is passed
//! through the graph once for each sum paid so far, as far as the next payment.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use crate::number::Number;
use crate::odds::chains::flows::Flows;
use crate::odds::chains::graph::{Node, NodeId};
use crate::odds::explorer::Explorer;
use crate::odds::question::faults::Solve;
use crate::odds::weights::tally::{Odds, Tally};
use crate::odds::weights::weight::Weight;
use crate::syntax::ast::BinaryOp;
use crate::value::Value;

/// The sum paid so far.
#[derive(Clone, Copy)]
struct Paid(Number);

impl Ord for Paid {
    fn cmp(&self, other: &Paid) -> Ordering {
        self.0.compare(other.0)
    }
}

impl PartialOrd for Paid {
    fn partial_cmp(&self, other: &Paid) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Paid {
    fn eq(&self, other: &Paid) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Paid {}

/// What becomes of the probability at a node without edges.
enum Stop {
    Pays(Number, NodeId),
    Ends(Value),
    IsLost,
}

impl<W: Weight> Explorer<'_, '_, '_, W> {
    /// The odds of the result, and how often each node is visited on average.
    pub(super) fn totals(&mut self, start: NodeId) -> Solve<(Odds<W>, Vec<f64>)> {
        let mut components = self.graph.components([start]);
        let (mut stops, mut may_pay_for_ever, mut drift) = (Vec::new(), false, 0.0);
        for node in components.nodes().iter().copied().map(NodeId) {
            let stop = match (self.graph.node(node), self.graph.targets(node)) {
                (Node::End, _) => Stop::Ends(self.unpaid_result(node)),
                (Node::Waiting, _) => Stop::IsLost,
                (_, &[next]) if let Some(&amount) = self.payments.get(&node) => {
                    may_pay_for_ever |=
                        components.leader(node.index()) == components.leader(next.index());
                    drift += amount.to_f64();
                    self.graph.make_end(node);
                    Stop::Pays(amount, next)
                }
                _ => continue,
            };
            stops.push((node, stop));
        }
        if may_pay_for_ever {
            components = self.graph.components(components.nodes().iter().copied().map(NodeId));
        }
        let (mut flows, mut tally) = (Flows::new(&self.graph, &components), Tally::default());
        let mut visits = vec![0.0; self.graph.len()];
        let mut paid = Paid(Number::Int(0));
        let mut waiting = BTreeMap::from([(paid, vec![(start, W::one())])]);
        while let Some(arrivals) = waiting.remove(&paid) {
            arrivals.iter().for_each(|(node, weight)| flows.mass[node.index()].add(weight));
            flows.settle(&mut self.solver.budget, |node, times| {
                visits[node.index()] += times.to_f64()
            })?;
            for (node, stop) in &stops {
                let weight = flows.take(*node);
                match stop {
                    _ if weight.is_zero() => {}
                    Stop::Pays(amount, next) => {
                        waiting
                            .entry(Paid(paid.0.add(*amount)?))
                            .or_default()
                            .push((*next, weight));
                    }
                    Stop::Ends(value) if paid.0.is_zero() => tally.add(value.clone(), weight),
                    Stop::Ends(value) => {
                        let total =
                            self.solver.machine.binary(BinaryOp::Add, paid.0.into(), value.clone());
                        tally.add(total?, weight);
                    }
                    Stop::IsLost => tally.leak.lose(&weight),
                }
            }
            tally.check_room()?;
            let left = || waiting.values().flatten().map(|(_, weight)| weight);
            self.solver.budget.spend(stops.len() + left().count() / 4 + 50)?;
            if may_pay_for_ever && left().map(W::to_f64).sum::<f64>() < self.solver.negligible {
                left().for_each(|weight| tally.leak.lose(weight));
                break;
            }
            // Going the way that the payments go, each sum is passed through as seldom as can be.
            let next = if drift < 0.0 {
                waiting.range(..paid).next_back().or(waiting.last_key_value())
            } else {
                waiting.range(paid..).next().or(waiting.first_key_value())
            };
            paid = next.map_or(paid, |(next, _)| *next);
        }
        tally.leak.absorb(&flows.leak, &W::one());
        Ok((tally.finish(), visits))
    }
}
