//! Weighted sets of frames.

pub(crate) mod groups;

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use smallvec::SmallVec;

use crate::odds::question::budget::{crowding, room_for};
use crate::odds::question::faults::Solve;
use crate::odds::solver::Exit;
use crate::odds::weights::tally::Tally;
use crate::odds::weights::weight::Weight;
use crate::program::Slot;
use crate::value::Value;

/// The locals of a call, and after them the values of expressions under way.
pub(crate) type Frame = Vec<Value>;

/// Values as a key. Two are equal only if no script could tell them apart.
#[derive(Clone, Debug, Default)]
pub(crate) struct Key(pub SmallVec<[Value; 3]>);

impl Key {
    pub fn of(frame: &[Value], slots: &[Slot]) -> Key {
        let mut key = Key::default();
        slots.iter().for_each(|&slot| key.0.push(frame[slot].clone()));
        key
    }

    /// About the work of looking it up.
    pub fn cost(&self) -> usize {
        self.0.iter().map(|value| value.bulk().size()).sum::<usize>() / 2 + 4
    }

    /// About how many cells of memory it keeps alive.
    pub fn cells(&self) -> usize {
        self.0.iter().map(cells_of).sum::<usize>() + 4
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(|(a, b)| is_same(a, b))
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|value| hash_value(value, state));
    }
}

#[inline(always)]
pub(crate) fn hash_value(value: &Value, state: &mut impl Hasher) {
    match value {
        Value::Int(n) => n.hash(state),
        other => other.hash_exactly(state),
    }
}

#[inline(always)]
pub(crate) fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => a == b,
        (Value::None, Value::None) => true,
        _ => a.is_identical(b),
    }
}

/// About how many cells a value takes, leaving out its parts, which are mostly shared.
pub(crate) fn cells_of(value: &Value) -> usize {
    match value {
        Value::List(list) => list.items().len() + 5,
        Value::Record(record) => record.len() + 5,
        Value::Entry(entry) => entry.pins().len() * 4 + 10,
        Value::Text(text) => text.length() / 16 + 3,
        _ => 1,
    }
}

/// The cells of a value, and of those of its parts that nothing else holds.
pub(crate) fn own_cells(value: &Value) -> usize {
    let parts = match value {
        Value::List(list) => list.items(),
        Value::Record(record) => record.values(),
        _ => &[],
    };
    let is_own = |part: &&Value| match part {
        Value::List(list) => Rc::strong_count(list) == 1,
        Value::Record(record) => Rc::strong_count(record) == 1,
        _ => false,
    };
    cells_of(value) + parts.iter().filter(is_own).map(own_cells).sum::<usize>()
}

/// Frames of one length, each with the probability of reaching it.
#[derive(Debug)]
pub(crate) struct States<W> {
    pub rows: Vec<(Frame, W)>,
    /// How many rows there were after the last merge.
    merged: usize,
}

impl<W> Default for States<W> {
    fn default() -> Self {
        States { rows: Vec::new(), merged: 0 }
    }
}

impl<W: Weight> States<W> {
    pub fn one(frame: Frame) -> Self {
        States { rows: vec![(frame, W::one())], merged: 1 }
    }

