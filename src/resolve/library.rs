//! The libraries that are embedded in the binary.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::diagnostic::{Fault, FileId, Source, Span};
use crate::sorting::OrderBy;
use crate::syntax::ast::{Stmt, StmtKind};
use crate::syntax::{Parsed, outline, parse_at};

/// Each script by its path inside `stdlib`, sorted.
const SCRIPTS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/stdlib.rs"));

/// What `use` can name, in alphabetical order.
pub(crate) fn library_names() -> impl Iterator<Item = &'static str> {
    SCRIPTS
        .iter()
        .filter_map(|(path, _)| path.strip_suffix("/main.toad"))
        .filter(|name| !name.contains('/'))
}

pub(super) fn library_text(path: &str) -> Option<Cow<'static, str>> {
    #[cfg(feature = "live-stdlib")]
    if let Some(folder) = std::env::var_os("TOAD_STDLIB") {
        return std::fs::read_to_string(std::path::Path::new(&folder).join(path))
            .ok()
            .map(Cow::Owned);
    }
    let at = SCRIPTS.binary_search_by_key(&path, |script| script.0).ok()?;
    Some(Cow::Borrowed(SCRIPTS[at].1))
}

/// The declarations of the embedded scripts that have been parsed, by the address of their text.
/// Parsing is half the work of loading, and an editor, a page or a bot loads again and again.
static PARSED: LazyLock<Mutex<FxHashMap<usize, Arc<Stmt>>>> = LazyLock::new(Mutex::default);

/// The declaration at a span of a library's script, and its faults.
pub(super) fn parse_declaration(source: &Source, span: Span) -> (Arc<Stmt>, Vec<Fault>) {
    let parsed = || PARSED.lock().unwrap_or_else(PoisonError::into_inner);
    let key = match source.text {
        Cow::Borrowed(text) => Some(text.as_ptr().addr() + span.start as usize),
        Cow::Owned(_) => None,
    };
    // A tree's places hold the number that its file had in the program for which it was parsed.
    let known = key.and_then(|key| parsed().get(&key).cloned());
    if let Some(stmt) = known.filter(|stmt| stmt.span.file == span.file) {
        return (stmt, Vec::new());
    }
    let Parsed { statements, faults } = parse_at(&source.text, span);
    let broken = || Stmt { kind: StmtKind::Broken(Vec::new()), span, doc: String::new() };
    let stmt = Arc::new(statements.into_iter().next().unwrap_or_else(broken));
    if let Some(key) = key.filter(|_| faults.is_empty()) {
        parsed().insert(key, stmt.clone());
    }
    (stmt, faults)
}

/// The libraries that declare a name, with `toad` first.
pub(super) fn libraries_declaring(name: &str) -> Vec<&'static str> {
    let declares = |text: &str| {
        outline(FileId(0), text).iter().any(|heading| match heading.word {
            "fn" | "table" | "kind" | "option" | "let" | "letter" => heading.name == name,
            "scale" => {
                let code = text[heading.span.range()]
                    .lines()
                    .filter(|line| !line.trim_start().starts_with('#'));
                code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric()))
                    .skip(1)
                    .any(|word| word == name)
            }
            _ => false,
        })
    };
    let scripts = SCRIPTS.iter().filter(|(_, text)| text.contains(name) && declares(text));
    let mut libraries: Vec<_> = scripts.filter_map(|(path, _)| path.split('/').next()).collect();
    libraries.dedup();
    libraries.order_by_key(|&library| library != "toad");
    libraries
}
