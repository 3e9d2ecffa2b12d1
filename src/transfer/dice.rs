//! Dice among words: in a heading such as `Roll d6 + d8`, or a result such as `2d6 wolves`.

use std::ops::Range;

use super::arithmetic::arithmetic;
use super::plain_char;
use crate::diagnostic::FileId;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, Modifier, Sides};
use crate::syntax::parse_expression;

/// The code of a text that is nothing but dice and numbers.
pub(super) fn only_dice(text: &str) -> Option<String> {
    let has_die = |pair: &[u8]| b"dD".contains(&pair[0]) && b"0123456789%F(".contains(&pair[1]);
    text.as_bytes().windows(2).any(has_die).then_some(())?;
    let (code, terms) = arithmetic(&text.replace('D', "d"), "", "").ok()?;
    (terms.has_dice && terms.names.is_empty()).then_some(code)
}

/// Each sum of dice and numbers in a text, with its code.
pub(super) fn dice_in(text: &str) -> Vec<(Range<usize>, String)> {
    if let Some(code) = only_dice(text) {
        return vec![(0..text.len(), code)];
    }
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(start) = text[at..].find(char::is_alphanumeric).map(|offset| at + offset) {
        at = word_end(text, start);
        let Some(mut code) = term(&text[start..at]) else { continue };
        while let Some((operator, next)) = operator_after(text, at) {
            let end = word_end(text, next);
            let Some(operand) = term(&text[next..end]) else { break };
            code += &format!(" {operator} {operand}");
            at = end;
        }
        found.extend(only_dice(&code).map(|code| (start..at, code)));
    }
    found
}

/// The end of a word, or of a number with its thousands or decimals.
fn word_end(text: &str, start: usize) -> usize {
    let rest = &text[start..];
    let digit_at = |at: usize| rest[at..].starts_with(|c: char| c.is_ascii_digit());
    let ends = |&(at, c): &(usize, char)| match c {
        // The `x` of `2d6x10` multiplies.
        'x' if rest[..at].ends_with(|c: char| c.is_ascii_digit()) && digit_at(at + 1) => true,
        ',' | '.' => !(rest[..at].ends_with(|c: char| c.is_ascii_digit()) && digit_at(at + 1)),
        _ => !c.is_alphanumeric() && c != '%',
    };
    start + rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)
}

fn term(word: &str) -> Option<String> {
    let is_thousands = word.split(',').skip(1).all(|group| group.len() == 3);
    let number = word.replace(',', "").parse::<u32>().ok().filter(|_| is_thousands);
    number.map(|number| number.to_string()).or_else(|| only_dice(word))
}

/// The operator that follows an offset, and where its operand starts.
fn operator_after(text: &str, at: usize) -> Option<(char, usize)> {
    let rest = text[at..].trim_start_matches([' ', '\u{a0}']);
    let sign = rest.chars().next()?;
    let operator = match plain_char(sign) {
        'x' | '*' => '*',
        '+' => '+',
        '-' if sign != '—' => '-',
        _ => return None,
    };
    Some((operator, text.len() - rest[sign.len_utf8()..].trim_start_matches([' ', '\u{a0}']).len()))
}

/// The lowest and highest roll of plain dice, kept dice and their sums.
pub(super) fn reach(code: &str) -> Option<(i64, i64)> {
    ends(&parse_expression(FileId::default(), code).ok()?)
}

fn ends(expr: &Expr) -> Option<(i64, i64)> {
    let fixed = |expr: &Expr| ends(expr).filter(|(low, high)| low == high).map(|it| it.0);
    Some(match &expr.kind {
        ExprKind::Number { value, .. } => {
            let whole = crate::number::Number::from_decimal(*value).to_whole()?;
            (whole, whole)
        }
        ExprKind::Dice(dice) => {
            let count = dice.count.as_ref().map_or(Some(1), fixed)?;
            let kept = match &dice.modifiers[..] {
                [] => count,
                [Modifier::KeepHighest(kept) | Modifier::KeepLowest(kept)] => {
                    fixed(kept)?.min(count)
                }
                _ => return None,
            };
            let (low, high) = match &dice.sides {
                Sides::Numbered(sides) => (1, fixed(sides)?),
                Sides::Fudge => (-1, 1),
                Sides::TensAndUnits => (11, 66),
            };
            (kept.checked_mul(low)?, kept.checked_mul(high)?)
        }
        ExprKind::Binary(op, left, right) => {
            let ((a, b), (c, d)) = (ends(left)?, ends(right)?);
            match op {
                BinaryOp::Add => (a.checked_add(c)?, b.checked_add(d)?),
                BinaryOp::Subtract => (a.checked_sub(d)?, b.checked_sub(c)?),
                BinaryOp::Multiply if a >= 0 && c >= 0 => (a.checked_mul(c)?, b.checked_mul(d)?),
                _ => return None,
            }
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_whole_sums_among_words() {
        for (text, dice) in [
            ("Roll d6 + d8", "d6 + d8"),
            ("Loot (D100)", "d100"),
            ("2d6+1 wolves and 1d4 bears.", "2d6 + 1; 1d4"),
            ("1d4 × 1,000 gp, 2d6x10 sp", "1d4 * 1000; 2d6 * 10"),
            ("10+d6 - a guess", "10 + d6"),
            ("3 druids add 6", ""),
        ] {
            let found: Vec<String> = dice_in(text).into_iter().map(|it| it.1).collect();
            assert_eq!(found.join("; "), dice);
        }
    }
}
