//! What a machine keeps only to be quick. Forgetting any of it would change no result.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Machine;
use super::answers::Answers;
use super::by_id::{ById, places};
use super::replays::Replays;
use crate::number::Number;
use crate::program::{Program, Symbol};
use crate::value::{Shape, Text};

pub(super) struct Caches {
    pub texts: ById<Text>,
    pub shapes: ById<Rc<Shape>>,
    /// For each field name with a place, the kind in which it was last read, and its index there.
    pub field_places: Vec<Cell<Option<(u32, u32)>>>,
    pub answers: Answers,
    pub replays: Replays,
    /// How many machines work side by side, each with caches of its own.
    sharers: usize,
    /// For each long weighted table, by the address of its weights: their running totals.
    pub running_weights: FxHashMap<*const Number, Vec<f64>>,
}

impl Caches {
    pub fn new(program: &Program) -> Caches {
        let symbols = places(program, program.symbols.count());
        Caches {
            texts: ById::new(symbols),
            shapes: ById::new(places(program, program.shapes.len())),
            field_places: vec![Cell::new(None); symbols],
            answers: Answers::default(),
            replays: Replays::default(),
            sharers: 1,
            running_weights: FxHashMap::default(),
        }
    }

    /// This machine's share of some room. However many there are, together they take twice that.
    pub fn share_of(&self, room: usize) -> usize {
        room / self.sharers.div_ceil(2).max(1)
    }
}

impl Machine<'_> {
    /// Makes this one of so many machines that work side by side.
    pub fn share_memory(&mut self, machines: usize) {
        self.caches.sharers = machines;
    }

    /// The text of a symbol. All uses share one allocation, so they compare at once.
    #[inline]
    pub fn text_of(&mut self, symbol: Symbol) -> &Text {
        let program = self.program;
        self.caches.texts.get_or_make(symbol.0 as usize, || program[symbol].into())
    }

    /// A short text, in the allocation that literals use if the program has one like it.
    pub fn shared_text(&mut self, text: &str) -> Text {
        match self.program.symbols.find(text) {
            Some(symbol) => self.text_of(symbol).clone(),
            None => text.into(),
        }
    }
}
