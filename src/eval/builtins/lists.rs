//! Measuring, cutting and joining lists. Those that also take a text count its characters.

use std::rc::Rc;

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

    /// `list[places]`, where the places are a range or a list.
    pub fn slice(&mut self, items: Items, places: Items) -> Eval<Value> {
        if let (Items::Range(range), Some(first), Some(last)) =
            (places, places.get(0), places.iter().next_back())
        {
            let from = self.position(&first, items.len())?;
            self.position(&last, items.len())?;
            if range.first < 0 && range.count > range.first.unsigned_abs() {
                self.position(&Value::Int(0), items.len())?;
            }
            let part = part_of(items, from, range.count)?;
            self.work(part.bulk().size())?;
            return Ok(part);
        }
        let mut part = List::default();
        for place in places.iter() {
            self.work(1)?;
            part.push(items.get(self.position(&place, items.len())?).unwrap_or_default())?;
        }
        Ok(part.into())
    }
}
