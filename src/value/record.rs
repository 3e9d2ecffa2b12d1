//! Records: ordered fields, whose keys are shared by all records of one shape.

use std::cell::{Cell, RefCell};
use std::hash::Hasher;
use std::num::NonZeroU64;
use std::rc::{Rc, Weak};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHasher};

use super::{Bulk, Text, Value};
use crate::diagnostic::Fallible;
use crate::program::Symbol;

/// Up to this many keys, looking for the very same text beats hashing.
const SCANNED_KEYS: usize = 16;
/// A record with more keys is a look-up table, which grows in place.
const MOST_KEYS_TO_MERGE: usize = 64;
const MOST_MERGES: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct Shape {
    keys: IndexSet<Text, FxBuildHasher>,
    /// Where each field name was last found, by the low bits of its symbol. Only ever a guess.
    guesses: [Cell<u8>; 32],
    /// For the shape of a literal: what adding it to other shapes has given.
    merges: Option<RefCell<Vec<Rc<Merge>>>>,
}

/// The plan of `left + right`, worked out once for two shapes.
#[derive(Debug)]
struct Merge {
    left: Weak<Shape>,
    /// `None` if the right side brings no new key.
    grown: Option<Rc<Shape>>,
    /// Where each field of the right side goes.
    positions: Vec<usize>,
}

/// A copy is made in order to be changed, so it is no literal's shape.
impl Clone for Shape {
    fn clone(&self) -> Shape {
        Shape { keys: self.keys.clone(), guesses: self.guesses.clone(), merges: None }
    }
}

impl Shape {
    /// The shape of a literal. The keys must all differ.
    pub fn new(keys: impl IntoIterator<Item = Text>) -> Shape {
        Shape {
            keys: keys.into_iter().collect(),
            merges: Some(RefCell::default()),
            ..Shape::default()
        }
    }

    fn merge_into(&self, left: &Rc<Shape>) -> Option<Rc<Merge>> {
        let is_small = left.keys.len() + self.keys.len() <= MOST_KEYS_TO_MERGE;
        let mut merges = self.merges.as_ref().filter(|_| is_small)?.borrow_mut();
        if let Some(merge) = merges.iter().find(|merge| merge.left.as_ptr() == Rc::as_ptr(left)) {
            return Some(merge.clone());
        }
        // A shape that only one record has will not come again.
        if Rc::strong_count(left) == 1 {
            return None;
        }
        let mut grown = Shape::clone(left);
        let positions = self.keys.iter().map(|key| grown.keys.insert_full(key.clone()).0).collect();
        let grown = (grown.keys.len() > left.keys.len()).then(|| Rc::new(grown));
        merges.truncate(MOST_MERGES - 1);
        merges.insert(0, Rc::new(Merge { left: Rc::downgrade(left), grown, positions }));
        merges.first().cloned()
    }

    fn position(&self, key: &Text) -> Option<usize> {
        let same = self.keys.iter().take(SCANNED_KEYS).position(|own| own.is(key));
        same.or_else(|| self.keys.get_index_of(key))
    }

    #[inline(always)]
    fn field_position(&self, name: Symbol, key: &Text) -> Option<usize> {
        let guess = &self.guesses[name.0 as usize % self.guesses.len()];
        match self.keys.get_index(guess.get().into()) {
            Some(own) if own.is(key) => Some(guess.get().into()),
            _ => self.guess_again(guess, key),
        }
    }

