//! Keeps the copies of a lazy list in step.
//!
//! Before a list is copied it gets a tag, and from then on every list that is made from it has that
//! tag too. The frame in which that happened owns the tag. A call that is given such a list does
//! not, since it cannot see the other copies: it stops with a demand, and the owner reveals what is
//! needed and calls again. When one copy is left, it is alone again and can be handed over for good.

use std::rc::Rc;

use smallvec::SmallVec;

use super::readings::Demand;
use super::{Operation, Pools, any_lazy, as_list, is_single_use};
use crate::odds::analysis::facts::Facts;
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::statements::Want;
use crate::odds::states::{Exits, Frame, States, lazy};
use crate::odds::weights::tally::Tally;
use crate::odds::weights::weight::Weight;
use crate::program::Slot;
use crate::value::{Closure, Exact, Holding, KnowledgeId, Lazy, LazyList, Roll, Tag, Value};

type Change<'a> = &'a mut dyn FnMut(LazyList) -> Solve<Option<Value>>;

/// A value with some of its lazy lists replaced, or `None` if none is.
fn changed(value: &Value, change: Change) -> Solve<Option<Value>> {
    Ok(match value {
        Value::Lazy(own) => match &**own {
            Lazy::List(list) => change(*list)?,
            Lazy::Bundle(inner) => {
                changed(&inner.0, change)?.map(|it| lazy(Lazy::Bundle(Exact(it))))
            }
            Lazy::Call(code, inputs) => {
                let inputs: Vec<Value> = inputs.iter().map(|input| input.0.clone()).collect();
                let call =
                    |inputs: Vec<Value>| Lazy::Call(*code, inputs.into_iter().map(Exact).collect());
                all_changed(&inputs, change)?.map(call).map(lazy)
            }
            _ => None,
        },
        Value::List(list) => all_changed(list.items(), change)?.map(Value::list).transpose()?,
        Value::Record(record) => match all_changed(record.values(), change)? {
            Some(values) => {
                let mut record = Rc::unwrap_or_clone(record.clone());
                for (position, value) in values.into_iter().enumerate() {
                    record.replace(position, value)?;
                }
                Some(Value::Record(Rc::new(record)))
            }
            None => None,
        },
        Value::Closure(closure) => {
            closure_changed(closure, change)?.map(Rc::new).map(Value::Closure)
        }
        Value::Roll(roll) => roll_changed(roll, change)?.map(Value::Roll),
        _ => None,
    })
}

fn all_changed(values: &[Value], change: Change) -> Solve<Option<Vec<Value>>> {
    let mut all = None;
    for (place, value) in values.iter().enumerate().filter(|(_, value)| !value.is_plain()) {
        if let Some(new) = changed(value, change)? {
            all.get_or_insert_with(|| values.to_vec())[place] = new;
        }
    }
    Ok(all)
}

fn closure_changed(closure: &Closure, change: Change) -> Solve<Option<Closure>> {
    let captured = all_changed(&closure.captured, change)?;
    Ok(captured.map(|captured| Closure::new(closure.code, captured)).transpose()?)
}

fn roll_changed(roll: &Rc<Roll>, change: Change) -> Solve<Option<Rc<Roll>>> {
    let mut side =
        |side: &Rc<Roll>| roll_changed(side, change).map(|it| it.unwrap_or(side.clone()));
    let new = match &**roll {
        _ if !any_lazy(&Value::Roll(roll.clone()), &mut |_| true) => None,
        Roll::Joined(op, [left, right], _) => Some(Roll::joined(*op, side(left)?, side(right)?)?),
        Roll::Applied(function, argument) => {
            let argument = side(argument)?;
            Some(Roll::Applied(changed(function, change)?.unwrap_or(function.clone()), argument))
        }
        Roll::Code(closure) => closure_changed(closure, change)?.map(Roll::Code),
        Roll::Fixed(value) => changed(value, change)?.map(Roll::Fixed),
    };
    Ok(new.map(Rc::new))
}

fn held_as(list: LazyList, holding: Holding) -> Value {
    lazy(Lazy::List(LazyList { holding, ..list }))
}

/// The place of a tag among those met so far.
fn place_of(tags: &mut SmallVec<[Tag; 4]>, tag: Tag) -> usize {
    tags.iter().position(|&known| known == tag).unwrap_or_else(|| {
        tags.push(tag);
        tags.len() - 1
    })
}

