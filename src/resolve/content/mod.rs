//! Putting kinds, entries and worlds together from all the files that speak of them.

mod entries;
mod kinds;
mod worlds;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Resolver, repeated_fields};
use super::declare::redefinition_key;
use super::library::parse_declaration;
use super::module::{DeclId, Lets, ModuleId, Target};
use super::{Loader, ROOT};
use crate::diagnostic::{Fault, error};
use crate::limits::deep_thread;
use crate::program::{CodeId, EntryId, KindId, Part, Setting, Symbol, lookup_key};
use crate::syntax::ast::{self, FieldValue, Name, Stmt, StmtKind};

#[derive(Clone, Default)]
pub(super) struct Content {
    /// Something was declared since the last time that it was all put together.
    pub is_stale: bool,
    /// The ids of kinds and options that the REPL has declared, for when they are typed again.
    pub retired: FxHashMap<String, Target>,
    /// The root module's entries come after all others, so one more may just follow them.
    pub root_is_last: bool,
    /// From this declaration on there are entries with new names, still to be added.
    added_from: Option<DeclId>,
    groups: Arc<entries::Groups>,
    wants_entries: bool,
    wants_worlds: bool,
    /// The worlds that a `within` names, still to be looked for.
    named_worlds: Vec<Name>,
    bodies: FxHashMap<DeclId, Option<Arc<kinds::Body>>>,
    written: FxHashMap<DeclId, Option<Arc<entries::Written>>>,
    /// The module whose `extend` added a field. The field is a bare name only where that is used.
    field_homes: FxHashMap<(KindId, Symbol), ModuleId>,
    /// An entry keeps its id when it is replaced.
    entry_ids: FxHashMap<(KindId, String), EntryId>,
}

impl Loader {
    /// Any entry may be looked up at run time, so naming one kind wants them all.
    pub(super) fn want_content(&mut self) {
        self.content.is_stale |= !std::mem::replace(&mut self.content.wants_entries, true);
    }

    pub(super) fn want_worlds(&mut self) {
        self.want_content();
        self.content.is_stale |= !std::mem::replace(&mut self.content.wants_worlds, true);
    }

    pub(super) fn want_world_named(&mut self, name: Option<Name>) {
        self.want_worlds();
        self.content.named_worlds.extend(name);
    }

    /// Prepares for the entries of an input. Those with new names leave all else as it is.
    pub(super) fn make_way_for_entries(&mut self, input: &[Stmt]) {
        let entries = || input.iter().filter(|stmt| matches!(stmt.kind, StmtKind::Entry { .. }));
        let is_known = |stmt: &Stmt| {
            let StmtKind::Entry { name, .. } = &stmt.kind else { return false };
            let key = lookup_key(&name.text);
            self.program.catalog.entries.values().any(|names| names.contains_key(&key))
        };
        if !entries().any(is_known) {
            self.content.added_from = entries().next().map(|_| self.decls.len());
            return;
        }
        self.content.is_stale = true;
        let replaced: FxHashSet<_> = entries().filter_map(redefinition_key).collect();
        for &decl in &self.modules[ROOT].decls {
            let decl = &mut self.decls[decl];
            let key = decl.syntax.as_deref().and_then(redefinition_key);
            decl.is_retired |= key.is_some_and(|key| replaced.contains(&key));
        }
    }

    /// Puts the content together, or adds to it, if that is needed, and tells whether it did.
    pub(super) fn link_content(&mut self) -> bool {
        let added_from = self.content.added_from.take();
        if !(self.content.wants_entries && self.content.is_stale) {
            match added_from.map(|first| Vec::from_iter(first..self.decls.len())) {
                Some(added) => self.found.added_entries = self.link_entries(&added),
                None => self.check_named_worlds(),
            }
            return added_from.is_some();
        }
        self.content.is_stale = false;
        self.found.has_new_content = true;
        let mut decls: Vec<DeclId> =
            self.modules.iter().flat_map(|module| &module.decls).copied().collect();
        decls.retain(|&decl| !self.decls[decl].is_retired);
        decls.sort_unstable();
        self.while_parsing_entries(&decls, |loader| {
            loader.link_kinds(&decls);
            loader.resolve_wanted();
        });
        self.content.groups = Arc::default();
        self.link_entries(&decls);
        if self.content.wants_worlds {
            self.link_worlds(&decls);
        }
        true
    }

