//! What has been revealed of the dice that some lazy lists share.

use std::ops::{Index, Range};
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Pools;
use super::operations::standard_order;
use super::readings::{Prepared, Reading};
use super::revealing::{Disclosure, Disclosures};
use super::source::SourceId;
use super::sweep::Fold;
use super::views::{Lane, Part, Shape, Values, Views};
use super::wagers::Wager;
use crate::odds::question::faults::Solve;
use crate::odds::states::lazy;
use crate::odds::weights::weight::Weight;
use crate::value::{Exact, KnowledgeId, Lazy, LazyList, Value, ViewId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Knowledge {
    /// How many lanes there are.
    pub lanes: u32,
    /// The lanes that have been partly turned over. No more is turned of one that a fact is about.
    pub seen: Vec<Seen>,
    /// The answers to earlier readings, in order. Each reading is of a view as it was resolved then.
    pub facts: Vec<Fact>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Fact {
    pub reading: Reading,
    pub answer: Exact,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Seen {
    pub lane: Lane,
    /// The source of the dice or cards that are still hidden.
    pub rest: SourceId,
    /// Faces that have been seen and not forgotten, oldest first: each with its place, or its count.
    pub shown: Vec<(Exact, u32)>,
    pub way: Way,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Way {
    /// Place by place. These stretches, in order, may have been seen and forgotten. They are one,
    /// unless it `keeps_gaps`. If a pile is kept, it has their faces, in a standard order.
    Places { forgotten: SmallVec<[Range<u32>; 2]>, keeps_gaps: bool, pile: Option<Vec<Exact>> },
    /// Face by face, counting through one part. So many of its dice have been forgotten. If it
    /// `is_begun`, some of those may show the oldest face that has not.
    Faces { part: Part, forgotten: u32, is_begun: bool },
}

impl Seen {
    /// How many dice are still to be counted, in a lane that goes face by face.
    pub fn hidden_dice(&self) -> u32 {
        let Way::Faces { part, forgotten, .. } = self.way else { return 0 };
        part.length - forgotten - self.shown.iter().map(|(_, count)| count).sum::<u32>()
    }

    /// Whether a place is next to one that has been turned over.
    pub fn borders(&self, place: u32) -> bool {
        let Way::Places { forgotten, .. } = &self.way else { return true };
        self.shown.iter().any(|(_, at)| at.abs_diff(place) == 1)
            || forgotten.iter().any(|it| it.end == place || it.start == place + 1)
    }

    /// Forgets all but the last `kept` of what was shown.
    pub fn forget(&mut self, kept: usize) {
        for (face, number) in self.shown.drain(..self.shown.len().saturating_sub(kept)) {
            match &mut self.way {
                Way::Places { forgotten, keeps_gaps, pile } => {
                    let at = forgotten.partition_point(|stretch| stretch.start <= number);
                    forgotten.insert(at, number..number + 1);
                    forgotten.dedup_by(|next, before| {
                        let joins = !*keeps_gaps || before.end >= next.start;
                        if joins {
                            before.end = before.end.max(next.end);
                        }
                        joins
                    });
                    if let Some(pile) = pile {
                        pile.insert(
                            pile.partition_point(|it| standard_order(&it.0, &face.0).is_lt()),
                            face,
                        );
                    }
                }
                Way::Faces { forgotten, is_begun, .. } => {
                    (*forgotten, *is_begun) = (*forgotten + number, false)
                }
            }
        }
    }

    /// A part of this lane, as what has been shown, what has been forgotten and what is hidden.
    fn applied(&self, views: &mut Views, id: ViewId, part: Part) -> ViewId {
        let (all, rest) = (views[id].clone(), Part { source: self.rest, ..part });
        match &self.way {
            Way::Places { forgotten, pile, .. } => {
                with_places(views, part, &self.shown, |views, places| {
                    let hidden = |views: &mut Views, from, end: u32| {
                        (from < end).then(|| views.part(Part { from, length: end - from, ..rest }))
                    };
                    let (mut pieces, mut from) = (Vec::new(), places.start);
                    for stretch in forgotten {
                        let (start, end) = (stretch.start.max(from), stretch.end.min(places.end));
                        if start >= end {
                            continue;
                        }
                        let is_whole = forgotten.len() == 1 && (start..end) == *stretch;
                        let wager = Wager::Places(part.source);
                        pieces.extend(hidden(views, from, start));
                        pieces.push(match pile {
                            Some(pile) if is_whole && pile.len() == stretch.len() => {
                                let faces = views.known(pile.iter().map(|face| face.0.clone()));
                                views.jumbled(faces, wager)
                            }
                            _ if is_whole && part.length > 1 => {
                                views.forgotten(end - start, &all.items, Wager::Pile(part.source))
                            }
                            _ => views.forgotten(end - start, &all.items, wager),
                        });
                        from = end;
                    }
                    pieces.extend(hidden(views, from, places.end));
                    views.join(pieces)
                })
            }
            Way::Faces { part: counted, .. } if *counted != part => {
                views.forgotten(part.length, &all.items, Wager::Order(part.source))
            }
            Way::Faces { forgotten, is_begun, .. } => {
                let mut gone = Values::clone(&all.items);
                let hidden = views.faces[self.rest.0].values.iter().cloned();
                let whole = self.shown.iter().skip(usize::from(*is_begun));
                let others: Values = hidden.chain(whole.map(|it| it.0.clone())).collect();
                gone.retain(|face| !others.contains(face));
                let copies = |(face, count): &(Exact, u32)| vec![face.0.clone(); *count as usize];
                let known: Vec<Value> = self.shown.iter().flat_map(copies).collect();
                let length = self.hidden_dice();
                let pieces = [
                    views.forgotten(*forgotten, &gone, Wager::Faces(part.source)),
                    views.known(known),
                    views.part(Part { length, ..rest }),
                ];
                let joined = views.join(pieces);
                views.jumbled(joined, Wager::Order(part.source))
            }
        }
    }
}

/// A part with known faces at some places. `hidden` gives the view of each stretch between them.
fn with_places(
    views: &mut Views,
    part: Part,
    shown: &[(Exact, u32)],
    hidden: impl Fn(&mut Views, Range<u32>) -> ViewId,
) -> ViewId {
    let mut shown: Vec<_> = shown.iter().filter(|(_, at)| part.places().contains(at)).collect();
    shown.sort_by_key(|(_, place)| *place);
    let (mut pieces, mut from) = (Vec::new(), part.from);
    for (face, place) in shown {
        pieces.extend((from < *place).then(|| hidden(views, from..*place)));
        pieces.push(views.known([face.0.clone()]));
        from = place + 1;
    }
    pieces.extend((from < part.places().end).then(|| hidden(views, from..part.places().end)));
    views.join(pieces)
}

pub(super) struct Knowledges<W> {
    all: IndexSet<Rc<Knowledge>, FxBuildHasher>,
    /// About how many cells of memory they take.
    pub cells: usize,
    resolved: FxHashMap<(KnowledgeId, ViewId), ViewId>,
    /// Each view with its lanes moved up by so many.
    moved: FxHashMap<(ViewId, u32), ViewId>,
    pub prepared: FxHashMap<(KnowledgeId, Reading), Prepared>,
    pub disclosures: FxHashMap<(KnowledgeId, Disclosure), Rc<Disclosures<W>>>,
    /// What is left of each when a statement ends.
    pub after_statement: FxHashMap<KnowledgeId, KnowledgeId>,
    /// What is left of each when a place of a sorted list is read.
    pub at_place: FxHashMap<(KnowledgeId, ViewId), KnowledgeId>,
}

impl<W> Default for Knowledges<W> {
    fn default() -> Self {
        let (all, cells, resolved, moved, prepared, disclosures, after_statement, at_place) =
            Default::default();
        Knowledges { all, cells, resolved, moved, prepared, disclosures, after_statement, at_place }
    }
}

impl<W> Index<KnowledgeId> for Knowledges<W> {
    type Output = Rc<Knowledge>;

    #[inline]
    fn index(&self, id: KnowledgeId) -> &Rc<Knowledge> {
        &self.all[id.0 as usize]
    }
}

impl<W> Knowledges<W> {
    pub fn add(&mut self, knowledge: Knowledge) -> KnowledgeId {
        let lane = |seen: &Seen| match &seen.way {
            Way::Places { pile: Some(pile), .. } => 9 + 2 * seen.shown.len() + pile.len(),
            _ => 8 + 2 * seen.shown.len(),
        };
        let cells = 10 + knowledge.seen.iter().map(lane).sum::<usize>() + 3 * knowledge.facts.len();
        let (index, is_new) = self.all.insert_full(Rc::new(knowledge));
        self.cells += if is_new { cells } else { 0 };
        KnowledgeId(index as u32)
    }

    /// Nothing is known of so many lanes.
    pub fn blank(&mut self, lanes: u32) -> KnowledgeId {
        self.add(Knowledge { lanes, seen: Vec::new(), facts: Vec::new() })
    }

    pub fn is_blank(&self, id: KnowledgeId) -> bool {
        self[id].seen.is_empty() && self[id].facts.is_empty()
    }

    pub fn with_fact(&mut self, id: KnowledgeId, reading: Reading, answer: Value) -> KnowledgeId {
        let Knowledge { lanes, seen, facts } = &*self[id];
        let facts =
            facts.iter().cloned().chain([Fact { reading, answer: Exact(answer) }]).collect();
        self.add(Knowledge { lanes: *lanes, seen: seen.clone(), facts })
    }

    /// Whether a view is sure to be its own resolved form.
    pub fn changes_no_view(&self, id: KnowledgeId) -> bool {
        self[id].seen.is_empty() && self[id].facts.iter().all(|it| it.reading.fold != Fold::List)
    }

    /// These depend on the wagers that are being made.
    pub fn forget_what_was_worked_out(&mut self) {
        self.resolved.clear();
        self.prepared.clear();
        self.disclosures.clear();
        self.after_statement.clear();
        self.at_place.clear();
    }
}

impl<W: Weight> Pools<W> {
    /// A view with everything that has been revealed put in its place.
    pub(super) fn resolve(&mut self, id: KnowledgeId, view: ViewId) -> ViewId {
        if self.knowledge.changes_no_view(id) {
            return view;
        }
        if let Some(&known) = self.knowledge.resolved.get(&(id, view)) {
            return known;
        }
        let knowledge = self.knowledge[id].clone();
        self.knowledge.cells += 2;
        self.views.work += 40 * (knowledge.seen.len() + knowledge.facts.len());
        let mut resolved = self.views.rebuilt(view, &mut |views, own| {
            let Shape::Part(part) = *views[own].shape else { return None };
            let seen = knowledge.seen.iter().find(|seen| seen.lane == part.lane)?;
            Some(seen.applied(views, own, part))
        });
        for fact in knowledge.facts.iter().filter(|fact| fact.reading.fold == Fold::List) {
            resolved = self.with_list(resolved, fact);
        }
        *self.knowledge.resolved.entry((id, view)).or_insert(resolved)
    }

    /// Puts in a list that has been read whole.
    fn with_list(&mut self, view: ViewId, Fact { reading, answer }: &Fact) -> ViewId {
        let items = || answer.0.as_items().into_iter().flat_map(|items| items.iter());
        let (mut place, mut unsorted) = (None, None);
        match &*self.views[reading.view].shape {
            Shape::Part(part) => {
                place = items().next().map(|face| (part.lane, Exact(face), part.from))
            }
            Shape::Sorted { inner, cuts, .. }
                if let (Shape::Part(part), []) = (&*self.views[*inner].shape, &cuts[..]) =>
            {
                let origin = self.sources[part.source].origin;
                let may_jumble = !self.wagers.habits(origin).needs_order;
                unsorted = may_jumble.then_some((*inner, Wager::Order(origin)));
            }
            _ => {}
        }
        self.views.rebuilt(view, &mut |views, own| match (&*views[own].shape, &place, unsorted) {
            _ if own == reading.view => Some(views.known(items())),
            (_, _, Some((inner, wager))) if own == inner => {
                let known = views.known(items());
                Some(views.jumbled(known, wager))
            }
            (&Shape::Part(part), Some((lane, face, at)), _) if part.lane == *lane => {
                Some(with_places(views, part, &[(face.clone(), *at)], |views, places| {
                    views.part(Part {
                        from: places.start,
                        length: places.end - places.start,
                        ..part
                    })
                }))
            }
            _ => None,
        })
    }

    /// The value of a list: an ordinary one, if all of it has been revealed.
    pub(super) fn value_of(&mut self, list: LazyList) -> Solve<Value> {
        let knowledge = &self.knowledge[list.knowledge];
        if let [.., Fact { reading: Reading { view, fold: Fold::List }, answer }] =
            &knowledge.facts[..]
            && (*view, list.is_joined) == (list.view, false)
        {
            return Ok(answer.0.clone());
        }
        // Resolving a long row of dice is not worth it when only a few places have been seen.
        let places =
            |seen: &Seen| matches!(seen.way, Way::Places { .. }).then_some(seen.shown.len());
        let seen: Option<usize> = knowledge.seen.iter().map(places).sum();
        if let Shape::Part(part) = *self.views[list.view].shape
            && knowledge.facts.is_empty()
            && seen.is_some_and(|seen| seen < part.length as usize)
            && !self.wagers.resolves_every_row
        {
            return Ok(lazy(Lazy::List(list)));
        }
        // Nor is resolving a pool whose faces are still being counted.
        if let Shape::Sorted { inner, cuts, .. } = &*self.views[list.view].shape
            && let (Shape::Part(part), [], []) =
                (&*self.views[*inner].shape, &cuts[..], &knowledge.facts[..])
            && knowledge.seen.iter().any(|seen| {
                seen.lane == part.lane
                    && seen.hidden_dice() > 0
                    && self.sources[seen.rest].faces.len() > 1
            })
        {
            return Ok(lazy(Lazy::List(list)));
        }
        let view = self.resolve(list.knowledge, list.view);
        match self.views[view].known() {
            Some(items) => finished(items, list.is_joined),
            None => Ok(lazy(Lazy::List(list))),
        }
    }

    /// The knowledge of two sets of lanes as one, and how far the second's lanes have moved up.
    pub(super) fn join_knowledge(&mut self, ids: [KnowledgeId; 2]) -> (KnowledgeId, u32) {
        let (mut both, second) =
            (Knowledge::clone(&self.knowledge[ids[0]]), self.knowledge[ids[1]].clone());
        let by = both.lanes;
        both.lanes += second.lanes;
        for mut seen in second.seen.iter().cloned() {
            seen.lane.0 += by;
            if let Way::Faces { part, .. } = &mut seen.way {
                part.lane.0 += by;
            }
            both.seen.push(seen);
        }
        for mut fact in second.facts.iter().cloned() {
            fact.reading.view = self.moved_up(fact.reading.view, by);
            both.facts.push(fact);
        }
        (self.knowledge.add(both), by)
    }

    pub(super) fn moved_up(&mut self, view: ViewId, by: u32) -> ViewId {
        *self.knowledge.moved.entry((view, by)).or_insert_with(|| {
            self.views.rebuilt(view, &mut |views, own| {
                let Shape::Part(part) = *views[own].shape else { return None };
                Some(views.part(Part { lane: Lane(part.lane.0 + by), ..part }))
            })
        })
    }
}

/// A list of these items, or the text that joins them.
pub(super) fn finished(items: &[Value], is_joined: bool) -> Solve<Value> {
    if !is_joined {
        return Ok(Value::list(items.to_vec())?);
    }
    let texts =
        items.iter().filter_map(|it| if let Value::Text(text) = it { Some(&**text) } else { None });
    Ok(Value::text(texts.collect::<String>())?)
}
