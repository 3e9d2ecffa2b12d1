//! `toad book`: what the world offers, as a rulebook.
//!
//! The chapters are gathered from the loaded rules into a [`Book`], which knows no format. `html`
//! and `markdown` then write it out, and both pass every piece of a user's text through `prose`.

mod entries;
mod gather;
mod house;
mod html;
mod markdown;
mod prose;
mod tables;

pub(crate) use gather::{Selection, gather};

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
    Sheet {
        item: Item,
        markdown: String,
    },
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
struct Item {
    id: String,
    name: String,
    stats: Vec<(String, Phrase)>,
    notes: Notes,
}

/// What is too large for a cell.
#[derive(Default)]
struct Notes {
    /// Markdown.
    doc: String,
    strips: Vec<Strip>,
    /// Rules written as code, each with its field's heading.
    code: Vec<(String, String)>,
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
    Code(String),
    /// Markdown on one line.
    Prose(String),
    Link {
        text: String,
        id: String,
    },
}

impl Piece {
    fn text(&self) -> &str {
        let (Piece::Text(text) | Piece::Code(text) | Piece::Prose(text) | Piece::Link { text, .. }) =
            self;
        text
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
        self.doc.is_empty() && self.strips.is_empty() && self.code.is_empty()
    }
}

impl Table {
    fn new(header: &[&str], rows: impl IntoIterator<Item = Vec<Phrase>>) -> Table {
        let rows = rows.into_iter().map(|cells| Row { cells, ..Row::default() }).collect();
        Table { header: header.iter().map(|&name| name.into()).collect(), rows }
    }

    /// For each column, whether it holds only figures, which line up on the right.
    fn numeric_columns(&self) -> Vec<bool> {
        let is_figure =
            |cell: &Phrase| cell.iter().all(|piece| crate::display::is_figure(piece.text()));
        let is_numeric = |at: usize| {
            at > 0 && self.rows.iter().filter_map(|row| row.cells.get(at)).all(is_figure)
        };
        (0..self.header.len()).map(is_numeric).collect()
    }
}

impl Chapter {
    fn sections(&self) -> impl Iterator<Item = (&str, &str)> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Section(section) => Some((&*section.id, &*section.title)),
            Block::Sheet { item, .. } => Some((&*item.id, &*item.name)),
            _ => None,
        })
    }
}
