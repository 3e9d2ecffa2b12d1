//! The measures that a kind declares for the balance report, and running one on an entry.
//!
//! They are the value of the option `KIND_measures`, so a world can replace them.

use indexmap::IndexMap;

use crate::diagnostic::{Eval, Fallible, Fault, Stop, did_you_mean, error, join_words};
use crate::eval::Machine;
use crate::odds;
use crate::program::OptionId;
use crate::sample::{Estimate, each_trial, figure_of};
use crate::value::{Record, Roll, Value};

/// Every trial's figures are kept, to be paired with those of the baseline.
pub(super) const MOST_TRIALS: u64 = 100_000;
/// The trials for an entry whose odds turn out to be too large to work out.
const TRIALS_IF_TOO_LARGE: u64 = 2_000;
const MOST_FIGURES: usize = 20;
const FIELDS: [&str; 7] = ["name", "trial", "about", "leaves_out", "costs", "trials", "baseline"];

pub(super) struct Measure {
    pub name: String,
    pub about: String,
    pub leaves_out: String,
    /// The names of the figures that are paid, not achieved.
    pub costs: Vec<String>,
    /// The size of the sample, unless it is to be exact.
    pub trials: Option<u64>,
    /// What to try in the entry's place. The figures are then the differences from it.
    pub baseline: Option<Value>,
    trial: Value,
}

/// What one measure found for one entry, by the name of each figure.
#[derive(Default)]
pub(super) struct Reading(pub IndexMap<String, Reckoning>);

#[derive(Default)]
pub(super) struct Reckoning {
    pub is_chance: bool,
    mean: f64,
    /// The figure in each trial, if it was sampled. It is NaN where `given` discarded the trial.
    trials: Vec<f64>,
}

impl Reckoning {
    pub fn estimate(&self) -> Estimate {
        Estimate::mean(&self.trials, self.is_chance).unwrap_or(Estimate::exact(self.mean))
    }

    pub fn above(&self, baseline: &Reckoning) -> Estimate {
        Estimate::difference(&self.trials, &baseline.trials).unwrap_or_else(|| {
            let (after, before) = (self.estimate(), baseline.estimate());
            Estimate {
                margin: after.margin.or(before.margin),
                ..Estimate::exact_difference(after.value, before.value)
            }
        })
    }
}

pub(super) fn bad_measure(message: String) -> Box<Fault> {
    error("bad-measure", message)
        .help("Write a list of records such as `{ name: \"damage\", trial: fn(it) => it.damage }`.")
}

/// The measures that an option holds in the world in force.
pub(super) fn measures_of(machine: &mut Machine, option: OptionId) -> Eval<Vec<Measure>> {
    let (value, def) = (machine.option(option)?, &machine.program[option]);
    let misfit = |what: &Value| {
        bad_measure(format!(
            "`{}` must be a list of measures, but has {}.",
            def.name,
            machine.describe(what)
        ))
    };
    let read = |item: &Value| match item {
        Value::Record(record) => Measure::read(machine, record),
        _ => Err(misfit(item)),
    };
    let measures = match &value {
        Value::List(list) => list.items().iter().map(read).collect(),
        one => read(one).map(|measure| vec![measure]),
    };
    Ok(measures.map_err(|fault| fault.at(def.span))?)
}

