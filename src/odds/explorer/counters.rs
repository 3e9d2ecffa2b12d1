//! Numbers in a game's state that may be only counted up, wherever they are kept.
//!
//! Liveness finds the locals that are sure to be. A field such as `game.turns` may be handed to any
//! code, so for that the explorer makes a wager. At each turn it puts a [`Count`] in the number's
//! place, and the states that differed only in that number become one. Reading a count loses the
//! wager. If the game ends with one, what each turn added to it is paid as a reward.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::number::Number;
use crate::odds::chains::graph::{Node, NodeId};
use crate::odds::explorer::Explorer;
use crate::odds::explorer::atoms::Atom;
use crate::odds::explorer::liveness::Use;
use crate::odds::explorer::parts::{Path, each_number, part_of, with_part};
use crate::odds::explorer::routine::{Meaning, Register};
use crate::odds::explorer::sites::SiteId;
use crate::odds::explorer::table::Row;
use crate::odds::question::budget::threshold;
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::weights::tally::Map;
use crate::odds::weights::weight::Weight;
use crate::program::CodeId;
use crate::value::{Count, Counter, Value};

/// Counters are looked for when a turn has so many states. It is early, since a wager that is made
/// or lost starts the game again.
const LOOKS: [usize; 3] = [threshold(16) + 1, 128, 1024];
const MOST_WAGERS: usize = 40;

/// A number in a local of some function, or in a part of that local.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    code: Option<CodeId>,
    register: Register,
    path: Path,
}

/// The wagers of one game, which outlast each start.
#[derive(Default)]
pub(crate) struct Counters {
    /// A lost wager stays, so that it is not made twice.
    wagers: Map<Place, Counter>,
    /// The counter that the game ends with, and how many times it counts.
    paid: Option<(Counter, i64)>,
    /// How many wagers had been lost at this start.
    lost: usize,
}

impl Counters {
    fn count_lost(&self) -> usize {
        self.wagers.values().filter(|counter| counter.was_read()).count()
    }

    /// Whether any wager stood at this start.
    #[inline]
    pub fn are_in_use(&self) -> bool {
        self.wagers.len() > self.lost
    }

    #[inline]
    pub fn check(&self) -> Solve<()> {
        if self.are_in_use() && self.count_lost() > self.lost { Err(Halt::Restart) } else { Ok(()) }
    }

    /// What a game has come to, unless that may rest on a lost wager and it must start again.
    pub fn judge<T>(&mut self, result: Solve<T>) -> Solve<T> {
        let mut result = self.check().and(result);
        // Any fault but a limit may be a count's doing.
        if let (true, Err(Halt::Fault(fault))) = (self.are_in_use(), &result)
            && !fault.is_interrupt()
            && fault.code != "odds-too-large"
        {
            self.wagers.values().for_each(Counter::note_read);
            result = Err(Halt::Restart);
        }
        self.lost = self.count_lost();
        self.paid.take_if(|(counter, _)| counter.was_read());
        result
    }

    /// A game inside another may meet that one's counters too.
    fn has(&self, counter: &Counter) -> bool {
        self.wagers.values().any(|own| own == counter)
    }

    fn worth(&self, counter: &Counter) -> Option<i64> {
        self.paid.as_ref().filter(|(paid, _)| paid == counter).map(|(_, times)| *times)
    }
}

/// What one exploration knows of its counts.
#[derive(Default)]
pub(super) struct Counting {
    /// For a wager and the atom in its register: what a turn makes of it.
    resets: FxHashMap<(usize, Atom), Option<Reset>>,
    /// The counters inside an atom.
    inside: FxHashMap<Atom, Vec<Counter>>,
    /// The payments at which the paid counter takes the place of a known number.
    openings: Vec<NodeId>,
}

/// A value with a bare counter in the place of a number.
#[derive(Clone)]
struct Reset {
    atom: Atom,
    counter: Counter,
    /// What goes into the counter.
    amount: i64,
    /// The number was known.
    opens: bool,
}

