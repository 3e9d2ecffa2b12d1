//! Entries: an origin that all copies share, and the fields that one copy has pinned.
//!
//! A computed field is remembered with the set of fields that it read. If none of those is pinned,
//! the value goes to the origin and serves every copy; otherwise it stays with this copy, and
//! survives each `with` that leaves its inputs alone.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};
use std::num::NonZeroU64;
use std::rc::Rc;

use super::{Bulk, Text, Value};
use crate::diagnostic::Fallible;
use crate::program::{EntryId, Kind, KindId, PatchId, Program, Symbol, is_same_name};

/// Fields by their index in the kind. Past 256 they share bits, which only costs recomputing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FieldSet([u64; 4]);

impl FieldSet {
    const DISTINCT: usize = 256;
    pub const ALL: FieldSet = FieldSet([u64::MAX; 4]);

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

    fn without(self, index: usize) -> FieldSet {
        let (a, b) = (self.0, FieldSet::one(index).0);
        FieldSet([a[0] & !b[0], a[1] & !b[1], a[2] & !b[2], a[3] & !b[3]])
    }

    fn is_empty(self) -> bool {
        self.0 == [0; 4]
    }

    #[inline(always)]
    fn has(&self, index: usize) -> bool {
        self.0[index / 64 % 4] >> (index % 64) & 1 == 1
    }

    #[inline(always)]
    fn meets(self, other: FieldSet) -> bool {
        let (a, b) = (self.0, other.0);
        a[0] & b[0] | a[1] & b[1] | a[2] & b[2] | a[3] & b[3] != 0
    }
}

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

#[derive(Clone, Debug)]
struct Known {
    value: Value,
    /// The field itself and all that it read.
    inputs: FieldSet,
}

#[derive(Clone, Debug, Default)]
struct Memo {
    stamp: Stamp,
    pinned: FieldSet,
    known: Vec<(usize, Known)>,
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
    memo: RefCell<Memo>,
    /// The fields read since the field now being computed began.
    reads: Cell<FieldSet>,
}

impl Entry {
    pub fn new(origin: Rc<Origin>, name: Text) -> Entry {
        let (pins, bulk, pins_hash, memo, reads) = Default::default();
        Entry { origin, name, pins, bulk, pins_hash, memo, reads }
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

    #[inline]
    pub fn pinned(&self, field: Symbol) -> Option<&Value> {
        self.pins.iter().find(|pin| pin.0 == field).map(|pin| &pin.1)
    }

    /// Fixes a field's value, and forgets whatever was computed from that field.
    pub fn pin(&mut self, index: usize, field: Symbol, value: Value) -> Fallible<()> {
        if let (Symbol::NAME, Value::Text(name)) = (field, &value) {
            self.name = name.clone();
        }
        self.pins_hash.set(None);
        let is_restored = self.is_restored(index, &value);
        match self.pins.binary_search_by_key(&field, |pin| pin.0) {
            Ok(at) => self.bulk.replace(&mut self.pins[at].1, value)?.discard(),
            Err(at) => {
                self.bulk = self.bulk.plus(value.bulk()).checked()?;
                self.pins.insert(at, (field, value));
            }
        }
        let memo = self.memo.get_mut();
        memo.pinned = match is_restored {
            true => memo.pinned.without(index),
            false => memo.pinned.and(FieldSet::one(index)),
        };
        memo.known.retain(|(_, known)| !known.inputs.has(index));
        Ok(())
    }

    /// Whether a pinned field goes back to the constant that the origin has, so that what the origin
    /// has computed from it serves again. Some other field must stay pinned, or else a value that
    /// depends on the whole copy would pass for the origin's.
    #[inline]
    fn is_restored(&self, index: usize, value: &Value) -> bool {
        let (memo, shared) = (self.memo.borrow(), self.origin.shared.borrow());
        matches!(shared.1.get(index), Some(Some(known)) if known.value.is_identical(value)
            && known.inputs.without(index).is_empty()
            && !memo.pinned.without(index).is_empty()
            && shared.0 == memo.stamp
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
        let (memo, shared) = (self.memo.borrow(), self.origin.shared.borrow());
        if let Some(Some(known)) = shared.1.get(index)
            && shared.0 == stamp
            && memo.stamp == stamp
            && !known.inputs.meets(memo.pinned)
        {
            if counts {
                self.note_reads(known.inputs);
            }
            return Some(known.value.copy());
        }
        drop((memo, shared));
        self.recall_own(index, program, stamp)
    }

    /// The same for a field that this copy has pinned, or computed from one that it has.
    #[inline(never)]
    fn recall_own(&self, index: usize, program: &Program, stamp: Stamp) -> Option<Value> {
        if self.memo.borrow().stamp != stamp {
            self.restamp(&program[self.kind()], stamp);
            return self.recall(index, program, stamp, true);
        }
        let memo = self.memo.borrow();
        if memo.pinned.has(index) {
            let field = &program[self.kind()].fields[index];
            if let Some(value) = self.pinned(field.name).filter(|_| !field.ty.has_references()) {
                self.note_reads(FieldSet::one(index));
                return Some(value.copy());
            }
        }
        let (_, known) = memo.known.iter().find(|(at, _)| *at == index)?;
        self.note_reads(known.inputs);
        Some(known.value.copy())
    }

    #[inline]
    fn restamp(&self, kind: &Kind, stamp: Stamp) {
        if self.memo.borrow().stamp != stamp {
            let indexes = self.pins.iter().filter_map(|pin| kind.field_index.get(&pin.0));
            let pinned = indexes.fold(FieldSet::default(), |set, &at| set.and(FieldSet::one(at)));
            self.memo.replace(Memo { stamp, pinned, known: Vec::new() });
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
        let mut memo = self.memo.borrow_mut();
        if inputs.meets(memo.pinned) {
            return memo.known.push((index, known));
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
