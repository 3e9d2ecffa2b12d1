//! How the world in force differs from the rules as written.

use super::entries::plural_heading;
use super::gather::Editor;
use super::telling::is_untold;
use super::{Block, Chapter, Notes, Phrase, Piece, Row, Table, words};
use crate::diagnostic::Eval;
use crate::display::heading;
use crate::eval::WorldKey;
use crate::program::{CodeId, EntryId, KindId, OptionId, Symbol};
use crate::value::{Entry, Value};

impl Editor<'_, '_> {
    pub fn house_rules(&mut self) -> Eval<Option<Chapter>> {
        let program = self.program;
        let mut blocks = Vec::new();
        for &world in program.world_lineage(program.home_world).iter().rev().skip(1) {
            let (name, doc) =
                (&program[world].name, self.for_players(&program[world].doc, program[world].span));
            let parts = (!doc.is_empty()).then(|| Block::Prose(doc.clone())).into_iter().collect();
            blocks.extend(self.chapter(&format!("As in {name}"), parts).map(Block::Section));
        }
        blocks.extend(self.remarks());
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

    /// The `##` texts above the world's `allow`, `deny` and `patch` lines.
    fn remarks(&mut self) -> Vec<Block> {
        let program = self.program;
        let lineage = program.world_lineage(program.home_world);
        let lines = lineage.iter().flat_map(|&world| &program[world].lines);
        let docs: indexmap::IndexSet<String> =
            lines.map(|line| self.doc_above(line.span)).collect();
        docs.into_iter().filter(|doc| !doc.is_empty()).map(Block::Prose).collect()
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
        let changed: indexmap::IndexMap<OptionId, CodeId> = sets.copied().collect();
        let mut table = Table::new(&["Rule", "Usually", "Here"], []);
        for (option, set) in changed {
            let (def, line) = (&program[option], program[set].span);
            let usual = self
                .machine
                .in_world(WorldKey::default(), |machine| machine.run(def.default, &[]))?;
            let here = self.machine.option(option)?;
            let (usual, here) = (self.usual(&usual)?, self.or_nothing(&here)?);
            let named = self.names.iter().find(|named| named.option == Some(option));
            let doc = named.map(|named| self.for_players(&named.doc, named.span));
            let mut notes = Notes { doc: doc.unwrap_or_default(), ..Notes::default() };
            let here = match self.doc_above(line) {
                doc if doc.is_empty() => here,
                doc if is_untold(&here) || matches!(here[..], [Piece::Prose(_)]) => {
                    vec![Piece::Prose(doc)]
                }
                doc => {
                    notes.doc = format!("{doc} {}", notes.doc);
                    here
                }
            };
            if is_untold(&here) {
                self.note_untold(&format!("the house rule `{}`", def.name), line, "its `set`");
            }
            let cells = vec![words(heading(&def.name)), usual, here];
            table.rows.push(Row { cells, notes, ..Row::default() });
        }
        Ok(table)
    }

    /// What stood before the world changed it. Its code needs no telling.
    fn usual(&mut self, value: &Value) -> Eval<Phrase> {
        let phrase = self.or_nothing(value)?;
        Ok(if is_untold(&phrase) { words("the usual rule") } else { phrase })
    }

    /// What a patch made of a field: in words, or by the text above the field or the patch.
    fn patched(&mut self, value: &Value, entry: &Entry, field: Symbol) -> Eval<Phrase> {
        let (program, phrase) = (self.program, self.or_nothing(value)?);
        let Some(setting) = self.machine.settings_of(entry, field).pop() else { return Ok(phrase) };
        let span = program[setting.value].span;
        let mut told = self.or_its_text(phrase, span);
        for &patch in
            entry.origin.patches.iter().filter(|&&patch| program[patch].span.contains(span))
        {
            told = self.or_its_text(told, program[patch].span);
        }
        if is_untold(&told) {
            self.note_untold(&format!("this change to `{}`", &program[field]), span, "its `patch`");
        }
        Ok(told)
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
                let (usual, changed) = (self.usual(&usual)?, self.patched(&changed, entry, field)?);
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
