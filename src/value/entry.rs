//! Entries: an origin that all copies share, and the fields that one copy has pinned.
//!
//! A computed field is remembered with the set of fields that it read. If none of those is pinned,
//! the value goes to the origin and serves every copy; otherwise it stays with this copy, and
//! survives each `with` that leaves its inputs alone.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};
use std::num::NonZeroU64;
use std::rc::Rc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::memo::{FieldSet, Known, Memo};
use super::{Bulk, Text, Value};
use crate::diagnostic::Fallible;
use crate::program::{EntryId, Kind, KindId, PatchId, Program, Symbol, is_same_name};

/// Stands for a program and a world. What was remembered under another stamp is forgotten.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Stamp(pub u64);

/// A listed entry with a world's patches, or the bare kind for one made by `new`.
#[derive(Debug)]
pub(crate) struct Origin {
    pub kind: KindId,
    pub listed: Option<EntryId>,
    pub patches: Vec<PatchId>,
    shared: RefCell<(Stamp, Vec<Option<Known>>)>,
}

impl Origin {
    pub fn new(kind: KindId, listed: Option<EntryId>, patches: Vec<PatchId>) -> Rc<Origin> {
        Rc::new(Origin { kind, listed, patches, shared: RefCell::default() })
    }

    /// Drops all remembered fields, which frees entries that refer to each other.
    pub fn forget(&self) {
        self.shared.take();
    }
}

/// What one copy has worked out under a stamp.
#[derive(Clone, Debug, Default)]
struct Worked {
    stamp: Stamp,
    /// The fields in which it differs from its origin.
    pinned: FieldSet,
    memo: Memo,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub origin: Rc<Origin>,
    pub name: Text,
    /// Sorted by symbol.
    pins: Vec<(Symbol, Value)>,
    bulk: Bulk,
    /// A hash of the pins, once it has been asked for.
    pins_hash: Cell<Option<NonZeroU64>>,
    /// Shared with the entries that have been found identical to it, or else 0.
    likeness: Cell<u64>,
    worked: RefCell<Worked>,
    /// The fields read since the field now being computed began.
    reads: Cell<FieldSet>,
}

impl Entry {
    pub fn new(origin: Rc<Origin>, name: Text) -> Entry {
        let (pins, bulk, pins_hash, likeness, worked, reads) = Default::default();
        Entry { origin, name, pins, bulk, pins_hash, likeness, worked, reads }
    }

    #[inline(always)]
    pub fn kind(&self) -> KindId {
        self.origin.kind
    }

    /// The listed entry that this is, unless `with` has changed it.
    pub fn as_listed(&self) -> Option<EntryId> {
        self.origin.listed.filter(|_| self.pins.is_empty())
    }

    /// Whether it has this name, whatever the capitals and spacing. That counts as reading `name`,
    /// which is the first field of every kind.
    pub fn is_called(&self, name: &str) -> bool {
        self.note_reads(FieldSet::one(0));
        is_same_name(&self.name, name)
    }

    pub fn bulk(&self) -> Bulk {
        self.bulk
    }

    pub fn pins(&self) -> &[(Symbol, Value)] {
        &self.pins
    }

    /// The exact solver hashes the same entry in many states, so this is kept.
    pub(super) fn pins_hash(&self) -> NonZeroU64 {
        self.pins_hash.get().unwrap_or_else(|| {
            let mut hasher = rustc_hash::FxHasher::default();
            for (field, value) in &self.pins {
                field.hash(&mut hasher);
                value.hash_exactly(&mut hasher);
            }
            let hash = NonZeroU64::MIN | hasher.finish();
            self.pins_hash.set(Some(hash));
            hash
        })
    }

    /// The same two are compared again and again as parts of keys, so a match is kept.
    pub(super) fn is_identical(&self, other: &Entry) -> bool {
        static NEXT_LIKENESS: AtomicU64 = AtomicU64::new(1);
        let both = [self, other].map(|entry| entry.likeness.get());
        if both[0] != 0 && both[0] == both[1] {
            return true;
        }
        let (x, y) = (&self.origin, &other.origin);
        let mut pins = self.pins.iter().zip(&other.pins);
        let is_same = (Rc::ptr_eq(x, y)
            || (x.kind, x.listed, &x.patches) == (y.kind, y.listed, &y.patches))
            && self.pins.len() == other.pins.len()
            && pins.all(|(a, b)| a.0 == b.0 && a.1.is_identical(&b.1));
        if is_same {
            let oldest = both.into_iter().filter(|&likeness| likeness != 0).min();
            let likeness = oldest.unwrap_or_else(|| NEXT_LIKENESS.fetch_add(1, Relaxed));
            [self, other].into_iter().for_each(|entry| entry.likeness.set(likeness));
        }
        is_same
    }

    #[inline]
    pub fn pinned(&self, field: Symbol) -> Option<&Value> {
        self.pins.iter().find(|pin| pin.0 == field).map(|pin| &pin.1)
    }

