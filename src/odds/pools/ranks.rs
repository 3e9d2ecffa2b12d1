//! Goes through a sorted list place by place. Its faces are counted in turn, and the dice that the
//! script has gone past are forgotten.

use super::Pools;
use super::knowledge::{Knowledge, Seen, Way};
use super::readings::{Demand, Need};
use super::views::window::Window;
use super::views::{Leaf, Part, Shape, View};
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::weights::weight::Weight;
use crate::sorting::OrderBy;
use crate::value::{Exact, Holding, KnowledgeId, LazyList, Value, ViewId};

/// A script that goes through a list may step back by this many places.
const MOST_BACK: u32 = 3;

/// A place in a sorted list of plain dice.
struct Rank<'a> {
    sorted: &'a View,
    leaves: Vec<Leaf>,
    /// How many dice come before it, from the front and from the back.
    skipped: [u32; 2],
    from_back: bool,
}

impl Rank<'_> {
    /// Lower for an item that comes sooner.
    fn turn_of(&self, item: &Value) -> Option<usize> {
        let index = self.sorted.index_of(item)?;
        Some(if self.from_back { self.sorted.items.len() - index } else { index })
    }
}

/// It rises whenever something is forgotten of the lanes that go face by face.
fn progress(knowledge: &Knowledge) -> i64 {
    let of_lane = |seen: &Seen| match seen.way {
        Way::Faces { forgotten, is_begun, .. } => {
            2 * (i64::from(forgotten) - seen.shown.len() as i64) + i64::from(is_begun)
        }
        Way::Places { .. } => 0,
    };
    knowledge.seen.iter().map(of_lane).sum()
}

impl<W: Weight> Pools<W> {
    /// The leaves of a view, if it has nothing else that is hidden and none of them is mixed.
    fn plain_leaves(&self, view: ViewId) -> Option<Vec<Leaf>> {
        let is_plain = |leaf: &Leaf| !self.views.is_mixed(leaf.part.source);
        self.views.leaves(view).filter(|leaves| leaves.iter().all(is_plain))
    }

