//! Runs the real `toad` in a temporary folder.
//!
//! ```ignore
//! let folder = Folder::new().file("a.toad", "2 + 3");
//! folder.toad(["run", "a.toad"]).succeeds().prints("5\n");
//! toad(["run", "1 / 0"]).fails(1).complains("zero");
//! ```

// Each test program uses its own part of this.
#![allow(dead_code)]

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

use tempfile::TempDir;

/// A guard against hangs, far above what any test needs.
const PATIENCE: Duration = Duration::from_secs(300);

/// The top of the project.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Runs `toad` in an empty folder.
pub fn toad<S: AsRef<OsStr>>(args: impl IntoIterator<Item = S>) -> Ran {
    Folder::new().toad(args)
}

/// Runs `toad` at the top of the project. Only for commands that write no file.
pub fn toad_in_project<S: AsRef<OsStr>>(args: impl IntoIterator<Item = S>) -> Ran {
    let mut command = command_in(root());
    command.args(args);
    Ran::of(command, b"")
}

/// The files under a folder of the project that have an extension, relative to its top and sorted.
pub fn project_files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let mut files = files_under(&root().join(folder));
    files.retain(|file| file.extension().is_some_and(|ending| ending == extension));
    files.iter().map(|file| file.strip_prefix(root()).unwrap().into()).collect()
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|cause| panic!("{folder:?}: {cause}"));
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|it| if it.is_dir() { files_under(&it) } else { vec![it] }).collect()
}

/// Whether tests should rewrite the outputs that they would otherwise compare.
pub fn is_refreshing() -> bool {
    std::env::var_os("TOAD_REFRESH").is_some()
}

/// What a generated file of the project holds. A refresh first replaces that with `fresh`.
pub fn saved_or_refreshed(path: &Path, fresh: &str) -> String {
    let path = root().join(path);
    if is_refreshing() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, fresh).unwrap();
    }
    fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n")
}

/// Splits a command line as a shell would, as far as the tests need it.
pub fn words(line: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut letters = line.chars();
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (None, '#') if word.is_none() => break,
            (None, ' ') => words.extend(word.take()),
            (None, '"' | '\'') => (quote, _) = (Some(letter), word.get_or_insert_default()),
            (Some(open), _) if open == letter => quote = None,
            (Some('"') | None, '\\') => word.get_or_insert_default().extend(letters.next()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.into_iter().chain(word).collect()
}

fn command_in(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toad"));
    command.current_dir(folder).env_remove("NO_COLOR").env_remove("TOAD_STDLIB");
    command
}

/// A temporary folder. Its name has a space and an accent, as users' folders do.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::Builder::new().prefix("règles du jeu ").tempdir().unwrap())
    }

    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Folder {
        self.write(name, contents);
        self
    }

    /// Adds a copy of the project's `examples/`.
    pub fn with_examples(self) -> Folder {
        self.with_copy("examples", "examples")
    }

    /// Adds a copy of a folder of the project, under a new name.
    pub fn with_copy(self, from: &str, to: &str) -> Folder {
        let from = root().join(from);
        for file in files_under(&from) {
            let name = Path::new(to).join(file.strip_prefix(&from).unwrap());
            self.write(name, fs::read(&file).unwrap());
        }
        self
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    /// `toad`, ready to start here, for tests that need its streams or its environment.
    pub fn command<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Command {
        let mut command = command_in(self.0.path());
        command.args(args).env("TOAD_HISTORY", self.path(".history"));
        command
    }

    pub fn toad<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Ran {
        self.pipe("", args)
    }

    /// Runs `toad` with something on its standard input.
    pub fn pipe<S: AsRef<OsStr>>(
        &self,
        input: impl AsRef<[u8]>,
        args: impl IntoIterator<Item = S>,
    ) -> Ran {
        Ran::of(self.command(args), input.as_ref())
    }
}

/// What one run did. A failed check shows all of it.
pub struct Ran {
    command: String,
    /// None if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    fn of(command: Command, input: &[u8]) -> Ran {
        let shown = format!("toad {:?}", command.get_args().collect::<Vec<_>>());
        let mut command = assert_cmd::Command::from_std(command);
        Ran::from_output(shown, command.write_stdin(input).timeout(PATIENCE).output().unwrap())
    }

    pub fn from_output(command: String, output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).expect("toad writes UTF-8");
        let (stdout, stderr) = (text(output.stdout), text(output.stderr));
        Ran { command, status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    fn expect(self, holds: bool, wish: &str) -> Ran {
        assert!(holds, "expected {wish}\n{self}");
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Ran {
        self.fails(0)
    }

    #[track_caller]
    pub fn fails(self, status: i32) -> Ran {
        let holds = self.status == Some(status);
        self.expect(holds, &format!("exit status {status}"))
    }

    /// Standard output is exactly this.
    #[track_caller]
    pub fn prints(self, text: &str) -> Ran {
        let holds = self.stdout == text;
        self.expect(holds, &format!("the output to be {text:?}"))
    }

    /// Standard output contains this.
    #[track_caller]
    pub fn mentions(self, text: &str) -> Ran {
        let holds = self.stdout.contains(text);
        self.expect(holds, &format!("{text:?} in the output"))
    }

    /// Neither stream contains this.
    #[track_caller]
    pub fn omits(self, text: &str) -> Ran {
        let holds = !self.stdout.contains(text) && !self.stderr.contains(text);
        self.expect(holds, &format!("no {text:?} anywhere"))
    }

    /// Standard error contains this, wherever its lines were wrapped.
    #[track_caller]
    pub fn complains(self, text: &str) -> Ran {
        let words =
            |it: &str| it.split_whitespace().filter(|&it| it != "│").collect::<Vec<_>>().join(" ");
        let holds = words(&self.stderr).contains(&words(text));
        self.expect(holds, &format!("{text:?} in standard error"))
    }

    /// Standard error is empty.
    #[track_caller]
    pub fn quietly(self) -> Ran {
        let holds = self.stderr.is_empty();
        self.expect(holds, "nothing in standard error")
    }

    /// Standard output, which must be one JSON document.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|cause| panic!("no JSON: {cause}\n{self}"))
    }
}

impl std::fmt::Display for Ran {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Ran { command, status, stdout, stderr } = self;
        write!(out, "{command}: status {status:?}\n--- output\n{stdout}--- error\n{stderr}")
    }
}
