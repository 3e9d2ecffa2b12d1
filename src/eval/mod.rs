//! The tree-walking evaluator.
//!
//! Each construct evaluates its children and then calls a method that works on values alone. The
//! exact solver calls those same methods, so every operation is defined once.

mod access;
mod answers;
mod apply;
mod builtins;
mod call;
mod compare;
mod describe;
mod dice;
mod direct;
mod entry;
mod expr;
mod fields;
mod flow;
mod formula;
mod global;
mod operator;
mod show;
mod store;
mod table;
mod trace;
mod types;
mod walk;
mod world;

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(crate) use apply::{Callee, Passed};
pub(crate) use call::through_call;
pub(crate) use expr::keyed_record;
pub(crate) use global::GlobalState;
pub(crate) use store::Step;
pub(crate) use trace::{Trace, Working};
pub(crate) use world::WorldKey;

use crate::diagnostic::{Eval, Fault, Stop, error};
use crate::dice::{Chance, Rolled};
use crate::display::Style;
use crate::host::Host;
use crate::limits::{CALL_DEPTH, stack_floor, stack_position};
use crate::number::Number;
use crate::program::{Program, Slot, Symbol};
use crate::value::{Distribution, Entry, Roll, Shape, Stamp, Text, Value};

/// How much work passes between two questions to the host.
const WORK_BETWEEN_CHECKS: i64 = 16_384;

/// What a machine needs besides its program. Threads can share it.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'p> {
    pub host: &'p dyn Host,
    pub solver: &'p dyn Solver,
    pub style: Style,
    /// How many threads sampling may use.
    pub threads: usize,
}

/// What stands behind `odds`, `chance` and `simulate`.
pub(crate) trait Solver: Sync {
    /// The exact distribution of a Roll. It takes nothing from the machine's source of chance.
    fn odds(&self, machine: &mut Machine, roll: &Rc<Roll>) -> Eval<Distribution<Value>>;

    /// The distribution of a Roll over so many trials.
    fn simulate(
        &self,
        machine: &mut Machine,
        roll: &Rc<Roll>,
        trials: u64,
    ) -> Eval<Distribution<Value>>;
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

/// Whether code is run for itself or for its odds. Only under `Play` does `print` write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Play,
    /// Checking, or looking at a value: `given` is as illegal as in play.
    Quiet,
    Odds,
    Simulation,
}

