//! The floor of the solver: the ordinary evaluator, run once for each path through the dice.
//!
//! It is slow and always right, so it is the reference for every shortcut, and it stands in
//! wherever there is none.

use std::any::Any;
use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::rc::Rc;

use crate::diagnostic::{Eval, Stop};
use crate::dice::{Chance, Choice, Chooser};
use crate::eval::{Machine, Signal};
use crate::number::Number;
use crate::odds::question::budget::Budget;
use crate::odds::question::faults::{Halt, MOST_STATES, Solve, blame, too_many_outcomes};
use crate::odds::weights::tally::Leak;
use crate::odds::weights::weight::Weight;

/// How many choices a replay may make in the solver's place.
const ALLOWANCE: u64 = 50_000_000;

/// Makes the choices of one path, and then stops at the next.
#[derive(Default)]
pub(crate) struct Follower {
    /// The last is made first.
    choices: Vec<u64>,
    fork: Option<Fork>,
}

enum Fork {
    Even(u64),
    Weighted(Vec<Number>),
}

impl Chooser for Follower {
    fn choose(&mut self, choice: Choice) -> Eval<u64> {
        self.choices.pop().ok_or_else(|| {
            self.fork = Some(match choice {
                Choice::Die(sides) => Fork::Even(sides.face_count()),
                Choice::Among(count) => Fork::Even(count),
                Choice::Weighted(weights) => Fork::Weighted(weights.to_vec()),
            });
            Stop::Signal
        })
    }
}

/// Equally likely paths that differ only in their last choice.
struct Paths<W> {
    before: Rc<[u64]>,
    last: std::ops::Range<u64>,
    weight: W,
    rank: f64,
}

impl<W> Ord for Paths<W> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank.total_cmp(&other.rank)
    }
}

impl<W> PartialOrd for Paths<W> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<W> PartialEq for Paths<W> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<W> Eq for Paths<W> {}

/// The paths not yet run, heaviest first.
pub(crate) struct Replay<W> {
    waiting: BinaryHeap<Paths<W>>,
    leak: Leak<W>,
    /// How many more choices may be made, counting those of every path queued.
    allowance: u64,
    /// Stop when the paths left weigh less than this share of those that gave an outcome.
    negligible: f64,
    followed: f64,
}

impl<W: Weight> Replay<W> {
    pub fn new(negligible: f64, allowance: u64) -> Self {
        Replay {
            waiting: BinaryHeap::new(),
            leak: Leak::default(),
            allowance,
            negligible,
            followed: 0.0,
        }
    }

    /// Runs `code` along every path, and gives each result to `found`.
    pub fn explore<'p, T>(
        mut self,
        machine: &mut Machine<'p>,
        mut code: impl FnMut(&mut Machine<'p>) -> Eval<T>,
        mut found: impl FnMut(T, W),
    ) -> Eval<Leak<W>> {
        let mut next: Option<(Rc<[_]>, W)> = Some((Rc::from([]), W::one()));
        let mut runs_until_check = 0;
        while let Some((path, weight)) = next {
            machine.work(path.len() + 1)?;
            match follow(machine, &path, &mut code) {
                (Ok(result), _) => {
                    self.followed += weight.to_f64();
                    found(result, weight);
                }
                (Err(Stop::Fault(fault)), _)
                    if fault.is_interrupt() || fault.code == "odds-too-large" =>
                {
                    return Err(fault.into());
                }
                (Err(Stop::Fault(fault)), _) => {
                    let (_, dice) =
                        machine.with_dice_log(|machine| follow(machine, &path, &mut code));
                    return Err(blame(fault, &dice).into());
                }
                (Err(Stop::Signal), Some(fork)) => self.queue(path, &weight, fork)?,
                (Err(Stop::Signal), None) => match machine.take_signal() {
                    Signal::Discard => self.leak.gone.add(&weight),
                    other => return machine.raise(other),
                },
            }
            if runs_until_check == 0 {
                runs_until_check = self.waiting.len() / 4 + 1;
                self.drop_if_negligible();
            }
            runs_until_check -= 1;
            next = self.heaviest();
        }
        Ok(self.leak)
    }

    fn queue(&mut self, before: Rc<[u64]>, weight: &W, fork: Fork) -> Eval<()> {
        let count = match &fork {
            Fork::Even(count) => *count,
            Fork::Weighted(weights) => weights.len() as u64,
        };
        let left = self.allowance.checked_sub(count.saturating_mul(before.len() as u64 + 1));
        self.allowance =
            left.filter(|_| count <= MOST_STATES as u64).ok_or_else(too_many_outcomes)?;
        let mut push = |last, share: W| {
            let weight = weight.times(&share);
            let before = before.clone();
            self.waiting.push(Paths { before, last, rank: weight.to_f64(), weight });
        };
        match fork {
            Fork::Even(count) => push(0..count, W::ratio(1, count)),
            Fork::Weighted(weights) => {
                let weights: Vec<W> = weights.into_iter().map(W::of).collect();
                let total = W::sum(&weights);
                for (index, weight) in (0..).zip(&weights).filter(|(_, weight)| !weight.is_zero()) {
                    push(index..index + 1, weight.over(&total));
                }
            }
        }
        Ok(())
    }

    fn heaviest(&mut self) -> Option<(Rc<[u64]>, W)> {
        let mut paths = self.waiting.pop()?;
        let next =
            (paths.before.iter().copied().chain(paths.last.next()).collect(), paths.weight.clone());
        if !paths.last.is_empty() {
            self.waiting.push(paths);
        }
        Some(next)
    }

    fn drop_if_negligible(&mut self) {
        let count = |paths: &Paths<W>| paths.last.end - paths.last.start;
        let left: f64 = self.waiting.iter().map(|paths| paths.rank * count(paths) as f64).sum();
        if left < self.negligible * self.followed {
            for paths in self.waiting.drain() {
                self.leak.lose(&paths.weight.times(&W::ratio(count(&paths), 1)));
            }
        }
    }
}

/// Replays `code` at the budget's expense.
pub(crate) fn replay_within<'p, T, W: Weight>(
    machine: &mut Machine<'p>,
    budget: &mut Budget,
    negligible: f64,
    mut code: impl FnMut(&mut Machine<'p>) -> Eval<T>,
    found: impl FnMut(T, W),
) -> Solve<Leak<W>> {
    let counted = |machine: &mut Machine<'p>| {
        budget.spend(50).map_err(Halt::into_stop)?;
        code(machine)
    };
    let (leak, _) = machine.with_fuel(u64::MAX, |machine| {
        Replay::new(negligible, ALLOWANCE).explore(machine, counted, found)
    });
    Ok(leak?)
}

/// Runs `code` along one path. Gives the fork at which it stopped, if it got beyond the path.
fn follow<'p, T>(
    machine: &mut Machine<'p>,
    path: &[u64],
    code: &mut impl FnMut(&mut Machine<'p>) -> Eval<T>,
) -> (Eval<T>, Option<Fork>) {
    let follower = Follower { choices: path.iter().rev().copied().collect(), fork: None };
    let (result, chance) = machine.with_chance(Chance::Chosen(Box::new(follower)), code);
    let Chance::Chosen(chooser) = chance else { return (result, None) };
    let follower = (chooser as Box<dyn Any>).downcast::<Follower>();
    (result, follower.ok().and_then(|follower| follower.fork))
}
