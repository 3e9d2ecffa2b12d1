//! `for` and `fold` over a lazy pool: as sums over it where that will do, or else die by die.

use std::iter::repeat_n;
use std::rc::Rc;

use crate::odds::pools::Walker;
use crate::odds::question::budget::Pace;
use crate::odds::question::faults::Solve;
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::statements::for_loops::Loop;
use crate::odds::states::{Exits, Frame, States};
use crate::odds::weights::dense::whole;
use crate::odds::weights::tally::{Dist, Leak};
use crate::odds::weights::weight::Weight;
use crate::program::Slot;
use crate::value::Value;

/// One turn of a loop, for the item that is the last value of each frame. It gives the states that
/// go on, and adds those that leave the loop to the others.
pub(crate) type Turn<'a, S, W> =
    &'a dyn Fn(&mut S, States<W>, &mut States<W>, &mut Exits<W>) -> Solve<States<W>>;

impl<'p, W: Weight> Solver<'_, 'p, W> {
    pub(crate) fn run_over_pool(
        &mut self,
        each: &Loop<'p>,
        list: &Value,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let sums =
            states.rows.iter().map(|(frame, _)| each.sums(frame)).reduce(|a, b| a.and(b)).flatten();
        let (mut done, mut rest) = (States::default(), States::default());
        for (frame, weight) in states.rows {
            let totals = sums
                .as_ref()
                .map(|sums| self.totals_over_pool(each, list, &frame, sums))
                .transpose()?;
            let (Some(Some(totals)), Some(sums)) = (totals, &sums) else {
                rest.rows.push((frame, weight));
                continue;
            };
            exits.returned.leak.absorb(&totals.leak, &weight);
            for (amounts, own) in &totals.rows {
                let mut frame = frame.clone();
                for (&slot, amount) in sums.iter().zip(amounts) {
                    frame[slot] = self.machine.binary(
                        crate::syntax::ast::BinaryOp::Add,
                        frame[slot].clone(),
                        amount.clone(),
                    )?;
                }
                done.push(frame, weight.times(own))?;
            }
        }
        if rest.is_empty() {
            return Ok(done);
        }
        if let Some(walker) = self.pools.walker(list, sums.is_some()) {
            done.append(self.walk(walker, rest, exits, &|solver, states, left, exits| {
                solver.for_turn(each, states, left, exits)
            })?)?;
            return Ok(done);
        }
        let lists = self.concrete(list)?;
        for (list, states) in
            self.split_each(rest, exits, |_, _| Ok(lists.clone()), Frame::push)?.split_by_result()
        {
            done.append(self.run_turns(each, list, states, exits)?)?;
        }
        Ok(done)
    }

    /// What all the turns add, if each die adds fixed amounts: those are sums over the pool.
    fn totals_over_pool(
        &mut self,
        each: &Loop<'p>,
        list: &Value,
        frame: &Frame,
        sums: &[Slot],
    ) -> Solve<Option<Rc<crate::odds::pools::Table<W>>>> {
        let mut columns = vec![Vec::new(); sums.len()];
        for item in self.pools.items_of(list) {
            if matches!(item, Value::Unset) {
                columns.iter_mut().for_each(|column| column.push(Value::Unset));
                continue;
            }
            match self.amounts_of(each, frame, sums, Some(&item))? {
                Some((rows, leak)) if rows.len() == 1 && leak.gone.is_zero() => {
                    columns
                        .iter_mut()
                        .zip(&rows[0].0)
                        .for_each(|(column, &amount)| column.push(Value::Int(amount)));
                }
                _ => return Ok(None),
            }
        }
        self.sums_over_pool(list, columns)
    }

    /// `fold`, as a loop whose only local is the result so far.
    pub(crate) fn fold_pool(
        &mut self,
        list: &Value,
        start: &Value,
        step: impl Fn(&mut Self, [Value; 2]) -> Solve<Outcomes<W>>,
    ) -> Solve<Option<Outcomes<W>>> {
        if let Some(rolls) = self.pools.rolls_in(list, false) {
            let count: usize = rolls.iter().map(|(_, count)| *count as usize).sum();
            let rolls = rolls.into_iter().flat_map(|(roll, count)| repeat_n(roll, count as usize));
            let (mut so_far, mut pace) = (Outcomes::One(start.clone()), Pace::new(&self.budget, 1));
            for (roll, turns_left) in rolls.zip((0..count).rev()) {
                so_far =
                    self.product([so_far, roll].into_iter().collect(), |solver, pair| {
                        match [0, 1].map(|at| std::mem::take(&mut pair[at])) {
                            [so_far, Value::Unset] => Ok(Outcomes::One(so_far)),
                            pair => step(solver, pair),
                        }
                    })?;
                pace.note(&self.budget, so_far.len(), turns_left as f64)?;
            }
            return Ok(Some(so_far));
        }
        let Some(walker) = self.pools.walker(list, false) else { return Ok(None) };
        let call = |solver: &mut Self, frame: &Frame| {
            step(solver, [&frame[0], &frame[frame.len() - 1]].map(Value::clone))
        };
        let (start, mut exits) = (States::one(vec![start.clone()]), Exits::default());
        let ends = self.walk(walker, start, &mut exits, &|solver, states, _, exits| {
            solver.split_each(states, exits, call, |frame, result| {
                frame.pop();
                frame[0] = result;
            })
        })?;
        for (mut frame, weight) in ends.rows {
            exits.returned.add(frame.pop().unwrap_or_default(), weight);
        }
        Ok(Some(Outcomes::of(exits.returned.finish())))
    }

    /// Goes through a pool die by die. Each frame carries its place in the pool.
    fn walk(
        &mut self,
        mut walker: Walker<W>,
        states: States<W>,
        exits: &mut Exits<W>,
        turn: Turn<Self, W>,
    ) -> Solve<States<W>> {
        if let Some(pool) = walker.as_sorted() {
            return self.run_by_face(&pool, states, exits, turn);
        }
        let mut states = self.start_walk(&mut walker, states, exits)?;
        let (mut left, mut pace) = (States::default(), Pace::new(&self.budget, states.len()));
        for turns in 1.. {
            let (with_item, without) = self.step_walk(&mut walker, states, &mut left)?;
            states = turn(self, with_item, &mut left, exits)?;
            states.append(without)?;
            states.merge()?;
            if states.is_empty() {
                break;
            }
            pace.note(
                &self.budget,
                states.len(),
                f64::from(walker.most_items()) - f64::from(turns),
            )?;
        }
        left.edit(|frame| drop(frame.pop()));
        Ok(left)
    }

    pub(crate) fn start_walk(
        &mut self,
        walker: &mut Walker<W>,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let starts =
            walker.starts().into_iter().map(|(place, weight)| (Value::Int(place as i64), weight));
        let starts = Outcomes::Many(Dist::new(starts.collect(), Leak::default()));
        self.split_each(states, exits, |_, _| Ok(starts.clone()), Frame::push)
    }

    /// Gives the states that have met an item, which is pushed on their frames, and those that have
    /// not. Those that were at the end go to `left`.
    pub(crate) fn step_walk(
        &mut self,
        walker: &mut Walker<W>,
        states: States<W>,
        left: &mut States<W>,
    ) -> Solve<(States<W>, States<W>)> {
        let (mut with_item, mut without) = (States::default(), States::default());
        for (mut frame, weight) in states.rows {
            let place = frame.last().and_then(whole).unwrap_or_default() as u64;
            if place == Walker::<W>::END {
                left.push(frame, weight)?;
                continue;
            }
            frame.pop();
            let mut work = 0;
            walker.step(place, &mut self.budget, |item, place, own| {
                let added = [Value::Int(place as i64)]
                    .into_iter()
                    .chain(item.map(|(_, item)| item.clone()));
                work += 12;
                if item.is_some() { &mut with_item } else { &mut without }
                    .push(frame.iter().cloned().chain(added).collect(), weight.times(own))
            })?;
            self.budget.spend(work)?;
        }
        with_item.merge()?;
        without.merge()?;
        Ok((with_item, without))
    }
}
