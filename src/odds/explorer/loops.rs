//! A `while` loop as a Markov chain, on behalf of the solver.

use crate::odds::analysis::facts::Facts;
use crate::odds::chains::graph::NodeId;
use crate::odds::chains::search::search;
use crate::odds::explorer::atoms::Atom;
use crate::odds::explorer::routine::{Register, Routine};
use crate::odds::explorer::sites::Instance;
pub(crate) use crate::odds::explorer::steps::SHORT_LOOP;
use crate::odds::explorer::{Explorer, Source, State};
use crate::odds::question::faults::Solve;
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::{Exits, States};
use crate::odds::weights::weight::Weight;
use crate::program::{Expr, Slot};
use crate::value::Value;

impl<'p, W: Weight> Solver<'_, 'p, W> {
    /// The states in which a loop ends. The `sums` are slots that it only adds to, and whose
    /// numbers are not wanted: they end as 0.
    pub(crate) fn explore_loop(
        &mut self,
        (parts, facts): (&'p [Expr; 2], &Facts),
        sums: &[Slot],
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let states = self.reveal_all(&facts.usage.assigns.list(), states, exits)?;
        if states.is_empty() {
            return Ok(states);
        }
        loop {
            let mut explorer = Explorer::new(self, false);
            let left = explorer.solve_loop((parts, facts), sums, &states, exits);
            if !explorer.must_start_again {
                return left.map_err(|halt| explorer.name_the_crowd(halt));
            }
        }
    }
}

impl<'p, W: Weight> Explorer<'_, '_, 'p, W> {
    fn solve_loop(
        &mut self,
        (parts, facts): (&'p [Expr; 2], &Facts),
        sums: &[Slot],
        states: &States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        let (slots, varying) = (states.rows[0].0.len(), states.varying());
        let is_lazy = |slot: Slot| states.rows.iter().any(|(frame, _)| self.is_lazy(&frame[slot]));
        let lazy: Vec<Slot> = (0..slots).filter(|&slot| is_lazy(slot)).collect();
        let changes = |slot: Slot| facts.usage.assigns.has(slot) || lazy.contains(&slot);
        let is_touched = |slot: Slot| changes(slot) || facts.usage.reads.has(slot);
        let is_kept = |&slot: &Slot| {
            let is_wanted = facts.live_after.has(slot) || !facts.dead.contains(&slot);
            is_touched(slot) && is_wanted && !sums.contains(&slot)
        };
        let kept: Vec<Slot> = (0..slots).filter(is_kept).collect();
        // What the loop does not touch only has to come out again as it went in.
        let untouched: Vec<Slot> =
            varying.iter().copied().filter(|&slot| !is_touched(slot)).collect();
        let (groups, group_count) = states.groups(&untouched);
        let is_fixed = |routine: &Routine, register: Register| match register {
            _ if register == routine.caller() => group_count == 1,
            Register(slot) if slot < slots => !changes(slot) && !varying.contains(&slot),
            _ => register == routine.setting(),
        };
        let source =
            Source::Loop { body: &parts[1], slots, kept: kept.clone(), sums: sums.to_vec() };
        let instance = self.instance(source, slots, |it| it.of_loop(parts, &kept, sums), is_fixed);

        let (routine, mut templates, mut starts) = (&instance.routine, Vec::new(), Vec::new());
        for ((frame, weight), group) in states.rows.iter().zip(groups) {
            if group == templates.len() {
                let mut template = frame.clone();
                facts.dead.iter().for_each(|&slot| template[slot] = Value::None);
                templates.push(template);
            }
            // No caller has a negative number, so the group can ride in its place.
            let extras = [
                (routine.caller(), Value::Int(!(group as i64))),
                (routine.setting(), Value::Int(0)),
            ];
            let values = (0..).map(Register).zip(frame.iter().cloned()).chain(extras);
            let first = self.move_into(&instance, routine.start, values)?;
            let start = self.make(first);
            self.writes.truncate(first.first_write as usize);
            starts.push((self.walk(start)?, weight.clone()));
        }
        let negligible = self.solver.negligible;
        let settled = search(self, &starts, negligible, |it| {
            it.graph.settle(&starts, &mut it.solver.budget)
        })?;
        if self.must_start_again {
            return Ok(States::default());
        }

        exits.returned.leak.absorb(&settled.leak, &W::one());
        let mut left = States::default();
        for (node, weight) in settled.ends {
            match self.result(node) {
                Some(value) => Outcomes::One(value).add_to(&mut exits.returned, weight)?,
                None => left.rows.push((self.frame_at(&instance, node, &templates), weight)),
            }
        }
        self.solver.budget.spend(left.len() * 20)?;
        Ok(left)
    }

    fn frame_at(&self, instance: &Instance, node: NodeId, templates: &[Vec<Value>]) -> Vec<Value> {
        let State { site, row, .. } = self.states[node.index()];
        let key = || {
            self.sites[site.index()]
                .states
                .key(row)
                .map(|(index, atom)| (instance.register(index), atom))
        };
        let caller = key().find(|(register, _)| *register == instance.routine.caller());
        let group =
            caller.and_then(|(_, atom): (_, Atom)| atom.as_whole()).map_or(0, |n| !n as usize);
        let mut frame = templates[group].clone();
        for (Register(slot), atom) in
            key().filter(|(register, _)| register.0 < instance.routine.slots)
        {
            frame[slot] = self.atoms.value(atom);
        }
        frame
    }
}