impl Measure {
    fn read(machine: &Machine, record: &Record) -> Fallible<Measure> {
        if let Some(key) = record.keys().find(|key| !FIELDS.contains(&&***key)) {
            let fields = join_words(FIELDS.map(|field| format!("`{field}`")), "and");
            return Err(error("bad-measure", format!("A measure has no field `{}`.", &**key))
                .help(format!("It has {fields}."))
                .maybe_help(did_you_mean(key, FIELDS)));
        }
        let get = |key: &str| record.get(&key.into()).filter(|value| !value.is_none());
        let misfit = |key: &str, wanted: &str| {
            let found = machine.describe(get(key).unwrap_or(&Value::None));
            bad_measure(format!("A measure needs {wanted} for its `{key}`, not {found}."))
        };
        let as_text = |value: &Value| {
            if let Value::Text(text) = value { Some(text.to_string()) } else { None }
        };
        let words = |key: &str| {
            let text = get(key)
                .map_or(Some(String::new()), as_text)
                .ok_or_else(|| misfit(key, "a text"))?;
            Fallible::Ok(
                text.split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ")
                    .trim_end_matches('.')
                    .to_string(),
            )
        };
        let costs = |list: &Value| list.as_items()?.iter().map(|item| as_text(&item)).collect();
        let count = |value: &Value| {
            u64::try_from(value.as_int()?).ok().filter(|it| (2..=MOST_TRIALS).contains(it))
        };
        let trials = get("trials").map(|it| {
            count(it).ok_or_else(|| misfit("trials", "a whole number from 2 to 100,000"))
        });
        Ok(Measure {
            name: get("name").and_then(as_text).ok_or_else(|| misfit("name", "a text"))?,
            about: words("about")?,
            leaves_out: words("leaves_out")?,
            costs: get("costs")
                .map_or(Some(Vec::new()), costs)
                .ok_or_else(|| misfit("costs", "a list of texts"))?,
            trials: trials.transpose()?,
            baseline: record.get(&"baseline".into()).cloned(),
            trial: get("trial")
                .filter(|it| it.is_callable())
                .cloned()
                .ok_or_else(|| misfit("trial", "a function"))?,
        })
    }

    /// Tries one entry, exactly or so many times. Trial 7 starts from the same dice for every entry.
    pub fn take(
        &self,
        machine: &mut Machine,
        entry: Value,
        trials: Option<u64>,
        seed: u64,
    ) -> Eval<Reading> {
        let (roll, mut reading) = (Roll::call(self.trial.clone(), entry), Reading::default());
        let trials = match trials.map_or_else(|| Err(odds::exact(machine, &roll, false)), Ok) {
            Ok(trials) => trials,
            Err(Err(Stop::Fault(fault))) if fault.code == "odds-too-large" => TRIALS_IF_TOO_LARGE,
            Err(odds) => {
                for outcome in odds?.outcomes {
                    self.note(machine, &outcome.value, &mut reading, |sum, figure| {
                        sum.mean += outcome.p * figure
                    })?;
                }
                return Ok(reading);
            }
        };
        // A trial that leaves out a figure counts as 0 for it.
        let mut blanks = Vec::new();
        each_trial(machine, &roll, seed, 0..trials, |machine, value| {
            blanks.push(if value.is_some() { 0.0 } else { f64::NAN });
            self.note(machine, &value.unwrap_or_default(), &mut reading, |sum, figure| {
                sum.trials.extend(&blanks[sum.trials.len()..blanks.len() - 1]);
                sum.trials.push(figure);
            })
        })?;
        reading.0.values_mut().for_each(|sum| sum.trials.extend(&blanks[sum.trials.len()..]));
        Ok(reading)
    }

    /// Hands each figure in a trial's result to `add`.
    fn note(
        &self,
        machine: &Machine,
        result: &Value,
        reading: &mut Reading,
        mut add: impl FnMut(&mut Reckoning, f64),
    ) -> Eval<()> {
        let figures: Vec<(&str, &Value)> = match result {
            Value::Record(record) => record.iter().map(|(key, value)| (&**key, value)).collect(),
            single => vec![(&self.name, single)],
        };
        for (name, value) in figures.into_iter().filter(|(_, value)| !value.is_none()) {
            let figure = figure_of(value).ok_or_else(|| {
                let message = format!(
                    "The measure \"{}\" gave {} for `{name}`.",
                    self.name,
                    machine.describe(value)
                );
                error("bad-measure", message)
                    .help("A trial gives a number, a condition, or a record of those.")
            })?;
            let at = reading
                .0
                .get_index_of(name)
                .unwrap_or_else(|| reading.0.insert_full(name.into(), Reckoning::default()).0);
            if at >= MOST_FIGURES {
                let message = format!(
                    "The measure \"{}\" gives more than {MOST_FIGURES} figures.",
                    self.name
                );
                return Err(error("bad-measure", message)
                    .help("Keep those that you would compare entries by.")
                    .into());
            }
            reading.0[at].is_chance = value.as_bool().is_some();
            add(&mut reading.0[at], figure);
        }
        Ok(())
    }
}
