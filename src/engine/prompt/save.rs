//! `:save`: the prompt's inputs as a script that loads.
//!
//! A file has stricter rules than the prompt about `let`s that change. So the script is tried
//! before it is written, in three forms that each lean less on the order of the inputs.

use std::io::ErrorKind;
use std::path::Path;

use super::literal::let_line;
use super::transcript::Transcript;
use super::{Prompt, Reply};
use crate::diagnostic::{Diagnostic, Fallible, Stop, error, plural, reason, warning};
use crate::dice::Chance;
use crate::engine::catalog::look;
use crate::engine::{Engine, Failure, Script, Settings};
use crate::session::campaign::{Folder, Include};
use crate::session::{Loaded, Purpose};
use crate::syntax::decode;

/// How many more times a script that rolls is tried, and the machine's fuel for all of those.
const MOST_TRIES: u64 = 100;
const FUEL: u64 = 300;

/// A script's `use` lines, and then its statements.
struct Draft(String, Vec<String>);

impl Draft {
    fn text(&self) -> String {
        self.1.iter().fold(self.0.clone(), |text, statement| text + "\n" + statement + "\n")
    }
}

impl Prompt {
    /// It replaces a file only if told to, or if that is its own earlier save.
    pub(super) fn save(&mut self, path: &Path, may_replace: bool) -> Result<Reply, Failure> {
        self.check_target(path, may_replace)?;
        let (script, name) = (self.loadable_script(path)?, path.display());
        self.engine.host.write(path, &script).map_err(|cause| {
            error("io", format!("`{name}` cannot be written: {}.", reason(&cause)))
                .help("Nothing was changed. Check that its folder is there, and that you may write to it.")
        })?;
        self.saved.insert(path.into(), script);
        Ok(Reply::confirming(format!("Saved {name}.")))
    }

    fn check_target(&self, path: &Path, may_replace: bool) -> Fallible<()> {
        let (host, name) = (&self.engine.host, path.display());
        let identity = host.identify(path);
        if self.engine.session.loader().paths.iter().any(|read| host.identify(read) == identity) {
            let message =
                format!("`{name}` is loaded here, and saving over it would lose its rules.");
            return Err(error("file-exists", message).help("Save under another name."));
        }
        let is_free = match host.read(path) {
            Ok(now) => self.saved.get(path).is_some_and(|saved| now == saved.as_bytes()),
            Err(cause) => cause.kind() == ErrorKind::NotFound,
        };
        if is_free || may_replace {
            return Ok(());
        }
        Err(error("file-exists", format!("`{name}` is there already, and was left alone."))
            .help(format!("Save under another name, or replace it with `:save! {name}`.")))
    }

    fn loadable_script(&self, path: &Path) -> Result<String, Failure> {
        let (uses, transcript) = self.transcript(path, false);
        let using = Draft(uses, transcript.statements().collect());
        if self.first_error(path, &using)?.is_none() {
            return Ok(using.text());
        }
        let (uses, transcript) = self.transcript(path, true);
        let copying = Draft(uses, transcript.statements().collect());
        let Some(cause) = self.first_error(path, &copying)? else { return Ok(copying.text()) };

        let values = self.engine.session.store(Path::new("")).in_play.values;
        let lets = values.iter().filter(|held| held.name != "_").map(let_line);
        let mut draft = Draft(copying.0, transcript.declarations().chain(lets).collect());
        let mut left_out = 0;
        while let Some(fault) = self.first_error(path, &draft)? {
            let start = fault.range().filter(|_| fault.file() == path.to_str()).map(|it| it.start);
            let mut end = draft.0.len();
            let holds_it = |statement: &&mut String| {
                end += statement.len() + 2;
                start.is_none_or(|start| start < end) && !statement.starts_with("# ")
            };
            let Some(statement) = draft.1.iter_mut().find(holds_it) else {
                return Err(fault.into());
            };
            *statement = format!("# {}\n{statement}", fault.message()).replace('\n', "\n# ");
            left_out += 1;
        }
        let message = format!(
            "The names are saved with the values that they have now, since a file could not repeat \
             the inputs. {}",
            cause.message()
        );
        let note =
            format!("{} would still not load, and became comments.", plural(left_out, "statement"));
        let fault = warning("saved-as-values", message).maybe_help((left_out > 0).then_some(note));
        self.engine.host.warn(&Diagnostic::unplaced(*fault));
        Ok(draft.text())
    }

    /// The `use` lines for a script at `path`, and the inputs. With `copies`, the statements of
    /// each loaded file stand where it was loaded.
    fn transcript(&self, path: &Path, copies: bool) -> (String, Transcript) {
        let (host, given) = (&*self.engine.host, &self.engine.settings().uses);
        let first = if given.is_empty() { &["toad".to_string()][..] } else { given };
        let included = self.engine.session.includes().iter().cloned();
        let mut includes: Vec<_> = first.iter().cloned().map(Include::Use).collect();
        includes.extend(included.filter(|it| !(copies && matches!(it, Include::Load(_)))));
        let mut transcript = Transcript::default();
        for input in &self.inputs {
            let Some(file) = input.strip_prefix(":load ") else {
                transcript.add(input);
                continue;
            };
            let file = self.folder().resolved(file);
            let bytes = copies.then(|| host.read(Path::new(&file)).ok()).flatten();
            let text = bytes.and_then(|bytes| decode(&bytes).ok()).unwrap_or_default();
            let beside = Folder { host, path: Path::new(&file).parent().unwrap_or(Path::new("")) };
            let uses = transcript.add(&text).into_iter();
            includes
                .extend(uses.map(|(target, alias)| Include::used(beside.resolved(&target), alias)));
        }
        let folder = Folder { host, path: path.parent().unwrap_or(Path::new("")) };
        let lines = includes.iter().map(|it| it.use_line(&folder.relative(it.target())));
        (lines.collect::<indexmap::IndexSet<_>>().into_iter().collect(), transcript)
    }

    /// Runs a draft as a new engine would, without printing. It fails only if that is stopped.
    fn first_error(&self, path: &Path, draft: &Draft) -> Result<Option<Diagnostic>, Failure> {
        let mut engine = Engine::new(self.engine.host.clone(), Settings::default());
        let loaded = engine.load(&Script::unsaved(path, draft.text()), Purpose::Run);
        let ran = loaded.and_then(|loaded| run_with_many_dice(&loaded));
        let Err(failure) = ran else { return Ok(None) };
        match failure.diagnostics().iter().find(|it| it.is_error()) {
            Some(first) if first.is_interrupt() => Err(failure),
            first => Ok(first.cloned()),
        }
    }
}

/// A script rolls anew each time, and what ran once may fail with other dice: a fight may be over
/// before its third round. So one that rolls runs again, for as long as that is quick.
fn run_with_many_dice(loaded: &Loaded) -> Result<(), Failure> {
    let has_rolled =
        look(loaded, |machine| machine.roll(&loaded.main()).map(|_| machine.seen.rolls > 0))?;
    let mut fuel = if has_rolled { FUEL } else { 0 };
    for seed in 1..=MOST_TRIES {
        if fuel == 0 {
            break;
        }
        fuel = look(loaded, |machine| {
            machine.dice.chance = Chance::seeded(seed);
            match machine.with_fuel(fuel, |machine| machine.roll(&loaded.main())) {
                (Ok(_), left) | (Err(Stop::Signal), left @ 0) => Ok(left),
                (Err(stop), _) => Err(stop),
            }
        })?;
    }
    Ok(())
}
