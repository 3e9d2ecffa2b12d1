//! The tables and lists inside a page of Markdown.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::sheet::{Form, Row, Sheet, is_sentence};
use crate::diagnostic::{Fault, FileId, Span, warning};
use crate::display::clip;
use crate::sorting::OrderBy;

/// A paragraph that is no longer than this may be the caption of the table under it.
const LONGEST_CAPTION: usize = 60;
/// HTML that only styles its text. Any other tag is kept, since `<name>` may be a blank to fill in.
const STYLES: [&str; 12] =
    ["a", "b", "i", "u", "s", "em", "strong", "span", "sup", "sub", "small", "center"];

/// Stands for the bar in `[[Page|words]]` while a page is parsed, so that it ends no cell.
const LINK_BAR: &str = "\u{1f}";

/// The sheets of a text, if it is a page of Markdown. Beside tables, lists count only `with_lists`.
pub(super) fn sheets(
    text: &str,
    file: FileId,
    ending: &str,
    with_lists: bool,
    faults: &mut Vec<Fault>,
) -> Option<Vec<Sheet>> {
    let is_named = ["md", "markdown", "mdx"].contains(&ending);
    let is_rule = |line: &str| {
        line.contains('|') && line.contains('-') && line.chars().all(|c| "|-: \t>".contains(c))
    };
    if !is_named && !text.lines().any(is_rule) {
        return None;
    }
    let line_starts = text.match_indices('\n').map(|(at, _)| at + 1).collect();
    let mut page = Page { text, file, line_starts, ..Page::default() };
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_WIKILINKS
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    Parser::new_ext(&without_link_bars(text), options)
        .into_offset_iter()
        .for_each(|(event, range)| page.take(event, range));
    let Some(first) = page.tables.first() else {
        let is_text = !page.loose_rows.is_empty() || text.lines().any(starts_with_range);
        return Some(page.lists).filter(|lists| is_named && !lists.is_empty() && !is_text);
    };
    let is_in_a_cell =
        !is_named && text[..first.start.start as usize].matches('"').count() % 2 == 1;
    let is_one_table = page.tables.len() == 1
        && text.lines().all(|line| line.contains('|') || line.trim().is_empty());
    if is_in_a_cell || is_one_table && !page.loose_rows.is_empty() {
        return None;
    }
    faults.extend(page.loose_rows.iter().map(|&span| {
        let help = "A table needs a header, then a rule such as `|---|---|` with as many cells, and no empty line inside.";
        *warning("unread-row", "This looks like a row, but it is in no table and is left out.").at(span).help(help)
    }));
    if with_lists {
        page.tables.append(&mut page.lists);
        page.tables.order_by_key(|sheet| sheet.start);
    }
    Some(page.tables)
}

/// Markdown does not know a line such as `2-3. Rain` as an item.
fn starts_with_range(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < line.len()
        && rest
            .strip_prefix(['-', '–'])
            .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
}

/// The same text at the same offsets, with `LINK_BAR` inside its links.
fn without_link_bars(text: &str) -> String {
    let masked = |part: &str| match part.rsplit_once("[[") {
        Some((before, link))
            if link.ends_with("]]") && !link.contains('\n') && !link.contains("\\|") =>
        {
            format!("{before}[[{}", link.replacen('|', LINK_BAR, 1))
        }
        _ => part.into(),
    };
    text.split_inclusive("]]").map(masked).collect()
}

/// A cell with its Markdown, but without what only a table needs.
pub(super) fn as_written(cell: &str) -> String {
    ["<br>", "<br/>", "<br />"]
        .iter()
        .fold(cell.replace("\\|", "|"), |text, tag| text.replace(tag, "\n"))
}

#[derive(Default)]
struct Page<'a> {
    text: &'a str,
    file: FileId,
    line_starts: Vec<usize>,
    tables: Vec<Sheet>,
    lists: Vec<Sheet>,
    /// The first line with bars in each paragraph that has one.
    loose_rows: Vec<Span>,
    /// The last heading or caption.
    title: String,
    /// The sentences directly above the next table or list.
    doc: String,
    /// The warnings of the open table or list.
    faults: Vec<Fault>,
    /// Where in `words` the open link starts, and the open run of struck-out text.
    link_start: usize,
    struck_start: usize,
    /// The words of the cell, item, heading or paragraph that is being read.
    words: String,
    /// The rows of the open table, and the cells of its open row, each with its text.
    rows: Vec<Row>,
    cells: Vec<(String, Range<usize>)>,
    /// The items of the open list, and how many lists are open.
    items: Vec<Row>,
    depth: usize,
}

