//! From a campaign to a session. What does not fit the rules as they now are is set aside, and
//! the rest is tried again without it.

use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Folder;
use super::format::{Campaign, Contents, Held, Include, StoredType, damaged};
use super::values::{Linked, Linker};
use crate::diagnostic::{Diagnostic, Eval, Fallible, Fault, FileId, Stop, error, warning};
use crate::dice::Rng;
use crate::display::clip;
use crate::eval::{Machine, Mode};
use crate::host::is_script;
use crate::program::{GlobalId, Symbol, Type};
use crate::resolve::{Loader, Resumed, StoredLet};
use crate::session::kept::{Kept, put};
use crate::session::state::Dice;
use crate::session::{Loaded, Purpose, Script, Session, Settings, request};
use crate::sorting::OrderBy;
use crate::syntax::{outline, quote};
use crate::value::Entry;

type Errors = Vec<Diagnostic>;

impl Session {
    /// Takes up a campaign in place of all that the session holds, and gives the warnings about
    /// it. What is set aside under the name `forgotten` is dropped. A failure changes nothing.
    pub fn restore(
        &mut self,
        campaign: Campaign,
        folder: &Path,
        forgotten: Option<&str>,
    ) -> Result<Vec<Diagnostic>, Errors> {
        let unplaced = |fault: Box<Fault>| vec![Diagnostic::unplaced(*fault)];
        let dice = stored_dice(&campaign).map_err(unplaced)?;
        let mut fresh = self.emptied();
        (fresh.settings.seed, fresh.state.dice) = (campaign.dice.seed, dice);
        let mut restorer = Restorer {
            folder: Folder { host: &*self.host, path: folder },
            trying: campaign.in_play,
            aside: Contents::default(),
            notes: Vec::new(),
            forgotten,
            has_forgotten: false,
            lets_follow: true,
        };
        restorer.try_again(campaign.set_aside);
        restorer.set_aside_missing_files();
        while !restorer.attempt(&mut fresh)? {}
        if let Some(name) = forgotten.filter(|_| !restorer.has_forgotten) {
            let fault = error("usage", format!("Nothing called `{name}` is set aside."));
            return Err(unplaced(fault.help("`:reload` names all that is.")));
        }
        let Restorer { aside, notes, .. } = restorer;
        fresh.state.set_aside = Rc::new(aside);
        *self = fresh;
        Ok(notes)
    }
}

fn stored_dice(campaign: &Campaign) -> Fallible<Dice> {
    let words = campaign.dice.state.split(' ').map(|word| u64::from_str_radix(word, 16).ok());
    let words = words.collect::<Option<Vec<_>>>().and_then(|words| words.try_into().ok());
    let words = words.ok_or_else(|| damaged("the `state` of its dice is not four numbers"))?;
    let mut dice = Dice::seeded(Rng::from_state(words));
    dice.throw(campaign.dice.thrown.clone());
    Ok(dice)
}

struct Restorer<'a> {
    folder: Folder<'a>,
    trying: Contents,
    aside: Contents,
    notes: Vec<Diagnostic>,
    forgotten: Option<&'a str>,
    has_forgotten: bool,
    /// False once it is known that working out `let`s again would throw dice.
    lets_follow: bool,
}

/// A stored `let` whose names have been found.
struct Pending {
    index: usize,
    global: GlobalId,
    name: Symbol,
    ty: Type,
    value: Linked,
}

