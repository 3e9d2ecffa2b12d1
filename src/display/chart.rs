//! Bar charts for a terminal.

use super::figures::with_commas;
use super::layout::{pad_left, pad_right, paint, widest};
use super::parts::{TwoWay, each_part, parts};
use super::table::GAP;
use super::{
    Chance, Groups, Measure, Outcomes, Style, dim, estimate, figure, label, mean_margin, percent,
    safe, table, true_mean, width_of, wrap,
};
use crate::value::{Data, Distribution};

type Odds = Distribution<Data>;

/// Enough rows for a d100.
const MOST_ROWS: usize = 101;
const LONGEST_BAR: usize = 50;
const SHORTEST_BAR: usize = 5;
const CYAN: u8 = 36;

/// A row for each outcome, then the mean and the spread. A record has that for each field.
pub(crate) fn chart(odds: &Odds, measure: Measure, style: Style) -> String {
    let blocks = match parts(odds) {
        Some(parts) => {
            let mut blocks = each_part(&parts, style, |odds| bars(odds, measure, style));
            blocks.extend(TwoWay::of(&parts).map(|both| both.text(style)));
            blocks
        }
        None => vec![bars(odds, measure, style)],
    };
    let sampled = sample_note([odds].into_iter()).map(|it| note(&it, style));
    [blocks.join("\n\n")].into_iter().chain(sampled).collect::<Vec<_>>().join("\n")
}

fn bars(odds: &Odds, measure: Measure, style: Style) -> String {
    let outcomes = Outcomes::new(&[odds], measure);
    let Groups { groups, note } = Groups::new(&outcomes, MOST_ROWS);
    let chances: Vec<Chance> = groups.iter().map(|group| outcomes.chance(0, &group.rows)).collect();
    let figures = figures(&chances);
    let figure_width = widest(&figures);
    let label_room = style.room().saturating_sub(figure_width + 2 * GAP + 2 * SHORTEST_BAR).max(12);
    let label_width = widest(groups.iter().map(|group| &group.label)).min(label_room);
    let bar_room = style.room().saturating_sub(label_width + figure_width + 2 * GAP);
    let peak = peak(&chances);
    let pad = if odds.mean().is_some() { pad_left } else { pad_right };
    let mut lines = Vec::new();
    if measure != Measure::Exactly {
        lines.push(dim(&format!("chance of {}", measure.heading()), style));
    }
    for ((group, chance), figure) in groups.iter().zip(&chances).zip(&figures) {
        let name = wrap(&group.label, label_width);
        let (first, rest) = name.split_once('\n').unwrap_or((&name, ""));
        let bar = paint(&bar(chance.p / peak, bar_room.min(LONGEST_BAR)), CYAN, style);
        lines.push(format!("{}  {figure}  {bar}", pad(first, label_width)).trim_end().into());
        lines.extend(rest.lines().map(String::from));
    }
    lines.extend(summary(odds).map(|summary| wrap(&summary, style.room())));
    lines.extend(note.map(|note| grouping_note(&note, style)));
    lines.join("\n")
}

/// Several distributions in one table, each under its label. It does not say if they are samples.
pub(crate) fn side_by_side(series: &[(String, &Odds)], measure: Measure, style: Style) -> String {
    let all: Vec<&Odds> = series.iter().map(|(_, odds)| *odds).collect();
    let outcomes = Outcomes::new(&all, measure);
    let Groups { groups, note } = Groups::new(&outcomes, MOST_ROWS);
    let mut series_names: Vec<String> = series.iter().map(|(name, _)| name.clone()).collect();
    let mut outcome_names: Vec<String> = groups.iter().map(|group| group.label.clone()).collect();
    let chance = |series: usize, group: usize| outcomes.chance(series, &groups[group].rows);
    let averages = averages(&all);
    // A long sweep of few outcomes reads better with a row for each distribution.
    let (header, rows) = if all.len() > groups.len() {
        let column = |group| (0..all.len()).map(|series| chance(series, group)).collect();
        let mut columns = cells((0..groups.len()).map(column).collect(), &series_names, style);
        if measure != Measure::Exactly {
            outcome_names
                .iter_mut()
                .for_each(|name| *name = format!("{} {name}", measure.heading()));
        }
        for (name, figures) in averages {
            outcome_names.push(name.into());
            columns.push(figures);
        }
        outcome_names.insert(0, String::new());
        (outcome_names, rows_beside(series_names, &columns))
    } else {
        let column = |series| (0..groups.len()).map(|group| chance(series, group)).collect();
        outcome_names.push(measure.heading().into());
        let mut columns = cells((0..all.len()).map(column).collect(), &outcome_names, style);
        series_names.insert(0, outcome_names.pop().unwrap_or_default());
        for (name, figures) in averages {
            outcome_names.push(name.into());
            columns.iter_mut().zip(figures).for_each(|(column, figure)| column.push(figure));
        }
        if all.iter().all(|odds| odds.mean().is_some()) {
            let width = widest(outcome_names.iter().chain(series_names.first()));
            outcome_names.iter_mut().for_each(|name| *name = pad_left(name, width));
        }
        (series_names, rows_beside(outcome_names, &columns))
    };
    let mut lines = vec![table(&header, &rows, style)];
    lines.extend(note.map(|note| grouping_note(&note, style)));
    lines.join("\n")
}

