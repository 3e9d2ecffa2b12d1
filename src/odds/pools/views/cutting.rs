//! Takes a view apart by place. Each of these gives `None` if the places depend on the dice.

use super::building::looked_up;
use super::window::{Cut, Window};
use super::{Part, Shape, Views};
use crate::odds::states::{Key, is_same};
use crate::value::ViewId;

/// The longest row of dice that is reversed place by place.
const MOST_REVERSED: u32 = 100;

impl Views {
    pub fn cut(&mut self, id: ViewId, cut: Cut) -> Option<ViewId> {
        let view = self[id].clone();
        if cut.count == 0 || cut.count >= view.most {
            return Some(if cut.keeps == (cut.count > 0) { id } else { self.known([]) });
        }
        let window = Window::new(&[cut], view.most, true);
        let (skip, length) = (window.skip, window.size(view.most));
        Some(match &*view.shape {
            Shape::Known(items) => {
                self.known(items.0[skip as usize..][..length as usize].iter().cloned())
            }
            Shape::Part(part) if !self.is_mixed(part.source) => {
                self.part(Part { from: part.from + skip, length, ..*part })
            }
            Shape::Forgotten { wager, .. } => self.forgotten(length, &view.items, *wager),
            Shape::Map(inner, rule) if rule.iter().all(|items| items.0.len() == 1) => {
                let (before, inner) = (self[*inner].clone(), self.cut(*inner, cut)?);
                self.map(inner, &|item| looked_up(&before, rule, item))
            }
            Shape::Sorted { inner, order, cuts } => {
                self.sorted_as_it_is(*inner, order.clone(), [&cuts[..], &[cut]].concat())
            }
            Shape::Join(pieces) => self.cut_pieces(pieces.clone(), cut)?,
            Shape::Zip([left, right]) if cut.at_front => {
                let sides = [self.cut(*left, cut)?, self.cut(*right, cut)?];
                self.zip(sides)
            }
            Shape::Zip(_) if view.least == view.most => {
                let rest = self.cut(id, Cut::drop(skip))?;
                self.cut(rest, Cut::keep(length))?
            }
            _ => return None,
        })
    }

    fn cut_pieces(&mut self, mut pieces: Vec<ViewId>, cut: Cut) -> Option<ViewId> {
        let (mut count, last) = (cut.count, pieces.len() - 1);
        for step in 0..=last {
            let piece = &mut pieces[if cut.at_front { step } else { last - step }];
            let view = self[*piece].clone();
            if count > view.least && view.least < view.most && step < last {
                return None;
            }
            *piece = self.cut(*piece, Cut { count, ..cut })?;
            count = count.saturating_sub(view.least);
        }
        Some(self.join(pieces))
    }

    pub fn reversed(&mut self, id: ViewId) -> Option<ViewId> {
        let view = self[id].clone();
        let backwards = |items: &Key| Key(items.0.iter().rev().cloned().collect());
        Some(match &*view.shape {
            _ if view.most <= 1 => id,
            Shape::Known(items) => self.known(backwards(items).0),
            Shape::Forgotten { .. } | Shape::Jumbled(..) => id,
            Shape::Part(part) if !self.is_mixed(part.source) && part.length <= MOST_REVERSED => {
                let place = |from| self.part(Part { from, length: 1, ..*part });
                let places: Vec<ViewId> = part.places().rev().map(place).collect();
                self.join(places)
            }
            Shape::Join(pieces) => {
                let pieces = pieces.iter().rev().map(|&piece| self.reversed(piece));
                let pieces = pieces.collect::<Option<Vec<_>>>()?;
                self.join(pieces)
            }
            Shape::Map(inner, rule) => {
                let (before, inner) = (self[*inner].clone(), self.reversed(*inner)?);
                self.map(inner, &|item| backwards(&looked_up(&before, rule, item)))
            }
            Shape::Sorted { inner, order, cuts } => {
                let cuts = cuts.iter().map(|cut| cut.flipped()).collect();
                self.sorted_as_it_is(*inner, backwards(order), cuts)
            }
            _ => return None,
        })
    }

    /// A sorted list of what is left of some sets, as the copies of its first possible item and
    /// the rest.
    pub fn split_by_item(&mut self, id: ViewId) -> Option<[ViewId; 2]> {
        let view = self[id].clone();
        let Shape::Sorted { inner, cuts, order } = &*view.shape else { return None };
        let is_of_sets = matches!(&*self[*inner].shape, Shape::Sets(rule, _) if rule.keeps_items());
        let first = order.0.first().filter(|_| is_of_sets && cuts.is_empty())?;
        Some([true, false].map(|is_start| self.filter(id, |item| is_same(item, first) == is_start)))
    }

    /// A list as a short start and the rest. The start may turn out to have no item, or several.
    pub fn split_front(&mut self, id: ViewId) -> Option<[ViewId; 2]> {
        let halves = self.halves.get(&id).copied().or_else(|| self.work_out_halves(id))?;
        Some(*self.halves.entry(id).or_insert(halves))
    }

    fn work_out_halves(&mut self, id: ViewId) -> Option<[ViewId; 2]> {
        match &*self[id].shape.clone() {
            Shape::Map(inner, rule) => {
                let (before, halves) = (self[*inner].clone(), self.split_front(*inner)?);
                Some(halves.map(|half| self.map(half, &|item| looked_up(&before, rule, item))))
            }
            Shape::Join(pieces) => {
                let [start, rest] = self.split_front(pieces[0])?;
                Some([start, self.join([rest].into_iter().chain(pieces[1..].iter().copied()))])
            }
            _ => Some([self.cut(id, Cut::keep(1))?, self.cut(id, Cut::drop(1))?]),
        }
    }
}
