//! The tests that are written in ToadScript, and the health of every script that ships.

mod common;

use common::{Folder, project_files, toad_in_project};
use serde_json::Value;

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

/// Each line of `tests/nonsense/LIBRARY.txt` is `call => words of its error`.
#[test]
fn nonsense_is_refused_at_the_call() {
    for file in project_files("tests/nonsense", "txt") {
        let text = std::fs::read_to_string(common::root().join(&file)).unwrap();
        let cases: Vec<_> = text.lines().map(|line| line.split_once(" => ").unwrap()).collect();
        let typed: String = cases.iter().map(|(call, _)| format!("{call}\n")).collect();
        let library = file.file_stem().unwrap().to_str().unwrap();
        let ran = Folder::new().pipe(typed, ["repl", "--json", "--use", library]);
        assert_eq!(ran.stdout.lines().count(), cases.len(), "{ran}");
        for ((call, words), answer) in cases.iter().zip(ran.stdout.lines()) {
            let fault = &serde_json::from_str::<Value>(answer).unwrap()["diagnostics"][0];
            let says = |key: &str, words| fault[key].as_str().is_some_and(|it| it.contains(words));
            let is_in_library = says("file", ".toad") || fault["line"].is_null();
            assert!(says("message", words) && !is_in_library, "{call} gives {answer}");
        }
    }
}
