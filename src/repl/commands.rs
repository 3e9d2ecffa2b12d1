//! The inputs that start with a colon.

use std::path::{Path, PathBuf};

use super::{Repl, code};
use crate::diagnostic::{Diagnostic, Fault, did_you_mean, error, warning};
use crate::display;
use crate::engine::{Engine, Question, Script, Settings};
use crate::host::Host;
use crate::terminal::Done;

/// Each command, what it takes, and what it does.
pub(super) const COMMANDS: [(&str, &str, &str); 11] = [
    (":help", "", "show this"),
    (":doc", "[NAME]", "read about a name, or list them all"),
    (":list", "[KIND]", "list the kinds, or the entries of one"),
    (":odds", "CODE", "work out the exact odds"),
    (":explain", "CODE", "run it and show the working"),
    (":world", "[NAME]", "play in a world, or in none; alone, list the worlds"),
    (":seed", "N", "roll the same dice again from here"),
    (":load", "FILE", "run a file and keep its names"),
    (":reload", "", "read the loaded files again"),
    (":save", "FILE", "write what you have defined to a new file"),
    (":quit", "", "leave; so does Ctrl-D"),
];

const KEYS: &str = "\
Anything else is code, and _ is the last value. An open bracket goes on in the
next line. Tab completes, the arrow keys bring back earlier inputs, and Ctrl-C
stops whatever is running. An input that fails changes nothing.";

impl Repl {
    pub(super) fn command(&mut self, typed: &str) -> Done {
        let (name, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
        let rest = rest.trim();
        let argument = Some(unquoted(rest)).filter(|word| !word.is_empty());
        let engine = self.engine.clone();
        match (name, argument) {
            (":help" | ":h" | ":?", None) => self.say(&self.help()),
            (":doc" | ":help", name) => self.print(engine.borrow_mut().doc(name)),
            (":list", kind) => self.print(engine.borrow_mut().list(kind)),
            (":odds", Some(_)) => {
                self.console.watchdog.expect_progress();
                self.print(engine.borrow_mut().odds(&Question::new(rest, code(rest))))
            }
            (":explain", Some(_)) => self.print(engine.borrow_mut().explain(&code(rest))),
            (":world", Some(world)) => self.enter_world(world),
            (":world", None) => {
                self.print(engine.borrow_mut().list(Some("world")))?;
                self.say(&self.world_in_force())
            }
            (":seed", Some(seed)) => self.seed(seed),
            (":load", Some(file)) => self.load(file),
            (":reload", None) => self.reload(),
            (":save" | ":save!", Some(file)) => self.save(file, name == ":save!"),
            (":quit" | ":q" | ":exit", None) => {
                self.is_over = true;
                Ok(())
            }
            _ => Err(misused(name.trim_end_matches('!')).into()),
        }
    }

    /// Tells the user something that is no result, and so is kept out of JSON.
    fn say(&self, text: &str) -> Done {
        self.console.print(&display::safe(text));
        Ok(())
    }

    /// Says that a command worked, which a person wants to hear and a pipe does not.
    fn confirm(&self, text: &str) -> Done {
        if self.is_typed { self.say(text) } else { Ok(()) }
    }

    fn help(&self) -> String {
        let line = |(name, takes, does)| format!("  {:16}{does}\n", format!("{name} {takes}"));
        format!("{}\n{KEYS}", COMMANDS.map(line).concat())
    }

    fn world_in_force(&self) -> String {
        match &self.engine.borrow().settings().world {
            Some(world) => format!("The world is {world}. `:world none` leaves it."),
            None => "No world is in force, so everything is offered.".into(),
        }
    }

    fn enter_world(&mut self, world: &str) -> Done {
        self.engine.borrow_mut().set_world((world != "none").then_some(world))?;
        self.confirm(&self.world_in_force())
    }

    fn seed(&mut self, seed: &str) -> Done {
        let seed = seed.parse().map_err(|_| {
            error("usage", format!("`{seed}` is not a seed."))
                .help("Give a whole number: `:seed 7`.")
        })?;
        self.engine.borrow_mut().reseed(seed);
        self.confirm(&format!("The dice now follow seed {seed}."))
    }

    fn load(&mut self, file: &str) -> Done {
        let path = script_path(file);
        self.print(self.engine.borrow_mut().enter(&Script::file(&path)))?;
        self.transcript.add_file(&path);
        let name = path.display().to_string();
        if !self.loaded.contains(&name) {
            self.loaded.push(name.clone());
        }
        self.confirm(&format!("Loaded {name}."))
    }

    fn reload(&mut self) -> Done {
        let uses = self.engine.borrow().settings().uses.clone();
        if self.loaded.is_empty() && !uses.iter().any(|used| used.ends_with(".toad")) {
            let fault = error("usage", "No file has been loaded yet.");
            return Err(fault.help("Load one first, as in `:load homebrew.toad`.").into());
        }
        self.loaded.clone().iter().try_for_each(|file| self.load(file))
    }

    fn save(&mut self, file: &str, may_replace: bool) -> Done {
        let path = script_path(file);
        self.transcript.save(&path, may_replace)?;
        // A file has stricter rules than the REPL about `let`s that change.
        let found =
            Engine::new(self.console.clone(), Settings::default()).check(&Script::file(&path));
        if let Some(first) = found.iter().find(|it| it.is_error()) {
            let message =
                format!("It is saved, but needs mending before it runs. {}", first.message());
            let fault = warning("saved-with-errors", message)
                .help(format!("`toad check {}` shows where.", path.display()));
            self.console.warn(&Diagnostic::unplaced(*fault));
        }
        self.confirm(&format!("Saved {}.", path.display()))
    }
}

fn unquoted(word: &str) -> &str {
    let inside = |quote| word.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(word)
}

/// A file as it is typed here, where no shell expands `~` and `.toad` may be left out.
fn script_path(file: &str) -> PathBuf {
    // Tab completion escapes spaces as a Unix shell would.
    let file = if cfg!(windows) { file.into() } else { file.replace("\\ ", " ") };
    let ending = if file.to_lowercase().ends_with(".toad") { "" } else { ".toad" };
    let path = PathBuf::from(format!("{file}{ending}"));
    match (path.strip_prefix(Path::new("~")), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

fn misused(name: &str) -> Box<Fault> {
    match COMMANDS.iter().find(|command| command.0 == name) {
        Some((_, "", _)) => error("usage", format!("`{name}` takes nothing after it."))
            .help(format!("Type just `{name}`.")),
        Some((_, takes, does)) => error("usage", format!("`{name}` needs something after it."))
            .help(format!("Type `{name} {takes}` to {does}.")),
        None => error("usage", format!("There is no command called `{name}`."))
            .help("`:help` lists the commands.")
            .maybe_help(did_you_mean(name, COMMANDS.map(|command| command.0))),
    }
}
