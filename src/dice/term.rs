//! A dice term with all its numbers worked out and checked.

use std::fmt;

use crate::diagnostic::{Fallible, Fault, error};
use crate::number::Number;
use crate::syntax::ast::{Compare, Explosion, Modifier, Sides};

/// How many dice one term may roll, rerolls and explosions included.
pub(crate) const MOST_DICE: u64 = 1_000_000;

/// A term that is sure to stop. A `Count` can only be its last modifier.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub count: u64,
    pub sides: Sides<i64>,
    pub modifiers: Vec<Modifier<i64>>,
}

impl Term {
    pub fn new(
        count: Number,
        sides: Sides<Number>,
        modifiers: Vec<Modifier<Number>>,
    ) -> Fallible<Term> {
        Term::of(count, sides, &modifiers)
    }

    pub fn of(
        count: Number,
        sides: Sides<Number>,
        modifiers: &[Modifier<Number>],
    ) -> Fallible<Term> {
        let mut term = Term {
            count: checked_count(count)?,
            sides: sides.try_map(|&n| checked_sides(n))?,
            modifiers: Vec::with_capacity(modifiers.len()),
        };
        for modifier in modifiers {
            term.modifiers.push(modifier.try_map(|&n| whole(n, "A dice modifier"))?);
        }
        term.check()?;
        Ok(term)
    }

    /// The modifiers in the steps that apply them: one each, but a run of `rr` is one step.
    pub fn steps(&self) -> impl Iterator<Item = &[Modifier<i64>]> {
        self.modifiers
            .chunk_by(|a, b| matches!((a, b), (Modifier::Reroll(..), Modifier::Reroll(..))))
    }

    /// The comparison of a final `cs`.
    pub fn counted(&self) -> Option<(Compare, i64)> {
        match self.modifiers.last()? {
            Modifier::Count(compare, n) => Some((*compare, *n)),
            _ => None,
        }
    }

    fn check(&self) -> Fallible<()> {
        use Modifier::*;
        if self.modifiers.iter().rev().skip(1).any(|modifier| matches!(modifier, Count(..))) {
            return Err(error("bad-dice", format!("`cs` must come last in `{self}`, and only once."))
                .help("Put the other modifiers first, as in `5d10!cs>=8`; to count twice, use `pool` and `count`."));
        }
        self.steps().try_for_each(|step| match step[0] {
            KeepHighest(n) | KeepLowest(n) | DropHighest(n) | DropLowest(n) if n < 0 => {
                Err(error("bad-dice", format!("It is not possible to keep or drop {n} dice."))
                    .help("Stop the number at zero with `max(n, 0)`."))
            }
            Explode(how, on) => self.check_explosion(how, on),
            Reroll(..) => self.check_rerolls(step),
            _ => Ok(()),
        })
    }

    fn check_explosion(&self, how: Explosion, on: Option<(Compare, i64)>) -> Fallible<()> {
        let (compare, n) = on.unwrap_or((Compare::Equal, self.sides.top()));
        let any = |explodes| {
            self.sides.any_face([n].into_iter(), |face| compare.holds(face, n) == explodes)
        };
        if how != Explosion::Once && !any(false) {
            return Err(error(
                "endless-dice",
                format!("`{self}` explodes on every face, so it would never stop."),
            )
            .help("Leave a face that does not explode, or explode just once with `!o`."));
        }
        if any(true) {
            return Ok(());
        }
        let mut plain = self.clone();
        for modifier in plain.modifiers.iter_mut().filter(|m| **m == Modifier::Explode(how, on)) {
            *modifier = Modifier::Explode(how, None);
        }
        let sign = if compare == Compare::Equal { "==" } else { compare.sign() };
        Err(error("bad-dice", format!("`{self}` explodes on no face of a {}.", self.sides)).help(
            format!("To compare the total, put spaces around the sign: `{plain} {sign} {n}`."),
        ))
    }

    fn check_rerolls(&self, step: &[Modifier<i64>]) -> Fallible<()> {
        let numbers = step.iter().filter_map(|modifier| match modifier {
            Modifier::Reroll(_, n) => Some(*n),
            _ => None,
        });
        if self.sides.any_face(numbers, |face| !step.iter().any(|m| m.rerolls(face))) {
            return Ok(());
        }
        Err(error("endless-dice", format!("`{self}` rerolls every face, so it would never stop."))
            .help("Leave a face that stands, or reroll just once with `ro`."))
    }
}

