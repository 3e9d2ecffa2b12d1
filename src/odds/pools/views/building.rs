//! Builds views in normal form, and builds them again when some of their dice are revealed.

use std::rc::Rc;

use super::window::{Cut, Window};
use super::{Part, Shape, Values, View, Views, one, pair, values_of};
use crate::odds::pools::wagers::Wager;
use crate::odds::states::{Key, is_same};
use crate::value::{Exact, Value, ViewId};

impl Views {
    pub fn known(&mut self, items: impl IntoIterator<Item = Value>) -> ViewId {
        self.add(Shape::Known(Key(items.into_iter().collect())))
    }

    pub fn part(&mut self, part: Part) -> ViewId {
        self.add(Shape::Part(part))
    }

    pub fn forgotten(&mut self, length: u32, among: &Values, wager: Wager) -> ViewId {
        let among = Key(among.iter().map(|item| item.0.clone()).collect());
        self.add(Shape::Forgotten { length, among, wager })
    }

    pub fn jumbled(&mut self, inner: ViewId, wager: Wager) -> ViewId {
        if self[inner].most <= 1 || self[inner].items.len() == 1 {
            return inner;
        }
        let inner = self.unordered(inner);
        self.add(Shape::Jumbled(inner, wager))
    }

    pub fn join(&mut self, views: impl IntoIterator<Item = ViewId>) -> ViewId {
        let all = views.into_iter().flat_map(|view| self.pieces(view));
        let all = all.filter(|&piece| self[piece].most > 0);
        let all: Vec<_> = all.map(|piece| (piece, self[piece].shape.clone())).collect();
        let runs = all.chunk_by(|(_, one), (_, next)| match (&**one, &**next) {
            (Shape::Known(_), Shape::Known(_)) => true,
            (Shape::Part(a), Shape::Part(b)) => a.lane == b.lane && a.places().end == b.from,
            _ => false,
        });
        let merged = |run: &[(ViewId, Rc<Shape>)]| match (&*run[0].1, run.len()) {
            (_, 1) => run[0].0,
            (&Shape::Part(first), _) => {
                let length = run.iter().map(|&(piece, _)| self[piece].most).sum();
                self.part(Part { length, ..first })
            }
            _ => {
                let items = run.iter().filter_map(|&(piece, _)| self[piece].known());
                let items: Vec<Value> = items.flatten().cloned().collect();
                self.known(items)
            }
        };
        let pieces: Vec<ViewId> = runs.map(merged).collect();
        match pieces[..] {
            [] => self.known([]),
            [piece] => piece,
            _ => self.add(Shape::Join(pieces)),
        }
    }

    /// Puts the items that `rule` gives in the place of each item.
    pub fn map(&mut self, id: ViewId, rule: &dyn Fn(&Value) -> Key) -> ViewId {
        let view = self[id].clone();
        let table: Vec<Key> = view.values().map(rule).collect();
        let keeps = |(item, new): (&Value, &Key)| matches!(&new.0[..], [new] if is_same(item, new));
        if view.values().zip(&table).all(keeps) {
            return id;
        }
        let only_filters = || view.values().zip(&table).all(|it| it.1.0.is_empty() || keeps(it));
        let is_one_each = table.iter().all(|items| items.0.len() == 1);
        let mapped = || values_of(table.iter().flat_map(|items| &items.0));
        match &*view.shape {
            Shape::Known(items) => self.known(items.0.iter().flat_map(|item| rule(item).0)),
            Shape::Forgotten { length, wager, .. } if is_one_each => {
                self.forgotten(*length, &mapped(), *wager)
            }
            Shape::Join(pieces) => {
                let pieces: Vec<_> = pieces.iter().map(|&piece| self.map(piece, rule)).collect();
                self.join(pieces)
            }
            Shape::Map(inner, first) => {
                let before = self[*inner].clone();
                let both = |item: &Value| {
                    Key(looked_up(&before, first, item)
                        .0
                        .iter()
                        .flat_map(|it| rule(it).0)
                        .collect())
                };
                self.map(*inner, &both)
            }
            Shape::Jumbled(inner, wager) => {
                let inner = self.map(*inner, rule);
                self.jumbled(inner, *wager)
            }
            // Each item's copies are kept or dropped whatever becomes of the others.
            Shape::Sets(own, sides) if own.keeps_items() && only_filters() => {
                let is_kept = |item: &Value| !looked_up(&view, &table, item).0.is_empty();
                let sides = sides.map(|side| self.filter(side, is_kept));
                self.sets(own.clone(), sides)
            }
            Shape::Sorted { inner, cuts, .. } if keeps_equals_together(&table) => {
                let order = mapped();
                if cuts.is_empty() || is_one_each {
                    let inner = self.map(*inner, rule);
                    return self.sorted(inner, &order, cuts);
                }
                let inner = self.add(Shape::Map(id, table));
                self.sorted(inner, &order, &[])
            }
            _ => self.add(Shape::Map(id, table)),
        }
    }

