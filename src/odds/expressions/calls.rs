//! Calls: remembered by what they read, and solved as a whole where they lead back to themselves.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::eval::too_deep;
use crate::limits::CALL_DEPTH;
use crate::odds::analysis::facts::Facts;

use crate::odds::analysis::tree::adds_to_a_local;
use crate::odds::chains::chain::{Moves, Place};
use crate::odds::expressions::values::cells_to_remember;
use crate::odds::question::budget::{Pace, crowding, refusal};
use crate::odds::question::faults::{Solve, endless};
use crate::odds::solver::{MemoKey, Outcomes, Solver};
use crate::odds::statements::Want;
use crate::odds::states::{Exits, Key, States, lazy};
use crate::odds::weights::tally::{Dist, Leak, Map, Odds, Tally};
use crate::odds::weights::weight::Weight;
use crate::program::{CodeId, Expr, Slot};
use crate::value::{Exact, Lazy, Roll, Value};

/// A chain takes each of its states once, so a function that is given the whole state never sees
/// the same again. After so many new calls in a row, its results are no longer kept.
const MOST_MISSES: usize = 200;

/// A call that is under way, or whose result so far rests on one that is.
struct Open<W> {
    /// The outcomes found so far. The rest of the probability is pending.
    so_far: Odds<W>,
    /// The depth of the outermost call that it waits for.
    waits_for: usize,
    /// The round in which it was last worked out, or `None` while it is under way.
    round: Option<u64>,
}

pub(crate) struct Calls<W> {
    open: Map<MemoKey, Open<W>>,
    depth: usize,
    /// Calls deeper than this are lost. It is raised if that loses too much.
    most_depth: usize,
    pub went_too_deep: bool,
    /// The depth of the outermost open call that the work under way has waited for.
    waits_for: usize,
    round: u64,
    /// For each function, how many calls in a row in chains have not been among the remembered.
    misses: FxHashMap<CodeId, usize>,
}

impl<W> Calls<W> {
    pub fn new(most_depth: usize) -> Self {
        Calls {
            open: Map::default(),
            depth: 0,
            most_depth,
            went_too_deep: false,
            waits_for: usize::MAX,
            round: 0,
            misses: FxHashMap::default(),
        }
    }
}

