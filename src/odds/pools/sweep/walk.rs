//! A loop over a sorted list, as part of a sweep: for each face, how many dice show it, and what
//! so many turns do. The body is solved once for each frame and item, however many dice are left.

use std::iter::repeat_n;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::automaton::{Automaton, DONE, Items, Progress, Shown};
use super::dice_in;
use super::pipeline::{Item, Order, Pipeline, Time};
use super::plan::{Left, Plan, is_spent};
use crate::odds::pools::loops::Turn;
use crate::odds::pools::views::View;
use crate::odds::question::budget::{Pace, room_for};
use crate::odds::question::faults::Solve;
use crate::odds::solver::Solver;
use crate::odds::states::{Exits, Key, States};
use crate::odds::weights::tally::{Map, Odds, Tally, credit};
use crate::odds::weights::weight::Weight;
use crate::value::ViewId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FrameId(usize);

type Frames<W> = Map<FrameId, W>;

/// What one turn does to one frame.
struct Move<W> {
    to: Frames<W>,
    broke: Frames<W>,
    returned: Odds<W>,
}

/// Where some frames have got to after some turns.
struct Run<W> {
    items: Vec<Item>,
    going: Frames<W>,
    broke: Frames<W>,
    returned: Odds<W>,
}

impl<W: Weight> Run<W> {
    fn new(going: Frames<W>) -> Self {
        Run { items: Vec::new(), going, broke: Frames::default(), returned: Odds::default() }
    }
}

/// The dice that are still to come.
#[derive(PartialEq, Eq, Hash)]
struct Rest {
    left: Left,
    progress: Progress,
}

struct Walk<'a, S, W> {
    view: Rc<View>,
    pipeline: Pipeline,
    automaton: Automaton,
    turn: Turn<'a, S, W>,
    frames: IndexSet<Key, FxBuildHasher>,
    moves: FxHashMap<(FrameId, Item), Rc<Move<W>>>,
    states: Map<Rest, Frames<W>>,
    done: Frames<W>,
}

fn add_scaled<W: Weight>(into: &mut Frames<W>, frames: &Frames<W>, scale: &W) {
    frames.iter().for_each(|(frame, weight)| credit(into, *frame, weight.times(scale)));
}

