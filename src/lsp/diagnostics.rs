//! The engine's diagnostics as an editor shows them, with their quick fixes.

use std::ops::Range;
use std::path::Path;

use lsp_types::{
    self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, TextEdit,
};

use super::document::{CHECK_TIME, Document};
use super::place::{Lines, location};
use crate::diagnostic::{Diagnostic, FileId, Sources, Span};
use crate::session::Loaded;
use crate::syntax::tokens;

const MOST_SHOWN: usize = 100;

pub(super) struct Finding {
    pub diagnostic: lsp::Diagnostic,
    /// What the fix is called, and what it does.
    pub fix: Option<(String, TextEdit)>,
}

pub(super) fn findings(document: &Document, loaded: &Loaded) -> Vec<Finding> {
    let page = Page {
        text: &document.text,
        lines: document.lines(),
        file: document.file_in(loaded),
        sources: &loaded.program().sources,
    };
    // A doubt about another file is for whoever has that file open.
    let matters = |it: &&Diagnostic| it.is_error() || it.span().is_none_or(|span| page.has(span));
    loaded.diagnostics.iter().filter(matters).take(MOST_SHOWN).map(|it| page.finding(it)).collect()
}

struct Page<'d> {
    text: &'d str,
    lines: Lines<'d>,
    file: Option<FileId>,
    sources: &'d Sources,
}

impl Page<'_> {
    fn has(&self, span: Span) -> bool {
        Some(span.file) == self.file
    }

    fn finding(&self, found: &Diagnostic) -> Finding {
        let (mut message, mut related) = (sentences(found), found.related().to_vec());
        let bytes = match found.span() {
            Some(span) if self.has(span) => span.range(),
            Some(span) => {
                let path = Path::new(&self.sources.get(span.file).name);
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                message = format!("In {name}, line {}: {message}", found.line().unwrap_or(1));
                related.insert(0, (span, found.message().into()));
                self.use_of(&name)
            }
            None => 0..0,
        };
        let related = related.into_iter().filter_map(|(span, message)| {
            Some(DiagnosticRelatedInformation { location: location(span, self.sources)?, message })
        });
        let is_error = found.is_error() && found.code() != "timeout";
        let diagnostic = lsp::Diagnostic {
            range: self.lines.range(bytes),
            severity: Some(if is_error {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            }),
            code: Some(NumberOrString::String(found.code().into())),
            source: Some("toad".into()),
            message,
            related_information: Some(related.collect::<Vec<_>>()).filter(|it| !it.is_empty()),
            ..lsp::Diagnostic::default()
        };
        let fix = found.fix().filter(|(span, _)| self.has(*span)).map(|(span, text)| {
            let edit = TextEdit::new(self.lines.range(span.range()), text.clone());
            (fix_title(self.sources.text(*span).trim(), text.trim()), edit)
        });
        Finding { diagnostic, fix }
    }

    /// What follows the `use` that names a file, or else the first one.
    fn use_of(&self, name: &str) -> Range<usize> {
        let tokens = tokens(self.text);
        let uses = tokens.windows(2).filter(|pair| &self.text[pair[0].range.clone()] == "use");
        let targets: Vec<_> = uses.map(|pair| pair[1].range.clone()).collect();
        let containing =
            |word: &str| targets.iter().find(|&it| self.text[it.clone()].contains(word));
        containing(name)
            .or_else(|| containing(".toad"))
            .or(targets.first())
            .cloned()
            .unwrap_or(0..0)
    }
}

fn sentences(found: &Diagnostic) -> String {
    match found.help() {
        _ if found.code() == "timeout" => format!(
            "Checking stopped here after {} seconds.\nLook for a loop that never ends. \
             `toad check` has no time limit.",
            CHECK_TIME.as_secs()
        ),
        Some(help) => format!("{}\n{help}", found.message()),
        None => found.message().into(),
    }
}

fn fix_title(old: &str, new: &str) -> String {
    match (old, new) {
        ("", new) => format!("Add {new}"),
        (old, "") => format!("Remove {old}"),
        (_, new) => format!("Change to {new}"),
    }
}
