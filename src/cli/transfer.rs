//! `toad import` and `toad export`. The comments on flags are the text of `--help`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::files::{is_script, is_stdin, path_from, read_bytes};
use super::tools::{deliver, keep_scripts};
use super::{Console, Context, Done, Fail, Shared};
use crate::diagnostic::{Diagnostic, Fallible, error};
use crate::display::safe;
use crate::engine::{Script, find_kind, look};
use crate::host::Host;
use crate::transfer::{self, Decimal, Upload};

/// What the checker calls the script that an import has made.
const DRAFT: &str = "<import>";

#[derive(Args)]
pub(super) struct ImportArgs {
    /// What the rows are, such as spell; or `table` for rolls and their results
    kind: String,
    /// The spreadsheet saved as CSV, or - for standard input
    file: PathBuf,
    /// Leave out the column with this heading or letter; may be repeated
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// The mark before decimals, if the sheet leaves that in doubt
    #[arg(long, value_name = "MARK", value_parser = ["point", "comma"])]
    decimal: Option<String>,
    /// For a table: its name, in place of the file's
    #[arg(long)]
    name: Option<String>,
    /// For a table: its dice, such as 2d6
    #[arg(long, value_name = "DICE")]
    roll: Option<String>,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
pub(super) struct ExportArgs {
    /// The kind, such as spell
    kind: String,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    shared: Shared,
}

/// A file that someone may have edited since it was last written.
#[derive(Args)]
#[command(about = None, long_about = None)]
struct Target {
    /// Write to this new file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write to that file even if it exists
    #[arg(long, requires = "output")]
    replace: bool,
}

pub(super) fn import(console: &Arc<Console>, args: &ImportArgs) -> Done {
    let is_table = ["table", "tables"].contains(&args.kind.to_lowercase().as_str());
    if !is_table && (args.name.is_some() || args.roll.is_some()) {
        let fault = error("usage", "`--name` and `--roll` are only for `toad import table`.");
        return Err(Fail::Usage(fault.help("Entries take their names from the `name` column.")));
    }
    args.target.check()?;
    let mut context = Context::new(console, &args.shared);
    let name =
        if is_stdin(&args.file) { "<stdin>".into() } else { args.file.display().to_string() };
    let mut upload =
        Upload::new(&name, &read_bytes(console, &args.file)?, args.shared.encoding.as_deref())?;
    upload.ignored.clone_from(&args.ignore);
    upload.decimal = args
        .decimal
        .as_deref()
        .map(|mark| if mark == "comma" { Decimal::Comma } else { Decimal::Point });
    let (draft, uses) = if is_table {
        let stem = args
            .file
            .file_stem()
            .filter(|_| !is_stdin(&args.file))
            .map(|stem| stem.to_string_lossy().to_lowercase());
        let name = args.name.clone().or(stem).unwrap_or("imported".into());
        (transfer::import_table(&upload, &name, args.roll.as_deref()), String::new())
    } else {
        let loaded = context.engine.browse()?;
        let names = loaded.names();
        let kind = find_kind(&names, &args.kind)?;
        (
            look(&loaded, |machine| transfer::import_entries(machine, &names, kind, &upload))?,
            use_lines(args),
        )
    };
    let found = context.engine.check(&Script::code(draft.script.clone()).named(DRAFT));
    let diagnostics = draft.diagnostics(&upload, DRAFT, &found);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Err(diagnostics.into());
    }
    diagnostics.iter().for_each(|warning| console.warn(warning));
    deliver(console, args.target.output.as_deref(), "script", &(uses + &draft.script))
}

/// The lines that make a script load what this command did.
fn use_lines(args: &ImportArgs) -> String {
    let folder = args
        .target
        .output
        .as_deref()
        .and_then(Path::parent)
        .filter(|it| !it.as_os_str().is_empty());
    let line = |target: &String| match folder {
        _ if !is_script(Path::new(target)) => format!("use {}\n", safe(target)),
        Some(folder) => {
            format!("use {}\n", crate::syntax::quote(&path_from(folder, Path::new(target))))
        }
        None => format!(
            "use {}\n",
            crate::syntax::quote(&target.replace(std::path::MAIN_SEPARATOR, "/"))
        ),
    };
    let lines: String = args.shared.uses.iter().map(line).collect();
    if lines.is_empty() { "use toad\n\n".into() } else { lines + "\n" }
}

pub(super) fn export(console: &Arc<Console>, args: &ExportArgs) -> Done {
    args.target.check()?;
    let output = args.target.output.as_deref();
    keep_scripts(output, "csv")?;
    let loaded = Context::new(console, &args.shared).engine.browse()?;
    let names = loaded.names();
    let kind = find_kind(&names, &args.kind)?;
    let csv = look(&loaded, |machine| transfer::export(machine, &names, kind))?;
    // Without a byte order mark, Excel misreads every accent.
    let mark = if output.is_some_and(|path| !is_stdin(path)) { "\u{feff}" } else { "" };
    deliver(console, output, "csv", &format!("{mark}{csv}"))
}

impl Target {
    fn check(&self) -> Fallible<()> {
        let Some(path) = self.output.as_ref().filter(|path| path.is_file() && !self.replace) else {
            return Ok(());
        };
        let fault = error(
            "file-exists",
            format!("`{}` exists already, and was left as it is.", path.display()),
        );
        Err(fault.help("Choose another name, or add `--replace` to write over it."))
    }
}
