//! Dice terms.

use super::{Builder, take};
use crate::diagnostic::{Fallible, Span, error};
use crate::syntax::ast::*;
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
        let (mut modifiers, mut places) = (Vec::new(), Vec::new());
        while let Some(pair) = take(parts, Rule::modifier) {
            places.push(self.span(&pair));
            modifiers.push(self.modifier(pair)?);
        }
        let dice = Dice { count, sides, modifiers };
        match parts.next() {
            Some(suffix) => self.report(self.unknown_suffix(&dice, span, self.span(&suffix))),
            None => self.check_habits(&dice, span, &places),
        }
        Ok(Expr { kind: ExprKind::Dice(Box::new(dice)), span })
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
}
