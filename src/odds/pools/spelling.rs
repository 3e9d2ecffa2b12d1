//! Spells lazy values out, for code that no reading serves.

use smallvec::SmallVec;

use super::knowledge::finished;
use super::readings::{Demand, Need, Reading};
use super::source::Form;
use super::sweep::Fold;
use super::views::window::Cut;
use super::views::{Lane, Leaf, Shape, are_apart};
use super::{Operation, Pools, any_lazy, as_list, is_bundle};
use crate::odds::question::budget::room_for;
use crate::odds::question::faults::{Halt, Solve, too_many_outcomes_unless};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::{Exits, Key, States, lazy};
use crate::odds::weights::tally::{Map, Tally, credit};
use crate::odds::weights::weight::Weight;
use crate::program::Slot;
use crate::value::{Holding, KnowledgeId, Lazy, LazyList, Value, ViewId};

/// The start of a list, and the cards that have gone into it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Start {
    items: Key,
    drawn: SmallVec<[(Lane, u32); 4]>,
}

impl<W: Weight> Pools<W> {
    /// The next list to reveal, on the way to all of a resolved view.
    pub(super) fn next_to_list(&mut self, id: ViewId) -> Solve<Reading> {
        let view = self.views[id].clone();
        let hidden = view.shape.children().iter().find(|&&it| self.views[it].known().is_none());
        match (&*view.shape, hidden) {
            (Shape::Forgotten { wager, .. } | Shape::Jumbled(_, wager), _) => {
                Err(self.lose(*wager))
            }
            _ if let Some(wager) = view.forgotten => Err(self.lose(wager)),
            (_, Some(&inner)) if !view.is_ordered || self.is_made_place_by_place(id) => {
                self.next_to_list(inner)
            }
            _ if view.is_ordered => Ok(Reading { view: id, fold: Fold::List }),
            _ => {
                let first = self.views.cut(id, Cut::keep(1)).ok_or(Halt::Undecided)?;
                Ok(Reading { view: first, fold: Fold::List })
            }
        }
    }

    /// Whether each item of a view comes from the dice at one place, with no sorting in between.
    pub(super) fn is_made_place_by_place(&self, id: ViewId) -> bool {
        let shape = &*self.views[id].shape;
        matches!(shape, Shape::Known(_) | Shape::Part(_) | Shape::Map(..) | Shape::Zip(_))
            && shape.children().iter().all(|&inner| self.is_made_place_by_place(inner))
    }

    /// What stops the work until some of the lazy values in these values are better known.
    pub fn demand_all(&mut self, values: &[Value]) -> Halt {
        let (mut lists, mut fields, mut alikes) = (Vec::new(), Vec::new(), Vec::new());
        for value in values {
            any_lazy(value, &mut |own| {
                match *own {
                    Lazy::Alike(id) => alikes.push(lazy(Lazy::Alike(id))),
                    Lazy::List(list) => lists.push(list),
                    Lazy::Unread { site } => fields.push(site),
                    _ => {}
                }
                false
            });
        }
        if let Err(halt) = self.tell_apart(&alikes) {
            return halt;
        }
        for LazyList { holding, knowledge, view, .. } in lists {
            let view = self.resolve(knowledge, view);
            if let (Holding::Held(tag), None) = (holding, self.views[view].known()) {
                if let Err(halt) = self.check_count_of_lists(knowledge, view) {
                    return self.placed(halt, view);
                }
                let demand =
                    |reading| Halt::Reveal(Demand { tag, knowledge, need: Need::Answer(reading) });
                return self.next_to_list(view).map_or_else(|halt| halt, demand);
            }
            if self.views[view].known().is_some() && !self.wagers.resolves_every_row {
                self.wagers.resolves_every_row = true;
                return self.restart();
            }
        }
        fields.into_iter().fold(Halt::Undecided, |_, site| self.lose_field(site))
    }

    /// Roughly how many lists a leaf can be. It errs on the low side.
    fn count_sequences(&self, leaf: &Leaf) -> f64 {
        let different = leaf.items.iter().filter(|items| items.0.len() == 1);
        let faces = different.collect::<rustc_hash::FxHashSet<_>>().len() as f64;
        let is_deck = self.sources[leaf.part.source].is_deck();
        let choices = |drawn: u32| (faces - if is_deck { drawn.into() } else { 0.0 }).max(1.0);
        (0..leaf.part.length).map(choices).product()
    }

