//! `toad import`, `toad export` and `toad book`. The comments on flags are the text of `--help`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use serde_json::json;

use super::files::{is_script, is_stdin, keep_other_file, path_from, read_bytes, write_file};
use super::{Console, Context, Done, Fail, Shared};
use crate::diagnostic::{Diagnostic, Fallible, error};
use crate::display::{heading, safe};
use crate::engine::{Script, find_kind, look};
use crate::host::Host;
use crate::report::book::{Selection, gather};
use crate::report::{BOOK_MARKS, json};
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

#[derive(Args)]
pub(super) struct BookArgs {
    /// Scripts or libraries to load, as --use does
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write Markdown in place of HTML
    #[arg(long)]
    markdown: bool,
    /// The title, in place of the name of the world or the file
    #[arg(long)]
    title: Option<String>,
    /// Leave out the libraries' own entries and tables
    #[arg(long)]
    homebrew: bool,
    /// Print only the entries of this kind; may be repeated
    #[arg(long, value_name = "KIND")]
    only: Vec<String>,
    #[command(flatten)]
    shared: Shared,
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
    let mut upload = Upload::new(&name, &read_bytes(console, &args.file)?)?;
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

pub(super) fn book(console: &Arc<Console>, mut args: BookArgs) -> Done {
    let output = args.output.as_deref();
    keep_scripts(output, "html")?;
    let ending = output.and_then(Path::extension).map(|ending| ending.to_ascii_lowercase());
    if ending.as_ref().is_some_and(|ending| ending == "pdf") {
        let help =
            "Write it to a file that ends in `.html`, open that in a browser, and print it to PDF.";
        return Err(Fail::Usage(
            error("usage", "The book is HTML or Markdown, not PDF.").help(help),
        ));
    }
    output.map_or(Ok(()), |path| keep_other_file(path, "book", &BOOK_MARKS))?;
    args.shared.uses.append(&mut args.files);
    let loaded = Context::new(console, &args.shared).engine.browse()?;
    let (program, names) = (loaded.program(), loaded.names());
    let world = program.home_world.map(|world| program[world].name.clone());
    let script = args.shared.uses.iter().map(Path::new).rfind(|path| is_script(path));
    let file = script
        .and_then(Path::file_stem)
        .map(|stem| heading(&stem.to_string_lossy().replace('-', " ")));
    let selection = Selection {
        title: args.title.or(world).or(file).unwrap_or("Rulebook".into()),
        kinds: args.only.iter().map(|word| find_kind(&names, word)).collect::<Fallible<_>>()?,
        homebrew: args.homebrew,
    };
    let book = look(&loaded, |machine| gather(machine, &names, &selection))?;
    if book.is_empty() {
        let help =
            "Name the script that holds your entries and tables, as in `toad book spells.toad`.";
        return Err(error("empty-book", "There is nothing to put in this book.").help(help).into());
    }
    let as_markdown = args.markdown || ending.is_some_and(|ending| ending == "md");
    let text = if as_markdown { book.markdown() } else { book.html() };
    // Freeing a large book would only delay the exit.
    std::mem::forget((book, loaded));
    deliver(console, output, "book", &text)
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

/// A slip of the Tab key must not cost the user a script.
fn keep_scripts(output: Option<&Path>, ending: &str) -> Done {
    let Some(path) = output.filter(|path| is_script(path)) else { return Ok(()) };
    let fault = error(
        "usage",
        format!("`{}` is the name of a script, so it was not written.", path.display()),
    );
    Err(Fail::Usage(fault.help(format!("Write to `{}`.", path.with_extension(ending).display()))))
}

/// Writes the text to the file, or else prints it: with `--json`, under `key`.
fn deliver(console: &Console, output: Option<&Path>, key: &str, text: &str) -> Done {
    match output.filter(|path| !is_stdin(path)) {
        Some(path) => {
            write_file(path, text.as_bytes())?;
            let name = path.display().to_string();
            match console.json {
                true => console.output.line(&json::write(&json!({ "file": name }))),
                false => console.output.note(&format!("Wrote {}.", safe(&name))),
            }
        }
        None if console.json => console.output.line(&json::write(&json!({ key: text }))),
        None => console.output.write(&safe(text)),
    }
    Ok(())
}
