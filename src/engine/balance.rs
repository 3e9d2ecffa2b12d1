//! The balance report: putting every entry of a kind through the kind's measures.

use indexmap::IndexMap;
use serde::Deserialize;

use super::answer::Body;
use super::catalog::{find_kind, look};
use super::measure::{MOST_TRIALS, Measure, Reading, bad_measure, measures_of};
use super::{Answer, Engine, Failure, Script};
use crate::diagnostic::{
    Diagnostic, Eval, Fallible, Fault, Severity, Stop, did_you_mean, error, join_words, nearest,
    warning,
};
use crate::eval::Machine;
use crate::program::{EntryId, KindId, OptionId, Program};
use crate::report::studies::{Appraisal, Column, KindReport, MeasureNote, Row, Study};
use crate::sample::share;
use crate::session::{Named, Purpose};
use crate::value::Value;

/// Which entries to set beside the library's. The default is all homebrew that has measures.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Balance {
    kind: Option<String>,
    trials: Option<u64>,
    #[serde(skip)]
    script: Option<Script>,
}

impl Balance {
    /// Measures only this kind, and lists all of its entries.
    pub fn kind(self, kind: &str) -> Balance {
        Balance { kind: Some(kind.into()), ..self }
    }

    /// Gives each measure that is sampled so many trials, in place of its own number.
    pub fn trials(self, trials: u64) -> Balance {
        Balance { trials: Some(trials), ..self }
    }

    /// Measures what this script declares too. Its statements are not run.
    pub fn script(self, script: Script) -> Balance {
        Balance { script: Some(script), ..self }
    }
}

/// A kind that has measures, with the entries that the world offers.
struct Contest<'a> {
    name: &'a str,
    option: OptionId,
    measures: Vec<Measure>,
    entries: Vec<Entrant>,
}

struct Entrant {
    id: EntryId,
    is_homebrew: bool,
}

/// One measure of one entry, or of the measure's baseline.
struct Piece {
    option: OptionId,
    measure: usize,
    entry: Option<EntryId>,
}

type Taken = Result<Reading, Box<Fault>>;

impl Engine {
    /// Sets homebrew entries beside the library's: what each achieves, what it costs and where it
    /// ranks, by the measures in the option `KIND_measures`.
    pub fn balance(&mut self, request: &Balance) -> Result<Answer, Failure> {
        self.begin();
        if request.trials.is_some_and(|trials| !(2..=MOST_TRIALS).contains(&trials)) {
            let fault =
                error("too-large", "A measure takes from 2 to 100,000 trials of each entry.");
            return Err(fault.help("Try 1000.").into());
        }
        let loaded =
            self.load(request.script.as_ref().unwrap_or(&Script::code("")), Purpose::Browse)?;
        loaded.diagnostics.iter().for_each(|warning| self.host.warn(warning));
        let (names, seed) = (loaded.names(), self.settings().seed);
        for doubt in stray_measures(loaded.program(), &names) {
            self.host.warn(&Diagnostic::new(doubt, &loaded.program().sources));
        }
        let (appraisal, faults) = look(&loaded, |machine| {
            let (contests, mut notes) = choose(machine, &names, request.kind.as_deref())?;
            let mut measures = contests.iter().flat_map(|contest| &contest.measures);
            if request.trials.is_some() && measures.all(|measure| measure.trials.is_none()) {
                notes.push(
                    "Every measure here is exact, so the number of trials changes nothing.".into(),
                );
            }
            let lists_all = request.kind.is_some() || !contests.iter().any(Contest::has_homebrew);
            let mut taken = take_all(machine, &contests, request.trials, seed)?.into_iter();
            let mut faults = Vec::new();
            let kinds = contests
                .iter()
                .map(|it| it.report(machine.program, &mut taken, request.trials, &mut faults));
            Ok((Appraisal { kinds: kinds.collect::<Fallible<_>>()?, lists_all, notes }, faults))
        })?;
        for fault in faults {
            let doubt = Fault { severity: Severity::Warning, ..fault };
            self.host.warn(&Diagnostic::new(doubt, &loaded.program().sources));
        }
        Ok(self.answer(Body::Study(Study::Balance(appraisal))))
    }
}

/// Each kind that has measures, with its name and their option. A library's measures are not for
/// a script's own kind of the same name.
fn measured_kinds<'a>(
    program: &Program,
    names: &'a [Named],
) -> IndexMap<KindId, (&'a str, OptionId)> {
    let is_library = |named: &Named| program.sources.is_library(named.span);
    let mut found = IndexMap::new();
    for option in names {
        let kind = option
            .name
            .strip_suffix("_measures")
            .and_then(|name| names.iter().find(|it| it.name == name));
        if let Some(kind) = kind.filter(|kind| is_library(kind) || !is_library(option))
            && let Some((id, option)) = kind.kind.zip(option.option)
        {
            found.entry(id).or_insert((kind.name.as_str(), option));
        }
    }
    found.sort_by_cached_key(|_, (_, option)| *option);
    found
}

