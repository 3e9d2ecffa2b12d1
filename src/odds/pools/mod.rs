//! Lazy lists: pools, rows of rolls and hands of cards that are revealed only as far as they are read.
//!
//! A [`LazyList`] is a view of some dice ([`views`]) together with what is known of them
//! ([`knowledge`]). List operations make new views ([`operations`]), and whatever needs a number or
//! an item makes a reading ([`readings`]), whose odds come from a [`sweep`] over the faces.
//!
//! A list that is in one place only is used up by its reading. One that is copied is held
//! ([`holding`]): a reading then asks the frame that holds the copies to reveal the answer in all of
//! them ([`revealing`]), and the statement is tried again.

mod alike;
mod choosing;
mod explosions;
mod functions;
mod holding;
mod knowledge;
mod loops;
mod making;
mod operations;
mod packing;
mod pairs;
mod ranks;
mod readings;
mod revealing;
mod source;
mod spelling;
mod sweep;
mod terms;
mod turns;
mod views;
mod wagers;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::alike::Classes;
use self::knowledge::Knowledges;
use self::operations::{Plan, PlanKey};
pub(crate) use self::readings::Demand;
use self::readings::Tables;
pub(crate) use self::revealing::Waiting;
use self::source::Sources;
use self::views::Views;
use self::wagers::Wagers;
use crate::dice::Term;
use crate::odds::question::budget::{crowding, refusal};
use crate::odds::question::faults::Solve;
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::lazy;
use crate::odds::weights::dense::whole;
use crate::odds::weights::tally::{Dist, Leak, Map, Odds};
use crate::odds::weights::weight::Weight;
use crate::value::{Holding, Lazy, LazyList, Roll, Tag, Value};

/// What a solver does with some operands.
type Operation<'a, S, W> = &'a mut dyn FnMut(&mut S, &mut [Value]) -> Solve<Outcomes<W>>;

/// Unseen numbers are kept to the end. Past this size, rolls split the states at once.
const MOST_UNSEEN_CELLS: usize = 2_000_000;
/// Views and knowledge are kept to the end too, beside the tables of states.
const MOST_CELLS: usize = 18_000_000;
/// About how many cells one of them takes.
const CELLS_PER_ROW: usize = 30;

pub(crate) struct Pools<W> {
    sources: Sources<W>,
    views: Views,
    knowledge: Knowledges<W>,
    tables: Tables<W>,
    wagers: Wagers,
    classes: Classes,
    /// What each dice term gives, as a pool and as a total.
    made: FxHashMap<Term, Outcomes<W>>,
    totals: FxHashMap<Term, Outcomes<W>>,
    plans: FxHashMap<PlanKey, Option<Plan>>,
    /// By the address of the distribution first given, which is kept so that it stays taken.
    unseen: Map<*const Dist<W>, [Odds<W>; 2]>,
    unseen_cells: usize,
    /// The tags from this one up belong to the frames that are being run.
    first_own: Tag,
    /// The tags below this one belong to top-level `let`s.
    first_local: Tag,
    /// Some list has been held.
    are_held: bool,
    /// Something lazy has been put inside another value.
    are_nested: bool,
}

impl<W> Default for Pools<W> {
    fn default() -> Self {
        let (sources, views, knowledge, tables, wagers, made, totals, plans) = Default::default();
        Pools {
            sources,
            views,
            knowledge,
            tables,
            wagers,
            made,
            totals,
            plans,
            classes: Classes::default(),
            unseen: Map::default(),
            unseen_cells: 0,
            first_own: Tag(0),
            first_local: Tag(0),
            are_held: false,
            are_nested: false,
        }
    }
}

#[inline]
fn as_list(value: &Value) -> Option<LazyList> {
    match value {
        Value::Lazy(lazy) if let Lazy::List(list) = **lazy => Some(list),
        _ => None,
    }
}

fn is_bundle(value: &Value) -> bool {
    matches!(value, Value::Lazy(lazy) if matches!(**lazy, Lazy::Bundle(_)))
}

/// Whether a value may be used only once, unless it is held first.
#[inline]
fn is_single_use(value: &Value) -> bool {
    is_bundle(value) || as_list(value).is_some_and(|list| list.holding == Holding::Alone)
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
        Value::Lazy(lazy) => {
            return test(lazy)
                || match &**lazy {
                    Lazy::Bundle(inner) => any_lazy(&inner.0, test),
                    Lazy::Call(_, inputs) => inputs.iter().any(|input| any_lazy(&input.0, test)),
                    _ => false,
                };
        }
        Value::Roll(roll) => return in_roll(roll, test),
        Value::List(list) => list.items(),
        Value::Record(record) => record.values(),
        Value::Closure(closure) => &closure.captured,
        _ => return false,
    };
    parts.iter().any(|part| !part.is_plain() && any_lazy(part, test))
}

impl<W: Weight> Solver<'_, '_, W> {
    /// Charges some work, and that of the views that have been built, and checks their room.
    fn spend_on_views(&mut self, work: usize) -> Solve<()> {
        let work = work + std::mem::take(&mut self.pools.views.work);
        self.budget.spend(work * crowding(self.pools.cells() / CELLS_PER_ROW))?;
        self.pools.check_room()
    }
}

impl<W: Weight> Pools<W> {
    pub fn are_in_use(&self) -> bool {
        self.are_nested || !self.views.is_empty() || !self.unseen.is_empty()
    }

    pub fn have_lists(&self) -> bool {
        !self.views.is_empty()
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

    /// Refuses the question once its views and its knowledge take too much memory.
    fn check_room(&self) -> Solve<()> {
        if self.cells() <= MOST_CELLS { Ok(()) } else { Err(refusal()) }
    }

    fn cells(&self) -> usize {
        self.views.cells + self.knowledge.cells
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
        Some(lazy(Lazy::Unread { site }))
    }

    pub fn is_unseen(&self, value: &Value) -> bool {
        matches!(value, Value::Lazy(lazy) if matches!(**lazy, Lazy::Unseen(_)))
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

    pub fn is_lazy_list(&self, value: &Value) -> bool {
        as_list(value).is_some_and(|list| !list.is_joined)
    }

    /// A list of all that a lazy list may hold, to check its type on.
    pub fn stand_in(&self, value: &Value) -> Option<Value> {
        let list = as_list(value).filter(|list| !list.is_joined)?;
        Value::list(self.views[list.view].values().cloned().collect()).ok()
    }
}
