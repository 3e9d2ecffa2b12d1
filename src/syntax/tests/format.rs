//! The formatter's style.

use super::{SAMPLE, format};

#[track_caller]
fn tidies(pairs: &[(&str, &str)]) {
    for (written, tidy) in pairs {
        assert_eq!(format(written).unwrap(), format!("{tidy}\n"));
    }
}

#[test]
fn the_sample_is_in_style_however_it_is_indented() {
    assert_eq!(format(SAMPLE).unwrap(), SAMPLE);
    let (code, long_text) = SAMPLE.split_once("\"\"\"").unwrap();
    let flat: Vec<_> = code.split('\n').map(str::trim_start).collect();
    assert_eq!(format(&format!("{}\"\"\"{long_text}", flat.join("\n"))).unwrap(), SAMPLE);
}

#[test]
fn spaces() {
    tidies(&[
        ("let   x=3d6+1 # keep me", "let x = 3d6 + 1 # keep me"),
        (
            "fn f (a,b:[ Text ] ?=- 2)=>a*b . c( ) [ 1 .. 2 ]",
            "fn f(a, b: [Text]? = -2) => a * b.c()[1..2]",
        ),
        ("if(a){b;c}else{ }", "if (a) { b; c } else {}"),
        ("rigged[1]{( n+1 )d( 4 )kh( 2 )!}", "rigged [1] { (n + 1)d(4)kh(2)! }"),
        ("print( \"{a+b}  c\" );", "print(\"{a+b}  c\")"),
    ]);
}

#[test]
fn spaces_that_mean_something_stay() {
    tidies(&[
        ("100 /5 /2 /2", "100 / 5 / 2 / 2"),
        ("[12/25/45/70,-5/0/1/2,- 5/0/1/2]", "[12/25/45/70, -5/0/1/2, - 5/0/1/2]"),
        ("[d (6),d(6),d6!>5,d6! >5]", "[d (6), d(6), d6!>5, d6! > 5]"),
        ("[10d10>7,3d6>10]", "[10d10>7, 3d6 > 10]"),
    ]);
}

#[test]
fn lines() {
    assert_eq!(format(" \n\n").unwrap(), "");
    tidies(&[
        ("\n\na\n\n\n\nif b {\n\n\tc\n# end\n\n}\n\n", "a\n\nif b {\n  c\n  # end\n}"),
        ("if a and\nb {\nc\n}\nelse { d }", "if a and\n  b {\n  c\n}\nelse { d }"),
        ("xs\n.map(fn(x) {\nx\n})\n.sum()", "xs\n  .map(fn(x) {\n    x\n  })\n  .sum()"),
        ("fn f(a,\nb) {\ng(a, [\n1\n])\n}", "fn f(a,\n  b) {\n  g(a, [\n    1\n  ])\n}"),
        ("a # one\nbcd   # two", "a   # one\nbcd # two"),
    ]);
}

#[test]
fn punctuation_from_a_word_processor() {
    tidies(&[(
        "table t {\n1–2=>“a – b”\n10 => ‘c’\u{A0}× −1\n}",
        "table t {\n  1-2 => \"a – b\"\n  10  => 'c' * -1\n}",
    )]);
}

#[test]
fn a_file_with_an_error_is_refused() {
    assert_eq!(format("fn f( {").unwrap_err()[0].code, "unclosed-bracket");
    assert_eq!(format("2-20").unwrap_err()[0].code, "printed-range");
}
