//! A loop that looks its item up in a pool: `pool[i]`, `count(pool, face)` or `face in pool`.
//!
//! Each turn rolls only as much of the pool as it looks at. For that turn, the pool's local holds a
//! plain list that gives the same answer.

use crate::odds::analysis::tree::Lookup;
use crate::odds::pools::pool_loops::Turn;
use crate::odds::question::faults::Solve;
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::statements::for_loops::Loop;
use crate::odds::states::{Exits, Frame, States};
use crate::odds::weights::dense::whole;
use crate::odds::weights::tally::{Dist, Leak};
use crate::odds::weights::weight::Weight;
use crate::program::{Builtin, Slot};
use crate::value::{Items, Value};

const MOST_TURNS: u32 = 1000;

impl<'p, W: Weight> Solver<'_, 'p, W> {
    fn pools_among(
        &self,
        lookups: &[(Slot, Lookup)],
        states: &States<W>,
    ) -> (Vec<Slot>, Vec<Lookup>) {
        let holds_pool = |&(slot, _): &(Slot, Lookup)| {
            states.rows.iter().any(|(frame, _)| self.pools.is_fresh(&frame[slot]))
        };
        lookups.iter().copied().filter(holds_pool).unzip()
    }

    /// Runs the turns of a `while` in which its counter goes through the places of pools. Gives the
    /// states that leave the loop by then.
    pub(crate) fn run_counted_turns(
        &mut self,
        (lookups, counter): (&[(Slot, Lookup)], Slot),
        states: &mut States<W>,
        exits: &mut Exits<W>,
        turn: Turn<Self, W>,
    ) -> Solve<States<W>> {
        let (slots, mut left) = (self.pools_among(lookups, states).0, States::default());
        let starts_at_one = |(frame, _): &(Frame, W)| whole(&frame[counter]) == Some(1);
        if !(1..=2).contains(&slots.len()) || !states.rows.iter().all(starts_at_one) {
            return Ok(left);
        }
        for mut alike in std::mem::take(states).split(&slots) {
            let length = |&slot: &Slot| self.pools.fixed_length(&alike.rows[0].0[slot]);
            if let Some(count) = slots.iter().map(length).max().flatten() {
                let turn: Turn<Self, W> = &|solver, mut states, left, exits| {
                    states.edit(|frame| drop(frame.pop()));
                    turn(solver, states, left, exits)
                };
                if let Some([early, at_end]) =
                    self.run_by_place(count, &slots, &mut alike, exits, turn)?
                {
                    left.append(early)?;
                    alike = at_end;
                }
            }
            states.append(alike)?;
        }
        Ok(left)
    }

    /// Takes out the states whose pools can be read in this way, and runs the whole loop for them.
    pub(crate) fn run_lookups(
        &mut self,
        each: &Loop<'p>,
        items: Items,
        states: &mut States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let (slots, ways) = self.pools_among(&each.lookups, states);
        let mut done = States::default();
        if slots.is_empty() || items.len() > MOST_TURNS.into() {
            return Ok(done);
        }
        let counts_up = items.iter().zip(1..).all(|(item, place)| whole(&item) == Some(place));
        for mut alike in std::mem::take(states).split(&slots) {
            let left = match ways[..] {
                [Lookup::Place] | [Lookup::Place, Lookup::Place] if counts_up => {
                    let turn: Turn<Self, W> =
                        &|solver, states, left, exits| solver.for_turn(each, states, left, exits);
                    let ends =
                        self.run_by_place(items.len() as u32, &slots, &mut alike, exits, turn)?;
                    ends.map_or(Ok(States::default()), |[mut left, at_end]| {
                        left.append(at_end).map(|()| left)
                    })?
                }
                [Lookup::Count] => self.run_by_count(each, items, slots[0], &mut alike, exits)?,
                _ => States::default(),
            };
            done.append(left)?;
            states.append(alike)?;
        }
        Ok(done)
    }

    /// Takes the states through one turn for each of the first places, unless the pools do not allow
    /// it. Gives those that leave early, and those that get to the end.
    fn run_by_place(
        &mut self,
        count: u32,
        slots: &[Slot],
        states: &mut States<W>,
        exits: &mut Exits<W>,
        turn: Turn<Self, W>,
    ) -> Solve<Option<[States<W>; 2]>> {
        let (mut lists, mut lengths) = (Vec::new(), Vec::new());
        for list in slots.iter().map(|&slot| &states.rows[0].0[slot]) {
            let length = self.pools.fixed_length(list).filter(|_| self.pools.is_fresh(list));
            let Some(length) = length.filter(|length| (count..=MOST_TURNS).contains(length)) else {
                return Ok(None);
            };
            let start =
                self.builtin_on_pool(0, Builtin::Take, &[list.clone(), Value::Int(count.into())])?;
            lists.push(start.and_then(Outcomes::sure).unwrap_or_else(|| list.clone()));
            lengths.push(length as usize);
        }
        let list = match &lists[..] {
            [one, other] => self.zip_pools(one, other)?.and_then(Outcomes::sure),
            _ => lists.pop(),
        };
        let Some(mut walker) = list.and_then(|list| self.pools.walker(&list, false)) else {
            return Ok(None);
        };
        let stand_in = |states: &mut States<W>, item: &Value| -> Solve<()> {
            let pair = item.as_items().filter(|_| slots.len() == 2);
            for ((&slot, &length), side) in slots.iter().zip(&lengths).zip(0..) {
                let own = pair.and_then(|pair| pair.get(side)).unwrap_or_else(|| item.clone());
                let list = Value::list(vec![own; length])?;
                states.edit(|frame| frame[slot] = list.clone());
            }
            Ok(())
        };
        let mut states = self.start_walk(&mut walker, std::mem::take(states), exits)?;
        let (mut left, mut place) = (States::default(), 1);
        while place <= count && !states.is_empty() {
            let (with_item, without) = self.step_walk(&mut walker, states, &mut left)?;
            states = without;
            if with_item.is_empty() {
                continue;
            }
            for (item, mut alike) in with_item.split_by_result() {
                stand_in(&mut alike, &item)?;
                alike.edit(|frame| frame.push(Value::Int(place.into())));
                states.rows.append(&mut alike.rows);
            }
            states = turn(self, states, &mut left, exits)?;
            self.drop_slots(&mut states, slots.iter().copied())?;
            place += 1;
        }
        stand_in(&mut states, &Value::None)?;
        Ok(Some([left, states].map(|mut states| {
            states.edit(|frame| drop(frame.pop()));
            states
        })))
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
                Ok(Outcomes::Many(Dist::new(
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
