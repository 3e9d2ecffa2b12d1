//! Runs the stages of one list. Its states are numbered, and each move is worked out once.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::pipeline::{FeedId, Item, Order, Pipeline, Stage, Table, Time, Work, length_of};
use super::plan::Hand;
use crate::odds::pools::views::window::Window;
use crate::odds::pools::views::{Lane, SetRule, Shape, Views};
use crate::odds::weights::tally::Map;
use crate::value::ViewId;

/// Items in order, each with its number of copies.
pub(super) type Items = SmallVec<[(Item, u32); 2]>;

/// The step at which everything that is held back comes out, since no dice are left.
pub(super) const END: Time = Time::MAX;

/// Copies of an item that are held back, from each of a stage's inputs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pending {
    item: Item,
    copies: [u32; 2],
}

#[derive(Default, PartialEq, Eq, Hash)]
struct Memory {
    /// It is closed once the stage will give no more.
    window: Window,
    pending: SmallVec<[Pending; 2]>,
}

impl Clone for Memory {
    #[inline]
    fn clone(&self) -> Memory {
        Memory { window: self.window, pending: SmallVec::from_slice(&self.pending) }
    }
}

/// The number of a state. In state 0, the list has ended.
pub(super) type Progress = u32;
pub(super) const DONE: Progress = 0;

pub(super) struct Move {
    pub to: Progress,
    pub items: Items,
}

/// So many dice of a hand show a face.
#[derive(Clone, Copy)]
pub(super) struct Shown<'a> {
    pub hand: &'a Hand,
    pub face: usize,
    pub count: u32,
}

pub(super) struct Automaton {
    pub root: FeedId,
    stages: Range<usize>,
    feeds: Range<usize>,
    states: IndexSet<Box<[Memory]>, FxBuildHasher>,
    /// The moves of the present step, by their state and their number of dice.
    moves: Map<(Progress, u32), Move>,
    endings: Map<Progress, Move>,
    /// The state that a move is being worked out on, and what each of its stages gives.
    memories: Vec<Memory>,
    given: Vec<Items>,
    /// The work done since the budget was last charged.
    pub work: usize,
}

impl Automaton {
    pub fn new(pipeline: &mut Pipeline, views: &Views, view: ViewId, order: Order) -> Automaton {
        let (stage, feed) = (pipeline.stages.len(), pipeline.feeds.len());
        let root = pipeline.feed(views, view, &views[view], order);
        Automaton {
            root,
            stages: stage..pipeline.stages.len(),
            feeds: feed..pipeline.feeds.len(),
            // No state has this many memories, so none is taken for the end.
            states: IndexSet::from_iter([vec![
                Memory::default();
                pipeline.stages.len() - stage + 1
            ]
            .into()]),
            moves: Map::default(),
            endings: Map::default(),
            memories: Vec::new(),
            given: Vec::new(),
            work: 0,
        }
    }

    pub fn count_states(&self) -> usize {
        self.states.len()
    }

    /// Takes in the known items. `dice` gives the number of dice in each mixed lane.
    pub fn start(
        &mut self,
        pipeline: &Pipeline,
        views: &Views,
        dice: &dyn Fn(Lane) -> u32,
    ) -> Move {
        let memory = |stage: &Stage| {
            let window = match &stage.work {
                Work::Sort { counted, cuts, from_front } => {
                    let length =
                        counted.map_or(Window::ANY_LENGTH, |it| length_of(views, it, dice));
                    Window::new(cuts, length, *from_front == Some(true))
                }
                _ => Window::new(&[], Window::ANY_LENGTH, true),
            };
            Memory { window, pending: SmallVec::new() }
        };
        self.memories = pipeline.stages[self.stages.clone()].iter().map(memory).collect();
        self.advance(pipeline, 0, None)
    }

    pub fn begin_step(&mut self) {
        self.moves.clear();
    }

    /// Whether a step can make a difference to a state.
    pub fn heeds(&self, hand: &Hand, face: usize) -> bool {
        let mut tables = hand.tables[self.feeds.clone()].iter().flatten();
        tables.any(|table| !table[face].is_empty())
    }

    /// The most dice with a face that a state can tell apart. Any more do the same.
    pub fn most_heeded(&self, pipeline: &Pipeline, at: Progress, hand: &Hand, face: usize) -> u32 {
        let reaches =
            |feed: &FeedId| hand.tables[feed.0].as_ref().is_some_and(|it| !it[face].is_empty());
        if at == DONE || reaches(&self.root) {
            return if at == DONE { 0 } else { u32::MAX };
        }
        let stages = pipeline.stages[self.stages.clone()].iter().zip(&self.states[at as usize]);
        let most = |(stage, memory): (&Stage, &Memory)| match &*stage.view.shape {
            Shape::Sets(SetRule::Unique, _) => 1,
            _ => memory.window.reach(),
        };
        stages.filter(|(stage, _)| stage.inputs.iter().any(reaches)).map(most).max().unwrap_or(0)
    }

