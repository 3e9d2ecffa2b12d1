//! Merges the faces that a script cannot tell apart, when it works through a list place by place.
//!
//! A script that turns over cards until it finds an ace does not care which others it passes. So
//! the faces are sorted into classes, and a card is only known to be one of its class. An operation
//! on such a card is tried on every face of the class. If the script ever needs a result that
//! differs between them, the class is split by that result and the question starts again. At first
//! there is one class, so only what the script asks about is ever told apart. Cards that tie in a
//! sort are merged in the same way.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::operations::are_plain_data;
use super::source::SourceId;
use super::views::one;
use super::{Operation, Pools, as_list};
use crate::odds::question::budget::threshold;
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::{Key, is_same, lazy};
use crate::odds::weights::tally::Map;
use crate::odds::weights::weight::Weight;
use crate::value::{AlikeId, Exact, Lazy, LazyList, Value, ViewId};

/// A source needs this many faces for merging to be worth a restart, and may have this many.
const FEWEST_FACES: usize = threshold(5);
const MOST_FACES: usize = 500;
/// After so many splits, the script is taken to tell all faces apart.
const MOST_SPLITS: u32 = 24;

/// A value that is known to come from one of some faces, and what it is for each of them.
#[derive(PartialEq, Eq, Hash)]
struct Alike {
    faces: Key,
    values: Key,
}

#[derive(Default)]
pub(super) struct Classes {
    /// The sources whose faces are merged.
    merged: Vec<SourceId>,
    /// The class of each face. Those that are not listed are in class 0.
    of_face: FxHashMap<Exact, usize>,
    count: usize,
    splits: u32,
    alikes: IndexSet<Rc<Alike>, FxBuildHasher>,
}

pub(super) fn as_alike(value: &Value) -> Option<AlikeId> {
    match value {
        Value::Lazy(lazy) if let Lazy::Alike(id) = **lazy => Some(id),
        _ => None,
    }
}

/// A condition is needed at once, and a function must look like one, so neither can wait.
fn can_wait(value: &Value) -> bool {
    value.as_bool().is_none() && are_plain_data([value].into_iter())
}

impl Classes {
    pub fn are_in_use(&self) -> bool {
        !self.alikes.is_empty()
    }

    fn get(&self, value: &Value) -> Option<&Rc<Alike>> {
        as_alike(value).map(|id| &self.alikes[id.0 as usize])
    }

    /// One of the values that a value may be.
    pub fn example<'a>(&'a self, value: &'a Value) -> &'a Value {
        self.get(value).map_or(value, |alike| &alike.values.0[0])
    }

    fn value_of(&mut self, faces: Key, values: Key) -> Value {
        if values.0.iter().all(|value| is_same(value, &values.0[0])) {
            return values.0[0].clone();
        }
        let (index, _) = self.alikes.insert_full(Rc::new(Alike { faces, values }));
        lazy(Lazy::Alike(AlikeId(index as u32)))
    }

    /// Keeps two faces in one class only if their keys are the same.
    fn split(&mut self, faces: &Key, keys: &Key) {
        let mut parts = Map::<(usize, Exact), ()>::default();
        for (face, key) in faces.0.iter().zip(&keys.0) {
            let class = self.of_face.entry(Exact(face.clone())).or_default();
            *class = self.count + 1 + parts.insert_full((*class, Exact(key.clone())), ()).0;
        }
        self.count += parts.len();
    }
}

impl<W: Weight> Pools<W> {
    /// Starts again with the faces of a source merged, if that is still to be tried.
    pub(super) fn start_merging(&mut self, source: SourceId) -> Solve<()> {
        let faces = &self.sources[source].faces;
        if self.classes.splits >= MOST_SPLITS
            || !(FEWEST_FACES..=MOST_FACES).contains(&faces.len())
            || self.classes.merged.contains(&source)
            || !faces.iter().all(can_wait)
            || !self.wagers.is_open()
        {
            return Ok(());
        }
        self.classes.merged.push(source);
        Err(self.restart())
    }

