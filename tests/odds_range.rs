//! The solver where floats and whole numbers run out, and on questions inside questions.

mod common;

use common::{Folder, Ran};

fn ask(command: &str, script: &str) -> Ran {
    Folder::new().file("a.toad", script).toad([command, "a.toad", "--json"])
}

#[track_caller]
fn assert_odds(script: &str, expected: &[f64]) {
    let document = ask("odds", script).succeeds().json();
    let found = document["outcomes"].as_array().unwrap();
    assert_eq!(found.len(), expected.len(), "{script}");
    for (outcome, expected) in found.iter().zip(expected) {
        assert!(
            (outcome["p"].as_f64().unwrap() / expected - 1.0).abs() < 1e-9,
            "{script}: {outcome}"
        );
    }
}

#[track_caller]
fn assert_error(script: &str, code: &str) {
    assert_eq!(ask("odds", script).json()["diagnostics"][0]["code"], code, "{script}");
}

#[test]
fn chances_too_small_for_a_float_are_rescaled_rightly() {
    assert_odds("let s = 400d6; given s >= 2399; s", &[400.0 / 401.0, 1.0 / 401.0]);
    let both_exits_tiny = "let r = 0; while r == 0 { r = if 1000d2 == 2000 { 1 } else if 1002d2 == 2004 { 2 } else { 0 } }; r";
    assert_odds(both_exits_tiny, &[0.8, 0.2]);
    assert_odds("for i in 1..500 { given d6 == 1 }; d2 + d2", &[0.25, 0.5, 0.25]);
}

#[test]
fn a_long_loop_is_followed_as_far_as_given_needs() {
    let count = "let n = 0; while d2 == 1 and n < 1500 { n += 1 }";
    assert_odds(&format!("{count}; given n >= 1498; n"), &[0.5, 0.25, 0.25]);
    assert_error(&format!("{count}; given n > 1500; n"), "nothing-given");
}

#[test]
fn an_amount_that_is_taken_away_again_can_still_overflow() {
    let near_the_limit = "let x = 9223372036854775806";
    for statement in
        ["if d2 == 1 { x += 5; x -= 5 }", "for i in 1..3 { let n = d2 + 1; x += n; x -= n }"]
    {
        assert_error(&format!("{near_the_limit}; {statement}; x > 0"), "overflow");
    }
}

#[test]
fn adding_to_a_part_reads_the_part_first() {
    let script = "let r = { x: 1, y: [1] }
        r.x += if d2 > 0 { r.x = 10; r.y = [5]; 2 } else { 0 }
        r.y[1] *= if true { r.y[1] = 100; 2 } else { 0 }
        r.x + r.y[1]";
    assert_eq!(ask("run", script).succeeds().json()["value"], 13);
    assert_eq!(ask("odds", script).succeeds().json()["mean"], 13);
}

#[test]
fn looking_ahead_asks_each_question_once() {
    // Each step takes 1 or 2 away, so the steps come to two thirds of the distance.
    let script = "fn v(n) => if n <= 1 { 1 } else { odds(v(n - d2)).mean + 1 }\nv(63) - v(60)";
    let steps = ask("run", script).succeeds().json()["value"].as_f64().unwrap();
    assert!((steps - 2.0).abs() < 1e-8, "{steps}");
}

#[test]
fn a_remembered_answer_follows_the_rolled_names_that_it_reads() {
    assert_odds("let x = d4\nfn f() => chance(d4 <= x)\nf() + f()", &[0.25; 4]);
}

#[test]
fn odds_that_need_themselves_are_an_error() {
    assert_error("fn f(n) => odds(f(n) + d2).mean\nf(1)", "odds-cycle");
}
