//! Loading and running scripts, one at a time or as the inputs of a REPL.

mod guard;
mod loaded;
mod script;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use guard::Guard;
pub(crate) use loaded::Loaded;
pub use script::{Script, Settings};

use crate::diagnostic::{Diagnostic, Eval, Span};
use crate::dice::{Chance, Rolled};
use crate::eval::{GlobalState, Machine, Mode, Trace};
use crate::host::Host;
use crate::program::Type;
pub(crate) use crate::resolve::Named;
use crate::resolve::{Export, Loader, Request};
use crate::value::{Data, Value};

/// Gives each program that is loaded a number of its own.
static GENERATIONS: AtomicU32 = AtomicU32::new(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Run,
    /// Its `let`s and its tests.
    Test,
    /// Also reports each failed `advise`, runs the trials, and looks for code that cannot take effect.
    Check,
    /// Loads every declaration of every library, and links each name to its definition.
    Browse,
}

/// What a run keeps besides its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Show {
    Value,
    Dice,
    Working,
}

pub(crate) struct Run {
    pub result: Result<Data, Vec<Diagnostic>>,
    pub dice: Vec<Rolled>,
    pub working: Option<Trace>,
}

pub(crate) struct Session {
    pub settings: Settings,
    host: Arc<Guard>,
    /// What earlier inputs declared.
    loader: Loader,
    /// The values of the names that they left.
    globals: Vec<GlobalState>,
    chance: Chance,
}

impl Session {
    pub fn new(host: Arc<dyn Host>, settings: Settings) -> Session {
        let chance = settings.dice.clone().map_or(Chance::seeded(settings.seed), Chance::rigged);
        let host = Arc::new(Guard::new(host, &settings));
        Session { settings, host, loader: Loader::default(), globals: Vec::new(), chance }
    }

    /// The caller's host, under the limits of the settings.
    pub fn host(&self) -> Arc<dyn Host> {
        self.host.clone()
    }

    /// Counts the limits on time and memory from now.
    pub fn begin(&self) {
        self.host.begin();
    }

    pub fn reseed(&mut self, seed: u64) {
        self.settings.seed = seed;
        self.chance = Chance::seeded(seed);
    }

    /// Changes the world or the options for later inputs, if the rules still load then.
    pub fn configure(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), Vec<Diagnostic>> {
        let earlier = self.settings.clone();
        change(&mut self.settings);
        let entered = self.enter(&Script::code(""), Show::Value).result;
        entered.map(drop).inspect_err(|_| self.settings = earlier)
    }

    /// Resolves and checks a script that sees the names kept so far. The session does not change.
    pub fn load(&self, script: &Script, purpose: Purpose) -> Loaded {
        self.load_input(script, purpose, false)
    }

    fn load_input(&self, script: &Script, purpose: Purpose, keeps: bool) -> Loaded {
        let settings = &self.settings;
        let request = Request {
            input: &script.0,
            uses: &settings.uses,
            world: settings.world.as_deref(),
            options: &settings.options,
            keeps,
            wants_lets: purpose == Purpose::Test,
            wants_all: purpose == Purpose::Browse,
            wants_trials: purpose == Purpose::Check,
            threads: settings.threads,
        };
        let mut loader = self.loader.clone();
        let main = loader.resolve(&*self.host, &request);
        loader.found.faults.extend(self.host.check().err().map(|fault| *fault));
        loader.program.generation = GENERATIONS.fetch_add(1, Ordering::Relaxed);
        Loaded::new(self, loader, main, purpose)
    }

    pub fn run(&mut self, script: &Script, show: Show) -> Run {
        self.play(script, show, false)
    }

    /// Runs a script and keeps its declarations, its `let`s and `_`. A failure changes nothing.
    pub fn enter(&mut self, script: &Script, show: Show) -> Run {
        self.play(script, show, true)
    }

    fn play(&mut self, script: &Script, show: Show, keeps: bool) -> Run {
        let loaded = self.load_input(script, Purpose::Run, keeps);
        if loaded.has_errors() {
            return Run { result: Err(loaded.diagnostics), dice: Vec::new(), working: None };
        }
        loaded.diagnostics.iter().for_each(|warning| self.host.warn(warning));
        let mut machine = loaded.machine();
        machine.seen.dice_log = (show != Show::Value).then(Vec::new);
        machine.seen.trace = (show == Show::Working).then(Trace::default);
        let finished = finish(&mut machine, &loaded, keeps);
        let (dice, working) =
            (machine.seen.dice_log.take().unwrap_or_default(), machine.seen.trace.take());
        let chance = machine.dice.chance.try_clone();
        drop(machine);
        let result = finished.map_err(|stop| vec![loaded.diagnose(stop)]).map(|(data, kept)| {
            chance.into_iter().for_each(|chance| self.chance = chance);
            if keeps {
                self.keep(loaded.into_loader(), kept);
            }
            data
        });
        Run { result, dice, working }
    }

    fn keep(&mut self, loader: Loader, kept: Vec<(Export, Value)>) {
        self.loader = loader;
        for (export, value) in kept {
            let global = self.loader.keep(&export);
            self.globals.resize(self.globals.len().max(global.0 + 1), GlobalState::Unknown);
            self.globals[global.0] = GlobalState::Known { value, rolled: false };
        }
    }
}

/// Runs a script to its end. Gives its value, and the names that it leaves if they are to be kept.
fn finish(
    machine: &mut Machine,
    loaded: &Loaded,
    keeps: bool,
) -> Eval<(Data, Vec<(Export, Value)>)> {
    let (value, frame) = machine.run_keeping_frame(loaded.main.code)?;
    let mut kept = Vec::new();
    if keeps {
        for export in &loaded.main.exports {
            let value = export
                .place
                .map_or_else(|global| machine.global(global), |slot| Ok(frame[slot].clone()))?;
            kept.push((export.clone(), value));
        }
        let last = Export { name: "_".into(), span: Span::default(), ty: Type::Any, place: Ok(0) };
        kept.extend((!value.is_none()).then(|| (last, value.clone())));
    } else {
        machine.dice.chance.finish()?;
    }
    Ok((machine.aside(Mode::Quiet, |machine| machine.snapshot(&value))?, kept))
}
