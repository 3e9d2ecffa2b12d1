//! Numbers as scripts print them.

use std::fmt;

use super::Number;

const DECIMALS: usize = 4;
/// Below this, four decimals would show nothing, so three significant digits are shown.
const SMALL: f64 = 0.0001;
/// Outside these sizes nobody would count the zeros, so a power of ten is shown.
const SPELT_OUT: std::ops::Range<f64> = 1e-20..1e21;

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Number::Int(n) = self {
            return n.fmt(out);
        }
        let size = self.to_f64().abs();
        if size != 0.0 && !SPELT_OUT.contains(&size) {
            let text = format!("{:.2e}", self.to_f64());
            let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
            return out.pad(&format!("{}e{exponent}", without_final_zeros(digits)));
        }
        let places = if size == 0.0 || size >= SMALL {
            DECIMALS
        } else {
            let zeros = size.to_string().bytes().skip(2).take_while(|&digit| digit == b'0').count();
            zeros + 3
        };
        out.pad(without_final_zeros(&self.with_decimals(places)))
    }
}

/// The text must have a decimal point.
fn without_final_zeros(text: &str) -> &str {
    text.trim_end_matches('0').trim_end_matches('.')
}

impl Number {
    /// The number with exactly so many decimals. Halves go away from zero, as with `round`.
    pub fn with_decimals(self, places: usize) -> String {
        let mut digits = self.digits(places + 1);
        if digits.pop().is_some_and(|next| next >= b'5') {
            add_one(&mut digits);
        }
        let negative = self.is_negative() && digits.iter().any(|&digit| digit != b'0');
        if places > 0 {
            digits.insert(digits.len() - places, b'.');
        }
        let sign = negative.then_some('-');
        sign.into_iter().chain(digits.into_iter().map(char::from)).collect()
    }

    /// The digits without sign or point, cut off after so many decimals.
    fn digits(self, places: usize) -> Vec<u8> {
        let Some((numerator, denominator)) = self.wide() else {
            // The shortest digits that stand for the float, so that 2.675 rounds as it reads.
            let text = self.to_f64().abs().to_string();
            let (whole, decimals) = text.split_once('.').unwrap_or((&text, ""));
            let decimals = decimals.bytes().chain(std::iter::repeat(b'0'));
            return whole.bytes().chain(decimals.take(places)).collect();
        };
        let mut digits = (numerator.abs() / denominator).to_string().into_bytes();
        let mut rest = numerator.abs() % denominator;
        for _ in 0..places {
            digits.push(b'0' + (rest * 10 / denominator) as u8);
            rest = rest * 10 % denominator;
        }
        digits
    }
}

fn add_one(digits: &mut Vec<u8>) {
    for digit in digits.iter_mut().rev() {
        if *digit < b'9' {
            return *digit += 1;
        }
        *digit = b'0';
    }
    digits.insert(0, b'1');
}
