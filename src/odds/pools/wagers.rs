//! Wagers: guesses that the script will never ask for something, which can then be forgotten.
//!
//! The solver cannot see what a script will read later. So it forgets, and if the script then does
//! ask, it notes that the wager is lost and starts the question again. A lost wager is not made
//! twice, so no answer ever rests on one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Pools;
use super::source::SourceId;
use super::views::Part;
use crate::odds::question::faults::Halt;
use crate::odds::weights::tally::Map;
use crate::odds::weights::weight::Weight;

/// The most earlier places or faces that are remembered, short of remembering all.
const MOST_REMEMBERED: u32 = 4;
/// After so many restarts, no more wagers are made.
const MOST_RESTARTS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wager {
    /// A place in a row of such dice is not read again after others have been.
    Places(SourceId),
    /// Nor are the places that have been passed read again as a whole.
    Pile(SourceId),
    /// The count of a face is not read again after others have been.
    Faces(SourceId),
    /// The order of such dice is not read once their faces have been counted.
    Order(SourceId),
    /// The order of what this expression gives is not read.
    OrderAt(usize),
}

/// How the dice of a source are revealed, as learnt from the readings that the script has made.
#[derive(Clone, Copy, Default)]
pub(super) struct Habits {
    /// A few dice at a time are read, so each place is revealed in turn.
    pub by_place: bool,
    /// Longer and longer stretches are read, so that goes for them too.
    pub by_place_at_length: bool,
    pub pile: Pile,
    /// Face after face is counted, or place after place of a sorted list is read.
    pub by_face: bool,
    /// Those places are read from the back.
    pub from_back: bool,
    /// The dice that show one face are forgotten together, since they are also counted.
    pub keeps_faces_whole: bool,
    /// Places that have been skipped are not forgotten with those around them.
    pub keeps_gaps: bool,
    /// Facts have cost more than a list would, so dice with at most so many multisets are listed.
    pub most_listed: f64,
    /// For places and for faces: 0 forgets each when its statement ends, 1 when the next is
    /// revealed, and each step above that keeps one more.
    pub place_memory: u32,
    pub face_memory: u32,
    pub needs_order: bool,
}

/// Whether the faces at forgotten places are remembered without their order, like a discard pile.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Pile {
    #[default]
    Untried,
    Kept,
    NotEnough,
}

impl Habits {
    const CAUTIOUS: Habits = Habits {
        by_place: false,
        by_place_at_length: false,
        pile: Pile::NotEnough,
        by_face: false,
        from_back: false,
        keeps_faces_whole: true,
        keeps_gaps: false,
        most_listed: 0.0,
        place_memory: u32::MAX,
        face_memory: u32::MAX,
        needs_order: true,
    };

    pub fn may_go_by_face(self) -> bool {
        self.face_memory <= MOST_REMEMBERED && !self.needs_order
    }
}

/// What facts about a source have cost, and what listing its dice would.
#[derive(Default)]
pub(super) struct Costs {
    /// The work of revealing them.
    pub facts: f64,
    /// The most states that listing would have made in the place of any of them.
    pub lists: f64,
}

#[derive(Default)]
pub(super) struct Wagers {
    habits: FxHashMap<SourceId, Habits>,
    /// For a source with merged faces, the one that it stands for. They have the same habits.
    unmerged: FxHashMap<SourceId, SourceId>,
    /// Whether the order of what an expression gives is read, by its id.
    ordered: FxHashMap<usize, bool>,
    /// Whether a field is read, by the id of its record's expression and its position.
    fields: Map<[usize; 2], bool>,
    /// A row of dice has proved to be wholly known before each of its places was on show.
    pub resolves_every_row: bool,
    /// Since the question last started.
    pub costs: FxHashMap<SourceId, Costs>,
    /// The lanes of these sources have been turned over with gaps between the places.
    pub skipping: FxHashSet<SourceId>,
    are_turning: bool,
    restarts: usize,
}

impl Wagers {
    pub fn habits(&self, source: SourceId) -> Habits {
        let usual = if self.is_open() { Habits::default() } else { Habits::CAUTIOUS };
        self.habits.get(&self.unmerged(source)).copied().unwrap_or(usual)
    }

