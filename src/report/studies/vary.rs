//! What matters: how much a mean or a chance moves when each input is raised in turn.

use serde::Serialize;
use serde_json::Value as Json;

use super::{FigureJson, estimate_cells, shown};
use crate::display::{
    Style, bar, bold, clip, figure, heading, note, one_line, table, width_of, with_commas, wrap,
};
use crate::report::csv::{push_row, text_cell};
use crate::report::json::rounded;
use crate::report::odds::number_cell;
use crate::report::svg::{Bar, Ranking, rankings_svg};
use crate::sample::Estimate;
use crate::sorting::OrderBy;

const LONGEST_BAR: usize = 20;

pub(crate) struct Sensitivity {
    /// The script, and the name whose numbers were raised.
    pub source: String,
    pub name: String,
    pub by: f64,
    pub is_chance: bool,
    /// The figure with nothing raised.
    pub base: Estimate,
    /// The trials of each input, and of one that was dropped because it changed none of them.
    pub trials: Option<(u64, u64)>,
    pub effects: Vec<Effect>,
}

pub(crate) struct Effect {
    pub input: String,
    /// What the input was before.
    pub from: String,
    /// How far the figure moved, or why the script failed.
    pub change: Result<Estimate, String>,
}

#[derive(Serialize)]
pub(super) struct SensitivityJson<'a> {
    name: &'a str,
    by: Json,
    quantity: &'static str,
    base: FigureJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    trials: Option<u64>,
    inputs: Vec<EffectJson<'a>>,
}

#[derive(Serialize)]
struct EffectJson<'a> {
    name: &'a str,
    from: &'a str,
    change: Option<FigureJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<&'a str>,
}

impl Sensitivity {
    /// Puts the largest effect first, whichever way it goes.
    pub fn ranked(mut self) -> Sensitivity {
        let size = |effect: &Effect| effect.change.as_ref().map_or(-1.0, |it| it.value.abs());
        self.effects.order_by(|a, b| size(b).total_cmp(&size(a)));
        self
    }

