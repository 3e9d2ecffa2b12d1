//! The solver's state, and its use of the ordinary evaluator.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Eval, Stop};
use crate::eval::{Machine, Signal, WorldKey, too_deep};
use crate::limits::{stack_floor, stack_position};
use crate::odds::analysis::facts::{Analysis, Facts, Studies};
use crate::odds::explorer::Routines;
use crate::odds::explorer::counters::Counters;
use crate::odds::expressions::calls::Calls;
use crate::odds::pools::Pools;
use crate::odds::question::budget::Budget;
use crate::odds::question::crowds::Crowd;
use crate::odds::question::faults::Solve;
use crate::odds::question::replay::replay_within;
use crate::odds::statements::Want;
use crate::odds::statements::effects::Effect;
use crate::odds::states::Key;
use crate::odds::weights::tally::{Dist, Leak, Map, Odds, Tally};
use crate::odds::weights::weight::Weight;
use crate::program::{Expr, GlobalId, Program};
use crate::value::Value;

/// How long the ordinary evaluator may run before the solver takes over and looks for a loop that
/// never ends, in the evaluator's own checks on the host.
const FUEL: u64 = 256;
/// About what is saved when the evaluator gets through code that the solver would have run.
const WORK_SAVED: i64 = 60;

/// What an expression gives.
#[derive(Clone)]
pub(crate) enum Outcomes<W> {
    One(Value),
    Many(Odds<W>),
}

impl<W: Weight> Outcomes<W> {
    pub fn of(odds: Odds<W>) -> Self {
        odds.as_sure().cloned().map_or(Outcomes::Many(odds), Outcomes::One)
    }

    pub fn odds(self) -> Odds<W> {
        match self {
            Outcomes::One(value) => Dist::sure(value),
            Outcomes::Many(odds) => odds,
        }
    }

    pub fn sure(self) -> Option<Value> {
        if let Outcomes::One(value) = self { Some(value) } else { None }
    }

    pub fn len(&self) -> usize {
        if let Outcomes::Many(odds) = self { odds.outcomes.len() } else { 1 }
    }

    /// Adds it to a tally, as reached with this weight.
    #[inline]
    pub fn add_to(self, tally: &mut Tally<W>, weight: W) -> Solve<()> {
        match self {
            Outcomes::One(value) => {
                tally.add(value, weight);
                tally.check_room()
            }
            Outcomes::Many(odds) => tally.add_all(&odds, &weight),
        }
    }
}

/// How a statement ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Exit {
    Normal,
    Break,
    Continue,
    Return,
}

/// One way for a statement to end: its exit, and the values of its outputs followed by its own.
pub(crate) type Ending = (Exit, Key);

/// An expression by its facts' id, the world in force, and the values that it reads.
pub(crate) type MemoKey = (usize, WorldKey, Key);

/// Results kept for reuse. They are dropped when they take too much memory.
pub(crate) struct Memo<W> {
    pub values: FxHashMap<MemoKey, Outcomes<W>>,
    pub calls: FxHashMap<MemoKey, Outcomes<W>>,
    pub effects: FxHashMap<(MemoKey, Want), Rc<Effect<W>>>,
    cells: usize,
    capacity: usize,
}

impl<W> Memo<W> {
    /// Makes room for one more result. The room grows each time, in case they were all needed.
    pub fn reserve(&mut self, cells: usize) {
        self.cells += cells + 8;
        if self.cells > self.capacity {
            self.capacity = (self.capacity * 2).min(24_000_000);
            self.forget();
        }
    }

    /// Keeps only the results that involve no value for which `is_stale` holds.
    pub fn forget_where(&mut self, is_stale: impl Fn(&Value) -> bool)
    where
        W: Weight,
    {
        let is_sound = |question: &MemoKey, got: &mut Outcomes<W>| {
            !question.2.0.iter().chain(got.clone().odds().values()).any(&is_stale)
        };
        self.values.retain(is_sound);
        self.calls.retain(is_sound);
        self.effects.clear();
    }

