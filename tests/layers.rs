//! The folders of `src` import only downwards, so they form no cycle.

mod common;

use common::{project_files, root};

/// From the bottom to the top, as docs/architecture.md lists them.
const LAYERS: &str = "sorting diagnostic limits host syntax number program value dice resolve display eval \
                      odds sample check session report transfer engine terminal repl lsp cli";

/// The modules of the crate that some Rust names, as in `crate::a::b` or `crate::{a, b::c}`.
fn named_modules(source: &str) -> Vec<&str> {
    fn first_word(text: &str) -> &str {
        text.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    }
    let mut named = Vec::new();
    for after in source.split("crate::").skip(1) {
        match after.strip_prefix('{') {
            Some(list) => named.extend(list.split('}').next().unwrap().split(',').map(first_word)),
            None => named.push(first_word(after)),
        }
    }
    named
}

#[test]
fn no_folder_imports_from_one_above_it() {
    assert_eq!(named_modules("use crate::a::b; use crate::{c, d::e};"), ["a", "c", "d"]);
    let height = |name: &str| LAYERS.split(' ').position(|layer| layer == name);
    let mut upward = Vec::new();
    for file in project_files("src", "rs") {
        let own = file.iter().nth(1).unwrap().to_str().unwrap().trim_end_matches(".rs");
        let is_test = file.iter().any(|part| part == "tests" || part == "tests.rs");
        if is_test || ["lib", "main", "build", "fuzzing"].contains(&own) {
            continue;
        }
        assert!(height(own).is_some(), "give `{own}` its place among the layers");
        let source = std::fs::read_to_string(root().join(&file)).unwrap();
        let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let above = named_modules(code).into_iter().filter(|name| height(name) > height(own));
        upward.extend(above.map(|name| format!("{} imports {name}", file.display())));
    }
    assert_eq!(upward, [""; 0]);
}