impl<W: Weight> Explorer<'_, '_, '_, W> {
    /// Makes a wager on each number that differs between the states of a turn, if it is time to look.
    #[inline]
    pub(super) fn look_for_counters(&mut self, at: SiteId) -> Solve<()> {
        let is_time = LOOKS.contains(&self.sites[at.index()].states.len());
        if is_time && self.make_wagers(at) { Err(Halt::Restart) } else { Ok(()) }
    }

    #[cold]
    fn make_wagers(&mut self, at: SiteId) -> bool {
        let (site, (instance, _)) = (&self.sites[at.index()], self.place(at));
        let is_collected = |index| {
            let usage = site.sums.iter().find(|(own, _)| *own == index);
            usage
                .is_some_and(|&(_, it)| matches!(self.worth(at, it), Use::Times(_) | Use::Unending))
        };
        let mut varies = Map::<Place, (i64, bool)>::default();
        let mut met = FxHashSet::default();
        for (index, atom) in (0..site.states.len()).flat_map(|row| site.states.key(Row(row as u32)))
        {
            let (code, register) = (instance.routine.code, instance.register(index));
            if matches!(instance.routine.meanings[register.0], Meaning::Slot)
                && !is_collected(index)
                && !atom.is_lazy()
                && met.insert((index, atom))
            {
                each_number(&self.atoms.value(atom), &mut Path::new(), &mut |path, number| {
                    let place = Place { code, register, path: path.clone() };
                    let (first, differs) = varies.entry(place).or_insert((number, false));
                    *differs |= *first != number;
                });
            }
        }
        let wagers = &mut self.solver.counters.wagers;
        let before = wagers.len();
        for (place, (_, differs)) in varies {
            if differs && wagers.len() < MOST_WAGERS {
                wagers.entry(place).or_default();
            }
        }
        wagers.len() > before
    }

    /// Resets the counts of the state at a turn. If one of them has something to pay, it is left for
    /// [`Self::pay_counts`], and this tells so.
    pub(super) fn reset_counts(&mut self, at: SiteId) -> Solve<bool> {
        let mut must_pay = false;
        for wager in 0..self.solver.counters.wagers.len() {
            match self.reset_for(at, wager)? {
                Some((_, reset)) if self.solver.counters.worth(&reset.counter).is_some() => {
                    must_pay = true;
                }
                Some((index, reset)) => self.reset(at, index, &reset)?,
                None => {}
            }
        }
        Ok(must_pay)
    }

    /// Resets the paid count at a payment, and gives what that adds to the result.
    pub(super) fn pay_counts(&mut self, at: SiteId, payment: NodeId) -> Solve<Number> {
        for wager in 0..self.solver.counters.wagers.len() {
            if let Some((index, reset)) = self.reset_for(at, wager)?
                && let Some(times) = self.solver.counters.worth(&reset.counter)
            {
                self.reset(at, index, &reset)?;
                self.counting.openings.extend(reset.opens.then_some(payment));
                return Ok(Number::Int(reset.amount).multiply(Number::Int(times))?);
            }
        }
        Ok(Number::Int(0))
    }

    /// The register that a wager is about, and what becomes of it here, if anything does.
    fn reset_for(&mut self, at: SiteId, wager: usize) -> Solve<Option<(u32, Reset)>> {
        let (instance, point) = self.place(at);
        let Some((place, own)) = self.solver.counters.wagers.get_index(wager) else {
            return Ok(None);
        };
        if own.was_read()
            || place.code != instance.routine.code
            || !instance.routine.live[point.0].has(place.register)
        {
            return Ok(None);
        }
        let index = instance.index(place.register);
        let atom = self.registers[index as usize];
        if let Some(known) = self.counting.resets.get(&(wager, atom)) {
            return Ok(known.clone().map(|reset| (index, reset)));
        }
        let value = self.atoms.value(atom);
        let found = match part_of(&value, &place.path) {
            Some(Value::Int(n)) => Some((own.clone(), *n, true)),
            Some(Value::Count(count)) if count.times == 1 && count.plus != 0 => {
                Some((count.counter.clone(), count.plus, false))
            }
            _ => None,
        };
        let mut reset = None;
        if let Some((counter, amount, opens)) = found.filter(|it| self.solver.counters.has(&it.0)) {
            let value = with_part(self.solver.program, value, &place.path, Count::of(&counter))?;
            reset = Some(Reset { atom: self.intern(value), counter, amount, opens });
        }
        self.table_bytes += size_of::<((usize, Atom), Reset)>();
        self.counting.resets.insert((wager, atom), reset.clone());
        Ok(reset.map(|reset| (index, reset)))
    }

    /// A reset changes what the counter stands for, so nothing else in the state may hold it.
    fn reset(&mut self, at: SiteId, index: u32, reset: &Reset) -> Solve<()> {
        self.registers[index as usize] = reset.atom;
        let (instance, point) = self.place(at);
        let setting = self.atom(instance, instance.routine.points[point.0].setting);
        let own = self.sites[at.index()].states.registers();
        let mut atoms: Vec<Atom> = own.map(|index| self.registers[index as usize]).collect();
        atoms.extend(self.settings[setting.as_index()].rolled.iter().map(|(_, atom)| *atom));
        for caller in self.callers_at(at) {
            let frames = self.sites[caller.site.index()].frames.iter();
            atoms.extend(frames.flat_map(|frames| frames.key(caller.row)).map(|(_, atom)| atom));
        }
        self.solver.budget.spend(4 * atoms.len())?;
        let mut copies = 0;
        for atom in atoms.into_iter().filter(|atom| atom.as_whole().is_none()) {
            let counters = self.counting.inside.entry(atom).or_insert_with(|| {
                let mut found = Vec::new();
                self.atoms.value(atom).each_count(&mut |count| found.push(count.counter.clone()));
                found
            });
            copies += counters.iter().filter(|counter| **counter == reset.counter).count();
        }
        if copies > 1 {
            reset.counter.note_read();
        }
        self.solver.counters.check()
    }

    /// Makes sure that what is paid on the way to each end is what its count stands for.
    pub fn check_payments(&mut self) -> Solve<()> {
        if !self.solver.counters.are_in_use() {
            return Ok(());
        }
        let openings = &self.counting.openings;
        let opened = openings.iter().flat_map(|&opening| self.graph.targets(opening));
        let after = self.graph.components(opened.copied());
        let after: FxHashSet<NodeId> = after.nodes().iter().copied().map(NodeId).collect();
        let mut is_sound = !openings.iter().any(|opening| after.contains(opening));
        for node in self.nodes().filter(|&node| matches!(self.graph.node(node), Node::End)) {
            match (self.result(node), &self.solver.counters.paid) {
                (Some(Value::Count(count)), None) if self.solver.counters.has(&count.counter) => {
                    self.solver.counters.paid = Some((count.counter.clone(), count.times));
                    return Err(Halt::Restart);
                }
                (Some(Value::Count(count)), Some((paid, _))) if count.counter != *paid => {
                    count.counter.note_read();
                }
                (Some(Value::Count(count)), Some((_, times))) => is_sound &= count.times == *times,
                _ => is_sound &= !after.contains(&node),
            }
        }
        if let (false, Some((paid, _))) = (is_sound, &self.solver.counters.paid) {
            paid.note_read();
        }
        self.solver.counters.check()
    }

    /// What an end adds to all that was paid on the way there.
    pub fn unpaid_result(&self, node: NodeId) -> Value {
        match self.result(node).unwrap_or_default() {
            Value::Count(count) if self.solver.counters.worth(&count.counter).is_some() => {
                Value::Int(count.plus)
            }
            value => value,
        }
    }
}
