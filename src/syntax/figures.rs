//! How far numbers and dice terms reach, for the scanner. These agree with the grammar.

use super::words::continues_name;

/// The length of the digits that `text` starts with, which `_` may separate.
pub(super) fn digits(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut length = 0;
    loop {
        match bytes[length..] {
            [b'0'..=b'9', ..] => length += 1,
            [b'_', b'0'..=b'9', ..] if length > 0 => length += 2,
            _ => return length,
        }
    }
}

fn one_number(text: &str) -> usize {
    let mut length = digits(text);
    if let [b'.', b'0'..=b'9', ..] = text.as_bytes()[length..] {
        length += 1 + digits(&text[length + 1..]);
    }
    length += usize::from(text[length..].starts_with('%'));
    text.len() - text[length..].trim_start_matches(continues_name).len()
}

/// The length of a number, or of four or more joined by `/`.
pub(super) fn number(text: &str) -> usize {
    let first = one_number(text);
    let (mut rest, mut count) = (&text[first..], 1);
    while let Some(next) = rest.strip_prefix('/') {
        let next = next.strip_prefix(['+', '-', '–', '−']).unwrap_or(next);
        if digits(next) == 0 || starts_counted_die(&next[digits(next)..]) {
            break;
        }
        rest = &next[one_number(next)..];
        count += 1;
    }
    if count >= 4 { text.len() - rest.len() } else { first }
}

pub(super) fn starts_counted_die(text: &str) -> bool {
    matches!(text.as_bytes(), [b'd' | b'D', b'0'..=b'9' | b'%' | b'(' | b'f' | b'F', ..])
}

pub(super) fn starts_lone_die(text: &str) -> bool {
    match text.as_bytes() {
        [_, b'0'..=b'9', ..] => !text[1 + digits(&text[1..])..].starts_with('_'),
        [_, b'%', ..] | [b'd', b'(', ..] => true,
        [b'd', b'F', ..] => !text[2..].starts_with(continues_name),
        _ => false,
    }
}

pub(super) fn takes_condition(term: &str) -> bool {
    let ending = term.get(term.len().saturating_sub(2)..).unwrap_or_default();
    term.ends_with('!')
        || ["!o", "ro", "rr", "cs"].iter().any(|end| end.eq_ignore_ascii_case(ending))
}

/// The length of a modifier's comparison and sign, or 0 if no number follows them.
pub(super) fn comparison(text: &str) -> usize {
    let rest = &text[if text.starts_with("<=") || text.starts_with(">=") { 2 } else { 1 }..];
    let rest = rest.strip_prefix(['-', '–', '−']).unwrap_or(rest);
    let has_number = rest.starts_with(|c: char| c.is_ascii_digit() || c == '(');
    if has_number { text.len() - rest.len() } else { 0 }
}
