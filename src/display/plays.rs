//! What best play does, as a short table for each `choose`.
//!
//! Whatever the choice does not depend on is left out, and situations that lie next to each other
//! and have the same choice share a row.

use std::cmp::Ordering;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Style, bold, clip, dim, figure, label, percent, table, wrap};
use crate::diagnostic::plural;
use crate::sorting::OrderBy;
use crate::value::{Data, Decision, Distribution, Play};

const ANY: &str = "any";
const MOST_ROWS: usize = 16;
const WIDEST_CELL: usize = 40;
/// Past this many columns, looking for the order that gives the fewest rows takes too long.
const MOST_REORDERED: usize = 6;

/// The values of one part of the situations.
struct Column {
    name: String,
    /// Each different value, in order.
    values: Vec<String>,
    is_numeric: bool,
    /// For each play, its place in `values`.
    cells: Vec<usize>,
}

impl Column {
    fn new<'a>(name: &str, all: impl Iterator<Item = &'a Data>) -> Column {
        let (mut texts, mut numbers) = (IndexSet::new(), Vec::new());
        let found = all.map(|data| {
            let (index, is_new) = texts.insert_full(label(data));
            numbers.extend(is_new.then_some(if let Data::Number(number) = data {
                Some(*number)
            } else {
                None
            }));
            index
        });
        let found: Vec<usize> = found.collect();
        let mut order: Vec<usize> = (0..texts.len()).collect();
        order.order_by(|&a, &b| match (numbers[a], numbers[b]) {
            (Some(a), Some(b)) => a.compare(b),
            (None, None) => texts[a].cmp(&texts[b]),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
        });
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &index)| places[index] = place);
        Column {
            name: name.into(),
            values: order.iter().map(|&index| texts[index].clone()).collect(),
            is_numeric: numbers.iter().all(Option::is_some),
            cells: found.into_iter().map(|index| places[index]).collect(),
        }
    }

    /// The values in some plays whose choice does not depend on them. Only a wide spread is "any".
    fn spread(&self, plays: &[usize]) -> String {
        let cells = plays.iter().map(|&play| self.cells[play]);
        let (low, high) = (cells.clone().min().unwrap_or(0), cells.max().unwrap_or(0));
        if low == high {
            self.values[low].clone()
        } else if self.is_numeric && high - low + 1 < self.values.len() {
            format!("{} to {}", self.values[low], self.values[high])
        } else {
            ANY.into()
        }
    }

    /// Some of the values that occur, with the one after them if they are not the last.
    fn span(&self, own: &[usize], is_first: bool, next: Option<usize>) -> String {
        let value = |place: usize| &self.values[place];
        match (own, next) {
            ([only], _) => value(*only).clone(),
            (_, None) if is_first => ANY.into(),
            _ if !self.is_numeric => {
                own.iter().map(|&it| value(it).as_str()).collect::<Vec<_>>().join(", ")
            }
            (_, Some(next)) if is_first => format!("below {}", value(next)),
            (_, None) => format!("from {}", value(own[0])),
            _ => format!("{} to {}", value(own[0]), value(own[own.len() - 1])),
        }
    }
}

/// Situations with one choice: the words for them in each column, and their plays.
struct Rule {
    cells: Vec<String>,
    choice: usize,
    plays: Vec<usize>,
}