    #[inline(never)]
    fn guess_again(&self, guess: &Cell<u8>, key: &Text) -> Option<usize> {
        self.position(key).inspect(|&position| guess.set(position as u8))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    shape: Rc<Shape>,
    values: Vec<Value>,
    bulk: Bulk,
    /// A hash of the values, once it has been asked for.
    hash: Cell<Option<NonZeroU64>>,
}

impl Record {
    /// Takes one value for each key of the shape.
    pub fn new(shape: Rc<Shape>, values: Vec<Value>) -> Fallible<Record> {
        Ok(Record { bulk: Bulk::of(&values).checked()?, shape, values, hash: Cell::new(None) })
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn bulk(&self) -> Bulk {
        self.bulk
    }

    /// One record is part of many states and calls, so this is kept.
    pub(super) fn values_hash(&self) -> NonZeroU64 {
        self.hash.get().unwrap_or_else(|| {
            let mut hasher = FxHasher::default();
            self.values.iter().for_each(|value| value.hash_exactly(&mut hasher));
            let hash = NonZeroU64::MIN | hasher.finish();
            self.hash.set(Some(hash));
            hash
        })
    }

    /// Whether the values can be identical, for all that is known of their hashes.
    #[inline]
    pub(super) fn may_match(&self, other: &Record) -> bool {
        self.hash.get().zip(other.hash.get()).is_none_or(|(own, other)| own == other)
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = &Text> {
        self.shape.keys.iter()
    }

    #[inline(always)]
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> {
        self.keys().zip(&self.values)
    }

    #[inline]
    pub fn position(&self, key: &Text) -> Option<usize> {
        self.shape.position(key)
    }

    /// Like [`Self::position`], but quicker, for the text of a symbol.
    #[inline(always)]
    pub fn field_position(&self, name: Symbol, key: &Text) -> Option<usize> {
        self.shape.field_position(name, key)
    }

    #[inline]
    pub fn get(&self, key: &Text) -> Option<&Value> {
        self.values.get(self.position(key)?)
    }

    /// Puts a value at a position that exists, and gives the old one back.
    #[inline]
    pub fn replace(&mut self, position: usize, value: Value) -> Fallible<Value> {
        self.hash.set(None);
        self.bulk.replace(&mut self.values[position], value)
    }

    /// The field at a position, if it is a whole number. Changing it leaves the bulk as it is.
    #[inline(always)]
    pub fn whole_number_mut(&mut self, position: usize) -> Option<&mut i64> {
        self.hash.set(None);
        if let Value::Int(n) = self.values.get_mut(position)? { Some(n) } else { None }
    }

    /// Sets a field, adding it at the end if it is new.
    pub fn insert(&mut self, key: Text, value: Value) -> Fallible<()> {
        if let Some(position) = self.position(&key) {
            return self.replace(position, value).map(drop);
        }
        self.bulk = self.bulk.plus(value.bulk()).plus(key_bulk(&key)).checked()?;
        let shape = Rc::make_mut(&mut self.shape);
        shape.keys.insert(key);
        shape.merges = None;
        self.hash.set(None);
        self.values.push(value);
        Ok(())
    }

    /// Sets every field that `more` has.
    pub fn merge(&mut self, more: &Record) -> Fallible<()> {
        let Some(merge) = more.shape.merge_into(&self.shape) else {
            return more
                .iter()
                .try_for_each(|(key, value)| self.insert(key.clone(), value.clone()));
        };
        if let Some(grown) = &merge.grown {
            let keys = grown.keys.iter().skip(self.len());
            let added = keys.fold(Bulk::default(), |bulk, key| {
                bulk.plus(key_bulk(key)).plus(Value::None.bulk())
            });
            self.bulk = self.bulk.plus(added).checked()?;
            self.values.resize(grown.keys.len(), Value::None);
            self.shape = grown.clone();
        }
        for (&position, value) in merge.positions.iter().zip(&more.values) {
            self.replace(position, value.copy())?.discard();
        }
        Ok(())
    }

    /// Whether it still has the very shape that it was made with.
    pub fn has_shape(&self, shape: &Rc<Shape>) -> bool {
        Rc::ptr_eq(&self.shape, shape)
    }

    /// Whether both have the same keys in the same order.
    pub fn has_shape_of(&self, other: &Record) -> bool {
        Rc::ptr_eq(&self.shape, &other.shape) || self.keys().eq(other.keys())
    }
}

/// A key of ordinary length is part of its field's one item; a longer one counts by its length.
fn key_bulk(key: &Text) -> Bulk {
    Bulk { size: key.length().saturating_sub(100) as u32, depth: 0 }
}
