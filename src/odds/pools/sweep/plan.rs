//! Plans a sweep: which dice are alike, which faces are alike, and in what order the faces come.

use std::cmp::{Ordering, Reverse};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pipeline::{FeedId, Item, Pipeline, Stage, Table, Time, Work};
use crate::odds::pools::Pools;
use crate::odds::pools::source::{Counts, Form, Source, SourceId, binomial, hypergeometric};
use crate::odds::pools::views::window::Window;
use crate::odds::pools::views::{Lane, Part, Shape, Views};
use crate::odds::weights::tally::Map;
use crate::odds::weights::weight::Weight;
use crate::sorting::OrderBy;
use crate::value::Value;

/// Dice or cards that the pipeline cannot tell apart.
pub(super) struct Hand {
    pub lane: Lane,
    source: SourceId,
    /// Which kind of die it is, in a mixed source.
    kind: usize,
    size: u32,
    /// For each feed that it reaches, what each face brings.
    pub tables: Vec<Option<Table>>,
}

/// Decides how many dice or cards of one hand show some faces that are all alike.
pub(super) struct Step<W> {
    pub hand: usize,
    /// One of the faces.
    pub face: usize,
    odds: StepOdds<W>,
    splits: FxHashMap<[u32; 3], Rc<[W]>>,
}

enum StepOdds<W> {
    /// The chance of these faces, and of those at later steps.
    Dice { here: W, later: W },
    /// The cards with these faces and with later ones, and the hands that have had their share.
    Cards { here: u32, later: u32, earlier: Vec<usize>, is_last: bool },
}

/// The dice not yet placed in each hand, and last the cards of the present face that are taken.
pub(super) type Left = SmallVec<[u32; 6]>;

impl<W: Weight> Step<W> {
    pub fn is_of_cards(&self) -> bool {
        matches!(self.odds, StepOdds::Cards { .. })
    }

    /// The chance that 0, 1, 2… of the hand's remaining dice show these faces. If the caller
    /// `owes`, as it must then at every call, that leaves out what is [`Owed`].
    pub fn split(&mut self, left: &[u32], owes: bool) -> Rc<[W]> {
        let count = left[self.hand];
        let key = match &self.odds {
            StepOdds::Dice { .. } => [count, 0, 0],
            StepOdds::Cards { here, later, earlier, .. } => {
                let owed: u32 = earlier.iter().map(|&hand| left[hand]).sum();
                [count, here - left[left.len() - 1], later - owed]
            }
        };
        let split = || match &self.odds {
            StepOdds::Dice { here, later } if W::EXACT && owes => ways(here, later, count).into(),
            StepOdds::Dice { here, later } => binomial(here, later, count).into(),
            StepOdds::Cards { .. } => hypergeometric(key[1].into(), key[2].into(), count).into(),
        };
        Rc::clone(self.splits.entry(key).or_insert_with(split))
    }

    #[inline]
    pub fn take(&self, left: &mut [u32], shown: u32) {
        left[self.hand] -= shown;
        if let (StepOdds::Cards { is_last, .. }, [.., taken]) = (&self.odds, left) {
            *taken = if *is_last { 0 } else { *taken + shown };
        }
    }
}

/// For 0, 1, 2… of so many dice: the ways to pick them, times the chance that they show a face.
fn ways<W: Weight>(face: &W, later: &W, dice: u32) -> Vec<W> {
    let (mut ways, mut chance, dice) = (W::one(), W::one(), u64::from(dice));
    let each = |shown| {
        let own = if later.is_zero() && shown < dice { W::zero() } else { ways.times(&chance) };
        ways = ways.times(&W::ratio(dice - shown, 1)).over(&W::ratio(shown + 1, 1));
        chance = chance.times(face);
        own
    };
    (0..=dice).map(each).collect()
}

/// The chance that the dice not yet placed all show faces that are still to come.
///
/// Floats take that for granted at each step, so that they stay in range. Fractions would then need
/// a new denominator for each step, so they leave it out until a state is finished.
pub(super) struct Owed<W> {
    /// For each hand of dice: its chance for 0, 1, 2… dice, as far as that has been asked for.
    powers: Vec<Vec<W>>,
}

