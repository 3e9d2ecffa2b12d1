//! Which of the declarations that a prompt has kept may depend on a name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ROOT;
use super::declare::declared_name;
use super::kept::is_lasting;
use super::module::{Decl, DeclId, Target};
use crate::diagnostic::Sources;
use crate::syntax::possible_names;

#[derive(Clone, Default)]
pub(super) struct Mentions {
    /// Every word that such a declaration has ever had, with those that may have it still.
    by_word: FxHashMap<String, Vec<DeclId>>,
    /// How many declarations have been looked at.
    noted: usize,
}

impl Mentions {
    /// Notes the words of the declarations that are new since the last time.
    pub fn note(&mut self, decls: &[Decl], sources: &Sources) {
        for (id, decl) in (self.noted..).zip(decls.get(self.noted..).unwrap_or_default()) {
            if decl.module != ROOT || !decl.syntax.as_deref().is_some_and(is_lasting) {
                continue;
            }
            for word in possible_names(sources.text(decl.span)) {
                let ids = self.by_word.entry(word.into()).or_default();
                ids.extend((ids.last() != Some(&id)).then_some(id));
            }
        }
        self.noted = decls.len();
    }

    pub fn has(&self, word: &str) -> bool {
        self.by_word.contains_key(word)
    }

    /// The functions and tables that mention any of the names, or one that does, and so on, in
    /// order. Gives none if any other sort of declaration is among them.
    pub fn dependents<'a>(
        &mut self,
        mut names: Vec<&'a str>,
        decls: &'a [Decl],
    ) -> Option<Vec<DeclId>> {
        let mut found = FxHashSet::default();
        while let Some(name) = names.pop() {
            let Some(ids) = self.by_word.get_mut(name) else { continue };
            ids.retain(|&id| !decls[id].is_retired);
            for decl in ids.iter().filter(|&&id| found.insert(id)).map(|&id| &decls[id]) {
                let Target::Function(_) = decl.target else { return None };
                names.push(&declared_name(decl.syntax.as_ref()?)?.text);
            }
        }
        let mut found = Vec::from_iter(found);
        found.sort_unstable();
        Some(found)
    }
}
