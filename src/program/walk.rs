//! Going through the parts of an expression.

use rustc_hash::FxHashSet;

use super::{Access, CodeId, Constant, Expr, ExprKind, Program};

impl Program {
    /// Whether some code, or a function that it names however indirectly, has such an expression.
    pub fn leads_to(&self, start: CodeId, is_sought: impl Fn(&Expr) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![&self[start].body], FxHashSet::default());
        while let Some(expr) = pending.pop() {
            if is_sought(expr) {
                return true;
            }
            pending
                .extend(expr.named_code().filter(|&id| seen.insert(id)).map(|id| &self[id].body));
            expr.each_child(self, |child| pending.push(child));
        }
        false
    }
}

impl Expr {
    /// The function that this expression calls, makes or names.
    pub fn named_code(&self) -> Option<CodeId> {
        match self.kind {
            ExprKind::Call(code, _)
            | ExprKind::Closure(code)
            | ExprKind::Constant(Constant::Function(code)) => Some(code),
            _ => None,
        }
    }

    /// Visits the expressions directly inside this one that run in its frame, or may wait as Rolls.
    /// The bodies of the functions that it makes or calls are not among them.
    pub fn each_child<'p>(&'p self, program: &'p Program, mut visit: impl FnMut(&'p Expr)) {
        use ExprKind::*;
        let body = |code: CodeId| &program[code].body;
        match &self.kind {
            None | Int(_) | Local(_) | Take(_) | Constant(_) | Global(_) | GlobalIfReady(_) => {}
            Option(_) | Usual(_) | Weighted(_) | Closure(_) | Define(_) | Break | Continue => {}
            Reroll(one) | Negate(one) | Not(one) | Field(one, _) | Check(one, _) => visit(one),
            Default(_, one) | Assign(_, one) | Update(_, _, one) | Unpack(_, one) => visit(one),
            Return(one) | Given(one) => visit(one),
            And(two) | Or(two) | Binary(_, two) | Index(two) | For(_, two) | While(two) => {
                two.iter().for_each(visit);
            }
            Assert(two) | Rigged(two) | Within(two) => two.iter().for_each(visit),
            List(all) | Record(_, all) | KeyedRecord(all) | Block(all) => {
                all.iter().for_each(visit)
            }
            Interpolate(pieces) => pieces.iter().for_each(|piece| visit(&piece.0)),
            Call(_, args) | Builtin(_, args) => args.iter().for_each(|arg| visit(&arg.1)),
            Roll(code) => visit(body(*code)),
            Dice(term) | Pool(term) => {
                visit(&term.count);
                term.sides
                    .number()
                    .into_iter()
                    .chain(term.modifiers.iter().filter_map(|m| m.number()))
                    .for_each(visit);
            }
            With(object, changes) => {
                visit(object);
                changes.iter().for_each(|change| visit(body(change.value)));
            }
            Apply(apply) => {
                apply
                    .candidates
                    .iter()
                    .chain(apply.args.iter().map(|arg| body(arg.value)))
                    .for_each(visit);
            }
            If(branches, otherwise) => {
                branches.iter().flatten().chain([&**otherwise]).for_each(visit)
            }
            Match(lookup) => {
                visit(&lookup.subject);
                lookup.rows.iter().for_each(|row| visit(&row.value));
            }
            Store(store) => {
                for access in &store.path {
                    if let Access::Index(index) = access {
                        visit(index);
                    }
                }
                visit(body(store.value));
            }
        }
    }
}

impl<N> crate::syntax::ast::Sides<N> {
    fn number(&self) -> Option<&N> {
        if let Self::Numbered(number) = self { Some(number) } else { None }
    }
}

impl<N> crate::syntax::ast::Modifier<N> {
    fn number(&self) -> Option<&N> {
        match self {
            Self::KeepHighest(n)
            | Self::KeepLowest(n)
            | Self::DropHighest(n)
            | Self::DropLowest(n) => Some(n),
            Self::RerollOnce(_, n)
            | Self::Reroll(_, n)
            | Self::Count(_, n)
            | Self::Min(n)
            | Self::Max(n) => Some(n),
            Self::Explode(_, condition) => condition.as_ref().map(|(_, n)| n),
        }
    }
}
