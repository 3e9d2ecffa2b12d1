//! Earlier inputs, kept from one sitting to the next.
//!
//! The file has one JSON text a line and is only ever added to. So several REPLs can share it, a
//! crash loses nothing, and damage costs no more than the lines that it hits.

use std::env;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, plural, reason, warning};
use crate::host::Host;
use crate::terminal::Console;

/// How much of the file's end is read.
const TAIL: u64 = 1 << 20;

pub(super) struct History {
    console: Arc<Console>,
    file: Option<(PathBuf, File)>,
}

impl History {
    /// How many inputs the arrow keys reach.
    pub const LENGTH: usize = 2_000;

    /// The history and its inputs, oldest first. A problem is a warning, never an obstacle.
    pub fn open(console: Arc<Console>) -> (History, Vec<String>) {
        let mut history = History { console, file: None };
        let chosen = env::var_os("TOAD_HISTORY").filter(|path| !path.is_empty()).map(PathBuf::from);
        let home = || env::home_dir().filter(|home| home.is_dir());
        let Some(path) = chosen.or_else(|| Some(home()?.join(".toad_history"))) else {
            history.give_up("there is no home folder");
            return (history, Vec::new());
        };
        match read(&path) {
            Ok((file, bytes)) => {
                let inputs = history.parse(&path, &bytes);
                history.file = Some((path, file));
                (history, inputs)
            }
            Err(cause) => {
                history.give_up(&unusable(&path, &cause));
                (history, Vec::new())
            }
        }
    }

    pub fn add(&mut self, input: &str) {
        let Some((path, file)) = &mut self.file else { return };
        // Starting with the line break keeps this input apart from a line that was cut short.
        let line = format!("\n{}", serde_json::Value::from(input));
        if let Err(cause) = file.write_all(line.as_bytes()) {
            let why = unusable(path, &cause);
            self.give_up(&why);
        }
    }

    fn parse(&self, path: &Path, bytes: &[u8]) -> Vec<String> {
        let lines = bytes.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
        let is_typable = |input: &String| crate::display::safe(input) == input.as_str();
        let inputs: Vec<Option<String>> = lines.map(|it| serde_json::from_slice(it).ok()).collect();
        let damaged = inputs.iter().filter(|input| input.is_none()).count();
        if damaged > 0 {
            let (path, lines) = (path.display(), plural(damaged, "damaged line"));
            let fault = warning("damaged-history", format!("The history in `{path}` has {lines}."))
                .help("The rest works as usual. Delete those lines, or the file, to end this warning.");
            self.console.warn(&Diagnostic::unplaced(*fault));
        }
        inputs.into_iter().flatten().filter(is_typable).collect()
    }

    fn give_up(&mut self, why: &str) {
        self.file = None;
        let fault = warning("no-history", format!("The history will not be saved: {why}."))
            .help("Everything else works. To keep a history, set TOAD_HISTORY to a file's path.");
        self.console.warn(&Diagnostic::unplaced(*fault));
    }
}

fn unusable(path: &Path, cause: &io::Error) -> String {
    format!("`{}` cannot be written, as {}", path.display(), reason(cause))
}

/// The file, ready to be added to, and the whole lines near its end.
fn read(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.read(true).append(true).create(true).open(path)?;
    let length = file.metadata()?.len();
    let start = file.seek(SeekFrom::Start(length.saturating_sub(TAIL)))?;
    let mut bytes = Vec::new();
    (&file).take(length.min(TAIL)).read_to_end(&mut bytes)?;
    if start > 0 {
        bytes.drain(..bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len()));
    }
    Ok((file, bytes))
}
