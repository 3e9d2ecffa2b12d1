//! The dice of a lazy list, and the chances that so many of them show a face.

use smallvec::SmallVec;

use crate::odds::weights::weight::Weight;
use crate::value::Value;

/// How many dice there are of each kind.
pub(super) type Counts = SmallVec<[u32; 4]>;

pub(super) struct Source<W> {
    /// Highest first. `Unset` is a face that puts nothing in the list.
    pub faces: Vec<Value>,
    /// For each kind of die, the chance of each face. For a deck, its cards of each face.
    pub kinds: Vec<Vec<W>>,
    /// Exploding dice come in any number, so there is a chance for each.
    pub cases: Vec<(Counts, W)>,
    pub form: Form,
    /// Its unlikeliest outcomes have been lost already, so more of them may be.
    pub is_endless: bool,
}

/// How the dice are laid out in the list.
pub(super) enum Form {
    /// Highest first.
    Sorted,
    /// Runs of rolls, in order.
    Rolls(Vec<Run>),
    /// Drawn without replacement from so many cards of each face.
    Deck(Vec<u32>),
    /// The lists of two views, one after the other.
    Joined([usize; 2]),
    /// Pairs from two views. Each pair of their faces is a face, and there are no kinds.
    Zip([usize; 2]),
}

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub die: usize,
    pub kind: usize,
    pub count: u32,
}

impl<W: Weight> Source<W> {
    /// The most dice that there can be.
    pub fn most_dice(&self) -> u32 {
        self.cases.iter().map(|(counts, _)| counts.iter().sum()).max().unwrap_or(0)
    }

    pub fn is_independent(&self) -> bool {
        !matches!(self.form, Form::Deck(_) | Form::Zip(_))
    }

    /// How many dice or cards of a kind these faces stand for, and the faces after them.
    pub fn split(&self, here: &W, later: &W, dice: u32) -> Vec<W> {
        match self.form {
            Form::Deck(_) => {
                hypergeometric(here.to_f64().round() as u64, later.to_f64().round() as u64, dice)
            }
            _ => binomial(here, later, dice),
        }
    }
}

/// The chance that 0, 1, 2… of the dice show a face, from its weight and that of the others.
pub(super) fn binomial<W: Weight>(face: &W, others: &W, dice: u32) -> Vec<W> {
    let count = u64::from(dice);
    if face.is_zero() || others.is_zero() {
        let shown = if face.is_zero() { 0 } else { count };
        return from_ratios(count, shown..=shown, |_| W::one());
    }
    let odds = face.over(others);
    from_ratios(count, 0..=count, |shown| odds.times(&W::ratio(count - shown, shown + 1)))
}

/// The same for cards drawn from a deck with so many of that face, and so many others.
fn hypergeometric<W: Weight>(face: u64, others: u64, cards: u32) -> Vec<W> {
    let count = u64::from(cards);
    let ratio = |shown: u64| {
        W::ratio((face - shown) * (count - shown), (shown + 1) * (others + shown + 1 - count))
    };
    from_ratios(count, count.saturating_sub(others)..=count.min(face), ratio)
}

/// The chances of 0 to `most`, from the ratio of each possible one to the one before. It works
/// outwards from the likeliest, so that floats neither overflow nor start from nothing.
fn from_ratios<W: Weight>(
    most: u64,
    possible: std::ops::RangeInclusive<u64>,
    ratio: impl Fn(u64) -> W,
) -> Vec<W> {
    let (first, last) = (*possible.start() as usize, *possible.end() as usize);
    let ratios: Vec<W> = (*possible.start()..*possible.end()).map(ratio).collect();
    let peak = first + ratios.partition_point(|ratio| ratio.to_f64() > 1.0);
    let mut weights = vec![W::zero(); most as usize + 1];
    weights[peak] = W::one();
    for at in peak..last {
        weights[at + 1] = weights[at].times(&ratios[at - first]);
    }
    for at in (first..peak).rev() {
        weights[at] = weights[at + 1].times(&W::one().over(&ratios[at - first]));
    }
    let scale = W::one().over(&W::sum(&weights));
    weights.iter().map(|weight| weight.times(&scale).over(&W::one())).collect()
}
