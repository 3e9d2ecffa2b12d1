//! The balance report: what each entry of a kind achieves and costs, beside all the others.

use serde::{Serialize, Serializer};

use super::verdict::{Judgement, Verdict};
use super::{FigureJson, estimate_cells, shown};
use crate::diagnostic::join_words;
use crate::display::{Style, bold, heading, note, one_line, table, with_commas, wrap};
use crate::report::csv::{push_row, text_cell};
use crate::report::svg::{Bar, Ranking, rankings_svg};
use crate::sample::Estimate;
use crate::sorting::OrderBy;

pub(crate) struct Appraisal {
    pub kinds: Vec<KindReport>,
    /// Whether the tables list all of the library, or only the entries that homebrew is set beside.
    pub lists_all: bool,
    pub notes: Vec<String>,
}

pub(crate) struct KindReport {
    pub kind: String,
    pub measures: Vec<MeasureNote>,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

/// What a measure says of itself.
#[derive(Serialize)]
pub(crate) struct MeasureNote {
    pub name: String,
    pub about: String,
    pub leaves_out: String,
    /// The size of its sample, unless it is exact.
    pub trials: Option<u64>,
}

/// One figure that a measure gives.
#[derive(Serialize)]
pub(crate) struct Column {
    pub name: String,
    pub measure: String,
    pub is_cost: bool,
    pub is_chance: bool,
}

pub(crate) struct Row {
    pub name: String,
    pub is_homebrew: bool,
    /// By column. There is none where a measure does not apply.
    pub figures: Vec<Option<Estimate>>,
    /// Why a trial failed.
    pub fault: Option<String>,
}

impl Row {
    /// A figure, if it is above 0 by more than luck would explain.
    pub(super) fn gain(&self, column: usize) -> Option<Estimate> {
        self.figures[column].filter(|figure| figure.value > 0.0 && figure.is_clear())
    }
}

#[derive(Serialize)]
pub(super) struct AppraisalJson<'a> {
    kinds: Vec<KindJson<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct KindJson<'a> {
    kind: &'a str,
    measures: &'a [MeasureNote],
    columns: &'a [Column],
    entries: Vec<RowJson<'a>>,
}

#[derive(Serialize)]
struct RowJson<'a> {
    name: &'a str,
    homebrew: bool,
    verdict: Verdict,
    summary: String,
    #[serde(serialize_with = "as_object")]
    figures: Vec<(&'a str, RankedJson)>,
}

fn as_object<S: Serializer>(pairs: &[(&str, RankedJson)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.iter().map(|(name, figure)| (name, figure)))
}

#[derive(Serialize)]
struct RankedJson {
    #[serde(flatten)]
    figure: FigureJson,
    rank: Option<usize>,
}

impl KindReport {
    /// Orders the entries by the first thing that they achieve, and by how much of it.
    pub fn ranked(mut self) -> KindReport {
        let gains: Vec<_> = self.gains().collect();
        let lead = |row: &Row| {
            let first = gains.iter().find_map(|&column| Some((column, -row.gain(column)?.value)));
            first.unwrap_or((usize::MAX, 0.0))
        };
        self.rows.order_by(|a, b| lead(a).0.cmp(&lead(b).0).then(lead(a).1.total_cmp(&lead(b).1)));
        self
    }

