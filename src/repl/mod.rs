//! The REPL: rules typed one at a time, where a mistake never costs the table its state.

mod commands;
mod editor;
mod history;
mod input;
mod transcript;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use crate::engine::{Answer, Engine, Failure, Script};
use crate::terminal::{Console, Done, Fail};
use input::Input;
use transcript::Transcript;

/// What diagnostics call a typed input.
const INPUT_NAME: &str = "<input>";

struct Repl {
    /// Shared with the line editor, which asks it for completions.
    engine: Rc<RefCell<Engine>>,
    console: Arc<Console>,
    transcript: Transcript,
    /// The files of `:load`, for `:reload`.
    loaded: Vec<String>,
    /// Only the input of a person needs confirming.
    is_typed: bool,
    is_over: bool,
}

pub(crate) fn run(mut engine: Engine, console: Arc<Console>) -> Done {
    // A mistake in the flags would fail every input, so it is better to stop now.
    engine.enter(&Script::code(""))?;
    let transcript = Transcript::new(&engine.settings().uses);
    let engine = Rc::new(RefCell::new(engine));
    let mut input = Input::open(&engine, &console)?;
    let is_typed = input.is_typed();
    let mut repl =
        Repl { engine, console, transcript, loaded: Vec::new(), is_typed, is_over: false };
    if is_typed {
        repl.console.watchdog.be_patient();
        repl.console.start_watchdog();
        repl.console.output.line(&repl.greeting());
    }
    while !repl.is_over && !repl.console.output.is_closed() {
        repl.console.end();
        repl.console.output.flush();
        let Some(text) = input.next()? else { break };
        repl.console.begin();
        repl.console.expect_input(text.len());
        // The window may have changed its size.
        repl.engine.borrow_mut().set_width(repl.console.output.style().width);
        let done = repl.take(&text);
        if repl.console.conclude(done) == 130 && !is_typed {
            return Err(Fail::Reported(130));
        }
    }
    Ok(())
}

impl Repl {
    fn greeting(&self) -> String {
        let uses = self.engine.borrow().settings().uses.clone();
        let rules = if uses.is_empty() {
            "  check(56%, defense: 30)   make a ToAd check"
        } else {
            "  :list                     see what the rules hold"
        };
        format!(
            "ToadScript {}. Three things to try:\n  \
             4d6kh3                    roll four dice and keep the best three\n  \
             :odds 2d6 + 3             see the exact odds\n{rules}\n\
             Tab completes a name, :help tells more, and :quit leaves.",
            env!("CARGO_PKG_VERSION")
        )
    }

    fn take(&mut self, text: &str) -> Done {
        match text.trim() {
            "" => Ok(()),
            typed if typed.starts_with(':') => self.command(typed),
            typed => {
                let answer = self.engine.borrow_mut().enter(&code(text));
                match answer {
                    Ok(_) => self.transcript.add(text),
                    // Without their colon, these are still what a newcomer types first.
                    Err(_) if matches!(typed, "help" | "?" | "quit" | "exit") => {
                        return self.command(&format!(":{typed}"));
                    }
                    Err(_) => {}
                }
                self.print(answer)
            }
        }
    }

    fn print(&self, answer: Result<Answer, Failure>) -> Done {
        self.console.answer(&answer?);
        Ok(())
    }
}

fn code(text: &str) -> Script {
    Script::code(text).named(INPUT_NAME)
}
