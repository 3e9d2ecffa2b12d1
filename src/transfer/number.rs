//! Numbers as spreadsheets write them, in any country.

use num_integer::Integer;
use serde::Deserialize;

use self::DecimalMark::{Comma, Point};
use super::sheet::{Cell, Form, Row};
use super::{Read, plain, problem};
use crate::diagnostic::{Fault, warning};

/// The mark before the decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    /// `1,250.5`
    Point,
    /// `1.250,5`
    Comma,
}

impl DecimalMark {
    fn mark(self) -> char {
        if self == Point { '.' } else { ',' }
    }
}

/// How a sheet writes numbers, so far as is known. It only matters for one like `1,250`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Numbers {
    decimal: Option<DecimalMark>,
    /// A country that writes decimal commas does not separate cells with commas.
    point_is_likely: bool,
    /// The format stores numbers, and they are written with a point in every country.
    point_is_sure: bool,
}

impl Numbers {
    pub const EXPORTED: Numbers =
        Numbers { decimal: Some(Point), point_is_likely: true, point_is_sure: true };

    /// Learns the mark from those cells that can be read in only one way.
    pub fn of<'a>(
        given: Option<DecimalMark>,
        (form, separator): (Form, char),
        cells: impl Iterator<Item = &'a str>,
    ) -> Numbers {
        let (mut points, mut commas) = (false, false);
        for cell in cells.filter(|cell| cell.contains(['.', ','])) {
            for part in plain(cell).split('/') {
                let digits = part.trim_matches([' ', '-', '+', '%']);
                let readings = [Point, Comma].map(|mark| unsigned(digits, mark).is_some());
                points |= readings == [true, false] && !form.has_numbers();
                commas |= readings == [false, true];
            }
        }
        let seen = (points != commas).then_some(if points { Point } else { Comma });
        Numbers {
            decimal: given.or(seen),
            point_is_likely: separator == ',' && !commas,
            point_is_sure: form.has_numbers(),
        }
    }

    /// The warning for a cell such as `2/5`, which is read as a fraction but may be two numbers.
    pub fn doubt(self, row: &Row, cell: &Cell) -> Option<Fault> {
        self.read(&cell.text).ok()?.filter(|code| code.contains('/'))?;
        let place = row.address(cell.column, "");
        let message = format!(
            "In {place}, `{}` is read as a fraction, like any others in its column.",
            cell.text
        );
        let help = "If it is two numbers or a date, write it another way, as in `2 or 5`.";
        Some(*warning("guessed-fraction", message).at(cell.span).help(help))
    }

    /// The number as code, or `None` if the text is not one.
    pub fn read(self, text: &str) -> Read<Option<String>> {
        if let Ok(whole) = text.parse::<i64>() {
            return Ok(Some(whole.to_string()));
        }
        let clean = plain(text);
        let sign = if clean.starts_with('-') { "-" } else { "" };
        let body = clean.strip_prefix(['-', '+']).unwrap_or(&clean).trim_start();
        let (body, unit) = body.strip_suffix('%').map_or((body, ""), |body| (body.trim_end(), "%"));
        let digits = match [Point, Comma].map(|mark| unsigned(body, mark)) {
            [Some(point), Some(comma)] if point != comma => match self.decimal {
                _ if self.point_is_sure && body.contains('.') => point,
                Some(Point) => point,
                Some(Comma) => comma,
                None if self.point_is_likely && body.contains('.') => point,
                None => {
                    let help = format!(
                        "Add `--decimal point` to read it as {point}, or `--decimal comma` to read it as {comma}."
                    );
                    let neutral = format!(
                        "Choose the decimal mark: with a point it is {point}, and with a comma {comma}."
                    );
                    return Err(problem(text, "can be read in two ways", neutral).for_command(help));
                }
            },
            [Some(digits), _] | [_, Some(digits)] => digits,
            [None, None] => {
                return Ok(fraction(body)
                    .filter(|(top, bottom)| unit.is_empty() && *bottom > 1 && top.gcd(bottom) == 1)
                    .map(|(top, bottom)| format!("{sign}{top} / {bottom}")));
            }
        };
        let figures = digits.replace('.', "");
        if figures.parse::<i64>().is_err() || digits.contains('.') && figures.len() > 19 {
            return Err(problem(text, "has too many digits", "Round it to 18 digits or fewer."));
        }
        Ok(Some(format!("{}{digits}{unit}", if digits == "0" { "" } else { sign })))
    }
}