    /// Does some work while a spare thread, if there is one, parses the libraries' entries.
    fn while_parsing_entries(&mut self, decls: &[DeclId], work: impl FnOnce(&mut Self)) {
        let unparsed = decls.iter().map(|&id| (id, &self.decls[id]));
        let unparsed: Vec<_> = unparsed
            .filter(|(_, decl)| matches!(decl.target, Target::Entry) && decl.syntax.is_none())
            .map(|(id, decl)| (id, decl.span, self.program.sources.get(decl.span.file).clone()))
            .collect();
        let has_cores = || std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
        if unparsed.is_empty() || !(self.threads > 1 || self.threads == 0 && has_cores()) {
            return work(self);
        }
        let parse = || -> Vec<_> {
            unparsed.iter().map(|(id, span, file)| (*id, parse_declaration(file, *span))).collect()
        };
        let parsed = std::thread::scope(|scope| {
            let helper = deep_thread(scope, parse);
            work(self);
            helper.ok().and_then(|helper| helper.join().ok())
        });
        for (decl, (stmt, faults)) in parsed.into_iter().flatten() {
            self.decls[decl].syntax = Some(stmt);
            self.found.faults.extend(faults);
        }
    }

    /// Resolves code that reads an entry's fields, into a place that it may have been given already.
    fn entry_code(
        &mut self,
        module: ModuleId,
        kind: KindId,
        field: Option<Symbol>,
        value: &ast::Expr,
        id: Option<CodeId>,
    ) -> CodeId {
        let code = Resolver::new(self, module, Lets::All).entry_code(kind, field, value);
        let id = match id {
            Some(id) => {
                self.program[id] = code;
                id
            }
            None => self.program.add(code),
        };
        if !self.modules[module].is_library {
            self.found.user_code.push((id, false));
        }
        id
    }

    /// The `field: value` lines of an entry or a patch.
    fn settings(&mut self, module: ModuleId, kind: KindId, fields: &[FieldValue]) -> Vec<Setting> {
        let set = fields.iter().filter(|field| field.replaces());
        self.found
            .faults
            .extend(repeated_fields(set.map(|field| (field.name.text.as_str(), field.name.span))));
        let setting =
            |written: &FieldValue| {
                let Name { text, span } = &written.name;
                let symbol = self.field_symbol(module, text);
                let index = self
                    .program
                    .settable_symbol(kind, symbol, *span)
                    .map_err(|fault| self.explain_hook(fault, kind, written));
                let field =
                    &self.attempt(index).map(|index| self.program[kind].fields[index].clone())?;
                if field.name == Symbol::NAME {
                    let fault = error(
                        "fixed-name",
                        "An entry's name is the one in its heading, and cannot be set.",
                    );
                    self.report(fault.at(*span).help(
                        "Remove this field. For another name, make an entry `like` this one.",
                    ));
                }
                self.note_link(*span, field.span);
                let part = |part: &ast::Part| match part {
                    ast::Part::Field(name) => {
                        Part::Field(self.field_symbol(module, &name.text), name.span)
                    }
                    ast::Part::Index(index) => {
                        self.makes_keys |= !self.modules[module].is_library;
                        Part::Index(self.entry_code(module, kind, None, index, None))
                    }
                };
                let path = written.path.iter().map(part).collect();
                let value = self.entry_code(module, kind, Some(field.name), &written.value, None);
                Some(Setting { field: field.name, path, op: written.op, value })
            };
        fields.iter().filter_map(setting).collect()
    }

    /// A function under an unknown name is meant for the rules to call, which `extend` cannot arrange.
    fn explain_hook(&self, fault: Box<Fault>, kind: KindId, written: &FieldValue) -> Box<Fault> {
        let is_hook =
            fault.code == "unknown-field" && matches!(written.value.kind, ast::ExprKind::Fn(_));
        let Some(hooks) = self.program.hooks_hint(kind).filter(|_| is_hook) else { return fault };
        let help = match (&fault.fix, &fault.help) {
            (Some(_), Some(near)) => format!("{near} {hooks}"),
            _ => hooks,
        };
        fault.help(help)
    }

    /// Of several declarations of one name, those that no other replaces by using its file.
    fn unreplaced(&self, decls: &[DeclId]) -> Vec<DeclId> {
        let module = |decl: DeclId| self.decls[decl].module;
        let mut modules: Vec<_> = decls.iter().map(|&decl| module(decl)).collect();
        modules.dedup();
        let is_replaced =
            |own: ModuleId| modules.iter().any(|&other| other != own && self.reaches(other, own));
        decls.iter().copied().filter(|&decl| !is_replaced(module(decl))).collect()
    }
}

/// The fault of a `like` chain that comes back to its start, or goes on too long.
fn like_chain(subject: &str, is_cycle: bool) -> Box<Fault> {
    match is_cycle {
        true => {
            error("like-cycle", format!("{subject} is like something that is in turn like it."))
                .help("Remove one `like`, and give that one its own fields.")
        }
        false => error("too-deep", format!("{subject} ends a chain of more than 200 `like`s."))
            .help("Make it like one nearer the start of the chain."),
    }
}
