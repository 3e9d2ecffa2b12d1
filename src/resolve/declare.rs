//! Binding the names that a file declares, before any of its code is resolved.

use std::sync::Arc;

use super::library::parse_declaration;
use super::module::{Binding, Decl, DeclId, ModuleId, Target, TopLet};
use super::{Loader, ROOT};
use crate::diagnostic::{Span, error};
use crate::program::{
    Code, Global, GlobalId, GlobalValue, Kind, Member, OptionDef, Scale, Type, World,
    is_original_field, lookup_key,
};
use crate::syntax::Heading;
use crate::syntax::ast::{Expr, ExprKind, KindBody, Name, Pattern, Stmt, StmtKind};

/// A statement that runs, with its declaration if it is a `let`.
pub(super) type TopStatement = (Arc<Stmt>, Option<DeclId>);

impl Loader {
    /// Declares a library's statement from its heading, without parsing it where that will do.
    pub(super) fn declare_heading(&mut self, module: ModuleId, heading: &Heading) {
        let target = match heading.word {
            "use" | "test" => return,
            "fn" | "table" => Target::Function(None),
            "kind" => Target::Kind(self.program.add(Kind {
                name: heading.name.into(),
                is_library: true,
                ..Kind::default()
            })),
            "letter" => self.new_letter(heading.name, heading.span),
            "option" => self.new_option(heading.name, heading.span),
            "world" => Target::World(self.program.add(World::default())),
            "extend" => Target::Extend,
            "let" if !heading.name.is_empty() => {
                let global =
                    self.program.add(Global { name: heading.name.into(), ..Global::default() });
                let decl = Some(self.add_decl(module, heading.span, None, Target::Let(global)));
                let top = TopLet {
                    global,
                    decl,
                    span: heading.span,
                    ty: Type::Any,
                    assigned: None,
                    may_be_callable: true,
                };
                return drop(self.module_mut(module).lets.insert(heading.name.into(), top));
            }
            "let" | "scale" => {
                let stmt = self.parse_declaration(heading.span);
                return drop(self.declare(module, stmt, false));
            }
            _ => Target::Entry,
        };
        let decl = self.add_decl(module, heading.span, None, target);
        if !matches!(target, Target::Entry | Target::Extend | Target::World(_)) {
            self.module_mut(module).names.insert(heading.name.into(), Binding::Decl(decl));
        }
    }

    fn parse_declaration(&mut self, span: Span) -> Arc<Stmt> {
        let (stmt, faults) = parse_declaration(self.program.sources.get(span.file), span);
        self.found.faults.extend(faults);
        stmt
    }

    pub(super) fn syntax(&mut self, decl: DeclId) -> Arc<Stmt> {
        self.decls[decl].syntax.clone().unwrap_or_else(|| {
            let stmt = self.parse_declaration(self.decls[decl].span);
            self.decls[decl].syntax.insert(stmt).clone()
        })
    }

    /// Declares all that a user's file does, and gives the statements that run.
    pub(super) fn declare_all(
        &mut self,
        module: ModuleId,
        all: Vec<Stmt>,
        with_tests: bool,
    ) -> Vec<TopStatement> {
        all.into_iter()
            .filter_map(|stmt| self.declare(module, Arc::new(stmt), with_tests))
            .collect()
    }

    pub(super) fn declare(
        &mut self,
        module: ModuleId,
        stmt: Arc<Stmt>,
        with_tests: bool,
    ) -> Option<TopStatement> {
        let (name, target) = match &stmt.kind {
            StmtKind::Fn { name, .. } | StmtKind::Table { name, .. } => {
                (Some(name), Target::Function(None))
            }
            StmtKind::Letter { name, .. } => (Some(name), self.new_letter(&name.text, name.span)),
            StmtKind::Scale { name, members } => (Some(name), self.new_scale(name, members)),
            StmtKind::Option { name, .. } => (
                Some(name),
                self.earlier_target(module, &stmt)
                    .unwrap_or_else(|| self.new_option(&name.text, name.span)),
            ),
            StmtKind::Kind { name, like, body } => {
                if let Some(parent) = like {
                    self.declare_own_fields(module, parent, body);
                }
                let new = |loader: &mut Self| {
                    Target::Kind(
                        loader.program.add(Kind { name: name.text.clone(), ..Kind::default() }),
                    )
                };
                (Some(name), self.earlier_target(module, &stmt).unwrap_or_else(|| new(self)))
            }
            StmtKind::Extend { kind, body } => {
                self.declare_own_fields(module, kind, body);
                (None, Target::Extend)
            }
            StmtKind::Entry { .. } => (None, Target::Entry),
            StmtKind::World { .. } => (None, Target::World(self.program.add(World::default()))),
            StmtKind::Test { .. } if with_tests => {
                (None, Target::Test(self.program.add(Code::default())))
            }
            StmtKind::Test { .. } | StmtKind::Use { .. } => return None,
            StmtKind::Broken(names) => {
                self.declare_broken(module, names, stmt.span);
                return None;
            }
            StmtKind::Let { pattern, value, .. } => {
                let decl = self.declare_let(module, &stmt, pattern, value);
                return Some((stmt, Some(decl)));
            }
            _ => return Some((stmt, None)),
        };
        let decl = self.add_decl(module, stmt.span, Some(stmt.clone()), target);
        if let Some(name) = name {
            self.bind(module, name, Binding::Decl(decl));
        }
        if let (StmtKind::Scale { members, .. }, Target::Scale(scale)) = (&stmt.kind, target) {
            for (index, member) in members.iter().enumerate() {
                self.bind(
                    module,
                    member,
                    Binding::Member(Member::new(scale, index), decl, member.span),
                );
            }
        }
        None
    }

