//! Pools that are read more than once.
//!
//! Where a fresh pool is about to be copied, the state is split by the answers to that site's
//! readings. If a copy is later asked for another reading, it is added to the site's, and the
//! solver starts again. Past a point, or for code that no reading serves, the site spells its pool
//! out instead.

use std::rc::Rc;

use super::{Pools, Reading, Table, any_lazy, fresh_view_in};
use crate::odds::analysis::facts::Facts;
use crate::odds::question::budget::threshold;
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::{Exits, Frame, Key, States, lazy};
use crate::odds::weights::dense::whole;
use crate::odds::weights::tally::{Dist, Leak};
use crate::odds::weights::weight::Weight;
use crate::value::{Lazy, Value};

/// A pool with no more lists than this is spelt out as soon as it is shared.
const FEW_LISTS: f64 = threshold(12) as f64;
/// One with fewer than this can be spelt out within a second.
const EASY_LISTS: f64 = 200_000.0;
const MOST_READINGS: usize = 24;
/// How often one place in the code may make the solver start again.
const MOST_RESTARTS: usize = 100;

pub(super) struct Site<W> {
    /// `None` once the pool has to be spelt out.
    readings: Option<Vec<Reading>>,
    /// The answers, and a shared pool for each row of them.
    table: Option<(Rc<Table<W>>, Outcomes<W>)>,
}

impl<W: Weight> Pools<W> {
    /// Has every shared pool in these values spelt out from now on.
    pub fn spell_out(&mut self, values: &[Value]) -> Halt {
        let mut sites = Vec::new();
        let mut note = |lazy: &Lazy| {
            if let Lazy::Shared { site, .. } | Lazy::Unread { site } | Lazy::Peeled { site, .. } =
                lazy
            {
                sites.push(*site);
            }
            false
        };
        for value in values {
            any_lazy(value, &mut note);
        }
        sites.dedup();
        sites.into_iter().fold(Halt::Undecided, |_, site| self.change_site(site, None))
    }

    /// The site of a shortcut that holds until its value is spelt out. `None` if that has happened.
    pub(super) fn wager(&mut self, place: usize, part: usize) -> Option<usize> {
        let entry = self.sites.entry((place, usize::MAX - part, Key::default()));
        let site = entry.index();
        let Site { readings, .. } =
            entry.or_insert(Site { readings: Some(Vec::new()), table: None });
        readings.is_some().then_some(site)
    }

    /// The numbers in a frame, on which the readings asked for may depend, as on a target number.
    /// Each setting has readings of its own, unless there turn out to be too many.
    fn setting(&self, place: usize, frame: &Frame) -> Key {
        let is_few = self.restarts.get(&place).is_none_or(|&restarts| restarts < MOST_RESTARTS / 2);
        Key(frame.iter().filter(|value| is_few && whole(value).is_some()).cloned().collect())
    }

    fn change_site(&mut self, site: usize, readings: Option<Vec<Reading>>) -> Halt {
        if let Some((&(place, ..), own)) = self.sites.get_index_mut(site) {
            *own = Site { readings, table: None };
            *self.restarts.entry(place).or_default() += 1;
        }
        Halt::Restart
    }

