//! Field names and literal texts, numbered so that they compare in one step.

use std::sync::Arc;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Symbol(pub u32);

impl Symbol {
    pub const NAME: Symbol = Symbol(0);
    pub const DOC: Symbol = Symbol(1);
}

#[derive(Clone, Debug)]
pub(crate) struct Symbols {
    texts: Vec<Arc<str>>,
    by_text: FxHashMap<Arc<str>, Symbol>,
    twins: FxHashMap<Symbol, Symbol>,
}

impl Default for Symbols {
    fn default() -> Symbols {
        let (texts, by_text, twins) = Default::default();
        let mut symbols = Symbols { texts, by_text, twins };
        symbols.intern("name");
        symbols.intern("doc");
        symbols
    }
}

impl Symbols {
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| {
            let symbol = self.push(text);
            self.by_text.insert(self.texts[symbol.0 as usize].clone(), symbol);
            symbol
        })
    }

    fn push(&mut self, text: &str) -> Symbol {
        self.texts.push(text.into());
        Symbol(self.texts.len() as u32 - 1)
    }

    /// A second symbol for a text. A user's `extend` field has one, so that it can stand beside a
    /// library's field of the same name.
    pub fn intern_twin(&mut self, text: &str) -> Symbol {
        let plain = self.intern(text);
        self.twin(plain).unwrap_or_else(|| {
            let twin = self.push(text);
            self.twins.extend([(plain, twin), (twin, plain)]);
            twin
        })
    }

    /// The other symbol with the same text, if there is one.
    pub fn twin(&self, symbol: Symbol) -> Option<Symbol> {
        self.twins.get(&symbol).copied()
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.by_text.get(text).copied()
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.0 as usize]
    }

    pub fn count(&self) -> usize {
        self.texts.len()
    }
}
