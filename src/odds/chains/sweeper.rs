//! Passes floats round a large strongly connected component, until none is left in it.

use crate::odds::question::budget::Budget;
use crate::odds::question::faults::Solve;
use crate::odds::weights::weight::{TINY, Weight};

const MOST_SWEEPS: usize = 400;
/// A sweep leaves a state alone if it holds this share of what has passed through it, which the
/// rounding of floats would lose anyway. Each state is thus as precise as any other, however rare.
const ROUNDING: f64 = f64::EPSILON / 2.0;
/// Sweeping stops when it moves this share of the whole.
const SWEPT: f64 = 1e-24;

/// Tells whether sweeps are getting anywhere, from the share that each one leaves unsettled.
#[derive(Default)]
pub(crate) struct Sweeps {
    done: usize,
    at_last_check: f64,
}

impl Sweeps {
    const BETWEEN_CHECKS: usize = 20;

    /// Whether `goal` looks to be in reach, now that `left` is left.
    pub fn are_promising(&mut self, left: f64, goal: f64) -> bool {
        self.done += 1;
        if !self.done.is_multiple_of(Self::BETWEEN_CHECKS) {
            return true;
        }
        let before = std::mem::replace(&mut self.at_last_check, left);
        let checks_left = MOST_SWEEPS.saturating_sub(self.done) / Self::BETWEEN_CHECKS;
        // The rate improves for a while, so the benefit of the doubt is a factor of four.
        self.done == Self::BETWEEN_CHECKS
            || checks_left > 0
                && left * (left / before).min(1.0).powi(4 * checks_left as i32) < goal
    }
}

/// A state that holds mass between sweeps.
struct Stop<W> {
    place: u32,
    edges: u32,
    /// How many visits one arrival makes, counting those by an edge to itself.
    stays: W,
    visits: W,
}

/// A state with one way in, such as a roll for damage after a hit. Mass does not stop there, but
/// goes straight on from the stop before it.
struct Passage<W> {
    place: u32,
    stop: u32,
    /// Its visits for each visit to that stop.
    share: W,
}

pub(super) struct Sweeper<W> {
    stops: Vec<Stop<W>>,
    passages: Vec<Passage<W>>,
    /// What is at each stop now.
    mass: Vec<W>,
    /// The edges from each stop in turn, to other stops.
    targets: Vec<u32>,
    shares: Vec<W>,
}

impl<W: Weight> Sweeper<W> {
    /// The states are known by their places in the order of the sweeps. `edges` leaves out those
    /// from a state to itself, and those that leave the component.
    pub fn new<'g, E>(stays: Vec<W>, mass: Vec<W>, edges: impl Fn(usize) -> E) -> Sweeper<W>
    where
        E: Iterator<Item = (usize, &'g W)>,
        W: 'g,
    {
        // A way back counts twice, so that every cycle has a stop.
        let mut ways_in = vec![0u8; mass.len()];
        for (from, (to, _)) in
            (0..mass.len()).flat_map(|from| edges(from).map(move |it| (from, it)))
        {
            ways_in[to] = ways_in[to].saturating_add(if from < to { 1 } else { 2 });
        }
        let (mut stops, mut at_stops, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
        for (place, own) in mass.into_iter().enumerate() {
            let is_stop = ways_in[place] != 1 || !own.is_zero();
            numbers.push(is_stop.then_some(stops.len() as u32));
            if is_stop {
                let stays = stays[place].clone();
                stops.push(Stop { place: place as u32, edges: 0, stays, visits: W::zero() });
                at_stops.push(own);
            }
        }
        let (mut passages, mut targets, mut shares) = (Vec::new(), Vec::new(), Vec::new());
        let mut waiting = Vec::new();
        for (stop, own) in (0..).zip(&mut stops) {
            let first_edge = targets.len();
            waiting.push((own.place as usize, W::one()));
            while let Some((place, reaching)) = waiting.pop() {
                for (to, weight) in edges(place) {
                    let share = reaching.times(weight);
                    if let Some(number) = numbers[to] {
                        targets.push(number);
                        shares.push(share);
                    } else {
                        let share = share.times(&stays[to]);
                        passages.push(Passage { place: to as u32, stop, share: share.clone() });
                        waiting.push((to, share));
                    }
                }
            }
            own.edges = (targets.len() - first_edge) as u32;
        }
        Sweeper { stops, passages, mass: at_stops, targets, shares }
    }

    /// Sweeps for as long as that gets anywhere, and tells whether it emptied the component.
    pub fn run(&mut self, budget: &mut Budget) -> Solve<bool> {
        let (at_first, mut sweeps) = (W::sum(&self.mass), Sweeps::default());
        loop {
            budget.spend((self.targets.len() * at_first.cost() + 4 * self.stops.len()) / 8)?;
            let moved = self.sweep().over(&at_first).to_f64();
            if moved < SWEPT || !sweeps.are_promising(moved, ROUNDING) {
                return Ok(moved < SWEPT);
            }
        }
    }

    /// Moves the mass of each stop on in turn, and gives how much that was.
    fn sweep(&mut self) -> W {
        let (mut moved, least) = (W::zero(), if W::HAS_FLOOR { TINY } else { 0.0 });
        let (mass, mut end) = (&mut self.mass[..], 0);
        for (number, Stop { edges, stays, visits, .. }) in self.stops.iter_mut().enumerate() {
            let own = end..end + *edges as usize;
            end = own.end;
            let mut more = W::zero();
            more.add_product(&mass[number], stays);
            if more.to_f64() <= visits.to_f64() * ROUNDING + least {
                continue;
            }
            moved.add(&std::mem::replace(&mut mass[number], W::zero()));
            visits.add(&more);
            for (&to, share) in self.targets[own.clone()].iter().zip(&self.shares[own]) {
                mass[to as usize].add_product(share, &more);
            }
        }
        moved
    }

    /// For each state, its visits so far and the mass that is left there.
    pub fn finish(self) -> Vec<(W, W)> {
        let mut all = vec![(W::zero(), W::zero()); self.stops.len() + self.passages.len()];
        for Passage { place, stop, share } in self.passages {
            all[place as usize].0 = self.stops[stop as usize].visits.times(&share);
        }
        for (stop, left) in self.stops.into_iter().zip(self.mass) {
            all[stop.place as usize] = (stop.visits, left);
        }
        all
    }
}