    /// The places of sorted lists that a view of one item is made from.
    fn ranks_in(&self, id: ViewId) -> Vec<Rank<'_>> {
        let sorted = &*self.views[id];
        match &*sorted.shape {
            Shape::Sorted { inner, cuts, .. } if let Some(leaves) = self.plain_leaves(*inner) => {
                let length = self.views[*inner].most;
                let dice: u32 = leaves.iter().map(|leaf| leaf.part.length).sum();
                let skipped = [true, false].map(|front| Window::new(cuts, length, front).skip);
                let skipped = skipped.map(|skip| skip.saturating_sub(length.saturating_sub(dice)));
                let from_back = leaves.iter().any(|leaf| self.habits_of(&leaf.part).from_back);
                vec![Rank { sorted, leaves, skipped, from_back }]
            }
            Shape::Sorted { .. } | Shape::Map(..) | Shape::Zip(_) => {
                sorted.shape.children().iter().flat_map(|&inner| self.ranks_in(inner)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether the places that some views are of go from the back. `None` if they jump about.
    pub(super) fn direction_of(&self, views: impl Iterator<Item = ViewId>) -> Option<bool> {
        let places: Vec<[u32; 2]> =
            views.filter_map(|view| Some(self.ranks_in(view).first()?.skipped)).collect();
        let from_back = places.first().map(|[front, back]| back < front)?;
        let skipped = |place: &[u32; 2]| place[usize::from(from_back)];
        let goes_on = places.windows(2).all(|two| skipped(&two[1]) + MOST_BACK >= skipped(&two[0]));
        goes_on.then_some(from_back)
    }

    /// The face to count next, on the way to a place of a sorted list.
    pub(super) fn next_in_rank(&self, view: ViewId) -> Option<(Part, usize)> {
        let rank = self.ranks_in(view).into_iter().next()?;
        let faces = rank.leaves.iter().flat_map(|leaf| {
            let items = leaf.items.iter().enumerate();
            items.flat_map(move |(face, items)| items.0.iter().map(move |it| (leaf.part, face, it)))
        });
        faces.min_by_key(|(.., item)| rank.turn_of(item)).map(|(part, face, _)| (part, face))
    }

    /// A held list of one item is about to be read. Demands that its copies forget the dice that
    /// come too long before it.
    pub(super) fn move_on_to(&mut self, list: LazyList) -> Solve<()> {
        let LazyList { holding: Holding::Held(tag), knowledge, view, .. } = list else {
            return Ok(());
        };
        if !self.knowledge[knowledge].seen.iter().any(|it| matches!(it.way, Way::Faces { .. })) {
            return Ok(());
        }
        let known = self.knowledge.at_place.get(&(knowledge, view)).copied();
        let after = known.unwrap_or_else(|| self.at_place(knowledge, view));
        if after == knowledge {
            return Ok(());
        }
        Err(Halt::Reveal(Demand { tag, knowledge, need: Need::Forgetting(after) }))
    }

    fn at_place(&mut self, id: KnowledgeId, view: ViewId) -> KnowledgeId {
        let mut knowledge = Knowledge::clone(&self.knowledge[id]);
        self.ranks_in(view).iter().for_each(|rank| self.forget_before(rank, &mut knowledge.seen));
        // Two readings must not undo each other for ever, so a mere change of order is not made.
        let has_moved_on = progress(&knowledge) > progress(&self.knowledge[id]);
        let after = if has_moved_on { self.knowledge.add(knowledge) } else { id };
        (self.knowledge.cells, self.views.work) = (self.knowledge.cells + 4, self.views.work + 200);
        self.knowledge.at_place.extend([((id, view), after), ((after, view), after)]);
        after
    }

    fn forget_before(&self, rank: &Rank, lanes: &mut [Seen]) {
        let leaf_of = |seen: &Seen| match seen.way {
            Way::Faces { part, .. } => rank.leaves.iter().find(|leaf| leaf.part == part),
            Way::Places { .. } => None,
        };
        let turn_of = |leaf: &Leaf, face: &Value| {
            let faces = &self.views.faces[leaf.part.source.0].values;
            let index = faces.get_index_of(&Exact(face.clone()))?;
            rank.turn_of(leaf.items[index].0.first()?)
        };
        let turn_of_oldest = |seen: &Seen| turn_of(leaf_of(seen)?, &seen.shown.first()?.0.0);
        let habits = || rank.leaves.iter().map(|leaf| self.habits_of(&leaf.part));
        let kept = habits().map(|it| it.face_memory.saturating_sub(1)).max().unwrap_or(0);
        // What is forgotten must not come after what a hidden die may still show.
        let first_hidden = |leaf: &Leaf| {
            let seen = lanes.iter().find(|seen| seen.lane == leaf.part.lane);
            let rest = seen
                .map_or(Some(leaf.part.source), |it| (it.hidden_dice() > 0).then_some(it.rest))?;
            self.sources[rest].faces.iter().filter_map(|face| turn_of(leaf, face)).min()
        };
        let hidden = rank.leaves.iter().filter_map(first_hidden).min();
        let mut left = rank.skipped[usize::from(rank.from_back)].saturating_sub(kept);
        for seen in lanes.iter_mut() {
            if let (Some(leaf), &Way::Faces { forgotten, is_begun, .. }) =
                (leaf_of(seen), &seen.way)
            {
                left = left.saturating_sub(forgotten);
                // A face may have been counted out of its turn.
                seen.shown[usize::from(is_begun)..]
                    .order_by_key(|(face, _)| turn_of(leaf, &face.0));
            }
        }
        while let Some((turn, seen)) =
            lanes.iter_mut().filter_map(|it| Some((turn_of_oldest(it)?, it))).min_by_key(|it| it.0)
            && hidden.is_none_or(|hidden| turn <= hidden)
        {
            let count = &mut seen.shown[0].1;
            if *count > left {
                if let Way::Faces { forgotten, is_begun, .. } = &mut seen.way
                    && !habits().any(|it| it.keeps_faces_whole)
                {
                    (*count, *forgotten, *is_begun) = (*count - left, *forgotten + left, true);
                }
                return;
            }
            left -= *count;
            seen.forget(seen.shown.len() - 1);
        }
    }
}