/// Warns of each option that is named as measures are, but for no kind.
fn stray_measures(program: &Program, names: &[Named]) -> Vec<Fault> {
    let kinds = || names.iter().filter(|it| it.kind.is_some()).map(|it| it.name.as_str());
    let stray = |named: &Named| {
        let kind = named.name.strip_suffix("_measures")?;
        let is_own = named.option.is_some() && !program.sources.is_library(named.span);
        (is_own && kinds().all(|other| other != kind)).then(|| {
            *warning(
                "stray-measures",
                format!("There is no kind `{kind}`, so these measures are not used."),
            )
            .at(named.span)
            .help("Name the option after a kind, as in `spell_measures`.")
            .maybe_help(
                nearest(kind, kinds()).map(|near| format!("Did you mean `{near}_measures`?")),
            )
        })
    };
    names.iter().filter_map(stray).collect()
}

fn no_measures(
    subject: &str,
    kind: &str,
    known: impl Iterator<Item = impl AsRef<str>>,
) -> Box<Fault> {
    let known = join_words(known, "and");
    let others = if known.is_empty() { known } else { format!(" These kinds have some: {known}.") };
    error("no-measures", format!("{subject} measures to compare its entries by.")).help(format!(
        "Declare them as in `option {kind}_measures = [{{ name: \"damage\", trial: fn(it) => it.damage }}]`.{others}"
    ))
}

/// The kinds to measure, and remarks on what that leaves out. An entry is measured as the nearest
/// kind in its lineage that has measures.
fn choose<'a>(
    machine: &mut Machine,
    names: &'a [Named],
    word: Option<&str>,
) -> Eval<(Vec<Contest<'a>>, Vec<String>)> {
    let program = machine.program;
    let measured = measured_kinds(program, names);
    let home =
        |kind: KindId| program[kind].lineage.iter().copied().find(|it| measured.contains_key(it));
    let known = || measured.values().map(|(name, _)| *name);
    let wanted = word.map(|word| find_kind(names, word)).transpose()?;
    let wanted = wanted.map(|kind| {
        let name = &program[kind].name;
        home(kind).ok_or_else(|| no_measures(&format!("The kind `{name}` has no"), name, known()))
    });
    let (wanted, mut contests) = (wanted.transpose()?, Vec::new());
    for (&kind, &(name, option)) in
        measured.iter().filter(|(kind, _)| wanted.is_none_or(|it| it == **kind))
    {
        let entrant = |value: &Value| {
            let Value::Entry(entry) = value else { return None };
            let id = entry.origin.listed.filter(|_| home(entry.kind()) == Some(kind))?;
            let patches = entry.origin.patches.iter().map(|&patch| program[patch].span);
            let is_homebrew =
                patches.chain([program[id].span]).any(|it| !program.sources.is_library(it));
            Some(Entrant { id, is_homebrew })
        };
        let entries = machine.entries(kind)?.iter().filter_map(entrant).collect();
        contests.push(Contest { name, option, measures: measures_of(machine, option)?, entries });
    }
    let homebrew = program.entries.iter().filter(|entry| !program.sources.is_library(entry.span));
    let mut unmeasured: Vec<_> = homebrew
        .filter(|it| home(it.kind).is_none())
        .map(|it| program[it.kind].name.as_str())
        .collect();
    unmeasured.sort_unstable();
    unmeasured.dedup();
    if contests.is_empty() {
        return Err(no_measures(
            "No kind that is loaded has",
            unmeasured.first().unwrap_or(&"weapon"),
            known(),
        )
        .into());
    }
    let mut notes = Vec::new();
    if contests.iter().any(Contest::has_homebrew) {
        contests.retain(Contest::has_homebrew);
    } else {
        let how = if machine.setup.style.is_command {
            " Name your file to add yours, as in `toad balance mine.toad`."
        } else {
            ""
        };
        notes.push(format!("No homebrew is among these.{how}"));
    }
    let empty = contests.extract_if(.., |contest| contest.entries.is_empty());
    notes.extend(empty.map(|contest| format!("No {} is on offer.", contest.name)));
    if word.is_none() && !unmeasured.is_empty() {
        let kinds = join_words(unmeasured.iter().map(|kind| format!("`{kind}`")), "or");
        notes.push(format!(
            "There are no measures for {kinds}, so those entries count only where others use them."
        ));
    }
    Ok((contests, notes))
}

