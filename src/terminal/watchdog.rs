//! Keeps an eye on Ctrl-C, the clock and the memory, so that asking about them costs one load.
//!
//! It has a thread of its own, which starts only when a command turns out to take a while.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::output::lock;
use super::{Console, Memory, memory};
use crate::engine::Failure;
use crate::host::Interrupt;

const TICK: Duration = Duration::from_millis(10);
/// Starting its threads would add a tenth to a command that takes less than this.
const A_WHILE: Duration = Duration::from_millis(4);
const PROGRESS_AFTER: Duration = Duration::from_millis(500);
const PROGRESS_EVERY: Duration = Duration::from_millis(100);
/// How long work that asks no questions may go on after it was told to stop.
const GRACE: Duration = Duration::from_secs(1);
/// No source this short can take long to load, or fill the memory by then.
const HARMLESS_INPUT: usize = 32 << 10;

#[derive(Default)]
pub(crate) struct Watchdog {
    thread: OnceLock<Option<Thread>>,
    first_asked: OnceLock<Instant>,
    state: Mutex<State>,
    is_stopping: AtomicBool,
    /// Set at every tick, to have the output flushed.
    has_ticked: AtomicBool,
    bytes_read: AtomicUsize,
}

#[derive(Default)]
struct State {
    timeout: Option<Duration>,
    /// When the current piece of work began, if there is one.
    began: Option<Instant>,
    stop: Option<(Interrupt, Instant)>,
    /// There during odds and sampling, with the part done if that is known.
    progress: Option<Option<f64>>,
    drawn: Option<Instant>,
    /// Ending the process would lose the user's work, as at the REPL.
    is_patient: bool,
    /// A patient user has been told that one more Ctrl-C ends the process.
    has_offered_exit: bool,
}

impl Watchdog {
    /// Sets the time allowed for each piece of work.
    pub fn allow(&self, timeout: Option<Duration>) {
        lock(&self.state).timeout = timeout;
    }

    /// Waits for a script however long it takes to stop, unless the user insists or memory runs away.
    pub fn be_patient(&self) {
        lock(&self.state).is_patient = true;
    }

    /// Shows a progress bar if the current piece of work takes long.
    pub fn expect_progress(&self) {
        lock(&self.state).progress = Some(None);
    }

    pub(super) fn set_progress(&self, done: f64) {
        lock(&self.state).progress = Some((done < 1.0).then_some(done));
    }

    pub fn reason_to_stop(&self) -> Option<Interrupt> {
        let stop = self.is_stopping.load(Relaxed).then(|| lock(&self.state).stop);
        stop.flatten().map(|(reason, _)| reason)
    }

    pub(super) fn take_tick(&self) -> bool {
        self.has_ticked.load(Relaxed) && self.has_ticked.swap(false, Relaxed)
    }

    fn stop(&self, state: &mut State, reason: Interrupt) {
        // Ctrl-C must get through even after another reason, since it also ends `--watch`.
        if state.stop.is_none() || reason == Interrupt::Cancelled {
            state.stop = Some((reason, state.stop.map_or_else(Instant::now, |(_, since)| since)));
        }
        state.is_patient &= !(state.has_offered_exit && reason == Interrupt::Cancelled);
        self.is_stopping.store(true, Relaxed);
    }
}

impl Console {
    /// Starts the clock for a piece of work, and forgets why the last one stopped.
    pub fn begin(&self) {
        self.forget_warnings();
        let mut state = lock(&self.watchdog.state);
        (state.began, state.stop, state.progress) = (Some(Instant::now()), None, None);
        self.watchdog.is_stopping.store(false, Relaxed);
        if state.timeout.is_some() {
            self.start_watchdog();
        }
        if let Some(Some(thread)) = self.watchdog.thread.get() {
            thread.unpark();
        }
    }

    /// Stops the clock, and clears the progress bar.
    pub fn end(&self) {
        let mut state = lock(&self.watchdog.state);
        (state.began, state.has_offered_exit) = (None, false);
        drop(self.output.without_bar());
    }

    /// Does a piece of work with a time limit of its own.
    pub fn within<T>(&self, allowed: Duration, work: impl FnOnce() -> T) -> T {
        let usual = lock(&self.watchdog.state).timeout.replace(allowed);
        self.begin();
        let result = work();
        self.end();
        self.watchdog.allow(usual);
        result
    }

    /// Hears of source that is about to be loaded, which is work that asks no questions.
    pub fn expect_input(&self, bytes: usize) {
        if self.watchdog.bytes_read.fetch_add(bytes, Relaxed) + bytes > HARMLESS_INPUT {
            self.start_watchdog();
        }
    }

    /// Hears that work is under way which asks whether to stop.
    pub(super) fn expect_work(&self) {
        let Watchdog { thread, first_asked, .. } = &self.watchdog;
        if thread.get().is_none() && first_asked.get_or_init(Instant::now).elapsed() > A_WHILE {
            self.start_watchdog();
        }
    }

    /// From here on Ctrl-C asks the work to stop, where before it ended the process.
    pub fn start_watchdog(&self) {
        self.watchdog.thread.get_or_init(|| {
            let console = self.this.upgrade()?;
            let listener = Arc::clone(&console);
            // Without the handler, Ctrl-C still ends the process.
            _ = ctrlc::set_handler(move || {
                let watchdog = &listener.watchdog;
                watchdog.stop(&mut lock(&watchdog.state), Interrupt::Cancelled);
            });
            let keep_watch = move || {
                loop {
                    thread::sleep(TICK);
                    if !console.tick() {
                        thread::park();
                    }
                }
            };
            Some(thread::Builder::new().spawn(keep_watch).ok()?.thread().clone())
        });
    }

    /// Looks at the limits once. Gives false if no work is under way.
    fn tick(&self) -> bool {
        let watchdog = &self.watchdog;
        let mut state = lock(&watchdog.state);
        let Some(taken) = state.began.map(|began| began.elapsed()) else { return false };
        watchdog.has_ticked.store(true, Relaxed);
        if state.timeout.is_some_and(|timeout| taken >= timeout) {
            watchdog.stop(&mut state, Interrupt::TimedOut);
        }
        match memory() {
            Memory::Enough => {}
            Memory::Short => watchdog.stop(&mut state, Interrupt::OutOfMemory),
            Memory::RunningAway => self.abandon(Interrupt::OutOfMemory),
        }
        if let Some((reason, _)) = state.stop.filter(|(_, since)| since.elapsed() > GRACE) {
            if !state.is_patient {
                self.abandon(reason);
            }
            if reason == Interrupt::Cancelled && !state.has_offered_exit {
                state.has_offered_exit = true;
                self.output.note("Still stopping. Wait, or press Ctrl-C again to leave toad.");
            }
        }
        if let Some(done) = state.progress.filter(|_| taken > PROGRESS_AFTER)
            && state.drawn.is_none_or(|drawn| drawn.elapsed() > PROGRESS_EVERY)
        {
            state.drawn = Some(Instant::now());
            self.output.show_progress(done, taken);
        }
        true
    }

    /// Ends the process, because the work is stuck where it cannot ask whether to stop.
    fn abandon(&self, reason: Interrupt) -> ! {
        let failure = Failure::from(reason.fault());
        if !self.output.is_busy() {
            self.report(&failure);
            self.output.flush();
        }
        std::process::exit(super::console::status(Some(reason)).into())
    }
}
