//! Turns views into a pipeline, through which dice pass one face at a time.
//!
//! Joins and maps become the tables of a [`Feed`]. Whatever needs a memory is a [`Stage`]. A stage
//! holds an item back until the schedule says that nothing to come can change its fate, so the
//! faces may come in any order: a good order only keeps the memories small.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use crate::odds::pools::views::window::{Cut, Window};
use crate::odds::pools::views::{Lane, Part, SetRule, Shape, View, Views};
use crate::odds::states::Key;
use crate::value::ViewId;

/// A possible item of a view, by its place in [`View::items`].
pub(super) type Item = u32;
/// For each item or face that goes in, the items that come out.
pub(super) type Table = Rc<[SmallVec<[Item; 2]>]>;
/// Steps count from 1. The known items come at step 0.
pub(super) type Time = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FeedId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StageId(pub usize);

/// Everything that flows into one input of a stage, or into a reading.
#[derive(Default)]
pub(super) struct Feed {
    pub known: Vec<Item>,
    pub parts: Vec<(Part, Table)>,
    pub stages: Vec<(StageId, Table)>,
    /// For each item, the last step at which it can come.
    pub last: Vec<Time>,
}

pub(super) enum Work {
    Sort {
        /// The view whose length the cuts count from, if that is known at the start.
        counted: Option<ViewId>,
        cuts: Vec<Cut>,
        /// The end from which it gives its items. It is `None` until the schedule settles it.
        from_front: Option<bool>,
    },
    Sets(Rc<View>),
    /// What becomes of each pair further on: pairs that become the same need not be told apart.
    Zip(Table),
}

pub(super) struct Stage {
    pub view: Rc<View>,
    pub work: Work,
    pub inputs: SmallVec<[FeedId; 2]>,
    /// For each item, the last step at which it can be given.
    pub last: Vec<Time>,
}

/// The stages come after those that feed them.
#[derive(Default)]
pub(super) struct Pipeline {
    pub feeds: Vec<Feed>,
    pub stages: Vec<Stage>,
}

/// In what order a feed must get its items.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Any,
    FromEitherEnd,
    FromFront,
}

impl Pipeline {
    /// A feed of the items of a view, numbered as `numbering` lists them. Others are left out.
    pub fn feed(&mut self, views: &Views, view: ViewId, numbering: &View, order: Order) -> FeedId {
        let number = |item| numbering.index_of(item).map(|index| index as Item);
        let table = views[view].values().map(|item| number(item).into_iter().collect()).collect();
        let mut feed = Feed { last: vec![0; numbering.items.len()], ..Feed::default() };
        self.connect(views, view, table, order, &mut feed);
        self.feeds.push(feed);
        FeedId(self.feeds.len() - 1)
    }

    fn connect(&mut self, views: &Views, id: ViewId, table: Table, order: Order, feed: &mut Feed) {
        let view = &views[id];
        let through = |items: &mut dyn Iterator<Item = &crate::value::Value>| {
            let indexes = items.filter_map(|item| view.index_of(item));
            indexes.flat_map(|index| table[index].iter().copied()).collect::<SmallVec<_>>()
        };
        let inherited = |inner: ViewId| -> Table {
            views[inner].values().map(|item| through(&mut [item].into_iter())).collect()
        };
        let (work, inputs) = match &*view.shape {
            Shape::Known(items) => return feed.known.extend(through(&mut items.0.iter())),
            Shape::Part(part) => return feed.parts.push((*part, table)),
            Shape::Forgotten { .. } => return,
            Shape::Map(inner, rule) => {
                let is_narrow = rule.iter().all(|items| items.0.len() <= 1);
                let order = if order == Order::Any || is_narrow { order } else { Order::FromFront };
                let table = rule.iter().map(|items: &Key| through(&mut items.0.iter())).collect();
                return self.connect(views, *inner, table, order, feed);
            }
            Shape::Sorted { inner, cuts, .. } if !cuts.is_empty() || order != Order::Any => {
                let mut input = self.feed(views, *inner, view, Order::Any);
                let counted = views[*inner].is_counted.then_some(*inner);
                let anchor = cuts.first().filter(|_| counted.is_none()).map(|cut| cut.at_front);
                let wanted = (order == Order::FromFront).then_some(true);
                let mut work =
                    Work::Sort { counted, cuts: cuts.clone(), from_front: anchor.or(wanted) };
                if (anchor, wanted) == (Some(false), Some(true)) {
                    let stage = self.stage(view, work, smallvec![input]);
                    let same = (0..view.items.len() as Item).map(|item| smallvec![item]).collect();
                    let (stages, last) = (vec![(stage, same)], vec![0; view.items.len()]);
                    self.feeds.push(Feed { stages, last, ..Feed::default() });
                    input = FeedId(self.feeds.len() - 1);
                    work = Work::Sort { counted: None, cuts: Vec::new(), from_front: wanted };
                }
                (work, smallvec![input])
            }
            Shape::Join(_) | Shape::Jumbled(..) | Shape::Sorted { .. } => {
                for &inner in view.shape.children() {
                    self.connect(views, inner, inherited(inner), order, feed);
                }
                return;
            }
            Shape::Sets(_, sides) => {
                let list = &views[sides[0]];
                let inputs = sides.iter().map(|&side| self.feed(views, side, list, Order::Any));
                (Work::Sets(list.clone()), inputs.collect())
            }
            Shape::Zip(sides) => {
                let feed = |&side: &ViewId| self.feed(views, side, &views[side], Order::FromFront);
                (Work::Zip(table.clone()), sides.iter().map(feed).collect())
            }
        };
        feed.stages.push((self.stage(view, work, inputs), table));
    }

