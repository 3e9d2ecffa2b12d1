//! `run`, `roll`, `explain`, and the shared flags.

use serde_json::json;

use crate::armoury;
use crate::common::{Folder, toad};

#[test]
fn a_source_is_a_file_standard_input_or_code() {
    let folder = Folder::new().file("é a.toad", "print(\"hi\")\n6 * 7");
    folder.toad(["é a.toad"]).succeeds().prints("hi\n42\n");
    folder.pipe("let x = 4\r\nx * x\r\n", ["run", "-"]).succeeds().prints("16\n");
    folder.pipe("1\nnope", ["-"]).fails(1).complains("<stdin>:2");
    folder.toad(["nope.toad"]).fails(1).complains("nope.toad");
}

#[test]
fn none_prints_nothing() {
    toad(["let x = 1"]).succeeds().prints("");
    assert_eq!(toad(["none", "--json"]).json(), json!({ "value": null }));
}

#[test]
fn with_json_print_goes_to_standard_error() {
    let ran = toad(["print(\"hi\"); [1, \"a\"]", "--json"]).succeeds().complains("hi");
    assert_eq!(ran.json(), json!({ "value": [1, "a"] }));
}

#[test]
fn a_failure_is_one_json_document() {
    let ran = toad(["print(1); 1 / (d1 - 1)", "--json"]).fails(1);
    let fault = &ran.json()["diagnostics"][0];
    assert_eq!((&fault["severity"], &fault["line"]), (&json!("error"), &json!(1)));
}

#[test]
fn records_print_as_csv() {
    let ran = toad(["[{ a: 1, b: \"x, y\" }]", "--csv"]).succeeds();
    assert_eq!(ran.stdout.lines().collect::<Vec<_>>(), ["a,b", "1,\"x, y\""]);
}

#[test]
fn a_seed_repeats_the_dice_and_no_seed_does_not() {
    let roll = |flags: &[&str]| toad([&["repeat(20, d100)"], flags].concat()).succeeds().stdout;
    assert_eq!(roll(&["--seed", "7"]), roll(&["--seed", "7"]));
    assert_ne!(roll(&["--seed", "7"]), roll(&["--seed", "8"]));
    assert_ne!(roll(&[]), roll(&[]));
}

#[test]
fn roll_shows_the_dice() {
    let line = ["roll", "4d6kh3 + 2", "--dice", "3,1,6,5"];
    toad(line).succeeds().mentions("4d6kh3").mentions("1 dropped").mentions("16");
    let document = toad([&line[..], &["--json"]].concat()).json();
    assert_eq!((&document["value"], document["dice"].as_array().unwrap().len()), (&json!(16), 1));
    toad(["roll", "d6", "--dice", "7"]).fails(1);
}

#[test]
fn roll_repeats_with_fresh_dice() {
    let document = toad(["roll", "d1000", "-n", "3", "--seed", "1", "--json"]).succeeds().json();
    let values: Vec<_> = document.as_array().unwrap().iter().map(|it| &it["value"]).collect();
    assert!(values.len() == 3 && values[0] != values[1] && values[1] != values[2], "{values:?}");
}

#[test]
fn a_repeated_script_warns_once() {
    let count = |ran: crate::common::Ran| ran.stderr.matches("10d10>7").count();
    let once = count(toad(["roll", "10d10>7"]));
    assert!(once > 0);
    assert_eq!(count(toad(["roll", "10d10>7", "-n", "3"])), once);
}

#[test]
fn explain_shows_the_working_even_before_a_fault() {
    let explain = |code| armoury().toad(["explain", code, "--use", "armoury.toad", "--dice", "2"]);
    explain("mood()").succeeds().mentions("mood").mentions("d2").mentions("angry");
    explain("mood() + 1").fails(1).complains("d2");
}

#[test]
fn worlds_and_options_come_from_flags() {
    let folder = armoury();
    let run = |line: &[&str]| folder.toad([line, &["--use", "armoury.toad"]].concat());
    run(&["len(weapon.all())"]).succeeds().prints("2\n");
    run(&["len(weapon.all())", "--world", "Light"]).succeeds().prints("1\n");
    run(&["chance(hits())", "--set", "to_hit=16"]).succeeds().prints("25\n");
    run(&["1", "--world", "Lihgt"]).fails(1).complains("Light");
    run(&["1", "--set", "to_hti=1"]).fails(1).complains("to_hit");
}

#[test]
fn a_runaway_meets_its_time_limit_and_keeps_its_output() {
    let ran = toad(["print(\"begun\"); while true { }", "--timeout", "0.2"]);
    ran.fails(1).prints("begun\n").complains("time limit");
    toad(["roll", "d6", "-n", "1_000_000_000", "--timeout", "0.2"])
        .fails(1)
        .complains("time limit");
}

#[test]
fn calls_go_as_deep_as_the_limit_allows() {
    let down = |depth| {
        format!("fn down(n) => if n == 0 {{ 0 }} else {{ 1 + down(n - 1) }}; down({depth})")
    };
    toad([down(9_000)]).succeeds().prints("9000\n");
    toad([down(20_000)]).fails(1).complains("deep");
}
