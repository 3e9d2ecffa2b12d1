//! Texts: their escapes, their holes and their shared indent.

use super::Builder;
use crate::diagnostic::{Fallible, Span, error};
use crate::syntax::ast::*;
use crate::syntax::grammar::{Pair, Rule};
use crate::syntax::scan::{is_quote, is_space};

const WIDEST_FORMAT: usize = 1_000;

/// What to leave out of a text that spans lines.
#[derive(Default)]
struct Margins {
    indent: usize,
    /// The rest of the opening line, if that is blank.
    head: usize,
    /// The closing line, if that is blank.
    tail: usize,
}

impl Margins {
    /// `pieces` are the characters between the holes, as written.
    fn measure(pieces: &[Option<&str>]) -> Margins {
        let mut margins = Margins { indent: usize::MAX, head: 0, tail: 0 };
        for (index, piece) in pieces.iter().enumerate() {
            let mut lines = piece.unwrap_or_default().split('\n').peekable();
            let first = lines.next().unwrap_or_default();
            if index == 0 && lines.peek().is_some() && first.chars().all(is_space) {
                margins.head = first.len() + 1;
            }
            while let Some(line) = lines.next() {
                let ends_piece = lines.peek().is_none();
                if !line.chars().all(is_space) || ends_piece && index + 1 < pieces.len() {
                    margins.indent =
                        margins.indent.min(line.chars().take_while(|&c| is_space(c)).count());
                } else if ends_piece {
                    margins.tail = line.len() + 1;
                }
            }
        }
        margins
    }
}

impl Builder<'_> {
    pub(super) fn text(&mut self, pair: Pair) -> Fallible<Vec<TextPart>> {
        let pairs = pair.into_inner();
        let mut margins = Margins::default();
        if pairs
            .clone()
            .any(|pair| matches!(pair.as_rule(), Rule::long_chars | Rule::curly_long_chars))
        {
            let pieces =
                pairs.clone().map(|pair| (pair.as_rule() != Rule::hole).then(|| pair.as_str()));
            margins = Margins::measure(&pieces.collect::<Vec<_>>());
        }
        let count = pairs.len();
        let mut parts = Vec::with_capacity(count);
        for (index, pair) in pairs.enumerate() {
            if pair.as_rule() == Rule::hole {
                let inner = &mut pair.into_inner();
                let value = self.next_expr(inner)?;
                let format = inner.next().map(|format| self.format(self.span(&format)));
                parts.push(TextPart::Value(value, format.unwrap_or_default()));
                continue;
            }
            let head = if index == 0 { margins.head } else { 0 };
            let tail = if index + 1 == count { margins.tail } else { 0 };
            let written = pair.as_str().get(head..pair.as_str().len() - tail).unwrap_or_default();
            let mut start = self.start + pair.as_span().start() + head;
            let mut plain = String::with_capacity(written.len());
            for (number, line) in written.split_inclusive('\n').enumerate() {
                let indent = if number > 0 || head > 0 { margins.indent } else { 0 };
                let dropped = line
                    .chars()
                    .take(indent)
                    .take_while(|&c| is_space(c))
                    .map(char::len_utf8)
                    .sum();
                self.unescape(&line[dropped..], start + dropped, &mut plain);
                start += line.len();
            }
            if !plain.is_empty() {
                parts.push(TextPart::Plain(plain));
            }
        }
        Ok(parts)
    }

    /// A text that names something, and so has no holes.
    pub(super) fn plain_text(&mut self, pair: Pair) -> Fallible<String> {
        let mut plain = String::new();
        for part in self.text(pair)? {
            match part {
                TextPart::Plain(part) => plain = part,
                TextPart::Value(value, _) => self.report(
                    error("computed-name", "This text must be written out in full, without `{…}`.")
                        .at(value.span)
                        .help("Write `\\{` for a plain brace."),
                ),
            }
        }
        Ok(plain)
    }

    fn unescape(&mut self, line: &str, start: usize, plain: &mut String) {
        let mut rest = line;
        while let Some((before, after)) = rest.split_once('\\') {
            plain.push_str(before);
            match escape(after) {
                Some((c, length)) => {
                    plain.push(c);
                    rest = &after[length..];
                }
                None => {
                    let at = start + line.len() - after.len() - 1;
                    let span = Span::new(self.layout.file, at, at + 1);
                    self.report(
                        error(
                            "unknown-escape",
                            "In a text, a backslash only starts `\\\"`, `\\\\`, `\\{`, `\\n` or \
                             `\\t`.",
                        )
                        .at(span)
                        .help(
                            "Write `\\\\` for a plain backslash; in the name of a file, write `/`.",
                        )
                        .fix(span, "\\\\"),
                    );
                    // The others on this line have the same cause.
                    return;
                }
            }
        }
        plain.push_str(rest);
    }

    /// Reads `:>+6.1`.
    fn format(&mut self, span: Span) -> Format {
        let written = self.source(span).trim_start_matches(':').trim();
        let fault = match read_format(written) {
            Some(format) if format.width.max(format.decimals.unwrap_or(0)) <= WIDEST_FORMAT => {
                return format;
            }
            Some(_) => error("bad-format", "A format cannot be more than 1,000 characters wide.")
                .help("Use a smaller number."),
            None => error(
                "bad-format",
                format!("`{}` is not a way to format a value.", self.quoted(span, ":…")),
            )
            .help(
                "Write `{x:.1}` for one decimal, `{x:+}` for a sign, or `{x:>6}` to pad; for a \
                 plain brace, write `\\{`.",
            ),
        };
        self.report(fault.at(span));
        Format::default()
    }
}

/// The character meant by what follows a backslash, and how many bytes said so.
fn escape(after: &str) -> Option<(char, usize)> {
    Some(match after.chars().next()? {
        'n' => ('\n', 1),
        't' => ('\t', 1),
        'u' => {
            let length = after.bytes().take(9).position(|byte| byte == b')')?;
            let code = u32::from_str_radix(after[..length].strip_prefix("u(")?, 16).ok()?;
            (char::from_u32(code)?, length + 1)
        }
        c if is_quote(c) || matches!(c, '\\' | '{' | '}') => (c, c.len_utf8()),
        _ => return None,
    })
}

fn read_format(written: &str) -> Option<Format> {
    let align = match written.chars().next()? {
        '<' => Some(Align::Left),
        '^' => Some(Align::Centre),
        '>' => Some(Align::Right),
        _ => None,
    };
    let rest = &written[usize::from(align.is_some())..];
    let sign = rest.starts_with('+');
    let rest = &rest[usize::from(sign)..];
    let (width, decimals) =
        rest.split_once('.').map_or((rest, None), |(width, places)| (width, Some(places)));
    let number = |digits: &str| {
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then(|| digits.parse().unwrap_or(usize::MAX))
    };
    // Elsewhere `03` pads with zeros, so it must not quietly pad with spaces here.
    let width =
        if width.is_empty() { 0 } else { number(width).filter(|_| !width.starts_with('0'))? };
    let decimals = match decimals {
        Some(places) => Some(number(places)?),
        None => None,
    };
    Some(Format { align, width, sign, decimals })
}
