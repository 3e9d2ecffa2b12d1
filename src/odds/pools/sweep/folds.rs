//! Folds the items that a sweep gives into one answer, which is a number until the sweep ends.

use std::iter::{repeat_n, successors};
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::automaton::Items;
use super::pipeline::{Item, Order, Time};
use crate::eval::Machine;
use crate::odds::pools::views::{Values, View};
use crate::odds::question::faults::Solve;
use crate::odds::weights::dense::whole;
use crate::program::Builtin;
use crate::value::{Exact, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fold {
    /// Of whole numbers that cannot overflow.
    Sum,
    /// Whether there is any item.
    Any,
    /// All the items of an ordered view.
    List,
    /// A list of the first item of an ordered view, if it has one.
    First,
    /// Of different whole numbers, sorted.
    LongestRun,
    /// What `sum` or `product` gives, for items whose order makes no difference to it.
    Total(Builtin),
}

impl Fold {
    pub fn needs_order(self) -> bool {
        self.order() != Order::Any
    }

    pub(super) fn order(self) -> Order {
        match self {
            Fold::List | Fold::LongestRun => Order::FromEitherEnd,
            Fold::First => Order::FromFront,
            _ => Order::Any,
        }
    }
}

/// The end of a list: copies of an item, after the list of this number. List 0 is empty.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Link {
    before: i64,
    item: Item,
    copies: u32,
}

#[derive(Clone, Copy, Default)]
struct Runs {
    longest: u32,
    present: u32,
    /// The item that would make the present run longer.
    next: Option<Item>,
}

impl Runs {
    /// A list that is swept for runs is shorter than this many bits can count.
    const BITS: u32 = 18;

    fn of(number: i64) -> Runs {
        let from = |place: u32| (number >> (place * Self::BITS)) as u32;
        let [longest, present] = [0, 1].map(|place| from(place) % (1 << Self::BITS));
        Runs { longest, present, next: from(2).checked_sub(1) }
    }

    fn number(self) -> i64 {
        let parts = [self.next.map_or(0, |next| next + 1), self.present, self.longest];
        parts.into_iter().fold(0, |number, part| number << Self::BITS | i64::from(part))
    }
}

pub(super) struct Folder {
    pub fold: Fold,
    view: Rc<View>,
    /// The items as whole numbers.
    pub numbers: Vec<i64>,
    pub is_backwards: bool,
    links: IndexSet<Link, FxBuildHasher>,
    /// The totals, numbered from 1, and what one more item makes of each.
    totals: Values,
    additions: FxHashMap<(i64, Item), i64>,
}

impl Folder {
    pub fn new(fold: Fold, view: Rc<View>) -> Folder {
        let numbers = view.values().map(|item| whole(item).unwrap_or(0)).collect();
        let (links, totals, additions) = Default::default();
        Folder { fold, view, numbers, is_backwards: false, links, totals, additions }
    }

    pub fn cells(&self) -> usize {
        2 * self.links.len() + 12 * self.totals.len() + 2 * self.additions.len()
    }

    fn link(&self, list: i64) -> Option<Link> {
        self.links.get_index((list as usize).checked_sub(1)?).copied()
    }

    /// The number for a list of one item or none.
    pub fn number_of(&mut self, list: &Value) -> i64 {
        let item = list.as_items().and_then(|items| self.view.index_of(&items.get(0)?));
        let link = item.map(|item| Link { before: 0, item: item as Item, copies: 1 });
        link.map_or(0, |link| self.links.insert_full(link).0 as i64 + 1)
    }

    /// Takes in some items, and tells whether the answer is then settled.
    #[inline]
    pub fn take(&mut self, machine: &mut Machine, so_far: &mut i64, items: &Items) -> Solve<bool> {
        for &(item, copies) in items {
            match self.fold {
                Fold::Sum => *so_far += self.numbers[item as usize] * i64::from(copies),
                Fold::Any | Fold::First => {
                    *so_far = if self.fold == Fold::Any { 1 } else { i64::from(item) + 1 };
                    return Ok(true);
                }
                Fold::List => {
                    let link = match self.link(*so_far) {
                        Some(end) if end.item == item => {
                            Link { copies: end.copies + copies, ..end }
                        }
                        _ => Link { before: *so_far, item, copies },
                    };
                    *so_far = self.links.insert_full(link).0 as i64 + 1;
                }
                Fold::LongestRun => *so_far = self.run_on(*so_far, item),
                Fold::Total(builtin) => {
                    for _ in 0..copies {
                        *so_far = self.add(machine, builtin, *so_far, item)?;
                    }
                }
            }
        }
        Ok(false)
    }

    fn run_on(&self, so_far: i64, item: Item) -> i64 {
        let Runs { longest, present, next } = Runs::of(so_far);
        let present = if next == Some(item) { present + 1 } else { 1 };
        let next = if self.is_backwards { item.checked_sub(1) } else { Some(item + 1) };
        let is_neighbour = |next: &Item| {
            let number = self.numbers.get(*next as usize);
            number.is_some_and(|number| number.abs_diff(self.numbers[item as usize]) == 1)
        };
        Runs { longest: longest.max(present), present, next: next.filter(is_neighbour) }.number()
    }

    /// Forgets a run that cannot go on, since its next item can no longer come.
    #[inline]
    pub fn settle(&self, so_far: &mut i64, last: &[Time], time: Time) {
        if self.fold == Fold::LongestRun {
            let Runs { longest, next, present } = Runs::of(*so_far);
            if present > 0 && next.is_none_or(|next| last[next as usize] <= time) {
                *so_far = Runs { longest, ..Runs::default() }.number();
            }
        }
    }

    fn add(&mut self, machine: &mut Machine, builtin: Builtin, to: i64, item: Item) -> Solve<i64> {
        if let Some(&known) = self.additions.get(&(to, item)) {
            return Ok(known);
        }
        let both = self.total(to).into_iter().chain([self.view.items[item as usize].0.clone()]);
        let total = machine.builtin(builtin, &mut [Value::list(both.collect())?])?;
        let total = self.totals.insert_full(Exact(total)).0 as i64 + 1;
        Ok(*self.additions.entry((to, item)).or_insert(total))
    }

    fn total(&self, number: i64) -> Option<Value> {
        Some(self.totals.get_index((number as usize).checked_sub(1)?)?.0.clone())
    }

    pub fn answer(&self, so_far: i64) -> Solve<Value> {
        let value = |item: usize| self.view.items[item].0.clone();
        Ok(match self.fold {
            Fold::Sum => Value::Int(so_far),
            Fold::Any => (so_far == 1).into(),
            Fold::First => {
                Value::list((so_far as usize).checked_sub(1).map(value).into_iter().collect())?
            }
            Fold::LongestRun => Value::Int(Runs::of(so_far).longest.into()),
            Fold::Total(builtin) => {
                self.total(so_far).unwrap_or(Value::Int((builtin == Builtin::Product).into()))
            }
            Fold::List => {
                let links = successors(self.link(so_far), |link| self.link(link.before));
                let copies = |link: Link| repeat_n(value(link.item as usize), link.copies as usize);
                let mut items: Vec<Value> = links.flat_map(copies).collect();
                if !self.is_backwards {
                    items.reverse();
                }
                Value::list(items)?
            }
        })
    }
}
