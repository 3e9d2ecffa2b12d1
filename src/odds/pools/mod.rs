//! Lazy pools: lists of dice that are never spelt out unless the code tells their order apart.
//!
//! A [`Source`] is the dice, and a [`View`] is what a script has made of them by keeping, sorting,
//! filtering and mapping. A [`Reading`] folds a view into one value, by a programme over the faces.
//! A pool in one place only is `Fresh`, and one reading uses it up. Before it is copied it becomes
//! `Shared`, which fixes the answers to all the readings that its copies will be asked for.

mod census;
mod consumers;
mod expand;
mod explosions;
mod faces;
mod lookup_loops;
mod making;
mod pairs;
mod peeling;
mod pool_loops;
mod reader;
mod readings;
mod sharing;
mod sorted;
mod sorted_loops;
mod source;
mod terms;
mod view;
mod walker;

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::consumers::Plan;
use self::making::{Die, Recipe};
use self::peeling::read_peeled;
pub(crate) use self::reader::Fold;
use self::sharing::Site;
pub(crate) use self::sorted::{Rest, SortedPool};
use self::source::Source;
use self::view::View;
pub(crate) use self::walker::Walker;
use crate::dice::Term;
use crate::eval::WorldKey;
use crate::odds::solver::Outcomes;
use crate::odds::states::{Key, lazy};
use crate::odds::weights::dense::whole;
use crate::odds::weights::tally::{Dist, Leak, Map, Odds};
use crate::odds::weights::weight::Weight;
use crate::program::Builtin;
use crate::value::{Lazy, Roll, Value};

/// Unseen numbers are kept to the end. Past this size, rolls split the states at once.
const MOST_UNSEEN_CELLS: usize = 2_000_000;
/// Past this many sources, no more are made where a script can do without.
const MOST_KEPT: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Reading {
    view: usize,
    fold: Fold,
}

/// The joint distribution of the answers to some readings.
pub(crate) struct Table<W> {
    pub rows: Vec<(Vec<Value>, W)>,
    pub leak: Leak<W>,
}

pub(crate) struct Pools<W> {
    sources: Vec<Rc<Source<W>>>,
    views: IndexSet<Rc<View>, FxBuildHasher>,
    dice: IndexSet<Rc<Die<W>>, FxBuildHasher>,
    /// The first view of each source, and what is lost in making it.
    made: FxHashMap<Recipe, (usize, Leak<W>)>,
    totals: FxHashMap<Term, Outcomes<W>>,
    answers: FxHashMap<Reading, Outcomes<W>>,
    tables: FxHashMap<Vec<Reading>, Rc<Table<W>>>,
    plans: FxHashMap<(usize, Builtin, WorldKey, Key), Option<Plan>>,
    /// By the place in the code, the view that is shared there, and the numbers around it.
    sites: Map<(usize, usize, Key), Site<W>>,
    restarts: FxHashMap<usize, usize>,
    /// By the address of the distribution first given, which is kept so that it stays taken.
    unseen: Map<*const Dist<W>, [Odds<W>; 2]>,
    unseen_cells: usize,
    /// For the views that are being peeled: their walkers, and where in them each rest starts.
    walkers: FxHashMap<usize, Walker<W>>,
    rests: FxHashMap<usize, (usize, u64)>,
    /// A shared pool has been put inside another value.
    are_nested: bool,
}

impl<W> Default for Pools<W> {
    fn default() -> Self {
        let (sources, views, dice, made, totals, answers, tables, plans, sites, restarts, unseen) =
            Default::default();
        Pools {
            sources,
            views,
            dice,
            made,
            totals,
            answers,
            tables,
            plans,
            sites,
            restarts,
            unseen,
            unseen_cells: 0,
            walkers: FxHashMap::default(),
            rests: FxHashMap::default(),
            are_nested: false,
        }
    }
}

/// The view of a lazy list.
fn view_in(value: &Value) -> Option<usize> {
    match value {
        Value::Lazy(lazy) => match **lazy {
            Lazy::Fresh { view } | Lazy::Shared { view, .. } => Some(view),
            _ => None,
        },
        _ => None,
    }
}

fn fresh_view_in(value: &Value) -> Option<usize> {
    view_in(value)
        .filter(|_| matches!(value, Value::Lazy(lazy) if matches!(**lazy, Lazy::Fresh { .. })))
}

/// Whether a test holds for any lazy value inside another. An entry never holds one.
fn any_lazy(value: &Value, test: &mut dyn FnMut(&Lazy) -> bool) -> bool {
    fn in_roll(roll: &Roll, test: &mut dyn FnMut(&Lazy) -> bool) -> bool {
        match roll {
            Roll::Code(closure) => closure.captured.iter().any(|part| any_lazy(part, test)),
            Roll::Fixed(value) => any_lazy(value, test),
            Roll::Applied(function, argument) => {
                any_lazy(function, test) || in_roll(argument, test)
            }
            Roll::Joined(_, sides, _) => sides.iter().any(|side| in_roll(side, test)),
        }
    }
    let parts = match value {
        Value::Lazy(lazy) => return test(lazy),
        Value::Roll(roll) => return in_roll(roll, test),
        Value::List(list) => list.items(),
        Value::Record(record) => record.values(),
        Value::Closure(closure) => &closure.captured,
        _ => return false,
    };
    parts.iter().any(|part| any_lazy(part, test))
}

