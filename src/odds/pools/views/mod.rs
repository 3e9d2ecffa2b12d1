//! Views: how a lazy list is made from its dice, by joining, mapping, sorting, cutting and so on.
//!
//! Equal views have one id. They are built in a normal form, so that a view whose dice have all
//! been revealed comes out as [`Shape::Known`].

mod building;
mod cutting;
mod sets;
pub(crate) mod window;

use std::hash::BuildHasher;
use std::ops::Index;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use self::sets::SetRule;
use self::window::{Cut, Window};
use super::source::SourceId;
use super::wagers::Wager;
use crate::odds::states::Key;
use crate::odds::weights::tally::Map;
use crate::value::{Exact, Value, ViewId};

/// Different values, in an order.
pub(crate) type Values = IndexSet<Exact, FxBuildHasher>;

/// One row of rolls, or one shuffled deck. The lanes of a list are independent of each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Lane(pub u32);

/// The dice or cards at some places of a lane, which count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Part {
    pub lane: Lane,
    pub source: SourceId,
    pub from: u32,
    /// For a mixed source, whose dice have no places, this is the most that there can be.
    pub length: u32,
}

impl Part {
    pub fn places(self) -> std::ops::Range<u32> {
        self.from..self.from + self.length
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Known(Key),
    Part(Part),
    /// So many items that were revealed and then forgotten, each of them one of `among`.
    Forgotten {
        length: u32,
        among: Key,
        wager: Wager,
    },
    Join(Vec<ViewId>),
    /// What each of the inner view's possible items becomes: no item, one, or several.
    Map(ViewId, Vec<Key>),
    /// Sorted as `order` lists the possible items, and then cut. Unless the inner view
    /// [`View::is_counted`], the cuts are all at one end.
    Sorted {
        inner: ViewId,
        order: Key,
        cuts: Vec<Cut>,
    },
    /// The inner view's items, in an order that has been forgotten.
    Jumbled(ViewId, Wager),
    /// What a rule makes of each item of the first view, from how often it is in each.
    Sets(SetRule, [ViewId; 2]),
    Zip([ViewId; 2]),
}

#[derive(Debug)]
pub(crate) struct View {
    pub shape: Rc<Shape>,
    /// Every item that it may hold.
    pub items: Rc<Values>,
    /// The bounds of its length.
    pub least: u32,
    pub most: u32,
    /// Its length follows from how many dice there are, whatever they show.
    pub is_counted: bool,
    /// A sweep can give its items, in some order.
    pub can_be_swept: bool,
    /// A sweep can give its items in their own order.
    pub is_ordered: bool,
    /// The wager that is lost by reading it, if some of it has been forgotten.
    pub forgotten: Option<Wager>,
}

impl View {
    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> + DoubleEndedIterator + Clone {
        self.items.iter().map(|item| &item.0)
    }

    pub fn index_of(&self, item: &Value) -> Option<usize> {
        self.items.get_index_of(&Exact(item.clone()))
    }

    pub fn fixed_length(&self) -> Option<u32> {
        (self.least == self.most).then_some(self.most)
    }

    pub fn known(&self) -> Option<&[Value]> {
        if let Shape::Known(items) = &*self.shape { Some(&items.0) } else { None }
    }
}

impl Shape {
    /// About how many values it lists.
    fn size(&self) -> usize {
        match self {
            Shape::Known(items)
            | Shape::Forgotten { among: items, .. }
            | Shape::Sorted { order: items, .. } => items.0.len(),
            Shape::Map(_, rule) => 4 * rule.len(),
            _ => self.children().len(),
        }
    }

    pub fn children(&self) -> &[ViewId] {
        match self {
            Shape::Known(_) | Shape::Part(_) | Shape::Forgotten { .. } => &[],
            Shape::Join(pieces) => pieces,
            Shape::Map(inner, _) | Shape::Sorted { inner, .. } | Shape::Jumbled(inner, _) => {
                std::slice::from_ref(inner)
            }
            Shape::Sets(_, sides) | Shape::Zip(sides) => sides,
        }
    }
}

/// What views need to know of a source.
pub(crate) struct Faces {
    pub values: Rc<Values>,
    /// For a mixed source, the fewest dice that there can be.
    pub fewest: Option<u32>,
}

/// A part of a lane, and the items that each of its faces puts in a list.
pub(crate) struct Leaf {
    pub part: Part,
    pub items: Vec<Key>,
}

#[derive(Default)]
pub(crate) struct Views {
    all: Map<Rc<Shape>, Rc<View>>,
    /// The sets of items that views have, by their hashes.
    item_sets: FxHashMap<u64, Rc<Values>>,
    /// The items of a zip, by the addresses of those of its sides.
    pairs: Map<[*const Values; 2], Rc<Values>>,
    /// What [`Self::split_front`] has given.
    halves: FxHashMap<ViewId, [ViewId; 2]>,
    /// By source.
    pub faces: Vec<Faces>,
    /// About how many cells of memory the views take.
    pub cells: usize,
    /// The work of building views since the budget was last charged.
    pub work: usize,
}

impl Index<ViewId> for Views {
    type Output = Rc<View>;

