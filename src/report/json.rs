//! Results as data, and as the JSON documents that hold it. Every key here is a promise to other
//! programs.

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::means::{Figure, condition_chance};
use super::parts::field_figures;
use super::{Measure, OddsView, Series};
use crate::diagnostic::Diagnostic;
use crate::dice::Rolled;
use crate::display::{Outcomes, inline, is_unsafe, mean_margin, significant, true_mean};
use crate::eval::{Trace, Working};
use crate::number::Number;
use crate::value::{Data, Decision, Distribution};

/// A longer range is written as text, such as `"1..5000000000"`.
const LONGEST_RANGE: u64 = 1_000_000;

/// The odds of one script, in one case. Chances go from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Odds {
    /// The script and its case, if the question had several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// From the lowest to the highest.
    pub outcomes: Vec<Outcome>,
    /// The mean, if every outcome is a number.
    #[serde(serialize_with = "optional_figure")]
    pub mean: Option<f64>,
    /// The chance that was not followed up, as in the tail of an exploding die.
    #[serde(serialize_with = "figure")]
    pub lost: f64,
    /// How many trials counted, if the odds were sampled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trials: Option<u64>,
    /// The 95% interval of a sampled mean.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "interval")]
    pub mean_interval: Option<[f64; 2]>,
    /// The chance of a condition, if the question asked for one figure.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "optional_figure")]
    pub chance: Option<f64>,
    /// The mean or the chance of each field of a record, if the question asked for one figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub means: Option<serde_json::Map<String, Value>>,
    /// Each situation that comes up under best play, if the question asked for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plays: Option<Vec<Play>>,
}

/// What best play does in one situation.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Play {
    /// The line of the `choose`.
    pub line: usize,
    /// The names whose values tell this situation from the others at that `choose`.
    pub situation: serde_json::Map<String, Value>,
    /// The option to take.
    pub choice: Value,
    /// The best of the other options, if there is one.
    pub next_best: Option<Value>,
    /// How much better the mean or the chance is than with the next best.
    #[serde(serialize_with = "optional_figure")]
    pub gain: Option<f64>,
    /// How often the situation comes up in one game, on average.
    #[serde(serialize_with = "figure")]
    pub times: f64,
}

/// One value that a script can give, with its chance.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The value, as JSON shows it.
    pub value: Value,
    /// The chance of exactly this value.
    #[serde(serialize_with = "figure")]
    pub p: f64,
    /// The 95% interval of a sampled chance.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "interval")]
    pub interval: Option<[f64; 2]>,
    /// Such as `1/4`, if the question asked for fractions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fraction: Option<String>,
    /// The chance of this value or a higher one, if the question asked for that.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "optional_figure")]
    pub at_least: Option<f64>,
    /// The chance of this value or a lower one, if the question asked for that.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "optional_figure")]
    pub at_most: Option<f64>,
}

/// The document of a script that has run.
#[derive(Serialize)]
pub(crate) struct Played<'a> {
    pub value: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dice: Option<&'a [Rolled]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub working: Option<Vec<Step<'a>>>,
}

