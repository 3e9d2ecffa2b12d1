//! Markdown laid out for a terminal: a `sheet`, or the text of `##` comments.

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

use crate::display::{Style, bold, dim, safe, table, width_of, wrap};

/// Prose is hard to read in longer lines.
const WIDEST_PROSE: usize = 100;

pub(crate) fn markdown(text: &str, style: Style) -> String {
    let mut page = Page { style, ..Page::default() };
    super::markup::parse(text).into_iter().for_each(|event| page.take(event));
    page.end_text();
    page.lines.join("\n").trim_end().into()
}

#[derive(Default)]
struct Page {
    style: Style,
    lines: Vec<String>,
    /// The words of the block or cell being read.
    text: String,
    /// For each open list, the number of its next item if it has numbers.
    lists: Vec<Option<u64>>,
    /// What stands before the next line, if that starts an item.
    bullet: Option<String>,
    quotes: usize,
    rows: Vec<Vec<String>>,
    links: Vec<String>,
}

impl Page {
    fn take(&mut self, event: Event) {
        match event {
            Event::Text(text) => self.text += &safe(&text),
            Event::Code(code) => self.text += &format!("`{}`", safe(&code)),
            Event::SoftBreak => self.text.push(' '),
            Event::HardBreak => self.text.push('\n'),
            Event::Rule => {
                self.lines.push(dim(&"─".repeat(self.style.room().min(40)), self.style));
                self.end_block();
            }
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::List(first) => {
                self.end_text();
                self.lists.push(first);
            }
            Tag::Item => {
                let next = self.lists.last_mut().and_then(Option::as_mut);
                let number = next.map(|next| std::mem::replace(next, next.saturating_add(1)));
                self.bullet = Some(number.map_or("• ".into(), |number| format!("{number}. ")));
            }
            Tag::BlockQuote(_) => {
                self.end_text();
                self.quotes += 1;
            }
            Tag::CodeBlock(_) | Tag::Heading { .. } | Tag::Table(_) => self.end_text(),
            Tag::TableHead | Tag::TableRow => self.rows.push(Vec::new()),
            Tag::Link { dest_url, .. } => self.links.push(safe(&dest_url).into_owned()),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Paragraph | TagEnd::HtmlBlock => self.end_block(),
            TagEnd::Heading(level) => self.end_heading(level),
            TagEnd::Item => self.end_text(),
            TagEnd::List(_) => {
                self.lists.pop();
                self.end_block();
            }
            TagEnd::BlockQuote(_) => self.quotes = self.quotes.saturating_sub(1),
            TagEnd::CodeBlock => {
                let code = std::mem::take(&mut self.text);
                self.lines.extend(code.lines().map(|line| format!("    {line}")));
                self.end_block();
            }
            TagEnd::TableCell => {
                let cell = std::mem::take(&mut self.text);
                self.rows.last_mut().into_iter().for_each(|row| row.push(cell.clone()));
            }
            TagEnd::Table => self.end_table(),
            TagEnd::Link => {
                let address = self.links.pop().filter(|address| !self.text.ends_with(address));
                self.text.extend(address.map(|address| format!(" ({address})")));
            }
            _ => {}
        }
    }

    fn end_heading(&mut self, level: HeadingLevel) {
        let title = wrap(&std::mem::take(&mut self.text), self.style.room());
        self.lines.push(bold(&title, self.style));
        let rule = match level {
            HeadingLevel::H1 => "═",
            HeadingLevel::H2 => "─",
            _ => return,
        };
        self.lines.push(dim(&rule.repeat(width_of(&title).min(self.style.room())), self.style));
    }

    fn end_table(&mut self) {
        if let Some((header, rows)) = std::mem::take(&mut self.rows).split_first() {
            let header = if header.iter().all(String::is_empty) { &[] } else { &header[..] };
            self.lines.push(table(header, rows, self.style));
        }
        self.end_block();
    }

    /// Wraps the words read so far, inside any lists and quotations.
    fn end_text(&mut self) {
        let text = std::mem::take(&mut self.text);
        if text.is_empty() {
            return;
        }
        let depth = self.lists.len().saturating_sub(1).min(8);
        let margin = "│ ".repeat(self.quotes.min(8)) + &"  ".repeat(depth);
        let plain = if self.lists.is_empty() { "" } else { "  " };
        let mut lead = self.bullet.take().unwrap_or(plain.into());
        let used = width_of(&margin) + width_of(&lead);
        let room = self.style.room().min(WIDEST_PROSE).saturating_sub(used).max(10);
        for line in wrap(text.trim_end(), room).lines() {
            self.lines.push(format!("{margin}{lead}{line}"));
            lead = " ".repeat(width_of(&lead));
        }
    }

    fn end_block(&mut self) {
        self.end_text();
        if self.lists.is_empty() && self.lines.last().is_some_and(|line| !line.is_empty()) {
            self.lines.push(String::new());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sheet_keeps_its_shape_without_colour() {
        let sheet =
            "# Olga\n*Level* 5\n\n| Skill | % |\n|---|---|\n| Bows | 57 |\n\n- a\n  1. b\n- c";
        let expected = "Olga\n════\nLevel 5\n\nSkill   %\n─────  ──\nBows   57\n\n• a\n  1. b\n• c";
        assert_eq!(markdown(sheet, Style::default()), expected);
    }

    #[test]
    fn an_entity_cannot_smuggle_in_a_control_character() {
        assert_eq!(markdown("&#27;[2J", Style::default()), "␛[2J");
    }
}
