//! The sweep: for each face in turn, how many of the dice that are left show it.
//!
//! It gives the joint odds of any readings of any pools and decks, without listing their rolls.

mod automaton;
mod folds;
mod pipeline;
mod plan;
mod walk;

use smallvec::SmallVec;

use self::automaton::{Automaton, DONE, END, Progress, Shown};
pub(crate) use self::folds::Fold;
use self::folds::Folder;
use self::pipeline::{FeedId, Pipeline, Time};
use self::plan::{Left, Owed, Plan, is_spent};
use super::readings::Reading;
use super::views::Lane;
use crate::eval::Machine;
use crate::odds::question::budget::{Pace, crowding, room_for};
use crate::odds::question::faults::Solve;
use crate::odds::solver::Solver;
use crate::odds::states::Key;
use crate::odds::weights::dense::Dense;
use crate::odds::weights::tally::{Leak, Map};
use crate::odds::weights::weight::Weight;
use crate::value::Value;

/// The joint odds of some readings. Each row has their answers, in order.
pub(super) struct Joint<W> {
    pub rows: Vec<(Key, W)>,
    pub leak: Leak<W>,
}

struct Reader {
    automaton: Automaton,
    folder: Folder,
    /// The only result that it may end with.
    pinned: Option<i64>,
}

/// How far one reading has got.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Partial {
    progress: Progress,
    so_far: i64,
}

type Partials = SmallVec<[Partial; 3]>;

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    left: Left,
    partials: Partials,
}

struct Sweep<W> {
    pipeline: Pipeline,
    readers: Vec<Reader>,
    /// The reader whose sum is kept as an array beside each state, and not in it.
    summed: Option<usize>,
    is_pinned: bool,
    states: Map<State, Dense<W>>,
    finished: Map<Partials, Dense<W>>,
    owed: Owed<W>,
}

/// The number of dice in a mixed lane, at the start of a sweep.
fn dice_in<W>(plan: &Plan<W>, left: &Left, lane: Lane) -> u32 {
    plan.hands.iter().zip(left).filter(|(hand, _)| hand.lane == lane).map(|(_, dice)| dice).sum()
}

impl<W: Weight> Solver<'_, '_, W> {
    /// The first readings may be `pinned` to a list of one item. Rows with other answers are then
    /// left out. A lone reading leaves out the unlikeliest outcomes of endless dice.
    pub(super) fn sweep(
        &mut self,
        readings: &[Reading],
        pinned: &[Option<Value>],
    ) -> Solve<Joint<W>> {
        let (views, mut pipeline) = (&self.pools.views, Pipeline::default());
        let reader = |reading: &Reading| Reader {
            automaton: Automaton::new(&mut pipeline, views, reading.view, reading.fold.order()),
            folder: Folder::new(reading.fold, views[reading.view].clone()),
            pinned: None,
        };
        let mut readers: Vec<Reader> = readings.iter().map(reader).collect();
        for (reader, answer) in readers.iter_mut().zip(pinned) {
            reader.pinned = answer.as_ref().map(|answer| reader.folder.number_of(answer));
        }
        let roots: Vec<FeedId> = readers.iter().map(|reader| reader.automaton.root).collect();
        let mut plan = Plan::new(&self.pools, &mut pipeline, &roots);
        for reader in &mut readers {
            reader.folder.is_backwards = pipeline.is_backwards(reader.automaton.root);
        }
        self.budget.spend(300 + 20 * plan.steps.len() * pipeline.feeds.len())?;
        room_for(plan.count_starts(&self.pools), 24)?;
        let (summed, (states, finished)) = (widest_sum(&readers), Default::default());
        let owed = Owed::new(plan.hands.len());
        let is_pinned = !pinned.is_empty();
        let mut sweep = Sweep { pipeline, readers, summed, is_pinned, states, finished, owed };
        for (left, weight) in plan.starts(&self.pools) {
            self.budget.spend(50)?;
            let mut partials = Partials::new();
            for Reader { automaton, folder, .. } in &mut sweep.readers {
                let start =
                    automaton.start(&sweep.pipeline, views, &|lane| dice_in(&plan, &left, lane));
                let mut so_far = 0;
                let is_settled = folder.take(self.machine, &mut so_far, &start.items)?;
                partials
                    .push(Partial { progress: if is_settled { DONE } else { start.to }, so_far });
            }
            let (mut state, certain) = (State { left, partials }, Dense::point(0, W::one()));
            match sweep.is_over(self.machine, &mut state)? {
                true => sweep.finish(state.partials, &certain, &weight),
                false => sweep.go_on(state, &certain, &weight),
            }
        }
        let floor =
            if readings.len() == 1 && plan.is_endless { self.negligible * 1e-5 } else { 0.0 };
        let (mut leak, mut pace) = (Leak::default(), Pace::new(&self.budget, 1));
        for index in 0..plan.steps.len() {
            self.place(&mut sweep, &mut plan, index, floor, &mut leak)?;
            let size = sweep.states.values().map(Dense::len).sum();
            pace.note(&self.budget, size, (plan.steps.len() - index - 1) as f64 / 2.0)?;
        }
        let mut rows = Vec::with_capacity(sweep.finished.len());
        for (mut partials, sums) in std::mem::take(&mut sweep.finished) {
            self.budget.spend(sums.len() * 10 * partials.len())?;
            for (sum, weight) in sums.iter() {
                summed.inspect(|&summed| partials[summed].so_far = sum);
                let answers = sweep.readers.iter().zip(&partials);
                let answers = answers.map(|(reader, partial)| reader.folder.answer(partial.so_far));
                rows.push((Key(answers.collect::<Solve<_>>()?), weight.clone()));
            }
        }
        Ok(Joint { rows, leak })
    }

