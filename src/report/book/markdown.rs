//! The book as Markdown, for a wiki, a repository or Homebrewery.

use pulldown_cmark::{Alignment, Event, Tag, TagEnd, TextMergeStream};

use super::prose::{events, inline_events, without_title};
use super::{Block, Book, Chapter, Item, Notes, Phrase, Piece, Table};
use crate::display::one_line;

impl Book {
    pub fn markdown(&self) -> String {
        let mut parts = vec![
            format!("# {}", escape(&self.title)),
            prose(&self.preface, 1),
            "## Contents".into(),
        ];
        let mut contents = Vec::new();
        for chapter in &self.chapters {
            contents.push(format!("- {}", link(&chapter.title, &chapter.id)));
            contents
                .extend(chapter.sections().map(|(id, title)| format!("  - {}", link(title, id))));
        }
        parts.push(contents.join("\n"));
        self.chapters.iter().for_each(|chapter| section(chapter, 2, &mut parts));
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n") + "\n"
    }
}

/// Text on one line, in which nothing is markup.
///
/// Homebrewery gives a meaning to braces, square brackets, `^`, `\page` and most colons, and finds
/// some of them before it heeds a backslash. So those are written as entities.
fn escape(text: &str) -> String {
    let mut out = String::new();
    let line = one_line(text);
    for (at, c) in line.char_indices() {
        let before = &line[..at];
        let marks_list = matches!((c, at), ('-' | '+' | '=', 0) | ('.' | ')', 1..))
            && line[at + 1..].chars().next().is_none_or(|next| next == ' ' || next == c)
            && at < 10
            && before.chars().all(|c| c.is_ascii_digit());
        let after = &line[at + c.len_utf8()..];
        let is_plain_colon =
            after.starts_with(' ') || after.is_empty() && before.ends_with(char::is_alphanumeric);
        match c {
            ':' if is_plain_colon => out.push(c),
            ':' | '{' | '}' | '[' | ']' | '^' | '\\' | '$' => out += &format!("&#{};", c as u32),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            _ if marks_list || "`*_|#~".contains(c) => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    out
}

/// A code span. What could end one, end a table's cell or be obeyed by Homebrewery makes
/// it plain text instead.
fn code(text: &str) -> String {
    let line = one_line(text).split_whitespace().collect::<Vec<_>>().join(" ");
    if line.is_empty() || line.contains(['`', '|', '\\', ':', '{']) {
        escape(&line)
    } else {
        format!("`{line}`")
    }
}

fn link(text: &str, id: &str) -> String {
    format!("[{}](#{id})", escape(text))
}

/// Markdown has no way of its own to name a place.
fn anchor(id: &str) -> String {
    if id.is_empty() { String::new() } else { format!("<a id=\"{id}\"></a>") }
}

fn title(level: usize, id: &str, text: &str) -> String {
    format!("{} {}{}", "#".repeat(level), anchor(id), escape(text))
}

fn phrase(phrase: &Phrase) -> String {
    let are_texts = |a: &Piece, b: &Piece| matches!((a, b), (Piece::Text(_), Piece::Text(_)));
    let run = |pieces: &[Piece]| match pieces {
        [untold @ Piece::Untold] => format!("*{}*", untold.text()),
        [Piece::Prose(markdown)] => rewrite(inline_events(markdown)),
        [Piece::Link { text, id }] => link(text, id),
        texts => escape(&texts.iter().map(Piece::text).collect::<String>()),
    };
    phrase.chunk_by(are_texts).map(run).collect()
}

fn section(chapter: &Chapter, level: usize, parts: &mut Vec<String>) {
    parts.push(title(level, &chapter.id, &chapter.title));
    for block in &chapter.blocks {
        match block {
            Block::Prose(markdown) => parts.push(prose(markdown, level)),
            Block::Table(rows) => parts.push(table(rows)),
            Block::Section(inner) => section(inner, level + 1, parts),
            Block::Cards(items) => items.iter().for_each(|item| parts.extend(card(item))),
            Block::Sheet(item) => parts.extend(card(item)),
            Block::Glossary(fields) => {
                parts.push(list(
                    fields.iter().map(|(name, doc)| (name, rewrite(inline_events(doc)))),
                ));
            }
        }
    }
}

fn list<'a>(pairs: impl Iterator<Item = (&'a String, String)>) -> String {
    pairs
        .map(|(name, text)| format!("- **{}:** {text}", escape(name)))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Strips and rules, each with its heading.
fn extras(notes: &Notes) -> impl Iterator<Item = (&String, String)> {
    let strips = notes.strips.iter().map(|strip| (&strip.title, escape(&strip.cells.join("/"))));
    strips.chain(notes.rules.iter().map(|(name, rule)| (name, phrase(rule))))
}

fn card(item: &Item) -> [String; 4] {
    let sheet = without_title(&item.layout, &item.name);
    let stats = item.stats.iter().map(|(name, value)| (name, phrase(value)));
    let extras = extras(&item.notes).filter(|_| sheet.is_empty());
    [
        title(3, &item.id, &item.name),
        prose(&item.notes.doc, 3),
        prose(sheet, 3),
        list(stats.chain(extras)),
    ]
}

fn table(table: &Table) -> String {
    let has_notes = table.rows.iter().any(|row| !row.notes.is_empty());
    let line = |cells: Vec<String>, last: String| {
        let cells: Vec<String> = cells.into_iter().chain(has_notes.then_some(last)).collect();
        format!("| {} |", cells.join(" | "))
    };
    let rules = table
        .numeric_columns()
        .into_iter()
        .map(|is_numeric| if is_numeric { "--:" } else { "---" }.into());
    let mut lines = vec![
        line(table.header.iter().map(|name| escape(name)).collect(), "Notes".into()),
        line(rules.collect(), "---".into()),
    ];
    for row in &table.rows {
        let mut cells: Vec<String> = row.cells.iter().map(phrase).collect();
        cells.iter_mut().take(1).for_each(|first| first.insert_str(0, &anchor(&row.id)));
        let extras =
            extras(&row.notes).map(|(name, text)| format!(" **{}:** {text}", escape(name)));
        let notes: String =
            std::iter::once(rewrite(inline_events(&row.notes.doc))).chain(extras).collect();
        lines.push(line(cells, notes.trim().into()));
    }
    lines.join("\n")
}

fn prose(markdown: &str, under: usize) -> String {
    rewrite(events(markdown, under).into_iter())
}

/// Writes Markdown again from its events, so that only what they allow is markup.
fn rewrite<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let mut writer = Writer::default();
    TextMergeStream::new(events).for_each(|event| writer.take(event));
    writer.out.trim_end().into()
}

