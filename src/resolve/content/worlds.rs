//! Worlds: their lines, and the worlds that they are like.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Span, error};
use crate::limits::CHAIN_DEPTH;
use crate::program::{Action, EntryId, KindId, Patch, World, WorldId, WorldLine, lookup_key};
use crate::resolve::Loader;
use crate::resolve::code::Resolver;
use crate::resolve::module::{DeclId, Lets, ModuleId, Target};
use crate::sorting::OrderBy;
use crate::syntax::ast::{self, Name, Selection, StmtKind, WorldLineKind};

impl Loader {
    /// A later world hides an earlier one of its name, and `like` its own name means that one.
    /// Those that a library has gained since its release count as the earliest.
    pub(super) fn link_worlds(&mut self, decls: &[DeclId]) {
        let mut catalog: FxHashMap<String, (WorldId, ModuleId)> = FxHashMap::default();
        let mut likes = Vec::new();
        let mut worlds = Vec::new();
        for &decl in decls {
            if let Target::World(id) = self.decls[decl].target {
                worlds.push((id, self.syntax(decl), self.decls[decl].module));
            }
        }
        worlds.order_by_key(|(_, stmt, _)| {
            !matches!(&stmt.kind, StmtKind::World { name, .. } if self.program.is_later_world(&name.text, name.span))
        });
        for (id, stmt, module) in worlds {
            let StmtKind::World { name, like, lines } = &stmt.kind else { continue };
            let mut world = World {
                name: name.text.clone(),
                doc: stmt.doc.clone(),
                span: name.span,
                ..World::default()
            };
            lines.iter().for_each(|line| self.add_line(module, &mut world, line));
            self.program[id] = world;
            let hidden = catalog.insert(lookup_key(&name.text), (id, module));
            if let Some((first, _)) = hidden.filter(|hidden| hidden.1 == module) {
                let fault = error(
                    "declared-twice",
                    format!("The world \"{}\" is declared twice in this file.", name.text),
                );
                self.report(
                    fault
                        .at(name.span)
                        .related(self.program[first].span, "first declared here")
                        .help("Rename one of them."),
                );
            }
            likes.extend(like.clone().map(|like| (id, like, hidden.map(|hidden| hidden.0))));
        }
        Arc::make_mut(&mut self.program.catalog).worlds =
            catalog.into_iter().map(|(key, world)| (key, world.0)).collect();
        for (id, like, hidden) in &likes {
            let is_own_name = lookup_key(&like.text) == lookup_key(&self.program[*id].name);
            self.program[*id].like =
                hidden.filter(|_| is_own_name).or_else(|| self.world_named(like));
        }
        likes.iter().for_each(|(id, like, _)| self.check_world_chain(*id, like.span));
    }

    fn world_named(&mut self, name: &Name) -> Option<WorldId> {
        let found = self.program.find_world(&name.text);
        match found {
            Some(world) => self.note_link(name.span, self.program[world].span),
            None if self.is_explained(name) || self.has_many_errors() => {}
            None => self.report(self.program.no_world(&name.text).at(name.span)),
        }
        found
    }

    /// Whether an earlier fault accounts for a missing world or entry.
    fn is_explained(&self, name: &Name) -> bool {
        self.broken.contains(&lookup_key(&name.text))
            || self.modules.iter().any(|module| module.is_incomplete)
    }

    pub(super) fn check_named_worlds(&mut self) {
        for name in std::mem::take(&mut self.content.named_worlds) {
            self.world_named(&name);
        }
    }

    fn check_world_chain(&mut self, id: WorldId, span: Span) {
        let chain: Vec<_> =
            std::iter::successors(self.program[id].like, |&at| self.program[at].like)
                .take(CHAIN_DEPTH + 1)
                .collect();
        if chain.len() > CHAIN_DEPTH {
            self.report(
                super::like_chain(&format!("\"{}\"", self.program[id].name), chain.contains(&id))
                    .at(span),
            );
            self.program[id].like = None;
        }
    }

    fn add_line(&mut self, module: ModuleId, world: &mut World, line: &ast::WorldLine) {
        let selection = match &line.kind {
            WorldLineKind::Allow(selection)
            | WorldLineKind::Deny(selection)
            | WorldLineKind::Patch(selection, _) => selection,
            WorldLineKind::Set { option, value } => {
                return self.add_set(module, world, option, value);
            }
        };
        let Some(kind) = self.kind_at(module, &selection.kind) else { return };
        let action = match &line.kind {
            WorldLineKind::Patch(_, fields) => {
                let settings = self.settings(module, kind, fields);
                Action::Patch(self.program.add(Patch { settings, span: line.span }))
            }
            WorldLineKind::Deny(_) => Action::Deny,
            _ => Action::Allow,
        };
        let condition = selection
            .condition
            .as_ref()
            .map(|condition| self.entry_code(module, kind, None, condition, None));
        let index = world.lines.len();
        world.lines.push(WorldLine { action, kind, condition, span: line.span });
        if selection.names.is_empty() {
            world.general_lines.push(index);
        }
        for entry in self.selected(kind, selection) {
            world.lines_naming.entry(entry).or_default().push(index);
        }
    }

    fn selected(&mut self, kind: KindId, selection: &Selection) -> Vec<EntryId> {
        let find = |name: &Name| {
            let found = self.program.find_entry(kind, &name.text);
            match found {
                Some(entry) => self.note_link(name.span, self.program[entry].span),
                None if self.is_explained(name) || self.has_many_errors() => {}
                None => self.report(self.program.no_entry(kind, &name.text, Some(name.span))),
            }
            found
        };
        selection.names.iter().filter_map(find).collect()
    }

    fn add_set(&mut self, module: ModuleId, world: &mut World, path: &[Name], value: &ast::Expr) {
        let is_option = |target: Target| matches!(target, Target::Option(_));
        let code = Resolver::new(self, module, Lets::All).expression(value);
        if !self.modules[module].is_library {
            self.found.user_code.push((code, false));
        }
        match self.declaration(module, path, is_option) {
            Some(Target::Option(option)) => world.sets.push((option, code)),
            _ => {
                let help = "A world can set only what is declared as `option name = …`.";
                self.unknown_declaration(module, path, "option", is_option, &[], help);
            }
        }
    }
}
