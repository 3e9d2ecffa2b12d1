//! Matches brackets and quotes, and blames the likeliest one when they do not match.

use std::ops::Range;

use super::layout::Layout;
use super::scan::{Cut, Kind, Token};
use crate::diagnostic::{Fault, Span, error};

/// How many open brackets a closing one may abandon on the way to its partner.
const MOST_ABANDONED: usize = 8;
const NO_PARTNER: u32 = u32::MAX;

pub(super) struct Brackets {
    /// For each token that is a bracket, the index of its partner.
    partners: Vec<u32>,
    inside: Vec<bool>,
    /// The brackets without a partner and the texts without an end, in order.
    pub troubles: Vec<usize>,
}

fn closer(open: &str) -> &'static str {
    match open {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

impl Brackets {
    pub fn pair(text: &str, tokens: &[Token], cuts: &[Cut]) -> Brackets {
        let mut partners = vec![NO_PARTNER; tokens.len()];
        let mut inside = Vec::with_capacity(tokens.len());
        let (mut open, mut troubles) = (Vec::<usize>::new(), Vec::new());
        let mut cuts = cuts.iter();
        for (index, token) in tokens.iter().enumerate() {
            inside.push(!open.is_empty());
            match token.kind {
                Kind::Open | Kind::HoleOpen => open.push(index),
                Kind::Close | Kind::HoleClose => {
                    let fits = |&open: &usize| closer(tokens[open].text(text)) == token.text(text);
                    let Some(skipped) = open.iter().rev().take(MOST_ABANDONED).position(fits)
                    else {
                        troubles.push(index);
                        continue;
                    };
                    troubles.extend(open.drain(open.len() - skipped..));
                    if let Some(partner) = open.pop() {
                        (partners[partner], partners[index]) = (index as u32, partner as u32);
                    }
                }
                Kind::Cut => {
                    let start = cuts.next().map_or(token.start(), |cut| cut.quote.start);
                    let outside = open.partition_point(|&open| tokens[open].start() < start);
                    troubles.extend(open.drain(outside..));
                    troubles.push(index);
                }
                _ => {}
            }
        }
        troubles.extend(open);
        troubles.sort_unstable();
        Brackets { partners, inside, troubles }
    }

    pub fn partner(&self, index: usize) -> Option<usize> {
        self.partners.get(index).filter(|&&partner| partner != NO_PARTNER).map(|&at| at as usize)
    }

    pub fn is_inside(&self, index: usize) -> bool {
        self.inside.get(index) == Some(&true)
    }

    pub fn troubles_in(&self, range: Range<usize>) -> &[usize] {
        let from = self.troubles.partition_point(|&index| index < range.start);
        &self.troubles[from..self.troubles.partition_point(|&index| index < range.end).max(from)]
    }
}

/// The fault of a statement whose brackets or quotes do not match.
pub(super) fn fault(layout: &Layout, statement: Range<usize>) -> Option<Box<Fault>> {
    let troubles = layout.brackets.troubles_in(statement.clone());
    let first_of = |kinds: &[Kind]| {
        troubles.iter().copied().find(|&index| kinds.contains(&layout.tokens[index].kind))
    };
    if let Some(cut) = first_of(&[Kind::Cut]) {
        let found = layout.cuts.partition_point(|other| other.end < layout.offset(cut));
        return Some(unclosed_text(layout, layout.cuts.get(found)?));
    }
    if let Some(close) = first_of(&[Kind::Close, Kind::HoleClose]) {
        return Some(match troubles.iter().rfind(|&&open| open < close) {
            Some(&open) => wrong_closer(layout, open, close),
            None => unopened(layout, close),
        });
    }
    let open = *troubles.last()?;
    Some(unclosed(layout, robber(layout, open..statement.end).unwrap_or(open)))
}

/// A bracket inside an unclosed one that took its closer: the closer is indented less than the
/// line that it would close.
fn robber(layout: &Layout, range: Range<usize>) -> Option<usize> {
    let mut indent = None;
    let mut open = Vec::new();
    for index in range.clone() {
        if layout.starts_line(index) {
            indent = Some(layout.indent(index));
        }
        match layout.tokens[index].kind {
            Kind::Open => open.push((index, indent)),
            Kind::Close => {
                let (opener, opened_at) = open.pop()?;
                let is_same = layout.word(opener) == layout.word(range.start);
                if is_same && layout.starts_line(index) && indent < opened_at {
                    return Some(opener);
                }
            }
            _ => {}
        }
    }
    None
}

fn unclosed(layout: &Layout, open: usize) -> Box<Fault> {
    let (opening, closing) = (layout.word(open), closer(layout.word(open)));
    error("unclosed-bracket", format!("This `{opening}` is never closed."))
        .at(layout.span(open))
        .label("opened here")
        .help(format!("Add a `{closing}` where this part ends."))
}

fn unopened(layout: &Layout, close: usize) -> Box<Fault> {
    let closing = layout.word(close);
    let opening = ["(", "["].into_iter().find(|open| closer(open) == closing).unwrap_or("{");
    error("unopened-bracket", format!("This `{closing}` has nothing to close."))
        .at(layout.span(close))
        .help(format!("Remove it, or add the `{opening}` that it belongs to."))
}

fn wrong_closer(layout: &Layout, open: usize, close: usize) -> Box<Fault> {
    let (opening, closing) = (layout.word(open), layout.word(close));
    let wanted = closer(opening);
    error(
        "mismatched-bracket",
        format!("This `{closing}` does not match the `{opening}` before it."),
    )
    .at(layout.span(close))
    .related(layout.span(open), "opened here")
    .help(format!("Close `{opening}` with `{wanted}`."))
    .fix(layout.span(close), wanted)
}

fn unclosed_text(layout: &Layout, cut: &Cut) -> Box<Fault> {
    if let Some(hole) = cut.hole {
        return error(
            "unclosed-text",
            "This `{` starts a value inside the text, but no `}` ends it.",
        )
        .at(Span::new(layout.file, hole, hole + 1))
        .help("Add the `}`, or write `\\{` for a plain brace.");
    }
    let opening = &layout.text[cut.quote.clone()];
    let inside = &layout.text[cut.quote.end..cut.end];
    let after_word = layout.text[..cut.quote.start].ends_with(char::is_alphanumeric);
    let help = if opening.chars().count() == 3 {
        "End it with `\"\"\"`.".into()
    } else if opening == "\"" && inside.contains('”') {
        "It starts with a straight quote, so end it with one too: `\"`, not `”`.".into()
    } else if inside.contains(&format!("\\{opening}")) {
        format!("`\\{opening}` is a quote inside the text; write `\\\\` for a plain backslash.")
    } else if after_word && "'’".contains(opening) {
        "For a text with an apostrophe in it, use double quotes: `\"Olga's axe\"`.".into()
    } else if after_word {
        "If this quote ends a text, add the one that starts it.".into()
    } else {
        let closing = if "'‘’".contains(opening) { "'" } else { "\"" };
        format!("End it with `{closing}` on the same line, or use `\"\"\"` around several lines.")
    };
    error("unclosed-text", "This text has no closing quote.")
        .at(Span::new(layout.file, cut.quote.start, cut.quote.end))
        .label("it starts here")
        .help(help)
}
