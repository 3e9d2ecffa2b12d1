//! Answers cut down to what a page can show without freezing.

use serde::Serialize;
use serde_json::Value as Json;
use toadscript::{Answer, Odds, Outcome, Rolled};

use crate::problems::Problem;
use crate::question::Refused;

const MOST_CHARACTERS: usize = 100_000;
const MOST_TERMS: usize = 40;
const MOST_DICE: usize = 60;
const MOST_ROWS: usize = 300;
/// More numbers than fit are put into about this many ranges.
const RANGES: usize = 60;
/// A smaller chance rounds to 0.00%.
const SLIGHT: f64 = 0.00005;

pub fn clipped(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(MOST_CHARACTERS) {
        text.replace_range(end.., "\n… (the rest is not shown)");
    }
    text
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Roll {
    value: String,
    terms: Vec<Term>,
    more_terms: usize,
    /// Whether the value is itself odds, and if so whether they are exact.
    exact_odds: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Term {
    rolled: Rolled,
    more_dice: usize,
}

impl Roll {
    pub fn of(answer: &Answer) -> Roll {
        let term = |rolled: &Rolled| {
            let (mut rolled, more_dice) =
                (rolled.clone(), rolled.dice.len().saturating_sub(MOST_DICE));
            rolled.dice.truncate(MOST_DICE);
            Term { rolled, more_dice }
        };
        Roll {
            value: clipped(answer.value_text()),
            terms: answer.dice().iter().take(MOST_TERMS).map(term).collect(),
            more_terms: answer.dice().len().saturating_sub(MOST_TERMS),
            exact_odds: answer.odds().first().map(|odds| odds.trials.is_none()),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    /// One SVG file as wide as was asked for, and one at full width.
    chart: Option<[String; 2]>,
    tables: Vec<Table>,
    /// The answer in the command's words, if no table tells it, or else the choices of best play.
    text: Option<String>,
    /// The most different outcomes that one of the rolls has.
    variety: usize,
    refused: Refused,
    warnings: Vec<Problem>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Table {
    label: Option<String>,
    mean: Option<f64>,
    mean_interval: Option<[f64; 2]>,
    rows: Vec<Row>,
}

/// One outcome, or those from one to another.
#[derive(Serialize)]
struct Row {
    from: Json,
    to: Json,
    p: f64,
    interval: Option<[f64; 2]>,
}

impl Shown {
    /// `as_tables` is for plain odds, as opposed to means, rankings and reports.
    pub fn of(answer: &Answer, pixels: u32, as_tables: bool) -> Shown {
        let odds = answer.odds();
        let tables = odds.iter().map(Table::of).collect::<Option<Vec<_>>>().filter(|_| as_tables);
        Shown {
            chart: answer.svg_within(pixels).ok().zip(answer.svg().ok()).map(Into::into),
            text: if tables.is_none() { Some(answer.text()) } else { answer.plays_text() }
                .map(clipped),
            tables: tables.unwrap_or_default(),
            variety: odds.iter().map(|odds| odds.outcomes.len()).max().unwrap_or(0),
            refused: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn noting(self, refused: Refused, warnings: Vec<Problem>) -> Shown {
        Shown { refused, warnings, ..self }
    }
}

impl Table {
    /// Lists, records and long runs of texts have none: the engine sums those up better.
    fn of(odds: &Odds) -> Option<Table> {
        let all = |test: fn(&Json) -> bool| odds.outcomes.iter().all(|it| test(&it.value));
        let groups = match odds.outcomes.len() {
            ..=MOST_ROWS if all(|value| !value.is_array() && !value.is_object()) => {
                odds.outcomes.chunks(1).collect()
            }
            _ if all(Json::is_number) => ranges(&odds.outcomes),
            _ => return None,
        };
        let row = |group: &[Outcome]| {
            let (first, last) = (group.first()?, group.last()?);
            Some(Row {
                from: first.value.clone(),
                to: last.value.clone(),
                p: group.iter().map(|it| it.p).sum(),
                interval: first.interval.filter(|_| group.len() == 1),
            })
        };
        let Odds { mean, mean_interval, .. } = *odds;
        let rows = groups.into_iter().filter_map(row).collect();
        Some(Table { label: odds.label.clone(), mean, mean_interval, rows })
    }
}

/// Runs of numbers, with one for each slight tail.
fn ranges(outcomes: &[Outcome]) -> Vec<&[Outcome]> {
    fn tail<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> usize {
        let mut sum = 0.0;
        let is_slight = |it: &&Outcome| {
            sum += it.p;
            sum < SLIGHT
        };
        outcomes.take_while(is_slight).count()
    }
    let (low, rest) = outcomes.split_at(tail(outcomes.iter()));
    let (middle, high) = rest.split_at(rest.len() - tail(rest.iter().rev()));
    let middle = middle.chunks(middle.len().div_ceil(RANGES).max(1));
    [low].into_iter().chain(middle).chain([high]).collect()
}
