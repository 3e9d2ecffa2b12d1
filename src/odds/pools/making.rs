//! Makes lazy lists of independent rolls and of cards.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::source::{Counts, Form, Run, Source};
use super::view::{Order, View, is_present};
use super::{MOST_KEPT, Pools, fresh_view_in};
use crate::dice::Term;
use crate::number::Number;
use crate::odds::question::budget::room_for;
use crate::odds::question::faults::Solve;
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::{Key, is_same, lazy};
use crate::odds::weights::tally::{Dist, Leak, Map};
use crate::odds::weights::weight::Weight;
use crate::value::{Exact, Items, Lazy, Value};

/// What a source is made of. The same recipe gives the same source, so that states can merge.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Recipe {
    Pool(Term),
    /// Dice, and how many of each in a row.
    Rolls(Vec<(usize, u32)>),
    Draw(Key, u32),
    Joined([usize; 2]),
    Zip([usize; 2]),
    /// A sorted view, from a place of its walker.
    Rest(usize, u64),
}

/// The outcomes of one item of a list. Their weights add up to 1.
pub(super) struct Die<W>(pub Vec<(Value, W)>);

impl<W: Weight> PartialEq for Die<W> {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len()
            && self.0.iter().zip(&other.0).all(|(a, b)| is_same(&a.0, &b.0) && a.1 == b.1)
    }
}

impl<W: Weight> Eq for Die<W> {}

impl<W: Weight> Hash for Die<W> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for (value, weight) in &self.0 {
            value.hash_exactly(state);
            (weight.to_f64() as f32).to_bits().hash(state);
        }
    }
}

/// The different values, highest first, each with its place.
pub(super) fn faces_of<'a>(values: impl Iterator<Item = &'a Value>) -> Map<Exact, ()> {
    let mut faces: Map<Exact, ()> = values.map(|value| (Exact(value.clone()), ())).collect();
    faces.sort_by(|a, (), b, ()| b.0.outcome_order(&a.0));
    faces
}

/// The chances of some outcomes, laid out by face.
pub(super) fn by_face<'a, W: Weight>(
    faces: &Map<Exact, ()>,
    outcomes: impl Iterator<Item = (&'a Value, &'a W)>,
) -> Vec<W> {
    let mut chances = vec![W::zero(); faces.len()];
    for (value, weight) in outcomes {
        faces.get_index_of(&Exact(value.clone())).inspect(|&face| chances[face].add(weight));
    }
    chances
}

impl<W: Weight> Pools<W> {
    /// The chance of getting past a leak that is known to be tiny.
    pub(super) fn mass_after(&self, leak: &Leak<W>) -> W {
        if leak.gone.is_zero() { W::one() } else { W::of(Number::Approx(1.0 - leak.lost)) }
    }

    pub(super) fn add_source(
        &mut self,
        faces: Map<Exact, ()>,
        kinds: Vec<Vec<W>>,
        cases: Vec<(Counts, W)>,
        form: Form,
        is_endless: bool,
    ) -> usize {
        let faces: Vec<Value> = faces.into_keys().map(|face| face.0).collect();
        let view = View::new(self.sources.len(), &faces, Order::AsMade, Vec::new());
        self.sources.push(Rc::new(Source { faces, kinds, cases, form, is_endless }));
        self.intern(view)
    }

    /// Whether a view shows its source's dice as they are.
    fn is_whole(&self, view: usize) -> bool {
        let (own, faces) = (&self.views[view], &self.source_of(view).faces);
        !own.is_cut() && own.items.0.iter().zip(faces).all(|(item, face)| is_same(item, face))
    }

