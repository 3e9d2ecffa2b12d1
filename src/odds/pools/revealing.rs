//! Serves demands: splits states by what is revealed, in every copy of the list.
//!
//! The usual way is to add the answer to the knowledge as a fact, which reveals nothing else. Facts
//! are never forgotten, though. So a script that works its way through a list gets its dice turned
//! over place by place or face by face, and what it has finished with is forgotten.

use std::rc::Rc;

use super::Pools;
use super::knowledge::{Knowledge, Seen, Way};
use super::readings::{Demand, Need, Reading};
use super::views::Part;
use super::wagers::{Habits, Pile};
use crate::odds::question::faults::Solve;
use crate::odds::solver::Solver;
use crate::odds::states::{Exits, Frame, States};
use crate::odds::weights::tally::{Leak, Map};
use crate::odds::weights::weight::Weight;
use crate::value::{Exact, KnowledgeId, Tag, ViewId};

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
    /// How far behind a state is in counting faces. Those that lag most are served first, so that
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
        let (memory, is_ranked) = (self.memory_of(seen) as usize, self.is_of_one_place(reading));
        let is_due = match seen.way {
            // Without a memory, all that is on show is needed by the statement under way.
            Way::Places { .. } => memory > 0,
            // A sorted list forgets as its places are read.
            Way::Faces { .. } => !is_ranked && self.habits_of(&part).keeps_faces_whole,
        };
        if !is_due {
            return id;
        }
        seen.forget(memory.saturating_sub(1));
        self.knowledge.add(knowledge)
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
            self.note_work(disclosure, began);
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
                let each =
                    if self.pools.are_nested { 80 } else { 30 } + 2 * frame.len() + weight.cost();
                self.spend_on_views(disclosures.outcomes.len() * each)?;
            }
        }
        Ok(ready)
    }

    fn first_to_list(&mut self, knowledge: KnowledgeId, view: ViewId) -> Solve<Reading> {
        let view = self.pools.resolve(knowledge, view);
        self.pools.next_to_list(view)
    }
}
