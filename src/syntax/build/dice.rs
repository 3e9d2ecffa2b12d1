//! Dice terms.

use super::number::whole;
use super::{Builder, take};
use crate::diagnostic::{Fallible, Fault, Span, error, warning};
use crate::syntax::ast::*;
use crate::syntax::explain::rolled_twice;
use crate::syntax::grammar::{Pair, Pairs, Rule};

fn constant(digits: i64, span: Span) -> Expr {
    Expr { kind: ExprKind::Number { value: Decimal { digits, places: 0 }, percent: false }, span }
}

impl Builder<'_> {
    /// A dice term, or round brackets, which may turn out to be the count of one.
    pub(super) fn dice_or_group(&mut self, pair: Pair) -> Fallible<Expr> {
        let span = self.span(&pair);
        let parts = &mut pair.into_inner();
        let count = self.amount(parts)?;
        match parts.next() {
            Some(tail) => self.dice(count, tail, span),
            None => count.ok_or_else(|| self.unreadable()),
        }
    }

    fn dice(&mut self, count: Option<Expr>, tail: Pair, span: Span) -> Fallible<Expr> {
        let parts = &mut tail.into_inner();
        let sides = self.sides(parts)?;
        let mut modifiers = Vec::new();
        let mut explosion = None;
        while let Some(pair) = take(parts, Rule::modifier) {
            let place = self.span(&pair);
            let modifier = self.modifier(pair)?;
            match modifier {
                Modifier::Explode(Explosion::NewDie, _) => explosion = Some(place),
                Modifier::KeepHighest(_) | Modifier::KeepLowest(_) => {
                    if let Some(explosion) = explosion.take() {
                        self.report(self.keep_after_explosion(span, explosion));
                    }
                }
                _ => {}
            }
            modifiers.push(modifier);
        }
        if let Some(suffix) = parts.next() {
            self.report(self.unknown_suffix(span, self.span(&suffix)));
        }
        Ok(Expr { kind: ExprKind::Dice(Box::new(Dice { count, sides, modifiers })), span })
    }

    fn amount(&mut self, parts: &mut Pairs) -> Fallible<Option<Expr>> {
        match take(parts, Rule::whole) {
            Some(digits) => Ok(Some(self.number(self.span(&digits)))),
            None => take(parts, Rule::bracketed).map(|pair| self.bracketed(pair)).transpose(),
        }
    }

    fn sides(&mut self, parts: &mut Pairs) -> Fallible<Sides<Expr>> {
        let Some(sides) = self.amount(parts)? else {
            let mark = self.next(parts)?;
            let is_fudge = mark.as_rule() == Rule::fudge;
            return Ok(if is_fudge {
                Sides::Fudge
            } else {
                Sides::Numbered(constant(100, self.span(&mark)))
            });
        };
        match self.source(sides.span) {
            "66" => return Ok(Sides::TensAndUnits),
            "666" => self.report(
                error(
                    "ambiguous-dice",
                    "`d666` could be three d6 read as digits, or one die with 666 faces.",
                )
                .at(Span { start: sides.span.start - 1, ..sides.span })
                .help("Write `d6 * 100 + d66` for the digits, or `d(666)` for the single die."),
            ),
            _ => {}
        }
        Ok(Sides::Numbered(sides))
    }

    fn modifier(&mut self, pair: Pair) -> Fallible<Modifier<Expr>> {
        let span = self.span(&pair);
        let parts = &mut pair.into_inner();
        let word = self.next(parts)?.as_str().to_ascii_lowercase();
        let compare = match take(parts, Rule::compare).map(|sign| sign.as_str()) {
            Some("<") => Compare::Less,
            Some("<=") => Compare::AtMost,
            Some(">") => Compare::Greater,
            Some(">=") => Compare::AtLeast,
            _ => Compare::Equal,
        };
        let minus = take(parts, Rule::negate).map(|minus| self.span(&minus));
        let amount = self.amount(parts)?.map(|amount| match minus {
            Some(minus) => {
                Expr { span: minus.to(amount.span), kind: ExprKind::Negate(Box::new(amount)) }
            }
            None => amount,
        });
        if let Some(style) = word.strip_prefix('!') {
            let explosion = match style {
                "" => Explosion::NewDie,
                "!" => Explosion::SameDie,
                _ => Explosion::Once,
            };
            return Ok(Modifier::Explode(explosion, amount.map(|face| (compare, face))));
        }
        let amount = amount.unwrap_or_else(|| constant(1, span));
        Ok(match word.as_str() {
            "k" | "kh" => Modifier::KeepHighest(amount),
            "kl" => Modifier::KeepLowest(amount),
            "dh" => Modifier::DropHighest(amount),
            "d" | "dl" => Modifier::DropLowest(amount),
            "ro" => Modifier::RerollOnce(compare, amount),
            "rr" => Modifier::Reroll(compare, amount),
            "min" => Modifier::Min(amount),
            "max" => Modifier::Max(amount),
            _ => Modifier::Count(compare, amount),
        })
    }

    fn keep_after_explosion(&self, term: Span, explosion: Span) -> Box<Fault> {
        let before = self.quoted(Span { end: explosion.start, ..term }, "…");
        let after = self.quoted(Span { start: explosion.start, ..term }, "!…");
        warning(
            "keep-after-explosion",
            "After `!`, each extra roll is a die of its own, which is kept or dropped alone.",
        )
        .at(term)
        .help(format!(
            "To add the extra roll to the die that exploded, write `!!`: `{before}!{after}`."
        ))
    }

    fn unknown_suffix(&self, term: Span, suffix: Span) -> Box<Fault> {
        let dice = self.quoted(Span { end: suffix.start, ..term }, "…");
        let written = self.quoted(suffix, "…");
        let (letters, number) =
            written.split_at(written.find(|c: char| c.is_ascii_digit()).unwrap_or(written.len()));
        let one = if number.is_empty() { "1" } else { number };
        let help = match letters.to_lowercase().as_str() {
            "r" => {
                // The comparison of `r<3` was read as an operator.
                let rest = self.layout.text.get(suffix.end as usize..).unwrap_or_default();
                let end = rest
                    .find(|c: char| !(c.is_ascii_digit() || "<>=".contains(c)))
                    .unwrap_or(rest.len());
                let face =
                    if number.is_empty() && (1..10).contains(&end) { &rest[..end] } else { one };
                return error(
                    "ambiguous-dice",
                    "`r` rerolls once in some dice rollers, and again and again in others.",
                )
                .at(suffix)
                .help(format!(
                    "Write `{dice}ro{face}` to reroll once, or `{dice}rr{face}` to reroll until \
                     it no longer applies."
                ));
            }
            word @ ("k" | "d" | "ro" | "rr" | "cs" | "min" | "max") => {
                let example = match word {
                    "cs" => ">=5",
                    "min" | "max" | "k" => "3",
                    _ => "1",
                };
                return error("bad-dice", format!("`{letters}` needs a number straight after it."))
                    .at(suffix)
                    .help(format!(
                        "Write it without spaces, as in `{dice}{word}{example}`, and put a name \
                         in brackets: `{word}(n)`."
                    ));
            }
            "x" if !number.is_empty() => {
                format!("To multiply, write `{dice} * {number}`; to explode, `{dice}!`.")
            }
            "x" | "e" | "ie" | "ex" => format!("To explode the dice, write `{dice}!`."),
            "xo" => format!("To explode the dice once, write `{dice}!o`."),
            word if let Some(twice) = rolled_twice(dice, word) => format!("Write `{twice}`."),
            "h" | "b" | "keep" => format!("To keep the highest, write `{dice}kh{one}`."),
            "l" | "w" => {
                format!("To keep the lowest, write `{dice}kl{one}`; to drop it, `{dice}dl{one}`.")
            }
            "mi" => format!("To set the least that a die shows, write `{dice}min{one}`."),
            "ma" => format!("To set the most that a die shows, write `{dice}max{one}`."),
            "s" | "sd" | "sa" => format!("To see the dice in order, write `pool({dice})`."),
            "t" | "f" | "cf" | "c" => {
                format!("To count dice, write `cs` and a comparison, as in `{dice}cs>=5`.")
            }
            _ => "Dice take `kh kl dh dl` (keep, drop), `! !! !o` (explode), `ro rr` (reroll), \
                  `min max` and `cs` (count)."
                .into(),
        };
        error("bad-dice", format!("`{written}` means nothing after `{dice}`."))
            .at(suffix)
            .help(help)
    }

    /// Roll20 and Foundry roll `[[2d6]]` where it stands.
    pub(super) fn check_inline_roll(&mut self, expr: &Expr) {
        let ExprKind::List(outer) = &expr.kind else { return };
        let [Expr { kind: ExprKind::List(inner), .. }] = &outer[..] else { return };
        let [roll] = &inner[..] else { return };
        let mut first = roll;
        while let ExprKind::Binary(_, left, _) = &first.kind {
            first = left;
        }
        if matches!(first.kind, ExprKind::Dice(_)) {
            self.report(
                warning(
                    "inline-roll",
                    "Double square brackets make a list inside a list; dice roll without them.",
                )
                .at(expr.span)
                .help(format!("Write just `{}`.", self.quoted(roll.span, "2d6")))
                .fix(expr.span, self.source(roll.span)),
            );
        }
    }

    /// Other dice rollers count successes with `10d10>7`.
    pub(super) fn check_glued_comparison(&mut self, left: &Expr, op: BinaryOp, right: &Expr) {
        let ExprKind::Dice(dice) = &left.kind else { return };
        let sign = op.symbol();
        let is_glued = left.span.end as usize + sign.len() == right.span.start as usize;
        let is_several =
            dice.count.as_ref().is_some_and(|count| whole(count).is_none_or(|count| count > 1));
        let is_face = match (&dice.sides, whole(right)) {
            (Sides::Numbered(sides), Some(face)) => {
                whole(sides).is_some_and(|top| (1..=top).contains(&face))
            }
            _ => false,
        };
        let counts = dice.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Count(..)));
        let has_fault = self.faults.last().is_some_and(|fault| fault.is_error());
        if is_glued
            && !has_fault
            && is_several
            && is_face
            && !counts
            && sign.starts_with(['<', '>'])
        {
            let (dice, face) = (self.quoted(left.span, "…"), self.quoted(right.span, "…"));
            self.report(
                warning(
                    "glued-comparison",
                    format!("`{dice}{sign}{face}` compares the total of the dice, not each die."),
                )
                .at(left.span.to(right.span))
                .help(format!(
                    "Write `{dice}cs{sign}{face}` to count successes, or `{dice} {sign} {face}` \
                     for the total."
                )),
            );
        }
    }
}
