//! What the word under the cursor stands for: the subject of hover and of go to definition.

use std::ops::Range;
use std::path::Path;

use super::document::Meaning;
use crate::diagnostic::Span;
use crate::engine::{Cursor, Engine, Scope, Script, Topic, look};
use crate::number::Number;
use crate::program::KindId;
use crate::session::Purpose;
use crate::syntax::{TokenKind, tokens};

/// The word at an offset, or just before it, with its kind.
pub(super) fn word_at(text: &str, offset: usize) -> Option<(Range<usize>, TokenKind)> {
    let words = tokens(text).into_iter();
    let mut words = words.filter(|it| !matches!(it.kind, TokenKind::Operator | TokenKind::Bracket));
    let word = words.rfind(|it| it.range.start <= offset && offset <= it.range.end)?;
    Some((word.range, word.kind))
}

/// What a word means. A field may belong to several kinds.
pub(super) fn topics(
    meaning: &Meaning,
    text: &str,
    word: Range<usize>,
    kind: TokenKind,
) -> Vec<Topic> {
    let scope = meaning.scope();
    let is_here = |span: Span| Some(span.file) == meaning.file && span.range() == word;
    let link = meaning.loaded.links().iter().find(|(used, _)| is_here(*used));
    if let Some(&(_, definition)) = link {
        return vec![declared_at(&scope, definition).unwrap_or_else(|| local(&scope, definition))];
    }
    let own =
        meaning.file.and_then(|file| declared_at(&scope, Span::new(file, word.start, word.end)));
    if let Some(topic) = own {
        return vec![topic];
    }
    // The resolver links neither fields after a dot, nor texts, nor anything in a broken statement.
    let (cursor, name) = (Cursor::after(&text[..word.start]), &text[word]);
    match kind {
        TokenKind::Name => named(&scope, &cursor, name),
        TokenKind::Keyword => Topic::keywords().filter(|topic| topic.name == name).collect(),
        TokenKind::Text => quoted(&scope, &cursor, name.trim_matches(['"', '\'', '“', '”'])),
        _ => Vec::new(),
    }
}

fn kinds<'s>(scope: &'s Scope) -> impl Iterator<Item = KindId> + 's {
    scope.names.iter().filter_map(|named| named.kind)
}

fn declared_at(scope: &Scope, span: Span) -> Option<Topic> {
    let program = scope.program;
    let named = scope.names.iter().find(|named| named.span == span);
    let field = || {
        let mut fields = program.kinds.iter().flat_map(|kind| kind.fields.iter().skip(2));
        fields.find(|field| field.span == span).map(|field| Topic::field(field, program))
    };
    let entry = || {
        let mut entries = program.kinds.iter().flat_map(|kind| &kind.entries);
        entries.find(|&&entry| program[entry].span == span).map(|&it| Topic::entry(it, program))
    };
    let world = || {
        let mut worlds = program.catalog.worlds.values();
        worlds.find(|&&world| program[world].span == span).map(|&it| Topic::world(it, program))
    };
    named.map(|named| Topic::declared(named, program)).or_else(field).or_else(entry).or_else(world)
}

/// A parameter or a local name, shown by the line that introduces it.
fn local(scope: &Scope, span: Span) -> Topic {
    let source = scope.program.sources.get(span.file);
    let line = source.text.lines().nth(source.line_and_column(span.range().start).0 - 1);
    let line: String = line.unwrap_or_default().trim().chars().take(200).collect();
    Topic::new(scope.program.sources.text(span), "let", line, "").at(span)
}

fn named(scope: &Scope, cursor: &Cursor, name: &str) -> Vec<Topic> {
    let (program, end) = (scope.program, cursor.end());
    let field_of = |kind| Topic::fields(kind, program, 2).into_iter().find(|it| it.name == name);
    let declared = |name: &str| scope.named(name).map(|named| Topic::declared(named, program));
    let builtin = || Topic::builtins().chain(Topic::keywords()).find(|topic| topic.name == name);
    if cursor.back(end, 1) != "." {
        let field =
            cursor.opener(end).and_then(|opener| field_of(scope.kind_inside(cursor, opener)?));
        let found = field.or_else(|| declared(name)).or_else(builtin);
        return found.or_else(|| formula(scope, name)).into_iter().collect();
    }
    let sure = scope.kind_before(cursor, end - 1).and_then(field_of);
    if let Some(topic) = sure.or_else(|| declared(&format!("{}.{name}", cursor.path(end - 1)))) {
        return vec![topic];
    }
    let mut fields: Vec<Topic> = kinds(scope).filter_map(field_of).collect();
    fields.sort_by_key(|field| field.span);
    fields.dedup_by_key(|field| field.span);
    fields.into_iter().chain(declared(name).or_else(builtin)).collect()
}

/// `KIDS5` as `(K + I + D + S) / 5`, and what each letter is.
fn formula(scope: &Scope, word: &str) -> Option<Topic> {
    let (letters, divisor) = word.split_at(word.find(|it: char| it.is_ascii_digit())?);
    let letters: Vec<String> = letters.chars().map(String::from).collect();
    let mut lines = Vec::new();
    for letter in &letters {
        let named = scope.named(letter).filter(|named| named.what == "letter")?;
        let about =
            if named.doc.is_empty() { format!("`{}`", named.signature) } else { named.doc.clone() };
        let line = format!("- **{letter}**: {}", about.replace('\n', " "));
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    let spelt = format!("{word} = ({}) / {divisor}", letters.join(" + "));
    let is_formula = letters.len() > 1 && divisor.bytes().all(|it| it.is_ascii_digit());
    is_formula.then(|| Topic::new(word, "formula", spelt, &lines.join("\n")))
}

/// The file, world or entries that a text names.
fn quoted(scope: &Scope, cursor: &Cursor, name: &str) -> Vec<Topic> {
    let program = scope.program;
    if cursor.back(cursor.end(), 1) == "use" {
        let written = name.trim_start_matches(['.', '/']);
        let used = program
            .sources
            .iter()
            .find(|(_, it)| !it.is_library && Path::new(&it.name).ends_with(written));
        let file =
            used.map(|(file, it)| Topic::new(name, "file", &it.name, "").at(Span::new(file, 0, 0)));
        return file.into_iter().collect();
    }
    let kinds: Vec<_> =
        scope.kind_wanted(cursor).map_or_else(|| kinds(scope).collect(), |it| vec![it]);
    let mut entries: Vec<_> =
        kinds.into_iter().filter_map(|it| program.find_entry(it, name)).collect();
    entries.sort();
    entries.dedup();
    let world = program.find_world(name).map(|world| Topic::world(world, program));
    entries.into_iter().map(|entry| Topic::entry(entry, program)).chain(world).collect()
}

/// The mean and the range of a dice term whose numbers are all written out.
pub(super) fn dice(engine: &mut Engine, term: &str) -> Option<Topic> {
    let loaded = engine.load(&Script::code(term), Purpose::Run).ok()?;
    let odds = look(&loaded, |machine| crate::odds::exact(machine, &loaded.main(), false)).ok()?;
    let (low, high) =
        (odds.outcomes.first()?.value.as_number()?, odds.outcomes.last()?.value.as_number()?);
    let range =
        if odds.lost > 0.0 { format!("from {low} up") } else { format!("from {low} to {high}") };
    let (mean, spread) =
        (Number::Approx(odds.mean()?), Number::Approx(odds.sd()?).with_decimals(2));
    Some(Topic::new(
        term,
        "dice",
        term,
        &format!("Mean {mean}, {range}; standard deviation {spread}."),
    ))
}
