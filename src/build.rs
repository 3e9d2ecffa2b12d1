//! Lists the scripts of the libraries, so that they can be embedded in the binary, and the
//! keywords of the grammar, so that nothing else has to list them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Adds each script below `folder`, by its path inside `stdlib`. Tests are not part of a library.
fn list(folder: &Path, prefix: &str, scripts: &mut Vec<(String, PathBuf)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if path.is_dir() && name != "tests" {
            list(&path, &format!("{prefix}{name}/"), scripts)?;
        } else if name.ends_with(".toad") {
            scripts.push((format!("{prefix}{name}"), path));
        }
    }
    Ok(())
}

/// The words in small letters that some rules spell out. Those after `^` are parts of dice terms.
fn words(rules: &str) -> BTreeSet<&str> {
    let lines = rules.lines().filter(|line| !line.starts_with("//"));
    let quoted = lines.flat_map(|line| line.split([' ', '(', ')', '!', '&']));
    let words = quoted.filter_map(|part| part.strip_prefix('"')?.strip_suffix('"'));
    words.filter(|word| word.len() > 1 && word.bytes().all(|it| it.is_ascii_lowercase())).collect()
}

/// The words of the rule `keyword`, and then all the others, as a pair of Rust slices.
fn keywords(grammar: &str) -> Option<String> {
    let (rule, _) = grammar.split_once("\nkeyword = ")?.1.split_once('}')?;
    let (reserved, all) = (words(rule), words(grammar));
    let others: Vec<_> = all.difference(&reserved).collect();
    Some(format!("(&{:?}, &{others:?})", Vec::from_iter(&reserved)))
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=stdlib");
    println!("cargo::rerun-if-changed=grammar");
    let mut scripts = Vec::new();
    list(&env::current_dir()?.join("stdlib"), "", &mut scripts)?;
    scripts.sort();
    let row = |(name, path): &(String, PathBuf)| format!("({name:?}, include_str!({path:?})),\n");
    let rows: String = scripts.iter().map(row).collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    let keywords = keywords(&fs::read_to_string("grammar/toad.pest")?);
    fs::write(out.join("keywords.rs"), keywords.ok_or(io::ErrorKind::InvalidData)?)?;
    fs::write(out.join("stdlib.rs"), format!("&[\n{rows}]"))
}
