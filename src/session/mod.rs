//! Loading and running scripts, one at a time or as the inputs of a prompt.

pub(crate) mod campaign;
pub(crate) mod glance;
mod guard;
mod kept;
mod loaded;
mod script;
mod state;

use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use campaign::{Include, Saved};
use guard::Guard;
pub(crate) use loaded::Loaded;
pub use script::{Script, Settings};
use state::{Dice, State, Step};

use crate::diagnostic::{Diagnostic, Eval, Span};
use crate::dice::{Rng, Rolled};
use crate::eval::{GlobalState, Machine, Mode, Trace};
use crate::host::Host;
use crate::program::Type;
pub(crate) use crate::resolve::Named;
use crate::resolve::{Export, Input, Loader, Request};
use crate::value::{Data, Value};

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
    pub effect: Effect,
}

/// What a prompt wants to know of an input besides its value.
#[derive(Default)]
pub(crate) struct Effect {
    /// It declared, assigned or rolled something, and did not only look.
    pub has_acted: bool,
    /// Its value in a few lines, if that holds entries which have such a form.
    pub brief: Option<String>,
    /// See [`glance::unkept`].
    pub unkept: Vec<(String, Option<String>)>,
}

pub(crate) struct Session {
    pub settings: Settings,
    host: Arc<Guard>,
    state: State,
    /// What earlier inputs declared. An input works on it in place, and one that fails loses it,
    /// to be made again from the state.
    loader: Option<Loader>,
    /// The kept values as a machine takes them. They are lent and lost as the loader is.
    globals: Cell<Option<Vec<GlobalState>>>,
    /// None until a campaign is written, and whenever any value may be written differently.
    saved: Cell<Option<Saved>>,
}

/// A moment that a session can go back to.
pub(crate) struct Mark(State, Settings);

impl Session {
    pub fn new(host: Arc<dyn Host>, settings: Settings) -> Session {
        let host = Arc::new(Guard::new(host, &settings));
        Session::empty(host, settings)
    }

    fn empty(host: Arc<Guard>, settings: Settings) -> Session {
        let (loader, globals, saved) = Default::default();
        Session { state: State::new(&settings), settings, host, loader, globals, saved }
    }

    /// A session with the same host and settings, to which nothing has been entered.
    fn emptied(&self) -> Session {
        Session::empty(self.host.clone(), self.settings.clone())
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
        self.state.dice = Dice::seeded(Rng::new(seed));
    }

    /// Has the next dice show these faces. After them, the seed's rolls go on.
    pub fn throw(&mut self, faces: Vec<i64>) {
        self.state.dice.throw(faces);
    }

    pub fn waiting_faces(&self) -> &[i64] {
        self.state.dice.waiting()
    }

    pub fn includes(&self) -> &[Include] {
        &self.state.includes
    }

    pub fn has_set_aside(&self) -> bool {
        !self.state.set_aside.is_empty()
    }

    /// The names of the values that are set aside.
    pub fn names_set_aside(&self) -> impl Iterator<Item = &str> {
        self.state.set_aside.values.iter().map(|held| held.name.as_str())
    }

    pub fn mark(&self) -> Mark {
        Mark(self.state.clone(), self.settings.clone())
    }

    pub fn go_back(&mut self, Mark(state, settings): Mark) {
        let Settings { width, threads, .. } = self.settings;
        self.state = state;
        (self.loader, self.globals, self.saved) = Default::default();
        self.settings = Settings { width, threads, ..settings };
    }

