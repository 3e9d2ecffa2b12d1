//! A user's Markdown, made fit to print: it can format text, but never add HTML or fetch anything.

use pulldown_cmark::{CodeBlockKind, CowStr, Event, HeadingLevel, Tag, TagEnd};

use crate::display::safe;
use crate::report::markup;

/// The text's events, with its headings moved to stand under one of level `under`.
pub(super) fn events(text: &str, under: usize) -> Vec<Event<'_>> {
    let level_of = |event: &Event| {
        if let Event::Start(Tag::Heading { level, .. }) = event {
            Some(*level as usize)
        } else {
            None
        }
    };
    let parsed = markup::parse(text);
    let top = parsed.iter().filter_map(level_of).min().unwrap_or(1);
    let lowered = |level: HeadingLevel| {
        HeadingLevel::try_from(level as usize - top + under + 1).unwrap_or(HeadingLevel::H6)
    };
    let cleaned = |text: &str| CowStr::from(safe(text).into_owned());
    // What ends each link that is open.
    let mut links = Vec::new();
    let tame = |event| match event {
        Event::Text(text) => Some(Event::Text(cleaned(&text))),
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
            let dest_url = cleaned(&dest_url);
            if !is_web {
                // Any other address might run a script, and may be no address at all: `[Range](30)`.
                links.push(Event::Text(format!("]({dest_url})").into()));
                return Some(Event::Text("[".into()));
            }
            links.push(Event::End(TagEnd::Link));
            Some(Event::Start(Tag::Link { link_type, dest_url, title: "".into(), id }))
        }
        Event::End(TagEnd::Link) => links.pop(),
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
