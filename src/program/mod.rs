//! The resolved tree: scripts with every name turned into a slot or an id.
//!
//! A program holds no values, so threads can share one. It only grows, so an id stays good for as
//! long as the REPL runs.

mod builtin;
mod code;
mod content;
mod lookup;
mod original;
mod signature;
mod slots;
mod symbols;
mod walk;

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use builtin::*;
pub(crate) use code::*;
pub(crate) use content::*;
pub(crate) use original::{is_later_name, is_original_field};
pub(crate) use signature::{Binder, Signature};
pub(crate) use slots::Slots;
pub(crate) use symbols::{Symbol, Symbols};

use crate::diagnostic::{Sources, Span};
use crate::number::Number;

#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub sources: Sources,
    pub symbols: Symbols,
    pub codes: Vec<Arc<Code>>,
    pub globals: Vec<Arc<Global>>,
    /// Those of them that must be plain.
    pub plain_globals: Vec<GlobalId>,
    pub options: Vec<Arc<OptionDef>>,
    pub scales: Vec<Arc<Scale>>,
    pub formulas: Vec<Arc<FormulaWord>>,
    pub shapes: Vec<Arc<Vec<Symbol>>>,
    pub kinds: Vec<Arc<Kind>>,
    pub entries: Vec<Arc<EntryDef>>,
    pub patches: Vec<Arc<Patch>>,
    pub worlds: Vec<Arc<World>>,
    pub catalog: Arc<Catalog>,
    /// The world chosen on the command line.
    pub home_world: Option<WorldId>,
    /// Options set on the command line, which beat any world's.
    pub overrides: Vec<(OptionId, CodeId)>,
    /// Differs between programs that may give different answers, so that caches can tell.
    pub generation: u32,
    /// Its latest script is an input of a prompt, which may be one of very many.
    pub is_growing: bool,
}

/// Declares an id that indexes one table of the program. Ids are a word wide so that a value that
/// holds one travels in two registers.
macro_rules! ids {
    ($($id:ident => $table:ident: $item:ty,)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $id(pub usize);

        impl Index<$id> for Program {
            type Output = $item;

            #[inline(always)]
            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                Arc::make_mut(&mut self.$table[id.0])
            }
        }

        impl Item for $item {
            type Id = $id;

            fn add_to(self, program: &mut Program) -> $id {
                program.$table.push(Arc::new(self));
                $id(program.$table.len() - 1)
            }
        }
    )*};
}

/// Something that a program keeps a table of.
pub(crate) trait Item {
    type Id;
    fn add_to(self, program: &mut Program) -> Self::Id;
}

ids! {
    CodeId => codes: Code,
    GlobalId => globals: Global,
    OptionId => options: OptionDef,
    ScaleId => scales: Scale,
    FormulaId => formulas: FormulaWord,
    ShapeId => shapes: Vec<Symbol>,
    KindId => kinds: Kind,
    EntryId => entries: EntryDef,
    PatchId => patches: Patch,
    WorldId => worlds: World,
}

impl Index<Symbol> for Program {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        self.symbols.text(symbol)
    }
}

impl Program {
    pub fn add<T: Item>(&mut self, item: T) -> T::Id {
        item.add_to(self)
    }

    pub fn member_name(&self, member: Member) -> &str {
        self[member.scale()].members.get(member.index()).map_or("?", String::as_str)
    }
}

/// A top-level `let` that other code reads, or a letter. It is computed once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Global {
    pub name: String,
    pub span: Span,
    pub value: GlobalValue,
    /// It stands in a used file or is a letter, so it may neither roll nor print.
    pub must_be_plain: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum GlobalValue {
    Code(CodeId),
    /// One name of `let [a, b] = …`: an item, from 0, of the list that another global holds.
    Part(GlobalId, usize),
    /// Left by an earlier input of the REPL.
    #[default]
    Kept,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct OptionDef {
    pub name: String,
    pub span: Span,
    pub default: CodeId,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Scale {
    pub name: String,
    pub members: Vec<String>,
}

/// A member of a scale. Members of one scale order by rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Member(u64);

impl Member {
    pub fn new(scale: ScaleId, index: usize) -> Member {
        Member((scale.0 as u64) << 32 | index as u64)
    }

    pub fn scale(self) -> ScaleId {
        ScaleId((self.0 >> 32) as usize)
    }

    /// Its place in the scale, from 0.
    pub fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

/// A letter alone, or letters and a divisor such as `KIDS5`.
#[derive(Clone, Debug)]
pub(crate) struct FormulaWord {
    pub text: String,
    pub letters: Vec<GlobalId>,
    pub divisor: Option<Number>,
}
