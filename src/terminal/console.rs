//! The engine's host at the command line: real files, the two output streams, and the limits.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use super::output::lock;
use super::watch::Watched;
use super::watchdog::Watchdog;
use super::{Done, Fail, Output, files};
use crate::diagnostic::{Diagnostic, Fallible};
use crate::display::Style;
use crate::engine::{Answer, Failure};
use crate::host::{Host, Interrupt};
use crate::syntax::decode_as;

/// As many warnings as a failure would show.
const MOST_WARNINGS: usize = 100;

pub(crate) struct Console {
    pub output: Output,
    /// Standard output is for one JSON document and nothing else.
    pub json: bool,
    /// What `--encoding` names.
    pub encoding: OnceLock<String>,
    pub watchdog: Watchdog,
    pub watched: Watched,
    pub(super) this: Weak<Console>,
    /// A script that is loaded many times, as by `--for`, warns once.
    warnings: Mutex<HashSet<String>>,
    outlasts_reader: AtomicBool,
}

impl Console {
    pub fn new(json: bool) -> Arc<Console> {
        Arc::new_cyclic(|this| Console {
            output: Output::new(),
            json,
            encoding: OnceLock::new(),
            watchdog: Watchdog::default(),
            watched: Watched::default(),
            this: this.clone(),
            warnings: Mutex::default(),
            outlasts_reader: AtomicBool::new(false),
        })
    }

    /// Lets scripts go on once nobody reads what they print, since the exit status is the result.
    pub fn outlast_reader(&self) {
        self.outlasts_reader.store(true, Relaxed);
    }

    /// The text of a file or of standard input.
    pub fn decode(&self, bytes: &[u8]) -> Fallible<String> {
        decode_as(bytes, self.encoding.get().map(String::as_str)).map(|decoded| decoded.text)
    }

    /// Prints an answer, as JSON if that was asked for.
    pub fn answer(&self, answer: &Answer) {
        self.output.paragraph(&if self.json { answer.json() } else { answer.text() });
    }

    /// Tells of a failure, as JSON if that was asked for.
    pub fn report(&self, failure: &Failure) {
        let failure = failure.for_command();
        if self.json {
            self.output.line(&failure.json());
        } else {
            self.output.note(&failure.text(self.output.error_style()));
        }
    }

    /// Tells how a command ended, and gives its exit status.
    pub fn conclude(&self, done: Done) -> u8 {
        self.end();
        let status = match done {
            Ok(()) => 0,
            Err(Fail::Faults(failure)) => {
                self.report(&failure);
                status(self.watchdog.reason_to_stop())
            }
            Err(Fail::Usage(fault)) => {
                self.report(&fault.into());
                2
            }
            Err(Fail::Reported(1)) => status(self.watchdog.reason_to_stop()),
            Err(Fail::Reported(status)) => status,
        };
        self.output.flush();
        status
    }

    pub(super) fn forget_warnings(&self) {
        lock(&self.warnings).clear();
    }
}

/// The exit status of a failure. Shells know 130 as the end of a program by Ctrl-C.
pub(super) fn status(stopped: Option<Interrupt>) -> u8 {
    if stopped == Some(Interrupt::Cancelled) { 130 } else { 1 }
}

impl Host for Console {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.watched.add(path);
        let bytes = files::read_file(path)?;
        self.expect_input(bytes.len());
        Ok(bytes)
    }

    fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        files::replace(path, text.as_bytes())
    }

    fn identify(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_path_buf())
    }

    fn print(&self, text: &str) {
        if self.json {
            self.output.note(text)
        } else {
            self.output.line(text)
        }
        if self.output.is_closed() && !self.outlasts_reader.load(Relaxed) {
            std::process::exit(0);
        }
    }

    fn warn(&self, warning: &Diagnostic) {
        let mut warnings = lock(&self.warnings);
        if warnings.len() < MOST_WARNINGS {
            let Style { width, colour, .. } = self.output.error_style();
            let text = warning.for_command().render(width, colour);
            if warnings.insert(text.clone()) {
                self.output.note(&text);
            }
        }
    }

    fn interrupt(&self) -> Option<Interrupt> {
        self.expect_work();
        if self.watchdog.take_tick() {
            self.output.flush();
        }
        self.watchdog.reason_to_stop()
    }

    fn progress(&self, done: f64) {
        self.watchdog.set_progress(done);
    }
}
