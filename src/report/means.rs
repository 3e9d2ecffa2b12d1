//! `--mean`: one figure for each series, in a grid.

use indexmap::{IndexMap, IndexSet};

use super::Series;
use super::csv::{push_row, text_cell, value_cell};
use super::odds::number_cell;
use super::parts::field_figures;
use crate::diagnostic::join_words;
use crate::display::{
    Chance, Style, estimate, figure, inline, label, mean_margin, note, one_line, percent,
    sample_note, table, true_mean,
};
use crate::value::{Data, Distribution};

#[derive(Clone, Debug)]
pub(crate) enum Figure {
    /// With the margin of its 95% interval, if it was sampled.
    Mean(f64, Option<f64>),
    Chance(Chance),
}

/// The chance of `true`, if the outcomes are those of a condition.
pub(super) fn condition_chance(odds: &Distribution<Data>) -> Option<Chance> {
    let has_fractions = odds.outcomes.first()?.fraction.is_some();
    let mut chance =
        Chance { p: 0.0, fraction: has_fractions.then(|| "0".into()), trials: odds.trials };
    for outcome in &odds.outcomes {
        match outcome.value {
            Data::Bool(true) => (chance.p, chance.fraction) = (outcome.p, outcome.fraction.clone()),
            Data::Bool(false) => {}
            _ => return None,
        }
    }
    Some(chance)
}

impl Figure {
    pub fn of(odds: &Distribution<Data>) -> Option<Figure> {
        let mean = || Some(Figure::Mean(true_mean(odds)?, mean_margin(odds)));
        condition_chance(odds).map(Figure::Chance).or_else(mean)
    }

    /// The figure and its 95% interval. A chance is from 0 to 1.
    pub fn estimate(&self) -> (f64, Option<(f64, f64)>) {
        match self {
            Figure::Mean(mean, margin) => (*mean, margin.map(|by| (mean - by, mean + by))),
            Figure::Chance(chance) => (chance.p, chance.interval()),
        }
    }

    /// "mean" or "chance".
    pub fn quantity(&self) -> &'static str {
        if matches!(self, Figure::Chance(_)) { "chance" } else { "mean" }
    }

    /// What turns the figure into the one that people read, in which a chance is in percent.
    pub fn scale(&self) -> f64 {
        if matches!(self, Figure::Chance(_)) { 100.0 } else { 1.0 }
    }

    pub fn text(&self) -> String {
        match self {
            Figure::Mean(mean, Some(margin)) => estimate(*mean, *margin),
            Figure::Mean(mean, None) if *mean != 0.0 && mean.abs() < 0.01 => figure(*mean),
            // A fixed number of decimals lines a column up.
            Figure::Mean(mean, None) => format!("{:.2}", mean * (1.0 + f64::EPSILON)),
            Figure::Chance(chance) => {
                let percent = percent(chance.p);
                chance.detail().map_or(percent.clone(), |detail| format!("{percent} {detail}"))
            }
        }
    }
}

/// A row for each value of the first `--for`, or else for each source. Whatever else varies has
/// the columns, and so have the fields of a record.
pub(super) struct Grid {
    /// The name that the rows sweep.
    pub corner: String,
    pub columns: Vec<String>,
    /// Each row's key, and its figures by column.
    pub rows: Vec<(Data, Vec<Option<Figure>>)>,
    /// "mean", "chance", or "mean or chance".
    pub quantity: &'static str,
    pub note: Option<String>,
    /// The fields that are not always a number or always a condition.
    without_mean: IndexSet<String>,
}

impl Grid {
    pub fn new(all: &[Series]) -> Grid {
        let (mut cells, mut without_mean) = (Vec::new(), IndexSet::new());
        for series in all {
            let whole = || vec![(String::new(), Figure::of(&series.odds))];
            for (field, figure) in field_figures(&series.odds).unwrap_or_else(whole) {
                match figure {
                    Some(figure) => cells.push((series, field, figure)),
                    None => drop(without_mean.insert(field)),
                }
            }
        }
        let quantities = cells.iter().map(|(_, _, figure)| figure.quantity());
        let quantity = quantities.reduce(|a, b| if a == b { a } else { "mean or chance" });
        let quantity = quantity.unwrap_or("mean");
        let sources_differ = Series::shared_source(all).is_none();
        let lone_record = matches!(all, [only] if only.bindings.is_empty())
            && cells.iter().any(|(_, field, _)| !field.is_empty());
        let mut columns = IndexSet::new();
        let mut rows: IndexMap<String, (Data, Vec<Option<Figure>>)> = IndexMap::new();
        for (series, field, figure) in cells {
            let (key, column) = match series.bindings.first() {
                _ if lone_record => (Data::Code(field), Vec::new()),
                Some((_, value)) => (value.clone(), vec![field, series.label(sources_differ, 1)]),
                None => (Data::Code(series.source.clone()), vec![field]),
            };
            let column = column.into_iter().filter(|part| !part.is_empty());
            let column = column.reduce(|a, b| format!("{a}, {b}")).unwrap_or(quantity.into());
            let (column, _) = columns.insert_full(column);
            let identity = format!("{}{}", inline(&key), value_cell(&key));
            let (_, figures) = rows.entry(identity).or_insert((key, Vec::new()));
            figures.resize(figures.len().max(column + 1), None);
            figures[column] = Some(figure);
        }
        rows.values_mut().for_each(|(_, figures)| figures.resize(columns.len(), None));
        let swept = all.first().and_then(|series| series.bindings.first());
        let unswept = if lone_record { "field" } else { "source" };
        Grid {
            corner: swept.map_or(unswept.into(), |(name, _)| name.clone()),
            columns: columns.into_iter().collect(),
            rows: rows.into_values().collect(),
            quantity,
            note: sample_note(all.iter().map(|series| &series.odds)),
            without_mean,
        }
    }

    pub fn text(&self, style: Style) -> String {
        let header: Vec<_> =
            [&self.corner].into_iter().chain(&self.columns).map(|name| one_line(name)).collect();
        let row = |(key, figures): &(Data, Vec<Option<Figure>>)| {
            let cells =
                figures.iter().map(|figure| figure.as_ref().map(Figure::text).unwrap_or_default());
            std::iter::once(one_line(&label(key))).chain(cells).collect()
        };
        let drawn = table(&header, &self.rows.iter().map(row).collect::<Vec<_>>(), style);
        let skipped = (!self.without_mean.is_empty())
            .then(|| format!("There is no mean for {}.", join_words(&self.without_mean, "or")));
        let notes = skipped.iter().chain(&self.note).map(|text| note(text, style));
        [drawn].into_iter().chain(notes).collect::<Vec<_>>().join("\n")
    }

    pub fn csv(&self) -> String {
        let parts: &[&str] = if self.note.is_some() { &["", " (low)", " (high)"] } else { &[""] };
        let names = self
            .columns
            .iter()
            .flat_map(|name| parts.iter().map(move |part| format!("{name}{part}")));
        let mut out = String::new();
        push_row(
            &mut out,
            std::iter::once(self.corner.clone()).chain(names).map(|name| text_cell(&name)),
        );
        for (key, figures) in &self.rows {
            let cells = figures.iter().flat_map(|figure| {
                let (x, interval) = figure.as_ref().map(Figure::estimate).unzip();
                let (low, high) = interval.flatten().unzip();
                [x, low, high]
                    .into_iter()
                    .take(parts.len())
                    .map(|x| x.map(number_cell).unwrap_or_default())
            });
            push_row(&mut out, std::iter::once(value_cell(key)).chain(cells));
        }
        out
    }
}
