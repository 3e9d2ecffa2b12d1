//! `while`: turn by turn as long as a counter keeps the states from recurring, and otherwise as a
//! Markov chain.

use std::cmp::Ordering;

use crate::odds::analysis::facts::Facts;
use crate::odds::analysis::slots::Slots;
use crate::odds::analysis::tree::as_counting;
use crate::odds::chains::chain::{Moves, Place, State};
use crate::odds::question::budget::{Pace, room_for};
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::statements::Want;
use crate::odds::states::{Exits, Frame, Key, States};
use crate::odds::weights::dense::whole;
use crate::odds::weights::weight::Weight;
use crate::program::{Expr, ExprKind, Slot};
use crate::value::Value;

/// The turn at which a loop that is only counting its turns is checked for having an end.
const SUSPICIOUS_TURN: usize = 500;

struct Loop<'a, 'p> {
    condition: &'p Expr,
    body: &'p Expr,
    facts: &'a Facts<'p>,
}

/// A local that is the same in all states, and has moved the same way at every turn.
struct Counter {
    slot: Slot,
    value: i64,
    way: Option<Ordering>,
}

impl Counter {
    fn tick<W>(&mut self, states: &States<W>) -> bool {
        let Some(value) = common_number(states, self.slot) else { return false };
        let way = value.cmp(&std::mem::replace(&mut self.value, value));
        way.is_ne() && *self.way.get_or_insert(way) == way
    }
}

fn common_number<W>(states: &States<W>, slot: Slot) -> Option<i64> {
    let mut numbers = states.rows.iter().map(|(frame, _)| whole(&frame[slot]));
    let first = numbers.next()?;
    first.filter(|_| numbers.all(|number| number == first))
}

