//! Makes lazy lists of independent rolls and of cards.

use super::operations::{Operation, Plan, PlanKey, are_plain_data, standard_order};
use super::source::{Form, SourceId};
use super::views::window::Cut;
use super::views::{Lane, Leaf, Part, Shape, are_apart};
use super::{Pools, as_list};
use crate::diagnostic::Span;
use crate::odds::question::budget::room_for;
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::{Key, lazy};
use crate::odds::weights::tally::{Dist, Leak, Map, Tally};
use crate::odds::weights::weight::Weight;
use crate::value::{Exact, Holding, Items, Lazy, LazyList, Tag, Value, ViewId};

/// Once the views take this many cells, short lists of rolls are no longer made lazy.
const CROWDED: usize = 2_000_000;

/// Independent rolls in order, each so many times. An outcome that is `Unset` adds no item.
pub(crate) type Rolls<W> = Vec<(Outcomes<W>, u32)>;

fn is_item(value: &Value) -> bool {
    !matches!(value, Value::Unset)
}

impl<W: Weight> Pools<W> {
    /// A list of dice of which nothing is known.
    pub(super) fn new_list(&mut self, view: ViewId, lanes: u32) -> LazyList {
        let knowledge = self.knowledge.blank(lanes);
        LazyList { holding: Holding::Alone, knowledge, view, is_joined: false }
    }

    /// Whether a list is all that there is of its dice, and nothing is known of them.
    pub(super) fn is_untouched(&self, list: LazyList) -> bool {
        list.holding == Holding::Alone && self.knowledge.is_blank(list.knowledge)
    }

    /// Notes the expression that has made a list, for a refusal to point at.
    pub fn note_place(&mut self, got: &Outcomes<W>, place: Span) {
        let Outcomes::One(value) = got else { return };
        for part in as_list(value).map(|list| self.views.parts(list.view)).unwrap_or_default() {
            self.sources.places.entry((part.source, part.length)).or_insert(place);
        }
    }

    /// An untouched list as independent rolls, if it is that.
    pub(super) fn rolls_in(&self, list: LazyList) -> Option<Rolls<W>> {
        if !self.is_untouched(list) || !are_apart(&self.views.parts(list.view)) {
            return None;
        }
        let mut rolls = Rolls::new();
        for piece in self.views.pieces(list.view) {
            if let Some(items) = self.views[piece].known() {
                rolls.extend(items.iter().map(|item| (Outcomes::One(item.clone()), 1)));
                continue;
            }
            let Leaf { part, items } = self.views.as_leaf(piece)?;
            let Form::Die(chances) = &self.sources[part.source].form else { return None };
            let mut die = Tally::default();
            for (items, chance) in items.iter().zip(chances) {
                let item = if let [_, _, ..] = items.0[..] { return None } else { items.0.first() };
                die.add(item.cloned().unwrap_or(Value::Unset), chance.clone());
            }
            rolls.push((Outcomes::of(die.finish()), part.length));
        }
        Some(rolls)
    }

