//! Judging one entry against the others of its kind, and saying so in words.

use serde::Serialize;

use super::balance::{KindReport, Row};
use super::shown;
use crate::diagnostic::join_words;
use crate::sample::Estimate;

/// An outlier is this many times better, or worse, than every entry that it is compared with.
const OUTLIER: f64 = 1.5;
/// Four times the cost excuses twice the gain, and no difference in cost excuses more.
const MOST_EXCUSED: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    Strong,
    Weak,
    /// It changes nothing in any trial.
    Idle,
    /// A trial ended in an error.
    Failed,
    /// What it changes is lost in the luck of the sample.
    Unclear,
    /// No other entry achieves what it does.
    Alone,
    /// No measure applies to it.
    Unmeasured,
    Ordinary,
}

impl Verdict {
    pub fn label(self) -> &'static str {
        match self {
            Verdict::Strong => "strong",
            Verdict::Weak => "weak",
            Verdict::Idle => "idle",
            Verdict::Failed => "failed",
            Verdict::Unclear => "unclear",
            Verdict::Alone => "alone",
            Verdict::Unmeasured => "unmeasured",
            Verdict::Ordinary => "ordinary",
        }
    }
}

pub(super) struct Judgement<'a> {
    pub verdict: Verdict,
    pub summary: String,
    /// The entry that the summary compares it with.
    pub rival: Option<&'a Row>,
}

/// An entry beside another, in one thing that both achieve.
#[derive(Clone, Copy)]
struct Match<'a> {
    column: usize,
    rival: &'a Row,
    own: Estimate,
    /// What the rival would achieve, roughly, if it cost as much.
    fair: Estimate,
}

impl Match<'_> {
    fn advantage(&self) -> f64 {
        self.own.value / self.fair.value
    }
}

impl KindReport {
    /// Compares an entry with the library's that achieve the same thing, or if there are none,
    /// with the other homebrew that does.
    fn matches(&self, row: &Row, column: usize) -> Vec<Match<'_>> {
        let Some(own) = row.gain(column) else { return Vec::new() };
        let others = || {
            self.rows.iter().filter(|other| other.name != row.name && other.gain(column).is_some())
        };
        let has_library = others().any(|other| !other.is_homebrew);
        let rivals = others().filter(|other| !(has_library && other.is_homebrew));
        let matched = rivals.filter_map(|rival| {
            Some(Match {
                column,
                rival,
                own,
                fair: rival.gain(column)?.times(self.excuse(row, rival)),
            })
        });
        matched.collect()
    }

    /// How many times the rival's gain an entry's costs would justify.
    fn excuse(&self, row: &Row, rival: &Row) -> f64 {
        let bounded = |factor: f64| factor.clamp(1.0 / MOST_EXCUSED, MOST_EXCUSED);
        let factor = |(_, own, other): (usize, f64, f64)| {
            if own == other { 1.0 } else { bounded((own / other).sqrt()) }
        };
        bounded(self.costs(row, rival).map(factor).product())
    }

    /// Each cost that both entries have a figure for.
    fn costs(&self, row: &Row, rival: &Row) -> impl Iterator<Item = (usize, f64, f64)> {
        let cost = |row: &Row, column: usize| row.figures[column].map(|it| it.value.max(0.0));
        let columns = (0..self.columns.len()).filter(|&column| self.columns[column].is_cost);
        columns.filter_map(move |column| Some((column, cost(row, column)?, cost(rival, column)?)))
    }

    pub(super) fn judge(&self, row: &Row) -> Judgement<'_> {
        let plain = |verdict, words: &str| Judgement {
            verdict,
            summary: format!("{} {words}", row.name),
            rival: None,
        };
        if let Some(fault) = &row.fault {
            return plain(Verdict::Failed, &format!("could not be measured: {fault}"));
        }
        let figures: Vec<_> = self.gains().filter_map(|at| Some((at, row.figures[at]?))).collect();
        let listed = |wanted: fn(Estimate) -> bool| {
            let each = figures.iter().filter(|(_, figure)| wanted(*figure)).map(|&(at, figure)| {
                format!("{} {}", self.columns[at].name, shown(figure, self.columns[at].is_chance))
            });
            join_words(each, "and")
        };
        if figures.is_empty() {
            return plain(Verdict::Unmeasured, "is outside every measure.");
        } else if figures.iter().all(|(_, figure)| figure.is_nothing()) {
            return plain(Verdict::Idle, "changes nothing in any trial.");
        } else if !figures.iter().any(|(_, figure)| figure.is_clear()) {
            let words =
                format!("changes too little to tell from luck: {}.", listed(|it| !it.is_nothing()));
            return plain(Verdict::Unclear, &words);
        } else if !self.gains().any(|column| row.gain(column).is_some()) {
            return plain(
                Verdict::Weak,
                &format!("only makes things worse: {}.", listed(Estimate::is_clear)),
            );
        }
        let achieved = self.gains().filter(|&column| row.gain(column).is_some());
        let contests: Vec<_> = achieved.map(|column| self.matches(row, column)).collect();
        match outlier(&contests).or_else(|| nearest(&contests)) {
            Some((verdict, found)) => {
                Judgement { verdict, summary: self.compare(row, found), rival: Some(found.rival) }
            }
            None => plain(
                Verdict::Alone,
                &format!("has nothing to be compared with: {}.", listed(Estimate::is_clear)),
            ),
        }
    }

    /// Such as "Doom gives 4× the damage of Sunburst for a ninth of the toll.", and then its ranks.
    fn compare(&self, row: &Row, Match { column, rival, own, .. }: Match) -> String {
        let cost = |(at, own, other): (usize, f64, f64)| match (
            &self.columns[at].name,
            own > 0.0,
            other > 0.0,
        ) {
            (_, false, false) => None,
            (name, false, true) => Some(format!("no {name}")),
            (name, true, false) => Some(format!("more {name}")),
            (name, true, true) => Some(format!("{} {name}", times(own / other))),
        };
        let costs = join_words(self.costs(row, rival).filter_map(cost), "and");
        let rank = |at: usize| {
            let count = self.rows.iter().filter(|other| other.gain(at).is_some()).count();
            Some(format!(
                "{} of {count} in {}",
                ordinal(self.rank(row, at)?),
                self.columns[at].name
            ))
        };
        let gain = times(own.value / rival.gain(column).map_or(1.0, |it| it.value));
        format!(
            "{} gives {gain} {name} {} {}{}{costs}. It is {}.",
            row.name,
            if gain == SAME { "as" } else { "of" },
            rival.name,
            if costs.is_empty() { "" } else { " for " },
            join_words(self.gains().filter_map(rank), "and"),
            name = self.columns[column].name,
        )
    }
}

