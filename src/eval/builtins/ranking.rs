//! Built-ins that put values in order.

use std::cmp::Ordering;

use super::Call;
use super::lists::part_of;
use crate::diagnostic::Eval;
use crate::eval::Machine;
use crate::value::{Items, List, Value};

impl Machine<'_> {
    /// `best` is how the wanted value compares with the others.
    pub(super) fn min_or_max(&mut self, call: Call, best: Ordering) -> Eval<Value> {
        match call.args {
            [Value::Int(a), Value::Int(b)] => {
                Ok(Value::Int(if b.cmp(a) == best { *b } else { *a }))
            }
            // The value for `by` comes last, after a gap.
            [values @ .., Value::Unset, by] => {
                let call = Call { args: values, ..call };
                match (values, by) {
                    ([], _) | ([Value::Int(_)], _) | (_, Value::None) => {
                        self.min_or_max(call, best)
                    }
                    ([_], _) => self.best_by(call, self.items_at(call, 0)?, by, best),
                    _ => self.best_by(call, Items::List(values), by, best),
                }
            }
            [] => {
                let message = format!("`{}` needs a list, or several values.", call.name());
                Err(call.fault("missing-argument", message).into())
            }
            [Value::Int(_)] => {
                let help = format!(
                    "Give each value, as in `{0}(d6, d6)`, or a list, as in `{0}(pool(2d6))`.",
                    call.name()
                );
                Err(self.unfit(call, 0, "a list or several values").help(help).into())
            }
            [Value::List(_) | Value::Range(_), Value::Function(_) | Value::Closure(_)] => {
                let message = format!("`{}` cannot compare a list with a function.", call.name());
                let help = format!("Name the function, as in `{}(xs, by: f)`.", call.name());
                Err(call.fault("mixed-types", message).help(help).into())
            }
            [_] => self.best_of(call, self.items_at(call, 0)?, best),
            several => self.best_of(call, Items::List(several), best),
        }
    }

    /// The first of the best.
    fn best_of(&mut self, call: Call, items: Items, best: Ordering) -> Eval<Value> {
        let Items::List([first, rest @ ..]) = items else {
            let end = if best.is_lt() { 0 } else { items.len().saturating_sub(1) };
            return Ok(items.get(end).ok_or_else(|| call.empty_list())?);
        };
        self.work(rest.len())?;
        let mut found = first;
        for item in rest {
            if self.order(item, found)? == best {
                found = item;
            }
        }
        Ok(found.clone())
    }

    /// What the function `by` gives for each item.
    fn keys_by(&mut self, call: Call, items: Items, by: &Value) -> Eval<List> {
        if !by.is_callable() {
            let (name, got) = (call.name(), self.describe(by));
            let message = format!("`{name}` needs a function for `by`, not {got}.");
            let help = format!("Say what counts, as in `{name}(xs, by: fn(x) => x.weight)`.");
            return Err(call.fault("wrong-type", message).help(help).into());
        }
        self.mapped(items, by)
    }

    /// The first item with the best key.
    fn best_by(&mut self, call: Call, items: Items, by: &Value, best: Ordering) -> Eval<Value> {
        let (keys, mut found) = (self.keys_by(call, items, by)?, 0);
        for (place, key) in keys.items().iter().enumerate().skip(1) {
            if self.order(key, &keys.items()[found])? == best {
                found = place;
            }
        }
        Ok(items.get(found as u64).ok_or_else(|| call.empty_list())?)
    }

    /// `highest` and `lowest`.
    pub(super) fn best_items(&mut self, call: Call, best: Ordering) -> Eval<Value> {
        let items = self.items_at(call, 0)?;
        if call.given(1).is_none() {
            return match call.given(2) {
                Some(by) => self.best_by(call, items, by, best),
                None => self.best_of(call, items, best),
            };
        }
        if call[1].is_callable() {
            let help = format!("Name the function, as in `{}(xs, by: f)`.", call.name());
            return Err(self.unfit(call, 1, "a number").help(help).into());
        }
        let wanted = self.amount_at(call, 1)?.min(items.len());
        if let Some(by) = call.given(2) {
            let keys = self.keys_by(call, items, by)?;
            return self.arranged(&items.to_vec()?, keys.items(), best, wanted as usize);
        }
        match items {
            Items::List(items) => self.arranged(items, items, best, wanted as usize),
            Items::Range(_) if best.is_lt() => Ok(part_of(items, 0, wanted)?),
            Items::Range(_) => {
                let top = part_of(items, items.len() - wanted, wanted)?;
                self.reverse_list(Call { args: &[top], ..call })
            }
        }
    }

    pub(super) fn clamp_value(&mut self, call: Call) -> Eval<Value> {
        let (x, low, high) = (&call[0], &call[1], &call[2]);
        if self.order(low, high)?.is_gt() {
            let (low, high) = (self.describe(low), self.describe(high));
            let message = format!("`clamp` needs its low end first, but {low} is above {high}.");
            return Err(call.fault("bad-argument", message).into());
        }
        if self.order(x, low)?.is_lt() {
            return Ok(low.clone());
        }
        Ok(if self.order(x, high)?.is_gt() { high } else { x }.clone())
    }

    pub(super) fn sort_list(&mut self, call: Call) -> Eval<Value> {
        let items = self.items_at(call, 0)?;
        if call.given(1).is_some() {
            let keys = self.mapped(items, self.function_at(call, 1)?)?;
            return self.arranged(&items.to_vec()?, keys.items(), Ordering::Less, usize::MAX);
        }
        let Items::List(items) = items else { return Ok(call[0].clone()) };
        if let [first @ (Value::Record(_) | Value::Entry(_)), _, ..] = items {
            let message = format!("`sort` does not know what to sort {} by.", self.describe(first));
            let help = "Say which field counts, as in `sort(xs, by: fn(x) => x.name)`.";
            return Err(call.fault("wrong-type", message).help(help).into());
        }
        self.arranged(items, items, Ordering::Less, usize::MAX)
    }

    /// The first `wanted` items, when those whose keys compare as `first` come first.
    fn arranged(
        &mut self,
        items: &[Value],
        keys: &[Value],
        first: Ordering,
        wanted: usize,
    ) -> Eval<Value> {
        let mut places: Vec<usize> = (0..keys.len()).collect();
        self.merge_sort(&mut places, &mut Vec::new(), keys, first)?;
        Ok(Value::list(places.into_iter().take(wanted).map(|at| items[at].clone()).collect())?)
    }

    /// A stable sort. The standard one cannot stop at an error or an interrupt, and may panic
    /// where approximate numbers make the order inconsistent.
    fn merge_sort(
        &mut self,
        places: &mut [usize],
        spare: &mut Vec<usize>,
        keys: &[Value],
        first: Ordering,
    ) -> Eval<()> {
        if places.len() < 2 {
            return Ok(());
        }
        let middle = places.len() / 2;
        self.merge_sort(&mut places[..middle], spare, keys, first)?;
        self.merge_sort(&mut places[middle..], spare, keys, first)?;
        self.work(places.len())?;
        spare.clear();
        spare.extend_from_slice(&places[..middle]);
        let mut right = middle;
        for (done, &left) in spare.iter().enumerate() {
            while let Some(&next) = places.get(right) {
                let order = match (&keys[left], &keys[next]) {
                    (Value::Int(a), Value::Int(b)) => a.cmp(b),
                    (a, b) => self.order(a, b)?,
                };
                if order != first.reverse() {
                    break;
                }
                places[done + right - middle] = next;
                right += 1;
            }
            places[done + right - middle] = left;
        }
        Ok(())
    }

    pub(super) fn longest_run(&mut self, call: Call) -> Eval<Value> {
        let items = match self.items_at(call, 0)? {
            Items::List(items) => items,
            Items::Range(range) => return Ok(Value::Int(range.count as i64)),
        };
        self.work(items.len())?;
        let step_of = |item: &Value| {
            let step = match (&items[0], item) {
                (Value::Member(first), Value::Member(member)) => {
                    (first.scale() == member.scale()).then_some(member.index() as i64)
                }
                (Value::Member(_), _) => None,
                _ => item.as_number().and_then(|number| number.to_whole()),
            };
            step.ok_or_else(|| {
                let (wanted, got) = ("whole numbers, or members of one scale", self.describe(item));
                let message = format!("`longest_run` needs {wanted}, but the list holds {got}.");
                call.fault("wrong-type", message)
            })
        };
        let mut steps = items.iter().map(step_of).collect::<Result<Vec<i64>, _>>()?;
        steps.sort_unstable();
        steps.dedup();
        let runs = steps.chunk_by(|&a, &b| a + 1 == b);
        Ok(Value::Int(runs.map(<[_]>::len).max().unwrap_or(0) as i64))
    }
}
