//! What the engine needs from the program around it. The engine does no input or output itself.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::diagnostic::{Diagnostic, Fault, error};

/// Supplies files, takes output, and can stop a running script. Every method has a default.
pub trait Host: Send + Sync {
    /// The bytes of a script. By default there are no files.
    fn read(&self, _path: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    /// Replaces a file with a script that the user has asked to save. By default none can be.
    fn write(&self, _path: &Path, _text: &str) -> io::Result<()> {
        Err(io::Error::other("files cannot be saved here"))
    }

    /// One name for all the paths that lead to a file, so that it loads once.
    fn identify(&self, path: &Path) -> PathBuf {
        tidy_path(path)
    }

    /// Takes what one `print` wrote, without a final newline.
    fn print(&self, _text: &str) {}

    /// Takes a warning about a script that is going to run.
    fn warn(&self, _warning: &Diagnostic) {}

    /// Asked thousands of times a second while a script runs, from any thread.
    fn interrupt(&self) -> Option<Interrupt> {
        None
    }

    /// Tells how much of a long solve or simulation is done, from 0 to 1. It ends with 1.
    fn progress(&self, _done: f64) {}

    /// The time since any fixed moment, for a time limit. The default is the system's clock, which
    /// WebAssembly lacks.
    fn clock(&self) -> Option<Duration> {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        cfg!(not(target_family = "wasm")).then(|| START.elapsed())
    }
}

/// Whether a name ends in `.toad`, in any letter case.
pub(crate) fn is_script(path: impl AsRef<Path>) -> bool {
    path.as_ref().as_os_str().as_encoded_bytes().to_ascii_lowercase().ends_with(b".toad")
}

/// A path without its `.` parts, and with each `..` undoing the folder before it.
pub(crate) fn tidy_path(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// The way from a folder to a file, with the `/` that every system reads. Both paths must be tidy
/// and start from the same place.
pub(crate) fn path_between(folder: &Path, file: &Path) -> String {
    let shared = folder.iter().zip(file).take_while(|(a, b)| a == b).count();
    if shared == 0 && (file.has_root() || folder.has_root()) {
        return file.display().to_string();
    }
    let up = folder.iter().skip(shared).map(|_| "..".into());
    let down = file.iter().skip(shared).map(|part| part.to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// A host's reason to stop a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interrupt {
    /// The user asked, as with Ctrl-C.
    Cancelled,
    /// The time allowed is over.
    TimedOut,
    /// The memory allowed is used up.
    OutOfMemory,
}

impl Interrupt {
    pub(crate) fn fault(self) -> Box<Fault> {
        match self {
            Interrupt::Cancelled => error("interrupted", "Stopped at your request."),
            Interrupt::TimedOut => error("timeout", "The script ran past its time limit.")
                .help("Look for a loop that never ends, or ask for less.")
                .command_help(
                    "Look for a loop that never ends, or allow more time with `--timeout`.",
                ),
            Interrupt::OutOfMemory => error(
                "out-of-memory",
                "The script needs more memory than it may use.",
            )
            .help("Keep fewer or smaller values; for odds, try `simulate`.")
            .command_help(
                "The limit is 2 GB. Keep fewer or smaller values; for odds, try `toad sim`.",
            ),
        }
    }
}

impl Fault {
    /// Whether the host stopped the script, so that no further work should be tried.
    pub(crate) fn is_interrupt(&self) -> bool {
        matches!(self.code, "interrupted" | "timeout" | "out-of-memory")
    }
}
