//! The built-ins that roll, or that call a function that rolls.

use crate::diagnostic::Stop;
use crate::limits::VALUE_SIZE;
use crate::number::Number;
use crate::odds::expressions::operations::weighted;
use crate::odds::question::budget::room_for;
use crate::odds::question::faults::Solve;
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::weights::dense::{Dense, LARGEST, whole};
use crate::odds::weights::tally::{Dist, Leak, Odds, Tally};
use crate::odds::weights::weight::Weight;
use crate::program::Builtin;
use crate::syntax::ast::BinaryOp;
use crate::value::{Items, Value};

/// A count that a built-in accepts.
pub(crate) fn amount(value: &Value) -> Option<u64> {
    u64::try_from(whole(value)?).ok()
}

pub(crate) fn is_left_out(value: &Value) -> bool {
    matches!(value, Value::Unset | Value::None)
}

impl<W: Weight> Solver<'_, '_, W> {
    pub(crate) fn builtin(
        &mut self,
        site: usize,
        builtin: Builtin,
        args: &mut [Value],
    ) -> Solve<Outcomes<W>> {
        use Builtin::*;
        if builtin == Print {
            return Ok(Outcomes::One(Value::None));
        }
        if !args.iter().any(|arg| self.pools.is_in(arg)) {
            return self.plain_builtin(site, builtin, args);
        }
        if let (Count, [list, wanted]) = (builtin, &mut *args)
            && !wanted.is_callable()
        {
            self.ready_to_search(list, wanted)?;
        }
        if let Some(got) =
            self.on_class(args, &mut |solver, args| solver.builtin(site, builtin, args))?
        {
            return Ok(got);
        }
        if args.iter().any(|arg| self.pools.is_bundle(arg)) {
            return self.builtin_on_bundle(site, builtin, args);
        }
        if let Some(got) = self.builtin_on_pool(site, builtin, args)? {
            return Ok(got);
        }
        if !matches!(args[0], Value::Lazy(_))
            && let Some(got) = self.rolling_builtin(site, builtin, args)?
        {
            return Ok(got);
        }
        let run = |solver: &mut Self, args: &mut [Value]| solver.plain_builtin(site, builtin, args);
        match builtin {
            // These only move what a list or a record holds.
            Len | First | Last | Take | Drop | Reverse | Zip | Keys | Values | Get | Without => {
                self.pass_lazily(args, run)
            }
            Flatten if let Some(lists) = self.joined(&args[0])? => Ok(lists),
            Max | Min
                if args.len() > 1
                    && args
                        .iter()
                        .all(|it| self.pools.is_lazy_list(it) || matches!(it, Value::List(_))) =>
            {
                self.best_list(
                    if builtin == Max { BinaryOp::Greater } else { BinaryOp::Less },
                    args,
                )
            }
            // Weights go with the places of a list.
            Pick | Draw | Shuffle | Deal if builtin != Pick || is_left_out(&args[1]) => {
                self.pools.forget_order(&mut args[0])?;
                self.on_concrete(args, run)
            }
            _ => self.on_concrete(args, run),
        }
    }

    /// `flatten` of a list of lists, some of which are held.
    fn joined(&mut self, lists: &Value) -> Solve<Option<Outcomes<W>>> {
        let is_list = |item: &Value| item.as_items().is_some() || self.pools.is_lazy_list(item);
        let Some(lists) = lists.as_items().filter(|lists| lists.iter().all(|it| is_list(&it)))
        else {
            return Ok(None);
        };
        let join = |so_far, list| {
            self.binary(BinaryOp::Add, [so_far, Outcomes::One(list)].into_iter().collect())
        };
        lists.iter().try_fold(Outcomes::One(Value::list(Vec::new())?), join).map(Some)
    }