    /// Takes every state through one step. What is less likely than `floor` is lost.
    fn place(
        &mut self,
        sweep: &mut Sweep<W>,
        plan: &mut Plan<W>,
        index: usize,
        floor: f64,
        leak: &mut Leak<W>,
    ) -> Solve<()> {
        let (step, time) = (&mut plan.steps[index], index as Time + 1);
        let (hand, face) = (&plan.hands[step.hand], step.face);
        sweep.readers.iter_mut().for_each(|reader| reader.automaton.begin_step());
        let heeding: Vec<usize> = (0..sweep.readers.len())
            .filter(|&reader| sweep.readers[reader].automaton.heeds(hand, face))
            .collect();
        let states = std::mem::take(&mut sweep.states);
        sweep.states.reserve(states.len());
        sweep.owed.pass(step);
        for (state, mut sums) in states {
            if step.is_of_cards() {
                W::shorten(&mut sums.weights);
            }
            let chances = step.split(&state.left, true);
            let mass = if floor > 0.0 { sums.mass() } else { W::one() };
            let most_heeded = |&reader: &usize| {
                let at = state.partials[reader].progress;
                sweep.readers[reader].automaton.most_heeded(&sweep.pipeline, at, hand, face)
            };
            let most = heeding.iter().map(most_heeded).max().unwrap_or(0);
            let adding = sums.len() * sums.weights[0].cost().max(chances[0].cost());
            let mut work =
                16 + 4 * heeding.len() + chances.len() * if W::EXACT { mass.cost() } else { 1 };
            for (count, chance) in (0..).zip(chances.iter()).filter(|(_, it)| !it.is_zero()) {
                let mut left = Left::from_slice(&state.left);
                step.take(&mut left, count);
                if floor > 0.0 {
                    let whole = sweep.owed.with(chance, &left);
                    if mass.to_f64() * whole.to_f64() < floor {
                        leak.lose(&mass.times(&whole));
                        continue;
                    }
                }
                let partials = Partials::from_slice(&state.partials);
                let mut next = State { left, partials };
                for &index in &heeding {
                    let (Reader { automaton, folder, .. }, own) =
                        (&mut sweep.readers[index], &mut next.partials[index]);
                    if own.progress != DONE {
                        let last = &sweep.pipeline.feeds[automaton.root.0].last;
                        let shown = Shown { hand, face, count: count.min(most) };
                        let moved = automaton.step(&sweep.pipeline, own.progress, time, shown);
                        let is_done = folder.take(self.machine, &mut own.so_far, &moved.items)?;
                        own.progress = if is_done { DONE } else { moved.to };
                        folder.settle(&mut own.so_far, last, time);
                    }
                }
                work += (5
                    + next.left.len() / 2
                    + 2 * heeding.len()
                    + 6 * sweep.readers.len().saturating_sub(4))
                    * crowding(sweep.states.len())
                    + if W::EXACT { adding } else { adding / 8 };
                let more_end_alike = count >= most && next.is_done();
                if !sweep.is_over(self.machine, &mut next)? {
                    sweep.go_on(next, &sums, chance);
                    continue;
                }
                let alike = if more_end_alike { chances.len() } else { count as usize + 1 };
                let whole =
                    sweep.owed.with_all(&chances[count as usize..alike], step.hand, next.left);
                sweep.finish(next.partials, &sums, &whole);
                if more_end_alike {
                    break;
                }
            }
            let mut cells = (sweep.states.len() + sweep.finished.len())
                * (12
                    + state.partials.len()
                    + state.left.len() / 4
                    + sums.len() * sums.weights[0].cost() / 2);
            for Reader { automaton, folder, .. } in &mut sweep.readers {
                work += std::mem::take(&mut automaton.work);
                cells += folder.cells() + 12 * automaton.count_states();
            }
            self.budget.spend(work)?;
            room_for(cells as f64 / 8.0, 8)?;
        }
        Ok(())
    }
}

