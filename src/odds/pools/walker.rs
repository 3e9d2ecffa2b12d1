//! Goes through a fresh pool item by item, rolling no more of it than each item shows.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::sorted::SortedPool;
use super::source::{Counts, Form, Source};
use super::view::{Cut, Order, View, Window, is_present};
use super::{Pools, fresh_view_in};
use crate::odds::question::budget::{Budget, room_for};
use crate::odds::question::faults::Solve;
use crate::odds::weights::tally::{Map, credit};
use crate::odds::weights::weight::Weight;
use crate::value::Value;

/// A pair's place packs the places of its two sides, and the face of a first side already read.
const PLACE_BITS: u32 = 23;
pub(super) const MOST_PAIRED_FACES: usize = 1000;

/// All that matters about the rest of a list.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Place {
    /// The dice of each kind not yet placed; or the cards of each face still in the deck.
    left: Counts,
    window: Window,
    /// How many faces have been passed, in sorted order.
    passed: usize,
    /// How many more items show the last face passed; or how many cards are still to draw.
    owed: u32,
}

/// The next item's face, the place after it, and the chance.
type Steps<W> = Rc<[(usize, u64, W)]>;

struct Side<W> {
    source: Rc<Source<W>>,
    view: Rc<View>,
    order: Order,
    /// Place 0 is the end.
    places: IndexSet<Place, FxBuildHasher>,
    steps: Vec<Option<Steps<W>>>,
}

pub(crate) struct Walker<W> {
    view: Rc<View>,
    first: Side<W>,
    second: Option<Side<W>>,
}

impl<W: Weight> Pools<W> {
    /// With `any_order`, independent dice come as they are rolled, which is far less to remember.
    pub fn walker(&self, list: &Value, any_order: bool) -> Option<Walker<W>> {
        let view = fresh_view_in(list)?;
        if let Form::Zip(sides) = self.source_of(view).form {
            return self.zip_walker(view, sides);
        }
        Some(Walker {
            view: self.views[view].clone(),
            first: self.side(view, any_order)?,
            second: None,
        })
    }

    pub(super) fn zip_walker(&self, view: usize, [first, second]: [usize; 2]) -> Option<Walker<W>> {
        let view = Some(self.views[view].clone()).filter(|view| view.order == Order::AsMade)?;
        Some(Walker {
            view,
            first: self.side(first, false)?,
            second: Some(self.side(second, false)?),
        })
    }

    pub(super) fn can_be_walked(&self, view: usize) -> bool {
        self.side(view, false).is_some()
    }

    fn side(&self, view: usize, any_order: bool) -> Option<Side<W>> {
        let (source, view) = (self.source_of(view).clone(), self.views[view].clone());
        let order = if any_order && !view.is_cut() && source.is_independent() {
            Order::AsMade
        } else {
            view.order
        };
        let is_known = match source.form {
            Form::Zip(_) => false,
            Form::Joined(_) => any_order || order != Order::AsMade,
            _ => true,
        };
        let places = IndexSet::from_iter([Place::default()]);
        (is_known && view.late_cuts.is_empty()).then_some(Side {
            source,
            view,
            order,
            places,
            steps: Vec::new(),
        })
    }
}

impl<W: Weight> Side<W> {
    fn intern(&mut self, mut place: Place) -> u64 {
        if self.order != Order::AsMade && place.window.is_closed() {
            place.left.clear();
        }
        let is_deck = self.order == Order::AsMade && !self.source.is_independent();
        let is_end = place.owed == 0 && (is_deck || place.left.iter().all(|&left| left == 0));
        if is_end { 0 } else { self.places.insert_full(place).0 as u64 }
    }