#[derive(Default)]
struct Writer {
    out: String,
    /// What starts each line, for every quotation and list item that is open.
    margins: Vec<String>,
    /// For each open list that has numbers, the next number and the mark after it.
    lists: Vec<Option<(u64, char)>>,
    /// The mark of a numbered list that has just ended. Only another mark starts a new list.
    ended_mark: Option<char>,
    links: Vec<String>,
    alignments: Vec<Alignment>,
    in_code: bool,
    /// How many line breaks are due before the next text.
    breaks: usize,
}

impl Writer {
    fn put(&mut self, text: &str) {
        let margin: String = self.margins.iter().take(20).map(String::as_str).collect();
        for _ in 0..std::mem::take(&mut self.breaks) {
            self.out.truncate(self.out.trim_end_matches(' ').len());
            self.out += &if self.out.is_empty() { margin.clone() } else { format!("\n{margin}") };
        }
        self.out += text;
        self.ended_mark = None;
    }

    fn pause(&mut self, breaks: usize) {
        self.breaks = self.breaks.max(breaks);
    }

    fn take(&mut self, event: Event) {
        match event {
            // A fence could be closed by the code inside it, so each line is a span of its own.
            Event::Text(text) if self.in_code => text.lines().for_each(|line| {
                self.put(&code(line));
                self.pause(2);
            }),
            Event::Text(text) => self.put(&escape(&text)),
            Event::Code(text) => self.put(&code(&text)),
            Event::SoftBreak => self.put(" "),
            Event::HardBreak => {
                self.put("\\");
                self.pause(1);
            }
            Event::Rule => {
                self.put("***");
                self.pause(2);
            }
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Heading { level, .. } => self.put(&format!("{} ", "#".repeat(level as usize))),
            Tag::Emphasis => self.put("*"),
            Tag::Strong => self.put("**"),
            Tag::Link { dest_url, .. } => {
                let encoded = |c: char| {
                    if " \t\n<>()\\|\"`{}[]^".contains(c) {
                        format!("%{:02X}", c as u32)
                    } else {
                        c.into()
                    }
                };
                self.links.push(dest_url.chars().map(encoded).collect());
                // After a `!`, a link would be a picture.
                if self.out.ends_with('!') {
                    self.out.insert(self.out.len() - 1, '\\');
                }
                self.put("[");
            }
            Tag::BlockQuote(_) => {
                self.put("> ");
                self.margins.push("> ".into());
            }
            Tag::CodeBlock(_) => self.in_code = true,
            Tag::List(first) => {
                let mark = if self.ended_mark == Some('.') { ')' } else { '.' };
                self.lists.push(first.map(|number| (number, mark)));
                self.pause(1);
            }
            Tag::Item => {
                let mark = match self.lists.last_mut() {
                    Some(Some((next, mark))) => {
                        format!("{}{mark} ", std::mem::replace(next, *next + 1))
                    }
                    _ => "- ".into(),
                };
                self.put(&mark);
                self.margins.push(" ".repeat(mark.len()));
            }
            Tag::Table(alignments) => self.alignments = alignments,
            Tag::TableCell => self.put("| "),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis => self.put("*"),
            TagEnd::Strong => self.put("**"),
            TagEnd::Link => {
                let address = self.links.pop().unwrap_or_default();
                self.put(&format!("]({address})"));
            }
            TagEnd::TableCell => self.put(" "),
            TagEnd::TableHead | TagEnd::TableRow => {
                self.put("|");
                self.pause(1);
                if tag == TagEnd::TableHead {
                    let rule = |&alignment: &Alignment| {
                        if alignment == Alignment::Right { "| --: " } else { "| --- " }
                    };
                    self.put(&(self.alignments.iter().map(rule).collect::<String>() + "|"));
                    self.pause(1);
                }
            }
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.margins.pop();
                self.pause(1);
            }
            TagEnd::List(_) => {
                self.ended_mark = self.lists.pop().flatten().map(|(_, mark)| mark);
                self.pause(if self.lists.is_empty() { 2 } else { 1 });
            }
            _ => {
                self.in_code = false;
                self.pause(2);
            }
        }
    }
}
