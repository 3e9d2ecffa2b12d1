//! The names in scope, for `toad doc`, completion and the editor.

use rustc_hash::FxHashSet;

use super::declare::declared_name;
use super::module::{Binding, DeclId, Lets, Meaning, ModuleId, Target};
use super::{Loader, ROOT};
use crate::diagnostic::Span;
use crate::program::{GlobalId, KindId, OptionId};
use crate::syntax::ast::{Stmt, StmtKind, TableMode};

/// Aliases inside aliases are followed this far.
const ALIAS_DEPTH: usize = 3;

#[derive(Clone, Debug, Default)]
pub(crate) struct Named {
    /// With its alias, as in `t.check`.
    pub name: String,
    /// "function", "table", "let", "option", "scale", "member", "letter" or "kind".
    pub what: &'static str,
    pub doc: String,
    /// Its name in its declaration.
    pub span: Span,
    pub declaration: Span,
    /// Such as `check(score, defense = 0)`, or the head of the declaration.
    pub signature: String,
    pub kind: Option<KindId>,
    pub option: Option<OptionId>,
    pub global: Option<GlobalId>,
}

impl Loader {
    /// Every name that the root module sees, without the built-ins. Library declarations that
    /// nothing wanted are left out.
    pub fn names(&self) -> Vec<Named> {
        let mut names = Vec::new();
        self.gather_names(ROOT, "", &mut names);
        names
    }

    fn gather_names(&self, module: ModuleId, prefix: &str, names: &mut Vec<Named>) {
        let mut seen = FxHashSet::default();
        let is_hidden = |name: &str| !prefix.is_empty() && name.starts_with('_');
        for name in self
            .visible_names(module)
            .into_iter()
            .filter(|name| seen.insert(*name) && !is_hidden(name))
        {
            let named = match self.meanings(module, name, Lets::All).next() {
                Some(Meaning::Bound(Binding::Alias(used, _)))
                    if prefix.matches('.').count() < ALIAS_DEPTH =>
                {
                    self.gather_names(used, &format!("{prefix}{name}."), names);
                    None
                }
                Some(Meaning::Bound(Binding::Decl(decl))) => self.describe(decl),
                Some(Meaning::Bound(Binding::Member(_, decl, span))) => {
                    self.describe(decl).map(|scale| Named { what: "member", span, ..scale })
                }
                Some(Meaning::Let(top)) => {
                    let kept = Named {
                        what: "let",
                        span: top.span,
                        declaration: top.span,
                        signature: format!("let {name}"),
                        ..Named::default()
                    };
                    let named = top.decl.map_or(Some(kept), |decl| self.describe(decl));
                    named.map(|named| Named {
                        global: top.assigned.is_none().then_some(top.global),
                        ..named
                    })
                }
                _ => None,
            };
            names.extend(named.map(|named| Named { name: format!("{prefix}{name}"), ..named }));
        }
    }

    fn describe(&self, decl: DeclId) -> Option<Named> {
        let stmt = self.decls[decl].syntax.as_ref()?;
        let span = match &stmt.kind {
            StmtKind::Let { pattern, .. } => pattern.names().first()?.span,
            _ => declared_name(stmt)?.span,
        };
        let named = Named {
            doc: stmt.doc.clone(),
            span,
            declaration: stmt.span,
            signature: self.head(stmt),
            ..Named::default()
        };
        Some(match self.decls[decl].target {
            Target::Function(_) if matches!(stmt.kind, StmtKind::Table { .. }) => {
                Named { what: "table", ..named }
            }
            Target::Function(_) => Named { what: "function", ..named },
            Target::Let(_) => Named { what: "let", ..named },
            Target::Letter(global) => Named { what: "letter", global: Some(global), ..named },
            Target::Option(option) => Named { what: "option", option: Some(option), ..named },
            Target::Scale(_) => Named { what: "scale", ..named },
            Target::Kind(kind) => Named { what: "kind", kind: Some(kind), ..named },
            _ => return None,
        })
    }

    fn head(&self, stmt: &Stmt) -> String {
        let text =
            |span| self.program.sources.text(span).split_whitespace().collect::<Vec<_>>().join(" ");
        match &stmt.kind {
            StmtKind::Fn { name, function } => {
                let param = |param: &crate::syntax::ast::Param| {
                    let end = param
                        .default
                        .as_ref()
                        .map(|default| default.span)
                        .or(param.ty.as_ref().map(|ty| ty.span));
                    text(param.name.span.to(end.unwrap_or(param.name.span)))
                };
                format!(
                    "{}({})",
                    name.text,
                    function.params.iter().map(param).collect::<Vec<_>>().join(", ")
                )
            }
            StmtKind::Table { name, mode: TableMode::Roll(roll), .. } => {
                format!("table {} roll {}", name.text, text(roll.span))
            }
            StmtKind::Table { name, mode: TableMode::Weighted, .. } => {
                format!("table {} weighted", name.text)
            }
            StmtKind::Table { name, .. } => format!("table {}", name.text),
            StmtKind::Kind { name, like, .. } => {
                text(stmt.span.to(like.iter().flatten().last().unwrap_or(name).span))
            }
            StmtKind::Scale { name, members } => {
                let members: Vec<_> = members.iter().map(|member| member.text.as_str()).collect();
                format!("scale {} {{ {} }}", name.text, members.join(", "))
            }
            _ => {
                let mut lines = self.program.sources.text(stmt.span).lines();
                let first = lines.next().unwrap_or_default().trim_end();
                if lines.next().is_some() { format!("{first} …") } else { first.into() }
            }
        }
    }
}