    /// The dice of a fresh list, in order; or in any order, if that will do.
    pub fn rolls_in(&self, list: &Value, any_order: bool) -> Option<Vec<(Outcomes<W>, u32)>> {
        let index = fresh_view_in(list)?;
        let (view, source) = (&self.views[index], self.source_of(index));
        let runs: Vec<(usize, u32)> = match (&source.form, &source.cases[..]) {
            _ if view.is_cut() || !source.is_independent() => return None,
            (Form::Rolls(runs), _) if view.order == Order::AsMade => {
                runs.iter().map(|run| (run.kind, run.count)).collect()
            }
            (_, [(counts, _)]) if any_order => counts.iter().copied().enumerate().collect(),
            _ => return None,
        };
        let die = |kind: usize| {
            let mut tally = crate::odds::weights::tally::Tally::default();
            let faces = view
                .items
                .0
                .iter()
                .zip(&source.kinds[kind])
                .filter(|(_, chance)| !chance.is_zero());
            faces.for_each(|(item, chance)| tally.add(item.clone(), chance.clone()));
            Outcomes::of(tally.finish())
        };
        Some(runs.into_iter().map(|(kind, count)| (die(kind), count)).collect())
    }

    /// The runs of a fresh list of rolls that nothing has been done to.
    pub(super) fn runs_in(&self, view: usize) -> Option<impl Iterator<Item = (usize, u32)>> {
        let Form::Rolls(runs) = &self.source_of(view).form else { return None };
        (self.views[view].order == Order::AsMade && self.is_whole(view))
            .then(|| runs.iter().map(|run| (run.die, run.count)))
    }

    /// The view of a list of independent rolls.
    pub(super) fn view_of_rolls(&mut self, dice: impl Iterator<Item = (usize, u32)>) -> usize {
        let mut runs: Vec<(usize, u32)> = Vec::new();
        for (die, count) in dice {
            match runs.last_mut() {
                Some(last) if last.0 == die => last.1 = last.1.saturating_add(count),
                _ => runs.push((die, count)),
            }
        }
        let recipe = Recipe::Rolls(runs.clone());
        if let Some((view, _)) = self.made.get(&recipe) {
            return *view;
        }
        let mut counts = Map::<usize, u32>::default();
        let run = |(die, count): (usize, u32)| {
            let entry = counts.entry(die);
            let kind = entry.index();
            *entry.or_default() += count;
            Run { die, kind, count }
        };
        let runs: Vec<Run> = runs.into_iter().map(run).collect();
        let outcomes =
            |die: &usize| self.dice[*die].0.iter().map(|(value, weight)| (value, weight));
        let faces = faces_of(counts.keys().flat_map(outcomes).map(|(value, _)| value));
        let kinds = counts.keys().map(|die| by_face(&faces, outcomes(die))).collect();
        let view = self.add_source(
            faces,
            kinds,
            vec![(counts.into_values().collect(), W::one())],
            Form::Rolls(runs),
            false,
        );
        self.made.insert(recipe, (view, Leak::default()));
        view
    }

    fn die(&mut self, outcomes: Vec<(Value, W)>) -> usize {
        self.dice.insert_full(Rc::new(Die(outcomes))).0
    }

    /// The view of a fresh list, or of a short plain list as one.
    pub(super) fn as_view(&mut self, list: &Value) -> Option<usize> {
        let Some(items) = list.as_items() else { return fresh_view_in(list) };
        if items.len() > 100 || self.is_in(list) || self.sources.len() > MOST_KEPT {
            return None;
        }
        let dice: Vec<_> = items.iter().map(|item| (self.die(vec![(item, W::one())]), 1)).collect();
        Some(self.view_of_rolls(dice.into_iter()))
    }
}

pub(super) fn fresh(view: usize) -> Value {
    lazy(Lazy::Fresh { view })
}

impl<W: Weight> Solver<'_, '_, W> {
    /// The fresh list of a recipe. `build` gives its first view, and what is lost in making it.
    pub(super) fn make(
        &mut self,
        recipe: Recipe,
        build: impl FnOnce(&mut Self) -> Solve<(usize, Leak<W>)>,
    ) -> Solve<Outcomes<W>> {
        let (view, leak) = match self.pools.made.get(&recipe) {
            Some(known) => known.clone(),
            None => {
                let made = build(self)?;
                self.budget.spend(100 + 20 * self.pools.views[made.0].items.0.len())?;
                room_for(
                    self.pools.sources.len() as f64,
                    100 + 8 * self.pools.views[made.0].items.0.len(),
                )?;
                self.pools.made.entry(recipe).or_insert(made).clone()
            }
        };
        if leak.gone.is_zero() {
            return Ok(Outcomes::One(fresh(view)));
        }
        Ok(Outcomes::Many(Dist::new(vec![(fresh(view), self.pools.mass_after(&leak))], leak)))
    }

