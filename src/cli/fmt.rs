//! `toad fmt`: one layout for every script.

use std::path::Path;

use serde::Serialize;

use super::args::FmtArgs;
use super::{Console, Done, Fail, files};
use crate::diagnostic::{Diagnostic, Fault, plural};
use crate::engine::{Engine, Failure};
use crate::{display, report};

/// The JSON document.
#[derive(Serialize)]
struct Tidied<'a> {
    #[serde(flatten)]
    diagnostics: report::json::Diagnostics<'a>,
    changed: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

pub(super) fn fmt(console: &Console, args: &FmtArgs) -> Done {
    console.watchdog.allow(args.timeout);
    console.begin();
    let paths = files::find_scripts(&args.paths, |_| {})?;
    let (mut changed, mut faults, mut piped) = (Vec::new(), Vec::new(), None);
    for path in &paths {
        if let Some(reason) = console.watchdog.reason_to_stop() {
            faults.push(Diagnostic::unplaced(*reason.fault()).for_command());
            break;
        }
        match tidy(console, path, args.check) {
            Ok((text, differs)) => {
                changed.extend(differs.then(|| name(path)));
                piped = piped.or(Some(text).filter(|_| files::is_stdin(path) && !args.check));
            }
            Err(failure) => faults.extend_from_slice(failure.diagnostics()),
        }
    }
    let output = &console.output;
    if console.json {
        let diagnostics = report::json::diagnostics(&faults);
        output.line(&report::json::write(&Tidied { diagnostics, changed: &changed, text: piped }));
    } else {
        if !faults.is_empty() {
            output.note(&report::diagnostics(&faults, output.error_style()));
        }
        match piped {
            // An editor that pipes a script through must get back its every character.
            Some(text) if !output.is_terminal() => output.write(&text),
            Some(text) => output.write(&display::safe(&text)),
            None if changed.is_empty() && !faults.is_empty() => {}
            None => output.line(&display::safe(&summary(&changed, paths.len(), args.check))),
        }
    }
    let is_good = faults.is_empty() && (changed.is_empty() || !args.check);
    if is_good { Ok(()) } else { Err(Fail::Reported(1)) }
}

fn name(path: &Path) -> String {
    if files::is_stdin(path) { "<stdin>".into() } else { path.display().to_string() }
}

/// The tidy text of a script, and whether that differs from the script as it was.
fn tidy(console: &Console, path: &Path, only_check: bool) -> Result<(String, bool), Failure> {
    let bytes = files::read_bytes(console, path)?;
    let text = console.decode(&bytes).map_err(|fault| {
        let message = format!("`{}`: {}", name(path), fault.message);
        Box::new(Fault { message, ..*fault })
    })?;
    let tidy = Engine::tidy(&name(path), &text)?;
    let differs = tidy != text;
    // A file from Windows keeps its line endings, or version control would see every line change.
    let first_break = bytes.iter().find(|byte| matches!(byte, b'\r' | b'\n'));
    let tidy = if first_break == Some(&b'\r') { tidy.replace('\n', "\r\n") } else { tidy };
    if differs && !only_check && !files::is_stdin(path) {
        files::write_file(path, tidy.as_bytes())?;
    }
    Ok((tidy, differs))
}

fn summary(changed: &[String], files: usize, only_check: bool) -> String {
    if changed.is_empty() {
        return format!("Nothing to tidy in {}.", plural(files, "file"));
    }
    let verb = if only_check { "Not tidy:" } else { "Tidied" };
    changed.iter().map(|name| format!("{verb} {name}")).collect::<Vec<_>>().join("\n")
}
