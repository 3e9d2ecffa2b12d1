//! The tests that are written in ToadScript, and the health of every script that ships.

mod common;

use common::{project_files, toad_in_project};

fn all_pass(folder: &str) {
    toad_in_project(["test", folder]).succeeds().quietly().mentions(" passed.");
}

#[test]
fn the_language_passes_its_tests() {
    toad_in_project(["test", "tests/scripts"]).succeeds().mentions(" passed.");
}

#[test]
fn toad_passes_its_tests() {
    all_pass("stdlib/toad/tests");
}

#[test]
fn the_other_libraries_pass_their_tests() {
    ["stdlib/wild/tests", "stdlib/tft/tests", "stdlib/edge/tests"].into_iter().for_each(all_pass);
}

#[test]
fn no_library_has_a_test_outside_its_tests_folder() {
    for file in project_files("stdlib", "toad") {
        let text = std::fs::read_to_string(common::root().join(&file)).unwrap();
        let has_test = text.lines().any(|line| line.starts_with("test "));
        assert_eq!(has_test, file.parent().unwrap().ends_with("tests"), "{file:?}");
    }
}

/// A check of a library's main file covers every file that it uses.
#[test]
fn shipped_scripts_have_no_errors_or_warnings() {
    let mains = ["toad", "wild", "tft", "edge"].map(|name| format!("stdlib/{name}/main.toad"));
    let args = ["check", "examples"].into_iter().chain(mains.iter().map(String::as_str));
    toad_in_project(args).succeeds().quietly().mentions("No problems");
}

#[test]
fn shipped_scripts_are_tidy() {
    toad_in_project(["fmt", "--check", "stdlib", "examples"]).succeeds();
}
