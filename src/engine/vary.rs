//! What matters: raising each number of a record or an entry in turn, and asking again.

use std::ops::Range;
use std::rc::Rc;

use super::answer::Body;
use super::catalog::{find_kind, look};
use super::question::{Method, series_of};
use super::{Answer, Engine, Failure, Question};
use crate::diagnostic::{Eval, Fallible, Stop, error, join_words, nearest};
use crate::dice::Chance;
use crate::eval::{GlobalState, Input, Machine, Mode, Raised, Setup};
use crate::number::Number;
use crate::program::{CodeId, EntryId, GlobalId, KindId};
use crate::report::studies::{Effect, Sensitivity, Study};
use crate::report::{Figure, no_mean};
use crate::sample::{Estimate, each_trial, figure_of, share};
use crate::session::{Loaded, Named, Purpose};
use crate::value::{Closure, Roll, Value};

const MOST_INPUTS: usize = 1_000;
/// Every trial's result is kept, to be paired with the same trial of each change.
const MOST_TRIALS: u64 = 10_000_000;

/// What holds the numbers.
#[derive(Clone, Copy)]
enum Subject {
    Let(GlobalId),
    Entry(EntryId),
}

/// The script with nothing raised, and how to compare a changed one with it.
enum Base {
    Exact(f64, Method),
    Sampled { seed: u64, trials: Vec<f64> },
}

impl Engine {
    pub(super) fn vary(
        &mut self,
        question: &Question,
        method: Method,
        name: &str,
        by: f64,
    ) -> Result<Answer, Failure> {
        let ([(label, script)], []) = (&question.scripts[..], &question.sweeps[..]) else {
            let fault = error(
                "bad-vary",
                "What matters can be asked of one script at a time, with no sweep.",
            );
            return Err(fault.help("Leave out the others, and ask again for each.").into());
        };
        check_sizes(method, by)?;
        let mut loaded = self.load_case(script, &[], true)?;
        if let Subject::Let(_) = find_subject(&loaded, name)? {
            loaded = self.load(&script.clone().with_global(name), Purpose::Run)?;
        }
        let subject = find_subject(&loaded, name)?;
        let inputs = look(&loaded, |machine| inputs_of(machine, subject, name))?;
        let (base, is_chance) = Base::of(&loaded, label, method, self.settings().seed)?;
        let main = loaded.main_code();
        let changes = share(&loaded.machine(), inputs.len(), |machine, index| {
            let input = &inputs[index].path;
            match with_raised(machine, subject, input, Number::simplest(by), |it| {
                base.change(it, main)
            }) {
                Err(Stop::Fault(fault)) if !fault.is_interrupt() => Ok(Err(fault.message)),
                change => change.map(Ok),
            }
        });
        let changes = changes.map_err(|stop| loaded.diagnose(stop))?;
        let effects = inputs.into_iter().zip(changes).map(|(input, change)| Effect {
            input: if input.name.is_empty() { name.into() } else { input.name },
            from: input.value,
            change,
        });
        let (base, trials) = match &base {
            Base::Exact(figure, _) => (Estimate::exact(*figure), None),
            Base::Sampled { trials, .. } => {
                let all = trials.len() as u64;
                (Estimate::mean(trials, is_chance).unwrap_or_default(), Some((all, screening(all))))
            }
        };
        let (source, name, effects) = (label.clone(), name.into(), effects.collect());
        let study = Sensitivity { source, name, by, is_chance, base, trials, effects };
        Ok(self.answer(Body::Study(Study::Vary(study.ranked()))))
    }
}

fn check_sizes(method: Method, by: f64) -> Fallible<()> {
    if by == 0.0 || !by.is_finite() {
        return Err(error("bad-vary", format!("Raising a number by {by} shows nothing."))
            .help("Give a step such as 1, 10 or -0.5."));
    }
    if matches!(method, Method::Sampled(trials) if trials > MOST_TRIALS) {
        return Err(error("too-large", "What matters is found from at most 10,000,000 trials.")
            .help("Ask for fewer. Both sides roll the same dice, so far fewer are needed."));
    }
    Ok(())
}

