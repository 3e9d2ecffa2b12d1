//! What a machine caches for each symbol or shape of its program.
//!
//! Each input of a prompt gets a new machine, which must not cost more for coming late. So while a
//! program is growing, only its early ids have places made for them beforehand.

use rustc_hash::FxHashMap;

use crate::program::Program;

/// More symbols or shapes than the libraries and a usual evening have.
const MOST_PLACES: usize = 4096;

/// How many of a program's `count` symbols or shapes get a place beforehand.
pub(super) fn places(program: &Program, count: usize) -> usize {
    if program.is_growing { count.min(MOST_PLACES) } else { count }
}

/// Something that is made for an id when it is first needed.
pub(super) struct ById<T> {
    early: Vec<Option<T>>,
    late: FxHashMap<usize, T>,
}

impl<T: Clone> ById<T> {
    pub fn new(places: usize) -> ById<T> {
        ById { early: vec![None; places], late: FxHashMap::default() }
    }

    #[inline(always)]
    pub fn get(&self, id: usize) -> Option<&T> {
        match self.early.get(id) {
            Some(slot) => slot.as_ref(),
            None => self.get_late(id),
        }
    }

    #[cold]
    fn get_late(&self, id: usize) -> Option<&T> {
        self.late.get(&id)
    }

    #[inline(always)]
    pub fn get_or_make(&mut self, id: usize, make: impl FnOnce() -> T) -> &T {
        #[cold]
        fn late<T>(late: &mut FxHashMap<usize, T>, id: usize, make: impl FnOnce() -> T) -> &T {
            late.entry(id).or_insert_with(make)
        }
        match self.early.get_mut(id) {
            Some(slot) => slot.get_or_insert_with(make),
            None => late(&mut self.late, id, make),
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.early.iter().flatten().chain(self.late.values())
    }
}
