//! Built-ins on lazy lists: each is another view of the same dice, or a reading of them.

use std::cmp::Ordering::{Greater, Less};

use super::reader::Fold;
use super::source::Form;
use super::view::{Order, View, is_present};
use super::{Reading, read_peeled, view_in};
use crate::diagnostic::Stop;
use crate::odds::expressions::builtins::{amount, is_left_out};
use crate::odds::question::faults::Solve;
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::{Key, lazy};
use crate::odds::weights::dense::whole;
use crate::odds::weights::weight::Weight;
use crate::program::Builtin;
use crate::syntax::ast::BinaryOp;
use crate::value::{Exact, Lazy, Value};

#[derive(Clone, Copy)]
pub(super) enum Plan {
    View(usize),
    Read(Reading),
    /// The reading gives a shorter list, for which the built-in gives the same as for the whole.
    Reduce(Reading),
}

/// Whether two such items are equal only if they cannot be told apart.
fn is_atom(item: &Value) -> bool {
    use Value::*;
    matches!(item, None | True | False | Int(_) | Ratio(_) | Member(_) | Text(_))
}

/// The same dice under another view.
fn viewed(list: &Value, view: usize) -> Value {
    match list {
        Value::Lazy(shared) if let Lazy::Shared { site, row, .. } = **shared => {
            lazy(Lazy::Shared { view, site, row })
        }
        _ => lazy(Lazy::Fresh { view }),
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// `None` if the list has to be spelt out.
    pub(crate) fn builtin_on_pool(
        &mut self,
        site: usize,
        builtin: Builtin,
        args: &[Value],
    ) -> Solve<Option<Outcomes<W>>> {
        use Builtin::*;
        let Some((list, rest)) = args.split_first() else { return Ok(None) };
        if let Some(value) = read_peeled(builtin, list, rest) {
            return Ok(Some(Outcomes::One(value)));
        }
        if let (Zip, [other]) = (builtin, rest) {
            return self.zip_pools(list, other);
        }
        let Some(view) = view_in(list) else { return Ok(None) };
        let shortcut = match (builtin, rest) {
            (TypeOf, []) => {
                Some(self.plain_builtin(site, builtin, &mut [Value::list(Vec::new())?])?)
            }
            (Len, []) => {
                self.pools.fixed_length(list).map(|length| Outcomes::One(Value::Int(length.into())))
            }
            (Take, [count]) => self.smaller_hand(list, |all| Some(amount(count)?.min(all)))?,
            (First | Last, []) => self.card_of(list, 1)?,
            (Fold, [start, function]) if function.is_callable() && !self.pools.is_in(start) => self
                .fold_pool(list, start, |solver, args| {
                    let result = solver.call_value(site, function, &args)?;
                    solver.share_all(site, result)
                })?,
            (Product, []) if self.pools.views[view].present().all(|item| whole(item).is_some()) => {
                self.fold_pool(list, &Value::Int(1), |solver, [so_far, item]| {
                    Ok(Outcomes::One(solver.machine.binary(BinaryOp::Multiply, so_far, item)?))
                })?
            }
            _ => None,
        };
        if shortcut.is_some() {
            return Ok(shortcut);
        }
        if let (Map | Filter, [function]) = (builtin, rest)
            && function.is_callable()
            && let Some(rolls) = self.pools.rolls_in(list, false)
        {
            return self.over_rolls(site, builtin, rolls, function);
        }
        if rest.iter().any(|arg| self.pools.is_in(arg)) {
            return Ok(None);
        }
        let key = (view, builtin, self.machine.world(), Key(rest.into()));
        let plan = match self.pools.plans.get(&key) {
            Some(known) => *known,
            None => {
                let plan = self.plan(view, builtin, rest)?;
                self.budget.spend(100 + 20 * self.pools.views[view].items.0.len())?;
                crate::odds::question::budget::room_for(
                    self.pools.plans.len() as f64,
                    30 + 2 * self.pools.views[view].items.0.len(),
                )?;
                *self.pools.plans.entry(key).or_insert(plan)
            }
        };
        match (plan, builtin, rest) {
            (Some(Plan::View(view)), ..) => Ok(Some(Outcomes::One(viewed(list, view)))),
            (Some(Plan::Read(reading)), ..) => self.read(list, reading),
            (Some(Plan::Reduce(reading)), ..) => {
                let Some(lists) = self.read(list, reading)? else { return Ok(None) };
                self.then(lists, |solver, list| {
                    solver.plain_builtin(site, builtin, &mut [&[list], rest].concat())
                })
                .map(Some)
            }
            (None, Count, [test])
                if test.is_callable()
                    && let Some(rolls) = self.pools.rolls_in(list, true) =>
            {
                self.over_rolls(site, builtin, rolls, test)
            }
            _ => Ok(None),
        }
    }

    fn plan(&mut self, index: usize, builtin: Builtin, args: &[Value]) -> Solve<Option<Plan>> {
        use Builtin::*;
        let view = View::clone(&self.pools.views[index]);
        let verdicts = match (builtin, args) {
            (Map | Filter | Count | Any | All | Find, [function]) if function.is_callable() => {
                self.results_for(&view, function)?
            }
            (Sort, [by]) if by.is_callable() => return self.plan_sort(view, by),
            (Any | All, [test]) if is_left_out(test) => Some(view.clone()),
            (Count, [wanted]) => self.matches_for(&view, wanted),
            _ => return Ok(self.plan_without_function(view, builtin, args)),
        };
        let Some(verdicts) = verdicts.filter(|verdicts| {
            builtin == Map || verdicts.present().all(|verdict| verdict.as_bool().is_some())
        }) else {
            return Ok(None);
        };
        let replaced = |by: &dyn Fn(&Value, bool) -> Value| {
            let pairs = view.items.0.iter().zip(&verdicts.items.0);
            view.with_items(pairs.map(|(item, verdict)| {
                verdict.as_bool().map_or(Value::Unset, |truth| by(item, truth))
            }))
        };
        let kept = || replaced(&|item, truth| if truth { item.clone() } else { Value::Unset });
        let mut reading = |view, fold| Reading { view: self.pools.intern(view), fold };
        Ok(match builtin {
            Map => Some(Plan::View(self.pools.intern(verdicts))),
            Filter => Some(Plan::View(self.pools.intern(kept()))),
            Count => Some(Plan::Read(reading(
                replaced(&|_, truth| Value::Int(truth.into())),
                super::Fold::Sum,
            ))),
            Any => Some(Plan::Read(reading(verdicts, super::Fold::Any))),
            All => Some(Plan::Read(reading(
                replaced(&|_, truth| (!truth).into()),
                super::Fold::NotAny,
            ))),
            _ => kept().cut(true, 1).map(|first| Plan::Reduce(reading(first, super::Fold::List))),
        })
    }

    /// `sort` by a key, if no two items that differ have the same key: their order would show.
    fn plan_sort(&mut self, view: View, by: &Value) -> Solve<Option<Plan>> {
        let Some(keys) = self.results_for(&view, by)?.filter(View::has_ranks) else {
            return Ok(None);
        };
        let mut item_of = crate::odds::weights::tally::Map::default();
        let is_one_each = keys.present().zip(view.present()).all(|(key, item)| {
            item_of.entry(Exact(key.clone())).or_insert(item).is_identical(item)
        });
        if !is_one_each || matches!(self.pools.sources[view.source].form, Form::Zip(_)) {
            return Ok(None);
        }
        Ok(Some(match keys.sorted(Less) {
            Some(keys) => Plan::View(self.pools.intern(View { order: keys.order, ..view })),
            None => Plan::Reduce(Reading { view: self.pools.intern(view), fold: Fold::Bag }),
        }))
    }

    /// How many different items a lazy list has.
    pub(crate) fn variety_of_pool(&mut self, list: &Value) -> Solve<Option<Outcomes<W>>> {
        match view_in(list).filter(|&view| self.pools.views[view].present().all(is_atom)) {
            Some(view) => self.read(list, Reading { view, fold: Fold::Variety }),
            None => Ok(None),
        }
    }

    fn plan_without_function(
        &mut self,
        view: View,
        builtin: Builtin,
        args: &[Value],
    ) -> Option<Plan> {
        let is_bare = args.iter().all(is_left_out);
        let (count, is_zipped) = (
            args.first().and_then(amount),
            matches!(self.pools.sources[view.source].form, Form::Zip(_)),
        );
        let first = if matches!(builtin, Builtin::Max | Builtin::Highest) { Greater } else { Less };
        let sorted = view.sorted(first).filter(|_| !is_zipped);
        let (has_ranks, has_atoms) = (view.has_ranks(), view.present().all(is_atom));
        let are_whole = view.present().all(|item| whole(item).is_some());
        let pools = &mut self.pools;
        let whole_view = pools.intern(view.clone());
        let can_be_summed = pools.can_be_summed(whole_view);
        let read = |fold| Some(Plan::Read(Reading { view: whole_view, fold }));
        let bag =
            Some(Plan::Reduce(Reading { view: whole_view, fold: Fold::Bag })).filter(|_| has_ranks);
        let mut plan = |view: Option<View>, fold: Option<Fold>| {
            let view = pools.intern(view?);
            Some(fold.map_or(Plan::View(view), |fold| Plan::Reduce(Reading { view, fold })))
        };
        match builtin {
            Builtin::Sum if can_be_summed => read(Fold::Sum),
            Builtin::Sum | Builtin::Product => bag,
            Builtin::Len => {
                let ones = view
                    .items
                    .0
                    .iter()
                    .map(|item| if is_present(item) { Value::Int(1) } else { Value::Unset });
                Some(Plan::Read(Reading {
                    view: pools.intern(view.with_items(ones)),
                    fold: Fold::Sum,
                }))
            }
            Builtin::LargestSet if has_atoms => read(Fold::LargestSet),
            Builtin::LongestRun if are_whole => read(Fold::LongestRun),
            Builtin::LongestRun => bag,
            Builtin::Max | Builtin::Min if !args.is_empty() => None,
            Builtin::Max | Builtin::Min | Builtin::Highest | Builtin::Lowest if is_bare => {
                plan(sorted.and_then(|view| view.cut(true, 1)), Some(Fold::List)).or(bag)
            }
            Builtin::Highest | Builtin::Lowest => {
                plan(sorted.and_then(|view| view.cut(true, count?)), None).or(bag)
            }
            Builtin::Sort if is_bare => plan(sorted, None).or(bag),
            Builtin::Reverse => plan(view.reversed(), None),
            Builtin::Take | Builtin::Drop => plan(view.cut(builtin == Builtin::Take, count?), None),
            Builtin::First => plan(view.cut(true, 1), Some(Fold::List)),
            Builtin::Last => plan(view.reversed()?.cut(true, 1), Some(Fold::List)),
            Builtin::Unique if view.order != Order::AsMade => {
                plan(Some(view), Some(Fold::Distinct))
            }
            _ => None,
        }
    }

    /// The view with what a function gives for each item, unless it rolls or fails for one.
    fn results_for(&mut self, view: &View, function: &Value) -> Solve<Option<View>> {
        let mut results = Vec::with_capacity(view.items.0.len());
        for item in &view.items.0 {
            let result = if is_present(item) {
                self.with_little_fuel(|machine| machine.call(function, std::slice::from_ref(item)))?
            } else {
                Ok(Value::Unset)
            };
            match result {
                Ok(result) => results.push(result),
                Err(Stop::Fault(fault)) if fault.is_interrupt() => return Err(fault.into()),
                Err(_) => {
                    self.machine.take_signal();
                    return Ok(None);
                }
            }
        }
        Ok(Some(view.with_items(results)))
    }

    /// The view with whether each item is `wanted`, unless looking for that could be an error.
    fn matches_for(&mut self, view: &View, wanted: &Value) -> Option<View> {
        let mut verdict = |item: &Value| {
            if !is_present(item) {
                return Some(Value::Unset);
            }
            self.machine.check_candidates(wanted, [item.clone()].into_iter()).ok()?;
            self.machine.equal(item, wanted).ok().map(Value::from)
        };
        Some(view.with_items(view.items.0.iter().map(&mut verdict).collect::<Option<Vec<_>>>()?))
    }

    /// `wanted in list`, or its opposite.
    pub(crate) fn search_pool(
        &mut self,
        list: &Value,
        wanted: &Value,
        fold: Fold,
    ) -> Solve<Option<Outcomes<W>>> {
        let view = view_in(list)
            .filter(|_| !self.pools.is_in(wanted))
            .map(|view| self.pools.views[view].clone());
        let Some(verdicts) = view.and_then(|view| self.matches_for(&view, wanted)) else {
            return Ok(None);
        };
        let view = self.pools.intern(verdicts);
        self.read(list, Reading { view, fold })
    }

    /// `list[index]`, if the list is lazy and is sure to have that item.
    pub(crate) fn item_of_pool(
        &mut self,
        list: &Value,
        index: &Value,
    ) -> Solve<Option<Outcomes<W>>> {
        if let (Value::Int(1), Some(first)) = (index, read_peeled(Builtin::First, list, &[])) {
            return Ok(Some(Outcomes::One(first)));
        }
        let (Some(view), Some(index)) = (view_in(list), whole(index).filter(|&index| index != 0))
        else {
            return Ok(None);
        };
        if let Some(card) = self.card_of(list, index.unsigned_abs())? {
            return Ok(Some(card));
        }
        let own = &self.pools.views[view];
        let from_its_end = if index > 0 { Some(View::clone(own)) } else { own.reversed() };
        let single = from_its_end.and_then(|view| {
            if index.unsigned_abs() > 1 {
                view.cut(false, index.unsigned_abs() - 1)
            } else {
                Some(view)
            }
        });
        let Some(single) = single.and_then(|view| view.cut(true, 1)) else { return Ok(None) };
        let view = self.pools.intern(single);
        let Some(lists) = self.read(list, Reading { view, fold: Fold::List })? else {
            return Ok(None);
        };
        let mut is_there = true;
        let items = self.then(lists, |_, list| {
            let item = list.as_items().and_then(|items| items.get(0));
            is_there &= item.is_some();
            Ok(Outcomes::One(item.unwrap_or_default()))
        })?;
        Ok(is_there.then_some(items))
    }

    /// One card of a fresh hand that has at least so many.
    fn card_of(&mut self, list: &Value, least: u64) -> Solve<Option<Outcomes<W>>> {
        let Some(hand) = self.smaller_hand(list, |all| (all >= least).then_some(1))? else {
            return Ok(None);
        };
        let hands = self.then(hand, |solver, hand| solver.concrete(&hand))?;
        self.then(hands, |_, hand| {
            Ok(Outcomes::One(hand.as_items().and_then(|cards| cards.get(0)).unwrap_or_default()))
        })
        .map(Some)
    }
}
