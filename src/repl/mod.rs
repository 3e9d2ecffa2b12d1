//! The prompt at a terminal or in a pipe, and the file that keeps its campaign.

mod editor;
mod history;
mod input;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::display::{self, Style};
use crate::engine::{Engine, Failure, Prompt, Reply};
use crate::host::Host;
use crate::terminal::{CampaignFile, Console, Done, Fail};
use input::Input;

struct Repl {
    /// Shared with the line editor, which asks it for completions.
    prompt: Rc<RefCell<Prompt>>,
    console: Arc<Console>,
    campaign: Option<CampaignFile>,
    /// The last try to save the campaign failed.
    is_unsaved: bool,
    /// Only the input of a person needs confirming.
    is_typed: bool,
    is_over: bool,
}

/// `seed` is what `--seed` gave, if anything.
pub(crate) fn run(
    engine: Engine,
    console: Arc<Console>,
    campaign: Option<&Path>,
    seed: Option<u64>,
) -> Done {
    let mut campaign = campaign.map(CampaignFile::open).transpose()?;
    let is_resumed = campaign.as_ref().is_some_and(|file| !file.text.trim().is_empty());
    let prompt = match &mut campaign {
        Some(file) => open(engine, file, seed)?,
        None => Prompt::new(engine)?,
    };
    let prompt = Rc::new(RefCell::new(prompt));
    let mut input = Input::open(&prompt, &console)?;
    let is_typed = input.is_typed();
    let mut repl = Repl { prompt, console, campaign, is_unsaved: false, is_typed, is_over: false };
    if is_typed {
        repl.console.watchdog.be_patient();
        repl.console.start_watchdog();
        repl.console.output.line(&repl.greeting(is_resumed));
    }
    while !repl.is_over && !repl.console.output.is_closed() {
        repl.console.end();
        repl.console.output.flush();
        let Some(text) = input.next()? else { break };
        repl.console.begin();
        repl.console.expect_input(text.len());
        let done = repl.take(&text);
        if repl.console.conclude(done) == 130 && !is_typed {
            return Err(Fail::Reported(130));
        }
    }
    if repl.is_unsaved { Err(Fail::Reported(1)) } else { Ok(()) }
}

fn open(engine: Engine, file: &mut CampaignFile, seed: Option<u64>) -> Result<Prompt, Failure> {
    let name = file.name.display();
    let about_file = |found: &Diagnostic| {
        if !found.code().ends_with("-campaign") {
            return found.clone();
        }
        let mut fault = found.without_places();
        fault.message = format!("`{name}` was left as it is. {}", fault.message);
        Diagnostic::unplaced(fault)
    };
    let mut prompt = Prompt::open(engine, &file.text, file.folder())
        .map_err(|failure| failure.diagnostics().iter().map(about_file).collect::<Vec<_>>())?;
    // The same command line on another evening must not bring the same dice again.
    if let Some(seed) = seed.filter(|&seed| seed != prompt.engine().settings().seed) {
        prompt.engine().reseed(seed);
    }
    file.save(prompt.campaign()?)?;
    Ok(prompt)
}

impl Repl {
    fn greeting(&self, is_resumed: bool) -> String {
        let (version, mut prompt) = (env!("CARGO_PKG_VERSION"), self.prompt.borrow_mut());
        let keys = "Tab completes a name, :help tells more, and :quit leaves.";
        let name = self.campaign.as_ref().map(|file| file.name.to_string_lossy());
        let name = name.as_deref().map(display::safe);
        if let Some(name) = name.as_ref().filter(|_| is_resumed) {
            return format!(
                "ToadScript {version}. {name} goes on where it left off.\n\
                 :show lists your names, :help tells more, and :quit leaves."
            );
        }
        let rules = if prompt.engine().settings().uses.is_empty() {
            "  check(56%, defense: 30)   make a ToAd check"
        } else {
            "  :list                     see what the rules hold"
        };
        let saving =
            name.map(|name| format!("\n{name} is a new campaign. It is saved after every input."));
        format!(
            "ToadScript {version}. Three things to try:\n  \
             4d6kh3                    roll four dice and keep the best three\n  \
             :odds 2d6 + 3             see the exact odds\n{rules}\n{keys}{}",
            saving.unwrap_or_default()
        )
    }

    fn take(&mut self, text: &str) -> Done {
        let mut prompt = self.prompt.borrow_mut();
        // The window may have changed its size.
        let Style { width, .. } = self.console.output.style();
        prompt.engine().set_width(width);
        if text.trim_start().starts_with(":odds") {
            self.console.watchdog.expect_progress();
        }
        let reply = prompt.take(text)?;
        // Saving comes first, so that a result which was seen is never lost.
        let saved = self
            .campaign
            .as_mut()
            .map_or(Ok(()), |file| -> Done { Ok(file.save(prompt.campaign()?)?) });
        (self.is_unsaved, self.is_over) = (saved.is_err(), reply.is_over);
        self.print(&reply);
        saved
    }

    fn print(&self, reply: &Reply) {
        reply.answers.iter().for_each(|answer| self.console.answer(answer));
        for words in reply.note.iter().chain(reply.confirmation.iter().filter(|_| self.is_typed)) {
            self.console.print(&display::safe(words));
        }
    }
}