    /// The same items in another order, which is the same however independent rolls were joined.
    pub(super) fn regrouped(&mut self, list: LazyList) -> LazyList {
        if !self.is_untouched(list) || !matches!(*self.views[list.view].shape, Shape::Join(_)) {
            return list;
        }
        let key = PlanKey::of(Operation::Regroup, list.view);
        let plan = self
            .plans
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.by_kind(list.view).map(Plan::View));
        self.plans.insert(key, plan);
        let Some(Plan::View(view)) = plan else { return list };
        let lanes = self.views.parts(view).iter().map(|part| part.lane.0 + 1).max();
        self.new_list(view, lanes.unwrap_or(0))
    }

    /// The known items in order, and then one lane for each kind of die.
    fn by_kind(&mut self, view: ViewId) -> Option<ViewId> {
        let view = self.views.unordered(view);
        if !are_apart(&self.views.parts(view)) || !are_plain_data(self.views[view].values()) {
            return None;
        }
        let mut kinds = Map::<(SourceId, Vec<Key>), u32>::default();
        for Leaf { part, items } in self.views.leaves(view)? {
            let Form::Die(_) = self.sources[part.source].form else { return None };
            *kinds.entry((part.source, items)).or_default() += part.length;
        }
        kinds.sort_by(|a, _, b, _| a.0.0.cmp(&b.0.0));
        let pieces = self.views.pieces(view);
        let mut known: Vec<Value> =
            pieces.iter().filter_map(|&it| self.views[it].known()).flatten().cloned().collect();
        known.sort_by(standard_order);
        let mut pieces = vec![self.views.known(known)];
        for (((source, items), length), lane) in kinds.into_iter().zip((0..).map(Lane)) {
            let part = self.views.part(Part { lane, source, from: 0, length });
            let faces = self.views[part].clone();
            pieces.push(self.views.map(part, &|face| {
                faces.index_of(face).map(|at| items[at].clone()).unwrap_or_default()
            }));
        }
        Some(self.views.join(pieces))
    }

    /// An untouched list with the faces merged that it does not tell apart.
    pub(super) fn with_faces_merged(&mut self, list: LazyList) -> LazyList {
        if !self.is_untouched(list) {
            return list;
        }
        let key = PlanKey::of(Operation::MergeFaces, list.view);
        if let Some(&Some(Plan::View(view))) = self.plans.get(&key) {
            return LazyList { view, ..list };
        }
        let (mut merged, mut waiting) = (Map::default(), vec![list.view]);
        let parts = self.views.parts(list.view);
        while let Some(view) = waiting.pop() {
            match self.views.as_leaf(view) {
                Some(leaf) if parts.iter().filter(|it| it.lane == leaf.part.lane).count() == 1 => {
                    merged.extend(self.merged_leaf(&leaf).map(|new| (view, new)))
                }
                _ => waiting.extend(self.views[view].shape.children()),
            }
        }
        let view = self.views.rebuilt(list.view, &mut |_, view| merged.get(&view).copied());
        self.plans.insert(key, Some(Plan::View(view)));
        LazyList { view, ..list }
    }

    /// The same items from a source with one face for each different thing that a face gives.
    fn merged_leaf(&mut self, Leaf { part, items }: &Leaf) -> Option<ViewId> {
        let source = self.sources[part.source].clone();
        let mut alike = Map::<&Key, Vec<usize>>::default();
        items
            .iter()
            .enumerate()
            .for_each(|(face, items)| alike.entry(items).or_default().push(face));
        let first = |faces: &[usize]| source.faces[faces[0]].clone();
        if alike.len() == items.len() {
            return None;
        }
        let groups: Vec<_> = alike.values().map(|faces| (first(faces), faces.clone())).collect();
        let merged = self.grouped(part.source, &groups)?;
        let rule: Map<Exact, &Key> =
            alike.iter().map(|(items, faces)| (Exact(first(faces)), *items)).collect();
        let view = self.views.part(Part { source: merged, ..*part });
        Some(self.views.map(view, &|face| rule[&Exact(face.clone())].clone()))
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// A list of independent rolls.
    pub(crate) fn list_of(&mut self, rolls: Rolls<W>) -> Solve<Outcomes<W>> {
        let lists: f64 =
            rolls.iter().map(|(roll, count)| (roll.len() as f64).powf(f64::from(*count))).product();
        if lists <= 1.0
            || self.pools.views.cells > CROWDED && lists < 1000.0
            || rolls.iter().any(|(roll, _)| roll.len() == 0 || self.pools.is_in_any(roll))
        {
            return self.spell_out_rolls(rolls);
        }
        let (mut leak, mut mass, mut pieces) = (Leak::default(), W::one(), Vec::new());
        let mut last: Option<Part> = None;
        for (roll, length) in rolls {
            let roll = roll.odds();
            self.budget.spend(30 + roll.outcomes.len() * 20)?;
            leak.absorb(&roll.leak.repeated(&roll.mass(), length.into()), &mass);
            mass = mass.times(&roll.mass().power(length.into()));
            let source = self.pools.die(roll.rescaled());
            let source = self.pools.by_class(source);
            let (lane, from) = match last {
                Some(last) if last.source == source => (last.lane, last.places().end),
                _ => (Lane(last.map_or(0, |last| last.lane.0 + 1)), 0),
            };
            pieces.push(self.pools.views.part(*last.insert(Part { lane, source, from, length })));
            self.pools.check_room()?;
        }
        let view = self.pools.views.join(pieces);
        let view = self.pools.views.filter(view, is_item);
        let list = self.pools.new_list(view, last.map_or(0, |last| last.lane.0 + 1));
        Ok(Outcomes::of(Dist::new(vec![(self.pools.value_of(list)?, mass)], leak)))
    }

    fn spell_out_rolls(&mut self, rolls: Rolls<W>) -> Solve<Outcomes<W>> {
        room_for(rolls.iter().map(|(_, count)| f64::from(*count)).sum(), 2)?;
        let items =
            rolls.into_iter().flat_map(|(roll, count)| std::iter::repeat_n(roll, count as usize));
        self.gather(items.collect(), |_, items| {
            Ok(Value::list(items.iter().filter(|item| is_item(item)).cloned().collect())?)
        })
    }

    /// The first `count` cards of a shuffled deck.
    fn shuffled(&mut self, deck: Items, count: u64) -> Solve<LazyList> {
        self.budget.spend(50 + deck.expanded_len()? * 30)?;
        let source = self.pools.deck(deck.iter().map(|card| (card, 1)));
        let source = self.pools.by_class(source);
        let view =
            self.pools.views.part(Part { lane: Lane(0), source, from: 0, length: count as u32 });
        self.pools.check_room()?;
        Ok(self.pools.new_list(view, 1))
    }

    /// `draw` and `shuffle`.
    pub(crate) fn draw(&mut self, deck: Items, count: u64) -> Solve<Outcomes<W>> {
        let hand = self.shuffled(deck, count)?;
        self.pools.value_of(hand).map(Outcomes::One)
    }

    /// `deal`. The sizes include that of the rest.
    pub(crate) fn deal(&mut self, deck: Items, sizes: &[u64]) -> Solve<Outcomes<W>> {
        let (mut rest, mut hands) = (self.shuffled(deck, deck.len())?, Vec::new());
        rest.holding = Holding::Bundled(Tag(0));
        for &size in sizes {
            let mut cut = |cut| self.pools.views.cut(rest.view, cut).ok_or(Halt::Undecided);
            let view = cut(Cut::keep(size as u32))?;
            rest.view = cut(Cut::drop(size as u32))?;
            hands.push(self.pools.value_of(LazyList { view, ..rest })?);
        }
        self.pools.note_nesting(&hands);
        let hands = Value::list(hands)?;
        Ok(Outcomes::One(if self.pools.is_in(&hands) {
            lazy(Lazy::Bundle(Exact(hands)))
        } else {
            hands
        }))
    }
}