    /// The columns that are not costs.
    pub(super) fn gains(&self) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(|&column| !self.columns[column].is_cost)
    }

    /// The place from 1 among the entries that achieve the same thing.
    pub(super) fn rank(&self, row: &Row, column: usize) -> Option<usize> {
        let own = row.gain(column).filter(|_| !self.columns[column].is_cost)?;
        let others = self.rows.iter().filter_map(|other| other.gain(column));
        Some(1 + others.filter(|other| other.value > own.value * (1.0 + 1e-9)).count())
    }

    fn judgements(&self) -> Vec<(&Row, Judgement<'_>)> {
        self.rows.iter().map(|row| (row, self.judge(row))).collect()
    }

    fn cell(&self, row: &Row, column: usize) -> String {
        let figure =
            row.figures[column].filter(|it| self.columns[column].is_cost || !it.is_nothing());
        figure.map(|figure| shown(figure, self.columns[column].is_chance)).unwrap_or_default()
    }

    fn table(&self, rows: &[&Row], style: Style) -> String {
        let is_used = |&column: &usize| rows.iter().any(|row| !self.cell(row, column).is_empty());
        let costs = (0..self.columns.len()).filter(|&column| self.columns[column].is_cost);
        let columns: Vec<_> = self.gains().chain(costs).filter(is_used).collect();
        let names = columns.iter().map(|&column| one_line(&self.columns[column].name));
        let header: Vec<_> = [self.kind.clone()].into_iter().chain(names).collect();
        let line = |row: &&Row| {
            let name =
                format!("{} {}", if row.is_homebrew { "*" } else { " " }, one_line(&row.name));
            [name].into_iter().chain(columns.iter().map(|&column| self.cell(row, column))).collect()
        };
        table(&header, &rows.iter().map(line).collect::<Vec<_>>(), style)
    }

    fn text(&self, lists_all: bool, style: Style) -> String {
        let judged = self.judgements();
        let mut homebrew: Vec<_> = judged.iter().filter(|(row, _)| row.is_homebrew).collect();
        homebrew.order_by_key(|(_, judgement)| judgement.verdict);
        let is_rival = |row: &Row| {
            homebrew.iter().any(|(_, it)| it.rival.is_some_and(|it| it.name == row.name))
        };
        let has_no_row =
            |verdict| matches!(verdict, Verdict::Idle | Verdict::Unmeasured | Verdict::Failed);
        let is_listed = |(row, judgement): &&(&Row, Judgement)| {
            row.is_homebrew
                || if lists_all { !has_no_row(judgement.verdict) } else { is_rival(row) }
        };
        let rows: Vec<_> = judged.iter().filter(is_listed).map(|(row, _)| *row).collect();
        let mut blocks = vec![self.table(&rows, style)];
        let sentences = homebrew.iter().map(|(_, judgement)| sentence(judgement, style));
        blocks.push(sentences.collect::<Vec<_>>().join("\n"));
        let mut notes = Vec::new();
        for (verdict, words) in [
            (Verdict::Idle, "change nothing in any trial"),
            (Verdict::Unmeasured, "are outside every measure"),
            (Verdict::Failed, "could not be measured"),
        ] {
            let rows = judged
                .iter()
                .filter(|(row, it)| lists_all && !row.is_homebrew && it.verdict == verdict);
            let names = join_words(rows.map(|(row, _)| &row.name), "and");
            notes.extend(
                (!names.is_empty()).then(|| format!("Of the library's, these {words}: {names}.")),
            );
        }
        notes.extend(self.measures.iter().map(|measure| self.explain(measure)));
        blocks.push(notes.iter().map(|text| note(text, style)).collect::<Vec<_>>().join("\n"));
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n")
    }

    /// How a measure's figures were found, and what they leave out.
    fn explain(&self, measure: &MeasureNote) -> String {
        let own = || (0..self.columns.len()).filter(|&at| self.columns[at].measure == measure.name);
        let names = join_words(own().map(|at| &self.columns[at].name), "and");
        let is_sampled =
            |row: &Row| own().any(|at| row.figures[at].is_some_and(|it| it.margin.is_some()));
        let method = match measure.trials {
            Some(trials) => format!("{} trials", with_commas(trials)),
            None if self.rows.iter().any(is_sampled) => "exact, or sampled where too large".into(),
            None => "exact".into(),
        };
        let subject = heading(if names.is_empty() { &measure.name } else { &names });
        let leaves_out =
            (!measure.leaves_out.is_empty()).then(|| format!("leaves out {}", measure.leaves_out));
        let about = Some(measure.about.clone()).filter(|about| !about.is_empty());
        let words = match (about, leaves_out) {
            (Some(about), Some(rest)) => format!(": {about}. This {rest}"),
            (Some(words), None) | (None, Some(words)) => format!(": {words}"),
            (None, None) => String::new(),
        };
        format!("{subject} ({method}){words}.")
    }

    /// A chart for each thing that entries achieve. Each measure is explained over its first.
    fn rankings(&self) -> Vec<Ranking> {
        let mut rankings = Vec::new();
        for measure in &self.measures {
            let columns = self.gains().filter(|&at| self.columns[at].measure == measure.name);
            let mut own: Vec<_> = columns.filter_map(|at| self.ranking(at)).collect();
            if let Some(first) = own.first_mut() {
                let has_homebrew = self.rows.iter().any(|row| row.is_homebrew);
                let key = if has_homebrew { "Homebrew is in orange. " } else { "" };
                first.caption = format!("{key}{}", self.explain(measure));
            }
            rankings.extend(own);
        }
        rankings
    }

    fn ranking(&self, column: usize) -> Option<Ranking> {
        let def = &self.columns[column];
        let bar = |row: &Row| {
            let figure = row.figures[column].filter(|figure| figure.is_clear())?;
            let costs = self.columns.iter().zip(&row.figures).filter(|(def, _)| def.is_cost);
            let costs = costs.filter_map(|(def, cost)| {
                Some(format!(
                    " · {} {}",
                    def.name,
                    shown(Estimate::exact((*cost)?.value), def.is_chance)
                ))
            });
            let name = match row.is_homebrew.then(|| self.judge(row).verdict) {
                Some(it @ (Verdict::Strong | Verdict::Weak)) => {
                    format!("{} ({})", row.name, it.label())
                }
                _ => row.name.clone(),
            };
            Some(Bar {
                name,
                figure: figure.times(if def.is_chance { 100.0 } else { 1.0 }),
                text: shown(figure, def.is_chance) + &costs.collect::<String>(),
                stands_out: row.is_homebrew,
            })
        };
        let mut bars: Vec<_> = self.rows.iter().filter_map(bar).collect();
        bars.order_by(|a, b| b.figure.value.total_cmp(&a.figure.value));
        (!bars.is_empty()).then(|| Ranking {
            title: heading(&format!("{}: {}", self.kind, def.name)),
            caption: String::new(),
            axis_title: heading(&def.name) + if def.is_chance { ", in percent" } else { "" },
            bars,
        })
    }

    fn json(&self) -> KindJson<'_> {
        let entries = self.judgements().into_iter().map(|(row, judgement)| {
            let figures = self.columns.iter().enumerate().filter_map(|(at, column)| {
                let ranked =
                    RankedJson { figure: row.figures[at]?.into(), rank: self.rank(row, at) };
                Some((column.name.as_str(), ranked))
            });
            let Judgement { verdict, summary, .. } = judgement;
            RowJson {
                name: &row.name,
                homebrew: row.is_homebrew,
                verdict,
                summary,
                figures: figures.collect(),
            }
        });
        KindJson {
            kind: &self.kind,
            measures: &self.measures,
            columns: &self.columns,
            entries: entries.collect(),
        }
    }
}

