//! A loop over a sorted pool, face by face: for each face, how many dice show it, and what so many
//! turns do. The body is solved once for each frame and face, however many dice are left.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::odds::pools::pool_loops::Turn;
use crate::odds::pools::{Rest, SortedPool};
use crate::odds::question::budget::{Pace, room_for};
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::Solver;
use crate::odds::states::{Exits, Key, States};
use crate::odds::weights::tally::{Map, Odds, credit};
use crate::odds::weights::weight::Weight;
use crate::value::Value;

/// What one turn does to one frame. Frames go by their numbers.
struct Move<W> {
    to: Vec<(usize, W)>,
    left: Vec<(usize, W)>,
    returned: Odds<W>,
}

impl<W: Weight> Move<W> {
    fn only_keeps(&self, frame: usize) -> bool {
        matches!(self.to[..], [(to, _)] if to == frame)
            && self.left.is_empty()
            && self.returned.outcomes.is_empty()
            && self.returned.leak.gone.is_zero()
    }
}

struct Walk<'a, S, W> {
    pool: &'a SortedPool<W>,
    turn: Turn<'a, S, W>,
    frames: IndexSet<Key, FxBuildHasher>,
    /// The place of the present face in the pool's order.
    position: usize,
    /// The moves for the present face.
    moves: FxHashMap<usize, Rc<Move<W>>>,
    /// For frames that some face left alone: the next face that does not, if there is one.
    stirred_at: FxHashMap<usize, Option<usize>>,
    done: Map<usize, W>,
}

