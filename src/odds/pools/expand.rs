//! Spells a fresh list out, for code that no reading serves.

use super::Reading;
use super::reader::Fold;
use super::source::Form;
use super::view::{Order, is_present};
use crate::odds::question::budget::{refusal, room_for};
use crate::odds::question::faults::Solve;
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::{Key, lazy};
use crate::odds::weights::tally::{Map, Tally, credit};
use crate::odds::weights::weight::Weight;
use crate::program::Builtin;
use crate::syntax::ast::BinaryOp;
use crate::value::{Exact, Lazy, Value};

impl<W: Weight> Solver<'_, '_, W> {
    /// Every list that a view can be: as multisets if it is sorted, and otherwise as sequences.
    pub(super) fn expand(&mut self, index: usize) -> Solve<Outcomes<W>> {
        let (view, source) = (self.pools.views[index].clone(), self.pools.source_of(index).clone());
        let reading = Reading { view: index, fold: Fold::List };
        if view.order != Order::AsMade {
            return self.answer(reading)?.ok_or_else(refusal);
        }
        if let Some(known) = self.pools.answers.get(&reading) {
            return Ok(known.clone());
        }
        let list = lazy(Lazy::Fresh { view: index });
        let lists = match source.form {
            Form::Joined(sides) | Form::Zip(sides) => {
                let sides = self.operands(sides, Self::expand)?;
                room_for(
                    sides.iter().map(|side| side.len() as f64).product(),
                    source.most_dice() as usize + 8,
                )?;
                let items: Map<Exact, &Value> =
                    source.faces.iter().cloned().map(Exact).zip(&view.items.0).collect();
                self.product(sides, |solver, sides| {
                    let made = match source.form {
                        Form::Zip(_) => solver.machine.builtin(Builtin::Zip, sides)?,
                        _ => solver.machine.binary(
                            BinaryOp::Add,
                            sides[0].clone(),
                            sides[1].clone(),
                        )?,
                    };
                    let shown = made
                        .as_items()
                        .into_iter()
                        .flat_map(|faces| faces.iter())
                        .filter_map(|face| items.get(&Exact(face)));
                    Ok(Outcomes::One(Value::list(
                        shown.filter(|item| is_present(item)).map(|&item| item.clone()).collect(),
                    )?))
                })?
            }
            _ => self.sequences(&list, index)?,
        };
        self.pools.keep_answer(reading, &lists);
        Ok(lists)
    }

    fn sequences(&mut self, list: &Value, index: usize) -> Solve<Outcomes<W>> {
        let length = self.pools.source_of(index).most_dice() as usize;
        room_for(self.pools.count_lists(index), length + 8)?;
        let mut walker = self.pools.walker(list, false).ok_or_else(refusal)?;
        let mut open: Map<(u64, Key), W> = walker
            .starts()
            .into_iter()
            .map(|(place, weight)| ((place, Key::default()), weight))
            .collect();
        let mut tally = Tally::default();
        while !open.is_empty() {
            for ((place, so_far), weight) in std::mem::take(&mut open) {
                if place == super::Walker::<W>::END {
                    Outcomes::One(Value::list(so_far.0.into_vec())?).add_to(&mut tally, weight)?;
                    continue;
                }
                let mut work = 0;
                walker.step(place, &mut self.budget, |item, place, chance| {
                    let longer =
                        Key(so_far.0.iter().chain(item.map(|(_, item)| item)).cloned().collect());
                    work += 15 + longer.0.len();
                    credit(&mut open, (place, longer), weight.times(chance));
                    room_for(open.len() as f64, length + 8)
                })?;
                self.budget.spend(work)?;
            }
        }
        Ok(Outcomes::of(tally.finish()))
    }
}

impl<W: Weight> super::Pools<W> {
    /// Roughly how many lists a view can be. It errs on the low side where that is hard to tell.
    pub(super) fn count_lists(&self, index: usize) -> f64 {
        let (view, source) = (&self.views[index], self.source_of(index));
        let different = |faces: &mut dyn Iterator<Item = &Value>| {
            faces
                .filter(|item| is_present(item))
                .map(|item| Exact(item.clone()))
                .collect::<rustc_hash::FxHashSet<_>>()
                .len() as f64
        };
        let dice =
            super::view::Window::new(&view.cuts, source.most_dice(), true).size(source.most_dice());
        let items = different(&mut view.items.0.iter());
        match (&source.form, view.order) {
            (Form::Rolls(runs), Order::AsMade) => runs
                .iter()
                .map(|run| {
                    let mut faces = view
                        .items
                        .0
                        .iter()
                        .zip(&source.kinds[run.kind])
                        .filter(|(_, chance)| !chance.is_zero())
                        .map(|(item, _)| item);
                    different(&mut faces).max(1.0).powf(run.count.into())
                })
                .product(),
            (Form::Deck(_), Order::AsMade) if view.has_gaps() => items,
            (Form::Deck(_), Order::AsMade) => {
                (0..dice).map(|drawn| (items - f64::from(drawn)).max(1.0)).product()
            }
            (Form::Joined(sides) | Form::Zip(sides), Order::AsMade) => {
                sides.iter().map(|&side| self.count_lists(side)).product()
            }
            _ => (1..items as u32)
                .fold(1.0, |lists, more| lists * f64::from(dice + more) / f64::from(more)),
        }
    }
}
