//! Sampled trials, and the states of exact odds, repeat each other's calls. So a call that has come
//! before is replayed.
//!
//! What a call gives depends only on its arguments, the world and the dice that it throws. So each
//! call is kept as a small tree: the die that it threw first, what followed on each face, and at the
//! end its value. A replay throws those same dice, which leaves every seeded result as it would be.
//! Under the solver, only calls that throw no dice are kept.
//!
//! Looking a call up has a price. Each function has an account of the work that this has saved and
//! cost, and one that does not pay is left alone for longer and longer.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::scopes::Context;
use super::{Machine, Mode};
use crate::diagnostic::Eval;
use crate::dice::{Chance, Rng, Throw};
use crate::program::CodeId;
use crate::value::{Bulk, Stamp, Value};

/// Larger arguments or values, in items, could cost more to compare and keep than they save.
const LARGEST: usize = 5000;
/// Memory must not grow with the number of trials, so past this many items all is forgotten.
const MOST_ITEMS: usize = 2_000_000;
/// What keeping any call or face costs, in items.
const OVERHEAD: usize = 16;

// Accounts are kept in the units of `Machine::work`.
const LOOK_UP: i64 = 2;
const RECORDING: i64 = 3;
/// Comparing or keeping so many items costs one unit.
const ITEMS_A_UNIT: usize = 128;
/// A function that does less is quicker to run than to look up.
const LEAST_WORK: i64 = 8;
/// What a function may cost before it has to pay.
const ALLOWANCE: i64 = 8000;
/// For how many calls a function is left alone, the first time that it does not pay.
const FIRST_REST: u32 = 2048;

#[derive(Default)]
pub(super) struct Replays {
    /// By the hash of what was called, and with what.
    calls: FxHashMap<u64, Call>,
    /// What follows when the die of a [`Step::Throw`] shows a face.
    faces: FxHashMap<(u32, u64), Step>,
    throws: u32,
    items: usize,
    accounts: Vec<Account>,
    /// Counts reads of what differs from call to call and is no argument: a rolled top-level `let`,
    /// or a player's choice.
    pub outside_reads: u64,
}

/// What is called, and all but its arguments that it can depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Called {
    function: CodeId,
    stamp: Stamp,
    mode: Mode,
    has_player: bool,
}

struct Call {
    called: Called,
    args: Box<[Value]>,
    first: Step,
}

#[derive(Clone)]
enum Step {
    Throw {
        id: u32,
        faces: u64,
    },
    /// `rolled` tells whether the call counted as using chance, as even `0d6` does.
    Give {
        value: Value,
        rolled: bool,
    },
}

#[derive(Clone, Copy)]
struct Account {
    /// So many calls will run without being looked up.
    rest: u32,
    next_rest: u32,
    /// The work that a call takes, lately.
    usual_work: i64,
    balance: i64,
}

impl Account {
    fn new(rest: u32, next_rest: u32) -> Account {
        Account { rest, next_rest, usual_work: 4 * LEAST_WORK, balance: ALLOWANCE }
    }

    fn book(&mut self, gain: i64) {
        self.balance = (self.balance + gain).min(8 * ALLOWANCE);
        if self.balance < 0 || self.usual_work < LEAST_WORK {
            *self = Account::new(self.next_rest, self.next_rest.saturating_mul(4));
        }
    }
}

impl Call {
    fn is(&self, called: Called, args: &[Value]) -> bool {
        self.called == called && self.args.iter().zip(args).all(|(own, arg)| own.is_identical(arg))
    }
}

impl Replays {
    /// Follows a call's tree with the next dice. They are used up only if it gets to a value.
    fn follow<'s>(&'s self, mut step: &'s Step, chance: &mut Chance) -> Option<(Value, bool)> {
        let mut ahead: Option<Rng> = None;
        loop {
            match step {
                Step::Throw { id, faces } => {
                    let Chance::Seeded(rng) = chance else { return None };
                    let face = ahead.get_or_insert_with(|| rng.clone()).below(*faces);
                    step = self.faces.get(&(*id, face))?;
                }
                Step::Give { value, rolled } => {
                    if let Some(ahead) = ahead {
                        *chance = Chance::Seeded(ahead);
                    }
                    return Some((value.clone(), *rolled));
                }
            }
        }
    }

    /// Adds to a call's tree the way by which these throws led to its value, `call.first`.
    fn keep(&mut self, hash: u64, mut call: Call, throws: &[Throw]) {
        let end = call.first.clone();
        let mut step_at = |at: usize| match throws.get(at) {
            Some(throw) => {
                self.throws += 1;
                Step::Throw { id: self.throws, faces: throw.faces }
            }
            None => end.clone(),
        };
        let known = self.calls.get(&hash).filter(|it| it.is(call.called, &call.args));
        let mut step = match known {
            Some(known) => known.first.clone(),
            None => {
                self.items += Bulk::of(&call.args).size();
                call.first = step_at(0);
                let first = call.first.clone();
                self.calls.insert(hash, call);
                first
            }
        };
        for (at, throw) in throws.iter().enumerate() {
            let Step::Throw { id, .. } = step else { break };
            step = self.faces.entry((id, throw.face)).or_insert_with(|| step_at(at + 1)).clone();
        }
    }

    fn make_room(&mut self, items: usize, room: usize) {
        if self.items > room {
            self.calls.clear();
            self.faces.clear();
            (self.items, self.throws) = (0, 0);
        }
        self.items += items;
    }
}