impl Page<'_> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Text(text) => self.words += &text,
            Event::Code(code) => self.words += without_roller(&code.replace(LINK_BAR, "|")),
            Event::Start(Tag::Link { .. }) => self.link_start = self.words.len(),
            Event::End(TagEnd::Link) => {
                let link = self.words.get(self.link_start..).unwrap_or_default();
                if let Some(bar) = link.find(LINK_BAR) {
                    self.words.replace_range(self.link_start..=self.link_start + bar, "");
                }
            }
            // One tilde means "about", or joins a range.
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough)
                if !self.text[range.clone()].starts_with("~~") =>
            {
                self.words.push('~')
            }
            Event::Start(Tag::Strikethrough) => self.struck_start = self.words.len(),
            Event::End(TagEnd::Strikethrough) => {
                self.words.truncate(self.words.floor_char_boundary(self.struck_start));
                let fault = warning("struck-out", "This is struck out, so it is left out.");
                self.faults
                    .push(*fault.at(self.span(range)).help("To keep it, delete its tildes."));
            }
            Event::Start(Tag::Table(_)) if self.depth == 0 => self.faults.clear(),
            Event::SoftBreak => self.words.push(' '),
            Event::HardBreak => self.words.push('\n'),
            Event::InlineHtml(tag) => self.tag(&tag),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => self.emphasis(range, 1),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => self.emphasis(range, 2),
            Event::Start(Tag::TableCell) => self.words.clear(),
            Event::End(TagEnd::TableCell) => {
                self.cells.push((std::mem::take(&mut self.words), range))
            }
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => self.end_row(range),
            Event::End(TagEnd::Table) => {
                let rows = std::mem::take(&mut self.rows);
                let table = self.sheet(Form::Markdown, rows);
                self.tables.extend(table);
            }
            Event::Start(Tag::List(_)) => {
                if self.depth == 0 {
                    self.faults.clear();
                }
                self.depth += 1;
            }
            Event::End(TagEnd::List(_)) => {
                self.depth -= 1;
                if self.depth == 0 {
                    let items = std::mem::take(&mut self.items);
                    let list = self.sheet(Form::List, items);
                    self.lists.extend(list);
                }
            }
            Event::Start(Tag::Item) if self.depth == 1 => self.words.clear(),
            Event::End(TagEnd::Item) if self.depth == 1 => {
                let mut row = self.row(range.clone());
                if self.text[range].lines().any(starts_with_range) {
                    let message = "A line that starts with a range is read as part of this item.";
                    let help = "To give results their own rolls, write the list as a table.";
                    self.faults.push(*warning("joined-line", message).at(row.span).help(help));
                }
                row.push(0, &self.words.replace(LINK_BAR, "|"), row.span);
                self.items.extend((!row.cells.is_empty()).then_some(row));
            }
            // What is nested in an item is part of its result.
            Event::Start(Tag::Item | Tag::Paragraph) if self.depth > 0 => self.words.push('\n'),
            Event::Start(Tag::Heading { .. } | Tag::Paragraph) => self.words.clear(),
            Event::End(TagEnd::Heading(_)) => {
                self.doc.clear();
                self.title = clip(self.words.trim(), 2 * LONGEST_CAPTION)
            }
            Event::End(TagEnd::Paragraph) if self.depth == 0 => self.end_paragraph(range),
            _ => {}
        }
    }

    fn tag(&mut self, tag: &str) {
        let name =
            tag.split(|c: char| !c.is_alphanumeric()).find(|it| !it.is_empty()).unwrap_or("");
        match name.to_lowercase().as_str() {
            "br" => self.words.push('\n'),
            name if STYLES.contains(&name) || tag.starts_with("<!--") => {}
            _ => self.words += tag,
        }
    }

    /// Keeps the stars of `1d6*10 or 1d4*100`, which Markdown would take for emphasis.
    fn emphasis(&mut self, range: Range<usize>, marks: usize) {
        let (before, inside) = (&self.text[..range.start], &self.text[range.start + marks..]);
        if before.ends_with(char::is_alphanumeric) && inside.starts_with(char::is_alphanumeric) {
            self.words += &self.text[range.start..range.start + marks];
        }
    }

    fn end_paragraph(&mut self, range: Range<usize>) {
        let source = &self.text[range.clone()];
        if let Some(line) =
            source.lines().find(|line| line.trim_start().starts_with('|') || line.contains("-|-"))
        {
            let start = range.start + source.find(line).unwrap_or(0);
            self.loose_rows.push(self.span(start..start + line.len()));
        } else if source.starts_with(['*', '_'])
            && source.trim_end().ends_with(['*', '_'])
            && self.words.len() <= LONGEST_CAPTION
        {
            self.title = self.words.trim().into();
        } else {
            let words = self.words.trim();
            self.doc =
                if is_sentence(words) { words.replace(LINK_BAR, "|") } else { String::new() };
        }
    }

    fn end_row(&mut self, range: Range<usize>) {
        let mut row = self.row(range.clone());
        let mut cells = std::mem::take(&mut self.cells);
        // Markdown drops the cells that the header has no room for, but an import must not.
        let end = cells.last().map_or(range.end, |(_, last)| last.end.min(range.end));
        cells.push((self.text[end..range.end].trim().trim_matches('|').into(), end..range.end));
        for (column, (text, range)) in cells.into_iter().enumerate() {
            row.push(column, &text.replace(LINK_BAR, "|"), self.span(range));
        }
        // Obsidian's `^id`, Homebrewery's `}}` and `\page`, and HTML may follow with no empty line.
        let line = self.text[row.span.range()].trim();
        let is_markup = !line.contains('|') && line.starts_with(['^', '{', '}', '\\', ':', '<']);
        if !row.cells.is_empty() && !is_markup {
            self.rows.push(row);
        }
    }

    fn sheet(&mut self, form: Form, rows: Vec<Row>) -> Option<Sheet> {
        let mut sheet = Sheet::of_rows(&self.title, form, rows.first()?.span, rows);
        (sheet.doc, sheet.faults) =
            (std::mem::take(&mut self.doc), std::mem::take(&mut self.faults));
        Some(sheet)
    }

    /// An empty row whose number is that of its line.
    fn row(&self, range: Range<usize>) -> Row {
        Row::new(
            self.line_starts.partition_point(|&start| start <= range.start) + 1,
            self.span(range),
        )
    }

    fn span(&self, range: Range<usize>) -> Span {
        let text = self.text.get(range.clone()).unwrap_or_default();
        let start = range.start + text.len() - text.trim_start().len();
        Span::new(self.file, start, start + text.trim().len())
    }
}

/// `dice: 2d6|avg`, as Obsidian's dice roller writes it, is `2d6`.
fn without_roller(code: &str) -> &str {
    let dice = code.strip_prefix("dice:").filter(|rest| !rest.contains('['));
    dice.and_then(|rest| rest.split('|').next()).map_or(code, str::trim)
}
