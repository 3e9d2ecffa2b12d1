//! Readings: one answer about a lazy list, such as its sum, and the odds of each answer.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Pools;
use super::knowledge::{Fact, Knowledge};
use super::source::Form;
use super::sweep::{Fold, Joint};
use super::views::{Leaf, Part, Shape, are_apart};
use crate::odds::question::budget::room_for;
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::Key;
use crate::odds::weights::dense::{Dense, whole};
use crate::odds::weights::tally::{Dist, Leak, Map, Odds};
use crate::odds::weights::weight::Weight;
use crate::program::Builtin;
use crate::syntax::ast::BinaryOp;
use crate::value::{Holding, KnowledgeId, LazyList, Tag, Value, ViewId};

/// How many rows of tables are kept for reuse.
const MOST_KEPT_ROWS: usize = 1_500_000;
/// How many sweeps of the same readings follow only some answers, before one follows them all.
const MOST_PINNED: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reading {
    pub view: ViewId,
    pub fold: Fold,
}

/// What must be revealed of some held lists before the work can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Demand {
    pub(super) tag: Tag,
    pub(super) knowledge: KnowledgeId,
    pub(super) need: Need,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Need {
    /// The answer to a reading of a resolved view.
    Answer(Reading),
    /// What they know is to give way to this, which has forgotten something.
    Forgetting(KnowledgeId),
    /// This view is to be read together with lists of a lower tag, so they need one knowledge.
    Joining { view: ViewId, other: Tag, its_knowledge: KnowledgeId },
}

/// A reading, in the light of what is known.
#[derive(Clone)]
pub(super) enum Prepared {
    Answered(Value),
    Open(Reading),
    /// No sweep can answer it.
    BeyondSweeps,
}

/// The odds of the last of some readings, by the answers to those before it.
pub(super) struct Table<W> {
    by_answers: FxHashMap<Key, Odds<W>>,
    pub rows: usize,
}

pub(super) struct Tables<W> {
    all: FxHashMap<Vec<Reading>, Rc<Table<W>>>,
    /// How many sweeps have been made for some readings, or for those and one more.
    sweeps: FxHashMap<(Vec<Reading>, Option<Reading>), u32>,
    rows: usize,
}

impl<W> Default for Tables<W> {
    fn default() -> Self {
        Tables { all: FxHashMap::default(), sweeps: FxHashMap::default(), rows: 0 }
    }
}

impl<W: Weight> Pools<W> {
    /// In how many ways the facts can fall together, if that is still known.
    pub(super) fn count_rows(&self, knowledge: &Knowledge) -> usize {
        let readings: Vec<Reading> = knowledge.facts.iter().map(|fact| fact.reading).collect();
        self.tables.all.get(&readings).map_or(0, |table| table.rows)
    }

    /// For each fact, the only answer that a sweep need follow, if there is one. Where the same
    /// facts are followed by one reading after another, and just one of them is about a single item,
    /// the readings are taken to depend on that, as in counting the dice that beat another's best.
    fn answers_to_pin(&mut self, facts: &[Fact], reading: Reading) -> Vec<Option<Value>> {
        let pin = |fact: &Fact| self.is_of_one_place(fact.reading).then(|| fact.answer.0.clone());
        let pinned: Vec<Option<Value>> = facts.iter().map(pin).collect();
        if pinned.iter().flatten().count() != 1 {
            return Vec::new();
        }
        let [all, own] = [None, Some(reading)].map(|last| {
            let earlier = facts.iter().map(|fact| fact.reading).collect();
            *self.tables.sweeps.entry((earlier, last)).and_modify(|count| *count += 1).or_insert(1)
        });
        if all > own + 1 && own <= MOST_PINNED { pinned } else { Vec::new() }
    }