fn rows_beside(names: Vec<String>, columns: &[Vec<String>]) -> Vec<Vec<String>> {
    let row = |(at, name): (usize, String)| {
        std::iter::once(name).chain(columns.iter().map(|column| column[at].clone())).collect()
    };
    names.into_iter().enumerate().map(row).collect()
}

/// Columns of chances as text, with bars on one scale if there is room beside the rows' names.
fn cells(columns: Vec<Vec<Chance>>, names: &[String], style: Style) -> Vec<Vec<String>> {
    let peak = peak(columns.iter().flatten());
    let mut texts: Vec<Vec<String>> = columns.iter().map(|chances| figures(chances)).collect();
    let used = widest(names) + texts.iter().map(|texts| widest(texts) + GAP + 1).sum::<usize>();
    let bar_room = (style.room().saturating_sub(used) / columns.len().max(1)).min(LONGEST_BAR / 2);
    for (text, chance) in texts.iter_mut().flatten().zip(columns.iter().flatten()) {
        if chance.p == 0.0 && chance.trials.is_none() {
            *text = " ".repeat(width_of(text));
        } else if bar_room >= SHORTEST_BAR {
            *text = format!("{text} {}", pad_right(&bar(chance.p / peak, bar_room), bar_room));
        }
    }
    texts
}

fn peak<'a>(chances: impl IntoIterator<Item = &'a Chance>) -> f64 {
    chances.into_iter().map(|chance| chance.p).fold(f64::MIN_POSITIVE, f64::max)
}

/// Percentages of one width, each with its fraction or margin.
fn figures(chances: &[Chance]) -> Vec<String> {
    let percents: Vec<String> = chances.iter().map(|chance| percent(chance.p)).collect();
    let details: Vec<Option<String>> = chances.iter().map(Chance::detail).collect();
    let (width, detail_width) = (widest(&percents), widest(details.iter().flatten()));
    let figure = |(percent, detail): (&String, &Option<String>)| match detail_width {
        0 => pad_left(percent, width),
        _ => {
            let detail = pad_right(detail.as_deref().unwrap_or_default(), detail_width);
            format!("{} {detail}", pad_left(percent, width))
        }
    };
    percents.iter().zip(&details).map(figure).collect()
}

/// A share of `room` columns, to the nearest eighth of one.
pub(crate) fn bar(share: f64, room: usize) -> String {
    const ENDS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    // The nudge keeps equal chances equal when their sums differ in the last bit.
    let eighths = (share.clamp(0.0, 1.0) * room as f64 * 8.0 + 1e-6).round() as usize;
    "█".repeat(eighths / 8) + ENDS[eighths % 8]
}

fn mean_text(odds: &Odds) -> Option<String> {
    let mean = true_mean(odds)?;
    Some(mean_margin(odds).map_or_else(|| figure(mean), |margin| estimate(mean, margin)))
}

fn summary(odds: &Odds) -> Option<String> {
    let (mean, sd) = (mean_text(odds)?, figure(odds.sd()?));
    let (low, high) = (label(&odds.outcomes.first()?.value), label(&odds.outcomes.last()?.value));
    let median = label(odds.median()?);
    // Where something was not followed up, the ends are only where the solver stopped.
    let range = if odds.lost > 0.0 { String::new() } else { format!(", range {low} to {high}") };
    Some(format!("mean {mean}, sd {sd}, median {median}{range}"))
}

/// The mean and the spread of each distribution, if any has them.
fn averages(all: &[&Odds]) -> Vec<(&'static str, Vec<String>)> {
    if all.iter().all(|odds| odds.mean().is_none()) {
        return Vec::new();
    }
    let each = |text: fn(&Odds) -> Option<String>| {
        all.iter().map(|odds| text(odds).unwrap_or_default()).collect()
    };
    vec![("mean", each(mean_text)), ("sd", each(|odds| odds.sd().map(figure)))]
}

fn grouping_note(grouping: &str, style: Style) -> String {
    let whole = if style.is_command { "`--csv`" } else { "the CSV" };
    note(&format!("{grouping}; {whole} lists every one."), style)
}

/// A remark under a table or a chart.
pub(crate) fn note(text: &str, style: Style) -> String {
    dim(&wrap(&safe(text), style.room()), style)
}

/// Says that figures are estimates, if they are.
pub(crate) fn sample_note<'a>(all: impl Iterator<Item = &'a Odds>) -> Option<String> {
    let trials: Vec<u64> = all.filter_map(|odds| odds.trials).collect();
    let (fewest, most) = (*trials.iter().min()?, *trials.iter().max()?);
    let at_least = if fewest < most { "at least " } else { "" };
    let noun = if fewest == 1 { "trial" } else { "trials" };
    Some(format!("Sampled from {at_least}{} {noun}; ± gives 95% intervals.", with_commas(fewest)))
}
