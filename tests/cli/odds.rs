//! `odds` and `sim`.

use serde_json::json;

use crate::armoury;
use crate::common::{Folder, toad};

#[test]
fn one_source_gives_one_object() {
    let document = toad(["odds", "d4", "--fractions", "--json"]).succeeds().json();
    assert_eq!(document["outcomes"][0], json!({ "value": 1, "p": 0.25, "fraction": "1/4" }));
    assert_eq!(document["mean"], 2.5);
    toad(["odds", "2d6"]).succeeds().mentions("16.6");
}

#[test]
fn several_sources_are_labelled() {
    let document = toad(["odds", "2d6", "d12", "--json"]).json();
    assert_eq!([&document[0]["label"], &document[1]["label"]], ["2d6", "d12"]);
}

#[test]
fn a_sweep_takes_the_scripts_own_world_and_options() {
    let script = "option luck = 1; world 'W' { set luck = 10 }; d2 + luck + n";
    let sweep = |flag, value| toad(["odds", script, "--for", "n in [1, 2]", "--mean", flag, value]);
    sweep("--world", "W").succeeds().mentions("13.5");
    sweep("--set", "luck=n").succeeds().mentions("5.5");
}

#[test]
fn a_script_that_ends_in_odds_means_those_odds() {
    assert_eq!(toad(["odds", "odds(2d6)"]).succeeds().stdout, toad(["odds", "2d6"]).stdout);
    toad(["odds", "let n = d2; odds((n)d6)"]).fails(1).complains("Leave out the `odds(…)`");
    toad(["odds", "odds(d6)", "--fractions"]).fails(1).complains("Leave out the `odds(…)`");
    toad(["sim", "let x = d6"]).fails(1).complains("last line should be a value");
}

#[test]
fn the_view_follows_its_flag() {
    toad(["odds", "d4"]).omits("75");
    toad(["odds", "d4", "--at-least"]).mentions("75");
    toad(["odds", "d4", "--at-most", "--csv"]).mentions("75");
    toad(["odds", "d4", "--mean"]).mentions("2.5").omits("25");
    toad(["odds", "pick([\"a\", \"b\"])", "--mean"]).fails(1);
}

#[test]
fn a_source_has_no_running_chance_among_values_of_another_type() {
    toad(["odds", "d4 > 1", "d2", "--at-least", "--csv"]).mentions("true,0.75,0");
}

fn means(folder: &Folder, line: &[&str]) -> Vec<f64> {
    let document = folder.toad([&["odds", "--json"], line].concat()).succeeds().json();
    document.as_array().unwrap().iter().map(|case| case["mean"].as_f64().unwrap()).collect()
}

#[test]
fn sweeps_combine_and_may_read_each_other() {
    let folder = Folder::new().file("a.toad", "fn twice() => n * 2\ntwice()");
    let line = ["a * 10 + b", "--for", "a in 1..2", "--for", "b in a..2"];
    assert_eq!(means(&folder, &line), [11.0, 12.0, 22.0]);
    assert_eq!(means(&folder, &["n * 3", "--for", "n in [1/3, -2]"]), [1.0, -6.0]);
    assert_eq!(means(&folder, &["a.toad", "--for", "n in 1..2"]), [2.0, 4.0]);
}

#[test]
fn a_sweep_can_go_through_entries() {
    let line = ["w.damage", "--for", "w in weapon.all()", "--use", "armoury.toad"];
    assert_eq!(means(&armoury(), &line), [3.5, 7.0]);
    armoury().toad([&["odds", "--mean"], &line[..]].concat()).mentions("Great Club");
}

#[test]
fn a_sweep_sees_the_names_of_the_file() {
    let folder = armoury().file("a.toad", "use \"armoury.toad\"\nlet x = w.damage\nx + 1");
    assert_eq!(means(&folder, &["a.toad", "--for", "w in weapon.all()"]), [4.5, 8.0]);
}

#[test]
fn a_sweep_that_nothing_reads_is_named() {
    let folder = Folder::new().file("rules.toad", "option armor = 2\nfn hit() => d6 > armor");
    let ask = |more: &[&str]| {
        let flags = ["odds", "hit()", "--use", "rules.toad", "--mean", "--for", "armor in 1..3"];
        folder.toad([&flags, more].concat()).succeeds()
    };
    assert!(ask(&[]).stderr.contains("does not read `armor`"));
    ask(&["--set", "armor=armor"]).quietly().mentions("50.00%");
    toad(["odds", "d6 + b", "--for", "a in 1..2", "--for", "b in 1..a"]).succeeds().quietly();
}

#[test]
fn a_bad_sweep_is_refused() {
    let sweep = |text| toad(["odds", "n", "--for", text]).fails(1);
    sweep("n in 3").complains("the number 3");
    sweep("n in 5..1").complains("no values");
    sweep("n in 1..d6").complains("rolled");
    sweep("n in 1..1_000_000_000_000").complains("10,000");
    toad(["odds", "let n = 3; n", "--for", "n in 1..2"]).fails(1).complains("sets `n` itself");
    let read_by_a_function = "let n = 3; fn f() => n; f()";
    toad(["odds", read_by_a_function, "--for", "n in 1..2"]).fails(1).complains("sets `n` itself");
    sweep("n in nope").complains("nope");
}

#[test]
fn a_chart_is_saved_but_never_over_a_script() {
    let folder = Folder::new().file("a.toad", "d6");
    folder.toad(["odds", "a.toad", "--svg", "a.svg"]).succeeds().mentions("16.6");
    assert!(folder.read("a.svg").contains("<svg"));
    folder.toad(["odds", "d4", "--svg", "a.toad"]).fails(2);
    assert_eq!(folder.read("a.toad"), "d6");
    folder.toad(["odds", "d4", "--svg", "no/a.svg"]).fails(1).complains("cannot be written");
}

#[test]
fn sampling_is_the_same_on_any_number_of_threads() {
    let sample = |threads| {
        toad(["sim", "2d6", "-n", "20000", "--seed", "3", "--json", "--threads", threads])
            .succeeds()
    };
    assert_eq!(sample("1").stdout, sample("3").stdout);
    assert!((sample("2").json()["mean"].as_f64().unwrap() - 7.0).abs() < 0.1);
}

#[test]
fn sampling_heeds_the_time_limit() {
    toad(["sim", "d6", "-n", "1000000000000", "--timeout", "0.2"]).fails(1).complains("time limit");
}
