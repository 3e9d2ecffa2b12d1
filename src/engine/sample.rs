//! A simulation in parts, for callers that have several processes but no threads, as a page has.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::question::{Method, meant_odds};
use super::{Answer, Engine, Failure, Question};
use crate::diagnostic::error;
use crate::display::Outcomes;
use crate::report::{Measure, Series};
use crate::sample::{BLOCK, nothing_given};
use crate::value::{Data, Distribution, Outcome};

/// Some of the trials of a question, counted. It can be sent through serde to another engine of
/// the same release, but is not meant to be stored.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    /// How many trials were run, with those that `given` discarded.
    trials: u64,
    series: Vec<Series>,
}

impl Sample {
    /// A part must start at a multiple of this many trials.
    pub const STEP: u64 = BLOCK;

    /// Adds the counts of other trials of the same question, in any order.
    pub fn add(&mut self, other: Sample) {
        self.trials += other.trials;
        for (index, series) in other.series.into_iter().enumerate() {
            match self.series.get_mut(index) {
                Some(known) => known.odds = together(&known.odds, &series.odds),
                None => self.series.push(series),
            }
        }
    }
}

fn together(a: &Distribution<Data>, b: &Distribution<Data>) -> Distribution<Data> {
    let outcomes = Outcomes::new(&[a, b], Measure::Exactly);
    let sizes = [a, b].map(|odds| odds.trials.unwrap_or(0));
    let trials = sizes[0] + sizes[1];
    let outcome = |(row, value): (usize, &&Data)| {
        let count = |at: usize| (outcomes.chance(at, &(row..row + 1)).p * sizes[at] as f64).round();
        Outcome {
            value: (*value).clone(),
            p: (count(0) + count(1)) / trials as f64,
            fraction: None,
        }
    };
    let outcomes = outcomes.values.iter().enumerate().map(outcome).collect();
    Distribution { outcomes, lost: 0.0, trials: Some(trials), decisions: None }
}

impl Engine {
    /// Runs some of the trials that [`Engine::simulate`] would, counted from 0. With one seed,
    /// parts that cover all of them add up to the same odds.
    pub fn sample(&mut self, question: &Question, trials: Range<u64>) -> Result<Sample, Failure> {
        self.begin();
        if !trials.start.is_multiple_of(BLOCK) || trials.is_empty() || !question.is_for_odds() {
            return Err(error("bad-sample", "These trials cannot be run as a part.")
                .help("Start at a multiple of 32, and ask for plain odds or means.")
                .into());
        }
        let series = self.all_series(question, Method::Part(trials.start, trials.end))?;
        Ok(Sample { trials: trials.end - trials.start, series })
    }

    /// The odds as far as a sample shows them.
    pub fn estimate(&self, question: &Question, sample: &Sample) -> Result<Answer, Failure> {
        if sample.series.is_empty() || sample.series.iter().any(|it| it.odds.outcomes.is_empty()) {
            return Err(nothing_given(sample.trials).into());
        }
        let meant = |series: &Series| {
            meant_odds(series.odds.clone(), false).map(|odds| Series { odds, ..series.clone() })
        };
        self.shown_odds(question, sample.series.iter().map(meant).collect::<Result<_, _>>()?)
    }
}
