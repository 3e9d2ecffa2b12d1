//! Numbers, and the ways in which rulebooks print them that would mislead as code.

use super::Builder;
use crate::diagnostic::{Span, error};
use crate::syntax::ast::*;

const MINUS: [char; 3] = ['-', '–', '−'];
const MOST_PLACES: usize = 18;

/// The value of a whole number written in digits.
pub(super) fn whole(expr: &Expr) -> Option<i64> {
    match expr.kind {
        ExprKind::Number { value: Decimal { digits, places: 0 }, percent: false } => Some(digits),
        _ => None,
    }
}

fn is_percent(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Negate(inner) => matches!(inner.kind, ExprKind::Number { percent: true, .. }),
        kind => matches!(kind, ExprKind::Number { percent: true, .. }),
    }
}

/// Everyday dice that give `low` to `high`.
pub(crate) fn dice_for(low: i64, high: i64) -> Option<String> {
    const SIDES: [i64; 8] = [4, 6, 8, 10, 12, 20, 100, 3];
    if low > 0 && high % low == 0 && (low == 1 || SIDES.contains(&(high / low))) {
        return Some(if low == 1 { format!("d{high}") } else { format!("{low}d{}", high / low) });
    }
    let spread = high - low;
    let count = (1..=10)
        .find(|count| spread % count == 0 && SIDES.contains(&(spread / count).saturating_add(1)))?;
    let dice = format!(
        "{}d{}",
        if count == 1 { String::new() } else { count.to_string() },
        spread / count + 1
    );
    Some(format!("{dice} {} {}", if low < count { '-' } else { '+' }, low.abs_diff(count)))
}

impl Builder<'_> {
    /// The number at `span`, which may have a sign and a `%`.
    pub(super) fn decimal(&mut self, span: Span) -> Decimal {
        let written = self.source(span).trim_end_matches('%');
        let (units, fraction) = written.split_once('.').unwrap_or((written, ""));
        let fraction = fraction.trim_end_matches(['0', '_']);
        let sign = if written.starts_with(MINUS) { -1 } else { 1 };
        let append = |value: i64, part: &str| {
            let mut digits = part.chars().filter_map(|c| c.to_digit(10));
            digits.try_fold(value, |value, digit| {
                value.checked_mul(10)?.checked_add(sign * i64::from(digit))
            })
        };
        let places = fraction.bytes().filter(u8::is_ascii_digit).count();
        let fault = match append(0, units).map(|units| append(units, fraction)) {
            Some(Some(digits)) if places <= MOST_PLACES => {
                return Decimal { digits, places: places as u32 };
            }
            Some(_) => error("number-too-long", "This number has too many digits.")
                .help("Round it to 18 digits or fewer."),
            None => error("number-too-large", "This number is too large.")
                .help("The largest whole number is 9,223,372,036,854,775,807."),
        };
        self.report(fault.at(span));
        Decimal { digits: 0, places: 0 }
    }

    pub(super) fn number(&mut self, span: Span) -> Expr {
        let percent = self.source(span).ends_with('%');
        Expr { kind: ExprKind::Number { value: self.decimal(span), percent }, span }
    }

    pub(super) fn slash_list(&mut self, span: Span) -> ExprKind {
        let mut start = span.start as usize;
        let items = self.source(span).split('/').map(|item| {
            let span = Span::new(span.file, start, start + item.len());
            start += item.len() + 1;
            self.number(span)
        });
        ExprKind::List(items.collect())
    }

    /// Rulebooks print the range from 2 to 20 as `2-20`.
    pub(super) fn check_printed_range(&mut self, expr: &Expr) {
        let ExprKind::Binary(BinaryOp::Subtract, left, right) = &expr.kind else { return };
        let (Some(low), Some(high)) = (whole(left), whole(right)) else { return };
        let written = self.source(expr.span);
        if low >= high
            || !written.chars().all(|c| c.is_ascii_digit() || c == '_' || MINUS.contains(&c))
        {
            return;
        }
        let roll = dice_for(low, high).unwrap_or_else(|| format!("pick({low}..{high})"));
        let message = format!(
            "`{written}` looks like a range, but it would subtract and give {}.",
            low - high
        );
        self.report(error("printed-range", message).at(expr.span).help(format!(
            "Write `{roll}` to roll it, `{low}..{high}` for the range, or `{low} - {high}` to \
             subtract."
        )));
    }

    pub(super) fn check_percent(&mut self, left: &Expr, right: &Expr) {
        let (percent, amount) = match (is_percent(left), is_percent(right)) {
            (true, _) => (left, right),
            (_, true) => (right, left),
            _ => return,
        };
        let (share, span) = (self.quoted(percent.span, "13%"), left.span.to(right.span));
        let number = share.replace(['%', '(', ')'], "");
        let fault = error(
            "percent-times",
            format!("`{share}` is the number {number}, so `*` would multiply by {number}."),
        )
        .at(span)
        .help(format!("Write `{share} of {}` to take that share.", self.quoted(amount.span, "…")));
        // `of` binds like `*`, so a longer product may not simply be moved behind it.
        let is_simple = !matches!(amount.kind, ExprKind::Binary(..));
        let mended = format!("{} of {}", self.source(percent.span), self.source(amount.span));
        self.report(if is_simple { fault.fix(span, mended) } else { fault });
    }

    /// The value after `*=`.
    pub(super) fn check_scaling(&mut self, value: &Expr) {
        if is_percent(value) {
            let share = self.quoted(value.span, "13%");
            let number = share.replace(['%', '(', ')'], "");
            let message =
                format!("`{share}` is the number {number}, so `*=` would multiply by {number}.");
            let help = format!("Write `*= {share} of 1` to keep that share.");
            self.report(error("percent-times", message).at(value.span).help(help));
        }
    }
}
