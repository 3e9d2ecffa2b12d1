//! Remembers what a statement does, by the values that it reads.
//!
//! A local that the statement only adds to is not among those. The statement is solved with that
//! local at 0, and what it ends as is the amount to add.

use std::rc::Rc;

use crate::odds::expressions::values::only_inputs;
use crate::odds::question::budget::threshold;
use crate::odds::question::faults::Solve;
use crate::odds::solver::{Ending, Exit, Solver};
use crate::odds::statements::{Statement, Want};
use crate::odds::states::{Exits, Frame, Key, States};
use crate::odds::weights::dense::{Dense, whole};
use crate::odds::weights::tally::{Map, Odds, credit};
use crate::odds::weights::weight::Weight;
use crate::program::Slot;
use crate::syntax::ast::BinaryOp;
use crate::value::{Lazy, Value};

/// From this many pairs of a state and a move, they are added as arrays.
const DENSE_PAIRS: usize = threshold(200);

pub(crate) struct Effect<W> {
    /// An output that is `Unset` is left as it was. The value is there only if it is wanted.
    moves: Vec<(Ending, W)>,
    returned: Odds<W>,
}

/// Takes states through a statement.
type Run<'a, S, W> = &'a dyn Fn(&mut S, States<W>, &mut Exits<W>) -> Solve<States<W>>;

/// What is added to one sum, for each kind of move otherwise.
type Amounts<W> = Vec<(Ending, Dense<W>)>;

/// Approximate numbers are left out, since their sums depend on the order. So are huge ones: an
/// amount that is added and taken away again could make them overflow in between.
pub(crate) fn is_amount(value: &Value) -> bool {
    match value {
        Value::Int(n) => n.unsigned_abs() < 1 << 53,
        Value::Ratio(ratio) => ratio.to_f64().abs() < (1u64 << 53) as f64,
        _ => false,
    }
}

/// Whether a sum has ended as something that nothing reads.
fn is_unwanted(value: &Value) -> bool {
    value.is_none() || matches!(value, Value::Lazy(lazy) if matches!(**lazy, Lazy::Unread { .. }))
}

