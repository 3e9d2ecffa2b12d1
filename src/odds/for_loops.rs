//! `for`: over a list, over a lazy pool die by die, or all at once if its turns only add up.

use std::rc::Rc;

use super::assignments::bind;
use super::dense::{Dense, whole};
use super::effects::Statement;
use super::facts::Facts;
use super::faults::{Halt, Solve};
use super::pools::Walker;
use super::solver::{Got, Solver};
use super::statements::Want;
use super::states::{Exits, Frame, States};
use super::tally::{Dist, Leak, Odds};
use super::tree::{Lookup, slots_of};
use super::weight::Weight;
use crate::program::{Expr, ExprKind, Pattern, Slot};
use crate::value::Value;

pub(super) struct Loop<'p> {
    pattern: &'p Pattern,
    items: &'p Expr,
    body: &'p Expr,
    body_facts: Rc<Facts<'p>>,
    turns: Rc<Facts<'p>>,
    names: Vec<Slot>,
    pub lookups: Vec<(Slot, Lookup)>,
}

impl Loop<'_> {
    /// The locals that the turns add to, if that is all that they do, so that order is no matter.
    fn sums(&self, frame: &Frame) -> Option<Vec<Slot>> {
        let (usage, body) = (&self.turns.usage, &self.body_facts.usage);
        let sums = usage.assigns.and(&usage.reads).list();
        let only_adds =
            sums.iter().all(|&slot| self.turns.adds.has(slot) && whole(&frame[slot]).is_some())
                && self.turns.outputs.iter().all(|slot| sums.contains(slot));
        (only_adds && !body.breaks && !body.returns).then_some(sums)
    }
}

