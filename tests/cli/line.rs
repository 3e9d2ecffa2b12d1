//! Reading the command line, right and wrong.

use serde_json::json;

use crate::common::{Folder, toad};

#[test]
fn the_command_may_be_left_out_or_follow_its_flags() {
    toad(["2 + 3"]).succeeds().quietly().prints("5\n");
    assert_eq!(toad(["--dice", "4", "--json", "run", "d6"]).json(), json!({ "value": 4 }));
}

#[test]
fn code_may_start_with_a_minus() {
    toad(["-1 + d1"]).succeeds().prints("0\n");
    toad(["run", "-d1", "--seed", "1"]).succeeds().prints("-1\n");
    assert_eq!(toad(["odds", "-d2", "-1", "--json"]).json()[0]["mean"], -1.5);
    toad(["2dF", "--dice", "-1,-1"]).succeeds().prints("-2\n");
}

#[test]
fn a_wrong_line_has_status_two() {
    toad(["run", "1", "--sede", "4"]).fails(2).complains("--seed").prints("");
    toad(["run"]).fails(2);
    toad(["1", "--seed", "-1"]).fails(2).complains("whole number");
    toad(["1", "--dice", "1,x"]).fails(2).complains("34,12");
    toad(["1", "--set", "crit"]).fails(2).complains("crit_on=19");
    toad(["1", "--timeout", "0"]).fails(2).complains("above 0");
    toad(["1", "--timeout", "NaN"]).fails(2);
    toad(["sim", "d6", "-n", "0"]).fails(2).complains("above 0");
    toad(["odds", "d6", "--for", "1..3"]).fails(2).complains("n in 1..10");
    toad(["odds", "d6", "--at-least", "--at-most"]).fails(2);
}

#[test]
fn a_wrong_line_is_json_too() {
    let document = toad(["run", "1", "--sede", "--json"]).fails(2).json();
    assert_eq!(document["diagnostics"][0]["code"], "usage");
}

#[test]
fn a_huge_time_limit_is_no_limit() {
    toad(["1", "--timeout", "1e300"]).succeeds().prints("1\n");
}

#[test]
fn a_mistyped_command_suggests_the_right_one() {
    toad(["rol", "3d6"]).fails(2).complains("`toad roll`");
    toad(["simulate", "3d6"]).fails(2).complains("`toad sim`");
    toad(["lsit"]).fails(2).complains("`toad list`");
    toad(["run", "lsit"]).fails(1).omits("toad list");
}

#[test]
fn code_without_quotes_is_shown_with_them() {
    toad(["roll", "3d6", "+", "2"]).fails(2).complains("\"3d6 + 2\"");
    toad(["odds", "3d6", "+", "2"]).fails(2).complains("\"3d6 + 2\"");
}

#[test]
fn a_file_named_in_part_is_not_taken_for_code() {
    let folder = Folder::new().file("game/rules.toad", "1").file("notes.toad.txt", "1");
    folder.toad(["game/rules"]).fails(1).complains("`game/rules.toad`");
    folder.toad(["odds", "d6", "game/rules"]).fails(1).complains("`game/rules.toad`");
    folder.toad(["notes.toad.txt"]).fails(1).complains("rename it to `notes.toad`");
    folder.toad(["game"]).fails(1).complains("is a folder");
    folder.toad(["check", "game/rules"]).fails(1).complains("`game/rules.toad`");
    folder.file("d1.toad", "5").toad(["d1"]).succeeds().prints("1\n");
}

#[test]
fn help_and_version_go_to_standard_output() {
    toad(["--help"]).succeeds().quietly().mentions("toad roll 4d6kh3");
    toad(["help", "odds"]).succeeds().mentions("Work out exact odds").mentions("--at-least");
    toad(["sim", "-h"]).succeeds().mentions("--threads");
    toad(["--version"]).succeeds().prints(concat!("toad ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn every_shell_gets_its_completions() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        toad(["completions", shell]).succeeds().mentions("at-least").mentions("explain");
    }
    toad(["completions", "dos"]).fails(2).complains("bash");
}