    /// A list of independent rolls, each so many times. An outcome that is `Unset` adds no item.
    pub(crate) fn list_of(
        &mut self,
        site: usize,
        rolls: Vec<(Outcomes<W>, u32)>,
    ) -> Solve<Outcomes<W>> {
        let lists: f64 =
            rolls.iter().map(|(roll, count)| (roll.len() as f64).powf(f64::from(*count))).product();
        let cells =
            rolls.len().min(64) * rolls.iter().map(|(roll, _)| roll.len()).max().unwrap_or(0);
        let is_crowded =
            self.pools.sources.len() * cells.max(16) > MOST_KEPT * 16 && lists < 1000.0;
        if lists <= 1.0
            || is_crowded
            || rolls.iter().any(|(roll, _)| roll.len() == 0 || self.pools.is_in_any(roll))
        {
            return self.spell_out_rolls(site, rolls);
        }
        let (mut leak, mut mass, mut dice) = (Leak::default(), W::one(), Vec::new());
        for (roll, count) in rolls {
            let roll = roll.odds();
            self.budget.spend(roll.outcomes.len() * 10)?;
            leak.absorb(&roll.leak.repeated(&roll.mass(), count.into()), &mass);
            mass = mass.times(&roll.mass().power(count.into()));
            dice.push((self.pools.die(roll.rescaled()), count));
        }
        let different: rustc_hash::FxHashSet<usize> = dice.iter().map(|(die, _)| *die).collect();
        room_for(
            different.iter().map(|&die| self.pools.dice[die].0.len() as f64).sum(),
            different.len() / 2 + 8,
        )?;
        Ok(Outcomes::of(Dist::new(
            vec![(fresh(self.pools.view_of_rolls(dice.into_iter())), mass)],
            leak,
        )))
    }

    pub(super) fn spell_out_rolls(
        &mut self,
        site: usize,
        rolls: Vec<(Outcomes<W>, u32)>,
    ) -> Solve<Outcomes<W>> {
        let length: f64 = rolls.iter().map(|(_, count)| f64::from(*count)).sum();
        room_for(length, 2)?;
        let items =
            rolls.into_iter().flat_map(|(roll, count)| std::iter::repeat_n(roll, count as usize));
        self.gather(site, items.collect(), |_, items| {
            Ok(Value::list(items.iter().filter(|item| is_present(item)).cloned().collect())?)
        })
    }

    /// `draw` and `shuffle`.
    pub(crate) fn draw(&mut self, deck: Items, count: u64) -> Solve<Outcomes<W>> {
        let (deck, count) = (deck.to_vec()?, count as u32);
        self.budget.spend(deck.len() * 5)?;
        self.make(Recipe::Draw(Key(deck[..].into()), count), |solver| {
            let (faces, one) = (faces_of(deck.iter()), W::one());
            let weights = by_face(&faces, deck.iter().map(|card| (card, &one)));
            let cards = weights.iter().map(|cards| cards.to_f64().round() as u32).collect();
            let cases = vec![(Counts::from_elem(count, 1), W::one())];
            Ok((
                solver.pools.add_source(faces, vec![weights], cases, Form::Deck(cards), false),
                Leak::default(),
            ))
        })
    }

    /// Any `count` places of a fresh hand of cards, which are a smaller hand.
    pub(super) fn smaller_hand(
        &mut self,
        list: &Value,
        count: impl FnOnce(u64) -> Option<u64>,
    ) -> Solve<Option<Outcomes<W>>> {
        let Some(index) = fresh_view_in(list) else { return Ok(None) };
        let (view, source) = (self.pools.views[index].clone(), self.pools.source_of(index).clone());
        let (Form::Deck(cards), Order::AsMade, false) = (&source.form, view.order, view.has_gaps())
        else {
            return Ok(None);
        };
        let deck: Vec<Value> = view
            .items
            .0
            .iter()
            .zip(cards)
            .flat_map(|(item, &cards)| std::iter::repeat_n(item.clone(), cards as usize))
            .collect();
        count(source.most_dice().into())
            .map(|count| self.draw(Items::List(&deck), count))
            .transpose()
    }
}
