//! Records: ordered fields, whose keys are shared by all records of one shape.

use std::cell::Cell;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Bulk, Text, Value};
use crate::diagnostic::Fallible;
use crate::program::Symbol;

/// Up to this many keys, looking for the very same text beats hashing.
const SCANNED_KEYS: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Shape {
    keys: IndexSet<Text, FxBuildHasher>,
    /// Where each field name was last found, by the low bits of its symbol. Only ever a guess.
    guesses: [Cell<u8>; 32],
}

impl Shape {
    /// The keys must all differ.
    pub fn new(keys: impl IntoIterator<Item = Text>) -> Shape {
        Shape { keys: keys.into_iter().collect(), guesses: Default::default() }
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
}

impl Record {
    /// Takes one value for each key of the shape.
    pub fn new(shape: Rc<Shape>, values: Vec<Value>) -> Fallible<Record> {
        Ok(Record { bulk: Bulk::of(&values).checked()?, shape, values })
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn bulk(&self) -> Bulk {
        self.bulk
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
        self.bulk.replace(&mut self.values[position], value)
    }

    /// The field at a position, if it is a whole number. Changing it leaves the bulk as it is.
    #[inline(always)]
    pub fn whole_number_mut(&mut self, position: usize) -> Option<&mut i64> {
        if let Value::Int(n) = self.values.get_mut(position)? { Some(n) } else { None }
    }

    /// Sets a field, adding it at the end if it is new.
    pub fn insert(&mut self, key: Text, value: Value) -> Fallible<()> {
        if let Some(position) = self.position(&key) {
            return self.replace(position, value).map(drop);
        }
        self.bulk = self.bulk.plus(value.bulk()).plus(key_bulk(&key)).checked()?;
        Rc::make_mut(&mut self.shape).keys.insert(key);
        self.values.push(value);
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