    /// Roughly how many multisets some dice can be.
    pub(super) fn count_multisets(&self, parts: &[Part]) -> f64 {
        let count = |part: &Part| self.sources[part.source].count_multisets(part.length);
        let different: rustc_hash::FxHashSet<&Part> = parts.iter().collect();
        different.into_iter().map(count).product()
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// The outcomes of a reading. For a held list there is one, or else a demand to reveal it.
    pub(super) fn read(&mut self, list: LazyList, fold: Fold) -> Solve<Outcomes<W>> {
        match (self.prepare(list.knowledge, Reading { view: list.view, fold })?, list.holding) {
            (Prepared::Answered(answer), _) => Ok(Outcomes::One(answer)),
            (Prepared::Open(reading), Holding::Held(tag)) => Err(Halt::Reveal(Demand {
                tag,
                knowledge: list.knowledge,
                need: Need::Answer(reading),
            })),
            (Prepared::Open(reading), _) => {
                Ok(Outcomes::of(self.odds_given(list.knowledge, reading)?.0))
            }
            (Prepared::BeyondSweeps, Holding::Alone) if fold == Fold::Sum => {
                self.fold_list(list, &[Value::Int(0)], &|solver, [sum, item]| {
                    Ok(Outcomes::One(solver.machine.binary(BinaryOp::Add, sum, item)?))
                })
            }
            (Prepared::BeyondSweeps, Holding::Alone) if fold == Fold::Any => {
                self.fold_list(list, &[Value::False], &|_, _| Ok(Outcomes::One(Value::True)))
            }
            (Prepared::BeyondSweeps, _) => {
                let lists = self.spell_out(LazyList { is_joined: false, ..list })?;
                self.then(lists, |solver, list| solver.fold_items(list, fold).map(Outcomes::One))
            }
        }
    }

    fn prepare(&mut self, id: KnowledgeId, asked: Reading) -> Solve<Prepared> {
        if let Some(known) = self.pools.knowledge.prepared.get(&(id, asked)) {
            return Ok(known.clone());
        }
        self.spend_on_views(40)?;
        let (mut view, fold) = (self.pools.resolve(id, asked.view), asked.fold);
        if !fold.needs_order() {
            view = self.pools.views.unordered(view);
        }
        let (own, knowledge) = (self.pools.views[view].clone(), self.pools.knowledge[id].clone());
        let answer = |fold| {
            let mut facts = knowledge.facts.iter();
            facts.find(|fact| fact.reading == Reading { view, fold }).map(|it| it.answer.0.clone())
        };
        let counts = || own.values().all(|item| whole(item) == Some(1));
        let prepared = if let Some(items) = own.known() {
            Prepared::Answered(self.fold_items(Value::list(items.to_vec())?, fold)?)
        } else if let Some(answer) = answer(fold) {
            Prepared::Answered(answer)
        } else if fold == Fold::Any && own.least > 0 {
            Prepared::Answered(Value::True)
        } else if let (Fold::Any, Some(Value::Int(count))) =
            (fold, answer(Fold::Sum).filter(|_| counts()))
        {
            Prepared::Answered((count > 0).into())
        } else if let Some(wager) = own.forgotten {
            return Err(self.pools.lose_to_a_count(wager));
        } else if own.is_ordered || own.can_be_swept && !fold.needs_order() {
            Prepared::Open(Reading { view, fold })
        } else {
            Prepared::BeyondSweeps
        };
        self.pools.knowledge.cells += 4;
        self.pools.knowledge.prepared.insert((id, asked), prepared.clone());
        Ok(prepared)
    }

    /// The answer for a list that is not lazy.
    fn fold_items(&mut self, list: Value, fold: Fold) -> Solve<Value> {
        let first = list.as_items().and_then(|items| items.get(0));
        let builtin = match fold {
            Fold::List => return Ok(list),
            Fold::Any => return Ok(first.is_some().into()),
            Fold::First => return Ok(Value::list(first.into_iter().collect())?),
            Fold::Sum => Builtin::Sum,
            Fold::LongestRun => Builtin::LongestRun,
            Fold::Total(builtin) => builtin,
        };
        Ok(self.machine.builtin(builtin, &mut [list])?)
    }

    /// The odds of a reading given the facts, and how many ways all their answers can fall.
    pub(super) fn odds_given(
        &mut self,
        id: KnowledgeId,
        reading: Reading,
    ) -> Solve<(Odds<W>, usize)> {
        let facts = &self.pools.knowledge[id].clone().facts;
        let readings: Vec<Reading> = facts.iter().map(|it| it.reading).chain([reading]).collect();
        let answers = Key(facts.iter().map(|fact| fact.answer.0.clone()).collect());
        let known = self.pools.tables.all.get(&readings);
        let table = match known.filter(|table| table.by_answers.contains_key(&answers)) {
            Some(known) => known.clone(),
            None => {
                let pinned = self.pools.answers_to_pin(facts, reading);
                let table = self.table(&readings, &pinned);
                let table = Rc::new(table.map_err(|it| self.pools.placed(it, reading.view))?);
                let tables = &mut self.pools.tables;
                tables.rows += table.rows * readings.len() + 20;
                if tables.rows > MOST_KEPT_ROWS {
                    *tables = Tables::default();
                }
                tables.all.insert(readings, table.clone());
                table
            }
        };
        Ok((table.by_answers.get(&answers).ok_or(Halt::Undecided)?.clone(), table.rows))
    }

    fn table(&mut self, readings: &[Reading], pinned: &[Option<Value>]) -> Solve<Table<W>> {
        let mut by_answers = FxHashMap::default();
        if let [reading] = readings
            && let Some(odds) = self.without_a_sweep(*reading)?
        {
            let rows = odds.outcomes.len();
            by_answers.insert(Key::default(), odds);
            return Ok(Table { by_answers, rows });
        }
        let Joint { rows, leak } = self.sweep(readings, pinned)?;
        let (count, mut groups) = (rows.len(), Map::<Key, Vec<(Value, W)>>::default());
        if readings.len() == 1 {
            groups.insert(Key::default(), Vec::with_capacity(count));
        }
        for (mut answers, weight) in rows {
            let last = answers.0.pop().unwrap_or_default();
            groups.entry(answers).or_default().push((last, weight));
        }
        for (answers, mut outcomes) in groups {
            if !answers.0.is_empty() {
                let mass = W::sum(outcomes.iter().map(|(_, weight)| weight));
                self.budget.spend(outcomes.len() * mass.cost() * mass.cost().min(8))?;
                outcomes.iter_mut().for_each(|(_, weight)| *weight = weight.over(&mass));
            }
            by_answers.insert(answers, Dist::new(outcomes, leak.clone()));
        }
        Ok(Table { by_answers, rows: count })
    }

    /// The odds of one die or card, and of a sum of independent dice, which is a convolution.
    fn without_a_sweep(&mut self, Reading { view, fold }: Reading) -> Solve<Option<Odds<W>>> {
        let own = self.pools.views[view].clone();
        match (fold, &*own.shape) {
            (Fold::List, Shape::Part(part)) if !self.pools.views.is_mixed(part.source) => {
                let source = &self.pools.sources[part.source];
                let list =
                    |(face, chance): (&Value, W)| Ok((Value::list(vec![face.clone()])?, chance));
                let lists = source.faces.iter().zip(source.chances(0)).map(list);
                Ok(Some(Dist::new(lists.collect::<Solve<_>>()?, Leak::default())))
            }
            (Fold::List, Shape::Sorted { inner, .. }) => {
                // Too many lists are refused before the work of listing them.
                if let Shape::Part(part) = *self.pools.views[*inner].shape
                    && matches!(self.pools.sources[part.source].form, Form::Die(_))
                    && !self.pools.sources[part.source].is_endless
                {
                    let lists = self.pools.count_multisets(&[Part { length: own.most, ..part }]);
                    room_for(lists, own.most as usize + 12)?;
                }
                Ok(None)
            }
            (Fold::Sum, _) => self.sum_of_independent(view),
            _ => Ok(None),
        }
    }

    fn sum_of_independent(&mut self, view: ViewId) -> Solve<Option<Odds<W>>> {
        let views = &self.pools.views;
        let Some(leaves) = views.leaves(view).filter(|leaves| {
            are_apart(&views.parts(view))
                && leaves.iter().all(|leaf| !self.pools.sources[leaf.part.source].is_deck())
        }) else {
            return Ok(None);
        };
        let pieces = views.pieces(view);
        let known = pieces.iter().filter_map(|&piece| views[piece].known()).flatten();
        let (mut total, mut leak) =
            (Dense::point(known.filter_map(whole).sum(), W::one()), Leak::default());
        for leaf in &leaves {
            let Some(sum) = self.sum_of_leaf(leaf, &mut leak)? else { return Ok(None) };
            total = total.plus(&sum, &mut self.budget)?;
        }
        Ok(Some(Dist::new(total.into_values(), leak)))
    }

    fn sum_of_leaf(&mut self, leaf: &Leaf, leak: &mut Leak<W>) -> Solve<Option<Dense<W>>> {
        let source = self.pools.sources[leaf.part.source].clone();
        let only = [([leaf.part.length].into_iter().collect(), W::one())];
        let (kinds, cases) = match &source.form {
            Form::Mixed { kinds, cases } => (&kinds[..], &cases[..]),
            Form::Die(chances) => (std::slice::from_ref(chances), &only[..]),
            Form::Deck(_) => return Ok(None),
        };
        let die = |kind: &Vec<W>| {
            let amounts = leaf.items.iter().map(|items| items.0.iter().filter_map(whole).sum());
            Dense::of(amounts.zip(kind).filter(|(_, chance)| !chance.is_zero()))
        };
        let Some(dice) = kinds.iter().map(die).collect::<Option<Vec<_>>>() else { return Ok(None) };
        let negligible = if source.is_endless { self.negligible / 10.0 } else { 0.0 };
        let (mut total, mut powers) = (Dense::default(), Map::default());
        for (counts, weight) in cases {
            let mut sum = Dense::point(0, W::one());
            for (kind, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
                if !powers.contains_key(&(kind, count)) {
                    let mut lost = Leak::default();
                    let power = dice[kind].repeated(
                        count.into(),
                        negligible,
                        &mut lost,
                        &mut self.budget,
                    )?;
                    powers.insert((kind, count), (power, lost));
                }
                let (power, lost) = &powers[&(kind, count)];
                sum = sum.plus(power, &mut self.budget)?;
                leak.absorb(lost, weight);
            }
            if total.len() > 0 {
                room_for(total.low.abs_diff(sum.low) as f64, 2)?;
            }
            total.add_scaled(&sum, 0, weight);
        }
        Ok(Some(total))
    }
}
