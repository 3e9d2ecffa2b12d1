//! A fault made ready for people and programs: placed in the user's own code, and drawn.

use std::fmt;
use std::sync::Arc;

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, ThemeCharacters, ThemeStyles};
use serde::{Serialize, Serializer};

use super::excerpt::{Excerpts, Place, clip, safe};
use super::{Fault, Severity, Sources, Span};

/// How many calls of the trail, and how many related places, are shown.
const MOST_PLACES: usize = 4;
/// A script can put any text in a message. More characters than this are not drawn.
const LONGEST_MESSAGE: usize = 4_000;
/// How many characters of a line of source are drawn where there is no window to fit.
const PIPED_LINE: usize = 120;

/// An error or a warning about a script: its place, its cause and its fix.
///
/// `Display` draws it with its line of source, without colour.
#[derive(Clone)]
pub struct Diagnostic(Arc<Placed>);

#[derive(Clone)]
struct Placed {
    fault: Fault,
    place: Option<Place>,
    related: Vec<(Place, String)>,
    /// Where it arose, if that was inside a library and it was moved to the user's call.
    origin: Option<Place>,
    /// The user's calls around the place, innermost first, and how many more there are.
    trail: Vec<Place>,
    more_calls: usize,
}

impl Diagnostic {
    pub(crate) fn new(mut fault: Fault, sources: &Sources) -> Diagnostic {
        let place = |span: Span| Place { source: Arc::clone(sources.get(span.file)), span };
        let mut calls = std::mem::take(&mut fault.calls);
        calls.retain(|&call| !sources.is_library(call));
        let mut origin = None;
        if fault.span.is_none_or(|span| sources.is_library(span)) && !calls.is_empty() {
            origin = fault.span.replace(calls.remove(0)).map(place);
            (fault.label, fault.fix) = (None, None);
        }
        // A call that is marked already, or a recursion repeating itself, tells nothing new.
        calls.retain(|&call| Some(call) != fault.span);
        calls.dedup();
        let related = fault.related.iter().take(MOST_PLACES);
        Diagnostic(Arc::new(Placed {
            place: fault.span.map(place),
            related: related.map(|(span, why)| (place(*span), why.clone())).collect(),
            origin,
            trail: calls.iter().copied().take(MOST_PLACES).map(place).collect(),
            more_calls: calls.len().saturating_sub(MOST_PLACES),
            fault,
        }))
    }

    /// A fault that belongs to no script, such as a file that cannot be read.
    pub(crate) fn unplaced(fault: Fault) -> Diagnostic {
        let fault = Fault { span: None, related: Vec::new(), calls: Vec::new(), ..fault };
        Diagnostic::new(fault, &Sources::default())
    }

    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.0.fault.severity
    }

    /// Whether it stops the script.
    pub fn is_error(&self) -> bool {
        self.0.fault.is_error()
    }

    /// A stable name for the kind of fault, such as `unknown-name`.
    pub fn code(&self) -> &str {
        self.0.fault.code
    }

    /// The cause, as a sentence.
    pub fn message(&self) -> &str {
        &self.0.fault.message
    }

    /// How to mend it, if that is known.
    pub fn help(&self) -> Option<&str> {
        self.0.fault.help.as_deref()
    }

    /// The file's path, or a word in angle brackets such as `<code>`.
    pub fn file(&self) -> Option<&str> {
        self.0.place.as_ref().map(|place| place.source.name.as_str())
    }

    /// The line, from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.place.as_ref().map(|place| place.line_and_column().0)
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> Option<usize> {
        self.0.place.as_ref().map(|place| place.line_and_column().1)
    }

    /// The bytes that it marks in its file's text, counted with every line ending as `\n` and
    /// without a byte order mark.
    pub fn range(&self) -> Option<std::ops::Range<usize>> {
        self.span().map(Span::range)
    }

    pub(crate) fn is_interrupt(&self) -> bool {
        self.0.fault.is_interrupt()
    }

    pub(crate) fn span(&self) -> Option<Span> {
        self.0.fault.span
    }

    #[cfg(feature = "cli")]
    pub(crate) fn fix(&self) -> Option<&(Span, String)> {
        self.0.fault.fix.as_ref()
    }

    #[cfg(feature = "cli")]
    pub(crate) fn related(&self) -> &[(Span, String)] {
        &self.0.fault.related
    }

    /// The same with the help that names the flags of the `toad` command, if it has one.
    #[cfg(feature = "cli")]
    pub(crate) fn for_command(&self) -> Diagnostic {
        let mut worded = self.clone();
        if let Some(help) = &self.0.fault.command_help {
            Arc::make_mut(&mut worded.0).fault.help = Some(help.clone());
        }
        worded
    }

    /// The fault's words alone, to be placed again in another text.
    pub(crate) fn without_places(&self) -> Fault {
        Fault { span: None, label: None, fix: None, related: Vec::new(), ..self.0.fault.clone() }
    }

    /// Draws it with its line of source. Nothing from a script can drive the terminal.
    ///
    /// With `colour` it is for a terminal, and is fitted to `width`. Without, each sentence stays
    /// on one line, so that a log can be searched.
    pub fn render(&self, width: usize, colour: bool) -> String {
        let placed = &*self.0;
        let width = width.max(40);
        let mut excerpts = Excerpts::new(if colour { width - 10 } else { PIPED_LINE });
        if let Some(place) = &placed.place {
            excerpts.mark(place, placed.fault.label.as_deref());
        }
        for (place, why) in &placed.related {
            excerpts.mark(place, Some(why));
        }
        let theme = GraphicalTheme {
            characters: ThemeCharacters {
                error: "error:".into(),
                warning: "warning:".into(),
                ..ThemeCharacters::unicode()
            },
            styles: if colour { ThemeStyles::ansi() } else { ThemeStyles::none() },
        };
        let handler = GraphicalReportHandler::new_themed(theme)
            .without_primary_span_start()
            .with_width(width)
            .with_wrap_lines(colour)
            .with_break_words(false);
        let drawing = Drawing { diagnostic: self, excerpts };
        let mut out = String::new();
        if handler.render_report(&mut out, &drawing).is_err() {
            out = drawing.to_string();
        }
        let lines = out.lines().map(|line| line.trim_end().to_string());
        let notes = self.notes().into_iter().map(|note| format!("  note: {note}"));
        lines.chain(notes).collect::<Vec<_>>().join("\n")
    }

    fn notes(&self) -> Vec<String> {
        let Placed { origin, trail, more_calls, .. } = &*self.0;
        let mut notes = Vec::new();
        if let Some(origin) = origin {
            notes.push(format!("It arose inside the library, at {}.", origin.address()));
        }
        for call in trail {
            notes.push(format!("Reached from `{}` at {}.", call.summary(), call.address()));
        }
        if *more_calls > 0 {
            notes.push(format!("And from {} around those.", super::plural(*more_calls, "call")));
        }
        notes
    }
}

