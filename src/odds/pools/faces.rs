//! The joint programme over faces: for each face in turn, how many of the dice left show it.

use std::rc::Rc;

use smallvec::SmallVec;

use super::reader::{Bags, Fold, Progress, Reader};
use super::source::{Counts, Form, Source};
use super::view::Window;
use super::{Pools, Reading, Table, Walker};
use crate::odds::question::budget::{Budget, Pace, room_for};
use crate::odds::question::faults::Solve;
use crate::odds::weights::dense::Dense;
use crate::odds::weights::tally::{Leak, Map, credit};
use crate::odds::weights::weight::Weight;

type Progresses = SmallVec<[Progress; 2]>;

/// Faces that no reader tells apart.
struct Class<W> {
    face: usize,
    /// Their weight in each kind of die.
    weights: Vec<W>,
}

/// The readers of one table. The sum of one of them is kept as an array beside each state.
struct Programme<W> {
    readers: Vec<Reader>,
    summed: Option<usize>,
    bags: Bags,
    finished: Map<SmallVec<[i64; 2]>, Dense<W>>,
    leak: Leak<W>,
}

impl<W: Weight> Pools<W> {
    /// `None` if the readings need the faces in opposite orders.
    pub(super) fn table(
        &mut self,
        view: usize,
        readings: &[Reading],
        negligible: f64,
        budget: &mut Budget,
    ) -> Solve<Option<Rc<Table<W>>>> {
        if let Some(known) = self.tables.get(readings) {
            return Ok(Some(known.clone()));
        }
        let source = self.source_of(view).clone();
        let readers = readings
            .iter()
            .map(|reading| Reader::new(self.views[reading.view].clone(), reading.fold));
        let mut programme = Programme::new(readers.collect());
        if let Form::Zip(sides) = source.form {
            let Some(walker) = self.zip_walker(view, sides) else { return Ok(None) };
            programme.by_item(walker, budget)?;
        } else {
            let Some(from_top) = programme.direction(source.most_dice()) else { return Ok(None) };
            programme.by_face(&source, from_top, negligible, budget)?;
        }
        let table = Rc::new(programme.into_table(budget)?);
        if table.rows.len() < 100_000 && self.tables.len() < super::MOST_KEPT {
            self.tables.insert(readings.to_vec(), table.clone());
        }
        Ok(Some(table))
    }
}

impl<W: Weight> Programme<W> {
    fn new(readers: Vec<Reader>) -> Self {
        let spread = |reader: &Reader| {
            let codes = reader.codes.iter().flatten();
            let (low, high) =
                codes.fold((0, 0), |(low, high), &code| (code.min(low), code.max(high)));
            (reader.fold == Fold::Sum && high - low <= 16 * reader.codes.len() as i64 + 64)
                .then_some(high - low)
        };
        let summed = (0..readers.len())
            .filter_map(|index| Some((spread(&readers[index])?, index)))
            .max()
            .map(|best| best.1);
        Programme {
            readers,
            summed,
            bags: Bags::default(),
            finished: Map::default(),
            leak: Leak::default(),
        }
    }

    /// Whether to go from the highest face down: the way that gets past the cuts soonest.
    fn direction(&self, dice: u32) -> Option<bool> {
        let mut needs = self
            .readers
            .iter()
            .filter_map(|reader| reader.view.late_cuts.first())
            .map(|cut| cut.at_top);
        if let Some(need) = needs.next() {
            return needs.all(|other| other == need).then_some(need);
        }
        let reach = |from_top| {
            self.readers
                .iter()
                .map(|reader| Window::new(&reader.view.cuts, dice, from_top).reach())
                .max()
        };
        let stops = |from_top| {
            self.readers.iter().all(|reader| {
                let window = Window::new(&reader.view.cuts, dice, from_top);
                window.reach() >= window.size(dice)
            })
        };
        Some(match (stops(true), stops(false)) {
            (true, false) => reach(true) <= Some(dice / 2) || reach(true) <= reach(false),
            (false, true) => reach(false) > Some(dice / 2) && reach(true) <= reach(false),
            _ => reach(true) <= reach(false),
        })
    }

