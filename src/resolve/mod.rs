//! From files and names to a resolved program.
//!
//! A user's declarations are all resolved. A library's are only outlined, and each is parsed and
//! resolved when something first names it, so a script pays for no more than it uses.

mod code;
mod content;
mod declare;
mod files;
mod homes;
mod kept;
mod library;
mod link;
mod mentions;
mod module;
mod names;
mod resume;
mod script;
mod trials;
mod types;
mod unknown;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use homes::{Declared, Home, Homes};
pub(crate) use kept::{is_lasting, replacement_key};
pub(crate) use library::library_names;
pub(crate) use names::Named;
pub(crate) use resume::{Resumed, StoredLet};
pub(crate) use script::{Export, Input, Main, Request};
pub(crate) use trials::Trial;

use self::content::Content;
use self::mentions::Mentions;
use self::module::{Decl, DeclId, Module, ModuleId};
use crate::diagnostic::{Fault, FileId, Span};
use crate::program::{CodeId, EntryId, Program, Symbol};
use crate::syntax::ast::Stmt;

/// The module of the script being run, or of everything typed at the REPL.
const ROOT: ModuleId = 0;

/// Everything loaded so far. A copy shares the texts and the code.
#[derive(Clone)]
pub(crate) struct Loader {
    pub program: Program,
    /// The paths of the user's files, whether or not they could be read.
    pub paths: Vec<PathBuf>,
    pub found: Found,
    modules: Vec<Arc<Module>>,
    by_identity: FxHashMap<PathBuf, ModuleId>,
    /// The files now being loaded, outermost first.
    loading: Vec<ModuleId>,
    /// Each `use` of the root module, with the folder that it starts from.
    root_uses: Vec<(PathBuf, Stmt)>,
    decls: Vec<Decl>,
    /// Declarations that are wanted but not yet resolved.
    queue: Vec<DeclId>,
    content: Content,
    /// The fields that the user has added and that their kinds did not have when first released.
    /// All the user's files mean these by their names, even files that do not use the adding one.
    added_fields: Arc<FxHashMap<String, Symbol>>,
    /// What statements with syntax errors seem to declare. Their absence is no second fault.
    broken: FxHashSet<String>,
    /// Calls such as `x.name()` for which only a field could be meant, each with its fault.
    unsure_methods: Vec<(Symbol, Fault)>,
    /// Whether the user's code can give a record a key that is written nowhere.
    makes_keys: bool,
    keeps_links: bool,
    /// How many threads may work at once; 0 means one for each core.
    threads: usize,
    mentions: Mentions,
    /// Each kept name that still has the value which a loaded file gave it, with that statement,
    /// or with an empty text if the file went on to change it.
    written: FxHashMap<String, String>,
    /// The module whose names each piece of code from a campaign sees.
    stored_code: FxHashMap<FileId, ModuleId>,
}

/// What resolving the latest input turned up.
#[derive(Clone, Default)]
pub(crate) struct Found {
    pub faults: Vec<Fault>,
    /// Warnings that only a check reports.
    pub advice: Vec<Fault>,
    /// Each use of a name in the user's files, and its definition.
    pub links: Vec<(Span, Span)>,
    /// The user's code, and whether its last value is thrown away.
    pub user_code: Vec<(CodeId, bool)>,
    /// Each of the user's tables that has a `roll`, with the place of its name.
    pub rolled_tables: Vec<(CodeId, Span)>,
    /// The gaps of those tables, by the place of the name. Their rolls may excuse them.
    pub gaps: FxHashMap<Span, Vec<Gap>>,
    /// The functions with which a check tries entries and worlds.
    pub trials: Vec<Trial>,
    /// Whether the kinds, entries or worlds were put together anew.
    pub has_new_content: bool,
    /// The entries that were added to the content as it stood.
    pub added_entries: Vec<EntryId>,
    /// Whether it has a `let`, a `use` or any other declaration.
    pub declares: bool,
    /// Whether it changes the meaning of a name, so that earlier declarations were resolved anew.
    pub redeclares: bool,
}

/// Whole numbers between two rows of a table.
#[derive(Clone)]
pub(crate) struct Gap {
    pub keys: RangeInclusive<i64>,
    pub fault: Box<Fault>,
}

impl Default for Loader {
    fn default() -> Loader {
        Loader {
            program: Program::default(),
            paths: Vec::new(),
            found: Found::default(),
            modules: vec![Arc::new(Module::new(ROOT, PathBuf::new(), false))],
            by_identity: FxHashMap::default(),
            loading: Vec::new(),
            root_uses: Vec::new(),
            decls: Vec::new(),
            queue: Vec::new(),
            content: Content::default(),
            added_fields: Arc::default(),
            broken: FxHashSet::default(),
            unsure_methods: Vec::new(),
            makes_keys: false,
            keeps_links: false,
            threads: 1,
            mentions: Mentions::default(),
            written: FxHashMap::default(),
            stored_code: FxHashMap::default(),
        }
    }
}

impl Loader {
    pub fn is_empty(&self) -> bool {
        self.next_file() == FileId::default()
    }

    fn next_file(&self) -> FileId {
        self.program.sources.next_file()
    }

    #[allow(clippy::boxed_local)]
    fn report(&mut self, fault: Box<Fault>) {
        self.found.faults.push(*fault);
    }

    /// Reports the fault of a result, and gives its value if there is one.
    fn attempt<T>(&mut self, result: Result<T, Box<Fault>>) -> Option<T> {
        result.map_err(|fault| self.report(fault)).ok()
    }

    /// Past the errors that are shown, nobody reads a suggestion, and finding one takes time.
    fn has_many_errors(&self) -> bool {
        self.found.faults.iter().rev().filter(|fault| fault.is_error()).nth(300).is_some()
    }

    fn note_link(&mut self, used: Span, defined: Span) {
        if self.keeps_links && !self.program.sources.is_library(used) {
            self.found.links.push((used, defined));
        }
    }

    fn module_mut(&mut self, module: ModuleId) -> &mut Module {
        Arc::make_mut(&mut self.modules[module])
    }
}
