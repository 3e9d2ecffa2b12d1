//! Folds the dice of a view into one answer, a face at a time.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::view::{Order, View, Window, is_present};
use crate::diagnostic::Fallible;
use crate::odds::weights::dense::whole;
use crate::value::{Exact, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fold {
    /// Of whole numbers.
    Sum,
    /// Whether an item is true.
    Any,
    NotAny,
    LargestSet,
    /// How many different items there are.
    Variety,
    /// Of whole numbers.
    LongestRun,
    /// The items in the view's order.
    List,
    /// The same without repeats.
    Distinct,
    /// The items in no order.
    Bag,
}

/// How far one reading has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Progress {
    pub window: Window,
    late: Window,
    /// The sum, the best so far, or a bag.
    pub so_far: i64,
    /// The size of the present set; or twice the present run, plus 1 if it has the present face.
    streak: u32,
}

impl Progress {
    pub fn is_done(&self) -> bool {
        self.window.is_closed()
    }
}

/// Multisets as chains that share their starts: the rest of the bag, its highest code, and how
/// often that occurs. Bag 0 is empty.
#[derive(Default)]
pub(super) struct Bags(IndexSet<(u32, i64, u32), FxBuildHasher>);

impl Bags {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    fn top(&self, bag: u32) -> Option<(u32, i64, u32)> {
        self.0.get_index((bag as usize).checked_sub(1)?).copied()
    }

    fn with(&mut self, bag: u32, code: i64, count: u32, most: u32) -> u32 {
        let link = match self.top(bag) {
            Some((rest, last, known)) if last == code => (rest, code, (known + count).min(most)),
            Some((rest, last, known)) if last > code => {
                (self.with(rest, code, count, most), last, known)
            }
            _ => (bag, code, count.min(most)),
        };
        self.0.insert_full(link).0 as u32 + 1
    }

    /// Highest code first.
    fn contents(&self, bag: u32) -> impl Iterator<Item = (i64, u32)> {
        std::iter::successors(self.top(bag), |&(rest, ..)| self.top(rest))
            .map(|(_, code, count)| (code, count))
    }
}

pub(super) struct Reader {
    pub view: Rc<View>,
    pub fold: Fold,
    /// All that the fold needs to know of each face, or `None` if it ignores the face.
    pub codes: Vec<Option<i64>>,
    /// The item of each code, for a fold that collects.
    items: Vec<Value>,
    /// For each face: whether its code ends there, and whether the next code goes on from it.
    ends: Vec<(bool, bool)>,
    /// Sets and runs are collected in a bag, unless equal and neighbouring items come together.
    pub collects: bool,
}

impl Reader {
    pub fn new(view: Rc<View>, fold: Fold) -> Reader {
        let (mut items, mut distinct) =
            (Vec::<Value>::new(), IndexSet::<Exact, FxBuildHasher>::default());
        let mut code = |item: &Value| match fold {
            Fold::Sum => whole(item).filter(|&n| n != 0),
            Fold::LongestRun => whole(item),
            Fold::Any | Fold::NotAny => matches!(item, Value::True).then_some(1),
            Fold::List | Fold::Distinct => {
                items.extend(
                    (!items.last().is_some_and(|last| last.is_identical(item)))
                        .then(|| item.clone()),
                );
                Some(items.len() as i64 - 1)
            }
            Fold::LargestSet | Fold::Variety | Fold::Bag => {
                let (code, is_new) = distinct.insert_full(Exact(item.clone()));
                items.extend(is_new.then(|| item.clone()));
                Some(code as i64)
            }
        };
        let codes = view
            .items
            .0
            .iter()
            .map(|item| Some(item).filter(|item| is_present(item)).and_then(&mut code))
            .collect();
        let collects = !matches!(fold, Fold::Sum | Fold::Any | Fold::NotAny);
        Reader { view, fold, codes, items, ends: Vec::new(), collects }
    }

    pub fn is_streak(&self) -> bool {
        matches!(self.fold, Fold::LargestSet | Fold::Variety | Fold::LongestRun)
    }

