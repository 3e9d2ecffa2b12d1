//! What one input of the prompt leaves for the next.
//!
//! An input that changes the meaning of a name has all earlier declarations resolved again. Most
//! inputs change none, and they cost no more for coming late in a long evening.

use rustc_hash::FxHashSet;

use super::declare::{declared_name, redefinition_key};
use super::module::{Target, TopLet};
use super::{Export, Loader, ROOT};
use crate::program::{Global, GlobalId, GlobalValue, Type};
use crate::sorting::OrderBy;
use crate::syntax::ast::{Stmt, StmtKind};
use crate::syntax::possible_names;

impl Loader {
    /// Prepares the root module for an input. With `reloads`, that is a file being read again.
    pub(super) fn make_way_for(&mut self, input: &[Stmt], reloads: bool) {
        if !reloads && !input.iter().any(is_declaration) {
            return;
        }
        self.found.declares = true;
        if reloads || self.changes_meanings(input) {
            self.found.redeclares = true;
            self.content.is_stale |= reloads;
            return self.redeclare_root(input);
        }
        let mut decls = std::mem::take(&mut self.module_mut(ROOT).decls);
        decls.retain(|&decl| !matches!(self.decls[decl].target, Target::Let(_) | Target::Test(_)));
        let root = self.module_mut(ROOT);
        root.decls = decls;
        input.iter().filter_map(declared_name).for_each(|name| drop(root.kept.remove(&name.text)));
    }

    fn changes_meanings(&self, input: &[Stmt]) -> bool {
        let is_mentioned = |name: &String| self.mentioned.contains(name);
        // Such a `let` is only an assignment: its value goes where declarations read it already.
        let is_untyped_kept =
            |name: &String| self.modules[ROOT].kept.get(name).is_some_and(|it| it.ty == Type::Any);
        input.iter().any(|stmt| match &stmt.kind {
            StmtKind::Fn { name, .. } | StmtKind::Table { name, .. } => is_mentioned(&name.text),
            StmtKind::Let { pattern, ty, .. } => pattern.names().into_iter().any(|name| {
                let only_assigns = input.len() == 1 && ty.is_none() && is_untyped_kept(&name.text);
                is_mentioned(&name.text) && !only_assigns
            }),
            _ => is_declaration(stmt),
        })
    }

    /// Notes the words of the declarations in an input that is to be kept.
    pub(super) fn note_mentions(&mut self, input: &[Stmt]) {
        for stmt in input.iter().filter(|stmt| is_lasting(stmt)) {
            let words = possible_names(self.program.sources.text(stmt.span));
            self.mentioned.extend(words.map(String::from));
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
