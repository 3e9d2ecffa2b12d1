//! Built-ins that call a function for the items of a lazy list. It is called once for each item
//! that the list may hold, and its results make a new view.

use super::alike::as_alike;
use super::operations::{Operation, Plan, PlanKey, item};
use super::readings::{Demand, Need, Reading};
use super::sweep::Fold;
use super::views::window::Cut;
use super::views::{Part, SetRule, are_apart, one};
use super::{Pools, as_list};
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::{Key, is_same};
use crate::odds::weights::dense::whole;
use crate::odds::weights::weight::Weight;
use crate::program::Builtin;
use crate::value::{Exact, Holding, LazyList, Value, ViewId};

/// The most items of an ordinary list, and the most dice, for which counts are looked up.
const MOST_LOOKED_UP: u32 = 200;
/// The most ways for several counts to fall that a function is tried with.
const MOST_SUPPOSED: u32 = 5000;

/// What a function gives for one item.
struct Results {
    /// A view of ones, if the result depends on how many it has.
    count: Option<ViewId>,
    /// The result; or one for each count.
    values: Vec<Value>,
}

enum Called {
    ForEachItem(Vec<Results>),
    Rolls,
    /// It fails for some item, which the list need never hold, or it gives something lazy.
    Unknown,
}

impl<W: Weight> Pools<W> {
    /// Whether one sweep suits one more count: it is a new one, and no stretches partly overlap.
    fn can_count_together(&self, counts: &[ViewId], new: ViewId) -> bool {
        let parts = counts.iter().chain([&new]).flat_map(|&count| self.views.parts(count));
        let different: rustc_hash::FxHashSet<Part> = parts.collect();
        !counts.contains(&new) && are_apart(&Vec::from_iter(different))
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    pub(super) fn builtin_with_function(
        &mut self,
        site: usize,
        builtin: Builtin,
        args: &[Value],
        function: &Value,
    ) -> Solve<Option<Outcomes<W>>> {
        match self.plan_with_function(site, builtin, args, function)? {
            Some((list, Plan::Roll)) => self.roll_for_each(site, builtin, list, function),
            Some((list, plan)) => self.follow(list, plan),
            None => Ok(None),
        }
    }

    /// The plan, and the list that it is for.
    pub(super) fn plan_with_function(
        &mut self,
        site: usize,
        builtin: Builtin,
        args: &[Value],
        function: &Value,
    ) -> Solve<Option<(LazyList, Plan)>> {
        let list = match as_list(&args[0]) {
            Some(list) => Some(list).filter(|list| !list.is_joined),
            None => self.beside_held(&args[0], function),
        };
        let Some(list) = list else { return Ok(None) };
        let key = PlanKey {
            // What a function makes of counts depends on what is known of the list.
            args: Key(args
                .iter()
                .skip(usize::from(!self.pools.is_in(function)))
                .cloned()
                .collect()),
            world: Some(self.machine.world()),
            ..PlanKey::of(Operation::Builtin(builtin), list.view)
        };
        let plan = self.planned(key, |solver| {
            Ok(match solver.call_for_each(site, list, function)? {
                Called::ForEachItem(results) => {
                    if builtin != Builtin::Map {
                        solver.pools.tell_apart(results.iter().flat_map(|own| &own.values))?;
                    }
                    solver.plan_with(list.view, builtin, &args[1..], results)
                }
                Called::Rolls => Some(Plan::Roll),
                Called::Unknown => None,
            })
        })?;
        Ok(plan.map(|plan| (list, plan)))
    }

    /// An ordinary list as a view of the dice that a function holds, so that what the function
    /// reads of them can stay lazy too.
    fn beside_held(&mut self, list: &Value, function: &Value) -> Option<LazyList> {
        let items = list.as_items().filter(|items| items.len() <= MOST_LOOKED_UP.into())?;
        let mut held = None;
        super::any_lazy(function, &mut |lazy| {
            held = if let crate::value::Lazy::List(list) = lazy { Some(*list) } else { None };
            held.is_some()
        });
        let held = held.filter(|_| !self.pools.is_in(list))?;
        Some(LazyList { view: self.pools.views.known(items.iter()), is_joined: false, ..held })
    }

    fn call_for_each(&mut self, site: usize, list: LazyList, function: &Value) -> Solve<Called> {
        let mut all = Vec::new();
        for item in self.pools.views[list.view].clone().values() {
            all.push(match self.call_value(site, function, std::slice::from_ref(item)) {
                Ok(Outcomes::One(value))
                    if self.pools.is_in(&value) && as_alike(&value).is_none() =>
                {
                    return Ok(Called::Unknown);
                }
                Ok(Outcomes::One(value)) => Results { count: None, values: vec![value] },
                Ok(Outcomes::Many(_)) => return Ok(Called::Rolls),
                Err(Halt::Fault(fault)) if !fault.is_interrupt() => return Ok(Called::Unknown),
                Err(Halt::Reveal(demand)) => {
                    let results =
                        self.for_each_count(site, list, demand, [function, item], MOST_SUPPOSED)?;
                    let counts: Vec<ViewId> =
                        all.iter().filter_map(|known: &Results| known.count).collect();
                    let fits = |own| self.pools.can_count_together(&counts, own);
                    results
                        .filter(|results| results.count.is_some_and(fits))
                        .ok_or(Halt::Reveal(demand))?
                }
                Err(halt) => return Err(halt),
            });
        }
        Ok(Called::ForEachItem(all))
    }

    /// What a function gives for each answer to a demand, if that is for a count and is all that
    /// the function needs. Several counts serve as one if only their sum makes a difference to it.
    fn for_each_count(
        &mut self,
        site: usize,
        list: LazyList,
        Demand { tag, knowledge, need }: Demand,
        [function, item]: [&Value; 2],
        room: u32,
    ) -> Solve<Option<Results>> {
        let Need::Answer(Reading { view, fold: Fold::Sum | Fold::Any }) = need else {
            return Ok(None);
        };
        let counted = self.pools.views[view].clone();
        if !counted.values().all(|item| whole(item) == Some(1))
            || counted.most > MOST_LOOKED_UP.min(room)
            || !self.pools.knowledge[knowledge].seen.is_empty()
        {
            return Ok(None);
        }
        match list.holding {
            Holding::Held(own) if own == tag => {}
            Holding::Held(own) if self.pools.owns(own) && self.pools.owns(tag) => {
                let need = Need::Joining { view, other: own, its_knowledge: list.knowledge };
                return Err(Halt::Reveal(Demand { tag, knowledge, need }));
            }
            _ => return Ok(None),
        }
        let (mut values, mut other) = (Vec::<Value>::new(), None);
        for count in 0..=counted.most {
            let reading = Reading { view, fold: Fold::Sum };
            let supposed =
                self.pools.knowledge.with_fact(knowledge, reading, Value::Int(count.into()));
            let mut function = [function.clone()];
            self.pools.inform(&mut function, tag, supposed)?;
            let own = match self.call_value(site, &function[0], std::slice::from_ref(item)) {
                Ok(Outcomes::One(value)) if !self.pools.is_in(&value) => {
                    Some(Results { count: None, values: vec![value] })
                }
                Err(Halt::Reveal(next)) if next.tag == tag => {
                    let room = room / (counted.most + 1);
                    self.for_each_count(site, list, next, [&function[0], item], room)?
                }
                Err(Halt::Fault(fault)) if fault.is_interrupt() => return Err(fault.into()),
                Err(Halt::Restart) => return Err(Halt::Restart),
                _ => None,
            };
            let agrees = |own: &Results| {
                let earlier = &values[count as usize..];
                *other.get_or_insert(own.count) == own.count
                    && earlier.iter().zip(&own.values).all(|(a, b)| is_same(a, b))
            };
            let Some(mut own) = own.filter(agrees) else { return Ok(None) };
            values.extend(own.values.drain(values.len() - count as usize..));
        }
        let count = self.pools.views.join([view].into_iter().chain(other.flatten()));
        Ok(Some(Results { count: Some(count), values }))
    }

    fn plan_with(
        &mut self,
        id: ViewId,
        builtin: Builtin,
        args: &[Value],
        results: Vec<Results>,
    ) -> Option<Plan> {
        use Builtin::{All, Any, Count, Filter, Find, Map};
        if !matches!(builtin, Map | Filter | Count | Any | All | Find) {
            let key = |mut own: Results| own.values.pop().filter(|_| own.count.is_none());
            let keys: Vec<Value> = results.into_iter().map(key).collect::<Option<_>>()?;
            return self.plan_ranking(id, builtin, args, &keys);
        }
        if builtin != Map
            && results.iter().flat_map(|own| &own.values).any(|it| it.as_bool().is_none())
        {
            return None;
        }
        let becomes = |item: &Value, result: &Value| match builtin {
            Map => one(result.clone()),
            _ if result.as_bool() == Some(builtin == All) => Key::default(),
            Filter | Find => one(item.clone()),
            _ => one(Value::Int(1)),
        };
        let (view, views) = (self.pools.views[id].clone(), &mut self.pools.views);
        let list = if matches!(builtin, Count | Any | All) { views.unordered(id) } else { id };
        let new = if results.iter().all(|own| own.count.is_none()) {
            let result = |item| view.index_of(item).map(|index| &results[index].values[0]);
            let table: Vec<Key> =
                view.values().filter_map(|it| Some(becomes(it, result(it)?))).collect();
            views.map(list, &|item| {
                view.index_of(item).map(|at| table[at].clone()).unwrap_or_default()
            })
        } else {
            let each = || view.values().zip(&results);
            let row = |(item, own): (&Value, &Results)| {
                (Exact(item.clone()), own.values.iter().map(|it| becomes(item, it)).collect())
            };
            let counts = each()
                .filter_map(|(item, own)| Some(views.map(own.count?, &|_| one(item.clone()))));
            let counts: Vec<ViewId> = counts.collect();
            let counts = views.join(counts);
            views.sets(SetRule::Lookup(each().map(row).collect()), [list, counts])
        };
        Some(match builtin {
            Count => Plan::Read(Reading { view: new, fold: Fold::Sum }),
            Any => Plan::Read(Reading { view: new, fold: Fold::Any }),
            All => Plan::Deny(Reading { view: new, fold: Fold::Any }),
            Find => views
                .cut(new, Cut::keep(1))
                .map_or(Plan::Item(Reading { view: new, fold: Fold::First }), item),
            _ => Plan::View(new),
        })
    }

    /// Spells a list out only as far as a function that rolls can tell its items apart.
    fn roll_for_each_kind(
        &mut self,
        site: usize,
        builtin: Builtin,
        list: LazyList,
        function: &Value,
    ) -> Solve<Option<Outcomes<W>>> {
        if builtin == Builtin::Filter || self.pools.is_in(function) {
            return Ok(None);
        }
        let mut results = Vec::new();
        for item in self.pools.views[list.view].clone().values() {
            match self.call_value(site, function, std::slice::from_ref(item)) {
                Ok(got) => results.push(got.odds()),
                Err(Halt::Fault(fault)) if fault.has_a_path() => return Ok(None),
                Err(halt) => return Err(halt),
            }
        }
        let view = self.pools.views.with_one_of_each_kind(list.view, |a, b| {
            let [a, b] = [&results[a], &results[b]];
            let are_same = |(a, b): (&(Value, W), &(Value, W))| is_same(&a.0, &b.0) && a.1 == b.1;
            a.leak.gone == b.leak.gone
                && a.outcomes.len() == b.outcomes.len()
                && a.outcomes.iter().zip(&b.outcomes).all(are_same)
        });
        let args = &mut [self.pools.value_of(LazyList { view, ..list })?, function.clone()];
        self.on_concrete(args, |solver, args| solver.plain_builtin(site, builtin, args)).map(Some)
    }

    /// `map`, `filter` or `count` with a function that rolls, for dice that are independent.
    fn roll_for_each(
        &mut self,
        site: usize,
        builtin: Builtin,
        list: LazyList,
        function: &Value,
    ) -> Solve<Option<Outcomes<W>>> {
        if !matches!(builtin, Builtin::Map | Builtin::Filter | Builtin::Count) {
            return Ok(None);
        }
        if let Some(rolls) = self.pools.rolls_in(list) {
            return self.over_rolls(site, builtin, rolls, function);
        }
        let view = self.pools.views.unordered(list.view);
        let (Some(rolls), Some(wager)) =
            (self.pools.rolls_in(LazyList { view, ..list }), self.pools.wagers.on_order_at(site))
        else {
            return self.roll_for_each_kind(site, builtin, list, function);
        };
        let Some(got) = self.over_rolls(site, builtin, rolls, function)? else { return Ok(None) };
        if builtin == Builtin::Count {
            return Ok(Some(got));
        }
        let jumble = |solver: &mut Self, value: Value| {
            let pools = &mut solver.pools;
            let list = match (as_list(&value), value.as_items()) {
                (Some(list), _) => list,
                (_, Some(items)) if !pools.is_in(&value) => {
                    let view = pools.views.known(items.iter());
                    pools.new_list(view, 0)
                }
                _ => return Err(pools.lose(wager)),
            };
            let view = pools.views.jumbled(list.view, wager);
            pools.value_of(LazyList { view, ..list }).map(Outcomes::One)
        };
        self.then(got, jumble).map(Some)
    }
}