    pub fn of(rows: Vec<(Frame, W)>) -> Self {
        States { merged: rows.len(), rows }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn mass(&self) -> W {
        W::sum(self.rows.iter().map(|(_, weight)| weight))
    }

    /// Merges now and then, so that memory follows the number of different frames.
    #[inline]
    pub fn push(&mut self, frame: Frame, weight: W) -> Solve<()> {
        self.rows.push((frame, weight));
        if self.len() > 2 * self.merged + 20_000 { self.merge() } else { Ok(()) }
    }

    pub fn append(&mut self, other: States<W>) -> Solve<()> {
        if self.is_empty() {
            *self = other;
            return Ok(());
        }
        other.rows.into_iter().try_for_each(|(frame, weight)| self.push(frame, weight))
    }

    /// About the work of taking one of them through a statement, which grows with their values.
    pub fn cost(&self) -> usize {
        let [(first, _), .., (last, _)] = &self.rows[..] else { return 4 };
        let own = first.iter().zip(last).filter(|(a, b)| !is_same(a, b));
        (3 + own.map(|(value, _)| value.bulk().size()).sum::<usize>()) * crowding(self.len())
    }

    /// The slots in which the frames differ.
    pub fn varying(&self) -> Vec<Slot> {
        let Some(((first, _), rest)) = self.rows.split_first() else { return Vec::new() };
        let varies =
            |&slot: &Slot| rest.iter().any(|(frame, _)| !is_same(&frame[slot], &first[slot]));
        (0..first.len()).filter(varies).collect()
    }

    /// Joins the frames that are the same.
    pub fn merge(&mut self) -> Solve<()> {
        if self.len() > 1 {
            let (groups, count) = self.groups(&self.varying());
            if count < self.len() {
                let mut rows: Vec<(Frame, W)> = Vec::with_capacity(count);
                for (row, group) in std::mem::take(&mut self.rows).into_iter().zip(groups) {
                    match rows.get_mut(group) {
                        Some(known) => known.1.add(&row.1),
                        None => rows.push(row),
                    }
                }
                self.rows = rows;
            }
        }
        self.merged = self.len();
        let Some((last, weight)) = self.rows.last().filter(|_| self.merged > 1000) else {
            return Ok(());
        };
        let own = last
            .iter()
            .zip(&self.rows[0].0)
            .map(|(a, b)| if is_same(a, b) { 1 } else { own_cells(a) });
        room_for(self.len() as f64, 2 * (own.sum::<usize>() + 3) + weight.cost())
    }

    /// Numbers the rows by their values in these slots, in order of first appearance. Also gives
    /// the number of groups.
    pub fn groups(&self, slots: &[Slot]) -> (Vec<usize>, usize) {
        let frames = self.rows.iter().map(|(frame, _)| &frame[..]);
        groups::of(frames, slots)
    }

    /// Splits the rows by their values in these slots.
    pub fn split(self, slots: &[Slot]) -> Vec<States<W>> {
        if self.len() == 1 {
            return vec![self];
        }
        let (groups, count) = self.groups(slots);
        let mut parts: Vec<States<W>> = (0..count).map(|_| States::default()).collect();
        self.rows.into_iter().zip(groups).for_each(|(row, group)| parts[group].rows.push(row));
        parts
    }

    /// Splits the rows by their last value, and takes that off.
    pub fn split_by_result(self) -> Vec<(Value, States<W>)> {
        let last = self.rows.first().map_or(0, |(frame, _)| frame.len().saturating_sub(1));
        let take_off = |mut part: States<W>| {
            let result = part.rows.iter_mut().fold(None, |_, (frame, _)| frame.pop());
            (result.unwrap_or_default(), part)
        };
        self.split(&[last]).into_iter().map(take_off).collect()
    }

    pub fn edit(&mut self, mut change: impl FnMut(&mut Frame)) {
        self.rows.iter_mut().for_each(|(frame, _)| change(frame));
    }
}

/// Where states go that do not reach the end of a statement.
pub(crate) struct Exits<W> {
    pub broke: States<W>,
    pub continued: States<W>,
    /// Its leak is that of the whole call.
    pub returned: Tally<W>,
}

impl<W: Weight> Default for Exits<W> {
    fn default() -> Self {
        Exits { broke: States::default(), continued: States::default(), returned: Tally::default() }
    }
}

impl<W> Exits<W> {
    /// The states that leave by an exit other than `return`.
    #[inline]
    pub fn by<'a>(&'a mut self, exit: Exit, normal: &'a mut States<W>) -> &'a mut States<W> {
        match exit {
            Exit::Break => &mut self.broke,
            Exit::Continue => &mut self.continued,
            _ => normal,
        }
    }
}

pub(crate) fn lazy(lazy: crate::value::Lazy) -> Value {
    Value::Lazy(Rc::new(lazy))
}