    fn classes(&mut self, source: &Source<W>, from_top: bool) -> Vec<Class<W>> {
        let signature = |face: usize| -> Vec<(Option<i64>, Option<bool>)> {
            let streaks_first =
                self.readers.iter().filter(|reader| reader.is_streak()).chain(&self.readers);
            streaks_first
                .map(|reader| (reader.codes[face], reader.view.gate.get(face).copied()))
                .collect()
        };
        let mut faces: Vec<_> =
            (0..source.faces.len()).map(|face| (signature(face), face)).collect();
        if !self.readers.iter().any(|reader| reader.view.is_cut()) {
            faces.sort();
            // The faces that matter come first, and all the dice left over show the others.
            let ignored = faces
                .partition_point(|(signature, _)| signature.iter().all(|(code, _)| code.is_none()));
            faces.rotate_left(ignored);
        } else if !from_top {
            faces.reverse();
        }
        let class = |alike: &[(Vec<_>, usize)]| Class {
            face: alike[0].1,
            weights: source
                .kinds
                .iter()
                .map(|kind| W::sum(alike.iter().map(|(_, face)| &kind[*face])))
                .collect(),
        };
        let classes: Vec<Class<W>> = faces.chunk_by(|a, b| a.0 == b.0).map(class).collect();
        self.readers
            .iter_mut()
            .for_each(|reader| reader.prepare(classes.iter().map(|class| class.face)));
        classes
    }

    /// Refuses in advance to spell out more lists than there is room for.
    fn check_room(&self, source: &Source<W>) -> Solve<()> {
        let is_whole = |reader: &&Reader| {
            matches!(reader.fold, Fold::List | Fold::Bag) && reader.view.late_cuts.is_empty()
        };
        let is_plain = !source.is_endless && source.kinds.len() == 1 && source.is_independent();
        for reader in self.readers.iter().filter(is_whole).filter(|_| is_plain) {
            let dice =
                Window::new(&reader.view.cuts, source.most_dice(), true).size(source.most_dice());
            let codes: rustc_hash::FxHashSet<_> = reader.codes.iter().collect();
            let lists = (1..codes.len())
                .fold(1.0, |lists, more| lists * (f64::from(dice) + more as f64) / more as f64);
            room_for(lists, dice as usize + 12)?;
        }
        Ok(())
    }

    fn by_face(
        &mut self,
        source: &Source<W>,
        from_top: bool,
        negligible: f64,
        budget: &mut Budget,
    ) -> Solve<()> {
        let classes = self.classes(source, from_top);
        self.check_room(source)?;
        let mut states = Map::<(Counts, Progresses), Dense<W>>::default();
        for (counts, weight) in &source.cases {
            let progress = self
                .readers
                .iter()
                .map(|reader| reader.start(counts.iter().sum(), from_top))
                .collect();
            self.arrive(
                &mut states,
                (counts.clone(), progress),
                &Dense::point(0, W::one()),
                0,
                weight,
            );
        }
        let mut later = vec![vec![W::zero(); source.kinds.len()]];
        for class in classes.iter().skip(1).rev() {
            later.push(
                later[later.len() - 1]
                    .iter()
                    .zip(&class.weights)
                    .map(|(a, b)| W::sum([a, b]))
                    .collect(),
            );
        }
        let floor = if source.is_endless { negligible * 1e-5 } else { 0.0 };
        let mut pace = Pace::new(budget, 1);
        for (class, (classes_left, later)) in classes.iter().zip(later.iter().enumerate().rev()) {
            let kinds: Vec<usize> =
                (0..source.kinds.len()).filter(|&kind| !class.weights[kind].is_zero()).collect();
            for &kind in kinds.iter().chain(kinds.is_empty().then_some(&0)) {
                let split = |dice| source.split(&class.weights[kind], &later[kind], dice);
                let step = Step {
                    face: class.face,
                    kind,
                    closes: kinds.last().is_none_or(|&last| last == kind),
                    floor,
                };
                states = self.place(states, step, split, budget)?;
            }
            pace.note(budget, states.values().map(Dense::len).sum(), classes_left as f64)?;
        }
        Ok(())
    }

