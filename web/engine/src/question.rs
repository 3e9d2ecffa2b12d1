//! Turning what the page asks about the open script into the engine's questions.

use serde::Deserialize;
use toadscript::{Engine, Failure, Question, Script};

use crate::bench::Bench;
use crate::problems::Problem;

/// The option that stands in for a swept number, in whichever file that is.
const SWEPT_OPTION: &str = "the_swept_number";
const SWEPT_NAME: &str = "the_swept_value";
/// A longer last line makes a poor legend, so the file's name stands for it.
const LONGEST_LABEL: usize = 70;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Asked {
    /// A title, and code that takes the place of the script's last line.
    instead: Option<(String, String)>,
    /// More such code, to be shown beside it.
    compare: Vec<String>,
    measure: Measure,
    /// Asks only whether the outcome has this name, or with `false` whether it has another.
    outcome: Option<(String, bool)>,
    best: Option<Goal>,
    pub study: Option<Study>,
    /// Nothing is worked out exactly, not even inside the script.
    sampled: bool,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Measure {
    #[default]
    Exactly,
    AtLeast,
    AtMost,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Goal {
    Highest,
    Lowest,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum Study {
    Curve { axis: Axis, title: String, values: Vec<f64>, reach: Option<f64> },
    Vary { name: String, by: f64 },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum Axis {
    /// A number in a file, by its place as JavaScript counts.
    Numeral {
        file: String,
        from: usize,
        to: usize,
    },
    Option(String),
}

/// The comparisons that failed, each with why.
pub type Refused = Vec<(String, Vec<Problem>)>;

impl Asked {
    /// The project as it must be to answer this.
    fn prepare(&self, bench: &Bench) -> Bench {
        let mut bench = bench.clone();
        if let Some(Study::Curve { axis, .. }) = &self.study {
            let option = match axis {
                Axis::Option(name) => name,
                Axis::Numeral { file, from, to } => {
                    let text: Vec<_> = bench.text_of(file).unwrap_or("").encode_utf16().collect();
                    let [before, after] = [text.get(..*from), text.get(*to..)]
                        .map(|part| String::from_utf16_lossy(part.unwrap_or_default()));
                    let text =
                        format!("{before}({SWEPT_OPTION}){after}\noption {SWEPT_OPTION} = 1");
                    bench = bench.with_text(file, text);
                    SWEPT_OPTION
                }
            };
            bench.options.retain(|(name, _)| name != option);
            bench.options.push((option.into(), SWEPT_NAME.into()));
        }
        if self.sampled {
            bench.sampled()
        } else if self.best.is_some() || self.outcome.is_some() {
            bench.unwrapped()
        } else {
            bench
        }
    }

    /// `written` is the project as the user sees it, and `bench` is that prepared.
    fn question(&self, written: &Bench, bench: &Bench, compare: &[&String]) -> Question {
        let own = Engine::outline(bench.text()).value.map(|value| &bench.text()[value]);
        let first = match (&self.instead, self.outcome.as_ref().and(own)) {
            (Some((title, code)), _) => Question::new(title, ending_in(bench, code)),
            (_, Some(own)) => {
                Question::new(&self.title(&label(written)), ending_in(bench, &self.test(own)))
            }
            _ => Question::new(&label(written), bench.script()),
        };
        let beside = |all: Question, code: &&String| {
            all.beside(&self.title(code), ending_in(bench, &self.test(code)))
        };
        let all = compare.iter().fold(first, beside);
        let all = match self.best {
            Some(Goal::Highest) => all.best(),
            Some(Goal::Lowest) => all.best_lowest(),
            None => all,
        };
        match (&self.study, self.measure) {
            (Some(Study::Curve { title, values, reach, .. }), _) => {
                let values: Vec<_> = values.iter().map(f64::to_string).collect();
                let curve = all.for_each(SWEPT_NAME, &format!("[{}]", values.join(", ")));
                let curve = curve.titled(title);
                match reach {
                    Some(figure) => curve.reach(*figure),
                    None => curve.mean(),
                }
            }
            (Some(Study::Vary { name, by }), _) => all.vary(name, *by),
            (_, Measure::AtLeast) => all.at_least(),
            (_, Measure::AtMost) => all.at_most(),
            (_, Measure::Exactly) => all,
        }
    }

    /// Code that asks for the one outcome, if one is asked for.
    fn test(&self, code: &str) -> String {
        let Some((name, is)) = &self.outcome else { return code.into() };
        let name = serde_json::Value::from(name.as_str()).to_string().replace('{', "\\{");
        format!("text({code}\n) {} {name}", if *is { "==" } else { "!=" })
    }

    fn title(&self, roll: &str) -> String {
        match &self.outcome {
            Some((name, true)) => format!("{name}: {roll}"),
            Some((name, false)) => format!("Not {name}: {roll}"),
            None => roll.into(),
        }
    }

    /// Asks with every comparison that works, so that a slip in one does not hide the others.
    pub fn answer<T>(
        &self,
        written: &Bench,
        mut ask: impl FnMut(&mut Engine, &Question) -> Result<T, Failure>,
    ) -> Result<(T, Refused, Vec<Problem>), Failure> {
        let bench = self.prepare(written);
        let mut attempt = |compare: &[&String]| {
            let (mut engine, page) = bench.hosted();
            let answer = ask(&mut engine, &self.question(written, &bench, compare))?;
            let mut warnings = page.take_warnings();
            // Those about a line of the script are underlined in the editor already.
            warnings.retain(|warning| warning.file().is_none());
            Ok::<_, Failure>((answer, Problem::all(&warnings, written)))
        };
        let all: Vec<_> = self.compare.iter().collect();
        let failure = match attempt(&all) {
            Ok((answer, warnings)) => return Ok((answer, Vec::new(), warnings)),
            Err(failure) if all.is_empty() || is_too_large(&failure) => return Err(failure),
            Err(failure) => failure,
        };
        let (mut sound, mut refused) = (Vec::new(), Vec::new());
        attempt(&[]).map_err(|_| failure)?;
        for code in all {
            match attempt(&[code]) {
                Ok(_) => sound.push(code),
                Err(failure) => {
                    let errors = failure.diagnostics().iter().filter(|it| it.is_error());
                    refused.push((code.clone(), errors.map(Problem::unplaced).collect()));
                }
            }
        }
        attempt(&sound).map(|(answer, warnings)| (answer, refused, warnings))
    }
}

/// Sampling mends this, for the script and its comparisons alike.
fn is_too_large(failure: &Failure) -> bool {
    failure.diagnostics().iter().any(|it| ["odds-too-large", "out-of-memory"].contains(&it.code()))
}

/// What a chart calls the script: its last line, if that is short.
fn label(bench: &Bench) -> String {
    let outline = Engine::outline(bench.text());
    let is_odds = |value: &std::ops::Range<usize>| bench.text()[value.clone()].starts_with("odds");
    let shown = outline.asked.filter(|_| outline.value.as_ref().is_some_and(is_odds));
    let line = shown.or(outline.value).map(|range| &bench.text()[range]);
    let fits = |line: &&str| line.chars().count() <= LONGEST_LABEL && !line.contains('\n');
    line.filter(fits).unwrap_or(&bench.main).into()
}

/// The whole script with another last line, so that its `let`s roll anew for that line too.
fn ending_in(bench: &Bench, code: &str) -> Script {
    let mut text = bench.text().to_string();
    // An `if` or a `match` may assign the names that the new line reads, so one with braces stays.
    let value = Engine::outline(&text).value.filter(|value| !text[value.clone()].ends_with('}'));
    if let Some(value) = value {
        text.replace_range(value, "none");
    }
    Script::unsaved(&bench.main, format!("{text}\n{code}"))
}
