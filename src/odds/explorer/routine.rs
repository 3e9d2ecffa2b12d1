//! Code as a graph of small operations on registers, so that it can be stopped at any point.

use std::cell::Cell;

use smallvec::SmallVec;

use crate::diagnostic::Span;
use crate::odds::explorer::atoms::Atom;
use crate::odds::explorer::liveness::Live;
use crate::program::Slots;
use crate::program::{Apply, Builtin, Change, CodeId, Expr, GlobalId, Match, Pattern, Store};
use crate::syntax::ast::BinaryOp;

/// The first registers of a routine are the slots of its frame. The others hold values under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Register(pub usize);

pub(crate) type Registers = SmallVec<[Register; 3]>;

/// A point within its routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PointId(pub usize);

/// Where `break` and `continue` lead.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Jumps {
    pub broke: Option<PointId>,
    pub continued: Option<PointId>,
}

/// A place whose value is kept unrolled if it turns out to take a Roll.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Receiver<'p> {
    /// An argument by its position. The point reads the callee and, for a method, its receiver.
    Argument(&'p Apply, usize),
    /// The point reads the value that is changed.
    Change(&'p Change),
    /// The point reads the local and then the indexes.
    Store(&'p Store),
}

/// Unless it says otherwise, an operation reads its operands, gives one value and has one exit.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Op<'p> {
    /// Has the solver work out an expression, or several statements. If it has `parts`, going there
    /// does the same in smaller steps.
    Whole {
        code: &'p [Expr],
        parts: Option<PointId>,
        jumps: Jumps,
    },
    /// The start of the routine, or of a turn of a loop.
    Start,
    Turn,
    /// Reads a local.
    Read,
    Set(Atom),
    /// Takes the first exit for `true`, and the second for `false`.
    Branch,
    /// Takes the first exit for a parameter that was left out.
    IfUnset,
    /// Takes the first exit if a value must be kept unrolled.
    IfWaits(Receiver<'p>),
    /// Has an exit for each row.
    Match(&'p Match),
    /// The operation of an expression that evaluates all its parts first. It may be a call.
    Operate(&'p Expr),
    Update(BinaryOp),
    Unpack(&'p Pattern),
    /// Makes a Roll.
    Capture(CodeId),
    Change(&'p Change),
    Store(&'p Store),
    /// Finds what the name of a callee means.
    Find(&'p Apply),
    /// Calls what was found, with the arguments.
    Invoke(&'p Expr, &'p Apply),
    /// The list that a `for` goes through.
    Items,
    /// Reads that list and a count of turns. Counts one more and gives the next item, or else takes
    /// the second exit.
    Next,
    /// One call for a built-in that goes through a list, or else the second exit. Its registers are
    /// those of [`Each`].
    Each(Builtin),
    /// The setting inside a `within`.
    Within,
    /// Takes the first exit if a top-level `let` needs no dice. Otherwise it calls the code of the
    /// `let`, and takes the second.
    Define(GlobalId),
    /// The setting in which a top-level `let` has the value that it reads.
    Bind(GlobalId),
    Return,
    /// Ends a routine that is one loop. It keeps what it reads, and its `sums` only if they are not
    /// numbers.
    Leave {
        sums: usize,
    },
}

/// The slots of the routine that stands for `map`, `fold` and their kin. The first two hold the
/// list and the function.
pub(crate) struct Each;

impl Each {
    pub const DONE: Register = Register(2);
    pub const SO_FAR: Register = Register(3);
    pub const LAST_RESULT: Register = Register(4);
    pub const SLOTS: usize = 5;
}

#[derive(Debug)]
pub(crate) struct Point<'p> {
    pub op: Op<'p>,
    pub reads: Registers,
    pub into: Option<Register>,
    pub exits: SmallVec<[PointId; 2]>,
    /// The register that holds the world in force here, and the rolled top-level `let`s.
    pub setting: Register,
    pub span: Span,
    /// The [`Op::Whole`] that this is one of the parts of.
    pub whole: Option<PointId>,
    /// Its parts hand lazy lists to each other, which the solver does better in one go.
    pub stays_whole: Cell<bool>,
}

/// What a register holds, for telling a person about it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Meaning {
    Slot,
    /// The value of this code.
    Value(Span),
    /// How many turns a `for` has begun. The span is its opening words, and the register its list.
    Turns(Span, Register),
    Bookkeeping,
}

/// A function, a Roll or a single loop.
#[derive(Debug)]
pub(crate) struct Routine<'p> {
    pub code: Option<CodeId>,
    pub points: Vec<Point<'p>>,
    /// The registers that are live before each point.
    pub live: Vec<Live>,
    pub meanings: Vec<Meaning>,
    pub slots: usize,
    /// The slots in which the order of a list makes no difference.
    pub unordered: Slots,
    pub start: PointId,
    /// The [`Op::Return`].
    pub end: PointId,
    /// It gives a lazy list, so a call of it is left to the solver.
    pub stays_whole: Cell<bool>,
}

impl Routine<'_> {
    /// Holds the frames of the calls under way.
    pub fn caller(&self) -> Register {
        Register(self.slots)
    }

    pub fn setting(&self) -> Register {
        Register(self.slots + 1)
    }

    pub fn result(&self) -> Register {
        Register(self.slots + 2)
    }
}
