//! A library's whole reference as Markdown, made from its `##` comments.

use std::path::Path;

use super::doc::Topic;
use super::keywords::TOPICS;
use super::{Engine, Failure};
use crate::sorting::OrderBy;

/// Marks code that cannot run by itself.
const FRAGMENT: &str = "toad fragment";

impl Engine {
    /// The reference of every name that the loaded libraries and files declare, by file.
    pub(crate) fn reference(&mut self, title: &str) -> Result<String, Failure> {
        let loaded = self.browse()?;
        let program = loaded.program();
        let mut names = loaded.names();
        names.retain(|named| named.what != "member");
        names.order_by_key(|named| named.span);
        let mut page = format!(
            "# Reference: `{title}`\n\nMade from the `##` comments by `toad doc --reference {title}`.\n"
        );
        for in_file in names.chunk_by(|a, b| a.span.file == b.span.file) {
            page += &format!("\n## {}\n", heading(&program.sources.get(in_file[0].span.file).name));
            for named in in_file {
                let about = Topic::declared(named, program).markdown(FRAGMENT);
                page += &format!("\n### {}\n\n{about}", code(&named.name));
            }
        }
        Ok(page)
    }

    /// The reference of what needs no library.
    pub(crate) fn builtin_reference() -> String {
        let mut page = "# Reference: built-ins and keywords\n\n\
            Made by `toad doc --reference builtins`.\n\n## Built-in functions\n\n\
            | Function | Meaning |\n|---|---|\n"
            .to_string();
        for topic in Topic::builtins() {
            page += &format!("| {} | {} |\n", cell(&code(&topic.signature)), cell(&topic.doc));
        }
        page += "\n## Keywords\n";
        for (words, example, doc) in TOPICS {
            let words: Vec<String> = words.split(' ').map(code).collect();
            page += &format!("\n### {}\n\n{}\n{doc}\n", words.join(" "), block(FRAGMENT, example));
        }
        page
    }
}

/// `toad/combat/side_effects.toad` gives "Combat: side effects".
fn heading(file: &str) -> String {
    let path = Path::new(file.trim_matches(['<', '>'])).with_extension("");
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    let own = parts.iter().skip(parts.len().saturating_sub(2).max(1).min(parts.len() - 1));
    let words = own.map(|part| part.replace(['_', '-'], " ")).collect::<Vec<_>>().join(": ");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl Topic {
    /// Its signature in a code block of some language, its documentation, and its fields.
    pub fn markdown(&self, language: &str) -> String {
        let mut text = block(language, &self.signature);
        if !self.doc.is_empty() {
            text += &format!("\n{}\n", self.doc);
        }
        if !self.fields.is_empty() {
            text += "\n| Field | Meaning |\n|---|---|\n";
        }
        for field in &self.fields {
            let note = field.what.strip_suffix(" field").map(|it| format!(" ({it})"));
            let signature = cell(&code(&field.signature));
            text +=
                &format!("| {signature}{} | {} |\n", note.unwrap_or_default(), cell(&field.doc));
        }
        text
    }
}

/// A run of backticks that `text` does not contain.
fn fence(text: &str, shortest: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest + 1))
}

fn code(text: &str) -> String {
    let fence = fence(text, 1);
    let space = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

fn block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{text}\n{fence}\n")
}

fn cell(text: &str) -> String {
    text.replace('\n', " ").replace('|', "\\|")
}
