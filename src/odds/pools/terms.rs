//! Dice terms as sources.
//!
//! A reroll or a clamp changes each kind of die. An explosion that adds dice splits a kind into
//! those that exploded and those that did not, with a case for each number of them.

use std::collections::BTreeMap;

use super::Reading;
use super::making::Recipe;
use super::reader::Fold;
use super::source::{Counts, Form, Source, binomial};
use super::view::{Cut, Order, View};
use crate::dice::Term;
use crate::odds::budget::{refusal, room_for};
use crate::odds::dense::{Dense, LARGEST, whole};
use crate::odds::faults::Solve;
use crate::odds::solver::{Got, Solver};
use crate::odds::tally::{Dist, Leak, Map, Tally, credit};
use crate::odds::weight::Weight;
use crate::syntax::ast::{Compare, Explosion, Modifier};
use crate::value::Value;

/// The chance of each face.
type Kind<W> = BTreeMap<i64, W>;

struct Dice<W> {
    kinds: Vec<Kind<W>>,
    /// Counts past the end of a case are 0.
    cases: Vec<(Counts, W)>,
    cuts: Vec<Cut>,
    leak: Leak<W>,
}

fn add_to<W: Weight>(kind: &mut Kind<W>, face: i64, weight: &W) {
    kind.entry(face).or_insert_with(W::zero).add(weight);
}

/// The chance that a die passes a test, and the die given that it does.
fn part<W: Weight>(kind: &Kind<W>, test: impl Fn(i64) -> bool) -> (W, Kind<W>) {
    let faces = kind.iter().filter(|(face, _)| test(**face));
    let mass = W::sum(faces.clone().map(|(_, weight)| weight));
    let given = faces.map(|(face, weight)| (*face, weight.over(&mass))).collect();
    (mass, given)
}

fn add_dice(counts: &mut Counts, kind: usize, count: u32) {
    counts.resize(counts.len().max(kind + 1), 0);
    counts[kind] += count;
}

