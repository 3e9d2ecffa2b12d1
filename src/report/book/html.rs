//! The book as one HTML page, without scripts and without anything to fetch.

use pulldown_cmark::html::push_html;
use pulldown_cmark::{Event, HeadingLevel, Tag};

use super::prose::{events, inline_events, without_title};
use super::{Block, Book, Chapter, Item, Notes, Phrase, Piece, Strip, Table};
use crate::report::escape;

const STYLE: &str = include_str!("book.css");

impl Book {
    pub fn html(&self) -> String {
        let title = escape(&self.title);
        let mut page = Page(format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<header>\n<h1>{title}</h1>\n"
        ));
        page.prose(&self.preface, 1);
        page.add("</header>\n");
        page.contents(&self.chapters);
        page.add("<main>\n");
        self.chapters.iter().for_each(|chapter| page.section(chapter, 2));
        page.add("</main>\n</body>\n</html>\n");
        page.0
    }
}

struct Page(String);

impl Page {
    fn add(&mut self, html: &str) {
        self.0.push_str(html);
    }

    fn element(&mut self, tag: &str, attributes: &str, text: &str) {
        self.0.extend(["<", tag, attributes, ">", &escape(text), "</", tag, ">"]);
    }

    fn link(&mut self, id: &str, text: &str) {
        self.element("a", &format!(" href=\"#{}\"", escape(id)), text);
    }

    fn prose(&mut self, markdown: &str, under: usize) {
        if !markdown.is_empty() {
            self.add("<div class=\"prose\">");
            push_html(&mut self.0, events(markdown, under).into_iter());
            self.add("</div>\n");
        }
    }

    fn contents(&mut self, chapters: &[Chapter]) {
        self.add("<nav id=\"contents_\">\n<h2>Contents</h2>\n<ol>\n");
        for chapter in chapters {
            self.add("<li>");
            self.link(&chapter.id, &chapter.title);
            if chapter.sections().next().is_some() {
                self.add("<ul>");
                for (id, title) in chapter.sections() {
                    self.add("<li>");
                    self.link(id, title);
                    self.add("</li>");
                }
                self.add("</ul>");
            }
            self.add("</li>\n");
        }
        self.add("</ol>\n</nav>\n");
    }

    fn section(&mut self, chapter: &Chapter, level: usize) {
        self.add(&format!("<section id=\"{}\">\n", escape(&chapter.id)));
        self.element(&format!("h{level}"), "", &chapter.title);
        self.add("\n");
        for block in &chapter.blocks {
            match block {
                Block::Prose(markdown) => self.prose(markdown, level),
                Block::Table(table) => self.table(table),
                Block::Section(section) => self.section(section, level + 1),
                Block::Cards(items) => {
                    self.add("<div class=\"cards\">\n");
                    items.iter().for_each(|item| self.card(item));
                    self.add("</div>\n");
                }
                Block::Sheet(item) => self.sheet(item),
                Block::Glossary(fields) => {
                    let line = |(name, doc): &(String, String)| {
                        (name.clone(), vec![Piece::Prose(doc.clone())])
                    };
                    self.definitions("glossary", &fields.iter().map(line).collect::<Vec<_>>());
                }
            }
        }
        if level == 2 {
            self.add("<a class=\"back\" href=\"#contents_\">Contents ↑</a>\n");
        }
        self.add("</section>\n");
    }

    fn phrase(&mut self, phrase: &Phrase) {
        for piece in phrase {
            match piece {
                Piece::Text(text) => self.add(&escape(text)),
                Piece::Untold => self.element("em", "", piece.text()),
                Piece::Prose(markdown) => push_html(&mut self.0, inline_events(markdown)),
                Piece::Link { text, id } => self.link(id, text),
            }
        }
    }

    /// Each row is a group with its notes, so that a page never breaks between them.
    fn table(&mut self, table: &Table) {
        let numeric = table.numeric_columns();
        let class =
            |column: usize| if numeric.get(column) == Some(&true) { " class=\"n\"" } else { "" };
        self.add("<div class=\"scroll\"><table class=\"list\">\n<thead><tr>");
        table
            .header
            .iter()
            .enumerate()
            .for_each(|(column, name)| self.element("th", class(column), name));
        self.add("</tr></thead>\n");
        for row in &table.rows {
            self.add(&if row.id.is_empty() {
                "<tbody><tr>".into()
            } else {
                format!("<tbody id=\"{}\"><tr>", escape(&row.id))
            });
            for (column, cell) in row.cells.iter().enumerate() {
                self.add(&if column == 0 {
                    "<th scope=\"row\">".into()
                } else {
                    format!("<td{}>", class(column))
                });
                self.phrase(cell);
                self.add(if column == 0 { "</th>" } else { "</td>" });
            }
            self.add("</tr>");
            if !row.notes.is_empty() {
                self.add(&format!("<tr class=\"notes\"><td colspan=\"{}\">", table.header.len()));
                self.prose(&row.notes.doc, 3);
                self.extras(&row.notes);
                self.add("</td></tr>");
            }
            self.add("</tbody>\n");
        }
        self.add("</table></div>\n");
    }

    fn open_article(&mut self, class: &str, item: &Item) {
        self.add(&format!("<article class=\"{class}\" id=\"{}\">", escape(&item.id)));
        self.element("h3", "", &item.name);
        self.prose(&item.notes.doc, 3);
    }

    fn card(&mut self, item: &Item) {
        self.open_article("card", item);
        self.prose(without_title(&item.layout, &item.name), 3);
        self.definitions("stats", &item.stats);
        self.extras(&item.notes);
        self.add("</article>\n");
    }

    /// Each heading starts a part, so that small parts can stand side by side on one page.
    fn sheet(&mut self, item: &Item) {
        self.open_article("sheet", item);
        let events = events(without_title(&item.layout, &item.name), 3);
        let mut depth = 0_usize;
        self.add("<div class=\"prose parts\"><div>");
        let parted = events.into_iter().flat_map(|event| {
            let is_title =
                matches!(event, Event::Start(Tag::Heading { level: HeadingLevel::H4, .. }));
            let gap = (is_title && depth == 0).then(|| Event::Html("</div><div>".into()));
            match event {
                Event::Start(_) => depth += 1,
                Event::End(_) => depth = depth.saturating_sub(1),
                _ => {}
            }
            gap.into_iter().chain([event])
        });
        push_html(&mut self.0, parted);
        self.add("</div></div>\n");
        self.definitions("stats see", &item.stats);
        self.add("</article>\n");
    }

    fn definitions(&mut self, class: &str, pairs: &[(String, Phrase)]) {
        if pairs.is_empty() {
            return;
        }
        self.add(&format!("<dl class=\"{class}\">"));
        for (name, phrase) in pairs {
            self.add("<div>");
            self.element("dt", "", name);
            self.add(" <dd>");
            self.phrase(phrase);
            self.add("</dd></div>");
        }
        self.add("</dl>\n");
    }

    fn extras(&mut self, notes: &Notes) {
        notes.strips.iter().for_each(|strip| self.strip(strip));
        self.definitions("stats", &notes.rules);
    }

    fn strip(&mut self, strip: &Strip) {
        self.add("<div class=\"scroll\"><table class=\"strip\">");
        self.element("caption", "", &strip.title);
        for (tag, cells) in [("th", &strip.header), ("td", &strip.cells)] {
            if !cells.is_empty() {
                self.add("<tr>");
                cells.iter().for_each(|cell| self.element(tag, "", cell));
                self.add("</tr>");
            }
        }
        self.add("</table></div>");
    }
}
