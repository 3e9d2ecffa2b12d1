//! Content: kinds, their entries, and the worlds that filter and patch them.

use rustc_hash::FxHashMap;

use super::{CodeId, EntryId, KindId, OptionId, PatchId, Program, Symbol, Type, WorldId};
use crate::diagnostic::Span;
use crate::syntax::ast::BinaryOp;

/// A kind with everything that it inherits and every extension.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kind {
    pub name: String,
    pub doc: String,
    pub is_library: bool,
    /// This kind, the one that it is like, and so on.
    pub lineage: Vec<KindId>,
    /// `name` and `doc` come first.
    pub fields: Vec<Field>,
    pub field_index: FxHashMap<Symbol, usize>,
    pub rules: Vec<Rule>,
    /// Its entries and those of the kinds like it, in order of declaration.
    pub entries: Vec<EntryId>,
}

impl Kind {
    pub fn field(&self, name: Symbol) -> Option<&Field> {
        self.field_index.get(&name).map(|&index| &self.fields[index])
    }

    /// The kind at the head of the family whose entries share their names.
    pub fn root(&self) -> KindId {
        self.lineage.last().copied().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Field {
    pub name: Symbol,
    pub doc: String,
    pub span: Span,
    pub ty: Type,
    pub default: Option<CodeId>,
    /// Every entry must give it.
    pub required: bool,
    /// No entry may give it.
    pub derived: bool,
    /// A library added it after the kind was released, so it gives way to a script's own names.
    pub is_later: bool,
    /// A script has its own field of this name, which takes its place everywhere but in the library.
    pub is_displaced: bool,
}

/// A `require`, or else an `advise`.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub required: bool,
    pub condition: CodeId,
    pub message: Option<CodeId>,
}

/// `field: value`, or `field += value`, which wraps whatever the field was before.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub field: Symbol,
    /// The way to the one part of the field that it changes. Empty for the whole field.
    pub path: Vec<Part>,
    pub op: Option<BinaryOp>,
    pub value: CodeId,
}

impl Setting {
    /// Whether it gives the whole field a new value, without building on the old one.
    pub fn replaces(&self) -> bool {
        self.op.is_none() && self.path.is_empty()
    }
}

/// One step into a field. The code of an index may read the entry, as that of a value may.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    Field(Symbol, Span),
    Index(CodeId),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct EntryDef {
    pub kind: KindId,
    pub name: String,
    pub doc: String,
    /// The quoted name in its declaration.
    pub span: Span,
    /// Those copied by `like`, then its own. Later ones win.
    pub settings: Vec<Setting>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Patch {
    pub settings: Vec<Setting>,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct World {
    pub name: String,
    pub doc: String,
    pub span: Span,
    pub like: Option<WorldId>,
    /// Its own lines, which come after those of the world that it is like.
    pub lines: Vec<WorldLine>,
    /// The lines that name each entry.
    pub lines_naming: FxHashMap<EntryId, Vec<usize>>,
    /// The lines that name no entry.
    pub general_lines: Vec<usize>,
    pub sets: Vec<(OptionId, CodeId)>,
}

#[derive(Clone, Debug)]
pub(crate) struct WorldLine {
    pub action: Action,
    pub kind: KindId,
    pub condition: Option<CodeId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    Allow,
    Deny,
    Patch(PatchId),
}

/// Finds entries and worlds by name. Keys have been through [`lookup_key`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Catalog {
    /// For the kind at the head of each family.
    pub entries: FxHashMap<KindId, FxHashMap<String, EntryId>>,
    pub worlds: FxHashMap<String, WorldId>,
}

/// A name without its letter case and extra spaces, and with one kind of apostrophe.
pub(crate) fn lookup_key(name: &str) -> String {
    let words: Vec<&str> = name.split_whitespace().collect();
    words.join(" ").to_lowercase().replace('’', "'")
}

/// Whether two names have one [`lookup_key`].
pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    let initial = |name: &str| name.bytes().next().filter(u8::is_ascii_alphabetic).map(|c| c | 32);
    let start_apart = initial(a).zip(initial(b)).is_some_and(|(a, b)| a != b);
    a == b || !start_apart && lookup_key(a) == lookup_key(b)
}

impl Program {
    /// Whether `kind` is `other`, or is like it.
    pub fn is_a(&self, kind: KindId, other: KindId) -> bool {
        kind == other || self[kind].lineage.contains(&other)
    }

    /// The entry of this name in the family of `kind`, whichever of its kinds it has.
    pub fn find_relative(&self, kind: KindId, name: &str) -> Option<EntryId> {
        self.catalog.entries.get(&self[kind].root())?.get(&lookup_key(name)).copied()
    }

    pub fn find_entry(&self, kind: KindId, name: &str) -> Option<EntryId> {
        self.find_relative(kind, name).filter(|&entry| self.is_a(self[entry].kind, kind))
    }

    pub fn find_world(&self, name: &str) -> Option<WorldId> {
        self.catalog.worlds.get(&lookup_key(name)).copied()
    }

    /// A world and those that it is like, the most distant first.
    pub fn world_lineage(&self, world: Option<WorldId>) -> Vec<WorldId> {
        let mut lineage: Vec<_> = std::iter::successors(world, |&id| self[id].like).collect();
        lineage.reverse();
        lineage
    }
}
