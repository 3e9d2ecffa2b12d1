//! Dice terms as sources. A reroll or a clamp changes each kind of die.

use std::collections::BTreeMap;

use super::source::{Counts, Form};
use super::sweep::Fold;
use super::views::window::Cut;
use super::views::{Lane, Part, one};
use crate::dice::Term;
use crate::number::Number;
use crate::odds::question::budget::room_for;
use crate::odds::question::faults::Solve;
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::weights::dense::{LARGEST, whole};
use crate::odds::weights::tally::{Dist, Leak, Tally};
use crate::odds::weights::weight::Weight;
use crate::syntax::ast::{Compare, Explosion, Modifier};
use crate::value::{LazyList, Value};

/// The chance of each face.
pub(super) type Kind<W> = BTreeMap<i64, W>;

pub(super) struct Dice<W> {
    pub kinds: Vec<Kind<W>>,
    /// Counts past the end of a case are 0.
    pub cases: Vec<(Counts, W)>,
    cuts: Vec<Cut>,
    pub leak: Leak<W>,
}

pub(super) fn add_to<W: Weight>(kind: &mut Kind<W>, face: i64, weight: &W) {
    kind.entry(face).or_insert_with(W::zero).add(weight);
}

/// The chance that a die passes a test, and the die given that it does.
pub(super) fn part<W: Weight>(kind: &Kind<W>, test: impl Fn(i64) -> bool) -> (W, Kind<W>) {
    let faces = kind.iter().filter(|(face, _)| test(**face));
    let mass = W::sum(faces.clone().map(|(_, weight)| weight));
    let given = faces.map(|(face, weight)| (*face, weight.over(&mass))).collect();
    (mass, given)
}

pub(super) fn add_dice(counts: &mut Counts, kind: usize, count: u32) {
    counts.resize(counts.len().max(kind + 1), 0);
    counts[kind] += count;
}

impl<W: Weight> Dice<W> {
    pub fn kind(&mut self, kind: Kind<W>) -> usize {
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
    pub fn roll_again(&mut self, test: impl Fn(i64) -> bool, die: &Kind<W>, adds: bool) {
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
    pub fn lose_missing(&mut self, missing: &[W]) {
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
    pub(crate) fn total_of(&mut self, term: &Term) -> Solve<Outcomes<W>> {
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

    fn work_out_total(&mut self, term: &Term) -> Solve<Outcomes<W>> {
        let sides = term.sides.face_count();
        if term.count == 0 {
            return Ok(Outcomes::One(Value::Int(0)));
        }
        room_for(sides as f64, 2)?;
        if term.count == 1 && term.modifiers.is_empty() {
            let faces =
                (0..sides).map(|index| (Value::Int(term.sides.face(index)), W::ratio(1, sides)));
            return Ok(Outcomes::of(Dist::new(faces.collect(), Leak::default())));
        }
        if term.count > 1 && !term.modifiers.iter().any(|modifier| cut_of(modifier).is_some()) {
            let outer = self.negligible;
            self.negligible /= term.count as f64;
            let one = self.work_out_total(&Term { count: 1, ..term.clone() });
            self.negligible = outer;
            if let Some(sum) = self.sum_of_rolls(&one?.odds(), term.count)? {
                return Ok(Outcomes::of(sum));
            }
        }
        let (list, leak) = self.list_of_term(term)?;
        let counted = |face: &Value| match (term.counted(), whole(face)) {
            (Some((compare, n)), Some(face)) => Value::Int(compare.holds(face, n).into()),
            _ => face.clone(),
        };
        let view = self.pools.views.map(list.view, &|face| one(counted(face)));
        let total = self.read(LazyList { view, ..list }, Fold::Sum)?;
        let mut tally = Tally::default();
        total.add_to(&mut tally, mass_after(&leak))?;
        tally.leak.absorb(&leak, &W::one());
        Ok(Outcomes::of(tally.finish()))
    }

    /// `pool(…)`.
    pub(crate) fn pool_of(&mut self, term: &Term) -> Solve<Outcomes<W>> {
        if let Some(known) = self.pools.made.get(term) {
            return Ok(known.clone());
        }
        let (list, leak) = self.list_of_term(term)?;
        self.pools.check_room()?;
        let outcomes = vec![(self.pools.value_of(list)?, mass_after(&leak))];
        let pool = Outcomes::of(Dist::new(outcomes, leak));
        Ok(self.pools.made.entry(term.clone()).or_insert(pool).clone())
    }

    fn list_of_term(&mut self, term: &Term) -> Solve<(LazyList, Leak<W>)> {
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
            return Err(crate::odds::question::faults::Halt::Undecided);
        }
        let leak = dice.leak.clone();
        Ok((self.list_of_dice(dice), leak))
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
        let work = dice.kinds.iter().map(Kind::len).sum::<usize>() * (10 + step.len());
        self.budget.spend(work)?;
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
                    return Err(crate::odds::question::faults::Halt::Undecided);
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

    /// Spells out the dice that the cuts keep, for a modifier that could change which those are.
    fn make_cuts(&mut self, dice: &mut Dice<W>) -> Solve<()> {
        let whole_dice = Dice {
            kinds: std::mem::take(&mut dice.kinds),
            cases: std::mem::take(&mut dice.cases),
            cuts: std::mem::take(&mut dice.cuts),
            leak: dice.leak.clone(),
        };
        let (list, mass) = (self.list_of_dice(whole_dice), mass_after(&dice.leak));
        let lists = self.spell_out(list)?.odds();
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
    fn list_of_dice(&mut self, dice: Dice<W>) -> LazyList {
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
        let kinds: Vec<Vec<W>> = used.iter().map(chances).collect();
        let cases: Vec<(Counts, W)> = dice.cases.iter().map(case).collect();
        let length = cases.iter().map(|(counts, _)| counts.iter().sum()).max().unwrap_or(0);
        let faces: Vec<Value> = faces.into_iter().map(Value::Int).collect();
        let (pools, is_endless) = (&mut self.pools, dice.leak.lost > 0.0);
        let source = match (&kinds[..], &cases[..]) {
            ([chances], [_]) if is_endless => {
                pools.add_source(faces, Form::Die(chances.clone()), true)
            }
            ([chances], [_]) => pools.die(faces.into_iter().zip(chances.iter().cloned()).collect()),
            _ => pools.add_source(faces, Form::Mixed { kinds, cases }, is_endless),
        };
        let all = pools.views.part(Part { lane: Lane(0), source, from: 0, length });
        let view = pools.views.sorted(all, &pools.views[all].items.clone(), &dice.cuts);
        pools.new_list(view, 1)
    }
}

/// The chance of getting past a leak that is known to be tiny.
fn mass_after<W: Weight>(leak: &Leak<W>) -> W {
    if leak.gone.is_zero() { W::one() } else { W::of(Number::Approx(1.0 - leak.lost)) }
}

fn cut_of(modifier: &Modifier<i64>) -> Option<Cut> {
    let (at_front, keeps, count) = match *modifier {
        Modifier::KeepHighest(count) => (true, true, count),
        Modifier::KeepLowest(count) => (false, true, count),
        Modifier::DropHighest(count) => (true, false, count),
        Modifier::DropLowest(count) => (false, false, count),
        _ => return None,
    };
    Some(Cut { at_front, keeps, count: count.clamp(0, 1 << 30) as u32 })
}
