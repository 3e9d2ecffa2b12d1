//! Chooses what to reveal for a reading, and learns from the facts so far how a script reads its
//! dice. Every choice gives the same odds: only the work differs.

use super::Pools;
use super::knowledge::{Knowledge, Seen, Way};
use super::readings::Reading;
use super::revealing::Disclosure;
use super::sweep::Fold;
use super::views::{Leaf, Part, Shape, are_apart};
use super::wagers::{Habits, Pile};
use crate::eval::Mode;
use crate::odds::question::budget::threshold;
use crate::odds::question::faults::Solve;
use crate::odds::solver::Solver;
use crate::odds::weights::tally::Map;
use crate::odds::weights::weight::Weight;
use crate::value::KnowledgeId;

/// Dice with no more multisets than this are listed at their first reading.
const FEW_MULTISETS: f64 = threshold(60) as f64;
/// With no more than this they are listed once the facts have told nearly all of them apart.
const MOST_MULTISETS: f64 = 1_500_000.0;
/// With more than this, the question then starts again, to list them before any fact.
const MANY_MULTISETS: f64 = 10.0 * threshold(1000) as f64;
const MOST_FACTS: usize = 16;
/// The most dice that are turned over one by one for a single reading.
const FEW_PLACES: u32 = 3;
/// Facts about overlapping stretches give way to places once they can fall in this many ways.
const MANY_ROWS: usize = threshold(1000);
/// They also do once there are this many facts, if the dice can fall in few enough orders.
const MANY_FACTS: usize = 5;
const FEW_ORDERS: f64 = 50_000.0;
/// Or if that many have taken this much work.
const MUCH_WORK: f64 = threshold(3_000_000) as f64;
/// Facts about the places of a sorted list give way to faces once they can fall in this many ways.
const MANY_RANKED_ROWS: usize = threshold(150);
/// About the work of taking one listed multiset through the rest of a script.
const WORK_PER_LIST: f64 = threshold(500) as f64;

impl<W: Weight> Pools<W> {
    /// The face whose count would go furthest towards an answer, for a reading that is about one
    /// face, or about one place of a sorted list.
    fn face_to_count(&self, Reading { view, fold }: Reading) -> Option<(Part, usize)> {
        let only_face = |leaf: &Leaf| {
            let mut faces = (0..leaf.items.len()).filter(|&face| !leaf.items[face].0.is_empty());
            let face = faces.next().filter(|_| faces.next().is_none())?;
            (!self.views.is_mixed(leaf.part.source)).then_some((leaf.part, face))
        };
        if self.is_of_one_place(Reading { view, fold }) {
            return self.next_in_rank(view);
        }
        self.views.leaves_below(view).iter().map(only_face).collect::<Option<Vec<_>>>()?.pop()
    }

    /// Whether a reading asks which of several items is at one place.
    pub(super) fn is_of_one_place(&self, Reading { view, fold }: Reading) -> bool {
        fold == Fold::List && self.views[view].most <= 1 && self.views[view].items.len() > 1
    }

    /// The reading that lists the first of some parts, if they may all lose their order.
    fn listing(&mut self, parts: &[Part]) -> Option<Disclosure> {
        let may_list = |part: &Part| !self.habits_of(part).needs_order;
        let part = *parts.first().filter(|_| parts.iter().all(may_list))?;
        let view = self.views.part(part);
        Some(Disclosure::Fact(Reading {
            view: self.views.in_standard_order(view),
            fold: Fold::List,
        }))
    }

