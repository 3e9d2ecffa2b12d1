//! `for`: turn by turn, or all at once if its turns only add up.

use std::rc::Rc;

use crate::odds::analysis::facts::Facts;
use crate::odds::analysis::tree::slots_of;
use crate::odds::pools::Pools;
use crate::odds::question::budget::Pace;
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::statements::assignments::bind;
use crate::odds::statements::{Statement, Want};
use crate::odds::states::{Exits, Frame, States};
use crate::odds::weights::dense::{Dense, whole};
use crate::odds::weights::tally::{Dist, Leak, Odds};
use crate::odds::weights::weight::Weight;
use crate::program::{Expr, ExprKind, Pattern, Slot};
use crate::sorting::OrderBy;
use crate::value::Value;

/// The ways in which a turn can add to some sums, and what leaks from it.
type Amounts<W> = (Vec<(Vec<i64>, W)>, Leak<W>);

pub(crate) struct Loop<'p> {
    pattern: &'p Pattern,
    items: &'p Expr,
    body: &'p Expr,
    body_facts: Rc<Facts>,
    turns: Rc<Facts>,
    names: Vec<Slot>,
}

impl Loop<'_> {
    /// The locals that the turns read.
    pub fn inputs(&self) -> &[Slot] {
        &self.turns.inputs
    }

    /// Whether a turn may reveal something of a list, so that it cannot be tried out on its own.
    pub fn reads_lazily<W: Weight>(&self, pools: &Pools<W>, frame: &Frame) -> bool {
        pools.any_is_held(self.inputs().iter().map(|&slot| &frame[slot]))
    }

    /// The locals that the turns add to, if that is all that they do, so that order is no matter.
    pub fn sums(&self, frame: &Frame) -> Option<Vec<Slot>> {
        let (usage, body) = (&self.turns.usage, &self.body_facts.usage);
        let sums = usage.assigns.and(&usage.reads).list();
        let only_adds = sums.iter().all(|&slot| {
            self.turns.adds.has(slot)
                && whole(&frame[slot]).is_some()
                && super::effects::is_amount(&frame[slot])
        }) && self.turns.outputs.iter().all(|slot| sums.contains(slot));
        (only_adds && !body.breaks && !body.returns).then_some(sums)
    }
}

impl<'p, W: Weight> Solver<'_, 'p, W> {
    pub(crate) fn run_for(
        &mut self,
        expr: &'p Expr,
        facts: &Facts,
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
        };
        let states = self.run(items, states, Want::Value, exits)?;
        let states = self.reveal_for_turns(&each, states, exits)?;
        let statement = Statement { expr, facts: &each.turns, operands: 1, want: Want::Nothing };
        self.by_effect(statement, states, exits, &|solver, states, exits| {
            let (mut done, groups) = (States::default(), states.split_by_result());
            if solver.can_count_down(&each, &groups) {
                return solver.count_down(&each, groups, exits);
            }
            for (list, states) in groups {
                done.append(solver.run_turns(&each, list, states, exits)?)?;
            }
            Ok(done)
        })
    }

    /// Whether states have lists that differ, but of which the turns need only the length.
    fn can_count_down(&self, each: &Loop<'p>, groups: &[(Value, States<W>)]) -> bool {
        matches!(each.pattern, Pattern::Slot(name) if !each.body_facts.usage.reads.has(*name))
            && groups.len() > 1
            && groups.iter().all(|(list, _)| list.as_items().is_some())
            && each.sums(&groups[0].1.rows[0].0).is_none()
    }

    /// States join the loop when it has as many turns left as they need, and so share those turns.
    fn count_down(
        &mut self,
        each: &Loop<'p>,
        groups: Vec<(Value, States<W>)>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let with_length =
            |(list, states): (Value, _)| (list.as_items().map_or(0, |items| items.len()), states);
        let mut waiting: Vec<(u64, States<W>)> = groups.into_iter().map(with_length).collect();
        waiting.order_by_key(|(length, _)| *length);
        let (mut states, mut left) = (States::default(), States::default());
        while let Some((length, joining)) = waiting.pop() {
            states.append(joining)?;
            let turns = length - waiting.last().map_or(0, |(next, _)| *next);
            let items = &mut (0..turns).map(|_| Value::None);
            states = self.take_turns(each, (items, length), states, &mut left, exits)?;
        }
        left.append(states)?;
        Ok(left)
    }

    pub(crate) fn run_turns(
        &mut self,
        each: &Loop<'p>,
        list: Value,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        if self.pools.is_in(&list) {
            return self.run_over_pool(each, &list, states, exits);
        }
        let list = self.machine.loop_items(list).map_err(|stop| stop.at(each.items.span))?;
        let Some(items) = list.as_items() else { return Err(Halt::Undecided) };
        if let Some(done) = self.run_same_turns(each, items.len(), &states, exits)? {
            return Ok(done);
        }
        let mut left = States::default();
        let states =
            self.take_turns(each, (&mut items.iter(), items.len()), states, &mut left, exits)?;
        left.append(states)?;
        Ok(left)
    }

    /// Takes a turn for each of these items, in a loop that has so many turns left.
    fn take_turns(
        &mut self,
        each: &Loop<'p>,
        (items, turns): (&mut dyn Iterator<Item = Value>, u64),
        mut states: States<W>,
        left: &mut States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let mut pace = Pace::new(&self.budget, states.len());
        for (item, turns_left) in items.zip((0..turns).rev()) {
            states.edit(|frame| frame.push(item.clone()));
            states = self.for_turn(each, states, left, exits)?;
            if states.is_empty() {
                break;
            }
            pace.note(&self.budget, states.len(), turns_left as f64)?;
        }
        Ok(states)
    }

    /// One turn, for the item that is the last value of each frame.
    pub(crate) fn for_turn(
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
    pub(crate) fn turn(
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
    pub(crate) fn amounts_of(
        &mut self,
        each: &Loop<'p>,
        frame: &Frame,
        sums: &[Slot],
        item: Option<&Value>,
    ) -> Solve<Option<Amounts<W>>> {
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
        let Some(&[slot]) = each
            .sums(frame)
            .filter(|_| {
                !each.body_facts.usage.reads.has(*name) && !each.reads_lazily(&self.pools, frame)
            })
            .as_deref()
        else {
            return Ok(None);
        };
        let Some((rows, leak)) = self.amounts_of(each, frame, &[slot], None)? else {
            return Ok(None);
        };
        let mut amounts = crate::odds::weights::tally::Tally::default();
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
            |_, _| Ok(Outcomes::Many(totals.clone())),
            |frame, total| frame[slot] = total,
        )
        .map(Some)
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