impl<W: Weight> Pools<W> {
    pub fn are_in_use(&self) -> bool {
        self.are_nested || !self.views.is_empty() || !self.unseen.is_empty()
    }

    /// Whether a value is lazy, or holds one that is.
    #[inline]
    pub fn is_in(&self, value: &Value) -> bool {
        matches!(value, Value::Lazy(_)) || self.are_nested && any_lazy(value, &mut |_| true)
    }

    pub fn is_in_any(&self, got: &Outcomes<W>) -> bool {
        match got {
            Outcomes::One(value) => self.is_in(value),
            Outcomes::Many(odds) => {
                self.are_in_use() && odds.values().any(|value| self.is_in(value))
            }
        }
    }

    /// These values are about to go inside another.
    pub fn note_nesting(&mut self, values: &[Value]) {
        self.are_nested |= values.iter().any(|value| matches!(value, Value::Lazy(_)));
    }

    /// What functions gave for the faces may have rested on a top-level `let`.
    pub fn forget_functions(&mut self) {
        self.plans.clear();
    }

    /// Stands in for the outcomes of a whole number, until [`Self::reveal`].
    pub fn hide(&mut self, got: Outcomes<W>) -> Outcomes<W> {
        let Outcomes::Many(odds) = &got else { return got };
        let index = match self.unseen.get_index_of(&Rc::as_ptr(odds)) {
            Some(index) => index,
            None if odds.outcomes.len() < 4
                || odds.leak.pending > 0.0
                || self.unseen_cells + odds.cells() > MOST_UNSEEN_CELLS =>
            {
                return got;
            }
            None if !odds.values().all(|value| whole(value).is_some()) => return got,
            None => {
                self.unseen_cells += odds.cells() + 500;
                let rescaled = if odds.leak.gone.is_zero() {
                    odds.clone()
                } else {
                    Dist::new(odds.rescaled(), Leak::default())
                };
                self.unseen.insert_full(Rc::as_ptr(odds), [odds.clone(), rescaled]).0
            }
        };
        Outcomes::of(Dist::new(vec![(lazy(Lazy::Unseen(index)), odds.mass())], odds.leak.clone()))
    }

    /// Stands in for the outcomes of a record's field, unless that has turned out to be read.
    pub fn leave_unread(&mut self, place: usize, field: usize, got: Outcomes<W>) -> Outcomes<W> {
        match &got {
            Outcomes::Many(odds)
                if odds.outcomes.len() > 1
                    && odds.leak.pending == 0.0
                    && odds.values().all(|value| whole(value).is_some())
                    && let Some(site) = self.wager(place, field) =>
            {
                let unread = vec![(lazy(Lazy::Unread { site }), odds.mass())];
                Outcomes::of(Dist::new(unread, odds.leak.clone()))
            }
            _ => got,
        }
    }

    /// Stands in for a number that has not been worked out, unless that has turned out to be read.
    pub fn unread(&mut self, place: usize, part: usize) -> Option<Value> {
        let site = self.wager(place, part)?;
        self.are_nested = true;
        Some(lazy(Lazy::Unread { site }))
    }

    pub fn is_unseen(&self, value: &Value) -> bool {
        matches!(value, Value::Lazy(lazy) if matches!(**lazy, Lazy::Unseen(_)))
    }

    pub fn is_fresh(&self, value: &Value) -> bool {
        fresh_view_in(value).is_some()
    }

    /// The length of a lazy list, if that owes nothing to its dice.
    pub fn fixed_length(&self, list: &Value) -> Option<u32> {
        let view = view_in(list)?;
        let (own, source) = (&self.views[view], self.source_of(view));
        let dice = source.cases.iter().map(|(counts, _)| counts.iter().sum());
        let mut lengths = dice.map(|dice| view::Window::new(&own.cuts, dice, true).size(dice));
        let first = lengths.next()?;
        let is_plain = !own.has_gaps()
            && own.late_cuts.is_empty()
            && !matches!(source.form, source::Form::Zip(_));
        (is_plain && lengths.all(|length| length == first)).then_some(first)
    }

    /// What reading a local gives.
    #[inline]
    pub fn reveal(&self, held: &Value) -> Outcomes<W> {
        match held {
            Value::Lazy(lazy) if let Lazy::Unseen(index) = **lazy => {
                Outcomes::Many(self.unseen[index][1].clone())
            }
            _ => Outcomes::One(held.clone()),
        }
    }

    /// What each face of a lazy list's dice has become. It is `Unset` if it is left out.
    pub fn items_of(&self, list: &Value) -> Vec<Value> {
        view_in(list).map(|view| self.views[view].items.0.to_vec()).unwrap_or_default()
    }

    /// A list of all that a lazy list may hold, to check its type on.
    pub fn stand_in(&self, list: &Value) -> Option<Value> {
        Value::list(self.views[view_in(list)?].present().cloned().collect()).ok()
    }

    fn intern(&mut self, view: View) -> usize {
        self.views.insert_full(Rc::new(view)).0
    }

    fn source_of(&self, view: usize) -> &Rc<Source<W>> {
        &self.sources[self.views[view].source]
    }
}
