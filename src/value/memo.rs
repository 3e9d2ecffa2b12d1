//! What is remembered of an entry's computed fields, each with the set of fields that it read.

use std::cell::RefCell;
use std::rc::Rc;

use super::Value;

/// Fields by their index in the kind. Past 255 they share bits, which only costs recomputing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FieldSet([u64; 4]);

impl FieldSet {
    /// How many fields have a bit of their own.
    pub const DISTINCT: usize = 255;
    pub const ALL: FieldSet = FieldSet([u64::MAX; 4]);
    /// The last bit stands for which fields are pinned, whatever their values.
    pub(super) const PINS: FieldSet = FieldSet([0, 0, 0, 1 << 63]);

    #[inline(always)]
    pub fn one(index: usize) -> FieldSet {
        let word = |at| if index / 64 % 4 == at { 1 << (index % 64) } else { 0 };
        FieldSet([word(0), word(1), word(2), word(3)])
    }

    #[inline(always)]
    pub fn and(self, other: FieldSet) -> FieldSet {
        let (a, b) = (self.0, other.0);
        FieldSet([a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]])
    }

    pub fn without(self, index: usize) -> FieldSet {
        let (a, b) = (self.0, FieldSet::one(index).0);
        FieldSet([a[0] & !b[0], a[1] & !b[1], a[2] & !b[2], a[3] & !b[3]])
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == [0; 4]
    }

    #[inline(always)]
    pub(super) fn has(&self, index: usize) -> bool {
        self.0[index / 64 % 4] >> (index % 64) & 1 == 1
    }

    #[inline(always)]
    pub(super) fn meets(self, other: FieldSet) -> bool {
        let (a, b) = (self.0, other.0);
        a[0] & b[0] | a[1] & b[1] | a[2] & b[2] | a[3] & b[3] != 0
    }
}

#[derive(Clone, Debug)]
pub(super) struct Known {
    pub value: Value,
    /// The field itself and all that it read.
    pub inputs: FieldSet,
}

#[derive(Clone, Debug)]
struct Own {
    index: u32,
    /// It may go on a [`Shelf`].
    can_be_shared: bool,
    known: Known,
}

/// What was computed for one copy of an entry, and serves the copies that are made from that.
#[derive(Debug, Default)]
struct Shelf {
    /// For each field, its place in `known`, counted from 1.
    places: Vec<u32>,
    known: Vec<Known>,
}

impl Shelf {
    #[inline]
    fn get(&self, index: usize) -> Option<&Known> {
        self.known.get((*self.places.get(index)? as usize).wrapping_sub(1))
    }

    fn put(&mut self, index: usize, known: Known) {
        if self.places.len() <= index {
            self.places.resize(index + 1, 0);
        }
        self.known.push(known);
        self.places[index] = self.known.len() as u32;
    }
}

/// The fields that one copy of an entry has computed from those that it has pinned.
///
/// A fighter is copied at every blow, which leaves most of its sheet alone. So once a copy would
/// take many fields along, they go on a shelf that the copies share.
#[derive(Clone, Debug, Default)]
pub(super) struct Memo {
    own: Vec<Own>,
    shelf: Option<Rc<RefCell<Shelf>>>,
    /// The fields that have been pinned since the shelf was made.
    changed: FieldSet,
}

impl Memo {
    const MOST_COPIED: usize = 6;
    const LARGEST_SHARED: usize = 2000;

    #[inline]
    pub fn get(&self, index: usize) -> Option<(Value, FieldSet)> {
        let copy = |known: &Known| (known.value.copy(), known.inputs);
        if let Some(shelf) = &self.shelf
            && let Some(known) = shelf.borrow().get(index)
            && !known.inputs.meets(self.changed)
        {
            return Some(copy(known));
        }
        self.own.iter().find(|own| own.index as usize == index).map(|own| copy(&own.known))
    }

    pub fn add(&mut self, index: usize, known: Known) {
        // A changed entry may have a shelf itself, and shelves that held each other would never be freed.
        let mut can_be_shared = known.value.bulk().size() <= Self::LARGEST_SHARED;
        if can_be_shared && !known.value.is_plain() {
            known.value.each_inside(&mut |part| {
                can_be_shared &= !matches!(part, Value::Entry(entry) if !entry.pins().is_empty());
            });
        }
        match &self.shelf {
            Some(shelf) if can_be_shared && !known.inputs.meets(self.changed) => {
                shelf.borrow_mut().put(index, known);
            }
            _ => self.own.push(Own { index: index as u32, can_be_shared, known }),
        }
    }

    /// Forgets whatever was computed from a field.
    pub fn forget(&mut self, index: usize) {
        self.changed = self.changed.and(FieldSet::one(index));
        self.own.retain(|own| !own.known.inputs.has(index));
    }

    /// The memo for a copy in which a field is about to change.
    pub fn copy_without(&mut self, index: usize) -> Memo {
        let stays = |own: &&Own| !own.known.inputs.has(index);
        if self.own.iter().filter(stays).filter(|own| own.can_be_shared).count() > Self::MOST_COPIED
        {
            self.shelve();
        }
        let own = self.own.iter().filter(stays).cloned().collect();
        Memo { own, shelf: self.shelf.clone(), changed: self.changed }
    }

    #[cold]
    fn shelve(&mut self) {
        let mut shelf = Shelf::default();
        if let Some(old) = self.shelf.as_deref().map(RefCell::borrow) {
            for index in (0..old.places.len()).rev() {
                if let Some(known) = old.get(index).filter(|it| !it.inputs.meets(self.changed)) {
                    shelf.put(index, known.clone());
                }
            }
        }
        for own in self.own.extract_if(.., |own| own.can_be_shared) {
            shelf.put(own.index as usize, own.known);
        }
        (self.shelf, self.changed) = (Some(Rc::new(RefCell::new(shelf))), FieldSet::default());
    }
}
