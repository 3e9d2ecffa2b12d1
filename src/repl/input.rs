//! Where inputs come from: a person at a terminal, or a pipe.

use std::cell::RefCell;
use std::io::{self, BufRead, IsTerminal, Read};
use std::rc::Rc;
use std::sync::Arc;

use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{Behavior, ColorMode, CompletionType, Config, Editor};

use super::editor::Helper;
use super::history::History;
use crate::diagnostic::{Fallible, Fault, error, reason};
use crate::engine::Prompt;
use crate::syntax::decode;
use crate::terminal::Console;
use crate::terminal::files::LARGEST_FILE;

const PROMPT: &str = "toad> ";

pub(super) enum Input {
    Typed(Box<Keyboard>),
    Piped,
}

pub(super) struct Keyboard {
    editor: Editor<Helper, MemHistory>,
    history: History,
}

impl Input {
    pub fn open(prompt: &Rc<RefCell<Prompt>>, console: &Arc<Console>) -> Fallible<Input> {
        if !io::stdin().is_terminal() {
            return Ok(Input::Piped);
        }
        Ok(Input::Typed(Box::new(Keyboard::open(prompt, console).map_err(broken_terminal)?)))
    }

    pub fn is_typed(&self) -> bool {
        matches!(self, Input::Typed(_))
    }

    /// The next whole input, which may span lines, or none at the end.
    pub fn next(&mut self) -> Fallible<Option<String>> {
        match self {
            Input::Typed(keyboard) => keyboard.read().map_err(broken_terminal),
            Input::Piped => read_piped(),
        }
    }
}

impl Keyboard {
    fn open(prompt: &Rc<RefCell<Prompt>>, console: &Arc<Console>) -> rustyline::Result<Keyboard> {
        let output = &console.output;
        let config = Config::builder()
            .max_history_size(History::LENGTH)?
            .completion_type(CompletionType::List)
            .color_mode(if output.style().colour {
                ColorMode::Enabled
            } else {
                ColorMode::Disabled
            })
            // With the results sent to a file, the typing must still show on the terminal.
            .behavior(if output.is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm })
            .build();
        let mut editor = Editor::with_history(config.clone(), MemHistory::with_config(&config))?;
        editor.set_helper(Some(Helper { prompt: prompt.clone(), console: console.clone() }));
        let (history, earlier) = History::open(console.clone());
        for input in earlier {
            editor.add_history_entry(input)?;
        }
        Ok(Keyboard { editor, history })
    }

    fn read(&mut self) -> rustyline::Result<Option<String>> {
        match self.editor.readline(PROMPT) {
            Ok(text) => {
                if !text.trim().is_empty() && self.editor.add_history_entry(text.trim_end())? {
                    self.history.add(text.trim_end());
                }
                Ok(Some(text))
            }
            Err(ReadlineError::Eof) => Ok(None),
            // Ctrl-C drops the line, and so does a key that is no character.
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            Err(ReadlineError::Io(cause)) if cause.kind() == io::ErrorKind::InvalidData => {
                Ok(Some(String::new()))
            }
            Err(cause) => Err(cause),
        }
    }
}

fn broken_terminal(cause: ReadlineError) -> Box<Fault> {
    error("io", format!("The terminal cannot be read: {cause}."))
        .help("Put the code in a file, and run that with `toad FILE.toad`.")
}

fn read_piped() -> Fallible<Option<String>> {
    let mut bytes = Vec::new();
    let mut lines = 0usize;
    loop {
        let (before, room) = (bytes.len(), LARGEST_FILE + 1 - bytes.len() as u64);
        let read =
            io::stdin().lock().take(room).read_until(b'\n', &mut bytes).map_err(|cause| {
                error("io", format!("Standard input cannot be read: {}.", reason(&cause)))
            })?;
        if read == 0 {
            return (!bytes.is_empty()).then(|| decode(&bytes)).transpose();
        }
        lines += 1;
        // Asking after every line of a long declaration would take quadratic time, and such a one
        // ends with a closing bracket or quote, on a line that is not indented.
        let line = &bytes[before..];
        let closes = || line.iter().any(|byte| b")]}\"".contains(byte));
        let may_end = lines < 200 || !line[0].is_ascii_whitespace() && closes();
        if may_end {
            let text = decode(&bytes)?;
            if !Prompt::is_unfinished(&text) {
                return Ok(Some(text));
            }
        }
    }
}