    pub fn unmerged(&self, source: SourceId) -> SourceId {
        self.unmerged.get(&source).copied().unwrap_or(source)
    }

    pub fn share_habits(&mut self, merged: SourceId, source: SourceId) {
        self.unmerged.entry(merged).or_insert(source);
    }

    pub fn is_open(&self) -> bool {
        self.restarts < MOST_RESTARTS
    }

    pub fn on_order_at(&self, site: usize) -> Option<Wager> {
        (!self.ordered.contains_key(&site)).then_some(Wager::OrderAt(site))
    }
}

impl<W: Weight> Pools<W> {
    /// Whether any dice are turned over and forgotten one after another.
    #[inline]
    pub fn are_turned_over(&self) -> bool {
        self.wagers.are_turning
    }

    pub(super) fn habits_of(&self, part: &Part) -> Habits {
        self.wagers.habits(self.sources[part.source].origin)
    }

    /// Changes how a source is revealed, from the start of the question.
    pub(super) fn learn(&mut self, source: SourceId, change: impl FnOnce(&mut Habits)) -> Halt {
        let mut habits = self.wagers.habits(source);
        change(&mut habits);
        self.wagers.are_turning |= habits.by_face || habits.by_place || habits.by_place_at_length;
        self.wagers.habits.insert(self.wagers.unmerged(source), habits);
        self.restart()
    }

    pub(super) fn lose(&mut self, wager: Wager) -> Halt {
        let more = |memory: u32| if memory < MOST_REMEMBERED { memory + 1 } else { u32::MAX };
        match wager {
            Wager::Pile(source) if self.wagers.habits(source).pile == Pile::Untried => {
                self.learn(source, |habits| habits.pile = Pile::Kept)
            }
            Wager::Places(source)
                if !self.wagers.habits(source).keeps_gaps
                    && self.wagers.skipping.contains(&self.wagers.unmerged(source)) =>
            {
                self.learn(source, |habits| habits.keeps_gaps = true)
            }
            Wager::Places(source) | Wager::Pile(source) => self.learn(source, |habits| {
                habits.keeps_gaps = false;
                habits.place_memory = more(habits.place_memory);
                if habits.pile == Pile::Kept && habits.place_memory > 1 {
                    habits.pile = Pile::NotEnough;
                }
            }),
            Wager::Faces(source) => self.learn(source, |habits| {
                habits.face_memory = more(habits.face_memory);
                // With more counts to remember, it has to prove better than facts again.
                habits.by_face &= habits.face_memory < 2 || !habits.keeps_faces_whole;
            }),
            Wager::Order(source) => self.learn(source, |habits| habits.needs_order = true),
            Wager::OrderAt(site) => {
                self.wagers.ordered.insert(site, true);
                self.restart()
            }
        }
    }

    /// The same for a wager that is lost to a count, a sum or the like.
    pub(super) fn lose_to_a_count(&mut self, wager: Wager) -> Halt {
        match wager {
            Wager::Faces(source) if !self.wagers.habits(source).keeps_faces_whole => {
                self.learn(source, |habits| {
                    (habits.keeps_faces_whole, habits.face_memory) =
                        (true, habits.face_memory.max(1))
                })
            }
            _ => self.lose(wager),
        }
    }

    /// The site of a wager that nothing reads a field, unless that has been lost.
    pub fn wager(&mut self, record: usize, field: usize) -> Option<usize> {
        let entry = self.wagers.fields.entry([record, field]);
        let site = entry.index();
        (!*entry.or_default()).then_some(site)
    }

    pub(super) fn lose_field(&mut self, site: usize) -> Halt {
        self.wagers.fields[site] = true;
        Halt::Restart
    }

    pub(super) fn restart(&mut self) -> Halt {
        self.wagers.restarts += 1;
        self.work_out_anew()
    }

    pub(super) fn work_out_anew(&mut self) -> Halt {
        self.knowledge.forget_what_was_worked_out();
        self.wagers.costs.clear();
        self.forget_functions();
        Halt::Restart
    }
}
