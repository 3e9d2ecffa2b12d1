//! Built-ins on a lazy list. Each is another view of the same dice, or a reading of them.

use std::cmp::Ordering::{self, Greater, Less};

use super::alike::as_alike;
use super::readings::Reading;
use super::sweep::Fold;
use super::views::window::Cut;
use super::views::{SetRule, Shape, Values, View, one};
use super::{Pools, as_list};
use crate::eval::WorldKey;
use crate::odds::expressions::builtins::{amount, is_left_out};
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::{Key, is_same};
use crate::odds::weights::dense::{LARGEST, whole};
use crate::odds::weights::weight::Weight;
use crate::program::Builtin;
use crate::syntax::ast::BinaryOp;
use crate::value::{Exact, Items, LazyList, Value, ViewId};

/// The most different items that a view of pairs or of tallies may have.
pub(super) const MOST_ITEMS: usize = 100_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Builtin(Builtin),
    Binary(BinaryOp),
    Index,
    MergeFaces,
    ForgetOrder,
    Regroup,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct PlanKey {
    pub operation: Operation,
    pub view: ViewId,
    pub other: Option<ViewId>,
    pub args: Key,
    /// For an operation that calls a function.
    pub world: Option<WorldKey>,
}

impl PlanKey {
    pub fn of(operation: Operation, view: ViewId) -> PlanKey {
        PlanKey { operation, view, other: None, args: Key::default(), world: None }
    }
}

/// How an operation is done without spelling its list out.
#[derive(Clone, Copy)]
pub(super) enum Plan {
    View(ViewId),
    /// The text that joins the items of a view.
    Text(ViewId),
    Read(Reading),
    /// The opposite of a reading's answer.
    Deny(Reading),
    /// The one item that a reading lists. It may list none.
    Item(Reading),
    /// The length of a list that always has it.
    Length(u32),
    /// The function rolls dice of its own.
    Roll,
}

fn read(view: ViewId, fold: Fold) -> Plan {
    Plan::Read(Reading { view, fold })
}

pub(super) fn item(view: ViewId) -> Plan {
    Plan::Item(Reading { view, fold: Fold::List })
}

fn count_in(value: &Value) -> Option<u32> {
    amount(value).map(|count| count.min(1 << 30) as u32)
}

/// Whether sums and products of such values come out the same in any order.
fn is_exact(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::Ratio(_))
}

/// Whether two of these values are equal only if they cannot be told apart.
pub(super) fn are_plain_data<'a>(mut values: impl Iterator<Item = &'a Value>) -> bool {
    fn is_like(value: &Value, first: &Value) -> bool {
        match (value, first) {
            (Value::Int(_) | Value::Ratio(_), Value::Int(_) | Value::Ratio(_)) => true,
            (Value::True | Value::False, Value::True | Value::False) => true,
            (Value::Text(_), Value::Text(_)) => true,
            (Value::Member(a), Value::Member(b)) => a.scale() == b.scale(),
            (Value::List(list), Value::List(_)) => are_plain_data(list.items().iter()),
            (Value::Record(a), Value::Record(b)) => {
                a.has_shape_of(b) && a.values().iter().zip(b.values()).all(|(a, b)| is_like(a, b))
            }
            _ => false,
        }
    }
    values.next().is_none_or(|first| is_like(first, first) && values.all(|it| is_like(it, first)))
}

/// Highest first, and then the values of which only the class is known.
pub(super) fn standard_order(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => b.cmp(a),
        _ => as_alike(a)
            .map(|id| id.0)
            .cmp(&as_alike(b).map(|id| id.0))
            .then_with(|| b.outcome_order(a)),
    }
}

impl<W: Weight> Pools<W> {
    /// Puts a list in a standard order, so that lists that differ only in order become the same.
    pub fn forget_order(&mut self, value: &mut Value) -> Solve<()> {
        if let Value::List(list) = value
            && !list.items().is_sorted_by(|a, b| standard_order(a, b).is_le())
            && are_plain_data(list.items().iter().map(|item| self.classes.example(item)))
        {
            let mut items = list.items().to_vec();
            items.sort_by(standard_order);
            *value = Value::list(items)?;
        } else if let Some(list) = as_list(value).filter(|list| !list.is_joined) {
            let list = self.regrouped(list);
            let views = &mut self.views;
            let plan = self
                .plans
                .entry(PlanKey::of(Operation::ForgetOrder, list.view))
                .or_insert_with(|| {
                    let is_sorted = matches!(*views[list.view].shape, Shape::Sorted { .. });
                    (!is_sorted && are_plain_data(views[list.view].values()))
                        .then(|| Plan::View(views.in_standard_order(list.view)))
                });
            let view = if let Some(Plan::View(view)) = *plan { view } else { list.view };
            *value = self.value_of(LazyList { view, ..list })?;
        }
        Ok(())
    }