impl PartialEq for Diagnostic {
    fn eq(&self, other: &Diagnostic) -> bool {
        self.0.fault == other.0.fault && self.file() == other.file()
    }
}

/// The object that JSON documents hold.
impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            severity: &'a str,
            code: &'a str,
            message: &'a str,
            help: Option<&'a str>,
            file: Option<&'a str>,
            line: Option<usize>,
            column: Option<usize>,
        }
        let severity = if self.is_error() { "error" } else { "warning" };
        let (code, message, help) = (self.code(), self.message(), self.help());
        let (file, line, column) = (self.file(), self.line(), self.column());
        Fields { severity, code, message, help, file, line, column }.serialize(out)
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Diagnostic({})", serde_json::to_string(self).unwrap_or_default())
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(80, false))
    }
}

impl std::error::Error for Diagnostic {}

/// A diagnostic as miette wants it. It is private, so that miette is no part of the public API.
#[derive(Debug)]
struct Drawing<'a> {
    diagnostic: &'a Diagnostic,
    excerpts: Excerpts,
}

fn sentence(text: &str) -> String {
    safe(&clip(text, LONGEST_MESSAGE)).into_owned()
}

impl fmt::Display for Drawing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&sentence(self.diagnostic.message()))
    }
}

impl std::error::Error for Drawing<'_> {}

impl miette::Diagnostic for Drawing<'_> {
    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.diagnostic.severity() {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
        })
    }

    fn help<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        Some(Box::new(sentence(self.diagnostic.help()?)))
    }

    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        Some(&self.excerpts)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpts.labels.iter().cloned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::{Source, error};

    fn source(sources: &mut Sources, name: &str, text: &str, word: &str) -> Span {
        let file = sources.add(Source::new(name, text.to_string(), name == "library"));
        let start = text.find(word).unwrap();
        Span::new(file, start, start + word.len())
    }

    #[test]
    fn a_fault_in_a_library_moves_to_the_users_call() {
        let mut sources = Sources::default();
        let inside = source(&mut sources, "library", "fn f() => 1 / 0", "1 / 0");
        let call = source(&mut sources, "a.toad", "\nlet é = f()", "f()");
        let mut fault = error("zero", "No.").at(inside).label("here");
        fault.calls = vec![inside, call];
        let shown = Diagnostic::new(*fault, &sources);
        assert_eq!(
            (shown.file(), shown.line(), shown.column()),
            (Some("a.toad"), Some(2), Some(9))
        );
        let text = shown.to_string();
        assert!(text.contains("2 │ let é = f()\n   ·         ───\n"), "{text}");
        assert!(text.ends_with("note: It arose inside the library, at library:1:11."), "{text}");
    }

    #[test]
    fn a_long_line_is_shown_around_the_fault() {
        let mut sources = Sources::default();
        let line = format!("{0}oops{0}", "é + ".repeat(50_000));
        let span = source(&mut sources, "a.toad", &line, "oops");
        let text = Diagnostic::new(*error("x", "No.").at(span), &sources).to_string();
        assert!(text.contains("a.toad:1:200001") && text.contains("oops") && text.len() < 600);
    }

    #[test]
    fn nothing_in_a_script_drives_the_terminal() {
        let mut sources = Sources::default();
        let span = source(&mut sources, "\x1b[1m.toad", "\x1b[2J\u{202e} oops\x07", "oops");
        let fault = error("x", "\x1b]0;\u{9b}").at(span).help("\x08").label("\r");
        let text = Diagnostic::new(*fault, &sources).to_string();
        assert!(!text.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'), "{text}");
    }

    #[test]
    fn every_span_of_an_awkward_text_can_be_drawn() {
        let text = "\t漢é\u{301}\r\n\n\x1b a\r";
        let mut sources = Sources::default();
        let file = sources.add(Source::new("a.toad", text, false));
        for start in 0..text.len() + 2 {
            for end in 0..text.len() + 2 {
                let fault = error("x", "No.").at(Span::new(file, start, end));
                let fault = fault.related(Span::new(file, end, end), "and here");
                let drawn = Diagnostic::new(*fault, &sources).to_string();
                assert!(drawn.contains("a.toad:"), "{start}..{end}: {drawn}");
            }
        }
    }
}
