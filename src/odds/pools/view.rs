//! What a script has made of a source's dice.

use std::cmp::Ordering;

use crate::odds::states::Key;
use crate::value::Value;

/// Keeps or drops so many dice at one end of the order of faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cut {
    pub at_top: bool,
    pub keeps: bool,
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Order {
    /// As rolled or drawn. Such a view has no cuts.
    AsMade,
    /// By face, highest first.
    Falling,
    Rising,
}

/// The dice go through the cuts, then the gate, then the late cuts, and then become items.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct View {
    pub source: usize,
    pub cuts: Vec<Cut>,
    /// The faces that the late cuts count. It is empty if there are none.
    pub gate: Vec<bool>,
    /// All at one end.
    pub late_cuts: Vec<Cut>,
    /// For each face its item, or `Unset` if it is left out.
    pub items: Key,
    pub order: Order,
}

/// Of the dice still to come: how many to pass over, and then how many to take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Window {
    skip: u32,
    take: u32,
}

impl Window {
    const ALL: u32 = u32::MAX;

    /// The window that cuts leave of so many dice, met from the top or from the bottom.
    pub fn new(cuts: &[Cut], dice: u32, from_top: bool) -> Window {
        let (mut near, mut far) = (0, dice);
        for cut in cuts {
            let count = cut.count.min(far - near);
            match (cut.at_top == from_top, cut.keeps) {
                (true, true) => far = near + count,
                (true, false) => near += count,
                (false, true) => near = far - count,
                (false, false) => far -= count,
            }
        }
        match far - near {
            0 => Window::default(),
            count => Window { skip: near, take: if far == dice { Window::ALL } else { count } },
        }
    }

    /// How many of the next `dice` are taken.
    #[inline]
    pub fn pass(&mut self, dice: u32) -> u32 {
        let skipped = dice.min(self.skip);
        let taken = (dice - skipped).min(self.take);
        self.skip -= skipped;
        if self.take != Window::ALL {
            self.take -= taken;
        }
        taken
    }

    pub fn is_closed(self) -> bool {
        self.take == 0
    }

    /// How many of so many dice it takes.
    pub fn size(self, dice: u32) -> u32 {
        self.take.min(dice - self.skip)
    }

    /// How many dice must be placed before it is closed, or takes all the rest.
    pub fn reach(self) -> u32 {
        self.skip + if self.take == Window::ALL { 0 } else { self.take }
    }
}

pub(super) fn is_present(item: &Value) -> bool {
    !matches!(item, Value::Unset)
}

/// The order of two items of which equal ones cannot be told apart.
pub(super) fn rank(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Int(_) | Value::Ratio(_), Value::Int(_) | Value::Ratio(_)) => {
            Some(a.as_number()?.compare(b.as_number()?))
        }
        (Value::Member(a), Value::Member(b)) => (a.scale() == b.scale()).then(|| a.cmp(b)),
        _ => None,
    }
}

impl View {
    pub fn new(source: usize, faces: &[Value], order: Order, cuts: Vec<Cut>) -> View {
        View {
            source,
            cuts,
            gate: Vec::new(),
            late_cuts: Vec::new(),
            items: Key(faces.into()),
            order,
        }
    }

    pub fn present(&self) -> impl Iterator<Item = &Value> + Clone {
        self.items.0.iter().filter(|item| is_present(item))
    }

    pub fn is_cut(&self) -> bool {
        !self.cuts.is_empty() || !self.late_cuts.is_empty()
    }

    pub fn has_gaps(&self) -> bool {
        !self.items.0.iter().all(is_present)
    }

    pub fn with_items(&self, items: impl IntoIterator<Item = Value>) -> View {
        let (cuts, gate, late_cuts) =
            (self.cuts.clone(), self.gate.clone(), self.late_cuts.clone());
        View { cuts, gate, late_cuts, items: Key(items.into_iter().collect()), ..*self }
    }

    /// Whether the items can all be ordered.
    pub fn has_ranks(&self) -> bool {
        let first = self.present().next();
        self.present().all(|item| first.and_then(|first| rank(first, item)).is_some())
    }

    /// The view with the highest item first, or the lowest, if the items follow their faces.
    pub fn sorted(&self, first: Ordering) -> Option<View> {
        let mut steps = self
            .present()
            .zip(self.present().skip(1))
            .filter_map(|(a, b)| rank(a, b))
            .filter(|step| step.is_ne());
        let way = steps.next().unwrap_or(first);
        let order = if way == first { Order::Falling } else { Order::Rising };
        (self.has_ranks() && steps.all(|step| step == way)).then(|| View { order, ..self.clone() })
    }

    pub fn reversed(&self) -> Option<View> {
        let order = match self.order {
            Order::AsMade => return None,
            Order::Falling => Order::Rising,
            Order::Rising => Order::Falling,
        };
        Some(View { order, ..self.clone() })
    }

    /// Keeps or drops the first items.
    pub fn cut(mut self, keeps: bool, count: u64) -> Option<View> {
        let at_top = self.order == Order::Falling;
        let cut = Cut { at_top, keeps, count: count.min(1 << 30) as u32 };
        let gate: Vec<bool> = self.items.0.iter().map(is_present).collect();
        match self.late_cuts.first() {
            _ if self.order == Order::AsMade => return None,
            None if !self.has_gaps() => self.cuts.push(cut),
            Some(late) if late.at_top != at_top || gate != self.gate => return None,
            _ => {
                self.gate = gate;
                self.late_cuts.push(cut);
            }
        }
        Some(self)
    }
}
