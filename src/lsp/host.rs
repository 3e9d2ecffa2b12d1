//! The engine's host in an editor: open documents before files on disk, and little patience.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::diagnostic::Diagnostic;
use crate::engine::{Engine, Settings};
use crate::host::{Host, Interrupt, tidy_path};
use crate::terminal::files::read_file;
use crate::terminal::{MEMORY_LIMIT, Memory, lock, memory};

/// How long work may go on while a message waits.
const FAIR_TURN: Duration = Duration::from_millis(50);
const GUARD_EVERY: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Workspace {
    /// The open documents, by identity.
    texts: Mutex<HashMap<PathBuf, Arc<str>>>,
    waiting: AtomicIsize,
}

impl Workspace {
    pub fn count_waiting(&self, change: isize) {
        self.waiting.fetch_add(change, Relaxed);
    }

    /// Sets or drops the text of an open document, and gives its identity.
    pub fn set_text(&self, path: &Path, text: Option<Arc<str>>) -> PathBuf {
        let identity = identify(path);
        match text {
            Some(text) => lock(&self.texts).insert(identity.clone(), text),
            None => lock(&self.texts).remove(&identity),
        };
        identity
    }

    /// An engine for one piece of work, which is stopped after so long.
    pub fn engine(self: &Arc<Self>, allowed: Duration) -> Engine {
        let settings = Settings {
            threads: 1,
            time_limit: Some(allowed),
            memory_limit: Some(MEMORY_LIMIT),
            ..Settings::default()
        };
        Engine::new(Arc::new(Turn { workspace: self.clone(), began: Instant::now() }), settings)
    }
}

/// Loading cannot be interrupted, so if it runs away with the memory, the server has to end.
pub(super) fn guard_memory() {
    // Without the thread, everything else still works.
    _ = std::thread::Builder::new().spawn(|| {
        while memory() != Memory::RunningAway {
            std::thread::sleep(GUARD_EVERY);
        }
        _ = writeln!(io::stderr(), "{}", Diagnostic::unplaced(*Interrupt::OutOfMemory.fault()));
        std::process::exit(1);
    });
}

pub(super) fn identify(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| tidy_path(path))
}

struct Turn {
    workspace: Arc<Workspace>,
    began: Instant,
}

impl Host for Turn {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some(text) = lock(&self.workspace.texts).get(&identify(path)) {
            return Ok(text.as_bytes().to_vec());
        }
        read_file(path)
    }

    fn identify(&self, path: &Path) -> PathBuf {
        identify(path)
    }

    fn interrupt(&self) -> Option<Interrupt> {
        let is_wanted = self.workspace.waiting.load(Relaxed) > 0;
        (is_wanted && self.began.elapsed() >= FAIR_TURN).then_some(Interrupt::Cancelled)
    }
}
