//! What every command works with, and how it ends.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::{Console, Shared};
use crate::diagnostic::{Diagnostic, Fault};
use crate::engine::{Answer, Engine, Failure, Settings};

/// How a command ended.
pub(crate) type Done = Result<(), Fail>;

pub(crate) enum Fail {
    /// A fault in a script or a file: status 1.
    Faults(Failure),
    /// A wrong command line: status 2.
    Usage(Box<Fault>),
    /// The command has said what went wrong, and ends with this status.
    Reported(u8),
}

impl From<Failure> for Fail {
    fn from(failure: Failure) -> Fail {
        Fail::Faults(failure)
    }
}

impl From<Box<Fault>> for Fail {
    fn from(fault: Box<Fault>) -> Fail {
        Fail::Faults(fault.into())
    }
}

impl From<Diagnostic> for Fail {
    fn from(diagnostic: Diagnostic) -> Fail {
        Fail::Faults(diagnostic.into())
    }
}

impl From<Vec<Diagnostic>> for Fail {
    fn from(diagnostics: Vec<Diagnostic>) -> Fail {
        Fail::Faults(diagnostics.into())
    }
}

pub(crate) struct Context {
    pub engine: Engine,
    pub console: Arc<Console>,
}

impl Context {
    /// An engine set up by the shared flags. The time allowed counts from here.
    pub fn new(console: &Arc<Console>, shared: &Shared) -> Context {
        let style = console.output.style();
        let settings = Settings {
            uses: shared.uses.clone(),
            world: shared.world.clone(),
            options: shared.options.clone(),
            // The standard library keys each hasher from the system's source of randomness.
            seed: shared.seed.unwrap_or_else(|| RandomState::new().hash_one(())),
            dice: shared.dice.clone().map(|faces| faces.0),
            width: style.width,
            colour: style.colour && !console.json,
            ..Settings::default()
        };
        console.watchdog.allow(shared.timeout);
        console.begin();
        Context { engine: Engine::new(console.clone(), settings), console: console.clone() }
    }

    /// Prints an answer in the format that the flags ask for.
    pub fn print(&self, answer: &Answer, as_csv: bool) -> Done {
        match as_csv.then(|| answer.csv()).flatten() {
            Some(csv) => self.console.output.write(&csv),
            None => self.console.answer(answer),
        }
        Ok(())
    }
}
