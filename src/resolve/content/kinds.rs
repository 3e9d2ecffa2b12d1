//! Kinds: their own fields, those of the kinds that they are like, and their extensions.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{error, warning};
use crate::limits::CHAIN_DEPTH;
use crate::program::{Code, Field, Kind, KindId, Rule, Symbol, Type};
use crate::resolve::Loader;
use crate::resolve::module::{DeclId, ModuleId, Target};
use crate::sorting::OrderBy;
use crate::syntax::ast::{FieldDecl, KindBody, Stmt, StmtKind, TypeKind};

/// What one `kind` or `extend` says.
pub(super) struct Body {
    kind: KindId,
    parent: Option<KindId>,
    module: ModuleId,
    is_extension: bool,
    stmt: Arc<Stmt>,
    fields: Vec<Field>,
    rules: Vec<Rule>,
}

fn written(stmt: &Stmt) -> Option<&KindBody> {
    match &stmt.kind {
        StmtKind::Kind { body, .. } | StmtKind::Extend { body, .. } => Some(body),
        _ => None,
    }
}

impl Loader {
    /// A field that is a bare name in this module.
    pub(in crate::resolve) fn visible_field(
        &self,
        kind: KindId,
        name: &str,
        module: ModuleId,
    ) -> Option<&Field> {
        let extended = self.modules[module].extended.get(name).copied();
        let field = self.program[kind].field(extended.or(self.program.symbols.find(name))?)?;
        let home = self.content.field_homes.get(&(kind, field.name));
        home.is_none_or(|&home| self.reaches(module, home)).then_some(field)
    }

    /// Lays every kind out first, since the code of a field may name any other field.
    pub(super) fn link_kinds(&mut self, decls: &[DeclId]) {
        let mut fresh = Vec::new();
        let mut by_kind: FxHashMap<KindId, Vec<Arc<Body>>> = FxHashMap::default();
        for &decl in decls {
            if !matches!(self.decls[decl].target, Target::Kind(_) | Target::Extend) {
                continue;
            }
            let body = self.content.bodies.get(&decl).cloned().unwrap_or_else(|| {
                let body = self.body(decl).map(Arc::new);
                self.content.bodies.insert(decl, body.clone());
                fresh.extend(body.clone());
                body
            });
            body.into_iter().for_each(|body| by_kind.entry(body.kind).or_default().push(body));
        }
        by_kind.values_mut().for_each(|bodies| bodies.order_by_key(|body| body.is_extension));
        self.content.field_homes.clear();
        let mut kinds: Vec<_> = by_kind.keys().copied().collect();
        kinds.sort_unstable();
        kinds.into_iter().for_each(|kind| self.lay_out(kind, &by_kind));
        fresh.iter().for_each(|body| self.resolve_body(body));
    }

    /// Its code gets its ids here, and is resolved by [`Self::resolve_body`].
    fn body(&mut self, decl: DeclId) -> Option<Body> {
        let (stmt, module) = (self.syntax(decl), self.decls[decl].module);
        let (kind, parent, is_extension) = match (&stmt.kind, self.decls[decl].target) {
            (StmtKind::Kind { like, .. }, Target::Kind(kind)) => {
                (kind, like.as_ref().and_then(|path| self.parent_kind(module, kind, path)), false)
            }
            (StmtKind::Extend { kind, .. }, _) => (self.kind_at(module, kind)?, None, true),
            _ => return None,
        };
        let body = written(&stmt)?;
        let fields = body.fields.iter().map(|field| self.field(module, field)).collect();
        let rule = |rule: &crate::syntax::ast::Rule| Rule {
            required: rule.required,
            condition: self.program.add(Code::default()),
            message: rule.message.as_ref().map(|_| self.program.add(Code::default())),
        };
        let rules = body.rules.iter().map(rule).collect();
        Some(Body { kind, parent, module, is_extension, stmt, fields, rules })
    }

    /// `like` its own name means the kind of that name in a used file, if there is one.
    fn parent_kind(
        &mut self,
        module: ModuleId,
        own: KindId,
        path: &[crate::syntax::ast::Name],
    ) -> Option<KindId> {
        match self.declaration(
            module,
            path,
            |target| matches!(target, Target::Kind(kind) if kind != own),
        ) {
            Some(Target::Kind(parent)) => Some(parent),
            _ => self.kind_at(module, path),
        }
    }

    fn field(&mut self, module: ModuleId, written: &FieldDecl) -> Field {
        let name = self.field_symbol(module, &written.name.text);
        if ["name", "doc"].contains(&written.name.text.as_str()) {
            let fault = error(
                "declared-twice",
                format!("Every entry has a `{}` already.", written.name.text),
            );
            self.report(
                fault.at(written.name.span).help("Remove this field, or give it another name."),
            );
        }
        let is_optional =
            written.ty.as_ref().is_some_and(|ty| matches!(ty.kind, TypeKind::Optional(_)));
        Field {
            name,
            doc: written.doc.clone(),
            span: written.name.span,
            ty: self.optional_type(module, written.ty.as_ref()),
            default: written.value.as_ref().map(|_| self.program.add(Code::default())),
            required: written.value.is_none() && !is_optional,
            derived: written.ty.is_none(),
            ..Field::default()
        }
    }

