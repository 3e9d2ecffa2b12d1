//! Finds dice that lead to a fault. The solver has merged them away, so they are looked for anew.

use crate::diagnostic::{Eval, Fault, Stop};
use crate::dice::{Chance, Choice, Chooser};
use crate::eval::Machine;
use crate::odds::question::faults::blame;
use crate::odds::question::replay::Replay;
use crate::odds::{NEGLIGIBLE, replayed, roll_once};
use crate::value::Roll;

/// How many choices each way of searching may make.
const ALLOWANCE: u64 = 300_000;
/// How many of the evaluator's checks on the host a search may last.
const FUEL: u64 = 512;

/// Rolls at random, but leans to high or low faces, where rare faults tend to be.
struct Searcher {
    chance: Chance,
    /// Each die is the best or the worst of so many.
    lean: i32,
    choices_left: u64,
}

impl Chooser for Searcher {
    fn choose(&mut self, choice: Choice) -> Eval<u64> {
        self.choices_left = self.choices_left.checked_sub(1).ok_or(Stop::Signal)?;
        (0..self.lean.abs()).try_fold(self.chance.choose(choice)?, |so_far, _| {
            let next = self.chance.choose(choice)?;
            Ok(if self.lean > 0 { so_far.max(next) } else { so_far.min(next) })
        })
    }
}

/// The fault as the evaluator reports it, with its dice; or as it is, if it is too rare to find.
pub(crate) fn with_its_dice(machine: &mut Machine, roll: &Roll, fault: Box<Fault>) -> Box<Fault> {
    let replay = Replay::<f64>::new(NEGLIGIBLE, ALLOWANCE);
    if let (Err(Stop::Fault(found)), _) =
        machine.with_fuel(FUEL, |machine| replayed(machine, roll, replay))
        && found.code != "odds-too-large"
    {
        return found;
    }
    let (mut left, mut fuel) = (ALLOWANCE, FUEL);
    for (seed, lean) in (0..).zip([0, 1, -1, 0, 4, -4, 0, 60, -60].into_iter().cycle()) {
        let searcher =
            Searcher { chance: Chance::seeded(seed), lean, choices_left: ALLOWANCE / 10 };
        let search = |machine: &mut Machine| {
            machine
                .with_chance(Chance::Chosen(Box::new(searcher)), |machine| roll_once(machine, roll))
                .0
        };
        let (result, dice);
        ((result, dice), fuel) = machine.with_fuel(fuel, |machine| machine.with_dice_log(search));
        machine.take_signal();
        if let Err(Stop::Fault(found)) = result
            && (found.code == fault.code || found.is_interrupt())
        {
            return blame(found, &dice);
        }
        left = left
            .saturating_sub(10 + dice.iter().map(|rolled| rolled.dice.len() as u64).sum::<u64>());
        if left == 0 || fuel == 0 {
            break;
        }
    }
    fault
}