    pub fn forget(&mut self) {
        self.values.clear();
        self.calls.clear();
        self.effects.clear();
        self.cells = 0;
    }
}

pub(crate) struct Solver<'m, 'p, W> {
    pub machine: &'m mut Machine<'p>,
    pub program: &'p Program,
    pub analysis: Analysis<'p>,
    pub budget: Budget<'p>,
    pub memo: Memo<W>,
    pub calls: Calls<W>,
    pub pools: Pools<W>,
    pub crowd: Option<Crowd<'p>>,
    pub routines: Routines<'p>,
    pub counters: Counters,
    /// The top-level `let`s that hold shared pools. The evaluator does not know them.
    pub lazy_globals: FxHashMap<GlobalId, Value>,
    /// The share of its probability that one endless die, loop or recursion may lose.
    pub negligible: f64,
    /// A step of a loop's Markov chain is under way.
    pub is_in_chain: bool,
    stack_floor: usize,
}

impl<'m, 'p, W: Weight> Solver<'m, 'p, W> {
    pub fn new(
        machine: &'m mut Machine<'p>,
        budget: Budget<'p>,
        negligible: f64,
        depth: usize,
    ) -> Self {
        let (values, calls, effects) = Default::default();
        let studies = machine.solver_studies().pop().and_then(|studies| studies.downcast().ok());
        Solver {
            program: machine.program,
            analysis: Analysis::new(
                machine.program,
                studies.map_or_else(Studies::default, |studies| *studies),
            ),
            machine,
            budget,
            memo: Memo { values, calls, effects, cells: 0, capacity: 3_000_000 },
            calls: Calls::new(depth),
            pools: Pools::default(),
            crowd: None,
            routines: Routines::default(),
            counters: Counters::default(),
            lazy_globals: FxHashMap::default(),
            negligible,
            is_in_chain: false,
            stack_floor: stack_floor(),
        }
    }