    #[inline]
    fn index(&self, id: ViewId) -> &Rc<View> {
        &self.all[id.0 as usize]
    }
}

pub(crate) fn one(item: Value) -> Key {
    Key([item].into_iter().collect())
}

pub(super) fn values_of<'a>(items: impl IntoIterator<Item = &'a Value>) -> Values {
    items.into_iter().cloned().map(Exact).collect()
}

impl Views {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn is_mixed(&self, source: SourceId) -> bool {
        self.faces[source.0].fewest.is_some()
    }

    /// The view of a shape that is in normal form, unless it can be only one list.
    fn add(&mut self, shape: Shape) -> ViewId {
        self.work += 25 + shape.size();
        if let Some(index) = self.all.get_index_of(&shape) {
            return ViewId(index as u32);
        }
        let view = self.describe(Rc::new(shape));
        let cells = 18 + view.shape.size();
        if view.known().is_none() {
            match (view.items.len(), view.fixed_length()) {
                (0, _) | (_, Some(0)) => return self.known([]),
                (1, Some(length @ ..=1000)) if view.forgotten.is_none() => {
                    return self.known(vec![view.items[0].0.clone(); length as usize]);
                }
                _ => {}
            }
        }
        (self.cells, self.work) = (self.cells + cells, self.work + 2 * cells);
        ViewId(self.all.insert_full(view.shape.clone(), Rc::new(view)).0 as u32)
    }

    fn describe(&mut self, shape: Rc<Shape>) -> View {
        let children: Vec<Rc<View>> = shape.children().iter().map(|&it| self[it].clone()).collect();
        let total = |bound: fn(&View) -> u32| {
            children.iter().map(|child| bound(child)).fold(0, u32::saturating_add)
        };
        let mut view = View {
            shape: shape.clone(),
            items: self.items_of(&shape, &children),
            least: total(|child| child.least),
            most: total(|child| child.most),
            is_counted: children.iter().all(|child| child.is_counted),
            can_be_swept: children.iter().all(|child| child.can_be_swept),
            is_ordered: false,
            forgotten: children.iter().find_map(|child| child.forgotten),
        };
        match &*shape {
            Shape::Known(items) => {
                (view.least, view.most) = (items.0.len() as u32, items.0.len() as u32);
                view.is_ordered = true;
            }
            Shape::Part(part) => {
                let fewest = self.faces[part.source.0].fewest;
                (view.least, view.most) = (fewest.unwrap_or(part.length), part.length);
                view.is_ordered = part.length == 1;
            }
            Shape::Forgotten { length, wager, .. } => {
                (view.least, view.most) = (*length, *length);
                view.forgotten = Some(*wager);
            }
            Shape::Join(_) | Shape::Jumbled(..) => {}
            Shape::Map(_, rule) => {
                let sizes = rule.iter().map(|items| items.0.len() as u32);
                view.least = view.least.saturating_mul(sizes.clone().min().unwrap_or(0));
                view.most = view.most.saturating_mul(sizes.clone().max().unwrap_or(0));
                view.is_counted &= sizes.clone().all(|size| size == 1);
                view.is_ordered = children[0].is_ordered;
            }
            Shape::Sorted { cuts, .. } => {
                let size = |length| Window::new(cuts, length, true).size(length);
                (view.least, view.most) = (size(view.least), size(view.most));
                view.is_ordered = true;
            }
            Shape::Sets(rule, _) => {
                (view.least, view.most) = rule.bounds(&children[0], &children[1]);
                view.is_counted = false;
            }
            Shape::Zip(_) => {
                let (left, right) = (&children[0], &children[1]);
                (view.least, view.most) = (left.least.min(right.least), left.most.min(right.most));
                view.can_be_swept &= left.is_ordered && right.is_ordered;
                view.is_ordered = true;
            }
        }
        view.is_counted |= view.least == view.most;
        view.is_ordered &= view.can_be_swept;
        view
    }