    /// The answers that a shared pool holds for some readings.
    pub(super) fn recall(
        &mut self,
        site: usize,
        row: usize,
        wanted: &[Reading],
    ) -> Solve<Vec<Value>> {
        let Site { readings: Some(readings), table: Some((table, _)) } = &self.sites[site] else {
            return Err(Halt::Restart);
        };
        let answer = |reading| {
            readings
                .iter()
                .position(|known| known == reading)
                .map(|column| table.rows[row].0[column].clone())
        };
        if let Some(answers) = wanted.iter().map(answer).collect() {
            return Ok(answers);
        }
        let more: Vec<Reading> = readings
            .iter()
            .chain(wanted.iter().filter(|reading| !readings.contains(reading)))
            .copied()
            .collect();
        let view = self.sites.get_index(site).map_or(0, |(&(_, view, _), _)| view);
        // A list that is spelt out is for the evaluator, which is far quicker at each.
        let lists = self.count_lists(view);
        let gain = if lists < EASY_LISTS && more.len() > 3 { 2.0 * more.len() as f64 } else { 2.0 };
        let saves_work = more.len() <= MOST_READINGS && table.rows.len() as f64 * gain < lists;
        Err(self.change_site(site, saves_work.then_some(more)))
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// The outcomes of a value, as values that may be copied.
    pub(crate) fn share(&mut self, place: usize, value: &Value) -> Solve<Outcomes<W>> {
        self.share_in(place, Key::default(), value)
    }

    fn share_in(&mut self, place: usize, setting: Key, value: &Value) -> Solve<Outcomes<W>> {
        let Some(view) = fresh_view_in(value) else { return Ok(self.pools.reveal(value)) };
        let key = (place, view, setting);
        let site = match self.pools.sites.get_index_of(&key) {
            Some(site) => site,
            None => {
                let is_open = self
                    .pools
                    .restarts
                    .get(&place)
                    .is_none_or(|&restarts| restarts < MOST_RESTARTS);
                let readings = (is_open && self.pools.count_lists(view) > FEW_LISTS).then(Vec::new);
                self.pools.sites.insert_full(key, Site { readings, table: None }).0
            }
        };
        let table = match &self.pools.sites[site] {
            Site { table: Some((_, shared)), .. } => return Ok(shared.clone()),
            Site { readings: None, .. } => None,
            Site { readings: Some(readings), .. } if readings.is_empty() => {
                Some(Rc::new(Table { rows: vec![(Vec::new(), W::one())], leak: Leak::default() }))
            }
            Site { readings: Some(readings), .. } => {
                self.pools.table(view, &readings.clone(), self.negligible, &mut self.budget)?
            }
        };
        let Some(table) = table else { return self.expand(view) };
        let pools = table
            .rows
            .iter()
            .enumerate()
            .map(|(row, (_, weight))| (lazy(Lazy::Shared { view, site, row }), weight.clone()));
        let shared = Outcomes::of(Dist::new(pools.collect(), table.leak.clone()));
        self.pools.sites[site].table = Some((table, shared.clone()));
        Ok(shared)
    }

    pub(crate) fn share_all(&mut self, place: usize, got: Outcomes<W>) -> Solve<Outcomes<W>> {
        if self.pools.is_in_any(&got) {
            self.then(got, |solver, value| solver.share(place, &value))
        } else {
            Ok(got)
        }
    }

    /// Shares what an expression is going to copy.
    #[inline]
    pub(crate) fn share_copies(
        &mut self,
        facts: &Facts,
        states: States<W>,
        exits: &mut Exits<W>,
    ) -> Solve<States<W>> {
        if !self.pools.are_in_use() {
            return Ok(states);
        }
        let mut states = self.reveal_all(&facts.copies, states, exits)?;
        for &slot in facts.copies.iter().chain(&facts.measures) {
            let is_due = |pools: &Pools<W>, value: &Value| {
                pools.is_fresh(value)
                    && (facts.copies.contains(&slot) || pools.fixed_length(value).is_none())
            };
            if states.rows.iter().any(|(frame, _)| is_due(&self.pools, &frame[slot])) {
                let share = |solver: &mut Self, frame: &Frame| {
                    let setting = solver.pools.setting(facts.id, frame);
                    solver.share_in(facts.id, setting, &frame[slot])
                };
                states = self.reveal_all(&facts.inputs, states, exits)?;
                states =
                    self.split_each(states, exits, share, |frame, value| frame[slot] = value)?;
                states.merge()?;
            }
        }
        Ok(states)
    }

    /// The outcomes of a value, with nothing lazy left in them.
    pub(crate) fn concrete(&mut self, value: &Value) -> Solve<Outcomes<W>> {
        match (fresh_view_in(value), self.pools.reveal(value)) {
            (Some(view), _) => self.expand(view),
            (None, Outcomes::One(_)) if self.pools.is_in(value) => {
                Err(self.pools.spell_out(std::slice::from_ref(value)))
            }
            (None, plain) => Ok(plain),
        }
    }

    /// Runs an operation that must not meet anything lazy.
    pub(crate) fn on_concrete(
        &mut self,
        values: &mut [Value],
        mut operation: impl FnMut(&mut Self, &mut [Value]) -> Solve<Outcomes<W>>,
    ) -> Solve<Outcomes<W>> {
        if !values.iter().any(|value| self.pools.is_in(value)) {
            return operation(self, values);
        }
        let operands = self.operands(&*values, Self::concrete)?;
        self.product(operands, operation)
    }

    /// Runs an operation that may move the shared pools inside its values, and fails if it looks
    /// into one.
    pub(crate) fn pass_lazily(
        &mut self,
        values: &mut [Value],
        mut operation: impl FnMut(&mut Self, &mut [Value]) -> Solve<Outcomes<W>>,
    ) -> Solve<Outcomes<W>> {
        let outermost = |solver: &mut Self, value: &Value| {
            if matches!(value, Value::Lazy(_)) && !solver.pools.are_nested
                || fresh_view_in(value).is_some()
            {
                solver.concrete(value)
            } else {
                Ok(Outcomes::One(value.clone()))
            }
        };
        if !values.iter().any(|value| self.pools.is_in(value)) {
            return operation(self, values);
        }
        let operands = self.operands(&*values, outermost)?;
        self.product(operands, |solver, values| {
            let before = values.to_vec();
            solver.spell_out_on_fault(&before, |solver| operation(solver, values))
        })
    }

    /// A fault may only mean that the evaluator met one of the shared pools in these values.
    pub(crate) fn spell_out_on_fault(
        &mut self,
        values: &[Value],
        operation: impl FnOnce(&mut Self) -> Solve<Outcomes<W>>,
    ) -> Solve<Outcomes<W>> {
        match operation(self) {
            Err(Halt::Fault(fault))
                if fault.has_a_path() && values.iter().any(|value| self.pools.is_in(value)) =>
            {
                Err(self.pools.spell_out(values))
            }
            result => result,
        }
    }
}