impl<W: Weight> Owed<W> {
    pub fn new(hands: usize) -> Self {
        Owed { powers: vec![Vec::new(); if W::EXACT { hands } else { 0 }] }
    }

    /// From now on, it is for the states after this step.
    pub fn pass(&mut self, step: &Step<W>) {
        if let (StepOdds::Dice { later, .. }, true) = (&step.odds, W::EXACT) {
            self.powers[step.hand] = vec![W::one(), later.clone()];
        }
    }

    /// The whole chance of a move that leaves so many dice.
    #[inline]
    pub fn with(&mut self, chance: &W, left: &[u32]) -> W {
        let mut whole = chance.clone();
        for (powers, &dice) in self.powers.iter_mut().zip(left).filter(|it| it.0.len() > 1) {
            while powers.len() <= dice as usize {
                powers.push(powers[powers.len() - 1].times(&powers[1]));
            }
            whole = whole.times(&powers[dice as usize]);
        }
        whole
    }

    /// The same for several moves, each of which leaves one die fewer in a hand than the last.
    pub fn with_all(&mut self, chances: &[W], hand: usize, mut left: Left) -> W {
        if self.powers.is_empty() {
            return W::sum(chances);
        }
        let mut whole = W::zero();
        for chance in chances {
            whole.add(&self.with(chance, &left));
            left[hand] = left[hand].saturating_sub(1);
        }
        whole
    }
}

pub(super) fn is_spent(left: &[u32]) -> bool {
    left[..left.len() - 1].iter().all(|&dice| dice == 0)
}

/// Faces that are alike, of one hand of dice or of all the hands from one deck.
struct Class {
    hands: Rc<[usize]>,
    faces: Vec<usize>,
    /// The items that they bring to the stages, the most demanding stage first.
    ranks: Vec<Value>,
    matters: bool,
}

pub(super) struct Plan<W> {
    pub hands: Vec<Hand>,
    pub steps: Vec<Step<W>>,
    pub is_endless: bool,
}

impl<W: Weight> Plan<W> {
    /// Also completes the pipeline's schedule.
    pub fn new(pools: &Pools<W>, pipeline: &mut Pipeline, roots: &[FeedId]) -> Plan<W> {
        let hands = hands_of(pools, pipeline);
        let mut classes = classes_of(pools, &hands);
        put_in_order(&pools.views, pipeline, &hands, &mut classes);
        let mut steps = Vec::new();
        let mut later = FxHashMap::<usize, (Vec<W>, W, u32)>::default();
        for Class { hands: sharing, faces, .. } in classes.iter().rev() {
            let (first, face) = (&hands[sharing[0]], faces[0]);
            let source = &pools.sources[first.source];
            let (chances, chance_later, cards_later) =
                later.entry(sharing[0]).or_insert_with(|| {
                    let mut chances = source.chances(first.kind);
                    W::align(&mut chances);
                    (chances, W::zero(), 0)
                });
            let mut add =
                |hand, odds| steps.push(Step { hand, face, odds, splits: <_>::default() });
            if let Form::Deck(cards) = &source.form {
                let (here, later) = (faces.iter().map(|&face| cards[face]).sum(), *cards_later);
                for (turn, &hand) in sharing.iter().enumerate().rev() {
                    let (earlier, is_last) = (sharing[..turn].to_vec(), turn + 1 == sharing.len());
                    add(hand, StepOdds::Cards { here, later, earlier, is_last });
                }
                *cards_later += here;
            } else {
                let here = W::sum(faces.iter().map(|&face| &chances[face]));
                add(sharing[0], StepOdds::Dice { here: here.clone(), later: chance_later.clone() });
                chance_later.add(&here);
            }
        }
        steps.reverse();
        for (step, time) in steps.iter().zip(1 as Time..) {
            for (feed, table) in pipeline.feeds.iter_mut().zip(&hands[step.hand].tables) {
                let items = table.iter().flat_map(|table| &table[step.face]);
                items.for_each(|&item| feed.last[item as usize] = time);
            }
        }
        pipeline.finish_schedule(roots.iter().copied());
        let is_endless = hands.iter().any(|hand| pools.sources[hand.source].is_endless);
        Plan { hands, steps, is_endless }
    }