    /// Keeps the items that pass a test.
    pub fn filter(&mut self, view: ViewId, test: impl Fn(&Value) -> bool) -> ViewId {
        self.map(view, &|item| if test(item) { one(item.clone()) } else { Key::default() })
    }

    /// Puts one item in the place of all that are alike. `are_alike` is given their indexes.
    pub fn with_one_of_each_kind(
        &mut self,
        id: ViewId,
        are_alike: impl Fn(usize, usize) -> bool,
    ) -> ViewId {
        const MOST_KINDS: usize = 32;
        let (view, mut kinds) = (self[id].clone(), Vec::new());
        let first_alike = |own: usize| {
            kinds
                .iter()
                .take(MOST_KINDS)
                .copied()
                .find(|&first| are_alike(first, own))
                .unwrap_or_else(|| {
                    kinds.push(own);
                    own
                })
        };
        let firsts: Vec<usize> = (0..view.items.len()).map(first_alike).collect();
        let first =
            |item: &Value| view.index_of(item).map(|own| one(view.items[firsts[own]].0.clone()));
        self.map(id, &|item| first(item).unwrap_or_default())
    }

    /// The same items, without the work of putting them in order.
    pub fn unordered(&mut self, id: ViewId) -> ViewId {
        match &*self[id].shape.clone() {
            Shape::Jumbled(inner, _) => *inner,
            Shape::Sorted { inner, cuts, .. } if cuts.is_empty() => *inner,
            Shape::Join(pieces) => {
                let pieces: Vec<_> = pieces.iter().map(|&piece| self.unordered(piece)).collect();
                self.join(pieces)
            }
            Shape::Map(inner, rule) => {
                let (before, bare) = (self[*inner].clone(), self.unordered(*inner));
                if bare == *inner {
                    return id;
                }
                self.map(bare, &|item| looked_up(&before, rule, item))
            }
            _ => id,
        }
    }

    /// The same items in a standard order, highest first, for a list whose own order is no matter.
    pub fn in_standard_order(&mut self, view: ViewId) -> ViewId {
        let mut order = Values::clone(&self[view].items);
        order.sort_by(|a, b| b.0.outcome_order(&a.0));
        self.sorted(view, &order, &[])
    }

    /// Sorts a view as `order` lists the items that it may hold, and then cuts it.
    pub fn sorted(&mut self, inner: ViewId, order: &Values, cuts: &[Cut]) -> ViewId {
        let inner = self.unordered(inner);
        let view = self[inner].clone();
        let order: Values =
            order.iter().filter(|item| view.items.contains(*item)).cloned().collect();
        if let Some(split) = self.with_known_ends(inner, &order)
            && let Some(view) = cuts.iter().try_fold(split, |view, &cut| self.cut(view, cut))
        {
            return view;
        }
        let listed = Key(order.iter().map(|item| item.0.clone()).collect());
        if let Shape::Sorted { order: own, .. } = &*view.shape {
            let is_reversed = own.0.iter().rev().zip(&listed.0).all(|(a, b)| is_same(a, b));
            let same = if *own == listed {
                Some(inner)
            } else {
                is_reversed.then(|| self.reversed(inner)).flatten()
            };
            if let Some(same) = same
                && let Some(view) = cuts.iter().try_fold(same, |view, &cut| self.cut(view, cut))
            {
                return view;
            }
        }
        self.sorted_as_it_is(inner, listed, cuts.to_vec())
    }

    pub(super) fn sorted_as_it_is(
        &mut self,
        mut inner: ViewId,
        order: Key,
        mut cuts: Vec<Cut>,
    ) -> ViewId {
        if let Some(length) = self[inner].fixed_length() {
            let window = Window::new(&cuts, length, true);
            let (skip, size) = (window.skip, window.size(length));
            cuts.clear();
            cuts.extend((skip > 0).then_some(Cut::drop(skip)));
            cuts.extend((skip + size < length).then_some(Cut::keep(size)));
        }
        while !self[inner].is_counted
            && let Some(turn) = cuts.iter().position(|cut| cut.at_front != cuts[0].at_front)
        {
            let first = cuts.drain(..turn).collect();
            inner = self.add(Shape::Sorted { inner, order: order.clone(), cuts: first });
            if self[inner].known().is_some() {
                return self.sorted(inner, &values_of(&order.0), &cuts);
            }
        }
        self.add(Shape::Sorted { inner, order, cuts })
    }

