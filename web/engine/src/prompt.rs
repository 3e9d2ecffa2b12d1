//! One input at the prompt. All that lasts from one to the next is the campaign's text.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use toadscript::{Diagnostic, Engine, Failure, Prompt, Settings};

use crate::bench::{Bench, File, digits};
use crate::host::Page;
use crate::shown::clipped;

const NO_LEAVING: &str = "Close the page whenever you like. The prompt is kept with the project.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    campaign: String,
    /// The script or its settings have changed since the campaign took its names.
    reload: bool,
    /// For the dice of a new campaign.
    #[serde(deserialize_with = "digits")]
    seed: u64,
    line: String,
}

#[derive(Serialize)]
pub struct Output {
    campaign: String,
    text: String,
    saved: Option<File>,
}

pub fn take(bench: &Bench, input: &Input) -> Result<Output, Failure> {
    let (page, mut wanted) = (Page::new(bench.files.clone()), bench.settings());
    // The world and the options may be the script's own, so they wait until that is loaded.
    let mut settings = wanted.clone();
    (settings.world, settings.options, settings.seed) = (None, Vec::new(), input.seed);
    let engine = Engine::new(page.clone(), settings);
    let pruned = input.reload.then(|| without_old_names(&input.campaign, bench)).flatten();
    let campaign = pruned.as_ref().unwrap_or(&input.campaign);
    let mut prompt = Prompt::open(engine, campaign, Path::new(""))?;
    wanted.options.sort();
    let failure = input.reload.then(|| load_script(&mut prompt, bench, &wanted).err()).flatten();
    let mut notes: Vec<_> = failure.iter().filter_map(without_script).collect();
    page.set_printing(true);
    let reply = prompt.take(&input.line)?;
    notes.push(if reply.is_over { NO_LEAVING.into() } else { reply.text() });
    let mut warnings = page.take_warnings();
    // The editor underlines those about the script.
    warnings.retain(|it| it.file().is_none_or(|file| bench.text_of(file).is_none()));
    for warning in warnings.iter().map(in_words) {
        notes.extend((!notes.contains(&warning)).then_some(warning));
    }
    let text = clipped(notes.join("\n"));
    Ok(Output { campaign: prompt.campaign()?, text, saved: page.take_saved() })
}

/// The campaign without the names that a file gave and no longer gives, unless play has changed them.
fn without_old_names(campaign: &str, bench: &Bench) -> Option<String> {
    let mut campaign: Json = serde_json::from_str(campaign).ok()?;
    let lets = Vec::from_iter(bench.files.iter().flat_map(|it| Engine::outline(&it.text).lets));
    let values = campaign.pointer_mut("/in_play/values")?.as_array_mut()?;
    values.retain(|held| {
        held["written"].is_null() || lets.iter().any(|it| held["name"] == it.as_str())
    });
    Some(campaign.to_string())
}

/// Gives the prompt the names of the roll on screen, in the world and with the options on screen.
fn load_script(prompt: &mut Prompt, bench: &Bench, wanted: &Settings) -> Result<(), Failure> {
    let loaded = prompt.load_beneath(&bench.script(), bench.seed).map(drop);
    let engine = prompt.engine();
    let Settings { world, mut options, .. } = engine.settings().clone();
    options.sort();
    if (&world, &options) == (&wanted.world, &wanted.options) {
        return loaded;
    }
    engine.set_world(wanted.world.as_deref())?;
    options.iter().try_for_each(|(name, _)| engine.set_option(name, None))?;
    wanted.options.iter().try_for_each(|(name, value)| engine.set_option(name, Some(value)))?;
    prompt.load_beneath(&bench.script(), bench.seed).map(drop)
}

fn without_script(failure: &Failure) -> Option<String> {
    let cause = failure.diagnostics().iter().find(|it| it.is_error())?.message();
    Some(format!("The script does not run, so its names were not read. {cause}"))
}

fn in_words(warning: &Diagnostic) -> String {
    format!("{} {}", warning.message(), warning.help().unwrap_or_default())
}
