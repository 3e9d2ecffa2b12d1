//! The prompt: rules typed one at a time, where a mistake never costs the table its state.

mod commands;
mod literal;
mod save;
mod show;
mod transcript;

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use super::{Answer, Engine, Failure, Script};
use crate::diagnostic::{Diagnostic, error, join_words, warning};
use crate::session::campaign::{Campaign, Folder};
use crate::session::{Effect, Mark};
use crate::syntax::{decode, is_incomplete};

/// How many inputs `:undo` can take back.
const MOST_UNDOS: usize = 100;

/// The REPL without a terminal: it takes what was typed, code or a `:` command, and gives a
/// [`Reply`]. Files, printing and warnings go through the engine's [`Host`](crate::Host).
///
/// ```
/// # use std::{path::Path, sync::Arc};
/// # use toadscript::{Engine, Host, Prompt, Settings};
/// # struct NoFiles;
/// # impl Host for NoFiles {}
/// let engine = || Engine::new(Arc::new(NoFiles), Settings::fresh());
/// let mut monday = Prompt::open(engine(), "", Path::new(""))?;
/// monday.take("let gold = 3d6")?;
/// let saved: String = monday.campaign()?;
///
/// let mut friday = Prompt::open(engine(), &saved, Path::new(""))?;
/// assert_eq!(friday.take("gold")?.text(), monday.take("gold")?.text());
/// # Ok::<(), toadscript::Failure>(())
/// ```
pub struct Prompt {
    engine: Engine,
    /// The campaign's folder, if this is a campaign.
    folder: Option<PathBuf>,
    /// The code that has run, and a `:load` with the path from that folder for each file.
    inputs: Vec<String>,
    /// The inputs that changed something, the latest last.
    undos: VecDeque<Undo>,
    /// What each earlier `:save` wrote.
    saved: HashMap<PathBuf, String>,
}

/// An input, and how things stood before it.
struct Undo {
    typed: String,
    mark: Mark,
    inputs: usize,
}

/// What the prompt says to one input.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Reply {
    /// The results. Code has one, and most commands have one or none.
    pub answers: Vec<Answer>,
    /// Words that were asked for but are no result, such as the help.
    pub note: Option<String>,
    /// Says that a command worked, which a person wants to hear and a pipe does not.
    pub confirmation: Option<String>,
    /// The user wants to leave.
    pub is_over: bool,
}

impl Reply {
    /// All of it, as a terminal shows it.
    pub fn text(&self) -> String {
        let words =
            self.note.iter().chain(&self.confirmation).map(|it| crate::display::safe(it).into());
        let parts = self.answers.iter().map(Answer::text).chain(words);
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn confirming(text: impl Into<String>) -> Reply {
        Reply { confirmation: Some(text.into()), ..Reply::default() }
    }
}

impl From<Answer> for Reply {
    fn from(answer: Answer) -> Reply {
        Reply { answers: vec![answer], ..Reply::default() }
    }
}

impl Prompt {
    /// A prompt for one sitting. It fails if the engine's settings would fail every input.
    pub fn new(mut engine: Engine) -> Result<Prompt, Failure> {
        engine.enter(&code(""))?;
        let (folder, inputs, undos, saved) = Default::default();
        Ok(Prompt { engine, folder, inputs, undos, saved })
    }

    /// A prompt that goes on from a text which [`Prompt::campaign`] gave, or that starts a campaign
    /// if the text is empty. The paths in a campaign start from `folder`.
    ///
    /// The files and options in the engine's settings are added to the campaign's, and a world or
    /// faces there replace its own. The seed counts only for a new campaign. Whatever no longer
    /// fits the rules is set aside, with a warning to the host.
    pub fn open(mut engine: Engine, campaign: &str, folder: &Path) -> Result<Prompt, Failure> {
        let text = decode(campaign.as_bytes())?;
        let campaign = (!text.trim().is_empty()).then(|| Campaign::read(&text)).transpose()?;
        // The world and the options may be among those that the campaign declares.
        let settings = &mut engine.session.settings;
        let (world, options) = (settings.world.take(), std::mem::take(&mut settings.options));
        let faces = settings.dice.take();
        let mut prompt = Prompt { folder: Some(folder.into()), ..Prompt::new(engine)? };
        if let Some(mut campaign) = campaign {
            prompt.add_uses(&mut campaign.in_play.uses);
            for contents in [&mut campaign.in_play, &mut campaign.set_aside] {
                contents.world.take_if(|_| world.is_some());
                contents.options.retain(|old| options.iter().all(|new| new.0 != old.0));
            }
            prompt.inputs = std::mem::take(&mut campaign.inputs);
            prompt.restore(campaign, None)?;
        }
        if world.is_some() || !options.is_empty() {
            prompt.engine.session.configure(|settings| {
                settings.world = world.or(settings.world.take());
                settings.options.extend(options);
            })?;
        }
        faces.into_iter().for_each(|faces| prompt.engine.session.throw(faces));
        Ok(prompt)
    }

    fn add_uses(&self, uses: &mut Vec<String>) {
        let given = &self.engine.settings().uses;
        if uses.is_empty() && !given.is_empty() {
            uses.push("toad".into());
        }
        for used in given.iter().map(|used| self.folder().relative(used)) {
            uses.extend((!uses.contains(&used)).then_some(used));
        }
    }

    /// The values, declarations, loaded files, world, options and dice, as a text for
    /// [`Prompt::open`] in this release or any later one. It fails if that is over 16 MB.
    pub fn campaign(&self) -> Result<String, Failure> {
        Ok(self.engine.session.campaign(self.folder().path, &self.inputs)?)
    }

