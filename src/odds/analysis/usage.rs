//! Which slots an expression reads and assigns, and how it may jump.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::odds::analysis::tree::{as_addition, as_call_for_each, children, slots_of};
use crate::program::Slots;
use crate::program::{Builtin, CodeId, Constant, Expr, ExprKind, Program, Slot};

/// What an expression does, whatever surrounds it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Usage {
    /// Slots whose earlier value it may read.
    pub reads: Slots,
    /// Slots that it may assign.
    pub assigns: Slots,
    /// Slots that it has surely assigned when it ends normally.
    pub defines: Slots,
    /// Slots that it uses in any other way than by adding to them.
    pub inspects: Slots,
    pub breaks: bool,
    pub continues: bool,
    pub returns: bool,
    pub loops: bool,
    /// It calls a function that may read a lazy list, or may make such a list.
    pub makes_lists: bool,
}

impl Usage {
    pub fn reading(slots: impl IntoIterator<Item = Slot>) -> Usage {
        let reads: Slots = slots.into_iter().collect();
        Usage { inspects: reads.clone(), reads, ..Usage::default() }
    }

    pub fn assigning(slots: impl IntoIterator<Item = Slot>) -> Usage {
        let assigns: Slots = slots.into_iter().collect();
        Usage { defines: assigns.clone(), inspects: assigns.clone(), assigns, ..Usage::default() }
    }

    fn or(&self, other: &Usage) -> Usage {
        Usage {
            reads: self.reads.or(&other.reads),
            assigns: self.assigns.or(&other.assigns),
            defines: self.defines.and(&other.defines),
            inspects: self.inspects.or(&other.inspects),
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns: self.returns || other.returns,
            loops: self.loops || other.loops,
            makes_lists: self.makes_lists || other.makes_lists,
        }
    }

    pub fn then(&self, next: &Usage) -> Usage {
        let reads = self.reads.or(&next.reads.without(&self.defines));
        Usage { reads, defines: self.defines.or(&next.defines), ..self.or(next) }
    }

    fn maybe(&self) -> Usage {
        self.or(&Usage::default())
    }

    pub fn repeated(&self) -> Usage {
        Usage { breaks: false, continues: false, loops: true, ..self.maybe() }
    }
}

pub(crate) struct Usages<'p> {
    pub(super) program: &'p Program,
    pub(super) known: FxHashMap<*const Expr, Rc<Usage>>,
}

impl<'p> Usages<'p> {
    pub fn of(&mut self, expr: &'p Expr) -> Rc<Usage> {
        if let Some(known) = self.known.get(&std::ptr::from_ref(expr)) {
            return known.clone();
        }
        let mut usage = self.work_out_usage(expr);
        usage.makes_lists |= as_call_for_each(self.program, expr).is_some_and(|(_, function)| {
            matches!(
                function.kind,
                ExprKind::Closure(_) | ExprKind::Constant(Constant::Function(_))
            )
        });
        usage.makes_lists |= match &expr.kind {
            ExprKind::Call(..) | ExprKind::Pool(_) | ExprKind::List(_) => true,
            ExprKind::Builtin(builtin, _) => {
                matches!(builtin, Builtin::Repeat | Builtin::Draw | Builtin::Shuffle)
            }
            ExprKind::Apply(apply) => !matches!(
                apply.candidates[..],
                [Expr { kind: ExprKind::Constant(Constant::Builtin(_)), .. }]
            ),
            _ => false,
        };
        if let Some((slot, amounts)) = as_addition(expr) {
            let others = self.in_order(&amounts).inspects;
            if !others.has(slot) {
                usage.inspects = others;
            }
        }
        self.known.entry(expr).or_insert(Rc::new(usage)).clone()
    }

    pub fn in_order(&mut self, parts: &[&'p Expr]) -> Usage {
        parts.iter().fold(Usage::default(), |so_far, part| so_far.then(&self.of(part)))
    }

    /// A first part, and then one of the others.
    fn one_of(&mut self, parts: &[&'p Expr]) -> Usage {
        let rows = parts[1..].iter().map(|row| Usage::clone(&self.of(row)));
        let rows = rows.reduce(|a, b| a.or(&b)).unwrap_or_default();
        self.of(parts[0]).then(&rows)
    }

    fn work_out_usage(&mut self, expr: &'p Expr) -> Usage {
        use ExprKind::*;
        let parts = children(self.program, expr);
        let changing = |slot: Slot| Usage::reading([slot]).then(&Usage::assigning([slot]));
        match &expr.kind {
            Local(slot) | Take(slot) => Usage::reading([*slot]),
            Roll(code) | Closure(code) => Usage::reading(self.captures(*code)),
            And(_) | Or(_) | Assert(_) => self.of(parts[0]).then(&self.of(parts[1]).maybe()),
            Default(slot, value) => self.of(value).then(&changing(*slot)).maybe(),
            If(branches, otherwise) => {
                let last = Usage::clone(&self.of(otherwise));
                branches.iter().rev().fold(last, |rest, [condition, branch]| {
                    self.of(condition).then(&self.of(branch).or(&rest))
                })
            }
            Match(_) => self.one_of(&parts),
            Assign(slot, value) => self.of(value).then(&Usage::assigning([*slot])),
            Update(slot, ..) => self.in_order(&parts).then(&changing(*slot)),
            Store(store) => self.in_order(&parts).then(&changing(store.slot)),
            Unpack(pattern, value) => self.of(value).then(&Usage::assigning(slots_of(pattern))),
            For(pattern, _) => {
                let turn = Usage::assigning(slots_of(pattern)).then(&self.of(parts[1]));
                self.of(parts[0]).then(&turn.repeated())
            }
            While(_) => {
                let turns = self.of(parts[1]).repeated();
                self.of(parts[0]).then(&turns)
            }
            Break => Usage { breaks: true, ..Usage::default() },
            Continue => Usage { continues: true, ..Usage::default() },
            Return(_) => Usage { returns: true, ..self.in_order(&parts) },
            _ => self.in_order(&parts),
        }
    }

    fn captures(&self, code: CodeId) -> impl Iterator<Item = Slot> + use<'p> {
        self.program[code].captures.iter().map(|&(outer, _)| outer)
    }
}
