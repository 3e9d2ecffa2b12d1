//! Field names and literal texts, numbered so that they compare in one step.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Symbol(pub u32);

impl Symbol {
    pub const NAME: Symbol = Symbol(0);
    pub const DOC: Symbol = Symbol(1);
}

#[derive(Clone, Debug)]
pub(crate) struct Symbols(IndexSet<Arc<str>, FxBuildHasher>);

impl Default for Symbols {
    fn default() -> Symbols {
        Symbols(["name", "doc"].into_iter().map(Arc::from).collect())
    }
}

impl Symbols {
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| Symbol(self.0.insert_full(text.into()).0 as u32))
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.0.get_index_of(text).map(|index| Symbol(index as u32))
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.0[symbol.0 as usize]
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}
