//! A session's campaign as text. That is wanted after every input, so a value is written anew only
//! when it has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::value::RawValue;

use crate::diagnostic::Fallible;
use crate::program::GlobalId;
use crate::session::Session;

/// The kept values as they were last written.
#[derive(Default)]
pub(in crate::session) struct Saved {
    texts: BTreeMap<GlobalId, Box<RawValue>>,
    /// The names that have been set since.
    pub changed: BTreeSet<String>,
}

impl Session {
    /// The text of [`Session::store`], with what was typed.
    pub fn campaign(&self, folder: &Path, inputs: &[String]) -> Fallible<String> {
        if let Some(text) = self.readable_campaign(folder, inputs) {
            return Ok(text);
        }
        // Nobody reads so much, and the indentation may be most of it.
        let mut campaign = self.store(folder);
        let mut values = std::mem::take(&mut campaign.in_play.values);
        campaign.compact(&values, inputs).or_else(|_| {
            // A large value that was only looked at is no reason to lose the evening.
            values.retain(|held| held.name != "_");
            campaign.readable(&values, inputs).map_or_else(|| campaign.compact(&values, inputs), Ok)
        })
    }

    fn readable_campaign(&self, folder: &Path, inputs: &[String]) -> Option<String> {
        let loader = self.loader();
        let storer = self.storer(&loader, folder);
        let written = |kept: (_, GlobalId, _)| Some((kept.1, storer.held(kept).readable()?));
        let Saved { mut texts, changed } = self.saved.take().unwrap_or_default();
        for kept in changed.iter().filter_map(|name| loader.kept_called(name)) {
            texts.extend([written(kept)?]);
        }
        // None had been written, or a name has gone.
        if texts.len() != loader.kept_count() {
            texts = loader.kept().into_iter().map(written).collect::<Option<_>>()?;
        }
        let text = storer.without_values().readable(&Vec::from_iter(texts.values()), inputs)?;
        self.saved.set(Some(Saved { texts, changed: BTreeSet::new() }));
        Some(text)
    }
}
