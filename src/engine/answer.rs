//! What the engine gives back, ready to be written in any format.

use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::doc::{self, Topic};
use crate::diagnostic::{Diagnostic, Fault, error};
use crate::dice::Rolled;
use crate::display::{self, Style};
use crate::eval::Trace;
use crate::report::json::{self, Odds, Played};
use crate::report::studies::Study;
use crate::report::{self, OddsView, Series};
use crate::value::Data;

/// A result, which can be read as data, or written as text, as JSON, as CSV and, for odds, as a chart.
pub struct Answer {
    body: Body,
    style: Style,
    /// Stands for the value in a text.
    brief: Option<String>,
}

pub(super) enum Body {
    Value(Data),
    Rolled(Data, Vec<Rolled>),
    /// As the REPL shows it, with the dice beside the value.
    Entered(Data, Vec<Rolled>),
    Explained(Data, Trace),
    Odds(Vec<Series>, OddsView),
    Study(Study),
    Entries(Vec<Data>),
    /// A list of records that describe declarations.
    Listing(Data),
    /// One entry, with its sheet if its kind has one.
    Entry(Data, Option<String>),
    Topics(Vec<Topic>),
    /// Topics by name alone.
    Index(Vec<Topic>),
}

impl Answer {
    pub(super) fn new(body: Body, style: Style) -> Answer {
        Answer { body, style, brief: None }
    }

    pub(super) fn in_brief(self, brief: Option<String>) -> Answer {
        Answer { brief, ..self }
    }

    /// As the `toad` command prints it, without a final newline. It is empty for `none`.
    pub fn text(&self) -> String {
        let style = self.style;
        let shown = |value| self.shown(value);
        match &self.body {
            Body::Value(value) => shown(value),
            Body::Listing(Data::List(rows)) if rows.is_empty() => "There are none.".into(),
            Body::Listing(rows) => shown(rows),
            Body::Rolled(value, dice) => stacked(report::dice(dice, style), shown(value)),
            Body::Entered(value, dice) => beside(shown(value), dice, style),
            Body::Explained(value, trace) => stacked(report::working(trace, style), shown(value)),
            Body::Odds(series, view) => report::odds_text(series, *view, style),
            Body::Study(study) => study.text(style),
            Body::Entries(entries) => report::entry_list(entries, style),
            Body::Entry(_, Some(sheet)) => report::markdown(sheet, style),
            Body::Entry(Data::Entry(entry), None) => report::entry(entry, style),
            Body::Entry(other, None) => shown(other),
            Body::Topics(topics) => doc::text(topics, style),
            Body::Index(topics) => doc::index(topics, style),
        }
    }

    /// What best play does at each `choose`, as the tables that end [`Self::text`]. Only the odds
    /// of a single script under best play have them.
    pub fn plays_text(&self) -> Option<String> {
        match &self.body {
            Body::Odds(series, _) if series.len() == 1 => {
                display::plays(&series[0].odds, self.style)
            }
            _ => None,
        }
    }

    /// The value as `toad run` prints it, without the dice or the working.
    pub fn value_text(&self) -> String {
        match &self.body {
            Body::Rolled(value, _) | Body::Entered(value, _) | Body::Explained(value, _) => {
                self.shown(value)
            }
            _ => self.text(),
        }
    }

    fn shown(&self, value: &Data) -> String {
        match (&self.brief, value) {
            (Some(brief), _) => display::safe(brief).into_owned(),
            (None, Data::None) => String::new(),
            (None, _) => display::result(value, self.style),
        }
    }

