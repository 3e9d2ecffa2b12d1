//! What has been released goes on working. `tests/compat/README.md` tells what is pinned and how.

#[path = "compat/api.rs"]
mod api;
mod common;
#[path = "compat/coverage.rs"]
mod coverage;
#[path = "compat/forms.rs"]
mod forms;
#[path = "compat/transcript.rs"]
mod transcript;

use std::fs;
use std::path::{Path, PathBuf};

use common::{is_refreshing, project_files, root, toad_in_project};

/// The files of a folder of `tests/compat` that are cases, and not what the cases use.
fn cases(folder: &str, extension: &str) -> Vec<PathBuf> {
    let mut files = project_files(&format!("tests/compat/{folder}"), extension);
    files.retain(|file| file.parent().unwrap().ends_with(folder));
    assert!(!files.is_empty(), "{folder} has no {extension} file");
    files
}

fn read(path: &Path) -> String {
    fs::read_to_string(root().join(path)).unwrap_or_default().replace("\r\n", "\n")
}

/// The first line of `frozen` that `fresh` has changed or lost, with its number.
fn first_lost<'t>(frozen: &'t str, fresh: &str) -> Option<(usize, &'t str)> {
    let mut rest = fresh.lines();
    (1..).zip(frozen.lines()).find(|(_, line)| !rest.any(|it| it == *line))
}

/// Compares a file with what it should hold. A refresh may add lines, but never changes one.
fn compare(path: &Path, fresh: &str) {
    let frozen = read(path);
    if let Some((number, line)) = first_lost(&frozen, fresh) {
        let now = fresh.lines().nth(number - 1).unwrap_or_default();
        panic!(
            "{}:{number}: a released result has changed from\n{line}\nto\n{now}",
            path.display()
        );
    }
    if frozen != fresh {
        assert!(is_refreshing(), "{path:?} lacks lines: `TOAD_REFRESH=1 cargo test --test compat`");
        fs::write(root().join(path), fresh).unwrap();
    }
}

fn in_parallel(files: Vec<PathBuf>, check: fn(&Path)) {
    std::thread::scope(|scope| {
        for file in &files {
            scope.spawn(move || check(file));
        }
    });
}

fn check_script(script: &Path) {
    let ran = toad_in_project(["run", script.to_str().unwrap(), "--seed", "1"]).succeeds();
    compare(&script.with_extension("out"), &ran.stdout);
}

#[test]
fn the_language_gives_what_it_gave() {
    in_parallel(cases("language", "toad"), check_script);
}

#[test]
fn the_libraries_give_what_they_gave() {
    in_parallel(cases("libraries", "toad"), check_script);
}

#[test]
fn the_commands_give_what_they_gave() {
    in_parallel(cases("commands", "txt"), |file| compare(file, &transcript::replay(&read(file))));
}

#[test]
fn a_changed_or_missing_line_is_noticed_and_a_new_one_is_not() {
    assert_eq!(first_lost("a\nb\n", "a\nnew\nb\n"), None);
    assert_eq!(first_lost("a\nb\n", "a\nB\n"), Some((2, "b")));
    assert_eq!(first_lost("a\nb\n", "b\na\n"), Some((2, "b")));
    assert_eq!(first_lost("a\na\n", "a\n"), Some((2, "a")));
}
