//! `toad book`. The comments on flags are the text of `--help`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use serde_json::json;

use super::files::{is_script, is_stdin, keep_other_file, write_file};
use super::{Console, Context, Done, Fail, Shared};
use crate::diagnostic::{Fallible, error};
use crate::display::{heading, safe};
use crate::engine::{find_kind, look};
use crate::report::book::{Selection, gather};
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
    /// Print only the entries of this kind; may be repeated
    #[arg(long, value_name = "KIND")]
    only: Vec<String>,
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