impl<'m, 'p, W: Weight> Walk<'_, Solver<'m, 'p, W>, W> {
    fn number(&mut self, states: States<W>) -> Vec<(usize, W)> {
        let mut numbered = Map::default();
        for (frame, weight) in states.rows {
            credit(&mut numbered, self.frames.insert_full(Key(frame.into())).0, weight);
        }
        numbered.into_iter().collect()
    }

    fn work_out(
        &mut self,
        solver: &mut Solver<'m, 'p, W>,
        frame: usize,
        item: &Value,
    ) -> Solve<Move<W>> {
        let key = &self.frames[frame];
        solver.budget.spend(40 + 2 * key.cost())?;
        room_for(self.frames.len() as f64, key.cells() + 16)?;
        let start = States::one(key.0.iter().chain([item]).cloned().collect());
        let (mut left, mut exits) = (States::default(), Exits::default());
        let to = (self.turn)(solver, start, &mut left, &mut exits)?;
        Ok(Move { to: self.number(to), left: self.number(left), returned: exits.returned.finish() })
    }

    /// What the present face does to a frame. `None` if neither it nor any later face does anything.
    fn move_of(
        &mut self,
        solver: &mut Solver<'m, 'p, W>,
        frame: usize,
        item: &Value,
    ) -> Solve<Option<Rc<Move<W>>>> {
        if let Some(known) = self.moves.get(&frame) {
            return Ok(Some(known.clone()));
        }
        let mut stirred_at = self.stirred_at.get(&frame).copied().unwrap_or(Some(0));
        if stirred_at.is_none() {
            return Ok(None);
        }
        let own = self.work_out(solver, frame, item)?;
        if own.only_keeps(frame) && stirred_at <= Some(self.position) {
            stirred_at = self.next_to_stir(solver, frame)?;
            self.stirred_at.insert(frame, stirred_at);
        }
        Ok(stirred_at.map(|_| self.moves.entry(frame).or_insert(Rc::new(own)).clone()))
    }

    fn next_to_stir(
        &mut self,
        solver: &mut Solver<'m, 'p, W>,
        frame: usize,
    ) -> Solve<Option<usize>> {
        let pool = self.pool;
        for position in self.position + 1..pool.faces() {
            let Some(item) = pool.item(position) else { continue };
            match self.work_out(solver, frame, item) {
                Ok(own) if own.only_keeps(frame) => {}
                // No dice may lead this frame to that face, so a fault is not one yet.
                Err(Halt::Fault(fault)) if fault.has_a_path() => return Ok(Some(position)),
                other => return other.map(|_| Some(position)),
            }
        }
        Ok(None)
    }

    /// Gives some frames one more die of the present face, which there is with the chance `reach`.
    fn advance(
        &mut self,
        solver: &mut Solver<'m, 'p, W>,
        frames: &mut Vec<(usize, W)>,
        reach: &W,
        exits: &mut Exits<W>,
    ) -> Solve<()> {
        let Some(item) = self.pool.item(self.position) else { return Ok(()) };
        let count = frames.len();
        for index in 0..count {
            let (frame, weight) = frames[index].clone();
            let Some(own) = self.move_of(solver, frame, item)? else {
                credit(&mut self.done, frame, weight.times(reach));
                continue;
            };
            solver.budget.spend((1 + own.to.len() + own.left.len()) * weight.cost())?;
            frames.extend(own.to.iter().map(|(to, chance)| (*to, weight.times(chance))));
            let reached = weight.times(reach);
            own.left.iter().for_each(|(to, own)| credit(&mut self.done, *to, reached.times(own)));
            exits.returned.add_all(&own.returned, &reached)?;
        }
        frames.drain(..count);
        frames.sort_by_key(|(frame, _)| *frame);
        frames.dedup_by(|later, first| {
            let is_same = later.0 == first.0;
            if is_same {
                first.1.add(&later.1);
            }
            is_same
        });
        Ok(())
    }

    /// Decides how many dice of one kind show the present face.
    fn place(
        &mut self,
        solver: &mut Solver<'m, 'p, W>,
        states: Map<Rest, Map<usize, W>>,
        kind: usize,
        exits: &mut Exits<W>,
    ) -> Solve<Map<Rest, Map<usize, W>>> {
        let mut next = Map::<Rest, Map<usize, W>>::default();
        for (mut rest, frames) in states {
            let chances = self.pool.split(self.position, kind, &rest);
            let mut at_least = chances.clone();
            for shown in (1..chances.len()).rev() {
                let more = at_least[shown].clone();
                at_least[shown - 1].add(&more);
            }
            solver.budget.spend(chances.len() * 4 * at_least[0].cost())?;
            let mut frames: Vec<(usize, W)> = frames.into_iter().collect();
            for (shown, (chance, reach)) in chances.iter().zip(&at_least).enumerate() {
                if reach.is_zero() || frames.is_empty() {
                    break;
                }
                if shown > 0 && rest.take(kind) {
                    self.advance(solver, &mut frames, reach, exits)?;
                }
                let (into, chance) = match rest.is_over() {
                    true => (&mut self.done, reach),
                    false if chance.is_zero() || frames.is_empty() => continue,
                    false => (next.entry(rest.clone()).or_default(), chance),
                };
                solver.budget.spend(4 + frames.len() * 2 * chance.cost())?;
                frames
                    .iter()
                    .for_each(|(frame, weight)| credit(into, *frame, weight.times(chance)));
                if rest.is_over() {
                    break;
                }
            }
            let widest = next.last().map_or(0, |(_, frames)| frames.len());
            room_for(next.len() as f64 * widest as f64 / 2.0, 4)?;
        }
        Ok(next)
    }

    fn run(
        &mut self,
        solver: &mut Solver<'m, 'p, W>,
        starts: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<()> {
        let (starts, mut states) = (self.number(starts), Map::<Rest, Map<usize, W>>::default());
        for (rest, chance) in self.pool.starts() {
            solver.budget.spend(starts.len() * 2)?;
            let into =
                if rest.is_over() { &mut self.done } else { states.entry(rest).or_default() };
            starts.iter().for_each(|(frame, weight)| credit(into, *frame, weight.times(chance)));
        }
        let mut pace = Pace::new(&solver.budget, starts.len());
        for position in 0..self.pool.faces() {
            (self.position, self.moves) = (position, FxHashMap::default());
            for kind in self.pool.kinds_with(position) {
                states = self.place(solver, states, kind, exits)?;
            }
            let count = states.values().map(Map::len).sum();
            room_for(count as f64, 4)?;
            pace.note(&solver.budget, count, (self.pool.faces() - position - 1) as f64 / 2.0)?;
        }
        Ok(())
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    pub(crate) fn run_by_face(
        &mut self,
        pool: &SortedPool<W>,
        states: States<W>,
        exits: &mut Exits<W>,
        turn: Turn<Self, W>,
    ) -> Solve<States<W>> {
        let (frames, moves, stirred_at, done) = Default::default();
        let mut walk = Walk { pool, turn, frames, position: 0, moves, stirred_at, done };
        let was_in_chain = std::mem::replace(&mut self.is_in_chain, true);
        let result = walk.run(self, states, exits);
        self.is_in_chain = was_in_chain;
        result?;
        let row = |(frame, weight): (usize, W)| (walk.frames[frame].0.to_vec(), weight);
        Ok(States::of(walk.done.into_iter().map(row).collect()))
    }
}
