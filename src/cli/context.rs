//! What every command works with.

use std::sync::Arc;

use super::{Console, Done, Shared};
use crate::engine::{Answer, Engine, Settings};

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
            seed: shared.seed.unwrap_or_else(|| Settings::fresh().seed),
            dice: shared.dice.clone().map(|faces| faces.0),
            width: style.width,
            colour: style.colour && !console.json,
            encoding: shared.encoding.clone(),
            is_command: true,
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
