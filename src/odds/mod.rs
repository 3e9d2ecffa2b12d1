//! Exact odds.

mod answer;
mod faults;
mod replay;
mod tally;
mod weight;

use std::rc::Rc;

use self::replay::Replay;
use self::tally::Tally;
use self::weight::{Fraction, Weight};
use crate::diagnostic::Eval;
use crate::eval::{Machine, Mode};
use crate::program::Role;
use crate::value::{Distribution, Roll, Value};

/// The exact distribution of a Roll. It takes nothing from the machine's source of chance.
pub(crate) fn exact(
    machine: &mut Machine,
    roll: &Rc<Roll>,
    fractions: bool,
) -> Eval<Distribution<Value>> {
    replay(machine, roll, fractions)
}

/// The same by running every path through the dice.
pub(crate) fn replay(
    machine: &mut Machine,
    roll: &Rc<Roll>,
    fractions: bool,
) -> Eval<Distribution<Value>> {
    machine.aside(Mode::Odds, |machine| {
        if fractions {
            replay_as::<Fraction>(machine, roll)
        } else {
            replay_as::<f64>(machine, roll)
        }
    })
}

fn replay_as<W: Weight>(machine: &mut Machine, roll: &Rc<Roll>) -> Eval<Distribution<Value>> {
    let mut tally = Tally::<W>::default();
    let globals = machine.globals.clone();
    let code = |machine: &mut Machine| {
        if !is_script(machine, roll) {
            return machine.roll(roll);
        }
        let level = machine.chance_level();
        let outer = std::mem::replace(&mut machine.script_level, level);
        let result = machine.roll(roll);
        machine.script_level = outer;
        machine.globals.clone_from(&globals);
        result
    };
    tally.leak = Replay::new(1e-14, 100_000_000)
        .explore(machine, code, |value, weight| tally.add(value, weight))?;
    answer::answer(machine, tally.finish())
}

/// Whether the question is a whole script, whose top-level `let`s are then part of each outcome.
fn is_script(machine: &Machine, roll: &Roll) -> bool {
    matches!(roll, Roll::Code(closure) if machine.program[closure.code].role == Role::Script)
}