fn whole(number: Number, what: &str) -> Fallible<i64> {
    number.to_whole().ok_or_else(|| {
        error("bad-dice", format!("{what} needs a whole number, not {number}."))
            .help("Make it whole with `floor`, `ceil` or `round`.")
    })
}

fn checked_count(count: Number) -> Fallible<u64> {
    match u64::try_from(whole(count, "The count of dice")?) {
        Ok(count @ ..=MOST_DICE) => Ok(count),
        Ok(_) => Err(too_many_dice()),
        Err(_) => Err(error("bad-dice", format!("It is not possible to roll {count} dice."))
            .help("Stop the count at zero, as in `(max(n, 0))d6`.")),
    }
}

fn checked_sides(sides: Number) -> Fallible<i64> {
    match whole(sides, "The size of a die")? {
        sides @ 1.. => Ok(sides),
        sides => Err(error("bad-dice", format!("A die needs at least one face, not {sides}."))
            .help("Give the number of faces after the `d`, as in `2d6` or `2d(max(n, 1))`.")),
    }
}

pub(super) fn too_many_dice() -> Box<Fault> {
    error("too-many-dice", "One roll may use at most 1,000,000 dice, with rerolls and explosions.")
        .help("Roll fewer dice at a time, and add up the results.")
}

impl<N> Sides<N> {
    pub fn try_map<M, E>(&self, change: impl FnOnce(&N) -> Result<M, E>) -> Result<Sides<M>, E> {
        Ok(match self {
            Sides::Numbered(n) => Sides::Numbered(change(n)?),
            Sides::Fudge => Sides::Fudge,
            Sides::TensAndUnits => Sides::TensAndUnits,
        })
    }
}

impl<N> Modifier<N> {
    pub fn try_map<M, E>(&self, change: impl FnOnce(&N) -> Result<M, E>) -> Result<Modifier<M>, E> {
        use Modifier::*;
        Ok(match self {
            KeepHighest(n) => KeepHighest(change(n)?),
            KeepLowest(n) => KeepLowest(change(n)?),
            DropHighest(n) => DropHighest(change(n)?),
            DropLowest(n) => DropLowest(change(n)?),
            Explode(how, None) => Explode(*how, None),
            Explode(how, Some((compare, n))) => Explode(*how, Some((*compare, change(n)?))),
            RerollOnce(compare, n) => RerollOnce(*compare, change(n)?),
            Reroll(compare, n) => Reroll(*compare, change(n)?),
            Min(n) => Min(change(n)?),
            Max(n) => Max(change(n)?),
            Count(compare, n) => Count(*compare, change(n)?),
        })
    }
}

impl Modifier<i64> {
    /// Whether this is an `ro` or an `rr` that applies to the face.
    pub fn rerolls(self, face: i64) -> bool {
        match self {
            Modifier::RerollOnce(compare, n) | Modifier::Reroll(compare, n) => {
                compare.holds(face, n)
            }
            _ => false,
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.count != 1 {
            write!(out, "{}", self.count)?;
        }
        write!(out, "{}", self.sides)?;
        self.modifiers.iter().try_for_each(|modifier| write!(out, "{modifier}"))
    }
}

impl fmt::Display for Modifier<i64> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = |n| Some((Compare::Equal, n));
        let (word, on) = match *self {
            Modifier::KeepHighest(n) => ("kh", plain(n)),
            Modifier::KeepLowest(n) => ("kl", plain(n)),
            Modifier::DropHighest(n) => ("dh", plain(n)),
            Modifier::DropLowest(n) => ("dl", plain(n)),
            Modifier::Explode(Explosion::NewDie, on) => ("!", on),
            Modifier::Explode(Explosion::SameDie, on) => ("!!", on),
            Modifier::Explode(Explosion::Once, on) => ("!o", on),
            Modifier::RerollOnce(compare, n) => ("ro", Some((compare, n))),
            Modifier::Reroll(compare, n) => ("rr", Some((compare, n))),
            Modifier::Min(n) => ("min", plain(n)),
            Modifier::Max(n) => ("max", plain(n)),
            Modifier::Count(compare, n) => ("cs", Some((compare, n))),
        };
        match on {
            None => out.write_str(word),
            Some((compare, n @ 0..)) => write!(out, "{word}{}{n}", compare.sign()),
            Some((compare, n)) => write!(out, "{word}{}({n})", compare.sign()),
        }
    }
}
