//! The turns of a loop whose states come round again and again, apart from a count of the turns.
//!
//! Such a loop is no Markov chain while the count is part of the state. But a turn does the same
//! whatever the count is, so it is solved once for each state, and after that only weights move.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::odds::question::budget::{Pace, room_for};
use crate::odds::question::faults::Solve;
use crate::odds::solver::Solver;
use crate::odds::states::{Exits, Frame, Key, States};
use crate::odds::weights::dense::whole;
use crate::odds::weights::tally::Odds;
use crate::odds::weights::weight::Weight;
use crate::program::Slot;
use crate::value::Value;

/// Counts and their steps stay below this, so that no sum of them can overflow.
const LARGEST_STEP: i64 = 1 << 32;

/// One turn. It gives the states that go on, and adds those that leave the loop to the others.
type Turn<'a, S, W> =
    &'a dyn Fn(&mut S, States<W>, &mut States<W>, &mut Exits<W>) -> Solve<States<W>>;

/// What a turn does to a frame whose counts are 0.
struct Move<W> {
    to: Vec<(usize, W)>,
    left: Vec<(Frame, W)>,
    returned: Odds<W>,
}

pub(super) struct Recurrence<W> {
    /// The slots that count the turns. The loop only adds to them.
    counters: Vec<Slot>,
    /// The frames met so far, with their counts at 0.
    frames: IndexSet<Key, FxBuildHasher>,
    moves: Vec<Option<Move<W>>>,
    /// What each turn adds to the counts.
    steps: Option<Vec<i64>>,
    /// Some turn adds other amounts, so this is of no further use.
    pub has_failed: bool,
}

impl<W: Weight> Recurrence<W> {
    pub fn new(counters: Vec<Slot>) -> Self {
        let (frames, moves, steps, has_failed) = Default::default();
        Recurrence { counters, frames, moves, steps, has_failed }
    }

    pub fn is_for(&self, counters: &[Slot]) -> bool {
        self.counters == counters
    }

    /// Takes note of some states, and tells whether nearly all of them had been met before.
    pub fn meet(&mut self, states: &States<W>) -> bool {
        let before = self.frames.len();
        for (frame, _) in &states.rows {
            self.number(frame);
        }
        (self.frames.len() - before) * 10 <= states.len()
    }

    fn number(&mut self, frame: &[Value]) -> usize {
        let mut key = Key(frame.into());
        self.counters.iter().for_each(|&slot| key.0[slot] = Value::Int(0));
        self.frames.insert_full(key).0
    }

    fn counts_in(&self, frame: &[Value]) -> Option<Vec<i64>> {
        let count = |&slot: &Slot| whole(&frame[slot]).filter(|n| n.abs() < LARGEST_STEP);
        self.counters.iter().map(count).collect()
    }

    fn with_counts_added(&self, frame: &[Value], counts: &[i64]) -> Frame {
        let mut frame = frame.to_vec();
        for (&slot, count) in self.counters.iter().zip(counts) {
            if let Value::Int(own) = &mut frame[slot] {
                *own += count;
            }
        }
        frame
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// Takes states that all have the same counts through turns, until `is_enough` holds for the
    /// number of turns taken and the weight still in the loop. Gives that number too.
    pub(super) fn run_recurring(
        &mut self,
        (known, turn): (&mut Recurrence<W>, Turn<Self, W>),
        states: States<W>,
        is_enough: &dyn Fn(usize, f64) -> bool,
        left: &mut States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<(States<W>, usize)> {
        let Some(mut counts) = states.rows.first().and_then(|(frame, _)| known.counts_in(frame))
        else {
            known.has_failed = true;
            return Ok((states, 0));
        };
        let mut present: Vec<(usize, W)> =
            states.rows.into_iter().map(|(frame, weight)| (known.number(&frame), weight)).collect();
        let (mut turns, mut pace) = (0, Pace::new(&self.budget, present.len()));
        while !present.is_empty() && !is_enough(turns, present.iter().map(|it| it.1.to_f64()).sum())
        {
            for &(frame, _) in &present {
                if known.moves.get(frame).is_none_or(Option::is_none) {
                    self.work_out_move(known, frame, turn)?;
                }
            }
            if known.has_failed {
                break;
            }
            let (mut next, mut work) = (vec![W::zero(); known.frames.len()], known.frames.len());
            for (frame, weight) in &present {
                let Some(own) = &known.moves[*frame] else { continue };
                own.to.iter().for_each(|(to, chance)| next[*to].add(&weight.times(chance)));
                for (frame, chance) in &own.left {
                    left.push(known.with_counts_added(frame, &counts), weight.times(chance))?;
                }
                if !own.returned.outcomes.is_empty() || !own.returned.leak.gone.is_zero() {
                    exits.returned.add_all(&own.returned, weight)?;
                }
                let adding = own.to.len() * weight.cost();
                work += 20 * own.left.len() + if W::EXACT { 4 * adding } else { adding / 4 };
            }
            present =
                next.into_iter().enumerate().filter(|(_, weight)| !weight.is_zero()).collect();
            counts
                .iter_mut()
                .zip(known.steps.iter().flatten())
                .for_each(|(count, step)| *count += step);
            turns += 1;
            self.budget.spend(work + 10)?;
            room_for(turns as f64, 1)?;
            pace.note(&self.budget, present.len(), turns as f64)?;
        }
        let row = |(frame, weight): (usize, W)| {
            (known.with_counts_added(&known.frames[frame].0, &counts), weight)
        };
        Ok((States::of(present.into_iter().map(row).collect()), turns))
    }

    fn work_out_move(
        &mut self,
        known: &mut Recurrence<W>,
        frame: usize,
        turn: Turn<Self, W>,
    ) -> Solve<()> {
        let key = &known.frames[frame];
        room_for(known.frames.len() as f64, key.cells() + 30)?;
        let (start, mut left, mut exits) =
            (States::one(key.0.to_vec()), States::default(), Exits::default());
        let was_in_chain = std::mem::replace(&mut self.is_in_chain, true);
        let going = turn(self, start, &mut left, &mut exits);
        self.is_in_chain = was_in_chain;
        let mut to = Vec::new();
        for (frame, weight) in going?.rows {
            let steps = known.counts_in(&frame);
            known.has_failed |= steps.is_none() || known.steps.is_some() && known.steps != steps;
            known.steps = known.steps.take().or(steps);
            to.push((known.number(&frame), weight));
        }
        known.has_failed |= left.rows.iter().any(|(frame, _)| known.counts_in(frame).is_none());
        self.budget.spend(30 + 20 * to.len())?;
        known.moves.resize_with(known.frames.len(), || None);
        known.moves[frame] = Some(Move { to, left: left.rows, returned: exits.returned.finish() });
        Ok(())
    }
}
