use super::Number::{self, Approx, Int, Ratio};
use crate::diagnostic::Fallible;

const MAX: i64 = i64::MAX;
const MIN: i64 = i64::MIN;

/// The variant and its parts, or the code of the error.
fn outcome(result: Fallible<Number>) -> String {
    result.map_or_else(|fault| fault.code.into(), |number| format!("{number:?}"))
}

#[test]
fn fractions_stay_exact_and_in_lowest_terms() {
    assert_eq!(outcome(Int(6).divide(Int(-4))), "Ratio(-3, 2)");
    assert_eq!(outcome(Ratio(1, 3).multiply(Int(3))), "Int(1)");
    assert_eq!(outcome(Ratio(1, 10).add(Ratio(1, 5))), "Ratio(3, 10)");
    assert_eq!(outcome(Ratio(MAX, 2).multiply(Ratio(2, MAX))), "Int(1)");
    assert_eq!(outcome(Int(50).percent_of(Int(MAX - 1))), format!("Int({})", MAX / 2));
}

#[test]
fn a_whole_number_overflows_and_a_fraction_turns_approximate() {
    assert_eq!(outcome(Int(MAX).add(Int(1))), "overflow");
    assert_eq!(outcome(Int(MIN).negate()), "overflow");
    assert_eq!(outcome(Int(MIN).divide(Int(-1))), "overflow");
    assert_eq!(outcome(Int(MIN).div_floor(Int(-1))), "overflow");
    assert_eq!(outcome(Approx(1e19).floor()), "overflow");
    assert_eq!(outcome(Approx(1e200).multiply(Approx(1e200))), "overflow");
    assert!(matches!(Ratio(1, MAX).divide(Int(2)), Ok(Approx(_))));
}

#[test]
fn div_and_mod_round_down() {
    assert_eq!(outcome(Int(-7).div_floor(Int(2))), "Int(-4)");
    assert_eq!(outcome(Int(7).modulo(Int(-3))), "Int(-2)");
    assert_eq!(outcome(Int(MIN).modulo(Int(-1))), "Int(0)");
    assert_eq!(outcome(Ratio(-7, 2).modulo(Int(2))), "Ratio(1, 2)");
    assert_eq!(outcome(Approx(-7.5).modulo(Int(2))), "Approx(0.5)");
    assert_eq!(outcome(Int(1).modulo(Approx(0.0))), "division-by-zero");
}

#[test]
fn powers() {
    assert_eq!(outcome(Int(-2).power(Int(-3))), "Ratio(-1, 8)");
    assert_eq!(outcome(Int(-2).power(Int(63))), format!("Int({MIN})"));
    assert_eq!(outcome(Int(-1).power(Int(MAX))), "Int(-1)");
    assert_eq!(outcome(Int(0).power(Int(0))), "Int(1)");
    assert_eq!(outcome(Int(2).power(Int(63))), "overflow");
    assert_eq!(outcome(Ratio(1, 2).power(Int(-64))), "overflow");
    assert_eq!(outcome(Int(2).power(Int(MIN))), "Approx(0.0)");
    assert_eq!(outcome(Int(9).power(Ratio(1, 2))), "Approx(3.0)");
    assert_eq!(outcome(Int(-9).power(Ratio(1, 2))), "negative-root");
    assert_eq!(outcome(Int(0).power(Int(-1))), "division-by-zero");
}

#[test]
fn no_pair_of_extremes_panics() {
    let edges = [
        Int(MIN),
        Int(MAX),
        Int(0),
        Int(-1),
        Ratio(MIN, MAX),
        Ratio(MAX, MAX - 1),
        Ratio(MIN, 3),
        Ratio(1, MAX),
        Approx(f64::MAX),
        Approx(-5e-324),
    ];
    let operations = [
        Number::add,
        Number::subtract,
        Number::multiply,
        Number::divide,
        Number::div_floor,
        Number::modulo,
        Number::percent_of,
        Number::power,
    ];
    for (a, b) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {
        assert_eq!(a.compare(b), b.compare(a).reverse());
        let results = operations.map(|operation| operation(a, b));
        for result in results.into_iter().chain([a.round(), a.floor(), a.ceil()]).flatten() {
            assert!(result.to_string().parse::<f64>().is_ok(), "{a:?} and {b:?}");
        }
    }
}

#[test]
fn prints_four_decimals_or_three_significant_digits() {
    let cases = [
        (Ratio(375, 7), "53.5714"),
        (Ratio(-2, 3), "-0.6667"),
        (Ratio(1_999_999, 200_000), "10"),
        (Ratio(1, 10_000), "0.0001"),
        (Ratio(1, 30_000), "0.0000333"),
        (Ratio(-1, 1_000_000), "-0.000001"),
        (Approx(100.0), "100"),
        (Approx(0.0), "0"),
        (Approx(4.5234e-24), "4.52e-24"),
        (Approx(1e30), "1e30"),
    ];
    for (number, text) in cases {
        assert_eq!(number.to_string(), text);
    }
}

#[test]
fn fixed_decimals_send_halves_away_from_zero() {
    assert_eq!(Ratio(5, 2).with_decimals(0), "3");
    assert_eq!(Ratio(-1, 8).with_decimals(2), "-0.13");
    assert_eq!(Approx(2.675).with_decimals(2), "2.68");
    assert_eq!(Ratio(-1, 100).with_decimals(1), "0.0");
    assert_eq!(Int(MIN).with_decimals(1), "-9223372036854775808.0");
}