    /// Gives merging up, and tells whether anything was being merged.
    pub fn stop_merging(&mut self) -> bool {
        let was_merging = self.classes.are_in_use() && self.classes.splits < MOST_SPLITS;
        self.classes.splits = MOST_SPLITS;
        self.work_out_anew();
        was_merging
    }

    /// The source to use in the place of a new die or deck: the same with one face for each class.
    pub(super) fn by_class(&mut self, id: SourceId) -> SourceId {
        if self.classes.splits >= MOST_SPLITS || !self.classes.merged.contains(&id) {
            return id;
        }
        let (source, mut classes) = (self.sources[id].clone(), Map::<usize, Vec<usize>>::default());
        for (index, face) in source.faces.iter().enumerate() {
            let class = self.classes.of_face.get(&Exact(face.clone())).copied();
            classes.entry(class.unwrap_or(0)).or_default().push(index);
        }
        let face_for = |members: Vec<usize>| {
            let faces = Key(members.iter().map(|&index| source.faces[index].clone()).collect());
            (self.classes.value_of(faces.clone(), faces), members)
        };
        let groups: Vec<_> = classes.into_values().map(face_for).collect();
        let Some(merged) = self.grouped(id, &groups).filter(|&merged| merged != id) else {
            return id;
        };
        self.are_nested = true;
        self.wagers.share_habits(merged, id);
        merged
    }

    /// A view in which the items that have one key are known only by their class, with the key of
    /// each of its items. Ties then have no order to keep. `None` if the script tells them apart.
    pub(super) fn with_ties_merged(
        &mut self,
        id: ViewId,
        keys: &[Value],
    ) -> Option<(ViewId, Vec<Value>)> {
        let (view, mut ties) = (self.views[id].clone(), Map::<Exact, Key>::default());
        for (item, key) in view.values().zip(keys) {
            ties.entry(Exact(key.clone())).or_default().0.push(item.clone());
        }
        let class = |item: &Value| self.classes.of_face.get(&Exact(item.clone()));
        let is_whole = |tied: &Key| tied.0.iter().all(|item| class(item) == class(&tied.0[0]));
        if ties.len() == keys.len()
            || self.classes.splits >= MOST_SPLITS
            || !view.values().all(can_wait)
            || !ties.values().all(is_whole)
        {
            return None;
        }
        self.are_nested = true;
        let merged = |(key, tied): (Exact, Key)| (key, self.classes.value_of(tied.clone(), tied));
        let items: Map<Exact, Value> = ties.into_iter().map(merged).collect();
        let rule =
            |item: &Value| Some(one(items[&Exact(keys[view.index_of(item)?].clone())].clone()));
        let id = self.views.map(id, &|item| rule(item).unwrap_or_default());
        let keys: Map<Exact, Value> =
            items.into_iter().map(|(key, it)| (Exact(it), key.0)).collect();
        let keys = self.views[id].items.iter().map(|item| keys.get(item).cloned());
        Some((id, keys.collect::<Option<_>>()?))
    }

    fn split_class(&mut self, faces: &Key, keys: &Key) -> Halt {
        self.classes.split(faces, keys);
        self.classes.splits += 1;
        self.work_out_anew()
    }

