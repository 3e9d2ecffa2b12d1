//! Sources: the dice and decks that lazy lists are made from, and the chances of their faces.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::ops::Index;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Pools;
use super::views::{Faces, values_of};
use crate::diagnostic::Span;
use crate::odds::states::{Key, is_same};
use crate::odds::weights::tally::Map;
use crate::odds::weights::weight::Weight;
use crate::sorting::OrderBy;
use crate::value::{Exact, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SourceId(pub usize);

/// How many dice there are of each kind.
pub(super) type Counts = SmallVec<[u32; 4]>;

pub(super) struct Source<W> {
    /// Highest first. Each is possible.
    pub faces: Rc<[Value]>,
    pub form: Form<W>,
    /// Its unlikeliest outcomes have been lost already, so more of them may be.
    pub is_endless: bool,
    /// The source that this is left of, after some was revealed; or else this source itself.
    pub origin: SourceId,
    /// How many are left of each face of the origin, where a die counts as having one of each.
    stock: Rc<[u32]>,
    /// Roughly how many multisets it can be, if it is mixed.
    multisets: OnceCell<f64>,
}

pub(super) enum Form<W> {
    /// The chance of each face, for any number of independent rolls.
    Die(Vec<W>),
    /// The number of cards of each face.
    Deck(Vec<u32>),
    /// A whole pool of several kinds of dice, each with its chance of each face. Exploding dice
    /// come in any number, so there is a case for each.
    Mixed { kinds: Vec<Vec<W>>, cases: Vec<(Counts, W)> },
}

impl<W: Weight> Source<W> {
    /// The chance of each face, for one die or card of a kind.
    pub fn chances(&self, kind: usize) -> Vec<W> {
        match &self.form {
            Form::Die(chances) => chances.clone(),
            Form::Mixed { kinds, .. } => kinds[kind].clone(),
            Form::Deck(cards) => {
                let all = cards.iter().map(|&cards| u64::from(cards)).sum();
                cards.iter().map(|&cards| W::ratio(cards.into(), all)).collect()
            }
        }
    }

    /// Roughly how many multisets so many dice or cards can be.
    pub fn count_multisets(&self, count: u32) -> f64 {
        let with_repeats =
            |faces: usize, dice: u32| choose(faces as f64 + f64::from(dice) - 1.0, dice);
        let most = with_repeats(self.faces.len(), count);
        match &self.form {
            Form::Die(_) => most,
            Form::Deck(cards) => most.min(choose(cards.iter().sum::<u32>().into(), count)),
            Form::Mixed { kinds, cases } => *self.multisets.get_or_init(|| {
                let possible = |kind: &Vec<W>| kind.iter().filter(|it| !it.is_zero()).count();
                let faces: Vec<usize> = kinds.iter().map(possible).collect();
                let of_case = |(counts, _): &(Counts, W)| {
                    faces
                        .iter()
                        .zip(counts)
                        .map(|(&own, &dice)| with_repeats(own, dice))
                        .product::<f64>()
                };
                with_repeats(self.faces.len() + 1, count).min(cases.iter().map(of_case).sum())
            }),
        }
    }

    pub fn is_deck(&self) -> bool {
        matches!(self.form, Form::Deck(_))
    }

    /// The chance that 0, 1, 2… of so many dice or cards show a face. The source is not mixed.
    pub fn split(&self, face: usize, count: u32) -> Vec<W> {
        if let Form::Deck(cards) = &self.form {
            let (own, all) = (cards[face].into(), cards.iter().map(|&n| u64::from(n)).sum::<u64>());
            return hypergeometric(own, all - own, count);
        }
        let chances = self.chances(0);
        binomial(&chances[face], &W::sum(chances[..face].iter().chain(&chances[face + 1..])), count)
    }
}

/// Roughly the number of ways to pick some of all.
fn choose(all: f64, some: u32) -> f64 {
    let factors = (0..some.min((all - f64::from(some)) as u32)).take(200).map(f64::from);
    factors.fold(1.0, |ways, taken| ways * (all - taken) / (taken + 1.0))
}

/// The outcomes of one die, as a key.
struct Die<W>(Vec<(Value, W)>);

impl<W: Weight> PartialEq for Die<W> {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len()
            && self.0.iter().zip(&other.0).all(|(a, b)| is_same(&a.0, &b.0) && a.1 == b.1)
    }
}

impl<W: Weight> Eq for Die<W> {}

impl<W: Weight> Hash for Die<W> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for (value, weight) in &self.0 {
            value.hash_exactly(state);
            (weight.to_f64() as f32).to_bits().hash(state);
        }
    }
}

/// The same die or deck always gets the same id, so that states can merge.
pub(super) struct Sources<W> {
    all: Vec<Rc<Source<W>>>,
    dice: FxHashMap<Die<W>, SourceId>,
    decks: FxHashMap<(Key, Vec<u32>), SourceId>,
    /// What is left when a card is taken out or a face is ruled out, by its origin and its stock.
    remainders: FxHashMap<(SourceId, Rc<[u32]>), SourceId>,
    /// Where so many dice of each were first rolled, for a refusal to point at.
    pub places: Map<(SourceId, u32), Span>,
}

impl<W> Default for Sources<W> {
    fn default() -> Self {
        let (all, dice, decks, remainders, places) = Default::default();
        Sources { all, dice, decks, remainders, places }
    }
}

impl<W> Index<SourceId> for Sources<W> {
    type Output = Rc<Source<W>>;