/// One step of the working.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Step<'a> {
    Call { call: &'a str, result: Option<&'a str>, steps: Vec<Step<'a>> },
    Formula { formula: &'a str },
    Dice(&'a Rolled),
    Row { table: &'a str, key: Option<&'a str>, row: &'a str, result: &'a str },
}

/// The document of a failure or a check. Other documents hold it too.
#[derive(Serialize)]
pub(crate) struct Diagnostics<'a> {
    diagnostics: Vec<&'a Diagnostic>,
}

pub(crate) fn value(data: &Data) -> Value {
    let object = |fields: &[(String, Data)]| {
        Value::Object(fields.iter().map(|(key, field)| (key.clone(), value(field))).collect())
    };
    match data {
        Data::None => Value::Null,
        Data::Bool(truth) => (*truth).into(),
        Data::Number(Number::Int(whole)) => (*whole).into(),
        Data::Number(other) => number(other.to_f64()),
        Data::Text(text) | Data::Code(text) | Data::Member(text, _) | Data::Reference(text) => {
            text.as_str().into()
        }
        Data::List(items) => items.iter().map(value).collect(),
        Data::Range(low, high) if low.abs_diff(*high) < LONGEST_RANGE => (*low..=*high).collect(),
        Data::Range(..) => inline(data).into(),
        Data::Record(fields) => object(fields),
        Data::Entry(entry) => object(&entry.fields),
        Data::Odds(distribution) => serde_json::to_value(odds(distribution)).unwrap_or_default(),
    }
}

/// A whole number is written without a decimal point, however it was worked out.
pub(crate) fn number(x: f64) -> Value {
    if x.fract() == 0.0 && x.abs() < 1e15 { (x as i64).into() } else { x.into() }
}

pub(super) fn rounded(x: f64) -> Value {
    number(significant(x))
}

fn figure<S: Serializer>(x: &f64, out: S) -> Result<S::Ok, S::Error> {
    number(*x).serialize(out)
}

fn optional_figure<S: Serializer>(x: &Option<f64>, out: S) -> Result<S::Ok, S::Error> {
    x.map(number).serialize(out)
}

fn interval<S: Serializer>(ends: &Option<[f64; 2]>, out: S) -> Result<S::Ok, S::Error> {
    ends.map(|ends| ends.map(number)).serialize(out)
}

pub(crate) fn odds(odds: &Distribution<Data>) -> Odds {
    odds_in_view(odds, OddsView::default())
}

fn odds_in_view(odds: &Distribution<Data>, view: OddsView) -> Odds {
    let exactly = Outcomes::new(&[odds], Measure::Exactly);
    let running = |measure| (view.measure == measure).then(|| Outcomes::new(&[odds], measure));
    let (at_least, at_most) = (running(Measure::AtLeast), running(Measure::AtMost));
    let outcome = |(row, data): (usize, &&Data)| {
        let rows = row..row + 1;
        let chance = exactly.chance(0, &rows);
        Outcome {
            value: value(data),
            p: significant(chance.p),
            interval: chance.interval().map(|(low, high)| [low, high].map(significant)),
            fraction: chance.fraction,
            at_least: at_least.as_ref().map(|running| significant(running.chance(0, &rows).p)),
            at_most: at_most.as_ref().map(|running| significant(running.chance(0, &rows).p)),
        }
    };
    let mean = true_mean(odds);
    let around = |(mean, margin): (f64, f64)| [mean - margin, mean + margin].map(significant);
    Odds {
        label: None,
        outcomes: exactly.values.iter().enumerate().map(outcome).collect(),
        mean,
        lost: significant(odds.lost),
        trials: odds.trials,
        mean_interval: mean.zip(mean_margin(odds)).map(around),
        chance: condition_chance(odds).filter(|_| view.mean).map(|chance| significant(chance.p)),
        means: view.mean.then(|| field_figures(odds)).flatten().map(|fields| {
            let mean = |figure: Option<Figure>| figure.map(|it| rounded(it.estimate().0)).into();
            fields.into_iter().map(|(name, figure)| (name, mean(figure))).collect()
        }),
        plays: odds.decisions.as_ref().map(|all| all.iter().flat_map(plays).collect()),
    }
}

fn plays(decision: &Decision<Data>) -> impl Iterator<Item = Play> {
    decision.plays.iter().map(|play| Play {
        line: decision.line,
        situation: decision.names.iter().cloned().zip(play.situation.iter().map(value)).collect(),
        choice: value(&play.choice),
        next_best: play.next_best.as_ref().map(|(option, _)| value(option)),
        gain: play.next_best.as_ref().map(|(_, gain)| significant(*gain)),
        times: significant(play.times),
    })
}

/// Several sources, or a sweep, give each case a label.
pub(crate) fn series(all: &[Series], view: OddsView) -> Vec<Odds> {
    let is_alone = matches!(all, [only] if only.bindings.is_empty());
    let labelled = |(series, label): (&Series, String)| Odds {
        label: (!is_alone).then_some(label),
        ..odds_in_view(&series.odds, view)
    };
    all.iter().zip(Series::labels(all)).map(labelled).collect()
}

pub(crate) fn working(trace: &Trace) -> Vec<Step<'_>> {
    steps(&trace.steps)
}

fn steps(all: &[Working]) -> Vec<Step<'_>> {
    let each = all.iter().map(|step| match step {
        Working::Call { call, result, steps: inner } => {
            Step::Call { call, result: result.as_deref(), steps: steps(inner) }
        }
        Working::Formula(formula) => Step::Formula { formula },
        Working::Dice(rolled) => Step::Dice(rolled),
        Working::Row { table, key, row, result } => {
            Step::Row { table, key: key.as_deref(), row, result }
        }
    });
    each.collect()
}

pub(crate) fn diagnostics(all: &[Diagnostic]) -> Diagnostics<'_> {
    Diagnostics { diagnostics: super::shown(all).collect() }
}

/// One line. JSON allows some characters that could drive a terminal, so those are escaped too.
pub(crate) fn write(document: &impl Serialize) -> String {
    // Only a map whose keys are not texts can fail, and no document has one.
    let text = serde_json::to_string(document).unwrap_or_default();
    if !text.contains(is_unsafe) {
        return text;
    }
    let escaped = |c: char| if is_unsafe(c) { format!("\\u{:04x}", c as u32) } else { c.into() };
    text.chars().map(escaped).collect()
}