    /// Decides how many dice of one kind show one face.
    fn place(
        &mut self,
        states: Map<(Counts, Progresses), Dense<W>>,
        step: Step,
        split: impl Fn(u32) -> Vec<W>,
        budget: &mut Budget,
    ) -> Solve<Map<(Counts, Progresses), Dense<W>>> {
        let (mut next, mut splits, mut cells) = (Map::default(), Map::<u32, Vec<W>>::default(), 0);
        let pairs: f64 = states
            .iter()
            .map(|((left, _), sums): (&(Counts, _), &Dense<W>)| {
                f64::from(left[step.kind].min(8)) * (sums.len() / 16 + 1) as f64
            })
            .sum();
        budget.expect(pairs)?;
        for ((left, progress), mut sums) in states {
            W::shorten(&mut sums.weights);
            let chances = splits.entry(left[step.kind]).or_insert_with(|| split(left[step.kind]));
            let mass = if step.floor > 0.0 { sums.mass() } else { W::one() };
            let (before, mut work) = (next.len(), chances.len() / 4);
            for (shown, chance) in (0..).zip(chances.iter()).filter(|(_, chance)| !chance.is_zero())
            {
                let (mut left, mut progress) = (left.clone(), progress.clone());
                left[step.kind] -= shown;
                for (reader, progress) in self.readers.iter().zip(&mut progress) {
                    reader.feed(progress, step.face, shown, &mut self.bags);
                    if step.closes {
                        reader.close(progress, step.face);
                    }
                }
                // Once every reader is done, more dice on this face change nothing.
                let is_last = progress.iter().all(Progress::is_done);
                let chance = if is_last { &W::sum(&chances[shown as usize..]) } else { chance };
                if mass.to_f64() * chance.to_f64() < step.floor {
                    self.leak.lose(&mass.times(chance));
                } else {
                    let shift = self
                        .summed
                        .map_or(0, |summed| std::mem::take(&mut progress[summed].so_far));
                    self.arrive(&mut next, (left, progress), &sums, shift, chance);
                    work += 4 * self.readers.len()
                        + if W::EXACT {
                            sums.len() * sums.weights[0].cost().max(chance.cost())
                        } else {
                            sums.len() / 8
                        };
                }
                if is_last {
                    break;
                }
            }
            budget.spend(work)?;
            cells +=
                (next.len() - before) * (8 + 2 * self.readers.len() + sums.len() * mass.cost());
            let rows = next.len() + self.finished.len() + self.bags.len() / 3 + 1;
            room_for(rows as f64, cells / rows + 6)?;
        }
        Ok(next)
    }

    #[inline]
    fn arrive(
        &mut self,
        states: &mut Map<(Counts, Progresses), Dense<W>>,
        state: (Counts, Progresses),
        sums: &Dense<W>,
        shift: i64,
        chance: &W,
    ) {
        if state.0.iter().all(|&left| left == 0) || state.1.iter().all(Progress::is_done) {
            self.finish(&state.1).add_scaled(sums, shift, chance);
        } else {
            states.entry(state).or_default().add_scaled(sums, shift, chance);
        }
    }

    fn finish(&mut self, progress: &Progresses) -> &mut Dense<W> {
        self.finished.entry(progress.iter().map(|progress| progress.so_far).collect()).or_default()
    }

