//! The answers to readings of a pool.

use std::rc::Rc;

use super::reader::Fold;
use super::{MOST_KEPT, Pools, Reading, Table, view_in};
use crate::odds::question::faults::Solve;
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::weights::dense::{Dense, LARGEST, whole};
use crate::odds::weights::tally::{Dist, Leak, Odds};
use crate::odds::weights::weight::Weight;
use crate::value::{Lazy, Value};

impl<W: Weight> Pools<W> {
    pub(super) fn keep_answer(&mut self, reading: Reading, answer: &Outcomes<W>) {
        if self.answers.len() * answer.len().min(MOST_KEPT) > 1_000_000 {
            self.answers.clear();
        }
        self.answers.insert(reading, answer.clone());
    }

    /// Whether the sum of a view is sure to be a whole number in range.
    pub(super) fn can_be_summed(&self, view: usize) -> bool {
        let most = LARGEST / i64::from(self.source_of(view).most_dice().max(1));
        self.views[view]
            .present()
            .all(|item| whole(item).is_some_and(|n| (-most..most).contains(&n)))
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// The outcomes of one reading of dice that nothing else has read.
    pub(super) fn answer(&mut self, reading: Reading) -> Solve<Option<Outcomes<W>>> {
        if let Some(known) = self.pools.answers.get(&reading) {
            return Ok(Some(known.clone()));
        }
        let odds = match self.sum_of_independent(reading)? {
            Some(odds) => odds,
            None => {
                let Some(table) = self.pools.table(
                    reading.view,
                    &[reading],
                    self.negligible,
                    &mut self.budget,
                )?
                else {
                    return Ok(None);
                };
                let outcomes =
                    table.rows.iter().map(|(answers, weight)| (answers[0].clone(), weight.clone()));
                Dist::new(outcomes.collect(), table.leak.clone())
            }
        };
        let answer = Outcomes::of(odds);
        self.pools.keep_answer(reading, &answer);
        Ok(Some(answer))
    }

    /// A sum without cuts needs no order of faces.
    fn sum_of_independent(&mut self, reading: Reading) -> Solve<Option<Odds<W>>> {
        let (view, source) =
            (self.pools.views[reading.view].clone(), self.pools.source_of(reading.view).clone());
        if reading.fold != Fold::Sum || view.is_cut() || !source.is_independent() {
            return Ok(None);
        }
        let die = |kind: &Vec<W>| {
            let amounts = view.items.0.iter().map(|item| whole(item).unwrap_or(0));
            Dense::of(amounts.zip(kind).filter(|(_, chance)| !chance.is_zero()))
        };
        let Some(dice) = source.kinds.iter().map(die).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let (mut total, mut leak) = (Dense::default(), Leak::default());
        let negligible = if source.is_endless { self.negligible / 10.0 } else { 0.0 };
        let mut powers =
            crate::odds::weights::tally::Map::<(usize, u32), (Dense<W>, Leak<W>)>::default();
        for (counts, weight) in &source.cases {
            let mut sum = Dense::point(0, W::one());
            for (kind, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
                if !powers.contains_key(&(kind, count)) {
                    let mut lost = Leak::default();
                    let power = dice[kind].repeated(
                        count.into(),
                        negligible,
                        &mut lost,
                        &mut self.budget,
                    )?;
                    powers.insert((kind, count), (power, lost));
                }
                let (power, lost) = &powers[&(kind, count)];
                sum = sum.plus(power, &mut self.budget)?;
                leak.absorb(lost, weight);
            }
            if total.len() > 0 {
                crate::odds::question::budget::room_for(total.low.abs_diff(sum.low) as f64, 2)?;
            }
            total.add_scaled(&sum, 0, weight);
        }
        Ok(Some(Dist::new(total.into_values(), leak)))
    }

    /// A reading of a lazy list. `None` if it cannot be made.
    pub(super) fn read(&mut self, list: &Value, reading: Reading) -> Solve<Option<Outcomes<W>>> {
        match list {
            Value::Lazy(lazy) if let Lazy::Shared { site, row, .. } = **lazy => {
                Ok(self.pools.recall(site, row, &[reading])?.pop().map(Outcomes::One))
            }
            _ => self.answer(reading),
        }
    }

    /// The joint sums over a lazy list of several amounts, each given for every face.
    pub(crate) fn sums_over_pool(
        &mut self,
        list: &Value,
        columns: Vec<Vec<Value>>,
    ) -> Solve<Option<Rc<Table<W>>>> {
        let Some(index) = view_in(list) else { return Ok(None) };
        let view = self.pools.views[index].clone();
        let readings: Vec<Reading> = columns
            .into_iter()
            .map(|amounts| Reading {
                view: self.pools.intern(view.with_items(amounts)),
                fold: Fold::Sum,
            })
            .collect();
        if !readings.iter().all(|reading| self.pools.can_be_summed(reading.view)) {
            return Ok(None);
        }
        let (rows, leak) = match (list, &readings[..]) {
            (_, []) => (vec![(Vec::new(), W::one())], Leak::default()),
            (Value::Lazy(lazy), _) if let Lazy::Shared { site, row, .. } = **lazy => {
                (vec![(self.pools.recall(site, row, &readings)?, W::one())], Leak::default())
            }
            (_, [reading]) => {
                let Some(sums) = self.answer(*reading)?.map(Outcomes::odds) else {
                    return Ok(None);
                };
                (
                    sums.outcomes
                        .iter()
                        .map(|(sum, weight)| (vec![sum.clone()], weight.clone()))
                        .collect(),
                    sums.leak.clone(),
                )
            }
            _ => return self.pools.table(index, &readings, self.negligible, &mut self.budget),
        };
        Ok(Some(Rc::new(Table { rows, leak })))
    }
}
