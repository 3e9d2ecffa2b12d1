//! The answers of `toad odds` and `toad sim`, as text and as CSV.

use serde::{Deserialize, Serialize};

use super::Measure;
use super::csv::{push_row, text_cell, value_cell};
use super::means::{Figure, Grid};
use super::parts::{by_field, field_figures};
use crate::diagnostic::{Fallible, Fault, error, warning};
use crate::display::{
    Chance, Outcomes, Style, bold, chart, clip, inline, label, note, one_line, parts, sample_note,
    side_by_side, significant, with_plays,
};
use crate::value::{Data, Distribution};

/// The odds of one source, at one step of a sweep.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Series {
    /// The code as typed, or the file's name.
    pub source: String,
    /// The names and values from `--for`, in the order of the flags.
    pub bindings: Vec<(String, Data)>,
    pub odds: Distribution<Data>,
}

/// What is asked about each series.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OddsView {
    pub measure: Measure,
    /// One figure for each: its mean, or its chance if it is a condition.
    pub mean: bool,
}

impl Series {
    /// The source of every series, if they have the same.
    pub fn shared_source(all: &[Series]) -> Option<&str> {
        let (first, rest) = all.split_first()?;
        rest.iter().all(|series| series.source == first.source).then_some(&first.source)
    }

    /// What tells each series from the others, such as `n = 3`.
    pub fn labels(all: &[Series]) -> Vec<String> {
        let is_shared = Series::shared_source(all).is_some();
        all.iter().map(|series| series.label(!is_shared || series.bindings.is_empty(), 0)).collect()
    }

    /// The source if it is wanted, then the bindings after the first `skip`.
    pub fn label(&self, with_source: bool, skip: usize) -> String {
        let bindings = self.bindings.iter().skip(skip);
        let bindings = bindings.map(|(name, value)| format!("{name} = {}", label(value)));
        let parts = with_source.then(|| self.source.clone()).into_iter().chain(bindings);
        parts.collect::<Vec<_>>().join(", ")
    }
}

/// Refuses to show the mean of outcomes that have none. A record needs one field that has.
pub(crate) fn check_view(all: &[Series], view: OddsView) -> Fallible<()> {
    let has_mean = |series: &&Series| {
        let fields = || field_figures(&series.odds).unwrap_or_default();
        Figure::of(&series.odds).is_some() || fields().iter().any(|field| field.1.is_some())
    };
    let Some(series) = all.iter().find(|series| view.mean && !has_mean(series)) else {
        return Ok(());
    };
    let help = "needs a number, a condition, or a record of those. Compare the result";
    Err(no_mean(&series.source, &series.odds)
        .help(format!("A mean {help}."))
        .command_help(format!("`--mean` {help}, or leave out `--mean`.")))
}

/// The fault of a script whose outcomes are neither all numbers nor all conditions.
pub(crate) fn no_mean(source: &str, odds: &Distribution<Data>) -> Box<Fault> {
    let mut values = odds.outcomes.iter().map(|outcome| &outcome.value);
    let odd = values.find(|value| !matches!(value, Data::Number(_)));
    let shown = clip(&odd.map_or("nothing".into(), inline), 60);
    let help = match odd {
        Some(Data::Record(fields)) if !fields.is_empty() => {
            format!("Ask about one of its fields, as by adding `.{}`.", fields[0].0)
        }
        _ => "Ask about a number or a condition.".into(),
    };
    let message = format!("`{}` has no mean, because it can give {shown}.", clip(source, 60));
    error("no-mean", message).help(help)
}