/// A top-level `let`, or an entry as `Heal`, `spell Heal` or `spell("Heal")`.
fn find_subject(loaded: &Loaded, word: &str) -> Fallible<Subject> {
    let (program, names) = (loaded.program(), loaded.names());
    let lets = || names.iter().filter(|named| named.what == "let");
    if let Some(Named { global, .. }) = lets().find(|named| named.name == word) {
        return global.map(Subject::Let).ok_or_else(|| {
            error("bad-vary", format!("`{word}` changes as the script runs, so its numbers cannot be raised."))
                .help(format!("Give its first value a name of its own, as in `let start = …` and `let {word} = start`, and vary that."))
        });
    }
    let kinds = (0..program.kinds.len()).map(KindId);
    let mut found: Vec<_> = kinds.filter_map(|kind| program.find_entry(kind, word)).collect();
    found.sort();
    found.dedup();
    if let (Some((kind, name)), true) = (word.split_once([' ', '(']), found.is_empty())
        && let Ok(kind) = find_kind(&names, kind)
    {
        let name = name.trim_matches([' ', '(', ')', '"', '\'']);
        found.push(
            program.find_entry(kind, name).ok_or_else(|| program.no_entry(kind, name, None))?,
        );
    }
    if let [entry] = found[..] {
        return Ok(Subject::Entry(entry));
    }
    if !found.is_empty() {
        let each = found
            .iter()
            .map(|&id| format!("\"{} {}\"", program[program[id].kind].name, program[id].name));
        return Err(error("bad-vary", format!("Several entries are called \"{word}\"."))
            .help(format!("Put its kind in front: {}.", join_words(each, "or"))));
    }
    if names.iter().any(|named| named.name == word && named.option.is_some()) {
        let message = format!("`{word}` is an option, and only a `let` or an entry can be varied.");
        return Err(error("bad-vary", message)
            .help("Ask again with the option set another way.")
            .command_help(format!(
                "To try the option at several values, write `--for \"{word} in 1..3\"`."
            )));
    }
    let entries = program.entries.iter().map(|entry| entry.name.as_str());
    let near = nearest(word, lets().map(|named| named.name.as_str()).chain(entries));
    Err(error(
        "unknown-name",
        format!("The script has no top-level `let` and no entry called `{word}`."),
    )
    .help("Name a record, as in `let hero = { aim: 4 }`, or an entry that the script uses.")
    .maybe_help(near.map(|near| format!("Did you mean `{near}`?"))))
}

fn inputs_of(machine: &mut Machine, subject: Subject, name: &str) -> Eval<Vec<Input>> {
    let value = match subject {
        Subject::Let(global) => machine.global(global)?,
        Subject::Entry(entry) => machine.listed_entry(entry)?,
    };
    if machine.seen.rolls > 0 {
        let fault =
            error("bad-vary", format!("`{name}` is rolled, so it has no fixed numbers to raise."));
        return Err(fault
            .help("Keep the fixed numbers in a record of their own, and vary that.")
            .into());
    }
    let inputs = machine.inputs(&value)?;
    let (message, help) = match inputs.len() {
        1..=MOST_INPUTS => return Ok(inputs),
        0 => (
            format!("`{name}` has no numbers to raise: it is {}.", machine.describe(&value)),
            "Name a record or an entry that holds numbers.",
        ),
        _ => (
            format!("`{name}` has more than 1,000 numbers."),
            "Give a part of it a name of its own, and vary that.",
        ),
    };
    Err(error("bad-vary", message).help(help).into())
}

