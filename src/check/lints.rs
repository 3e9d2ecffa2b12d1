//! Warnings about code that runs, but not as its author meant.

use rustc_hash::{FxHashMap, FxHashSet};

use super::MOST_FAULTS;
use super::effects::{Giving, Search, callee};
use crate::diagnostic::{Fault, Span, warning};
use crate::program::{CodeId, Constant, Expr, ExprKind, Pattern, Program, Slot};
use crate::syntax::ast::BinaryOp;

struct Linter<'p> {
    program: &'p Program,
    prints: Search<'p>,
    rolls: Search<'p>,
    giving: Giving<'p>,
    /// The locals of the current function that hold something rolled.
    rolled: FxHashSet<Slot>,
    faults: Vec<Fault>,
}

/// Each piece of code comes with whether its last value is thrown away.
pub(super) fn lint(program: &Program, code: &[(CodeId, bool)]) -> Vec<Fault> {
    let mut linter = Linter {
        program,
        prints: Search::for_printing(program),
        rolls: Search::for_rolling(program),
        giving: Giving { program, known: FxHashMap::default() },
        rolled: FxHashSet::default(),
        faults: Vec::new(),
    };
    code.iter().for_each(|&(code, is_discarded)| linter.function(code, is_discarded));
    linter.faults
}

impl Linter<'_> {
    fn function(&mut self, code: CodeId, is_discarded: bool) {
        let outer = std::mem::take(&mut self.rolled);
        let body = &self.program[code].body;
        self.walk(body);
        if is_discarded {
            self.discarded(body);
        }
        self.rolled = outer;
    }

    fn walk(&mut self, expr: &Expr) {
        let program = self.program;
        match &expr.kind {
            ExprKind::Closure(code) => self.function(*code, false),
            ExprKind::Block(statements) => {
                statements.iter().rev().skip(1).for_each(|stmt| self.discarded(stmt))
            }
            ExprKind::For(_, parts) | ExprKind::While(parts) => self.discarded(&parts[1]),
            ExprKind::Call(_, args) | ExprKind::Builtin(_, args) => {
                args.iter().for_each(|(_, arg)| self.fixed_roll(expr, arg))
            }
            _ => {}
        }
        expr.each_child(program, |child| self.walk(child));
        match &expr.kind {
            ExprKind::Assign(slot, value) if self.is_rolled(value) => {
                self.rolled.insert(*slot);
            }
            ExprKind::Unpack(pattern, value) if self.is_rolled(value) => self.mark_rolled(pattern),
            _ => {}
        }
    }

    fn mark_rolled(&mut self, pattern: &Pattern) {
        match pattern {
            Pattern::Slot(slot) => _ = self.rolled.insert(*slot),
            Pattern::List(parts, _) => parts.iter().for_each(|part| self.mark_rolled(part)),
        }
    }

    fn is_rolled(&mut self, value: &Expr) -> bool {
        let is_code =
            matches!(value.kind, ExprKind::Roll(_) | ExprKind::Closure(_) | ExprKind::Constant(_));
        !is_code && (self.rolls.reaches(value) || self.rolled_name(value).is_some())
    }

    /// Where an expression reads a name that holds something rolled.
    fn rolled_name(&mut self, expr: &Expr) -> Option<Span> {
        let is_rolled = match expr.kind {
            ExprKind::Local(slot) | ExprKind::Take(slot) => self.rolled.contains(&slot),
            ExprKind::Global(global) => self.rolls.global_reaches(self.program[global].value),
            _ => false,
        };
        let mut found = is_rolled.then_some(expr.span);
        expr.each_child(self.program, |child| found = found.or_else(|| self.rolled_name(child)));
        found
    }

    /// Warns of a Roll that rolls nothing itself, but reads what was rolled before.
    fn fixed_roll(&mut self, call: &Expr, arg: &Expr) {
        let ExprKind::Roll(code) = arg.kind else { return };
        let body = &self.program[code].body;
        let is_repeat = matches!(call.kind, ExprKind::Builtin(crate::program::Builtin::Repeat, _));
        if !is_repeat
            && !self.rolls.reaches(body)
            && !has_unknown_call(self.program, body)
            && let Some(span) = self.rolled_name(body)
        {
            let name = self.program.sources.text(span);
            let fault = warning(
                "already-rolled",
                format!("`{name}` is already rolled, so it has just one value here."),
            );
            self.faults.push(
                *fault
                    .at(span)
                    .help(format!("To keep its dice unrolled, write `let {name}: Roll = …`.")),
            );
        }
    }

    fn discarded(&mut self, stmt: &Expr) {
        match &stmt.kind {
            _ if self.faults.len() > MOST_FAULTS => {}
            ExprKind::Block(statements) => {
                statements.last().into_iter().for_each(|last| self.discarded(last))
            }
            ExprKind::If(branches, otherwise) => {
                branches
                    .iter()
                    .map(|branch| &branch[1])
                    .chain([&**otherwise])
                    .for_each(|branch| self.discarded(branch));
            }
            ExprKind::Match(lookup) => {
                lookup.rows.iter().for_each(|row| self.discarded(&row.value))
            }
            ExprKind::Rigged(parts) | ExprKind::Within(parts) => self.discarded(&parts[1]),
            _ if self.giving.gives_value(stmt, 0) && !self.prints.reaches(stmt) => {
                let fault = warning(
                    "unused-value",
                    "This is worked out and then thrown away, so it changes nothing.",
                );
                self.faults.push(*fault.at(stmt.span).help(self.how_to_keep(stmt)));
            }
            _ => {}
        }
    }

    fn how_to_keep(&self, stmt: &Expr) -> String {
        let subject = match &stmt.kind {
            ExprKind::Binary(BinaryOp::Equal, _) => {
                return "To assign, write one `=`. To test, put `assert` in front.".into();
            }
            ExprKind::Binary(op, _) if op.is_comparison() => {
                return "To test this, put `assert` in front.".into();
            }
            ExprKind::Negate(_) => {
                return "To go on from the line above, end that line with the `-`.".into();
            }
            ExprKind::With(subject, _) => Some(&**subject),
            ExprKind::Binary(_, sides) => Some(&sides[0]),
            ExprKind::Call(_, args) | ExprKind::Builtin(_, args) => args.first().map(|arg| &arg.1),
            ExprKind::Apply(apply)
                if matches!(callee(stmt), Some(Constant::Function(_) | Constant::Builtin(_))) =>
            {
                apply.args.first().map(|arg| &self.program[arg.value].body)
            }
            _ => None,
        };
        match subject
            .map(|subject| self.program.sources.text(subject.span))
            .filter(|text| crate::syntax::is_name(text))
        {
            Some(name) => format!(
                "Values never change in place. Keep the result with `{name} = …`, or `print` it."
            ),
            None => "Show it with `print(…)`, or keep it with `let name = …`.".into(),
        }
    }
}

/// Whether an expression calls something that only running it would reveal.
fn has_unknown_call(program: &Program, expr: &Expr) -> bool {
    let mut found = matches!(expr.kind, ExprKind::Apply(_)) && callee(expr).is_none();
    expr.each_child(program, |child| found = found || has_unknown_call(program, child));
    found
}