    /// Leaves its studies to the next question, and gives what is left of the budget.
    pub fn finish(mut self) -> Budget<'p> {
        self.machine.solver_studies().push(Box::new(self.analysis.take_studies()));
        self.budget
    }

    #[inline]
    pub fn guard_stack(&self) -> Solve<()> {
        if stack_position() < self.stack_floor { Err(too_deep().into()) } else { Ok(()) }
    }

    pub fn question(&mut self, facts: &Facts, key: Key) -> Solve<MemoKey> {
        self.budget.spend(key.cost())?;
        Ok((facts.id, self.machine.world(), key))
    }

    /// Whether the ordinary evaluator is worth trying. It never sees a lazy value.
    #[inline]
    pub fn is_plain(&self, facts: &Facts, frame: &[Value]) -> bool {
        !facts.rolls.get() && !facts.inputs.iter().any(|&slot| self.pools.is_in(&frame[slot]))
    }

    /// Runs the ordinary evaluator, and stops it as if at a die should it go on for too long.
    #[inline]
    pub fn with_little_fuel<T>(&mut self, inner: impl FnOnce(&mut Machine<'p>) -> T) -> Solve<T> {
        let (result, left) = self.machine.with_fuel(FUEL, inner);
        if left < FUEL {
            self.budget.check()?;
        }
        self.budget.spend(20)?;
        Ok(result)
    }

    /// Tries the ordinary evaluator, which stops at the first die.
    pub fn try_plainly(
        &mut self,
        expr: &Expr,
        facts: &Facts,
        frame: &[Value],
    ) -> Solve<Option<Ending>> {
        match self.with_little_fuel(|machine| ending(machine, expr, facts, frame))? {
            Ok(ending) => Ok(Some(ending)),
            Err(Stop::Fault(fault)) => Err(fault.into()),
            Err(Stop::Signal) => {
                self.machine.take_signal();
                facts.rolls.set(true);
                Ok(None)
            }
        }
    }

    /// The same for code that may have rolled before, since it need not every time: most turns of a
    /// long fight belong to someone who is down. It is tried for as long as that pays.
    pub fn try_without_dice(
        &mut self,
        expr: &Expr,
        facts: &Facts,
        frame: &[Value],
    ) -> Solve<Option<Ending>> {
        let (trust, before) = (facts.trust.get(), self.machine.work_done());
        if facts.rolls.get() && trust <= 0 {
            facts.trust.set(trust + 1);
            return Ok(None);
        }
        if facts.inputs.iter().any(|&slot| self.pools.is_in(&frame[slot])) {
            return Ok(None);
        }
        let ending = self.try_plainly(expr, facts, frame)?;
        let waste = 20 + 2 * (self.machine.work_done() - before) as i64;
        let gain = if ending.is_some() { WORK_SAVED } else { -waste };
        facts.trust.set((trust + gain).min(20 * WORK_SAVED));
        Ok(ending)
    }

    /// The outcomes of an operation on values. Should it roll, it is replayed.
    pub fn operate(
        &mut self,
        mut operation: impl FnMut(&mut Machine<'p>) -> Eval<Value>,
    ) -> Solve<Outcomes<W>> {
        match operation(self.machine) {
            Ok(value) => Ok(Outcomes::One(value)),
            Err(Stop::Fault(fault)) => Err(fault.into()),
            Err(Stop::Signal) => {
                self.machine.take_signal();
                let mut tally = Tally::default();
                tally.leak = self.replay(operation, |value, weight| tally.add(value, weight))?;
                Ok(Outcomes::of(tally.finish()))
            }
        }
    }

    /// Every way in which an expression can end, by replay. The frame must hold nothing lazy.
    pub fn replay_in(
        &mut self,
        expr: &Expr,
        facts: &Facts,
        frame: &[Value],
    ) -> Solve<(Map<Ending, W>, Leak<W>)> {
        let mut endings = Map::default();
        let found =
            |ending, weight| crate::odds::weights::tally::credit(&mut endings, ending, weight);
        let leak = self.replay(|machine| ending(machine, expr, facts, frame), found)?;
        Ok((endings, leak))
    }

    fn replay<T>(
        &mut self,
        code: impl FnMut(&mut Machine<'p>) -> Eval<T>,
        found: impl FnMut(T, W),
    ) -> Solve<Leak<W>> {
        replay_within(self.machine, &mut self.budget, self.negligible, code, found)
    }
}

/// Runs `inner` with the slots that an expression uses copied to the evaluator's stack.
#[inline]
pub(crate) fn in_frame<'p, T>(
    machine: &mut Machine<'p>,
    facts: &Facts,
    frame: &[Value],
    inner: impl FnOnce(&mut Machine<'p>) -> T,
) -> T {
    let fill = |slots: &mut [Value]| {
        for &slot in facts.inputs.iter().chain(&facts.outputs) {
            slots[slot] = frame[slot].clone();
        }
    };
    machine.with_frame(frame.len(), fill, inner)
}

fn ending(machine: &mut Machine, expr: &Expr, facts: &Facts, frame: &[Value]) -> Eval<Ending> {
    in_frame(machine, facts, frame, |machine| {
        let (exit, value) = match machine.eval(expr) {
            Ok(value) => (Exit::Normal, value),
            Err(Stop::Signal) => match machine.take_signal() {
                Signal::Break => (Exit::Break, Value::None),
                Signal::Continue => (Exit::Continue, Value::None),
                Signal::Return(value) => (Exit::Return, value),
                other => return machine.raise(other),
            },
            Err(fault) => return Err(fault),
        };
        let mut values = Key::of(machine.frame(), &facts.outputs);
        values.0.push(value);
        Ok((exit, values))
    })
}
