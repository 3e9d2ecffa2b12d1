//! `for` and `fold` over a lazy list: as sums over it where that will do, or else item by item.

use std::iter::repeat_n;

use super::packing::Packing;
use super::views::{Shape, one};
use super::{Demand, Pools, Waiting, as_list};
use crate::odds::question::budget::{Pace, threshold};
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::statements::for_loops::Loop;
use crate::odds::states::{Exits, Frame, Key, States, lazy};
use crate::odds::weights::weight::Weight;
use crate::program::{Builtin, Slot};
use crate::syntax::ast::BinaryOp;
use crate::value::{Holding, Lazy, LazyList, Value, ViewId};

/// A sorted list that is also read elsewhere is listed, if it has no more multisets than this.
const MOST_LISTED: f64 = 500_000.0;
/// With more than this, one that is made of sets is gone through item by item instead.
const FEW_LISTED: f64 = threshold(500) as f64;
/// Longer lists of pairs are gone through place by place.
const MOST_PAIRS_SWEPT: u32 = 4;
const MOST_REVEALED_IN_ADVANCE: usize = 3;

/// One turn of a loop, for the item that is the last value of each frame. It gives the states that
/// go on, and adds those that leave the loop to the others.
pub(super) type Turn<'a, S, W> =
    &'a dyn Fn(&mut S, States<W>, &mut States<W>, &mut Exits<W>) -> Solve<States<W>>;

/// One step of a fold, from the result so far and the next item.
type Step<'a, S, W> = &'a dyn Fn(&mut S, [Value; 2]) -> Solve<Outcomes<W>>;
type NextItem<'a, S, W> = &'a mut dyn FnMut(
    &mut S,
    States<W>,
    &mut States<W>,
    &mut Exits<W>,
) -> Solve<Result<States<W>, States<W>>>;

/// What the turns of a loop that only adds up do with the items of a list.
enum Additions {
    /// For each sum, a view of what each turn adds to it.
    Fixed(Vec<ViewId>),
    /// The same for several small sums, in one view.
    Packed(ViewId, Packing),
    /// The turns roll. This view has one item in the place of all for which they roll alike.
    Rolled(ViewId),
}

fn last(frame: &Frame) -> &Value {
    frame.last().unwrap_or(&Value::None)
}

