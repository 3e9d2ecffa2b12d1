//! Tells what a library had when it was first released from what it has gained since.
//!
//! A script cannot have meant a name that did not exist when it was written. So whatever a library
//! has gained gives way to every other meaning of its name.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{KindId, Program};
use crate::diagnostic::Span;

type Names = FxHashSet<&'static str>;

/// For each library, the names under each heading: `(names)`, `(worlds)`, or a kind.
static ORIGINAL: LazyLock<FxHashMap<(&str, &str), Names>> = LazyLock::new(|| {
    let mut all = FxHashMap::<_, Names>::default();
    let lines = include_str!("../../stdlib/original-names.txt").lines();
    for (head, names) in
        lines.filter(|line| !line.starts_with('#')).filter_map(|it| it.split_once(": "))
    {
        all.entry(head.split_once(' ').unwrap_or_default()).or_default().extend(names.split(", "));
    }
    all
});

/// Whether the list under a heading lacks a name, if there is such a list.
fn lacks(library: &str, heading: &str, name: &str) -> Option<bool> {
    ORIGINAL.get(&(library, heading)).map(|names| !names.contains(name))
}

/// Whether the library with a file at this path has gained a name since its first release.
pub(crate) fn is_later_name(path: &str, name: &str) -> bool {
    lacks(library_of(path), "(names)", name) == Some(true)
}

/// Whether some library's kind of this name had a field when it was first released.
pub(crate) fn is_original_field(kind: &str, name: &str) -> bool {
    ORIGINAL.iter().any(|((_, heading), names)| *heading == kind && names.contains(name))
}

fn library_of(path: &str) -> &str {
    path.split('/').next().unwrap_or_default()
}

impl Program {
    fn library_at(&self, span: Span) -> Option<&str> {
        self.sources.is_library(span).then(|| library_of(&self.sources.get(span.file).name))
    }

    pub fn is_later_world(&self, name: &str, declared: Span) -> bool {
        self.library_at(declared).is_some_and(|it| lacks(it, "(worlds)", name) != Some(false))
    }

    /// Whether a library has added a field since it released the first kind in this lineage.
    pub fn is_later_field(&self, lineage: &[KindId], name: &str, declared: Span) -> bool {
        let Some(library) = self.library_at(declared) else { return false };
        let own = lineage.iter().filter(|&&kind| self[kind].is_library);
        own.filter_map(|&kind| lacks(library, &self[kind].name, name)).next() == Some(true)
    }
}
