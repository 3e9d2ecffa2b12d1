//! The limits on a question's work and memory, and the host's say in it.

use std::cell::Cell;
use std::rc::Rc;

use crate::diagnostic::Eval;
use crate::eval::Machine;
use crate::host::Host;
use crate::odds::question::faults::{Halt, MOST_STATES, Solve, too_many_outcomes};

/// Work is counted in units of about ten nanoseconds.
const MOST_WORK: u64 = 1_000_000_000;
const WORK_BETWEEN_CHECKS: u64 = 1 << 15;
/// The work that a unit of the evaluator's own stands for.
const WORK_PER_ITEM: u64 = 2;
/// The work at which the progress bar is half full. The whole is never known in advance.
const HALF_WAY: f64 = 2e8;
/// How many cells of 16 bytes one table may take. A few such tables can be alive at once.
const MOST_CELLS: usize = 24_000_000;

#[derive(Clone)]
pub(crate) struct Budget<'p> {
    host: &'p dyn Host,
    /// The work so far. What others have added to `shared` is taken in at each check.
    pub spent: u64,
    next_check: u64,
    /// The work of the outermost question and of all that are asked inside it, and the evaluator's.
    shared: Rc<Cell<u64>>,
    /// What `spent` and `shared` both were at the last check.
    reported: u64,
    /// An inner question leaves the progress bar to the outer one.
    shows_progress: bool,
}

impl<'p> Budget<'p> {
    pub fn new(host: &'p dyn Host, shared: Rc<Cell<u64>>, shows_progress: bool) -> Self {
        let spent = shared.get();
        Budget { host, spent, next_check: 0, shared, reported: spent, shows_progress }
    }

    pub fn in_all(&self) -> u64 {
        self.shared.get().saturating_add(self.spent - self.reported)
    }

    fn report(&mut self) {
        self.spent = self.in_all();
        self.shared.set(self.spent);
        self.reported = self.spent;
    }

    /// Gives up all but so much of the work that is left.
    pub fn keep_only(&mut self, work: u64) {
        self.shared.set(self.shared.get() + self.left().saturating_sub(work));
    }

    /// Leaves so much work, however much or little was left.
    pub fn allow_only(&mut self, work: u64) {
        self.shared.set(MOST_WORK - work);
        (self.spent, self.reported, self.next_check) = (MOST_WORK - work, MOST_WORK - work, 0);
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Solve<()> {
        self.spent = self.spent.saturating_add(work as u64);
        if self.spent < self.next_check { Ok(()) } else { self.check() }
    }

    #[cold]
    pub fn check(&mut self) -> Solve<()> {
        self.report();
        self.next_check = self.spent.saturating_add(WORK_BETWEEN_CHECKS);
        if let Some(reason) = self.host.interrupt() {
            return Err(reason.fault().into());
        }
        if self.shows_progress && self.in_all() >= WORK_BETWEEN_CHECKS {
            self.host.progress(self.in_all() as f64 / (self.in_all() as f64 + HALF_WAY));
        }
        self.expect(0.0)
    }

    /// Refuses at once if this much more work would pass the limit.
    pub fn expect(&self, work: f64) -> Solve<()> {
        if self.in_all() as f64 + work > MOST_WORK as f64 { Err(refusal()) } else { Ok(()) }
    }

    fn left(&self) -> u64 {
        MOST_WORK.saturating_sub(self.in_all())
    }

    pub fn finish(&mut self) {
        self.report();
        if self.shows_progress && self.in_all() >= WORK_BETWEEN_CHECKS {
            self.host.progress(1.0);
        }
    }
}

/// Counts work that the evaluator has done for a question, and stops it at the limit.
pub(crate) fn charge(machine: &mut Machine, items: u64) -> Eval<()> {
    let shared = machine.solver_work();
    shared.set(shared.get().saturating_add(items.saturating_mul(WORK_PER_ITEM)));
    if shared.get() > MOST_WORK { Err(too_many_outcomes().into()) } else { Ok(()) }
}

/// Watches work that goes in turns, to refuse it as soon as it is heading past the limit.
pub(crate) struct Pace {
    turns: f64,
    spent: u64,
    states: usize,
    /// The work for each state in the turn before.
    rate: f64,
}

impl Pace {
    pub fn new(budget: &Budget, states: usize) -> Pace {
        Pace { turns: 0.0, spent: budget.in_all(), states, rate: 0.0 }
    }

    /// A turn has left so many states. Unless they are getting fewer, the turns to come are taken
    /// to cost as much for each, though to number at most four times those so far.
    pub fn note(&mut self, budget: &Budget, states: usize, turns_left: f64) -> Solve<()> {
        let spent = budget.in_all();
        let rate = (spent - self.spent) as f64 / self.states.max(1) as f64;
        let turns = self.turns + 1.0;
        let before = std::mem::replace(self, Pace { turns, spent, states, rate });
        if states < before.states || turns < 3.0 {
            return Ok(());
        }
        // One dear turn says little: it may have worked out what the others will remember.
        let work =
            rate.min(before.rate) * (states * crowding(states) / crowding(before.states)) as f64;
        budget.expect(work * turns_left.min(4.0 * turns))
    }
}

/// A size from which a shortcut pays. Scripts that are small enough to replay never get that far,
/// so the tests of this crate take each shortcut early.
pub(crate) const fn threshold(size: usize) -> usize {
    if cfg!(test) { size / 50 + 1 } else { size }
}

/// How many times dearer work is in a table of so many rows, which no cache can hold.
pub(crate) fn crowding(rows: usize) -> usize {
    1 + (rows / 100_000).min(2)
}

/// Refuses a table of so many rows, each of so many cells, if it is past the limits.
pub(crate) fn room_for(rows: f64, cells: usize) -> Solve<()> {
    let fits = rows <= MOST_STATES as f64 && rows * cells as f64 <= MOST_CELLS as f64;
    if fits { Ok(()) } else { Err(refusal()) }
}

#[cold]
pub(crate) fn refusal() -> Halt {
    too_many_outcomes().into()
}
