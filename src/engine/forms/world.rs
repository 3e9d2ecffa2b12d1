//! Writing a world that offers what was ticked.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::place::{
    add_declaration, add_line, path_text, quoted_name, remove_item, set_doc, statements,
};
use crate::diagnostic::{Eval, Fallible, error};
use crate::engine::catalog::look;
use crate::engine::{Engine, Failure, Script};
use crate::eval::Machine;
use crate::program::{EntryId, is_same_name};
use crate::session::Purpose;
use crate::sorting::OrderBy;
use crate::syntax::ast::{Name, Stmt, StmtKind, WorldLine, WorldLineKind};
use crate::syntax::quote;
use crate::value::Value;

/// A line of names is cut before it is longer than this.
const LONGEST_LINE: usize = 96;

/// A world as a form holds it.
///
/// In JSON it has a `name`, a `doc`, and `offers`: triples of a kind, an entry's name, and whether
/// the world offers it. An entry that is not among them stays as the world's lines leave it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorldDraft {
    name: String,
    #[serde(default)]
    doc: String,
    offers: Vec<(String, String, bool)>,
}

/// The entries of one kind, as the world has them and as the draft wants them.
#[derive(Default)]
struct Ticks {
    kind: String,
    to_allow: Vec<String>,
    to_deny: Vec<String>,
    /// All that the world should offer, those of kinds that are like this one included.
    wanted: Vec<String>,
}

impl Engine {
    /// The text of the file at `path` with a world added, or with the one called `replaced` made
    /// to offer what the draft does. Its patches, options, conditions and comments stay.
    pub fn write_world(
        &mut self,
        path: &str,
        text: &str,
        replaced: Option<&str>,
        draft: &WorldDraft,
    ) -> Result<String, Failure> {
        let (mut text, quoted) = (text.to_string(), quoted_name(&draft.name)?);
        match replaced {
            Some(old) if old == draft.name => {}
            Some(old) => text.replace_range(find(&text, old)?.1.span.range(), &quoted),
            None => drop(add_declaration(&mut text, &format!("world {quoted} {{}}"))),
        }
        let differing = self.ticks(path, &text, draft)?;
        let (stmt, _, lines) = find(&text, &draft.name)?;
        for line in lines.iter().rev() {
            forget_names(&mut text, line, &differing);
        }
        for line in self.ticks(path, &text, draft)?.iter().flat_map(Ticks::lines) {
            let (stmt, _, lines) = find(&text, &draft.name)?;
            let mut world = text[stmt.span.range()].to_string();
            // A comma would carry on the list of names in the line before.
            if !lines.is_empty() && !world[..world.len() - 1].trim_end_matches(' ').ends_with('\n')
            {
                world = spread(&world, &stmt, &lines);
            }
            add_line(&mut world, None, &line);
            text.replace_range(stmt.span.range(), &world);
        }
        if stmt.doc.trim() != draft.doc.trim() {
            set_doc(&mut text, stmt.span.start as usize, &draft.doc);
        }
        Ok(text)
    }

    /// How each kind differs between the world and the draft.
    fn ticks(&mut self, path: &str, text: &str, draft: &WorldDraft) -> Result<Vec<Ticks>, Failure> {
        self.begin();
        let loaded = self.load(&Script::unsaved(path, text), Purpose::Browse)?;
        let program = loaded.program();
        let mut kinds: Vec<_> =
            loaded.names().into_iter().filter_map(|it| Some((it.kind?, it.name))).collect();
        kinds.order_by_key(|(kind, _)| *kind);
        let mut wishes = FxHashMap::default();
        for (word, name, is_wanted) in &draft.offers {
            let (kind, _) = kinds.iter().find(|(_, name)| name == word).ok_or_else(|| {
                error("unknown-kind", format!("There is no kind called `{word}`."))
            })?;
            let entry = program.find_entry(*kind, name);
            wishes.insert(entry.ok_or_else(|| program.no_entry(*kind, name, None))?, *is_wanted);
        }
        look(&loaded, |machine| {
            let world = machine.world_named(&Value::Text(draft.name.trim().into()))?;
            machine.set_world(world);
            let mut all = Vec::new();
            for (kind, word) in kinds {
                let mut ticks = Ticks { kind: word, ..Ticks::default() };
                for &id in &program[kind].entries {
                    let (is_offered, name) = (is_offered(machine, id)?, &program[id].name);
                    let is_wanted = wishes.get(&id).copied().unwrap_or(is_offered);
                    ticks.wanted.extend(is_wanted.then(|| name.clone()));
                    if is_wanted != is_offered && program[id].kind == kind {
                        let list = if is_wanted { &mut ticks.to_allow } else { &mut ticks.to_deny };
                        list.push(name.clone());
                    }
                }
                all.push(ticks);
            }
            Ok(all)
        })
    }
}