/// A verdict in a column of its own, and its reason beside it.
fn sentence(judgement: &Judgement, style: Style) -> String {
    const INDENT: usize = 12;
    let label = format!("{:<INDENT$}", heading(judgement.verdict.label()));
    let label = if judgement.verdict == Verdict::Ordinary { label } else { bold(&label, style) };
    let reason = wrap(&one_line(&judgement.summary), style.room() - INDENT);
    label + &reason.replace('\n', &format!("\n{:INDENT$}", ""))
}

impl Appraisal {
    pub(super) fn text(&self, style: Style) -> String {
        let mut notes = self.notes.clone();
        let rows = || self.kinds.iter().flat_map(|kind| &kind.rows);
        let mut key = Vec::new();
        key.extend(rows().any(|row| row.is_homebrew).then_some("* marks homebrew.".to_string()));
        let is_sampled =
            rows().flat_map(|row| row.figures.iter().flatten()).any(|it| it.margin.is_some());
        let more = if style.is_command { "a larger `-n` narrows" } else { "more trials narrow" };
        key.extend(is_sampled.then(|| format!("± gives 95% intervals, which {more}.")));
        if let (Some(first), false) = (self.kinds.first(), self.lists_all) {
            key.push(match style.is_command {
                true => format!(
                    "Name a kind, as in `toad balance {}`, to see all of the library's.",
                    first.kind
                ),
                false => "Choose one kind to see all of the library's.".into(),
            });
        }
        notes.extend((!key.is_empty()).then(|| key.join(" ")));
        let notes = notes.iter().map(|text| note(text, style)).collect::<Vec<_>>().join("\n");
        let kinds = self.kinds.iter().map(|kind| kind.text(self.lists_all, style));
        kinds.chain([notes]).collect::<Vec<_>>().join("\n\n").trim_end().into()
    }

    pub(super) fn json(&self) -> AppraisalJson<'_> {
        AppraisalJson {
            kinds: self.kinds.iter().map(KindReport::json).collect(),
            notes: &self.notes,
        }
    }

    /// A line for each figure of each entry, so that all kinds fit one table.
    pub(super) fn csv(&self) -> String {
        let mut out = String::new();
        let header = "kind,name,homebrew,verdict,figure,is_cost,value,low,high,rank";
        push_row(&mut out, header.split(',').map(String::from));
        for kind in &self.kinds {
            for (row, judgement) in kind.judgements() {
                let entry = [
                    text_cell(&kind.kind),
                    text_cell(&row.name),
                    row.is_homebrew.to_string(),
                    judgement.verdict.label().into(),
                ];
                let figure = |(at, column): (usize, &Column)| {
                    let [value, low, high] = estimate_cells(row.figures[at]?);
                    let rank = kind.rank(row, at).map(|rank| rank.to_string()).unwrap_or_default();
                    Some([
                        text_cell(&column.name),
                        column.is_cost.to_string(),
                        value,
                        low,
                        high,
                        rank,
                    ])
                };
                let mut figures: Vec<_> =
                    kind.columns.iter().enumerate().filter_map(figure).collect();
                figures.resize(figures.len().max(1), Default::default());
                figures
                    .into_iter()
                    .for_each(|cells| push_row(&mut out, entry.clone().into_iter().chain(cells)));
            }
        }
        out
    }

    pub(super) fn svg(&self, pixels: u32) -> String {
        let mut rankings: Vec<_> = self.kinds.iter().flat_map(KindReport::rankings).collect();
        if rankings.is_empty() {
            let caption = "No entry changes anything in any trial.".into();
            rankings.push(Ranking {
                title: "Balance".into(),
                caption,
                axis_title: String::new(),
                bars: Vec::new(),
            });
        }
        rankings_svg("Balance", &rankings, pixels)
    }
}
