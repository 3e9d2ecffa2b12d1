//! `fmt`, and how it treats files. The layout itself is tested with the formatter.

use serde_json::json;

use crate::common::Folder;

const MESSY: &str = "let   x=3d6+1 # keep me\n";
const TIDY: &str = "let x = 3d6 + 1 # keep me\n";

#[test]
fn standard_input_goes_to_standard_output() {
    Folder::new().pipe(MESSY, ["fmt", "-"]).succeeds().quietly().prints(TIDY);
    Folder::new().pipe("fn f( {", ["fmt", "-"]).fails(1).prints("");
}

#[test]
fn check_names_untidy_files_and_changes_none() {
    let folder = Folder::new().file("a.toad", MESSY).file("b.toad", TIDY);
    folder.toad(["fmt", "--check", "."]).fails(1).prints("Not tidy: a.toad\n");
    assert_eq!(folder.toad(["fmt", "--check", ".", "--json"]).json()["changed"], json!(["a.toad"]));
    assert_eq!(folder.read("a.toad"), MESSY);
    folder.toad(["fmt", "--check", "b.toad"]).succeeds();
}

#[test]
fn a_broken_file_is_untouched_and_the_rest_are_tidied() {
    let folder = Folder::new().file("a.toad", "fn f(  {").file("sub/b.toad", MESSY);
    folder.toad(["fmt", "."]).fails(1).complains("a.toad:1").mentions("Tidied");
    assert_eq!([folder.read("a.toad"), folder.read("sub/b.toad")], ["fn f(  {", TIDY]);
    assert_eq!(std::fs::read_dir(folder.path("sub")).unwrap().count(), 1);
}

#[test]
fn windows_line_endings_stay() {
    let folder = Folder::new().file("a.toad", MESSY.replace('\n', "\r\n"));
    folder.toad(["fmt", "a.toad"]).succeeds();
    assert_eq!(folder.read("a.toad"), TIDY.replace('\n', "\r\n"));
    folder.toad(["fmt", "--check", "a.toad"]).succeeds();
}

#[test]
fn a_read_only_file_is_left_alone() {
    let folder = Folder::new().file("a.toad", MESSY);
    let mut permissions = folder.path("a.toad").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("a.toad"), permissions).unwrap();
    folder.toad(["fmt", "a.toad"]).fails(1).complains("permission");
    assert_eq!(folder.read("a.toad"), MESSY);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new().file("real/a.toad", MESSY);
    let real = folder.path("real/a.toad");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real/a.toad", folder.path("link.toad")).unwrap();
    symlink("..", folder.path("real/circle")).unwrap();
    folder.toad(["fmt", "link.toad"]).succeeds();
    assert!(folder.path("link.toad").is_symlink());
    assert_eq!(folder.read("real/a.toad"), TIDY);
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    folder.toad(["fmt", "real"]).succeeds().prints("Nothing to tidy in 1 file.\n");
}
