//! What a piece of code may do, as far as can be seen without running it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::{Builtin, CodeId, Constant, Expr, ExprKind, GlobalValue, Program};

/// Finds out whether code can reach an expression of some sort, through the functions it names.
pub(super) struct Search<'p> {
    program: &'p Program,
    is_sought: fn(&Program, &Expr) -> bool,
    known: FxHashMap<CodeId, bool>,
}

impl<'p> Search<'p> {
    pub fn for_printing(program: &'p Program) -> Search<'p> {
        let is_sought = |_: &Program, expr: &Expr| names_builtin(expr, &["print"]);
        Search { program, is_sought, known: FxHashMap::default() }
    }

    pub fn for_rolling(program: &'p Program) -> Search<'p> {
        let is_sought = |program: &Program, expr: &Expr| match &expr.kind {
            ExprKind::Dice(_) | ExprKind::Pool(_) | ExprKind::Weighted(_) | ExprKind::Reroll(_) => {
                true
            }
            ExprKind::Field(_, name) => program.kinds.iter().any(|kind| {
                kind.field(*name).is_some_and(|field| field.ty == crate::program::Type::Roll)
            }),
            _ => names_builtin(expr, &["pick", "shuffle", "draw", "deal"]),
        };
        Search { program, is_sought, known: FxHashMap::default() }
    }

    pub fn reaches(&mut self, expr: &Expr) -> bool {
        let mut named = Vec::new();
        self.scan(expr, &mut named) || named.into_iter().any(|code| self.code_reaches(code))
    }

    fn code_reaches(&mut self, start: CodeId) -> bool {
        let (mut pending, mut seen) = (vec![start], FxHashSet::default());
        while let Some(code) = pending.pop() {
            let found = match self.known.get(&code) {
                Some(&known) => known,
                None => seen.insert(code) && self.scan(&self.program[code].body, &mut pending),
            };
            if found {
                self.known.insert(start, true);
                return true;
            }
        }
        self.known.extend(seen.into_iter().map(|code| (code, false)));
        false
    }

    /// Whether the expression itself holds what is sought. Adds the code that it names to `named`.
    fn scan(&self, expr: &Expr, named: &mut Vec<CodeId>) -> bool {
        named.extend(expr.named_code());
        match expr.kind {
            ExprKind::Option(option) | ExprKind::Usual(option) => {
                named.push(self.program[option].default)
            }
            // These keep what happens inside them to themselves.
            ExprKind::Builtin(
                Builtin::Odds | Builtin::Chance | Builtin::Simulate | Builtin::BestPlay,
                _,
            ) => {
                return false;
            }
            _ => {}
        }
        let mut found = (self.is_sought)(self.program, expr);
        expr.each_child(self.program, |child| found = found || self.scan(child, named));
        found
    }

    /// Whether the value of a global comes from what is sought.
    pub fn global_reaches(&mut self, value: GlobalValue) -> bool {
        match value {
            GlobalValue::Code(code) => self.code_reaches(code),
            GlobalValue::Part(whole, _) => self.global_reaches(self.program[whole].value),
            GlobalValue::Kept => false,
        }
    }
}

fn names_builtin(expr: &Expr, names: &[&str]) -> bool {
    matches!(expr.kind, ExprKind::Builtin(builtin, _) | ExprKind::Constant(Constant::Builtin(builtin)) if names.contains(&builtin.name()))
}

/// The function or built-in that a call plainly calls.
pub(super) fn callee(call: &Expr) -> Option<Constant> {
    match &call.kind {
        ExprKind::Call(code, _) => Some(Constant::Function(*code)),
        ExprKind::Builtin(builtin, _) => Some(Constant::Builtin(*builtin)),
        ExprKind::Apply(apply) => match apply.candidates[..] {
            [Expr { kind: ExprKind::Constant(constant), .. }] => Some(constant),
            _ => None,
        },
        _ => None,
    }
}

/// Finds out whether code plainly gives something other than `none`.
pub(super) struct Giving<'p> {
    pub program: &'p Program,
    pub known: FxHashMap<CodeId, bool>,
}

impl Giving<'_> {
    /// Calls are followed this deep.
    const DEPTH: usize = 12;

    pub fn gives_value(&mut self, expr: &Expr, depth: usize) -> bool {
        use ExprKind::*;
        match &expr.kind {
            None | Default(..) | Assign(..) | Update(..) | Unpack(..) => false,
            Store(_) | Define(_) | For(..) | While(_) | Break | Continue | Return(_) | Given(_)
            | Assert(_) => false,
            Block(statements) => {
                statements.last().is_some_and(|last| self.gives_value(last, depth))
            }
            If(branches, otherwise) => branches
                .iter()
                .map(|branch| &branch[1])
                .chain([&**otherwise])
                .any(|branch| self.gives_value(branch, depth)),
            Match(lookup) => lookup.rows.iter().any(|row| self.gives_value(&row.value, depth)),
            Rigged(parts) | Within(parts) => self.gives_value(&parts[1], depth),
            Call(..) | Builtin(..) | Apply(_) => self.call_gives_value(expr, depth),
            _ => true,
        }
    }

    fn call_gives_value(&mut self, call: &Expr, depth: usize) -> bool {
        let code = match callee(call) {
            Some(Constant::Function(code)) if depth < Self::DEPTH => code,
            Some(Constant::Builtin(builtin)) => {
                return !matches!(builtin, Builtin::Print | Builtin::Fail);
            }
            Some(Constant::Kind(_) | Constant::Formula(_)) => return true,
            _ => return false,
        };
        if let Some(&known) = self.known.get(&code) {
            return known;
        }
        self.known.insert(code, false);
        let body = &self.program[code].body;
        let gives = self.gives_value(body, depth + 1) || self.returns_value(body, depth + 1);
        self.known.insert(code, gives);
        gives
    }

    fn returns_value(&mut self, expr: &Expr, depth: usize) -> bool {
        let mut found =
            matches!(&expr.kind, ExprKind::Return(value) if self.gives_value(value, depth));
        expr.each_child(self.program, |child| found = found || self.returns_value(child, depth));
        found
    }
}
