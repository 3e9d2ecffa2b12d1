//! Small edits of a script's text that leave everything around them as it was.

use std::ops::Range;

use crate::diagnostic::{Fallible, FileId, error};
use crate::syntax::ast::{Path, Stmt, StmtKind};
use crate::syntax::{parse, quote};

pub(super) fn statements(text: &str) -> Vec<Stmt> {
    parse(FileId::default(), text).statements
}

pub(super) fn path_text(path: &Path) -> String {
    path.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join(".")
}

pub(super) fn quoted_name(name: &str) -> Fallible<String> {
    if name.trim().is_empty() {
        return Err(error("no-name", "It needs a name.").help("Any words will do."));
    }
    Ok(quote(name.trim()))
}

pub(super) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// The place of the line break after `at`, or the end of the text.
fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |end| at + end)
}

/// Whether a statement is a step of the script, and not a declaration.
pub(super) fn runs(stmt: &Stmt) -> bool {
    use StmtKind::*;
    matches!(
        stmt.kind,
        Expr(_) | Let { .. } | Assign { .. } | For { .. } | While { .. } | Given(_) | Assert { .. }
    )
}

/// Puts a declaration after the last one that ends its line, or else first. Gives where it starts.
pub(super) fn add_declaration(text: &mut String, declaration: &str) -> usize {
    let is_last_on_line = |end: &usize| {
        let rest = text[*end..line_end(text, *end)].trim_start();
        rest.is_empty() || rest.starts_with('#')
    };
    let declared = statements(text).into_iter().filter(|stmt| !runs(stmt));
    let sound = declared.filter(|stmt| !matches!(stmt.kind, StmtKind::Broken(_)));
    let Some(end) = sound.map(|stmt| stmt.span.end as usize).rfind(is_last_on_line) else {
        let gap = if text.is_empty() { "\n" } else { "\n\n" };
        text.insert_str(0, &format!("{declaration}{gap}"));
        return 0;
    };
    let at = line_end(text, end);
    let gap = if text[at..].starts_with("\n\n") || &text[at..] == "\n" { "" } else { "\n" };
    text.insert_str(at, &format!("\n\n{declaration}{gap}"));
    at + 2
}

/// Replaces the `##` lines above the statement at `start`. Plain comments among them stay.
pub(super) fn set_doc(text: &mut String, start: usize, doc: &str) {
    let mut lines: String =
        doc.trim().lines().map(|line| format!("## {line}").trim_end().to_owned() + "\n").collect();
    let mut end = line_start(text, start);
    if !text[end..start].trim().is_empty() {
        lines.insert(0, '\n');
        return text.insert_str(start, &lines);
    }
    text.insert_str(end, &lines);
    while end > 0 {
        let above = line_start(text, end - 1);
        match text[above..end].trim_start() {
            line if line.starts_with("##") => text.replace_range(above..end, ""),
            line if line.starts_with('#') => {}
            _ => break,
        }
        end = above;
    }
}

/// Takes one item out of a row of them, with its comma, and with its line if that is then empty.
pub(super) fn remove_item(text: &mut String, item: Range<usize>) {
    let is_gap = |c| c == ' ' || c == '\t';
    let (before, after) = (text[..item.start].trim_end_matches(is_gap), &text[item.end..]);
    let is_on_own_line = before.ends_with('\n');
    let gone = match after.trim_start_matches(is_gap).strip_prefix([',', ';']) {
        Some(rest) => item.start..text.len() - rest.trim_start_matches(is_gap).len(),
        None if is_on_own_line => item.start..text.len() - after.trim_start_matches(is_gap).len(),
        None => before.strip_suffix(',').unwrap_or(before).len()..item.end,
    };
    text.replace_range(gone.clone(), "");
    let line = line_start(text, gone.start)..line_end(text, gone.start);
    if is_on_own_line && text[line.clone()].trim().is_empty() {
        text.replace_range(line.start - 1..line.end, "");
    }
}

/// Adds a line at the end of a declaration's braces. `last` is where its last item ends.
pub(super) fn add_line(declaration: &mut String, last: Option<usize>, line: &str) {
    let brace = declaration.len() - 1;
    let start = line_start(declaration, brace);
    if start > 0 && declaration[start..brace].trim().is_empty() {
        return declaration.insert_str(start, &format!("  {line}\n"));
    }
    match last {
        Some(end) => declaration.insert_str(end, &format!(", {line}")),
        None => declaration.insert_str(brace, &format!("\n  {line}\n")),
    }
}
