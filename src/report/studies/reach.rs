//! Break-even: where along a sweep a mean or a chance first reaches a figure.

use serde::Serialize;
use serde_json::Value as Json;

use super::FigureJson;
use crate::diagnostic::Fallible;
use crate::display::{Style, figure, label, note, one_line, significant, with_commas, wrap};
use crate::report::means::{Figure, Grid};
use crate::report::{Series, json, svg};

/// A sample is looked at several times as it grows, so it may stop early only when the target lies
/// this many margins away.
const CLEAR_MARGINS: f64 = 1.6;
/// A smaller sample of a mean may have missed the rare, large outcomes that decide it.
const FEWEST_FOR_A_MEAN: u64 = 1_000;

pub(crate) struct Reach {
    /// As people read it, so a chance is in percent.
    pub target: f64,
    /// One for each script, and for each value of the earlier sweeps.
    pub searches: Vec<Search>,
}

/// The items of one sweep that were tried, in order. There is at least one.
pub(crate) struct Search {
    target: f64,
    steps: Vec<Step>,
}

struct Step {
    /// The name that is searched comes first in its bindings.
    series: Series,
    figure: Figure,
    side: Side,
}

/// Where a figure lies, seen from the target.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Below,
    At,
    Above,
    Unsure,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Finding {
    Reached,
    Unsure,
    Never,
}

/// The side of the target on which a figure lies, given room for so many of its margins.
fn side_of(figure: &Figure, target: f64, margins: f64) -> Side {
    let (value, interval) = figure.estimate();
    let (low, high) = interval.unwrap_or((value, value));
    let end = |end: f64| significant((value + (end - value) * margins) * figure.scale());
    match (end(low), end(high)) {
        (low, _) if low > target => Side::Above,
        (_, high) if high < target => Side::Below,
        (low, high) if low == high => Side::At,
        _ => Side::Unsure,
    }
}

impl Step {
    fn item(&self) -> String {
        let (name, value) = &self.series.bindings[0];
        format!("{name} = {}", label(value))
    }

    fn value(&self) -> f64 {
        self.figure.estimate().0 * self.figure.scale()
    }

    fn json(&self) -> StepJson {
        StepJson {
            item: json::value(&self.series.bindings[0].1),
            figure: FigureJson::new(self.figure.estimate()),
            trials: self.series.odds.trials,
        }
    }
}

impl Search {
    pub fn new(target: f64) -> Search {
        Search { target, steps: Vec::new() }
    }

    /// Whether more trials would only confirm which side of the target a sample is on.
    pub fn is_clear(&self, figure: &Figure, trials: u64) -> bool {
        (matches!(figure, Figure::Chance(_)) || trials >= FEWEST_FOR_A_MEAN)
            && matches!(side_of(figure, self.target, CLEAR_MARGINS), Side::Below | Side::Above)
    }

    pub fn add(&mut self, series: Series, figure: Figure) {
        self.steps.push(Step { side: side_of(&figure, self.target, 1.0), series, figure });
    }

    /// Whether the answer and its neighbour are known. The first item sets the direction: a figure
    /// that starts below the target must rise to it, and one that starts above must fall.
    pub fn is_over(&self) -> bool {
        let [first, .., last] = &self.steps[..] else { return false };
        matches!(first.side, Side::At | Side::Unsure)
            || ![first.side, Side::Unsure].contains(&last.side)
    }

