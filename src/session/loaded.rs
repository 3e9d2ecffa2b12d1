//! A script that has been resolved and checked.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxHashSet;

use super::kept::Kept;
use super::{Named, Purpose, Session};
use crate::check::check;
use crate::diagnostic::{Diagnostic, Eval, Fault, Span, Stop, error};
use crate::dice::Chance;
use crate::display::Style;
use crate::eval::{GlobalState, Goal, Machine, Setup, Solver};
use crate::host::Host;
use crate::program::{CodeId, KindId, Program};
use crate::resolve::{Export, Loader, Main};
use crate::sorting::OrderBy;
use crate::value::{Closure, Distribution, Roll, Value};

/// Gives each program that is loaded a number of its own.
static GENERATIONS: AtomicU32 = AtomicU32::new(1);

struct Solvers;

impl Solver for Solvers {
    fn odds(&self, machine: &mut Machine, roll: &Rc<Roll>) -> Eval<Distribution<Value>> {
        crate::odds::exact(machine, roll, false)
    }

    fn best_play(
        &self,
        machine: &mut Machine,
        roll: &Rc<Roll>,
        goal: Goal,
    ) -> Eval<Distribution<Value>> {
        crate::odds::best_play(machine, roll, goal, false)
    }

    fn simulate(
        &self,
        machine: &mut Machine,
        roll: &Rc<Roll>,
        trials: u64,
    ) -> Eval<Distribution<Value>> {
        crate::sample::simulate(machine, roll, trials)
    }

    fn charge(&self, machine: &mut Machine, work: u64) -> Eval<()> {
        crate::odds::charge(machine, work)
    }
}

pub(crate) struct Loaded {
    /// Errors and warnings, in the order of the files.
    pub diagnostics: Vec<Diagnostic>,
    pub(super) main: Main,
    pub(super) loader: Loader,
    host: Arc<dyn Host>,
    style: Style,
    threads: usize,
    seed: u64,
    chance: Chance,
    pub(super) kept: Kept,
    /// Those values as a machine takes them, if they are at hand.
    pub(super) globals: Cell<Option<Vec<GlobalState>>>,
    pub(super) surveyed: Rc<FxHashSet<KindId>>,
}

impl Loaded {
    /// Its diagnostics are only those of resolving it.
    pub(super) fn unchecked(session: &Session, mut loader: Loader, main: Main) -> Loaded {
        let settings = &session.settings;
        let mut faults = std::mem::take(&mut loader.found.faults);
        faults.extend(session.host.check().err().map(|fault| *fault));
        loader.program.generation = GENERATIONS.fetch_add(1, Ordering::Relaxed);
        let globals = if loader.program.is_growing { session.globals.take() } else { None };
        let mut loaded = Loaded {
            diagnostics: Vec::new(),
            main,
            loader,
            host: session.host.clone(),
            style: settings.style(),
            threads: settings.threads,
            seed: settings.seed,
            chance: session.state.dice.chance(),
            kept: session.state.kept.clone(),
            globals: Cell::new(globals),
            surveyed: session.state.surveyed.clone(),
        };
        loaded.report(faults);
        loaded
    }

    /// Adds what takes evaluation to find, unless there are errors already.
    pub(super) fn check(&mut self, purpose: Purpose) {
        if !self.has_errors() {
            let mut machine = self.machine_with(Chance::seeded(self.seed));
            let found = &self.loader.found;
            let faults = check(&mut machine, found, &self.surveyed, purpose == Purpose::Check);
            let mut surveyed = machine.surveyed_kinds().clone();
            self.take_back(machine);
            surveyed.extend(self.surveyed.iter().filter(|_| !found.has_new_content));
            self.surveyed = Rc::new(surveyed);
            self.report(faults);
        }
    }

