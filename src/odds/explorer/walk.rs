//! Takes a state from point to point, as far as the next dice, choice or end.

use crate::number::Number;
use crate::odds::chains::graph::{Fan, Graph, Node, NodeId};
use crate::odds::chains::search::Space;
use crate::odds::explorer::atoms::Atom;
use crate::odds::explorer::liveness::Use;
use crate::odds::explorer::sites::{Action, Merging, SiteId};
use crate::odds::explorer::steps::{Move, Step};
use crate::odds::explorer::table::Row;
use crate::odds::explorer::{Event, Explorer, State};
use crate::odds::question::budget::{Budget, crowding, room_for, threshold};
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::statements::effects::is_amount;
use crate::odds::weights::weight::Weight;

/// How many different states a site may see before any has to meet another there.
const STATES_ON_TRIAL: usize = threshold(200);
/// A walk that is this long may be a loop without dice, so its cost is checked on the way.
const LONG_WALK: usize = 1 << 12;

/// Where the walk goes from a site.
enum Onward {
    To(SiteId),
    Stop(Event),
}

impl<'p, W: Weight> Space<'p, W> for Explorer<'_, '_, 'p, W> {
    fn follow(&mut self, node: NodeId) -> Solve<()> {
        let State { site, row, event } = self.states[node.index()];
        self.targets.clear();
        let fan = match event {
            Event::Roll { fan, first_move } | Event::Choice { fan, first_move, .. } => {
                for index in (first_move as usize..).take(fan.len()) {
                    self.load(site, row);
                    let to = self.make(self.moves[index]);
                    let target = self.walk(to)?;
                    self.targets.push(target);
                }
                fan
            }
            Event::Payment => {
                self.load(site, row);
                let mut amount = self.collect_sums(site)?;
                if self.has_counts && self.sites[site.index()].merging == Merging::Always {
                    amount = amount.add(self.pay_counts(site, node)?)?;
                }
                self.payments.insert(node, amount);
                let target = self.walk(site)?;
                self.targets.push(target);
                Fan::SURE
            }
            Event::Stuck | Event::End => {
                self.targets.push(node);
                Fan::SURE
            }
        };
        self.graph.connect(node, fan, &self.targets);
        if self.has_counts {
            self.solver.counters.check()?;
        }
        self.solver.budget.spend((8 + fan.len()) * crowding(self.graph.len() / 4))?;
        self.check_room()
    }

    fn graph_and_budget(&mut self) -> (&Graph<W>, &mut Budget<'p>) {
        (&self.graph, &mut self.solver.budget)
    }
}

