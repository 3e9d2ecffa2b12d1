//! Dice as other rollers spell them, which here mean something else or nothing.

use super::Builder;
use super::number::whole;
use crate::diagnostic::{Fault, Span, error, warning};
use crate::syntax::ast::*;
use crate::syntax::explain::{modified, rolled_twice, split_count};

/// No habit has more modifiers, and looking at each takes longer the more come before it.
const MOST_MODIFIERS: usize = 20;

/// How many dice are kept after some modifiers, if their text tells.
fn dice_kept(dice: &Dice, modifiers: usize) -> Option<i64> {
    let count = dice.count.as_ref().map_or(Some(1), whole)?;
    dice.modifiers[..modifiers].iter().try_fold(count, |count, modifier| match modifier {
        Modifier::KeepHighest(n) | Modifier::KeepLowest(n) => Some(count.min(whole(n)?)),
        Modifier::DropHighest(n) | Modifier::DropLowest(n) => Some((count - whole(n)?).max(0)),
        Modifier::Explode(Explosion::NewDie | Explosion::Once, _) => None,
        _ => Some(count),
    })
}

fn is_one_d20(dice: &Dice) -> bool {
    matches!(&dice.sides, Sides::Numbered(sides) if whole(sides) == Some(20))
        && dice_kept(dice, dice.modifiers.len()) == Some(1)
}

/// A number with any comparison before it, as in `<=3`, and what follows it.
fn split_condition(text: &str) -> (&str, &str) {
    let number = text.trim_start_matches(['<', '>', '=']);
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_one = rest.len() < number.len() && text.len() - rest.len() < 10;
    if is_one { text.split_at(text.len() - rest.len()) } else { ("", text) }
}

/// A condition of a dice term as an operator and its number: `>= 8`, or `== 6` for a bare `6`.
fn comparison(condition: &str) -> String {
    let number = condition.trim_start_matches(['<', '>', '=']);
    match &condition[..condition.len() - number.len()] {
        "" | "=" => format!("== {number}"),
        sign => format!("{sign} {number}"),
    }
}

impl<'a> Builder<'a> {
    /// Warns of a term that is legal, but unlikely to be what was meant. `places` has the span of
    /// each modifier.
    pub(super) fn check_habits(&mut self, dice: &Dice, term: Span, places: &[Span]) {
        let mut explosion = None;
        for (index, (modifier, &place)) in
            dice.modifiers.iter().zip(places).enumerate().take(MOST_MODIFIERS)
        {
            let fault = match modifier {
                Modifier::Explode(Explosion::NewDie, _) => {
                    explosion = Some(place);
                    None
                }
                Modifier::KeepHighest(_) | Modifier::KeepLowest(_) => {
                    explosion.take().map(|explosion| self.keep_after_explosion(term, explosion))
                }
                Modifier::DropHighest(_) | Modifier::DropLowest(_)
                    if dice_kept(dice, index) > Some(0)
                        && dice_kept(dice, index + 1) == Some(0) =>
                {
                    Some(self.all_dropped(term, place))
                }
                Modifier::Count(..) => self.count_of_one(dice, term, place),
                _ => None,
            };
            fault.into_iter().for_each(|fault| self.report(fault));
        }
    }

    /// Some rollers read `1d4d6` as a d4 that says how many d6 to roll.
    fn all_dropped(&self, term: Span, drop: Span) -> Box<Fault> {
        let before = self.quoted(Span { end: drop.start, ..term }, "…");
        let rest = self.quoted(Span { start: drop.start, ..term }, "d…");
        let written = self.quoted(drop, "d…");
        let message = format!("`{written}` drops every die of `{before}`, so this is always 0.");
        let is_die = written[1..].starts_with(|c: char| c.is_ascii_digit()) && &written[1..] != "1";
        warning("all-dice-dropped", message).at(term).help(match is_die {
            true => format!("Write `({before}){rest}` to roll that many dice, or `{before} + {rest}` to add them."),
            false => "Drop fewer dice than are rolled, as in `4d6dl1`.".into(),
        })
    }