    /// A sorted list as the items that are sure to be at its ends, around the others. `None` if no
    /// item is.
    fn with_known_ends(&mut self, inner: ViewId, order: &Values) -> Option<ViewId> {
        let (mut known, mut hidden) = (Vec::new(), Vec::new());
        let (mut forgotten, mut among) = (None, Values::default());
        for piece in self.pieces(inner) {
            match &*self[piece].shape {
                Shape::Known(items) => known.extend(items.0.iter().cloned()),
                Shape::Forgotten { length, wager, .. } => {
                    forgotten = Some((length + forgotten.map_or(0, |(before, _)| before), *wager));
                    among.extend(self[piece].items.iter().cloned());
                }
                _ => hidden.push(piece),
            }
        }
        let rank = |item: &Value| order.get_index_of(&Exact(item.clone())).unwrap_or(0);
        known.sort_by_cached_key(rank);
        if hidden.is_empty() && forgotten.is_none() {
            return Some(self.known(known));
        }
        if known.is_empty() && forgotten.is_none() {
            return None;
        }
        let ranks: Vec<usize> =
            hidden.iter().flat_map(|&piece| self[piece].values()).map(rank).collect();
        let (first, last) = (ranks.iter().min().copied(), ranks.iter().max().copied());
        let others = || ranks.iter().copied().chain(known.iter().map(rank));
        let gone = || among.iter().map(|item| rank(&item.0));
        let leads = others().min().is_none_or(|first| gone().all(|own| own <= first));
        if !leads && gone().min() < others().max() {
            return None;
        }
        let front = known.partition_point(|item| first.is_none_or(|first| rank(item) <= first));
        let back = front + known[front..].partition_point(|item| Some(rank(item)) < last);
        if forgotten.is_none() && (front, back) == (0, known.len()) {
            return None;
        }
        hidden.push(self.known(known[front..back].iter().cloned()));
        let middle = self.join(hidden);
        let mut pieces = vec![
            self.known(known[..front].iter().cloned()),
            self.sorted(middle, order, &[]),
            self.known(known[back..].iter().cloned()),
        ];
        if let Some((length, wager)) = forgotten {
            let gone = self.forgotten(length, &among, wager);
            pieces.insert(if leads { 0 } else { 3 }, gone);
        }
        Some(self.join(pieces))
    }

    pub fn zip(&mut self, sides: [ViewId; 2]) -> ViewId {
        let [left, right] = sides.map(|side| self[side].clone());
        match (left.known(), right.known()) {
            (Some(left), Some(right)) => {
                self.known(left.iter().zip(right).map(|(a, b)| pair(a, b)))
            }
            _ => self.add(Shape::Zip(sides)),
        }
    }

    /// Builds a view again, with what `replace` gives in the place of any of its parts.
    pub fn rebuilt(
        &mut self,
        id: ViewId,
        replace: &mut dyn FnMut(&mut Views, ViewId) -> Option<ViewId>,
    ) -> ViewId {
        if let Some(new) = replace(self, id) {
            return new;
        }
        let view = self[id].clone();
        let old = view.shape.children();
        let new: Vec<ViewId> = old.iter().map(|&child| self.rebuilt(child, replace)).collect();
        match &*view.shape {
            _ if new == old => id,
            Shape::Known(_) | Shape::Part(_) | Shape::Forgotten { .. } => id,
            Shape::Join(_) => self.join(new),
            Shape::Map(inner, rule) => {
                let before = self[*inner].clone();
                self.map(new[0], &|item| looked_up(&before, rule, item))
            }
            Shape::Sorted { cuts, .. } => self.sorted(new[0], &view.items, cuts),
            Shape::Jumbled(_, wager) => self.jumbled(new[0], *wager),
            Shape::Sets(rule, _) => self.sets(rule.clone(), [new[0], new[1]]),
            Shape::Zip(_) => self.zip([new[0], new[1]]),
        }
    }
}

/// What the rule of a map over `inner` gives for an item.
pub(super) fn looked_up(inner: &View, rule: &[Key], item: &Value) -> Key {
    inner.index_of(item).map(|index| rule[index].clone()).unwrap_or_default()
}

/// Whether a sorted list is still sorted, in some order, after a map with this rule.
fn keeps_equals_together(rule: &[Key]) -> bool {
    let mut items: Vec<&Value> = rule.iter().flat_map(|items| &items.0).collect();
    items.dedup_by(|a, b| is_same(a, b));
    rule.iter().all(|items| items.0.len() <= 1) && values_of(items.clone()).len() == items.len()
}
