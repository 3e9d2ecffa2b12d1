//! The inputs that start with a colon.

use std::path::{Path, PathBuf};

use super::{Prompt, Reply, code};
use crate::diagnostic::{Fault, did_you_mean, error, join_words, plural};
use crate::display::{clip, one_line};
use crate::engine::{Failure, Question, Script};
use crate::host::is_script;
use crate::session::campaign::Include;

/// Each command, what it takes, and what it does.
const COMMANDS: [(&str, &str, &str); 15] = [
    (":help", "", "show this"),
    (":doc", "[NAME]", "read about a name, or list them all"),
    (":list", "[KIND]", "list the kinds, or the entries of one"),
    (":show", "[NAME]", "print a sheet; alone, list your names"),
    (":odds", "CODE", "work out the exact odds"),
    (":explain", "CODE", "run it and show the working"),
    (":undo", "[N]", "take back the last input that changed or rolled anything"),
    (":dice", "[FACES]", "use faces thrown at the table, as in 34, 12; or none"),
    (":world", "[NAME]", "play in a world, or in none; alone, list the worlds"),
    (":seed", "N", "roll the same dice again from here"),
    (":load", "FILE", "run a file and keep its names"),
    (":reload", "", "read the loaded files again"),
    (":forget", "NAME", "drop something that a campaign has set aside"),
    (":save", "FILE", "write what you have defined to a new file"),
    (":quit", "", "leave"),
];

const CODE: &str = "\
Anything else is code, and _ is the last value. An input that fails changes
nothing. An open bracket goes on in the next line.";

const KEYS: &str = "

Tab completes, the arrow keys bring back earlier inputs, Ctrl-C stops whatever
is running, and Ctrl-D leaves.";

const CAMPAIGNS: &str = " To stop and go on another day, start toad with
--campaign FILE.";

type Replied = Result<Reply, Failure>;