    /// Changes the habits for some dice if the facts show a script that works its way through them.
    /// `copies` is the number of states that have this knowledge.
    fn learn_from(&mut self, knowledge: &Knowledge, reading: Reading, copies: usize) -> Solve<()> {
        if knowledge.facts.len() < 2 || !self.wagers.is_open() {
            return Ok(());
        }
        let (facts, rows) = (knowledge.facts.len(), self.count_rows(knowledge));
        let readings = || knowledge.facts.iter().map(|fact| fact.reading).chain([reading]);
        let parts: Map<Part, ()> =
            readings().flat_map(|it| self.views.parts(it.view)).map(|part| (part, ())).collect();
        let parts: Vec<Part> = parts.into_keys().collect();
        let goes_by_face = readings().all(|reading| self.face_to_count(reading).is_some());
        let (is_ranked, multisets) = (self.is_of_one_place(reading), self.count_multisets(&parts));
        let from_back =
            is_ranked.then(|| self.direction_of(readings().map(|it| it.view))).flatten();
        let (mut work, mut lists) = (0.0, 0.0);
        for part in &parts {
            let costs = self.wagers.costs.entry(self.sources[part.source].origin).or_default();
            costs.lists = costs.lists.max(multisets.min(MOST_MULTISETS) * copies as f64);
            (work, lists) = (costs.facts.max(work), costs.lists.max(lists));
        }
        let is_list_cheaper = multisets <= MOST_MULTISETS
            && work > MUCH_WORK + lists * WORK_PER_LIST
            && are_apart(&parts)
            && parts.iter().all(|part| !self.habits_of(part).needs_order);
        let mut restart = None;
        for part in &parts {
            let (origin, habits) = (self.sources[part.source].origin, self.habits_of(part));
            let stretches: Vec<Part> =
                parts.iter().filter(|it| it.lane == part.lane).copied().collect();
            let are_small = stretches.iter().filter(|it| it.length <= FEW_PLACES).count() >= 4;
            let overlap = stretches.len() >= 4 && !are_apart(&stretches);
            let are_dear = rows > MANY_ROWS
                || facts >= MANY_FACTS
                    && (work > MUCH_WORK || stretches.iter().all(|it| self.has_few_orders(it)));
            let are_faces_cheaper = match habits.face_memory {
                _ if is_ranked => {
                    let has_many = rows > MANY_RANKED_ROWS && facts > 2 || rows > 2 * MANY_ROWS;
                    from_back.is_some() && (has_many || facts >= MANY_FACTS)
                }
                0 | 1 => true,
                memory => rows > MANY_ROWS << (memory - 2).min(2),
            };
            let own = self.count_multisets(&[*part]);
            if are_small && !habits.by_place {
                restart = Some(self.learn(origin, |habits| habits.by_place = true));
            } else if (are_small || overlap) && are_dear && !habits.by_place_at_length {
                restart = Some(self.learn(origin, |habits| habits.by_place_at_length = true));
            } else if goes_by_face
                && are_faces_cheaper
                && !habits.by_face
                && habits.may_go_by_face()
            {
                let learn = |it: &mut Habits| {
                    (it.by_face, it.from_back) = (true, from_back == Some(true));
                    it.keeps_faces_whole |= !is_ranked;
                    it.face_memory = it.face_memory.max(is_ranked.into());
                };
                restart = Some(self.learn(origin, learn));
            } else if is_list_cheaper && own > habits.most_listed {
                restart = Some(self.learn(origin, |habits| habits.most_listed = own));
            }
        }
        restart.map_or(Ok(()), Err)
    }

    fn has_few_orders(&self, part: &Part) -> bool {
        (self.sources[part.source].faces.len() as f64).powf(part.length.into()) <= FEW_ORDERS
    }

    /// Turns a die or a face over, if that serves a reading and the lane's habits allow it.
    fn turning_over(
        &self,
        knowledge: &Knowledge,
        reading: Reading,
        parts: &[Part],
    ) -> Option<Disclosure> {
        let habits = |part: &Part| self.habits_of(part);
        // The facts tell nothing of a lane that they are not about.
        let is_free = |part: &Part| {
            let mut read = knowledge.facts.iter().flat_map(|it| self.views.parts(it.reading.view));
            read.all(|read| read.lane != part.lane)
        };
        let way =
            |part: &Part| knowledge.seen.iter().find(|it| it.lane == part.lane).map(|it| &it.way);
        let is_one_die =
            matches!(*self.views[reading.view].shape, Shape::Part(Part { length: 1, .. }));
        let by_place = parts.iter().find(|part| {
            (is_one_die
                || habits(part).by_place_at_length
                || habits(part).by_place && part.length <= FEW_PLACES)
                && !self.views.is_mixed(part.source)
                && !matches!(way(part), Some(Way::Faces { .. }))
                && is_free(part)
        });
        let by_face = || {
            let (part, face) = self.face_to_count(reading)?;
            let is_open = !matches!(way(&part), Some(Way::Places { .. }));
            (is_open && habits(&part).by_face && habits(&part).may_go_by_face() && is_free(&part))
                .then_some(Disclosure::Count(part, face))
        };
        by_place.map(|part| Disclosure::Place(*part)).or_else(by_face)
    }

