//! What one input of the prompt leaves for the next.
//!
//! An input that changes the meaning of a name has the functions and tables that depend on it
//! resolved again, and all earlier declarations if anything else does. Most inputs change none, and
//! they cost no more for coming late in a long evening.

use rustc_hash::FxHashSet;

use super::declare::{declared_name, redefinition_key};
use super::module::{Binding, DeclId, Target, TopLet};
use super::{Export, Loader, ROOT};
use crate::program::{Global, GlobalId, GlobalValue, Type};
use crate::sorting::OrderBy;
use crate::syntax::ast::{Stmt, StmtKind};
use crate::syntax::possible_names;

impl Loader {
    /// Prepares the root module for an input. With `reloads`, that is a file being read again.
    pub(super) fn make_way_for(&mut self, input: &[Stmt], keeps: bool, reloads: bool) {
        if !reloads && !input.iter().any(is_declaration) {
            return;
        }
        self.found.declares = true;
        let changed = self.changed_names(input);
        self.found.redeclares = !changed.is_empty();
        // Declaring everything afresh also puts typed entries after those of a newly used file.
        let is_in_order = keeps && self.content.root_is_last;
        let stands_alone = |stmt: &Stmt| match stmt.kind {
            StmtKind::Fn { .. } | StmtKind::Table { .. } | StmtKind::Let { .. } => {
                is_in_order || changed.is_empty()
            }
            StmtKind::Entry { .. } | StmtKind::Test { .. } => is_in_order,
            StmtKind::Broken(_) => keeps,
            _ => !is_declaration(stmt),
        };
        if !reloads
            && input.iter().all(stands_alone)
            && let Some(dependents) = self.mentions.dependents(changed, &self.decls)
        {
            self.settle_root(input);
            self.redeclare_functions(dependents, input);
            return self.make_way_for_entries(input);
        }
        self.found.redeclares = true;
        self.content.is_stale |= reloads;
        self.redeclare_root(input);
    }