    fn items_of(&mut self, shape: &Shape, children: &[Rc<View>]) -> Rc<Values> {
        let items = match shape {
            Shape::Part(part) => return self.faces[part.source.0].values.clone(),
            Shape::Known(items)
            | Shape::Forgotten { among: items, .. }
            | Shape::Sorted { order: items, .. } => values_of(&items.0),
            Shape::Join(_) | Shape::Jumbled(..) => {
                let all = || children.iter().map(|child| &child.items);
                match all().max_by_key(|items| items.len()) {
                    Some(most) if all().all(|it| Rc::ptr_eq(it, most) || it.is_subset(most)) => {
                        return most.clone();
                    }
                    _ => values_of(children.iter().flat_map(|child| child.values())),
                }
            }
            Shape::Map(_, rule) => values_of(rule.iter().flat_map(|items| &items.0)),
            Shape::Sets(rule, _) => rule.items(&children[0]),
            Shape::Zip(_) => {
                let pairs = |a| children[1].values().map(move |b| Exact(pair(a, b)));
                let sides = [0, 1].map(|side| Rc::as_ptr(&children[side].items));
                let new = || {
                    let pairs: Values = children[0].values().flat_map(pairs).collect();
                    (self.cells, self.work) =
                        (self.cells + 10 * pairs.len(), self.work + 20 * pairs.len());
                    Rc::new(pairs)
                };
                return self.pairs.entry(sides).or_insert_with(new).clone();
            }
        };
        self.shared(items)
    }

    /// The one copy of these items in this order.
    pub fn shared(&mut self, items: Values) -> Rc<Values> {
        let hash = FxBuildHasher.hash_one(items.as_slice());
        self.work += 4 * items.len();
        if let Some(known) =
            self.item_sets.get(&hash).filter(|it| it.as_slice() == items.as_slice())
        {
            return known.clone();
        }
        items.iter().for_each(|item| item.0.read_counts());
        self.cells += 12 + 3 * items.len();
        self.item_sets.entry(hash).insert_entry(Rc::new(items)).get().clone()
    }

    /// Every part of a lane that a view is made from.
    pub fn parts(&self, view: ViewId) -> Vec<Part> {
        let (mut parts, mut waiting) = (Vec::new(), vec![view]);
        while let Some(view) = waiting.pop() {
            match &*self[view].shape {
                Shape::Part(part) => parts.push(*part),
                shape => waiting.extend(shape.children().iter().rev()),
            }
        }
        parts
    }

    /// The pieces that a view is joined from.
    pub fn pieces(&self, view: ViewId) -> Vec<ViewId> {
        if let Shape::Join(pieces) = &*self[view].shape { pieces.clone() } else { vec![view] }
    }

    /// A piece whose dice each put their own items in the list, whatever the others show.
    pub fn as_leaf(&self, piece: ViewId) -> Option<Leaf> {
        match &*self[piece].shape {
            Shape::Part(part) => {
                Some(Leaf { part: *part, items: self[piece].values().cloned().map(one).collect() })
            }
            Shape::Map(inner, rule) if let Shape::Part(part) = *self[*inner].shape => {
                Some(Leaf { part, items: rule.clone() })
            }
            _ => None,
        }
    }

    /// Every leaf that a view is made from, however deep.
    pub fn leaves_below(&self, view: ViewId) -> Vec<Leaf> {
        let children = self[view].shape.children().iter();
        let below = || children.flat_map(|&child| self.leaves_below(child)).collect();
        self.as_leaf(view).map_or_else(below, |leaf| vec![leaf])
    }

    /// The leaves of a view that is joined from nothing but leaves and known items.
    pub fn leaves(&self, view: ViewId) -> Option<Vec<Leaf>> {
        let hidden = self.pieces(view).into_iter().filter(|&piece| self[piece].known().is_none());
        hidden.map(|piece| self.as_leaf(piece)).collect()
    }
}

/// Two items that are too large to be paired are refused before they get here.
fn pair(left: &Value, right: &Value) -> Value {
    Value::list(vec![left.clone(), right.clone()]).unwrap_or_default()
}

/// Whether no two parts have a die or a card in common.
pub(crate) fn are_apart(parts: &[Part]) -> bool {
    let mut parts = parts.to_vec();
    parts.sort_by_key(|part| (part.lane, part.from));
    parts.windows(2).all(|two| two[0].lane != two[1].lane || two[0].places().end <= two[1].from)
}