    /// Merged faces pay where what has been turned over stays in the state.
    fn consider_merging(&mut self, seen: &Seen) -> Solve<()> {
        let origin = self.wagers.unmerged(self.sources[seen.rest].origin);
        let habits = self.wagers.habits(origin);
        let stays = self.sources[origin].is_deck()
            || habits.place_memory > 2
            || seen.shown.len() > 2
            || habits.pile == Pile::Kept;
        if stays { self.start_merging(origin) } else { Ok(()) }
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// What to reveal next, on the way to an answer, for so many states with one knowledge.
    pub(super) fn choose_disclosure(
        &mut self,
        id: KnowledgeId,
        reading: Reading,
        copies: usize,
    ) -> Solve<Disclosure> {
        let (knowledge, parts) =
            (self.pools.knowledge[id].clone(), self.pools.views.parts(reading.view));
        let turned = self.pools.turning_over(&knowledge, reading, &parts);
        if let Some(Disclosure::Place(part)) = turned
            && let Some(seen) = knowledge.seen.iter().find(|seen| seen.lane == part.lane)
            && self.machine.context.mode != Mode::BestPlay
        {
            self.pools.consider_merging(seen)?;
        }
        if let Some(disclosure) = turned {
            return Ok(disclosure);
        }
        let is_one_die =
            matches!(*self.pools.views[reading.view].shape, Shape::Part(Part { length: 1, .. }));
        let (multisets, facts) = (self.pools.count_multisets(&parts), knowledge.facts.len());
        let is_listed = |part: &Part| {
            self.pools.count_multisets(&[*part]) <= self.pools.habits_of(part).most_listed
        };
        let are_few = multisets <= FEW_MULTISETS
            || multisets <= MOST_MULTISETS && parts.iter().all(is_listed);
        self.pools.learn_from(&knowledge, reading, copies)?;
        let is_worth_listing = are_few
            || multisets <= MOST_MULTISETS
                && facts >= 2
                && (facts >= MOST_FACTS
                    || 4.0 * self.odds_given(id, reading)?.1 as f64
                        > multisets * self.count_other_rows(id, &parts));
        let listing =
            (is_worth_listing && !is_one_die).then(|| self.pools.listing(&parts)).flatten();
        if let ([part], Some(_), false) = (&parts[..], listing, are_few)
            && multisets > MANY_MULTISETS
            && self.pools.wagers.is_open()
            && self.count_other_rows(id, &parts) == 1.0
        {
            let origin = self.pools.sources[part.source].origin;
            return Err(self.pools.learn(origin, |habits| habits.most_listed = multisets));
        }
        Ok(listing.unwrap_or(Disclosure::Fact(reading)))
    }

    /// How many multisets the dice have that the facts are about and that a reading is not.
    fn count_other_rows(&self, id: KnowledgeId, parts: &[Part]) -> f64 {
        let facts = self.pools.knowledge[id].facts.iter();
        let all = facts.flat_map(|fact| self.pools.views.parts(fact.reading.view));
        self.pools.count_multisets(&all.filter(|part| !parts.contains(part)).collect::<Vec<_>>())
    }

    /// Books the work since `began` to the dice that a fact is about.
    pub(super) fn note_work(&mut self, disclosure: Disclosure, began: u64) {
        if let Disclosure::Fact(reading) = disclosure
            && let Some(part) = self.pools.views.parts(reading.view).first()
        {
            let origin = self.pools.sources[part.source].origin;
            let work = self.budget.in_all() - began;
            self.pools.wagers.costs.entry(origin).or_default().facts += work as f64;
        }
    }
}
