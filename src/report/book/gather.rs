//! Decides what goes into the book, and gives each thing an address for links.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::choice::{Chooser, Selection};
use super::telling::is_untold;
use super::{Block, Book, Chapter, Piece, Table, words};
use crate::diagnostic::{Eval, Fault, FileId, Span};
use crate::display::heading;
use crate::eval::Machine;
use crate::program::{CodeId, EntryId, KindId, Program};
use crate::session::Named;
use crate::sorting::OrderBy;
use crate::syntax::InnerDocs;
use crate::value::{Entry, Value};

pub(super) struct Editor<'a, 'p> {
    pub machine: &'a mut Machine<'p>,
    pub program: &'p Program,
    pub names: &'a [Named],
    pub functions: FxHashMap<&'a str, &'a Named>,
    pub kinds: FxHashMap<&'a str, KindId>,
    selection: &'a Selection,
    pub chooser: Chooser<'a>,
    /// The addresses of the entries and tables that are in the book.
    pub entry_ids: FxHashMap<EntryId, String>,
    pub table_ids: FxHashMap<CodeId, (String, String)>,
    taken: FxHashSet<String>,
    initials: FxHashSet<&'p str>,
    pub inner_docs: FxHashMap<FileId, InnerDocs<'p>>,
    pub warnings: Vec<Fault>,
    pub warned_at: FxHashSet<Span>,
}

/// The book, and a warning for each rule that it cannot put in words.
pub(crate) fn gather(
    machine: &mut Machine,
    names: &[Named],
    selection: &Selection,
) -> Eval<(Book, Vec<Fault>)> {
    let program = machine.program;
    let functions = names.iter().filter(|named| named.what == "function");
    let mut editor = Editor {
        machine,
        program,
        names,
        functions: functions.map(|named| (named.name.as_str(), named)).collect(),
        kinds: names.iter().filter_map(|named| Some((named.name.as_str(), named.kind?))).collect(),
        selection,
        chooser: Chooser::new(selection),
        entry_ids: FxHashMap::default(),
        table_ids: FxHashMap::default(),
        taken: FxHashSet::default(),
        initials: initials(program),
        inner_docs: FxHashMap::default(),
        warnings: Vec::new(),
        warned_at: FxHashSet::default(),
    };
    let is_whole = selection.only.is_empty();
    let (kinds, tables) = (editor.offered()?, editor.find_tables()?);
    editor.chooser.finish(editor.kinds.keys().copied())?;
    let mut chapters = Vec::new();
    if is_whole {
        chapters.extend(editor.house_rules()?);
    }
    for (kind, entries) in &kinds {
        chapters.push(editor.kind_chapter(*kind, entries)?);
    }
    chapters.extend(editor.tables_chapter(&tables)?);
    if is_whole {
        chapters.extend(editor.rules_chapter()?);
    }
    let world = program.home_world.map(|world| &program[world]);
    let preface = world.map(|world| editor.for_players(&world.doc, world.span)).unwrap_or_default();
    editor.warnings.order_by_key(|warning| warning.span);
    Ok((Book { title: selection.title.clone(), preface, chapters }, editor.warnings))
}

/// The pairs of capitals, such as "DX", that stand as words in the docs of fields.
fn initials(program: &Program) -> FxHashSet<&str> {
    let docs = program.kinds.iter().flat_map(|kind| &kind.fields).map(|field| &field.doc);
    let words = docs.flat_map(|doc| doc.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| word.len() == 2 && word.chars().all(char::is_uppercase)).collect()
}

impl Editor<'_, '_> {
    /// A field's name as a heading: `adj_dx` is "Adj DX" if the docs write it so.
    pub fn label(&self, field: &str) -> String {
        let words = field.split('_');
        let words =
            words.map(|word| self.initials.get(&*word.to_uppercase()).copied().unwrap_or(word));
        heading(&words.collect::<Vec<_>>().join(" "))
    }

    pub fn wants(&self, declared_at: Span) -> bool {
        !(self.selection.homebrew && self.program.sources.is_library(declared_at))
    }