    /// The finding, and the step that it is about. If there is no such step, that is the nearest.
    fn finding(&self) -> (Finding, usize) {
        let start = self.steps[0].side;
        let has_moved =
            |step: &Step| step.side != start || matches!(start, Side::At | Side::Unsure);
        match self.steps.iter().position(has_moved) {
            Some(at) if self.steps[at].side == Side::Unsure => (Finding::Unsure, at),
            Some(at) => (Finding::Reached, at),
            None => {
                let distance = |at: &usize| (self.steps[*at].value() - self.target).abs();
                let all = 0..self.steps.len();
                (
                    Finding::Never,
                    all.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0),
                )
            }
        }
    }

    fn neighbour(&self) -> Option<&Step> {
        match self.finding() {
            (Finding::Never, _) => None,
            (_, 0) => self.steps.get(1),
            (_, at) => self.steps.get(at - 1),
        }
    }

    fn summary(&self) -> String {
        let (finding, at) = self.finding();
        let (step, falls) = (&self.steps[at], self.steps[0].side == Side::Above);
        let (what, item, value) = (step.figure.quantity(), step.item(), step.figure.text());
        let target = figure(self.target) + if what == "chance" { "%" } else { "" };
        let (verb, side) = if falls { ("falls to", "above") } else { ("reaches", "below") };
        let goal = format!("{verb} {target}{}", if falls { " or less" } else { "" });
        let mut sentences = vec![match finding {
            Finding::Reached => {
                format!("The {what} first {goal} at {item}, with {value}.")
            }
            Finding::Unsure => format!(
                "Sampling cannot tell whether the {what} {goal} at {item}: it is {value} \
                 after {} trials.",
                with_commas(step.series.odds.trials.unwrap_or(0))
            ),
            Finding::Never => format!(
                "The {what} stays {side} {target} all the way. It is nearest at {item}, with {value}."
            ),
        }];
        let sure =
            self.steps.last().filter(|_| finding == Finding::Unsure && at > 0 && self.is_over());
        let also = |step: &Step| format!("At {} it is {}.", step.item(), step.figure.text());
        sentences.extend(self.neighbour().into_iter().chain(sure).map(also));
        sentences.join(" ")
    }
}

#[derive(Serialize)]
pub(super) struct ReachJson {
    summary: String,
    searches: Vec<SearchJson>,
}

#[derive(Serialize)]
struct SearchJson {
    label: String,
    name: String,
    quantity: &'static str,
    target: Json,
    finding: Finding,
    at: Option<StepJson>,
    neighbour: Option<StepJson>,
    tried: Vec<StepJson>,
}

#[derive(Serialize)]
struct StepJson {
    item: Json,
    #[serde(flatten)]
    figure: FigureJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    trials: Option<u64>,
}

impl Reach {
    fn series(&self) -> Vec<Series> {
        self.searches.iter().flat_map(|it| &it.steps).map(|step| step.series.clone()).collect()
    }

    /// What tells each search from the others. It is empty if there is only one.
    fn labels(&self) -> Vec<String> {
        let firsts = || self.searches.iter().map(|search| &search.steps[0].series);
        let sources_differ = firsts().zip(firsts().skip(1)).any(|(a, b)| a.source != b.source);
        firsts().map(|series| series.label(sources_differ, 1)).collect()
    }

    fn summaries(&self) -> Vec<String> {
        let summary = |(search, label): (&Search, String)| match label.as_str() {
            "" => search.summary(),
            _ => format!("{label}: {}", search.summary()),
        };
        self.searches.iter().zip(self.labels()).map(summary).collect()
    }

    pub(super) fn text(&self, style: Style) -> String {
        let mut lines: Vec<_> =
            self.summaries().iter().map(|line| wrap(&one_line(line), style.room())).collect();
        if self.searches[0].steps[0].series.odds.trials.is_some() {
            lines.push(note(
                "Sampled, with more trials where it is close; ± gives 95% intervals.",
                style,
            ));
        }
        if self.searches.iter().any(|search| search.finding().0 == Finding::Unsure) {
            let more = if style.is_command { "A larger `-n`" } else { "More trials" };
            lines.push(note(&format!("{more} or exact odds may settle it."), style));
        }
        lines.join("\n")
    }

    pub(super) fn json(&self) -> ReachJson {
        let search = |(search, label): (&Search, String)| {
            let ((finding, at), first) = (search.finding(), &search.steps[0]);
            SearchJson {
                label,
                name: first.series.bindings[0].0.clone(),
                quantity: first.figure.quantity(),
                target: json::rounded(self.target / first.figure.scale()),
                finding,
                at: (finding != Finding::Never).then(|| search.steps[at].json()),
                neighbour: search.neighbour().map(Step::json),
                tried: search.steps.iter().map(Step::json).collect(),
            }
        };
        let searches = self.searches.iter().zip(self.labels()).map(search).collect();
        ReachJson { summary: self.summaries().join("\n"), searches }
    }

    pub(super) fn csv(&self) -> String {
        Grid::new(&self.series()).csv()
    }

    pub(super) fn svg(&self, pixels: u32) -> Fallible<String> {
        let caption = if let [only] = &self.searches[..] { Some(only.summary()) } else { None };
        svg::reach_svg(&self.series(), self.target, caption, pixels)
    }
}
