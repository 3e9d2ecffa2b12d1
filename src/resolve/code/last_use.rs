//! Moves a local out at its last use, so that a list or a record that is handed on can change in place.

use crate::program::{Expr, ExprKind, Program, Slots};
use crate::syntax::ast::BinaryOp;

/// Turns each `Local` of a function's body that is handed on, and not read again, into a `Take`.
pub(super) fn take_last_uses(program: &Program, body: &mut Expr) {
    Backwards { program, by_loops: Slots::default() }.hand_on(body, &mut Slots::default());
}

/// Goes through code from its end. `later` holds the slots that may be read from there on.
struct Backwards<'p> {
    program: &'p Program,
    /// What may be read after a turn of the loops around, wherever that turn ends.
    by_loops: Slots,
}

impl Backwards<'_> {
    /// For an expression whose value goes somewhere else.
    fn hand_on(&mut self, expr: &mut Expr, later: &mut Slots) {
        match &mut expr.kind {
            &mut ExprKind::Local(slot) => {
                if !later.has(slot) && !self.by_loops.has(slot) {
                    expr.kind = ExprKind::Take(slot);
                }
                later.add(slot);
            }
            ExprKind::Check(value, _) | ExprKind::Assign(_, value) | ExprKind::Unpack(_, value) => {
                self.hand_on(value, later);
            }
            ExprKind::Block(all) | ExprKind::List(all) | ExprKind::Record(_, all) => {
                all.iter_mut().rev().for_each(|part| self.hand_on(part, later));
            }
            ExprKind::Call(_, args) => {
                args.iter_mut().rev().for_each(|(_, arg)| self.hand_on(arg, later));
            }
            ExprKind::With(object, changes) => {
                changes.iter().for_each(|it| self.note_reads(&self.program[it.value].body, later));
                self.hand_on(object, later);
            }
            ExprKind::Binary(BinaryOp::Add, sides)
                if matches!(sides[1].kind, ExprKind::Record(..) | ExprKind::List(_)) =>
            {
                sides.iter_mut().rev().for_each(|side| self.hand_on(side, later));
            }
            ExprKind::If(branches, otherwise) => {
                let after = later.clone();
                self.hand_on(otherwise, later);
                for [condition, branch] in branches.iter_mut().rev() {
                    let mut own = after.clone();
                    self.hand_on(branch, &mut own);
                    *later = later.or(&own);
                    self.note_reads(condition, later);
                }
            }
            ExprKind::Return(value) if !self.has_jump(value) => {
                let by_loops = std::mem::take(&mut self.by_loops);
                *later = Slots::default();
                self.hand_on(value, later);
                self.by_loops = by_loops;
            }
            ExprKind::For(_, parts) | ExprKind::While(parts) => {
                parts.iter().for_each(|part| self.note_reads(part, later));
                let outer = self.by_loops.clone();
                self.by_loops = outer.or(later);
                self.hand_on(&mut parts[1], &mut Slots::default());
                self.by_loops = outer;
            }
            _ => self.note_reads(expr, later),
        }
    }

    fn has_jump(&self, expr: &Expr) -> bool {
        let mut has_jump = matches!(expr.kind, ExprKind::Break | ExprKind::Continue);
        expr.each_child(self.program, |child| has_jump |= self.has_jump(child));
        has_jump
    }

    fn note_reads(&self, expr: &Expr, later: &mut Slots) {
        match &expr.kind {
            ExprKind::Local(slot)
            | ExprKind::Take(slot)
            | ExprKind::Update(slot, ..)
            | ExprKind::Default(slot, _) => later.add(*slot),
            ExprKind::Store(store) => later.add(store.slot),
            ExprKind::Closure(code) => {
                self.program[*code].captures.iter().for_each(|&(slot, _)| later.add(slot));
            }
            _ => {}
        }
        expr.each_child(self.program, |child| self.note_reads(child, later));
    }
}