    /// Refuses in advance to list a row of dice that can fall in too many ways.
    fn check_count_of_lists(&self, knowledge: KnowledgeId, view: ViewId) -> Solve<()> {
        let is_free =
            self.knowledge[knowledge].facts.is_empty() && are_apart(&self.views.parts(view));
        let Some(leaves) = self.views.leaves(view).filter(|_| is_free) else { return Ok(()) };
        room_for(
            leaves.iter().map(|leaf| self.count_sequences(leaf)).product(),
            self.views[view].most as usize + 8,
        )
    }

    /// Points a refusal at where the dice of a view were first rolled.
    pub(super) fn placed(&self, halt: Halt, view: ViewId) -> Halt {
        let longest = self.views.parts(view).into_iter().max_by_key(|part| part.length);
        let place = longest.and_then(|part| {
            let (places, origin) = (&self.sources.places, self.sources[part.source].origin);
            let any_length =
                || places.iter().find(|((source, _), _)| *source == origin).map(|(_, place)| place);
            places.get(&(origin, part.length)).or_else(any_length)
        });
        match (&halt, place) {
            (Halt::Fault(fault), Some(&place))
                if fault.code == "odds-too-large" && fault.span.is_none() =>
            {
                let remedy = "Ask less about this list, such as its total or one count instead of every item, or make it shorter";
                too_many_outcomes_unless(remedy)
                    .at(place)
                    .label("too much of this has to be told apart")
                    .into()
            }
            _ => halt,
        }
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// Every ordinary value that a list can be. For a held list that is one, or else a demand.
    pub(super) fn spell_out(&mut self, list: LazyList) -> Solve<Outcomes<W>> {
        let list =
            if list.holding == Holding::Alone { self.pools.with_faces_merged(list) } else { list };
        let id = self.pools.resolve(list.knowledge, list.view);
        let (view, mut value) = (self.pools.views[id].clone(), [lazy(Lazy::List(list))]);
        if let Some(items) = view.known() {
            return finished(items, list.is_joined).map(Outcomes::One);
        }
        if list.holding != Holding::Alone {
            return Err(self.pools.demand_all(&value));
        }
        let is_free = self.pools.knowledge[list.knowledge].facts.is_empty()
            && are_apart(&self.pools.views.parts(id));
        let lists = match self.pools.views.leaves(id) {
            _ if view.is_ordered => self.read(list, Fold::List),
            Some(_) if is_free => self
                .pools
                .check_count_of_lists(list.knowledge, id)
                .and_then(|()| self.sequences(id)),
            _ => return self.holding(&mut value, &mut |solver, value| solver.concrete(&value[0])),
        };
        let lists = lists.map_err(|halt| self.pools.placed(halt, id))?;
        if !list.is_joined {
            return Ok(lists);
        }
        self.then(lists, |_, list| {
            let items = list.as_items().map(|items| items.to_vec()).transpose()?;
            finished(&items.unwrap_or_default(), true).map(Outcomes::One)
        })
    }

    /// The lists that a view of leaves and known items can be, if no two share a die.
    fn sequences(&mut self, view: ViewId) -> Solve<Outcomes<W>> {
        let pieces = self.pools.views.pieces(view);
        let length = self.pools.views[view].most as usize;
        let mut starts = Map::from_iter([(Start::default(), W::one())]);
        for piece in pieces {
            let Some(leaf) = self.pools.views.as_leaf(piece) else {
                let known = self.pools.views[piece].known().unwrap_or_default();
                let longer = |(mut start, weight): (Start, W)| {
                    start.items.0.extend(known.iter().cloned());
                    (start, weight)
                };
                starts = starts.into_iter().map(longer).collect();
                continue;
            };
            for _ in leaf.part.places() {
                starts = self.one_more(starts, &leaf, length)?;
            }
        }
        let mut tally = Tally::default();
        for (start, weight) in starts {
            Outcomes::One(Value::list(start.items.0.into_vec())?).add_to(&mut tally, weight)?;
        }
        Ok(Outcomes::of(tally.finish()))
    }

    fn one_more(
        &mut self,
        starts: Map<Start, W>,
        leaf: &Leaf,
        length: usize,
    ) -> Solve<Map<Start, W>> {
        let (source, lane) = (self.pools.sources[leaf.part.source].clone(), leaf.part.lane);
        let (chances, mut longer) = (source.chances(0), Map::default());
        for (start, weight) in starts {
            self.budget.spend(chances.len() * (15 + start.items.0.len() + weight.cost()))?;
            let drawn = || start.drawn.iter().filter(|(own, _)| *own == lane);
            for (face, chance) in chances.iter().enumerate() {
                let (mut next, mut chance) = (start.clone(), chance.clone());
                if let Form::Deck(cards) = &source.form {
                    let all = cards.iter().sum::<u32>() - drawn().count() as u32;
                    let own = cards[face] - drawn().filter(|it| it.1 == face as u32).count() as u32;
                    chance = W::ratio(own.into(), all.into());
                    next.drawn.push((lane, face as u32));
                    next.drawn.sort_unstable();
                }
                if !chance.is_zero() {
                    next.items.0.extend(leaf.items[face].0.iter().cloned());
                    credit(&mut longer, next, weight.times(&chance));
                }
            }
            room_for(longer.len() as f64, length + 10)?;
        }
        Ok(longer)
    }

    /// The outcomes of a value, with nothing lazy left in them.
    pub(crate) fn concrete(&mut self, value: &Value) -> Solve<Outcomes<W>> {
        match (as_list(value), self.pools.reveal(value)) {
            (Some(list), _) => {
                self.pools.tell_items_apart(list.view)?;
                self.spell_out(list)
            }
            _ if is_bundle(value) => {
                self.holding(&mut [value.clone()], &mut |solver, value| solver.concrete(&value[0]))
            }
            (None, Outcomes::One(_)) if self.pools.is_in(value) => {
                Err(self.pools.demand_all(std::slice::from_ref(value)))
            }
            (None, plain) => Ok(plain),
        }
    }

    /// Splits the states until nothing in these slots is lazy.
    pub(crate) fn spell_out_slots(
        &mut self,
        slots: &[Slot],
        mut states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        for &slot in slots {
            states = self.split_each(
                states,
                exits,
                |solver, frame| solver.concrete(&frame[slot]),
                |frame, value| frame[slot] = value,
            )?;
        }
        Ok(states)
    }

    /// Runs an operation that must not meet anything lazy.
    pub(crate) fn on_concrete(
        &mut self,
        values: &mut [Value],
        mut operation: impl FnMut(&mut Self, &mut [Value]) -> Solve<Outcomes<W>>,
    ) -> Solve<Outcomes<W>> {
        if !values.iter().any(|value| self.pools.is_in(value)) {
            return operation(self, values);
        }
        if let Some(got) = self.on_class(values, &mut operation)? {
            return Ok(got);
        }
        let operands = self.operands(&*values, Self::concrete)?;
        self.product(operands, operation)
    }

    /// Runs an operation that may move the lazy values inside its operands, and fails if it looks
    /// into one. An operand that is itself a lazy list is spelt out.
    pub(crate) fn pass_lazily(
        &mut self,
        values: &mut [Value],
        mut operation: impl FnMut(&mut Self, &mut [Value]) -> Solve<Outcomes<W>>,
    ) -> Solve<Outcomes<W>> {
        if !values.iter().any(|value| self.pools.is_in(value)) {
            return operation(self, values);
        }
        if let Some(got) = self.on_class(values, &mut operation)? {
            return Ok(got);
        }
        let operands = self.operands(&*values, |solver, value| match as_list(value) {
            Some(_) => solver.concrete(value),
            None => Ok(Outcomes::One(value.clone())),
        })?;
        self.product(operands, |solver, values| solver.move_lazily(values, &mut operation))
    }

    /// The same for an operation that may also move its operands.
    pub(crate) fn move_lazily(
        &mut self,
        values: &mut [Value],
        operation: Operation<Self, W>,
    ) -> Solve<Outcomes<W>> {
        self.holding(values, &mut |solver, values| {
            solver.pools.note_nesting(values);
            let before = values.to_vec();
            solver.spell_out_on_fault(&before, |solver| operation(solver, values))
        })
    }

    /// A fault may only mean that the evaluator met something lazy in these values.
    pub(crate) fn spell_out_on_fault(
        &mut self,
        values: &[Value],
        operation: impl FnOnce(&mut Self) -> Solve<Outcomes<W>>,
    ) -> Solve<Outcomes<W>> {
        match operation(self) {
            Err(Halt::Fault(fault))
                if fault.has_a_path() && values.iter().any(|value| self.pools.is_in(value)) =>
            {
                Err(self.pools.demand_all(values))
            }
            result => result,
        }
    }
}