    /// For pairs, which have no order of faces: goes through the list item by item.
    fn by_item(&mut self, mut walker: Walker<W>, budget: &mut Budget) -> Solve<()> {
        let start: Progresses = self.readers.iter().map(|reader| reader.start(1, true)).collect();
        // Few progresses meet many places, so they go by number, and each step is worked out once.
        let mut known =
            Map::<Progresses, Vec<Option<(usize, i64)>>>::from_iter([(start, Vec::new())]);
        let mut states = Map::<(u64, usize), Dense<W>>::default();
        for (place, weight) in walker.starts() {
            states.insert((place, 0), Dense::point(0, weight));
        }
        let (mut pace, mut steps_left) =
            (Pace::new(budget, 1), 2.0 * f64::from(walker.most_items()));
        while !states.is_empty() {
            for ((place, progress), sums) in std::mem::take(&mut states) {
                if place == Walker::<W>::END {
                    let Some((progress, _)) = known.get_index(progress) else { continue };
                    self.finish(progress).add_scaled(&sums, 0, &W::one());
                    continue;
                }
                let mut work = 0;
                walker.step(place, budget, |item, place, chance| {
                    let (next, shift) = match item {
                        Some((face, _)) => self.after(&mut known, progress, face),
                        None => (progress, 0),
                    };
                    states.entry((place, next)).or_default().add_scaled(&sums, shift, chance);
                    work += 3 + if W::EXACT { sums.len() * chance.cost() } else { sums.len() / 8 };
                    Ok(())
                })?;
                budget.spend(work)?;
                room_for((states.len() + self.bags.len() / 3) as f64, 14 + sums.len())?;
                room_for(known.len() as f64, 10 + 2 * known[progress].len())?;
            }
            steps_left -= 1.0;
            pace.note(budget, states.len(), steps_left / 2.0)?;
        }
        Ok(())
    }

    /// The progress after one more item, and what that adds to the sum in the array.
    fn after(
        &mut self,
        known: &mut Map<Progresses, Vec<Option<(usize, i64)>>>,
        from: usize,
        face: usize,
    ) -> (usize, i64) {
        if let Some(&Some(step)) = known[from].get(face) {
            return step;
        }
        let mut progress = known.get_index(from).map(|(own, _)| own.clone()).unwrap_or_default();
        for (reader, progress) in self.readers.iter().zip(&mut progress) {
            reader.feed(progress, face, 1, &mut self.bags);
        }
        let shift = self.summed.map_or(0, |summed| std::mem::take(&mut progress[summed].so_far));
        let entry = known.entry(progress);
        let step = (entry.index(), shift);
        entry.or_default();
        let steps = &mut known[from];
        steps.resize(steps.len().max(face + 1), None);
        *steps[face].insert(step)
    }

    fn into_table(self, budget: &mut Budget) -> Solve<Table<W>> {
        let mut rows = Vec::with_capacity(self.finished.len());
        let mut merged = Map::default();
        // Different bags may give one answer.
        let needs_merging = self.readers.iter().any(|reader| reader.collects && reader.is_streak());
        for (mut so_far, sums) in self.finished {
            budget.spend(sums.len() * 10 * self.readers.len())?;
            for (sum, weight) in sums.iter() {
                self.summed.inspect(|&summed| so_far[summed] = sum);
                let answers = self
                    .readers
                    .iter()
                    .zip(&so_far)
                    .map(|(reader, &so_far)| reader.answer(so_far, &self.bags));
                let answers: Vec<_> = answers.collect::<Result<_, _>>()?;
                if needs_merging {
                    credit(&mut merged, crate::odds::states::Key(answers.into()), weight.clone());
                } else {
                    rows.push((answers, weight.clone()));
                }
            }
        }
        rows.extend(merged.into_iter().map(|(answers, weight)| (answers.0.into_vec(), weight)));
        Ok(Table { rows, leak: self.leak })
    }
}

#[derive(Clone, Copy)]
struct Step {
    face: usize,
    kind: usize,
    /// No other kind of die has this face after it.
    closes: bool,
    /// What is less likely than this is lost.
    floor: f64,
}
