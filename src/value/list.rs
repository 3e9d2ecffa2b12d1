//! Lists, and ranges, which are lists that cost no memory.

use smallvec::SmallVec;

use super::{Bulk, Value};
use crate::diagnostic::Fallible;
use crate::limits::{VALUE_SIZE, too_large};

#[derive(Debug, Default)]
pub(crate) struct List {
    /// Most lists are short, and then take one allocation, not two.
    items: SmallVec<[Value; 3]>,
    bulk: Bulk,
}

impl List {
    pub fn new(items: Vec<Value>) -> Fallible<List> {
        Ok(List { bulk: Bulk::of(&items).checked()?, items: SmallVec::from_vec(items) })
    }

    /// An empty list with room for so many items.
    #[inline]
    pub fn with_room(count: usize) -> List {
        List { items: SmallVec::with_capacity(count), bulk: Bulk::default() }
    }

    #[inline(always)]
    pub fn items(&self) -> &[Value] {
        &self.items
    }

    pub fn bulk(&self) -> Bulk {
        self.bulk
    }

    /// Fails as soon as the list grows past the limits.
    #[inline]
    pub fn push(&mut self, value: Value) -> Fallible<()> {
        self.bulk = self.bulk.plus(value.bulk()).checked()?;
        self.items.push(value);
        Ok(())
    }

    /// Puts a value at an index that exists, from 0, and gives the old one back.
    pub fn replace(&mut self, index: usize, value: Value) -> Fallible<Value> {
        self.bulk.replace(&mut self.items[index], value)
    }
}

impl Clone for List {
    fn clone(&self) -> List {
        let mut copy = List { bulk: self.bulk, ..List::with_room(self.items.len()) };
        for item in &self.items {
            copy.items.push(item.copy());
        }
        copy
    }
}

impl From<List> for Value {
    fn from(list: List) -> Value {
        Value::List(std::rc::Rc::new(list))
    }
}

/// `count` whole numbers in a row. The last of them, and the count, fit in an `i64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Range {
    pub first: i64,
    pub count: u64,
}

/// A view of a list or a range.
#[derive(Clone, Copy)]
pub(crate) enum Items<'a> {
    List(&'a [Value]),
    Range(Range),
}

impl<'a> Items<'a> {
    pub fn len(self) -> u64 {
        match self {
            Items::List(items) => items.len() as u64,
            Items::Range(range) => range.count,
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The item at an index from 0.
    #[inline]
    pub fn get(self, index: u64) -> Option<Value> {
        match self {
            Items::List(items) => items.get(usize::try_from(index).ok()?).cloned(),
            Items::Range(range) => {
                (index < range.count).then(|| Value::Int(range.first + index as i64))
            }
        }
    }

    /// A range may be very long, so a loop over this must heed interrupts.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + 'a {
        (0..self.len()).filter_map(move |index| self.get(index))
    }

    /// The length, if that many items fit in one value.
    pub fn expanded_len(self) -> Fallible<usize> {
        usize::try_from(self.len()).ok().filter(|&len| len <= VALUE_SIZE).ok_or_else(too_large)
    }

    pub fn to_vec(self) -> Fallible<Vec<Value>> {
        match self {
            Items::List(items) => Ok(items.to_vec()),
            Items::Range(_) => self.expanded_len().map(|_| self.iter().collect()),
        }
    }
}