fn are_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The two sides of `1/3`. Only in lowest terms is it surely a fraction: `10/30` is two numbers.
pub(super) fn fraction(text: &str) -> Option<(i64, i64)> {
    let (top, bottom) = text.split_once('/')?;
    let [top, bottom] =
        [top, bottom].map(|part| part.trim().parse::<i64>().ok().filter(|&n| n >= 0));
    Some((top?, bottom.filter(|&n| n > 0)?))
}

/// The digits with a point and no idle zeros, if the text is a number where `decimal` is the mark.
fn unsigned(text: &str, decimal: DecimalMark) -> Option<String> {
    let (text, exponent) = match text.split_once(['e', 'E']) {
        Some((text, exponent)) => (text, isize::from(exponent.parse::<i8>().ok()?)),
        None => (text, 0),
    };
    let (whole, decimals) = text.split_once(decimal.mark()).unwrap_or((text, ""));
    let groups: Vec<&str> = whole.split([' ', '\'', '_', '.', ',']).collect();
    let (first, thousands) = groups.split_first()?;
    let is_grouped = (1..=3).contains(&first.len()) && !first.starts_with('0') && exponent == 0;
    if !thousands.is_empty() && (!is_grouped || thousands.iter().any(|group| group.len() != 3)) {
        return None;
    }
    let digits = groups.concat() + decimals;
    if digits.is_empty() || !are_digits(&digits) {
        return None;
    }
    let zeros = "0".repeat(exponent.unsigned_abs());
    let point = (digits.len() - decimals.len() + zeros.len()).checked_add_signed(exponent)?;
    let padded = format!("{zeros}{digits}{zeros}");
    let (whole, decimals) = padded.split_at_checked(point)?;
    let (whole, decimals) = (whole.trim_start_matches('0'), decimals.trim_end_matches('0'));
    let whole = if whole.is_empty() { "0" } else { whole };
    Some(if decimals.is_empty() { whole.into() } else { format!("{whole}.{decimals}") })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, separator: char, others: &[&str]) -> Result<Option<String>, String> {
        Numbers::of(None, (Form::Saved, separator), others.iter().copied())
            .read(text)
            .map_err(|problem| problem.cause)
    }

    #[test]
    fn reads_what_can_mean_only_one_thing() {
        for (text, code) in [
            ("12,5", "12.5"),
            ("0,125", "0.125"),
            ("1.234,50", "1234.5"),
            ("1,234,567", "1234567"),
            ("1\u{202f}250", "1250"),
            ("−15", "-15"),
            ("+ 5", "5"),
            ("56 %", "56%"),
            ("10.00", "10"),
            (".5", "0.5"),
            ("1.5E+03", "1500"),
            ("25e-3", "0.025"),
            ("１２", "12"),
            ("-1/3", "-1 / 3"),
        ] {
            assert_eq!(read(text, ';', &[]), Ok(Some(code.into())), "{text}");
        }
        for text in [
            "", "-", ".", "1,2,3", "12 gp", "(15)", "15-", "1/0", "10/30", "4/1", "1 2", "1e",
            "inf", "NaN",
        ] {
            assert_eq!(read(text, ';', &[]), Ok(None), "{text}");
        }
    }

    #[test]
    fn three_decimals_need_the_rest_of_the_sheet() {
        assert!(read("1,250", ',', &[]).is_err() && read("1.250", ';', &[]).is_err());
        assert_eq!(read("1.250", ',', &[]), Ok(Some("1.25".into())));
        assert_eq!(read("1.250", ';', &["2,5"]), Ok(Some("1250".into())));
        assert_eq!(read("1,250", ',', &["2.5"]), Ok(Some("1250".into())));
        assert!(read("1,250", ';', &["2.5", "2,5"]).is_err());
    }
}
