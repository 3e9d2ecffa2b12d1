//! Which entries and tables go into the book.

use std::rc::Rc;

use crate::diagnostic::{Eval, Fallible, did_you_mean, error};
use crate::eval::Machine;
use crate::program::{KindId, lookup_key};
use crate::value::{Entry, Value};

/// What the user asked for.
#[derive(Default)]
pub(crate) struct Selection {
    pub title: String,
    /// Only what one of these fits. If there are none, the whole book.
    pub only: Vec<Choice>,
    pub without: Vec<Choice>,
    /// Leave out what the libraries declare.
    pub homebrew: bool,
}

pub(crate) enum Choice {
    Kind(KindId),
    /// The name or a tag of an entry, the name of a table, or "tables" for all of those.
    Word(String),
}

/// Applies a selection, and remembers which of its words have fitted something.
pub(super) struct Chooser<'a> {
    selection: &'a Selection,
    /// Every name and tag met so far, as written.
    met: Vec<String>,
}

impl<'a> Chooser<'a> {
    pub fn new(selection: &'a Selection) -> Self {
        Chooser { selection, met: Vec::new() }
    }

    pub fn takes_entry(&mut self, machine: &mut Machine, entry: &Rc<Entry>) -> Eval<bool> {
        let mut words = Vec::new();
        if self.words().next().is_some() {
            words.push(entry.name.to_string());
            if let Some(Value::List(tags)) =
                machine.get(&Value::Entry(entry.clone()), &"tags".into())?
            {
                for tag in tags.items() {
                    words.push(machine.to_text(tag)?);
                }
            }
        }
        Ok(self.takes(words, |kind| machine.program.is_a(entry.kind(), kind)))
    }

    pub fn takes_table(&mut self, name: &str) -> bool {
        let words = [name, &name.replace('_', " "), "table", "tables"];
        self.takes(words.map(String::from).into(), |_| false)
    }

    fn takes(&mut self, words: Vec<String>, is_a: impl Fn(KindId) -> bool) -> bool {
        let keys: Vec<String> = words.iter().map(|word| lookup_key(word)).collect();
        self.met.extend(words);
        let fits = |choice: &Choice| match choice {
            Choice::Kind(kind) => is_a(*kind),
            Choice::Word(word) => keys.contains(&lookup_key(word)),
        };
        let Selection { only, without, .. } = self.selection;
        (only.is_empty() || only.iter().any(fits)) && !without.iter().any(fits)
    }

    fn words(&self) -> impl Iterator<Item = &'a String> + use<'a> {
        let choices = self.selection.only.iter().chain(&self.selection.without);
        choices.filter_map(|choice| if let Choice::Word(word) = choice { Some(word) } else { None })
    }

    /// A word that fitted nothing is a slip, which would leave the wrong things in the book.
    pub fn finish<'k>(&'k self, kinds: impl Iterator<Item = &'k str>) -> Fallible<()> {
        let is_unmet = |word: &&String| {
            let key = lookup_key(word);
            !self.met.iter().any(|met| lookup_key(met) == key)
        };
        let Some(word) = self.words().find(is_unmet) else { return Ok(()) };
        let known = kinds.chain(self.met.iter().map(String::as_str));
        let help = did_you_mean(word, known).unwrap_or_else(|| {
            "Check its spelling, and that its script is loaded and the world offers it.".into()
        });
        let message = format!("Nothing in this book has `{word}` for its kind, name or tag.");
        Err(error("unknown-kind", message).help(help))
    }
}
