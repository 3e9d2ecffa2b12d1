//! Judging one entry against the others of its kind, and saying so in words.

use serde::Serialize;

use super::balance::{KindReport, Row};
use super::shown;
use crate::diagnostic::join_words;
use crate::sample::Estimate;
use crate::sorting::OrderBy;

/// An outlier is this many times better, or worse, than the entries that it is compared with.
const OUTLIER: f64 = 1.5;
/// Four times the cost excuses twice the gain, and no difference in cost excuses more.
const MOST_EXCUSED: f64 = 2.0;
/// A rival is in another class if its cost excuses more than this, which takes over twice the cost.
const SAME_CLASS: f64 = 1.42;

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
    /// How many times the rival's gain that is.
    excuse: f64,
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
            let excuse = self.excuse(row, rival);
            Some(Match { column, rival, own, fair: rival.gain(column)?.times(excuse), excuse })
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

    /// Such as " for a ninth of the toll". It names only the costs that differ.
    fn compare_costs(&self, row: &Row, rival: &Row) -> String {
        let cost = |(at, own, other): (usize, f64, f64)| {
            let amount = match (own > 0.0, other > 0.0) {
                (false, false) => SAME.into(),
                (false, true) => "no".into(),
                (true, false) => "more".into(),
                (true, true) => times(own / other),
            };
            (amount != SAME).then(|| format!("{amount} {}", self.columns[at].name))
        };
        match join_words(self.costs(row, rival).filter_map(cost), "and") {
            _ if self.costs(row, rival).next().is_none() => String::new(),
            differences if differences.is_empty() => " at a like cost".into(),
            differences => format!(" for {differences}"),
        }
    }

    /// Such as "Doom gives 4× the damage of Sunburst for a ninth of the toll.", and then its ranks.
    fn compare(&self, row: &Row, Match { column, rival, own, .. }: Match) -> String {
        let costs = self.compare_costs(row, rival);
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
            "{} gives {gain} {name} {} {}{costs}. It is {}.",
            row.name,
            if gain == SAME { "as" } else { "of" },
            rival.name,
            join_words(self.gains().filter_map(rank), "and"),
            name = self.columns[column].name,
        )
    }
}

/// An entry is strong if in one thing it far outdoes the rivals that are not far dearer, and weak
/// if in everything it is far outdone by those that are not far cheaper.
fn outlier<'a>(contests: &[Vec<Match<'a>>]) -> Option<(Verdict, Match<'a>)> {
    let win = |matches: &Vec<Match<'a>>| {
        yardstick(matches, |it| it.excuse * SAME_CLASS >= 1.0, Match::advantage)
            .filter(|it| it.own.surely_exceeds(it.fair.times(OUTLIER)))
    };
    let loss = |matches: &Vec<Match<'a>>| {
        yardstick(matches, |it| it.excuse <= SAME_CLASS, |it| -it.advantage())
            .filter(|it| it.fair.surely_exceeds(it.own.times(OUTLIER)))
    };
    let lost = || contests.iter().map(loss).collect::<Option<Vec<_>>>()?.into_iter().next();
    let won = contests.iter().find_map(win);
    won.map(|found| (Verdict::Strong, found)).or_else(|| Some((Verdict::Weak, lost()?)))
}

/// The match with the least `lead` among the rivals of a like cost, or among all if none is. One
/// rival in ten is passed over, so that a library's own outliers do not hide a new one.
fn yardstick<'a>(
    matches: &[Match<'a>],
    is_peer: impl Fn(&Match) -> bool,
    lead: impl Fn(&Match<'a>) -> f64,
) -> Option<Match<'a>> {
    let has_peers = matches.iter().any(&is_peer);
    let mut rivals: Vec<_> = matches.iter().filter(|it| !has_peers || is_peer(it)).collect();
    rivals.order_by(|a, b| lead(a).total_cmp(&lead(b)));
    rivals.get(rivals.len() / 10).map(|found| **found)
}

/// The rival that it is most like, in the first thing that it has rivals in.
fn nearest<'a>(contests: &[Vec<Match<'a>>]) -> Option<(Verdict, Match<'a>)> {
    let distance = |it: &Match| {
        let theirs = it.rival.gain(it.column).map_or(1.0, |gain| gain.value);
        (it.own.value / theirs).ln().abs() + 0.5 * it.excuse.ln().abs()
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