    /// Fails, to start again, unless each of these values is known exactly.
    pub(super) fn tell_apart<'v>(
        &mut self,
        values: impl IntoIterator<Item = &'v Value>,
    ) -> Solve<()> {
        if !self.classes.are_in_use() {
            return Ok(());
        }
        let alikes: Vec<_> =
            values.into_iter().filter_map(|it| self.classes.get(it).cloned()).collect();
        let Some((last, others)) = alikes.split_last() else { return Ok(()) };
        others.iter().for_each(|alike| self.classes.split(&alike.faces, &alike.values));
        Err(self.split_class(&last.faces, &last.values))
    }

    /// The same for the items of a view.
    pub(super) fn tell_items_apart(&mut self, view: ViewId) -> Solve<()> {
        self.tell_apart(self.views[view].clone().values())
    }

    /// A value that will do in the place of this one, for code that only needs its `key`.
    pub fn example_by(
        &mut self,
        value: &Value,
        key: impl FnMut(&Value) -> Option<Value>,
    ) -> Solve<Value> {
        let Some(alike) = self.classes.get(value).cloned() else { return Ok(value.clone()) };
        match alike.values.0.iter().map(key).collect::<Option<_>>().map(Key) {
            Some(keys) if keys.0.iter().all(|key| is_same(key, &keys.0[0])) => {
                Ok(alike.values.0[0].clone())
            }
            keys => Err(self.split_class(&alike.faces, keys.as_ref().unwrap_or(&alike.values))),
        }
    }

    /// A card that is sure to be a list of so many items, as a list of what is known of each.
    pub fn as_parts(&mut self, value: &Value, count: usize) -> Option<Vec<Value>> {
        let alike = self.classes.get(value)?.clone();
        let part = |place: u64| {
            let item =
                |list: &Value| list.as_items().filter(|it| it.len() == count as u64)?.get(place);
            let items = Key(alike.values.0.iter().map(item).collect::<Option<_>>()?);
            items.0.iter().all(can_wait).then(|| self.classes.value_of(alike.faces.clone(), items))
        };
        (0..count as u64).map(part).collect::<Option<Vec<_>>>().filter(|_| count > 0)
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// Tries an operation on each face of the operand that is known only by its class, if one is.
    pub(crate) fn on_class(
        &mut self,
        operands: &[Value],
        operation: Operation<Self, W>,
    ) -> Solve<Option<Outcomes<W>>> {
        let classes = &self.pools.classes;
        let found =
            operands.iter().zip(0..).find_map(|(it, at)| Some((classes.get(it)?.clone(), at)));
        let Some((alike, place)) = found else { return Ok(None) };
        if operands.iter().filter(|operand| self.pools.is_in(operand)).count() > 1 {
            self.pools.tell_apart(operands)?;
        }
        self.budget.spend(20 * alike.values.0.len())?;
        let mut results = Key::default();
        for value in &alike.values.0 {
            let mut own = operands.to_vec();
            own[place] = value.clone();
            match operation(self, &mut own) {
                Ok(Outcomes::One(result)) if !self.pools.is_in(&result) => results.0.push(result),
                Err(Halt::Fault(fault)) if !fault.has_a_path() => return Err(fault.into()),
                Ok(_) | Err(Halt::Fault(_)) => self.pools.tell_apart(operands)?,
                Err(halt) => return Err(halt),
            }
        }
        let agree = results.0.iter().all(|result| is_same(result, &results.0[0]));
        if !agree && !results.0.iter().all(can_wait) {
            return Err(self.pools.split_class(&alike.faces, &results));
        }
        Ok(Some(Outcomes::One(self.pools.classes.value_of(alike.faces.clone(), results))))
    }

    /// Changes a list to one in which `wanted` is found at the same places, and that has no item
    /// that is known only by its class.
    pub(crate) fn ready_to_search(&mut self, list: &mut Value, wanted: &Value) -> Solve<()> {
        if !self.pools.classes.are_in_use() || self.pools.is_in(wanted) {
            return Ok(());
        }
        let Solver { pools, machine, .. } = self;
        let mut example = |pools: &mut Pools<W>, item: &Value| {
            pools.example_by(item, |item| {
                machine.check_candidates(wanted, [item.clone()].into_iter()).ok()?;
                machine.equal(item, wanted).ok().map(Value::from)
            })
        };
        if let Some(own) = as_list(list) {
            let view = pools.views[own.view].clone();
            let examples =
                view.values().map(|item| example(pools, item)).collect::<Solve<Vec<_>>>()?;
            let rule = |item: &Value| view.index_of(item).map(|at| one(examples[at].clone()));
            let view = pools.views.map(own.view, &|item| rule(item).unwrap_or_default());
            *list = pools.value_of(LazyList { view, ..own })?;
        } else if let Value::List(own) = list {
            let examples = own.items().iter().map(|item| example(pools, item));
            *list = Value::list(examples.collect::<Solve<_>>()?)?;
        }
        Ok(())
    }
}