impl<'p, W: Weight> Solver<'_, 'p, W> {
    pub(super) fn run_for(
        &mut self,
        expr: &'p Expr,
        facts: &Facts<'p>,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let (ExprKind::For(pattern, parts), Some(turns)) = (&expr.kind, facts.turns.clone()) else {
            return Err(Halt::Undecided);
        };
        let [items, body] = &**parts;
        let each = Loop {
            pattern,
            items,
            body,
            body_facts: self.analysis.of(body),
            turns,
            names: slots_of(pattern),
            lookups: facts.lookups.clone(),
        };
        let states = self.run(items, states, Want::Value, exits)?;
        let statement = Statement { facts: &each.turns, operands: 1, want: Want::Nothing };
        self.by_effect(statement, states, exits, &|solver, states, exits| {
            let mut done = States::default();
            for (list, states) in states.split_by_result() {
                done.append(solver.run_turns(&each, list, states, exits)?)?;
            }
            Ok(done)
        })
    }

    fn run_turns(
        &mut self,
        each: &Loop<'p>,
        list: Value,
        mut states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        if matches!(list, Value::Lazy(_)) {
            return self.run_over_pool(each, &list, states, exits);
        }
        let list = self.machine.loop_items(list).map_err(|stop| stop.at(each.items.span))?;
        let Some(items) = list.as_items() else { return Err(Halt::Undecided) };
        if let Some(done) = self.run_same_turns(each, items.len(), &states, exits)? {
            return Ok(done);
        }
        let mut left = self.run_lookups(each, items, &mut states, exits)?;
        for item in items.iter() {
            states.edit(|frame| frame.push(item.clone()));
            states = self.for_turn(each, states, &mut left, exits)?;
            if states.is_empty() {
                break;
            }
        }
        left.append(states)?;
        Ok(left)
    }

    /// One turn, for the item that is the last value of each frame.
    pub(super) fn for_turn(
        &mut self,
        each: &Loop<'p>,
        states: States<W>,
        left: &mut States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let mut states = self.unpack(each.pattern, states, exits)?;
        let unread = each.names.iter().filter(|&&slot| !each.body_facts.live_before.has(slot));
        states.edit(|frame| unread.clone().for_each(|&slot| frame[slot] = Value::None));
        self.turn(each.body, states, left, exits)
    }

    /// Runs a loop's body. Gives the states that go on, and adds those that `break` to `left`.
    pub(super) fn turn(
        &mut self,
        body: &'p Expr,
        states: States<W>,
        left: &mut States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        self.budget.spend(10)?;
        let length = states.rows.first().map_or(0, |(frame, _)| frame.len());
        let outer = (std::mem::take(&mut exits.broke), std::mem::take(&mut exits.continued));
        let mut next = self.run(body, states, Want::Nothing, exits)?;
        let mut broke = std::mem::replace(&mut exits.broke, outer.0);
        let mut continued = std::mem::replace(&mut exits.continued, outer.1);
        broke.edit(|frame| frame.truncate(length));
        left.append(broke)?;
        if !continued.is_empty() {
            continued.edit(|frame| frame.truncate(length));
            next.append(continued)?;
            let facts = self.analysis.of(body);
            self.drop_slots(&mut next, facts.dead.iter().copied())?;
        }
        Ok(next)
    }

    /// What one turn adds to each sum, or `None` if it fails or adds anything but whole numbers.
    fn amounts_of(
        &mut self,
        each: &Loop<'p>,
        frame: &Frame,
        sums: &[Slot],
        item: Option<&Value>,
    ) -> Solve<Option<(Vec<(Vec<i64>, W)>, Leak<W>)>> {
        let mut start = frame.clone();
        sums.iter().for_each(|&slot| start[slot] = Value::Int(0));
        if item.is_some_and(|item| !bind(each.pattern, item, &mut start)) {
            return Ok(None);
        }
        let mut exits = Exits::default();
        let ends =
            match self.turn(each.body, States::one(start), &mut States::default(), &mut exits) {
                Err(Halt::Fault(fault)) if fault.has_a_path() => return Ok(None),
                ends => self.reveal_all(sums, ends?, &mut exits)?,
            };
        let amounts = |(frame, weight): (Frame, W)| {
            Some((sums.iter().map(|&slot| whole(&frame[slot])).collect::<Option<_>>()?, weight))
        };
        Ok(ends
            .rows
            .into_iter()
            .map(amounts)
            .collect::<Option<_>>()
            .map(|rows| (rows, exits.returned.leak)))
    }

    /// Turns that ignore their item and add to one local are one roll, repeated.
    fn run_same_turns(
        &mut self,
        each: &Loop<'p>,
        count: u64,
        states: &States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<Option<States<W>>> {
        let ([(frame, _)], Pattern::Slot(name), 3..) = (&states.rows[..], each.pattern, count)
        else {
            return Ok(None);
        };
        let Some(&[slot]) =
            each.sums(frame).filter(|_| !each.body_facts.usage.reads.has(*name)).as_deref()
        else {
            return Ok(None);
        };
        let Some((rows, leak)) = self.amounts_of(each, frame, &[slot], None)? else {
            return Ok(None);
        };
        let mut amounts = super::tally::Tally::default();
        amounts.leak = leak;
        rows.into_iter().for_each(|(amount, weight)| amounts.add(Value::Int(amount[0]), weight));
        let (amounts, start) = (amounts.finish(), Dist::<W>::sure(frame[slot].clone()));
        let Some(totals) =
            self.sum_of_rolls(&amounts, count)?.and_then(|totals| moved_by(totals, &start))
        else {
            return Ok(None);
        };
        let states = States::of(states.rows.clone());
        self.split_each(
            states,
            exits,
            |_, _| Ok(Got::Many(totals.clone())),
            |frame, total| frame[slot] = total,
        )
        .map(Some)
    }

    fn run_over_pool(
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
            done.append(self.walk(each, list, walker, rest, exits)?)?;
            return Ok(done);
        }
        let lists = self.solid(list)?;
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
    ) -> Solve<Option<Rc<super::pools::Table<W>>>> {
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

    /// Goes through a pool die by die. Each frame carries its place in the pool.
    fn walk(
        &mut self,
        each: &Loop<'p>,
        list: &Value,
        mut walker: Walker<W>,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let mut states = self.start_walk(&mut walker, states, exits)?;
        let (mut left, items) = (States::default(), self.pools.items_of(list));
        while !states.is_empty() {
            let (mut with_item, mut next) = self.step_walk(&mut walker, states, &mut left)?;
            with_item = self.for_turn(each, with_item, &mut left, exits)?;
            let slots: Vec<Slot> =
                (0..with_item.rows.first().map_or(0, |(frame, _)| frame.len() - 1)).collect();
            for alike in with_item.split(&slots) {
                let is_settled = alike.len() > 8
                    && self.is_settled(each, &alike.rows[0].0[..slots.len()], &items)?;
                if is_settled { &mut left } else { &mut next }.append(alike)?;
            }
            next.merge()?;
            states = next;
        }
        left.edit(|frame| drop(frame.pop()));
        Ok(left)
    }

    /// Whether no item can change a frame any more, so that the rest of the pool is no matter.
    fn is_settled(&mut self, each: &Loop<'p>, frame: &[Value], items: &[Value]) -> Solve<bool> {
        for item in items.iter().filter(|item| !matches!(item, Value::Unset)) {
            let (mut left, mut exits) = (States::default(), Exits::default());
            let start = States::one(frame.iter().chain([item]).cloned().collect());
            let ends = match self.for_turn(each, start, &mut left, &mut exits) {
                Err(Halt::Fault(fault)) if fault.has_a_path() => return Ok(false),
                ends => ends?,
            };
            let is_unchanged = matches!(&ends.rows[..], [(end, _)] if end.iter().zip(frame).all(|(a, b)| a.is_identical(b)));
            if !is_unchanged
                || !left.is_empty()
                || exits.returned.any(|_| true)
                || !exits.returned.leak.gone.is_zero()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn start_walk(
        &mut self,
        walker: &mut Walker<W>,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let starts =
            walker.starts().into_iter().map(|(place, weight)| (Value::Int(place as i64), weight));
        let starts = Got::Many(Dist::new(starts.collect(), Leak::default()));
        self.split_each(states, exits, |_, _| Ok(starts.clone()), Frame::push)
    }

    /// Gives the states that have met an item, which is pushed on their frames, and those that have
    /// not. Those that were at the end go to `left`.
    pub(super) fn step_walk(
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

/// Whole numbers, all moved by the one outcome of `start`, unless that could overflow.
fn moved_by<W: Weight>(totals: Odds<W>, start: &Dist<W>) -> Option<Odds<W>> {
    let start = Dense::of_values(&start.outcomes)?.low;
    let moved = totals.outcomes.iter().map(|(total, weight)| {
        Some((Value::Int(whole(total)?.checked_add(start)?), weight.clone()))
    });
    Some(Dist::new(moved.collect::<Option<_>>()?, totals.leak.clone()))
}