/// Warns that "at least" or "at most" goes by the alphabet, if it does.
pub(crate) fn alphabetical_order(all: &[Series], view: OddsView) -> Option<Box<Fault>> {
    fn has_texts(odds: &Distribution<Data>) -> bool {
        let texts = odds.outcomes.iter().filter(|it| matches!(it.value, Data::Text(_)));
        texts.count() > 1 || parts(odds).iter().flatten().any(|part| has_texts(&part.odds()))
    }
    let is_running = view.measure != Measure::Exactly && !view.mean;
    (is_running && all.iter().any(|series| has_texts(&series.odds))).then(|| {
        let message = format!(
            "The outcomes are plain texts, so \"{}\" goes by their alphabetical order.",
            view.measure.heading()
        );
        warning("alphabetical-order", message).help(
            "For an order of your own, use a scale in place of the texts, such as \
             `scale Result { Miss, Hit, Critical }`.",
        )
    })
}

pub(crate) fn odds_text(all: &[Series], view: OddsView, style: Style) -> String {
    let compare = |all: &[Series]| {
        let labels = Series::labels(all).into_iter().map(|label| one_line(&label));
        let labelled: Vec<_> = labels.zip(all.iter().map(|series| &series.odds)).collect();
        side_by_side(&labelled, view.measure, style)
    };
    let field = |(name, all): &(String, Vec<Series>)| {
        format!("{}\n{}", bold(&one_line(name), style), compare(all))
    };
    let body = match all {
        [only] if only.bindings.is_empty() => {
            let odds = if view.mean {
                Grid::new(all).text(style)
            } else {
                chart(&only.odds, view.measure, style)
            };
            return with_plays(odds, &only.odds, style);
        }
        _ if view.mean => Grid::new(all).text(style),
        _ => {
            let tables = match by_field(all) {
                Some(fields) => fields.iter().map(field).collect::<Vec<_>>().join("\n\n"),
                None => compare(all),
            };
            let sampled = sample_note(all.iter().map(|series| &series.odds));
            sampled.iter().fold(tables, |tables, it| format!("{tables}\n{}", note(it, style)))
        }
    };
    match Series::shared_source(all).filter(|_| all.iter().any(|one| !one.bindings.is_empty())) {
        Some(source) => format!("{}\n{body}", bold(&clip(source, style.room()), style)),
        None => body,
    }
}

/// Every outcome, with chances from 0 to 1 and a column for each series.
pub(crate) fn odds_csv(all: &[Series], view: OddsView) -> String {
    if view.mean {
        return Grid::new(all).csv();
    }
    let odds: Vec<_> = all.iter().map(|series| &series.odds).collect();
    let outcomes = Outcomes::new(&odds, view.measure);
    let is_alone = matches!(all, [only] if only.bindings.is_empty());
    let mut header = vec!["value".to_string()];
    for (series, label) in Series::labels(all).into_iter().enumerate() {
        for (part, _) in chance_cells(&outcomes.chance(series, &(0..0))) {
            header.push(match part {
                "p" if is_alone && view.measure != Measure::Exactly => {
                    view.measure.heading().replace(' ', "_")
                }
                _ if is_alone => part.into(),
                "p" => text_cell(&label),
                _ => text_cell(&format!("{label} ({part})")),
            });
        }
    }
    let mut out = String::new();
    push_row(&mut out, header);
    for (row, value) in outcomes.values.iter().enumerate() {
        let chances = (0..all.len()).map(|series| outcomes.chance(series, &(row..row + 1)));
        let cells = chances.flat_map(|chance| chance_cells(&chance)).map(|(_, cell)| cell);
        push_row(&mut out, std::iter::once(value_cell(value)).chain(cells));
    }
    out
}

/// A number for a spreadsheet: with an exponent only where it would otherwise be very long.
pub(super) fn number_cell(x: f64) -> String {
    let x = significant(x);
    if x != 0.0 && x.abs() < 1e-7 { format!("{x:e}") } else { x.to_string() }
}

fn chance_cells(chance: &Chance) -> Vec<(&'static str, String)> {
    let mut cells = vec![("p", number_cell(chance.p))];
    cells.extend(chance.fraction.clone().map(|fraction| ("fraction", fraction)));
    if let Some((low, high)) = chance.interval() {
        cells.extend([("low", number_cell(low)), ("high", number_cell(high))]);
    }
    cells
}
