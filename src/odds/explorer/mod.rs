//! Finds the states of a loop or of a whole game, and the edges between them.
//!
//! Code is lowered to a [`Routine`] of points. A state is a point with the registers that are live
//! there, one word each. What a point does is worked out once for the registers that it reads, by
//! the solver, and is then a look-up for every state that agrees in those. A statement that reads
//! most of the state is taken apart, calls included, until its parts read little. So is one with a
//! `choose` inside, since a choice must become a node of the graph.

pub(crate) mod atoms;
mod calls;
pub(crate) mod counters;
mod entries;
mod liveness;
pub(crate) mod loops;
mod lowering;
mod operations;
mod parts;
mod routine;
mod sites;
pub(crate) mod situations;
mod steps;
mod table;
mod walk;

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::atoms::{Atom, Atoms};
use self::calls::Caller;
use self::counters::Counting;
use self::routine::Routine;
use self::sites::{Instance, Site, SiteId};
use self::steps::{Move, Step, Write};
use self::table::Row;
use crate::eval::{GlobalState, WorldKey};
use crate::number::Number;

use crate::odds::chains::graph::{Fan, Graph, NodeId};
use crate::odds::solver::Solver;
use crate::odds::weights::weight::Weight;
use crate::program::{Builtin, CodeId, Expr, GlobalId, Slot};
use crate::value::Value;

/// What a routine was made from.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Source {
    Code(CodeId),
    Each(Builtin),
    Loop { body: *const Expr, slots: usize, kept: Vec<Slot>, sums: Vec<Slot> },
}

/// What the explorers of one question share.
#[derive(Default)]
pub(crate) struct Routines<'p> {
    lowered: FxHashMap<Source, Rc<Routine<'p>>>,

    /// The bodies of the `while` loops that have counted many turns. Those are best solved whole.
    pub long_loops: FxHashSet<*const Expr>,
}

/// What code depends on besides its frame.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Setting {
    world: WorldKey,
    /// The top-level `let`s that have been rolled or chosen so far.
    rolled: Vec<(GlobalId, Atom)>,
}

/// What happens at a node.
#[derive(Clone, Copy, Debug)]
enum Event {
    /// Dice take one of the moves from this one on.
    Roll {
        fan: Fan,
        first_move: u32,
    },
    /// The player takes one, for each of the options. The fan makes them all as likely, which
    /// serves to order the search.
    Choice {
        fan: Fan,
        first_move: u32,
        options: Atom,
    },
    /// What has been added up so far goes into the result.
    Payment,
    /// It goes round for ever, without dice.
    Stuck,
    End,
}

/// The state behind a node.
#[derive(Clone, Copy)]
struct State {
    site: SiteId,
    row: Row,
    event: Event,
}

pub(crate) struct Explorer<'s, 'm, 'p, W: Weight> {
    pub solver: &'s mut Solver<'m, 'p, W>,
    pub graph: Graph<W>,
    /// What each payment adds to the result.
    pub payments: FxHashMap<NodeId, Number>,
    states: Vec<State>,
    /// Whether it follows a game with choices, and not one loop for the solver.
    is_game: bool,
    /// Whether it is a game with wagers on counters.
    has_counts: bool,
    counting: Counting,
    instances: Vec<Instance<'p>>,
    instance_of: FxHashMap<Source, usize>,
    sites: Vec<Site>,
    /// The registers of every instance, as they are in the state at hand.
    registers: Vec<Atom>,
    atoms: Atoms,
    steps: Vec<Step>,
    moves: Vec<Move>,
    writes: Vec<Write>,
    callers: Vec<Caller>,
    settings: IndexSet<Setting, FxBuildHasher>,
    /// The setting that the machine is in.
    setting: usize,
    /// The globals as they were before any was rolled here.
    unrolled: Option<Vec<GlobalState>>,
    /// The rows that the walk under way has added, which all lead to the node that it finds.
    passed: Vec<(SiteId, Row)>,
    targets: Vec<NodeId>,
    table_bytes: usize,
    has_lazy_values: bool,
    /// Something that was taken apart should not have been, so exploring must start again.
    must_start_again: bool,
    /// The solver's count of work at the start.
    began: u64,
    was_in_chain: bool,
}

impl<'s, 'm, 'p, W: Weight> Explorer<'s, 'm, 'p, W> {
    fn new(solver: &'s mut Solver<'m, 'p, W>, is_game: bool) -> Self {
        let setting = Setting { world: solver.machine.world(), rolled: Vec::new() };
        Explorer {
            began: solver.budget.spent,
            has_counts: is_game && solver.counters.are_in_use(),
            counting: Counting::default(),
            was_in_chain: std::mem::replace(&mut solver.is_in_chain, true),
            solver,
            graph: Graph::default(),
            payments: FxHashMap::default(),
            states: Vec::new(),
            is_game,
            instances: Vec::new(),
            instance_of: FxHashMap::default(),
            sites: Vec::new(),
            registers: Vec::new(),
            atoms: Atoms::default(),
            steps: Vec::new(),
            moves: Vec::new(),
            writes: Vec::new(),
            callers: Vec::new(),
            settings: [setting].into_iter().collect(),
            setting: 0,
            unrolled: None,
            passed: Vec::new(),
            targets: Vec::new(),
            table_bytes: 0,
            has_lazy_values: false,
            must_start_again: false,
        }
    }

    /// Whether a value holds dice that have not been looked at.
    fn is_lazy(&self, value: &Value) -> bool {
        self.solver.pools.is_in(value) && calls::as_call(value).is_none()
    }

    fn intern(&mut self, value: Value) -> Atom {
        let is_lazy = self.is_lazy(&value);
        self.has_lazy_values |= is_lazy;
        self.atoms.intern(value, is_lazy, self.solver.machine)
    }

    /// Puts the machine in one of the settings.
    fn enter_setting(&mut self, index: usize) {
        let (old, new) = (&self.settings[self.setting], &self.settings[index]);
        self.solver.machine.set_world(new.world);
        if let Some(unrolled) = self.unrolled.as_ref().filter(|_| old.rolled != new.rolled) {
            let globals = &mut self.solver.machine.globals;
            globals.clone_from(unrolled);
            for &(id, atom) in &new.rolled {
                globals[id.0] = GlobalState::Known { value: self.atoms.value(atom), rolled: true };
            }
            self.solver.memo.forget();
            self.solver.pools.forget_functions();
        }
        self.setting = index;
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<W> {
        (0..self.graph.len() as u32).map(NodeId)
    }

    /// Whether it is a choice that has been followed.
    pub fn is_choice(&self, node: NodeId) -> bool {
        matches!(self.states[node.index()].event, Event::Choice { .. })
            && !self.graph.targets(node).is_empty()
    }

    /// The value that an end gives, if a `return` or the last line led to it.
    pub fn result(&self, node: NodeId) -> Option<Value> {
        let State { site, row, .. } = self.states[node.index()];
        let (instance, point) = self.place(site);
        let result =
            self.sites[site.index()].states.get(row, instance.index(instance.routine.result()));
        result.filter(|_| point == instance.routine.end).map(|atom| self.atoms.value(atom))
    }
}

impl<W: Weight> Drop for Explorer<'_, '_, '_, W> {
    fn drop(&mut self) {
        self.enter_setting(0);
        self.solver.is_in_chain = self.was_in_chain;
    }
}
