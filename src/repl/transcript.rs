//! What has been defined at the REPL, as a script that `:save` can write.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Fallible, FileId, error};
use crate::program::lookup_key;
use crate::syntax::ast::{ExprKind, Stmt, StmtKind, UseTarget};
use crate::syntax::{TokenKind, outline, parse, quote, tokens};
use crate::terminal::files::{path_from, write_file};

#[derive(Default)]
pub(super) struct Transcript {
    /// Each library's name or file's path, with what follows it in its `use`.
    uses: Vec<(String, String)>,
    /// Each statement, with the word and name that it declares. A file may declare them only once.
    statements: Vec<(Option<(String, String)>, String)>,
    /// The expression that `_` stands for, until a kept statement needs it.
    last_value: Option<String>,
    /// What each earlier `:save` wrote.
    saved: HashMap<PathBuf, String>,
}

impl Transcript {
    pub fn new(uses: &[String]) -> Transcript {
        let mut transcript = Transcript::default();
        if uses.is_empty() {
            transcript.add_use("toad".into(), String::new());
        }
        uses.iter().for_each(|used| transcript.add_use(used.clone(), String::new()));
        transcript
    }

    pub fn add_file(&mut self, path: &Path) {
        self.add_use(path.display().to_string(), String::new());
    }

    fn add_use(&mut self, target: String, alias: String) {
        let used = (target, alias);
        if !self.uses.contains(&used) {
            self.uses.push(used);
        }
    }

    /// Takes an input that has run. Its questions are left out, and its definitions kept.
    pub fn add(&mut self, input: &str) {
        let headings = outline(FileId::default(), input);
        for statement in parse(FileId::default(), input).statements {
            let heading = headings.iter().find(|heading| heading.span.contains(statement.span));
            let span = heading.map_or(statement.span, |heading| heading.span);
            let text = input.get(span.range()).unwrap_or_default().to_string();
            match &statement.kind {
                StmtKind::Use { target, alias } => {
                    let (UseTarget::Library(name) | UseTarget::File(name)) = target;
                    let alias = alias.as_ref().map(|alias| format!(" as {}", alias.text));
                    self.add_use(name.text.clone(), alias.unwrap_or_default());
                }
                _ if is_question(&statement) => self.last_value = Some(self.with_last_value(text)),
                _ => {
                    let declared = heading.filter(|_| is_declaration(&statement)).map(|heading| {
                        let is_quoted = text.contains(&format!("\"{}\"", heading.name));
                        let name =
                            if is_quoted { lookup_key(heading.name) } else { heading.name.into() };
                        (heading.word.to_string(), name)
                    });
                    self.keep(declared, self.with_last_value(text));
                }
            }
        }
    }

    fn keep(&mut self, declared: Option<(String, String)>, text: String) {
        match self.statements.iter_mut().find(|old| declared.is_some() && old.0 == declared) {
            Some(old) => old.1 = text,
            None => self.statements.push((declared, text)),
        }
    }

    /// Puts the last value's expression where the code says `_`, which a file would not know.
    fn with_last_value(&self, mut code: String) -> String {
        // Past this length, a chain of inputs that each use `_` twice would fill the memory.
        let Some(last) = self.last_value.as_ref().filter(|it| it.len() < 10_000) else {
            return code;
        };
        let words = tokens(&code);
        for (index, token) in words.iter().enumerate().rev() {
            let word = |at: Option<usize>| code.get(words.get(at?)?.range.clone());
            let is_bound = matches!(word(index.checked_sub(1)), Some("for" | "let" | "."));
            if token.kind == TokenKind::Name && word(Some(index)) == Some("_") && !is_bound {
                code.replace_range(token.range.clone(), &format!("({last})"));
            }
        }
        code
    }

    /// Writes the script. It replaces a file only if told to, or if that is its own earlier save.
    pub fn save(&mut self, path: &Path, may_replace: bool) -> Fallible<()> {
        let name = path.display();
        let is_same = |used: &str| matches!((Path::new(used).canonicalize(), path.canonicalize()), (Ok(a), Ok(b)) if a == b);
        if self.uses.iter().any(|(used, _)| is_same(used)) {
            let message =
                format!("`{name}` is loaded here, and saving over it would lose its rules.");
            return Err(error("file-exists", message).help("Save under another name."));
        }
        let is_own = |saved: &String| std::fs::read(path).is_ok_and(|now| now == saved.as_bytes());
        if path.exists() && !may_replace && !self.saved.get(path).is_some_and(is_own) {
            return Err(error(
                "file-exists",
                format!("`{name}` is there already, and was left alone."),
            )
            .help(format!("Save under another name, or replace it with `:save! {name}`.")));
        }
        let script = self.script(path.parent().unwrap_or(Path::new("")));
        write_file(path, script.as_bytes())?;
        self.saved.insert(path.into(), script);
        Ok(())
    }

    fn script(&self, folder: &Path) -> String {
        let used =
            |(target, alias): &(String, String)| match target.to_lowercase().ends_with(".toad") {
                true => format!("use {}{alias}\n", quote(&path_from(folder, Path::new(target)))),
                false => format!("use {target}{alias}\n"),
            };
        let statements = self.statements.iter().map(|(_, text)| format!("\n{text}\n"));
        self.uses.iter().map(used).chain(statements).collect()
    }
}

/// An expression that was typed for its value. One with a block may assign, and so is kept.
fn is_question(statement: &Stmt) -> bool {
    use ExprKind::{Block, If, Match, Rigged, Within};
    let StmtKind::Expr(expr) = &statement.kind else { return false };
    !matches!(expr.kind, Block(..) | If(..) | Match(..) | Rigged(..) | Within(..))
}

fn is_declaration(statement: &Stmt) -> bool {
    use StmtKind::{Assert, Assign, Expr, Extend, For, Let, While};
    let is_code = matches!(statement.kind, Expr(_) | Let { .. } | Assign { .. } | Assert { .. });
    !is_code && !matches!(statement.kind, For { .. } | While { .. } | Extend { .. })
}
