//! Dice terms, pools and picks.

use smallvec::SmallVec;

use super::{Machine, Working};
use crate::diagnostic::{Eval, Span, Stop, error};
use crate::dice::{Chance, Choice, Die, MOST_DICE, Rolled, Term, places_of};
use crate::number::Number;
use crate::program::{DiceTerm, Expr, ExprKind};
use crate::syntax::ast::Sides;
use crate::value::Value;

/// The log keeps this many rolls, so that a long loop cannot fill the memory with them.
const MOST_LOGGED: usize = 10_000;
/// Stands last in a log that is full.
const NOT_SHOWN: &str = "more rolls, not shown";
/// Up to this many rows, a weighted table is simply scanned.
const SCANNED_ROWS: usize = 32;

impl Machine<'_> {
    /// Rolls a term for its total.
    #[inline(always)]
    pub fn dice(&mut self, term: &DiceTerm, span: Span) -> Eval<Value> {
        if let Sides::Numbered(sides) = &term.sides
            && term.modifiers.is_empty()
            && !self.shows_dice()
            && let Some(count @ 0..=MOST_DICE) = self.plain_number(&term.count)
            && let Some(sides @ 1..=0xffff_ffff) = self.plain_number(sides)
            && let Chance::Seeded(rng) = &mut self.dice.chance
        {
            let mut total = count;
            for _ in 0..count {
                total += rng.below(sides);
            }
            self.seen.rolls += 1;
            self.work(count as usize).map_err(|stop| stop.at(span))?;
            return Ok(Value::Int(total as i64));
        }
        self.any_dice(term, span)
    }

    #[inline(always)]
    fn plain_number(&self, expr: &Expr) -> Option<u64> {
        let number =
            if let ExprKind::Int(n) = expr.kind { n } else { self.peek(expr)?.as_int()? };
        Some(number as u64)
    }

    #[inline(never)]
    fn any_dice(&mut self, term: &DiceTerm, span: Span) -> Eval<Value> {
        self.term(term).and_then(|term| self.roll_total(&term)).map_err(|stop| stop.at(span))
    }

    /// Rolls a term for its kept dice, highest first.
    pub fn pool(&mut self, term: &DiceTerm, span: Span) -> Eval<Value> {
        self.term(term).and_then(|term| self.roll_pool(&term)).map_err(|stop| stop.at(span))
    }

    /// Works out a term's numbers, without rolling it.
    pub fn term(&mut self, term: &DiceTerm) -> Eval<Term> {
        let count = self.dice_number(&term.count)?;
        let sides = term.sides.try_map(|sides| self.dice_number(sides))?;
        let mut modifiers: SmallVec<[_; 4]> = SmallVec::new();
        for modifier in &term.modifiers {
            modifiers.push(modifier.try_map(|n| self.dice_number(n))?);
        }
        Ok(Term::of(count, sides, &modifiers)?)
    }

    fn dice_number(&mut self, expr: &Expr) -> Eval<Number> {
        if let Some(n) = self.plain_int(expr) {
            return Ok(Number::Int(n));
        }
        let value = self.eval(expr)?;
        value.as_number().ok_or_else(|| {
            let message = format!("Dice need a number here, not {}.", self.describe(&value));
            let help = "Put a whole number in the brackets, as in `(level)d6`.";
            Stop::from(error("wrong-type", message).help(help).at(expr.span))
        })
    }

    pub fn roll_total(&mut self, term: &Term) -> Eval<Value> {
        self.seen.rolls += 1;
        let tray = term.roll(&mut self.dice.chance)?;
        let total = tray.total()?;
        self.log(|| Rolled {
            term: term.to_string(),
            total: Some(total),
            dice: tray.dice.to_vec(),
        });
        self.work(tray.thrown as usize)?;
        Ok(Value::Int(total))
    }

    pub fn roll_pool(&mut self, term: &Term) -> Eval<Value> {
        self.seen.rolls += 1;
        let tray = term.roll(&mut self.dice.chance)?;
        self.log(|| Rolled { term: term.to_string(), total: None, dice: tray.dice.to_vec() });
        self.work(tray.thrown as usize)?;
        let mut kept: Vec<i64> = tray.kept().collect();
        kept.sort_unstable();
        Ok(Value::list(kept.into_iter().rev().map(Value::Int).collect())?)
    }

    /// [`Self::weighted`] for the weights of a table, which never change, in logarithmic time.
    pub(super) fn weighted_row(&mut self, weights: &[Number]) -> Eval<usize> {
        if let (Chance::Seeded(rng), true) = (&mut self.dice.chance, weights.len() > SCANNED_ROWS)
            && let totals @ [.., total] = &self
                .caches
                .running_weights
                .entry(weights.as_ptr())
                .or_insert_with(|| running_totals(weights).unwrap_or_default())[..]
        {
            let point = rng.fraction() * total;
            let index = totals.partition_point(|so_far| *so_far <= point && so_far < total);
            self.seen.rolls += 1;
            self.log_picks("weighted pick", weights.len() as u64, &[index as u64]);
            return Ok(index);
        }
        self.weighted(weights)
    }

    /// Picks an index from 0, as likely as its weight.
    pub fn weighted(&mut self, weights: &[Number]) -> Eval<usize> {
        if let Some(weight) = weights.iter().find(|weight| weight.is_negative()) {
            let fault =
                error("bad-weights", format!("A weight cannot be negative, as {weight} is."));
            return Err(fault.help("Give 0 to an item that should never come up.").into());
        }
        if weights.iter().all(|weight| weight.is_zero()) {
            let fault = error("bad-weights", "Every weight is 0, so nothing can be picked.");
            return Err(fault.help("Give at least one item a weight above 0.").into());
        }
        self.seen.rolls += 1;
        let index = self.dice.chance.choose(Choice::Weighted(weights))?;
        self.log_picks("weighted pick", weights.len() as u64, &[index]);
        self.work(weights.len())?;
        Ok(index as usize)
    }

    /// Picks one of so many places, from 0. There must be at least one.
    pub(super) fn pick_place(&mut self, length: u64) -> Eval<u64> {
        self.seen.rolls += 1;
        let place = self.dice.chance.choose(Choice::Among(length))?;
        self.log_picks("pick", length, &[place]);
        Ok(place)
    }

    /// Draws `count` different places out of `length`, which is no smaller.
    pub(super) fn draw_places(&mut self, verb: &str, length: u64, count: u64) -> Eval<Vec<u64>> {
        self.seen.rolls += 1;
        let mut positions = Vec::new();
        for drawn in 0..count {
            self.work(1)?;
            positions.push(self.dice.chance.choose(Choice::Among(length - drawn))?);
        }
        self.log_picks(verb, length, &positions);
        places_of(&positions, &mut |amount| self.work(amount))
    }

    /// Logs the faces that would repeat these picks under `rigged`.
    fn log_picks(&mut self, verb: &str, length: u64, positions: &[u64]) {
        self.log(|| Rolled {
            term: format!("{verb} of {length}"),
            total: None,
            dice: positions.iter().map(|&position| Die::showing(position as i64 + 1)).collect(),
        });
    }

    #[inline(always)]
    fn shows_dice(&self) -> bool {
        self.seen.dice_log.is_some() || self.seen.trace.is_some()
    }

    fn log(&mut self, rolled: impl Fn() -> Rolled) {
        if let Some(log) = &mut self.seen.dice_log {
            if log.len() < MOST_LOGGED && self.seen.dice_logged < MOST_DICE as usize {
                let rolled = rolled();
                self.seen.dice_logged += rolled.dice.len();
                log.push(rolled);
            } else if log.last().is_some_and(|last| last.term != NOT_SHOWN) {
                log.push(Rolled { term: NOT_SHOWN.into(), total: None, dice: Vec::new() });
            }
        }
        self.note(|_| Working::Dice(rolled()));
    }
}

/// The running totals of whole weights, if floats hold them exactly. A search through those ends
/// on the very row that a scan does, so a seed gives the same rolls either way.
fn running_totals(weights: &[Number]) -> Option<Vec<f64>> {
    let mut total = 0u64;
    let add = |weight: &Number| {
        let Number::Int(weight @ 0..) = *weight else { return None };
        total = total.checked_add(weight as u64).filter(|total| *total < 1 << 53)?;
        Some(total as f64)
    };
    weights.iter().map(add).collect::<Option<Vec<f64>>>().filter(|_| total > 0)
}
