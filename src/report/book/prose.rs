//! A user's Markdown, made fit to print: it can format text, but never add HTML or fetch anything.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Parser, Tag, TagEnd};

use crate::display::safe;
use crate::report::markdown::OPTIONS;

/// The text's events, with its headings moved to stand under one of level `under`.
pub(super) fn events(text: &str, under: usize) -> Vec<Event<'_>> {
    let level_of = |event: &Event| {
        if let Event::Start(Tag::Heading { level, .. }) = event {
            Some(*level as usize)
        } else {
            None
        }
    };
    let parsed: Vec<Event> = Parser::new_ext(text, OPTIONS).collect();
    let top = parsed.iter().filter_map(level_of).min().unwrap_or(1);
    let lowered = |level: HeadingLevel| {
        HeadingLevel::try_from(level as usize - top + under + 1).unwrap_or(HeadingLevel::H6)
    };
    let cleaned = |text: &str| safe(text).into_owned().into();
    let mut kept_links = Vec::new();
    let tame = |event| match event {
        Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
            Some(Event::Text(cleaned(&text)))
        }
        Event::Code(code) => Some(Event::Code(cleaned(&code))),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        Event::Start(Tag::CodeBlock(_)) => {
            Some(Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)))
        }
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        Event::Start(Tag::Link { link_type, dest_url, id, .. }) => {
            let is_web =
                ["https://", "http://", "#"].iter().any(|start| dest_url.starts_with(start));
            kept_links.push(is_web);
            is_web.then(|| {
                Event::Start(Tag::Link {
                    link_type,
                    dest_url: cleaned(&dest_url),
                    title: "".into(),
                    id,
                })
            })
        }
        Event::End(TagEnd::Link) => kept_links.pop().unwrap_or(false).then_some(event),
        Event::Start(Tag::Heading { level, .. }) => Some(Event::Start(Tag::Heading {
            level: lowered(level),
            id: None,
            classes: Vec::new(),
            attrs: Vec::new(),
        })),
        Event::End(TagEnd::Heading(level)) => Some(Event::End(TagEnd::Heading(lowered(level)))),
        _ => Some(event),
    };
    parsed.into_iter().filter_map(tame).collect()
}

/// The events of a text that must fit in a line: its blocks run together.
pub(super) fn inline_events(text: &str) -> impl Iterator<Item = Event<'_>> {
    let mut events = events(text, 0);
    events.pop_if(|last| *last == Event::End(TagEnd::Paragraph));
    events.into_iter().filter_map(|event| match event {
        Event::Text(_)
        | Event::Code(_)
        | Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. })
        | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => Some(event),
        Event::Start(_) => None,
        _ => Some(Event::Text(" ".into())),
    })
}

/// A sheet without its opening heading, if that only repeats the entry's name.
pub(super) fn without_title<'a>(sheet: &'a str, name: &str) -> &'a str {
    let (first, rest) = sheet.trim_start().split_once('\n').unwrap_or((sheet, ""));
    if first.starts_with('#') && first.trim_start_matches('#').trim() == name {
        rest
    } else {
        sheet
    }
}
