//! Exploding dice. An explosion that adds dice splits a kind into those that exploded and those
//! that did not, with a case for each number of them.

use super::source::{Counts, binomial};
use super::terms::{Dice, Kind, add_dice, add_to, part};
use crate::odds::question::budget::{refusal, room_for};
use crate::odds::question::faults::Solve;
use crate::odds::solver::Solver;
use crate::odds::weights::dense::Dense;
use crate::odds::weights::tally::{Map, credit};
use crate::odds::weights::weight::Weight;

impl<W: Weight> Solver<'_, '_, W> {
    /// `!!`.
    pub(super) fn compound(
        &mut self,
        dice: &mut Dice<W>,
        die: &Kind<W>,
        explodes: impl Fn(i64) -> bool,
        negligible: f64,
    ) -> Solve<()> {
        let (mut chain, mut open) = (Kind::new(), Kind::from([(0, W::one())]));
        while W::sum(open.values()).to_f64() > negligible {
            self.budget.spend(open.len() * die.len() * 5 * W::sum(open.values().take(1)).cost())?;
            for (so_far, weight) in std::mem::take(&mut open) {
                for (face, own) in die {
                    add_to(
                        if explodes(*face) { &mut open } else { &mut chain },
                        so_far + face,
                        &weight.times(own),
                    );
                }
            }
            room_for(chain.len() as f64, 40)?;
        }
        let missing: Vec<W> = dice
            .kinds
            .iter()
            .map(|kind| part(kind, &explodes).0.times(&W::sum(open.values())))
            .collect();
        self.budget.spend(
            dice.kinds.iter().flat_map(Kind::keys).filter(|face| explodes(**face)).count()
                * chain.len()
                * 5,
        )?;
        dice.roll_again(explodes, &chain, true);
        dice.lose_missing(&missing);
        Ok(())
    }

    /// `!`, followed until the rest is `negligible`; or without that, `!o`.
    pub(super) fn explode(
        &mut self,
        dice: &mut Dice<W>,
        die: &Kind<W>,
        explodes: impl Fn(i64) -> bool,
        negligible: Option<f64>,
    ) -> Solve<()> {
        // Each case is paired with how many of its dice have exploded.
        let mut cases: Map<(Counts, Counts, u32), W> = dice
            .cases
            .drain(..)
            .map(|(counts, weight)| ((counts, Counts::new(), 0), weight))
            .collect();
        for (old, kind) in std::mem::take(&mut dice.kinds).iter().enumerate() {
            let ((hot, hot_die), (cold, cold_die)) =
                (part(kind, &explodes), part(kind, |face| !explodes(face)));
            let (hot_kind, cold_kind) = (dice.kind(hot_die), dice.kind(cold_die));
            for ((mut before, after, exploded), weight) in std::mem::take(&mut cases) {
                let count = before.get_mut(old).map_or(0, std::mem::take);
                self.budget.spend((count as usize + 1) * 20)?;
                for (some, chance) in
                    (0..).zip(binomial(&hot, &cold, count)).filter(|(_, chance)| !chance.is_zero())
                {
                    let mut after = after.clone();
                    add_dice(&mut after, hot_kind, some);
                    add_dice(&mut after, cold_kind, count - some);
                    credit(
                        &mut cases,
                        (before.clone(), after, exploded + some),
                        weight.times(&chance),
                    );
                }
            }
        }
        let ((again, hot_die), (stops, cold_die)) =
            (part(die, &explodes), part(die, |face| !explodes(face)));
        let (hot_kind, last_kind) = (
            dice.kind(hot_die),
            dice.kind(if negligible.is_some() { cold_die } else { die.clone() }),
        );
        let mut merged = Map::default();
        for ((_, mut counts, exploded), weight) in cases {
            add_dice(&mut counts, last_kind, exploded);
            let mut more = Dense::point(0, W::one());
            if let (Some(negligible), 1..) = (negligible, exploded) {
                let (chances, rest) = further_explosions(
                    &again,
                    &stops,
                    exploded,
                    negligible / (10.0 * weight.to_f64()).min(1.0),
                )?;
                more.weights = chances.into();
                dice.leak.lose(&weight.times(&rest));
            }
            self.budget.spend(more.len() * 20)?;
            for (extra, chance) in more.iter() {
                let mut counts = counts.clone();
                add_dice(&mut counts, hot_kind, extra as u32);
                counts.resize(dice.kinds.len(), 0);
                credit(&mut merged, counts, weight.times(chance));
            }
            room_for(merged.len() as f64, 40)?;
        }
        dice.cases = merged.into_iter().collect();
        Ok(())
    }
}

/// The chances that so many chains of explosions add 0, 1, 2… more exploding dice between them, and
/// a bound on the chance of all the rest.
fn further_explosions<W: Weight>(
    again: &W,
    stops: &W,
    chains: u32,
    negligible: f64,
) -> Solve<(Vec<W>, W)> {
    let (chains, mut chances) = (u64::from(chains), Vec::new());
    let mut next = stops.power(chains);
    if next.to_f64() < 1e-290 {
        return Err(refusal());
    }
    loop {
        let more = chances.len() as u64;
        let ratio = again.times(&W::ratio(chains + more, more + 1));
        let rest = next.to_f64() / (1.0 - ratio.to_f64());
        if more > 0 && ratio.to_f64() < 1.0 && rest < negligible {
            return Ok((chances, W::of(crate::number::Number::Approx(rest))));
        }
        room_for(more as f64, 500)?;
        let following = next.times(&ratio).over(&W::one());
        chances.push(std::mem::replace(&mut next, following));
    }
}