impl<'p, W: Weight> Solver<'_, 'p, W> {
    pub(crate) fn run_remembered(
        &mut self,
        statement: Statement<'_, 'p>,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        self.by_effect(statement, states, exits, &|solver, states, exits| {
            solver.run_directly(statement, states, exits)
        })
    }

    /// Gives what `run` would, from remembered effects wherever those save work.
    pub(crate) fn by_effect(
        &mut self,
        statement: Statement<'_, 'p>,
        states: States<W>,
        exits: &mut Exits<W>,
        run: Run<Self, W>,
    ) -> Solve<States<W>> {
        let (facts, count) = (statement.facts, states.len());
        let Some(length) = states.rows.first().map(|(frame, _)| frame.len()) else {
            return Ok(states);
        };
        // A reading of a held list changes its other copies too, which an effect would leave out.
        let holds_lists = self.pools.are_held_in(&facts.inputs, &states)
            || statement.operands > 0 && self.pools.are_held_in(&[length - 1], &states);
        if holds_lists || count == 1 && !facts.is_worth_remembering() {
            return run(self, states, exits);
        }
        let is_sum = |&slot: &Slot| {
            facts.adds.has(slot) && states.rows.iter().all(|(frame, _)| is_amount(&frame[slot]))
        };
        let (sums, mut read): (Vec<Slot>, Vec<Slot>) =
            facts.inputs.iter().partition(|slot| is_sum(slot));
        read.extend(length - statement.operands..length);
        // The states that enter a loop together soon meet, which they cannot if solved apart.
        let kinds = if count == 1 { 1 } else { states.groups(&read).1 };
        let pays = if facts.usage.loops {
            kinds == 1 || kinds * 8 <= count
        } else {
            kinds * 2 <= count || facts.is_worth_remembering()
        };
        if !pays {
            return run(self, states, exits);
        }
        let mut done = States::default();
        for alike in if kinds == 1 { vec![states] } else { states.split(&read) } {
            let effect = self.effect(statement, &alike.rows[0].0, &sums, run)?;
            let adds_amounts = |((_, values), _): &(Ending, W)| {
                facts.outputs.iter().zip(&values.0).all(|(slot, value)| {
                    !sums.contains(slot) || is_amount(value) || is_unwanted(value)
                })
            };
            let values = effect.moves.iter().flat_map(|((_, values), _)| &values.0);
            if effect.moves.iter().all(adds_amounts) && !self.pools.any_is_held(values) {
                self.apply_effect(statement, &effect, &sums, alike, exits, &mut done)?;
            } else {
                done.append(run(self, alike, exits)?)?;
            }
        }
        Ok(done)
    }

    fn effect(
        &mut self,
        Statement { facts, operands, want, .. }: Statement<'_, 'p>,
        frame: &Frame,
        sums: &[Slot],
        run: Run<Self, W>,
    ) -> Solve<Rc<Effect<W>>> {
        let length = frame.len() - operands;
        let input =
            |slot: &Slot| if sums.contains(slot) { Value::Int(0) } else { frame[*slot].clone() };
        let key =
            Key(facts.inputs.iter().map(input).chain(frame[length..].iter().cloned()).collect());
        let question = (self.question(facts, key)?, want);
        let known = self.memo.effects.get(&question);
        facts.note_lookup(known.is_some());
        if let Some(known) = known {
            return Ok(known.clone());
        }
        let mut start = only_inputs(facts, &frame[..length]);
        facts.outputs.iter().for_each(|&slot| start[slot] = Value::Unset);
        facts.inputs.iter().for_each(|slot| start[*slot] = input(slot));
        start.extend_from_slice(&frame[length..]);

        let mut exits = Exits::default();
        let done = run(self, States::one(start), &mut exits)?;
        let mut moves = Map::default();
        let (broke, continued) =
            (std::mem::take(&mut exits.broke), std::mem::take(&mut exits.continued));
        for (exit, states) in
            [(Exit::Normal, done), (Exit::Break, broke), (Exit::Continue, continued)]
        {
            // What is remembered may be used again in a Markov chain.
            let states = self.reveal_all(&facts.outputs, states, &mut exits)?;
            for (mut frame, weight) in states.rows {
                let mut values = Key::of(&frame, &facts.outputs);
                values
                    .0
                    .extend(frame.pop().filter(|_| exit == Exit::Normal && want == Want::Value));
                credit(&mut moves, (exit, values), weight);
            }
        }
        let effect = Rc::new(Effect {
            moves: moves.into_iter().collect(),
            returned: exits.returned.finish(),
        });
        if effect.returned.leak.pending == 0.0 && facts.is_worth_remembering() {
            let each = effect
                .moves
                .last()
                .map_or(0, |((_, values), weight)| values.cells() + weight.cost());
            self.memo.reserve(
                question.0.2.cells() + effect.moves.len() * each + effect.returned.cells(),
            );
            self.memo.effects.insert(question, effect.clone());
        }
        Ok(effect)
    }

    fn apply_effect(
        &mut self,
        statement: Statement,
        effect: &Effect<W>,
        sums: &[Slot],
        mut states: States<W>,
        exits: &mut Exits<W>,
        done: &mut States<W>,
    ) -> Solve<()> {
        let outputs = &statement.facts.outputs;
        if !effect.returned.outcomes.is_empty() || !effect.returned.leak.gone.is_zero() {
            exits.returned.add_all(&effect.returned, &states.mass())?;
        }
        states.edit(|frame| frame.truncate(frame.len() - statement.operands));
        if states.len() > 2
            && states.len() * effect.moves.len() >= DENSE_PAIRS
            && let Some((slot, amounts)) = amounts(effect, outputs, sums)
        {
            let others: Vec<Slot> =
                states.varying().into_iter().filter(|&other| other != slot).collect();
            for alike in std::mem::take(&mut states).split(&others) {
                let numbers = alike
                    .rows
                    .iter()
                    .filter_map(|(frame, weight)| Some((whole(&frame[slot])?, weight)));
                let Some(totals) =
                    Dense::of(numbers.clone()).filter(|_| numbers.count() == alike.len())
                else {
                    states.rows.extend(alike.rows);
                    continue;
                };
                for ((exit, values), amount) in &amounts {
                    let moved = self.moved(&alike.rows[0].0, outputs, sums, values)?;
                    let totals = totals.plus(amount, &mut self.budget)?;
                    self.budget.spend(totals.len() * 20)?;
                    for (total, weight) in totals.into_values() {
                        let mut frame = moved.clone();
                        frame[slot] = total;
                        exits.by(*exit, done).push(frame, weight)?;
                    }
                }
            }
        }
        self.budget.expect(states.len() as f64 * effect.moves.len() as f64 * 20.0)?;
        done.rows.reserve((states.len() * effect.moves.len()).min(1000));
        for (frame, weight) in &states.rows {
            self.budget.spend(effect.moves.len() * (20 + weight.cost()))?;
            for ((exit, values), own) in &effect.moves {
                exits
                    .by(*exit, done)
                    .push(self.moved(frame, outputs, sums, values)?, weight.times(own))?;
            }
        }
        Ok(())
    }

    fn moved(
        &mut self,
        frame: &Frame,
        outputs: &[Slot],
        sums: &[Slot],
        values: &Key,
    ) -> Solve<Frame> {
        let mut frame = frame.clone();
        for (&slot, value) in outputs.iter().zip(&values.0) {
            frame[slot] = match (&frame[slot], value) {
                (_, Value::Unset) => continue,
                _ if !sums.contains(&slot) || is_unwanted(value) => value.clone(),
                (Value::Int(a), Value::Int(b)) if a.checked_add(*b).is_some() => Value::Int(a + b),
                (old, _) => self.machine.binary(BinaryOp::Add, old.clone(), value.clone())?,
            };
        }
        frame.extend(values.0.get(outputs.len()).cloned());
        Ok(frame)
    }
}

/// The sum that varies most between the moves, and its amounts.
fn amounts<W: Weight>(
    effect: &Effect<W>,
    outputs: &[Slot],
    sums: &[Slot],
) -> Option<(Slot, Amounts<W>)> {
    let grouped = |place: usize| -> Option<Amounts<W>> {
        let mut groups = Map::<Ending, Vec<(i64, &W)>>::default();
        for (ending, weight) in &effect.moves {
            let mut rest = ending.clone();
            let amount = whole(&std::mem::replace(&mut rest.1.0[place], Value::Unset))?;
            groups.entry(rest).or_default().push((amount, weight));
        }
        groups
            .into_iter()
            .map(|(rest, amounts)| Some((rest, Dense::of(amounts.into_iter())?)))
            .collect()
    };
    let places = outputs.iter().enumerate().filter(|(_, slot)| sums.contains(slot));
    places
        .filter_map(|(place, &slot)| Some((slot, grouped(place)?)))
        .min_by_key(|(_, groups)| groups.len())
}