    #[inline]
    pub fn step(&mut self, pipeline: &Pipeline, from: Progress, time: Time, shown: Shown) -> &Move {
        let index = self.moves.get_index_of(&(from, shown.count)).unwrap_or_else(|| {
            self.states[from as usize][..].clone_into(&mut self.memories);
            let next = self.advance(pipeline, time, Some(shown));
            self.moves.insert_full((from, shown.count), next).0
        });
        &self.moves[index]
    }

    /// The items that are still to come when no dice are.
    pub fn finish(&mut self, pipeline: &Pipeline, from: Progress) -> &Items {
        let index = self.endings.get_index_of(&from).unwrap_or_else(|| {
            self.states[from as usize][..].clone_into(&mut self.memories);
            let end = self.advance(pipeline, END, None);
            self.endings.insert_full(from, end).0
        });
        &self.endings[index].items
    }

    fn advance(&mut self, pipeline: &Pipeline, time: Time, shown: Option<Shown>) -> Move {
        let (first, memories, given) = (self.stages.start, &mut self.memories[..], &mut self.given);
        if memories.len() > self.stages.len() {
            return Move { to: DONE, items: Items::new() };
        }
        self.work += 10 + memories.iter().map(|it| 15 + 2 * it.pending.len()).sum::<usize>();
        let gather = |feed: FeedId, given: &[Items]| {
            let (own, mut items) = (&pipeline.feeds[feed.0], Items::new());
            if time == 0 {
                own.known.iter().for_each(|&item| push(&mut items, item, 1));
            }
            if let Some(Shown { hand, face, count }) = shown
                && let Some(table) = &hand.tables[feed.0]
            {
                push_all(&mut items, &table[face], count);
            }
            for (stage, table) in &own.stages {
                for &(item, count) in &given[stage.0 - first] {
                    push_all(&mut items, &table[item as usize], count);
                }
            }
            items
        };
        let has_ended = |feed: FeedId, memories: &[Memory]| {
            let own = &pipeline.feeds[feed.0];
            own.parts.is_empty()
                && own.stages.iter().all(|(stage, _)| memories[stage.0 - first].window.is_closed())
        };
        given.clear();
        for (index, stage) in pipeline.stages[self.stages.clone()].iter().enumerate() {
            let (before, [memory, ..]) = memories.split_at_mut(index) else { break };
            if memory.window.is_closed() {
                given.push(Items::new());
                continue;
            }
            let input = |side: usize| Input {
                items: gather(stage.inputs[side], given),
                last: &pipeline.feeds[stage.inputs[side].0].last,
                has_ended: has_ended(stage.inputs[side], before),
            };
            let items = match (&stage.work, &*stage.view.shape) {
                (Work::Sort { from_front, .. }, _) => {
                    memory.sort(input(0), &stage.last, *from_front == Some(true), time)
                }
                (Work::Zip(table), _) => memory.zip([input(0), input(1)], table, time),
                (Work::Sets(list), Shape::Sets(rule, _)) => {
                    let mut items = Items::new();
                    memory.sets([input(0), input(1)], rule, time, |item, [own, other]| {
                        for (value, count) in rule.apply(&list.items[item as usize].0, own, other) {
                            let item = stage.view.index_of(&value);
                            item.inspect(|&item| push(&mut items, item as Item, count));
                        }
                    });
                    items
                }
                _ => Items::new(),
            };
            given.push(items);
        }
        // What feeds a stage that has ended no longer matters.
        for (index, stage) in pipeline.stages[self.stages.clone()].iter().enumerate().rev() {
            if memories[index].window.is_closed() {
                let inner = stage.inputs.iter().flat_map(|feed| &pipeline.feeds[feed.0].stages);
                inner.for_each(|(stage, _)| memories[stage.0 - first] = Memory::default());
                memories[index] = Memory::default();
            }
        }
        let to = match time == END || has_ended(self.root, memories) {
            true => DONE,
            false => {
                let known = self.states.get_index_of(&*memories);
                known.unwrap_or_else(|| self.states.insert_full((&*memories).into()).0) as Progress
            }
        };
        Move { to, items: gather(self.root, given) }
    }
}

fn push(items: &mut Items, item: Item, count: u32) {
    match items.last_mut() {
        _ if count == 0 => {}
        Some(last) if last.0 == item => last.1 += count,
        _ => items.push((item, count)),
    }
}

