//! The host as one thread of a simulation sees it, so that an endless trial hides no error.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::crew::Briefing;
use super::trials::{Failure, Halt};
use crate::diagnostic::Fault;
use crate::host::{Host, Interrupt};

/// A block that asks the host this often may never end. Looking past it gets as long again.
const PATIENCE: u64 = 2_048;
/// How often one block may ask during that look.
const GLANCE: u64 = 32;

/// Stops a trial once an earlier one has failed, or once it has run long and a later one fails.
/// Odds inside a trial show no progress of their own.
pub(super) struct Watch<'a> {
    briefing: &'a Briefing<'a>,
    block: AtomicU64,
    /// How often the host has been asked during this block.
    asked: AtomicU64,
    later_fault: OnceLock<Option<Box<Fault>>>,
}

impl<'a> Watch<'a> {
    pub fn new(briefing: &'a Briefing<'a>) -> Watch<'a> {
        Watch { briefing, block: 0.into(), asked: 0.into(), later_fault: OnceLock::new() }
    }

    pub fn begin(&self, block: u64) {
        self.block.store(block, Relaxed);
        self.asked.store(0, Relaxed);
    }

    /// The failure to report for one that this watch may have caused.
    pub fn explain(&self, failure: Failure) -> Failure {
        match self.later_fault.get() {
            Some(Some(fault)) => Failure { halt: Halt::Fault(fault.clone()), ..failure },
            _ => failure,
        }
    }

    /// The first fault that soon comes up after this block. The simulation is bound to meet it.
    fn look_ahead(&self, stalled: u64) -> Option<Box<Fault>> {
        let Briefing { job, scene, .. } = self.briefing;
        let leash = Leash { host: scene.setup.host, asked: 0.into(), allowed: 0.into() };
        let (mut machine, roll) = self.briefing.machine(&leash).ok()?;
        for block in (stalled + 1..job.blocks).take_while(|_| leash.asked.load(Relaxed) < PATIENCE)
        {
            leash.allowed.store(leash.asked.load(Relaxed) + GLANCE, Relaxed);
            // The stalled trial is still on the stack, so running out of that proves nothing.
            if let Err(failure) = job.only(block).work_on(&mut machine, &roll, |_| {})
                && let Halt::Fault(fault) = failure.halt
                && !fault.is_interrupt()
                && fault.code != "too-deep"
            {
                return Some(fault);
            }
        }
        None
    }
}

impl Host for Watch<'_> {
    fn interrupt(&self) -> Option<Interrupt> {
        let block = self.block.load(Relaxed);
        let is_doomed = self.briefing.job.is_moot(block)
            || self.asked.fetch_add(1, Relaxed) >= PATIENCE
                && self.later_fault.get_or_init(|| self.look_ahead(block)).is_some();
        is_doomed
            .then_some(Interrupt::Cancelled)
            .or_else(|| self.briefing.scene.setup.host.interrupt())
    }
}

/// Stops the work when it has asked too often.
struct Leash<'a> {
    host: &'a dyn Host,
    asked: AtomicU64,
    allowed: AtomicU64,
}

impl Host for Leash<'_> {
    fn interrupt(&self) -> Option<Interrupt> {
        let is_spent = self.asked.fetch_add(1, Relaxed) >= self.allowed.load(Relaxed);
        is_spent.then_some(Interrupt::Cancelled).or_else(|| self.host.interrupt())
    }
}
