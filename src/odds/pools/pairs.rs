//! Operations on two lists, of which at least one is lazy.

use super::alike::as_alike;
use super::as_list;
use super::operations::{MOST_ITEMS, Operation, Plan, PlanKey, are_plain_data};
use super::readings::{Demand, Need, Reading};
use super::sweep::Fold;
use super::views::{SetRule, one};
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::Key;
use crate::odds::weights::weight::Weight;
use crate::program::Builtin;
use crate::syntax::ast::BinaryOp;
use crate::value::{Holding, Items, LazyList, Value, ViewId};

/// The longest ordinary list that is made part of a view.
const MOST_KNOWN: u64 = 1000;
/// The most pairs of items that are compared in advance.
const MOST_COMPARED: usize = 10_000;

/// Works on two views of the dice of a list.
type OnViews<'a, S, W> = &'a dyn Fn(&mut S, LazyList, [ViewId; 2]) -> Solve<Option<Outcomes<W>>>;

impl<W: Weight> Solver<'_, '_, W> {
    /// Brings two lists under one knowledge, and gives their views to `operation`.
    fn on_two(
        &mut self,
        sides: [&Value; 2],
        operation: OnViews<Self, W>,
    ) -> Solve<Option<Outcomes<W>>> {
        let mut known = |side: &Value| {
            let is_fit = |item: Value| !self.pools.is_in(&item) || as_alike(&item).is_some();
            let items =
                side.as_items().filter(|it| it.len() <= MOST_KNOWN && it.iter().all(is_fit))?;
            Some(self.pools.views.known(items.iter()))
        };
        let (list, views) = match sides.map(|side| as_list(side).filter(|list| !list.is_joined)) {
            [Some(left), None] if let Some(right) = known(sides[1]) => (left, [left.view, right]),
            [None, Some(right)] if let Some(left) = known(sides[0]) => (right, [left, right.view]),
            [Some(left), Some(right)] => match (left.holding, right.holding) {
                (Holding::Alone, Holding::Alone) => {
                    let (knowledge, by) =
                        self.pools.join_knowledge([left.knowledge, right.knowledge]);
                    (
                        LazyList { knowledge, ..left },
                        [left.view, self.pools.moved_up(right.view, by)],
                    )
                }
                (Holding::Held(a), Holding::Held(b)) if a == b => (left, [left.view, right.view]),
                (Holding::Held(a), Holding::Held(b)) => {
                    let (low, high) = if a < b { (left, right) } else { (right, left) };
                    let need = Need::Joining {
                        view: high.view,
                        other: a.min(b),
                        its_knowledge: low.knowledge,
                    };
                    return Err(Halt::Reveal(Demand {
                        tag: a.max(b),
                        knowledge: high.knowledge,
                        need,
                    }));
                }
                _ => return self.with_one_spelt_out(sides, [left, right], operation),
            },
            _ => return Ok(None),
        };
        operation(self, list, views)
    }

    /// For lists that cannot be brought together: spells the smaller out.
    fn with_one_spelt_out(
        &mut self,
        sides: [&Value; 2],
        lists: [LazyList; 2],
        operation: OnViews<Self, W>,
    ) -> Solve<Option<Outcomes<W>>> {
        let sizes =
            lists.map(|list| self.pools.count_multisets(&self.pools.views.parts(list.view)));
        let (smaller, mut is_done) = (usize::from(sizes[1] < sizes[0]), true);
        let spelt = self.spell_out(lists[smaller])?;
        let got = self.then(spelt, |solver, list| {
            let sides = if smaller == 0 { [&list, sides[1]] } else { [sides[0], &list] };
            let got = solver.on_two(sides, operation)?;
            is_done &= got.is_some();
            Ok(got.unwrap_or(Outcomes::One(Value::None)))
        })?;
        Ok(is_done.then_some(got))
    }

    /// `zip`, `remove` and `common`.
    pub(super) fn builtin_on_two(
        &mut self,
        builtin: Builtin,
        left: &Value,
        right: &Value,
    ) -> Solve<Option<Outcomes<W>>> {
        self.on_two([left, right], &|solver, list, sides| {
            sides.iter().try_for_each(|&side| solver.pools.tell_items_apart(side))?;
            let key = PlanKey {
                other: Some(sides[1]),
                ..PlanKey::of(Operation::Builtin(builtin), sides[0])
            };
            let plan = solver.planned(key, |solver| {
                let [left, right] = sides.map(|side| solver.pools.views[side].clone());
                let rule =
                    if builtin == Builtin::Remove { SetRule::Remove } else { SetRule::Common };
                Ok(if builtin == Builtin::Zip {
                    let fits = left.items.len() * right.items.len() <= 10 * MOST_ITEMS
                        && left
                            .values()
                            .chain(right.values())
                            .all(|item| item.bulk().size() < 1000);
                    fits.then(|| Plan::View(solver.pools.views.zip(sides)))
                } else {
                    let fits = solver.are_all_unequal(&(&*left.items | &*right.items));
                    fits.then(|| Plan::View(solver.pools.views.sets(rule, sides)))
                })
            })?;
            Ok(plan.map(|plan| solver.follow(list, plan)).transpose()?.flatten())
        })
    }