    /// The value as any type that serde can read, such as a number or a struct of your own.
    ///
    /// A record or an entry is a map, a scale's member is its name, and `none` is an empty
    /// `Option`. An answer that is no script's value, such as a listing, gives its JSON document.
    pub fn value<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        let read = match self.script_value() {
            Some(value) => serde_json::from_value(json::value(value)),
            None => serde_json::from_str(&self.json()),
        };
        read.map_err(|cause| {
            error("wrong-type", format!("The value is not what the program asks for: {cause}."))
                .help("Change the script's value, or the type that it is read into.")
                .into()
        })
    }

    /// Every dice term that was rolled, for an answer of `roll`, `call` or `enter`.
    pub fn dice(&self) -> &[Rolled] {
        match &self.body {
            Body::Rolled(_, dice) | Body::Entered(_, dice) => dice,
            _ => &[],
        }
    }

    /// The odds of each script and case of a question, or those that are a script's value.
    /// Any other answer has none.
    pub fn odds(&self) -> Vec<Odds> {
        match (&self.body, self.script_value()) {
            (Body::Odds(series, view), _) => json::series(series, *view),
            (_, Some(Data::Odds(odds))) => vec![json::odds(odds)],
            _ => Vec::new(),
        }
    }

    fn script_value(&self) -> Option<&Data> {
        match &self.body {
            Body::Value(value)
            | Body::Rolled(value, _)
            | Body::Entered(value, _)
            | Body::Explained(value, _) => Some(value),
            _ => None,
        }
    }

    /// The JSON document that `--json` prints.
    pub fn json(&self) -> String {
        let played = |value, dice, working| {
            json::write(&Played { value: json::value(value), dice, working })
        };
        match &self.body {
            Body::Value(value) => played(value, None, None),
            Body::Rolled(value, dice) | Body::Entered(value, dice) => {
                played(value, Some(dice), None)
            }
            Body::Explained(value, trace) => played(value, None, Some(json::working(trace))),
            Body::Study(study) => study.json(),
            Body::Odds(..) => match &self.odds()[..] {
                [only] if only.label.is_none() => json::write(only),
                all => json::write(&all),
            },
            Body::Entries(entries) => {
                json::write(&Json::from_iter(entries.iter().map(json::value)))
            }
            Body::Entry(value, _) | Body::Listing(value) => json::write(&json::value(value)),
            Body::Topics(topics) | Body::Index(topics) => json::write(topics),
        }
    }

    /// The table that `--csv` prints. Documentation has none.
    pub fn csv(&self) -> Option<String> {
        match &self.body {
            Body::Value(value)
            | Body::Rolled(value, _)
            | Body::Entered(value, _)
            | Body::Explained(value, _)
            | Body::Listing(value)
            | Body::Entry(value, _) => Some(report::csv(value)),
            Body::Odds(series, view) => Some(report::odds_csv(series, *view)),
            Body::Study(study) => Some(study.csv()),
            Body::Entries(entries) => Some(report::csv(&Data::List(entries.clone()))),
            Body::Topics(_) | Body::Index(_) => None,
        }
    }

    /// The chart that `--svg` saves. It fails for anything but odds that fit on a chart.
    pub fn svg(&self) -> Result<String, Failure> {
        self.svg_within(u32::MAX)
    }

    /// The same chart for a narrow place, laid out at a width from 320 to 800 pixels.
    pub fn svg_within(&self, pixels: u32) -> Result<String, Failure> {
        match &self.body {
            Body::Odds(series, view) => Ok(report::odds_svg(series, *view, pixels)?),
            Body::Study(study) => Ok(study.svg(pixels)?),
            _ => Err(error("no-chart", "Only odds can be drawn as a chart.")
                .help("Ask for the odds of the script instead of its value.")
                .into()),
        }
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Answer").field(&self.text()).finish()
    }
}

/// One text above another. An empty one takes no line.
fn stacked(above: String, below: String) -> String {
    match (above.is_empty(), below.is_empty()) {
        (true, _) => below,
        (_, true) => above,
        _ => format!("{above}\n{below}"),
    }
}

/// A value with its dice: on the same line if both fit there.
fn beside(value: String, dice: &[Rolled], style: Style) -> String {
    if dice.is_empty() {
        return value;
    }
    let plain = report::dice_inline(dice, Style { colour: false, ..style });
    let fits = value.chars().count() + plain.chars().count() + 3 <= style.width;
    let dice = report::dice_inline(dice, style);
    if fits && !value.is_empty() && !value.contains('\n') {
        format!("{value}   {dice}")
    } else {
        stacked(value, dice)
    }
}

/// Why there is no answer: at least one error, and any warnings found with it.
#[derive(Debug)]
pub struct Failure {
    diagnostics: Vec<Diagnostic>,
    /// What `explain` had seen before the fault.
    working: Option<Arc<Trace>>,
}

impl Failure {
    /// The errors and warnings, in the order of their places.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The JSON document that `--json` prints.
    pub fn json(&self) -> String {
        json::write(&json::diagnostics(&self.diagnostics))
    }

    /// The working up to the fault, if it was kept, and then the diagnostics.
    pub(crate) fn text(&self, style: Style) -> String {
        let working = self.working.as_ref().map(|trace| report::working(trace, style));
        stacked(working.unwrap_or_default(), report::diagnostics(&self.diagnostics, style))
    }

    /// The same with the help that names the flags of the `toad` command.
    #[cfg(feature = "cli")]
    pub(crate) fn for_command(&self) -> Failure {
        let diagnostics = self.diagnostics.iter().map(Diagnostic::for_command).collect();
        Failure { diagnostics, working: self.working.clone() }
    }

    pub(super) fn after(self, working: Option<Trace>) -> Failure {
        Failure { working: working.map(Arc::new), ..self }
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(diagnostics: Vec<Diagnostic>) -> Failure {
        Failure { diagnostics, working: None }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        vec![diagnostic].into()
    }
}

impl From<Box<Fault>> for Failure {
    fn from(fault: Box<Fault>) -> Failure {
        Diagnostic::unplaced(*fault).into()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text(Style::default()))
    }
}

impl std::error::Error for Failure {}
