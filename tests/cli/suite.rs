//! `test` and `check`.

use serde_json::json;

use crate::common::Folder;

fn project() -> Folder {
    Folder::new()
        .file("a.toad", "print(\"noise\")\ntest \"right\" { assert 1 + 1 == 2 }")
        .file("deep/b.toad", "test \"wrong\" { assert 20 + 21 == 42 }")
        .file(".hidden/c.toad", "not ToadScript at all")
        .file("notes.txt", "nor is this")
}

#[test]
fn folders_are_searched_and_failures_named() {
    project().toad(["test", "a.toad"]).succeeds().quietly().prints("1 test passed.\n");
    let ran = project().toad(["test"]).fails(1).omits("noise").complains("41");
    ran.mentions("b.toad: wrong").mentions("1 test failed, 1 passed.");
}

#[test]
fn the_tally_is_json() {
    let document = project().toad(["test", ".", "a.toad", "--json"]).fails(1).json();
    assert_eq!([&document["passed"], &document["failed"]], [1, 1]);
    assert_eq!(document["tests"][0], json!({ "file": "a.toad", "name": "right", "passed": true }));
    assert_eq!(document["diagnostics"].as_array().unwrap().len(), 1);
}

#[test]
fn a_broken_file_fails_without_hiding_the_others() {
    let ran = project().file("0.toad", "nope").toad(["test", "0.toad", "a.toad"]).fails(1);
    ran.complains("nope").mentions("1 test passed.").mentions("1 file could not be loaded.");
}

#[test]
fn tests_roll_the_same_dice_each_time() {
    let folder = Folder::new().file("a.toad", "test \"t\" { assert d1000000 == 0 }");
    let shown = |flags: &[&str]| folder.toad([&["test"], flags].concat()).fails(1).stderr;
    assert_eq!(shown(&[]), shown(&[]));
    assert_ne!(shown(&[]), shown(&["--seed", "2"]));
}

#[test]
fn a_time_limit_ends_the_whole_run() {
    let folder = project().file("0.toad", "test \"endless\" { while true { } }");
    folder.toad(["test", "--timeout", "0.2"]).fails(1).complains("time limit").omits("wrong");
}

#[test]
fn tests_after_a_time_limit_have_not_failed() {
    let script = "test \"quick\" { }\ntest \"endless\" { while true { } }\ntest \"later\" { }";
    let ran = Folder::new().file("a.toad", script).toad(["test", "--timeout", "2"]).fails(1);
    ran.prints("FAILED a.toad: endless\n1 test failed, 1 passed.\nThe later tests were not run.\n");
}

#[test]
fn nothing_to_read_is_an_error() {
    Folder::new().toad(["test"]).fails(1).complains("no scripts");
    project().toad(["check", "nope"]).fails(1).complains("no such file");
    project().toad(["check", "notes.txt"]).fails(1).complains(".toad");
}

#[test]
fn check_runs_nothing_and_always_gives_diagnostics() {
    project().toad(["check"]).succeeds().quietly().prints("No problems in 2 files.\n");
    assert_eq!(project().toad(["check", "--json"]).json(), json!({ "diagnostics": [] }));
}

#[test]
fn a_warning_does_not_fail_check() {
    let ran = Folder::new().pipe("10d10>7", ["check", "-"]).succeeds();
    ran.complains("cs").prints("1 warning in 1 file.\n");
}

#[test]
fn a_fault_in_a_shared_file_is_told_once() {
    let user = "use \"base.toad\"";
    let folder = Folder::new().file("base.toad", "fn f() => nope");
    folder
        .file("a.toad", user)
        .file("b.toad", user)
        .toad(["check"])
        .fails(1)
        .prints("1 error in 3 files.\n");
}