    /// An address that nothing else has, made from a name, such as `spell-magic-missile`.
    pub fn new_id(&mut self, name: &str) -> String {
        let parts = name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
        let mut id: String =
            parts.collect::<Vec<_>>().join("-").to_lowercase().chars().take(80).collect();
        if id.is_empty() || self.taken.contains(&id) {
            id += &format!("_{}", self.taken.len());
        }
        self.taken.insert(id.clone());
        id
    }

    /// A chapter, unless it would be empty.
    pub fn chapter(&mut self, title: &str, blocks: Vec<Block>) -> Option<Chapter> {
        (!blocks.is_empty()).then(|| Chapter {
            id: self.new_id(title),
            title: title.into(),
            blocks,
        })
    }

    /// Each kind that has entries of its own on offer, with those entries.
    fn offered(&mut self) -> Eval<Vec<(KindId, Vec<Rc<Entry>>)>> {
        let program = self.program;
        let mut kinds: Vec<KindId> = (0..program.kinds.len()).map(KindId).collect();
        kinds.retain(|&kind| !program[kind].name.starts_with('_'));
        let mut offered = Vec::new();
        for kind in kinds {
            let mut own = Vec::new();
            for value in self.machine.entries(kind)? {
                let Value::Entry(entry) = value else { continue };
                let listed = entry
                    .origin
                    .listed
                    .filter(|&id| entry.kind() == kind && self.wants(program[id].span));
                if let Some(listed) = listed
                    && self.chooser.takes_entry(self.machine, &entry)?
                {
                    let id = self.new_id(&format!("{} {}", program[kind].name, &*entry.name));
                    self.entry_ids.insert(listed, id);
                    own.push(entry);
                }
            }
            offered.extend((!own.is_empty()).then_some((kind, own)));
        }
        // Sheets refer to everything else, so they come last, as an appendix would.
        offered.order_by_key(|(kind, _)| program.public_fields(*kind).any(|name| name == "sheet"));
        Ok(offered)
    }

    /// The user's own documented rules, and the letters that formulas are written in. A library's
    /// functions are for script writers, who have `toad doc`.
    fn rules_chapter(&mut self) -> Eval<Option<Chapter>> {
        let mut documented: Vec<&Named> =
            self.names.iter().filter(|named| !named.doc.is_empty()).collect();
        documented.order_by_key(|named| named.span);
        let mut blocks = Vec::new();
        for named in documented.iter().filter(|named| !self.program.sources.is_library(named.span))
        {
            let value = match (named.what, named.option) {
                (_, Some(option)) => Some(self.machine.option(option)?),
                ("function" | "let" | "scale", _) => None,
                _ => continue,
            };
            let mut parts = vec![Block::Prose(named.doc.clone())];
            match value {
                Some(Value::Function(code)) if self.table_ids.contains_key(&code) => continue,
                Some(value) if !value.is_callable() => {
                    let phrase = self.phrase(&value, None)?;
                    let table = (!is_untold(&phrase))
                        .then(|| Table::new(&["In this book"], [vec![phrase]]));
                    parts.extend(table.map(Block::Table));
                }
                _ => {}
            }
            let scales = self
                .program
                .scales
                .iter()
                .filter(|scale| named.what == "scale" && scale.name == named.name);
            parts.extend(
                scales
                    .take(1)
                    .map(|scale| Block::Prose(format!("In order: {}.", scale.members.join(", ")))),
            );
            blocks.extend(self.chapter(&heading(&named.name), parts).map(Block::Section));
        }
        let letters =
            documented.iter().filter(|named| named.what == "letter" && self.wants(named.span));
        let rows = letters.map(|named| {
            vec![words(&named.name), vec![Piece::Prose(self.for_players(&named.doc, named.span))]]
        });
        let letters = Table::new(&["Letter", "Stands for"], rows);
        if !letters.rows.is_empty() {
            let how = "In a formula, add up the letters and divide by the number. A repeated letter counts each time.";
            let parts = vec![Block::Prose(how.into()), Block::Table(letters)];
            blocks.extend(self.chapter("Formulas", parts).map(Block::Section));
        }
        Ok(self.chapter("Rules", blocks))
    }
}
