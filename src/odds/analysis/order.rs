//! Finds the locals whose order as lists nothing can observe, such as a list that is used as a set.

use rustc_hash::FxHashMap;

use crate::odds::analysis::tree::{as_addition, as_builtin_method, children, slots_of};
use crate::odds::analysis::usage::Usages;
use crate::program::Slots;
use crate::program::{Builtin, CodeId, Constant, Expr, ExprKind, Program, Slot};
use crate::syntax::ast::BinaryOp;

/// For each function, the locals whose order may be observed.
#[derive(Default)]
pub(crate) struct Orders {
    /// `None` for a function that is being studied, of which anything must be assumed.
    observed: FxHashMap<CodeId, Option<Slots>>,
}

impl Orders {
    /// `None` if every order must be taken to be observed.
    pub fn observed_in<'p>(
        &mut self,
        program: &'p Program,
        usages: &mut Usages<'p>,
        code: CodeId,
    ) -> Option<Slots> {
        if let Some(known) = self.observed.get(&code) {
            return known.clone();
        }
        self.observed.insert(code, None);
        let (observed, counters) = (Slots::default(), counters_in(program, code));
        let mut study =
            Study { program, usages, orders: self, code, observed, counters, is_rigged: false };
        loop {
            let before = study.observed.clone();
            study.visit(&program[code].body, true);
            if study.observed.without(&before).is_empty() {
                break;
            }
        }
        let observed = Some(study.observed);
        self.observed.entry(code).insert_entry(observed).get().clone()
    }
}

/// The locals that start as a written whole number, and are then only added to.
fn counters_in(program: &Program, code: CodeId) -> Slots {
    let (mut numbers, mut others) = (Vec::new(), Vec::from_iter(0..program[code].params.len()));
    let mut waiting = vec![&program[code].body];
    while let Some(expr) = waiting.pop() {
        match &expr.kind {
            _ if as_addition(expr).is_some() => {}
            ExprKind::Assign(slot, value) if matches!(value.kind, ExprKind::Int(_)) => {
                numbers.push(*slot)
            }
            ExprKind::Assign(slot, _) | ExprKind::Update(slot, ..) => others.push(*slot),
            ExprKind::Unpack(names, _) | ExprKind::For(names, _) => others.extend(slots_of(names)),
            _ => {}
        }
        waiting.extend(children(program, expr));
    }
    Slots::from_iter(numbers).without(&others.into_iter().collect())
}

/// The function that an expression is, if it is written or named there.
fn function_in(expr: &Expr) -> Option<CodeId> {
    match expr.kind {
        ExprKind::Closure(code) | ExprKind::Constant(Constant::Function(code)) => Some(code),
        _ => None,
    }
}

struct Study<'a, 'p> {
    program: &'p Program,
    usages: &'a mut Usages<'p>,
    orders: &'a mut Orders,
    code: CodeId,
    observed: Slots,
    counters: Slots,
    /// Rigged dice pick items by their places.
    is_rigged: bool,
}

