//! What to run, and how.

use std::path::PathBuf;

use crate::resolve::Input;

/// How scripts are loaded and run. Start from the default, and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Libraries and `.toad` files to load first. With none, code starts with `use toad`.
    pub uses: Vec<String>,
    /// The world in force: its name, or a `.toad` file that declares exactly one.
    pub world: Option<String>,
    /// Options to set, each with its value as code.
    pub options: Vec<(String, String)>,
    /// One seed gives one script the same rolls on every platform and in every release.
    pub seed: u64,
    /// The faces that the dice show, in order, instead of rolling them.
    pub dice: Option<Vec<i64>>,
    /// How many threads sampling may use. 0 means one for each core.
    pub threads: usize,
    /// How many columns charts and tables may take.
    pub width: usize,
    /// Whether text for a terminal is coloured.
    pub colour: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        let (uses, world, options, dice) = Default::default();
        Settings { uses, world, options, seed: 0, dice, threads: 0, width: 80, colour: false }
    }
}

/// A script: a file, or some code.
#[derive(Clone, Debug)]
pub struct Script(pub(super) Input);

impl Script {
    /// A file, which the host reads. It loads only the libraries that it names.
    pub fn file(path: impl Into<PathBuf>) -> Script {
        let path = path.into();
        Script(Input {
            name: path.display().to_string(),
            path: Some(path),
            text: None,
            preamble: String::new(),
        })
    }

    /// A file whose text is at hand, as in an editor.
    pub fn unsaved(path: impl Into<PathBuf>, text: impl Into<String>) -> Script {
        Script(Input { text: Some(text.into()), ..Script::file(path).0 })
    }

    /// Code, which starts with `use toad` unless [`Settings::uses`] names something.
    pub fn code(text: impl Into<String>) -> Script {
        Script(Input {
            path: None,
            name: "<code>".into(),
            text: Some(text.into()),
            preamble: String::new(),
        })
    }

    /// Gives the script the name that diagnostics show.
    pub(crate) fn named(self, name: impl Into<String>) -> Script {
        Script(Input { name: name.into(), ..self.0 })
    }

    /// Puts `let name = code` in front of the script, outside its own text.
    pub(crate) fn with_binding(mut self, name: &str, code: &str) -> Script {
        self.0.preamble += &format!("let {name} = {code}\n");
        self
    }
}