    /// Runs a script from a seed of its own and keeps its names, as a page does with the script
    /// that lies open beside its prompt. The prompt's dice stay as they are, and so does each name
    /// that was last set at the prompt. The host must be able to read the script by its path.
    pub fn load_beneath(&mut self, script: &Script, seed: u64) -> Result<Answer, Failure> {
        let (mark, before) =
            (self.engine.session.mark(), self.engine.session.store(self.folder().path));
        self.engine.reseed(seed);
        let loaded = self.engine.enter(script).and_then(|answer| {
            let mut after = self.engine.session.store(self.folder().path);
            for held in before.in_play.values.into_iter().filter(|held| held.written.is_none()) {
                after.in_play.values.retain(|it| it.name != held.name);
                after.in_play.values.push(held);
            }
            after.in_play.declarations = before.in_play.declarations;
            self.restore(Campaign { dice: before.dice, ..after }, None).map(|()| answer)
        });
        loaded.inspect_err(|_| self.engine.session.go_back(mark))
    }

    /// The engine, which knows the prompt's names. What is entered there is part of the campaign,
    /// but is no step for `:undo` and no line for `:save`.
    pub fn engine(&mut self) -> &mut Engine {
        &mut self.engine
    }

    /// Whether an input goes on in the next line. Of the commands, only those that take code can.
    pub fn is_unfinished(typed: &str) -> bool {
        let typed = typed.trim_start();
        match typed.split_once(char::is_whitespace) {
            Some((":odds" | ":explain", code)) => is_incomplete(code),
            _ => !typed.starts_with(':') && is_incomplete(typed),
        }
    }

    /// Takes one whole input. One that fails changes nothing.
    pub fn take(&mut self, typed: &str) -> Result<Reply, Failure> {
        self.engine.begin();
        let replied = match typed.trim() {
            "" => Ok(Reply::default()),
            command if command.starts_with(':') => self.command(command),
            // Without their colon, these are still what a newcomer types first.
            word @ ("help" | "?" | "quit" | "exit") => {
                self.enter(typed).or_else(|_| self.command(&format!(":{word}")))
            }
            _ => self.enter(typed),
        };
        replied.map_err(|failure| self.recall_set_aside(failure))
    }

    /// A name that is unknown because its value was set aside is no misspelling.
    fn recall_set_aside(&self, failure: Failure) -> Failure {
        let is_lost = |name: &&str| {
            let mut unknown = failure.diagnostics().iter().filter(|it| it.code() == "unknown-name");
            unknown.any(|it| it.message().contains(&format!("`{name}`")))
        };
        let Some(name) = self.engine.session.names_set_aside().find(is_lost) else {
            return failure;
        };
        error(
            "unknown-name",
            format!("`{name}` is set aside, because it no longer fits the rules."),
        )
        .help("`:reload` tells why, and brings it back once you have mended the rule file.")
        .into()
    }

    fn enter(&mut self, typed: &str) -> Result<Reply, Failure> {
        let (before, had_faces) =
            (self.before(typed), !self.engine.session.waiting_faces().is_empty());
        let (answer, Effect { has_acted, unkept, .. }) =
            self.engine.enter_for_effect(&code(typed))?;
        self.inputs.push(typed.trim().into());
        if has_acted {
            self.remember(before);
        }
        self.warn_of(unkept);
        let has_faces_left =
            !answer.dice().is_empty() && !self.engine.session.waiting_faces().is_empty();
        let confirmation = (had_faces && has_faces_left).then(|| self.waiting_faces());
        Ok(Reply { confirmation, ..answer.into() })
    }

    fn warn_of(&self, unkept: Vec<(String, Option<String>)>) {
        if unkept.is_empty() {
            return;
        }
        let names = join_words(unkept.iter().map(|(name, _)| format!("`{name}`")), "and");
        let message = format!(
            "Nobody was hurt or changed: this gave a changed copy of {names}, and nothing keeps it."
        );
        let keeping =
            unkept.iter().map(|(name, copy)| Some(format!("{name} = {}", copy.as_ref()?)));
        let help = match keeping.collect::<Option<Vec<_>>>() {
            Some(lines) => format!("To keep it, type `{}`.", lines.join("; ")),
            None => "To keep it, assign `_` or its parts to the names that should change.".into(),
        };
        self.engine.host.warn(&Diagnostic::unplaced(*warning("not-kept", message).help(help)));
    }

    fn before(&self, typed: &str) -> Undo {
        Undo {
            typed: typed.trim().into(),
            mark: self.engine.session.mark(),
            inputs: self.inputs.len(),
        }
    }

    fn remember(&mut self, undo: Undo) {
        self.undos.drain(..self.undos.len().saturating_sub(MOST_UNDOS - 1));
        self.undos.push_back(undo);
    }

    /// Gives what had been typed.
    fn go_back(&mut self, undo: Undo) -> String {
        self.engine.session.go_back(undo.mark);
        self.inputs.truncate(undo.inputs);
        undo.typed
    }

    fn folder(&self) -> Folder<'_> {
        Folder { host: &*self.engine.host, path: self.folder.as_deref().unwrap_or(Path::new("")) }
    }

    fn restore(&mut self, campaign: Campaign, forgotten: Option<&str>) -> Result<(), Failure> {
        let folder = self.folder.clone().unwrap_or_default();
        let warnings = self.engine.session.restore(campaign, &folder, forgotten)?;
        warnings.iter().for_each(|warning| self.engine.host.warn(warning));
        Ok(())
    }

    /// Reads every file again, and carries the values over to the rules as they now are.
    fn refresh(&mut self, forgotten: Option<&str>) -> Result<(), Failure> {
        self.restore(self.engine.session.store(self.folder().path), forgotten)
    }
}

fn code(text: &str) -> Script {
    Script::code(text).named("<input>")
}
