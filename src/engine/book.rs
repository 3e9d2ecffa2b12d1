//! What the world offers, as a rulebook.

use std::path::Path;

use serde::Deserialize;

use super::catalog::{find_kind, look};
use super::{Engine, Failure};
use crate::diagnostic::{Fallible, error};
use crate::display::heading;
use crate::host::is_script;
use crate::report::book::{Book, Selection, gather};

/// What goes into a book, and in which form. Start from the default, and set what you need.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BookOptions {
    /// With none, the book is named after the world, or else after the last file that is used.
    pub title: Option<String>,
    /// Prints only the entries of these kinds.
    pub only: Vec<String>,
    /// Leaves out the libraries' own entries and tables.
    pub homebrew: bool,
    /// Writes Markdown in place of HTML.
    pub markdown: bool,
}

impl Engine {
    /// What the world offers as a rulebook: one HTML page that needs no other file.
    pub fn book(&mut self, title: &str) -> Result<String, Failure> {
        let options = BookOptions { title: Some(title.into()), ..BookOptions::default() };
        Ok(self.gather_book(&options)?.html())
    }

    /// A rulebook of what the options choose. It fails if that is nothing.
    pub fn book_with(&mut self, options: &BookOptions) -> Result<String, Failure> {
        let book = self.gather_book(options)?;
        if book.is_empty() {
            return Err(error("empty-book", "There is nothing to put in this book.")
                .help("Load a script that holds entries or tables.")
                .command_help(
                    "Name the script that holds your entries and tables, as in \
                     `toad book spells.toad`.",
                )
                .into());
        }
        Ok(if options.markdown { book.markdown() } else { book.html() })
    }

    fn gather_book(&mut self, options: &BookOptions) -> Result<Book, Failure> {
        let loaded = self.browse()?;
        let (program, names) = (loaded.program(), loaded.names());
        let world = program.home_world.map(|world| program[world].name.clone());
        let script = self.settings().uses.iter().map(Path::new).rfind(|path| is_script(path));
        let file = script
            .and_then(Path::file_stem)
            .map(|stem| heading(&stem.to_string_lossy().replace('-', " ")));
        let kinds = options.only.iter().map(|word| find_kind(&names, word));
        let selection = Selection {
            title: options.title.clone().or(world).or(file).unwrap_or("Rulebook".into()),
            kinds: kinds.collect::<Fallible<_>>()?,
            homebrew: options.homebrew,
        };
        look(&loaded, |machine| gather(machine, &names, &selection))
    }
}
