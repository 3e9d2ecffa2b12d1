//! Chances and averages as people read them.

use crate::value::{Data, Distribution};

/// A normal variable is within this many standard deviations 95% of the time.
pub(crate) const Z_95: f64 = 1.959_963_984_540_054;

/// The chance of an outcome, or of several.
#[derive(Clone, Debug)]
pub(crate) struct Chance {
    /// From 0 to 1.
    pub p: f64,
    pub fraction: Option<String>,
    /// The size of the sample, if it is an estimate.
    pub trials: Option<u64>,
}

impl Chance {
    /// The 95% interval of an estimate. Wilson's form stays right for rare outcomes.
    pub fn interval(&self) -> Option<(f64, f64)> {
        let (n, p) = (self.trials?.max(1) as f64, self.p.clamp(0.0, 1.0));
        let pull = Z_95 * Z_95 / n;
        let centre = (p + pull / 2.0) / (1.0 + pull);
        let half = Z_95 * (p * (1.0 - p) / n + pull / (4.0 * n)).sqrt() / (1.0 + pull);
        Some(((centre - half).clamp(0.0, p), (centre + half).clamp(p, 1.0)))
    }

    /// How far the further end of the interval lies from the estimate.
    pub fn margin(&self) -> Option<f64> {
        self.interval().map(|(low, high)| (high - self.p).max(self.p - low))
    }

    /// What follows the percentage: a margin in points that covers the interval, or the fraction.
    pub fn detail(&self) -> Option<String> {
        let margin = self.margin();
        margin.map(|margin| format!("±{}", points(margin * 100.0))).or(self.fraction.clone())
    }
}

/// Two decimals, or up to four where that would show nothing.
fn points(x: f64) -> String {
    match x {
        0.01.. => format!("{x:.2}"),
        0.001.. => format!("{x:.3}"),
        _ => format!("{:.4}", x.max(0.0001)),
    }
}

/// A chance in percent. What is possible never shows as 0%, nor what may fail as 100%.
pub(crate) fn percent(p: f64) -> String {
    match significant(p * 100.0) {
        x if x <= 0.0 => "0.00%".into(),
        x if x < 0.0001 => "<0.0001%".into(),
        x if (99.995..100.0).contains(&x) => ">99.99%".into(),
        // A nudge, so that 3.125 rounds up as it does on paper.
        x => format!("{}%", points(x * (1.0 + 1e-13))),
    }
}

/// A mean or a spread: two decimals, or three significant digits below 1, without idle zeros.
pub(crate) fn figure(x: f64) -> String {
    if x == 0.0 {
        return "0".into();
    }
    let decimals = if x.abs() < 1.0 { (2.0 - x.abs().log10().floor()) as usize } else { 2 };
    if decimals > 12 || x.abs() >= 1e19 {
        return format!("{x:.2e}");
    }
    let x = x * (1.0 + f64::EPSILON);
    format!("{x:.decimals$}").trim_end_matches('0').trim_end_matches('.').into()
}

/// A sample's mean and its margin, both to the margin's second digit.
pub(crate) fn estimate(mean: f64, margin: f64) -> String {
    let decimals = if margin > 0.0 { (1.0 - margin.log10().floor()).min(12.0) as usize } else { 2 };
    format!("{mean:.decimals$} ±{margin:.decimals$}")
}

/// Rounded to 12 significant digits, which hides the error of adding up many chances.
pub(crate) fn significant(x: f64) -> f64 {
    format!("{x:.11e}").parse().unwrap_or(x)
}

/// The mean, without the rounding dust that would keep that of `4dF` from being 0.
pub(crate) fn true_mean(odds: &Distribution<Data>) -> Option<f64> {
    let mean = odds.mean()?;
    let is_dust = odds.sd().is_some_and(|sd| mean.abs() < sd * 1e-13);
    Some(if is_dust { 0.0 } else { significant(mean) })
}

/// Half the width of the 95% interval of a sample's mean.
pub(crate) fn mean_margin(odds: &Distribution<Data>) -> Option<f64> {
    let trials = odds.trials.filter(|&trials| trials > 1)?;
    Some(Z_95 * odds.sd()? / (trials as f64 - 1.0).sqrt())
}

/// The least of 1, 2 or 5 times a power of ten that is at least `rough`.
pub(crate) fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power);
    let step = steps.find(|&step| step >= rough * (1.0 - 1e-9)).unwrap_or(10.0 * power);
    if step.is_normal() { step } else { 1.0 }
}

/// Such as `100,000`.
pub(crate) fn with_commas(count: u64) -> String {
    match count {
        0..1_000 => count.to_string(),
        _ => format!("{},{:03}", with_commas(count / 1_000), count % 1_000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rare_and_near_certain_chances_say_so() {
        let shown = [0.0, 1e-9, 1.0 / 46_656.0, 1.0 / 32.0, 1.0 / 6.0, 0.999_999, 1.0].map(percent);
        assert_eq!(shown, ["0.00%", "<0.0001%", "0.002%", "3.13%", "16.67%", ">99.99%", "100.00%"]);
    }

    #[test]
    fn figures_are_short() {
        assert_eq!(
            [7.0, 100.0, 2.4152, -0.001_234_5].map(figure),
            ["7", "100", "2.42", "-0.00123"]
        );
    }

    #[test]
    fn an_outcome_never_seen_still_has_an_interval() {
        let (low, high) = Chance { p: 0.0, fraction: None, trials: Some(100) }.interval().unwrap();
        assert!(low == 0.0 && (high - 0.037).abs() < 0.0001, "{low} to {high}");
    }
}
