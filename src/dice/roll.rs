//! Rolling a term: all of its dice first, then each modifier's, die by die.

use serde::Serialize;
use smallvec::SmallVec;

use super::Chance;
use super::term::{MOST_DICE, Term, too_many_dice};
use crate::diagnostic::{Eval, Fallible};
use crate::number::overflow;
use crate::syntax::ast::{Compare, Explosion, Modifier, Sides};

/// A dice term as it was rolled, or a pick from a list.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Rolled {
    /// Such as `4d6kh3`.
    pub term: String,
    /// A pool or a pick has no total.
    pub total: Option<i64>,
    /// In the order rolled, with each reroll after the die that it replaces.
    pub dice: Vec<Die>,
}

/// One die of a term.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Die {
    /// What it counts for.
    pub value: i64,
    /// What it showed before `min`, `max` or `!!` changed its value.
    pub face: i64,
    /// A modifier such as `kh` left it out.
    pub dropped: bool,
    /// It no longer counts: the die after it took its place.
    pub rerolled: bool,
    /// It made another die roll.
    pub exploded: bool,
    /// A `cs` counted it.
    pub counted: bool,
}

impl Die {
    pub(crate) fn showing(face: i64) -> Die {
        Die { value: face, face, ..Die::default() }
    }

    /// Whether it is neither dropped nor rerolled.
    pub fn is_kept(&self) -> bool {
        !self.dropped && !self.rerolled
    }
}

/// The dice of one term, in the order rolled, but with each reroll beside the die that it replaces.
pub(crate) struct Tray {
    pub dice: SmallVec<[Die; 8]>,
    /// How many dice were thrown in all.
    pub thrown: u64,
    sides: Sides<i64>,
    counts: bool,
}

impl Term {
    pub fn roll(&self, chance: &mut Chance) -> Eval<Tray> {
        let dice = SmallVec::with_capacity(self.count as usize);
        let mut tray = Tray { dice, thrown: 0, sides: self.sides, counts: false };
        for _ in 0..self.count {
            let die = tray.throw(chance)?;
            tray.dice.push(die);
        }
        for step in self.steps() {
            tray.apply(step, chance)?;
        }
        Ok(tray)
    }
}

impl Tray {
    /// The values of the dice still kept.
    pub fn kept(&self) -> impl Iterator<Item = i64> {
        self.dice.iter().filter(|die| die.is_kept()).map(|die| die.value)
    }

    pub fn total(&self) -> Fallible<i64> {
        if self.counts {
            return Ok(self.dice.iter().filter(|die| die.counted).count() as i64);
        }
        self.kept().try_fold(0, i64::checked_add).ok_or_else(overflow)
    }

    fn kept_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Die> {
        self.dice.iter_mut().filter(|die| die.is_kept())
    }

    #[inline]
    fn throw(&mut self, chance: &mut Chance) -> Eval<Die> {
        self.thrown += 1;
        if self.thrown > MOST_DICE {
            return Err(too_many_dice().into());
        }
        chance.die(self.sides).map(Die::showing)
    }

    fn apply(&mut self, step: &[Modifier<i64>], chance: &mut Chance) -> Eval<()> {
        let at_most = |n: i64| usize::try_from(n).unwrap_or(usize::MAX);
        let all_but = |n: i64| self.kept().count().saturating_sub(at_most(n));
        match step[0] {
            Modifier::KeepHighest(n) => self.drop_first(all_but(n), |value| value),
            Modifier::KeepLowest(n) => self.drop_first(all_but(n), |value| !value),
            Modifier::DropHighest(n) => self.drop_first(at_most(n), |value| !value),
            Modifier::DropLowest(n) => self.drop_first(at_most(n), |value| value),
            Modifier::Explode(how, on) => {
                self.explode(how, on.unwrap_or((Compare::Equal, self.sides.top())), chance)?;
            }
            Modifier::RerollOnce(..) | Modifier::Reroll(..) => self.reroll(step, chance)?,
            Modifier::Min(n) => self.kept_mut().for_each(|die| die.value = die.value.max(n)),
            Modifier::Max(n) => self.kept_mut().for_each(|die| die.value = die.value.min(n)),
            Modifier::Count(compare, n) => {
                self.counts = true;
                self.kept_mut().for_each(|die| die.counted = compare.holds(die.value, n));
            }
        }
        Ok(())
    }

    /// Drops the kept dice that come first by `rank`. Of equal dice, the later is dropped.
    fn drop_first(&mut self, count: usize, rank: impl Fn(i64) -> i64) {
        if count <= 2 {
            for _ in 0..count {
                let first = self.kept_mut().rev().min_by_key(|die| rank(die.value));
                first.into_iter().for_each(|die| die.dropped = true);
            }
            return;
        }
        let mut kept: SmallVec<[&mut Die; 16]> = self.kept_mut().rev().collect();
        kept.sort_by_key(|die| rank(die.value));
        kept.into_iter().take(count).for_each(|die| die.dropped = true);
    }

    fn explode(&mut self, how: Explosion, on: (Compare, i64), chance: &mut Chance) -> Eval<()> {
        for first in 0..self.dice.len() {
            if !self.dice[first].is_kept() {
                continue;
            }
            let (mut at, mut face) = (first, self.dice[first].value);
            while on.0.holds(face, on.1) {
                self.dice[at].exploded = true;
                let next = self.throw(chance)?;
                face = next.face;
                if how == Explosion::SameDie {
                    let sum = self.dice[at].value.checked_add(face);
                    self.dice[at].value = sum.ok_or_else(overflow)?;
                } else {
                    at = self.dice.len();
                    self.dice.push(next);
                }
                if how == Explosion::Once {
                    break;
                }
            }
        }
        Ok(())
    }

    fn reroll(&mut self, step: &[Modifier<i64>], chance: &mut Chance) -> Eval<()> {
        let once = matches!(step, [Modifier::RerollOnce(..)]);
        for mut die in std::mem::take(&mut self.dice) {
            while die.is_kept() && step.iter().any(|modifier| modifier.rerolls(die.value)) {
                self.dice.push(Die { rerolled: true, ..die });
                die = self.throw(chance)?;
                if once {
                    break;
                }
            }
            self.dice.push(die);
        }
        Ok(())
    }
}
