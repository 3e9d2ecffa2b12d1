//! A `for` that looks its item up in a pool: `pool[i]`, `count(pool, face)` or `face in pool`.
//!
//! Each turn rolls only as much of the pool as it looks at. For that turn, the pool's local holds a
//! plain list that gives the same answer.

use super::dense::whole;
use super::faults::Solve;
use super::for_loops::Loop;
use super::solver::{Got, Solver};
use super::states::{Exits, Frame, States};
use super::tally::{Dist, Leak};
use super::tree::Lookup;
use super::weight::Weight;
use crate::program::{Builtin, Slot};
use crate::value::{Items, Value};

impl<'p, W: Weight> Solver<'_, 'p, W> {
    /// Takes out the states whose pools can be read in this way, and runs the whole loop for them.
    pub(super) fn run_lookups(
        &mut self,
        each: &Loop<'p>,
        items: Items,
        states: &mut States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let holds_pool = |&(slot, _): &(Slot, Lookup)| {
            states.rows.iter().any(|(frame, _)| self.pools.is_fresh(&frame[slot]))
        };
        let (slots, ways): (Vec<Slot>, Vec<Lookup>) =
            each.lookups.iter().copied().filter(holds_pool).unzip();
        let mut done = States::default();
        if slots.is_empty() || items.len() > 1000 {
            return Ok(done);
        }
        for mut alike in std::mem::take(states).split(&slots) {
            let left = match ways[..] {
                [Lookup::Place] | [Lookup::Place, Lookup::Place] => {
                    self.run_by_place(each, items, &slots, &mut alike, exits)?
                }
                [Lookup::Count] => self.run_by_count(each, items, slots[0], &mut alike, exits)?,
                _ => States::default(),
            };
            done.append(left)?;
            states.append(alike)?;
        }
        Ok(done)
    }

    fn run_by_place(
        &mut self,
        each: &Loop<'p>,
        items: Items,
        slots: &[Slot],
        states: &mut States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let (mut left, count) = (States::default(), items.len() as i64);
        let mut lists = Vec::new();
        for list in slots.iter().map(|&slot| &states.rows[0].0[slot]) {
            let is_long_enough =
                self.pools.fixed_length(list).is_some_and(|length| i64::from(length) >= count);
            if !is_long_enough
                || !self.pools.is_fresh(list)
                || !items.iter().zip(1..).all(|(item, place)| whole(&item) == Some(place))
            {
                return Ok(left);
            }
            let start =
                self.builtin_on_pool(0, Builtin::Take, &[list.clone(), Value::Int(count)])?;
            lists.push(start.and_then(Got::sure).unwrap_or_else(|| list.clone()));
        }
        let list = match &lists[..] {
            [one, other] => self.zip_pools(one, other)?.and_then(Got::sure),
            _ => lists.pop(),
        };
        let Some(mut walker) = list.and_then(|list| self.pools.walker(&list, false)) else {
            return Ok(left);
        };
        let mut states = self.start_walk(&mut walker, std::mem::take(states), exits)?;
        let mut place = 1;
        while place <= count && !states.is_empty() {
            let (with_item, without) = self.step_walk(&mut walker, states, &mut left)?;
            if with_item.is_empty() {
                states = without;
                continue;
            }
            states = States::default();
            for (item, mut alike) in with_item.split_by_result() {
                let sides = item
                    .as_items()
                    .filter(|_| slots.len() == 2)
                    .map_or_else(|| vec![item.clone()], |pair| pair.iter().collect());
                for (&slot, side) in slots.iter().zip(sides) {
                    let stand_in = Value::list(vec![side; place as usize])?;
                    alike.edit(|frame| frame[slot] = stand_in.clone());
                }
                alike.edit(|frame| frame.push(Value::Int(place)));
                states.rows.append(&mut alike.rows);
            }
            states = self.for_turn(each, states, &mut left, exits)?;
            self.drop_slots(&mut states, slots.iter().copied())?;
            place += 1;
        }
        left.append(states)?;
        left.edit(|frame| drop(frame.pop()));
        Ok(left)
    }

    /// Each frame carries how many dice have not been counted yet.
    fn run_by_count(
        &mut self,
        each: &Loop<'p>,
        items: Items,
        slot: Slot,
        states: &mut States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let mut left = States::default();
        let faces: Option<Vec<i64>> = items.iter().map(|item| whole(&item)).collect();
        let Some(census) =
            faces.and_then(|faces| self.pools.census(&states.rows[0].0[slot], &faces))
        else {
            return Ok(left);
        };
        let mut states = std::mem::take(states);
        states.edit(|frame| frame.push(Value::Int(census.dice.into())));
        let dice_in = |frame: &Frame| frame.last().and_then(whole).unwrap_or(0);
        for (turn, item) in items.iter().enumerate() {
            let most = states.rows.iter().map(|(frame, _)| dice_in(frame)).max().unwrap_or(0);
            self.budget.spend((most * most) as usize)?;
            let lists: Vec<Value> = (0..=most as usize)
                .map(|shown| Value::list(vec![item.clone(); shown]))
                .collect::<Result<_, _>>()?;
            let counts = |_: &mut Self, frame: &Frame| {
                let chances = lists.iter().cloned().zip(census.split(turn, dice_in(frame) as u32));
                Ok(Got::Many(Dist::new(
                    chances.filter(|(_, chance)| !chance.is_zero()).collect(),
                    Leak::default(),
                )))
            };
            states = self.split_each(states, exits, counts, |frame, list| {
                let dice = dice_in(frame) - list.as_items().map_or(0, Items::len) as i64;
                frame.pop();
                frame.extend([Value::Int(dice), item.clone()]);
                frame[slot] = list;
            })?;
            states = self.for_turn(each, states, &mut left, exits)?;
            self.drop_slots(&mut states, [slot].into_iter())?;
        }
        left.append(states)?;
        left.edit(|frame| drop(frame.pop()));
        Ok(left)
    }
}