/// The sum with the widest range, of those whose amounts lie close enough together for an array.
fn widest_sum(readers: &[Reader]) -> Option<usize> {
    let spread = |Reader { folder, .. }: &Reader| {
        let (low, high) =
            folder.numbers.iter().fold((0, 0), |(low, high), &n| (n.min(low), n.max(high)));
        let spread = high.abs_diff(low);
        (folder.fold == Fold::Sum && spread <= 16 * folder.numbers.len() as u64 + 64)
            .then_some(spread)
    };
    let spreads = readers.iter().enumerate().filter_map(|(index, it)| Some((spread(it)?, index)));
    spreads.max().map(|(_, index)| index)
}

impl State {
    /// Whether no reading has any use for more dice.
    #[inline]
    fn is_done(&self) -> bool {
        self.partials.iter().all(|own| own.progress == DONE)
    }
}

impl<W: Weight> Sweep<W> {
    /// Whether a state has no step left to take. If so, its readings are completed.
    #[inline]
    fn is_over(&mut self, machine: &mut Machine, state: &mut State) -> Solve<bool> {
        if !is_spent(&state.left) && !state.is_done() {
            return Ok(false);
        }
        for (Reader { automaton, folder, .. }, own) in
            self.readers.iter_mut().zip(&mut state.partials)
        {
            let last = &self.pipeline.feeds[automaton.root.0].last;
            if own.progress != DONE {
                let rest = automaton.finish(&self.pipeline, own.progress);
                folder.take(machine, &mut own.so_far, rest)?;
                own.progress = DONE;
            }
            folder.settle(&mut own.so_far, last, END);
        }
        Ok(true)
    }

    #[inline]
    fn go_on(&mut self, mut state: State, sums: &Dense<W>, chance: &W) {
        if self.strays(&state.partials) {
            return;
        }
        let shift = self.take_sum(&mut state.partials);
        self.states.entry(state).or_default().add_scaled(sums, shift, chance);
    }

    fn finish(&mut self, mut partials: Partials, sums: &Dense<W>, chance: &W) {
        if self.strays(&partials) {
            return;
        }
        let shift = self.take_sum(&mut partials);
        self.finished.entry(partials).or_default().add_scaled(sums, shift, chance);
    }

    /// Whether a reading has ended with another answer than it is pinned to.
    #[inline]
    fn strays(&self, partials: &Partials) -> bool {
        self.is_pinned
            && self.readers.iter().zip(partials).any(|(reader, own)| {
                reader.pinned.is_some_and(|pinned| own.progress == DONE && own.so_far != pinned)
            })
    }

    #[inline]
    fn take_sum(&self, partials: &mut Partials) -> i64 {
        self.summed.map_or(0, |own| std::mem::take(&mut partials[own].so_far))
    }
}