    /// The entry to pin a field in: itself if nothing else holds it, or else a copy.
    #[inline]
    pub fn to_change(entry: &mut Rc<Entry>, index: usize) -> &mut Entry {
        if Rc::strong_count(entry) > 1 {
            let mut worked = entry.worked.borrow_mut();
            let memo = worked.memo.copy_without(index);
            let copy = Entry {
                origin: entry.origin.clone(),
                name: entry.name.clone(),
                pins: entry.pins.clone(),
                bulk: entry.bulk,
                pins_hash: Cell::default(),
                likeness: Cell::default(),
                worked: RefCell::new(Worked { memo, ..*worked }),
                reads: Cell::default(),
            };
            drop(worked);
            *entry = Rc::new(copy);
        }
        Rc::make_mut(entry)
    }

    /// Fixes a field's value, and forgets whatever was computed from that field.
    pub fn pin(&mut self, index: usize, field: Symbol, value: Value) -> Fallible<()> {
        if let (Symbol::NAME, Value::Text(name)) = (field, &value) {
            self.name = name.clone();
        }
        self.pins_hash.set(None);
        self.likeness.set(0);
        let is_restored = self.is_restored(index, &value);
        match self.pins.binary_search_by_key(&field, |pin| pin.0) {
            Ok(at) => self.bulk.replace(&mut self.pins[at].1, value)?.discard(),
            Err(at) => {
                self.bulk = self.bulk.plus(value.bulk()).checked()?;
                self.pins.insert(at, (field, value));
            }
        }
        let worked = self.worked.get_mut();
        worked.pinned = match is_restored {
            true => worked.pinned.without(index).and(FieldSet::PINS),
            false => worked.pinned.and(FieldSet::one(index)),
        };
        worked.memo.forget(index);
        Ok(())
    }

    /// Whether a pinned field goes back to the constant that the origin has, so that what the origin
    /// has computed from it serves again.
    #[inline]
    fn is_restored(&self, index: usize, value: &Value) -> bool {
        let (worked, shared) = (self.worked.borrow(), self.origin.shared.borrow());
        matches!(shared.1.get(index), Some(Some(known)) if known.value.is_identical(value)
            && known.inputs.without(index).is_empty()
            && shared.0 == worked.stamp
            && shared.1.len() <= FieldSet::DISTINCT)
    }

    /// A field's value if it is at hand. With `counts`, that counts as reading it.
    #[inline(always)]
    pub fn recall(
        &self,
        index: usize,
        program: &Program,
        stamp: Stamp,
        counts: bool,
    ) -> Option<Value> {
        let (worked, shared) = (self.worked.borrow(), self.origin.shared.borrow());
        if let Some(Some(known)) = shared.1.get(index)
            && shared.0 == stamp
            && worked.stamp == stamp
            && !known.inputs.meets(worked.pinned)
        {
            if counts {
                self.note_reads(known.inputs);
            }
            return Some(known.value.copy());
        }
        drop((worked, shared));
        self.recall_own(index, program, stamp)
    }

    /// The same for a field that this copy has pinned, or computed from one that it has.
    #[inline(never)]
    fn recall_own(&self, index: usize, program: &Program, stamp: Stamp) -> Option<Value> {
        if self.worked.borrow().stamp != stamp {
            self.restamp(&program[self.kind()], stamp);
            return self.recall(index, program, stamp, true);
        }
        let worked = self.worked.borrow();
        if worked.pinned.has(index) {
            let field = &program[self.kind()].fields[index];
            if let Some(value) = self.pinned(field.name).filter(|_| !field.ty.has_references()) {
                self.note_reads(FieldSet::one(index));
                return Some(value.copy());
            }
        }
        let (value, inputs) = worked.memo.get(index)?;
        self.note_reads(inputs);
        Some(value)
    }

    #[inline]
    fn restamp(&self, kind: &Kind, stamp: Stamp) {
        if self.worked.borrow().stamp != stamp {
            let indexes = self.pins.iter().filter_map(|pin| kind.field_index.get(&pin.0));
            let pinned = indexes.fold(FieldSet::default(), |set, &at| set.and(FieldSet::one(at)));
            self.worked.replace(Worked { stamp, pinned, memo: Memo::default() });
        }
    }

    pub fn remember(
        &self,
        index: usize,
        kind: &Kind,
        stamp: Stamp,
        value: Value,
        inputs: FieldSet,
    ) {
        self.restamp(kind, stamp);
        let known = Known { value, inputs };
        let mut worked = self.worked.borrow_mut();
        if inputs.meets(worked.pinned) {
            return worked.memo.add(index, known);
        }
        let mut shared = self.origin.shared.borrow_mut();
        if shared.0 != stamp {
            *shared = (stamp, vec![None; kind.fields.len()]);
        }
        shared.1[index] = Some(known);
    }

    #[inline]
    pub fn note_reads(&self, fields: FieldSet) {
        self.reads.set(self.reads.get().and(fields));
    }

    /// Starts a new count of the fields read, and gives the count so far.
    pub fn swap_reads(&self, fields: FieldSet) -> FieldSet {
        self.reads.replace(fields)
    }
}
