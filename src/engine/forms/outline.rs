//! What can be read from a script's text without loading it.

use std::ops::Range;

use super::numerals::numerals;
use super::place::{runs, statements};
use super::{EntryDraft, Numeral};
use crate::engine::Engine;
use crate::syntax::ast::{Expr, ExprKind, StmtKind, UseTarget};

/// The parts of one script that a form or a slider can change. Statements with errors are left out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outline {
    /// The libraries and files that its `use` lines name, apart from those behind an alias.
    pub uses: Vec<String>,
    /// Its entries, in order.
    pub entries: Vec<EntryDraft>,
    /// The name and the documentation of each of its worlds.
    pub worlds: Vec<(String, String)>,
    /// The names that its top-level `let`s give.
    pub lets: Vec<String>,
    /// Its numbers, in order.
    pub numerals: Vec<Numeral>,
    /// The bytes of the expression that gives the script its value, if it has one.
    pub value: Option<Range<usize>>,
    /// If that is `odds(…)` or `chance(…)`, the bytes of the roll inside.
    pub asked: Option<Range<usize>>,
}

impl Engine {
    /// Reads one script's text. It needs no other file, and nothing runs.
    pub fn outline(text: &str) -> Outline {
        let statements = statements(text);
        let mut outline = Outline { numerals: numerals(&statements, text), ..Outline::default() };
        for stmt in &statements {
            outline.entries.extend(EntryDraft::read(stmt, text));
            match &stmt.kind {
                StmtKind::Use {
                    target: UseTarget::Library(name) | UseTarget::File(name),
                    alias: None,
                } => {
                    outline.uses.push(name.text.clone());
                }
                StmtKind::World { name, .. } => {
                    outline.worlds.push((name.text.clone(), stmt.doc.clone()));
                }
                StmtKind::Let { pattern, .. } => {
                    outline.lets.extend(pattern.names().iter().map(|name| name.text.clone()));
                }
                _ => {}
            }
        }
        if let Some(StmtKind::Expr(last)) =
            statements.iter().rfind(|it| runs(it)).map(|it| &it.kind)
        {
            outline.value = Some(last.span.range());
            outline.asked = asked_roll(last).map(|roll| roll.span.range());
        }
        outline
    }
}

fn asked_roll(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Call(callee, args) = &expr.kind else { return None };
    match (&callee.kind, &args[..]) {
        (ExprKind::Name(name), [roll]) if name == "odds" || name == "chance" => Some(&roll.value),
        _ => None,
    }
}
