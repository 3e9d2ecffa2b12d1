//! `odds`, `chance` and `simulate`, and what scripts read from their results.

use std::rc::Rc;

use super::Call;
use crate::diagnostic::{Eval, Fallible, Fault, did_you_mean, error, join_words};
use crate::eval::Machine;
use crate::number::Number;
use crate::program::Builtin;
use crate::value::{Distribution, List, Roll, Text, Value};

const DEFAULT_TRIALS: u64 = 100_000;
const FIELDS: [&str; 8] = ["outcomes", "mean", "sd", "median", "mode", "min", "max", "lost"];
const METHODS: [&str; 3] = ["exactly", "at_least", "at_most"];
/// The built-in functions that take odds, each with a value to show in a hint.
const FUNCTIONS: [(&str, &str); 2] = [("percentile", "90"), ("map", "fn(n) => n * 10")];

type Odds = Distribution<Value>;

/// A probability as a share of the outcomes followed, in percent.
fn percent(p: f64, followed: f64) -> Fallible<Value> {
    Number::statistic(100.0 * p / followed).map(Value::from)
}

fn followed(odds: &Odds) -> f64 {
    odds.outcomes.iter().map(|outcome| outcome.p).sum()
}

impl Machine<'_> {
    pub(super) fn exact_odds(&mut self, call: Call) -> Eval<Value> {
        self.solve(&call.roll(0)).map(Value::Odds)
    }

    pub(super) fn sampled_odds(&mut self, call: Call) -> Eval<Value> {
        let trials =
            if call.given(1).is_some() { self.amount_at(call, 1)? } else { DEFAULT_TRIALS };
        if trials == 0 {
            return Err(self.unfit(call, 1, "1 or more").into());
        }
        let solver = self.setup.solver;
        Ok(Value::Odds(Rc::new(solver.simulate(self, &call.roll(0), trials)?)))
    }

    pub(super) fn chance_of(&mut self, call: Call) -> Eval<Value> {
        let odds = self.solve(&call.roll(0))?;
        self.share_of(&odds, |machine, value| {
            Ok(value.as_bool().ok_or_else(|| {
                let got = machine.describe(value);
                error("wrong-type", format!("`chance` needs a condition, but this can give {got}."))
                    .help("Compare it, as in `chance(2d6 >= 9)`, or see every outcome with `odds`.")
            })?)
        })
    }

    /// `exactly`, `at_least` and `at_most`.
    pub(super) fn chance_within(&mut self, call: Call) -> Eval<Value> {
        let Value::Odds(odds) = &call[0] else { return Err(self.unfit(call, 0, "odds").into()) };
        let target = &call[1];
        if call.builtin == Builtin::Exactly {
            let candidates = odds.outcomes.iter().map(|outcome| outcome.value.clone());
            self.check_candidates(target, candidates)?;
        }
        self.share_of(odds, |machine, value| match call.builtin {
            Builtin::AtLeast => Ok(machine.order(value, target)?.is_ge()),
            Builtin::AtMost => Ok(machine.order(value, target)?.is_le()),
            _ => machine.equal(value, target),
        })
    }

    pub(super) fn percentile_of(&mut self, call: Call) -> Eval<Value> {
        let Value::Odds(odds) = &call[0] else { return Err(self.unfit(call, 0, "odds").into()) };
        let percent = self.number_at(call, 1)?.to_f64();
        if !(0.0..=100.0).contains(&percent) {
            return Err(self.unfit(call, 1, "a number from 0 to 100").into());
        }
        self.work(odds.outcomes.len())?;
        Ok(odds.quantile(percent / 100.0).cloned().unwrap_or_default())
    }

    /// The odds of what a function gives for the outcomes. Its own dice count too.
    pub(super) fn map_odds(&mut self, odds: &Rc<Odds>, function: &Value) -> Eval<Value> {
        let outcome = Roll::call(Value::builtin(Builtin::Pick), Value::Odds(odds.clone()));
        let mapped = self.solve(&Rc::new(Roll::Applied(function.clone(), outcome)))?;
        let mut mapped = Rc::unwrap_or_clone(mapped);
        mapped.outcomes.iter_mut().for_each(|outcome| outcome.p *= 1.0 - odds.lost);
        mapped.lost = odds.lost + mapped.lost * (1.0 - odds.lost);
        mapped.trials = odds.trials;
        Ok(Value::Odds(Rc::new(mapped)))
    }

    /// One outcome, as likely as its chance.
    pub(super) fn pick_outcome(&mut self, call: Call, odds: &Odds) -> Eval<Value> {
        if call.given(1).is_some() {
            let message = "Odds have their own chances, so `pick` takes no `weights` for them.";
            return Err(error("bad-weights", message).help("Leave out the weights.").into());
        }
        let weights: Vec<_> = odds.outcomes.iter().map(|it| Number::Approx(it.p)).collect();
        Ok(odds.outcomes[self.weighted(&weights)?].value.clone())
    }

    fn share_of(
        &mut self,
        odds: &Odds,
        counts: impl Fn(&mut Self, &Value) -> Eval<bool>,
    ) -> Eval<Value> {
        self.work(odds.outcomes.len())?;
        let mut p = 0.0;
        for outcome in &odds.outcomes {
            if counts(self, &outcome.value)? {
                p += outcome.p;
            }
        }
        Ok(percent(p, followed(odds))?)
    }

    pub fn odds_field(&mut self, odds: &Odds, name: &str) -> Eval<Value> {
        self.work(odds.outcomes.len())?;
        let mut values = odds.outcomes.iter().map(|outcome| &outcome.value);
        Ok(match name {
            "outcomes" => list_outcomes(odds)?,
            "mean" => self.summary(odds, name, mean_without_noise(odds))?,
            "sd" => self.summary(odds, name, odds.sd())?,
            "median" => odds.median().cloned().unwrap_or_default(),
            "mode" => odds.mode().cloned().unwrap_or_default(),
            "min" => values.next().cloned().unwrap_or_default(),
            "max" => values.next_back().cloned().unwrap_or_default(),
            "plays" => self.list_plays(odds)?,
            "lost" => percent(odds.lost, 1.0)?,
            _ => return Err(unknown_field(name).into()),
        })
    }

    fn summary(&self, odds: &Odds, name: &str, figure: Option<f64>) -> Fallible<Value> {
        let mut values = odds.outcomes.iter().map(|outcome| &outcome.value);
        let Some(other) = values.find(|value| value.as_number().is_none()) else {
            return Number::statistic(figure.unwrap_or(f64::INFINITY)).map(Value::from);
        };
        let help = match other {
            Value::True | Value::False => "For a condition, ask for `.exactly(true)`.",
            Value::Member(_) => {
                "Ask for the odds of its `.rank`, or use `.median` or `.at_least(…)`."
            }
            _ => "Ask for the odds of a number, or use `.exactly(…)` or `.outcomes`.",
        };
        let got = self.describe(other);
        Err(error("wrong-type", format!("`.{name}` needs numbers, but one outcome is {got}."))
            .help(help))
    }
}

