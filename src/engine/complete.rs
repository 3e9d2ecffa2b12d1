//! What may be typed next: names, fields after a dot, and entry names inside quotes.

use super::catalog::look;
use super::doc::Topic;
use super::{Engine, Script};
use crate::program::{KindId, Program};
use crate::session::{Loaded, Named, Purpose};
use crate::value::Value;

const ODDS_FIELDS: &str = "at_least at_most exactly lost max mean median min outcomes sd";

impl Engine {
    /// The ways to finish the word or the quoted name that `code` ends in, sorted, and the byte
    /// offset at which each of them starts. It knows the names that [`Engine::enter`] kept.
    pub fn completions(&mut self, code: &str) -> (usize, Vec<String>) {
        let Ok(loaded) = self.browse() else { return (code.len(), Vec::new()) };
        let names = loaded.names();
        let (start, mut found) = match open_quote(code) {
            Some(quote) => (quote + 1, quoted(&loaded, &names, &code[..quote], &code[quote..])),
            None => {
                let start = word_start(code);
                let mut found = self.words(&loaded, &names, &code[..start], &code[start..]);
                found.retain(|word| word.starts_with(&code[start..]));
                (start, found)
            }
        };
        found.sort();
        found.dedup();
        (start, found)
    }

    fn words(
        &mut self,
        loaded: &Loaded,
        names: &[Named],
        before: &str,
        typed: &str,
    ) -> Vec<String> {
        let Some(receiver) = before.strip_suffix('.').filter(|rest| !rest.ends_with('.')) else {
            let heads = names.iter().filter_map(|named| named.name.split('.').next());
            let own = Topic::builtins().chain(Topic::keywords()).map(|topic| topic.name);
            return heads.map(String::from).chain(own).collect();
        };
        let path = plain_path(receiver, names);
        let behind_alias =
            |named: &Named| named.name.strip_prefix(path)?.strip_prefix('.').map(String::from);
        let mut found: Vec<String> = names.iter().filter_map(behind_alias).collect();
        if found.is_empty() {
            found = self.fields_of(path).unwrap_or_else(|| {
                let program = loaded.program();
                names.iter().flat_map(|it| it.kind).flat_map(|it| fields(program, it)).collect()
            });
        }
        // Any function can follow a dot, but the fields come first.
        if !typed.is_empty() && !found.iter().any(|field| field.starts_with(typed)) {
            let functions = names.iter().filter(|named| named.what == "function");
            found.extend(functions.map(|named| named.name.clone()));
            found.extend(Topic::builtins().map(|topic| topic.name));
        }
        found
    }

    /// The fields of the value at the end of a path, if it has one.
    fn fields_of(&mut self, path: &str) -> Option<Vec<String>> {
        let loaded = self.load(&Script::code(path), Purpose::Run).ok()?;
        let program = loaded.program();
        let words = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
        Some(match look(&loaded, |machine| machine.roll(&loaded.main())).ok()? {
            Value::None => return None,
            Value::Record(record) => {
                let keys = record.keys().filter(|key| word_start(key) == 0);
                keys.map(ToString::to_string).collect()
            }
            Value::Entry(entry) => fields(program, entry.kind()),
            Value::Kind(_) => words("all find new"),
            Value::Scale(scale) => [program[scale].members.clone(), words("all")].concat(),
            Value::Member(_) => words("name rank"),
            Value::Odds(_) => words(ODDS_FIELDS),
            _ => Vec::new(),
        })
    }
}

fn fields(program: &Program, kind: KindId) -> Vec<String> {
    let names = program[kind].fields.iter().map(|field| program[field.name].to_string());
    names.filter(|name| !name.starts_with('_')).collect()
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn word_start(code: &str) -> usize {
    code.trim_end_matches(is_word).len()
}

/// The names and dots that `code` ends in.
fn dotted(code: &str) -> &str {
    &code[code.trim_end_matches(|letter| is_word(letter) || letter == '.').len()..]
}

/// The end of `code` if it only reads values, as `hero.skills` and `spell("Heal").toll` do.
/// Anything else is left alone, since a call might run for a long time.
fn plain_path<'c>(code: &'c str, names: &[Named]) -> &'c str {
    let path = dotted(code);
    let look_up = code[..code.len() - path.len()].strip_suffix(')').and_then(|call| {
        let quote = call.chars().next_back().filter(|it| matches!(it, '"' | '\''))?;
        let (head, name) = call.strip_suffix(quote)?.rsplit_once(quote)?;
        let head = head.strip_suffix('(').filter(|_| !name.contains('{'))?;
        kind_called(names, dotted(head))?;
        Some(&code[head.len() - dotted(head).len()..])
    });
    look_up.unwrap_or(path)
}

fn kind_called(names: &[Named], name: &str) -> Option<KindId> {
    names.iter().find(|named| named.name == name)?.kind
}

/// Where the text that is still open on the last line begins.
fn open_quote(code: &str) -> Option<usize> {
    let line = code.rfind('\n').map_or(0, |at| at + 1);
    let mut open: Option<(usize, char)> = None;
    let mut letters = code[line..].char_indices();
    while let Some((at, letter)) = letters.next() {
        match (open, letter) {
            (None, '"' | '\'') => open = Some((line + at, letter)),
            (Some(_), '\\') => _ = letters.next(),
            (Some((_, quote)), _) if quote == letter => open = None,
            _ => {}
        }
    }
    open.map(|(at, _)| at)
}

/// The entries or worlds whose names start as `text` does, each with its closing quote.
fn quoted(loaded: &Loaded, names: &[Named], before: &str, text: &str) -> Vec<String> {
    let (quote, typed) = text.split_at(1);
    let program = loaded.program();
    let head = dotted(before.trim_end_matches([' ', '(']));
    let candidates: Vec<&str> = if head == "within" {
        program.catalog.worlds.values().map(|&world| program[world].name.as_str()).collect()
    } else {
        let kinds = match kind_called(names, head.trim_end_matches(".find")) {
            Some(kind) => vec![kind],
            None => names.iter().filter_map(|named| named.kind).collect(),
        };
        let entries = kinds.into_iter().flat_map(|kind| &program[kind].entries);
        entries.map(|&entry| program[entry].name.as_str()).collect()
    };
    let typed = typed.to_lowercase();
    let fitting = candidates.into_iter().filter(|name| name.to_lowercase().starts_with(&typed));
    let escaped = |name: &str| {
        name.replace('\\', "\\\\").replace('{', "\\{").replace(quote, &format!("\\{quote}"))
    };
    fitting.map(|name| format!("{}{quote}", escaped(name))).collect()
}
