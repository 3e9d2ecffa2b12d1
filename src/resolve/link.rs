//! Resolving the declarations that are wanted, and those that they want in turn.

use super::Loader;
use super::code::Resolver;
use super::module::{DeclId, Lets, ModuleId, Target};
use crate::diagnostic::error;
use crate::program::{Code, CodeId, GlobalValue, Param, Role, Type};
use crate::syntax::ast::{StmtKind, TableMode};

impl Loader {
    /// Has a declaration resolved by the next [`Self::link`].
    pub(super) fn want(&mut self, decl: DeclId) {
        if std::mem::replace(&mut self.decls[decl].is_wanted, true) {
            return;
        }
        match self.decls[decl].target {
            Target::Function(_) => {
                let code = self.signature(decl);
                self.decls[decl].target = Target::Function(Some(self.program.add(code)));
            }
            Target::Kind(_) | Target::Extend | Target::Entry => return self.want_content(),
            Target::World(_) => return self.want_worlds(),
            Target::Scale(_) => return,
            Target::Let(_) | Target::Letter(_) | Target::Option(_) | Target::Test(_) => {}
        }
        self.queue.push(decl);
    }

    /// The code of a function or a table. Its parameters are known; its body may be still to come.
    pub(super) fn want_function(&mut self, decl: DeclId) -> CodeId {
        self.want(decl);
        if let Target::Function(Some(code)) = self.decls[decl].target {
            code
        } else {
            CodeId::default()
        }
    }

    /// Wants all of a module's declarations, but for its `let`s.
    pub(super) fn want_declarations(&mut self, module: ModuleId) {
        for decl in self.modules[module].unsettled().to_vec() {
            if !matches!(self.decls[decl].target, Target::Let(_)) {
                self.want(decl);
            }
        }
    }

    fn signature(&mut self, decl: DeclId) -> Code {
        let (stmt, module) = (self.syntax(decl), self.decls[decl].module);
        let (name, role, params) = match &stmt.kind {
            StmtKind::Fn { name, function } => {
                (name, Role::Function, self.params(module, &function.params))
            }
            StmtKind::Table { name, mode: TableMode::Weighted | TableMode::Even, .. } => {
                (name, Role::Table, Vec::new())
            }
            StmtKind::Table { name, mode, .. } => {
                let has_default = matches!(mode, TableMode::Roll(_));
                (
                    name,
                    Role::Table,
                    vec![Param {
                        name: self.program.symbols.intern("key"),
                        ty: Type::Any,
                        has_default,
                    }],
                )
            }
            _ => return Code::default(),
        };
        Code {
            name: name.text.clone(),
            is_private: name.text.starts_with('_') || self.is_hidden(module),
            role,
            frame_size: params.len(),
            params,
            span: stmt.span,
            ..Code::default()
        }
    }

    pub(super) fn link(&mut self) {
        loop {
            self.resolve_wanted();
            if !self.link_content() && self.queue.is_empty() {
                return;
            }
        }
    }

    pub(super) fn resolve_wanted(&mut self) {
        while let Some(decl) = self.queue.pop() {
            self.resolve_declaration(decl);
        }
    }

    fn resolve_declaration(&mut self, decl: DeclId) {
        let (stmt, module) = (self.syntax(decl), self.decls[decl].module);
        let is_library = self.modules[module].is_library;
        let code = match (&stmt.kind, self.decls[decl].target) {
            (StmtKind::Fn { function, .. }, Target::Function(Some(id))) => {
                let signature = self.program[id].clone();
                self.program[id] =
                    Resolver::new(self, module, Lets::All).declared_function(signature, function);
                id
            }
            (StmtKind::Table { name, mode, rows }, Target::Function(Some(id))) => {
                let signature = self.program[id].clone();
                self.program[id] =
                    Resolver::new(self, module, Lets::All).table(signature, name, mode, rows);
                if matches!(mode, TableMode::Roll(_)) && !is_library {
                    self.found.rolled_tables.push((id, name.span));
                }
                id
            }
            (StmtKind::Let { pattern, ty, value }, Target::Let(global)) => {
                let lets = if is_library { Lets::All } else { Lets::Before(decl) };
                let code =
                    Resolver::new(self, module, lets).global_let(pattern, ty.as_ref(), value);
                self.program[global].value = GlobalValue::Code(code);
                code
            }
            (StmtKind::Letter { name, value }, Target::Letter(global)) => {
                let mut letters = name.text.chars();
                if !(letters.next().is_some_and(char::is_uppercase) && letters.next().is_none()) {
                    let fault = error(
                        "bad-letter",
                        format!("A letter is one capital, but this is `{}`.", name.text),
                    );
                    self.report(
                        fault.at(name.span).help("Write it as `letter K = fn(c) => c.know`."),
                    );
                }
                let code = Resolver::new(self, module, Lets::All).expression(value);
                self.program[global].value = GlobalValue::Code(code);
                code
            }
            (StmtKind::Option { name, value }, Target::Option(option)) => {
                let code = Resolver::new(self, module, Lets::All).expression(value);
                (self.program[option].default, self.program[option].span) = (code, name.span);
                code
            }
            (StmtKind::Test { body, .. }, Target::Test(id)) => {
                self.program[id] = Resolver::new(self, module, Lets::All).test(body);
                return self.found.user_code.push((id, true));
            }
            _ => return,
        };
        if !is_library {
            self.found.user_code.push((code, false));
        }
    }
}
