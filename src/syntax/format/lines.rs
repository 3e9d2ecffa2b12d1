//! Writes the tokens out line by line, and lines up arrows and comments.

use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::indent::Indenter;
use super::plain;
use super::roles::Role;
use crate::syntax::layout::Layout;
use crate::syntax::scan::Kind;

const INDENT: &str = "  ";
/// One long key or line would otherwise push all of its neighbours far to the right.
const MOST_PADDING: usize = 24;

#[derive(Default)]
struct Line<'a> {
    depth: usize,
    code: String,
    comment: &'a str,
    follows_gap: bool,
    /// For a line that is one row of a table: the table, and where in `code` the keys end.
    row: Option<(u32, usize)>,
}

pub(super) fn write(layout: &Layout, roles: &[Role]) -> String {
    let mut lines = lines(layout, roles);
    align_arrows(&mut lines);
    align_comments(&mut lines);
    let mut text = String::with_capacity(layout.text.len());
    for line in lines {
        text.extend(line.follows_gap.then_some("\n"));
        text.extend(std::iter::repeat_n(INDENT, line.depth));
        text.extend([&line.code, line.comment, "\n"]);
    }
    text
}

fn lines<'a>(layout: &Layout<'a>, roles: &[Role]) -> Vec<Line<'a>> {
    let mut indenter = Indenter::new(layout, roles);
    let mut lines = Vec::new();
    let (mut index, mut follows_gap, mut allows_gap) = (0, false, false);
    let mut next_code = layout.code_from(0);
    while let Some(kind) = layout.kind(index) {
        if kind == Kind::Newline {
            (index, follows_gap) = (index + 1, true);
            continue;
        }
        if next_code.is_some_and(|next| next < index) {
            next_code = layout.code_from(index);
        }
        let mut line = Line {
            follows_gap: follows_gap && allows_gap && kind != Kind::Close,
            ..Line::default()
        };
        if next_code == Some(index) {
            line.depth = indenter.start_line(index);
            index = write_code(layout, roles, index, &mut indenter, &mut line);
            allows_gap = layout.kind(index - 1) != Some(Kind::Open);
        } else {
            (line.depth, allows_gap) = (indenter.comment(next_code), true);
        }
        if matches!(layout.kind(index), Some(Kind::Comment | Kind::Doc)) {
            line.comment = layout.word(index).trim_end();
            index += 1;
        }
        lines.push(line);
        (index, follows_gap) = (index + 1, false);
    }
    lines
}

/// Writes the code of the line that starts at `first`, and gives the token after it.
fn write_code(
    layout: &Layout,
    roles: &[Role],
    first: usize,
    indenter: &mut Indenter,
    line: &mut Line,
) -> usize {
    let mut index = first;
    let (mut rows, mut needed) = (0, 0);
    while layout.tokens.get(index).is_some_and(|token| !token.is_trivia()) {
        let (word, role) = (layout.word(index), roles[index]);
        if word == "=>" && role.table.is_some() {
            rows += 1;
            let is_alone = rows == 1 && role.table == roles[first].table && index > first;
            line.row = role.table.filter(|_| is_alone).map(|table| (table, line.code.len()));
        }
        if index > first && !role.is_tight && is_spaced(layout.word(index - 1), word) {
            line.code.push(' ');
        }
        indenter.pass(index);
        match role.text_end.map(|end| end as usize) {
            Some(end) => {
                write_text(
                    &layout.text[layout.offset(index)..layout.tokens[end].end()],
                    &mut line.code,
                );
                index = end;
            }
            None => line.code.extend(plain(word)),
        }
        if word != ";" || needed == 0 {
            needed = line.code.len();
        }
        index += 1;
    }
    // The line break ends the statement, so a `;` before it adds nothing.
    line.code.truncate(needed);
    index
}

fn is_spaced(before: &str, word: &str) -> bool {
    !matches!((before, word), ("(" | "[", _) | (_, ")" | "]" | "," | ";" | ":") | ("{", "}"))
}

/// Copies a text as it is, but for curly quotes around it.
fn write_text(text: &str, code: &mut String) {
    let is_double = |c| matches!(c, '“' | '”' | '„');
    let is_long = text.chars().take(3).filter(|&c| is_double(c)).count() == 3;
    let (quote, length) = match text.chars().next() {
        Some(c) if is_double(c) && is_long => ("\"\"\"", 3),
        Some(c) if is_double(c) => ("\"", 1),
        // A straight apostrophe would end a text between straight single quotes.
        Some('‘' | '’') if !text.trim_end_matches('\'').contains('\'') => ("'", 1),
        _ => ("", 0),
    };
    let mut inside = text.chars();
    for _ in 0..length {
        inside.next();
        inside.next_back();
    }
    code.extend([quote, inside.as_str(), quote]);
}

fn align_arrows(lines: &mut [Line]) {
    let keys = |line: &Line| line.row.map(|(table, end)| (table, end, line.code[..end].width()));
    let mut columns = FxHashMap::default();
    for (table, _, width) in
        lines.iter().filter_map(keys).filter(|&(.., width)| width <= MOST_PADDING)
    {
        let column = columns.entry(table).or_insert(0);
        *column = width.max(*column);
    }
    for line in lines {
        if let Some((table, end, width)) = keys(line) {
            let column = columns.get(&table).copied().unwrap_or(0);
            line.code.insert_str(end, &" ".repeat(column.saturating_sub(width)));
        }
    }
}

/// Lines up the comments after the code of neighbouring lines.
fn align_comments(lines: &mut [Line]) {
    let is_remarked = |line: &Line| !line.code.is_empty() && !line.comment.is_empty();
    let width = |line: &Line| line.code.width();
    let is_neighbour = |a: &Line, b: &Line| {
        is_remarked(a)
            && is_remarked(b)
            && a.depth == b.depth
            && !b.follows_gap
            && width(a).abs_diff(width(b)) <= MOST_PADDING
    };
    for run in lines.chunk_by_mut(is_neighbour) {
        let column = run.iter().map(width).max().unwrap_or(0) + 1;
        for line in run.iter_mut().filter(|line| is_remarked(line)) {
            line.code.push_str(&" ".repeat(column - width(line)));
        }
    }
}