impl Machine<'_> {
    /// Runs a declared function whose arguments are in the frame at `base`, or replays it.
    #[inline(always)]
    pub(super) fn enter_function(&mut self, function: CodeId, base: usize) -> Eval<Value> {
        if !matches!(self.context.mode, Mode::Play | Mode::Quiet) {
            // A function that pays in trials may never do so under the solver.
            let account = 2 * function.0 + usize::from(self.context.mode.is_exact());
            match self.caches.replays.accounts.get_mut(account) {
                Some(account) if account.rest > 0 => account.rest -= 1,
                _ => return self.replay_or_enter(function, account, base),
            }
        }
        self.enter(&self.program[function], base)
    }

    #[inline(never)]
    fn replay_or_enter(&mut self, function: CodeId, account: usize, base: usize) -> Eval<Value> {
        let (code, Context { stamp, mode, has_player, .. }) =
            (&self.program[function], &self.context);
        let called = Called { function, stamp: *stamp, mode: *mode, has_player: *has_player };
        let replays = &mut self.caches.replays;
        if replays.accounts.is_empty() {
            replays.accounts = vec![Account::new(0, FIRST_REST); 2 * self.program.codes.len()];
        }
        let args = &self.stack[base..base + code.params.len()];
        let size = Bulk::of(args).size();
        let price = LOOK_UP + (size.min(LARGEST) / ITEMS_A_UNIT) as i64;
        let is_plain = size <= LARGEST && code.captures.is_empty();
        let (Chance::Seeded(_) | Chance::Chosen(_), true) = (&self.dice.chance, is_plain) else {
            replays.accounts[account].book(-price);
            return self.enter(code, base);
        };
        let mut hasher = FxHasher::default();
        called.hash(&mut hasher);
        args.iter().for_each(|arg| arg.hash_exactly(&mut hasher));
        let hash = hasher.finish();

        let known = replays.calls.get(&hash).filter(|call| call.is(called, args));
        let replayed = known.and_then(|call| replays.follow(&call.first, &mut self.dice.chance));
        if let Some((value, rolled)) = replayed {
            let account = &mut replays.accounts[account];
            account.book(account.usual_work - price);
            self.seen.rolls += u64::from(rolled);
            self.release(base);
            self.work(price as usize)?;
            return Ok(value);
        }

        let args = args.into();
        let thrown = if let Chance::Seeded(rng) = &self.dice.chance { rng.thrown() } else { 0 };
        let reads = replays.outside_reads;
        let (rolls, work) = (self.seen.rolls, self.work_done());
        let result = self.enter(code, base);
        let work = (self.work_done() - work) as i64;
        let room = self.caches.share_of(MOST_ITEMS);
        let replays = &mut self.caches.replays;
        let mut cost = price + RECORDING;
        let throws = match &self.dice.chance {
            Chance::Seeded(rng) => rng.throws_since(thrown),
            _ => (self.seen.rolls == rolls).then_some(&[][..]),
        };
        if let (Ok(value), Some(throws)) = (&result, throws)
            && replays.outside_reads == reads
            && value.bulk().size() <= LARGEST
        {
            let first = Step::Give { value: value.clone(), rolled: self.seen.rolls != rolls };
            replays.make_room(OVERHEAD * (1 + throws.len()) + value.bulk().size(), room);
            replays.keep(hash, Call { called, args, first }, throws);
            cost += RECORDING + (value.bulk().size() / ITEMS_A_UNIT) as i64;
        }
        let account = &mut replays.accounts[account];
        account.usual_work += (work - account.usual_work) / 4;
        account.book(-cost);
        self.work(cost as usize)?;
        result
    }
}
