//! The outcomes of several distributions lined up, so that each can be asked about any of them.

use std::cmp::Ordering;
use std::ops::Range;

use num_rational::BigRational;
use num_traits::Zero;

use super::{Chance, inline};
use crate::number::Number;
use crate::sorting::OrderBy;
use crate::value::{Data, Distribution};

/// Which chance is shown for an outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Measure {
    #[default]
    Exactly,
    AtLeast,
    AtMost,
}

impl Measure {
    /// The heading of a column of outcomes.
    pub fn heading(self) -> &'static str {
        match self {
            Measure::Exactly => "outcome",
            Measure::AtLeast => "at least",
            Measure::AtMost => "at most",
        }
    }
}

pub(crate) struct Outcomes<'a> {
    /// Every value that any of the distributions can give, in order.
    pub values: Vec<&'a Data>,
    pub measure: Measure,
    columns: Vec<Column<'a>>,
}

struct Column<'a> {
    odds: &'a Distribution<Data>,
    /// The index among all values of each of its own outcomes.
    rows: Vec<usize>,
    /// For at least and at most: the sum of the chances from, or before, each outcome.
    running: Vec<f64>,
    running_fractions: Option<Vec<BigRational>>,
}

impl<'a> Outcomes<'a> {
    pub fn new(all: &[&'a Distribution<Data>], measure: Measure) -> Outcomes<'a> {
        let mut values: Vec<&Data> =
            all.iter().flat_map(|odds| &odds.outcomes).map(|outcome| &outcome.value).collect();
        if all.len() > 1 {
            values.order_by(|a, b| order(a, b));
            values.dedup_by(|a, b| order(a, b).is_eq());
        }
        let rows_of = |odds: &Distribution<Data>| match all.len() {
            1 => (0..values.len()).collect(),
            _ => {
                let row = |value| values.partition_point(|other| order(other, value).is_lt());
                odds.outcomes.iter().map(|outcome| row(&outcome.value)).collect()
            }
        };
        let columns = all.iter().map(|odds| Column::new(odds, rows_of(odds), measure)).collect();
        Outcomes { values, measure, columns }
    }

    pub fn series_count(&self) -> usize {
        self.columns.len()
    }

    pub fn has_fractions(&self) -> bool {
        self.columns.iter().any(Column::has_fractions)
    }

    /// For each value, the highest chance that any distribution gives exactly that.
    pub fn peaks(&self) -> Vec<f64> {
        let mut peaks = vec![0f64; self.values.len()];
        for column in &self.columns {
            for (&row, outcome) in column.rows.iter().zip(&column.odds.outcomes) {
                peaks[row] = peaks[row].max(outcome.p);
            }
        }
        peaks
    }

    /// The chance, in one distribution, of a run of values: of any of them, of at least the first,
    /// or of at most the last.
    pub fn chance(&self, series: usize, rows: &Range<usize>) -> Chance {
        let column = &self.columns[series];
        let before = |end: usize| column.rows.partition_point(|&row| row < end);
        let (start, end) = (before(rows.start), before(rows.end));
        // A number is neither above nor below `true`.
        let rank = self.values.get(rows.start).map(|value| type_rank(value));
        let mut neighbours = column.odds.outcomes.iter().skip(start.saturating_sub(1)).take(2);
        let is_comparable = neighbours.any(|it| Some(type_rank(&it.value)) == rank);
        let (p, fraction) = match self.measure {
            _ if !is_comparable => column.within(start..end),
            Measure::Exactly => column.within(start..end),
            Measure::AtLeast => column.running_at(start),
            Measure::AtMost => column.running_at(end),
        };
        Chance { p: p.min(1.0), fraction, trials: column.odds.trials }
    }
}

impl<'a> Column<'a> {
    fn new(odds: &'a Distribution<Data>, rows: Vec<usize>, measure: Measure) -> Column<'a> {
        let mut column = Column { odds, rows, running: Vec::new(), running_fractions: None };
        if measure != Measure::Exactly {
            column.running = running(odds.outcomes.iter().map(|o| o.p).collect(), measure);
            let fractions = odds.outcomes.iter().map(|o| o.fraction.as_ref()?.parse().ok());
            column.running_fractions =
                fractions.collect::<Option<_>>().map(|fractions| running(fractions, measure));
        }
        column
    }

    fn has_fractions(&self) -> bool {
        self.odds.outcomes.first().is_some_and(|outcome| outcome.fraction.is_some())
    }

    fn within(&self, own: Range<usize>) -> (f64, Option<String>) {
        match self.odds.outcomes.get(own).unwrap_or_default() {
            [] => (0.0, self.has_fractions().then(|| "0".into())),
            [one] => (one.p, one.fraction.clone()),
            several => (several.iter().map(|outcome| outcome.p).sum(), None),
        }
    }

    fn running_at(&self, at: usize) -> (f64, Option<String>) {
        (self.running[at], self.running_fractions.as_ref().map(|sums| sums[at].to_string()))
    }
}

/// Sums from the end that is asked about, so that a tiny tail is not lost in a subtraction.
fn running<T: Zero + Clone>(mut parts: Vec<T>, measure: Measure) -> Vec<T> {
    if measure == Measure::AtLeast {
        parts.reverse();
    }
    let mut sum = T::zero();
    let mut sums = vec![sum.clone()];
    for part in parts {
        sum = sum + part;
        sums.push(sum.clone());
    }
    if measure == Measure::AtLeast {
        sums.reverse();
    }
    sums
}

/// By type and then by value, as the outcomes of one distribution are sorted.
pub(super) fn order(a: &Data, b: &Data) -> Ordering {
    let number = |n: &Number| (n.to_f64() + 0.0, n.to_whole());
    let sequences = |a: Vec<&Data>, b: Vec<&Data>| {
        let differing = a.iter().zip(&b).map(|(a, b)| order(a, b)).find(|order| order.is_ne());
        differing.unwrap_or(a.len().cmp(&b.len()))
    };
    match (a, b) {
        (Data::Bool(a), Data::Bool(b)) => a.cmp(b),
        (Data::Number(a), Data::Number(b)) => {
            let (a, b) = (number(a), number(b));
            a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
        }
        (Data::Text(a), Data::Text(b)) => a.cmp(b),
        (Data::Member(_, a), Data::Member(_, b)) => a.index().cmp(&b.index()),
        (Data::List(a), Data::List(b)) => sequences(a.iter().collect(), b.iter().collect()),
        (Data::Record(a), Data::Record(b)) => {
            sequences(a.iter().map(|f| &f.1).collect(), b.iter().map(|f| &f.1).collect())
        }
        _ => type_rank(a).cmp(&type_rank(b)),
    }
    .then_with(|| {
        if matches!(a, Data::Number(_)) { Ordering::Equal } else { inline(a).cmp(&inline(b)) }
    })
}

fn type_rank(data: &Data) -> u8 {
    match data {
        Data::None => 0,
        Data::Bool(_) => 1,
        Data::Number(_) => 2,
        Data::Text(_) => 3,
        Data::Member(..) => 4,
        Data::List(_) => 5,
        Data::Record(_) => 6,
        _ => 7,
    }
}
