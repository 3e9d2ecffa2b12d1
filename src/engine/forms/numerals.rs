//! The numbers that a script spells out, each with words to know it by.

use std::ops::Range;

use crate::sorting::OrderBy;
use crate::syntax::ast::{Block, Expr, ExprKind, FieldValue, Stmt, StmtKind, WorldLineKind};

/// How many characters of the code around a number its label shows on either side.
const CONTEXT: usize = 14;

/// A number in a script that a slider can change. Those in functions, tables and tests are not.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Numeral {
    /// Its bytes, with its sign, its `%` and any brackets. Code in brackets can take their place.
    pub range: Range<usize>,
    /// Its value.
    pub value: f64,
    /// The entry, world or `let` that it is part of, if any.
    pub owner: String,
    /// The name of its field or argument, or else the code around it, as in `d20 + ?`.
    pub label: String,
    /// It is a count or a size in a dice term, so it must stay whole and not go below 0.
    pub in_dice: bool,
}

pub(super) fn numerals(statements: &[Stmt], text: &str) -> Vec<Numeral> {
    let mut search = Search { text, owner: String::new(), found: Vec::new() };
    statements.iter().for_each(|stmt| search.statement(stmt));
    search.found.order_by_key(|numeral| numeral.range.start);
    search.found
}

struct Search<'a> {
    text: &'a str,
    owner: String,
    found: Vec<Numeral>,
}

impl Search<'_> {
    fn statement(&mut self, stmt: &Stmt) {
        self.owner.clear();
        match &stmt.kind {
            StmtKind::Expr(value) | StmtKind::Given(value) | StmtKind::Assign { value, .. } => {
                self.inside(value)
            }
            StmtKind::Let { pattern, value, .. } => {
                let names = pattern.names().into_iter().map(|name| name.text.as_str());
                self.declared(&names.collect::<Vec<_>>().join(", "), value);
            }
            StmtKind::Option { name, value } => self.declared(&name.text, value),
            StmtKind::For { items: head, body, .. } | StmtKind::While { condition: head, body } => {
                self.inside(head);
                self.block(body);
            }
            StmtKind::Entry { name, fields, .. } => {
                self.owner.clone_from(&name.text);
                self.fields(fields);
            }
            StmtKind::World { name, lines, .. } => {
                self.owner.clone_from(&name.text);
                for line in lines {
                    match &line.kind {
                        WorldLineKind::Patch(_, fields) => self.fields(fields),
                        WorldLineKind::Set { option, value } => {
                            self.named(&super::place::path_text(option), value)
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }

    fn block(&mut self, block: &Block) {
        block.statements.iter().for_each(|stmt| self.statement(stmt));
    }

    fn declared(&mut self, name: &str, value: &Expr) {
        if !self.take(value, false, |_| name.into()) {
            self.owner = name.into();
            self.inside(value);
        }
    }

    fn fields(&mut self, fields: &[FieldValue]) {
        for field in fields {
            let head = &self.text[field.name.span.start as usize..field.value.span.start as usize];
            self.named(head.trim().trim_end_matches(':'), &field.value);
        }
    }

    fn named(&mut self, name: &str, value: &Expr) {
        if self.take(value, false, |_| name.into()) {
            return;
        }
        let first = self.found.len();
        self.inside(value);
        if !matches!(value.kind, ExprKind::Record(_)) {
            self.found[first..]
                .iter_mut()
                .for_each(|it| it.label = format!("{name}: {}", it.label));
        }
    }

    fn part(&mut self, whole: &Expr, part: &Expr, in_dice: bool) {
        if !self.take(part, in_dice, |text| around(text, whole, part)) {
            self.inside(part);
        }
    }

    /// Notes the expression if it is a number that is written out.
    fn take(&mut self, expr: &Expr, in_dice: bool, label: impl FnOnce(&str) -> String) -> bool {
        let range = expr.span.range();
        let written = self.text[range.clone()].trim_matches(['(', ')', ' ', '%']).replace('_', "");
        let is_number = matches!(expr.kind, ExprKind::Number { .. } | ExprKind::Negate(_));
        let value = written.parse::<f64>().ok().filter(|value| is_number && value.is_finite());
        let Some(value) = value else { return false };
        let (owner, label) = (self.owner.clone(), label(self.text));
        self.found.push(Numeral { range, value, owner, label, in_dice });
        true
    }

    fn inside(&mut self, expr: &Expr) {
        match &expr.kind {
            // Nothing but digits can stand between the slashes of `8/16/24/36`.
            ExprKind::List(items) if self.text[expr.span.range()].contains('[') => {
                items.iter().for_each(|item| self.part(expr, item, false));
            }
            ExprKind::Record(fields) => {
                for (key, value) in fields {
                    self.named(key.plain_text().unwrap_or_default(), value);
                }
            }
            ExprKind::Dice(dice) => dice.amounts().for_each(|amount| self.part(expr, amount, true)),
            ExprKind::Negate(inner)
            | ExprKind::Not(inner)
            | ExprKind::Field(inner, _)
            | ExprKind::Index(inner, _)
            | ExprKind::Match(inner, _) => self.inside(inner),
            ExprKind::And(left, right)
            | ExprKind::Or(left, right)
            | ExprKind::Binary(_, left, right) => {
                [left, right].into_iter().for_each(|side| self.part(expr, side, false));
            }
            ExprKind::Call(callee, _) if callee.kind == ExprKind::Name("print".into()) => {}
            ExprKind::Call(callee, args) => {
                self.inside(callee);
                for arg in args {
                    match &arg.name {
                        Some(name) => self.named(&name.text, &arg.value),
                        None => self.part(expr, &arg.value, false),
                    }
                }
            }
            ExprKind::With(base, fields) => {
                self.inside(base);
                self.fields(fields);
            }
            ExprKind::If(branches, otherwise) => {
                for (condition, block) in branches {
                    self.inside(condition);
                    self.block(block);
                }
                otherwise.iter().for_each(|block| self.block(block));
            }
            ExprKind::Block(block) | ExprKind::Within(_, block) => self.block(block),
            _ => {}
        }
    }
}

/// The code of `whole` near `part`, with a question mark in its place.
fn around(text: &str, whole: &Expr, part: &Expr) -> String {
    let (whole, part) = (whole.span.range(), part.span.range());
    let (before, after) = (&text[whole.start..part.start], &text[part.end..whole.end]);
    let from = before.char_indices().nth_back(CONTEXT).map_or(0, |(at, _)| at);
    let to = after.char_indices().nth(CONTEXT).map_or(after.len(), |(at, _)| at);
    let dots = |is_cut| if is_cut { "…" } else { "" };
    let label =
        format!("{}{}?{}{}", dots(from > 0), &before[from..], &after[..to], dots(to < after.len()));
    label.split_whitespace().collect::<Vec<_>>().join(" ")
}