impl<'p, W: Weight> Solver<'_, 'p, W> {
    /// A `for` over a list that is lazy, or that has something lazy in it.
    pub(crate) fn run_over_pool(
        &mut self,
        each: &Loop<'p>,
        value: &Value,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let turn: Turn<Self, W> =
            &|solver, states, left, exits| solver.for_turn(each, states, left, exits);
        let sums =
            states.rows.iter().map(|(frame, _)| each.sums(frame)).reduce(Option::and).flatten();
        let (Some(list), Some(sums)) = (as_list(value).filter(|list| !list.is_joined), sums) else {
            return self.run_over(value, states, exits, turn);
        };
        // The turns may come in any order, but a mixed pool has none until it is sorted.
        let in_any_order = |solver: &mut Self, view, states, exits: &mut Exits<W>| {
            let views = &mut solver.pools.views;
            let view = if views.split_front(view).is_none() {
                views.in_standard_order(view)
            } else {
                view
            };
            let list = solver.pools.value_of(LazyList { view, ..list })?;
            solver.run_over(&list, states, exits, turn)
        };
        let bare = self.pools.views.unordered(list.view);
        let read: Vec<Slot> =
            each.inputs().iter().copied().filter(|slot| !sums.contains(slot)).collect();
        let [mut done, mut rest, mut revealing] = [(); 3].map(|()| States::default());
        for alike in states.split(&read) {
            match self.amounts_over(each, bare, &alike.rows[0].0, &sums)? {
                Some(Additions::Fixed(amounts)) => {
                    done.append(self.add_sums(list, &amounts, &sums, alike, exits)?)?
                }
                Some(Additions::Packed(view, packing)) => {
                    let list = LazyList { view, ..list };
                    done.append(self.add_packed(list, &packing, &sums, alike, exits)?)?
                }
                Some(Additions::Rolled(view)) if view != bare => {
                    done.append(in_any_order(self, view, alike, exits)?)?
                }
                None if each.reads_lazily(&self.pools, &alike.rows[0].0) => {
                    revealing.append(alike)?
                }
                _ => rest.append(alike)?,
            }
        }
        done.append(in_any_order(self, bare, rest, exits)?)?;
        done.append(self.run_over(value, revealing, exits, turn)?)?;
        Ok(done)
    }

    /// Reveals in advance what the turns would all ask of other lists, if they only add up. The
    /// list to go through is the last value of each frame.
    pub(crate) fn reveal_for_turns(
        &mut self,
        each: &Loop<'p>,
        mut states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        if !self.pools.are_held_in(each.inputs(), &states) {
            return Ok(states);
        }
        for _ in 0..MOST_REVEALED_IN_ADVANCE {
            let mut waiting = Waiting::default();
            for (frame, weight) in std::mem::take(&mut states.rows) {
                match self.demand_of_every_turn(each, &frame)? {
                    Some(demand) => waiting.entry(demand).or_default().push((frame, weight)),
                    None => states.rows.push((frame, weight)),
                }
            }
            if waiting.is_empty() {
                break;
            }
            while !waiting.is_empty() {
                states.append(self.reveal(&mut waiting, false, exits)?)?;
            }
        }
        Ok(states)
    }

    /// Two items with the same demand are taken to show that it does not depend on the item.
    fn demand_of_every_turn(&mut self, each: &Loop<'p>, frame: &Frame) -> Solve<Option<Demand>> {
        let (Some(list), Some(sums)) = (as_list(last(frame)), each.sums(frame)) else {
            return Ok(None);
        };
        let (view, mut demands) = (self.pools.views[list.view].clone(), Vec::new());
        for item in view.values().take(2) {
            match self
                .in_own_frames(frame, |solver| solver.amounts_of(each, frame, &sums, Some(item)))
            {
                Err(Halt::Reveal(demand)) => demands.push(demand),
                other => return other.map(|_| None),
            }
        }
        Ok(match demands[..] {
            [first, second] if first == second && self.pools.serves(&first) => Some(first),
            _ => None,
        })
    }

    /// What the turns add, unless one of them fails or has to reveal something.
    fn amounts_over(
        &mut self,
        each: &Loop<'p>,
        view: ViewId,
        frame: &Frame,
        sums: &[Slot],
    ) -> Solve<Option<Additions>> {
        let (list, mut rows) = (self.pools.views[view].clone(), Vec::new());
        for item in list.values() {
            match self
                .in_own_frames(frame, |solver| solver.amounts_of(each, frame, sums, Some(item)))
            {
                Ok(Some((ways, leak))) => rows.push((ways, leak.gone)),
                Ok(None) | Err(Halt::Reveal(_)) => return Ok(None),
                Err(halt) => return Err(halt),
            }
        }
        if rows.iter().any(|(ways, gone)| ways.len() != 1 || !gone.is_zero()) {
            let view = self.pools.views.with_one_of_each_kind(view, |a, b| rows[a] == rows[b]);
            return Ok(Some(Additions::Rolled(view)));
        }
        let view_of = |pools: &mut Pools<W>, amount: &dyn Fn(&[i64]) -> i64| {
            let amount = |item: &Value| {
                list.index_of(item).map(|at| amount(&rows[at].0[0].0)).filter(|&it| it != 0)
            };
            let amounts = pools
                .views
                .map(view, &|it| amount(it).map_or_else(Key::default, |n| one(Value::Int(n))));
            pools.can_be_summed(amounts).then_some(amounts)
        };
        let turns = rows.iter().map(|(ways, _)| &ways[0].0[..]);
        if let Some(packing) = Packing::of(turns, sums.len(), list.most)
            && let Some(view) = view_of(&mut self.pools, &|amounts| packing.pack(amounts))
        {
            return Ok(Some(Additions::Packed(view, packing)));
        }
        let column = |sum: usize| view_of(&mut self.pools, &|amounts| amounts[sum]);
        Ok((0..sums.len()).map(column).collect::<Option<_>>().map(Additions::Fixed))
    }

    /// Adds to some slots the amounts that are packed in the sum of a list.
    fn add_packed(
        &mut self,
        list: LazyList,
        packing: &Packing,
        sums: &[Slot],
        mut states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let list = self.pools.value_of(list)?;
        states.edit(|frame| frame.push(list.clone()));
        let sum = |solver: &mut Self, frame: &Frame| {
            solver.builtin(0, Builtin::Sum, &mut [last(frame).clone()])
        };
        self.split_each(states, exits, sum, |frame, total| {
            frame.pop();
            for (&slot, amount) in sums.iter().zip(packing.unpack(total.as_int().unwrap_or(0))) {
                if let Value::Int(sum) = &mut frame[slot] {
                    *sum += amount;
                }
            }
        })
    }

    /// Adds the sum of a view to each of some slots.
    fn add_sums(
        &mut self,
        list: LazyList,
        amounts: &[ViewId],
        sums: &[Slot],
        mut states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        for (frame, _) in &mut states.rows {
            let top = frame.len();
            frame.push(lazy(Lazy::List(list)));
            if amounts.len() > 1 && list.holding == Holding::Alone {
                self.pools.hold_as_it_is(frame, top)?;
            }
            let held = frame.pop().as_ref().and_then(as_list).ok_or(Halt::Undecided)?;
            for &view in amounts {
                frame.push(self.pools.value_of(LazyList { view, ..held })?);
            }
        }
        for &slot in sums.iter().rev() {
            let add = |solver: &mut Self, frame: &Frame| {
                let amount = solver.builtin(0, Builtin::Sum, &mut [last(frame).clone()])?;
                solver.binary(
                    BinaryOp::Add,
                    [Outcomes::One(frame[slot].clone()), amount].into_iter().collect(),
                )
            };
            states = self.split_each(states, exits, add, |frame, total| {
                frame.pop();
                frame[slot] = total;
            })?;
        }
        Ok(states)
    }

    /// A fold, as a loop whose only local is the result so far. `inputs` are the start, and
    /// whatever else the step reads.
    pub(super) fn fold_list(
        &mut self,
        list: LazyList,
        inputs: &[Value],
        step: Step<Self, W>,
    ) -> Solve<Outcomes<W>> {
        let list = match list.holding {
            Holding::Alone => lazy(Lazy::List(list)),
            _ => self.spell_out(list)?.sure().ok_or(Halt::Undecided)?,
        };
        self.in_own_frames(inputs, |solver| {
            let call = |solver: &mut Self, frame: &Frame| {
                step(solver, [frame[0].clone(), last(frame).clone()])
            };
            let (start, mut exits) = (States::one(vec![inputs[0].clone()]), Exits::default());
            let ends = solver.run_over(&list, start, &mut exits, &|solver, states, _, exits| {
                solver.split_each(states, exits, call, |frame, result| {
                    frame.pop();
                    frame[0] = result;
                })
            })?;
            for (mut frame, weight) in ends.rows {
                exits.returned.add(frame.swap_remove(0), weight);
            }
            Ok(Outcomes::of(exits.returned.finish()))
        })
    }

    pub(super) fn run_over(
        &mut self,
        value: &Value,
        mut states: States<W>,
        exits: &mut Exits<W>,
        turn: Turn<Self, W>,
    ) -> Solve<States<W>> {
        let list = as_list(value).filter(|list| !list.is_joined);
        if states.is_empty() {
            return Ok(states);
        }
        if let Some(rolls) = list.and_then(|list| self.pools.rolls_in(list)) {
            let rolls = rolls.into_iter().flat_map(|(roll, count)| repeat_n(roll, count as usize));
            let mut rolls = rolls.collect::<Vec<_>>().into_iter();
            let most = rolls.len();
            return self.item_by_item(
                states,
                most,
                exits,
                turn,
                &mut |solver, states, _, exits| {
                    let Some(roll) = rolls.next() else { return Ok(Err(states)) };
                    solver.split_each(states, exits, |_, _| Ok(roll.clone()), Frame::push).map(Ok)
                },
            );
        }
        if let Some(list) =
            list.filter(|&list| self.pools.is_untouched(list) && self.suits_a_sweep(list.view))
        {
            return self.walk_by_face(list.view, states, exits, turn);
        }
        for (frame, _) in &mut states.rows {
            frame.push(value.clone());
            let top = frame.len() - 1;
            self.pools.hold(frame, top)?;
        }
        let most = list.map_or(0, |list| self.pools.views[list.view].most as usize);
        let mut ends =
            self.item_by_item(states, most, exits, turn, &mut |solver, states, left, exits| {
                let mut states =
                    solver.split_each(states, exits, Self::next_item, |frame, step| {
                        frame.pop();
                        frame.extend(step.as_items().into_iter().flat_map(|both| both.iter()));
                    })?;
                for (mut frame, weight) in
                    states.rows.extract_if(.., |(it, _)| it[it.len() - 2].is_none())
                {
                    frame.pop();
                    left.push(frame, weight)?;
                }
                Ok(Ok(states))
            })?;
        ends.edit(|frame| drop(frame.pop()));
        ends.merge()?;
        Ok(ends)
    }

    fn suits_a_sweep(&self, id: ViewId) -> bool {
        let mut view = &self.pools.views[id];
        while let Shape::Map(inner, _) = *view.shape {
            view = &self.pools.views[inner];
        }
        view.is_ordered
            && (view.most <= MOST_PAIRS_SWEPT
                || !matches!(*view.shape, Shape::Zip(_))
                || self
                    .pools
                    .views
                    .parts(id)
                    .iter()
                    .any(|part| self.pools.views.is_mixed(part.source)))
    }

    /// Takes turns for as long as `next` pushes an item on each frame, or `Unset` for no turn. It
    /// gives the states back as an `Err` when the list has ended for them all.
    fn item_by_item(
        &mut self,
        mut states: States<W>,
        most: usize,
        exits: &mut Exits<W>,
        turn: Turn<Self, W>,
        next: NextItem<Self, W>,
    ) -> Solve<States<W>> {
        let (mut left, mut pace) = (States::default(), Pace::new(&self.budget, states.len()));
        for turns in 1.. {
            let mut with_item = match next(self, states, &mut left, exits)? {
                Ok(states) if !states.is_empty() => states,
                Ok(states) | Err(states) => {
                    left.append(states)?;
                    break;
                }
            };
            let idle =
                with_item.rows.extract_if(.., |(frame, _)| matches!(last(frame), Value::Unset));
            let mut idle = States::of(idle.collect());
            idle.edit(|frame| drop(frame.pop()));
            states = turn(self, with_item, &mut left, exits)?;
            states.append(idle)?;
            states.merge()?;
            pace.note(&self.budget, states.len(), most.saturating_sub(turns) as f64)?;
        }
        Ok(left)
    }

    /// The rest of the list that ends a frame, and its first item. The rest is `none` at the end,
    /// and the item is `Unset` if a filter has left it out.
    fn next_item(&mut self, frame: &Frame) -> Solve<Outcomes<W>> {
        let both = |rest: Value, item: Option<Value>| {
            Ok(Outcomes::One(Value::list(vec![rest, item.unwrap_or(Value::Unset)])?))
        };
        let Some(list) = as_list(last(frame)) else {
            let whole = self.spell_out_on_fault(std::slice::from_ref(last(frame)), |solver| {
                Ok(Outcomes::One(solver.machine.loop_items(last(frame).clone())?))
            })?;
            let whole = whole.sure().unwrap_or_default();
            // Each state gets its own copy of the rest, which is hashed and compared as they merge.
            self.budget.spend(50 + 6 * whole.bulk().size())?;
            let mut items = whole.as_items().into_iter().flat_map(|items| items.iter());
            return match items.next() {
                Some(item) => both(Value::list(items.collect())?, Some(item)),
                None => both(Value::None, None),
            };
        };
        let is_read_elsewhere = matches!(list.holding, Holding::Held(tag) if !self.pools.owns(tag) || self.pools.count_copies(frame, tag) > 1)
            || !self.pools.knowledge[list.knowledge].facts.is_empty()
                && self.pools.views[list.view].most > 0;
        let multisets = || self.pools.count_multisets(&self.pools.views.parts(list.view));
        let multisets =
            (is_read_elsewhere && self.pools.views[list.view].is_ordered).then(multisets);
        let views = &mut self.pools.views;
        let halves = match multisets {
            _ if list.is_joined => None,
            Some(count)
                if count > FEW_LISTED
                    && let Some(halves) = views.split_by_item(list.view) =>
            {
                Some(halves)
            }
            Some(count) if count <= MOST_LISTED => None,
            _ => views.split_front(list.view),
        };
        let Some([start, rest]) = halves else {
            return Err(self.pools.demand_all(std::slice::from_ref(last(frame))));
        };
        self.pools.move_on_to(LazyList { view: start, ..list })?;
        // All states turn over the same places, needed or not, so that they can merge.
        if let Shape::Map(inner, _) = *self.pools.views[start].shape
            && self.pools.is_made_place_by_place(inner)
        {
            self.spell_out(LazyList { view: inner, ..list })?;
        }
        let start = self.spell_out(LazyList { view: start, ..list })?.sure().unwrap_or_default();
        let mut items = start.as_items().into_iter().flat_map(|items| items.iter());
        let (item, more) = (items.next(), self.pools.views.known(items));
        let view = self.pools.views.join([more, rest]);
        both(self.pools.value_of(LazyList { view, ..list })?, item)
    }
}
