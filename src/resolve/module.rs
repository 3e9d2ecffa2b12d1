//! A file's names, and how they are looked up.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Loader;
use crate::diagnostic::Span;
use crate::program::{
    Builtin, CodeId, GlobalId, KindId, Member, OptionId, ScaleId, Symbol, Type, WorldId,
    is_later_name,
};
use crate::syntax::ast::Stmt;

pub(super) type ModuleId = usize;
pub(super) type DeclId = usize;

#[derive(Clone, Debug)]
pub(super) struct Module {
    /// Where its `use` lines start from: a folder of the user's, or one inside `stdlib`.
    pub folder: PathBuf,
    pub name: String,
    pub is_library: bool,
    pub names: FxHashMap<String, Binding>,
    /// Top-level `let`s hide `names`, but a call may look past one.
    pub lets: FxHashMap<String, TopLet>,
    /// The `let`s that earlier inputs of the REPL left.
    pub kept: FxHashMap<String, TopLet>,
    /// The modules whose names it sees, best first, beginning with itself.
    pub search: Vec<ModuleId>,
    /// Every module that it uses, directly or not, with or without `as`.
    pub reach: FxHashSet<ModuleId>,
    /// The fields that a user's `extend` or `like` kind adds, here or in a file that it uses.
    pub extended: FxHashMap<String, Symbol>,
    pub decls: Vec<DeclId>,
    /// So many of them, from the first, are wanted already, and are neither `let`s nor tests.
    pub settled: usize,
    /// A `use` failed, so unknown names are to be expected.
    pub is_incomplete: bool,
}

impl Module {
    pub fn new(id: ModuleId, folder: PathBuf, is_library: bool) -> Module {
        Module {
            folder,
            name: String::new(),
            is_library,
            names: FxHashMap::default(),
            lets: FxHashMap::default(),
            kept: FxHashMap::default(),
            search: vec![id],
            reach: FxHashSet::default(),
            extended: FxHashMap::default(),
            decls: Vec::new(),
            settled: 0,
            is_incomplete: false,
        }
    }

    pub fn unsettled(&self) -> &[DeclId] {
        self.decls.get(self.settled..).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Binding {
    Decl(DeclId),
    Member(Member, DeclId, Span),
    Alias(ModuleId, Span),
    /// Its statement has a syntax error.
    Broken,
}

#[derive(Clone, Debug)]
pub(super) struct TopLet {
    pub global: GlobalId,
    /// `None` once its value is kept by the REPL.
    pub decl: Option<DeclId>,
    pub span: Span,
    pub ty: Type,
    /// Where it, or a name that it reads, is assigned again.
    pub assigned: Option<Span>,
    /// False where its value is plainly a number, a text or the like.
    pub may_be_callable: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Decl {
    pub module: ModuleId,
    pub span: Span,
    /// A library's is parsed when it is first needed.
    pub syntax: Option<Arc<Stmt>>,
    pub target: Target,
    pub is_wanted: bool,
    /// The prompt has replaced it, or has declared it afresh. Its module may list it still.
    pub is_retired: bool,
}

/// What a declaration becomes in the program.
#[derive(Clone, Copy, Debug)]
pub(super) enum Target {
    /// A function or a table. It gets its code when it is first wanted.
    Function(Option<CodeId>),
    /// The global that holds its value, or the list of its values if it has several names.
    Let(GlobalId),
    Letter(GlobalId),
    Option(OptionId),
    Scale(ScaleId),
    Kind(KindId),
    Extend,
    Entry,
    World(WorldId),
    Test(CodeId),
}

/// One thing that a name may mean at the top level.
#[derive(Clone, Debug)]
pub(super) enum Meaning {
    Let(TopLet),
    Bound(Binding),
}

/// Which of its own module's `let`s a piece of code sees.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lets {
    /// A declaration sees them all.
    All,
    /// The value of a `let` sees those above it.
    Before(DeclId),
    /// Statements meet them one by one, as locals.
    None,
}

impl Loader {
    /// All that a name may mean inside a module, best first. Private names stay in their file. In
    /// a user's file, the names that libraries have gained since their release come last.
    pub(super) fn meanings<'a>(
        &'a self,
        module: ModuleId,
        name: &'a str,
        lets: Lets,
    ) -> impl Iterator<Item = Meaning> + 'a {
        let later =
            (!self.modules[module].is_library).then(|| self.meanings_in(module, name, lets, true));
        self.meanings_in(module, name, lets, false).chain(later.into_iter().flatten())
    }

