//! Calls. Where the callee is known, its arguments are matched and checked before anything runs.

use super::Resolver;
use crate::diagnostic::{Span, error, warning};
use crate::program::{
    Apply, Arg, Binder, Builtin, Constant, Expr, ExprKind, Method, Signature, Slot, Symbol, Type,
    usual_without_option,
};
use crate::resolve::module::ModuleId;
use crate::syntax::ast::{self, Name};

impl Resolver<'_> {
    pub(super) fn call(&mut self, callee: &ast::Expr, args: &[ast::Arg], span: Span) -> ExprKind {
        if let Some(pair) =
            args.windows(2).find(|pair| pair[0].name.is_some() && pair[1].name.is_none())
        {
            let fault =
                error("argument-order", "A value without a name cannot follow one with a name.");
            return self
                .fail(
                    fault
                        .at(pair[1].value.span)
                        .help("Name this one too, or move it to the front."),
                )
                .kind;
        }
        for arg in args {
            if let ast::ExprKind::Fn(function) = &arg.value.kind {
                self.handed_over.insert(function.body.span);
            }
        }
        match &callee.kind {
            ast::ExprKind::Name(text) => self.named_call(
                self.module,
                &Name { text: text.clone(), span: callee.span },
                args,
                span,
            ),
            ast::ExprKind::Field(object, name) => match self.alias(object) {
                Some(module) => self.named_call(module, name, args, span),
                None => self.method_call(object, name, args, span),
            },
            _ => {
                let candidates = vec![self.expr(callee)];
                self.apply(candidates, None, args)
            }
        }
    }

    fn named_call(
        &mut self,
        module: ModuleId,
        name: &Name,
        args: &[ast::Arg],
        span: Span,
    ) -> ExprKind {
        let mut candidates = self.candidates(module, name);
        if let [
            Expr {
                kind: ExprKind::Constant(known @ (Constant::Function(_) | Constant::Builtin(_))),
                ..
            },
        ] = candidates[..]
        {
            let args: Vec<_> = args.iter().map(|arg| (arg.name.as_ref(), &arg.value)).collect();
            return self.known_call(known, &args, span);
        }
        if candidates.is_empty() {
            candidates.push(if module == self.module {
                self.name(name)
            } else {
                self.top_name(module, name)
            });
        }
        self.apply(candidates, None, args)
    }

    fn method_call(
        &mut self,
        object: &ast::Expr,
        name: &Name,
        args: &[ast::Arg],
        span: Span,
    ) -> ExprKind {
        use ast::ExprKind as Written;
        let candidates = self.candidates(self.module, name);
        let on_place = matches!(object.kind, Written::Name(_) | Written::Field(..));
        if let [
            Expr {
                kind: ExprKind::Constant(known @ (Constant::Function(_) | Constant::Builtin(_))),
                ..
            },
        ] = candidates[..]
        {
            let has_no_fields = matches!(
                object.kind,
                Written::Dice(_) | Written::List(_) | Written::Text(_) | Written::Number { .. }
            );
            if has_no_fields || !on_place && self.signature(known).waits(0) {
                let rest = args.iter().map(|arg| (arg.name.as_ref(), &arg.value));
                return self.known_call(
                    known,
                    &[(None, object)].into_iter().chain(rest).collect::<Vec<_>>(),
                    span,
                );
            }
        }
        let receiver =
            Arg { name: None, value: self.waiting(object.span, |resolver| resolver.expr(object)) };
        let is_local =
            self.vars(&name.text).next().is_some() && !self.loader.modules[self.module].is_library;
        let beats_later_field = !candidates.is_empty()
            && (is_local || self.loader.has_prior_meaning(self.module, &name.text));
        let method = Method {
            name: self.field_symbol(&name.text),
            span: name.span,
            on_place,
            beats_later_field,
        };
        if candidates.is_empty() && self.loader.doubts_method(self.module, &name.text) {
            let fault = self.loader.unknown_method(self.module, name, &self.local_names());
            self.loader.unsure_methods.push((method.name, *fault));
        }
        self.apply(candidates, Some((method, receiver)), args)
    }

    fn apply(
        &mut self,
        candidates: Vec<Expr>,
        method: Option<(Method, Arg)>,
        args: &[ast::Arg],
    ) -> ExprKind {
        let (method, receiver) = method.unzip();
        let arg = |arg: &ast::Arg| Arg {
            name: arg.name.as_ref().map(|name| (self.field_symbol(&name.text), name.span)),
            value: self.waiting(arg.value.span, |resolver| resolver.expr(&arg.value)),
        };
        let args = receiver.into_iter().chain(args.iter().map(arg)).collect();
        ExprKind::Apply(Box::new(Apply { candidates, method, args }))
    }

    fn signature(&self, known: Constant) -> Signature<'_> {
        let program = &self.loader.program;
        match known {
            Constant::Function(code) => Signature::Code {
                name: &program[code].name,
                params: &program[code].params,
                program,
            },
            Constant::Builtin(builtin) => Signature::Builtin(builtin),
            _ => Signature::Code { name: "", params: &[], program },
        }
    }

    fn known_call(
        &mut self,
        known: Constant,
        args: &[(Option<&Name>, &ast::Expr)],
        span: Span,
    ) -> ExprKind {
        match (known, args) {
            (Constant::Builtin(Builtin::Pool), [(None, term)]) => return self.pool(term),
            (Constant::Builtin(Builtin::Usual), [(None, option)]) => return self.usual(option),
            _ => {}
        }
        let mut binder = Binder::new(self.signature(known));
        let place = |(name, value): &(Option<&Name>, &ast::Expr)| {
            binder
                .place(name.map(|name| (name.text.as_str(), name.span)))
                .map_err(|fault| fault.at(value.span))
        };
        let slots: Result<Vec<Slot>, _> = args.iter().map(place).collect();
        let slots = slots.and_then(|slots| binder.finish().map(|()| slots));
        let Some(slots) = self.loader.attempt(slots.map_err(|fault| fault.at(span))) else {
            return ExprKind::List(args.iter().map(|(_, value)| self.expr(value)).collect());
        };
        let args = slots
            .into_iter()
            .zip(args)
            .map(|(slot, (_, value))| (slot, self.argument(known, slot, value)))
            .collect();
        match known {
            Constant::Function(code) => ExprKind::Call(code, args),
            Constant::Builtin(builtin) => ExprKind::Builtin(builtin, args),
            _ => ExprKind::None,
        }
    }

    fn argument(&mut self, known: Constant, slot: Slot, value: &ast::Expr) -> Expr {
        let (ty, name) = match known {
            _ if self.signature(known).waits(slot) => (Type::Roll, Symbol::NAME),
            Constant::Function(code) => {
                let param = &self.loader.program[code].params[slot];
                (param.ty.clone(), param.name)
            }
            _ => (Type::Any, Symbol::NAME),
        };
        if let (Type::Roll, ast::ExprKind::Name(name)) = (&ty, &value.kind) {
            let param =
                self.vars(name).next().map(|(_, var)| var).filter(|var| var.is_untyped_param);
            if let Some(declared) = param.map(|var| var.span) {
                let message = format!(
                    "`{name}` was rolled once, before this function began, so it gives the same value every time."
                );
                let fault = warning("already-rolled", message)
                    .at(value.span)
                    .fix(declared, format!("{name}: Roll"));
                self.loader.report(fault.help(format!("Declare the parameter as `{name}: Roll`, or as `{name}: Number` if you mean one value.")));
            }
        }
        self.typed(value, &ty, name)
    }

    fn usual(&mut self, option: &ast::Expr) -> ExprKind {
        let faults = self.loader.found.faults.len();
        match self.expr(option).kind {
            ExprKind::Option(option) => ExprKind::Usual(option),
            _ if self.loader.found.faults.len() > faults => ExprKind::None,
            _ => self.fail(usual_without_option().at(option.span)).kind,
        }
    }

    /// `xs[2..-1]` looks like the rest of a list, but its range is empty.
    pub(super) fn index(&mut self, object: &ast::Expr, index: &ast::Expr) -> ExprKind {
        let is_negative = |end: &ast::Expr| matches!(end.kind, ast::ExprKind::Negate(_));
        if let ast::ExprKind::Binary(ast::BinaryOp::Range, first, last) = &index.kind
            && is_negative(last)
            && matches!(first.kind, ast::ExprKind::Number { .. })
        {
            let fault = error("bad-index", "This range counts down, so it holds no places.")
                .help("Count both ends the same way, as in `xs[2..len(xs)]` or `xs[-3..-1]`.");
            self.loader.report(fault.at(index.span));
        }
        ExprKind::Index(Box::new([self.expr(object), self.expr(index)]))
    }

    /// The pool of a sum of dice is that of each term, joined and sorted.
    fn pool(&mut self, term: &ast::Expr) -> ExprKind {
        let joined = self.joined_pools(term);
        if !matches!(joined, ExprKind::Binary(..)) {
            return joined;
        }
        [Builtin::Sort, Builtin::Reverse].into_iter().fold(joined, |kind, builtin| {
            ExprKind::Builtin(builtin, vec![(0, Expr { kind, span: term.span })])
        })
    }

    fn joined_pools(&mut self, term: &ast::Expr) -> ExprKind {
        let (message, help) = match &term.kind {
            ast::ExprKind::Dice(dice)
                if !dice.modifiers.iter().any(|m| matches!(m, ast::Modifier::Count(..))) =>
            {
                return ExprKind::Pool(self.dice(dice, term.span));
            }
            ast::ExprKind::Binary(op @ ast::BinaryOp::Add, left, right) => {
                let side =
                    |side: &ast::Expr| Expr { kind: self.joined_pools(side), span: side.span };
                return ExprKind::Binary(*op, Box::new([&**left, &**right].map(side)));
            }
            ast::ExprKind::Dice(_) => (
                "`cs` counts the dice, so there is no list of them for `pool` to give.",
                "Leave out `cs` and count the list: `pool(8d10).count(fn(die) => die >= 8)`.",
            ),
            _ => (
                "`pool` takes only dice, written in its brackets.",
                "Write `pool(4d6)`, `pool((n)d6)` or `pool(2d6 + d8)`. Add a bonus to its `.sum()`.",
            ),
        };
        self.fail(error("bad-pool", message).at(term.span).help(help)).kind
    }
}
