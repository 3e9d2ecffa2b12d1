//! Built-ins that treat a list as a collection of copies, such as a hand of cards.

use std::hash::Hasher;

use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::Call;
use crate::diagnostic::Eval;
use crate::eval::Machine;
use crate::limits::{VALUE_SIZE, too_large};
use crate::program::Builtin;
use crate::value::{Items, List, Value};

/// Items that are `==`.
pub(crate) struct Set<'a> {
    /// The first of them.
    pub item: &'a Value,
    pub count: usize,
}

impl Machine<'_> {
    /// The sets of equal items in order of first appearance, and the set of each item.
    pub fn copies_in<'a>(
        &mut self,
        items: impl IntoIterator<Item = &'a Value>,
    ) -> Eval<(Vec<Set<'a>>, Vec<usize>)> {
        let (mut sets, mut set_of) = (Vec::<Set>::new(), Vec::new());
        let mut by_hash: FxHashMap<u64, SmallVec<[usize; 2]>> = FxHashMap::default();
        'items: for item in items {
            let mut hasher = FxHasher::default();
            item.hash_loosely(&mut hasher);
            let alike = by_hash.entry(hasher.finish()).or_default();
            self.work(2 + item.bulk().size() + alike.len())?;
            for &at in alike.iter() {
                if self.equal(sets[at].item, item)? {
                    sets[at].count += 1;
                    set_of.push(at);
                    continue 'items;
                }
            }
            alike.push(sets.len());
            set_of.push(sets.len());
            sets.push(Set { item, count: 1 });
        }
        Ok((sets, set_of))
    }

    /// Adds up the counts of items that are `==`. Each set keeps the place of its first item.
    pub fn sets_in<'a>(
        &mut self,
        items: impl Iterator<Item = (&'a Value, u64)>,
    ) -> Eval<Vec<(&'a Value, u64)>> {
        let (items, counts): (Vec<&Value>, Vec<u64>) = items.unzip();
        let (sets, set_of) = self.copies_in(items)?;
        let mut totals: Vec<_> = sets.iter().map(|set| (set.item, 0)).collect();
        set_of.into_iter().zip(counts).for_each(|(set, count)| totals[set].1 += count);
        Ok(totals)
    }

    pub(super) fn unique_items(&mut self, call: Call) -> Eval<Value> {
        let Items::List(items) = self.items_at(call, 0)? else { return Ok(call[0].clone()) };
        let (sets, _) = self.copies_in(items)?;
        Ok(Value::list(sets.iter().map(|set| set.item.clone()).collect())?)
    }

    pub(super) fn largest_set(&mut self, call: Call) -> Eval<Value> {
        Ok(Value::Int(match self.items_at(call, 0)? {
            Items::List(items) => {
                self.copies_in(items)?.0.iter().map(|set| set.count).max().unwrap_or(0) as i64
            }
            Items::Range(range) => range.count.min(1) as i64,
        }))
    }

    /// Ties go to the higher value, so that the order of the list makes no difference.
    pub(super) fn tally_items(&mut self, call: Call) -> Eval<Value> {
        let items = self.items_at(call, 0)?.to_vec()?;
        let (mut sets, _) = self.copies_in(&items)?;
        sets.sort_by(|a, b| b.count.cmp(&a.count).then_with(|| b.item.outcome_order(a.item)));
        let [value, count] = ["value", "count"].map(|key| self.shared_text(key));
        let mut records = List::with_room(sets.len());
        for set in sets {
            let size = Value::Int(set.count as i64);
            records
                .push(Value::record([(value.clone(), set.item.clone()), (count.clone(), size)])?)?;
        }
        Ok(records.into())
    }

    /// `remove` and `common`. Each item of the second list matches the first copy that is left.
    pub(super) fn match_copies(&mut self, call: Call) -> Eval<Value> {
        let these = self.items_at(call, 0)?;
        let Some(those) = call[1].as_items() else {
            let help = format!("Put a single item in a list, as in `{}(xs, [x])`.", call.name());
            return Err(self.unfit(call, 1, "a list").help(help).into());
        };
        let mut both = these.to_vec()?;
        let length = both.len();
        both.extend(those.to_vec()?);
        let (sets, set_of) = self.copies_in(&both)?;
        let mut unmatched = vec![0; sets.len()];
        set_of[length..].iter().for_each(|&set| unmatched[set] += 1);
        let mut kept = List::default();
        for (item, &set) in both[..length].iter().zip(&set_of) {
            let is_matched = unmatched[set] > 0;
            unmatched[set] -= usize::from(is_matched);
            if is_matched == (call.builtin == Builtin::Common) {
                kept.push(item.clone())?;
            }
        }
        Ok(kept.into())
    }

    /// A selection takes a later copy of an item only if it has all the earlier ones.
    pub(super) fn subsets_of(&mut self, call: Call) -> Eval<Value> {
        let items = self.items_at(call, 0)?.to_vec()?;
        let (sets, set_of) = self.copies_in(&items)?;
        let count: f64 = sets.iter().map(|set| set.count as f64 + 1.0).product();
        if count * (1.0 + items.len() as f64 / 2.0) > VALUE_SIZE as f64 {
            return Err(too_large().into());
        }
        let mut selections: Vec<Vec<usize>> = vec![Vec::new()];
        let mut last_copy = vec![None; sets.len()];
        for (place, &set) in set_of.iter().enumerate() {
            let earlier = last_copy[set].replace(place);
            self.work(selections.len())?;
            for at in 0..selections.len() {
                if earlier.is_none_or(|earlier| selections[at].binary_search(&earlier).is_ok()) {
                    selections.push([&selections[at][..], &[place]].concat());
                }
            }
        }
        let mut lists = List::with_room(selections.len());
        for places in selections {
            lists.push(Value::list(places.into_iter().map(|at| items[at].clone()).collect())?)?;
        }
        Ok(lists.into())
    }
}