    fn stage(&mut self, view: &Rc<View>, work: Work, inputs: SmallVec<[FeedId; 2]>) -> StageId {
        self.stages.push(Stage { view: view.clone(), work, inputs, last: Vec::new() });
        StageId(self.stages.len() - 1)
    }

    /// Works out when each item can last pass each stage. `last` must already hold, in each feed,
    /// the last step at which dice bring an item to it directly.
    pub fn finish_schedule(&mut self, roots: impl Iterator<Item = FeedId>) {
        for index in 0..self.stages.len() {
            self.stages[index].inputs.clone().into_iter().for_each(|feed| self.time_feed(feed));
            let Stage { view, work, inputs, last } = &mut self.stages[index];
            let input = |side: usize| &self.feeds[inputs[side].0].last;
            *last = match work {
                Work::Sort { from_front, .. } => {
                    let mut last = input(0).clone();
                    let from_front = *from_front.get_or_insert(last.first() <= last.last());
                    let mut latest = 0;
                    let wait = |own: &mut Time| {
                        latest = latest.max(*own);
                        *own = latest;
                    };
                    if from_front {
                        last.iter_mut().for_each(wait);
                    } else {
                        last.iter_mut().rev().for_each(wait);
                    }
                    last
                }
                Work::Sets(list) => {
                    let both = input(0).iter().zip(input(1)).map(|(a, b)| *a.max(b));
                    match &*view.shape {
                        Shape::Sets(rule, _) if rule.keeps_items() => both.collect(),
                        Shape::Sets(SetRule::Lookup(rows), _) => {
                            let (both, mut last): (Vec<Time>, _) =
                                (both.collect(), vec![0; view.items.len()]);
                            for (item, row) in rows.iter() {
                                let time = list.index_of(&item.0).map_or(0, |at| both[at]);
                                let results = row.iter().flat_map(|items| &items.0);
                                for at in results.filter_map(|result| view.index_of(result)) {
                                    last[at] = time.max(last[at]);
                                }
                            }
                            last
                        }
                        _ => vec![both.max().unwrap_or(0); view.items.len()],
                    }
                }
                Work::Zip(_) => {
                    let (left, right) = (input(0), input(1));
                    left.iter().flat_map(|a| right.iter().map(move |b| *a.max(b))).collect()
                }
            };
        }
        roots.for_each(|feed| self.time_feed(feed));
    }

    fn time_feed(&mut self, feed: FeedId) {
        let Feed { stages, last, .. } = &mut self.feeds[feed.0];
        for (stage, table) in stages {
            for (items, &time) in table.iter().zip(&self.stages[stage.0].last) {
                items.iter().for_each(|&item| last[item as usize] = last[item as usize].max(time));
            }
        }
    }

    /// Whether a feed gets its items from the back of the list.
    pub fn is_backwards(&self, feed: FeedId) -> bool {
        let work = self.feeds[feed.0].stages.first().map(|(stage, _)| &self.stages[stage.0].work);
        matches!(work, Some(Work::Sort { from_front: Some(false), .. }))
    }
}

/// The length of a view that [`View::is_counted`], given the number of dice in each mixed lane.
pub(super) fn length_of(views: &Views, id: ViewId, dice: &dyn Fn(Lane) -> u32) -> u32 {
    let lengths = || views[id].shape.children().iter().map(|&it| length_of(views, it, dice));
    match &*views[id].shape {
        _ if views[id].fixed_length().is_some() => views[id].most,
        Shape::Part(part) => dice(part.lane),
        Shape::Sorted { cuts, .. } => {
            let length = lengths().sum();
            Window::new(cuts, length, true).size(length)
        }
        Shape::Zip(_) => lengths().min().unwrap_or(0),
        _ => lengths().sum(),
    }
}
