//! The parts of an expression.

use smallvec::SmallVec;

use crate::program::{Apply, Builtin, Change, Constant, Expr, ExprKind, Pattern, Program, Slot};
use crate::syntax::ast::BinaryOp;

/// The expressions that may be evaluated in the same frame as part of this one, in order.
pub(crate) fn children<'p>(program: &'p Program, expr: &'p Expr) -> SmallVec<[&'p Expr; 4]> {
    let mut parts = SmallVec::new();
    if !matches!(expr.kind, ExprKind::Roll(_)) {
        expr.each_child(program, |part| parts.push(part));
    }
    parts
}

pub(crate) fn slots_of(pattern: &Pattern) -> Vec<Slot> {
    match pattern {
        Pattern::Slot(slot) => vec![*slot],
        Pattern::List(parts, _) => parts.iter().flat_map(slots_of).collect(),
    }
}

/// For `x += a`, `x = x + a - b` and the like: the slot, and the amounts added or taken away.
pub(crate) fn as_addition(expr: &Expr) -> Option<(Slot, Vec<&Expr>)> {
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

pub(crate) fn as_local(expr: &Expr) -> Option<Slot> {
    if let ExprKind::Local(slot) | ExprKind::Take(slot) = expr.kind { Some(slot) } else { None }
}

/// Whether it is like `total + d6`.
pub(crate) fn adds_to_a_local(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Binary(BinaryOp::Add, sides) if as_local(&sides[0]).is_some())
}

/// For `x = x with { field: … }`: the one change.
pub(crate) fn as_change(slot: Slot, value: &Expr) -> Option<&Change> {
    let ExprKind::With(object, changes) = &value.kind else { return None };
    changes.first().filter(|_| changes.len() == 1 && as_local(object) == Some(slot))
}

/// For `x.f(…)`, where `f` can mean nothing but a built-in or a field of `x`: that built-in.
pub(crate) fn as_builtin_method(expr: &Expr) -> Option<(Builtin, &Apply)> {
    let ExprKind::Apply(apply) = &expr.kind else { return None };
    match (&apply.candidates[..], &apply.method) {
        ([Expr { kind: ExprKind::Constant(Constant::Builtin(builtin)), .. }], Some(_)) => {
            Some((*builtin, apply))
        }
        _ => None,
    }
}

/// For a built-in that may call its second argument for each item of its first: that argument.
pub(crate) fn as_call_for_each<'p>(
    program: &'p Program,
    expr: &'p Expr,
) -> Option<(Builtin, &'p Expr)> {
    use Builtin::{All, Any, Count, Filter, Find, Map};
    let (builtin, function) = match (&expr.kind, as_builtin_method(expr)) {
        (ExprKind::Builtin(builtin, args), _) if let [(0, _), (1, function)] = &args[..] => {
            (*builtin, function)
        }
        (_, Some((builtin, apply)))
            if let [_, function] = &apply.args[..]
                && function.name.is_none() =>
        {
            (builtin, &program[function.value].body)
        }
        _ => return None,
    };
    matches!(builtin, Map | Filter | Count | Any | All | Find).then_some((builtin, function))
}
