//! One open document, and what has been worked out about it since it last changed.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use lsp_types::{PublishDiagnosticsParams, Uri};

use super::diagnostics::{Finding, findings};
use super::host::{Workspace, identify};
use super::place::Lines;
use crate::diagnostic::FileId;
use crate::engine::{Scope, Script};
use crate::session::{Loaded, Named, Purpose};

/// How long the fields, tables and worlds of a document may take to check.
pub(super) const CHECK_TIME: Duration = Duration::from_secs(3);

pub(super) struct Document {
    pub uri: Uri,
    pub path: PathBuf,
    version: i32,
    /// With `\n` for every line ending, as the engine reads it. No line or column moves by that.
    pub text: Arc<str>,
    pub has_crlf: bool,
    pub changed: Instant,
    /// The identities of the files that it was last seen to use.
    pub reads: Vec<PathBuf>,
    pub findings: Option<Vec<Finding>>,
    meaning: Option<Rc<Meaning>>,
}

/// What the names in a document mean.
pub(super) struct Meaning {
    pub loaded: Loaded,
    names: Vec<Named>,
    /// The document among the program's sources.
    pub file: Option<FileId>,
}

impl Meaning {
    pub fn scope(&self) -> Scope<'_> {
        Scope::of(&self.loaded, &self.names)
    }
}

impl Document {
    pub fn new(uri: Uri, path: PathBuf, version: i32, text: &str) -> Document {
        let plain = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Document {
            uri,
            path,
            version,
            text: plain.into(),
            has_crlf: text.contains("\r\n"),
            changed: Instant::now(),
            reads: Vec::new(),
            findings: None,
            meaning: None,
        }
    }

    pub fn lines(&self) -> Lines<'_> {
        Lines::of(&self.text)
    }

    /// Drops what was worked out, because a file that it rests on has changed.
    pub fn forget(&mut self) {
        (self.findings, self.meaning) = (None, None);
    }

    fn load(&mut self, workspace: &Arc<Workspace>, purpose: Purpose, allowed: Duration) -> Loaded {
        let script = Script::unsaved(&self.path, &*self.text);
        let loaded = workspace.engine(allowed).analyse(&script, purpose);
        self.reads = loaded.files().iter().map(|path| identify(path)).collect();
        loaded
    }

    pub fn file_in(&self, loaded: &Loaded) -> Option<FileId> {
        let name = self.path.display().to_string();
        let mut sources = loaded.program().sources.iter();
        sources.find(|(_, source)| source.name == name).map(|(file, _)| file)
    }

    /// Finds what `toad check` would, unless a message cuts that short.
    pub fn check(&mut self, workspace: &Arc<Workspace>) {
        let loaded = self.load(workspace, Purpose::Check, CHECK_TIME);
        if loaded.diagnostics.iter().all(|it| it.code() != "interrupted") {
            self.findings = Some(findings(self, &loaded));
        }
    }

    pub fn published(&self) -> Option<PublishDiagnosticsParams> {
        let diagnostics = self.findings.as_ref()?.iter().map(|it| it.diagnostic.clone()).collect();
        Some(PublishDiagnosticsParams::new(self.uri.clone(), diagnostics, Some(self.version)))
    }

    pub fn meaning(&mut self, workspace: &Arc<Workspace>) -> Rc<Meaning> {
        if let Some(meaning) = &self.meaning {
            return meaning.clone();
        }
        // Names are resolved before anything is evaluated, so evaluation gets no time at all.
        let loaded = self.load(workspace, Purpose::Browse, Duration::ZERO);
        let meaning = Meaning { names: loaded.names(), file: self.file_in(&loaded), loaded };
        self.meaning.insert(Rc::new(meaning)).clone()
    }
}