    /// Takes the order in which the faces will come.
    pub fn prepare(&mut self, faces: impl Iterator<Item = usize>) {
        let coded: Vec<(usize, i64)> =
            faces.filter_map(|face| Some((face, self.codes[face]?))).collect();
        let codes = || coded.iter().map(|&(_, code)| code);
        if !self.is_streak() || !codes().is_sorted() && !codes().rev().is_sorted() {
            return;
        }
        self.collects = false;
        self.ends = vec![(false, false); self.codes.len()];
        for pair in coded.windows(2) {
            self.ends[pair[0].0] = (pair[0].1 != pair[1].1, pair[0].1.abs_diff(pair[1].1) == 1);
        }
    }

    pub fn start(&self, dice: u32, from_top: bool) -> Progress {
        let late = Window::new(&self.view.late_cuts, u32::MAX - 1, from_top);
        let window =
            if late.is_closed() { late } else { Window::new(&self.view.cuts, dice, from_top) };
        Progress { window, late, so_far: 0, streak: 0 }
    }

    #[inline]
    pub fn feed(&self, progress: &mut Progress, face: usize, dice: u32, bags: &mut Bags) {
        let mut taken = progress.window.pass(dice);
        if self.view.gate.get(face) == Some(&true) {
            taken = progress.late.pass(taken);
        }
        if let (Some(code), 1..) = (self.codes[face], taken) {
            match self.fold {
                Fold::Sum => progress.so_far += code * i64::from(taken),
                Fold::Any | Fold::NotAny => {
                    (progress.so_far, progress.window) = (1, Window::default())
                }
                _ if self.collects => {
                    let most =
                        if matches!(self.fold, Fold::Distinct | Fold::Variety | Fold::LongestRun) {
                            1
                        } else {
                            u32::MAX
                        };
                    progress.so_far = bags.with(progress.so_far as u32, code, taken, most).into();
                }
                Fold::Variety => {
                    progress.so_far += i64::from(progress.streak == 0);
                    progress.streak = 1;
                }
                Fold::LargestSet => {
                    progress.streak += taken;
                    progress.so_far = progress.so_far.max(progress.streak.into());
                }
                _ => {
                    progress.streak += if progress.streak.is_multiple_of(2) { 3 } else { 0 };
                    progress.so_far = progress.so_far.max((progress.streak / 2).into());
                }
            }
        }
        if progress.window.is_closed() || progress.late.is_closed() {
            *progress = Progress { so_far: progress.so_far, ..Progress::default() };
        }
    }

    /// No more dice will show this face.
    #[inline]
    pub fn close(&self, progress: &mut Progress, face: usize) {
        if let Some(&(true, goes_on)) = self.ends.get(face) {
            let runs_on = self.fold == Fold::LongestRun && goes_on && progress.streak % 2 == 1;
            progress.streak = if runs_on { progress.streak - 1 } else { 0 };
        }
    }

    pub fn answer(&self, so_far: i64, bags: &Bags) -> Fallible<Value> {
        let contents = || bags.contents(so_far as u32);
        Ok(match self.fold {
            Fold::Any => (so_far == 1).into(),
            Fold::NotAny => (so_far == 0).into(),
            _ if !self.collects => Value::Int(so_far),
            Fold::LargestSet => {
                Value::Int(contents().map(|(_, count)| count.into()).max().unwrap_or(0))
            }
            Fold::Variety => Value::Int(contents().count() as i64),
            Fold::LongestRun => {
                let codes: Vec<i64> = contents().map(|(code, _)| code).collect();
                Value::Int(
                    codes.chunk_by(|a, b| a.abs_diff(*b) == 1).map(<[_]>::len).max().unwrap_or(0)
                        as i64,
                )
            }
            _ => {
                let mut items =
                    Vec::with_capacity(contents().map(|(_, count)| count as usize).sum());
                items.extend(contents().flat_map(|(code, count)| {
                    std::iter::repeat_n(self.items[code as usize].clone(), count as usize)
                }));
                if self.view.order != Order::Rising {
                    items.reverse();
                }
                Value::list(items)?
            }
        })
    }
}