pub(super) fn is_offered(machine: &mut Machine, id: EntryId) -> Eval<bool> {
    match &machine.listed_entry(id)? {
        Value::Entry(entry) => machine.is_offered(entry),
        _ => Ok(false),
    }
}

fn find(text: &str, wanted: &str) -> Fallible<(Stmt, Name, Vec<WorldLine>)> {
    let found = statements(text).into_iter().find_map(|stmt| match stmt.kind.clone() {
        StmtKind::World { name, lines, .. } if is_same_name(&name.text, wanted) => {
            Some((stmt, name, lines))
        }
        _ => None,
    });
    found.ok_or_else(|| {
        error("unknown-world", format!("This file declares no world \"{wanted}\"."))
            .help("If it does, mend the errors in that world first.")
    })
}

/// Takes the entries that were ticked the other way out of a line that only lists names.
fn forget_names(text: &mut String, line: &WorldLine, differing: &[Ticks]) {
    let (selection, is_allowed) = match &line.kind {
        WorldLineKind::Allow(selection) => (selection, true),
        WorldLineKind::Deny(selection) => (selection, false),
        _ => return,
    };
    let kind = path_text(&selection.kind);
    let Some(ticks) = differing.iter().find(|ticks| ticks.kind == kind) else { return };
    let changed = if is_allowed { &ticks.to_deny } else { &ticks.to_allow };
    let is_changed = |name: &&Name| changed.iter().any(|it| is_same_name(it, &name.text));
    let gone: Vec<_> = selection.names.iter().filter(is_changed).collect();
    if gone.is_empty() || selection.condition.is_some() {
        return;
    }
    if gone.len() == selection.names.len() {
        return remove_item(text, line.span.range());
    }
    gone.iter().rev().for_each(|name| remove_item(text, name.span.range()));
}

/// A world whose closing brace shares a line with its last line, with that line on its own.
fn spread(world: &str, stmt: &Stmt, lines: &[WorldLine]) -> String {
    let first = lines.first().map_or(0, |line| line.span.start - stmt.span.start) as usize;
    let (head, body) = world[..world.len() - 1].split_at(first);
    match head.contains('\n') {
        true => format!("{head}{}\n}}", body.trim_end()),
        false => format!("{}\n  {}\n}}", head.trim_end(), body.trim_end()),
    }
}

impl Ticks {
    /// Whichever is shorter: denying by name, or denying the kind and allowing by name.
    fn lines(&self) -> Vec<String> {
        if self.wanted.len() < self.to_deny.len() {
            return [vec![format!("deny {}", self.kind)], self.naming("allow", &self.wanted)]
                .concat();
        }
        [self.naming("deny", &self.to_deny), self.naming("allow", &self.to_allow)].concat()
    }

    fn naming(&self, verb: &str, names: &[String]) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for name in names.iter().map(|name| quote(name)) {
            match lines.last_mut() {
                Some(line) if line.len() + name.len() < LONGEST_LINE => {
                    *line += &format!(", {name}")
                }
                _ => lines.push(format!("{verb} {} {name}", self.kind)),
            }
        }
        lines
    }
}