    fn starts(&mut self) -> Vec<(u64, W)> {
        let source = self.source.clone();
        let start = |(counts, weight): &(Counts, W)| {
            let place = match (&source.form, self.order) {
                (Form::Rolls(runs), Order::AsMade) => {
                    Place { left: runs.iter().map(|run| run.count).collect(), ..Place::default() }
                }
                (Form::Deck(cards), Order::AsMade) => {
                    Place { left: cards[..].into(), owed: counts[0], ..Place::default() }
                }
                (_, Order::AsMade) => Place { left: counts.clone(), ..Place::default() },
                (_, order) => {
                    let window =
                        Window::new(&self.view.cuts, counts.iter().sum(), order == Order::Falling);
                    Place { left: counts.clone(), window, ..Place::default() }
                }
            };
            (self.intern(place), weight.clone())
        };
        let mut starts = Map::default();
        source
            .cases
            .iter()
            .map(start)
            .for_each(|(place, weight)| credit(&mut starts, place, weight));
        starts.into_iter().collect()
    }

    fn steps(&mut self, from: u64, budget: &mut Budget) -> Solve<Steps<W>> {
        if let Some(Some(known)) = self.steps.get(from as usize) {
            return Ok(known.clone());
        }
        let place = self.places[from as usize].clone();
        let found = match self.order {
            Order::AsMade => self.next_rolled(place),
            _ => self.next_sorted(place, budget)?,
        };
        let mut steps = Map::default();
        found.into_iter().for_each(|(face, place, weight)| {
            credit(&mut steps, (face, self.intern(place)), weight)
        });
        let steps: Steps<W> =
            steps.into_iter().map(|((face, place), weight)| (face, place, weight)).collect();
        budget.spend(steps.len() * 20)?;
        room_for(self.places.len() as f64, 16 + self.places[from as usize].left.len() / 2)?;
        self.steps.resize(self.places.len(), None);
        self.steps[from as usize] = Some(steps.clone());
        Ok(steps)
    }

    fn next_rolled(&self, mut place: Place) -> Vec<(usize, Place, W)> {
        if !self.source.is_independent() {
            let cards = place.left.iter().map(|&cards| u64::from(cards)).sum();
            let draw = |face: usize| {
                let mut next = Place { owed: place.owed - 1, ..place.clone() };
                next.left[face] -= 1;
                (face, next, W::ratio(place.left[face].into(), cards))
            };
            return (0..place.left.len()).filter(|&face| place.left[face] > 0).map(draw).collect();
        }
        let Some(index) = place.left.iter().position(|&left| left > 0) else { return Vec::new() };
        place.left[index] -= 1;
        let kind = if let Form::Rolls(runs) = &self.source.form { runs[index].kind } else { index };
        let faces =
            self.source.kinds[kind].iter().enumerate().filter(|(_, chance)| !chance.is_zero());
        faces.map(|(face, chance)| (face, place.clone(), chance.clone())).collect()
    }

    fn face_at(&self, position: usize) -> usize {
        if self.order == Order::Falling { position } else { self.source.faces.len() - 1 - position }
    }

    /// Places dice face by face, until one of them falls in the window.
    fn next_sorted(&self, place: Place, budget: &mut Budget) -> Solve<Vec<(usize, Place, W)>> {
        if place.owed > 0 {
            return Ok(vec![(
                self.face_at(place.passed - 1),
                Place { owed: place.owed - 1, ..place },
                W::one(),
            )]);
        }
        let (mut found, count) = (Vec::new(), self.source.faces.len());
        let positions = place.passed..count;
        let mut open = Map::from_iter([(place, W::one())]);
        for position in positions {
            let face = self.face_at(position);
            for (kind, chances) in
                self.source.kinds.iter().enumerate().filter(|(_, chances)| !chances[face].is_zero())
            {
                let later =
                    W::sum((position + 1..count).map(|later| &chances[self.face_at(later)]));
                for (place, weight) in std::mem::take(&mut open) {
                    let split = self.source.split(&chances[face], &later, place.left[kind]);
                    budget.spend(split.len() * 10 + count / 4)?;
                    for (shown, chance) in (0..).zip(split).filter(|(_, chance)| !chance.is_zero())
                    {
                        let mut next = place.clone();
                        next.left[kind] -= shown;
                        next.owed += next.window.pass(shown);
                        credit(&mut open, next, weight.times(&chance));
                    }
                }
            }
            for (place, weight) in std::mem::take(&mut open) {
                match place.owed.checked_sub(1) {
                    Some(owed) => {
                        found.push((face, Place { passed: position + 1, owed, ..place }, weight))
                    }
                    None => drop(open.insert(place, weight)),
                }
            }
        }
        Ok(found)
    }
}

