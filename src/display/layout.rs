//! Measuring, cutting, wrapping and colouring text for a terminal.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Style, safe};

/// How many columns a text takes.
pub(crate) fn width_of(text: &str) -> usize {
    text.width()
}

/// The text made safe, with spaces for its newlines and tabs.
pub(crate) fn one_line(text: &str) -> String {
    safe(text).replace(['\n', '\t'], " ")
}

/// Splits off as much as fits in `width`, and at least one character.
fn split_at_width(text: &str, width: usize) -> (&str, &str) {
    let mut used = 0;
    let overflows = |&(at, c): &(usize, char)| {
        used += c.width().unwrap_or(0);
        at > 0 && used > width
    };
    text.split_at(text.char_indices().find(overflows).map_or(text.len(), |(at, _)| at))
}

/// One line of at most `width` columns, ending in `…` if it was cut.
pub(crate) fn clip(text: &str, width: usize) -> String {
    let line = one_line(text);
    if width_of(&line) <= width {
        return line;
    }
    format!("{}…", split_at_width(&line, width.saturating_sub(1)).0.trim_end())
}

/// Breaks lines between words to fit `width`, and inside a word only if it is longer than that.
pub(crate) fn wrap(text: &str, width: usize) -> String {
    let mut lines = Vec::new();
    for mut rest in text.split('\n') {
        loop {
            let (fits, over) = split_at_width(rest, width);
            if over.is_empty() {
                lines.push(fits);
                break;
            }
            let space = fits.rfind(' ').filter(|&at| at > 0 && !over.starts_with(' '));
            let (line, next) = rest.split_at(space.unwrap_or(fits.len()));
            lines.push(line.trim_end());
            rest = next.trim_start_matches(' ');
            if rest.is_empty() {
                break;
            }
        }
    }
    lines.join("\n")
}

pub(super) fn pad_left(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(width_of(text))) + text
}

pub(super) fn pad_right(text: &str, width: usize) -> String {
    text.to_string() + &" ".repeat(width.saturating_sub(width_of(text)))
}

pub(super) fn widest<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> usize {
    texts.into_iter().map(|text| width_of(text.as_ref())).max().unwrap_or(0)
}

pub(super) fn paint(text: &str, code: u8, style: Style) -> String {
    if style.colour && !text.is_empty() {
        format!("\x1b[{code}m{text}\x1b[0m")
    } else {
        text.into()
    }
}

pub(crate) fn bold(text: &str, style: Style) -> String {
    paint(text, 1, style)
}

pub(crate) fn dim(text: &str, style: Style) -> String {
    paint(text, 2, style)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wraps_between_words_and_counts_wide_characters_twice() {
        assert_eq!(wrap("a long sword\n\nof fire", 7), "a long\nsword\n\nof fire");
        assert_eq!(wrap("漢字漢字漢", 4), "漢字\n漢字\n漢");
        assert_eq!(clip("漢字漢字漢", 6), "漢字…");
    }
}