    /// All the names that an input binds, if that changes the meaning of any.
    fn changed_names<'s>(&self, input: &'s [Stmt]) -> Vec<&'s str> {
        let bound = |stmt: &'s Stmt| match &stmt.kind {
            StmtKind::Let { pattern, .. } => pattern.names(),
            _ => Vec::from_iter(declared_name(stmt)),
        };
        let names: Vec<&str> = input.iter().flat_map(bound).map(|name| &*name.text).collect();
        // Such a `let` is only an assignment: its value goes where declarations read it already.
        let only_assigns = |name: &str| {
            matches!(input, [Stmt { kind: StmtKind::Let { ty: None, .. }, .. }])
                && self.modules[ROOT].kept.get(name).is_some_and(|it| it.ty == Type::Any)
        };
        let changes = names.iter().any(|name| self.mentions.has(name) && !only_assigns(name));
        if changes { names } else { Vec::new() }
    }

    /// Drops the `let`s and tests of the input before, and the kept names that this one declares.
    fn settle_root(&mut self, input: &[Stmt]) {
        let mut staying = self.modules[ROOT].unsettled().to_vec();
        staying.retain(|&it| !matches!(self.decls[it].target, Target::Let(_) | Target::Test(_)));
        let root = self.module_mut(ROOT);
        root.decls.truncate(root.settled);
        root.decls.extend(staying);
        root.settled = root.decls.len();
        input.iter().filter_map(declared_name).for_each(|name| drop(root.kept.remove(&name.text)));
    }

    /// Declares functions and tables afresh, except for those that the input replaces.
    fn redeclare_functions(&mut self, functions: Vec<DeclId>, input: &[Stmt]) {
        let rebound: FxHashSet<&str> =
            input.iter().filter_map(declared_name).map(|name| &*name.text).collect();
        for decl in functions {
            let stmt = self.syntax(decl);
            let Some(name) = declared_name(&stmt).map(|name| &*name.text) else { continue };
            self.decls[decl].is_retired = true;
            let names = &mut self.module_mut(ROOT).names;
            if !matches!(names.get(name), Some(Binding::Alias(..))) {
                names.remove(name);
            }
            if !rebound.contains(name) {
                self.declare(ROOT, stmt, false);
            }
        }
    }

    /// The kept names that some statements may use, in the order in which they were made.
    pub(super) fn kept_for<'s>(
        &self,
        statements: impl Iterator<Item = &'s Stmt>,
    ) -> Vec<(String, TopLet)> {
        let kept = &self.modules[ROOT].kept;
        if kept.is_empty() {
            return Vec::new();
        }
        let words: FxHashSet<_> =
            statements.flat_map(|it| possible_names(self.program.sources.text(it.span))).collect();
        let used = words.into_iter().filter_map(|word| kept.get_key_value(word));
        let mut used: Vec<_> = used.map(|(name, top)| (name.clone(), top.clone())).collect();
        used.order_by_key(|(_, top)| top.global);
        used
    }

    /// Every kept name, with its global and its type, in the order in which they were made.
    pub fn kept(&self) -> Vec<(&str, GlobalId, &Type)> {
        let kept = self.modules[ROOT].kept.iter();
        let mut kept: Vec<_> = kept.map(|(name, top)| (&**name, top.global, &top.ty)).collect();
        kept.order_by_key(|(_, global, _)| *global);
        kept
    }

    /// One of those.
    pub fn kept_called(&self, name: &str) -> Option<(&str, GlobalId, &Type)> {
        let (name, top) = self.modules[ROOT].kept.get_key_value(name)?;
        Some((name, top.global, &top.ty))
    }

    pub fn kept_count(&self) -> usize {
        self.modules[ROOT].kept.len()
    }

    /// Whether the latest input gives a kept name a value, and does not only read it.
    pub fn is_set(&self, name: &str) -> bool {
        let root = &self.modules[ROOT];
        root.lets.contains_key(name) || root.kept.get(name).is_some_and(|it| it.assigned.is_some())
    }

    /// Keeps a name for later inputs, and gives the global that is to hold its value.
    pub fn keep(&mut self, export: &Export) -> GlobalId {
        let (root, name) = (&self.modules[ROOT], &export.name);
        let earlier =
            root.kept.get(name).filter(|top| top.span == export.span || !self.found.redeclares);
        let made = root.lets.get(name);
        let written = made.filter(|_| !root.name.is_empty()).map(|top| {
            let decl = top.decl.filter(|_| top.assigned.is_none());
            decl.map_or("", |decl| self.program.sources.text(self.decls[decl].span)).to_string()
        });
        let known = export.place.err().or(earlier.or(made).map(|top| top.global));
        match written {
            Some(text) => self.written.insert(name.clone(), text),
            None if self.is_set(name) => self.written.remove(name),
            None => None,
        };
        let global = known.unwrap_or_else(|| {
            self.program.add(Global { name: name.clone(), span: export.span, ..Global::default() })
        });
        self.program[global].value = GlobalValue::Kept;
        let (span, ty) = (export.span, export.ty.clone());
        let root = self.module_mut(ROOT);
        root.lets.remove(name);
        root.kept.insert(
            name.clone(),
            TopLet { global, decl: None, span, ty, assigned: None, may_be_callable: true },
        );
        global
    }
}

/// Whether a statement may change what the names in earlier declarations mean.
fn is_declaration(stmt: &Stmt) -> bool {
    use StmtKind::*;
    !matches!(
        stmt.kind,
        Expr(_) | Assign { .. } | For { .. } | While { .. } | Given(_) | Assert { .. }
    )
}

/// Whether a statement stays in force as it is written, which a `let` does not.
pub(crate) fn is_lasting(stmt: &Stmt) -> bool {
    use StmtKind::{Let, Test, Use};
    is_declaration(stmt) && !matches!(stmt.kind, Let { .. } | Test { .. } | Use { .. })
}

/// A declaration replaces an earlier one that has the same key.
pub(crate) fn replacement_key(stmt: &Stmt) -> Option<String> {
    declared_name(stmt).map(|name| name.text.clone()).or_else(|| redefinition_key(stmt))
}