    /// How many ways there are for the sweep to start.
    pub fn count_starts(&self, pools: &Pools<W>) -> f64 {
        self.mixed_lanes(pools).map(|(_, cases)| cases.len() as f64).product()
    }

    /// The sizes that the hands may have, with their chances.
    pub fn starts(&self, pools: &Pools<W>) -> Vec<(Left, W)> {
        let sizes = self.hands.iter().map(|hand| hand.size).chain([0]).collect();
        let mut starts = vec![(sizes, W::one())];
        for (first, cases) in self.mixed_lanes(pools) {
            let with = |(left, weight): &(Left, W), (counts, chance): &(Counts, W)| {
                let mut left = left.clone();
                left[first..][..counts.len()].copy_from_slice(counts);
                (left, weight.times(chance))
            };
            let all = starts.iter().flat_map(|start| cases.iter().map(|case| with(start, case)));
            starts = all.collect();
        }
        starts
    }

    /// The first hand of each mixed lane, and its cases.
    fn mixed_lanes<'a>(
        &'a self,
        pools: &'a Pools<W>,
    ) -> impl Iterator<Item = (usize, &'a [(Counts, W)])> {
        let firsts = self.hands.iter().enumerate().filter(|(_, hand)| hand.kind == 0);
        firsts.filter_map(|(index, hand)| match &pools.sources[hand.source].form {
            Form::Mixed { cases, .. } => Some((index, &cases[..])),
            _ => None,
        })
    }
}

/// Cuts each lane wherever a part begins or ends, and joins the stretches that are read alike.
fn hands_of<W: Weight>(pools: &Pools<W>, pipeline: &Pipeline) -> Vec<Hand> {
    let mut lanes = Map::<Lane, Vec<(usize, Part, &Table)>>::default();
    for (feed, own) in pipeline.feeds.iter().enumerate() {
        for (part, table) in &own.parts {
            lanes.entry(part.lane).or_default().push((feed, *part, table));
        }
    }
    let mut hands: Vec<Hand> = Vec::new();
    for (&lane, parts) in &lanes {
        let source = parts[0].1.source;
        let mut ends: Vec<u32> =
            parts.iter().flat_map(|(_, part, _)| [part.from, part.places().end]).collect();
        ends.sort_unstable();
        ends.dedup();
        for stretch in ends.windows(2) {
            let mut tables: Vec<Option<Table>> = vec![None; pipeline.feeds.len()];
            for (feed, _, table) in parts.iter().filter(|it| it.1.places().contains(&stretch[0])) {
                let both = |known: &Table| -> Table {
                    let rows = known.iter().zip(table.iter());
                    rows.map(|(a, b)| a.iter().chain(b).copied().collect()).collect()
                };
                tables[*feed] = Some(tables[*feed].as_ref().map_or((*table).clone(), both));
            }
            let hand = Hand { lane, source, kind: 0, size: stretch[1] - stretch[0], tables };
            let Source { form, .. } = &*pools.sources[source];
            let is_alike = |known: &&mut Hand| {
                known.source == source
                    && known.tables == hand.tables
                    && (known.lane == lane || matches!(form, Form::Die(_)))
            };
            if let Form::Mixed { kinds, .. } = form {
                let of_kind = |kind| Hand { kind, tables: hand.tables.clone(), ..hand };
                hands.extend((0..kinds.len()).map(of_kind));
            } else if let Some(known) = hands.iter_mut().find(is_alike) {
                known.size += hand.size;
            } else if hand.tables.iter().any(Option::is_some) {
                hands.push(hand);
            }
        }
    }
    hands
}

fn classes_of<W: Weight>(pools: &Pools<W>, hands: &[Hand]) -> Vec<Class> {
    let share_a_deck = |&a: &usize, &b: &usize| {
        hands[a].lane == hands[b].lane && pools.sources[hands[a].source].is_deck()
    };
    let mut classes = Vec::new();
    for sharing in (0..hands.len()).collect::<Vec<_>>().chunk_by(share_a_deck) {
        let tables = || sharing.iter().flat_map(|&hand| hands[hand].tables.iter().flatten());
        let first = &hands[sharing[0]];
        let mut alike = Map::<Vec<&[Item]>, Vec<usize>>::default();
        for (face, chance) in pools.sources[first.source].chances(first.kind).iter().enumerate() {
            if !chance.is_zero() {
                alike
                    .entry(tables().map(|table| &table[face][..]).collect())
                    .or_default()
                    .push(face);
            }
        }
        let sharing: Rc<[usize]> = sharing.into();
        classes.extend(alike.into_iter().map(|(items, faces)| Class {
            hands: sharing.clone(),
            faces,
            ranks: Vec::new(),
            matters: items.iter().any(|items| !items.is_empty()),
        }));
    }
    classes
}

