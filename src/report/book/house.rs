//! How the world in force differs from the rules as written.

use super::entries::plural_heading;
use super::gather::Editor;
use super::{Block, Chapter, Phrase, Piece, Table, words};
use crate::diagnostic::Eval;
use crate::display::heading;
use crate::eval::WorldKey;
use crate::program::{EntryId, KindId, OptionId, Symbol};
use crate::value::Value;

impl Editor<'_, '_> {
    pub fn house_rules(&mut self) -> Eval<Option<Chapter>> {
        let program = self.program;
        let mut blocks = Vec::new();
        for &world in program.world_lineage(program.home_world).iter().rev().skip(1) {
            let (name, doc) = (&program[world].name, &program[world].doc);
            let parts = (!doc.is_empty()).then(|| Block::Prose(doc.clone())).into_iter().collect();
            blocks.extend(self.chapter(&format!("As in {name}"), parts).map(Block::Section));
        }
        let tables = [
            ("Changed rules", self.changed_options()?),
            ("Changed entries", self.changed_entries()?),
            ("What is on offer", self.shortages()?),
        ];
        for (title, table) in tables.into_iter().filter(|(_, table)| !table.rows.is_empty()) {
            blocks.extend(self.chapter(title, vec![Block::Table(table)]).map(Block::Section));
        }
        Ok(self.chapter("House rules", blocks))
    }

    fn or_nothing(&mut self, value: &Value) -> Eval<Phrase> {
        Ok(Some(self.phrase(value, None)?)
            .filter(|phrase| !phrase.is_empty())
            .unwrap_or(words("–")))
    }

    fn changed_options(&mut self) -> Eval<Table> {
        let program = self.program;
        let lineage = program.world_lineage(program.home_world);
        let sets = lineage.iter().flat_map(|&world| &program[world].sets).chain(&program.overrides);
        let changed: indexmap::IndexSet<OptionId> = sets.map(|(option, _)| *option).collect();
        let mut table = Table::new(&["Rule", "Usually", "Here"], []);
        for option in changed {
            let def = &program[option];
            let usual = self
                .machine
                .in_world(WorldKey::default(), |machine| machine.run(def.default, &[]))?;
            let here = self.machine.option(option)?;
            let mut row = super::Row {
                cells: vec![words(heading(&def.name)), self.rule(&usual)?, self.rule(&here)?],
                ..Default::default()
            };
            let named = self.names.iter().find(|named| named.option == Some(option));
            row.notes.doc = named.map(|named| named.doc.clone()).unwrap_or_default();
            table.rows.push(row);
        }
        Ok(table)
    }

    /// An option's value. A function with a name is told by its documentation, if it has any.
    fn rule(&mut self, value: &Value) -> Eval<Phrase> {
        let phrase = self.or_nothing(value)?;
        let [Piece::Code(name)] = &phrase[..] else { return Ok(phrase) };
        let is_own = |named: &&crate::session::Named| {
            named.name == *name && !self.program.sources.is_library(named.span)
        };
        let doc =
            self.names.iter().find(is_own).map(|named| &named.doc).filter(|doc| !doc.is_empty());
        Ok(doc.map_or(phrase.clone(), |doc| vec![Piece::Prose(doc.clone())]))
    }

    fn changed_entries(&mut self) -> Eval<Table> {
        let program = self.program;
        let mut rows = Vec::new();
        let current =
            |id: &EntryId| program.find_entry(program[*id].kind, &program[*id].name) == Some(*id);
        for id in (0..program.entries.len())
            .map(EntryId)
            .filter(|id| program.home_world.is_some() && current(id))
        {
            let here = self.machine.listed_entry(id)?;
            let Value::Entry(entry) = &here else { continue };
            if entry.origin.patches.is_empty() || !self.machine.is_offered(entry)? {
                continue;
            }
            let settings = entry.origin.patches.iter().flat_map(|&patch| &program[patch].settings);
            let fields: indexmap::IndexSet<Symbol> =
                settings.map(|setting| setting.field).collect();
            for field in fields.into_iter().filter(|&field| !program[field].starts_with('_')) {
                let usual = self.machine.in_world(WorldKey::default(), |machine| {
                    let unpatched = machine.listed_entry(id)?;
                    machine.held(&unpatched, field)
                })?;
                let changed = self.machine.held(&here, field)?;
                let (usual, changed) = (self.or_nothing(&usual)?, self.or_nothing(&changed)?);
                if usual != changed {
                    rows.push(vec![
                        vec![self.entry_link(Some(id), &entry.name)],
                        words(self.label(&program[field])),
                        usual,
                        changed,
                    ]);
                }
            }
        }
        Ok(Table::new(&["Entry", "What", "Usually", "Here"], rows))
    }

    /// Counts alone: a book for players does not name what their world lacks.
    fn shortages(&mut self) -> Eval<Table> {
        let program = self.program;
        let mut rows = Vec::new();
        for kind in (0..program.kinds.len()).map(KindId).filter(|_| program.home_world.is_some()) {
            let all = program[kind].entries.iter().filter(|&&id| program[id].kind == kind).count();
            let is_own =
                |value: &&Value| matches!(value, Value::Entry(entry) if entry.kind() == kind);
            let offered = self.machine.entries(kind)?.iter().filter(is_own).count();
            if offered < all {
                rows.push(vec![
                    words(plural_heading(&program[kind].name)),
                    words(all.to_string()),
                    words(offered.to_string()),
                ]);
            }
        }
        Ok(Table::new(&["Kind", "Usually", "Here"], rows))
    }
}