impl<'m, 'p, W: Weight> Walk<'_, Solver<'m, 'p, W>, W> {
    fn number(&mut self, states: States<W>) -> Frames<W> {
        let mut numbered = Frames::default();
        for (frame, weight) in states.rows {
            credit(&mut numbered, FrameId(self.frames.insert_full(Key(frame.into())).0), weight);
        }
        numbered
    }

    fn move_of(
        &mut self,
        solver: &mut Solver<'m, 'p, W>,
        frame: FrameId,
        item: Item,
    ) -> Solve<Rc<Move<W>>> {
        if let Some(known) = self.moves.get(&(frame, item)) {
            return Ok(known.clone());
        }
        let key = &self.frames[frame.0];
        solver.budget.spend(60 + 2 * key.cost())?;
        room_for(self.frames.len() as f64, key.cells() + 16)?;
        let value = &self.view.items[item as usize].0;
        let start = States::one(key.0.iter().chain([value]).cloned().collect());
        let (mut broke, mut exits) = (States::default(), Exits::default());
        let to = (self.turn)(solver, start, &mut broke, &mut exits)?;
        let returned = exits.returned.finish();
        let own = Rc::new(Move { to: self.number(to), broke: self.number(broke), returned });
        if self.moves.len() > 200_000 {
            self.moves.clear();
        }
        Ok(self.moves.entry((frame, item)).or_insert(own).clone())
    }

    fn take_turn(
        &mut self,
        solver: &mut Solver<'m, 'p, W>,
        run: &mut Run<W>,
        item: Item,
    ) -> Solve<()> {
        let mut returned = None;
        for (frame, weight) in std::mem::take(&mut run.going) {
            let own = self.move_of(solver, frame, item)?;
            solver.budget.spend((2 + 2 * own.to.len() + own.broke.len()) * weight.cost())?;
            add_scaled(&mut run.going, &own.to, &weight);
            add_scaled(&mut run.broke, &own.broke, &weight);
            if !own.returned.outcomes.is_empty() || !own.returned.leak.gone.is_zero() {
                returned.get_or_insert_with(Tally::default).add_all(&own.returned, &weight)?;
            }
        }
        if let Some(mut returned) = returned {
            returned.add_all(&run.returned, &W::one())?;
            run.returned = returned.finish();
        }
        run.items.push(item);
        Ok(())
    }

    /// The items of a move, and those that follow it at once if it leaves no dice.
    fn items_of(&mut self, mut items: Items, rest: &mut Rest) -> Vec<Item> {
        if is_spent(&rest.left) {
            items.extend_from_slice(self.automaton.finish(&self.pipeline, rest.progress));
            rest.progress = DONE;
        }
        items.into_iter().flat_map(|(item, copies)| repeat_n(item, copies as usize)).collect()
    }

    /// Takes frames through some turns, going on from `run` if that began with the same ones.
    fn arrive(
        &mut self,
        solver: &mut Solver<'m, 'p, W>,
        (starts, run): (&Frames<W>, &mut Run<W>),
        (items, mut rest): (Items, Rest),
        chance: &W,
        exits: &mut Exits<W>,
    ) -> Solve<()> {
        let items = self.items_of(items, &mut rest);
        if !items.starts_with(&run.items) {
            *run = Run::new(starts.clone());
        }
        for &item in &items[run.items.len()..] {
            self.take_turn(solver, run, item)?;
        }
        solver.budget.spend(8 + (run.going.len() + run.broke.len()) * 2 * chance.cost())?;
        exits.returned.add_all(&run.returned, chance)?;
        add_scaled(&mut self.done, &run.broke, chance);
        if rest.progress == DONE {
            add_scaled(&mut self.done, &run.going, chance);
        } else if !run.going.is_empty() {
            add_scaled(self.states.entry(rest).or_default(), &run.going, chance);
        }
        room_for(self.states.len() as f64 * (4.0 + run.going.len() as f64 / 2.0), 4)
    }

    fn run(
        &mut self,
        solver: &mut Solver<'m, 'p, W>,
        starts: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<()> {
        let mut plan = Plan::new(&solver.pools, &mut self.pipeline, &[self.automaton.root]);
        room_for(plan.count_starts(&solver.pools), 24)?;
        let starts = self.number(starts);
        let mut run = Run::new(starts.clone());
        for (left, chance) in plan.starts(&solver.pools) {
            let dice = |lane| dice_in(&plan, &left, lane);
            let start = self.automaton.start(&self.pipeline, &solver.pools.views, &dice);
            let rest = Rest { left, progress: start.to };
            self.arrive(solver, (&starts, &mut run), (start.items, rest), &chance, exits)?;
        }
        let (mut pace, steps) = (Pace::new(&solver.budget, starts.len()), plan.steps.len());
        for (step, time) in plan.steps.iter_mut().zip(1 as Time..) {
            self.automaton.begin_step();
            for (Rest { left, progress }, frames) in std::mem::take(&mut self.states) {
                let (chances, mut run) = (step.split(&left, false), Run::new(frames.clone()));
                let (hand, face) = (&plan.hands[step.hand], step.face);
                let most = self.automaton.most_heeded(&self.pipeline, progress, hand, face);
                for (count, chance) in (0..).zip(chances.iter()).filter(|(_, it)| !it.is_zero()) {
                    let shown = Shown { hand, face, count: count.min(most) };
                    let moved = self.automaton.step(&self.pipeline, progress, time, shown);
                    let mut rest = Rest { left: left.clone(), progress: moved.to };
                    step.take(&mut rest.left, count);
                    let next = (moved.items.clone(), rest);
                    self.arrive(solver, (&frames, &mut run), next, chance, exits)?;
                }
                solver.budget.spend(std::mem::take(&mut self.automaton.work))?;
            }
            let count = self.states.values().map(Map::len).sum();
            room_for(count as f64, 4)?;
            pace.note(&solver.budget, count, (steps - time as usize) as f64 / 2.0)?;
        }
        Ok(())
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// Runs a loop over an ordered view of dice that nothing else reads.
    pub(in crate::odds::pools) fn walk_by_face(
        &mut self,
        view: ViewId,
        states: States<W>,
        exits: &mut Exits<W>,
        turn: Turn<Self, W>,
    ) -> Solve<States<W>> {
        let mut pipeline = Pipeline::default();
        let automaton = Automaton::new(&mut pipeline, &self.pools.views, view, Order::FromFront);
        let (view, (frames, moves, waiting, done)) =
            (self.pools.views[view].clone(), <_>::default());
        let mut walk =
            Walk { view, pipeline, automaton, turn, frames, moves, states: waiting, done };
        let was_in_chain = std::mem::replace(&mut self.is_in_chain, true);
        let result = walk.run(self, states, exits);
        self.is_in_chain = was_in_chain;
        result?;
        let row = |(frame, weight): (FrameId, W)| (walk.frames[frame.0].0.to_vec(), weight);
        Ok(States::of(walk.done.into_iter().map(row).collect()))
    }
}
