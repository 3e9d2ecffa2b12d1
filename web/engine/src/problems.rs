//! Errors and warnings, with their places counted as JavaScript counts.

use serde::Serialize;
use toadscript::{Diagnostic, Severity};

use crate::bench::Bench;

const MOST_PROBLEMS: usize = 100;
const NO_FILE: &str = "Check its spelling, or put it in this project with the Add menu.";

#[derive(Serialize)]
pub struct Problem {
    severity: &'static str,
    code: String,
    message: String,
    help: Option<String>,
    /// There is none unless it lies in a file of the project.
    place: Option<Place>,
}

#[derive(Serialize)]
struct Place {
    file: String,
    line: usize,
    from: usize,
    to: usize,
}

/// How many UTF-16 units lie before a byte.
pub fn units(text: &str, byte: usize) -> usize {
    text.get(..byte).unwrap_or(text).encode_utf16().count()
}

impl Problem {
    /// A request that the page should never have sent.
    pub fn bad_request(cause: &serde_json::Error) -> Problem {
        Problem {
            severity: "error",
            code: "bad-request".into(),
            message: format!(
                "The page asked for something that the engine does not know: {cause}."
            ),
            help: Some("Reload the page. Your work is safe.".into()),
            place: None,
        }
    }

    pub fn unplaced(found: &Diagnostic) -> Problem {
        let help = if found.code() == "unreadable-file" { Some(NO_FILE) } else { found.help() };
        Problem {
            severity: if found.severity() == Severity::Error { "error" } else { "warning" },
            code: found.code().into(),
            message: found.message().into(),
            help: help.map(String::from),
            place: None,
        }
    }

    /// Warnings never crowd out an error.
    pub fn all(diagnostics: &[Diagnostic], bench: &Bench) -> Vec<Problem> {
        let place = |found: &Diagnostic| {
            let (file, range) = (found.file()?, found.range()?);
            let text = bench.text_of(file)?;
            let (from, to) = (units(text, range.start), units(text, range.end));
            Some(Place { file: file.into(), line: found.line()?, from, to })
        };
        let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|it| it.is_error());
        let shown = errors.into_iter().chain(warnings).take(MOST_PROBLEMS);
        shown.map(|found| Problem { place: place(found), ..Problem::unplaced(found) }).collect()
    }
}
