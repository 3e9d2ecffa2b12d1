//! The solver's state, and its use of the ordinary evaluator.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::budget::{Budget, WORK_PER_FUEL};
use super::calls::Calls;
use super::effects::Effect;
use super::facts::{Analysis, Facts};
use super::faults::Solve;
use super::pools::Pools;
use super::replay::replay_within;
use super::statements::Want;
use super::states::Key;
use super::tally::{Dist, Leak, Map, Odds, Tally};
use super::weight::Weight;
use crate::diagnostic::{Eval, Stop};
use crate::eval::{Machine, Signal, WorldKey, too_deep};
use crate::limits::{stack_floor, stack_position};
use crate::program::{Expr, GlobalId, Program};
use crate::value::Value;

/// How long the ordinary evaluator may run before the solver takes over and looks for a loop that
/// never ends, in the evaluator's own checks on the host.
const FUEL: u64 = 256;

/// What an expression gives.
#[derive(Clone)]
pub(super) enum Got<W> {
    One(Value),
    Many(Odds<W>),
}

impl<W: Weight> Got<W> {
    pub fn of(odds: Odds<W>) -> Self {
        odds.as_sure().cloned().map_or(Got::Many(odds), Got::One)
    }

    pub fn odds(self) -> Odds<W> {
        match self {
            Got::One(value) => Dist::sure(value),
            Got::Many(odds) => odds,
        }
    }

    pub fn sure(self) -> Option<Value> {
        if let Got::One(value) = self { Some(value) } else { None }
    }

    pub fn len(&self) -> usize {
        if let Got::Many(odds) = self { odds.outcomes.len() } else { 1 }
    }

    /// Adds it to a tally, as reached with this weight.
    #[inline]
    pub fn add_to(self, tally: &mut Tally<W>, weight: W) -> Solve<()> {
        match self {
            Got::One(value) => {
                tally.add(value, weight);
                tally.check_room()
            }
            Got::Many(odds) => tally.add_all(&odds, &weight),
        }
    }
}

/// How a statement ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Exit {
    Normal,
    Break,
    Continue,
    Return,
}

/// One way for a statement to end: its exit, and the values of its outputs followed by its own.
pub(super) type Ending = (Exit, Key);

/// An expression by its facts' id, the world in force, and the values that it reads.
pub(super) type Question = (usize, WorldKey, Key);

/// Results kept for reuse. They are dropped when they take too much memory.
pub(super) struct Memory<W> {
    pub values: FxHashMap<Question, Got<W>>,
    pub calls: FxHashMap<Question, Got<W>>,
    pub effects: FxHashMap<(Question, Want), Rc<Effect<W>>>,
    cells: usize,
    capacity: usize,
}

impl<W> Memory<W> {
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
        let is_sound = |question: &Question, got: &mut Got<W>| {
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

pub(super) struct Solver<'m, 'p, W> {
    pub machine: &'m mut Machine<'p>,
    pub program: &'p Program,
    pub analysis: Analysis<'p>,
    pub budget: Budget<'p>,
    pub memory: Memory<W>,
    pub calls: Calls<W>,
    pub pools: Pools<W>,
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
        Solver {
            program: machine.program,
            analysis: Analysis::new(machine.program),
            machine,
            budget,
            memory: Memory { values, calls, effects, cells: 0, capacity: 3_000_000 },
            calls: Calls::new(depth),
            pools: Pools::default(),
            lazy_globals: FxHashMap::default(),
            negligible,
            is_in_chain: false,
            stack_floor: stack_floor(),
        }
    }

    #[inline]
    pub fn guard_stack(&self) -> Solve<()> {
        if stack_position() < self.stack_floor { Err(too_deep().into()) } else { Ok(()) }
    }

    pub fn question(&mut self, facts: &Facts, key: Key) -> Solve<Question> {
        self.budget.spend(key.heft())?;
        Ok((facts.id, self.machine.world(), key))
    }

    /// Whether the ordinary evaluator is worth trying. It never sees a lazy value.
    #[inline]
    pub fn is_plain(&self, facts: &Facts, frame: &[Value]) -> bool {
        !facts.rolls.get() && !facts.inputs.iter().any(|&slot| self.pools.is_in(&frame[slot]))
    }

    /// Runs the ordinary evaluator, and stops it as if at a die should it go on for too long.
    #[inline]
    pub fn briefly<T>(&mut self, inner: impl FnOnce(&mut Machine<'p>) -> T) -> Solve<T> {
        let fuel = std::mem::replace(&mut self.machine.fuel, FUEL);
        let result = inner(self.machine);
        let used = FUEL - std::mem::replace(&mut self.machine.fuel, fuel);
        self.budget.spend(used as usize * WORK_PER_FUEL + 20)?;
        Ok(result)
    }

    /// Tries the ordinary evaluator, which stops at the first die.
    pub fn try_plainly(
        &mut self,
        expr: &Expr,
        facts: &Facts,
        frame: &[Value],
    ) -> Solve<Option<Ending>> {
        match self.briefly(|machine| ending(machine, expr, facts, frame))? {
            Ok(ending) => Ok(Some(ending)),
            Err(Stop::Fault(fault)) => Err(fault.into()),
            Err(Stop::Signal) => {
                self.machine.take_signal();
                facts.rolls.set(true);
                Ok(None)
            }
        }
    }

    /// The outcomes of an operation on values. Should it roll, it is replayed.
    pub fn operate(
        &mut self,
        mut operation: impl FnMut(&mut Machine<'p>) -> Eval<Value>,
    ) -> Solve<Got<W>> {
        match operation(self.machine) {
            Ok(value) => Ok(Got::One(value)),
            Err(Stop::Fault(fault)) => Err(fault.into()),
            Err(Stop::Signal) => {
                self.machine.take_signal();
                let mut tally = Tally::default();
                tally.leak = self.replay(operation, |value, weight| tally.add(value, weight))?;
                Ok(Got::of(tally.finish()))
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
        let found = |ending, weight| super::tally::credit(&mut endings, ending, weight);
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
pub(super) fn in_frame<'p, T>(
    machine: &mut Machine<'p>,
    facts: &Facts,
    frame: &[Value],
    inner: impl FnOnce(&mut Machine<'p>) -> T,
) -> T {
    let base = machine.stack.len();
    machine.stack.resize_with(base + frame.len(), || Value::Unset);
    for &slot in facts.inputs.iter().chain(&facts.outputs) {
        machine.stack[base + slot] = frame[slot].clone();
    }
    let outer = std::mem::replace(&mut machine.base, base);
    let result = inner(machine);
    machine.base = outer;
    machine.stack.drain(base..).for_each(Value::discard);
    result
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
        let mut values = Key::of(&machine.stack[machine.base..], &facts.outputs);
        values.0.push(value);
        Ok((exit, values))
    })
}