/// The state of one thread of evaluation.
pub(crate) struct Machine<'p> {
    pub program: &'p Program,
    pub setup: Setup<'p>,
    /// The frames of all calls under way. The current one begins at `base`.
    pub stack: Vec<Value>,
    pub base: usize,
    pub signal: Signal,
    pub chance: Chance,
    pub mode: Mode,
    pub globals: Vec<GlobalState>,
    /// Every dice term rolled, if someone wants to see them.
    pub dice_log: Option<Vec<Rolled>>,
    /// The working, if someone wants to see it.
    pub trace: Option<Trace>,
    /// Counts dice terms, picks and reads of rolled globals, to tell whether code used chance.
    pub rolls: u64,
    /// Counts calls of `print`, written or not.
    pub prints: u64,
    /// How often the host may still be asked before the evaluation stops as undecided.
    pub fuel: u64,
    /// Which source of chance a top-level `let` rolls with, as a [`Self::chance_level`]. It is 0
    /// unless the script itself is what is being solved or sampled.
    pub script_level: usize,
    /// The sources of chance that `chance` has displaced, outermost first.
    outer_chances: Vec<Chance>,
    /// What is being computed, if that must come out the same every time: "a field", "an option".
    sealed: Option<&'static str>,
    /// The fault on its way out of a node of the walk.
    fault: Option<Box<Fault>>,
    world: WorldKey,
    stamp: Stamp,
    depth: u32,
    stack_floor: usize,
    work_left: i64,
    /// The fields being computed, outermost first.
    open_fields: Vec<(Rc<Entry>, Symbol)>,
    texts: Vec<Option<Text>>,
    shapes: Vec<Option<Rc<Shape>>>,
    /// For each field name, the kind in which it was last read, and its index there.
    field_places: Vec<Cell<Option<(u32, u32)>>>,
    worlds: world::Worlds,
    answers: answers::Answers,
    /// For each long weighted table, by the address of its weights: their running totals.
    running_weights: FxHashMap<*const Number, Vec<f64>>,
    /// How many dice `dice_log` holds.
    dice_logged: usize,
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
            stack: Vec::with_capacity(256),
            base: 0,
            signal: Signal::Undecided,
            chance,
            mode: Mode::Play,
            globals,
            dice_log: None,
            trace: None,
            rolls: 0,
            prints: 0,
            fuel: u64::MAX,
            script_level: 0,
            outer_chances: Vec::new(),
            sealed: None,
            fault: None,
            world: WorldKey::default(),
            stamp: Stamp::default(),
            depth: 0,
            stack_floor: stack_floor(),
            work_left: WORK_BETWEEN_CHECKS,
            open_fields: Vec::new(),
            texts: vec![None; program.symbols.count()],
            shapes: vec![None; program.shapes.len()],
            field_places: vec![Cell::new(None); program.symbols.count()],
            worlds: world::Worlds::default(),
            answers: answers::Answers::default(),
            running_weights: FxHashMap::default(),
            dice_logged: 0,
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

    /// The text of a symbol. All uses share one allocation, so they compare at once.
    #[inline]
    pub fn text_of(&mut self, symbol: Symbol) -> &Text {
        let program = self.program;
        self.texts[symbol.0 as usize].get_or_insert_with(|| program[symbol].into())
    }

    /// A short text, in the allocation that literals use if the program has one like it.
    pub fn shared_text(&mut self, text: &str) -> Text {
        match self.program.symbols.find(text) {
            Some(symbol) => self.text_of(symbol).clone(),
            None => text.into(),
        }
    }

    /// Counts work done, in units of about one item or one turn of a loop, and heeds the host.
    #[inline(always)]
    pub fn work(&mut self, amount: usize) -> Eval<()> {
        self.work_left -= amount as i64;
        if self.work_left < 0 { self.ask_host() } else { Ok(()) }
    }

    #[cold]
    fn ask_host(&mut self) -> Eval<()> {
        self.work_left = WORK_BETWEEN_CHECKS;
        match self.fuel.checked_sub(1) {
            Some(fuel) => self.fuel = fuel,
            None => return self.raise(Signal::Undecided),
        }
        self.setup.host.interrupt().map_or(Ok(()), |reason| Err(reason.fault().into()))
    }

    /// Runs `inner` one level deeper. Everything that can recur goes through this guard.
    #[inline(always)]
    pub fn deeper<T>(&mut self, inner: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        if self.depth > CALL_DEPTH || stack_position() < self.stack_floor {
            return Err(too_deep().into());
        }
        self.work(1)?;
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// Runs `inner` with another source of chance, and gives that source back with the result.
    pub fn with_chance<T>(
        &mut self,
        chance: Chance,
        inner: impl FnOnce(&mut Self) -> T,
    ) -> (T, Chance) {
        self.outer_chances.push(std::mem::replace(&mut self.chance, chance));
        let result = inner(self);
        let outer = self.outer_chances.pop().unwrap_or(Chance::Forbidden("this place"));
        (result, std::mem::replace(&mut self.chance, outer))
    }

    /// How many calls of [`Self::with_chance`] are under way.
    pub fn chance_level(&self) -> usize {
        self.outer_chances.len()
    }

    /// Computes `what`, which must come out the same every time, so it neither rolls nor prints.
    pub fn seal<T>(&mut self, what: &'static str, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.sealed.replace(what), std::mem::replace(&mut self.mode, Mode::Quiet));
        let prints = self.prints;
        let (result, _) = self.with_chance(Chance::Forbidden(what), inner);
        (self.sealed, self.mode) = outer;
        self.prints = prints;
        result
    }

    /// Runs `inner` in another mode, with no dice logged, no working kept and no roll counted.
    pub fn aside<T>(&mut self, mode: Mode, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer_mode = std::mem::replace(&mut self.mode, mode);
        let outer = (self.dice_log.take(), self.trace.take(), self.rolls, self.prints);
        let result = inner(self);
        self.mode = outer_mode;
        (self.dice_log, self.trace, self.rolls, self.prints) = outer;
        result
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

#[cold]
pub(crate) fn too_deep() -> Box<Fault> {
    error("too-deep", "The calls here go too deep: the limit is 10,000 inside one another.")
        .help("A function that calls itself needs a case in which it stops.")
}
