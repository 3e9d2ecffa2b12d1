//! Finds the lists that a function takes apart from the front, and reads in no other way.

use crate::odds::analysis::slots::Slots;
use crate::odds::analysis::tree::{as_builtin, as_local, children, on_locals};
use crate::program::{Builtin, Expr, ExprKind, Program, Slot};
use crate::syntax::ast::BinaryOp;

/// For `drop(xs, 1)`: the slot of `xs`.
fn rest_taken_by(program: &Program, expr: &Expr) -> Option<Slot> {
    let (Builtin::Drop, args) = as_builtin(program, expr)? else { return None };
    let [list, Expr { kind: ExprKind::Int(1), .. }] = args[..] else { return None };
    as_local(list)
}

/// For `xs[1]`, `first(xs)`, `len(xs)` and `xs == []`: the slot of `xs`.
fn front_read_by(program: &Program, expr: &Expr) -> Option<Slot> {
    match (&expr.kind, on_locals(program, expr)) {
        (ExprKind::Index(sides), _) if matches!(sides[1].kind, ExprKind::Int(1)) => {
            as_local(&sides[0])
        }
        (ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides), _) if matches!(&sides[1].kind, ExprKind::List(items) if items.is_empty()) => {
            as_local(&sides[0])
        }
        (_, Some((Builtin::First | Builtin::Len, args))) if args.len() == 1 => Some(args[0]),
        _ => None,
    }
}

/// The locals of which a body reads only the front, and takes the rest at most once on any path.
pub(crate) fn peeled_in(program: &Program, body: &Expr) -> Slots {
    let mut peeling =
        Peeling { program, ever_taken: Slots::default(), ruled_out: Slots::default() };
    peeling.follow(body, Slots::default());
    peeling.ever_taken.without(&peeling.ruled_out)
}

struct Peeling<'p> {
    program: &'p Program,
    ever_taken: Slots,
    ruled_out: Slots,
}

impl<'p> Peeling<'p> {
    /// From the lists whose rest may have been taken before an expression, to those after it.
    fn follow(&mut self, expr: &'p Expr, taken: Slots) -> Slots {
        if let Some(slot) = rest_taken_by(self.program, expr) {
            let own = Slots::from_iter([slot]);
            self.ruled_out = self.ruled_out.or(&own.and(&taken));
            self.ever_taken = self.ever_taken.or(&own);
            return taken.or(&own);
        }
        let parts = children(self.program, expr);
        let read: Slots = match &expr.kind {
            _ if front_read_by(self.program, expr).is_some() => return taken,
            ExprKind::Local(slot) | ExprKind::Take(slot) => Slots::from_iter([*slot]),
            ExprKind::Roll(code) | ExprKind::Closure(code) => {
                self.program[*code].captures.iter().map(|&(slot, _)| slot).collect()
            }
            ExprKind::If(branches, otherwise) => {
                let (mut taken, mut after) = (taken, Slots::default());
                for [condition, branch] in branches {
                    taken = self.follow(condition, taken);
                    after = after.or(&self.follow(branch, taken.clone()));
                }
                return after.or(&self.follow(otherwise, taken));
            }
            ExprKind::Match(_) => {
                let taken = self.follow(parts[0], taken);
                let row = |after: Slots, row: &&'p Expr| after.or(&self.follow(row, taken.clone()));
                return parts[1..].iter().fold(taken.clone(), row);
            }
            _ => Slots::default(),
        };
        self.ruled_out = self.ruled_out.or(&read);
        let after = parts.iter().fold(taken.clone(), |taken, part| self.follow(part, taken));
        match expr.kind {
            ExprKind::Return(_) => taken,
            ExprKind::For(..) | ExprKind::While(_) => {
                self.ruled_out = self.ruled_out.or(&after.without(&taken));
                after
            }
            _ => after,
        }
    }
}
