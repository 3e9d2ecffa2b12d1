//! Comparing two things on the same dice.
//!
//! Each trial has a stream of chance of its own, so trial 7 of one thing starts from the same dice
//! as trial 7 of the other, however many the earlier trials rolled. Most of the luck then cancels
//! out of their difference.

use std::ops::Range;

use super::trials::{Halt, Runner, sampling};
use crate::diagnostic::Eval;
use crate::dice::{Chance, Rng};
use crate::display::{self, Z_95};
use crate::eval::Machine;
use crate::value::{Roll, Value};

/// Runs these trials of a seed, and hands over the value of each, or `None` if `given` discards it.
pub(crate) fn each_trial(
    machine: &mut Machine,
    roll: &Roll,
    seed: u64,
    trials: Range<u64>,
    mut take: impl FnMut(&mut Machine, Option<Value>) -> Eval<()>,
) -> Eval<()> {
    let mut runner = Runner::new(machine, roll);
    for trial in trials {
        let value = loop {
            let chance = Chance::Seeded(Rng::stream(seed, trial));
            match sampling(machine, chance, |machine| runner.once(machine)) {
                Ok(value) => break value,
                Err(Halt::Fault(fault)) => return Err(fault.into()),
                Err(Halt::Needs(global)) => {
                    machine.global(global)?.discard();
                    runner = Runner::new(machine, roll);
                }
            }
        };
        take(machine, value)?;
    }
    Ok(())
}

/// What a value adds to a mean: a number itself, and a condition 1 or 0.
pub(crate) fn figure_of(value: &Value) -> Option<f64> {
    value.as_number().map(|number| number.to_f64()).or(value.as_bool().map(f64::from))
}

/// A figure, with half the width of its 95% interval if it was sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Estimate {
    pub value: f64,
    pub margin: Option<f64>,
}

impl Estimate {
    pub fn exact(value: f64) -> Estimate {
        Estimate { value, margin: None }
    }

    /// The mean of some trials, or the chance of a condition that came up in some of them. A trial
    /// that was discarded is NaN. There is no estimate if all were.
    pub fn mean(trials: &[f64], is_chance: bool) -> Option<Estimate> {
        let (value, pulls) = pulls(trials)?;
        if is_chance && value > 0.0 {
            let kept = trials.iter().filter(|figure| !figure.is_nan()).count() as u64;
            let chance = display::Chance { p: value, fraction: None, trials: Some(kept) };
            return Some(Estimate { value, margin: chance.margin() });
        }
        let margin = without_dust(margin(pulls, trials.len()), value);
        Some(Estimate { value, margin: Some(margin) })
    }

    /// How far one exact figure lies above another.
    pub fn exact_difference(after: f64, before: f64) -> Estimate {
        Estimate::exact(without_dust(after - before, after.abs().max(before.abs())))
    }

    /// How far the mean of `after` lies above that of `before`, where each trial of one had the
    /// dice of the same trial of the other.
    pub fn difference(after: &[f64], before: &[f64]) -> Option<Estimate> {
        let count = after.len().min(before.len());
        let ((high, ups), (low, downs)) = (pulls(&after[..count])?, pulls(&before[..count])?);
        let pulls = ups.zip(downs).map(|(up, down)| up - down);
        let margin = without_dust(margin(pulls, count), high.abs().max(low.abs()));
        Some(Estimate { margin: Some(margin), ..Estimate::exact_difference(high, low) })
    }

    /// Whether it is exactly 0, or was 0 in every trial.
    pub fn is_nothing(self) -> bool {
        self.value == 0.0 && self.margin.is_none_or(|margin| margin == 0.0)
    }

    /// Whether it differs from 0 by more than luck would explain.
    pub fn is_clear(self) -> bool {
        self.value.abs() > self.margin.unwrap_or(0.0)
    }

    pub fn interval(self) -> Option<(f64, f64)> {
        self.margin.map(|margin| (self.value - margin, self.value + margin))
    }

    pub fn times(self, factor: f64) -> Estimate {
        Estimate { value: self.value * factor, margin: self.margin.map(|it| it * factor.abs()) }
    }

    /// Whether this is the larger of the two by more than luck would explain.
    pub fn surely_exceeds(self, other: Estimate) -> bool {
        self.value - other.value > self.margin.unwrap_or(0.0).hypot(other.margin.unwrap_or(0.0))
    }
}

/// Makes 0 of what is only the error of adding up figures of some size.
fn without_dust(x: f64, size: f64) -> f64 {
    if x.abs() > size.abs() * 1e-11 { x } else { 0.0 }
}

/// The mean of the trials that were kept, and how hard each trial pulls on it.
fn pulls(trials: &[f64]) -> Option<(f64, impl Iterator<Item = f64>)> {
    let kept = || trials.iter().filter(|figure| !figure.is_nan());
    let count = Some(kept().count() as f64).filter(|count| *count > 0.0)?;
    let (mean, weight) = (kept().sum::<f64>() / count, trials.len() as f64 / count);
    Some((mean, trials.iter().map(move |it| if it.is_nan() { 0.0 } else { (it - mean) * weight })))
}

fn margin(pulls: impl Iterator<Item = f64>, count: usize) -> f64 {
    let freedom = count.max(2) as f64 - 1.0;
    // Close to Student's t, which widens the interval of a small sample.
    let reach = Z_95 + 2.4 / freedom + 3.0 / (freedom * freedom);
    reach * (pulls.map(|pull| pull * pull).sum::<f64>() / freedom / count as f64).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_sample_has_students_interval() {
        // The standard error is 0.7638, and t is 2.571 for five degrees of freedom.
        let mean = Estimate::mean(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], false).unwrap();
        assert!(mean.value == 3.5 && (mean.margin.unwrap() - 1.963).abs() < 0.02, "{mean:?}");
    }

    #[test]
    fn a_condition_that_always_held_is_still_not_certain() {
        let chance = Estimate::mean(&[1.0; 100], true).unwrap();
        assert!((chance.margin.unwrap() - 0.037).abs() < 0.001, "{chance:?}");
    }

    #[test]
    fn shared_luck_cancels_and_discarded_trials_do_not_count() {
        let change = Estimate::difference(&[3.0, f64::NAN, 52.0], &[1.0, f64::NAN, 50.0]);
        assert_eq!(change, Some(Estimate { value: 2.0, margin: Some(0.0) }));
        assert_eq!(Estimate::mean(&[f64::NAN], false), None);
    }
}
