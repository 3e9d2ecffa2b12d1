//! Resolving code: giving each local a slot, and each other name its id.

mod call;
mod expr;
mod last_use;
mod name;
mod rows;
mod scope;
mod stmt;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::expr::repeated_fields;
use self::scope::{Event, Frame};
pub(super) use self::scope::{Storage, Var};
use super::Loader;
use super::declare::TopStatement;
use super::module::{Lets, ModuleId, Target};
use crate::diagnostic::{Fault, Span};
use crate::program::{Captured, Code, CodeId, Expr, ExprKind, KindId, Param, Role, Symbol, Type};
use crate::syntax::ast;

const ENTRY: &str = Captured::ENTRY;

/// Resolves one top-level piece of code, with the functions inside it.
pub(super) struct Resolver<'l> {
    loader: &'l mut Loader,
    module: ModuleId,
    lets: Lets,
    /// The function being resolved.
    frame: Frame,
    /// The functions around it, outermost first.
    outer: Vec<Frame>,
    /// The kind whose fields are bare names here, and the field being defined.
    fields: Option<(KindId, Option<Symbol>)>,
    /// The bodies of the functions that are written as arguments, whose callers have no dice to give.
    handed_over: FxHashSet<Span>,
}

/// A file's statements, resolved.
pub(super) struct Script {
    pub code: CodeId,
    /// The top-level names in scope at its end.
    pub vars: Vec<(String, Var)>,
    /// Where each top-level name, or one that its `let` reads, is assigned.
    pub assigned: FxHashMap<Storage, Span>,
}

fn node(kind: ExprKind, span: Span) -> Expr {
    Expr { kind, span }
}

