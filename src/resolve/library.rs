//! The libraries that are embedded in the binary.

use std::borrow::Cow;

use crate::diagnostic::FileId;
use crate::syntax::outline;

/// Each script by its path inside `stdlib`, sorted.
const SCRIPTS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/stdlib.rs"));

/// What `use` can name, in alphabetical order.
pub(crate) fn library_names() -> impl Iterator<Item = &'static str> {
    SCRIPTS
        .iter()
        .filter_map(|(path, _)| path.strip_suffix("/main.toad"))
        .filter(|name| !name.contains('/'))
}

pub(super) fn library_text(path: &str) -> Option<Cow<'static, str>> {
    #[cfg(feature = "live-stdlib")]
    if let Some(folder) = std::env::var_os("TOAD_STDLIB") {
        return std::fs::read_to_string(std::path::Path::new(&folder).join(path))
            .ok()
            .map(Cow::Owned);
    }
    let at = SCRIPTS.binary_search_by_key(&path, |script| script.0).ok()?;
    Some(Cow::Borrowed(SCRIPTS[at].1))
}

/// The libraries that declare a name, with `toad` first.
pub(super) fn libraries_declaring(name: &str) -> Vec<&'static str> {
    let declares = |text: &str| {
        outline(FileId(0), text).iter().any(|heading| match heading.word {
            "fn" | "table" | "kind" | "option" | "let" | "letter" => heading.name == name,
            "scale" => {
                let code = text[heading.span.range()]
                    .lines()
                    .filter(|line| !line.trim_start().starts_with('#'));
                code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric()))
                    .skip(1)
                    .any(|word| word == name)
            }
            _ => false,
        })
    };
    let scripts = SCRIPTS.iter().filter(|(_, text)| text.contains(name) && declares(text));
    let mut libraries: Vec<_> = scripts.filter_map(|(path, _)| path.split('/').next()).collect();
    libraries.dedup();
    libraries.sort_by_key(|&library| library != "toad");
    libraries
}
