//! The parts of an expression.

use crate::program::{Builtin, Change, Constant, Expr, ExprKind, Pattern, Program, Slot};
use crate::syntax::ast::BinaryOp;

/// The expressions that may be evaluated in the same frame as part of this one, in order.
pub(crate) fn children<'p>(program: &'p Program, expr: &'p Expr) -> Vec<&'p Expr> {
    let mut parts = Vec::new();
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

/// For a body that ends in `i += 1` or `i = i + 1`: the slot of `i`, and the statements before.
pub(crate) fn as_counting(body: &Expr) -> Option<(Slot, &[Expr])> {
    let ExprKind::Block(statements) = &body.kind else { return None };
    let (last, before) = statements.split_last()?;
    let adds = match &last.kind {
        ExprKind::Assign(_, value) => adds_to_a_local(value),
        kind => matches!(kind, ExprKind::Update(_, BinaryOp::Add, _)),
    };
    let (slot, amounts) = as_addition(last).filter(|_| adds)?;
    matches!(amounts[..], [Expr { kind: ExprKind::Int(1), .. }]).then_some((slot, before))
}

/// Whether it is like `total + d6`.
pub(crate) fn adds_to_a_local(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Binary(BinaryOp::Add, sides) if as_local(&sides[0]).is_some())
}

/// A call of a built-in with its arguments in order, written as a function or as a method.
pub(crate) fn as_builtin<'p>(
    program: &'p Program,
    expr: &'p Expr,
) -> Option<(Builtin, Vec<&'p Expr>)> {
    match &expr.kind {
        ExprKind::Builtin(builtin, args) => {
            let in_order = args.iter().enumerate().all(|(place, (slot, _))| place == *slot);
            in_order.then(|| (*builtin, args.iter().map(|(_, arg)| arg).collect()))
        }
        ExprKind::Apply(apply) => {
            let ExprKind::Constant(Constant::Builtin(builtin)) = apply.candidates.first()?.kind
            else {
                return None;
            };
            let args = apply.args.iter().map(|arg| &program[arg.value].body);
            apply.args.iter().all(|arg| arg.name.is_none()).then(|| (builtin, args.collect()))
        }
        _ => None,
    }
}

/// The same for a call on locals alone.
pub(crate) fn on_locals(program: &Program, expr: &Expr) -> Option<(Builtin, Vec<Slot>)> {
    let (builtin, args) = as_builtin(program, expr)?;
    Some((builtin, args.into_iter().map(as_local).collect::<Option<_>>()?))
}

/// For `len(unique(xs))`: `xs`.
pub(crate) fn variety_of<'p>(program: &'p Program, expr: &'p Expr) -> Option<&'p Expr> {
    [Builtin::Len, Builtin::Unique].into_iter().try_fold(expr, |expr, wanted| {
        let (builtin, args) = as_builtin(program, expr)?;
        (builtin == wanted && args.len() == 1).then(|| args[0])
    })
}

/// For `x = x with { field: … }`: the one change.
pub(crate) fn as_change(slot: Slot, value: &Expr) -> Option<&Change> {
    let ExprKind::With(object, changes) = &value.kind else { return None };
    changes.first().filter(|_| changes.len() == 1 && as_local(object) == Some(slot))
}

/// For `len(xs)`: the slot of `xs`.
pub(crate) fn measured_by(program: &Program, expr: &Expr) -> Option<Slot> {
    let (builtin, args) = on_locals(program, expr)?;
    (builtin == Builtin::Len && args.len() == 1).then(|| args[0])
}

/// How a loop's item is looked up in a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lookup {
    /// `xs[item]`, beside which there may be `len(xs)`.
    Place,
    /// `count(xs, item)` and `item in xs`.
    Count,
}

/// The locals that a loop's body reads in no other way than by looking up its item in one way.
pub(crate) fn lookups_of(program: &Program, body: &Expr, item: Slot) -> Vec<(Slot, Lookup)> {
    let mut uses = std::collections::BTreeMap::<Slot, Option<Lookup>>::new();
    let mut note = |slot, lookup: Option<Lookup>| {
        let known = uses.entry(slot).or_insert(lookup);
        *known = lookup.filter(|_| *known == lookup);
    };
    let (mut waiting, mut measured) = (vec![body], Vec::new());
    while let Some(expr) = waiting.pop() {
        if let Some(slot) = measured_by(program, expr) {
            measured.push(slot);
            continue;
        }
        let (list, key, lookup) = match (&expr.kind, on_locals(program, expr)) {
            (ExprKind::Index(sides), _) => {
                (as_local(&sides[0]), as_local(&sides[1]), Lookup::Place)
            }
            (ExprKind::Binary(BinaryOp::In | BinaryOp::NotIn, sides), _) => {
                (as_local(&sides[1]), as_local(&sides[0]), Lookup::Count)
            }
            (_, Some((Builtin::Count, args))) if args.len() == 2 => {
                (Some(args[0]), Some(args[1]), Lookup::Count)
            }
            _ => (None, None, Lookup::Count),
        };
        match (&expr.kind, list) {
            (_, Some(list)) if key == Some(item) => note(list, Some(lookup)),
            (ExprKind::Local(slot) | ExprKind::Take(slot), _) => note(*slot, None),
            (ExprKind::Roll(code) | ExprKind::Closure(code), _) => {
                program[*code].captures.iter().for_each(|&(slot, _)| note(slot, None))
            }
            _ => waiting.extend(children(program, expr)),
        }
    }
    uses.into_iter()
        .filter_map(|(slot, lookup)| Some((slot, lookup?)))
        .filter(|(slot, lookup)| *lookup == Lookup::Place || !measured.contains(slot))
        .collect()
}
