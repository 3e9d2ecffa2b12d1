//! `toad book`: what the world offers, as a rulebook.
//!
//! The chapters are gathered from the loaded rules into a [`Book`], which knows no format. `html`
//! and `markdown` then write it out, and both pass every piece of a user's text through `prose`.

mod choice;
mod entries;
mod gather;
mod house;
mod html;
mod markdown;
mod prose;
mod tables;
mod telling;

pub(crate) use choice::{Choice, Selection};
pub(crate) use gather::gather;

pub(crate) struct Book {
    title: String,
    /// Markdown.
    preface: String,
    chapters: Vec<Chapter>,
}

struct Chapter {
    id: String,
    title: String,
    blocks: Vec<Block>,
}

enum Block {
    /// Markdown.
    Prose(String),
    Table(Table),
    /// A titled part of a chapter, listed in the contents.
    Section(Chapter),
    /// Stat blocks, which may stand side by side.
    Cards(Vec<Item>),
    /// An entry laid out by its own `sheet`, with the entries that it refers to.
    Sheet(Item),
    /// What each field means, in Markdown.
    Glossary(Vec<(String, String)>),
}

#[derive(Default)]
struct Table {
    header: Vec<String>,
    rows: Vec<Row>,
}

#[derive(Default)]
struct Row {
    /// Empty if nothing links to it.
    id: String,
    cells: Vec<Phrase>,
    notes: Notes,
}

/// One entry.
#[derive(Default)]
struct Item {
    id: String,
    name: String,
    /// Markdown that stands in place of `stats`, if the entry lays itself out.
    layout: String,
    stats: Vec<(String, Phrase)>,
    notes: Notes,
}

/// What is too large for a cell.
#[derive(Default)]
struct Notes {
    /// Markdown.
    doc: String,
    strips: Vec<Strip>,
    /// Rules written as code, in words, each with its field's heading.
    rules: Vec<(String, Phrase)>,
}

/// A run of results, such as an Lgaite.
struct Strip {
    title: String,
    /// Empty, or one for each cell.
    header: Vec<String>,
    cells: Vec<String>,
}

type Phrase = Vec<Piece>;

#[derive(Clone, PartialEq)]
enum Piece {
    Text(String),
    /// A rule that is only code.
    Untold,
    /// Markdown on one line.
    Prose(String),
    Link {
        text: String,
        id: String,
    },
}

impl Piece {
    fn text(&self) -> &str {
        match self {
            Piece::Text(text) | Piece::Prose(text) | Piece::Link { text, .. } => text,
            Piece::Untold => "a special rule",
        }
    }
}

fn words(text: impl Into<String>) -> Phrase {
    vec![Piece::Text(text.into())]
}

impl Book {
    pub fn is_empty(&self) -> bool {
        self.chapters.is_empty()
    }
}

impl Notes {
    fn is_empty(&self) -> bool {
        self.doc.is_empty() && self.strips.is_empty() && self.rules.is_empty()
    }
}

impl Table {
    fn new(header: &[&str], rows: impl IntoIterator<Item = Vec<Phrase>>) -> Table {
        let rows = rows.into_iter().map(|cells| Row { cells, ..Row::default() }).collect();
        Table { header: header.iter().map(|&name| name.into()).collect(), rows }
    }

    /// For each column, whether it holds only figures, which line up on the right.
    fn numeric_columns(&self) -> Vec<bool> {
        let is_figure = |cell: &Phrase| {
            crate::display::is_figure(&cell.iter().map(Piece::text).collect::<String>())
                || cell.is_empty()
        };
        let is_numeric = |at: usize| {
            at > 0 && self.rows.iter().filter_map(|row| row.cells.get(at)).all(is_figure)
        };
        (0..self.header.len()).map(is_numeric).collect()
    }
}

impl Chapter {
    fn sections(&self) -> impl Iterator<Item = (&str, &str)> {
        self.blocks.iter().flat_map(|block| match block {
            Block::Section(section) => vec![(&*section.id, &*section.title)],
            Block::Sheet(item) => vec![(&*item.id, &*item.name)],
            Block::Cards(items) => {
                let laid_out = items.iter().filter(|item| !item.layout.is_empty());
                laid_out.map(|item| (&*item.id, &*item.name)).collect()
            }
            _ => Vec::new(),
        })
    }
}