impl<'p, W: Weight> Solver<'_, 'p, W> {
    pub(crate) fn run_while(
        &mut self,
        [condition, body]: &'p [Expr; 2],
        facts: &Facts<'p>,
        mut states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let each = Loop { condition, body, facts };
        let mut left = match as_counting(body) {
            Some((counter, _)) => self.run_counted_turns(
                (&facts.lookups, counter),
                &mut states,
                exits,
                &|solver, states, left, exits| solver.while_turn(&each, states, left, exits),
            )?,
            None => States::default(),
        };
        let is_unread = |slot: Slot| facts.adds.has(slot) && !facts.live_after.has(slot);
        let carried = facts
            .usage
            .assigns
            .and(&facts.usage.reads)
            .list()
            .into_iter()
            .filter(|&slot| !is_unread(slot));
        let mut counters: Vec<Counter> = carried
            .filter_map(|slot| {
                Some(Counter { slot, value: common_number(&states, slot)?, way: None })
            })
            .collect();
        let (negligible, spent) = (self.negligible * states.mass().to_f64(), self.budget.spent);
        let mut turns = 0;
        let mut pace = Pace::new(&self.budget, states.len());
        while !counters.is_empty() {
            if states.mass().to_f64() < negligible {
                let allowance =
                    (self.budget.spent - spent).max(200_000) * if W::EXACT { 20 } else { 1 };
                self.run_out(&each, states, allowance, &mut left, exits)?;
                return Ok(left);
            }
            if turns == SUSPICIOUS_TURN
                && counters.iter().all(|counter| facts.adds.has(counter.slot))
            {
                self.look_for_an_end(&each, &states)?;
            }
            states = self.while_turn(&each, states, &mut left, exits)?;
            counters.retain_mut(|counter| counter.tick(&states));
            turns += 1;
            room_for(turns as f64, 1)?;
            pace.note(&self.budget, states.len(), turns as f64)?;
        }
        left.append(self.run_chain(&each, states, &is_unread, exits)?)?;
        Ok(left)
    }

    fn while_turn(
        &mut self,
        each: &Loop<'_, 'p>,
        states: States<W>,
        left: &mut States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let (yes, mut no) = self.test(each.condition, states, exits)?;
        no.edit(|frame| each.facts.dead.iter().for_each(|&slot| frame[slot] = Value::None));
        left.append(no)?;
        self.turn(each.body, yes, left, exits)
    }

    /// These states are too unlikely to matter. They are lost, unless they all end soon.
    fn run_out(
        &mut self,
        each: &Loop<'_, 'p>,
        mut states: States<W>,
        allowance: u64,
        left: &mut States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<()> {
        let (mass, deadline) = (states.mass(), self.budget.spent + allowance);
        let (mut ended, mut aside) = (States::default(), Exits::default());
        while self.budget.spent < deadline {
            states = match self.while_turn(each, states, &mut ended, &mut aside) {
                Err(Halt::Fault(fault)) if fault.comes_of_growth() => break,
                next => next?,
            };
            if states.is_empty() {
                exits.returned.add_all(&aside.returned.finish(), &W::one())?;
                return left.append(ended);
            }
        }
        exits.returned.leak.lose(&mass);
        Ok(())
    }

    /// Fails if the loop would go round for ever, which its sums have no say in.
    fn look_for_an_end(&mut self, each: &Loop<'_, 'p>, states: &States<W>) -> Solve<()> {
        let states = States::of(states.rows.clone());
        self.run_chain(each, states, &|slot| each.facts.adds.has(slot), &mut Exits::default())
            .map(drop)
    }

    /// The sums that are `ignored` start from 0 at every turn.
    fn run_chain(
        &mut self,
        each: &Loop<'_, 'p>,
        states: States<W>,
        ignored: &dyn Fn(Slot) -> bool,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let states = self.reveal_all(&each.facts.usage.assigns.list(), states, exits)?;
        let Some((template, _)) = states.rows.first().cloned() else { return Ok(states) };
        let facts = each.facts;
        let changing = facts.usage.assigns.and(&facts.live_before.or(&facts.live_after));
        let slots = changing.or(&states.varying().into_iter().collect()).list();
        let ignored: Slots = slots.iter().copied().filter(|&slot| ignored(slot)).collect();
        let touched = facts.usage.reads.or(&facts.usage.assigns);
        let state = |place: Place, frame: &Frame, live: &Slots| -> State {
            let kept = |&slot: &Slot| match &frame[slot] {
                _ if touched.has(slot) && !live.has(slot) => Value::None,
                Value::Int(_) | Value::Ratio(_) if ignored.has(slot) => Value::Int(0),
                value => value.clone(),
            };
            let mut key = Key::default();
            slots.iter().for_each(|slot| key.0.push(kept(slot)));
            (place, key)
        };
        let frame_of = |key: &Key| {
            let mut frame = template.clone();
            slots.iter().zip(&key.0).for_each(|(&slot, value)| frame[slot] = value.clone());
            frame
        };
        let starts = states.rows.iter().map(|(frame, weight)| {
            (state(Place::At(0), frame, &facts.live_before), weight.clone())
        });
        let statements = match &each.body.kind {
            ExprKind::Block(statements) => &statements[..],
            _ => std::slice::from_ref(each.body),
        };
        let rests = self.resting_places(facts, statements);
        let was_in_chain = std::mem::replace(&mut self.is_in_chain, true);
        let ends = self.follow_chain(starts.collect(), |solver, (place, key)| {
            let (mut states, mut exits, mut to) =
                (States::one(frame_of(key)), Exits::default(), Vec::new());
            let mut emit = |states: States<W>, place, live| {
                to.extend(
                    states
                        .rows
                        .into_iter()
                        .map(|(frame, weight)| (state(place, &frame, live), weight)),
                )
            };
            let start = if let Place::At(start) = *place { start } else { 0 };
            if start == 0 {
                let (yes, no) = solver.test(each.condition, states, &mut exits)?;
                emit(no, Place::Left, &facts.live_after);
                states = yes;
            }
            for (index, statement) in statements.iter().enumerate().skip(start) {
                if let Some(rest) = &rests[index]
                    && index > start
                    && states.len() > 1
                    && rest.rolls.get()
                {
                    emit(std::mem::take(&mut states), Place::At(index), &rest.live_before);
                    break;
                }
                states = solver.run(statement, states, Want::Nothing, &mut exits)?;
            }
            emit(states, Place::At(0), &facts.live_before);
            emit(exits.continued, Place::At(0), &facts.live_before);
            emit(exits.broke, Place::Left, &facts.live_after);
            let (returned, leak) = exits.returned.into_parts();
            to.extend(returned.map(|(value, weight)| {
                ((Place::Returned, Key([value].into_iter().collect())), weight)
            }));
            Ok(Moves { to, leak })
        });
        self.is_in_chain = was_in_chain;
        let ends = ends?;
        exits.returned.leak.absorb(&ends.leak, &W::one());
        let mut left = States::default();
        for ((place, mut key), weight) in ends.to {
            match place {
                Place::Returned => Outcomes::One(key.0.pop().unwrap_or_default())
                    .add_to(&mut exits.returned, weight)?,
                _ => left.rows.push((frame_of(&key), weight)),
            }
        }
        Ok(left)
    }

    /// The statements before which a state holds no more than at the top of the loop. Stopping
    /// there adds up the outcomes of the statements, where going on would multiply them.
    fn resting_places(
        &self,
        facts: &Facts,
        statements: &[Expr],
    ) -> Vec<Option<std::rc::Rc<Facts<'p>>>> {
        let rest = |statement| {
            Some(self.analysis.of(statement))
                .filter(|own| own.live_before.without(&facts.live_before).is_empty())
        };
        statements.iter().map(rest).collect()
    }
}
