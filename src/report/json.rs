//! Results as JSON. Every key here is a promise to other programs.

use serde_json::{Map, Value, json};

use super::means::condition_chance;
use super::{Measure, OddsView, Series};
use crate::diagnostic::Diagnostic;
use crate::dice::Rolled;
use crate::display::{Outcomes, inline, is_unsafe, mean_margin, significant, true_mean};
use crate::eval::{Trace, Working};
use crate::number::Number;
use crate::value::{Data, Distribution};

/// A longer range is written as text, such as `"1..5000000000"`.
const LONGEST_RANGE: u64 = 1_000_000;

pub(crate) fn value(data: &Data) -> Value {
    let object = |fields: &[(String, Data)]| {
        Value::Object(fields.iter().map(|(key, field)| (key.clone(), value(field))).collect())
    };
    match data {
        Data::None => Value::Null,
        Data::Bool(truth) => json!(truth),
        Data::Number(Number::Int(whole)) => json!(whole),
        Data::Number(other) => number(other.to_f64()),
        Data::Text(text) | Data::Code(text) | Data::Member(text, _) | Data::Reference(text) => {
            json!(text)
        }
        Data::List(items) => items.iter().map(value).collect(),
        Data::Range(low, high) if low.abs_diff(*high) < LONGEST_RANGE => (*low..=*high).collect(),
        Data::Range(..) => json!(inline(data)),
        Data::Record(fields) => object(fields),
        Data::Entry(entry) => object(&entry.fields),
        Data::Odds(distribution) => odds(distribution),
    }
}

/// A whole number is written without a decimal point, however it was worked out.
fn number(x: f64) -> Value {
    if x.fract() == 0.0 && x.abs() < 1e15 { json!(x as i64) } else { json!(x) }
}

fn rounded(x: f64) -> Value {
    number(significant(x))
}

fn interval((low, high): (f64, f64)) -> Value {
    json!([rounded(low), rounded(high)])
}

pub(crate) fn odds(odds: &Distribution<Data>) -> Value {
    Value::Object(odds_fields(odds, OddsView::default()))
}

fn odds_fields(odds: &Distribution<Data>, view: OddsView) -> Map<String, Value> {
    let exactly = Outcomes::new(&[odds], Measure::Exactly);
    let running = (view.measure != Measure::Exactly).then(|| Outcomes::new(&[odds], view.measure));
    let outcome = |(row, data): (usize, &&Data)| {
        let chance = exactly.chance(0, &(row..row + 1));
        let mut fields = json!({ "value": value(data), "p": rounded(chance.p) });
        if let Some(bounds) = chance.interval() {
            fields["interval"] = interval(bounds);
        }
        if let Some(fraction) = chance.fraction {
            fields["fraction"] = json!(fraction);
        }
        if let Some(running) = &running {
            let key = view.measure.heading().replace(' ', "_");
            fields[key] = rounded(running.chance(0, &(row..row + 1)).p);
        }
        fields
    };
    let mean = true_mean(odds);
    let mut fields = Map::new();
    fields.insert("outcomes".into(), exactly.values.iter().enumerate().map(outcome).collect());
    fields.insert("mean".into(), mean.map_or(Value::Null, number));
    fields.insert("lost".into(), rounded(odds.lost));
    if let Some(trials) = odds.trials {
        fields.insert("trials".into(), json!(trials));
    }
    if let Some((mean, margin)) = mean.zip(mean_margin(odds)) {
        fields.insert("mean_interval".into(), interval((mean - margin, mean + margin)));
    }
    if let Some(chance) = condition_chance(odds).filter(|_| view.mean) {
        fields.insert("chance".into(), rounded(chance.p));
    }
    fields
}

/// One object for one source. Several, or a sweep, give a list in which each has a label.
pub(crate) fn series(all: &[Series], view: OddsView) -> Value {
    let labelled = |(series, label): (&Series, String)| {
        let label = [("label".to_string(), json!(label))];
        Value::Object(label.into_iter().chain(odds_fields(&series.odds, view)).collect())
    };
    match all {
        [only] if only.bindings.is_empty() => Value::Object(odds_fields(&only.odds, view)),
        _ => all.iter().zip(Series::labels(all)).map(labelled).collect(),
    }
}

pub(crate) fn dice(terms: &[Rolled]) -> Value {
    terms.iter().map(term).collect()
}

fn term(rolled: &Rolled) -> Value {
    let dice = rolled.dice.iter().map(|die| {
        json!({
            "value": die.value,
            "face": die.face,
            "dropped": die.dropped,
            "rerolled": die.rerolled,
            "exploded": die.exploded,
            "counted": die.counted,
        })
    });
    json!({ "term": rolled.term, "total": rolled.total, "dice": dice.collect::<Value>() })
}

pub(crate) fn working(trace: &Trace) -> Value {
    steps(&trace.steps)
}

fn steps(all: &[Working]) -> Value {
    let step = |step: &Working| match step {
        Working::Call { call, result, steps: inner } => {
            json!({ "call": call, "result": result, "steps": steps(inner) })
        }
        Working::Formula(formula) => json!({ "formula": formula }),
        Working::Dice(rolled) => term(rolled),
        Working::Row { table, key, row, result } => {
            json!({ "table": table, "key": key, "row": row, "result": result })
        }
    };
    all.iter().map(step).collect()
}

pub(crate) fn diagnostics(all: &[Diagnostic]) -> Value {
    json!({ "diagnostics": super::shown(all).map(Diagnostic::to_json).collect::<Value>() })
}

/// One line. JSON allows some characters that could drive a terminal, so those are escaped too.
pub(crate) fn write(document: &Value) -> String {
    let text = document.to_string();
    if !text.contains(is_unsafe) {
        return text;
    }
    let escaped = |c: char| if is_unsafe(c) { format!("\\u{:04x}", c as u32) } else { c.into() };
    text.chars().map(escaped).collect()
}