    /// A function is given each of several pools for good, if they share no dice.
    fn builtin_on_bundle(
        &mut self,
        site: usize,
        builtin: Builtin,
        args: &mut [Value],
    ) -> Solve<Outcomes<W>> {
        if let (Builtin::Map | Builtin::Count, [list, function]) = (builtin, &*args)
            && function.is_callable()
            && let Some(items) = self.pools.unbundled(list)?
        {
            let rolls = items.into_iter().map(|item| (Outcomes::One(item), 1)).collect();
            if let Some(got) = self.over_rolls(site, builtin, rolls, function)? {
                return Ok(got);
            }
        }
        self.holding(args, &mut |solver, args| solver.builtin(site, builtin, args))
    }

    pub(crate) fn plain_builtin(
        &mut self,
        site: usize,
        builtin: Builtin,
        args: &mut [Value],
    ) -> Solve<Outcomes<W>> {
        match self.machine.builtin(builtin, &mut smallvec::SmallVec::<[Value; 4]>::from(&*args)) {
            Ok(value) => return Ok(Outcomes::One(value)),
            Err(Stop::Fault(fault)) => return Err(fault.into()),
            Err(Stop::Signal) => drop(self.machine.take_signal()),
        }
        match self.rolling_builtin(site, builtin, args)? {
            Some(got) => Ok(got),
            None => self.operate(|machine| machine.builtin(builtin, &mut args.to_vec())),
        }
    }

