//! Break-even: going through a sweep until its mean or chance reaches a figure.

use super::answer::Body;
use super::question::{Binding, Method, series_of};
use super::{Answer, Engine, Failure, Question, Script};
use crate::diagnostic::{Diagnostic, Fallible, error, warning};
use crate::display::figure;
use crate::report::studies::{Reach, Search, Study};
use crate::report::{Figure, Series, no_mean};

/// The trials of a first look at an item. Each further look has four times as many.
const FIRST_LOOK: u64 = 250;

impl Engine {
    /// Searches the last sweep, once for each script and each value of the earlier sweeps.
    pub(super) fn reach(
        &mut self,
        question: &Question,
        method: Method,
        target: f64,
    ) -> Result<Answer, Failure> {
        let Some(earlier) = question.sweeps.len().checked_sub(1) else {
            return Err(error(
                "bad-reach",
                "To find where a figure is reached, something must change.",
            )
            .help("Give a name and the values to try for it.")
            .command_help("Add the values to try, as in `--for \"n in 1..20\"`.")
            .into());
        };
        if !target.is_finite() {
            return Err(error("bad-reach", "The figure to reach is not a number.")
                .help("Give one such as 50.")
                .into());
        }
        let mut searches = Vec::new();
        for (label, script) in &question.scripts {
            let cases = self.cases(script, question)?;
            let is_one_search = |a: &Vec<Binding>, b: &Vec<Binding>| {
                a[..earlier].iter().zip(b).all(|(a, b)| a.code == b.code)
            };
            for (number, cases) in cases.chunk_by(is_one_search).enumerate() {
                let mut search = Search::new(target);
                for (index, case) in cases.iter().enumerate() {
                    let is_first = number + index == 0;
                    let (mut series, figure) =
                        self.look_closely((label, script), case, method, &search, is_first)?;
                    if is_first && matches!(figure, Figure::Chance(_)) {
                        self.check_chance(target)?;
                    }
                    series.bindings.rotate_right(1);
                    search.add(series, figure);
                    if search.is_over() {
                        break;
                    }
                }
                searches.push(search);
            }
        }
        Ok(self.answer(Body::Study(Study::Reach(Reach { target, searches }))))
    }

    /// The figure of one case. A sample grows until it is clear of the target, or may grow no more.
    fn look_closely(
        &mut self,
        (label, script): (&str, &Script),
        case: &[Binding],
        method: Method,
        search: &Search,
        is_first: bool,
    ) -> Result<(Series, Figure), Failure> {
        let loaded = self.load_case(script, case, is_first)?;
        let look = |method| -> Result<_, Failure> {
            let series = series_of(&loaded, label, case, method)?;
            let figure = Figure::of(&series.odds).ok_or_else(|| no_mean(label, &series.odds))?;
            Ok((series, figure))
        };
        let mut trials = FIRST_LOOK;
        while matches!(method, Method::Sampled(most) if trials * 2 <= most) {
            match look(Method::Sampled(trials)) {
                Ok((series, figure))
                    if search.is_clear(&figure, series.odds.trials.unwrap_or(0)) =>
                {
                    return Ok((series, figure));
                }
                Err(failure) if failure.diagnostics()[0].code() != "nothing-given" => {
                    return Err(failure);
                }
                _ => trials = trials.saturating_mul(4).min(u64::MAX / 2),
            }
        }
        look(method)
    }

    fn check_chance(&self, target: f64) -> Fallible<()> {
        if !(0.0..=100.0).contains(&target) {
            return Err(error("bad-reach", format!("No chance can reach {}%.", figure(target)))
                .help("The script is a condition, so give a percentage from 0 to 100."));
        }
        if target > 0.0 && target < 1.0 {
            let (given, meant) = (figure(target), figure(target * 100.0));
            let doubt = warning(
                "small-chance",
                format!("Chances are in percent, so this looks for {given}%."),
            );
            self.host
                .warn(&Diagnostic::unplaced(*doubt.help(format!("For {meant}%, write {meant}."))));
        }
        Ok(())
    }
}
