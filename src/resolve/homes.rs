//! From the ids in values to names that outlast the program, and back.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::code::Resolver;
use super::module::{Binding, DeclId, Lets, Meaning, ModuleId, Target};
use super::{Loader, ROOT};
use crate::diagnostic::{Fallible, Fault, Source, Span, error};
use crate::host::Host;
use crate::program::{CodeId, GlobalId, KindId, PatchId, ScaleId, WorldId};
use crate::sorting::OrderBy;
use crate::syntax;
use crate::syntax::ast::{Expr, ExprKind, Stmt, StmtKind};

/// Where something is declared.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Home {
    /// It was typed, or is in a file that the prompt has loaded.
    Prompt,
    /// By its path inside `stdlib`.
    Library(String),
    File(PathBuf),
}

/// A declaration that a value can hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Declared {
    Function(CodeId),
    Kind(KindId),
    Scale(ScaleId),
    Letter(GlobalId),
}

impl Declared {
    fn of(target: Target) -> Option<Declared> {
        Some(match target {
            Target::Function(code) => Declared::Function(code?),
            Target::Kind(kind) => Declared::Kind(kind),
            Target::Scale(scale) => Declared::Scale(scale),
            Target::Letter(letter) => Declared::Letter(letter),
            _ => return None,
        })
    }
}

/// Tells where the things in values are declared.
pub(crate) struct Homes<'l> {
    loader: &'l Loader,
    decls: OnceCell<FxHashMap<Declared, DeclId>>,
}

impl Homes<'_> {
    fn decl(&self, declared: Declared) -> Option<DeclId> {
        let all = || {
            let decls = self.loader.decls.iter().enumerate();
            decls.filter_map(|(id, decl)| Some((Declared::of(decl.target)?, id))).collect()
        };
        self.decls.get_or_init(all).get(&declared).copied()
    }

    pub fn of(&self, declared: Declared) -> Home {
        self.loader.home(self.decl(declared).map_or(ROOT, |it| self.loader.decls[it].module))
    }

    /// The home whose names some code sees.
    pub fn of_code(&self, span: Span) -> Home {
        let loader = self.loader;
        let source = loader.program.sources.get(span.file);
        let is_its = |&id: &ModuleId| {
            let module = &loader.modules[id];
            module.name == source.name && module.is_library == source.is_library
        };
        let stored = loader.stored_code.get(&span.file).copied();
        loader.home(stored.or_else(|| (1..loader.modules.len()).find(is_its)).unwrap_or(ROOT))
    }

    /// Whether its name finds a function again: it is declared, and has not been typed anew since.
    pub fn has_name(&self, code: CodeId) -> bool {
        let (loader, sources) = (self.loader, &self.loader.program.sources);
        let Some(decl) = self.decl(Declared::Function(code)) else { return false };
        let decl = &loader.decls[decl];
        let is_table =
            decl.syntax.as_ref().is_some_and(|it| !matches!(it.kind, StmtKind::Fn { .. }));
        let is_current = match loader.modules[ROOT].names.get(&loader.program[code].name) {
            Some(&Binding::Decl(now)) => {
                sources.text(loader.decls[now].span) == sources.text(decl.span)
            }
            _ => false,
        };
        is_table || is_current || !loader.is_typed(decl.span)
    }

    /// The name of the world that has this patch.
    pub fn world_of(&self, patch: PatchId) -> Option<&str> {
        let program = &self.loader.program;
        let world = |decl: &super::module::Decl| -> Option<WorldId> {
            let Target::World(world) = decl.target else { return None };
            decl.span.contains(program[patch].span).then_some(world)
        };
        let mut names = self.loader.decls.iter().filter_map(world).map(|it| &*program[it].name);
        names.find(|name| !name.is_empty())
    }
}

