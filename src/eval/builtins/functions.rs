//! Built-ins that call a function for the items of a list.

use std::slice;

use super::Call;
use crate::diagnostic::{Eval, Fault};
use crate::eval::Machine;
use crate::program::Builtin;
use crate::value::{Items, List, Value};

impl Machine<'_> {
    pub(super) fn map_list(&mut self, call: Call) -> Eval<Value> {
        if let Value::Odds(odds) = &call[0] {
            return self.map_odds(odds, self.function_at(call, 1)?);
        }
        self.mapped(self.items_at(call, 0)?, self.function_at(call, 1)?).map(Value::from)
    }

    pub(super) fn mapped(&mut self, items: Items, function: &Value) -> Eval<List> {
        items.expanded_len()?;
        let mut results = List::default();
        for item in items.iter() {
            self.work(1)?;
            results.push(self.call(function, &[item])?)?;
        }
        Ok(results)
    }

    pub(super) fn filter_list(&mut self, call: Call) -> Eval<Value> {
        let (items, test) = (self.items_at(call, 0)?, self.function_at(call, 1)?);
        let mut kept = List::default();
        for item in items.iter() {
            if self.passes(call, Some(test), &item)? {
                kept.push(item)?;
            }
        }
        Ok(kept.into())
    }

    pub(super) fn fold_list(&mut self, call: Call) -> Eval<Value> {
        let (items, function) = (self.items_at(call, 0)?, self.function_at(call, 2)?);
        items.iter().try_fold(call[1].clone(), |so_far, item| {
            self.work(1)?;
            self.call(function, &[so_far, item])
        })
    }

    /// The first item whose test gives `verdict`. No later item is tested.
    pub(super) fn first_that_is(&mut self, call: Call, verdict: bool) -> Eval<Option<Value>> {
        let items = self.items_at(call, 0)?;
        let has_test = call.builtin == Builtin::Find || call.given(1).is_some();
        let test = has_test.then(|| self.function_at(call, 1)).transpose()?;
        for item in items.iter() {
            if self.passes(call, test, &item)? == verdict {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }

    pub(super) fn count_items(&mut self, call: Call) -> Eval<Value> {
        let (items, what) = (self.items_at(call, 0)?, &call[1]);
        let mut count = 0;
        if what.is_callable() {
            for item in items.iter() {
                count += i64::from(self.passes(call, Some(what), &item)?);
            }
            return Ok(Value::Int(count));
        }
        match items {
            Items::List(list) => {
                self.check_candidates(what, items.iter())?;
                self.work(list.len())?;
                for item in list {
                    count += i64::from(self.equal(item, what)?);
                }
            }
            Items::Range(range) => {
                self.check_candidates(what, items.iter().take(1))?;
                let whole = what.as_number().and_then(|number| number.to_whole());
                let inside = |n: i64| n >= range.first && n.abs_diff(range.first) < range.count;
                count = whole.is_some_and(inside).into();
            }
        }
        Ok(Value::Int(count))
    }

    /// What the test gives for an item. Without a test, the item itself is the verdict.
    fn passes(&mut self, call: Call, test: Option<&Value>, item: &Value) -> Eval<bool> {
        self.work(1)?;
        let verdict = match test {
            Some(test) => self.call(test, slice::from_ref(item))?,
            None => item.clone(),
        };
        Ok(verdict.as_bool().ok_or_else(|| self.no_verdict(call, test.is_some(), &verdict))?)
    }

    #[cold]
    fn no_verdict(&self, call: Call, has_test: bool, verdict: &Value) -> Box<Fault> {
        let (name, got) = (call.name(), self.describe(verdict));
        let source = if has_test { "its function gave" } else { "the list holds" };
        call.fault("wrong-type", format!("`{name}` needs true or false, but {source} {got}."))
            .help(format!("Give it a comparison, as in `{name}(xs, fn(x) => x > 3)`."))
    }
}