    /// `None` if there is no shortcut, or the arguments are wrong.
    fn rolling_builtin(
        &mut self,
        site: usize,
        builtin: Builtin,
        args: &[Value],
    ) -> Solve<Option<Outcomes<W>>> {
        use Builtin::*;
        if builtin == Deal && self.machine.context.mode == crate::eval::Mode::BestPlay {
            return Ok(None);
        }
        if let (Repeat, [count, Value::Roll(roll)]) = (builtin, args) {
            let Some(count) = amount(count).filter(|count| (1..=VALUE_SIZE as u64).contains(count))
            else {
                return Ok(None);
            };
            let item = self.roll(roll)?;
            return self.list_of(vec![(item, count as u32)]).map(Some);
        }
        if let (Pick, [Value::Odds(odds), Value::Unset | Value::None]) = (builtin, args) {
            let values = odds.outcomes.iter().map(|outcome| outcome.value.clone());
            return Ok(Some(weighted(values, &odds.exact_weights())));
        }
        let Some(items) = args.first().and_then(Value::as_items) else { return Ok(None) };
        if matches!(builtin, Pick | Draw | Shuffle | Map | Filter | Count | Any | All | Find | Fold)
        {
            room_for(items.len() as f64, 4)?;
        }
        let is_lazy = self.pools.is_in(&args[0]);
        match (builtin, &args[1..]) {
            (Pick, [weights]) => Ok(pick(items, weights)),
            (Draw, [count]) if !is_lazy => amount(count)
                .filter(|&count| count <= items.len())
                .map(|count| self.draw(items, count))
                .transpose(),
            (Deal, [sizes]) if !is_lazy => {
                let sizes = self.machine.sizes_to_deal(items.len(), sizes).ok();
                sizes.map(|sizes| self.deal(items, &sizes)).transpose()
            }
            (Shuffle, _) if !is_lazy => self.draw(items, items.len()).map(Some),
            (Map | Filter | Count, [function]) if function.is_callable() => {
                let rolls = items.iter().map(|item| (Outcomes::One(item), 1)).collect();
                self.over_rolls(site, builtin, rolls, function)
            }
            (Any | All | Find, [test]) if test.is_callable() => {
                self.search(site, builtin, items, test)
            }
            (Fold, [start, function]) if function.is_callable() => {
                let step = |so_far, item: Value| {
                    let so_far = match crate::odds::expressions::apply::code_of(function) {
                        Some(code) => self.pass_unseen(code, 0, None, so_far),
                        None => so_far,
                    };
                    self.then(so_far, |solver, so_far| {
                        solver.call_value(site, function, &[so_far, item.clone()])
                    })
                };
                items.iter().try_fold(Outcomes::One(start.clone()), step).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// `map`, `filter` or `count` over independent rolls, each of which occurs so many times.
    pub(crate) fn over_rolls(
        &mut self,
        site: usize,
        builtin: Builtin,
        rolls: Vec<(Outcomes<W>, u32)>,
        function: &Value,
    ) -> Solve<Option<Outcomes<W>>> {
        let (mut results, mut has_verdicts) = (Vec::with_capacity(rolls.len()), true);
        for (roll, count) in rolls {
            let result = self.then(roll, |solver, item| {
                if matches!(item, Value::Unset) {
                    return Ok(Outcomes::One(item));
                }
                let result = solver.call_value(site, function, std::slice::from_ref(&item))?;
                if builtin == Builtin::Map {
                    return Ok(result);
                }
                solver.then(result, |_, verdict| {
                    has_verdicts &= verdict.as_bool().is_some();
                    Ok(Outcomes::One(match (builtin, verdict) {
                        (Builtin::Count, Value::True) => Value::Int(1),
                        (_, Value::True) => item.clone(),
                        _ => Value::Unset,
                    }))
                })
            })?;
            let is_dead_end = result.len() == 0;
            results.push((result, count));
            if is_dead_end || !has_verdicts {
                break;
            }
        }
        if !has_verdicts {
            return Ok(None);
        }
        let lists = self.list_of(results)?;
        match builtin {
            Builtin::Count => self
                .then(lists, |solver, list| solver.builtin(site, Builtin::Len, &mut [list]))
                .map(Some),
            _ => Ok(Some(lists)),
        }
    }

    /// `any`, `all` and `find`, which stop at the first item that settles them.
    fn search(
        &mut self,
        site: usize,
        builtin: Builtin,
        items: Items,
        test: &Value,
    ) -> Solve<Option<Outcomes<W>>> {
        let (mut tally, mut open) = (Tally::default(), W::one());
        for item in items.iter() {
            let verdicts = self.call_value(site, test, std::slice::from_ref(&item))?.odds();
            tally.leak.absorb(&verdicts.leak, &open);
            let reached = std::mem::replace(&mut open, W::zero());
            for (verdict, weight) in &verdicts.outcomes {
                match (builtin, verdict.as_bool()) {
                    (_, None) => return Ok(None),
                    (Builtin::Any, Some(true)) | (Builtin::All, Some(false)) => {
                        tally.add(verdict.clone(), reached.times(weight))
                    }
                    (Builtin::Find, Some(true)) => tally.add(item.clone(), reached.times(weight)),
                    _ => open = reached.times(weight),
                }
            }
            if open.is_zero() {
                return Ok(Some(Outcomes::of(tally.finish())));
            }
        }
        tally.add(
            if builtin == Builtin::Find { Value::None } else { (builtin == Builtin::All).into() },
            open,
        );
        Ok(Some(Outcomes::of(tally.finish())))
    }

    /// The sum of `count` independent rolls, if they are whole numbers that lie close together.
    pub(crate) fn sum_of_rolls(&mut self, roll: &Dist<W>, count: u64) -> Solve<Option<Odds<W>>> {
        let fits = |dense: &Dense<W>| {
            (dense.low.abs() as f64 + dense.len() as f64) * (count as f64) < LARGEST as f64
        };
        let Some(dense) = Dense::of_values(&roll.outcomes).filter(fits) else { return Ok(None) };
        let mut leak: Leak<W> = roll.leak.repeated(&roll.mass(), count);
        let is_endless = roll.leak.lost > 0.0;
        let sum = dense.repeated(
            count,
            if is_endless { self.negligible / 10.0 } else { 0.0 },
            &mut leak,
            &mut self.budget,
        )?;
        Ok(Some(Dist::new(sum.into_values(), leak)))
    }
}

fn pick<W: Weight>(items: Items, weights: &Value) -> Option<Outcomes<W>> {
    let weights: Vec<Number> = match weights.as_items() {
        None if is_left_out(weights) => vec![Number::Int(1); items.len() as usize],
        given => given
            .filter(|given| given.len() == items.len())?
            .iter()
            .map(|weight| weight.as_number())
            .collect::<Option<_>>()?,
    };
    let is_fair = weights.iter().all(|weight| !weight.is_negative())
        && weights.iter().any(|weight| !weight.is_zero());
    is_fair.then(|| weighted(items.iter(), &weights))
}
