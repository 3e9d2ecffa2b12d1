//! Entries: which declaration of a name stands, and what it copies with `like`.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::diagnostic::{Fallible, article, error, join_words};
use crate::limits::CHAIN_DEPTH;
use crate::program::{EntryDef, EntryId, KindId, Setting, lookup_key};
use crate::resolve::Loader;
use crate::resolve::module::{DeclId, ModuleId, Target};
use crate::syntax::ast::{Name, StmtKind};
use crate::syntax::quoted_declaration;

/// What one declaration of an entry says.
pub(super) struct Written {
    kind: KindId,
    name: Name,
    doc: String,
    like: Option<Name>,
    settings: Vec<Setting>,
    /// A field was refused, so a missing one may be that field misspelt.
    has_faults: bool,
}

/// The declarations of each name in each family of kinds, in order of first appearance.
pub(super) type Groups = IndexMap<(KindId, String), Vec<DeclId>, FxBuildHasher>;

impl Loader {
    /// Adds the entries among these declarations, whose names have no groups yet.
    pub(super) fn link_entries(&mut self, decls: &[DeclId]) -> Vec<EntryId> {
        let mut groups = Arc::unwrap_or_clone(std::mem::take(&mut self.content.groups));
        let known = groups.len();
        for &decl in decls {
            if matches!(self.decls[decl].target, Target::Entry)
                && let Some(entry) = self.written(decl)
            {
                let key = (self.program[entry.kind].root(), lookup_key(&entry.name.text));
                groups.entry(key).or_default().push(decl);
            }
        }
        let mut catalog = std::mem::take(&mut Arc::make_mut(&mut self.program.catalog).entries);
        if known == 0 {
            catalog.clear();
        }
        let mut standing = Vec::new();
        for (key, decls) in &groups[known..] {
            let Some((decl, entry)) = self.standing(decls) else { continue };
            let program = &mut self.program;
            let id = *self
                .content
                .entry_ids
                .entry(key.clone())
                .or_insert_with(|| program.add(EntryDef::default()));
            let (name, doc) = (entry.name.text.clone(), entry.doc.clone());
            program[id] = EntryDef {
                kind: entry.kind,
                name,
                doc,
                span: entry.name.span,
                settings: Vec::new(),
            };
            program[entry.kind]
                .lineage
                .clone()
                .into_iter()
                .for_each(|kind| program[kind].entries.push(id));
            catalog.entry(key.0).or_default().insert(key.1.clone(), id);
            standing.push((id, decl));
        }
        Arc::make_mut(&mut self.program.catalog).entries = catalog;
        for &(id, decl) in &standing {
            let chain = self.ancestry(decl, &groups);
            self.attempt(chain).flatten().into_iter().for_each(|chain| self.complete(id, &chain));
        }
        self.content.groups = Arc::new(groups);
        standing.into_iter().map(|(id, _)| id).collect()
    }

    fn written(&mut self, decl: DeclId) -> Option<Arc<Written>> {
        if let Some(known) = self.content.written.get(&decl) {
            return known.clone();
        }
        let (stmt, module) = (self.syntax(decl), self.decls[decl].module);
        let StmtKind::Entry { kind, name, like, fields } = &stmt.kind else { return None };
        let slip = self.quoted_declaration(module, kind, name);
        let kind = self.attempt(slip).and_then(|()| self.kind_at(module, kind));
        let written = kind.map(|kind| {
            if name.text.trim().is_empty() {
                self.report(
                    error("empty-name", "An entry needs a name.")
                        .at(name.span)
                        .help("Write it between the quotes."),
                );
            }
            let settings = self.settings(module, kind, fields);
            let has_faults = settings.len() < fields.len();
            Arc::new(Written {
                kind,
                name: name.clone(),
                doc: stmt.doc.clone(),
                like: like.clone(),
                settings,
                has_faults,
            })
        });
        self.content.written.insert(decl, written.clone());
        written
    }

    /// Refuses `kind "spell" { }` and its like, unless there really is a kind called `kind`.
    fn quoted_declaration(&self, module: ModuleId, kind: &[Name], name: &Name) -> Fallible<()> {
        match kind {
            [word] if self.binding(module, &word.text).is_none() => {
                quoted_declaration(&word.text, &name.text, name.span).map_or(Ok(()), Err)
            }
            _ => Ok(()),
        }
    }

