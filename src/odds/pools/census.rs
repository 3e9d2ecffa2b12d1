//! How many dice of a fresh pool show each of some numbers, one number after another.

use std::rc::Rc;

use super::source::Source;
use super::{Pools, fresh_view_in};
use crate::odds::weights::dense::whole;
use crate::odds::weights::tally::Map;
use crate::odds::weights::weight::Weight;
use crate::value::Value;

pub(crate) struct Census<W> {
    pub dice: u32,
    source: Rc<Source<W>>,
    /// The weight of each number, and of all the faces not counted by then.
    weights: Vec<(W, W)>,
}

impl<W: Weight> Census<W> {
    /// The chance that 0, 1, 2… of the dice not yet counted show the number of this turn.
    pub fn split(&self, turn: usize, dice: u32) -> Vec<W> {
        self.source.split(&self.weights[turn].0, &self.weights[turn].1, dice)
    }
}

impl<W: Weight> Pools<W> {
    /// `None` unless the dice are alike and all kept, and the numbers all differ.
    pub fn census(&self, list: &Value, numbers: &[i64]) -> Option<Census<W>> {
        let index = fresh_view_in(list)?;
        let (view, source) = (&self.views[index], self.source_of(index).clone());
        let ([kind], [(counts, _)]) = (&source.kinds[..], &source.cases[..]) else { return None };
        let turns: Map<i64, usize> = numbers.iter().copied().zip(0..).collect();
        if view.is_cut()
            || turns.len() < numbers.len()
            || !view.present().all(|item| whole(item).is_some())
        {
            return None;
        }
        let mut own = vec![W::zero(); numbers.len() + 1];
        for (item, weight) in view.items.0.iter().zip(kind) {
            own[whole(item).and_then(|n| turns.get(&n).copied()).unwrap_or(numbers.len())]
                .add(weight);
        }
        let weights =
            (0..numbers.len()).map(|turn| (own[turn].clone(), W::sum(&own[turn + 1..]))).collect();
        Some(Census { dice: counts[0], weights, source: source.clone() })
    }
}
