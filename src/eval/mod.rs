//! The tree-walking evaluator.
//!
//! Each construct evaluates its children and then calls a method that works on values alone. The
//! exact solver calls those same methods, so every operation is defined once.

mod access;
mod answers;
mod apply;
mod builtins;
mod by_id;
mod caches;
mod call;
mod compare;
mod describe;
mod dice;
mod direct;
mod draw;
mod entry;
mod expr;
mod fields;
mod flow;
mod formula;
mod global;
mod guard;
mod operator;
mod option;
mod raise;
mod replays;
mod scopes;
mod show;
mod store;
mod table;
mod trace;
mod types;
mod walk;
mod world;

use std::rc::Rc;

use rustc_hash::FxHashSet;

pub(crate) use apply::{Callee, Passed};
pub(crate) use call::through_call;
pub(crate) use expr::keyed_record;
pub(crate) use global::GlobalState;
pub(crate) use guard::too_deep;
pub(crate) use raise::{Input, Raised};
pub(crate) use scopes::Mode;
pub(crate) use store::Step;
pub(crate) use trace::{Trace, Working};
pub(crate) use world::WorldKey;

use self::caches::Caches;
use self::guard::Guard;
use self::scopes::{Context, Dice, Seen};
use crate::diagnostic::{Eval, Fault, Stop};
use crate::dice::Chance;
use crate::display::Style;
use crate::host::Host;
use crate::program::{GlobalId, Program, Slot, Symbol};
use crate::value::{Distribution, Entry, Roll, Value};

/// What a machine needs besides its program. Threads can share it.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'p> {
    pub host: &'p dyn Host,
    pub solver: &'p dyn Solver,
    pub style: Style,
    /// How many threads sampling may use.
    pub threads: usize,
    pub raised: Option<&'p Raised<'p>>,
}

/// The mean that best play is after.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Goal {
    Highest,
    Lowest,
}

/// What stands behind `odds`, `chance` and `simulate`.
pub(crate) trait Solver: Sync {
    /// The exact distribution of a Roll. It takes nothing from the machine's source of chance.
    fn odds(&self, machine: &mut Machine, roll: &Rc<Roll>) -> Eval<Distribution<Value>>;

    /// The same under the choices that are best for the goal.
    fn best_play(
        &self,
        machine: &mut Machine,
        roll: &Rc<Roll>,
        goal: Goal,
    ) -> Eval<Distribution<Value>>;

    /// The distribution of a Roll over so many trials.
    fn simulate(
        &self,
        machine: &mut Machine,
        roll: &Rc<Roll>,
        trials: u64,
    ) -> Eval<Distribution<Value>>;

    /// Counts the evaluator's work towards the limit of the exact question that is under way.
    fn charge(&self, machine: &mut Machine, work: u64) -> Eval<()>;
}

/// What a [`Stop::Signal`] stands for.
#[derive(Debug, Default)]
pub(crate) enum Signal {
    /// The solver's source of chance stopped the evaluation, or its fuel ran out.
    #[default]
    Undecided,
    Break,
    Continue,
    Return(Value),
    /// A `given` was false.
    Discard,
}

/// The state of one thread of evaluation.
pub(crate) struct Machine<'p> {
    pub program: &'p Program,
    pub setup: Setup<'p>,
    pub globals: Vec<GlobalState>,
    pub dice: Dice,
    pub context: Context,
    pub seen: Seen,
    /// The globals that it has set about computing.
    worked_out: FxHashSet<GlobalId>,
    /// The frames of all calls under way. The current one begins at `base`.
    stack: Vec<Value>,
    base: usize,
    signal: Signal,
    /// The fault on its way out of a node of the walk.
    fault: Option<Box<Fault>>,
    /// The fields being computed, outermost first.
    open_fields: Vec<(Rc<Entry>, Symbol)>,
    guard: Guard,
    worlds: world::Worlds,
    options: option::Options,
    caches: Caches,
}

impl<'p> Machine<'p> {
    /// A machine in the program's home world. `globals` may hold what an earlier one computed.
    pub fn new(
        program: &'p Program,
        setup: Setup<'p>,
        chance: Chance,
        mut globals: Vec<GlobalState>,
    ) -> Machine<'p> {
        globals.resize(program.globals.len(), GlobalState::Unknown);
        let mut machine = Machine {
            program,
            setup,
            globals,
            dice: Dice::new(chance),
            context: Context::default(),
            seen: Seen::default(),
            worked_out: FxHashSet::default(),
            stack: Vec::with_capacity(256),
            base: 0,
            signal: Signal::Undecided,
            fault: None,
            open_fields: Vec::new(),
            guard: Guard::default(),
            worlds: world::Worlds::default(),
            options: option::Options::default(),
            caches: Caches::new(program),
        };
        machine.set_world(WorldKey::of(program.home_world));
        machine
    }

    #[inline(always)]
    pub fn local(&self, slot: Slot) -> &Value {
        &self.stack[self.base + slot]
    }

    #[inline(always)]
    fn take_local(&mut self, slot: Slot) -> Value {
        std::mem::take(&mut self.stack[self.base + slot])
    }

    #[inline(always)]
    pub fn set_local(&mut self, slot: Slot, value: Value) {
        match &mut self.stack[self.base + slot] {
            old if old.is_plain() => std::mem::forget(std::mem::replace(old, value)),
            old => *old = value,
        }
    }

    /// Leaves the current expression with a signal.
    #[inline]
    pub fn raise<T>(&mut self, signal: Signal) -> Eval<T> {
        // The signal before was taken or holds nothing, so there is rarely anything to drop.
        match std::mem::replace(&mut self.signal, signal) {
            Signal::Return(value) => value.discard(),
            other => std::mem::forget(other),
        }
        Err(Stop::Signal)
    }

    #[inline]
    pub fn take_signal(&mut self) -> Signal {
        std::mem::take(&mut self.signal)
    }
}
