//! The engine as other programs see it. The command line and the REPL are thin callers of it.

mod answer;
mod balance;
mod book;
mod call;
mod catalog;
mod complete;
mod cursor;
mod doc;
mod forms;
pub(crate) mod keywords;
mod measure;
mod prompt;
mod question;
mod reach;
#[cfg(feature = "cli")]
mod reference;
mod sample;
mod transfer;
mod vary;

use std::ops::Range;
use std::sync::Arc;

pub use answer::{Answer, Failure};
pub use balance::Balance;
pub use book::{BookOptions, Rulebook};
pub(crate) use catalog::{find_kind, look};
pub use complete::Completion;
pub use forms::{Catalog, EntryDraft, Numeral, Outline, WorldDraft};
pub use prompt::{Prompt, Reply};
pub use question::Question;
pub use sample::Sample;
#[cfg(feature = "cli")]
pub(crate) use {complete::Scope, cursor::Cursor, doc::Topic};

use crate::diagnostic::{Diagnostic, Source, Sources};
use crate::display::Style;
use crate::host::Host;
use crate::session::{Effect, Loaded, Purpose, Session, Show};
pub use crate::session::{Script, Settings};
use crate::syntax::{self, TokenKind};
use answer::Body;

/// Runs, explains, checks and solves scripts. It does no input or output: its [`Host`] does.
///
/// It stays on the thread that made it. The [crate's page](crate) has an example.
pub struct Engine {
    session: Session,
    host: Arc<dyn Host>,
    /// The script whose declarations are in sight when nothing runs.
    browsed: Script,
}

impl Engine {
    /// An engine that has loaded nothing yet.
    pub fn new(host: Arc<dyn Host>, settings: Settings) -> Engine {
        let session = Session::new(host, settings);
        Engine { host: session.host(), session, browsed: Script::code("") }
    }

    /// The settings now in force.
    pub fn settings(&self) -> &Settings {
        &self.session.settings
    }

    /// Plays in a world from here on, or in none. If it does not load, nothing changes.
    pub fn set_world(&mut self, world: Option<&str>) -> Result<(), Failure> {
        self.begin();
        Ok(self.session.configure(|settings| settings.world = world.map(String::from))?)
    }

    /// Sets an option from here on, to a value written as code, or with `None` gives it back to
    /// the world and the rules. If that fails, nothing changes.
    pub fn set_option(&mut self, name: &str, value: Option<&str>) -> Result<(), Failure> {
        self.begin();
        Ok(self.session.configure(|settings| {
            settings.options.retain(|(known, _)| known != name);
            settings.options.extend(value.map(|value| (name.into(), value.into())));
        })?)
    }

    /// Puts a script's declarations in sight of `list`, `show`, `catalog`, books, imports and
    /// exports, without running it. So it may roll, use `given`, or fail when it runs.
    pub fn look_into(&mut self, script: Script) {
        self.browsed = script;
    }

    /// Starts the dice again from a seed.
    pub fn reseed(&mut self, seed: u64) {
        self.session.reseed(seed);
    }

    /// Sets how many columns later charts and tables may take.
    pub fn set_width(&mut self, columns: usize) {
        self.session.settings.width = columns;
    }

    /// Sets how many threads later sampling may use. 0 means one for each core.
    pub fn set_threads(&mut self, threads: usize) {
        self.session.settings.threads = threads;
    }

    /// Starts the limits on time and memory. Every public method that runs code begins so.
    pub(crate) fn begin(&self) {
        self.session.begin();
    }

    /// Runs a script for its value. The dice move on, and no name is kept.
    pub fn run(&mut self, script: &Script) -> Result<Answer, Failure> {
        self.play(script, Show::Value)
    }

    /// Runs a script for its value and every die that it rolled.
    pub fn roll(&mut self, script: &Script) -> Result<Answer, Failure> {
        self.play(script, Show::Dice)
    }

    /// Runs a script for its value and its working: each call, formula, die and table row.
    pub fn explain(&mut self, script: &Script) -> Result<Answer, Failure> {
        self.play(script, Show::Working)
    }

