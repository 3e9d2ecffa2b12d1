//! The ways in which a question can have no answer.

use crate::diagnostic::{Fault, Span, Stop, error, join_words};
use crate::dice::{OPEN_CHOICE, Rolled};
use crate::odds::pools::Demand;
use crate::program::GlobalId;

/// Why the solver left its work.
#[derive(Debug)]
pub(crate) enum Halt {
    Fault(Box<Fault>),
    /// It has lost a wager, and starts again.
    Restart,
    /// More must be revealed of a list, by the frame that holds its copies.
    Reveal(Demand),
    /// This top-level `let` must be rolled first.
    Global(GlobalId),
    /// The evaluator stopped for a die that the solver cannot reach.
    Undecided,
}

pub(crate) type Solve<T> = Result<T, Halt>;

impl From<Box<Fault>> for Halt {
    fn from(fault: Box<Fault>) -> Halt {
        Halt::Fault(fault)
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Halt {
        match stop {
            Stop::Fault(fault) => Halt::Fault(fault),
            Stop::Signal => Halt::Undecided,
        }
    }
}

impl Halt {
    pub fn into_stop(self) -> Stop {
        if let Halt::Fault(fault) = self { Stop::Fault(fault) } else { Stop::Signal }
    }

    /// Whether the solver met a choice, or a top-level `let` that best play must roll in its turn.
    pub fn needs_a_node(&self) -> bool {
        match self {
            Halt::Fault(fault) => fault.code == OPEN_CHOICE,
            other => matches!(other, Halt::Global(_)),
        }
    }

    pub fn is_endless(&self) -> bool {
        matches!(self, Halt::Fault(fault) if fault.code == "endless-loop")
    }

    /// Gives a fault its place, or notes the call that it passed through.
    #[cold]
    pub fn through(self, span: Span) -> Halt {
        match self {
            Halt::Fault(fault) => crate::eval::through_call(fault.into(), span).into(),
            other => other,
        }
    }

    /// Gives a fault its place, unless it has a closer one already.
    #[cold]
    pub fn at(self, span: Span) -> Halt {
        match self {
            Halt::Fault(fault) => Halt::Fault(fault.at(span)),
            other => other,
        }
    }
}

impl Fault {
    /// Whether this is a limit that anything meets if it grows for long enough.
    pub(crate) fn comes_of_growth(&self) -> bool {
        matches!(
            self.code,
            "overflow" | "too-large" | "too-deep" | "too-many-dice" | "odds-too-large"
        )
    }

    /// Whether one path through the dice leads to it.
    pub(crate) fn has_a_path(&self) -> bool {
        !self.is_interrupt()
            && !matches!(
                self.code,
                "too-deep" | "odds-too-large" | "endless-loop" | "nothing-given" | OPEN_CHOICE
            )
    }
}

/// How many outcomes or states one step may have.
pub(crate) const MOST_STATES: usize = 10_000_000;

pub(crate) fn too_many_outcomes() -> Box<Fault> {
    too_many_outcomes_unless("Ask about less, such as a total instead of every die")
}

/// `remedy` is a sentence without its full stop, which says what would shrink the question.
pub(crate) fn too_many_outcomes_unless(remedy: &str) -> Box<Fault> {
    error("odds-too-large", "This has too many outcomes to work out its odds exactly.")
        .help(format!("{remedy}. Or estimate the odds by sampling, as with `simulate`."))
        .command_help(format!("{remedy}. Or estimate the odds with `toad sim` or `simulate`."))
}

pub(crate) fn endless() -> Box<Fault> {
    error("endless-loop", "This may never end: with some dice, it goes round for ever.")
        .help("Make sure that from every turn there is a chance of reaching the end.")
}

/// `choice` is the fault with which a `choose` stopped the solver, inside the code at `around`.
pub(crate) fn choice_out_of_reach(choice: Fault, around: Span) -> Box<Fault> {
    error("choose-out-of-reach", "Best play cannot follow a `choose` in this place.")
        .at(choice.span.unwrap_or(around))
        .related(around, "it is made in the middle of this")
        .help("Make the choice on a line before this, as in `let plan = choose([…])`.")
}

pub(crate) fn nothing_left() -> Box<Fault> {
    error("nothing-given", "No outcome is left, because `given` discards them all.")
        .help("Make the condition of `given` one that can be true.")
}

pub(crate) fn nothing_likely_left() -> Box<Fault> {
    error("nothing-given", "`given` discards every outcome that is likely enough to be followed.")
        .help("Make the condition one that can be true, or put a limit on the dice or the loop that can go on for ever.")
}

/// Says which dice lead to a fault.
pub(crate) fn blame(fault: Box<Fault>, dice: &[Rolled]) -> Box<Fault> {
    if dice.is_empty() || fault.is_interrupt() {
        return fault;
    }
    let rolls = dice.iter().map(|rolled| {
        let kept = rolled.dice.iter().filter(|die| die.is_kept());
        let faces = || kept.map(|die| die.value.to_string()).collect::<Vec<_>>().join(", ");
        match rolled.total {
            Some(total) => format!("`{}` rolls {total}", rolled.term),
            None => format!("`{}` gives [{}]", rolled.term, faces()),
        }
    });
    let cause = format!("This happens when {}.", join_words(rolls, "and"));
    let help = fault.help.as_ref().map_or_else(|| cause.clone(), |help| format!("{cause} {help}"));
    fault.help(help)
}