    fn resolve_body(&mut self, body: &Body) {
        let Some(written) = written(&body.stmt) else { return };
        let (module, kind) = (body.module, body.kind);
        for (field, written) in body.fields.iter().zip(&written.fields) {
            if let Some(value) = &written.value {
                self.entry_code(module, kind, Some(field.name), value, field.default);
            }
        }
        for (rule, written) in body.rules.iter().zip(&written.rules) {
            self.entry_code(module, kind, None, &written.condition, Some(rule.condition));
            if let Some(message) = &written.message {
                self.entry_code(module, kind, None, message, rule.message);
            }
        }
    }

    fn lay_out(&mut self, id: KindId, by_kind: &FxHashMap<KindId, Vec<Arc<Body>>>) {
        let own = |kind: KindId| {
            by_kind.get(&kind).and_then(|bodies| bodies.first()).filter(|body| !body.is_extension)
        };
        let Some(body) = own(id) else { return };
        let StmtKind::Kind { name, .. } = &body.stmt.kind else { return };
        let mut lineage: Vec<_> = std::iter::successors(Some(id), |&kind| own(kind)?.parent)
            .take(CHAIN_DEPTH + 2)
            .collect();
        if lineage.len() > CHAIN_DEPTH + 1 {
            self.report(
                super::like_chain(&format!("`{}`", name.text), lineage[1..].contains(&id))
                    .at(name.span),
            );
            lineage.truncate(1);
        }
        let mut kind = Kind {
            name: name.text.clone(),
            doc: body.stmt.doc.clone(),
            is_library: self.program[id].is_library,
            lineage,
            ..Kind::default()
        };
        for built_in in [Symbol::NAME, Symbol::DOC] {
            kind.field_index.insert(built_in, kind.fields.len());
            kind.fields.push(Field {
                name: built_in,
                span: name.span,
                ty: Type::Text,
                ..Field::default()
            });
        }
        for ancestor in kind.lineage.clone().into_iter().rev() {
            let mut declared = FxHashMap::default();
            for body in by_kind.get(&ancestor).into_iter().flatten() {
                for field in &body.fields {
                    if let Some(first) = declared.insert((body.module, field.name), field.span) {
                        let message =
                            format!("The field `{}` is declared twice.", &self.program[field.name]);
                        self.report(
                            error("declared-twice", message)
                                .at(field.span)
                                .related(first, "first declared here")
                                .help("Remove one of them."),
                        );
                    }
                    self.add_field(id, &mut kind, field, body);
                }
                kind.rules.extend(body.rules.iter().cloned());
            }
        }
        for (index, field) in kind.fields.iter_mut().enumerate() {
            if let Some(twin) = self.program.symbols.twin(field.name) {
                let stands_apart = *kind.field_index.entry(twin).or_insert(index) != index;
                field.is_displaced = field.is_later && stands_apart;
            }
        }
        self.program[id] = kind;
    }

    /// Whether one of two fields of one name is a library's, and the other is a user's that does not
    /// state it again. Each side then keeps its own, so a field that a library gains breaks no script.
    fn stand_apart(&mut self, kind: KindId, earlier: &Field, field: &Field, body: &Body) -> bool {
        let is_library = |field: &Field| self.program.sources.is_library(field.span);
        let (own, theirs) = match (is_library(earlier), is_library(field)) {
            (true, false) if body.is_extension || earlier.is_later => (field, earlier),
            (false, true) => (earlier, field),
            _ => return false,
        };
        let (name, kind) = (&self.program[own.name], &self.program[kind].name);
        if name.starts_with('_') {
            return true;
        }
        let doubt =
            |message, help| warning("field-beside-library", message).at(own.span).help(help);
        if theirs.is_later {
            self.found.advice.push(*doubt(
                format!("The library now has a field `{name}` too. Yours keeps its meaning, and the library's rules see only the default of theirs."),
                format!("To use the library's `{name}`, remove this field or give it another name."),
            ));
        } else {
            self.report(doubt(
                format!(
                    "The library has a field `{name}` here too. Its rules go on reading that one."
                ),
                format!(
                    "Rename yours, or change theirs in a world: `patch {kind} {{ {name}: … }}`."
                ),
            ));
        }
        true
    }

    /// A field that is stated again keeps its place, and its doc unless it has a new one.
    fn add_field(&mut self, id: KindId, kind: &mut Kind, field: &Field, body: &Body) {
        let is_later =
            self.program.is_later_field(&kind.lineage, &self.program[field.name], field.span);
        let field = Field { is_later, ..field.clone() };
        let namesake =
            self.program.symbols.twin(field.name).and_then(|twin| kind.field_index.get(&twin));
        let shared =
            namesake.copied().filter(|&at| !self.stand_apart(id, &kind.fields[at], &field, body));
        let index =
            *kind.field_index.entry(field.name).or_insert(shared.unwrap_or(kind.fields.len()));
        match kind.fields.get_mut(index) {
            Some(earlier) => {
                let doc =
                    if field.doc.is_empty() { earlier.doc.clone() } else { field.doc.clone() };
                let ty = if field.derived { earlier.ty.clone() } else { field.ty.clone() };
                *earlier = Field { name: earlier.name, doc, ty, ..field };
                if !body.is_extension {
                    self.content.field_homes.remove(&(id, earlier.name));
                }
            }
            None => {
                self.content
                    .field_homes
                    .extend(body.is_extension.then_some(((id, field.name), body.module)));
                kind.fields.push(field);
            }
        }
    }
}
