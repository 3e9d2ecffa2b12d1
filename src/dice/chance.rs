//! Where the faces of dice come from.

use std::any::Any;

use super::Rng;
use crate::diagnostic::{Eval, Fallible, Fault, error, join_words, plural};
use crate::number::Number;
use crate::syntax::ast::Sides;

pub(crate) enum Chance {
    Seeded(Rng),
    Rigged(Rigging),
    /// No die may roll in this place, such as "a field".
    Forbidden(&'static str),
    /// The exact solver decides each die.
    Chosen(Box<dyn Chooser>),
}

/// The code of the fault with which a `choose` stops the solver.
pub(crate) const OPEN_CHOICE: &str = "open-choice";

/// Decides choices in the place of chance.
pub(crate) trait Chooser: Any {
    /// The index chosen, from 0. `Err(Stop::Signal)` leaves the choice undecided.
    fn choose(&mut self, choice: Choice) -> Eval<u64>;

    /// The index that a player chooses among so many options. Best play catches this fault.
    fn decide(&mut self, _options: u64) -> Fallible<u64> {
        Err(error(OPEN_CHOICE, "Best play cannot follow a `choose` in this place."))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Choice<'a> {
    /// An index for [`Sides::face`]. A d66 comes as two d6.
    Die(Sides<i64>),
    /// One of so many items, at least one.
    Among(u64),
    /// No weight is negative, and one is positive.
    Weighted(&'a [Number]),
}

/// Faces given in advance.
#[derive(Clone, Debug)]
pub(crate) struct Rigging {
    faces: Vec<i64>,
    used: usize,
    simulations: u64,
    /// They were thrown at the table and typed at the prompt, which changes what a fault says.
    are_thrown: bool,
}

impl Chance {
    pub fn seeded(seed: u64) -> Chance {
        Chance::Seeded(Rng::new(seed))
    }

    pub fn rigged(faces: Vec<i64>) -> Chance {
        Chance::Rigged(Rigging::new(faces))
    }

    pub fn try_clone(&self) -> Option<Chance> {
        match self {
            Chance::Seeded(rng) => Some(Chance::Seeded(rng.clone())),
            Chance::Rigged(rigging) => Some(Chance::Rigged(rigging.clone())),
            Chance::Forbidden(place) => Some(Chance::Forbidden(place)),
            Chance::Chosen(_) => None,
        }
    }

    /// Fails if rigged faces are left over.
    pub fn finish(&self) -> Fallible<()> {
        match self {
            Chance::Rigged(rigging) => rigging.finish(),
            _ => Ok(()),
        }
    }

    /// Rolls one die.
    #[inline]
    pub fn die(&mut self, sides: Sides<i64>) -> Eval<i64> {
        match (self, sides) {
            (Chance::Seeded(rng), Sides::Numbered(top)) => Ok(rng.below(top as u64) as i64 + 1),
            (chance, _) => chance.other_die(sides),
        }
    }

    fn other_die(&mut self, sides: Sides<i64>) -> Eval<i64> {
        if sides == Sides::TensAndUnits {
            return Ok(self.die(Sides::Numbered(6))? * 10 + self.die(Sides::Numbered(6))?);
        }
        Ok(sides.face(self.choose(Choice::Die(sides))?))
    }

    /// Makes a choice, and gives its index from 0.
    pub fn choose(&mut self, choice: Choice) -> Eval<u64> {
        match self {
            Chance::Seeded(rng) => Ok(match choice {
                Choice::Die(sides) => rng.below(sides.face_count()),
                Choice::Among(count) => rng.below(count),
                Choice::Weighted(weights) => rng.weighted(weights),
            }),
            Chance::Rigged(rigging) => Ok(rigging.choose(choice)?),
            Chance::Forbidden(place) => Err(forbidden(place).into()),
            Chance::Chosen(chooser) => chooser.choose(choice),
        }
    }

    /// A seed for a simulation, or `None` under the exact solver. Rigged faces are left alone.
    pub fn next_seed(&mut self) -> Fallible<Option<u64>> {
        match self {
            Chance::Seeded(rng) => Ok(Some(rng.word())),
            Chance::Rigged(rigging) => {
                rigging.simulations += 1;
                Ok(Some(rigging.simulations))
            }
            Chance::Forbidden(place) => Err(forbidden(place)),
            Chance::Chosen(_) => Ok(None),
        }
    }
}

fn forbidden(place: &str) -> Box<Fault> {
    let help = if place.contains("field") {
        "Give the field the type `Roll` to roll it at every read, or roll once with `new` or `with`."
    } else {
        "Use a fixed value here, or put the dice in a function that is called in play."
    };
    error("dice-not-allowed", format!("Dice cannot be rolled in {place}.")).help(help)
}

impl Rigging {
    pub fn new(faces: Vec<i64>) -> Rigging {
        Rigging { faces, used: 0, simulations: 0, are_thrown: false }
    }

    pub fn thrown(faces: Vec<i64>) -> Rigging {
        Rigging { are_thrown: true, ..Rigging::new(faces) }
    }

    pub fn are_thrown(&self) -> bool {
        self.are_thrown
    }

    /// How to go on at the prompt, with the faces before this one as they are.
    fn throw_again(&self, good: usize, die: &str) -> String {
        let faces: String = self.faces[..good].iter().map(|face| format!("{face}, ")).collect();
        format!(
            "Nothing was changed. Throw {die}, type `:dice {faces}…` with its face for the dots, and \
             give the input again. Or type `:dice none` to have the dice roll themselves."
        )
    }

    /// The faces that are still to be used.
    pub fn left(&self) -> &[i64] {
        &self.faces[self.used..]
    }

    fn choose(&mut self, choice: Choice) -> Fallible<u64> {
        let (lowest, count) = match choice {
            Choice::Die(sides) => (sides.face(0), sides.face_count()),
            Choice::Among(count) => (1, count),
            Choice::Weighted(weights) => (1, weights.len() as u64),
        };
        let what = || match choice {
            Choice::Die(sides) => format!("a {sides}"),
            _ => format!("a pick among {count}"),
        };
        let Some(&face) = self.faces.get(self.used) else {
            let given = plural(self.faces.len(), "face");
            if self.are_thrown {
                let message = format!("Your dice ran out after {given}, with {} to roll.", what());
                return Err(
                    error("rigged-too-few", message).help(self.throw_again(self.used, &what()))
                );
            }
            let message =
                format!("The rigged dice ran out after {given}, with {} to roll.", what());
            return Err(error("rigged-too-few", message)
                .help("Give one face for every die, in order, with rerolls and explosions."));
        };
        self.used += 1;
        let index = face.checked_sub(lowest).and_then(|index| u64::try_from(index).ok());
        let Some(index) = index.filter(|&index| index < count) else {
            if self.are_thrown {
                let message =
                    format!("Your {face} would go to {}, which has no such face.", what());
                return Err(
                    error("rigged-face", message).help(self.throw_again(self.used - 1, &what()))
                );
            }
            let highest = i128::from(lowest) + i128::from(count) - 1;
            let message =
                format!("The rigged dice give {face} to {}, which has no such face.", what());
            return Err(error("rigged-face", message).help(format!(
                "Make face number {} of the list a number from {lowest} to {highest}.",
                self.used
            )));
        };
        if matches!(choice, Choice::Weighted(weights) if weights[index as usize].is_zero()) {
            let message = format!("The rigged dice pick item {face}, whose weight is 0.");
            return Err(error("rigged-face", message)
                .help("Give the position of an item that can come up."));
        }
        Ok(index)
    }

    fn finish(&self) -> Fallible<()> {
        let left = self.left();
        if left.is_empty() {
            return Ok(());
        }
        let faces = join_words(left.iter().map(i64::to_string), "and");
        let message =
            format!("The rigged dice have {} left over: {faces}.", plural(left.len(), "face"));
        Err(error("rigged-left-over", message)
            .help(format!("Give one face for each die that is rolled: here, {}.", self.used)))
    }
}