    /// Whether the sum of a view is sure to be a whole number in range.
    pub(super) fn can_be_summed(&self, view: ViewId) -> bool {
        let most = LARGEST / i64::from(self.views[view].most.max(1));
        self.views[view]
            .values()
            .all(|item| whole(item).is_some_and(|n| (-most..most).contains(&n)))
    }

    /// A view with a 1 for each item.
    pub(super) fn ones(&mut self, view: ViewId) -> ViewId {
        let view = self.views.unordered(view);
        self.views.map(view, &|_| one(Value::Int(1)))
    }

    /// The items before and after a place from 1, if a lazy list is sure to have that place.
    pub fn around(&mut self, list: &Value, place: &Value) -> Option<[ViewId; 2]> {
        let view = as_list(list).filter(|list| !list.is_joined)?.view;
        let place = count_in(place).filter(|place| (1..=self.views[view].least).contains(place))?;
        Some([self.views.cut(view, Cut::keep(place - 1))?, self.views.cut(view, Cut::drop(place))?])
    }

    /// A lazy list with a known item between two of its views.
    pub fn with_item(
        &mut self,
        list: &Value,
        [before, after]: [ViewId; 2],
        item: Value,
    ) -> Solve<Value> {
        let (list, item) = (as_list(list).ok_or(Halt::Undecided)?, self.views.known([item]));
        let view = self.views.join([before, item, after]);
        self.check_room()?;
        self.value_of(LazyList { view, ..list })
    }

