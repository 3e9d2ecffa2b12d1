//! Declaring again, in one step, all that many inputs of the prompt had declared.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::kept::{is_lasting, replacement_key};
use super::module::Target;
use super::{Export, Found, Input, Loader, Main, ROOT, Request};
use crate::diagnostic::{FileId, Span, error};
use crate::host::Host;
use crate::program::{GlobalId, Type};
use crate::sorting::OrderBy;
use crate::syntax::ast::{Stmt, StmtKind, UseTarget};
use crate::syntax::possible_names;

/// A `let` whose value is stored.
pub(crate) struct StoredLet<'a> {
    pub name: &'a str,
    pub is_roll: bool,
    /// Its statement in a loaded file, if play has not changed its value.
    pub written: Option<&'a str>,
    /// It is worked out again if it reads a `let` that has been edited.
    pub follows: bool,
}

/// What the edits to a loaded file mean for its stored `let`s, by name.
#[derive(Default)]
pub(crate) struct Edits {
    /// Those that are to be worked out again.
    anew: FxHashSet<String>,
    /// Whether any of those is only so because it reads another.
    pub has_followers: bool,
    /// Those that read one, and keep their values all the same.
    pub left_behind: Vec<String>,
}

pub(crate) struct Resumed {
    /// The `let`s of the loaded files that are new or have been edited. They are still to run.
    pub main: Main,
    /// The source that each input became, if it could be read.
    pub sources: Vec<Option<FileId>>,
    /// The global for each stored `let`, or none if its file now gives it anew.
    pub globals: Vec<Option<GlobalId>>,
    pub edits: Edits,
}

impl Loader {
    /// Declares what the inputs do, the later before the earlier, and leaves out their statements.
    /// A file's `let` of a `withheld` name is left out too, unless other code needs it.
    pub fn resume(
        &mut self,
        host: &dyn Host,
        request: &Request,
        inputs: &[Input],
        lets: &[StoredLet],
        withheld: &[&str],
    ) -> Resumed {
        (self.found, self.threads) = (Found::default(), request.threads);
        self.read_input(host, request);
        self.follow_root_uses(host, request, &[]);
        let (mut sources, mut parts) = (Vec::new(), Vec::new());
        for input in inputs {
            let (request, next) = (Request { input, uses: &[], ..*request }, self.next_file());
            let read = self.read_input(host, &request);
            sources.push(read.is_some().then_some(next));
            let mut part = read.unwrap_or_default();
            self.place_root(input.path.as_deref());
            self.follow_root_uses(host, &request, &part);
            part.retain(|stmt| !matches!(stmt.kind, StmtKind::Use { .. }));
            if let (None, Some(stray)) = (&input.path, part.iter().find(|it| !is_lasting(it))) {
                self.report(
                    error("not-a-declaration", "This is not a declaration.").at(stray.span),
                );
            }
            part.retain(|stmt| is_lasting(stmt) || !let_names(stmt).is_empty());
            parts.push(part);
        }
        let mut statements = without_replaced(parts);
        let edits = self.drop_stored_lets(&mut statements, lets);
        self.drop_withheld_lets(&mut statements, withheld);
        let is_stored = |stored: &StoredLet| !edits.anew.contains(stored.name);
        let globals = lets.iter().map(|it| is_stored(it).then(|| self.keep_stored(it))).collect();
        // Any `let` that is left comes from a file.
        self.place_root(inputs.iter().find_map(|input| input.path.as_deref()));
        let main = self.resolve_statements(host, request, statements, FileId::default());
        Resumed { main, sources, globals, edits }
    }

    /// Takes out the `let`s whose stored values stand.
    fn drop_stored_lets(&self, statements: &mut Vec<Stmt>, lets: &[StoredLet]) -> Edits {
        let stored: FxHashMap<_, _> = lets.iter().map(|it| (it.name, it)).collect();
        let is_played =
            |name: &str| stored.get(name).is_some_and(|it| it.written.is_none_or(str::is_empty));
        let mut edits = Edits::default();
        statements.retain(|stmt| {
            let (names, text) = (let_names(stmt), self.program.sources.text(stmt.span));
            if names.iter().any(|name| is_played(name)) {
                return false;
            }
            let mut own = names.iter().filter_map(|name| stored.get(name));
            if let Some(unedited) = own.find(|it| it.written == Some(text)) {
                if !possible_names(text).any(|word| edits.anew.contains(word)) {
                    return false;
                }
                // It would see what play has made of a value, and not what the file gave.
                if !unedited.follows || possible_names(text).any(is_played) {
                    edits.left_behind.push(unedited.name.into());
                    return false;
                }
                edits.has_followers = true;
            }
            edits.anew.extend(names.into_iter().map(String::from));
            true
        });
        edits
    }

