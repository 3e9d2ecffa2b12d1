//! The project that a request is about, and an engine set up for it.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, de};
use toadscript::{Engine, Script, Settings};

use crate::host::Page;

/// Used by a script whose exact odds are too large, in which its names hide the built-in ones.
const SAMPLING_FILE: &str = "<sampling>.toad";
const SAMPLING: &str = "fn odds(roll: Roll) => simulate(roll, 10_000)
fn chance(roll: Roll) => simulate(roll, 10_000).exactly(true)";

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bench {
    pub files: Vec<File>,
    /// The name of the file that runs.
    pub main: String,
    /// These two are empty if none is chosen.
    library: String,
    world: String,
    pub options: Vec<(String, String)>,
    #[serde(deserialize_with = "digits")]
    pub seed: u64,
    width: usize,
    /// In milliseconds, for work that the user did not ask for and so cannot stop.
    #[serde(default)]
    patience: Option<u64>,
    #[serde(skip)]
    is_sampled: bool,
}

/// A JavaScript number cannot hold every seed.
pub fn digits<'de, D: Deserializer<'de>>(input: D) -> Result<u64, D::Error> {
    String::deserialize(input)?.parse().map_err(de::Error::custom)
}

impl Bench {
    pub fn text_of(&self, name: &str) -> Option<&str> {
        self.files.iter().find(|file| file.name == name).map(|file| file.text.as_str())
    }

    pub fn text(&self) -> &str {
        self.text_of(&self.main).unwrap_or_default()
    }

    pub fn script(&self) -> Script {
        Script::unsaved(&self.main, self.text())
    }

    pub fn with_text(&self, name: &str, text: String) -> Bench {
        let mut bench = self.clone();
        bench.files.retain(|file| file.name != name);
        bench.files.push(File { name: name.into(), text });
        bench
    }

    /// The same with `odds(roll)` in its last line turned into the roll itself.
    pub fn unwrapped(&self) -> Bench {
        let (outline, mut text) = (Engine::outline(self.text()), self.text().to_string());
        if let Some((value, asked)) = outline.value.zip(outline.asked) {
            text.replace_range(value, &format!("({})", &self.text()[asked]));
        }
        self.with_text(&self.main, text)
    }

    /// The same with nothing in it that works out exact odds.
    pub fn sampled(&self) -> Bench {
        Bench { is_sampled: true, ..self.unwrapped().with_text(SAMPLING_FILE, SAMPLING.into()) }
    }

    pub fn settings(&self) -> Settings {
        let chosen = |name: &String| Some(name.clone()).filter(|name| !name.is_empty());
        let mut settings = Settings::default();
        settings.uses.extend(self.is_sampled.then(|| SAMPLING_FILE.into()));
        settings.uses.extend(chosen(&self.library));
        settings.world = chosen(&self.world);
        match self.other_file_with_world() {
            Some((file, 1)) => settings.world = Some(file.into()),
            Some((file, _)) => settings.uses.push(file.into()),
            None => {}
        }
        settings.options.clone_from(&self.options);
        settings.seed = self.seed;
        settings.width = self.width;
        settings.time_limit = self.patience.map(Duration::from_millis);
        settings
    }

    /// The file that declares the chosen world, unless that is the one that runs, and how many
    /// worlds it has.
    fn other_file_with_world(&self) -> Option<(&str, usize)> {
        let declaring = |file: &File| {
            let worlds = Engine::outline(&file.text).worlds;
            worlds.iter().any(|(name, _)| *name == self.world).then_some(worlds.len())
        };
        let files = self.files.iter().filter(|_| !self.world.is_empty());
        let found: Vec<_> =
            files.filter_map(|it| Some((it.name.as_str(), declaring(it)?))).collect();
        found.first().copied().filter(|_| found.iter().all(|(name, _)| *name != self.main))
    }

    pub fn hosted(&self) -> (Engine, Arc<Page>) {
        let page = Page::new(self.files.clone());
        let mut engine = Engine::new(page.clone(), self.settings());
        engine.look_into(self.script());
        (engine, page)
    }

    /// An engine that loads these libraries and files, and none of the project's own choice.
    pub fn engine_using(&self, uses: Vec<String>) -> Engine {
        let mut settings = Settings::default();
        settings.uses = uses;
        Engine::new(Page::new(self.files.clone()), settings)
    }

    pub fn engine(&self) -> Engine {
        self.hosted().0
    }

    /// The arguments with which the `toad` command gives the same roll.
    pub fn arguments(&self) -> Vec<String> {
        let Settings { uses, world, options, seed, .. } = self.settings();
        let flags = (uses.into_iter().map(|name| ("--use", name)))
            .chain(world.map(|name| ("--world", name)))
            .chain(options.iter().map(|(name, value)| ("--set", format!("{name}={value}"))))
            .chain([("--seed", seed.to_string())]);
        let flags = flags.flat_map(|(flag, value)| [flag.into(), value]);
        [self.main.clone()].into_iter().chain(flags).collect()
    }
}
