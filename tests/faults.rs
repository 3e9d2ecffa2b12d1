//! Every message about names, values and content, as the user sees it, beside the script.
//!
//! A file in `tests/faults/` holds cases. `=== title` starts one, whose lines are `main.toad`;
//! `--- name` starts another file, and `$ …` gives the command line. Review changes with
//! `cargo insta review`, or accept them with `INSTA_UPDATE=always`.

mod common;

use common::{Folder, root};

fn transcript(case: &str) -> String {
    let folder = Folder::new();
    let (mut name, mut text, mut command) = ("main.toad", String::new(), "run main.toad");
    for line in case.lines().skip(1) {
        if let Some(next) = line.strip_prefix("--- ") {
            folder.write(std::mem::replace(&mut name, next), std::mem::take(&mut text));
        } else if let Some(arguments) = line.strip_prefix("$ ") {
            command = arguments;
        } else {
            text = text + line + "\n";
        }
    }
    folder.write(name, text);
    let ran = folder.toad(command.split(' ').chain(["--seed", "1"]));
    assert!(matches!(ran.status, Some(0 | 1)), "{case}\n{ran}");
    assert!(!ran.stderr.is_empty(), "no message for {case}\n{ran}");
    format!("=== {}\n\n{}\n", case.trim_end(), ran.stderr)
}

fn messages(topic: &str) {
    let cases = std::fs::read_to_string(root().join(format!("tests/faults/{topic}.txt"))).unwrap();
    let all: String = cases.split("=== ").skip(1).map(transcript).collect();
    insta::with_settings!({ snapshot_path => "faults", omit_expression => true, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!(topic, all);
    });
}

#[test]
fn names() {
    messages("names");
}

#[test]
fn values() {
    messages("values");
}

#[test]
fn content() {
    messages("content");
}

#[test]
fn files() {
    messages("files");
}

#[test]
fn warnings() {
    messages("warnings");
}

#[test]
fn libraries() {
    messages("libraries");
}

#[test]
fn choices() {
    messages("choices");
}