fn rules(columns: &[&Column], choices: &Column, mut plays: Vec<usize>) -> Vec<Rule> {
    let choice = choices.cells[plays[0]];
    let Some((column, rest)) = columns.split_first() else {
        // Only plays that differ in nothing that can be shown have several choices here.
        plays.order_by_key(|&play| choices.cells[play]);
        let alike = plays.chunk_by(|&a, &b| choices.cells[a] == choices.cells[b]);
        let rule = |own: &[usize]| Rule {
            cells: Vec::new(),
            choice: choices.cells[own[0]],
            plays: own.to_vec(),
        };
        return alike.map(rule).collect();
    };
    if plays.iter().all(|&play| choices.cells[play] == choice) {
        return vec![Rule { cells: vec![ANY.into(); columns.len()], choice, plays }];
    }
    plays.order_by_key(|&play| column.cells[play]);
    let mut groups: Vec<(Vec<usize>, Vec<Rule>)> = Vec::new();
    let mut group_of = FxHashMap::default();
    for alike in plays.chunk_by(|&a, &b| column.cells[a] == column.cells[b]) {
        let own = rules(rest, choices, alike.to_vec());
        let gist: Vec<_> = own.iter().map(|rule| (rule.cells.clone(), rule.choice)).collect();
        let known = group_of
            .get(&gist)
            .copied()
            .filter(|&group| !column.is_numeric || group + 1 == groups.len());
        match known {
            Some(group) => {
                let (values, earlier): &mut (Vec<usize>, Vec<Rule>) = &mut groups[group];
                values.push(column.cells[alike[0]]);
                earlier.iter_mut().zip(own).for_each(|(rule, more)| rule.plays.extend(more.plays));
            }
            None => {
                group_of.insert(gist, groups.len());
                groups.push((vec![column.cells[alike[0]]], own));
            }
        }
    }
    let firsts: Vec<usize> = groups.iter().map(|(values, _)| values[0]).collect();
    let with_span = |(index, (values, mut own)): (usize, (Vec<usize>, Vec<Rule>))| {
        let span = column.span(&values, index == 0, firsts.get(index + 1).copied());
        own.iter_mut().for_each(|rule| rule.cells.insert(0, span.clone()));
        own
    };
    groups.into_iter().enumerate().flat_map(with_span).collect()
}

/// Leaves out each column without which the others still settle the choice. It tries those that
/// are hardest to read first.
fn telling<'a>(all: &'a [Column], choices: &Column) -> Vec<&'a Column> {
    let mut kept: Vec<&Column> = all.iter().collect();
    kept.order_by_key(|column| if column.is_numeric { 0 } else { column.values.concat().len() });
    for place in (0..all.len()).rev() {
        let (column, mut seen) = (kept.remove(place), FxHashMap::default());
        let is_settled = choices.cells.iter().enumerate().all(|(play, choice)| {
            let situation: Vec<usize> = kept.iter().map(|column| column.cells[play]).collect();
            *seen.entry(situation).or_insert(choice) == choice
        });
        if !is_settled {
            kept.insert(place, column);
        }
    }
    kept
}

fn choice_text(play: &Play<Data>) -> Data {
    Data::Text(match &play.next_best {
        Some((other, gain)) if *gain == 0.0 => {
            format!("{} or {}", label(&play.choice), label(other))
        }
        _ => label(&play.choice),
    })
}

fn gain_text(plays: &[&Play<Data>], is_chance: bool) -> String {
    let gains = plays.iter().filter_map(|play| Some(play.next_best.as_ref()?.1));
    let shown = |gain| if is_chance { percent(gain) } else { figure(gain) };
    match (gains.clone().reduce(f64::min).map(shown), gains.reduce(f64::max)) {
        (_, Some(0.0)) => "a tie".into(),
        (Some(least), Some(most)) if least != shown(most) => format!("{least} to {}", shown(most)),
        (least, _) => least.unwrap_or("no other option".into()),
    }
}

