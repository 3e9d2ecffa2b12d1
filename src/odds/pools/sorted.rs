//! A fresh pool whose items come in the order of its faces.

use std::rc::Rc;

use super::source::{Counts, Source};
use super::view::{Order, View, Window, is_present};
use crate::odds::weights::weight::Weight;
use crate::value::Value;

/// Its faces go by their position in the list's order.
pub(crate) struct SortedPool<W> {
    source: Rc<Source<W>>,
    view: Rc<View>,
    /// For each kind of die and each position, the weight of all the faces after it.
    later: Vec<Vec<W>>,
}

/// The dice not yet placed, and which of them the list keeps.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Rest {
    left: Counts,
    window: Window,
}

impl Rest {
    /// Places one die of a kind, and tells whether it is kept.
    pub fn take(&mut self, kind: usize) -> bool {
        self.left[kind] -= 1;
        self.window.pass(1) == 1
    }

    pub fn is_over(&self) -> bool {
        self.window.is_closed() || self.left.iter().all(|&left| left == 0)
    }
}

impl<W: Weight> SortedPool<W> {
    pub(super) fn new(source: Rc<Source<W>>, view: Rc<View>) -> Self {
        let mut pool = SortedPool { source, view, later: Vec::new() };
        for kind in &pool.source.kinds {
            let mut later = vec![W::zero(); kind.len()];
            for position in (1..kind.len()).rev() {
                later[position - 1] = W::sum([&later[position], &kind[pool.face_at(position)]]);
            }
            pool.later.push(later);
        }
        pool
    }

    pub fn faces(&self) -> usize {
        self.source.faces.len()
    }

    fn face_at(&self, position: usize) -> usize {
        if self.view.order == Order::Falling { position } else { self.faces() - 1 - position }
    }

    pub fn item(&self, position: usize) -> Option<&Value> {
        Some(&self.view.items.0[self.face_at(position)]).filter(|item| is_present(item))
    }

    pub fn starts(&self) -> impl Iterator<Item = (Rest, &W)> {
        self.source.cases.iter().map(|(counts, weight)| {
            let from_top = self.view.order == Order::Falling;
            let window = Window::new(&self.view.cuts, counts.iter().sum(), from_top);
            (Rest { left: counts.clone(), window }, weight)
        })
    }

    /// The kinds of dice that can show a face.
    pub fn kinds_with(&self, position: usize) -> impl Iterator<Item = usize> {
        let (kinds, face) = (&self.source.kinds, self.face_at(position));
        (0..kinds.len()).filter(move |&kind| !kinds[kind][face].is_zero())
    }

    /// The chance that 0, 1, 2… of the remaining dice of a kind show a face.
    pub fn split(&self, position: usize, kind: usize, rest: &Rest) -> Vec<W> {
        let here = &self.source.kinds[kind][self.face_at(position)];
        self.source.split(here, &self.later[kind][position], rest.left[kind])
    }
}
