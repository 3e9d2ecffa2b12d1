//! The limits on a question's work and memory, and the host's say in it.

use super::faults::{Halt, MOST_STATES, Solve, too_many_outcomes};
use crate::host::Host;

/// Work is counted in units of about ten nanoseconds.
const MOST_WORK: u64 = 2_000_000_000;
const WORK_BETWEEN_CHECKS: u64 = 1 << 15;
/// The work at which the progress bar is half full. The whole is never known in advance.
const HALF_WAY: f64 = 2e8;
/// How many cells of 16 bytes one table may take. A few such tables can be alive at once.
const MOST_CELLS: usize = 50_000_000;

#[derive(Clone)]
pub(super) struct Budget<'p> {
    host: &'p dyn Host,
    pub spent: u64,
    next_check: u64,
    /// An inner question leaves the progress bar to the outer one.
    shows_progress: bool,
}

impl<'p> Budget<'p> {
    pub fn new(host: &'p dyn Host, shows_progress: bool) -> Self {
        Budget { host, spent: 0, next_check: WORK_BETWEEN_CHECKS, shows_progress }
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Solve<()> {
        self.spent = self.spent.saturating_add(work as u64);
        if self.spent < self.next_check { Ok(()) } else { self.check() }
    }

    #[cold]
    fn check(&mut self) -> Solve<()> {
        self.next_check = self.spent.saturating_add(WORK_BETWEEN_CHECKS);
        if let Some(reason) = self.host.interrupt() {
            return Err(reason.fault().into());
        }
        if self.shows_progress {
            self.host.progress(self.spent as f64 / (self.spent as f64 + HALF_WAY));
        }
        self.expect(0.0)
    }

    /// Refuses at once if this much more work would pass the limit.
    pub fn expect(&self, work: f64) -> Solve<()> {
        if self.spent as f64 + work > MOST_WORK as f64 { Err(refusal()) } else { Ok(()) }
    }

    pub fn finish(&self) {
        if self.shows_progress && self.spent >= WORK_BETWEEN_CHECKS {
            self.host.progress(1.0);
        }
    }
}

/// Refuses a table of so many rows, each of so many cells, if it is past the limits.
pub(super) fn room_for(rows: f64, cells: usize) -> Solve<()> {
    let fits = rows <= MOST_STATES as f64 && rows * cells as f64 <= MOST_CELLS as f64;
    if fits { Ok(()) } else { Err(refusal()) }
}

#[cold]
pub(super) fn refusal() -> Halt {
    too_many_outcomes().into()
}
