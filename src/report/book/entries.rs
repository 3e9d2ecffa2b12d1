//! A kind's entries: a table if they are small, and else stat blocks or their own sheets.

use std::rc::Rc;

use indexmap::IndexSet;

use super::gather::Editor;
use super::telling::is_untold;
use super::{Block, Chapter, Item, Phrase, Piece, Row, Strip, Table, words};
use crate::diagnostic::Eval;
use crate::display::{cell, heading, is_figure};
use crate::program::{Field, KindId, Symbol, Type};
use crate::value::{Entry, Roll, Value};

/// With more fields than this, a table would not fit a page.
const MOST_COLUMNS: usize = 5;
/// A list of numbers as long as this is a run of results, as `12/25/45/70` is.
const STRIP_LENGTHS: std::ops::RangeInclusive<usize> = 4..=12;

/// "Spells", "Accessories", "Classes".
pub(super) fn plural_heading(kind: &str) -> String {
    let name = heading(kind);
    match name.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies"),
        None if ["ss", "us", "x", "ch", "sh", "ero"].iter().any(|end| name.ends_with(end)) => {
            name + "es"
        }
        None if name.ends_with('s') => name,
        None => name + "s",
    }
}

impl Editor<'_, '_> {
    pub fn kind_chapter(&mut self, kind: KindId, entries: &[Rc<Entry>]) -> Eval<Chapter> {
        let (program, def) = (self.program, &self.program[kind]);
        let (mut items, mut stat_blocks, mut sheets) = (Vec::new(), Vec::new(), Vec::new());
        for entry in entries {
            if let Some(layout) = self.layout(entry, "stat_block")? {
                stat_blocks.push(Item { layout, ..self.item(entry, |_| false)? });
            } else if let Some(layout) = self.layout(entry, "sheet")? {
                // The sheet has the figures. Only links are added under it.
                let mut item = Item { layout, ..self.item(entry, refers)? };
                item.stats.retain(|(_, phrase)| {
                    phrase.iter().any(|piece| matches!(piece, Piece::Link { .. }))
                });
                sheets.push(Block::Sheet(item));
            } else {
                items.push(self.item(entry, |_| true)?);
            }
        }
        let used: IndexSet<&String> =
            items.iter().flat_map(|item| &item.stats).map(|(name, _)| name).collect();
        let fields = def.fields.iter().map(|field| (self.label(&program[field.name]), field));
        let shown: Vec<(String, &Field)> = fields.filter(|(name, _)| used.contains(name)).collect();
        let mut blocks = Vec::new();
        let declared = self.names.iter().find(|named| named.kind == Some(kind));
        let doc = declared.map_or(def.doc.clone(), |named| self.for_players(&def.doc, named.span));
        blocks.extend((!doc.is_empty()).then_some(Block::Prose(doc)));
        let glossary: Vec<_> = shown
            .iter()
            .map(|(name, field)| (name.clone(), self.for_players(&field.doc, field.span)))
            .filter(|(_, doc)| !doc.is_empty())
            .collect();
        blocks.extend((!glossary.is_empty()).then_some(Block::Glossary(glossary)));
        if shown.len() > MOST_COLUMNS {
            // In a stat block a 0 only takes room. In a column it keeps its place.
            items
                .iter_mut()
                .for_each(|item| item.stats.retain(|(_, phrase)| *phrase != words("0")));
            blocks.push(Block::Cards(items));
        } else if !items.is_empty() {
            let columns = shown.into_iter().map(|(name, _)| name).collect();
            blocks.push(Block::Table(tabulate(heading(&def.name), columns, items)));
        }
        blocks.extend((!stat_blocks.is_empty()).then_some(Block::Cards(stat_blocks)));
        blocks.extend(sheets);
        let title = plural_heading(&def.name);
        Ok(Chapter { id: self.new_id(&title), title, blocks })
    }

    /// The Markdown in a field by which an entry lays itself out.
    fn layout(&mut self, entry: &Rc<Entry>, field: &str) -> Eval<Option<String>> {
        Ok(match self.machine.get(&Value::Entry(entry.clone()), &field.into())? {
            Some(Value::Text(text)) if !text.trim().is_empty() => Some(text.to_string()),
            _ => None,
        })
    }

    fn item(&mut self, entry: &Rc<Entry>, wanted: fn(&Field) -> bool) -> Eval<Item> {
        let (program, listed) = (self.program, entry.origin.listed);
        let id = listed.and_then(|listed| self.entry_ids.get(&listed)).cloned();
        let mut item =
            Item { id: id.unwrap_or_default(), name: entry.name.to_string(), ..Item::default() };
        for (index, field) in program[entry.kind()].fields.iter().enumerate() {
            let name = &program[field.name];
            let is_hidden =
                matches!(name, "name" | "sheet" | "stat_block") || name.starts_with('_');
            if is_hidden || field.name != Symbol::DOC && !wanted(field) {
                continue;
            }
            match self.machine.held_field(entry, index)? {
                Value::Text(doc) if field.name == Symbol::DOC => {
                    item.notes.doc = listed
                        .map_or(doc.to_string(), |id| self.for_players(&doc, program[id].span));
                }
                Value::False => {}
                value => match (self.strip(name, &value)?, self.phrase(&value, Some(&field.ty))?) {
                    (Some(strip), _) => item.notes.strips.push(strip),
                    (None, phrase) if phrase.is_empty() => {}
                    (None, phrase)
                        if is_untold(&phrase) || matches!(phrase[..], [Piece::Prose(_)]) =>
                    {
                        self.add_rule(&mut item, entry, field, phrase);
                    }
                    (None, phrase) => item.stats.push((self.label(name), phrase)),
                },
            }
        }
        Ok(item)
    }

