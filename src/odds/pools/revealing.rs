//! Serves demands: splits states by what is revealed, in every copy of the list.
//!
//! The usual way is to add the answer to the knowledge as a fact, which reveals nothing else. Facts
//! are never forgotten, though. So a script that works its way through a list gets its dice turned
//! over place by place or face by face, and what it has finished with is forgotten.

use std::rc::Rc;

use super::Pools;
use super::knowledge::{Knowledge, Seen, Way};
use super::readings::{Demand, Need, Reading};
use super::sweep::Fold;
use super::views::{Leaf, Part, Shape, are_apart};
use super::wagers::{Habits, Pile};
use crate::eval::Mode;
use crate::odds::question::budget::threshold;
use crate::odds::question::faults::Solve;
use crate::odds::solver::Solver;
use crate::odds::states::{Exits, Frame, States};
use crate::odds::weights::tally::{Leak, Map};
use crate::odds::weights::weight::Weight;
use crate::value::{Exact, KnowledgeId, Tag, ViewId};

/// Dice with no more multisets than this are listed at their first reading.
const FEW_MULTISETS: f64 = threshold(60) as f64;
/// With no more than this they are listed once the facts have told nearly all of them apart.
const MOST_MULTISETS: f64 = 1_500_000.0;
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
const WORK_PER_LIST: usize = threshold(500);

/// The states that could not go on, by what they need.
pub(crate) type Waiting<W> = Map<Demand, Vec<(Frame, W)>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Disclosure {
    Fact(Reading),
    /// The face at the first place of a part.
    Place(Part),
    /// How many dice of a part show the face of this number.
    Count(Part, usize),
}

/// What may be known after a disclosure.
pub(super) struct Disclosures<W> {
    pub outcomes: Vec<(KnowledgeId, W)>,
    pub leak: Leak<W>,
}

