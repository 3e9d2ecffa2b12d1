//! Finds the functions with which scripts tell a check how to try their entries and worlds.

use rustc_hash::FxHashSet;

use super::Loader;
use super::module::{Binding, Target};
use crate::program::{Action, CodeId, KindId};

/// A function called `_KIND_trials` or `_KIND_doubts`, where `KIND` may also be `world`.
#[derive(Clone, Copy)]
pub(crate) struct Trial {
    /// `None` for worlds.
    pub kind: Option<KindId>,
    pub code: CodeId,
    /// It gives warnings as texts, and not functions to try.
    pub gives_doubts: bool,
}

impl Loader {
    /// Wants the trials of the user's worlds, and of each kind that the user declares or patches an
    /// entry of. Any file may have some.
    pub(super) fn want_trials(&mut self) {
        let program = &self.program;
        let entries =
            program.entries.iter().filter(|entry| !program.sources.is_library(entry.span));
        let mut kinds: FxHashSet<KindId> = entries.map(|entry| entry.kind).collect();
        let worlds = program.catalog.worlds.values().map(|&world| &program[world]);
        let mut subjects = Vec::new();
        for world in worlds.filter(|world| !program.sources.is_library(world.span)) {
            subjects = vec![None];
            let patches = world.lines.iter().filter(|line| matches!(line.action, Action::Patch(_)));
            kinds.extend(
                patches.flat_map(|line| &program[line.kind].entries).map(|&it| program[it].kind),
            );
        }
        subjects.extend(kinds.iter().flat_map(|&kind| &program[kind].lineage).copied().map(Some));
        subjects.sort_unstable();
        subjects.dedup();
        for kind in subjects {
            self.want_trials_of(kind, "trials");
            self.want_trials_of(kind, "doubts");
        }
    }

    fn want_trials_of(&mut self, kind: Option<KindId>, ending: &str) {
        let subject = kind.map_or("world", |kind| &self.program[kind].name).to_string();
        let name = format!("_{subject}_{ending}");
        for module in 0..self.modules.len() {
            let Some(&Binding::Decl(decl)) = self.modules[module].names.get(&name) else {
                continue;
            };
            // Two libraries may each have a kind of one name.
            let meant = self.binding(module, &subject).and_then(|binding| self.target(binding));
            let is_about_it =
                kind.is_none_or(|kind| matches!(meant, Some(Target::Kind(it)) if it == kind));
            if is_about_it && matches!(self.decls[decl].target, Target::Function(_)) {
                let code = self.want_function(decl);
                self.found.trials.push(Trial { kind, code, gives_doubts: ending == "doubts" });
            }
        }
    }
}