/// Runs `inner` on a new machine, for which one input of the subject is raised.
fn with_raised<T>(
    machine: &Machine,
    subject: Subject,
    path: &[usize],
    by: Number,
    inner: impl FnOnce(&mut Machine) -> Eval<T>,
) -> Eval<T> {
    let raised =
        if let Subject::Entry(entry) = subject { Some(Raised { entry, path, by }) } else { None };
    let setup = Setup { raised: raised.as_ref(), ..machine.setup };
    let mut machine =
        Machine::new(machine.program, setup, Chance::seeded(0), machine.globals.clone());
    machine.aside(Mode::Quiet, |machine| {
        if let Subject::Let(global) = subject {
            let value = machine.global(global)?;
            let value = machine.raised(&value, path, by)?;
            machine.globals[global.0] = GlobalState::Known { value, rolled: false };
        }
        inner(machine)
    })
}

/// An input that changes none of so many trials is given no more.
fn screening(trials: u64) -> u64 {
    (trials / 10).max(1_000).min(trials)
}

fn no_figure(machine: &Machine, value: &Value) -> Stop {
    let message = format!("The script can give {}, which has no mean.", machine.describe(value));
    error("no-mean", message).help("Ask about one number or one condition.").into()
}

/// Adds the figure of each trial, or NaN for one that `given` discards. Tells if any is a condition.
fn add_trials(
    machine: &mut Machine,
    main: &Roll,
    seed: u64,
    trials: Range<u64>,
    figures: &mut Vec<f64>,
) -> Eval<bool> {
    let mut is_chance = false;
    each_trial(machine, main, seed, trials, |machine, value| {
        is_chance |= value.as_ref().is_some_and(|value| value.as_bool().is_some());
        let figure = |value: Value| figure_of(&value).ok_or_else(|| no_figure(machine, &value));
        figures.push(value.map_or(Ok(f64::NAN), figure)?);
        Ok(())
    })?;
    Ok(is_chance)
}

fn nothing_given() -> Stop {
    error("nothing-given", "No trial got past `given`.")
        .help("Loosen the condition, or run more trials if it is only rare.")
        .into()
}

impl Base {
    /// Also tells whether the script is a condition.
    fn of(
        loaded: &Loaded,
        label: &str,
        method: Method,
        seed: u64,
    ) -> Result<(Base, bool), Failure> {
        let Method::Sampled(count) = method else {
            let odds = series_of(loaded, label, &[], method)?.odds;
            let figure = Figure::of(&odds).ok_or_else(|| no_mean(label, &odds))?;
            return Ok((
                Base::Exact(figure.estimate().0, method),
                matches!(figure, Figure::Chance(_)),
            ));
        };
        look(loaded, |machine| {
            let mut trials = Vec::new();
            let is_chance = add_trials(machine, &loaded.main(), seed, 0..count, &mut trials)?;
            Estimate::mean(&trials, is_chance).ok_or_else(nothing_given)?;
            Ok((Base::Sampled { seed, trials }, is_chance))
        })
    }

    /// How far the script's figure on this machine lies above the base.
    fn change(&self, machine: &mut Machine, main: CodeId) -> Eval<Estimate> {
        let main = Rc::new(Roll::Code(Closure::bare(main)));
        match self {
            Base::Exact(before, method) => {
                let odds = method.solve(machine, &main)?;
                let after = Figure::of(&odds).ok_or_else(|| no_mean("the script", &odds))?;
                Ok(Estimate::exact_difference(after.estimate().0, *before))
            }
            Base::Sampled { seed, trials: before } => {
                let (all, mut after) = (before.len() as u64, Vec::new());
                add_trials(machine, &main, *seed, 0..screening(all), &mut after)?;
                if after.iter().zip(before).all(|(a, b)| a.total_cmp(b).is_eq()) {
                    return Ok(Estimate { value: 0.0, margin: Some(0.0) });
                }
                add_trials(machine, &main, *seed, screening(all)..all, &mut after)?;
                Estimate::difference(&after, before).ok_or_else(nothing_given)
            }
        }
    }
}
