//! `toad import` and `toad export`. The comments on flags are the text of `--help`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::files::{is_script, is_stdin, path_from, read_bytes};
use super::tools::{deliver, keep_scripts};
use super::{Console, Context, Done, Fail, Shared};
use crate::diagnostic::{Fallible, error};
use crate::{DecimalMark, Host, Import};

#[derive(Args)]
pub(super) struct ImportArgs {
    /// What the rows are, such as spell; or `table` for rolls and their results
    kind: String,
    /// A spreadsheet (.xlsx, .ods, CSV), Markdown, JSON or plain text, or - for standard input
    file: PathBuf,
    /// Read only this tab of a workbook, or this table of a page
    #[arg(long, value_name = "NAME|NUMBER")]
    sheet: Option<String>,
    /// Write the kind too, with a field for each column
    #[arg(long)]
    new_kind: bool,
    /// Leave out the column with this heading or letter; may be repeated
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// The mark before decimals, if the sheet leaves that in doubt
    #[arg(long, value_name = "MARK", value_parser = ["point", "comma"])]
    decimal: Option<String>,
    /// For a table: its name, in place of the file's
    #[arg(long)]
    name: Option<String>,
    /// For a table: its dice, such as 2d6; or "even" for equally likely rows
    #[arg(long, value_name = "DICE")]
    roll: Option<String>,
    /// For a table: roll the dice inside results, as in "2d6 wolves"
    #[arg(long)]
    inline_dice: bool,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
pub(super) struct ExportArgs {
    /// The kind, such as spell; or with --foundry, a table
    kind: String,
    /// Write a table as a roll table for Foundry Virtual Tabletop
    #[arg(long)]
    foundry: bool,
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
    let mut options = Import::new(&args.kind);
    (options.new_kind, options.inline_dice) = (args.new_kind, args.inline_dice);
    (options.name, options.roll) = (args.name.clone(), args.roll.clone());
    (options.sheet, options.ignore) = (args.sheet.clone(), args.ignore.clone());
    options.decimal = args.decimal.as_deref().map(|mark| match mark {
        "comma" => DecimalMark::Comma,
        _ => DecimalMark::Point,
    });
    options.uses = Some(args.shared.uses.iter().map(|used| args.target.way_to(used)).collect());
    options.check().map_err(Fail::Usage)?;
    let mut engine = Context::new(console, &args.shared).engine;
    let (name, file) = match is_stdin(&args.file) {
        true => ("<stdin>".into(), "/dev/stdin".into()),
        false => (args.file.display().to_string(), args.file.clone()),
    };
    args.target.check(|| [vec![file], engine.files()].concat())?;
    let imported = engine.import(&name, &read_bytes(console, &args.file)?, &options);
    let Some(script) = imported.script() else {
        return Err(imported.diagnostics().to_vec().into());
    };
    imported.diagnostics().iter().for_each(|warning| console.warn(warning));
    deliver(console, args.target.output.as_deref(), "script", script)
}

pub(super) fn export(console: &Arc<Console>, args: &ExportArgs) -> Done {
    let output = args.target.output.as_deref();
    let mut engine = Context::new(console, &args.shared).engine;
    keep_scripts(output, if args.foundry { "json" } else { "csv" })?;
    args.target.check(|| engine.files())?;
    if args.foundry {
        return deliver(console, output, "foundry", &engine.export_foundry(&args.kind)?);
    }
    let ending = output.and_then(Path::extension).map(|ending| ending.to_ascii_lowercase());
    if ending.is_some_and(|ending| ending == "xlsx" || ending == "ods") {
        let help = "Write it to a file that ends in `.csv`, which every spreadsheet opens.";
        return Err(Fail::Usage(error("usage", "An export is CSV, not a workbook.").help(help)));
    }
    let csv = engine.export(&args.kind)?;
    // Without a byte order mark, Excel misreads every accent.
    let mark = if output.is_some_and(|path| !is_stdin(path)) { "\u{feff}" } else { "" };
    deliver(console, output, "csv", &format!("{mark}{csv}"))
}

impl Target {
    /// Refuses a file that exists, unless it may be replaced and is none of the command's `inputs`.
    fn check(&self, inputs: impl FnOnce() -> Vec<PathBuf>) -> Fallible<()> {
        let Some(path) = self.output.as_ref().filter(|path| path.is_file()) else { return Ok(()) };
        let (name, real) = (path.display(), path.canonicalize().ok());
        if inputs().iter().any(|input| real.is_some() && input.canonicalize().ok() == real) {
            let message =
                format!("`{name}` is a file that this command reads, so it was left as it is.");
            return Err(error("file-exists", message).help("Choose another name."));
        }
        let fault =
            error("file-exists", format!("`{name}` exists already, and was left as it is."));
        match self.replace {
            true => Ok(()),
            false => Err(fault.help("Choose another name, or add `--replace` to write over it.")),
        }
    }

    /// How a script that is written here must name a library or a file that the command uses.
    fn way_to(&self, used: &str) -> String {
        let folder = self.output.as_deref().and_then(Path::parent);
        match folder.filter(|it| !it.as_os_str().is_empty() && is_script(Path::new(used))) {
            Some(folder) => path_from(folder, Path::new(used)),
            None => used.into(),
        }
    }
}
