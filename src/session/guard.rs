//! The caller's host, with the settings for time, memory and encoding put into effect.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::Settings;
use crate::diagnostic::{Diagnostic, Fallible, error};
use crate::host::{Host, Interrupt};
use crate::limits::memory_used;
use crate::syntax::{decode_as, find_encoding};

/// Asking the system for the memory in use costs as much as thousands of steps of a script.
const WEIGH_EVERY: Duration = Duration::from_millis(5);
/// A process that was over the limit before a call may still grow by this much, since memory that
/// an earlier script freed often stays with the process.
const MEMORY_SLACK: usize = 8 << 20;

pub(super) struct Guard {
    host: Arc<dyn Host>,
    encoding: Option<String>,
    time_limit: Option<Duration>,
    memory_limit: Option<usize>,
    call: Mutex<Call>,
}

/// The call of the engine that is under way. Times are by the host's clock.
#[derive(Default)]
struct Call {
    began: Duration,
    weighed: Duration,
    memory_before: usize,
    is_out_of_memory: bool,
}

impl Guard {
    pub fn new(host: Arc<dyn Host>, settings: &Settings) -> Guard {
        let Settings { time_limit, memory_limit, .. } = *settings;
        let encoding = settings.encoding.clone();
        let guard = Guard { host, encoding, time_limit, memory_limit, call: Mutex::default() };
        guard.begin();
        guard
    }

    fn has_limits(&self) -> bool {
        self.time_limit.is_some() || self.memory_limit.is_some()
    }

    /// Counts the limits from now.
    pub fn begin(&self) {
        if self.has_limits() {
            let began = self.host.clock().unwrap_or_default();
            let memory_before = self.memory_limit.map_or(0, |_| memory_used());
            *self.call.lock().unwrap_or_else(PoisonError::into_inner) =
                Call { began, weighed: began, memory_before, is_out_of_memory: false };
        }
    }

    /// Fails for a setting that could not take effect.
    pub fn check(&self) -> Fallible<()> {
        if self.time_limit.is_some() && self.host.clock().is_none() {
            return Err(error("no-clock", "There is a time limit, but no clock to measure it by.")
                .help("Give the host a `clock`, or leave out the limit."));
        }
        self.encoding.as_deref().map(find_encoding).transpose().map(drop)
    }

    fn broken_limit(&self) -> Option<Interrupt> {
        let now = self.host.clock();
        let mut call = self.call.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(limit) = self.memory_limit
            && now.is_none_or(|now| now >= call.weighed + WEIGH_EVERY)
        {
            call.weighed = now.unwrap_or_default();
            call.is_out_of_memory |= memory_used() > limit.max(call.memory_before + MEMORY_SLACK);
        }
        if call.is_out_of_memory {
            return Some(Interrupt::OutOfMemory);
        }
        (now?.saturating_sub(call.began) >= self.time_limit?).then_some(Interrupt::TimedOut)
    }
}

impl Host for Guard {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.host.read(path)?;
        let Some(encoding) = self.encoding.as_deref() else { return Ok(bytes) };
        let decoded = decode_as(&bytes, Some(encoding));
        decoded.map(|it| it.text.into_bytes()).map_err(|fault| io::Error::other(fault.message))
    }

    fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        self.host.write(path, text)
    }

    fn identify(&self, path: &Path) -> PathBuf {
        self.host.identify(path)
    }

    fn print(&self, text: &str) {
        self.host.print(text);
    }

    fn warn(&self, warning: &Diagnostic) {
        self.host.warn(warning);
    }

    fn interrupt(&self) -> Option<Interrupt> {
        self.host.interrupt().or_else(|| self.has_limits().then(|| self.broken_limit())?)
    }

    fn progress(&self, done: f64) {
        self.host.progress(done);
    }

    fn clock(&self) -> Option<Duration> {
        self.host.clock()
    }
}