    /// A field that the entry gives as code. The text above that line tells it, or else the entry's.
    fn add_rule(&mut self, item: &mut Item, entry: &Entry, field: &Field, phrase: Phrase) {
        let program = self.program;
        let Some(setting) = self.machine.settings_of(entry, field.name).pop() else { return };
        let (span, label) = (program[setting.value].span, self.label(&program[field.name]));
        let told = self.or_its_text(phrase, span);
        if !is_untold(&told) {
            item.notes.rules.push((label, told));
        } else if item.notes.doc.is_empty() {
            let what = format!("the `{}` of \"{}\"", &program[field.name], item.name);
            self.note_untold(&what, span, "the entry, or above this field");
            item.notes.rules.push((label, told));
        }
    }

    /// An Lgaite, or any other run of numbers.
    fn strip(&mut self, field: &str, value: &Value) -> Eval<Option<Strip>> {
        let Value::List(list) = value else { return Ok(None) };
        let items = list.items();
        let is_lgaite = field == "lgaite" || field.ends_with("_lgaite");
        if !STRIP_LENGTHS.contains(&items.len())
            || !is_lgaite && items.iter().any(|item| item.as_number().is_none())
        {
            return Ok(None);
        }
        // An Lgaite has a result for each effect but the first, which is a miss.
        let effects = self
            .program
            .scales
            .iter()
            .find(|scale| scale.name == "Effect" && scale.members.len() == items.len() + 1);
        let header = effects
            .filter(|_| is_lgaite)
            .map(|scale| scale.members[1..].to_vec())
            .unwrap_or_default();
        let cells = items.iter().map(|item| self.machine.to_text(item)).collect::<Eval<_>>()?;
        Ok(Some(Strip { title: self.label(field), header, cells }))
    }

    /// A value in words, with a link for each entry and table that is in the book.
    pub fn phrase(&mut self, value: &Value, ty: Option<&Type>) -> Eval<Phrase> {
        self.machine.work(1)?;
        let (keys, inner) = match ty {
            Some(Type::Optional(inner)) => return self.phrase(value, Some(inner)),
            Some(Type::List(item)) => (None, Some(&**item)),
            Some(Type::Record(keys, item)) => (Some(&**keys), Some(&**item)),
            _ => (None, None),
        };
        let mut parts = Vec::new();
        match value {
            Value::True | Value::False => {
                return Ok(words(if matches!(value, Value::True) { "yes" } else { "no" }));
            }
            Value::Entry(entry) => {
                return Ok(vec![self.entry_link(entry.origin.listed, &entry.name)]);
            }
            Value::Function(code) => {
                return Ok(self
                    .table_link(*code)
                    .map_or_else(|| self.tell_function(*code), |link| vec![link]));
            }
            Value::Closure(_) | Value::Builtin(_) => return Ok(vec![Piece::Untold]),
            Value::Roll(roll) if let Roll::Fixed(fixed) = &**roll => {
                return self.phrase(fixed, None);
            }
            Value::Roll(roll) => {
                return Ok(Some(self.tell_roll(roll))
                    .filter(|told| *told != words("–"))
                    .unwrap_or_default());
            }
            Value::Range(_) => return Ok(words(self.machine.brief(value).replace("..", " to "))),
            Value::List(list) => {
                for item in list.items() {
                    parts.push(self.part(item, inner)?);
                }
            }
            Value::Record(record) => {
                for (key, item) in record.iter() {
                    let listed = if let Some(Type::Kind(kind)) = keys {
                        self.program.find_entry(*kind, key)
                    } else {
                        None
                    };
                    let key = if matches!(keys, Some(Type::Kind(_))) {
                        key.to_string()
                    } else {
                        key.replace('_', " ")
                    };
                    parts.push(
                        [vec![self.entry_link(listed, &key)], words(": "), self.part(item, inner)?]
                            .concat(),
                    );
                }
            }
            _ => {
                let text = cell(&self.machine.snapshot(value)?);
                return Ok(if text.is_empty() { Vec::new() } else { words(text) });
            }
        }
        let are_figures = parts.len() >= 4
            && parts.iter().all(|part| matches!(&part[..], [one] if is_figure(one.text())));
        Ok(parts.join(&Piece::Text(if are_figures { "/" } else { ", " }.into())))
    }

    /// An item of a list or a record. One that has items of its own goes in brackets.
    fn part(&mut self, value: &Value, ty: Option<&Type>) -> Eval<Phrase> {
        let phrase = self.phrase(value, ty)?;
        Ok(match value {
            _ if phrase.is_empty() => words("–"),
            Value::List(_) | Value::Record(_) => [words("("), phrase, words(")")].concat(),
            _ => phrase,
        })
    }

    pub fn entry_link(&self, listed: Option<crate::program::EntryId>, name: &str) -> Piece {
        match listed.and_then(|listed| self.entry_ids.get(&listed)) {
            Some(id) => Piece::Link { text: name.into(), id: id.clone() },
            None => Piece::Text(name.into()),
        }
    }
}

/// Whether a field names other entries.
fn refers(field: &Field) -> bool {
    field.ty.has_references() || matches!(&field.ty, Type::Record(keys, _) if keys.has_references())
}

fn tabulate(kind: String, columns: Vec<String>, items: Vec<Item>) -> Table {
    let row = |Item { id, name, mut stats, notes, .. }| {
        let mut cell = |column: &String| {
            stats
                .iter_mut()
                .find(|(name, _)| name == column)
                .map(|(_, phrase)| std::mem::take(phrase))
                .unwrap_or_default()
        };
        let cells = std::iter::once(words(name)).chain(columns.iter().map(&mut cell)).collect();
        Row { id, cells, notes }
    };
    let rows = items.into_iter().map(row).collect();
    Table { header: std::iter::once(kind).chain(columns).collect(), rows }
}
