//! What has been defined at the prompt, as the statements of a script.

use std::collections::HashMap;

use crate::diagnostic::FileId;
use crate::resolve::{is_lasting, replacement_key};
use crate::syntax::ast::{ExprKind, Stmt, StmtKind, UseTarget};
use crate::syntax::{TokenKind, parse, tokens};

#[derive(Default)]
pub(super) struct Transcript {
    /// Each statement, and whether it is a declaration.
    statements: Vec<(bool, String)>,
    /// Where each thing is declared, which a file may do only once.
    places: HashMap<String, usize>,
    /// The expression that `_` stands for, until a kept statement needs it.
    last_value: Option<String>,
}

impl Transcript {
    /// Takes an input that has run. Its questions are left out, and its definitions kept. Gives
    /// what its `use` lines name, each with its alias.
    pub fn add(&mut self, input: &str) -> Vec<(String, Option<String>)> {
        let mut uses = Vec::new();
        for statement in parse(FileId::default(), input).statements {
            let text = self.with_last_value(input[statement.span.range()].into());
            match &statement.kind {
                StmtKind::Use {
                    target: UseTarget::Library(name) | UseTarget::File(name),
                    alias,
                } => {
                    uses.push((name.text.clone(), alias.clone().map(|alias| alias.text)));
                }
                _ if is_question(&statement) => self.last_value = Some(text),
                _ => self.keep(&statement, statement.with_doc(&text)),
            }
        }
        uses
    }

    fn keep(&mut self, statement: &Stmt, text: String) {
        let next = self.statements.len();
        let key = match &statement.kind {
            StmtKind::Test { name, .. } => Some(format!("test {}", name.text)),
            _ => replacement_key(statement),
        };
        match key.map_or(next, |key| *self.places.entry(key).or_insert(next)) {
            place if place < next => self.statements[place].1 = text,
            _ => self.statements.push((is_lasting(statement), text)),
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

    pub fn statements(&self) -> impl Iterator<Item = String> {
        self.statements.iter().map(|(_, text)| text.clone())
    }

    pub fn declarations(&self) -> impl Iterator<Item = String> {
        self.statements.iter().filter(|it| it.0).map(|(_, text)| text.clone())
    }
}

/// An expression that was typed for its value. One with a block may assign, and so is kept.
fn is_question(statement: &Stmt) -> bool {
    use ExprKind::{Block, If, Match, Rigged, Within};
    let StmtKind::Expr(expr) = &statement.kind else { return false };
    !matches!(expr.kind, Block(..) | If(..) | Match(..) | Rigged(..) | Within(..))
}
