//! A number line with round ticks.

use crate::display::{round_step, significant};

/// Maps numbers from `low` to `high` onto pixels from `start` to `end`.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub low: f64,
    pub high: f64,
    pub start: f64,
    pub end: f64,
}

impl Axis {
    pub fn place(&self, x: f64) -> f64 {
        let share = (x - self.low) / (self.high - self.low);
        self.start + if share.is_finite() { share } else { 0.5 } * (self.end - self.start)
    }

    /// A round distance that gives at most about `count` ticks.
    pub fn step(&self, count: usize) -> f64 {
        round_step((self.high - self.low) / count as f64)
    }

    /// Stretched to end on multiples of `step`.
    pub fn rounded(self, step: f64) -> Axis {
        let (low, high) = ((self.low / step + 1e-9).floor(), (self.high / step - 1e-9).ceil());
        Axis { low: low * step, high: high.max(low + 1.0) * step, ..self }
    }

    pub fn ticks(&self, step: f64) -> Vec<f64> {
        let first = (self.low / step - 1e-9).ceil();
        let ticks = (0..100).map(|count| significant((first + f64::from(count)) * step) + 0.0);
        ticks.take_while(|&tick| tick <= self.high + step * 1e-9).collect()
    }
}

/// The lowest and the highest of some numbers.
pub(super) fn extent(numbers: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let ends = numbers.into_iter().map(|x| (x, x));
    ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}

pub(super) fn tick_label(x: f64) -> String {
    if x != 0.0 && !(1e-5..1e9).contains(&x.abs()) { format!("{x:e}") } else { x.to_string() }
}