/// An entry is strong if it far outdoes every rival in one thing, and weak if every rival far
/// outdoes it in everything. The match is the closest one, which even so is not close.
fn outlier<'a>(contests: &[Vec<Match<'a>>]) -> Option<(Verdict, Match<'a>)> {
    let by_advantage = |a: &&Match, b: &&Match| a.advantage().total_cmp(&b.advantage());
    let wins = |matches: &&Vec<Match>| {
        matches.iter().all(|it| it.own.surely_exceeds(it.fair.times(OUTLIER)))
    };
    let loses = |matches: &Vec<Match>| {
        !matches.is_empty()
            && matches.iter().all(|it| it.fair.surely_exceeds(it.own.times(OUTLIER)))
    };
    let won = contests.iter().filter(wins).find_map(|matches| matches.iter().min_by(by_advantage));
    let lost = contests.first().filter(|_| contests.iter().all(loses));
    let lost = lost.and_then(|matches| matches.iter().max_by(by_advantage));
    won.map(|found| (Verdict::Strong, *found)).or(lost.map(|found| (Verdict::Weak, *found)))
}

/// The rival that it is most like, in the first thing that it has rivals in.
fn nearest<'a>(contests: &[Vec<Match<'a>>]) -> Option<(Verdict, Match<'a>)> {
    let distance = |it: &Match| {
        let theirs = it.rival.gain(it.column).map_or(1.0, |gain| gain.value);
        (it.own.value / theirs).ln().abs() + 0.1 * (it.fair.value / theirs).ln().abs()
    };
    let closest = contests
        .iter()
        .find_map(|all| all.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))));
    closest.map(|found| (Verdict::Ordinary, *found))
}

const SAME: &str = "about the same";

/// A ratio as the words that go before a noun: "4× the", "a ninth of the" or "70% of the".
fn times(ratio: f64) -> String {
    const PARTS: [&str; 9] = [
        "half",
        "a third of",
        "a quarter of",
        "a fifth of",
        "a sixth of",
        "a seventh of",
        "an eighth of",
        "a ninth of",
        "a tenth of",
    ];
    let whole = (1.0 / ratio).round();
    let part =
        PARTS.get((whole as usize).wrapping_sub(2)).filter(|_| (whole * ratio - 1.0).abs() < 0.04);
    match (ratio, part) {
        (9.95.., _) => format!("{ratio:.0}× the"),
        (1.05.., _) => format!("{}× the", (ratio * 10.0).round() / 10.0),
        (0.95.., _) => SAME.into(),
        (_, Some(part)) => format!("{part} the"),
        (0.01.., _) => format!("{:.0}% of the", ratio * 100.0),
        _ => "under 1% of the".into(),
    }
}

fn ordinal(rank: usize) -> String {
    let ending = match (rank % 100, rank % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{rank}{ending}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_and_ranks_read_as_people_say_them() {
        assert_eq!(
            [41.6, 4.0, 1.26, 1.02, 0.7, 0.51, 1.0 / 9.0, 0.001].map(times),
            [
                "42× the",
                "4× the",
                "1.3× the",
                SAME,
                "70% of the",
                "half the",
                "a ninth of the",
                "under 1% of the"
            ]
        );
        assert_eq!(
            [1, 2, 3, 4, 11, 22, 113].map(ordinal),
            ["1st", "2nd", "3rd", "4th", "11th", "22nd", "113th"]
        );
    }
}