impl<'p, W: Weight> Solver<'_, 'p, W> {
    pub(crate) fn reroll(&mut self, held: Value) -> Solve<Outcomes<W>> {
        match held {
            Value::Roll(roll) => self.roll(&roll),
            value => Ok(Outcomes::One(value)),
        }
    }

    pub(crate) fn roll(&mut self, roll: &Roll) -> Solve<Outcomes<W>> {
        match roll {
            Roll::Fixed(value) => Ok(Outcomes::One(value.clone())),
            Roll::Applied(function, argument) => {
                let (site, arguments) = (std::ptr::from_ref(roll).addr(), self.roll(argument)?);
                self.then(arguments, |solver, value| solver.call_value(site, function, &[value]))
            }
            Roll::Joined(op, sides, _) => {
                let operands = self.operands(sides, |solver, side| solver.roll(side))?;
                self.binary(*op, operands)
            }
            Roll::Code(closure) => {
                let code = &self.program[closure.code];
                let mut frame = vec![Value::Unset; code.frame_size];
                code.captures
                    .iter()
                    .zip(&closure.captured)
                    .for_each(|(&(_, slot), value)| frame[slot] = value.clone());
                self.call(closure.code, &frame)
            }
        }
    }

    /// A call written at `site`. One that ends a recursive function is left to that function, which
    /// follows all such calls as a loop.
    pub(crate) fn call_from(
        &mut self,
        site: &Facts,
        code: CodeId,
        frame: &[Value],
    ) -> Solve<Outcomes<W>> {
        if !site
            .ends
            .is_some_and(|caller| code == caller || self.analysis.recur_together(code, caller))
            || frame.iter().any(|value| self.pools.is_bundle(value))
        {
            return self.call(code, frame);
        }
        let inputs = self
            .analysis
            .of_code(code)
            .inputs
            .iter()
            .map(|&slot| Exact(frame[slot].clone()))
            .collect();
        Ok(Outcomes::One(lazy(Lazy::Call(code, inputs))))
    }

    /// A roll stays unseen as an argument that the function reads only once. In a recursion, that
    /// would keep calls from recurring, so there it must be a total that grows, or else be large.
    pub(crate) fn pass_unseen(
        &mut self,
        code: CodeId,
        slot: Slot,
        arg: Option<&Expr>,
        got: Outcomes<W>,
    ) -> Outcomes<W> {
        let grows = arg.is_some_and(adds_to_a_local);
        let is_read_once = got.len() > 1 && !self.analysis.of_code(code).copied.has(slot);
        if is_read_once && (grows || got.len() > 100 || !self.analysis.recur_together(code, code)) {
            self.pools.hide(got)
        } else {
            got
        }
    }

    pub(crate) fn call(&mut self, code: CodeId, frame: &[Value]) -> Solve<Outcomes<W>> {
        let facts = self.analysis.of_code(code);
        if let Some((_, mut values)) =
            self.try_without_dice(&self.program[code].body, &facts, frame)?
        {
            return Ok(Outcomes::One(values.0.pop().unwrap_or_default()));
        }
        let mut inputs = Key::of(frame, &facts.inputs);
        for (&slot, value) in facts.inputs.iter().zip(&mut inputs.0) {
            if facts.unordered.has(slot) {
                self.budget.spend(2 * value.bulk().size())?;
                self.pools.forget_order(value)?;
            }
        }
        let question = self.question(&facts, inputs)?;
        if let Some(known) = self.memo.calls.get(&question) {
            self.calls.misses.remove(&code);
            return Ok(known.clone());
        }
        let misses = self.calls.misses.entry(code).or_default();
        *misses += usize::from(self.is_in_chain);
        let is_futile =
            *misses > MOST_MISSES && self.is_in_chain && !self.analysis.recur_together(code, code);
        let calls = &mut self.calls;
        if let Some(open) = calls
            .open
            .get(&question)
            .filter(|open| open.round.is_none_or(|round| round == calls.round))
        {
            calls.waits_for = calls.waits_for.min(open.waits_for);
            return Ok(Outcomes::Many(open.so_far.clone()));
        }
        if calls.depth > CALL_DEPTH as usize {
            return Err(too_deep().into());
        }
        if calls.depth > calls.most_depth {
            calls.went_too_deep = true;
            return Ok(Outcomes::Many(Dist::new(
                Vec::new(),
                Leak { gone: W::one(), lost: 1.0, pending: 0.0 },
            )));
        }
        self.budget.spend(40 * crowding(self.memo.calls.len()) + 2 * question.2.cost())?;
        let (depth, known_before) = (calls.depth, calls.open.len());
        let unknown = || Open {
            so_far: Dist::new(Vec::new(), Leak { gone: W::one(), lost: 0.0, pending: 1.0 }),
            waits_for: depth,
            round: None,
        };
        let entry = calls.open.entry(question.clone());
        let index = entry.index();
        let open = entry.or_insert_with(unknown);
        (open.waits_for, open.round) = (depth, None);
        let outer = std::mem::replace(&mut calls.waits_for, usize::MAX);
        calls.depth += 1;
        let result = self.converge(code, &question.2, index, depth);
        let calls = &mut self.calls;
        calls.depth = depth;
        let waits_for = std::mem::replace(&mut calls.waits_for, outer);
        let got = result.map(Outcomes::of);
        let cells = got.as_ref().ok().map(cells_to_remember);
        if let Some(None) = cells {
            calls.waits_for = outer.min(waits_for);
            (calls.open[index].waits_for, calls.open[index].round) = (waits_for, Some(calls.round));
            return got;
        }
        calls.open[index].round = Some(u64::MAX);
        calls.open.truncate(known_before);
        if let (Ok(got), Some(Some(cells)), false) = (&got, cells, is_futile) {
            self.memo.reserve(cells + question.2.cells());
            self.memo.calls.insert(question, got.clone());
        }
        got
    }

    /// Works a call out again and again, each time from what is known so far of the calls that lead
    /// back to it, until next to nothing is pending. An inner call leaves that to the outermost.
    fn converge(
        &mut self,
        code: CodeId,
        inputs: &Key,
        index: usize,
        depth: usize,
    ) -> Solve<Odds<W>> {
        let (mut least_pending, mut idle_rounds) = (f64::INFINITY, 0);
        let mut pace = Pace::new(&self.budget, 1);
        loop {
            let mut odds = self.in_own_frames(&inputs.0, |solver| {
                let odds = solver.follow_calls(code, inputs)?;
                solver.release(Outcomes::Many(odds)).map(Outcomes::odds)
            })?;
            let pending = odds.leak.pending;
            if pending == 0.0 {
                return Ok(odds);
            }
            // Without this, a recursion that branches would double its outcomes at every round.
            let Dist { outcomes, leak } = Rc::make_mut(&mut odds);
            outcomes
                .extract_if(.., |(_, weight)| weight.to_f64() < self.negligible * 1e-6)
                .for_each(|(_, weight)| leak.lose(&weight));
            if self.calls.waits_for >= depth && pending < self.negligible {
                leak.lost += std::mem::take(&mut leak.pending);
                return Ok(odds);
            }
            if leak.gone.cost() > 100_000 {
                return Err(refusal());
            }
            self.calls.open[index].so_far = odds.clone();
            if self.calls.waits_for < depth {
                return Ok(odds);
            }
            idle_rounds = if pending < least_pending * (1.0 - 1e-9) { 0 } else { idle_rounds + 1 };
            let rounds_left = (pending / self.negligible).ln() / (least_pending / pending).ln();
            pace.note(&self.budget, 1, if idle_rounds > 0 { 1.0 } else { rounds_left })?;
            least_pending = least_pending.min(pending);
            if idle_rounds > self.calls.open.len() - index + 8 {
                return Err(endless().into());
            }
            self.calls.round += 1;
            self.calls.waits_for = usize::MAX;
        }
    }

    /// Runs a function's body, and then the calls that it ends in.
    fn follow_calls(&mut self, code: CodeId, inputs: &Key) -> Solve<Odds<W>> {
        let first = self.run_body(code, inputs.0.iter())?;
        if !first.any(|value| as_call(value).is_some()) {
            return Ok(first.finish());
        }
        let moves = |tally: Tally<W>| {
            let (outcomes, leak) = tally.into_parts();
            let state = |value: Value| {
                (
                    if as_call(&value).is_some() { Place::At(0) } else { Place::Returned },
                    Key([value].into_iter().collect()),
                )
            };
            Moves { to: outcomes.map(|(value, weight)| (state(value), weight)).collect(), leak }
        };
        let Moves { to: starts, mut leak } = moves(first);
        let ends = self.follow_chain(starts, |solver, (_, key)| {
            let (code, inputs) = key
                .0
                .first()
                .and_then(as_call)
                .ok_or(crate::odds::question::faults::Halt::Undecided)?;
            solver.run_body(code, inputs.iter().map(|input| &input.0)).map(moves)
        })?;
        leak.absorb(&ends.leak, &W::one());
        let outcomes = ends
            .to
            .into_iter()
            .map(|((_, mut key), weight)| (key.0.pop().unwrap_or_default(), weight));
        Ok(Dist::new(outcomes.collect(), leak))
    }

    fn run_body<'v>(
        &mut self,
        code: CodeId,
        inputs: impl Iterator<Item = &'v Value>,
    ) -> Solve<Tally<W>> {
        let (facts, code) = (self.analysis.of_code(code), &self.program[code]);
        let mut frame = vec![Value::None; code.frame_size];
        facts.inputs.iter().zip(inputs).for_each(|(&slot, value)| frame[slot] = value.clone());
        let mut exits = Exits::default();
        self.budget.spend(30)?;
        self.run(&code.body, States::one(frame), Want::Result, &mut exits)?;
        if !exits.returned.any(|value| self.pools.is_bundle(value)) {
            return Ok(exits.returned);
        }
        let ((results, leak), mut tally) = (exits.returned.into_parts(), Tally::default());
        tally.leak = leak;
        for (mut result, weight) in results {
            self.pools.reopen_call(&mut result)?;
            tally.add(result, weight);
        }
        Ok(tally)
    }
}

fn as_call(value: &Value) -> Option<(CodeId, &[Exact])> {
    match value {
        Value::Lazy(lazy) => match &**lazy {
            Lazy::Call(code, inputs) => Some((*code, inputs)),
            _ => None,
        },
        _ => None,
    }
}
