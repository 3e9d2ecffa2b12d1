//! The ways in which a question can have no answer.

use crate::diagnostic::{Fault, error, join_words};
use crate::dice::Rolled;

/// How many outcomes or states one step may have.
pub(super) const MOST_STATES: usize = 10_000_000;

const SAMPLE_INSTEAD: &str = "Estimate the odds with `toad sim` or `simulate`, or ask about less, \
    such as a total instead of every die.";

pub(super) fn too_many_outcomes() -> Box<Fault> {
    error("odds-too-large", "This has too many outcomes to work out its odds exactly.")
        .help(SAMPLE_INSTEAD)
}

pub(super) fn nothing_left() -> Box<Fault> {
    error("nothing-given", "No outcome is left, because `given` discards them all.")
        .help("Make the condition of `given` one that can be true.")
}

/// Says which dice lead to a fault.
pub(super) fn blame(fault: Box<Fault>, dice: &[Rolled]) -> Box<Fault> {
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
