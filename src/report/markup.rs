//! Reads a designer's Markdown so that no text is lost or changed. Rules are full of signs that
//! Markdown would take for markup: `1d6*10`, `[Range]: 30`, `+ 2 to hit`.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Set beside a sign to keep it from being markup, and taken out again afterwards. Unicode
/// reserves this character for such private use.
const SHIELD: char = '\u{fdd0}';

pub(super) fn parse(text: &str) -> Vec<Event<'static>> {
    let source = shielded(text);
    let mut reader = Reader { source: &source, events: Vec::new(), numbers: Vec::new() };
    for (event, range) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
        reader.take(event, range);
    }
    reader.events
}

fn shielded(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let words = line.trim_start_matches(' ');
        out += &line[..line.len() - words.len()];
        out.extend(starts_with_sign(words).then_some(SHIELD));
        out += &words.replace("]:", &format!("]{SHIELD}:"));
    }
    out
}

/// Whether a line's first mark is a sign of arithmetic, or the `#` of "# of uses".
fn starts_with_sign(line: &str) -> bool {
    let figure_follows =
        |rest: &str| rest.trim_start_matches([' ', '=']).starts_with(char::is_numeric);
    line.strip_prefix(['+', '>']).is_some_and(figure_follows) || line.starts_with("# of ")
}

struct Reader<'a> {
    source: &'a str,
    events: Vec<Event<'static>>,
    /// For each open list that has numbers: that of its last item, as written and as shown.
    numbers: Vec<Option<(u64, u64)>>,
}

impl Reader<'_> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        let bare = |text: &str| text.replace(SHIELD, "").into();
        let event = match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                Event::Text(bare(&text))
            }
            Event::Code(code) => Event::Code(bare(&code)),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
                if self.is_inside_words(&range) =>
            {
                Event::Text("*".into())
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
                if self.is_inside_words(&range) =>
            {
                Event::Text("**".into())
            }
            Event::Start(Tag::List(first)) => {
                self.numbers.push(None);
                Event::Start(Tag::List(first))
            }
            Event::End(TagEnd::List(_)) => {
                self.numbers.pop();
                event.into_static()
            }
            Event::Start(Tag::Item) => {
                self.keep_number(range);
                Event::Start(Tag::Item)
            }
            event => event.into_static(),
        };
        self.events.push(event);
    }

    /// Whether a pair of stars has one between two terms, where it means "times".
    fn is_inside_words(&self, range: &Range<usize>) -> bool {
        let (before, after) = (&self.source[..range.start], &self.source[range.end..]);
        let is_term = |c: char| c.is_ascii_alphanumeric();
        self.source[range.start..].starts_with('*')
            && (before.ends_with(|c| is_term(c) || ")]%".contains(c))
                || after.starts_with(|c: char| c.is_ascii_digit() || c == '('))
    }

    /// Markdown numbers a list's items one by one, so an item that skips ahead starts a new list.
    /// A list with the same number on every item asks to be numbered.
    fn keep_number(&mut self, item: Range<usize>) {
        let mut parts = self.source[item].trim_start().split(['.', ')']);
        let (Some(Ok(written)), Some(last)) =
            (parts.next().map(str::parse), self.numbers.last_mut())
        else {
            return;
        };
        let shown = match *last {
            Some((before, shown)) if written == before || written == shown + 1 => shown + 1,
            Some(_) => {
                self.events.extend([
                    Event::End(TagEnd::List(true)),
                    Event::Start(Tag::List(Some(written))),
                ]);
                written
            }
            None => written,
        };
        *last = Some((written, shown));
    }
}
