//! Running blocks of trials on one machine, and counting what they give.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use crate::diagnostic::{Fallible, Fault, Stop, error};
use crate::dice::{Chance, Rng};
use crate::eval::{GlobalState, Machine, Mode, Signal};
use crate::limits::VALUE_SIZE;
use crate::program::{Expr, ExprKind, GlobalId, Program};
use crate::value::{Exact, Roll, Value};

/// Trials in a block. Seeded results depend on it, so it can never change.
pub(crate) const BLOCK: u64 = 32;
/// Enough blocks in one claim that threads rarely meet at the counter.
const LARGEST_CLAIM: u64 = 256;

/// One simulation, as all of its threads see it.
pub(super) struct Job {
    seed: u64,
    trials: u64,
    pub blocks: u64,
    unclaimed: AtomicU64,
    first_failed: AtomicU64,
}

/// An outcome, how often it came up, and when it first did.
pub(super) struct Seen<V = Value> {
    pub value: V,
    pub count: u64,
    pub first_trial: u64,
}

pub(super) struct Failure {
    pub block: u64,
    pub halt: Halt,
}

/// Why the trials stopped early.
pub(super) enum Halt {
    Fault(Box<Fault>),
    /// A trial read a top-level `let` that rolls, ahead of its line. That `let` rolls just once,
    /// with the script's own dice, and then the simulation starts again.
    Needs(GlobalId),
}

impl From<Box<Fault>> for Halt {
    fn from(fault: Box<Fault>) -> Halt {
        Halt::Fault(fault)
    }
}

impl Job {
    pub fn new(seed: u64, trials: u64) -> Job {
        let blocks = trials.div_ceil(BLOCK);
        Job { seed, trials, blocks, unclaimed: 0.into(), first_failed: u64::MAX.into() }
    }

    /// The same job without the blocks before this one.
    pub fn starting_at(self, block: u64) -> Job {
        Job { unclaimed: block.into(), ..self }
    }

    /// One block of this job, as a job of its own.
    pub fn only(&self, block: u64) -> Job {
        Job { blocks: block + 1, unclaimed: block.into(), ..Job::new(self.seed, self.trials) }
    }

    /// Whether an earlier block has failed, so that this one no longer matters.
    pub fn is_moot(&self, block: u64) -> bool {
        self.first_failed.load(Relaxed) < block
    }

    fn claim(&self) -> Option<Range<u64>> {
        let size = (self.blocks / 1000).clamp(1, LARGEST_CLAIM);
        let first = self.unclaimed.fetch_add(size, Relaxed);
        (first < self.blocks && !self.is_moot(first)).then(|| first..self.blocks.min(first + size))
    }

    /// Runs blocks until none is left. `starting` hears of each.
    pub fn work_on(
        &self,
        machine: &mut Machine,
        roll: &Roll,
        mut starting: impl FnMut(u64),
    ) -> Result<Vec<Seen>, Failure> {
        let (mut runner, mut tally) = (Runner::new(machine, roll), Tally::default());
        while let Some(blocks) = self.claim() {
            for block in blocks {
                starting(block);
                let chance = Chance::Seeded(Rng::stream(self.seed, block));
                let trials = block * BLOCK..self.trials.min((block + 1).saturating_mul(BLOCK));
                let result =
                    sampling(machine, chance, |machine| runner.count(machine, trials, &mut tally));
                if let Err(halt) = result {
                    self.first_failed.fetch_min(block, Relaxed);
                    return Err(Failure { block, halt });
                }
            }
        }
        let seen = |(Exact(value), (count, first_trial))| Seen { value, count, first_trial };
        Ok(tally.into_iter().map(seen).collect())
    }
}

/// Runs `inner` as part of a simulation, in which all dice come from `chance`.
pub(super) fn sampling<T>(
    machine: &mut Machine,
    chance: Chance,
    inner: impl FnOnce(&mut Machine) -> T,
) -> T {
    let as_trial = |machine: &mut Machine| machine.aside(Mode::Simulation, inner);
    machine.with_chance(chance, |machine| machine.as_script(as_trial)).0
}

/// Runs one trial after another, and keeps what one rolled from the next.
pub(super) struct Runner<'a> {
    roll: &'a Roll,
    /// The top-level `let`s that were still to be computed, and may roll.
    fresh_globals: Vec<usize>,
    owns_globals: bool,
}

/// Each outcome's count and first trial.
type Tally = FxHashMap<Exact, (u64, u64)>;

impl<'a> Runner<'a> {
    pub fn new(machine: &Machine, roll: &'a Roll) -> Runner<'a> {
        let is_fresh = |&global: &usize| {
            matches!(machine.globals[global], GlobalState::Unknown)
                && !machine.program.globals[global].must_be_plain
        };
        let fresh_globals = (0..machine.globals.len()).filter(is_fresh).collect();
        Runner { roll, fresh_globals, owns_globals: defines_globals(machine.program, roll) }
    }

    fn count(
        &mut self,
        machine: &mut Machine,
        trials: Range<u64>,
        tally: &mut Tally,
    ) -> Result<(), Halt> {
        for trial in trials {
            if let Some(value) = self.once(machine)? {
                tally.entry(Exact(value)).or_insert((0, trial)).0 += 1;
            }
        }
        Ok(check_variety(tally.len())?)
    }

    /// The value of one trial, unless `given` discards it.
    #[inline(always)]
    pub fn once(&mut self, machine: &mut Machine) -> Result<Option<Value>, Halt> {
        let result = machine.work(1).and_then(|()| machine.roll(self.roll));
        if let Some(global) = self.forget_rolled_globals(machine)
            && !self.owns_globals
        {
            return Err(Halt::Needs(global));
        }
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Stop::Fault(fault)) => Err(fault.into()),
            Err(Stop::Signal) => match machine.take_signal() {
                Signal::Discard => Ok(None),
                _ => Err(super::under_odds().into()),
            },
        }
    }

    /// Keeps each `let` that did not roll, forgets the others, and gives the first that rolled.
    #[inline]
    fn forget_rolled_globals(&mut self, machine: &mut Machine) -> Option<GlobalId> {
        let mut first_rolled = None;
        self.fresh_globals.retain(|&global| match machine.globals[global] {
            GlobalState::Known { rolled: true, .. } => {
                machine.globals[global] = GlobalState::Unknown;
                first_rolled.get_or_insert(GlobalId(global));
                true
            }
            GlobalState::Known { rolled: false, .. } => false,
            _ => true,
        });
        first_rolled
    }
}

/// Whether the Roll is a whole script with top-level `let`s, which then roll anew in each trial.
fn defines_globals(program: &Program, roll: &Roll) -> bool {
    fn defines(expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Block(statements) => statements.iter().any(defines),
            kind => matches!(kind, ExprKind::Define(_)),
        }
    }
    matches!(roll, Roll::Code(closure) if defines(&program[closure.code].body))
}

pub(super) fn check_variety(outcomes: usize) -> Fallible<()> {
    if outcomes > VALUE_SIZE {
        return Err(error(
            "too-many-outcomes",
            "The trials gave over 10,000,000 different outcomes.",
        )
        .help("Ask for less detail, such as one total or one condition, or run fewer trials."));
    }
    Ok(())
}