    fn index(&self, id: SourceId) -> &Rc<Source<W>> {
        &self.all[id.0]
    }
}

impl<W: Weight> Pools<W> {
    pub(super) fn add_source(
        &mut self,
        faces: Vec<Value>,
        form: Form<W>,
        is_endless: bool,
    ) -> SourceId {
        let stock = match &form {
            Form::Deck(cards) => cards[..].into(),
            _ => vec![1; faces.len()].into(),
        };
        let (origin, multisets) = (SourceId(self.sources.all.len()), OnceCell::new());
        self.keep_source(
            Source { faces: faces.into(), form, is_endless, origin, stock, multisets },
            None,
        )
    }

    /// `twin` is a source with the same faces.
    fn keep_source(&mut self, source: Source<W>, twin: Option<SourceId>) -> SourceId {
        let fewest = match &source.form {
            Form::Mixed { cases, .. } => cases.iter().map(|case| case.0.iter().sum()).min(),
            _ => None,
        };
        let values = match twin {
            Some(twin) => self.views.faces[twin.0].values.clone(),
            None => {
                self.views.cells += 2 + source.faces.len();
                self.views.shared(values_of(&source.faces[..]))
            }
        };
        self.views.cells += 18 + source.stock.len() / 2;
        self.views.work += 40 + source.stock.len();
        self.views.faces.push(Faces { values, fewest });
        self.sources.all.push(Rc::new(source));
        SourceId(self.sources.all.len() - 1)
    }

    /// A die with these different outcomes, whose chances add up to 1.
    pub(super) fn die(&mut self, mut outcomes: Vec<(Value, W)>) -> SourceId {
        outcomes.order_by(|a, b| b.0.outcome_order(&a.0));
        let die = Die(outcomes);
        if let Some(&known) = self.sources.dice.get(&die) {
            return known;
        }
        let (faces, chances) = die.0.iter().cloned().unzip();
        let id = self.add_source(faces, Form::Die(chances), false);
        *self.sources.dice.entry(die).or_insert(id)
    }

    /// A deck with so many of each card. A card may be listed more than once.
    pub(super) fn deck(&mut self, cards: impl Iterator<Item = (Value, u32)>) -> SourceId {
        let mut counts = Map::<Exact, u32>::default();
        cards.for_each(|(card, count)| *counts.entry(Exact(card)).or_default() += count);
        counts.sort_by(|a, _, b, _| b.0.outcome_order(&a.0));
        let (faces, cards): (Vec<_>, Vec<_>) = counts.into_iter().map(|(it, n)| (it.0, n)).unzip();
        let key = (Key(faces[..].into()), cards.clone());
        if let Some(&known) = self.sources.decks.get(&key) {
            return known;
        }
        let id = self.add_source(faces, Form::Deck(cards), false);
        *self.sources.decks.entry(key).or_insert(id)
    }

    /// A die or a deck with one new face for each group of its faces. `None` if it is mixed.
    pub(super) fn grouped(
        &mut self,
        id: SourceId,
        groups: &[(Value, Vec<usize>)],
    ) -> Option<SourceId> {
        match &self.sources[id].clone().form {
            Form::Mixed { .. } => None,
            Form::Die(chances) => {
                let chance = |faces: &[usize]| W::sum(faces.iter().map(|&face| &chances[face]));
                Some(
                    self.die(
                        groups.iter().map(|(new, faces)| (new.clone(), chance(faces))).collect(),
                    ),
                )
            }
            Form::Deck(cards) => {
                let count = |faces: &[usize]| faces.iter().map(|&face| cards[face]).sum();
                Some(self.deck(groups.iter().map(|(new, faces)| (new.clone(), count(faces)))))
            }
        }
    }

    /// The source for the other places, once one place is known to show a face.
    pub(super) fn without_one(&mut self, id: SourceId, face: usize) -> SourceId {
        match &self.sources[id].form {
            Form::Deck(cards) => self.with_fewer(id, face, cards[face] - 1),
            _ => id,
        }
    }

    /// The source for the dice or cards that are known not to show a face.
    pub(super) fn without_face(&mut self, id: SourceId, face: usize) -> SourceId {
        self.with_fewer(id, face, 0)
    }

    fn with_fewer(&mut self, id: SourceId, face: usize, left: u32) -> SourceId {
        let source = self.sources[id].clone();
        let mut stock = source.stock.to_vec();
        stock.iter_mut().filter(|own| **own > 0).nth(face).into_iter().for_each(|own| *own = left);
        let (origin, stock) = (source.origin, Rc::<[u32]>::from(stock));
        if let Some(&known) = self.sources.remainders.get(&(origin, stock.clone())) {
            return known;
        }
        let form = if source.is_deck() {
            Form::Deck(stock.iter().copied().filter(|&cards| cards > 0).collect())
        } else {
            let mut chances = source.chances(0);
            chances.remove(face);
            let mass = W::sum(&chances);
            Form::Die(chances.iter().map(|chance| chance.over(&mass)).collect())
        };
        let faces = match left {
            0 => [&source.faces[..face], &source.faces[face + 1..]].concat().into(),
            _ => source.faces.clone(),
        };
        let (is_endless, multisets) = (source.is_endless, OnceCell::new());
        let new = Source { faces, form, is_endless, origin, stock: stock.clone(), multisets };
        let new = self.keep_source(new, (left > 0).then_some(id));
        *self.sources.remainders.entry((origin, stock)).or_insert(new)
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
pub(super) fn hypergeometric<W: Weight>(face: u64, others: u64, cards: u32) -> Vec<W> {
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
