//! What the world offers, as a book for players.

use std::path::Path;

use serde::Deserialize;

use super::{Engine, Failure, find_kind, look};
use crate::diagnostic::{Diagnostic, error};
use crate::display::heading;
use crate::host::is_script;
use crate::report::book::{Choice, Selection, gather};

/// What goes into a book, and in which form. Start from the default, and set what you need.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BookOptions {
    /// With none, the book is named after the world, or else after the last file that is used.
    pub title: Option<String>,
    /// Kinds, names and tags. If there are any, the book has only what one of them fits.
    pub only: Vec<String>,
    /// Kinds, names and tags to leave out.
    pub without: Vec<String>,
    /// Leaves out the libraries' own entries and tables.
    pub homebrew: bool,
    /// Markdown in place of HTML.
    pub markdown: bool,
}

/// A finished book.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rulebook {
    /// One HTML page that needs no other file, or Markdown.
    pub text: String,
    /// One for each rule that is only code, so that the book cannot tell players what it does.
    pub warnings: Vec<Diagnostic>,
}

impl Engine {
    /// What the world offers as a rulebook: one HTML page that needs no other file.
    pub fn book(&mut self, title: &str) -> Result<String, Failure> {
        let options = BookOptions { title: Some(title.into()), ..BookOptions::default() };
        Ok(self.compile_book(&options)?.0.text)
    }

    /// A rulebook of chosen entries. It is an error if there is nothing to put in it.
    pub fn book_with(&mut self, options: &BookOptions) -> Result<Rulebook, Failure> {
        match self.compile_book(options)? {
            (book, false) => Ok(book),
            (_, true) => Err(error("empty-book", "There is nothing to put in this book.")
                .help("Add an entry or a table, or leave out less.")
                .command_help("Name the script that holds your entries and tables, as in `toad book spells.toad`.")
                .into()),
        }
    }

    /// The book, and whether it is empty.
    fn compile_book(&mut self, options: &BookOptions) -> Result<(Rulebook, bool), Failure> {
        let loaded = self.browse()?;
        let (program, names) = (loaded.program(), loaded.names());
        let world = program.home_world.map(|world| program[world].name.clone());
        let script = self.settings().uses.iter().map(Path::new).rfind(|path| is_script(path));
        let stem = script.and_then(Path::file_stem);
        let file = stem.map(|stem| heading(&stem.to_string_lossy().replace('-', " ")));
        let choice = |word: &String| {
            find_kind(&names, word).map_or_else(|_| Choice::Word(word.clone()), Choice::Kind)
        };
        let selection = Selection {
            title: options.title.clone().or(world).or(file).unwrap_or("Rulebook".into()),
            only: options.only.iter().map(choice).collect(),
            without: options.without.iter().map(choice).collect(),
            homebrew: options.homebrew,
        };
        let (book, warnings) = look(&loaded, |machine| gather(machine, &names, &selection))?;
        let warnings =
            warnings.into_iter().map(|it| loaded.diagnose(Box::new(it).into())).collect();
        let text = if options.markdown { book.markdown() } else { book.html() };
        Ok((Rulebook { text, warnings }, book.is_empty()))
    }
}
