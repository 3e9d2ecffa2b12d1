//! Every example runs, and prints what tests/printed/ says that it does.
//! `TOAD_REFRESH=1 cargo test --test examples` rewrites those files; read the changes.

mod common;

use std::fs;
use std::path::Path;

use common::{is_refreshing, project_files, root, toad_in_project};

fn check(example: &Path) {
    let ran = toad_in_project(["run", example.to_str().unwrap(), "--seed", "1"]);
    let printed = ran.succeeds().quietly().stdout;
    let name = example.strip_prefix("examples").unwrap().with_extension("txt");
    let path = root().join("tests/printed").join(name);
    if is_refreshing() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &printed).unwrap();
    }
    let before = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
    assert!(printed == before, "{example:?} printed\n{before}\nand now prints\n{printed}");
}

#[test]
fn every_example_prints_what_it_did() {
    let examples = project_files("examples", "toad");
    assert!(!examples.is_empty());
    std::thread::scope(|scope| {
        for example in &examples {
            scope.spawn(|| check(example));
        }
    });
}

#[test]
fn the_tests_in_the_examples_pass() {
    let mut tested = project_files("examples", "toad");
    tested.retain(|file| fs::read_to_string(root().join(file)).unwrap().contains("\ntest "));
    let args = [Path::new("test")].into_iter().chain(tested.iter().map(|file| file.as_path()));
    assert!(!tested.is_empty());
    toad_in_project(args).succeeds().mentions(" passed.");
}