    /// In Roll20, the `cs` of `1d20cs>19+5` only colours a critical hit.
    fn count_of_one(&self, dice: &Dice, term: Span, count: Span) -> Option<Box<Fault>> {
        let after = self.layout.text.get(term.end as usize..)?.strip_prefix(['+', '-']);
        let adds_number = after.is_some_and(|it| {
            !split_condition(it).0.is_empty() && !split_condition(it).1.starts_with(['d', 'D'])
        });
        let is_one = dice_kept(dice, dice.modifiers.len()) == Some(1);
        if count.end != term.end || !(is_one_d20(dice) || is_one && adds_number) {
            return None;
        }
        let rolled = self.quoted(Span { end: count.start, ..term }, "…");
        let test = comparison(self.quoted(Span { start: count.start + 2, ..count }, "…"));
        let message =
            "`cs` does not mark a critical hit. It counts successes, so this gives 0 or 1.";
        let help = format!(
            "Write `{rolled}` for the die itself, or `number({rolled} {test})` for the 0 or 1."
        );
        Some(warning("one-die-counted", message).at(term).help(help))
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

    /// The fault of letters after a term that are no modifier.
    pub(super) fn unknown_suffix(&self, dice: &Dice, term: Span, suffix: Span) -> Box<Fault> {
        let written = self.quoted(Span { end: suffix.start, ..term }, "…");
        let shown = self.quoted(suffix, "…");
        let letters = shown.split(|c: char| c.is_ascii_digit()).next().unwrap_or(shown);
        // The comparison of `r<3` was read as an operator.
        let after =
            self.layout.text.get(suffix.start as usize + letters.len()..).unwrap_or_default();
        let (condition, _) = split_condition(after);
        let word = letters.to_lowercase();
        let fault = match word.as_str() {
            "r" => error(
                "ambiguous-dice",
                "`r` rerolls once in some dice rollers, and again and again in others.",
            ),
            "k" | "d" | "ro" | "rr" | "cs" | "min" | "max" => {
                error("bad-dice", format!("`{letters}` needs a number straight after it."))
            }
            _ => error("bad-dice", format!("`{shown}` means nothing after `{written}`.")),
        };
        fault.at(suffix).help(suffix_help(dice, written, &word, condition))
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
                .help(match sign {
                    "<" | ">" => format!(
                        "Write `{dice}cs{sign}={face}` to count successes as Roll20 does, \
                         `{dice}cs{sign}{face}` to leave out the {face}, or `{dice} {sign} {face}` \
                         for the total."
                    ),
                    _ => format!(
                        "Write `{dice}cs{sign}{face}` to count successes, or `{dice} {sign} {face}` \
                         for the total."
                    ),
                }),
            );
        }
    }
}

/// The spelling here of what other rollers mean by a `word` and its `condition` after a term.
fn suffix_help(dice: &Dice, whole: &str, word: &str, condition: &str) -> String {
    let or = |usual| if condition.is_empty() { usual } else { condition };
    let number = Some(condition).filter(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let ((rolled, counted), one) = (split_count(whole), number.unwrap_or("1"));
    let with = |modifier: &str, amount: &str| modified(whole, &format!("{modifier}{amount}"));
    let is_one_die = dice_kept(dice, dice.modifiers.len()) == Some(1);
    match word {
        "r" => format!(
            "Write `{}` to reroll once, or `{}` to reroll until it no longer applies.",
            with("ro", or("1")),
            with("rr", or("1"))
        ),
        "k" | "d" | "ro" | "rr" | "cs" | "min" | "max" => {
            let example = match word {
                "cs" => "5d10cs>=8".into(),
                "d" if is_one_die => "4d6d1".into(),
                "min" | "max" | "k" => with(word, "3"),
                _ => with(word, "1"),
            };
            format!(
                "Write it without spaces, as in `{example}`, and put a name in brackets: `{word}(n)`."
            )
        }
        "x" if let Some(factor) = number => {
            format!("To multiply, write `{whole} * {factor}`; to explode, `{}`.", with("!", ""))
        }
        "x" | "e" | "ie" | "ex" => {
            format!("To explode the dice, write `{}`.", with("!", condition))
        }
        "xo" => format!("To explode the dice once, write `{}`.", with("!o", condition)),
        word if let Some(twice) = rolled_twice(whole, word) => format!("Write `{twice}`."),
        "h" | "b" | "keep" => format!("To keep the highest, write `{}`.", with("kh", one)),
        "l" | "w" if is_one_die => format!("To keep the lowest, write `{}`.", with("kl", one)),
        "l" | "w" => format!(
            "To keep the lowest, write `{}`; to drop it, `{}`.",
            with("kl", one),
            with("dl", one)
        ),
        "mi" => format!("To set the least that a die shows, write `{}`.", with("min", one)),
        "ma" => format!("To set the most that a die shows, write `{}`.", with("max", one)),
        "s" | "sd" | "sa" => format!("To see the dice in order, write `pool({rolled})`."),
        "cf" if is_one_die => format!(
            "No letters mark a critical hit or a fumble. Write `{rolled}`, and compare what it gives."
        ),
        "f" | "cf" | "df" if let Some(success) = counted.get(2..) => format!(
            "To take the failures from the successes, write \
             `sum(pool({rolled}).map(fn(die) => number(die {}) - number(die {})))`.",
            comparison(success),
            comparison(or("1"))
        ),
        "t" | "c" | "f" | "cf" if is_one_die => {
            format!(
                "To test one die, compare it: `{rolled} {}`.",
                comparison(&counted_faces(word, condition))
            )
        }
        "t" | "c" | "f" | "cf" => {
            format!(
                "To count dice, write `cs` and a comparison: `{rolled}cs{}`.",
                counted_faces(word, condition)
            )
        }
        _ => "Dice take `kh kl dh dl` (keep, drop), `! !! !o` (explode), `ro rr` (reroll), \
              `min max` and `cs` (count)."
            .into(),
    }
}

/// A bare target number counts itself and all above, and a bare failure itself and all below.
fn counted_faces(word: &str, condition: &str) -> String {
    match (word.ends_with('f'), condition) {
        (_, compared) if compared.starts_with(['<', '>', '=']) => compared.into(),
        (true, "") => "<=1".into(),
        (false, "") => ">=5".into(),
        (true, number) => format!("<={number}"),
        (false, number) => format!(">={number}"),
    }
}
