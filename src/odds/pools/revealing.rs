//! Serves demands: splits states by what is revealed, in every copy of the list.
//!
//! The usual way is to add the answer to the knowledge as a fact, which reveals nothing else. Facts
//! are never forgotten, though. So a script that works its way through a list gets its dice turned
//! over place by place or face by face, and what it has finished with is forgotten.

use std::rc::Rc;

use super::Pools;
use super::knowledge::{Knowledge, Seen, Way};
use super::readings::{Demand, Need, Reading};
use super::source::SourceId;
use super::sweep::Fold;
use super::views::window::Window;
use super::views::{Leaf, Part, Shape, are_apart};
use super::wagers::Pile;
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
        let are_plain =
            |leaves: &Vec<Leaf>| leaves.iter().all(|it| !self.views.is_mixed(it.part.source));
        let own = &self.views[view];
        if matches!(fold, Fold::Sum | Fold::Any) {
            let only_face = |leaf: &Leaf| {
                let mut faces =
                    (0..leaf.items.len()).filter(|&face| !leaf.items[face].0.is_empty());
                faces.next().filter(|_| faces.next().is_none()).map(|face| (leaf.part, face))
            };
            let leaves = self.views.leaves(view).filter(are_plain)?;
            return leaves.iter().map(only_face).collect::<Option<Vec<_>>>()?.pop();
        }
        if fold != Fold::List || own.most > 1 {
            return None;
        }
        let mut sorted = own;
        loop {
            let mut children = sorted.shape.children().iter();
            let inner = *children.find(|&&child| self.views[child].known().is_none())?;
            match (&*sorted.shape, self.views.leaves(inner)) {
                (Shape::Sorted { cuts, .. }, Some(leaves)) if are_plain(&leaves) => {
                    let skipped = |front| Window::new(cuts, self.views[inner].most, front).skip;
                    let from_front = skipped(true) <= skipped(false);
                    let faces = leaves.iter().flat_map(|leaf| {
                        let items = leaf.items.iter().enumerate();
                        items.flat_map(move |(face, items)| {
                            items.0.iter().map(move |it| (leaf.part, face, it))
                        })
                    });
                    let rank = |(.., item): &(Part, usize, &_)| sorted.index_of(item);
                    let next =
                        if from_front { faces.min_by_key(rank) } else { faces.max_by_key(rank) };
                    return next.map(|(part, face, _)| (part, face));
                }
                (Shape::Sorted { .. } | Shape::Map(..) | Shape::Zip(_), _) => {
                    sorted = &self.views[inner]
                }
                _ => return None,
            }
        }
    }

    /// The reading that lists the first of some parts, if they may all lose their order.
    fn listing(&mut self, parts: &[Part]) -> Option<Disclosure> {
        let may_list = |part: &Part| {
            !self.views.is_mixed(part.source)
                && !self.wagers.habits(self.sources[part.source].origin).needs_order
        };
        let part = *parts.first().filter(|_| parts.iter().all(may_list))?;
        let view = self.views.part(part);
        Some(Disclosure::Fact(Reading {
            view: self.views.in_standard_order(view),
            fold: Fold::List,
        }))
    }

    /// Changes the habits for some dice if the facts show a script that works its way through them.
    /// `rows` is the number of ways in which the facts can fall.
    fn learn_from(&mut self, knowledge: &Knowledge, reading: Reading, rows: usize) -> Solve<()> {
        if knowledge.facts.len() < 2 || !self.wagers.is_open() {
            return Ok(());
        }
        let readings = || knowledge.facts.iter().map(|fact| fact.reading).chain([reading]);
        let parts: Map<Part, ()> =
            readings().flat_map(|it| self.views.parts(it.view)).map(|part| (part, ())).collect();
        let goes_by_face = readings().all(|reading| self.face_to_count(reading).is_some());
        let mut restart = None;
        for part in parts.keys() {
            let origin = self.sources[part.source].origin;
            let habits = self.wagers.habits(origin);
            let stretches: Vec<Part> =
                parts.keys().filter(|it| it.lane == part.lane).copied().collect();
            let are_small = stretches.iter().filter(|it| it.length <= FEW_PLACES).count() >= 4;
            let overlap = stretches.len() >= 4 && !are_apart(&stretches);
            let are_dear = rows > MANY_ROWS
                || knowledge.facts.len() >= MANY_FACTS
                    && stretches.iter().all(|it| self.has_few_orders(it));
            if are_small && !habits.by_place {
                restart = Some(self.learn(origin, |habits| habits.by_place = true));
            } else if (are_small || overlap) && are_dear && !habits.by_place_at_length {
                restart = Some(self.learn(origin, |habits| habits.by_place_at_length = true));
            } else if goes_by_face && !habits.by_face && habits.may_go_by_face() {
                restart = Some(self.learn(origin, |habits| habits.by_face = true));
            }
        }
        restart.map_or(Ok(()), Err)
    }

    fn has_few_orders(&self, part: &Part) -> bool {
        (self.sources[part.source].faces.len() as f64).powf(part.length.into()) <= FEW_ORDERS
    }

    /// The first place of a short row that would be turned over, were it not for earlier facts.
    fn place_as_a_fact(&mut self, knowledge: &Knowledge, parts: &[Part]) -> Option<Disclosure> {
        let part = *parts.iter().find(|part| {
            self.wagers.habits(self.sources[part.source].origin).by_place_at_length
                && !self.views.is_mixed(part.source)
                && self.has_few_orders(part)
                && knowledge.seen.iter().all(|seen| seen.lane != part.lane)
        })?;
        let view = self.views.part(Part { length: 1, ..part });
        Some(Disclosure::Fact(Reading { view, fold: Fold::List }))
    }

    /// Turns a die or a face over, if that serves a reading and the lane's habits allow it.
    fn turning_over(
        &self,
        knowledge: &Knowledge,
        reading: Reading,
        parts: &[Part],
    ) -> Option<Disclosure> {
        let habits = |part: &Part| self.wagers.habits(self.sources[part.source].origin);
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
        });
        let by_face = || {
            let (part, face) = self.face_to_count(reading)?;
            let is_open = !matches!(way(&part), Some(Way::Places { .. }));
            (is_open && habits(&part).by_face && habits(&part).may_go_by_face())
                .then_some(Disclosure::Count(part, face))
        };
        by_place
            .map(|part| Disclosure::Place(*part))
            .or_else(by_face)
            .filter(|_| knowledge.facts.is_empty())
    }

    /// Forgets what the lane that is about to be turned over no longer needs to remember.
    fn before(&mut self, id: KnowledgeId, disclosure: Disclosure, reading: Reading) -> KnowledgeId {
        let (Disclosure::Place(part) | Disclosure::Count(part, _)) = disclosure else { return id };
        let mut knowledge = Knowledge::clone(&self.knowledge[id]);
        let Some(seen) = knowledge.seen.iter_mut().find(|seen| seen.lane == part.lane) else {
            return id;
        };
        let kept = self.memory_of(seen).saturating_sub(1) as usize;
        // Among the places of a sorted list, a face that no die shows does not count.
        let counts = |(_, count): &&(Exact, u32)| {
            *count > 0 || reading.fold != Fold::List || matches!(seen.way, Way::Places { .. })
        };
        let from_last = seen.shown.iter().rev().zip(1..).filter(|(shown, _)| counts(shown));
        seen.forget(from_last.take(kept).last().map_or(0, |(_, kept)| kept));
        self.knowledge.add(knowledge)
    }

    /// Merged faces pay where what has been turned over stays in the state.
    fn consider_merging(&mut self, source: SourceId) -> Solve<()> {
        let origin = self.wagers.unmerged(self.sources[source].origin);
        let habits = self.wagers.habits(origin);
        let stays =
            self.sources[origin].is_deck() || habits.place_memory > 2 || habits.pile == Pile::Kept;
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
            if self.knowledge[id].seen.is_empty() || !self.knowledge[id].facts.is_empty() {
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
            Some(face) => (Way::Faces { part, forgotten: 0 }, source.split(face, part.length)),
            None => {
                let pile = (self.wagers.habits(source.origin).pile == Pile::Kept).then(Vec::new);
                (Way::Places { forgotten: 0..0, pile }, source.chances(0))
            }
        };
        let at = knowledge.seen.partition_point(|seen| seen.lane < part.lane);
        let mut before = Knowledge::clone(&knowledge);
        if before.seen.get(at).is_none_or(|seen| seen.lane != part.lane) {
            before
                .seen
                .insert(at, Seen { lane: part.lane, rest: part.source, shown: Vec::new(), way });
        }
        let outcome = |(index, chance): (usize, W)| {
            let mut after = before.clone();
            let (rest, face, number) = match face {
                Some(face) => (self.without_face(part.source, face), face, index as u32),
                None => (self.without_one(part.source, index), index, part.from),
            };
            after.seen[at].rest = rest;
            after.seen[at].shown.push((Exact(source.faces[face].clone()), number));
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
    fn choose_disclosure(&mut self, id: KnowledgeId, reading: Reading) -> Solve<Disclosure> {
        let (knowledge, parts) =
            (self.pools.knowledge[id].clone(), self.pools.views.parts(reading.view));
        let turned = self.pools.turning_over(&knowledge, reading, &parts);
        if let Some(Disclosure::Place(part)) = turned
            && knowledge.seen.iter().any(|seen| seen.lane == part.lane)
            && self.machine.context.mode != Mode::BestPlay
        {
            self.pools.consider_merging(part.source)?;
        }
        if let Some(disclosure) = turned.or_else(|| self.pools.place_as_a_fact(&knowledge, &parts))
        {
            return Ok(disclosure);
        }
        let is_one_die =
            matches!(*self.pools.views[reading.view].shape, Shape::Part(Part { length: 1, .. }));
        let (multisets, facts) = (self.pools.count_multisets(&parts), knowledge.facts.len());
        if multisets > FEW_MULTISETS || is_one_die {
            self.pools.learn_from(&knowledge, reading, self.pools.count_rows(&knowledge))?;
        }
        let is_worth_listing = multisets <= FEW_MULTISETS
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
        self.budget.spend(50 + 40 * outcomes.len())?;
        self.pools.check_room()?;
        let disclosures = Rc::new(Disclosures { outcomes, leak });
        Ok(self.pools.knowledge.disclosures.entry((id, disclosure)).or_insert(disclosures).clone())
    }

    /// The states that have been waiting, each split by something that it needs. They forget
    /// nothing unless `may_forget`, which is of use only where states can still merge.
    pub(crate) fn reveal(
        &mut self,
        waiting: Waiting<W>,
        may_forget: bool,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let mut groups = Map::<(Tag, KnowledgeId, Disclosure), Vec<(Frame, W)>>::default();
        let mut ready = States::default();
        for (Demand { tag, knowledge, need }, mut rows) in waiting {
            self.budget.spend(40 + 20 * rows.len())?;
            let reading = match need {
                Need::Answer(reading) => reading,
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
            let disclosure = self.choose_disclosure(knowledge, reading)?;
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
        for ((tag, knowledge, disclosure), rows) in groups {
            let (mut states, disclosures) =
                (States::of(rows), self.disclose(knowledge, disclosure)?);
            states.merge()?;
            let work =
                states.len() * disclosures.outcomes.len() * (30 + 2 * states.rows[0].0.len());
            self.budget.expect(2.0 * work as f64)?;
            for (frame, weight) in states.rows {
                self.budget
                    .spend(disclosures.outcomes.len() * (30 + 2 * frame.len() + weight.cost()))?;
                exits.returned.leak.absorb(&disclosures.leak, &weight);
                for (after, chance) in &disclosures.outcomes {
                    let mut frame = frame.clone();
                    self.pools.inform(&mut frame, tag, *after)?;
                    ready.push(frame, weight.times(chance))?;
                }
                self.pools.check_room()?;
            }
        }
        Ok(ready)
    }

    fn first_to_list(&mut self, knowledge: KnowledgeId, view: ViewId) -> Solve<Reading> {
        let view = self.pools.resolve(knowledge, view);
        self.pools.next_to_list(view)
    }
}
