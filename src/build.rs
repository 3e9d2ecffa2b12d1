//! Lists the scripts of the libraries, so that they can be embedded in the binary.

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

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=stdlib");
    let mut scripts = Vec::new();
    list(&env::current_dir()?.join("stdlib"), "", &mut scripts)?;
    scripts.sort();
    let row = |(name, path): &(String, PathBuf)| format!("({name:?}, include_str!({path:?})),\n");
    let rows: String = scripts.iter().map(row).collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    fs::write(out.join("stdlib.rs"), format!("&[\n{rows}]"))
}