fn decision_text(decision: &Decision<Data>, place: &str, is_chance: bool, style: Style) -> String {
    let plays = &decision.plays;
    let column = |(index, name): (usize, &String)| {
        Column::new(name, plays.iter().map(|play| &play.situation[index]))
    };
    let all: Vec<Column> = decision.names.iter().enumerate().map(column).collect();
    let choices = Column::new("choose", plays.iter().map(choice_text).collect::<Vec<_>>().iter());
    let mut kept = telling(&all, &choices);
    kept.order_by_key(|column| column.values.len());
    let with_last = |last: usize| {
        let mut order = kept.clone();
        order[last.min(kept.len())..].rotate_left(usize::from(!kept.is_empty()));
        order
    };
    // A number that follows from a list, such as a total, may still settle most rows by itself.
    let has_lists = kept.iter().any(|column| !column.is_numeric);
    let is_spare = |column: &&Column| {
        has_lists && column.is_numeric && kept.iter().all(|own| own.name != column.name)
    };
    let led_by = |column| [column].into_iter().chain(kept.iter().copied()).collect();
    let orders = (0..kept.len().max(1)).rev().take(MOST_REORDERED).map(with_last);
    let orders = orders.chain(all.iter().filter(is_spare).take(MOST_REORDERED).map(led_by));
    let tables = orders.map(|order| (rules(&order, &choices, (0..plays.len()).collect()), order));
    let length =
        |rule: &Rule| 1 + rule.cells.iter().map(|it| it.len() / WIDEST_CELL).sum::<usize>();
    let shortest = tables.min_by_key(|(rules, _)| rules.iter().map(length).sum::<usize>());
    let Some((mut rules, order)) = shortest else { return String::new() };

    let times = |rule: &Rule| rule.plays.iter().map(|&play| plays[play].times).sum::<f64>();
    let (count, in_all) = (rules.len(), rules.iter().map(times).sum::<f64>());
    let mut commonest: Vec<f64> = rules.iter().map(times).collect();
    commonest.order_by(|a, b| b.total_cmp(a));
    rules.retain(|rule| commonest.get(MOST_ROWS - 1).is_none_or(|&least| times(rule) >= least));
    rules.truncate(MOST_ROWS);
    let row = |rule: &Rule| {
        let own: Vec<_> = rule.plays.iter().map(|&play| &plays[play]).collect();
        let cell = |(cell, column): (&String, &&Column)| match cell.as_str() {
            ANY => column.spread(&rule.plays),
            _ => cell.clone(),
        };
        let cells = rule.cells.iter().zip(&order).map(cell);
        let cells = cells.chain([choices.values[rule.choice].clone()]);
        cells.map(|cell| clip(&cell, WIDEST_CELL)).chain([gain_text(&own, is_chance)]).collect()
    };
    let names = order.iter().map(|column| clip(&column.name, WIDEST_CELL));
    let header: Vec<String> =
        names.chain(["choose".into(), "gain over next best".into()]).collect();
    let heading = bold(&clip(&format!("{place}: {}", decision.code), style.room()), style);
    let text =
        format!("{heading}\n{}", table(&header, &rules.iter().map(row).collect::<Vec<_>>(), style));
    if count == rules.len() {
        return text;
    }
    let note = format!(
        "These are the commonest of {}, and cover {} of the choices made. {} lists every situation.",
        plural(count, "row"),
        percent(rules.iter().map(times).sum::<f64>() / in_all),
        if style.is_command { "`--json`" } else { "`.plays`" },
    );
    format!("{text}\n{}", dim(&wrap(&note, style.room()), style))
}

/// `None` unless the odds are those of best play.
pub(crate) fn plays(odds: &Distribution<Data>, style: Style) -> Option<String> {
    let decisions = odds.decisions.as_ref()?;
    if decisions.is_empty() {
        return Some(dim("No `choose` comes up, so these are the ordinary odds.", style));
    }
    let is_chance = odds.outcomes.iter().all(|outcome| matches!(outcome.value, Data::Bool(_)));
    let is_one_file = decisions.iter().all(|decision| decision.file == decisions[0].file);
    let text = |decision: &Decision<Data>| {
        let file = if is_one_file { "Line".into() } else { format!("{}, line", decision.file) };
        decision_text(decision, &format!("{file} {}", decision.line), is_chance, style)
    };
    Some(decisions.iter().map(text).collect::<Vec<_>>().join("\n\n"))
}

/// A chart, and under it the plays if there are any.
pub(crate) fn with_plays(chart: String, odds: &Distribution<Data>, style: Style) -> String {
    plays(odds, style).iter().fold(chart, |chart, plays| format!("{chart}\n\n{plays}"))
}