impl<'p> Study<'_, 'p> {
    fn observe(&mut self, slot: Slot) {
        self.observed = self.observed.or(&Slots::from_iter([slot]));
    }

    fn is_observed_in(&mut self, code: CodeId, slot: Slot) -> bool {
        if code == self.code {
            return self.observed.has(slot);
        }
        let deep = self.orders.observed.values().filter(|known| known.is_none()).count() > 20;
        deep || self
            .orders
            .observed_in(self.program, self.usages, code)
            .is_none_or(|it| it.has(slot))
    }

    /// Notes the locals whose order shows in an expression, given whether its own order is observed.
    fn visit(&mut self, expr: &'p Expr, is_observed: bool) {
        let (program, is_observed) = (self.program, is_observed || self.is_rigged);
        let parts = children(program, expr);
        match &expr.kind {
            ExprKind::Local(slot) | ExprKind::Take(slot) if is_observed => self.observe(*slot),
            ExprKind::Assign(slot, value)
            | ExprKind::Default(slot, value)
            | ExprKind::Update(slot, BinaryOp::Add, value) => {
                self.visit(value, self.observed.has(*slot))
            }
            ExprKind::Binary(BinaryOp::Add, _) | ExprKind::Check(..) => {
                parts.iter().for_each(|part| self.visit(part, is_observed))
            }
            ExprKind::Binary(BinaryOp::In | BinaryOp::NotIn, sides) => {
                self.visit(&sides[0], true);
                self.visit(&sides[1], false);
            }
            ExprKind::Block(_) | ExprKind::If(..) => {
                let is_block = matches!(expr.kind, ExprKind::Block(_));
                for (part, after) in parts.iter().zip((0..parts.len()).rev()) {
                    self.visit(part, is_observed && (after == 0 || !is_block));
                }
            }
            ExprKind::For(names, both) => {
                let only_counts = self.only_counts(&slots_of(names), &both[1]);
                self.visit(&both[0], !only_counts);
                self.visit(&both[1], false);
            }
            ExprKind::Closure(code) | ExprKind::Roll(code) => {
                for &(outer, inner) in &program[*code].captures {
                    let is_closure = matches!(expr.kind, ExprKind::Closure(_));
                    if self.is_rigged || !is_closure || self.is_observed_in(*code, inner) {
                        self.observe(outer);
                    }
                }
            }
            ExprKind::Call(code, args) => {
                for (slot, arg) in args {
                    let may_be_lazy = !matches!(arg.kind, ExprKind::Int(_) | ExprKind::Constant(_));
                    let is_observed = may_be_lazy && self.is_observed_in(*code, *slot);
                    self.visit(arg, is_observed);
                }
            }
            ExprKind::Builtin(builtin, args)
                if args.first().is_some_and(|(slot, _)| *slot == 0) =>
            {
                let are_in_order = args.iter().zip(0..).all(|((slot, _), place)| *slot == place);
                self.visit_builtin(*builtin, &parts, are_in_order, is_observed)
            }
            ExprKind::Apply(apply)
                if let (
                    [Expr { kind: ExprKind::Constant(Constant::Builtin(builtin)), .. }],
                    [_, _, ..],
                ) = (&apply.candidates[..], &parts[..]) =>
            {
                let are_in_order = apply.args.iter().all(|arg| arg.name.is_none());
                self.visit_builtin(*builtin, &parts[1..], are_in_order, is_observed)
            }
            ExprKind::Rigged(_) => {
                let outer = std::mem::replace(&mut self.is_rigged, true);
                parts.iter().for_each(|part| self.visit(part, true));
                self.is_rigged = outer;
            }
            _ => {
                if let ExprKind::Store(store) = &expr.kind {
                    self.observe(store.slot);
                }
                parts.iter().for_each(|part| self.visit(part, true));
            }
        }
    }

    fn visit_builtin(
        &mut self,
        builtin: Builtin,
        args: &[&'p Expr],
        are_in_order: bool,
        is_observed: bool,
    ) {
        use Builtin::*;
        // The selections from a list are the same in any order, but for their own.
        if let (Count | Map, [test], true) = (builtin, &args[1..], are_in_order)
            && let Some(list) = self.selected_from(args[0])
            && (builtin == Count || !is_observed)
            && function_in(test).is_some_and(|code| !self.is_observed_in(code, 0))
        {
            self.visit(list, false);
            return self.visit(test, true);
        }
        let shows_order = match (builtin, &args[1..]) {
            _ if !are_in_order => true,
            (Len | Sum | Product | LargestSet | LongestRun | Tally | Min | Max | Sort, []) => false,
            (Highest | Lowest, [] | [_]) | (Any | All, []) | (Count, [_]) => false,
            (Any | All, [test]) => !self.only_compares(test),
            (Map | Filter | Unique | Reverse | Remove | Common | Flatten, _) => is_observed,
            _ => true,
        };
        self.visit(args[0], shows_order);
        args[1..].iter().for_each(|arg| self.visit(arg, true));
    }

    /// The list of which an expression gives the `subsets`.
    fn selected_from(&self, expr: &'p Expr) -> Option<&'p Expr> {
        let is_subsets = matches!(expr.kind, ExprKind::Builtin(Builtin::Subsets, _))
            || matches!(as_builtin_method(expr), Some((Builtin::Subsets, _)));
        children(self.program, expr).last().copied().filter(|_| is_subsets)
    }

    /// Whether a test is too simple to fail for only some of the items, which would show which
    /// items it is tried on.
    fn only_compares(&self, test: &Expr) -> bool {
        use ExprKind::*;
        let Some(code) = function_in(test) else { return false };
        let mut waiting = vec![&self.program[code].body];
        while let Some(expr) = waiting.pop() {
            match &expr.kind {
                Int(_) | Local(_) | Take(_) | Constant(_) | And(_) | Or(_) | Not(_) | Field(..)
                | Block(_) => {}
                Binary(op, _) if op.is_comparison() => {}
                _ => return false,
            }
            waiting.extend(children(self.program, expr));
        }
        true
    }

    /// Whether the turns of a loop do nothing that outlasts them but add to counters.
    fn only_counts(&mut self, names: &[Slot], body: &'p Expr) -> bool {
        let usage = self.usages.of(body);
        let adds = usage.assigns.without(&usage.inspects).and(&self.counters);
        let others = usage.assigns.or(&names.iter().copied().collect()).without(&adds);
        let carried = usage.reads.without(&names.iter().copied().collect());
        let mut waiting = vec![&self.program[self.code].body];
        while let Some(expr) = waiting.pop() {
            let parts = children(self.program, expr);
            if parts.is_empty() && !self.usages.of(expr).reads.and(&others).is_empty() {
                return false;
            }
            waiting.extend(parts.into_iter().filter(|part| !std::ptr::eq(*part, body)));
        }
        !usage.breaks && !usage.returns && carried.and(&others).is_empty()
    }
}
