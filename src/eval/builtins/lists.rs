//! Measuring, cutting and joining lists. Those that also take a text count its characters.

use std::hash::Hasher;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::Call;
use crate::diagnostic::{Eval, Fallible};
use crate::eval::Machine;
use crate::limits::{VALUE_SIZE, too_large};
use crate::program::Builtin;
use crate::value::{Items, List, Range, Value};

/// `count` items from an index, all of which exist. Part of a range is a range.
pub(super) fn part_of(items: Items, from: u64, count: u64) -> Fallible<Value> {
    match items {
        _ if count == 0 => Value::list(Vec::new()),
        Items::List(items) => Value::list(items[from as usize..][..count as usize].to_vec()),
        Items::Range(range) => {
            Ok(Value::Range(Rc::new(Range { first: range.first + from as i64, count })))
        }
    }
}

impl Machine<'_> {
    pub(super) fn length_of(&self, call: Call) -> Eval<Value> {
        Ok(Value::Int(match &call[0] {
            Value::Text(text) => text.length() as i64,
            Value::Record(record) => record.len() as i64,
            _ => self.items_at(call, 0)?.len() as i64,
        }))
    }

    /// `first` and `last`.
    pub(super) fn end_of(&self, call: Call) -> Eval<Value> {
        fn end<T>(call: Call, mut all: impl DoubleEndedIterator<Item = T>) -> Fallible<T> {
            let end = if call.builtin == Builtin::First { all.next() } else { all.next_back() };
            end.ok_or_else(|| call.empty_list())
        }
        Ok(match &call[0] {
            Value::Text(text) => Value::text(end(call, text.chars())?)?,
            _ => end(call, self.items_at(call, 0)?.iter())?,
        })
    }

    /// `take` and `drop`.
    pub(super) fn cut_list(&mut self, call: Call) -> Eval<Value> {
        let takes = call.builtin == Builtin::Take;
        let part = if let Value::Text(text) = &call[0] {
            let count = self.amount_at(call, 1)?.min(text.length() as u64) as usize;
            self.work(count)?;
            let cut = text.char_indices().nth(count).map_or(text.len(), |(at, _)| at);
            Value::text(if takes { &text[..cut] } else { &text[cut..] })?
        } else {
            let items = self.items_at(call, 0)?;
            let cut = self.amount_at(call, 1)?.min(items.len());
            if takes { part_of(items, 0, cut)? } else { part_of(items, cut, items.len() - cut)? }
        };
        self.work(part.bulk().size())?;
        Ok(part)
    }

    pub(super) fn reverse_list(&mut self, call: Call) -> Eval<Value> {
        if matches!(call[0], Value::Text(_)) {
            return self.change_text(call, |text| text.chars().rev().collect());
        }
        let mut items = self.items_at(call, 0)?.to_vec()?;
        self.work(items.len())?;
        items.reverse();
        Ok(Value::list(items)?)
    }

    pub(super) fn flatten_list(&mut self, call: Call) -> Eval<Value> {
        let Items::List(outer) = self.items_at(call, 0)? else { return Ok(call[0].clone()) };
        let parts = outer
            .iter()
            .map(|item| item.as_items().unwrap_or(Items::List(std::slice::from_ref(item))));
        let length = parts.clone().map(Items::len).fold(0, u64::saturating_add);
        if length > VALUE_SIZE as u64 {
            return Err(too_large().into());
        }
        self.work(outer.len() + length as usize)?;
        Ok(Value::list(parts.flat_map(Items::iter).collect())?)
    }

    pub(super) fn zip_lists(&mut self, call: Call) -> Eval<Value> {
        let (these, those) = (self.items_at(call, 0)?, self.items_at(call, 1)?);
        // Each pair counts as itself and its two items.
        if these.len().min(those.len()) > VALUE_SIZE as u64 / 3 {
            return Err(too_large().into());
        }
        let mut pairs = List::default();
        for (this, that) in these.iter().zip(those.iter()) {
            self.work(1)?;
            pairs.push(Value::list(vec![this, that])?)?;
        }
        Ok(pairs.into())
    }

    pub(super) fn unique_items(&mut self, call: Call) -> Eval<Value> {
        let Items::List(items) = self.items_at(call, 0)? else { return Ok(call[0].clone()) };
        let sets = self.sets_in(items.iter().map(|item| (item, 1)))?;
        Ok(Value::list(sets.into_iter().map(|(item, _)| item.clone()).collect())?)
    }

    pub(super) fn largest_set(&mut self, call: Call) -> Eval<Value> {
        Ok(Value::Int(match self.items_at(call, 0)? {
            Items::List(items) => {
                let sets = self.sets_in(items.iter().map(|item| (item, 1)))?;
                sets.iter().map(|set| set.1).max().unwrap_or(0) as i64
            }
            Items::Range(range) => range.count.min(1) as i64,
        }))
    }

    /// Adds up the counts of items that are `==`. Each set keeps the place of its first item.
    pub fn sets_in<'a>(
        &mut self,
        items: impl Iterator<Item = (&'a Value, u64)>,
    ) -> Eval<Vec<(&'a Value, u64)>> {
        let mut sets: Vec<(&Value, u64)> = Vec::new();
        let mut by_hash: FxHashMap<u64, SmallVec<[usize; 2]>> = FxHashMap::default();
        'items: for (item, count) in items {
            let mut hasher = FxHasher::default();
            item.hash_loosely(&mut hasher);
            let alike = by_hash.entry(hasher.finish()).or_default();
            self.work(item.bulk().size() + alike.len())?;
            for &at in alike.iter() {
                if self.equal(sets[at].0, item)? {
                    sets[at].1 += count;
                    continue 'items;
                }
            }
            alike.push(sets.len());
            sets.push((item, count));
        }
        Ok(sets)
    }
}
