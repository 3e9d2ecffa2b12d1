//! Dice and formulas in cells: the only cells that are parsed, and then only as arithmetic.

use super::{Problem, Read, plain, problem};
use crate::diagnostic::FileId;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind};
use crate::syntax::{dice_for, parse_expression};

/// What a sum is made of, besides numbers.
#[derive(Default)]
pub(super) struct Terms {
    pub names: Vec<String>,
    pub has_dice: bool,
    /// It subtracts or divides, as a range or a date seems to.
    pub has_dash_or_slash: bool,
}

/// Tidy code for a cell that holds only numbers, dice, names and arithmetic, with its terms.
/// `what` and `help` are for the message if it holds anything else.
pub(super) fn arithmetic(text: &str, what: &str, help: &str) -> Read<(String, Terms)> {
    let refusal = |help: &str| -> Problem { problem(text, &format!("is not {what}"), help) };
    let code = with_decimal_points(plain(text).trim_start_matches('+')).replace(" x ", " * ");
    // Without quotes, braces or `#`, nothing can hide from the parser or reach past the cell.
    if !code.chars().all(|c| c.is_alphanumeric() || " _.%+-*/^()!<>=".contains(c)) {
        return Err(refusal(help));
    }
    let expr = parse_expression(FileId::default(), &code).map_err(|fault| {
        let better = match fault.code {
            "printed-range" => range_as_dice(&code),
            _ => fault.help.filter(|_| fault.code.contains("dice")),
        };
        refusal(better.as_deref().unwrap_or(help))
    })?;
    let mut terms = Terms::default();
    terms.gather(&expr).ok_or_else(|| refusal(help))?;
    Ok((spaced(&code), terms))
}

/// Help for a cell such as `2-20`, which is how old rulebooks print `2d10`.
pub(super) fn range_as_dice(code: &str) -> Option<String> {
    let (low, high) = code.split_once('-')?;
    let dice = dice_for(low.trim().parse().ok()?, high.trim().parse().ok()?)?;
    Some(format!("Write the dice, such as `{dice}`."))
}

impl Terms {
    fn gather(&mut self, expr: &Expr) -> Option<()> {
        match &expr.kind {
            ExprKind::Number { .. } => {}
            ExprKind::Name(name) => self.names.push(name.clone()),
            ExprKind::Dice(dice) => {
                self.has_dice = true;
                dice.amounts().try_for_each(|amount| self.gather(amount))?;
            }
            ExprKind::Negate(inner) => self.gather(inner)?,
            ExprKind::Binary(op, left, right) if !op.is_comparison() && *op != BinaryOp::Range => {
                // Nobody divides by dice: `1d8/1d10` is a choice of two.
                if *op == BinaryOp::Divide && matches!(right.kind, ExprKind::Dice(_)) {
                    return None;
                }
                self.has_dash_or_slash |= matches!(op, BinaryOp::Subtract | BinaryOp::Divide);
                self.gather(left)?;
                self.gather(right)?;
            }
            _ => return None,
        }
        Some(())
    }
}

/// Arithmetic has no other use for a comma before one or two digits.
fn with_decimal_points(code: &str) -> String {
    let mut parts = code.split(',');
    let mut out = parts.next().unwrap_or_default().to_string();
    for part in parts {
        let digits = part.bytes().take_while(u8::is_ascii_digit).count();
        out.push(if (1..=2).contains(&digits) { '.' } else { ',' });
        out.push_str(part);
    }
    out
}

/// One space on each side of an operator, and a small `d` in a die.
fn spaced(code: &str) -> String {
    let mut out = String::new();
    for c in code.chars() {
        let follows_value =
            out.trim_end().ends_with(|c: char| c.is_alphanumeric() || "_)%!".contains(c));
        let follows_count = out.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_die = c == 'D'
            && follows_count.len() < out.len()
            && !follows_count.ends_with(char::is_alphabetic);
        match c {
            '+' | '-' | '*' | '/' | '^' if follows_value => out.extend([' ', c, ' ']),
            _ => out.push(if is_die { 'd' } else { c }),
        }
    }
    out.split_whitespace().collect::<Vec<_>>().join(" ").replace("( ", "(").replace(" )", ")")
}