    /// The declaration that stands among those of one name. Rivals are reported.
    fn standing(&mut self, decls: &[DeclId]) -> Option<(DeclId, Arc<Written>)> {
        let rivals = if decls.len() > 1 { self.unreplaced(decls) } else { decls.to_vec() };
        let same_file = decls
            .windows(2)
            .filter(|pair| self.decls[pair[0]].module == self.decls[pair[1]].module);
        let clashes: Vec<_> =
            same_file.chain(rivals.windows(2)).map(|pair| (pair[0], pair[1])).collect();
        for (first, second) in clashes {
            let (earlier, entry) = (self.written(first)?, self.written(second)?);
            let subject = format!("The {} \"{}\"", self.program[entry.kind].name, entry.name.text);
            let files = [first, second]
                .map(|decl| &self.program.sources.get(self.decls[decl].span.file).name);
            let (message, help) = match self.decls[first].module == self.decls[second].module {
                true if earlier.kind != entry.kind => (
                    format!(
                        "{subject} has the same name as {} in this file.",
                        article(&self.program[earlier.kind].name)
                    ),
                    "Kinds that are like one another share their names. Rename one of the two.",
                ),
                true => (
                    format!("{subject} is declared twice in this file."),
                    "Rename one of them, or remove one.",
                ),
                false => (
                    format!("{subject} is declared in both {} and {}.", files[0], files[1]),
                    "Rename one, or settle it by declaring the entry again in a file that uses both.",
                ),
            };
            self.report(
                error("declared-twice", message)
                    .at(entry.name.span)
                    .related(earlier.name.span, "first declared here")
                    .help(help),
            );
        }
        let decl = *rivals.last()?;
        Some((decl, self.written(decl)?))
    }

    /// An entry, the one that it is like, and so on. `None` where another's fault breaks the chain.
    fn ancestry(&mut self, decl: DeclId, groups: &Groups) -> Fallible<Option<Vec<Arc<Written>>>> {
        let (mut chain, mut at): (Vec<Arc<Written>>, _) = (Vec::new(), decl);
        while let Some(entry) = self.written(at) {
            chain.push(entry.clone());
            let Some(like) = &entry.like else { return Ok(Some(chain)) };
            let parent = match self.parent(at, &entry, like, groups) {
                Some(parent) => parent,
                None if self.has_many_errors() => break,
                None if at != decl || self.broken.contains(&lookup_key(&like.text)) => break,
                None if lookup_key(&like.text) == lookup_key(&entry.name.text) => {
                    let fault = error(
                        "like-cycle",
                        format!(
                            "\"{}\" is like itself, but replaces no entry of a used file.",
                            like.text
                        ),
                    );
                    return Err(fault
                        .at(like.span)
                        .help("Remove the `like`, or `use` the file that has the original."));
                }
                None => return Err(self.program.no_entry(entry.kind, &like.text, Some(like.span))),
            };
            if parent == decl || chain.len() > CHAIN_DEPTH {
                return Err(super::like_chain(
                    &format!("\"{}\"", chain[0].name.text),
                    parent == decl,
                )
                .at(chain[0].name.span));
            }
            if let (true, Some(original)) = (at == decl, self.written(parent)) {
                self.note_link(like.span, original.name.span);
            }
            at = parent;
        }
        Ok(None)
    }

    /// `like` its own name means the entry that this one replaces.
    fn parent(
        &self,
        decl: DeclId,
        entry: &Written,
        like: &Name,
        groups: &Groups,
    ) -> Option<DeclId> {
        let mut decls =
            groups.get(&(self.program[entry.kind].root(), lookup_key(&like.text)))?.clone();
        if decls.contains(&decl) {
            let module = self.decls[decl].module;
            decls.retain(|&other| self.modules[module].reach.contains(&self.decls[other].module));
        }
        self.unreplaced(&decls).pop()
    }

    /// Gives an entry the settings of its whole chain, and checks that none is missing.
    fn complete(&mut self, id: EntryId, chain: &[Arc<Written>]) {
        let Some(entry) = chain.first() else { return };
        let kind = &self.program[entry.kind];
        let is_settable =
            |setting: &&Setting| kind.field(setting.field).is_some_and(|field| !field.derived);
        let settings: Vec<_> = chain
            .iter()
            .rev()
            .flat_map(|link| &link.settings)
            .filter(is_settable)
            .cloned()
            .collect();
        let is_given =
            |name| settings.iter().any(|setting| setting.field == name && setting.replaces());
        let missing: Vec<_> =
            kind.fields.iter().filter(|field| field.required && !is_given(field.name)).collect();
        if let (Some(first), false) = (missing.first(), chain.iter().any(|link| link.has_faults)) {
            let names = join_words(
                missing.iter().map(|field| format!("`{}`", &self.program[field.name])),
                "and",
            );
            let message = format!(
                "\"{}\" lacks {names}, which {} must have.",
                entry.name.text,
                article(&kind.name)
            );
            let mut fault = error("missing-field", message).at(entry.name.span);
            fault =
                fault.help(format!("Add `{}: …` between its braces.", &self.program[first.name]));
            if self.program.sources.is_library(entry.name.span) {
                fault.span = Some(first.span);
                fault = fault.help("Give it a default, or a `?` after its type.");
                fault.message = format!(
                    "This field has no default, and the library's {} entries lack it.",
                    kind.name
                );
            }
            self.report(fault);
        }
        let same_name = chain
            .iter()
            .take_while(|link| lookup_key(&link.name.text) == lookup_key(&entry.name.text));
        let doc = same_name
            .map(|link| &link.doc)
            .find(|doc| !doc.is_empty())
            .cloned()
            .unwrap_or_default();
        (self.program[id].settings, self.program[id].doc) = (settings, doc);
    }
}
