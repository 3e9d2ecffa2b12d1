//! Turns any number of outcomes into few enough rows to take in.

use std::ops::Range;

use super::figures::with_commas;
use super::{Measure, Outcomes, label, one_line, round_step};
use crate::sorting::OrderBy;
use crate::value::Data;

/// Up to this many outcomes always get a row each.
const FEW: usize = 40;
/// Beyond that, the outcomes at either end share a row while their chances add up to less than this.
const TAIL: f64 = 0.000_05;
/// Whoever asks for fractions wants each outcome, up to this many.
const MOST_FRACTIONS: usize = 2_000;

/// A run of outcomes that shares a row of a chart.
pub(crate) struct Group {
    pub rows: Range<usize>,
    pub label: String,
    /// Its place on a number line. A tail has none.
    pub at: Option<f64>,
}

pub(crate) struct Groups {
    pub groups: Vec<Group>,
    /// A sentence that says how they were grouped, if more than the tails were.
    pub note: Option<String>,
}

impl Groups {
    /// At most about `most` groups; about half as many if they have to share.
    pub fn new(outcomes: &Outcomes, most: usize) -> Groups {
        let count = outcomes.values.len();
        let number = |value: &&Data| match value {
            Data::Number(number) => Some(number.to_f64()),
            _ => None,
        };
        let numbers: Option<Vec<f64>> = outcomes.values.iter().map(number).collect();
        let most = if outcomes.has_fractions() && count <= MOST_FRACTIONS { count } else { most };
        let Some(numbers) = numbers else { return likeliest(outcomes, most) };
        let keep_all = count <= FEW || outcomes.has_fractions() && count <= most;
        let body = if keep_all { 0..count } else { without_tails(&outcomes.peaks()) };
        let mut note = None;
        let mut runs: Vec<Range<usize>> = if body.len() <= most {
            body.clone().map(|row| row..row + 1).collect()
        } else {
            let how =
                if outcomes.measure == Measure::Exactly { "grouped" } else { "shown in steps" };
            note = Some(format!("The {} outcomes are {how}", with_commas(count as u64)));
            bins(&numbers, body.clone(), most / 2)
        };
        runs.retain(|run| !run.is_empty());
        let mut groups: Vec<Group> =
            runs.into_iter().map(|run| numbered(outcomes, &numbers, run)).collect();
        if body.start > 0 {
            groups.insert(0, tail(outcomes, &numbers, 0..body.start, "≤"));
        }
        if body.end < count {
            groups.push(tail(outcomes, &numbers, body.end..count, "≥"));
        }
        Groups { groups, note }
    }
}

fn name(outcomes: &Outcomes, row: usize) -> String {
    match outcomes.values[row] {
        Data::Text(text) if text.trim().is_empty() => format!("\"{}\"", one_line(text)),
        value => one_line(&label(value)),
    }
}

fn without_tails(peaks: &[f64]) -> Range<usize> {
    fn tail_length<'a>(peaks: impl Iterator<Item = &'a f64>) -> usize {
        let mut sum = 0.0;
        let is_slight = |peak: &&f64| {
            sum += **peak;
            sum < TAIL
        };
        // One outcome alone is clearer as itself.
        Some(peaks.take_while(is_slight).count()).filter(|&length| length > 1).unwrap_or(0)
    }
    let start = tail_length(peaks.iter());
    start..peaks.len() - tail_length(peaks[start..].iter().rev())
}

/// Runs of one round width, such as 10 to 19 and 20 to 29.
fn bins(numbers: &[f64], body: Range<usize>, about: usize) -> Vec<Range<usize>> {
    let shown = &numbers[body.clone()];
    let (Some(&low), Some(&high)) = (shown.first(), shown.last()) else { return Vec::new() };
    let step = round_step((high - low) / about.max(1) as f64);
    // Dice start at 1, so d1000 reads best as 1 to 20 and 21 to 40.
    let origin = if low == 1.0 && step > 1.0 { 1.0 } else { 0.0 };
    let bin = |x: f64| ((x - origin) / step + 1e-9).floor();
    let mut start = body.start;
    let run = |chunk: &[f64]| {
        start += chunk.len();
        start - chunk.len()..start
    };
    shown.chunk_by(|&a, &b| bin(a) == bin(b)).map(run).collect()
}

fn numbered(outcomes: &Outcomes, numbers: &[f64], rows: Range<usize>) -> Group {
    let (first, last) = match outcomes.measure {
        Measure::Exactly => (rows.start, rows.end - 1),
        Measure::AtLeast => (rows.start, rows.start),
        Measure::AtMost => (rows.end - 1, rows.end - 1),
    };
    let mut label = name(outcomes, first);
    if last > first {
        label = format!("{label}..{}", name(outcomes, last));
    }
    Group { rows, label, at: Some(numbers[first] / 2.0 + numbers[last] / 2.0) }
}

fn tail(outcomes: &Outcomes, numbers: &[f64], rows: Range<usize>, sign: &str) -> Group {
    let inner = if rows.start == 0 { rows.end - 1 } else { rows.start };
    let mut group = Group { at: None, ..numbered(outcomes, numbers, rows) };
    if outcomes.measure == Measure::Exactly {
        group.label = format!("{sign} {}", name(outcomes, inner));
    }
    group
}

/// Outcomes that are not numbers cannot share a row, so the least likely are left out.
fn likeliest(outcomes: &Outcomes, most: usize) -> Groups {
    let mut rows: Vec<usize> = (0..outcomes.values.len()).collect();
    let mut note = None;
    if rows.len() > most {
        let peaks = outcomes.peaks();
        note = Some(format!(
            "These are the {most} likeliest of {} outcomes",
            with_commas(rows.len() as u64)
        ));
        rows.order_by(|&a, &b| peaks[b].total_cmp(&peaks[a]));
        rows.truncate(most);
        rows.sort_unstable();
    }
    let group = |row: usize| Group { rows: row..row + 1, label: name(outcomes, row), at: None };
    Groups { groups: rows.into_iter().map(group).collect(), note }
}
