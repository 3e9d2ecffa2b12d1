//! `toad test` and `toad check`, which go through many files.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::args::SuiteArgs;
use super::watch::maybe_watch;
use super::{Console, Context, Done, Fail, files};
use crate::diagnostic::{Diagnostic, Fallible, plural};
use crate::display;
use crate::engine::Script;
use crate::report;

/// The seed of every test, unless `--seed` gives another.
const TEST_SEED: u64 = 1;

/// Diagnostics from many files. One in a file that several of them use is kept once.
#[derive(Default)]
struct Findings {
    diagnostics: Vec<Diagnostic>,
    seen: HashSet<(Option<String>, Option<Range<usize>>, String)>,
}

impl Findings {
    fn add(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        let is_new = |it: &Diagnostic| {
            self.seen.insert((it.file().map(String::from), it.range(), it.message().into()))
        };
        self.diagnostics.extend(diagnostics.into_iter().filter(is_new).map(|it| it.for_command()));
    }

    fn errors(&self) -> usize {
        self.diagnostics.iter().filter(|it| it.is_error()).count()
    }

    fn show(&self, console: &Console) {
        if !self.diagnostics.is_empty() {
            let style = console.output.error_style();
            console.output.note(&report::diagnostics(&self.diagnostics, style));
        }
    }

    fn done(&self) -> Done {
        if self.errors() > 0 { Err(Fail::Reported(1)) } else { Ok(()) }
    }
}

fn scripts(console: &Console, paths: &[PathBuf]) -> Fallible<Vec<(String, Script)>> {
    let read = |path: &Path| match files::is_stdin(path) {
        true => Ok(("<stdin>".into(), files::stdin_script(console)?)),
        false => Ok((path.display().to_string(), Script::file(path))),
    };
    let found = files::find_scripts(paths, |folder| console.watched.add(folder))?;
    found.iter().map(|path| read(path)).collect()
}

/// Whether the user or a limit has stopped the work, which is then said once.
fn is_stopped(console: &Console, findings: &mut Findings) -> bool {
    let Some(fault) = console.watchdog.reason_to_stop().map(|it| it.fault()) else { return false };
    if findings.diagnostics.iter().all(|it| it.code() != fault.code) {
        findings.add([Diagnostic::unplaced(*fault)]);
    }
    true
}

pub(super) fn check(console: &Arc<Console>, args: &SuiteArgs) -> Done {
    maybe_watch(console, args.watch, || {
        let mut context = Context::new(console, &args.shared);
        let scripts = scripts(console, &args.paths)?;
        let mut findings = Findings::default();
        for (_, script) in &scripts {
            findings.add(context.engine.check(script));
            if is_stopped(console, &mut findings) {
                break;
            }
        }
        if console.json {
            let document = report::json::diagnostics(&findings.diagnostics);
            console.output.line(&report::json::write(&document));
        } else {
            findings.show(console);
            console.output.line(&check_summary(&findings, scripts.len()));
        }
        findings.done()
    })
}

fn check_summary(findings: &Findings, files: usize) -> String {
    let errors = findings.errors();
    let found = match (errors, findings.diagnostics.len() - errors) {
        (0, 0) => "No problems".to_string(),
        (errors, 0) => plural(errors, "error"),
        (0, warnings) => plural(warnings, "warning"),
        (errors, warnings) => {
            format!("{} and {}", plural(errors, "error"), plural(warnings, "warning"))
        }
    };
    format!("{found} in {}.", plural(files, "file"))
}

#[derive(Serialize)]
struct Test {
    file: String,
    name: String,
    passed: bool,
}

/// The JSON document of `toad test`.
#[derive(Serialize)]
struct Tested<'a> {
    passed: usize,
    failed: usize,
    tests: &'a [Test],
    diagnostics: &'a [Diagnostic],
}

#[derive(Default)]
struct Tally {
    tests: Vec<Test>,
    unloaded: usize,
    /// A limit or the user ended the run before its last test.
    is_cut_short: bool,
    findings: Findings,
}

pub(super) fn test(console: &Arc<Console>, args: &SuiteArgs) -> Done {
    let mut shared = args.shared.clone();
    shared.seed.get_or_insert(TEST_SEED);
    console.outlast_reader();
    maybe_watch(console, args.watch, || {
        let mut context = Context::new(console, &shared);
        let mut tally = Tally::default();
        let mut scripts = scripts(console, &args.paths)?.into_iter();
        while let Some((file, script)) = scripts.next() {
            match context.engine.test(&script) {
                Ok(results) => tally.add(&file, results),
                Err(failure) => {
                    tally.unloaded += 1;
                    tally.findings.add(failure.diagnostics().to_vec());
                }
            }
            if is_stopped(console, &mut tally.findings) {
                tally.is_cut_short |= scripts.len() > 0;
                break;
            }
        }
        if console.json {
            console.output.line(&report::json::write(&tally.json()));
        } else {
            tally.findings.show(console);
            console.output.line(&display::safe(&tally.text()));
        }
        tally.findings.done()
    })
}

impl Tally {
    /// The tests after one that was stopped never ran, so they have neither passed nor failed.
    fn add(&mut self, file: &str, results: Vec<(String, Option<Diagnostic>)>) {
        let mut was_stopped = false;
        for (name, fault) in results {
            if was_stopped {
                self.is_cut_short = true;
                return;
            }
            was_stopped = fault.as_ref().is_some_and(Diagnostic::is_interrupt);
            self.tests.push(Test { file: file.into(), name, passed: fault.is_none() });
            self.findings.add(fault);
        }
    }

    fn passed_and_failed(&self) -> (usize, usize) {
        let passed = self.tests.iter().filter(|test| test.passed).count();
        (passed, self.tests.len() - passed)
    }

    fn json(&self) -> Tested<'_> {
        let (passed, failed) = self.passed_and_failed();
        Tested { passed, failed, tests: &self.tests, diagnostics: &self.findings.diagnostics }
    }

    fn text(&self) -> String {
        let failures = self.tests.iter().filter(|test| !test.passed);
        let mut lines: Vec<_> =
            failures.map(|Test { file, name, .. }| format!("FAILED {file}: {name}")).collect();
        match self.passed_and_failed() {
            (0, 0) if self.unloaded > 0 || self.is_cut_short => {}
            (0, 0) => {
                lines.push("No tests. Write one as `test \"name\" { assert 1 + 1 == 2 }`.".into())
            }
            (passed, 0) => lines.push(format!("{} passed.", plural(passed, "test"))),
            (passed, failed) => {
                lines.push(format!("{} failed, {passed} passed.", plural(failed, "test")))
            }
        }
        if self.unloaded > 0 {
            lines.push(format!("{} could not be loaded.", plural(self.unloaded, "file")));
        }
        if self.is_cut_short {
            lines.push("The later tests were not run.".into());
        }
        lines.join("\n")
    }
}
