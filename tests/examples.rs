//! Every example runs, and prints what tests/printed/ says that it does.
//! `TOAD_REFRESH=1 cargo test --test examples` rewrites those files; read the changes.

mod common;

use std::path::Path;

use common::{project_files, saved_or_refreshed, toad_in_project};

fn check(example: &Path) {
    let ran = toad_in_project(["run", example.to_str().unwrap(), "--seed", "1"]);
    let printed = ran.succeeds().quietly().stdout;
    let name = example.strip_prefix("examples").unwrap().with_extension("txt");
    let before = saved_or_refreshed(&Path::new("tests/printed").join(name), &printed);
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