    pub fn loader(&self) -> Cow<'_, Loader> {
        let rebuilt = || Cow::Owned(self.state.declared.rebuild(&*self.host, &self.settings));
        self.loader.as_ref().map_or_else(rebuilt, Cow::Borrowed)
    }

    /// Changes the world or the options for later inputs, if the rules still load then.
    pub fn configure(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), Vec<Diagnostic>> {
        let earlier = self.mark();
        self.loader = Some(self.take_loader());
        change(&mut self.settings);
        if let Err(errors) = self.enter(&Script::code(""), Show::Value).result {
            self.go_back(earlier);
            return Err(errors);
        }
        // The inputs before this one could not be resolved again under the new settings.
        self.loader.iter().for_each(|loader| self.state.declared.advance(loader, None));
        Ok(())
    }

    fn take_loader(&mut self) -> Loader {
        self.loader.take().unwrap_or_else(|| self.loader().into_owned())
    }

    /// Resolves and checks a script that sees the names kept so far. The session does not change.
    pub fn load(&self, script: &Script, purpose: Purpose) -> Loaded {
        self.load_into(self.loader().into_owned(), script, purpose, false)
    }

    fn load_into(
        &self,
        mut loader: Loader,
        script: &Script,
        purpose: Purpose,
        keeps: bool,
    ) -> Loaded {
        let main = loader.resolve(&*self.host, &request(&self.settings, &script.0, purpose, keeps));
        let mut loaded = Loaded::unchecked(self, loader, main);
        loaded.check(purpose);
        loaded
    }

    pub fn run(&mut self, script: &Script, show: Show) -> Run {
        self.play(script, show, false)
    }

    /// Runs a script and keeps its declarations, its `let`s and `_`. A failure changes nothing.
    pub fn enter(&mut self, script: &Script, show: Show) -> Run {
        self.play(script, show, true)
    }

    fn play(&mut self, script: &Script, show: Show, keeps: bool) -> Run {
        let loader = if keeps { self.take_loader() } else { self.loader().into_owned() };
        let files_before = loader.paths.len();
        let loaded = self.load_into(loader, script, Purpose::Run, keeps);
        let mut effect = Effect::default();
        if loaded.has_errors() {
            return Run {
                result: Err(loaded.diagnostics),
                dice: Vec::new(),
                working: None,
                effect,
            };
        }
        loaded.diagnostics.iter().for_each(|warning| self.host.warn(warning));
        let mut machine = loaded.machine();
        machine.seen.dice_log = (show != Show::Value).then(Vec::new);
        machine.seen.trace = (show == Show::Working).then(Trace::default);
        let finished = finish(&mut machine, &loaded, keeps.then_some(&mut effect));
        let (dice, working) =
            (machine.seen.dice_log.take().unwrap_or_default(), machine.seen.trace.take());
        finished.iter().for_each(|_| self.state.dice.follow(&machine.dice.chance));
        loaded.take_back(machine);
        let result = finished.map_err(|stop| vec![loaded.diagnose(stop)]).map(|(data, kept)| {
            if keeps {
                let loader = &loaded.loader;
                self.note_includes(script, loader.typed_uses(loaded.main.first_file));
                let has_read = loader.paths.len() > files_before || script.0.path.is_some();
                let has_value = !matches!(data, Data::None);
                self.keep(
                    loaded,
                    kept,
                    (!has_read).then(|| Step { input: script.0.clone(), has_value }),
                );
            }
            data
        });
        Run { result, dice, working, effect }
    }

    fn note_includes(&mut self, script: &Script, uses: Vec<(String, Option<String>)>) {
        let loaded = script.0.path.as_ref().map(|path| Include::Load(path.display().to_string()));
        let used = uses.into_iter().map(|(target, alias)| Include::used(target, alias));
        for include in used.chain(loaded) {
            let includes = Rc::make_mut(&mut self.state.includes);
            includes.retain(|earlier| *earlier != include);
            includes.push(include);
        }
    }

    fn keep(&mut self, loaded: Loaded, names: Vec<(Export, Value)>, step: Option<Step>) {
        let Loaded { mut loader, mut kept, mut globals, surveyed, .. } = loaded;
        let saved = self.saved.get_mut();
        saved.take_if(|_| loader.found.redeclares || loader.found.has_new_content);
        for (export, value) in names {
            let is_set = loader.is_set(&export.name);
            let global = loader.keep(&export);
            if let Some(saved) = saved
                && (is_set || !kept.get(global).is_some_and(|old| old.is_identical(&value)))
            {
                saved.changed.insert(export.name);
            }
            globals.get_mut().iter_mut().for_each(|globals| kept::put(globals, global, &value));
            kept.set(global, value);
        }
        (self.state.kept, self.state.surveyed, self.globals) = (kept, surveyed, globals);
        self.state.declared.advance(&loader, step);
        self.loader = Some(loader);
    }
}

fn request<'a>(
    settings: &'a Settings,
    input: &'a Input,
    purpose: Purpose,
    keeps: bool,
) -> Request<'a> {
    Request {
        input,
        uses: &settings.uses,
        world: settings.world.as_deref(),
        options: &settings.options,
        keeps,
        wants_lets: purpose == Purpose::Test,
        wants_all: purpose == Purpose::Browse,
        wants_trials: purpose == Purpose::Check,
        threads: settings.threads,
    }
}

/// The name `_`.
fn last_value() -> Export {
    Export { name: "_".into(), span: Span::default(), ty: Type::Any, place: Ok(0) }
}

/// Runs a script to its end, and gives its value. With an `effect` to fill in, it also gives the
/// names that the script leaves.
fn finish(
    machine: &mut Machine,
    loaded: &Loaded,
    effect: Option<&mut Effect>,
) -> Eval<(Data, Vec<(Export, Value)>)> {
    let Some(effect) = effect else {
        let value = machine.run_keeping_frame(loaded.main.code)?.0;
        machine.dice.chance.finish()?;
        return Ok((machine.aside(Mode::Quiet, |machine| machine.snapshot(&value))?, Vec::new()));
    };
    let (value, mut kept) = loaded.run_for_names(machine)?;
    let has_set = loaded.has_set_names();
    effect.has_acted = has_set || machine.seen.rolls > 0;
    if !has_set {
        let named = kept.iter().map(|(export, value)| (export.name.as_str(), value));
        let named: Vec<_> = named.filter(|it| it.0 != "_").collect();
        let program = loaded.program();
        let typed = program.sources.text(program[loaded.main.code].span);
        effect.unkept = glance::unkept(program, typed, &value, &named);
    }
    let data = machine.aside(Mode::Quiet, |machine| -> Eval<_> {
        effect.brief = glance::brief(machine, &value)?;
        machine.snapshot(&value)
    })?;
    kept.extend((!matches!(data, Data::None)).then(|| (last_value(), value)));
    Ok((data, kept))
}
