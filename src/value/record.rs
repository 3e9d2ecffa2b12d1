//! Records: ordered fields, whose keys are shared by all records of one shape.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Bulk, Text, Value};
use crate::diagnostic::Fallible;

/// Up to this many keys, looking for the very same text beats hashing.
const SCANNED_KEYS: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Shape(IndexSet<Text, FxBuildHasher>);

impl Shape {
    /// The keys must all differ.
    pub fn new(keys: impl IntoIterator<Item = Text>) -> Shape {
        Shape(keys.into_iter().collect())
    }

    #[inline]
    fn position(&self, key: &Text) -> Option<usize> {
        let same = self.0.iter().take(SCANNED_KEYS).position(|own| own.is(key));
        same.or_else(|| self.position_by_content(key))
    }

    #[inline(never)]
    fn position_by_content(&self, key: &Text) -> Option<usize> {
        self.0.get_index_of(key)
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
        self.shape.0.iter()
    }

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

    #[inline]
    pub fn get(&self, key: &Text) -> Option<&Value> {
        self.values.get(self.position(key)?)
    }

    /// Puts a value at a position that exists, and gives the old one back.
    #[inline]
    pub fn replace(&mut self, position: usize, value: Value) -> Fallible<Value> {
        self.bulk.replace(&mut self.values[position], value)
    }

    /// Sets a field, adding it at the end if it is new.
    pub fn insert(&mut self, key: Text, value: Value) -> Fallible<()> {
        if let Some(position) = self.position(&key) {
            return self.replace(position, value).map(drop);
        }
        self.bulk = self.bulk.plus(value.bulk()).plus(key_bulk(&key)).checked()?;
        Rc::make_mut(&mut self.shape).0.insert(key);
        self.values.push(value);
        Ok(())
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