    /// An operator with a lazy list on either side. `None` if they have to be spelt out.
    pub(crate) fn operator_on_pools(
        &mut self,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Solve<Option<Outcomes<W>>> {
        use BinaryOp::*;
        let is_empty = |value: &Value| value.as_items().is_some_and(Items::is_empty);
        let (list, plan) = match (op, as_list(left), as_list(right)) {
            (Equal | NotEqual, ..) if left.is_none() || right.is_none() => {
                return Ok(Some(Outcomes::One((op == NotEqual).into())));
            }
            (Equal | NotEqual, None, None)
                if let (Some(a), Some(b)) = (left.as_items(), right.as_items())
                    && (a.is_empty() || b.is_empty()) =>
            {
                return Ok(Some(Outcomes::One(((a.len() == b.len()) == (op == Equal)).into())));
            }
            (Add, ..) => {
                return self.on_two([left, right], &|solver, list, sides| {
                    let view = solver.pools.views.join(sides);
                    solver.spend_on_views(10 * solver.pools.views[view].shape.children().len())?;
                    let fits = solver.pools.views[view].most as usize <= MOST_ITEMS;
                    if fits { solver.follow(list, Plan::View(view)) } else { Ok(None) }
                });
            }
            (In | NotIn, _, Some(list)) if !self.pools.is_in(left) => {
                let view = match left {
                    _ if !list.is_joined => list.view,
                    Value::Text(text) if text.length() == 1 => self.characters(list.view),
                    _ => return Ok(None),
                };
                let key =
                    PlanKey { args: one(left.clone()), ..PlanKey::of(Operation::Binary(op), view) };
                (
                    list,
                    self.planned(key, |solver| {
                        Ok(solver.copies_of(view, left).map(|it| any(it, op == In)))
                    })?,
                )
            }
            (Equal | NotEqual, Some(list), _) | (Equal | NotEqual, _, Some(list))
                if !list.is_joined && (is_empty(left) || is_empty(right)) =>
            {
                (list, Some(any(self.pools.ones(list.view), op == NotEqual)))
            }
            (Equal | NotEqual | Less | AtMost | Greater | AtLeast, ..) => {
                return self.on_two([left, right], &|solver, list, sides| {
                    solver.compare_views(op, list, sides)
                });
            }
            _ => return Ok(None),
        };
        Ok(plan.map(|plan| self.follow(list, plan)).transpose()?.flatten())
    }

    /// `max` or `min` of several lists: the first that no other beats.
    pub(crate) fn best_list(&mut self, beats: BinaryOp, lists: &mut [Value]) -> Solve<Outcomes<W>> {
        self.holding(lists, &mut |solver, lists| {
            lists[1..].iter().try_fold(Outcomes::One(lists[0].clone()), |best, list| {
                solver.then(best, |solver, best| {
                    let sides = [list, &best].map(|side| Outcomes::One(side.clone()));
                    let verdict = solver.binary(beats, sides.into_iter().collect())?;
                    let winner =
                        |verdict: Value| if verdict.as_bool() == Some(true) { list } else { &best };
                    solver.then(verdict, |_, verdict| Ok(Outcomes::One(winner(verdict).clone())))
                })
            })
        })
    }

    /// Two sorted lists compare as their first pair of items that differ, or else as their lengths.
    fn compare_views(
        &mut self,
        op: BinaryOp,
        list: LazyList,
        sides: [ViewId; 2],
    ) -> Solve<Option<Outcomes<W>>> {
        sides.iter().try_for_each(|&side| self.pools.tell_items_apart(side))?;
        let [left, right] = sides.map(|side| self.pools.views[side].clone());
        let (Some(own), Some(other)) = (left.fixed_length(), right.fixed_length()) else {
            return Ok(None);
        };
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual)
            && (own != other || sides[0] == sides[1] && are_plain_data(left.values()))
        {
            return Ok(Some(Outcomes::One(((own == other) == (op == BinaryOp::Equal)).into())));
        }
        if !left.is_ordered
            || !right.is_ordered
            || left.items.len() * right.items.len() > MOST_COMPARED
        {
            return Ok(None);
        }
        let key = PlanKey { other: Some(sides[1]), ..PlanKey::of(Operation::Binary(op), sides[0]) };
        let plan = self.planned(key, |solver| {
            let zipped = solver.pools.views.zip(sides);
            let (pairs, mut verdicts) = (solver.pools.views[zipped].clone(), Vec::new());
            for pair in pairs.values().filter_map(Value::as_items) {
                let [a, b] = [0, 1].map(|side| pair.get(side).unwrap_or_default());
                let order = solver.machine.order(&a, &b);
                match (order, solver.machine.binary(op, a, b)) {
                    (Ok(order), Ok(verdict)) => {
                        verdicts.push(if order.is_eq() { Key::default() } else { one(verdict) })
                    }
                    _ => return Ok(None),
                }
            }
            let verdict = |pair: &Value| pairs.index_of(pair).map(|at| verdicts[at].clone());
            let view = solver.pools.views.map(zipped, &|pair| verdict(pair).unwrap_or_default());
            Ok(Some(Plan::Item(Reading { view, fold: Fold::First })))
        })?;
        let Some(verdicts) = plan.map(|plan| self.follow(list, plan)).transpose()?.flatten() else {
            return Ok(None);
        };
        let by_length =
            self.machine.binary(op, Value::Int(own.into()), Value::Int(other.into()))?;
        let settle =
            |verdict| if matches!(verdict, Value::Unset) { by_length.clone() } else { verdict };
        self.then(verdicts, |_, verdict| Ok(Outcomes::One(settle(verdict)))).map(Some)
    }
}

/// Whether a view has any item; or, unless `wanted`, whether it has none.
fn any(view: ViewId, wanted: bool) -> Plan {
    let reading = Reading { view, fold: Fold::Any };
    if wanted { Plan::Read(reading) } else { Plan::Deny(reading) }
}
