//! A column of weights: whole numbers, decimals, percents or fractions.

use num_integer::Integer;

use super::Keyed;
use super::layout::Layout;
use super::rolls::needed;
use crate::diagnostic::{Fault, error, warning};
use crate::number::Number;
use crate::transfer::literal::Literal;
use crate::transfer::number::{Numbers, fraction};
use crate::transfer::sheet::{Form, is_total};
use crate::transfer::{Import, Read, plain, problem};

pub(super) fn is_weight(text: &str) -> bool {
    text.contains(|c: char| c.is_numeric()) && weight(text, Numbers::EXPORTED).is_ok()
}

/// The code of a weight. `2 in 6` is a fraction, and here so is `2/6`.
fn weight(text: &str, numbers: Numbers) -> Read<String> {
    if let Some((top, bottom)) = fraction(&plain(text).replace(" in ", "/").replace("-in-", "/")) {
        return Ok(format!("{top} / {bottom}"));
    }
    let help = "Write a number such as `3`, `0.25`, `25%` or `1/4`.";
    numbers.read(text)?.ok_or_else(|| problem(text, "is not a weight", help))
}

/// The keys of a weighted table, unless a row has a fault.
pub(super) fn read(
    layout: &Layout,
    column: usize,
    form: Form,
    options: &Import,
    faults: &mut Vec<Fault>,
) -> Option<Keyed> {
    let texts = layout.cells(column).map(|it| it.1.text.as_str());
    let numbers = Numbers::of(options.decimal, (form, layout.separator), texts);
    let mut codes = Vec::new();
    for row in &layout.rows {
        let code = needed(layout, row, column).and_then(|cell| {
            weight(&cell.text, numbers)
                .map_err(|problem| row.bad_cell(cell, layout.heading(column), problem))
        });
        codes.extend(code.map_err(|fault| faults.push(*fault)));
    }
    let place = layout.header.as_ref()?.cell(column)?.span;
    if codes.len() < layout.rows.len() {
        return None;
    }
    let percents = codes.iter().filter(|code| code.ends_with('%')).count();
    let is_small = |code: &String| code.starts_with("0.") && !code.ends_with('%');
    if percents > 0 && codes.iter().any(is_small) {
        let fault =
            error("mixed-weights", "Some of these weights are percents and some are decimals.");
        faults.push(
            *fault.at(place).help("Write them all in one way, since `0.5` could mean 50% or 0.5%."),
        );
        return None;
    }
    let values: Option<Vec<Number>> = codes.iter().map(|code| value(code)).collect();
    faults.extend(
        layout
            .rows
            .last()
            .filter(|last| last.cells.iter().any(is_total) || last.cells.len() == 1)
            .map(|last| {
                let message = "The last row looks like a total, but it is read as a result.";
                *warning("total-row", message)
                    .at(last.span)
                    .help("If it is a total, delete the row.")
            }),
    );
    let total: f64 = values.iter().flatten().map(|value| value.to_f64()).sum();
    if percents == codes.len() && (total - 1.0).abs() > 0.011 {
        let message = format!(
            "These chances add up to {:.0}%, so each is taken as its share of that.",
            total * 100.0
        );
        let help =
            "To keep them as they are, make them add up to 100%, perhaps with a row for nothing.";
        faults.push(*warning("uneven-percents", message).at(place).help(help));
    }
    if codes.iter().any(|code| code.contains('/')) {
        // A table's keys cannot be fractions, but only their ratios matter.
        let Some(wholes) = values.as_deref().and_then(whole_weights) else {
            let fault = error("mixed-weights", "These fractions are too fine to be added up.");
            faults.push(*fault.at(place).help("Write them as decimals."));
            return None;
        };
        codes = wholes.iter().map(i64::to_string).collect();
    }
    Some((" weighted".into(), codes))
}

/// A weight as a share of 1, if it is a percent.
fn value(code: &str) -> Option<Number> {
    let number = Literal::constant(code)?;
    if code.ends_with('%') { number.divide(Number::Int(100)).ok() } else { Some(number) }
}

/// Whole numbers in the same ratios.
pub(in crate::transfer) fn whole_weights(weights: &[Number]) -> Option<Vec<i64>> {
    let common = weights.iter().try_fold(1_i64, |common, weight| match *weight {
        Number::Int(_) => Some(common),
        Number::Ratio(_, bottom) => (common / common.gcd(&bottom)).checked_mul(bottom),
        Number::Approx(_) => None,
    })?;
    weights.iter().map(|weight| weight.multiply(Number::Int(common)).ok()?.to_whole()).collect()
}