impl Restorer<'_> {
    /// Adds what was set aside last time. What has been said since comes later, and so wins.
    fn try_again(&mut self, earlier: Contents) {
        fn in_front<T: PartialEq>(mut earlier: Vec<T>, now: &mut Vec<T>) {
            earlier.retain(|it| !now.contains(it));
            now.splice(..0, earlier);
        }
        let now = &mut self.trying;
        in_front(earlier.uses, &mut now.uses);
        in_front(earlier.options, &mut now.options);
        in_front(earlier.files, &mut now.files);
        in_front(earlier.declarations, &mut now.declarations);
        now.world = now.world.take().or(earlier.world);
        for mut held in earlier.values {
            // A value that play has not touched only stood in for this one.
            now.values.retain(|it| it.name != held.name || it.written.is_none());
            let is_taken = |name: &str| now.values.iter().any(|it| it.name == name);
            if is_taken(&held.name) {
                let mut others = (2..).map(|number| format!("{}_{number}", held.name));
                let other = others.find(|name| !is_taken(name)).unwrap_or_default();
                let message = format!(
                    "`{}` has been given a new value, so the one that was set aside is now `{other}`.",
                    held.name
                );
                self.notes.push(Diagnostic::unplaced(*warning("renamed", message)));
                (held.name, held.written) = (other, None);
            }
            now.values.push(held);
        }
    }

    /// Says that something is set aside, and gives whether it is to be kept.
    fn tell(&mut self, what: &str, name: &str, cause: &str) -> bool {
        if self.forgotten == Some(name) {
            self.has_forgotten = true;
            return false;
        }
        let fault = warning(
            "set-aside",
            format!("{what} no longer fits, and is set aside. {cause}"),
        )
        .help(format!(
            "It stays in the campaign, and comes back when the rules allow it again. To drop \
                 it for good, type `:forget {name}`."
        ));
        self.notes.push(Diagnostic::unplaced(*fault));
        true
    }

    fn set_aside_missing_files(&mut self) {
        let folder = self.folder;
        let is_missing = |target: &str| {
            let read = || folder.host.read(Path::new(&folder.resolved(target)));
            is_script(target) && read().is_err_and(|cause| cause.kind() == ErrorKind::NotFound)
        };
        let tell = |restorer: &mut Self, path: &str| {
            let cause = format!("There is no file {}.", folder.resolved(path));
            restorer.tell(&format!("`{path}`"), path, &cause)
        };
        let uses: Vec<_> = self.trying.uses.extract_if(.., |it| is_missing(it)).collect();
        self.aside.uses = uses.into_iter().filter(|it| tell(self, it)).collect();
        let files: Vec<_> =
            self.trying.files.extract_if(.., |it| is_missing(it.target())).collect();
        self.aside.files = files.into_iter().filter(|it| tell(self, it.target())).collect();
        let world = self.trying.world.take_if(|world| is_missing(world));
        self.aside.world = world.filter(|world| tell(self, world));
    }

    /// Fills an empty session, or else sets something aside and gives false.
    fn attempt(&mut self, session: &mut Session) -> Result<bool, Errors> {
        let (folder, trying) = (self.folder, &self.trying);
        session.settings.uses = trying.uses.iter().map(|used| folder.resolved(used)).collect();
        session.settings.world = trying.world.as_deref().map(|world| folder.resolved(world));
        session.settings.options.clone_from(&trying.options);
        let includes = trying.files.iter().map(|it| it.with_target(folder.resolved(it.target())));
        let includes: Vec<_> = includes.collect();

        let mut loader = Loader::default();
        let Resumed { main, sources, globals, edits } =
            self.declare(&mut loader, &session.settings, &includes);
        let typed = &sources[includes.len()..];
        let (mut pending, mut misfits, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        if !loader.found.faults.iter().any(Fault::is_error) {
            pending = self.link(&mut loader, &globals, &mut misfits, &mut notes);
        }
        let mut loaded = Loaded::unchecked(session, loader, main);
        if !loaded.has_errors() && misfits.is_empty() {
            loaded.kept = self.build(&loaded, &pending, &mut misfits, &mut notes)?;
        }
        if !misfits.is_empty() {
            self.set_aside_values(misfits);
            return Ok(false);
        }
        loaded.check(Purpose::Run);
        if loaded.has_errors() {
            return self
                .set_aside_causes(&loaded, typed)
                .then_some(false)
                .ok_or(loaded.diagnostics);
        }

        let mut machine = loaded.machine();
        let kept = machine.aside(Mode::Quiet, |machine| loaded.run_for_names(machine));
        let kept = kept.map_err(|stop| vec![loaded.diagnose(stop)])?.1;
        let (before, mut dice) = (&session.state.dice, session.state.dice.clone());
        dice.follow(&machine.dice.chance);
        drop(machine);
        let has_rolled =
            dice.rng.state() != before.rng.state() || dice.waiting() != before.waiting();
        if has_rolled && edits.has_followers {
            self.lets_follow = false;
            return Ok(false);
        }
        session.state.dice = dice;
        notes.extend(edits.left_behind.iter().map(|name| left_behind(name)));
        let is_in_file = |it: &&Diagnostic| it.file().is_some_and(is_script);
        self.notes.extend(loaded.diagnostics.iter().filter(is_in_file).cloned().chain(notes));
        session.state.includes = Rc::new(includes);
        session.keep(loaded, kept, None);
        Ok(true)
    }

    fn declare(&self, loader: &mut Loader, settings: &Settings, includes: &[Include]) -> Resumed {
        let included = includes.iter().map(|include| match include {
            Include::Load(path) => Script::file(path),
            _ => Script::code(include.use_line(include.target())),
        });
        let typed = self.trying.declarations.iter().map(Script::code);
        let named = |it: Script| if it.0.path.is_some() { it.0 } else { it.named("<input>").0 };
        let inputs: Vec<_> = included.chain(typed).map(named).collect();
        let lets = self.trying.values.iter().map(|held| StoredLet {
            name: &held.name,
            is_roll: held.ty == Some(StoredType::Roll),
            written: held.written.as_deref(),
            follows: self.lets_follow,
        });
        let withheld: Vec<_> = self.aside.values.iter().map(|held| held.name.as_str()).collect();
        let nothing = Script::code("");
        let request = request(settings, &nothing.0, Purpose::Run, true);
        loader.resume(self.folder.host, &request, &inputs, &lets.collect::<Vec<_>>(), &withheld)
    }

    fn link(
        &mut self,
        loader: &mut Loader,
        globals: &[Option<GlobalId>],
        misfits: &mut Vec<(usize, String)>,
        notes: &mut Vec<Diagnostic>,
    ) -> Vec<Pending> {
        let (folder, forgotten) = (self.folder, self.forgotten);
        let (lost_fields, codes, names) = Default::default();
        let mut linker = Linker { loader, folder, forgotten, lost_fields, codes, names };
        let mut pending = Vec::new();
        for (index, (held, global)) in self.trying.values.iter().zip(globals).enumerate() {
            let Some(global) = *global else { continue };
            let ty = linker.ty(held.ty.as_ref().unwrap_or(&StoredType::Any));
            match ty.and_then(|ty| Ok((ty, linker.link(&held.value)?))) {
                Ok((ty, value)) => {
                    linker.loader.set_kept_type(&held.name, ty.clone());
                    let name = linker.loader.program.symbols.intern(&held.name);
                    pending.push(Pending { index, global, name, ty, value });
                }
                Err(fault) => misfits.push((index, fault.message)),
            }
            let mut seen = FxHashSet::default();
            for (field, kind) in linker.lost_fields.drain(..).filter(|it| seen.insert(it.clone())) {
                if forgotten == Some(&field) {
                    self.has_forgotten = true;
                } else if held.name != "_" {
                    notes.push(lost_field(held, &field, &linker.loader.program[kind].name));
                }
            }
        }
        pending
    }

    /// The stored values.
    fn build(
        &self,
        loaded: &Loaded,
        pending: &[Pending],
        misfits: &mut Vec<(usize, String)>,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Kept, Errors> {
        let mut machine = loaded.machine();
        let mut kept = Kept::default();
        let mut attempt =
            |machine: &mut Machine, index, work: &mut dyn FnMut(&mut Machine) -> Eval<()>| {
                match machine.seal("a stored value", work) {
                    Err(Stop::Fault(fault)) if !fault.is_interrupt() => {
                        misfits.push((index, fault.message))
                    }
                    done => return done.map_err(|stop| vec![loaded.diagnose(stop)]),
                }
                Ok(())
            };
        let mut entries = vec![Vec::new(); pending.len()];
        for (it, entries) in pending.iter().zip(&mut entries) {
            attempt(&mut machine, it.index, &mut |machine| {
                let value = it.value.build(machine, entries)?;
                let value = machine.admit(value, &it.ty, it.name, None)?;
                put(&mut machine.globals, it.global, &value);
                kept.set(it.global, value);
                Ok(())
            })?;
        }
        // A kind's rules may read any of the values, so they are asked only once all are there.
        for (it, entries) in pending.iter().zip(&entries) {
            let (name, mut seen) = (&self.trying.values[it.index].name, FxHashSet::default());
            attempt(&mut machine, it.index, &mut |machine| {
                for entry in entries {
                    let broken = broken_rules(machine, entry)?.into_iter();
                    let broken = broken.filter(|why| name != "_" && seen.insert(why.clone()));
                    notes.extend(broken.map(|why| {
                        let fault = warning("failed-require", format!("In `{name}`: {why}"));
                        Diagnostic::unplaced(*fault.help(
                            "It is kept as it was. Change its fields so that the rule holds.",
                        ))
                    }));
                }
                Ok(())
            })?;
        }
        Ok(kept)
    }

    fn set_aside_values(&mut self, mut misfits: Vec<(usize, String)>) {
        misfits.order_by_key(|(index, _)| *index);
        misfits.dedup_by_key(|(index, _)| *index);
        for (taken, (index, cause)) in misfits.into_iter().enumerate() {
            let held = self.trying.values.remove(index - taken);
            // The last value shown is nothing that the user asked to keep.
            if held.name != "_" && self.tell(&format!("`{}`", held.name), &held.name, &cause) {
                self.aside.values.push(held);
            }
        }
    }

    /// Sets aside the typed declarations, the world and the options that errors point to. Gives
    /// false if there are none, since the errors are then in the user's files.
    fn set_aside_causes(&mut self, loaded: &Loaded, typed: &[Option<FileId>]) -> bool {
        let errors: Vec<_> = loaded.diagnostics.iter().filter(|it| it.is_error()).collect();
        if errors.iter().any(|it| it.is_interrupt()) {
            return false;
        }
        let before = self.trying.clone();
        for (text, file) in std::mem::take(&mut self.trying.declarations).into_iter().zip(typed) {
            match errors.iter().find(|it| it.span().is_some_and(|span| Some(span.file) == *file)) {
                None => self.trying.declarations.push(text),
                Some(cause) => {
                    let heading = outline(FileId::default(), &text).into_iter().next();
                    let name = heading.map(|it| it.name.to_string()).filter(|it| !it.is_empty());
                    let name = name.unwrap_or_else(|| clip(&text, 30));
                    let what = format!("The declaration of `{name}`");
                    let is_kept = self.tell(&what, &name, cause.message());
                    self.aside.declarations.extend(is_kept.then_some(text));
                }
            }
        }
        if self.trying != before || errors.iter().any(|it| it.file().is_some_and(is_script)) {
            return self.trying != before;
        }
        let is_about_world = |it: &&&Diagnostic| {
            matches!(it.code(), "unknown-world" | "which-world") && it.span().is_none()
        };
        if let Some(cause) = errors.iter().find(is_about_world)
            && let Some(world) = self.trying.world.take()
        {
            let is_kept =
                self.tell(&format!("The world {}", quote(&world)), &world, cause.message());
            self.aside.world = is_kept.then_some(world);
        }
        for (name, value) in std::mem::take(&mut self.trying.options) {
            let is_its = |it: &&&Diagnostic| match it.span() {
                Some(span) => loaded.program().sources.get(span.file).text == value,
                None => {
                    it.code() == "unknown-option" && it.message().contains(&format!("`{name}`"))
                }
            };
            match errors.iter().find(is_its) {
                None => self.trying.options.push((name, value)),
                Some(cause) => {
                    let is_kept =
                        self.tell(&format!("The option `{name}`"), &name, cause.message());
                    self.aside.options.extend(is_kept.then_some((name, value)));
                }
            }
        }
        self.trying != before
    }
}

/// Fails if a field that the entry sets has the wrong type. Gives the `require`s that it breaks.
fn broken_rules(machine: &mut Machine, entry: &Rc<Entry>) -> Eval<Vec<String>> {
    let kind = &machine.program[entry.kind()];
    for (name, value) in entry.pins() {
        if let Some(field) = kind.field(*name) {
            machine.admit_to_field(value.clone(), field, None)?;
        }
    }
    let required = kind.rules.iter().filter(|rule| rule.required);
    let broken = required.filter_map(|rule| machine.broken_rule(entry, rule).transpose());
    broken.map(|fault| Ok(fault?.message)).collect()
}

fn left_behind(name: &str) -> Diagnostic {
    let message = format!("`{name}` keeps its value, although it reads a `let` that you edited.");
    let help = format!(
        "Working it out again could roll dice twice, or see what play has changed. To change it, \
         type `{name} = …`."
    );
    Diagnostic::unplaced(*warning("set-aside", message).help(help))
}

fn lost_field(held: &Held, field: &str, kind: &str) -> Diagnostic {
    let message = format!(
        "`{}` has a value for `{field}`, which the kind `{kind}` no longer takes.",
        held.name
    );
    let help = format!(
        "The value stays in the campaign, and counts again if the field comes back. To drop it for \
         good, type `:forget {field}`."
    );
    Diagnostic::unplaced(*warning("set-aside", message).help(help))
}
