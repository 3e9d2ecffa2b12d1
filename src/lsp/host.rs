//! The engine's host in an editor: open documents before files on disk, and little patience.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::cli::{is_memory_running_away, is_out_of_memory, lock, read_file};
use crate::diagnostic::Diagnostic;
use crate::engine::{Engine, Settings};
use crate::host::{Host, Interrupt, tidy_path};

/// How long work may go on while a message waits.
const FAIR_TURN: Duration = Duration::from_millis(50);
const WEIGH_EVERY: Duration = Duration::from_millis(10);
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
        let began = Instant::now();
        let turn = Turn { workspace: self.clone(), began, allowed, weighed: Mutex::new(began) };
        Engine::new(Arc::new(turn), Settings { threads: 1, ..Settings::default() })
    }
}

/// Loading cannot be interrupted, so if it runs away with the memory, the server has to end.
pub(super) fn guard_memory() {
    // Without the thread, everything else still works.
    _ = std::thread::Builder::new().spawn(|| {
        while !is_memory_running_away() {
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
    allowed: Duration,
    /// When the memory was last looked at.
    weighed: Mutex<Instant>,
}

impl Host for Turn {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some(text) = lock(&self.workspace.texts).get(&identify(path)) {
            return Ok(text.as_bytes().to_vec());
        }
        // Reading a pipe or a device could wait for ever.
        if path.metadata()?.is_file() {
            read_file(path)
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }

    fn identify(&self, path: &Path) -> PathBuf {
        identify(path)
    }

    fn interrupt(&self) -> Option<Interrupt> {
        let taken = self.began.elapsed();
        if taken >= self.allowed {
            return Some(Interrupt::TimedOut);
        }
        if taken >= FAIR_TURN && self.workspace.waiting.load(Relaxed) > 0 {
            return Some(Interrupt::Cancelled);
        }
        let mut weighed = lock(&self.weighed);
        if weighed.elapsed() < WEIGH_EVERY {
            return None;
        }
        *weighed = Instant::now();
        is_out_of_memory().then_some(Interrupt::OutOfMemory)
    }
}