    /// Gives symbols of their own to the fields that a user adds to what may be a library's kind.
    fn declare_own_fields(&mut self, module: ModuleId, kind: &[Name], body: &KindBody) {
        for name in body.fields.iter().map(|field| &field.name.text) {
            let twin = self.program.symbols.intern_twin(name);
            self.module_mut(module).extended.insert(name.clone(), twin);
            if !kind.last().is_some_and(|kind| is_original_field(&kind.text, name)) {
                Arc::make_mut(&mut self.added_fields).insert(name.clone(), twin);
            }
        }
    }

    fn add_decl(
        &mut self,
        module: ModuleId,
        span: Span,
        syntax: Option<Arc<Stmt>>,
        target: Target,
    ) -> DeclId {
        let decl = self.decls.len();
        self.decls.push(Decl { module, span, syntax, target, is_wanted: false, is_retired: false });
        self.module_mut(module).decls.push(decl);
        decl
    }

    fn add_global(&mut self, global: Global) -> GlobalId {
        let must_be_plain = global.must_be_plain;
        let id = self.program.add(global);
        self.program.plain_globals.extend(must_be_plain.then_some(id));
        id
    }

    fn new_letter(&mut self, name: &str, span: Span) -> Target {
        Target::Letter(self.add_global(Global {
            name: name.into(),
            span,
            must_be_plain: true,
            ..Global::default()
        }))
    }

    fn new_option(&mut self, name: &str, span: Span) -> Target {
        Target::Option(self.program.add(OptionDef {
            name: name.into(),
            span,
            ..OptionDef::default()
        }))
    }

    fn new_scale(&mut self, name: &Name, members: &[Name]) -> Target {
        let members = members.iter().map(|member| member.text.clone()).collect();
        Target::Scale(self.program.add(Scale { name: name.text.clone(), members }))
    }

    fn declare_broken(&mut self, module: ModuleId, names: &[Name], span: Span) {
        for name in names {
            self.broken.insert(lookup_key(&name.text));
            self.module_mut(module).names.entry(name.text.clone()).or_insert(Binding::Broken);
        }
        if self.program.sources.text(span).starts_with("use ") {
            self.module_mut(module).is_incomplete = true;
        }
    }

    fn declare_let(
        &mut self,
        module: ModuleId,
        stmt: &Arc<Stmt>,
        pattern: &Pattern,
        value: &Expr,
    ) -> DeclId {
        let names = pattern.names();
        let global_of = |name: &Name, value| Global {
            name: name.text.clone(),
            span: name.span,
            value,
            must_be_plain: module != ROOT,
        };
        let whole = self.add_global(
            names.first().map(|name| global_of(name, GlobalValue::Kept)).unwrap_or_default(),
        );
        let decl = self.add_decl(module, stmt.span, Some(stmt.clone()), Target::Let(whole));
        for (index, name) in names.into_iter().enumerate() {
            let (global, may_be_callable) = match pattern {
                Pattern::Name(_) => (whole, may_be_callable(value)),
                Pattern::List(..) => {
                    (self.add_global(global_of(name, GlobalValue::Part(whole, index))), true)
                }
            };
            let lets = &mut self.module_mut(module).lets;
            let assigned = lets.contains_key(&name.text).then_some(name.span);
            let top = TopLet {
                global,
                decl: Some(decl),
                span: name.span,
                ty: Type::Any,
                assigned,
                may_be_callable,
            };
            lets.insert(name.text.clone(), top);
        }
        decl
    }

    fn bind(&mut self, module: ModuleId, name: &Name, binding: Binding) {
        let earlier = self.module_mut(module).names.insert(name.text.clone(), binding);
        let (first, help) = match (earlier, binding) {
            (Some(Binding::Member(_, _, span)), Binding::Member(..)) => (
                span,
                "Two scales in one file cannot share a member, nor one scale repeat it. Rename one.",
            ),
            (Some(earlier @ (Binding::Decl(_) | Binding::Member(..) | Binding::Alias(..))), _) => (
                self.defined_at(earlier).unwrap_or(name.span),
                "Rename one of them, or remove one.",
            ),
            _ => return,
        };
        let fault =
            error("declared-twice", format!("`{}` is declared twice in this file.", name.text));
        self.report(fault.at(name.span).related(first, "first declared here").help(help));
    }

