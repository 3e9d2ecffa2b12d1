//! Standard output and standard error, and the progress bar that must stay out of their way.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};
use terminal_size::{Width, terminal_size_of};

use crate::diagnostic::{Diagnostic, error, reason};
use crate::display::Style;

const BAR_STEPS: f64 = 1000.0;

pub(crate) struct Output {
    buffer: Mutex<BufWriter<Stdout>>,
    is_terminal: bool,
    is_closed: AtomicBool,
    bar: Mutex<Option<ProgressBar>>,
}

/// Locks a mutex whose contents stay sound even if another holder panicked.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Output {
    pub(super) fn new() -> Output {
        Output {
            buffer: Mutex::new(BufWriter::new(io::stdout())),
            is_terminal: io::stdout().is_terminal(),
            is_closed: AtomicBool::new(false),
            bar: Mutex::new(None),
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Whether the reader has gone, as `head` does once it has enough.
    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Relaxed)
    }

    pub fn style(&self) -> Style {
        style(self.is_terminal.then(|| terminal_size_of(io::stdout()).map(|size| size.0)))
    }

    pub fn error_style(&self) -> Style {
        style(io::stderr().is_terminal().then(|| terminal_size_of(io::stderr()).map(|it| it.0)))
    }

    /// Writes to standard output just what it is given.
    pub fn write(&self, text: &str) {
        self.write_parts([text]);
    }

    pub fn line(&self, text: &str) {
        self.write_parts([text, "\n"]);
    }

    /// Like [`Output::line`], but an empty text takes no line.
    pub fn paragraph(&self, text: &str) {
        if !text.is_empty() {
            self.line(text);
        }
    }

    /// Writes a line to standard error, after all that went to standard output before it.
    pub fn note(&self, text: &str) {
        self.flush();
        let _bar = self.without_bar();
        // There is nowhere left to report a failure of standard error.
        _ = io::stderr().write_all(format!("{text}\n").as_bytes());
    }

    pub fn flush(&self) {
        let flushed = lock(&self.buffer).flush();
        self.heed(flushed);
    }

    /// Whether a write is under way, which lasts for as long as the reader does not read.
    pub(super) fn is_busy(&self) -> bool {
        self.buffer.try_lock().is_err()
    }

    fn write_parts<const N: usize>(&self, parts: [&str; N]) {
        let _bar = self.is_terminal.then(|| self.without_bar());
        let mut buffer = lock(&self.buffer);
        let written = parts.iter().try_for_each(|part| buffer.write_all(part.as_bytes()));
        self.heed(written.and_then(|()| if self.is_terminal { buffer.flush() } else { Ok(()) }));
    }

    fn heed(&self, written: io::Result<()>) {
        match written {
            Ok(()) => {}
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
                self.is_closed.store(true, Relaxed);
            }
            // Results that cannot be kept are not worth working out.
            Err(cause) => {
                let fault =
                    error("io", format!("The output cannot be written: {}.", reason(&cause)))
                        .help("Make room, or send the output somewhere else.");
                let Style { width, colour, .. } = self.error_style();
                _ = writeln!(
                    io::stderr(),
                    "{}",
                    Diagnostic::unplaced(*fault).render(width, colour)
                );
                std::process::exit(1);
            }
        }
    }

    /// Shows how much is done, or only the time taken if that is unknown. Only a terminal sees it.
    pub(super) fn show_progress(&self, done: Option<f64>, taken: std::time::Duration) {
        let mut bar = lock(&self.bar);
        let bar = bar.get_or_insert_with(|| ProgressBar::new(BAR_STEPS as u64).with_elapsed(taken));
        let template = match done {
            Some(_) => "{bar:30} {percent}%  {elapsed}",
            None => "{spinner} Working  {elapsed}",
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style);
        }
        bar.set_position((done.unwrap_or(0.0) * BAR_STEPS) as u64);
        bar.tick();
    }

    /// Clears the progress bar, which cannot come back until the guard is dropped.
    pub(super) fn without_bar(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        let mut bar = lock(&self.bar);
        if let Some(bar) = bar.take() {
            bar.finish_and_clear();
        }
        bar
    }
}

/// `terminal` is there if the stream is a terminal, and holds its width if that is known.
fn style(terminal: Option<Option<Width>>) -> Style {
    let width = terminal.flatten().map(|Width(width)| usize::from(width).max(20));
    let colour = terminal.is_some() && wants_colour();
    Style { width: width.unwrap_or(Style::default().width), colour, is_command: true }
}

fn wants_colour() -> bool {
    let setting = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
    // The old Windows console prints colour codes as they are, and sets none of these.
    let modern = ["WT_SESSION", "TERM", "TERM_PROGRAM", "ConEmuANSI"];
    let is_able = !cfg!(windows) || modern.iter().any(|name| setting(name).is_some());
    is_able && setting("NO_COLOR").is_none() && setting("TERM").is_none_or(|term| term != "dumb")
}