impl Prompt {
    pub(super) fn command(&mut self, typed: &str) -> Replied {
        let (name, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
        let rest = rest.trim();
        let argument = Some(unquoted(rest)).filter(|word| !word.is_empty());
        let noting = |note| Reply { note: Some(note), ..Reply::default() };
        let engine = &mut self.engine;
        Ok(match (name, argument) {
            (":help" | ":h" | ":?", None) => noting(self.help()),
            (":doc" | ":help", name) => engine.doc(name)?.into(),
            (":list", kind) => engine.list(kind)?.into(),
            (":show", Some(word)) => self.show(rest, word)?.into(),
            (":show", None) => self.names()?.into(),
            (":odds", Some(_)) => engine.odds(&Question::new(rest, code(rest)))?.into(),
            (":explain", Some(_)) => engine.explain(&code(rest))?.into(),
            (":undo", count) => self.undo(count)?,
            (":dice", Some(faces)) => self.change(typed, |it| it.throw(faces))?,
            (":dice", None) => noting(self.waiting_faces()),
            (":world", Some(world)) => self.change(typed, |it| it.enter_world(world))?,
            (":world", None) => Reply {
                answers: vec![engine.list(Some("world"))?],
                ..noting(self.world_in_force())
            },
            (":seed", Some(seed)) => self.change(typed, |it| it.seed(seed))?,
            (":load", Some(file)) => self.change(typed, |it| it.load(&it.script_path(file)))?,
            (":reload", None) => self.change(typed, Prompt::reload)?,
            (":forget", Some(name)) => self.change(typed, |it| it.forget(name))?,
            (":save" | ":save!", Some(file)) => {
                self.save(&self.script_path(file), name == ":save!")?
            }
            (":quit" | ":q" | ":exit", None) => Reply { is_over: true, ..Reply::default() },
            _ => return Err(misused(name.trim_end_matches('!')).into()),
        })
    }

    /// The ways to finish the command, name or quoted name at a cursor, and the byte offset in
    /// `before` at which it starts. `before` is the input up to the cursor.
    pub fn completions(&mut self, before: &str) -> (usize, Vec<String>) {
        let starting = |typed: &str, mut words: Vec<String>| {
            let start = typed.to_lowercase();
            words.retain(|word| word.to_lowercase().starts_with(&start));
            words.sort();
            (before.len() - typed.len(), words)
        };
        match before.split_once(' ') {
            None if before.starts_with(':') => {
                starting(before, COMMANDS.map(|it| it.0.into()).into())
            }
            Some((command @ (":world" | ":list"), word)) => starting(word, self.arguments(command)),
            _ => {
                let (start, found) = self.engine.completions(&Script::code(""), before);
                (start, found.iter().map(|it| it.text().into()).collect())
            }
        }
    }

    /// The worlds for `:world`, and the kinds for `:list`.
    fn arguments(&mut self, command: &str) -> Vec<String> {
        let Ok(loaded) = self.engine.browse() else { return Vec::new() };
        if command == ":world" {
            let program = loaded.program();
            return program.catalog.worlds.values().map(|&id| program[id].name.clone()).collect();
        }
        let kinds = loaded.names().into_iter().filter(|named| named.kind.is_some());
        kinds
            .map(|named| named.name)
            .chain(["option", "table", "world"].map(String::from))
            .collect()
    }

    /// Does a command as one step for `:undo`, whole or not at all.
    fn change(&mut self, typed: &str, command: impl FnOnce(&mut Prompt) -> Replied) -> Replied {
        let before = self.before(typed);
        let replied = command(self);
        match replied {
            Ok(_) => self.remember(before),
            Err(_) => drop(self.go_back(before)),
        }
        replied
    }

    fn help(&self) -> String {
        let line = |(name, takes, does)| format!("  {:16}{does}\n", format!("{name} {takes}"));
        let more = match (self.engine.style().is_command, &self.folder) {
            (false, _) => String::new(),
            (true, Some(_)) => KEYS.into(),
            (true, None) => format!("{KEYS}{CAMPAIGNS}"),
        };
        format!("{}\n{CODE}{more}", COMMANDS.map(line).concat())
    }

    fn undo(&mut self, count: Option<&str>) -> Replied {
        let usage = |message: String, help| Err(error("usage", message).help(help).into());
        let (left, word) = (self.undos.len(), count.unwrap_or("1"));
        let reach = "`:undo` reaches back through the last 100 inputs of this sitting.";
        let count = match word.parse::<usize>() {
            Ok(0) | Err(_) => {
                let help = "Type `:undo` alone, or with a number of inputs, as in `:undo 3`.";
                return usage(format!("`{word}` is not a number of inputs."), help);
            }
            Ok(_) if left == 0 => return usage("There is nothing to take back.".into(), reach),
            Ok(count) if count > left => {
                return usage(format!("Only {} can be taken back.", plural(left, "input")), reach);
            }
            Ok(count) => count,
        };
        let undos = self.undos.split_off(left - count).into_iter().rev();
        let lines =
            undos.map(|it| format!("Took back: {}", clip(&one_line(&self.go_back(it)), 68)));
        Ok(Reply::confirming(lines.collect::<Vec<_>>().join("\n")))
    }

    fn throw(&mut self, typed: &str) -> Replied {
        let words =
            typed.trim_matches(['[', ']']).split(|it: char| it == ',' || it.is_whitespace());
        let faces = words.filter(|word| !word.is_empty() && typed != "none").map(|word| {
            // Percentile dice show 100 as two zeros.
            (if word == "00" { "100" } else { word }).parse().map_err(|_| {
                error("usage", format!("`{word}` is not the face of a die."))
                    .help("Give whole numbers in the order that the dice roll: `:dice 34, 12`.")
            })
        });
        self.engine.session.throw(faces.collect::<Result<_, _>>()?);
        Ok(Reply::confirming(self.waiting_faces()))
    }

    pub(super) fn waiting_faces(&self) -> String {
        match self.engine.session.waiting_faces() {
            [] => "No faces are waiting, so the dice roll themselves.".into(),
            [face] => format!("The next die will show {face}."),
            faces => {
                format!(
                    "The next dice will show {}.",
                    join_words(faces.iter().map(i64::to_string), "and")
                )
            }
        }
    }

    fn world_in_force(&self) -> String {
        match &self.engine.settings().world {
            Some(world) => format!("The world is {world}. `:world none` leaves it."),
            None => "No world is in force, so everything is offered.".into(),
        }
    }

    fn enter_world(&mut self, world: &str) -> Replied {
        self.engine.set_world((world != "none").then_some(world))?;
        Ok(Reply::confirming(self.world_in_force()))
    }

    fn seed(&mut self, seed: &str) -> Replied {
        let seed = seed.parse().map_err(|_| {
            error("usage", format!("`{seed}` is not a seed."))
                .help("Give a whole number: `:seed 7`.")
        })?;
        self.engine.reseed(seed);
        Ok(Reply::confirming(format!("The dice now follow seed {seed}.")))
    }

    fn load(&mut self, path: &Path) -> Replied {
        let had_values = {
            let loader = self.engine.session.loader();
            loader.uses_files() && !loader.kept().is_empty()
        };
        let answer = self.run_file(path)?;
        // Loading reads the used files again, and the values still have the kinds of the old ones.
        if had_values {
            self.refresh(None)?;
        }
        Ok(Reply {
            answers: vec![answer],
            ..Reply::confirming(format!("Loaded {}.", path.display()))
        })
    }

    fn run_file(&mut self, path: &Path) -> Result<crate::engine::Answer, Failure> {
        let answer = self.engine.enter(&Script::file(path))?;
        self.inputs.push(format!(":load {}", self.folder().relative(&path.to_string_lossy())));
        Ok(answer)
    }

    /// In a campaign the files' `let`s hold the state of play, so there the files do not run again.
    fn reload(&mut self) -> Replied {
        let session = &self.engine.session;
        let loads = session.includes().iter().filter(|it| matches!(it, Include::Load(_)));
        let files: Vec<PathBuf> = loads.map(|it| it.target().into()).collect();
        if files.is_empty() && !session.loader().uses_files() && !session.has_set_aside() {
            let fault = error("usage", "No file has been loaded yet.");
            return Err(fault.help("Load one first, as in `:load homebrew.toad`.").into());
        }
        let to_run = if self.folder.is_some() { &[] } else { &files[..] };
        let answers = to_run.iter().map(|file| self.run_file(file)).collect::<Result<_, _>>()?;
        self.refresh(None)?;
        Ok(Reply { answers, ..Reply::confirming("Read the files again.") })
    }

    fn forget(&mut self, name: &str) -> Replied {
        self.refresh(Some(name))?;
        Ok(Reply::confirming(format!("Dropped `{name}`. `:undo` brings it back.")))
    }

    /// A file as it is typed here, where no shell expands `~` and `.toad` may be left out.
    fn script_path(&self, file: &str) -> PathBuf {
        // Tab completion escapes spaces as a Unix shell would.
        let file = if cfg!(windows) { file.into() } else { file.replace("\\ ", " ") };
        let path = PathBuf::from(if is_script(&file) { file } else { file + ".toad" });
        let home = self.engine.style().is_command.then(std::env::home_dir).flatten();
        match (path.strip_prefix("~"), home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => path,
        }
    }
}

pub(super) fn unquoted(word: &str) -> &str {
    let inside = |quote| word.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(word)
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