impl<W: Weight> Pools<W> {
    /// The face whose count would go furthest towards an answer, for a reading that is about one
    /// face, or about one place of a sorted list.
    fn face_to_count(&self, Reading { view, fold }: Reading) -> Option<(Part, usize)> {
        if matches!(fold, Fold::Sum | Fold::Any) {
            let only_face = |leaf: &Leaf| {
                let mut faces =
                    (0..leaf.items.len()).filter(|&face| !leaf.items[face].0.is_empty());
                faces.next().filter(|_| faces.next().is_none()).map(|face| (leaf.part, face))
            };
            let leaves = self.plain_leaves(view)?;
            return leaves.iter().map(only_face).collect::<Option<Vec<_>>>()?.pop();
        }
        if fold != Fold::List || self.views[view].most > 1 {
            return None;
        }
        self.next_in_rank(view)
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
        let [first, _, ..] = &knowledge.facts[..] else { return Ok(()) };
        if !self.wagers.is_open() {
            return Ok(());
        }
        let (facts, rows) = (knowledge.facts.len(), self.count_rows(knowledge));
        let readings = || knowledge.facts.iter().map(|fact| fact.reading).chain([reading]);
        let parts: Map<Part, ()> =
            readings().flat_map(|it| self.views.parts(it.view)).map(|part| (part, ())).collect();
        let parts: Vec<Part> = parts.into_keys().collect();
        let goes_by_face = readings().all(|reading| self.face_to_count(reading).is_some());
        let (from_back, multisets) =
            (self.is_near_the_back(first.reading.view), self.count_multisets(&parts));
        let work = parts
            .iter()
            .filter_map(|it| self.wagers.work_on_facts.get(&self.sources[it.source].origin));
        let work = work.max().map_or(0.0, |&work| work as f64);
        let is_list_cheaper = multisets <= MOST_MULTISETS
            && work > multisets * (WORK_PER_LIST * copies) as f64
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
            let are_faces_cheaper = match (reading.fold, habits.face_memory) {
                (Fold::List, _) => rows > MANY_RANKED_ROWS || facts >= MANY_FACTS,
                (_, 0 | 1) => true,
                (_, memory) => rows > MANY_ROWS << (memory - 2).min(2),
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
                    (it.by_face, it.from_back) = (true, from_back);
                    it.keeps_faces_whole |= reading.fold != Fold::List;
                    it.face_memory = it.face_memory.max((reading.fold == Fold::List).into());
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

    /// It is lower for a state that has counted more faces. Those that are furthest behind go first, so that
    /// they can merge with the others as they catch up.
    fn lag_of(&self, demand: &Demand) -> isize {
        let counted = |seen: &Seen| match seen.way {
            Way::Faces { part, .. } => {
                self.sources[part.source].faces.len() - self.sources[seen.rest].faces.len()
            }
            Way::Places { .. } => 0,
        };
        match demand.need {
            Need::Forgetting(_) => 1,
            _ => {
                -(self.knowledge[demand.knowledge].seen.iter().map(counted).sum::<usize>() as isize)
            }
        }
    }

    /// Forgets what the lane that is about to be turned over no longer needs to remember.
    fn before(&mut self, id: KnowledgeId, disclosure: Disclosure, reading: Reading) -> KnowledgeId {
        let (Disclosure::Place(part) | Disclosure::Count(part, _)) = disclosure else { return id };
        let mut knowledge = Knowledge::clone(&self.knowledge[id]);
        let Some(seen) = knowledge.seen.iter_mut().find(|seen| seen.lane == part.lane) else {
            return id;
        };
        let memory = self.memory_of(seen) as usize;
        let is_due = match seen.way {
            // Without a memory, all that is on show is needed by the statement under way.
            Way::Places { .. } => memory > 0,
            // A sorted list forgets as its places are read.
            Way::Faces { .. } => {
                reading.fold != Fold::List && self.habits_of(&part).keeps_faces_whole
            }
        };
        if !is_due {
            return id;
        }
        seen.forget(memory.saturating_sub(1));
        self.knowledge.add(knowledge)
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

    fn memory_of(&self, seen: &Seen) -> u32 {
        let habits = self.wagers.habits(self.sources[seen.rest].origin);
        if matches!(seen.way, Way::Places { .. }) {
            habits.place_memory
        } else {
            habits.face_memory
        }
    }

    /// Forgets what a frame's lists have shown to a statement, unless later ones need that too.
    pub fn end_statement(&mut self, frame: &mut Frame) -> Solve<()> {
        for (tag, id) in self.own_tags(frame) {
            if self.knowledge[id].seen.is_empty() {
                continue;
            }
            let after = match self.knowledge.after_statement.get(&id) {
                Some(&known) => known,
                None => {
                    let mut knowledge = Knowledge::clone(&self.knowledge[id]);
                    let forgetful = knowledge.seen.iter_mut().filter(|it| self.memory_of(it) == 0);
                    forgetful.for_each(|seen| seen.forget(0));
                    let after = self.knowledge.add(knowledge);
                    *self.knowledge.after_statement.entry(id).or_insert(after)
                }
            };
            if after != id {
                self.inform(frame, tag, after)?;
            }
        }
        Ok(())
    }

    /// The ways in which one place or one face can turn out.
    fn turn_over(
        &mut self,
        id: KnowledgeId,
        part: Part,
        face: Option<usize>,
    ) -> Vec<(KnowledgeId, W)> {
        let (source, knowledge) = (self.sources[part.source].clone(), self.knowledge[id].clone());
        let (way, chances) = match face {
            Some(face) => (
                Way::Faces { part, forgotten: 0, is_begun: false },
                source.split(face, part.length),
            ),
            None => {
                let Habits { pile, keeps_gaps, .. } = self.wagers.habits(source.origin);
                let (forgotten, pile) = (<_>::default(), (pile == Pile::Kept).then(Vec::new));
                (Way::Places { forgotten, keeps_gaps, pile }, source.chances(0))
            }
        };
        let at = knowledge.seen.partition_point(|seen| seen.lane < part.lane);
        let mut before = Knowledge::clone(&knowledge);
        if before.seen.get(at).is_none_or(|seen| seen.lane != part.lane) {
            before
                .seen
                .insert(at, Seen { lane: part.lane, rest: part.source, shown: Vec::new(), way });
        } else if !before.seen[at].borders(part.from) {
            self.wagers.skipping.insert(self.wagers.unmerged(source.origin));
        }
        let outcome = |(index, chance): (usize, W)| {
            let mut after = before.clone();
            let (rest, face, number) = match face {
                Some(face) => (self.without_face(part.source, face), face, index as u32),
                None => (self.without_one(part.source, index), index, part.from),
            };
            let seen = &mut after.seen[at];
            seen.rest = rest;
            seen.shown.reserve_exact(1);
            seen.shown.push((Exact(source.faces[face].clone()), number));
            // The dice that are left need no counting to show the last face.
            if let ([last], left @ 1..) = (&self.sources[rest].faces[..], seen.hidden_dice())
                && !self.habits_of(&part).keeps_faces_whole
            {
                seen.shown.push((Exact(last.clone()), left));
                seen.rest = self.without_face(rest, 0);
            }
            (self.knowledge.add(after), chance)
        };
        chances
            .into_iter()
            .enumerate()
            .filter(|(_, chance)| !chance.is_zero())
            .map(outcome)
            .collect()
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// What to reveal next, on the way to an answer.
    fn choose_disclosure(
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
        if multisets > FEW_MULTISETS || is_one_die {
            self.pools.learn_from(&knowledge, reading, copies)?;
        }
        let is_worth_listing = are_few
            || multisets <= MOST_MULTISETS
                && facts >= 2
                && (facts >= MOST_FACTS
                    || 4.0 * self.odds_given(id, reading)?.1 as f64
                        > multisets * self.count_other_rows(id, &parts));
        let listing =
            (is_worth_listing && !is_one_die).then(|| self.pools.listing(&parts)).flatten();
        Ok(listing.unwrap_or(Disclosure::Fact(reading)))
    }

    /// How many multisets the dice have that the facts are about and that a reading is not.
    fn count_other_rows(&self, id: KnowledgeId, parts: &[Part]) -> f64 {
        let facts = self.pools.knowledge[id].facts.iter();
        let all = facts.flat_map(|fact| self.pools.views.parts(fact.reading.view));
        self.pools.count_multisets(&all.filter(|part| !parts.contains(part)).collect::<Vec<_>>())
    }

    fn disclose(&mut self, id: KnowledgeId, disclosure: Disclosure) -> Solve<Rc<Disclosures<W>>> {
        if let Some(known) = self.pools.knowledge.disclosures.get(&(id, disclosure)) {
            return Ok(known.clone());
        }
        let (outcomes, leak) = match disclosure {
            Disclosure::Place(part) => (self.pools.turn_over(id, part, None), Leak::default()),
            Disclosure::Count(part, face) => {
                (self.pools.turn_over(id, part, Some(face)), Leak::default())
            }
            Disclosure::Fact(reading) => {
                let (odds, _) = self.odds_given(id, reading)?;
                let outcome = |(answer, weight): &(_, W)| {
                    (
                        self.pools.knowledge.with_fact(id, reading, Clone::clone(answer)),
                        weight.clone(),
                    )
                };
                (odds.outcomes.iter().map(outcome).collect(), odds.leak.clone())
            }
        };
        self.pools.knowledge.cells += 8 + outcomes.len();
        self.spend_on_views(50 + 80 * outcomes.len())?;
        let disclosures = Rc::new(Disclosures { outcomes, leak });
        Ok(self.pools.knowledge.disclosures.entry((id, disclosure)).or_insert(disclosures).clone())
    }

    /// Some of the states that have been waiting, each split by something that it needs. They forget
    /// nothing unless `may_forget`, which is of use only where states can still merge.
    pub(crate) fn reveal(
        &mut self,
        waiting: &mut Waiting<W>,
        may_forget: bool,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let mut groups = Map::<(Tag, KnowledgeId, Disclosure), Vec<(Frame, W)>>::default();
        let mut ready = States::default();
        self.budget.spend(4 * waiting.len())?;
        let first = waiting.keys().map(|demand| self.pools.lag_of(demand)).max();
        let (now, later): (Waiting<W>, _) = std::mem::take(waiting)
            .into_iter()
            .partition(|(demand, _)| Some(self.pools.lag_of(demand)) == first);
        *waiting = later;
        for (Demand { tag, knowledge, need }, mut rows) in now {
            self.budget
                .spend(40 + 30 * (rows.len() + self.pools.knowledge[knowledge].facts.len()))?;
            let reading = match need {
                Need::Answer(reading) => reading,
                Need::Forgetting(after) => {
                    for (mut frame, weight) in rows {
                        self.pools.inform(&mut frame, tag, after)?;
                        ready.push(frame, weight)?;
                    }
                    continue;
                }
                Need::Joining { other, its_knowledge, .. } if self.pools.owns(other) => {
                    for (mut frame, weight) in rows {
                        self.pools
                            .join_tags(&mut frame, [(other, its_knowledge), (tag, knowledge)])?;
                        ready.push(frame, weight)?;
                    }
                    continue;
                }
                Need::Joining { view, .. } => self.first_to_list(knowledge, view)?,
            };
            let began = self.budget.in_all();
            let disclosure = self.choose_disclosure(knowledge, reading, rows.len())?;
            self.note_work(disclosure, began);
            let before = if may_forget {
                self.pools.before(knowledge, disclosure, reading)
            } else {
                knowledge
            };
            if before != knowledge {
                rows.iter_mut().try_for_each(|(frame, _)| self.pools.inform(frame, tag, before))?;
            }
            groups.entry((tag, before, disclosure)).or_default().append(&mut rows);
        }
        ready.merge()?;
        for ((tag, knowledge, disclosure), rows) in groups {
            let began = self.budget.in_all();
            let (mut states, disclosures) =
                (States::of(rows), self.disclose(knowledge, disclosure)?);
            states.merge()?;
            let work =
                states.len() * disclosures.outcomes.len() * (30 + 2 * states.rows[0].0.len());
            self.budget.expect(2.0 * work as f64)?;
            for (frame, weight) in states.rows {
                exits.returned.leak.absorb(&disclosures.leak, &weight);
                for (after, chance) in &disclosures.outcomes {
                    let mut frame = frame.clone();
                    self.pools.inform(&mut frame, tag, *after)?;
                    ready.push(frame, weight.times(chance))?;
                }
                let each = 30 + 2 * frame.len() + weight.cost();
                self.spend_on_views(disclosures.outcomes.len() * each)?;
            }
            self.note_work(disclosure, began);
        }
        Ok(ready)
    }

    /// Books the work since `began` to the dice that a fact is about.
    fn note_work(&mut self, disclosure: Disclosure, began: u64) {
        if let Disclosure::Fact(reading) = disclosure
            && let Some(part) = self.pools.views.parts(reading.view).first()
        {
            let origin = self.pools.sources[part.source].origin;
            *self.pools.wagers.work_on_facts.entry(origin).or_default() +=
                self.budget.in_all() - began;
        }
    }

    fn first_to_list(&mut self, knowledge: KnowledgeId, view: ViewId) -> Solve<Reading> {
        let view = self.pools.resolve(knowledge, view);
        self.pools.next_to_list(view)
    }
}
