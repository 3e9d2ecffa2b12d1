//! The result of `odds` and `simulate`.

use serde::{Deserialize, Serialize};

use super::{Data, Decision, Value};
use crate::number::Number;

/// `V` is [`Value`] in a script and [`Data`] in a report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Distribution<V> {
    /// Sorted by [`Value::outcome_order`], with no two equal.
    pub outcomes: Vec<Outcome<V>>,
    /// The probability that was not followed up. With the outcomes it adds up to 1.
    pub lost: f64,
    /// The number of trials that counted, if this was sampled.
    pub trials: Option<u64>,
    /// What is chosen, if these are the odds of best play.
    #[serde(skip, default = "Option::default")]
    pub decisions: Option<Vec<Decision<V>>>,
}

/// Where a value stands in a [`Distribution`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Outcome,
    InPlay,
}

impl<V> Distribution<V> {
    pub fn try_map<U, E>(
        &self,
        mut convert: impl FnMut(&V, Standing) -> Result<U, E>,
    ) -> Result<Distribution<U>, E> {
        let outcome = |Outcome { value, p, fraction }: &Outcome<V>| {
            Ok(Outcome {
                value: convert(value, Standing::Outcome)?,
                p: *p,
                fraction: fraction.clone(),
            })
        };
        let outcomes = self.outcomes.iter().map(outcome).collect::<Result<_, E>>()?;
        let mut decision = |it: &Decision<V>| it.try_map(|value| convert(value, Standing::InPlay));
        let decisions = self.decisions.as_ref().map(|all| all.iter().map(&mut decision).collect());
        Ok(Distribution {
            outcomes,
            lost: self.lost,
            trials: self.trials,
            decisions: decisions.transpose()?,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Outcome<V> {
    pub value: V,
    /// From 0 to 1.
    pub p: f64,
    /// Such as `1/4`, if exact fractions were asked for.
    pub fraction: Option<String>,
}

/// A value that may be a number.
pub(crate) trait Numeric {
    fn number(&self) -> Option<Number>;
}

impl Numeric for Value {
    fn number(&self) -> Option<Number> {
        self.as_number()
    }
}

impl Numeric for Data {
    fn number(&self) -> Option<Number> {
        if let Data::Number(number) = self { Some(*number) } else { None }
    }
}

impl<V: Numeric> Distribution<V> {
    /// The average of `measure` over the outcomes followed, if all are numbers.
    fn average(&self, measure: impl Fn(f64) -> f64) -> Option<f64> {
        let mut sum = 0.0;
        for outcome in &self.outcomes {
            sum += outcome.p * measure(outcome.value.number()?.to_f64());
        }
        Some(sum / self.followed()).filter(|average| average.is_finite())
    }

    fn followed(&self) -> f64 {
        self.outcomes.iter().map(|outcome| outcome.p).sum()
    }

    pub fn mean(&self) -> Option<f64> {
        self.average(|x| x)
    }

    pub fn sd(&self) -> Option<f64> {
        let mean = self.mean()?;
        self.average(|x| (x - mean) * (x - mean)).map(f64::sqrt)
    }

    /// The lowest outcome with at least half of the probability at or below it.
    pub fn median(&self) -> Option<&V> {
        self.quantile(0.5)
    }

    /// The lowest outcome with at least this share of the probability at or below it.
    pub fn quantile(&self, share: f64) -> Option<&V> {
        if share >= 1.0 {
            return self.outcomes.last().map(|outcome| &outcome.value);
        }
        let wanted = self.followed() * share * (1.0 - 2e-12);
        let mut below = 0.0;
        let reaches = |outcome: &&Outcome<V>| {
            below += outcome.p;
            below >= wanted
        };
        self.outcomes.iter().find(reaches).map(|outcome| &outcome.value)
    }

    /// The likeliest outcome, or the lowest of several that are as likely.
    pub fn mode(&self) -> Option<&V> {
        let most = self.outcomes.iter().map(|outcome| outcome.p).fold(0.0, f64::max);
        self.outcomes.iter().find(|it| it.p >= most * (1.0 - 1e-12)).map(|it| &it.value)
    }

    /// The chance of each outcome, as the fraction that it stands for if that is a simple one.
    pub fn exact_weights(&self) -> Vec<Number> {
        self.outcomes.iter().map(|outcome| Number::simplest(outcome.p)).collect()
    }
}