impl<W: Weight> Walker<W> {
    pub const END: u64 = 0;

    fn pair(first: u64, second: u64) -> u64 {
        if first == 0 || second == 0 { Self::END } else { first | second << PLACE_BITS }
    }

    pub fn most_items(&self) -> u32 {
        self.first.source.most_dice()
    }

    /// The dice from a place in a sorted list, and their view as the source of this number.
    pub(super) fn rest(&self, place: u64, number: usize) -> (Source<W>, View) {
        let side = &self.first;
        let (place, faces) = (&side.places[place as usize], side.source.faces.clone());
        let (mut kinds, mut counts) = (Vec::new(), Counts::new());
        let mut add = |count: u32, positions: Range<usize>, weight: &dyn Fn(usize) -> W| {
            if count > 0 {
                let mut kind = vec![W::zero(); faces.len()];
                positions.map(|at| side.face_at(at)).for_each(|face| kind[face] = weight(face));
                let mass = W::sum(&kind);
                kinds.push(kind.iter().map(|weight| weight.over(&mass)).collect());
                counts.push(count);
            }
        };
        add(place.owed, place.passed - 1..place.passed, &|_| W::one());
        for (kind, &left) in side.source.kinds.iter().zip(&place.left) {
            add(left, place.passed..faces.len(), &|face| kind[face].clone());
        }
        let (at_top, dice) = (side.order == Order::Falling, place.left.iter().sum());
        let count = place.owed + place.window.size(dice);
        let cut = (count < place.owed + dice).then_some(Cut { at_top, keeps: true, count });
        let view = View::new(number, &self.view.items.0, side.order, cut.into_iter().collect());
        let cases = vec![(counts, W::one())];
        (Source { faces, kinds, cases, form: Form::Sorted, is_endless: false }, view)
    }

    pub fn as_sorted(&self) -> Option<SortedPool<W>> {
        let Side { source, view, order, .. } = &self.first;
        (self.second.is_none() && *order != Order::AsMade)
            .then(|| SortedPool::new(source.clone(), view.clone()))
    }

    pub fn starts(&mut self) -> Vec<(u64, W)> {
        let firsts = self.first.starts();
        let Some(seconds) = self.second.as_mut().map(Side::starts) else { return firsts };
        let mut starts = Map::default();
        for (first, weight) in &firsts {
            seconds.iter().for_each(|(second, own)| {
                credit(&mut starts, Self::pair(*first, *second), weight.times(own))
            });
        }
        starts.into_iter().collect()
    }

    /// Gives `each` every way to go on: the face and the item if there is one, the place after it,
    /// and the chance. A pair takes two steps, so that its sides' outcomes add up.
    #[inline]
    pub fn step(
        &mut self,
        from: u64,
        budget: &mut Budget,
        mut each: impl FnMut(Option<(usize, &Value)>, u64, &W) -> Solve<()>,
    ) -> Solve<()> {
        let item = |face: usize| {
            Some((face, &self.view.items.0[face])).filter(|(_, item)| is_present(item))
        };
        let Some(second) = &mut self.second else {
            return self
                .first
                .steps(from, budget)?
                .iter()
                .try_for_each(|(face, to, chance)| each(item(*face), *to, chance));
        };
        let mask = (1 << PLACE_BITS) - 1;
        let (one, other) = (from & mask, from >> PLACE_BITS & mask);
        match (from >> (2 * PLACE_BITS)).checked_sub(1) {
            None => self.first.steps(one, budget)?.iter().try_for_each(|(face, to, chance)| {
                each(
                    None,
                    to | other << PLACE_BITS | (*face as u64 + 1) << (2 * PLACE_BITS),
                    chance,
                )
            }),
            Some(first) => {
                let row = first as usize * second.source.faces.len();
                second.steps(other, budget)?.iter().try_for_each(|(face, to, chance)| {
                    each(item(row + face), Self::pair(one, *to), chance)
                })
            }
        }
    }
}
