//! Views that depend on how many copies of each item there are.

use std::iter::repeat_n;
use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::{Shape, Values, View, Views, values_of};
use crate::odds::states::{Key, is_same};
use crate::odds::weights::tally::Map;
use crate::value::{Exact, Text, Value, ViewId};

/// What becomes of the copies of an item in one list, given its copies in another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SetRule {
    Unique,
    Remove,
    Common,
    /// The number of copies.
    Size,
    /// A record of the item and the number of copies, with these two keys.
    Tally([Text; 2]),
    /// For each item, what each copy of it becomes if the other list has 0, 1, 2… copies.
    Lookup(Rc<[(Exact, Vec<Key>)]>),
}

impl SetRule {
    /// Whether it only keeps or drops items.
    pub fn keeps_items(&self) -> bool {
        matches!(self, SetRule::Unique | SetRule::Remove | SetRule::Common)
    }

    /// The items that come of one set, each with its number of copies. `own` is at least 1.
    pub fn apply(&self, item: &Value, own: u32, other: u32) -> SmallVec<[(Value, u32); 1]> {
        let size = Value::Int(own.into());
        match self {
            SetRule::Unique => smallvec![(item.clone(), 1)],
            SetRule::Remove => smallvec![(item.clone(), own.saturating_sub(other))],
            SetRule::Common => smallvec![(item.clone(), own.min(other))],
            SetRule::Size => smallvec![(size, 1)],
            SetRule::Tally(keys) => {
                let record = Value::record(keys.iter().cloned().zip([item.clone(), size]));
                smallvec![(record.unwrap_or_default(), 1)]
            }
            SetRule::Lookup(rows) => {
                let row = rows.iter().find(|(own, _)| is_same(&own.0, item));
                let items = row.and_then(|(_, row)| row.get(other as usize));
                items.iter().flat_map(|items| &items.0).map(|item| (item.clone(), own)).collect()
            }
        }
    }

    pub(super) fn items(&self, list: &View) -> Values {
        match self {
            SetRule::Unique | SetRule::Remove | SetRule::Common => Values::clone(&list.items),
            SetRule::Size => (1..=list.most).rev().map(|n| Exact(Value::Int(n.into()))).collect(),
            SetRule::Tally(_) => {
                let sets = (1..=list.most).rev().flat_map(|n| list.values().map(move |it| (it, n)));
                sets.flat_map(|(item, n)| self.apply(item, n, 0)).map(|set| Exact(set.0)).collect()
            }
            SetRule::Lookup(rows) => {
                values_of(rows.iter().flat_map(|(_, row)| row).flat_map(|items| &items.0))
            }
        }
    }

    pub(super) fn bounds(&self, list: &View, other: &View) -> (u32, u32) {
        match self {
            SetRule::Remove => (list.least.saturating_sub(other.most), list.most),
            SetRule::Common => (0, list.most.min(other.most)),
            SetRule::Lookup(rows) => {
                let has_gaps = rows.iter().flat_map(|(_, row)| row).any(|it| it.0.is_empty());
                (if has_gaps { 0 } else { list.least }, list.most)
            }
            _ => (list.least.min(1), list.most.min(list.items.len() as u32)),
        }
    }

    /// The same for whole lists, in the order of the first.
    fn apply_to_lists(&self, list: &[Value], other: &[Value]) -> Vec<Value> {
        /// The copies of an item in each list, and how many of the first have been passed.
        #[derive(Default)]
        struct Copies {
            own: u32,
            other: u32,
            passed: u32,
        }
        let mut sets = Map::<Exact, Copies>::default();
        list.iter().for_each(|item| sets.entry(Exact(item.clone())).or_default().own += 1);
        other.iter().for_each(|item| sets.entry(Exact(item.clone())).or_default().other += 1);
        let mut result = Vec::new();
        for item in list {
            let set = sets.entry(Exact(item.clone())).or_default();
            set.passed += 1;
            let items = match self {
                SetRule::Remove | SetRule::Common => {
                    self.apply(item, 1, (set.passed <= set.other).into())
                }
                SetRule::Lookup(_) => self.apply(item, 1, set.other),
                _ if set.passed == 1 => self.apply(item, set.own, 0),
                _ => continue,
            };
            result.extend(items.into_iter().flat_map(|(item, n)| repeat_n(item, n as usize)));
        }
        result
    }
}

impl Views {
    /// Items of the two lists must be equal only if they are identical.
    pub fn sets(&mut self, rule: SetRule, [list, other]: [ViewId; 2]) -> ViewId {
        let (own, other) = (self[list].clone(), self.in_standard_order(other));
        if let (Some(list), Some(other)) = (own.known(), self[other].clone().known()) {
            return self.known(rule.apply_to_lists(list, other));
        }
        let lost_order = self.pieces(list).into_iter().find_map(|piece| match *self[piece].shape {
            Shape::Jumbled(_, wager) => Some(wager),
            _ => None,
        });
        match &*own.shape {
            _ if let Some(wager) = lost_order => {
                let list = self.unordered(list);
                let inner = self.sets(rule, [list, other]);
                self.jumbled(inner, wager)
            }
            Shape::Sorted { .. } if rule.keeps_items() => {
                let list = self.unordered(list);
                let inner = self.add(Shape::Sets(rule, [list, other]));
                self.sorted(inner, &own.items, &[])
            }
            _ => self.add(Shape::Sets(rule, [list, other])),
        }
    }
}
