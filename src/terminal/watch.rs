//! `--watch`: doing a command again when a file that it read changes.
//!
//! It compares times and sizes a few times a second. That works on every system and disk, and
//! sees through editors that save by replacing the file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use super::output::lock;
use super::{Console, Done, Fail};
use crate::diagnostic::error;
use crate::display;
use crate::host::Interrupt;

const LOOK_EVERY: Duration = Duration::from_millis(150);
/// An editor may save in several steps.
const SETTLE: Duration = Duration::from_millis(50);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

#[derive(PartialEq)]
enum Stamp {
    Missing,
    File(Option<SystemTime>, u64),
    /// The scripts and folders in it. Other files come and go, a saved chart among them.
    Folder(Vec<PathBuf>),
}

impl Stamp {
    fn of(path: &Path) -> Stamp {
        match path.metadata() {
            Ok(folder) if folder.is_dir() => {
                let entries = path.read_dir().into_iter().flatten().flatten().map(|it| it.path());
                let mut paths: Vec<_> =
                    entries.filter(|it| super::files::is_script(it) || it.is_dir()).collect();
                paths.sort();
                Stamp::Folder(paths)
            }
            Ok(file) => Stamp::File(file.modified().ok(), file.len()),
            Err(_) => Stamp::Missing,
        }
    }
}

/// How each file looked just before it was read. It is empty unless something is being watched.
#[derive(Default)]
pub(crate) struct Watched(Mutex<Option<HashMap<PathBuf, Stamp>>>);

impl Watched {
    pub fn add(&self, path: &Path) {
        if let Some(stamps) = lock(&self.0).as_mut() {
            stamps.entry(path.into()).or_insert_with(|| Stamp::of(path));
        }
    }
}

/// Does a command once or, if asked to watch, until Ctrl-C.
pub(crate) fn maybe_watch(console: &Console, watch: bool, command: impl Fn() -> Done) -> Done {
    if !watch {
        return command();
    }
    let output = &console.output;
    let is_over =
        || console.watchdog.reason_to_stop() == Some(Interrupt::Cancelled) || output.is_closed();
    console.start_watchdog();
    loop {
        *lock(&console.watched.0) = Some(HashMap::new());
        console.conclude(command());
        let stamps = lock(&console.watched.0).take().unwrap_or_default();
        if stamps.is_empty() {
            let fault = error("usage", "There is nothing to watch, since no file was read.");
            return Err(Fail::Usage(fault.help("Save the code as a `.toad` file, and name that.")));
        }
        output.note(&display::dim("Watching for changes. Ctrl-C stops.", output.error_style()));
        while !is_over() && stamps.iter().all(|(path, stamp)| Stamp::of(path) == *stamp) {
            sleep(LOOK_EVERY);
        }
        if is_over() {
            return Ok(());
        }
        sleep(SETTLE);
        if output.style().colour {
            output.write(CLEAR_SCREEN);
        }
    }
}