impl<W: Weight> Dice<W> {
    fn kind(&mut self, kind: Kind<W>) -> usize {
        self.kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
            self.kinds.push(kind);
            self.kinds.len() - 1
        })
    }

    /// Puts what `replace` gives in the place of each face.
    fn change(&mut self, replace: impl Fn(i64, &W, &mut Kind<W>)) {
        for kind in &mut self.kinds {
            std::mem::take(kind).iter().for_each(|(face, weight)| replace(*face, weight, kind));
        }
    }

    /// The faces that pass a test are rolled anew on `die`, which replaces them or adds to them.
    fn roll_again(&mut self, test: impl Fn(i64) -> bool, die: &Kind<W>, adds: bool) {
        for kind in &mut self.kinds {
            let mut again = Kind::new();
            for (face, weight) in kind.extract_if(.., |face, _| test(*face)) {
                add_to(&mut again, if adds { face } else { 0 }, &weight);
            }
            for (start, weight) in again {
                die.iter().for_each(|(face, own)| add_to(kind, start + face, &weight.times(own)));
            }
        }
    }

    /// Loses each die's chance of outlasting the explosions that are followed.
    fn lose_missing(&mut self, missing: &[W]) {
        for (kind, missing) in missing.iter().enumerate().filter(|(_, missing)| !missing.is_zero())
        {
            let (mass, rescaled) = part(&self.kinds[kind], |_| true);
            self.kinds[kind] = rescaled;
            let mut own = Leak::default();
            own.lose(missing);
            for (counts, weight) in &mut self.cases {
                let count = counts.get(kind).copied().unwrap_or(0).into();
                self.leak.absorb(&own.repeated(&mass, count), weight);
                *weight = weight.times(&mass.power(count));
            }
        }
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// The outcomes of a dice term.
    pub(in crate::odds) fn total_of(&mut self, term: &Term) -> Solve<Got<W>> {
        if let Some(known) = self.pools.totals.get(term) {
            return Ok(known.clone());
        }
        let total = self.work_out_total(term)?;
        if self.pools.totals.len() * total.len() > 4_000_000 {
            self.pools.totals.clear();
        }
        self.pools.totals.insert(term.clone(), total.clone());
        Ok(total)
    }

    fn work_out_total(&mut self, term: &Term) -> Solve<Got<W>> {
        let sides = term.sides.face_count();
        if term.count == 0 {
            return Ok(Got::One(Value::Int(0)));
        }
        room_for(sides as f64, 2)?;
        if term.count == 1 && term.modifiers.is_empty() {
            let faces =
                (0..sides).map(|index| (Value::Int(term.sides.face(index)), W::ratio(1, sides)));
            return Ok(Got::of(Dist::new(faces.collect(), Leak::default())));
        }
        if term.count > 1 && !term.modifiers.iter().any(|modifier| cut_of(modifier).is_some()) {
            let outer = self.negligible;
            self.negligible /= term.count as f64;
            let one = self.work_out_total(&Term { count: 1, ..term.clone() });
            self.negligible = outer;
            if let Some(sum) = self.sum_of_rolls(&one?.odds(), term.count)? {
                return Ok(Got::of(sum));
            }
        }
        let (view, leak) = self.view_of_term(term)?;
        let counted = |face: &Value| match (term.counted(), whole(face)) {
            (Some((compare, n)), Some(face)) => Value::Int(compare.holds(face, n).into()),
            _ => face.clone(),
        };
        let view =
            self.pools.views[view].with_items(self.pools.views[view].items.0.iter().map(counted));
        let reading = Reading { view: self.pools.intern(view), fold: Fold::Sum };
        let total = self.answer(reading)?.ok_or_else(refusal)?;
        let mut tally = Tally::default();
        total.add_to(&mut tally, self.pools.mass_after(&leak))?;
        tally.leak.absorb(&leak, &W::one());
        Ok(Got::of(tally.finish()))
    }

    /// `pool(…)`.
    pub(in crate::odds) fn pool_of(&mut self, term: &Term) -> Solve<Got<W>> {
        self.make(Recipe::Pool(term.clone()), |solver| solver.view_of_term(term))
    }

    fn view_of_term(&mut self, term: &Term) -> Solve<(usize, Leak<W>)> {
        let sides = if term.count == 0 { 1 } else { term.sides.face_count() };
        room_for(sides as f64, 40)?;
        self.budget.spend(sides as usize * 20)?;
        let die: Kind<W> =
            (0..sides).map(|index| (term.sides.face(index), W::ratio(1, sides))).collect();
        let cases = vec![(Counts::from_elem(term.count as u32, 1), W::one())];
        let mut dice =
            Dice { kinds: vec![die.clone()], cases, cuts: Vec::new(), leak: Leak::default() };
        for step in term.steps().filter(|_| term.count > 0) {
            self.modify(&mut dice, step, &die, term)?;
        }
        let largest = dice
            .kinds
            .iter()
            .flat_map(Kind::keys)
            .map(|face| face.unsigned_abs())
            .max()
            .unwrap_or(0);
        if largest as f64 * 2e6 > LARGEST as f64 {
            return Err(crate::odds::faults::Halt::Undecided);
        }
        let leak = dice.leak.clone();
        Ok((self.view_of_dice(dice), leak))
    }

    fn modify(
        &mut self,
        dice: &mut Dice<W>,
        step: &[Modifier<i64>],
        die: &Kind<W>,
        term: &Term,
    ) -> Solve<()> {
        let rerolls = |face| step.iter().any(|modifier| modifier.rerolls(face));
        if let Some(cut) = cut_of(&step[0]) {
            dice.cuts.push(cut);
            return Ok(());
        }
        match step[0] {
            Modifier::Min(n) => dice.change(|face, weight, kind| add_to(kind, face.max(n), weight)),
            Modifier::Max(n) => dice.change(|face, weight, kind| add_to(kind, face.min(n), weight)),
            Modifier::Count(..) => {}
            _ if !dice.cuts.is_empty() => {
                self.make_cuts(dice)?;
                self.modify(dice, step, die, term)?;
            }
            Modifier::Explode(how, on) => {
                if dice
                    .kinds
                    .iter()
                    .flat_map(Kind::keys)
                    .any(|face| face.unsigned_abs() > LARGEST as u64)
                {
                    return Err(crate::odds::faults::Halt::Undecided);
                }
                let (compare, n) = on.unwrap_or((Compare::Equal, term.sides.top()));
                let explodes = |face| compare.holds(face, n);
                let negligible = self.negligible
                    / dice
                        .cases
                        .iter()
                        .map(|(counts, _)| counts.iter().sum::<u32>())
                        .fold(1, u32::max) as f64;
                match how {
                    Explosion::SameDie => self.compound(dice, die, explodes, negligible)?,
                    _ => self.explode(
                        dice,
                        die,
                        explodes,
                        Some(negligible).filter(|_| how == Explosion::NewDie),
                    )?,
                }
            }
            Modifier::RerollOnce(..) => dice.roll_again(rerolls, die, false),
            _ => dice.roll_again(rerolls, &part(die, |face| !rerolls(face)).1, false),
        }
        Ok(())
    }

    /// `!!`.
    fn compound(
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
    fn explode(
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

    /// Spells out the dice that the cuts keep, for a modifier that could change which those are.
    fn make_cuts(&mut self, dice: &mut Dice<W>) -> Solve<()> {
        let whole_dice = Dice {
            kinds: std::mem::take(&mut dice.kinds),
            cases: std::mem::take(&mut dice.cases),
            cuts: std::mem::take(&mut dice.cuts),
            leak: dice.leak.clone(),
        };
        let (view, mass) = (self.view_of_dice(whole_dice), self.pools.mass_after(&dice.leak));
        let lists = self.answer(Reading { view, fold: Fold::List })?.ok_or_else(refusal)?.odds();
        dice.leak.absorb(&lists.leak, &mass);
        for (list, weight) in &lists.outcomes {
            self.budget.spend(50 * dice.kinds.len())?;
            let mut counts = Counts::new();
            for face in list
                .as_items()
                .into_iter()
                .flat_map(|items| items.iter())
                .filter_map(|face| whole(&face))
            {
                add_dice(&mut counts, dice.kind(Kind::from([(face, W::one())])), 1);
            }
            dice.cases.push((counts, weight.times(&mass)));
        }
        Ok(())
    }

    /// The cases are rescaled to add up to 1.
    fn view_of_dice(&mut self, dice: Dice<W>) -> usize {
        let count_of = |counts: &Counts, kind: usize| counts.get(kind).copied().unwrap_or(0);
        let is_used =
            |&kind: &usize| dice.cases.iter().any(|(counts, _)| count_of(counts, kind) > 0);
        let used: Vec<usize> = (0..dice.kinds.len()).filter(is_used).collect();
        let mut faces: Vec<i64> =
            used.iter().flat_map(|&kind| dice.kinds[kind].keys().copied()).collect();
        faces.sort_unstable_by(|a, b| b.cmp(a));
        faces.dedup();
        let chances = |&kind: &usize| {
            faces
                .iter()
                .map(|face| dice.kinds[kind].get(face).cloned().unwrap_or_else(W::zero))
                .collect()
        };
        let mass = W::sum(dice.cases.iter().map(|(_, weight)| weight));
        let case = |(counts, weight): &(Counts, W)| {
            (used.iter().map(|&kind| count_of(counts, kind)).collect(), weight.over(&mass))
        };
        let source = Source {
            kinds: used.iter().map(chances).collect(),
            cases: dice.cases.iter().map(case).collect(),
            faces: faces.into_iter().map(Value::Int).collect(),
            form: Form::Sorted,
            is_endless: dice.leak.lost > 0.0,
        };
        let view = View::new(self.pools.sources.len(), &source.faces, Order::Falling, dice.cuts);
        self.pools.sources.push(source.into());
        self.pools.intern(view)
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

fn cut_of(modifier: &Modifier<i64>) -> Option<Cut> {
    let (at_top, keeps, count) = match *modifier {
        Modifier::KeepHighest(count) => (true, true, count),
        Modifier::KeepLowest(count) => (false, true, count),
        Modifier::DropHighest(count) => (true, false, count),
        Modifier::DropLowest(count) => (false, false, count),
        _ => return None,
    };
    Some(Cut { at_top, keeps, count: count.clamp(0, 1 << 30) as u32 })
}