/// Adds a run of items so many times over.
fn push_all(items: &mut Items, run: &[Item], count: u32) {
    match run {
        [] => {}
        [item] => push(items, *item, count),
        _ => (0..count).flat_map(|_| run).for_each(|&item| push(items, item, 1)),
    }
}

/// What a stage gets from one of its feeds in one step.
struct Input<'a> {
    items: Items,
    last: &'a [Time],
    has_ended: bool,
}

impl Memory {
    /// Keeps the pending items in order.
    fn hold(&mut self, items: &Items, side: usize) {
        for &(item, count) in items {
            let place = self.pending.partition_point(|known| known.item < item);
            match self.pending.get(place) {
                Some(known) if known.item == item => {}
                Some(_) => self.pending.insert(place, Pending { item, copies: [0; 2] }),
                None => self.pending.push(Pending { item, copies: [0; 2] }),
            }
            self.pending[place].copies[side] += count;
        }
    }

    /// Gives the items that nothing can get ahead of any more.
    fn sort(&mut self, input: Input, last: &[Time], from_front: bool, time: Time) -> Items {
        if input.items.is_empty() && self.pending.is_empty() && !input.has_ended {
            return input.items;
        }
        self.hold(&input.items, 0);
        if !from_front {
            self.pending.reverse();
        }
        let (mut items, mut held) = (Items::new(), 0);
        self.pending.retain(|Pending { item, copies: [copies, _] }| {
            let ahead = if from_front { item.checked_sub(1) } else { Some(*item + 1) };
            let ahead = ahead.and_then(|ahead| last.get(ahead as usize));
            if input.has_ended || ahead.is_none_or(|&ahead| ahead <= time) {
                push(&mut items, *item, self.window.pass(*copies));
                return false;
            }
            *copies = (*copies).min(self.window.reach() - held);
            held += *copies;
            *copies > 0
        });
        if !from_front {
            self.pending.reverse();
        }
        if input.has_ended {
            self.window = Window::default();
        }
        items
    }

    /// Gives `each` the sets that are complete.
    fn sets(
        &mut self,
        inputs: [Input; 2],
        rule: &SetRule,
        time: Time,
        mut each: impl FnMut(Item, [u32; 2]),
    ) {
        self.hold(&inputs[0].items, 0);
        self.hold(&inputs[1].items, 1);
        self.pending.retain(|Pending { item, copies }| {
            let is_complete = |input: &Input| input.has_ended || input.last[*item as usize] <= time;
            if is_complete(&inputs[0]) && copies[0] == 0 {
                return false;
            }
            if inputs.iter().all(is_complete) {
                each(*item, *copies);
                return false;
            }
            if *rule == SetRule::Unique {
                copies[0] = 1;
            }
            true
        });
        if inputs[0].has_ended && self.pending.is_empty() {
            self.window = Window::default();
        }
    }

    /// Pairs the items off. Those of the side that is ahead wait in order.
    fn zip(&mut self, inputs: [Input; 2], table: &Table, time: Time) -> Items {
        let mut queues = [0, 1].map(|side| {
            let waiting = self.pending.iter().map(|pending| (pending.item, pending.copies[side]));
            let mut queue = Items::new();
            waiting.chain(inputs[side].items.clone()).for_each(|(it, n)| push(&mut queue, it, n));
            queue
        });
        let pair = |left: Item, right: Item| left * inputs[1].last.len() as Item + right;
        let mut items = Items::new();
        while let [left, right] = &mut queues
            && let (Some(a), Some(b)) = (left.first_mut(), right.first_mut())
        {
            let count = a.1.min(b.1);
            push(&mut items, pair(a.0, b.0), count);
            (a.1, b.1) = (a.1 - count, b.1 - count);
            queues.iter_mut().for_each(|queue| queue.retain(|(_, count)| *count > 0));
        }
        self.pending.clear();
        if (0..2).any(|side| inputs[side].has_ended && queues[side].is_empty()) {
            self.window = Window::default();
        }
        for side in 0..2 {
            // A waiting item is replaced by the first that does the same with every partner to come.
            let partners = (0..).zip(inputs[1 - side].last).filter(|(_, last)| **last > time);
            let fate = |own, partner| {
                &table[if side == 0 { pair(own, partner) } else { pair(partner, own) } as usize]
            };
            for &(own, count) in &queues[side] {
                let is_alike = |&other: &Item| {
                    partners.clone().all(|(partner, _)| fate(own, partner) == fate(other, partner))
                };
                let item = (0..own).find(is_alike).unwrap_or(own);
                if self.pending.last().is_none_or(|last| last.item != item) {
                    self.pending.push(Pending { item, copies: [0; 2] });
                }
                self.pending.last_mut().into_iter().for_each(|last| last.copies[side] += count);
            }
        }
        items
    }
}