/// The item that a face of a hand brings to a feed, directly or through stages that keep items.
fn arrival(pipeline: &Pipeline, feed: FeedId, hand: &Hand, face: usize) -> Option<Item> {
    let direct = hand.tables[feed.0].as_ref().and_then(|table| table[face].first().copied());
    direct.or_else(|| {
        pipeline.feeds[feed.0].stages.iter().find_map(|(stage, table)| {
            let stage = &pipeline.stages[stage.0];
            let keeps_items = match &*stage.view.shape {
                Shape::Sets(rule, _) => rule.keeps_items(),
                shape => matches!(shape, Shape::Sorted { .. }),
            };
            let item = arrival_at(pipeline, stage, hand, face).filter(|_| keeps_items)?;
            table[item as usize].first().copied()
        })
    })
}

fn arrival_at(pipeline: &Pipeline, stage: &Stage, hand: &Hand, face: usize) -> Option<Item> {
    stage.inputs.iter().find_map(|&feed| arrival(pipeline, feed, hand, face))
}

/// Sorts the classes to suit the stage that tells most items apart, then the next, and so on.
fn put_in_order(views: &Views, pipeline: &Pipeline, hands: &[Hand], classes: &mut [Class]) {
    let mut stages: Vec<&Stage> =
        pipeline.stages.iter().filter(|stage| !matches!(stage.work, Work::Zip(_))).collect();
    let width = |stage: &Stage| pipeline.feeds[stage.inputs[0].0].last.len();
    stages.order_by_key(|stage| Reverse((width(stage), matches!(stage.work, Work::Sort { .. }))));
    let mut wishes_highest_first = None;
    for stage in stages {
        let listed = if let Work::Sets(list) = &stage.work { list } else { &stage.view };
        let is_sorted = |order| listed.values().is_sorted_by(|a, b| a.outcome_order(b) == order);
        let rises = is_sorted(Ordering::Less);
        let by_value = rises || is_sorted(Ordering::Greater) || matches!(stage.work, Work::Sets(_));
        for class in classes.iter_mut() {
            let at = |&hand: &usize| arrival_at(pipeline, stage, &hands[hand], class.faces[0]);
            let Some(item) = class.hands.iter().find_map(at) else { continue };
            let value = listed.items[item as usize].0.clone();
            class.ranks.push(if by_value { value } else { Value::Int(-i64::from(item)) });
            let wish = || wishes_front(views, &stage.work).map(|front| front != rises);
            wishes_highest_first = wishes_highest_first.or_else(wish);
        }
    }
    let highest_first = wishes_highest_first.unwrap_or(true);
    classes.order_by(|a, b| {
        let mut orders = a.ranks.iter().zip(&b.ranks).map(|(a, b)| a.outcome_order(b));
        let order = orders.find(|order| order.is_ne()).unwrap_or(a.ranks.len().cmp(&b.ranks.len()));
        let group = |class: &Class| {
            (
                class.ranks.is_empty(),
                class.ranks.is_empty().then(|| (class.hands[0], !class.matters)),
            )
        };
        group(a).cmp(&group(b)).then(if highest_first { order.reverse() } else { order })
    });
}

/// Whether a stage would rather get its front items first, if it minds.
fn wishes_front(views: &Views, work: &Work) -> Option<bool> {
    match work {
        Work::Sort { from_front: None, counted: Some(inner), cuts } => {
            let length = views[*inner].most;
            let skipped = |from_front| Window::new(cuts, length, from_front).skip;
            (skipped(true) != skipped(false)).then(|| skipped(true) < skipped(false))
        }
        Work::Sort { from_front, .. } => *from_front,
        _ => None,
    }
}
