//! The odds of a result with several parts: each field of a record by itself, and two together.

use indexmap::IndexMap;
use num_rational::BigRational;

use super::layout::pad_left;
use super::outcomes::order;
use super::{
    Groups, Measure, Outcomes, Style, bold, dim, field_name, label, one_line, percent, table, wrap,
};
use crate::sorting::OrderBy;
use crate::value::{Data, Distribution, Outcome};

type Odds = Distribution<Data>;

/// A record with more fields than this is a collection, and reads best whole.
const MOST_PARTS: usize = 100;
/// How many rows and columns a two-way table has before its values are grouped.
const MOST_ROWS: usize = 40;
const MOST_COLUMNS: usize = 12;

/// One field, and its value in each outcome of the whole. It is `none` where it is missing.
pub(crate) struct Part<'a> {
    /// A field inside a field is named as `outer.inner`.
    pub name: String,
    values: Vec<&'a Data>,
    whole: &'a Odds,
}

/// The fields of a result, if it is always a record. Those that start with `_` are left out.
pub(crate) fn parts(odds: &Odds) -> Option<Vec<Part<'_>>> {
    let mut columns = IndexMap::new();
    for (row, outcome) in odds.outcomes.iter().enumerate() {
        let Data::Record(fields) = &outcome.value else { return None };
        gather("", fields, row, &mut columns)?;
    }
    let part = |(name, mut values): (String, Vec<_>)| {
        values.resize(odds.outcomes.len(), &Data::None);
        Part { name, values, whole: odds }
    };
    (!columns.is_empty()).then(|| columns.into_iter().map(part).collect())
}

fn gather<'a>(
    prefix: &str,
    fields: &'a [(String, Data)],
    row: usize,
    columns: &mut IndexMap<String, Vec<&'a Data>>,
) -> Option<()> {
    for (key, value) in fields.iter().filter(|(key, _)| !key.starts_with('_')) {
        let name = format!("{prefix}{}", field_name(key));
        if let Data::Record(inner) = value {
            gather(&format!("{name}."), inner, row, columns)?;
            continue;
        }
        let column = columns.entry(name).or_default();
        column.resize(row, &Data::None);
        column.push(value);
    }
    (columns.len() <= MOST_PARTS).then_some(())
}

impl Part<'_> {
    /// The odds of this field alone. An entry goes by its name.
    pub fn odds(&self) -> Odds {
        let mut rows: Vec<_> = self.values.iter().zip(&self.whole.outcomes).collect();
        rows.order_by(|a, b| order(a.0, b.0));
        let merge = |alike: &[(&&Data, &Outcome<Data>)]| {
            let fractions =
                alike.iter().map(|it| it.1.fraction.as_ref()?.parse::<BigRational>().ok());
            let fraction = fractions.sum::<Option<BigRational>>().map(|sum| sum.to_string());
            let value = match *alike[0].0 {
                Data::Entry(entry) => Data::Reference(entry.name.clone()),
                value => value.clone(),
            };
            Outcome { value, p: alike.iter().map(|it| it.1.p).sum(), fraction }
        };
        let outcomes = rows.chunk_by(|a, b| order(a.0, b.0).is_eq()).map(merge).collect();
        Distribution { outcomes, lost: self.whole.lost, trials: self.whole.trials, decisions: None }
    }

    /// The labels of at most about `most` groups of values, and the group of each outcome.
    fn grouped(&self, most: usize) -> (Vec<String>, Vec<Option<usize>>) {
        let mut odds = self.odds();
        odds.outcomes.iter_mut().for_each(|outcome| outcome.fraction = None);
        let outcomes = Outcomes::new(&[&odds], Measure::Exactly);
        let Groups { groups, .. } = Groups::new(&outcomes, most);
        let group_of = |value: &&Data| {
            let row = outcomes.values.partition_point(|other| order(other, value).is_lt());
            groups.iter().position(|group| group.rows.contains(&row))
        };
        let places = self.values.iter().map(group_of).collect();
        (groups.into_iter().map(|group| group.label).collect(), places)
    }

    fn variety(&self) -> usize {
        self.odds().outcomes.len()
    }
}

/// The chance of each pair of values of two fields.
pub(crate) struct TwoWay {
    /// The names of the fields that run down the side and along the top.
    pub names: [String; 2],
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// By row, then by column.
    pub chances: Vec<Vec<f64>>,
    /// The chance of the values that were too rare to get a row or a column.
    pub left_out: f64,
}

impl TwoWay {
    /// The table of a result, if it has just two fields and both vary.
    pub fn of(parts: &[Part]) -> Option<TwoWay> {
        let [down, across] = parts else { return None };
        let (down, across) = match (down.variety(), across.variety()) {
            (1, _) | (_, 1) => return None,
            (few, many) if many > MOST_COLUMNS && few < many => (across, down),
            _ => (down, across),
        };
        let (rows, row_of) = down.grouped(MOST_ROWS);
        let (columns, column_of) = across.grouped(MOST_COLUMNS);
        let (mut chances, mut left_out) = (vec![vec![0.0; columns.len()]; rows.len()], 0.0);
        for ((row, column), outcome) in row_of.iter().zip(column_of).zip(&down.whole.outcomes) {
            match row.zip(column) {
                Some((row, column)) => chances[row][column] += outcome.p,
                None => left_out += outcome.p,
            }
        }
        let names = [down.name.clone(), across.name.clone()];
        Some(TwoWay { names, rows, columns, chances, left_out })
    }

    pub fn title(&self) -> String {
        format!("{} and {} together", self.names[0], self.names[1])
    }

    pub fn note(&self) -> Option<String> {
        let rest = percent(self.left_out);
        (self.left_out > 0.0).then(|| format!("Rarer values, {rest} in all, are left out."))
    }

    pub fn text(&self, style: Style) -> String {
        let corner = format!("{} \\ {}", self.names[0], self.names[1]);
        let header: Vec<_> = [corner].into_iter().chain(self.columns.iter().cloned()).collect();
        let row = |(name, chances): (&String, &Vec<f64>)| {
            let cell = |&p: &f64| if p > 0.0 { pad_left(&percent(p), 6) } else { String::new() };
            [name.clone()].into_iter().chain(chances.iter().map(cell)).collect()
        };
        let rows: Vec<_> = self.rows.iter().zip(&self.chances).map(row).collect();
        let lines = [bold(&one_line(&self.title()), style), table(&header, &rows, style)];
        let note = self.note().map(|note| dim(&note, style));
        lines.into_iter().chain(note).collect::<Vec<_>>().join("\n")
    }
}

/// A block for each field that `draw` draws, and one line for all the fields that never vary.
pub(super) fn each_part(
    parts: &[Part],
    style: Style,
    draw: impl Fn(&Odds) -> String,
) -> Vec<String> {
    let (mut blocks, mut fixed) = (Vec::new(), Vec::new());
    for part in parts {
        let odds = part.odds();
        match &odds.outcomes[..] {
            [only] => fixed.push(format!("{} is {}", part.name, label(&only.value))),
            _ => blocks.push(format!("{}\n{}", bold(&one_line(&part.name), style), draw(&odds))),
        }
    }
    let always = one_line(&format!("In every outcome, {}.", fixed.join("; ")));
    blocks.extend((!fixed.is_empty()).then(|| wrap(&always, style.room())));
    blocks
}