    /// Whether a user's file could have meant something by a name before any library gained it.
    pub(super) fn has_prior_meaning(&self, module: ModuleId, name: &str) -> bool {
        !self.modules[module].is_library
            && (self.meanings_in(module, name, Lets::All, false).next().is_some()
                || Builtin::named(name).is_some())
    }

    /// Either the meanings that give way to all others, or all the others.
    fn meanings_in<'a>(
        &'a self,
        module: ModuleId,
        name: &'a str,
        lets: Lets,
        giving_way: bool,
    ) -> impl Iterator<Item = Meaning> + 'a {
        let own = &self.modules[module];
        let count = if name.starts_with('_') { 1 } else { own.search.len() };
        own.search[..count].iter().flat_map(move |&id| {
            let (found, lets) = (&self.modules[id], if id == module { lets } else { Lets::All });
            let is_seen = |top: &&TopLet| match lets {
                Lets::All => true,
                Lets::Before(reader) => top.decl < Some(reader),
                Lets::None => false,
            };
            let top = found.lets.get(name).filter(is_seen).or(found.kept.get(name).filter(is_seen));
            let bound = found.names.get(name).copied().map(Meaning::Bound);
            let gives_way =
                move || !own.is_library && found.is_library && is_later_name(&found.name, name);
            top.cloned()
                .map(Meaning::Let)
                .into_iter()
                .chain(bound)
                .filter(move |_| gives_way() == giving_way)
        })
    }

    /// The best meaning of a name that is not a `let`.
    pub(super) fn binding(&self, module: ModuleId, name: &str) -> Option<Binding> {
        self.meanings(module, name, Lets::None).find_map(|meaning| match meaning {
            Meaning::Bound(binding) => Some(binding),
            Meaning::Let(_) => None,
        })
    }

    pub(super) fn target(&self, binding: Binding) -> Option<Target> {
        if let Binding::Decl(decl) = binding { Some(self.decls[decl].target) } else { None }
    }

    /// Every name that a module sees, in a fixed order, perhaps more than once.
    pub(super) fn visible_names(&self, module: ModuleId) -> Vec<&str> {
        let names_of = |&id: &ModuleId| {
            let found = &self.modules[id];
            let names = found.names.keys().chain(found.lets.keys()).chain(found.kept.keys());
            let mut names: Vec<_> = names.map(String::as_str).collect();
            names.retain(|name| id == module || !name.starts_with('_'));
            names.sort_unstable();
            names
        };
        self.modules[module].search.iter().flat_map(names_of).collect()
    }

    /// The symbol by which a module's code means a field.
    pub(super) fn field_symbol(&mut self, module: ModuleId, name: &str) -> Symbol {
        let own = &self.modules[module];
        let added = || self.added_fields.get(name).filter(|_| !own.is_library);
        let extended = own.extended.get(name).or_else(added).copied();
        extended.unwrap_or_else(|| self.program.symbols.intern(name))
    }

    /// Whether a library keeps this module behind a private alias.
    pub(super) fn is_hidden(&self, module: ModuleId) -> bool {
        let shows =
            |top: &Arc<Module>| top.name.ends_with("/main.toad") && top.search.contains(&module);
        self.modules[module].is_library && !self.modules.iter().any(shows)
    }

    /// Whether `module` is `other` or uses it.
    pub(super) fn reaches(&self, module: ModuleId, other: ModuleId) -> bool {
        module == other || self.modules[module].reach.contains(&other)
    }
}