impl<'l> Resolver<'l> {
    pub fn new(loader: &'l mut Loader, module: ModuleId, lets: Lets) -> Resolver<'l> {
        let (frame, outer, fields, handed_over) = Default::default();
        Resolver { loader, module, lets, frame, outer, fields, handed_over }
    }

    /// Reports a fault, and gives something to stand in the tree, which will never run.
    fn fail(&mut self, fault: Box<Fault>) -> Expr {
        let span = fault.span.unwrap_or_default();
        self.loader.report(fault);
        node(ExprKind::None, span)
    }

    fn symbol(&mut self, text: &str) -> Symbol {
        self.loader.program.symbols.intern(text)
    }

    fn field_symbol(&mut self, name: &str) -> Symbol {
        self.loader.field_symbol(self.module, name)
    }

    fn code(&self, body: Expr, span: Span) -> Code {
        Code { body, span, frame_size: self.frame.size, ..Code::default() }
    }

    /// An expression on its own: an option, a letter, a table's roll.
    pub fn expression(mut self, value: &ast::Expr) -> CodeId {
        let body = self.expr(value);
        let code = self.code(body, value.span);
        self.loader.program.add(code)
    }

    /// An expression that reads an entry's fields: a field, a rule, a `where`.
    pub fn entry_code(mut self, kind: KindId, field: Option<Symbol>, value: &ast::Expr) -> Code {
        self.fields = Some((kind, field));
        self.bind(ENTRY, value.span, Type::Any);
        let body = self.expr(value);
        let reads_entry = self.frame.events.iter().any(|event| matches!(event, Event::Read(0)));
        Code {
            captures: if reads_entry { vec![(0, 0)] } else { Vec::new() },
            capture_names: self.capture_names(reads_entry.then_some(0)),
            ..self.code(body, value.span)
        }
    }

    /// Code from a campaign, which captures `names`. With a `kind`, the first is the entry.
    pub fn stored(
        mut self,
        stmt: &ast::Stmt,
        names: &[(&str, bool)],
        kind: Option<KindId>,
    ) -> CodeId {
        for (slot, &(name, is_roll)) in names.iter().enumerate() {
            let entry = kind.filter(|_| slot == 0);
            if let Some(kind) = entry {
                let field =
                    name.strip_prefix(Captured::ENTRY_OF).map(|field| self.field_symbol(field));
                self.fields = Some((kind, field));
            }
            let ty = if is_roll { Type::Roll } else { Type::Any };
            // The places put names that hide each other in order.
            let span = Span::new(stmt.span.file, 0, 0);
            self.bind(entry.map_or(name, |_| ENTRY), Span { end: slot as u32, ..span }, ty);
        }
        let body = match &stmt.kind {
            ast::StmtKind::Fn { name, function } => self.closure(function, Some(name), stmt.span),
            _ => self.stmt(stmt),
        };
        let code = Code {
            captures: (0..names.len()).map(|slot| (slot, slot)).collect(),
            capture_names: self.capture_names(0..names.len()),
            ..self.code(body, stmt.span)
        };
        self.loader.program.add(code)
    }

    pub fn test(mut self, body: &ast::Block) -> Code {
        let resolved = self.block(body);
        self.code(resolved, body.span)
    }

    pub fn declared_function(mut self, signature: Code, function: &ast::Function) -> Code {
        let body = self.function_body(&signature.params, function, None).0;
        Code { body, frame_size: self.frame.size, ..signature }
    }

    /// The body of a function in the current frame, and the slot in which a local one finds itself.
    fn function_body(
        &mut self,
        params: &[Param],
        function: &ast::Function,
        own: Option<&ast::Name>,
    ) -> (Expr, Option<usize>) {
        self.frame.is_function = true;
        self.frame.size = params.len();
        let own_slot = own.map(|name| self.bind(&name.text, name.span, Type::Fn));
        let mut statements = Vec::new();
        for (slot, (param, written)) in params.iter().zip(&function.params).enumerate() {
            if let Some(default) = &written.default {
                let value = self.typed(default, &param.ty, param.name);
                statements.push(node(ExprKind::Default(slot, Box::new(value)), default.span));
            }
            let var = Var {
                is_untyped_param: written.ty.is_none()
                    && !self.handed_over.contains(&function.body.span),
                ..Var::new(Storage::Local(slot), written.name.span, param.ty.clone())
            };
            self.frame.declare(&written.name.text, var);
        }
        let mut body = self.expr(&function.body);
        last_use::take_last_uses(&self.loader.program, &mut body);
        if statements.is_empty() {
            return (body, own_slot);
        }
        statements.push(body);
        (node(ExprKind::Block(statements), function.body.span), own_slot)
    }

    /// An anonymous function, or a local one with its name.
    fn closure(&mut self, function: &ast::Function, name: Option<&ast::Name>, span: Span) -> Expr {
        let params = self.loader.params(self.module, &function.params);
        self.outer.push(std::mem::take(&mut self.frame));
        let (body, own_slot) = self.function_body(&params, function, name);
        let code = self.code(body, span);
        let captures =
            std::mem::replace(&mut self.frame, self.outer.pop().unwrap_or_default()).captures;
        let name = name.map(|name| name.text.clone()).unwrap_or_default();
        let capture_names = self.capture_names(captures.iter().map(|capture| capture.0));
        let code =
            Code { name, role: Role::Function, params, captures, capture_names, own_slot, ..code };
        node(ExprKind::Closure(self.loader.program.add(code)), span)
    }

    /// The value of a top-level `let`: with several names, the list of their values.
    pub fn global_let(
        mut self,
        pattern: &ast::Pattern,
        ty: Option<&ast::Type>,
        value: &ast::Expr,
    ) -> CodeId {
        let body = match pattern {
            ast::Pattern::Name(name) => {
                let (ty, name) =
                    (self.loader.optional_type(self.module, ty), self.symbol(&name.text));
                self.typed(value, &ty, name)
            }
            ast::Pattern::List(_, span) => {
                let unpack = self.let_statement(pattern, ty, value, *span);
                let names = pattern.names().into_iter().map(|name| self.name(name)).collect();
                node(ExprKind::Block(vec![unpack, node(ExprKind::List(names), *span)]), *span)
            }
        };
        let code = self.code(body, value.span);
        self.loader.program.add(code)
    }

    /// A file's statements. A `let` that a declaration wants is a global; any other is a local.
    pub fn script(mut self, statements: &[TopStatement]) -> Script {
        let mut body = self.kept_names(statements);
        let mut lets = Vec::new();
        for (stmt, decl) in statements {
            let (first_event, first_slot) = (self.frame.events.len(), self.frame.size);
            let decl = decl.map(|decl| &self.loader.decls[decl]).filter(|decl| decl.is_wanted);
            body.push(match (&stmt.kind, decl.map(|decl| decl.target)) {
                (ast::StmtKind::Let { pattern, .. }, Some(Target::Let(global))) => {
                    self.bind_globals(pattern);
                    node(ExprKind::Define(global), stmt.span)
                }
                _ => self.stmt(stmt),
            });
            if let ast::StmtKind::Let { pattern, .. } = &stmt.kind {
                let bound =
                    pattern.names().into_iter().filter_map(|name| self.frame.innermost(&name.text));
                lets.push((
                    first_event..self.frame.events.len(),
                    first_slot,
                    bound.map(|var| var.storage).collect(),
                ));
            }
        }
        let span = statements.first().map(|(stmt, _)| stmt.span).unwrap_or_default();
        let code =
            Code { role: Role::Script, ..self.code(node(ExprKind::Block(body), span), span) };
        let assigned = self.assigned(&lets);
        Script { code: self.loader.program.add(code), vars: self.frame.in_scope(), assigned }
    }

    /// Statements that copy what earlier inputs of the REPL left into locals.
    fn kept_names(&mut self, statements: &[TopStatement]) -> Vec<Expr> {
        let statements = statements.iter().map(|(stmt, _)| &**stmt);
        let kept =
            if self.module == super::ROOT { self.loader.kept_for(statements) } else { Vec::new() };
        let copy = |(name, top): (String, super::module::TopLet)| {
            let value = Box::new(node(ExprKind::Global(top.global), top.span));
            node(ExprKind::Assign(self.bind(&name, top.span, top.ty), value), top.span)
        };
        kept.into_iter().map(copy).collect()
    }

    fn bind_globals(&mut self, pattern: &ast::Pattern) {
        for name in pattern.names() {
            if let Some(top) = self.loader.modules[self.module].lets.get(&name.text) {
                let var = Var {
                    may_be_callable: top.may_be_callable,
                    ..Var::new(Storage::Global(top.global), name.span, top.ty.clone())
                };
                self.frame.declare(&name.text, var);
            }
        }
    }

    /// `lets` has, for each top-level `let`, its events, the first slot of its own, and its names.
    fn assigned(
        &self,
        lets: &[(std::ops::Range<usize>, usize, Vec<Storage>)],
    ) -> FxHashMap<Storage, Span> {
        let mut assigned = FxHashMap::default();
        for event in &self.frame.events {
            if let Event::Write(slot, span) = *event {
                assigned.entry(Storage::Local(slot)).or_insert(span);
            }
        }
        let repeated = |name: &String| self.loader.modules[self.module].lets.get(name)?.assigned;
        for (name, var) in self.frame.all() {
            if let Some(span) = repeated(name) {
                assigned.entry(var.storage).or_insert(span);
            }
        }
        for (events, first_slot, names) in lets {
            let inherited =
                self.frame.events[events.clone()].iter().find_map(|event| match *event {
                    Event::Read(slot) if slot < *first_slot => {
                        assigned.get(&Storage::Local(slot)).copied()
                    }
                    _ => None,
                });
            for (&name, span) in names.iter().zip(inherited.into_iter().cycle()) {
                assigned.entry(name).or_insert(span);
            }
        }
        assigned
    }
}
