//! What to run, and how.

use std::path::PathBuf;
use std::time::Duration;

use crate::display::Style;
use crate::resolve::Input;

/// How scripts are loaded and run. Start from [`Settings::fresh`], and set what you need.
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
    /// How many threads sampling and loading may use. 0 means one for each core.
    pub threads: usize,
    /// How many columns charts and tables may take.
    pub width: usize,
    /// Whether text for a terminal is coloured.
    pub colour: bool,
    /// The encoding of files that are not Unicode, such as `windows-1251`. With none, they are
    /// read as Windows-1252.
    pub encoding: Option<String>,
    /// How long one call of the engine may run a script.
    pub time_limit: Option<Duration>,
    /// Stops a script that makes the whole process grow past this many bytes.
    pub memory_limit: Option<usize>,
    /// The `toad` command is the caller.
    pub(crate) is_command: bool,
}

/// The seed is 0, so every engine made from the default rolls the same dice.
impl Default for Settings {
    fn default() -> Settings {
        Settings {
            uses: Vec::new(),
            world: None,
            options: Vec::new(),
            seed: 0,
            dice: None,
            threads: 0,
            width: 80,
            colour: false,
            encoding: None,
            time_limit: None,
            memory_limit: None,
            is_command: false,
        }
    }
}

impl Settings {
    /// The default settings with a seed from the system's source of randomness.
    ///
    /// WebAssembly has no such source. There, set [`Settings::seed`] from the page's own.
    #[cfg(not(target_family = "wasm"))]
    pub fn fresh() -> Settings {
        use rand::TryRng;
        use std::time::UNIX_EPOCH;

        // On a system that refuses, the clock still gives each engine other dice.
        let now = |_| UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
        Settings { seed: rand::rngs::SysRng.try_next_u64().unwrap_or_else(now), ..Self::default() }
    }

    pub(crate) fn style(&self) -> Style {
        Style { width: self.width, colour: self.colour, is_command: self.is_command }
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

    /// Makes a top-level `let` of the script a global, as a declaration that reads it does.
    pub(crate) fn with_global(mut self, name: &str) -> Script {
        self.0.preamble += &format!("fn _varied() => {name}\n");
        self
    }
}