impl<W: Weight> Pools<W> {
    pub(super) fn owns(&self, tag: Tag) -> bool {
        tag >= self.first_own
    }

    /// Whether the frames that are being run can meet a demand.
    pub fn serves(&self, demand: &Demand) -> bool {
        self.owns(demand.tag)
    }

    /// Calls `each` for every held list in some values.
    #[inline]
    fn each_held<'v>(
        &self,
        values: impl IntoIterator<Item = &'v Value>,
        mut each: impl FnMut(Tag, &LazyList),
    ) {
        let may_hold = |value: &&Value| {
            self.are_held
                && (matches!(value, Value::Lazy(_)) || self.are_nested && !value.is_plain())
        };
        for value in values.into_iter().filter(may_hold) {
            any_lazy(value, &mut |lazy| {
                if let Lazy::List(list @ LazyList { holding: Holding::Held(tag), .. }) = lazy {
                    each(*tag, list);
                }
                false
            });
        }
    }

    /// Whether any of the values holds a list that changes when another is read.
    #[inline]
    pub fn any_is_held<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> bool {
        let mut found = false;
        self.each_held(values, |tag, _| found |= self.owns(tag));
        found
    }

    /// Whether that is so in any of some slots, in any state.
    #[inline]
    pub fn are_held_in(&self, slots: &[Slot], states: &States<W>) -> bool {
        let holds =
            |(frame, _): &(Frame, W)| self.any_is_held(slots.iter().map(|&slot| &frame[slot]));
        self.are_held && states.rows.iter().any(holds)
    }

    pub(super) fn own_tags(&self, frame: &[Value]) -> SmallVec<[(Tag, KnowledgeId); 4]> {
        let mut tags = SmallVec::new();
        self.each_held(frame, |tag, list| {
            if self.owns(tag) && !tags.contains(&(tag, list.knowledge)) {
                tags.push((tag, list.knowledge));
            }
        });
        tags
    }

    pub(super) fn count_copies(&self, frame: &[Value], tag: Tag) -> usize {
        let mut count = 0;
        self.each_held(frame, |own, _| count += usize::from(own == tag));
        count
    }

    fn change_held(
        &mut self,
        values: &mut [Value],
        mut change: impl FnMut(&mut Self, Tag, LazyList) -> Solve<Option<Value>>,
    ) -> Solve<()> {
        for value in values {
            if matches!(value, Value::Lazy(_)) || self.are_nested && !value.is_plain() {
                let mut change = |list: LazyList| match list.holding {
                    Holding::Held(tag) => change(self, tag, list),
                    _ => Ok(None),
                };
                changed(value, &mut change)?.into_iter().for_each(|new| *value = new);
            }
        }
        Ok(())
    }

    /// Tells every list with a tag what is now known of its dice.
    pub(super) fn inform(
        &mut self,
        values: &mut [Value],
        tag: Tag,
        knowledge: KnowledgeId,
    ) -> Solve<()> {
        self.change_held(values, |pools, own, list| {
            (own == tag).then(|| pools.value_of(LazyList { knowledge, ..list })).transpose()
        })
    }

    /// Gives the lists of two tags the first of them, and one knowledge.
    pub(super) fn join_tags(
        &mut self,
        frame: &mut [Value],
        [first, second]: [(Tag, KnowledgeId); 2],
    ) -> Solve<()> {
        let (knowledge, by) = self.join_knowledge([first.1, second.1]);
        self.change_held(frame, |pools, tag, list| {
            let view = if tag == second.0 { pools.moved_up(list.view, by) } else { list.view };
            let joined = || held_as(LazyList { knowledge, view, ..list }, Holding::Held(first.0));
            Ok((tag == first.0 || tag == second.0).then(joined))
        })
    }

    /// Makes the value in a slot fit to be copied, with tags that the frame does not use yet.
    pub fn hold(&mut self, frame: &mut [Value], slot: Slot) -> Solve<()> {
        if let Some(list) = as_list(&frame[slot]).filter(|list| list.holding == Holding::Alone) {
            frame[slot] = lazy(Lazy::List(self.with_faces_merged(list)));
        }
        self.hold_as_it_is(frame, slot)
    }

    pub(super) fn hold_as_it_is(&mut self, frame: &mut [Value], slot: Slot) -> Solve<()> {
        if !is_single_use(&frame[slot]) {
            return Ok(());
        }
        let mut used = SmallVec::<[Tag; 8]>::new();
        self.each_held(&*frame, |tag, _| used.push(tag));
        let free = (self.first_own.0..).map(Tag).filter(|tag| !used.contains(tag));
        let nth_free =
            |number: u32| Holding::Held(free.clone().nth(number as usize).unwrap_or_default());
        self.are_held = true;
        let Value::Lazy(own) = frame[slot].clone() else { return Ok(()) };
        frame[slot] = match &*own {
            Lazy::List(list) => held_as(*list, nth_free(0)),
            Lazy::Bundle(Exact(inner)) => {
                let mut open = |list: LazyList| match list.holding {
                    Holding::Bundled(tag) => Ok(Some(held_as(list, nth_free(tag.0)))),
                    _ => Ok(None),
                };
                changed(inner, &mut open)?.unwrap_or(inner.clone())
            }
            _ => return Ok(()),
        };
        Ok(())
    }

    /// Holds all of a frame's last `count` values if any is held, so that they can be read together.
    pub fn hold_operands(&mut self, frame: &mut [Value], count: usize) -> Solve<()> {
        let mut slots = frame.len() - count..frame.len();
        if count < 2 || !self.any_is_held(&frame[slots.clone()]) {
            return Ok(());
        }
        slots.try_for_each(|slot| self.hold(frame, slot))
    }

    /// A value that leaves the frame that owns some of its lists, and takes them with it.
    pub(super) fn released(&mut self, mut value: Value) -> Solve<Value> {
        if !self.any_is_held([&value]) {
            return Ok(value);
        }
        if let Some(list) = as_list(&value) {
            return Ok(held_as(list, Holding::Alone));
        }
        let mut tags = SmallVec::new();
        self.change_held(std::slice::from_mut(&mut value), |pools, tag, list| {
            let bundled = || held_as(list, Holding::Bundled(Tag(place_of(&mut tags, tag) as u32)));
            Ok(pools.owns(tag).then(bundled))
        })?;
        Ok(lazy(Lazy::Bundle(Exact(value))))
    }

    /// The items of a bundled list, each on its own, if no two of them share any dice.
    pub fn unbundled(&mut self, bundle: &Value) -> Solve<Option<Vec<Value>>> {
        let (mut frame, outer) = ([bundle.clone()], self.enter([bundle]));
        let mut take_apart = |pools: &mut Self| {
            pools.hold(&mut frame, 0)?;
            let Value::List(list) = &frame[0] else { return Ok(None) };
            let items = list.items();
            let tags: usize =
                items.iter().map(|it| pools.own_tags(std::slice::from_ref(it)).len()).sum();
            let are_apart =
                tags == pools.own_tags(items).len() && !items.iter().any(Value::is_callable);
            are_apart
                .then(|| items.iter().map(|item| pools.released(item.clone())).collect())
                .transpose()
        };
        let items = take_apart(self);
        self.first_own = outer;
        items
    }

    /// Starts a frame that owns none of the lists in its inputs. Gives the first tag that the frame
    /// around it owns.
    fn enter<'v>(&mut self, inputs: impl IntoIterator<Item = &'v Value>) -> Tag {
        let mut first = self.first_local;
        self.each_held(inputs, |tag, _| first = first.max(Tag(tag.0 + 1)));
        std::mem::replace(&mut self.first_own, first)
    }

    /// A call that is to be followed in the present frames takes its lists back into them.
    pub fn reopen_call(&mut self, value: &mut Value) -> Solve<()> {
        match value {
            Value::Lazy(own) if matches!(&**own, Lazy::Bundle(Exact(Value::Lazy(_)))) => {
                self.hold(std::slice::from_mut(value), 0)
            }
            _ => Ok(()),
        }
    }

    pub fn is_bundle(&self, value: &Value) -> bool {
        super::is_bundle(value)
    }

    pub fn is_bundled_record(&self, value: &Value) -> bool {
        matches!(value, Value::Lazy(own) if matches!(&**own, Lazy::Bundle(Exact(Value::Record(_)))))
    }

    /// Holds the lists that a statement copies, and lets go of those that it uses up.
    fn prepare_frame(&mut self, facts: &Facts, frame: &mut [Value]) -> Solve<()> {
        let mut is_any_held = false;
        for &slot in &facts.inputs {
            if !matches!(frame[slot], Value::Lazy(_)) {
                continue;
            }
            if facts.copies.contains(&slot)
                || super::is_bundle(&frame[slot]) && facts.live_after.has(slot)
            {
                self.hold(frame, slot)?;
            } else if let Some(list @ LazyList { holding: Holding::Held(tag), .. }) =
                as_list(&frame[slot])
                && self.owns(tag)
                && self.count_copies(frame, tag) == 1
            {
                frame[slot] = held_as(list, Holding::Alone);
            }
            is_any_held |= self.any_is_held([&frame[slot]]);
        }
        // Lists that one operation may read together must be of one kind.
        if is_any_held && !facts.usage.makes_lists && !facts.is_compound {
            facts.inputs.iter().try_for_each(|&slot| self.hold(frame, slot))?;
        }
        Ok(())
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// Makes what an expression is going to copy fit for that.
    #[inline]
    pub(crate) fn share_copies(
        &mut self,
        facts: &Facts,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        if !self.pools.are_in_use() {
            return Ok(states);
        }
        let mut states = self.reveal_all(&facts.copies, states, exits)?;
        for (frame, _) in &mut states.rows {
            self.pools.prepare_frame(facts, frame)?;
        }
        Ok(states)
    }

    /// Runs `inner` in frames of its own, which start from these inputs.
    #[inline]
    pub(crate) fn in_own_frames<'v, T>(
        &mut self,
        inputs: impl IntoIterator<Item = &'v Value>,
        inner: impl FnOnce(&mut Self) -> Solve<T>,
    ) -> Solve<T> {
        let outer = self.pools.enter(inputs);
        let result = match inner(self) {
            // Outside, its tag would be taken for another's.
            Err(Halt::Reveal(demand)) if self.pools.serves(&demand) => Err(Halt::Undecided),
            result => result,
        };
        self.pools.first_own = outer;
        result
    }

    /// Runs `inner` with the tags of a top-level `let` set apart, since any frame may read it.
    pub(crate) fn beneath_global<T>(
        &mut self,
        value: &[Value],
        inner: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = (self.pools.first_local, self.pools.enter(value));
        self.pools.first_local = self.pools.first_own;
        let result = inner(self);
        (self.pools.first_local, self.pools.first_own) = outer;
        result
    }

    /// The results of the frames that are being run, made fit to leave them.
    pub(crate) fn release(&mut self, results: Outcomes<W>) -> Solve<Outcomes<W>> {
        let odds = match &results {
            _ if !self.pools.are_held => return Ok(results),
            Outcomes::Many(odds) if !self.pools.any_is_held(odds.values()) => return Ok(results),
            _ => results.odds(),
        };
        let mut tally = Tally::default();
        tally.leak = odds.leak.clone();
        for (value, weight) in &odds.outcomes {
            let released = self.pools.released(value.clone())?;
            // Whatever may be called must look like a function, so it cannot be bundled.
            if super::is_bundle(&released) && matches!(value, Value::Closure(_) | Value::Roll(_)) {
                self.concrete(&released)?.add_to(&mut tally, weight.clone())?;
            } else {
                tally.add(released, weight.clone());
            }
        }
        Ok(Outcomes::of(tally.finish()))
    }

    /// Runs an operation that may copy its values, or read them more than once.
    #[inline]
    pub(crate) fn holding(
        &mut self,
        values: &mut [Value],
        operation: Operation<Self, W>,
    ) -> Solve<Outcomes<W>> {
        if !values.iter().any(is_single_use) {
            return operation(self, values);
        }
        self.in_own_frames(&*values, |solver| {
            let (mut frame, mut exits) = (values.to_vec(), Exits::default());
            (0..frame.len()).try_for_each(|slot| solver.pools.hold(&mut frame, slot))?;
            solver.for_each_value(
                States::one(frame),
                Want::Result,
                &mut exits,
                |solver, frame| operation(solver, &mut frame.clone()),
            )?;
            solver.release(Outcomes::of(exits.returned.finish()))
        })
    }
}