impl<W: Weight> Explorer<'_, '_, '_, W> {
    #[inline]
    pub(super) fn load(&mut self, site: SiteId, row: Row) {
        self.sites[site.index()].states.load(row, &mut self.registers);
    }

    fn check_room(&self) -> Solve<()> {
        let own = self.states.len() * size_of::<State>()
            + self.steps.len() * size_of::<Step>()
            + self.moves.len() * size_of::<Move>()
            + self.writes.len() * 8;
        let cells = (own + self.table_bytes) / 16 + self.atoms.cells() + self.graph.cells();
        room_for(self.graph.len() as f64, 1).and(room_for(1.0, cells))
    }

    /// Writes a move's registers, and gives where it leads.
    #[inline(always)]
    pub(super) fn make(&mut self, own: Move) -> SiteId {
        for write in &self.writes[own.first_write as usize..own.end_write as usize] {
            self.registers[write.register as usize] = write.atom;
        }
        own.to
    }

    /// The node that the state in the registers leads to from a site.
    #[inline]
    pub(super) fn walk(&mut self, mut at: SiteId) -> Solve<NodeId> {
        let new = self.graph.next_id();
        self.passed.clear();
        let mut work = 0;
        let (row, event) = loop {
            work += 1;
            if work == LONG_WALK {
                self.solver.budget.spend(2 * std::mem::take(&mut work))?;
                self.check_room()?;
            }
            let mut must_pay = self.sites[at.index()].collects && self.clear_idle_sums(at);
            let (merging, mut row) = (self.sites[at.index()].merging, None);
            if merging != Merging::Never {
                let is_turn_of_game = self.is_game && merging == Merging::Always;
                if is_turn_of_game && self.has_counts {
                    must_pay |= self.reset_counts(at)?;
                }
                match self.merge(at, new) {
                    (own, None) if is_turn_of_game => {
                        self.look_for_counters(at)?;
                        row = Some(own);
                    }
                    (own, None) => row = Some(own),
                    (own, Some(known)) if known == new => break (own, Event::Stuck),
                    (_, Some(known)) => return self.arrive(known, work),
                }
            }
            let onward = if must_pay {
                Onward::Stop(Event::Payment)
            } else {
                self.advance(at).map_err(|halt| self.through_callers(at, halt))?
            };
            match (onward, row) {
                (Onward::To(next), _) => at = next,
                (Onward::Stop(event), Some(row)) => break (row, event),
                (Onward::Stop(event), None) => match self.merge(at, new) {
                    (row, Some(known)) if known == new => break (row, event),
                    (row, None) => break (row, event),
                    (_, Some(known)) => return self.arrive(known, work),
                },
            }
        };
        self.states.push(State { site: at, row, event });
        self.graph.add(if matches!(event, Event::End) { Node::End } else { Node::Waiting });
        self.solver.budget.spend(2 * work + 8 * self.passed.len()).map(|()| new)
    }

    /// Looks the state up at a site. If it is new there, it is taken to lead to `new`.
    #[inline(always)]
    fn merge(&mut self, at: SiteId, new: NodeId) -> (Row, Option<NodeId>) {
        let site = &mut self.sites[at.index()];
        let (row, is_new) = site.states.find_or_add(&self.registers, new.0);
        if !is_new {
            site.merged += 1;
            return (row, Some(NodeId(*site.states.value(row))));
        }
        if site.merging == Merging::OnTrial && site.states.len() > STATES_ON_TRIAL + 8 * site.merged
        {
            site.merging = Merging::Never;
        }
        self.table_bytes += site.states.row_bytes();
        self.passed.push((at, row));
        (row, None)
    }

    /// Ends a walk at a node that there is already.
    #[inline(always)]
    fn arrive(&mut self, node: NodeId, work: usize) -> Solve<NodeId> {
        for &(site, row) in &self.passed {
            *self.sites[site.index()].states.value(row) = node.0;
        }
        self.solver.budget.spend(2 * work + 8 * self.passed.len()).map(|()| node)
    }

    #[inline(always)]
    fn advance(&mut self, at: SiteId) -> Solve<Onward> {
        Ok(Onward::To(match self.sites[at.index()].action {
            Action::Goto(next) => next,
            Action::Copy { from, into, next } if !self.registers[from as usize].is_lazy() => {
                self.registers[into as usize] = self.registers[from as usize];
                next
            }
            Action::Set { atom, into, next } => {
                self.registers[into as usize] = atom;
                next
            }
            Action::Branch { on, yes, .. } if self.registers[on as usize] == Atom::TRUE => yes,
            Action::Branch { on, no, .. } if self.registers[on as usize] == Atom::FALSE => no,
            Action::Return { result, caller } => match self.return_from(result, caller) {
                Some(next) => next,
                None => return Ok(Onward::Stop(Event::End)),
            },
            Action::Leave => return Ok(Onward::Stop(Event::End)),
            _ => match self.step(at)? {
                Step::Go(own) => self.make(own),
                Step::Once(own) => {
                    self.make(own);
                    self.writes.truncate(own.first_write as usize);
                    own.to
                }
                Step::Parts(next) => next,
                Step::Call { first_move } => self.call(at, first_move as usize)?,
                Step::Stop(event) => return Ok(Onward::Stop(event)),
            },
        }))
    }

    /// What a sum at a site counts for in the result of the whole game.
    pub(super) fn worth(&self, at: SiteId, usage: Use) -> Use {
        let (instance, _) = self.place(at);
        let caller = self.registers[instance.index(instance.routine.caller()) as usize];
        usage.within(self.use_of_result(caller))
    }

    /// Sets the sums that count for nothing to 0. Tells whether any other is there to collect.
    fn clear_idle_sums(&mut self, at: SiteId) -> bool {
        let mut must_pay = false;
        for &(register, usage) in &self.sites[at.index()].sums {
            let atom = self.registers[register as usize];
            if atom != Atom::ZERO && is_amount(&self.atoms.value(atom)) {
                match self.worth(at, usage) {
                    Use::Unending | Use::Times(0) => self.registers[register as usize] = Atom::ZERO,
                    Use::Times(_) => must_pay = true,
                    Use::Into(_) | Use::Reads(_) | Use::Inspected => {}
                }
            }
        }
        must_pay
    }

    /// Sets the sums that go into the result to 0, and gives what they add to it.
    fn collect_sums(&mut self, at: SiteId) -> Solve<Number> {
        let mut total = Number::Int(0);
        for &(register, usage) in &self.sites[at.index()].sums {
            let value = self.atoms.value(self.registers[register as usize]);
            if let (Use::Times(factor), true) = (self.worth(at, usage), is_amount(&value))
                && let Some(amount) = value.as_number()
            {
                let sum = amount.multiply(Number::Int(factor)).and_then(|more| total.add(more));
                total = sum.map_err(Halt::from)?;
                self.registers[register as usize] = Atom::ZERO;
            }
        }
        Ok(total)
    }
}