impl Loader {
    pub fn homes(&self) -> Homes<'_> {
        Homes { loader: self, decls: OnceCell::new() }
    }

    fn home(&self, module: ModuleId) -> Home {
        match &self.modules[module] {
            _ if module == ROOT => Home::Prompt,
            module if module.is_library => Home::Library(module.name.clone()),
            module => Home::File(module.name.as_str().into()),
        }
    }

    /// The module of a home, and then those to which its declarations may have moved.
    fn modules_at(&self, host: &dyn Host, home: &Home) -> Vec<ModuleId> {
        match home {
            Home::Prompt => vec![ROOT],
            Home::File(path) => self
                .by_identity
                .get(&host.identify(path))
                .copied()
                .into_iter()
                .chain([ROOT])
                .collect(),
            Home::Library(path) => {
                let library = |path: &str| Path::new(path).iter().next().map(ToOwned::to_owned);
                let is_kin = |&id: &ModuleId| {
                    self.modules[id].is_library && library(&self.modules[id].name) == library(path)
                };
                let mut modules: Vec<_> = (0..self.modules.len()).filter(is_kin).collect();
                modules.order_by_key(|&id| self.modules[id].name != *path);
                modules
            }
        }
    }

    /// Finds and resolves a declaration. `what` is `function`, `kind` or `scale`.
    pub fn find_declared(
        &mut self,
        host: &dyn Host,
        home: &Home,
        what: &str,
        name: &str,
    ) -> Fallible<Declared> {
        let fits = |meaning| match (meaning, what) {
            (Meaning::Bound(Binding::Decl(decl)), _) => match (self.decls[decl].target, what) {
                (Target::Function(_), "function")
                | (Target::Kind(_), "kind")
                | (Target::Scale(_), "scale") => Some(decl),
                _ => None,
            },
            _ => None,
        };
        let mut modules = self.modules_at(host, home).into_iter();
        let decl =
            modules.find_map(|module| self.meanings(module, name, Lets::None).find_map(fits));
        if let Some(decl) = decl {
            self.want(decl);
            self.link();
        }
        decl.and_then(|decl| Declared::of(self.decls[decl].target))
            .ok_or_else(|| error("unknown-name", format!("There is no {what} called `{name}`.")))
    }

    pub fn find_world(&mut self, name: &str) -> Fallible<WorldId> {
        self.want_worlds();
        self.link();
        self.program.find_world(name).ok_or_else(|| self.program.no_world(name))
    }

    /// Resolves the text of a function, a Roll or a formula as code that captures `names`, in that
    /// order. With a `kind`, the first of them is an entry of it, whose fields are bare names.
    pub fn resolve_stored(
        &mut self,
        host: &dyn Host,
        home: &Home,
        text: &str,
        names: &[(&str, bool)],
        kind: Option<KindId>,
    ) -> Fallible<CodeId> {
        let module = self.modules_at(host, home).first().copied().unwrap_or(ROOT);
        let known = self.found.faults.len();
        let statement = self.parse_stored(module, text)?;
        let code = Resolver::new(self, module, Lets::All).stored(&statement, names, kind);
        self.link();
        // A record that is stored beside the code may be all that has the field.
        self.unsure_methods.clear();
        let fault = self.found.faults.split_off(known).into_iter().find(Fault::is_error);
        fault.map_or(Ok(code), |fault| Err(Box::new(fault)))
    }

    /// An expression, a function with a name, or the `damage += d4` that made a Roll.
    fn parse_stored(&mut self, module: ModuleId, text: &str) -> Fallible<Stmt> {
        // Lines that stood between brackets may need them still.
        let bracketed = format!("({text}\n)");
        let mut fault = error("syntax", "This is not code.");
        for text in [text, &bracketed] {
            let file = self.program.sources.add(Source::new("<campaign>", text.to_string(), false));
            self.stored_code.insert(file, module);
            match syntax::parse_expression(file, text) {
                Ok(expr) => {
                    let span = expr.span;
                    return Ok(Stmt { kind: StmtKind::Expr(expr), span, doc: String::new() });
                }
                Err(found) => fault = found,
            }
            let [stmt] = &syntax::parse(file, text).statements[..] else { continue };
            match stmt.kind.clone() {
                StmtKind::Fn { .. } => return Ok(stmt.clone()),
                StmtKind::Assign { target, op: Some(op), value } => {
                    let kind = ExprKind::Binary(op, target.into(), value.into());
                    let kind = StmtKind::Expr(Expr { kind, span: stmt.span });
                    return Ok(Stmt { kind, ..stmt.clone() });
                }
                _ => {}
            }
        }
        Err(fault)
    }
}
