//! Ends runaways: counts work and depth, and asks the host at intervals whether to stop.

use super::{Machine, Signal};
use crate::diagnostic::{Eval, Fault, error};
use crate::limits::{CALL_DEPTH, stack_floor, stack_position};

/// How much work passes between two questions to the host.
const WORK_BETWEEN_CHECKS: i64 = 16_384;

pub(super) struct Guard {
    depth: u32,
    stack_floor: usize,
    /// The work that may be done before the host is asked again.
    work_left: i64,
    /// The work that was done before the host was last asked.
    earlier_work: u64,
    /// How often the host may still be asked before the evaluation stops as undecided.
    fuel: u64,
}

impl Default for Guard {
    fn default() -> Guard {
        Guard {
            depth: 0,
            stack_floor: stack_floor(),
            work_left: WORK_BETWEEN_CHECKS,
            earlier_work: 0,
            fuel: u64::MAX,
        }
    }
}

impl Machine<'_> {
    /// Counts work done, in units of about one item or one turn of a loop, and heeds the host.
    #[inline(always)]
    pub fn work(&mut self, amount: usize) -> Eval<()> {
        self.guard.work_left -= amount as i64;
        if self.guard.work_left < 0 { self.ask_host() } else { Ok(()) }
    }

    /// All the work that has been counted.
    pub fn work_done(&self) -> u64 {
        self.guard.earlier_work.saturating_add(WORK_BETWEEN_CHECKS.abs_diff(self.guard.work_left))
    }

    #[cold]
    fn ask_host(&mut self) -> Eval<()> {
        let work = WORK_BETWEEN_CHECKS.abs_diff(self.guard.work_left);
        self.guard.earlier_work = self.work_done();
        self.guard.work_left = WORK_BETWEEN_CHECKS;
        if self.context.mode.is_exact() {
            self.setup.solver.charge(self, work)?;
        }
        match self.guard.fuel.checked_sub(1) {
            Some(fuel) => self.guard.fuel = fuel,
            None => return self.raise(Signal::Undecided),
        }
        self.setup.host.interrupt().map_or(Ok(()), |reason| Err(reason.fault().into()))
    }

    /// Runs `inner` one level deeper. Everything that can recur goes through this guard.
    #[inline(always)]
    pub fn deeper<T>(&mut self, inner: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        if self.guard.depth > CALL_DEPTH || stack_position() < self.guard.stack_floor {
            return Err(too_deep().into());
        }
        self.work(1)?;
        self.guard.depth += 1;
        let result = inner(self);
        self.guard.depth -= 1;
        result
    }

    /// Runs `inner` with so much fuel, and gives its result with the fuel that is left.
    #[inline]
    pub fn with_fuel<T>(&mut self, fuel: u64, inner: impl FnOnce(&mut Self) -> T) -> (T, u64) {
        let outer = std::mem::replace(&mut self.guard.fuel, fuel);
        let result = inner(self);
        (result, std::mem::replace(&mut self.guard.fuel, outer))
    }
}

#[cold]
pub(crate) fn too_deep() -> Box<Fault> {
    error("too-deep", "The calls here go too deep: the limit is 10,000 inside one another.")
        .help("A function that calls itself needs a case in which it stops.")
}