/// Takes every measure, by kind and then by measure: first of its baseline, then of each entry.
fn take_all(
    machine: &Machine,
    contests: &[Contest],
    trials: Option<u64>,
    seed: u64,
) -> Eval<Vec<Taken>> {
    let mut pieces = Vec::new();
    for &Contest { option, ref measures, ref entries, .. } in contests {
        for (measure, def) in measures.iter().enumerate() {
            let entries =
                def.baseline.iter().map(|_| None).chain(entries.iter().map(|it| Some(it.id)));
            pieces.extend(entries.map(|entry| Piece { option, measure, entry }));
        }
    }
    share(machine, pieces.len(), |machine, index| {
        let Piece { option, measure, entry } = pieces[index];
        let measure = measures_of(machine, option)?.swap_remove(measure);
        let subject = match entry {
            Some(entry) => machine.listed_entry(entry)?,
            None => measure.baseline.clone().unwrap_or_default(),
        };
        match measure.take(machine, subject, measure.trials.map(|own| trials.unwrap_or(own)), seed)
        {
            Err(Stop::Fault(fault)) if entry.is_some() && !fault.is_interrupt() => Ok(Err(fault)),
            taken => taken.map(Ok).map_err(|stop| stop.at(machine.program[option].span)),
        }
    })
}

impl Contest<'_> {
    fn has_homebrew(&self) -> bool {
        self.entries.iter().any(|entry| entry.is_homebrew)
    }

    /// Reads this kind's share of what [`take_all`] found. It adds to `faults` the first of each
    /// homebrew entry that failed; if every entry fails, the measure is at fault.
    fn report(
        &self,
        program: &Program,
        taken: &mut impl Iterator<Item = Taken>,
        trials: Option<u64>,
        faults: &mut Vec<Fault>,
    ) -> Fallible<KindReport> {
        let row = |it: &Entrant| Row {
            name: program[it.id].name.clone(),
            is_homebrew: it.is_homebrew,
            figures: Vec::new(),
            fault: None,
        };
        let (mut rows, mut columns): (Vec<_>, Vec<Column>) =
            (self.entries.iter().map(row).collect(), Vec::new());
        let here = program[self.option].span;
        for measure in &self.measures {
            let baseline = measure.baseline.as_ref().and_then(|_| taken.next()).transpose()?;
            let readings: Vec<_> = taken.take(rows.len()).collect();
            if let (Some(Err(fault)), true) =
                (readings.first(), readings.iter().all(Result::is_err))
            {
                return Err(fault.clone().at(here));
            }
            let first = columns.len();
            for ((row, entrant), reading) in rows.iter_mut().zip(&self.entries).zip(readings) {
                let reading = reading.unwrap_or_else(|mut fault| {
                    let is_news =
                        row.fault.replace(fault.message.clone()).is_none() && row.is_homebrew;
                    fault.calls.push(program[entrant.id].span);
                    faults.extend(is_news.then_some(*fault));
                    Reading::default()
                });
                for (name, found) in &reading.0 {
                    let column = place(&mut columns, first, measure, name, found.is_chance)
                        .map_err(|it| it.at(here))?;
                    let before = baseline.as_ref().and_then(|baseline| baseline.0.get(name));
                    row.figures.resize(columns.len(), None);
                    row.figures[column] =
                        Some(before.map_or_else(|| found.estimate(), |it| found.above(it)));
                }
            }
            check_costs(measure, &columns[first..]).map_err(|fault| fault.at(here))?;
        }
        rows.iter_mut().for_each(|row| row.figures.resize(columns.len(), None));
        let note = |it: &Measure| MeasureNote {
            name: it.name.clone(),
            about: it.about.clone(),
            leaves_out: it.leaves_out.clone(),
            trials: it.trials.map(|own| trials.unwrap_or(own)),
        };
        let measures = self.measures.iter().map(note).collect();
        Ok(KindReport { kind: self.name.into(), measures, columns, rows }.ranked())
    }
}

fn spoken(figure: &str) -> String {
    figure.replace('_', " ")
}

/// The column of a figure, which is added if it is new. The measure's own begin at `first`.
fn place(
    columns: &mut Vec<Column>,
    first: usize,
    measure: &Measure,
    figure: &str,
    is_chance: bool,
) -> Fallible<usize> {
    let name = spoken(figure);
    match columns.iter().position(|column| column.name == name) {
        Some(at) if at >= first => Ok(at),
        Some(_) => Err(bad_measure(format!("Two measures give a figure called `{figure}`."))
            .help("Give one of them another name.")),
        None => {
            let is_cost = measure.costs.iter().any(|cost| spoken(cost) == name);
            columns.push(Column { name, measure: measure.name.clone(), is_cost, is_chance });
            Ok(columns.len() - 1)
        }
    }
}

fn check_costs(measure: &Measure, columns: &[Column]) -> Fallible<()> {
    let names = || columns.iter().map(|column| column.name.as_str());
    let stray = measure.costs.iter().find(|cost| !names().any(|name| name == spoken(cost)));
    let Some(cost) = stray.filter(|_| !columns.is_empty()) else { return Ok(()) };
    let message = format!(
        "The measure \"{}\" has `{cost}` among its costs, but no trial gives it.",
        measure.name
    );
    Err(bad_measure(message)
        .help(format!("Its figures are {}.", join_words(names(), "and")))
        .maybe_help(did_you_mean(cost, names())))
}