/// Outcomes that cancel out, as in `d6 - d6`, leave rounding noise where the mean is 0.
fn mean_without_noise(odds: &Odds) -> Option<f64> {
    let (mean, sd) = (odds.mean()?, odds.sd().unwrap_or(0.0));
    Some(if mean.abs() < sd * 1e-13 { 0.0 } else { mean })
}

fn list_outcomes(odds: &Odds) -> Fallible<Value> {
    let (keys, followed) = (["value", "chance"].map(Text::from), followed(odds));
    let mut list = List::default();
    for outcome in &odds.outcomes {
        let fields = [outcome.value.clone(), percent(outcome.p, followed)?];
        list.push(Value::record(keys.clone().into_iter().zip(fields))?)?;
    }
    Ok(list.into())
}

fn unknown_field(name: &str) -> Box<Fault> {
    if METHODS.contains(&name) {
        return error("unknown-field", format!("`.{name}` needs a value to compare with."))
            .help(format!("Put it in brackets, as in `odds(2d6).{name}(7)`."));
    }
    if let Some((_, example)) = FUNCTIONS.iter().find(|function| function.0 == name) {
        return error("unknown-field", format!("`.{name}` is a function, so it needs brackets."))
            .help(format!("Write it as in `odds(2d6).{name}({example})`."));
    }
    let fields = FIELDS.map(|field| format!("`.{field}`"));
    let methods = METHODS.map(|method| format!("`.{method}(v)`"));
    let functions = FUNCTIONS.map(|(function, _)| format!("`.{function}(…)`"));
    let all = fields.iter().chain(&methods).chain(&functions);
    let names = FIELDS.into_iter().chain(METHODS).chain(FUNCTIONS.map(|function| function.0));
    error("unknown-field", format!("Odds have no field `{name}`."))
        .help(format!("They have {}.", join_words(all, "and")))
        .maybe_help(did_you_mean(name, names))
}
