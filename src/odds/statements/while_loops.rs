//! `while`: turn by turn as long as a counter keeps the states from recurring, and otherwise as a
//! Markov chain.

use std::cmp::Ordering;

use crate::odds::analysis::facts::Facts;
use crate::odds::explorer::loops::SHORT_LOOP;
use crate::odds::question::budget::{Pace, room_for, threshold};
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::Solver;
use crate::odds::statements::effects::is_amount;
use crate::odds::statements::recurring::Recurrence;
use crate::odds::states::{Exits, States};
use crate::odds::weights::dense::whole;
use crate::odds::weights::weight::Weight;
use crate::program::{Expr, Slot};
use crate::value::Value;

/// The turn at which a loop that is only counting its turns is checked for having an end.
const SUSPICIOUS_TURN: usize = 500;
/// The turn at which its states are first checked for recurring, if there are this many.
const FIRST_LOOK: usize = 2 * threshold(4);
const FEWEST_RECURRING: usize = threshold(4);

struct Loop<'a, 'p> {
    /// The condition and the body.
    parts: &'p [Expr; 2],
    facts: &'a Facts,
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
        parts: &'p [Expr; 2],
        facts: &Facts,
        mut states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let (each, body) = (Loop { parts, facts }, &parts[1]);
        let mut left = States::default();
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
        let mut turns: usize = 0;
        let mut pace = Pace::new(&self.budget, states.len());
        let mut recurrence = Recurrence::new(Vec::new());
        while !counters.is_empty() {
            if states.mass().to_f64() < negligible {
                let allowance =
                    (self.budget.spent - spent).max(200_000) * if W::EXACT { 20 } else { 1 };
                self.run_out(&each, states, allowance, &mut left, exits)?;
                return Ok(left);
            }
            if counters.iter().all(|counter| facts.adds.has(counter.slot)) {
                let unread = self.unread_sums(facts, &states);
                counters.retain(|counter| unread.iter().all(|(slot, _)| *slot != counter.slot));
                if counters.is_empty() {
                    break;
                }
                if turns == SUSPICIOUS_TURN {
                    self.look_for_an_end(&each, &states)?;
                }
                // Whether the states recur is looked at now and then, for three turns running.
                if turns >= FIRST_LOOK && states.len() >= FEWEST_RECURRING && !recurrence.has_failed
                {
                    let (slots, since) = (
                        Vec::from_iter(counters.iter().map(|it| it.slot)),
                        turns - (1 << turns.ilog2()),
                    );
                    if since == 0 || !recurrence.is_for(&slots) {
                        recurrence = Recurrence::new(slots);
                    }
                    if (since < 3 || turns == SUSPICIOUS_TURN) && recurrence.meet(&states) {
                        let is_enough = |taken, mass| {
                            mass < negligible || taken > 0 && turns + taken == SUSPICIOUS_TURN
                        };
                        let turn = |solver: &mut Self,
                                    states,
                                    left: &mut States<W>,
                                    exits: &mut Exits<W>| {
                            solver.while_turn(&each, states, left, exits)
                        };
                        let taken;
                        (states, taken) = self.run_recurring(
                            (&mut recurrence, &turn),
                            states,
                            &is_enough,
                            &mut left,
                            exits,
                        )?;
                        if taken > 0 {
                            self.routines.long_loops.insert(body);
                            counters.retain_mut(|counter| counter.tick(&states));
                            (turns, pace) = (turns + taken, Pace::new(&self.budget, states.len()));
                            continue;
                        }
                    }
                }
            }
            if turns == SHORT_LOOP {
                self.routines.long_loops.insert(body);
            }
            states = self.while_turn(&each, states, &mut left, exits)?;
            counters.retain_mut(|counter| counter.tick(&states));
            turns += 1;
            room_for(turns as f64, 1)?;
            pace.note(&self.budget, states.len(), turns as f64)?;
        }
        if !states.is_empty() {
            let unread = self.unread_sums(facts, &states);
            left.append(self.run_chain(&each, unread, states, exits)?)?;
        }
        Ok(left)
    }

    fn while_turn(
        &mut self,
        each: &Loop<'_, 'p>,
        states: States<W>,
        left: &mut States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let (yes, mut no) = self.test(&each.parts[0], states, exits)?;
        no.edit(|frame| each.facts.dead.iter().for_each(|&slot| frame[slot] = Value::None));
        left.append(no)?;
        self.turn(&each.parts[1], yes, left, exits)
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
        let (states, sums) = (States::of(states.rows.clone()), each.facts.adds.list());
        self.explore_loop((each.parts, each.facts), &sums, states, &mut Exits::default()).map(drop)
    }

    /// The sums that are live after a loop may still never be read, as when they go into a record
    /// of which one other field is asked for. So each is left unread until that proves wrong.
    fn unread_sums(&mut self, facts: &Facts, states: &States<W>) -> Vec<(Slot, Value)> {
        let is_number = |&slot: &Slot| states.rows.iter().all(|(frame, _)| is_amount(&frame[slot]));
        let sums = facts.adds.and(&facts.live_after).list().into_iter().filter(is_number);
        sums.filter_map(|slot| Some((slot, self.pools.unread(facts.id, slot)?))).collect()
    }

    fn run_chain(
        &mut self,
        each: &Loop<'_, 'p>,
        unread: Vec<(Slot, Value)>,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let sums: Vec<Slot> = unread.iter().map(|(slot, _)| *slot).collect();
        let mut left = self.explore_loop((each.parts, each.facts), &sums, states, exits)?;
        unread.iter().for_each(|(_, value)| self.pools.note_nesting(std::slice::from_ref(value)));
        left.edit(|frame| unread.iter().for_each(|(slot, value)| frame[*slot] = value.clone()));
        Ok(left)
    }
}