    fn quantity(&self) -> &'static str {
        if self.is_chance { "chance" } else { "mean" }
    }

    /// The inputs that made a difference, each with that difference as people read it.
    fn moves(&self) -> impl Iterator<Item = (&Effect, Estimate)> {
        let scale = if self.is_chance { 100.0 } else { 1.0 };
        let all = self.effects.iter().filter_map(|it| Some((it, *it.change.as_ref().ok()?)));
        all.filter(|(_, change)| !change.is_nothing()).map(move |(it, by)| (it, by.times(scale)))
    }

    fn introduction(&self) -> String {
        let verb = if self.by < 0.0 { "lowered" } else { "raised" };
        format!(
            "The {} is {}. Each number of {} is {verb} by {} in turn.",
            self.quantity(),
            shown(self.base, self.is_chance),
            self.name,
            figure(self.by.abs())
        )
    }

    fn change_title(&self) -> &'static str {
        if self.is_chance { "change in points" } else { "change" }
    }

    /// The inputs that have no row, and why.
    fn remarks(&self) -> Vec<String> {
        let is_idle = |effect: &&Effect| effect.change.as_ref().is_ok_and(|it| it.is_nothing());
        let idle: Vec<_> =
            self.effects.iter().filter(is_idle).map(|it| it.input.as_str()).collect();
        let within = self.trials.map(|(_, few)| format!(" in {} trials", with_commas(few)));
        let idle = (!idle.is_empty())
            .then(|| format!("No effect{}: {}.", within.unwrap_or_default(), idle.join(", ")));
        let failure = |effect: &Effect| {
            let fault = effect.change.as_ref().err()?;
            Some(format!("With {} changed, the script fails: {fault}", effect.input))
        };
        idle.into_iter().chain(self.effects.iter().filter_map(failure)).collect()
    }

    fn sampling(&self, intervals: &str) -> Option<String> {
        self.trials.map(|(trials, _)| {
            format!(
                "Sampled from {} trials, with the same dice on both sides; {intervals} 95% intervals.",
                with_commas(trials)
            )
        })
    }

    pub(super) fn text(&self, style: Style) -> String {
        let most = self.moves().map(|(_, change)| change.value.abs()).fold(0.0, f64::max);
        let row = |(effect, change): (&Effect, Estimate)| {
            let after = self.base.value + change.value / if self.is_chance { 100.0 } else { 1.0 };
            let after = shown(Estimate::exact(after), self.is_chance);
            vec![one_line(&effect.input), clip(&effect.from, 24), after, signed(change)]
        };
        let mut rows: Vec<_> = self.moves().map(row).collect();
        let header = ["input", "was", self.quantity(), self.change_title(), ""].map(String::from);
        // The bars take the room that is left, so that the table stays in one piece.
        let width = |at: usize| {
            let cells = rows.iter().map(|row| &row[at]).chain([&header[at]]);
            2 + cells.map(|cell| width_of(cell)).max().unwrap_or(0)
        };
        let longest = style.room().saturating_sub((0..4).map(width).sum()).clamp(5, LONGEST_BAR);
        for (row, (_, change)) in rows.iter_mut().zip(self.moves()) {
            row.push(match change.is_clear() {
                true => bar(change.value.abs() / most, longest),
                false => "may be luck".into(),
            });
        }
        let sentence = |text: &String| wrap(&one_line(text), style.room());
        let mut lines =
            vec![bold(&clip(&self.source, style.room()), style), sentence(&self.introduction())];
        lines.extend((!rows.is_empty()).then(|| format!("\n{}\n", table(&header, &rows, style))));
        lines.extend(self.remarks().iter().map(sentence));
        lines.extend(self.sampling("± gives").map(|text| note(&text, style)));
        lines.join("\n").trim_end().into()
    }

    pub(super) fn json(&self) -> SensitivityJson<'_> {
        let inputs = self.effects.iter().map(|effect| EffectJson {
            name: &effect.input,
            from: &effect.from,
            change: effect.change.as_ref().ok().map(|&change| change.into()),
            fault: effect.change.as_ref().err().map(String::as_str),
        });
        SensitivityJson {
            name: &self.name,
            by: rounded(self.by),
            quantity: self.quantity(),
            base: self.base.into(),
            trials: self.trials.map(|(trials, _)| trials),
            inputs: inputs.collect(),
        }
    }

    pub(super) fn csv(&self) -> String {
        let mut out = String::new();
        push_row(
            &mut out,
            ["input", "from", self.quantity(), "change", "low", "high", "fault"].map(String::from),
        );
        for effect in &self.effects {
            let change = effect.change.as_ref().ok();
            let after =
                change.map(|it| number_cell(self.base.value + it.value)).unwrap_or_default();
            let is_number = effect.from.parse::<f64>().is_ok();
            let from = if is_number { effect.from.clone() } else { text_cell(&effect.from) };
            let figures = change.copied().map(estimate_cells).unwrap_or_default();
            let fault = effect.change.as_ref().err().map(|it| text_cell(it)).unwrap_or_default();
            push_row(
                &mut out,
                [text_cell(&effect.input), from, after].into_iter().chain(figures).chain([fault]),
            );
        }
        out
    }

    pub(super) fn svg(&self, pixels: u32) -> String {
        let bar = |(effect, change): (&Effect, Estimate)| Bar {
            name: effect.input.clone(),
            figure: change,
            text: signed(change),
            stands_out: change.value < 0.0,
        };
        let bars: Vec<_> = self.moves().map(bar).collect();
        let others = match self.effects.len() - bars.len() {
            0 => None,
            _ if bars.is_empty() => Some("None of them makes a difference.".into()),
            _ => Some("Those that make no difference are left out.".into()),
        };
        let subject = format!("For {}:", clip(&one_line(&self.source), 150));
        let caption =
            [Some(subject), Some(self.introduction()), others, self.sampling("whiskers show")];
        let ranking = Ranking {
            title: format!("What matters in {}", self.name),
            caption: caption.into_iter().flatten().collect::<Vec<_>>().join(" "),
            axis_title: heading(self.change_title()),
            bars,
        };
        rankings_svg(&self.source, &[ranking], pixels)
    }
}

fn signed(change: Estimate) -> String {
    format!("{}{}", if change.value > 0.0 { "+" } else { "" }, shown(change, false))
}
