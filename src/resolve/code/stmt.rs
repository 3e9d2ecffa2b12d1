//! Blocks and statements.

use super::expr::checked;
use super::scope::{Event, Storage, Var};
use super::{Resolver, node};
use crate::diagnostic::{Fault, Span, error, nearest};
use crate::program::{Expr, ExprKind, Pattern, Slot, Store, Type};
use crate::resolve::module::{Lets, Meaning, Target};
use crate::syntax::ast::{self, BinaryOp, Name, StmtKind};

impl Resolver<'_> {
    pub(super) fn block(&mut self, block: &ast::Block) -> Expr {
        let statements: Vec<_> = self
            .scoped(|resolver| block.statements.iter().map(|stmt| resolver.stmt(stmt)).collect());
        match <[Expr; 1]>::try_from(statements) {
            Ok([only]) => only,
            Err(statements) => node(ExprKind::Block(statements), block.span),
        }
    }

    pub(super) fn stmt(&mut self, stmt: &ast::Stmt) -> Expr {
        let span = stmt.span;
        let kind = match &stmt.kind {
            StmtKind::Expr(value) => return self.expr(value),
            StmtKind::Let { pattern, ty, value } => {
                return self.let_statement(pattern, ty.as_ref(), value, span);
            }
            StmtKind::Assign { target, op, value } => self.assignment(target, *op, value, span),
            StmtKind::For { pattern, items, body } => {
                let items = self.expr(items);
                self.scoped(|resolver| {
                    let pattern = Box::new(resolver.pattern(pattern));
                    ExprKind::For(pattern, Box::new([items, resolver.loop_body(body)]))
                })
            }
            StmtKind::While { condition, body } => {
                ExprKind::While(Box::new([self.expr(condition), self.loop_body(body)]))
            }
            StmtKind::Break => self.loop_jump(ExprKind::Break, "break", span),
            StmtKind::Continue => self.loop_jump(ExprKind::Continue, "continue", span),
            StmtKind::Return(value) => self.return_statement(value.as_ref(), span),
            StmtKind::Given(condition) => ExprKind::Given(Box::new(self.expr(condition))),
            StmtKind::Assert { condition, message } => ExprKind::Assert(Box::new([
                self.expr(condition),
                self.optional(message.as_ref(), span),
            ])),
            StmtKind::Fn { name, function } => {
                let closure = Box::new(self.closure(function, Some(name), span));
                ExprKind::Assign(self.bind(&name.text, name.span, Type::Any), closure)
            }
            // The parser lets other declarations stand only at the top level, where they do not run.
            _ => ExprKind::None,
        };
        node(kind, span)
    }

    fn optional(&mut self, value: Option<&ast::Expr>, span: Span) -> Expr {
        value.map_or(node(ExprKind::None, span), |value| self.expr(value))
    }

    pub(super) fn let_statement(
        &mut self,
        pattern: &ast::Pattern,
        ty: Option<&ast::Type>,
        value: &ast::Expr,
        span: Span,
    ) -> Expr {
        let resolved = self.loader.optional_type(self.module, ty);
        let ast::Pattern::Name(name) = pattern else {
            if let (Type::Roll, Some(ty)) = (&resolved, ty) {
                let fault = error(
                    "bad-type",
                    "A Roll is kept under one name, so it cannot be taken apart.",
                );
                self.loader.report(fault.at(ty.span).help("Write one `let` for each Roll."));
            }
            let name = self.symbol(pattern.names().first().map_or("", |name| &name.text));
            let value = Box::new(checked(self.expr(value), &resolved, name));
            return node(ExprKind::Unpack(Box::new(self.pattern(pattern)), value), span);
        };
        let symbol = self.symbol(&name.text);
        let assigned = Box::new(self.typed(value, &resolved, symbol));
        let slot = self.bind(&name.text, name.span, resolved);
        node(ExprKind::Assign(slot, assigned), span)
    }

    fn pattern(&mut self, pattern: &ast::Pattern) -> Pattern {
        match pattern {
            ast::Pattern::Name(name) => Pattern::Slot(self.bind(&name.text, name.span, Type::Any)),
            ast::Pattern::List(parts, span) => {
                Pattern::List(parts.iter().map(|part| self.pattern(part)).collect(), *span)
            }
        }
    }

    fn loop_body(&mut self, body: &ast::Block) -> Expr {
        self.frame.loops += 1;
        let body = self.block(body);
        self.frame.loops -= 1;
        body
    }

    fn loop_jump(&mut self, jump: ExprKind, word: &str, span: Span) -> ExprKind {
        if self.frame.loops == 0 {
            let fault = error(
                "stray-jump",
                format!("`{word}` works only inside a `for` or `while` loop of its own function."),
            );
            return self.fail(fault.at(span).help("To leave a function, write `return`.")).kind;
        }
        self.frame.events.push(Event::Jump(self.frame.loops, span));
        jump
    }

    fn return_statement(&mut self, value: Option<&ast::Expr>, span: Span) -> ExprKind {
        let value = Box::new(self.optional(value, span));
        if !self.frame.is_function {
            let fault = error("stray-jump", "`return` works only inside a function.");
            return self
                .fail(
                    fault
                        .at(span)
                        .help("A script's value is its last line, so just write the value there."),
                )
                .kind;
        }
        self.frame.events.push(Event::Jump(0, span));
        ExprKind::Return(value)
    }

    fn assignment(
        &mut self,
        target: &ast::Expr,
        op: Option<BinaryOp>,
        value: &ast::Expr,
        span: Span,
    ) -> ExprKind {
        let mut steps = Vec::new();
        let mut root = target;
        while let ast::ExprKind::Field(inner, _) | ast::ExprKind::Index(inner, _) = &root.kind {
            steps.push(root);
            root = inner;
        }
        let ast::ExprKind::Name(text) = &root.kind else { return ExprKind::None };
        let name = Name { text: text.clone(), span: root.span };
        let Some((slot, ty)) = self.assignable(&name, steps.is_empty() && op.is_none()) else {
            return self.expr(value).kind;
        };
        let kind = match steps.is_empty() {
            true => self.whole_assignment(&name, slot, &ty, op, value, span),
            false => self.part_assignment(&name, slot, &ty, &steps, op, value),
        };
        self.frame.events.push(Event::Write(slot, span));
        kind
    }

    fn whole_assignment(
        &mut self,
        name: &Name,
        slot: Slot,
        ty: &Type,
        op: Option<BinaryOp>,
        value: &ast::Expr,
        span: Span,
    ) -> ExprKind {
        let first_event = self.frame.events.len();
        let combined = |resolver: &mut Self| match op {
            Some(op) => node(
                ExprKind::Binary(op, Box::new([resolver.name(name), resolver.expr(value)])),
                span,
            ),
            None => resolver.expr(value),
        };
        if *ty == Type::Roll {
            return ExprKind::Assign(
                slot,
                Box::new(self.roll(if op.is_some() { span } else { value.span }, combined)),
            );
        }
        let mut value = combined(self);
        let events = &self.frame.events[first_event..];
        let reads = events
            .iter()
            .filter(|event| matches!(event, Event::Read(read) if *read == slot))
            .count();
        let is_disturbed = events.iter().any(|event| {
            matches!(event, Event::Jump(..))
                || matches!(event, Event::Write(written, _) if *written == slot)
        });
        match &mut value.kind {
            ExprKind::Binary(op, sides)
                if !is_disturbed && is_local(&sides[0], slot) && matches!(ty, Type::Any) =>
            {
                return ExprKind::Update(slot, *op, Box::new(std::mem::take(&mut sides[1])));
            }
            _ if !is_disturbed && reads == 1 => take_in_place(&mut value, slot),
            _ => {}
        }
        let symbol = self.symbol(&name.text);
        ExprKind::Assign(slot, Box::new(checked(value, ty, symbol)))
    }

    fn part_assignment(
        &mut self,
        name: &Name,
        slot: Slot,
        ty: &Type,
        steps: &[&ast::Expr],
        op: Option<BinaryOp>,
        value: &ast::Expr,
    ) -> ExprKind {
        if *ty == Type::Roll {
            let fault = error(
                "bad-assignment",
                format!("`{}` is a Roll, which has no parts to change.", name.text),
            );
            return self
                .fail(fault.at(name.span).help("Roll it into a `let` first, and change that."))
                .kind;
        }
        self.frame.events.push(Event::Read(slot));
        let access = |step: &&ast::Expr| match &step.kind {
            ast::ExprKind::Field(_, field) => Some(self.field_access(field)),
            ast::ExprKind::Index(_, index) => Some(self.index_access(index)),
            _ => None,
        };
        let path = steps.iter().rev().filter_map(access).collect();
        let value = self.waiting(value.span, |resolver| resolver.expr(value));
        ExprKind::Store(Box::new(Store { slot, path, op, value }))
    }

    /// The slot and type of a name that this code may assign. If it may not, that has been reported.
    fn assignable(&mut self, name: &Name, is_plain: bool) -> Option<(Slot, Type)> {
        let innermost = self.vars(&name.text).next().map(|(level, var)| (level, var.clone()));
        let fault = match innermost {
            Some((level, Var { storage: Storage::Local(slot), ty, span, .. }))
                if level == self.outer.len() =>
            {
                self.loader.note_link(name.span, span);
                return Some((slot, ty));
            }
            Some((_, var)) => outer_name(name).related(var.span, "it is made out here"),
            None if self.bare_field(&name.text).is_some() => outer_name(name),
            None => self.unassignable(name, is_plain)?,
        };
        self.loader.report(fault);
        if is_plain {
            self.bind(&name.text, name.span, Type::Any);
        }
        None
    }

    fn unassignable(&mut self, name: &Name, is_plain: bool) -> Option<Box<Fault>> {
        let word = &name.text;
        let lets = if self.frame.is_function { Lets::All } else { self.lets };
        let fault = |message: String| error("bad-assignment", message).at(name.span);
        let make_own = format!("To make a name of your own, write `let {word} = …`.");
        Some(match self.loader.meanings(self.module, word, lets).next() {
            Some(Meaning::Let(top)) => outer_name(name).related(top.span, "it is made out here"),
            Some(Meaning::Bound(crate::resolve::module::Binding::Broken)) => return None,
            Some(Meaning::Bound(binding)) => match self.loader.target(binding) {
                Some(Target::Option(_)) => {
                    fault(format!("`{word}` is an option, which a running script cannot change."))
                        .help(format!("Change it in a world with `set {word} = …`."))
                        .command_help(format!(
                            "Change it in a world with `set {word} = …`, or with `--set`."
                        ))
                }
                _ => fault(format!(
                    "`{word}` is declared once and for all, so it cannot be assigned."
                ))
                .help(make_own),
            },
            None if self.loader.has_many_errors() => {
                self.loader.unknown_name(self.module, name, &[])
            }
            None if is_plain => {
                let near = nearest(word, self.local_names())
                    .map(|near| format!("Did you mean `{near}`? {make_own}"));
                let fault =
                    error("unknown-name", format!("`{word}` is assigned, but it was never made."))
                        .at(name.span);
                fault
                    .help(format!("Make it with `let {word} = …`."))
                    .maybe_help(near)
                    .fix(name.span, format!("let {word}"))
            }
            None => self.loader.unknown_name(self.module, name, &self.local_names()),
        })
    }
}

fn outer_name(name: &Name) -> Box<Fault> {
    let word = &name.text;
    error(
        "outer-assignment",
        format!("`{word}` comes from outside this code, so it cannot be changed here."),
    )
    .at(name.span)
    .help(format!("Give the new value back, and write `{word} = …` where the function is called."))
}

fn is_local(expr: &Expr, slot: Slot) -> bool {
    matches!(expr.kind, ExprKind::Local(read) if read == slot)
}

/// In `x = f(x)` or `x = x with { … }`, moves the old `x` out, so that it can change in place.
fn take_in_place(expr: &mut Expr, slot: Slot) {
    match &mut expr.kind {
        ExprKind::Local(read) if *read == slot => expr.kind = ExprKind::Take(slot),
        ExprKind::Check(inner, _) | ExprKind::With(inner, _) => take_in_place(inner, slot),
        ExprKind::Binary(_, sides) => take_in_place(&mut sides[0], slot),
        ExprKind::Call(_, args) => args.iter_mut().for_each(|(_, arg)| take_in_place(arg, slot)),
        _ => {}
    }
}