    fn drop_withheld_lets(&self, statements: &mut Vec<Stmt>, withheld: &[&str]) {
        let is_withheld = |stmt: &Stmt| let_names(stmt).iter().any(|name| withheld.contains(name));
        let mut needed = FxHashSet::default();
        let mut need = |stmt: &Stmt| {
            let is_needed =
                !is_withheld(stmt) || let_names(stmt).iter().any(|name| needed.contains(*name));
            let text = self.program.sources.text(stmt.span);
            needed.extend(possible_names(text).filter(|_| is_needed));
            is_needed
        };
        // A declaration may read any `let`, and a `let` only those above it.
        statements.iter().filter(|stmt| is_lasting(stmt)).for_each(|stmt| _ = need(stmt));
        statements.reverse();
        statements.retain(need);
        statements.reverse();
    }

    fn keep_stored(&mut self, stored: &StoredLet) -> GlobalId {
        let ty = if stored.is_roll { Type::Roll } else { Type::Any };
        let global = self.keep(&Export {
            name: stored.name.into(),
            span: Span::default(),
            ty,
            place: Ok(0),
        });
        self.written.extend(stored.written.map(|text| (stored.name.into(), text.into())));
        global
    }

    /// Gives a stored `let` its type, which can be named only once everything is declared.
    pub fn set_kept_type(&mut self, name: &str, ty: Type) {
        self.module_mut(ROOT).kept.entry(name.into()).and_modify(|top| top.ty = ty);
    }

    /// The statement in a loaded file that gave a kept name the value which it still has.
    pub fn written_let(&self, name: &str) -> Option<&str> {
        self.written.get(name).map(String::as_str)
    }

    /// Each declaration in force that was typed, with its `##` lines.
    pub fn typed_declarations(&self) -> Vec<String> {
        let sources = &self.program.sources;
        let mut decls: Vec<_> =
            self.modules[ROOT].decls.iter().map(|&it| &self.decls[it]).collect();
        decls.retain(|decl| !matches!(decl.target, Target::Let(_) | Target::Test(_)));
        decls.retain(|decl| !decl.is_retired && self.is_typed(decl.span));
        decls.order_by_key(|decl| decl.span);
        let written = |stmt: &Stmt| stmt.with_doc(sources.text(stmt.span));
        decls.into_iter().filter_map(|decl| decl.syntax.as_deref().map(written)).collect()
    }

    /// Whether a place in the root module is in typed code, and not in a loaded file.
    pub(super) fn is_typed(&self, span: Span) -> bool {
        self.program.sources.get(span.file).name.starts_with('<')
    }

    /// What each `use` of the latest typed input names, with its alias.
    pub fn typed_uses(&self, first_file: FileId) -> Vec<(String, Option<String>)> {
        let is_new = |stmt: &Stmt| stmt.span.file >= first_file && self.is_typed(stmt.span);
        let named = |(_, stmt): &(PathBuf, Stmt)| match &stmt.kind {
            StmtKind::Use { target: UseTarget::Library(name) | UseTarget::File(name), alias } => {
                is_new(stmt).then(|| (name.text.clone(), alias.clone().map(|alias| alias.text)))
            }
            _ => None,
        };
        self.root_uses.iter().filter_map(named).collect()
    }

    /// Whether any file of the user's is loaded with `use`.
    pub fn uses_files(&self) -> bool {
        self.modules.iter().skip(1).any(|module| !module.is_library)
    }
}

fn let_names(stmt: &Stmt) -> Vec<&str> {
    let StmtKind::Let { pattern, .. } = &stmt.kind else { return Vec::new() };
    pattern.names().into_iter().map(|name| name.text.as_str()).collect()
}

/// The statements of all the parts, but for those that a later part gives again.
fn without_replaced(mut parts: Vec<Vec<Stmt>>) -> Vec<Stmt> {
    let keys = |stmt: &Stmt| {
        let lets = let_names(stmt).into_iter().map(|name| format!("let {name}"));
        lets.chain(replacement_key(stmt)).collect::<Vec<_>>()
    };
    let mut later = FxHashSet::default();
    for part in parts.iter_mut().rev() {
        part.retain(|stmt| {
            let is_declared_later = let_names(stmt).iter().any(|name| later.contains(*name));
            !is_declared_later && !keys(stmt).iter().any(|key| later.contains(key))
        });
        later.extend(part.iter().flat_map(keys));
    }
    parts.concat()
}