    /// The item at a place from 1, or back from -1.
    fn place(&mut self, view: ViewId, place: i64) -> Option<ViewId> {
        let (at_front, count) =
            (place > 0, u32::try_from(place.unsigned_abs()).ok()?.checked_sub(1)?);
        let rest = self.views.cut(view, Cut { at_front, keeps: false, count })?;
        self.views.cut(rest, Cut { at_front, keeps: true, count: 1 })
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// Looks a plan up, or works it out.
    pub(super) fn planned(
        &mut self,
        key: PlanKey,
        work_out: impl FnOnce(&mut Self) -> Solve<Option<Plan>>,
    ) -> Solve<Option<Plan>> {
        if let Some(known) = self.pools.plans.get(&key) {
            return Ok(*known);
        }
        let plan = work_out(self)?;
        self.pools.views.cells += 8 + key.args.cells();
        self.spend_on_views(100 + 20 * self.pools.views[key.view].items.len())?;
        self.pools.plans.insert(key, plan);
        Ok(plan)
    }

    /// Carries a plan out. Where it looks for an item and finds none, the outcome is `Unset`.
    pub(super) fn follow(&mut self, list: LazyList, plan: Plan) -> Solve<Option<Outcomes<W>>> {
        let of = |view| LazyList { view, is_joined: false, ..list };
        Ok(Some(match plan {
            Plan::Roll => return Ok(None),
            Plan::View(view) => Outcomes::One(self.pools.value_of(of(view))?),
            Plan::Text(view) => {
                Outcomes::One(self.pools.value_of(LazyList { is_joined: true, ..of(view) })?)
            }
            Plan::Length(length) => Outcomes::One(Value::Int(length.into())),
            Plan::Read(Reading { view, fold }) => self.read(of(view), fold)?,
            Plan::Deny(Reading { view, fold }) => {
                let answers = self.read(of(view), fold)?;
                self.then(answers, |_, it| Ok(Outcomes::One((it.as_bool() == Some(false)).into())))?
            }
            Plan::Item(Reading { view, fold }) => {
                let lists = if fold == Fold::List {
                    self.pools.move_on_to(of(view))?;
                    self.spell_out(of(view))?
                } else {
                    self.read(of(view), fold)?
                };
                self.then(lists, |_, list| {
                    Ok(Outcomes::One(
                        list.as_items().and_then(|it| it.get(0)).unwrap_or(Value::Unset),
                    ))
                })?
            }
        }))
    }

    /// `None` if the lists have to be spelt out.
    pub(crate) fn builtin_on_pool(
        &mut self,
        site: usize,
        builtin: Builtin,
        args: &[Value],
    ) -> Solve<Option<Outcomes<W>>> {
        use Builtin::*;
        let Some((first, rest)) = args.split_first() else { return Ok(None) };
        let function = match (builtin, rest) {
            (Zip | Remove | Common, [other]) => return self.builtin_on_two(builtin, first, other),
            (Map | Filter | Count | Any | All | Find | Sort, [function])
            | (Highest | Lowest, [_, function])
            | (Min | Max, [Value::Unset, function]) => Some(function).filter(|it| it.is_callable()),
            _ => None,
        };
        let list = as_list(first).filter(|list| !list.is_joined || matches!(builtin, Len | Split));
        let got = match (list, function, rest) {
            (_, Some(function), _) => self.builtin_with_function(site, builtin, args, function)?,
            (Some(list), _, [start, function])
                if builtin == Builtin::Fold && function.is_callable() =>
            {
                let step =
                    |solver: &mut Self, args: [Value; 2]| solver.call_value(site, function, &args);
                Some(self.fold_list(list, &[start.clone(), function.clone()], &step)?)
            }
            (Some(list), ..) if !rest.iter().any(|arg| self.pools.is_in(arg)) => {
                if !matches!(builtin, Len | First | Last | Take | Drop | Reverse | TypeOf) {
                    self.pools.tell_items_apart(list.view)?;
                }
                let key = PlanKey {
                    args: Key(rest.into()),
                    ..PlanKey::of(Operation::Builtin(builtin), list.view)
                };
                let plan = match (list.is_joined, builtin, rest) {
                    (true, ..) => self.plan_for_text(list.view, builtin, rest),
                    (_, TypeOf, _) => {
                        return self
                            .plain_builtin(site, builtin, &mut [Value::list(Vec::new())?])
                            .map(Some);
                    }
                    _ => self.planned(key, |solver| Ok(solver.plan(list.view, builtin, rest)))?,
                };
                plan.map(|plan| self.follow(list, plan)).transpose()?.flatten()
            }
            _ => None,
        };
        // What is done with an empty list is left to the evaluator.
        let with_none = |solver: &mut Self, item: Value| match item {
            Value::Unset if builtin == Find => Ok(Outcomes::One(Value::None)),
            Value::Unset => solver.plain_builtin(
                site,
                builtin,
                &mut [&[Value::list(Vec::new())?], rest].concat(),
            ),
            item => Ok(Outcomes::One(item)),
        };
        match builtin {
            First | Last | Min | Max | Highest | Lowest | Find => {
                got.map(|got| self.then(got, with_none)).transpose()
            }
            _ => Ok(got),
        }
    }

    /// The plan for a built-in that calls no function.
    fn plan(&mut self, id: ViewId, builtin: Builtin, args: &[Value]) -> Option<Plan> {
        use Builtin::{
            All, Any, Count, Drop, First, Flatten, Highest, Join, LargestSet, Last, Len,
            LongestRun, Lowest, Max, Min, Product, Reverse, Sort, Sum, Take, Tally, Unique,
        };
        let (view, is_bare) = (self.pools.views[id].clone(), args.iter().all(is_left_out));
        let is_record =
            |item: &Value| matches!(item, Value::Record(it) if it.values().iter().all(is_exact));
        Some(match (builtin, args) {
            (Len, _) => match view.fixed_length() {
                Some(length) => Plan::Length(length),
                None => read(self.pools.ones(id), Fold::Sum),
            },
            (Sum, _) if self.pools.can_be_summed(id) => read(id, Fold::Sum),
            (Sum | Product, _)
                if view.values().all(is_exact)
                    || builtin == Sum && view.values().all(is_record) =>
            {
                read(id, Fold::Total(builtin))
            }
            (First | Last, _) => item(self.pools.place(id, if builtin == First { 1 } else { -1 })?),
            (Take | Drop, [count]) => {
                let cut = Cut { at_front: true, keeps: builtin == Take, count: count_in(count)? };
                Plan::View(self.pools.views.cut(id, cut)?)
            }
            (Reverse, _) => Plan::View(self.pools.views.reversed(id)?),
            (Flatten, _)
                if view.values().all(|it| it.as_items().is_none_or(|it| it.len() < 1000)) =>
            {
                let spread = |item: &Value| item.as_items().map(|it| Key(it.iter().collect()));
                Plan::View(
                    self.pools
                        .views
                        .map(id, &|item| spread(item).unwrap_or_else(|| one(item.clone()))),
                )
            }
            (Join, [separator]) if view.values().all(|it| matches!(it, Value::Text(_))) => {
                let is_empty = matches!(separator, Value::Text(text) if text.is_empty());
                (is_empty || matches!(separator, Value::Unset)).then_some(Plan::Text(id))?
            }
            (Count, [wanted]) => read(self.copies_of(id, wanted)?, Fold::Sum),
            (Any | All, _) if is_bare && view.values().all(|item| item.as_bool().is_some()) => {
                let decisive =
                    self.pools.views.filter(id, |item| item.as_bool() == Some(builtin == Any));
                let reading = Reading { view: self.pools.ones(decisive), fold: Fold::Any };
                if builtin == Any { Plan::Read(reading) } else { Plan::Deny(reading) }
            }
            (Min | Max, []) | (Sort, [_]) | (Highest | Lowest, [_, _])
                if args.last().is_none_or(is_left_out) =>
            {
                let keys: Vec<Value> = view.values().cloned().collect();
                self.plan_ranking(id, builtin, args, &keys)?
            }
            (Unique | LargestSet | Tally | LongestRun, _) => self.plan_sets(id, builtin)?,
            _ => return None,
        })
    }

    fn plan_sets(&mut self, id: ViewId, builtin: Builtin) -> Option<Plan> {
        let view = self.pools.views[id].clone();
        if !self.are_all_unequal(&view.items) || view.most as usize > MOST_ITEMS {
            return None;
        }
        let keys = ["value", "count"].map(|key| self.machine.shared_text(key));
        let views = &mut self.pools.views;
        let (none, bare) = (views.known([]), views.unordered(id));
        Some(match builtin {
            Builtin::Unique => Plan::View(views.sets(SetRule::Unique, [id, none])),
            Builtin::LargestSet => {
                let sizes = views.sets(SetRule::Size, [bare, none]);
                let sizes = views.in_standard_order(sizes);
                read(views.cut(sizes, Cut::keep(1))?, Fold::Sum)
            }
            Builtin::Tally if view.items.len() * view.most as usize <= MOST_ITEMS => {
                let sets = views.sets(SetRule::Tally(keys), [bare, none]);
                let field = |set: &Exact, at: usize| match &set.0 {
                    Value::Record(record) => record.values()[at].clone(),
                    _ => Value::None,
                };
                let mut order = Values::clone(&views[sets].items);
                order.sort_by(|a, b| {
                    let by = |at| field(b, at).outcome_order(&field(a, at));
                    by(1).then_with(|| by(0))
                });
                Plan::View(views.sorted(sets, &order, &[]))
            }
            Builtin::LongestRun => {
                let first = view.values().next()?;
                let step = |item: &Value| match (item, first) {
                    (Value::Member(own), Value::Member(first)) if own.scale() == first.scale() => {
                        Some(own.index() as i64)
                    }
                    _ => whole(first).and(whole(item)),
                };
                view.values().all(|item| step(item).is_some()).then_some(())?;
                let steps =
                    views.map(bare, &|item| Key(step(item).map(Value::Int).into_iter().collect()));
                let steps = views.sets(SetRule::Unique, [steps, none]);
                read(views.in_standard_order(steps), Fold::LongestRun)
            }
            _ => return None,
        })
    }

    /// Whether no two of these are `==`.
    pub(super) fn are_all_unequal(&mut self, items: &Values) -> bool {
        let sets = self.machine.copies_in(items.iter().map(|item| &item.0));
        sets.is_ok_and(|(sets, _)| sets.len() == items.len())
    }

    /// `sort`, `min`, `highest` and the like, with a key for each possible item.
    pub(super) fn plan_ranking(
        &mut self,
        id: ViewId,
        builtin: Builtin,
        args: &[Value],
        keys: &[Value],
    ) -> Option<Plan> {
        let first = if matches!(builtin, Builtin::Max | Builtin::Highest) { Greater } else { Less };
        let (id, order) = match self.order_by(&self.pools.views[id].clone(), keys, first) {
            Some(order) => (id, order),
            None => {
                let (id, keys) = self.pools.with_ties_merged(id, keys)?;
                (id, self.order_by(&self.pools.views[id].clone(), &keys, first)?)
            }
        };
        let sorted = self.pools.views.sorted(id, &order, &[]);
        Some(match (builtin, args) {
            (Builtin::Sort, _) => Plan::View(sorted),
            (Builtin::Highest | Builtin::Lowest, [count, _]) if !is_left_out(count) => {
                Plan::View(self.pools.views.cut(sorted, Cut::keep(count_in(count)?))?)
            }
            _ => item(self.pools.views.cut(sorted, Cut::keep(1))?),
        })
    }

    /// The possible items, with those first whose keys compare as `first`. `None` if the keys have
    /// no order, or if the order of two items would depend on the order in which they were rolled.
    fn order_by(&mut self, view: &View, keys: &[Value], first: Ordering) -> Option<Values> {
        let mut places: Vec<usize> = (0..keys.len()).collect();
        places.sort_by(|&a, &b| {
            if first.is_lt() {
                keys[a].outcome_order(&keys[b])
            } else {
                keys[b].outcome_order(&keys[a])
            }
        });
        self.machine.order(keys.first()?, keys.first()?).ok()?;
        let breaks_ties = matches!(*view.shape, Shape::Sorted { .. });
        let is_in_order = places.windows(2).all(|two| {
            let (a, b) = (&keys[two[0]], &keys[two[1]]);
            self.machine
                .order(a, b)
                .is_ok_and(|order| order == first || breaks_ties && is_same(a, b))
        });
        is_in_order.then(|| places.into_iter().map(|place| view.items[place].clone()).collect())
    }

    /// A view with a 1 for each item that is `wanted`, unless looking for that could be an error.
    pub(super) fn copies_of(&mut self, view: ViewId, wanted: &Value) -> Option<ViewId> {
        let mut equal = Values::default();
        for item in self.pools.views[view].clone().values() {
            self.machine.check_candidates(wanted, [item.clone()].into_iter()).ok()?;
            equal.extend(self.machine.equal(item, wanted).ok()?.then(|| Exact(item.clone())));
        }
        let view = self.pools.views.unordered(view);
        let copies = self.pools.views.filter(view, |item| equal.contains(&Exact(item.clone())));
        Some(self.pools.ones(copies))
    }

    /// The view of the characters of a joined text.
    pub(super) fn characters(&mut self, view: ViewId) -> ViewId {
        self.pools.views.map(view, &|item| {
            let Value::Text(text) = item else { return Key::default() };
            Key(text.chars().filter_map(|character| Value::text(character).ok()).collect())
        })
    }

    fn plan_for_text(&mut self, view: ViewId, builtin: Builtin, args: &[Value]) -> Option<Plan> {
        let characters = self.characters(view);
        match (builtin, args) {
            (Builtin::Len, _) => self.plan(characters, builtin, args),
            (Builtin::Split, [Value::Text(by)]) if by.is_empty() => Some(Plan::View(characters)),
            _ => None,
        }
    }

    /// `list[index]`, if the list is lazy and has that item or those items.
    pub(crate) fn item_of_pool(
        &mut self,
        list: &Value,
        index: &Value,
    ) -> Solve<Option<Outcomes<W>>> {
        let Some(list) = as_list(list).filter(|list| !list.is_joined && !self.pools.is_in(index))
        else {
            return Ok(None);
        };
        let key = PlanKey { args: one(index.clone()), ..PlanKey::of(Operation::Index, list.view) };
        let plan = self.planned(key, |solver| Ok(solver.plan_index(list.view, index)))?;
        let got = plan.map(|plan| self.follow(list, plan)).transpose()?.flatten();
        let is_there = |item: &Value| !matches!(item, Value::Unset);
        Ok(got.filter(|got| match got {
            Outcomes::One(item) => is_there(item),
            Outcomes::Many(odds) => odds.values().all(is_there),
        }))
    }

    fn plan_index(&mut self, view: ViewId, index: &Value) -> Option<Plan> {
        let least = u64::from(self.pools.views[view].least);
        let Some(places) = index.as_items() else {
            return self.pools.place(view, whole(index)?).map(item);
        };
        if let Items::Range(range) = places
            && range.first > 0
            && range.first as u64 - 1 + range.count <= least
        {
            let rest = self.pools.views.cut(view, Cut::drop(range.first as u32 - 1))?;
            return self.pools.views.cut(rest, Cut::keep(range.count as u32)).map(Plan::View);
        }
        let place = |place: Value| {
            self.pools.place(view, whole(&place).filter(|it| it.unsigned_abs() <= least)?)
        };
        let places: Vec<ViewId> = places.iter().map(place).collect::<Option<_>>()?;
        Some(Plan::View(self.pools.views.join(places)))
    }
}