    /// The span of the name in a binding's declaration.
    pub(super) fn defined_at(&mut self, binding: Binding) -> Option<Span> {
        match binding {
            Binding::Decl(decl) => declared_name(&self.syntax(decl)).map(|name| name.span),
            Binding::Member(_, _, span) | Binding::Alias(_, span) => Some(span),
            Binding::Broken => None,
        }
    }

    /// A kind or an option that is typed again keeps its id, since values and worlds hold that.
    fn earlier_target(&self, module: ModuleId, stmt: &Stmt) -> Option<Target> {
        self.content.retired.get(&redefinition_key(stmt)?).copied().filter(|_| module == ROOT)
    }

    /// Prepares for an input that declares things: what was typed before is declared afresh, so
    /// that it sees the new definitions, except for what this input replaces.
    pub(super) fn redeclare_root(&mut self, input: &[Stmt]) {
        let replaced: rustc_hash::FxHashSet<_> =
            input.iter().filter_map(redefinition_key).collect();
        let rebound: rustc_hash::FxHashSet<_> = input.iter().flat_map(bound_names).collect();
        let root = self.module_mut(ROOT);
        root.names.retain(|_, binding| matches!(binding, Binding::Alias(..)));
        input.iter().filter_map(declared_name).for_each(|name| drop(root.kept.remove(&name.text)));
        let (mut staying, mut has_content) = (Vec::new(), input.iter().any(is_content));
        root.settled = 0;
        for decl in std::mem::take(&mut root.decls) {
            if std::mem::replace(&mut self.decls[decl].is_retired, true) {
                continue;
            }
            let (stmt, target) = (self.syntax(decl), self.decls[decl].target);
            let key = redefinition_key(&stmt);
            has_content |= is_content(&stmt);
            if let (Some(key), Target::Kind(_) | Target::Option(_)) = (&key, target) {
                self.content.retired.insert(key.clone(), target);
            }
            let is_replaced = key.is_some_and(|key| replaced.contains(&key))
                || bound_names(&stmt).iter().any(|name| rebound.contains(name));
            if !is_replaced && !matches!(target, Target::Let(_) | Target::Test(_)) {
                staying.push((decl, stmt));
            }
        }
        for (decl, stmt) in staying {
            match self.decls[decl].target {
                Target::Scale(_) => self.redeclare_scale(decl, &stmt),
                _ => drop(self.declare(ROOT, stmt, false)),
            }
        }
        self.content.is_stale |= has_content;
        self.content.root_is_last = true;
    }

    /// A scale keeps its id too, as values hold its members.
    fn redeclare_scale(&mut self, decl: DeclId, stmt: &Stmt) {
        let (StmtKind::Scale { name, members }, Target::Scale(scale)) =
            (&stmt.kind, self.decls[decl].target)
        else {
            return;
        };
        self.decls[decl].is_retired = false;
        let root = self.module_mut(ROOT);
        root.decls.push(decl);
        root.names.insert(name.text.clone(), Binding::Decl(decl));
        for (index, member) in members.iter().enumerate() {
            root.names.insert(
                member.text.clone(),
                Binding::Member(Member::new(scale, index), decl, member.span),
            );
        }
    }
}

fn is_content(stmt: &Stmt) -> bool {
    use StmtKind::{Entry, Extend, Kind, World};
    matches!(stmt.kind, Kind { .. } | Extend { .. } | Entry { .. } | World { .. })
}

/// The name that a declaration binds.
pub(super) fn declared_name(stmt: &Stmt) -> Option<&Name> {
    use StmtKind::*;
    match &stmt.kind {
        Fn { name, .. } | Table { name, .. } | Scale { name, .. } => Some(name),
        Letter { name, .. } | Option { name, .. } | Kind { name, .. } => Some(name),
        _ => None,
    }
}

fn bound_names(stmt: &Stmt) -> Option<&str> {
    declared_name(stmt).map(|name| name.text.as_str())
}

/// Two declarations with one key are the same thing, typed twice.
pub(super) fn redefinition_key(stmt: &Stmt) -> Option<String> {
    let path =
        |path: &[Name]| path.iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(".");
    Some(match &stmt.kind {
        StmtKind::Kind { name, .. } => format!("kind {}", name.text),
        StmtKind::Option { name, .. } => format!("option {}", name.text),
        StmtKind::World { name, .. } => format!("world {}", lookup_key(&name.text)),
        StmtKind::Entry { kind, name, .. } => {
            format!("entry {} {}", path(kind), lookup_key(&name.text))
        }
        StmtKind::Extend { kind, body } => {
            let fields: Vec<_> = body.fields.iter().map(|field| field.name.clone()).collect();
            format!(
                "extend {} {}",
                path(kind),
                Some(path(&fields)).filter(|names| !names.is_empty())?
            )
        }
        _ => return None,
    })
}

/// False where an expression plainly gives something that cannot be called.
fn may_be_callable(value: &Expr) -> bool {
    use ExprKind::*;
    !matches!(
        value.kind,
        Bool(_) | Number { .. } | Text(_) | List(_) | Record(_) | Dice(_) | With(..)
    )
}