    /// Adds each fault once, by place, without warnings about a library or an earlier input of the REPL.
    fn report(&mut self, faults: Vec<Fault>) {
        let earlier = std::mem::take(&mut self.diagnostics);
        let mut seen = FxHashSet::default();
        let sources = &self.program().sources;
        let is_new = |span: Span| span.file >= self.main.first_file && !sources.is_library(span);
        let placed = faults.into_iter().map(|fault| Diagnostic::new(fault, sources));
        let placed = placed.filter(|found| found.is_error() || found.span().is_none_or(is_new));
        let mut diagnostics: Vec<_> = earlier
            .into_iter()
            .chain(placed)
            .filter(|found| seen.insert((found.span(), found.message().to_string())))
            .collect();
        diagnostics.order_by_key(|found| found.span().map(|span| (span.file, span.start)));
        self.diagnostics = diagnostics;
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The text of the script itself, and of the options that were set for it.
    pub fn own_code(&self) -> impl Iterator<Item = &str> {
        let sources = &self.program().sources;
        let options = sources.iter().map(|it| it.1).filter(|source| source.name == "<--set>");
        options.chain([sources.get(self.main.first_file)]).map(|source| &*source.text)
    }

    pub fn program(&self) -> &Program {
        &self.loader.program
    }

    /// The user's files that were read, or that could not be.
    #[cfg(feature = "cli")]
    pub fn files(&self) -> Vec<std::path::PathBuf> {
        self.loader.paths.clone()
    }

    pub fn names(&self) -> Vec<Named> {
        self.loader.names()
    }

    /// Each use of a name, and its definition. Kept only for [`Purpose::Browse`].
    #[cfg(feature = "cli")]
    pub fn links(&self) -> &[(Span, Span)] {
        &self.loader.found.links
    }

    /// A machine with the session's dice. A program with errors must not be run.
    pub fn machine(&self) -> Machine<'_> {
        self.machine_with(self.chance.try_clone().unwrap_or(Chance::seeded(self.seed)))
    }

    fn machine_with(&self, chance: Chance) -> Machine<'_> {
        let setup = Setup {
            host: &*self.host,
            solver: &Solvers,
            style: self.style,
            threads: self.threads,
            raised: None,
        };
        let globals = self.globals.take().unwrap_or_else(|| self.kept.globals());
        Machine::new(self.program(), setup, chance, globals)
    }

    /// Ends a machine. At a prompt, its globals pass to the next, since a copy grows with the evening.
    pub(super) fn take_back(&self, machine: Machine) {
        self.globals.set(self.program().is_growing.then(|| machine.into_globals()));
    }

    /// The whole script as a Roll, to be solved or sampled.
    pub fn main(&self) -> Rc<Roll> {
        Rc::new(Roll::Code(Closure::bare(self.main.code)))
    }

    /// The same as code, which other threads can run.
    pub fn main_code(&self) -> CodeId {
        self.main.code
    }

    pub fn diagnose(&self, stop: Stop) -> Diagnostic {
        let fault = match stop {
            Stop::Fault(fault) => fault,
            Stop::Signal => error("stopped", "The script stopped before it had a value."),
        };
        Diagnostic::new(*fault, &self.program().sources)
    }

    /// Runs the script's `let`s, and then each test from the same seed. If a `let` fails, so does
    /// every test.
    pub fn run_tests(&self) -> Vec<(String, Result<(), Diagnostic>)> {
        let mut machine = self.machine_with(Chance::seeded(self.seed));
        let lets = self.main.lets.iter().try_for_each(|&global| machine.global(global).map(drop));
        let mut blocked = lets.err().map(|stop| self.diagnose(stop));
        let mut results = Vec::new();
        for (name, code) in &self.main.tests {
            let result = blocked.clone().map_or(Ok(()), Err).and_then(|()| {
                machine.dice.chance = Chance::seeded(self.seed);
                machine.run(*code, &[]).map(drop).map_err(|stop| {
                    let is_interrupt = matches!(&stop, Stop::Fault(fault) if fault.is_interrupt());
                    let diagnostic = self.diagnose(stop.at(self.program()[*code].span));
                    blocked = is_interrupt.then(|| diagnostic.clone());
                    diagnostic
                })
            });
            results.push((name.clone(), result));
        }
        results.extend(
            blocked
                .filter(|_| results.is_empty())
                .map(|fault| ("the file's `let`s".into(), Err(fault))),
        );
        results
    }

    /// Runs the script, and gives its value with the top-level names that it has used or made.
    pub(super) fn run_for_names(
        &self,
        machine: &mut Machine,
    ) -> Eval<(Value, Vec<(Export, Value)>)> {
        let (value, frame) = machine.run_keeping_frame(self.main.code)?;
        let named = |export: &Export| {
            let held = |slot: usize| Ok(frame[slot].clone());
            Ok((export.clone(), export.place.map_or_else(|global| machine.global(global), held)?))
        };
        Ok((value, self.main.exports.iter().map(named).collect::<Eval<_>>()?))
    }

    /// Whether the script declares or assigns anything.
    pub(super) fn has_set_names(&self) -> bool {
        self.loader.found.declares
            || self.main.exports.iter().any(|it| self.loader.is_set(&it.name))
    }
}
