//! Tries the user's entries and worlds in the ways that their libraries ask for.
//!
//! The engine knows no game, so a script says how. `_KIND_trials(entry)` gives a record of functions
//! that put the entry to use, each under words that say how. `_KIND_doubts(entry)` gives warnings
//! as texts. `_world_trials()` and `_world_doubts()` do the same inside each of the user's worlds.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::content::is_patch;
use super::{Checker, MOST_FAULTS};
use crate::diagnostic::{Eval, Fault, Severity, Span, Stop, error, warning};
use crate::dice::Chance;
use crate::eval::{Machine, through_call};
use crate::program::{EntryId, Setting, WorldId, lookup_key};
use crate::resolve::Trial;
use crate::syntax::is_name;
use crate::value::{Entry, Value};

/// How much work one trial may do, in the machine's units of fuel: some millions of steps.
const FUEL: u64 = 200;
/// Its first rolls are middling ones.
const SEED: u64 = 0;

/// What is being tried.
struct Subject {
    /// The entry, or nothing for a world.
    args: Vec<Value>,
    name: String,
    span: Span,
}

/// The faults that have been reported, each by its place and message. Many trials meet the same one.
type Seen = FxHashSet<(Option<Span>, String)>;

impl<'p> Checker<'_, 'p> {
    pub(super) fn try_content(&mut self, trials: &[Trial]) {
        let (program, seen) = (self.machine.program, &mut Seen::default());
        for id in self.listed() {
            let def = &program[id];
            if self.is_users(def.span)
                && let Some(entry) = self.offered_entry(id)
            {
                self.merges(&entry, &self.users_settings(&def.settings));
                self.try_entry(&entry, def.span, trials, seen);
            }
        }
        self.in_users_worlds(|checker, id| checker.try_world(id, trials, seen));
    }

    fn users_settings(&self, settings: &'p [Setting]) -> Vec<&'p Setting> {
        settings.iter().filter(|it| self.is_users(self.machine.program[it.value].span)).collect()
    }

    fn offered_entry(&mut self, id: EntryId) -> Option<Rc<Entry>> {
        let Value::Entry(entry) = self.attempt(|machine| machine.listed_entry(id))? else {
            return None;
        };
        self.attempt(|machine| machine.is_offered(&entry))?.then_some(entry)
    }

    /// Tries a world, and each of its patches on the entries that it changes.
    fn try_world(&mut self, id: WorldId, trials: &[Trial], seen: &mut Seen) {
        let program = self.machine.program;
        let world = &program[id];
        let subject = Subject { args: Vec::new(), name: world.name.clone(), span: world.span };
        self.run_trials(&subject, trials.iter().filter(|trial| trial.kind.is_none()), seen);
        let hooks: Vec<_> = trials.iter().filter(|trial| !trial.gives_doubts).copied().collect();
        let patches = world.lines.iter().filter(|line| is_patch(line));
        let mut untold: FxHashSet<Span> = patches.map(|line| line.span).collect();
        for id in self.reached(world, is_patch) {
            if untold.is_empty() {
                break;
            }
            let Some(entry) = self.offered_entry(id) else { continue };
            for patch in entry.origin.patches.iter().map(|&patch| &program[patch]) {
                if !untold.contains(&patch.span) {
                    continue;
                }
                let before = self.errors.len() + self.warnings.len();
                self.merges(&entry, &self.users_settings(&patch.settings));
                let field = |setting: &Setting| program[entry.kind()].field(setting.field);
                if patch.settings.iter().filter_map(field).any(|field| field.ty.is_function()) {
                    self.try_entry(&entry, patch.span, &hooks, seen);
                }
                // One faulty patch fails for entry after entry, and once is enough.
                if self.errors.len() + self.warnings.len() > before {
                    untold.remove(&patch.span);
                }
            }
        }
    }

    fn try_entry(&mut self, entry: &Rc<Entry>, span: Span, trials: &[Trial], seen: &mut Seen) {
        let program = self.machine.program;
        let subject =
            Subject { args: vec![Value::Entry(entry.clone())], name: entry.name.to_string(), span };
        let fits = |trial: &&Trial| trial.kind.is_some_and(|kind| program.is_a(entry.kind(), kind));
        self.run_trials(&subject, trials.iter().filter(fits), seen);
    }

    fn run_trials<'t>(
        &mut self,
        subject: &Subject,
        trials: impl Iterator<Item = &'t Trial>,
        seen: &mut Seen,
    ) {
        for trial in trials {
            let given = self.try_out(subject, "", seen, |machine| {
                let given = machine.call(&Value::Function(trial.code), &subject.args)?;
                checked(machine, trial, given)
            });
            match given {
                Some(Value::Record(uses)) => {
                    for (how, function) in uses.iter() {
                        self.try_out(subject, how, seen, |machine| machine.call(function, &[]));
                    }
                }
                Some(Value::List(doubts)) => {
                    let texts =
                        doubts.items().iter().filter_map(|doubt| self.machine.to_text(doubt).ok());
                    let doubts: Vec<_> = texts.map(|text| *doubt(&text).at(subject.span)).collect();
                    let in_world = self.machine.world_name().filter(|_| !subject.args.is_empty());
                    self.warnings.extend(doubts.into_iter().map(|fault| Fault {
                        label: in_world.map(|world| format!("in the world \"{world}\"")),
                        ..fault
                    }));
                }
                _ => {}
            }
        }
    }

    /// Runs one trial, and reports how it failed. Only what can never work is an error, since the
    /// code may be meant for someone less plain than the trial has to offer.
    fn try_out(
        &mut self,
        subject: &Subject,
        how: &str,
        seen: &mut Seen,
        work: impl FnOnce(&mut Machine) -> Eval<Value>,
    ) -> Option<Value> {
        if self.is_done() || self.warnings.len() > MOST_FAULTS {
            return None;
        }
        // The dice are the same in every check, so that its verdict is too.
        let run = |machine: &mut Machine| machine.with_chance(Chance::seeded(SEED), work).0;
        let mut fault = match self.machine.with_fuel(FUEL, run) {
            (Ok(value), _) => return Some(value),
            (Err(Stop::Fault(fault)), _) => fault,
            (Err(Stop::Signal), 0) => {
                error("endless-trial", "This does not seem to come to an end.")
                    .help("Look for a loop that never stops.")
            }
            (Err(Stop::Signal), _) => return None,
        };
        if fault.is_interrupt() {
            self.errors.push(*fault);
            return None;
        }
        let own_place = fault.span.filter(|&span| self.is_users(span));
        let is_refusal = fault.code == "failed" && own_place.is_some();
        if is_refusal || !seen.insert((own_place.or(Some(subject.span)), fault.message.clone())) {
            return None;
        }
        if !self.can_never_work(&fault) {
            fault.severity = Severity::Warning;
        }
        let how = format!("\"{}\" {how}", subject.name);
        fault.message = format!("{} This came of trying {}.", fault.message, how.trim_end());
        let stop = if own_place.is_some() {
            Stop::Fault(fault)
        } else {
            through_call(Stop::Fault(fault), subject.span)
        };
        if let Stop::Fault(fault) = stop {
            if fault.is_error() { &mut self.errors } else { &mut self.warnings }.push(*fault);
        }
        None
    }

    /// Whether a fault is a wrong count of parameters, or a name that is written out and that nothing has.
    fn can_never_work(&self, fault: &Fault) -> bool {
        let program = self.machine.program;
        let Some(span) = fault.span.filter(|&span| self.is_users(span)) else { return false };
        let word = program.sources.text(span);
        let is_called = |name| program[name] == *word;
        match fault.code {
            "too-many-arguments" | "missing-argument" | "unknown-argument" => true,
            "unknown-entry" => word.starts_with(['"', '\'']),
            "unknown-field" => {
                is_name(word)
                    && !program
                        .kinds
                        .iter()
                        .flat_map(|kind| &kind.fields)
                        .any(|field| is_called(field.name))
                    && !program.shapes.iter().flat_map(|shape| &**shape).any(|&key| is_called(key))
                    && !program
                        .catalog
                        .entries
                        .values()
                        .any(|names| names.contains_key(&lookup_key(word)))
            }
            _ => false,
        }
    }
}

/// What a function of trials or doubts gave, refused unless it has the right type.
fn checked(machine: &Machine, trial: &Trial, given: Value) -> Eval<Value> {
    let wanted = match (&given, trial.gives_doubts) {
        (Value::List(_), true) | (Value::Record(_), false) => return Ok(given),
        (_, true) => "a list of texts",
        (_, false) => "a record of functions",
    };
    let code = &machine.program[trial.code];
    let message =
        format!("`{}` must give {wanted}, but gave {}.", code.name, machine.describe(&given));
    Err(error("wrong-type", message)
        .at(code.span)
        .help("Give an empty one where there is nothing to say.")
        .into())
}

/// A warning from a text, whose second line, if it has one, is the help.
fn doubt(text: &str) -> Box<Fault> {
    let (message, help) = text.split_once('\n').unzip();
    warning("doubt", message.unwrap_or(text)).maybe_help(help.map(String::from))
}
