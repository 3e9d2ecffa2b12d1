//! `toad book`. The comments on flags are the text of `--help`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use serde_json::json;

use super::files::{is_script, is_stdin, keep_other_file, write_file};
use super::{Console, Context, Done, Fail, Shared};
use crate::diagnostic::error;
use crate::display::safe;
use crate::engine::BookOptions;
use crate::host::Host;
use crate::report::{BOOK_MARKS, json};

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
    /// Print only what has this kind, name or tag; may be repeated
    #[arg(long, value_name = "WORD")]
    only: Vec<String>,
    /// Leave out what has this kind, name or tag; may be repeated
    #[arg(long, value_name = "WORD")]
    without: Vec<String>,
    #[command(flatten)]
    shared: Shared,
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
    let options = BookOptions {
        title: args.title,
        only: args.only,
        without: args.without,
        homebrew: args.homebrew,
        markdown: args.markdown || ending.is_some_and(|ending| ending == "md"),
    };
    let book = Context::new(console, &args.shared).engine.book_with(&options)?;
    book.warnings.iter().for_each(|warning| console.warn(warning));
    deliver(console, output, "book", &book.text)
}

/// A slip of the Tab key must not cost the user a script.
pub(super) fn keep_scripts(output: Option<&Path>, ending: &str) -> Done {
    let Some(path) = output.filter(|path| is_script(path)) else { return Ok(()) };
    let fault = error(
        "usage",
        format!("`{}` is the name of a script, so it was not written.", path.display()),
    );
    Err(Fail::Usage(fault.help(format!("Write to `{}`.", path.with_extension(ending).display()))))
}

/// Writes the text to the file, or else prints it: with `--json`, under `key`.
pub(super) fn deliver(console: &Console, output: Option<&Path>, key: &str, text: &str) -> Done {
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
