//! The parts of an expression.

use crate::program::{Expr, ExprKind, Pattern, Program, Slot};
use crate::syntax::ast::BinaryOp;

/// The expressions that may be evaluated in the same frame as part of this one, in order.
pub(super) fn children<'p>(program: &'p Program, expr: &'p Expr) -> Vec<&'p Expr> {
    let mut parts = Vec::new();
    if !matches!(expr.kind, ExprKind::Roll(_)) {
        expr.each_child(program, |part| parts.push(part));
    }
    parts
}

pub(super) fn slots_of(pattern: &Pattern) -> Vec<Slot> {
    match pattern {
        Pattern::Slot(slot) => vec![*slot],
        Pattern::List(parts, _) => parts.iter().flat_map(slots_of).collect(),
    }
}

/// For `x += a`, `x = x + a - b` and the like: the slot, and the amounts added or taken away.
pub(super) fn as_addition(expr: &Expr) -> Option<(Slot, Vec<&Expr>)> {
    let is_slot = |expr: &Expr, slot| matches!(expr.kind, ExprKind::Local(read) | ExprKind::Take(read) if read == slot);
    match &expr.kind {
        ExprKind::Update(slot, BinaryOp::Add | BinaryOp::Subtract, amount) => {
            Some((*slot, vec![amount]))
        }
        ExprKind::Assign(slot, value) => {
            let (mut rest, mut amounts) = (&**value, Vec::new());
            while let ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, sides) = &rest.kind {
                amounts.push(&sides[1]);
                rest = &sides[0];
            }
            (is_slot(rest, *slot) && !amounts.is_empty()).then_some((*slot, amounts))
        }
        _ => None,
    }
}
