//! One type for every error and warning, whichever stage finds it.

mod excerpt;
mod render;
mod source;
mod words;

pub(crate) use excerpt::{is_unsafe, safe};
pub use render::Diagnostic;
pub(crate) use source::{FileId, Source, Sources, Span};
pub(crate) use words::{
    MOST_WORDS, article, did_you_mean, join_words, nearest, nearest_field, plural, reason,
};

/// Whether a diagnostic stops the script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The script cannot run, or cannot go on.
    Error,
    /// The script runs, but probably not as its author meant.
    Warning,
}

/// A fault or a doubt: its place, its cause in the game's words, and the fix.
///
/// Values and dice raise faults without a place, and the evaluator adds it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fault {
    pub severity: Severity,
    /// A stable kebab-case name for the kind of fault, such as `unknown-name`.
    pub code: &'static str,
    pub message: String,
    pub help: Option<String>,
    /// Takes the place of `help` when the `toad` command is the caller, so it may name flags.
    pub command_help: Option<String>,
    pub span: Option<Span>,
    /// A few words to show under the place.
    pub label: Option<String>,
    /// Other places that explain this one.
    pub related: Vec<(Span, String)>,
    /// Text that mends the fault when it replaces the span.
    pub fix: Option<(Span, String)>,
    /// The calls that led here, innermost first.
    pub calls: Vec<Span>,
}

/// The result of work that can fail. The fault is boxed to keep success small.
pub(crate) type Fallible<T> = Result<T, Box<Fault>>;

/// An error without a place yet.
#[cold]
pub(crate) fn error(code: &'static str, message: impl Into<String>) -> Box<Fault> {
    Box::new(Fault {
        severity: Severity::Error,
        code,
        message: message.into(),
        help: None,
        command_help: None,
        span: None,
        label: None,
        related: Vec::new(),
        fix: None,
        calls: Vec::new(),
    })
}

/// A warning without a place yet.
#[cold]
pub(crate) fn warning(code: &'static str, message: impl Into<String>) -> Box<Fault> {
    let mut fault = error(code, message);
    fault.severity = Severity::Warning;
    fault
}

impl Fault {
    /// Gives the fault a place, unless it has a closer one already.
    pub fn at(mut self: Box<Self>, span: Span) -> Box<Self> {
        self.span.get_or_insert(span);
        self
    }

    pub fn help(mut self: Box<Self>, help: impl Into<String>) -> Box<Self> {
        (self.help, self.command_help) = (Some(help.into()), None);
        self
    }

    /// Words the help just given for users of the `toad` command.
    pub fn command_help(mut self: Box<Self>, help: impl Into<String>) -> Box<Self> {
        self.command_help = Some(help.into());
        self
    }

    /// Sets the help if there is any to give, and otherwise keeps the earlier one.
    pub fn maybe_help(self: Box<Self>, help: Option<String>) -> Box<Self> {
        help.into_iter().fold(self, Fault::help)
    }

    pub fn label(mut self: Box<Self>, label: impl Into<String>) -> Box<Self> {
        self.label = Some(label.into());
        self
    }

    pub fn related(mut self: Box<Self>, span: Span, why: impl Into<String>) -> Box<Self> {
        self.related.push((span, why.into()));
        self
    }

    pub fn fix(mut self: Box<Self>, span: Span, replacement: impl Into<String>) -> Box<Self> {
        self.fix = Some((span, replacement.into()));
        self
    }

    /// Offers the candidate nearest to a misspelt `word` as the help, and as the fix for `span`.
    pub fn suggest<'a>(
        self: Box<Self>,
        word: &str,
        span: Span,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Box<Self> {
        match nearest(word, candidates) {
            Some(near) => self.help(format!("Did you mean `{near}`?")).fix(span, near),
            None => self,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Why evaluation left an expression early. One word, so that results stay small.
#[derive(Debug)]
pub(crate) enum Stop {
    Fault(Box<Fault>),
    /// Not a fault: a `break`, a `return` or the like, which the evaluator keeps beside it.
    Signal,
}

/// The result of running code.
pub(crate) type Eval<T> = Result<T, Stop>;

impl From<Box<Fault>> for Stop {
    fn from(fault: Box<Fault>) -> Stop {
        Stop::Fault(fault)
    }
}

impl Stop {
    /// Changes the fault, if this is one.
    #[cold]
    pub fn amend(self, change: impl FnOnce(Box<Fault>) -> Box<Fault>) -> Stop {
        match self {
            Stop::Fault(fault) => Stop::Fault(change(fault)),
            Stop::Signal => Stop::Signal,
        }
    }

    /// Gives a fault its place, unless it has a closer one already.
    #[cold]
    pub fn at(self, span: Span) -> Stop {
        self.amend(|fault| fault.at(span))
    }
}