    /// Runs a script as the REPL does. If it succeeds, later code sees its names, and its value
    /// as `_`. If it fails, nothing changes.
    pub fn enter(&mut self, script: &Script) -> Result<Answer, Failure> {
        self.enter_for_effect(script).map(|(answer, _)| answer)
    }

    fn enter_for_effect(&mut self, script: &Script) -> Result<(Answer, Effect), Failure> {
        self.begin();
        let mut run = self.session.enter(script, Show::Dice);
        let answer = self.answer(Body::Entered(run.result?, run.dice));
        Ok((answer.in_brief(run.effect.brief.take()), run.effect))
    }

    /// Every error and warning that can be found without running the script's statements.
    pub fn check(&mut self, script: &Script) -> Vec<Diagnostic> {
        self.analyse(script, Purpose::Check).diagnostics
    }

    /// Runs a script's tests, and gives the name of each with its fault, if it failed.
    pub fn test(&mut self, script: &Script) -> Result<Vec<(String, Option<Diagnostic>)>, Failure> {
        self.begin();
        let loaded = self.load(script, Purpose::Test)?;
        loaded.diagnostics.iter().for_each(|warning| self.host.warn(warning));
        Ok(loaded.run_tests().into_iter().map(|(name, result)| (name, result.err())).collect())
    }

    /// The text of a file, however it was saved, without a byte order mark and with `\n` for
    /// every line ending.
    pub fn decode(bytes: &[u8]) -> Result<String, Failure> {
        Ok(syntax::decode(bytes)?)
    }

    /// A script's text in the standard layout, as `toad fmt` writes it. Messages call it `name`.
    pub fn tidy(name: &str, text: &str) -> Result<String, Failure> {
        let mut sources = Sources::default();
        let file = sources.add(Source::new(name, text.to_string(), false));
        syntax::format(file, text).map_err(|faults| {
            Vec::from_iter(faults.into_iter().map(|fault| Diagnostic::new(fault, &sources))).into()
        })
    }

    /// The bytes of each token of any text, and what to colour it as: `comment`, `doc`, `keyword`,
    /// `name`, `number`, `dice`, `text`, `operator` or `bracket`.
    pub fn highlight(text: &str) -> Vec<(Range<usize>, &'static str)> {
        let name = |kind| match kind {
            TokenKind::Comment => "comment",
            TokenKind::Doc => "doc",
            TokenKind::Keyword => "keyword",
            TokenKind::Name => "name",
            TokenKind::Number => "number",
            TokenKind::Dice => "dice",
            TokenKind::Text => "text",
            TokenKind::Operator => "operator",
            TokenKind::Bracket => "bracket",
        };
        syntax::tokens(text).into_iter().map(|token| (token.range, name(token.kind))).collect()
    }

    fn play(&mut self, script: &Script, show: Show) -> Result<Answer, Failure> {
        self.begin();
        let with_dice = matches!(show, Show::Dice);
        let run = self.session.run(script, show);
        let body = match (run.result, run.working) {
            (Ok(value), Some(working)) => Body::Explained(value, working),
            (Ok(value), None) if with_dice => Body::Rolled(value, run.dice),
            (Ok(value), None) => Body::Value(value),
            (Err(faults), working) => return Err(Failure::from(faults).after(working)),
        };
        Ok(self.answer(body))
    }

    /// Loads a script with whatever errors it has, as an editor needs it.
    pub(crate) fn analyse(&mut self, script: &Script, purpose: Purpose) -> Loaded {
        self.begin();
        self.session.load(script, purpose)
    }

    /// Loads a script that must be free of errors.
    pub(crate) fn load(&mut self, script: &Script, purpose: Purpose) -> Result<Loaded, Failure> {
        let loaded = self.session.load(script, purpose);
        if loaded.has_errors() { Err(loaded.diagnostics.into()) } else { Ok(loaded) }
    }

    /// Everything that code could name here.
    pub(crate) fn browse(&mut self) -> Result<Loaded, Failure> {
        self.begin();
        self.load(&self.browsed.clone(), Purpose::Browse)
    }

    pub(crate) fn style(&self) -> Style {
        self.session.settings.style()
    }

    fn answer(&self, body: Body) -> Answer {
        Answer::new(body, self.style())
    }
}
