//! Makes one lazy list of two: `+` and `zip`.

use std::rc::Rc;

use super::making::{Recipe, by_face, faces_of, fresh};
use super::source::{Counts, Form, Source};
use super::view::{Order, View};
use super::walker::MOST_PAIRED_FACES;
use super::{MOST_KEPT, fresh_view_in};
use crate::odds::question::faults::Solve;
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::weights::tally::Leak;
use crate::odds::weights::weight::Weight;
use crate::value::{Items, Value};

impl<W: Weight> Solver<'_, '_, W> {
    /// `left + right`, if the two can stay lazy.
    pub(crate) fn join_pools(&mut self, left: &Value, right: &Value) -> Solve<Option<Outcomes<W>>> {
        for (one, other) in [(left, right), (right, left)] {
            if one.as_items().is_some_and(Items::is_empty) && super::view_in(other).is_some() {
                return Ok(Some(Outcomes::One(other.clone())));
            }
        }
        let pools = &mut self.pools;
        if pools.sources.len() > MOST_KEPT || fresh_view_in(left).or(fresh_view_in(right)).is_none()
        {
            return Ok(None);
        }
        let (Some(first), Some(second)) = (pools.as_view(left), pools.as_view(right)) else {
            return Ok(None);
        };
        let (one, other) = (pools.source_of(first).clone(), pools.source_of(second).clone());
        let are_plain = [first, second]
            .iter()
            .all(|&view| !pools.views[view].is_cut() && pools.source_of(view).is_independent());
        if !are_plain
            || one.cases.len() * other.cases.len() > 100_000
            || one.most_dice() + other.most_dice() > 1_000_000
        {
            return Ok(None);
        }
        if let Some(runs) = pools
            .runs_in(first)
            .zip(pools.runs_in(second))
            .map(|(a, b)| a.chain(b).collect::<Vec<_>>())
        {
            return Ok(Some(Outcomes::One(fresh(pools.view_of_rolls(runs.into_iter())))));
        }
        let build = |solver: &mut Self| {
            let sides = [(&solver.pools.views[first], &one), (&solver.pools.views[second], &other)];
            let faces = faces_of(sides.iter().flat_map(|(view, _)| &view.items.0));
            let kinds = sides
                .iter()
                .flat_map(|(view, source)| {
                    source.kinds.iter().map(|kind| by_face(&faces, view.items.0.iter().zip(kind)))
                })
                .collect();
            let case = |(a, p): &(Counts, W), (b, q): &(Counts, W)| {
                (a.iter().chain(b).copied().collect(), p.times(q))
            };
            let cases = one
                .cases
                .iter()
                .flat_map(|a| other.cases.iter().map(move |b| case(a, b)))
                .collect();
            Ok((
                solver.pools.add_source(
                    faces,
                    kinds,
                    cases,
                    Form::Joined([first, second]),
                    one.is_endless || other.is_endless,
                ),
                Leak::default(),
            ))
        };
        self.make(Recipe::Joined([first, second]), build).map(Some)
    }

    /// `zip`, if the pairs can stay lazy.
    pub(crate) fn zip_pools(&mut self, left: &Value, right: &Value) -> Solve<Option<Outcomes<W>>> {
        let pools = &mut self.pools;
        if fresh_view_in(left).or(fresh_view_in(right)).is_none() {
            return Ok(None);
        }
        let (Some(first), Some(second)) = (pools.as_view(left), pools.as_view(right)) else {
            return Ok(None);
        };
        let build = |solver: &mut Self| {
            let (ones, others) =
                (&solver.pools.views[first].items.0, &solver.pools.views[second].items.0);
            let pairs = ones.iter().flat_map(|one| {
                others.iter().map(|other| Value::list(vec![one.clone(), other.clone()]))
            });
            let faces: Vec<Value> = pairs.collect::<Result<_, _>>()?;
            let view = View::new(solver.pools.sources.len(), &faces, Order::AsMade, Vec::new());
            let most = solver
                .pools
                .source_of(first)
                .most_dice()
                .min(solver.pools.source_of(second).most_dice());
            let cases = vec![(Counts::from_elem(most, 1), W::one())];
            solver.pools.sources.push(Rc::new(Source {
                faces,
                kinds: Vec::new(),
                cases,
                form: Form::Zip([first, second]),
                is_endless: false,
            }));
            Ok((solver.pools.intern(view), Leak::default()))
        };
        let recipe = Recipe::Zip([first, second]);
        let fits = |view: usize| {
            pools.can_be_walked(view)
                && !pools.views[view].has_gaps()
                && pools.views[view].items.0.len() <= MOST_PAIRED_FACES
        };
        if !(pools.made.contains_key(&recipe) || fits(first) && fits(second)) {
            return Ok(None);
        }
        self.make(recipe, build).map(Some)
    }
}
