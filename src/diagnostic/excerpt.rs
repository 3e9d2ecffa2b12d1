//! The lines of source that a diagnostic shows: cut to size, and harmless to a terminal.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::{Source, Span};

/// Whether a character could drive a terminal, or reorder the text around it.
pub(crate) fn is_unsafe(c: char) -> bool {
    c.is_control() && c != '\n' && c != '\t'
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with a visible stand-in for each unsafe character. Newlines and tabs stay.
pub(crate) fn safe(text: &str) -> Cow<'_, str> {
    // Every unsafe character has one of these bytes, and most text has none.
    let is_suspect = |byte: u8| matches!(byte, 0..=8 | 11..=31 | 0x7f | 0xc2 | 0xe2);
    if !text.bytes().any(is_suspect) || !text.contains(is_unsafe) {
        return text.into();
    }
    let stand_in = |c: char| match c {
        _ if !is_unsafe(c) => c,
        // Unicode has a picture of each ASCII control.
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.replace("\r\n", "\n").chars().map(stand_in).collect()
}

/// At most `most` characters of the text, and `…` if there were more.
pub(super) fn clip(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

fn one_line(text: &str) -> String {
    safe(text).replace('\n', " ")
}

/// A span with its text, so that it outlives the program.
#[derive(Clone)]
pub(super) struct Place {
    pub source: Arc<Source>,
    pub span: Span,
}

impl Place {
    /// The span, moved if need be to lie within the text and between characters.
    fn range(&self) -> Range<usize> {
        let text = &self.source.text;
        let start = text.floor_char_boundary(self.span.start as usize);
        start..text.floor_char_boundary(self.span.end as usize).max(start)
    }

    pub fn line_and_column(&self) -> (usize, usize) {
        self.source.line_and_column(self.range().start)
    }

    /// Such as `spells.toad:3:14`.
    pub fn address(&self) -> String {
        let (line, column) = self.line_and_column();
        format!("{}:{line}:{column}", one_line(&self.source.name))
    }

    /// The start of the code here.
    pub fn summary(&self) -> String {
        let code = clip(&self.source.text[self.range()], 50);
        safe(&code.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
    }

    /// The line on which the span starts, without its ending.
    fn line(&self) -> Range<usize> {
        let (before, after) = self.source.text.split_at(self.range().start);
        let rest = after.split('\n').next().unwrap_or_default().trim_end_matches('\r');
        before.rfind('\n').map_or(0, |at| at + 1)..before.len() + rest.len()
    }
}

/// Part of one line.
#[derive(Debug)]
struct Excerpt {
    /// What it was cut from.
    from: Span,
    address: String,
    line: usize,
    /// Its offset among all the excerpts, and that of the source in it, after any `…`.
    offset: usize,
    source_offset: usize,
    text: String,
}

/// Lines from any files, laid end to end so that miette can read them as one text.
#[derive(Debug)]
pub(super) struct Excerpts {
    width: usize,
    excerpts: Vec<Excerpt>,
    pub labels: Vec<LabeledSpan>,
}

impl Excerpts {
    pub fn new(width: usize) -> Excerpts {
        Excerpts { width, excerpts: Vec::new(), labels: Vec::new() }
    }

    /// Underlines a place, as far as its first line goes.
    pub fn mark(&mut self, place: &Place, label: Option<&str>) {
        let range = place.range();
        let start = Span::new(place.span.file, range.start, range.start);
        let known = self.excerpts.iter().position(|excerpt| excerpt.from.contains(start));
        let index = known.unwrap_or_else(|| self.add(place));
        let Excerpt { from, source_offset, .. } = self.excerpts[index];
        let shown = |end: usize| {
            let end = end.min(from.end as usize);
            source_offset + safe(&place.source.text[from.start as usize..end]).len()
        };
        let label = label.map(|label| one_line(&clip(label, 200)));
        self.labels.push(LabeledSpan::new_with_span(label, shown(range.start)..shown(range.end)));
    }

    fn add(&mut self, place: &Place) -> usize {
        let (text, line) = (&*place.source.text, place.line());
        let window = window(text, line.clone(), place.range().start, self.width);
        let before = if window.start > line.start { "…" } else { "" };
        let after = if window.end < line.end { "…" } else { "" };
        let offset = self.excerpts.last().map_or(0, |last| last.offset + last.text.len() + 1);
        self.excerpts.push(Excerpt {
            from: Span::new(place.span.file, window.start, window.end),
            address: place.address(),
            line: place.line_and_column().0,
            offset,
            source_offset: offset + before.len(),
            text: format!("{before}{}{after} \n", safe(&text[window])),
        });
        self.excerpts.len() - 1
    }
}

/// At most `width` characters of a line, with `at` about a third of the way in.
fn window(text: &str, line: Range<usize>, at: usize, width: usize) -> Range<usize> {
    let ahead = text[at..line.end].chars().take(width).count();
    let back = (width - ahead).max(width / 3);
    let before = text[line.start..at].char_indices().rev().take(back).last();
    let start = before.map_or(at, |(offset, _)| line.start + offset);
    let end = text[start..line.end].char_indices().nth(width);
    start..end.map_or(line.end, |(offset, _)| start + offset)
}

impl SourceCode for Excerpts {
    /// Refuses a span that crosses excerpts, which keeps miette from joining them.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let holds = |excerpt: &&Excerpt| {
            excerpt.offset <= span.offset()
                && span.offset() + span.len() <= excerpt.offset + excerpt.text.len()
        };
        let excerpt = self.excerpts.iter().find(holds).ok_or(MietteError::OutOfBounds)?;
        let whole = (excerpt.offset, excerpt.text.len()).into();
        let (name, bytes) = (excerpt.address.clone(), excerpt.text.as_bytes());
        Ok(Box::new(MietteSpanContents::new_named(name, bytes, whole, excerpt.line - 1, 0, 1)))
    }
}
