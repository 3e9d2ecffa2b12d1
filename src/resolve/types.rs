//! Types, parameters, and names that stand behind aliases.

use super::Loader;
use super::module::{Binding, Lets, Meaning, ModuleId, Target};
use crate::diagnostic::error;
use crate::program::{KindId, Param, Type};
use crate::syntax::ast::{self, Name, TypeKind};

const TYPES: [&str; 9] =
    ["Number", "Text", "Bool", "List", "Record", "Fn", "Formula", "Roll", "Any"];

impl Loader {
    pub(super) fn params(&mut self, module: ModuleId, params: &[ast::Param]) -> Vec<Param> {
        let mut seen = rustc_hash::FxHashSet::default();
        let resolve = |param: &ast::Param| {
            let name = self.program.symbols.intern(&param.name.text);
            if !seen.insert(name) {
                let message = format!("This function takes `{}` twice.", param.name.text);
                self.report(
                    error("declared-twice", message)
                        .at(param.name.span)
                        .help("Rename one of them."),
                );
            }
            Param {
                name,
                ty: self.optional_type(module, param.ty.as_ref()),
                has_default: param.default.is_some(),
            }
        };
        params.iter().map(resolve).collect()
    }

    pub(super) fn optional_type(&mut self, module: ModuleId, ty: Option<&ast::Type>) -> Type {
        ty.map_or(Type::Any, |ty| self.resolve_type(module, ty))
    }

    /// A type that has a fault becomes `Any`.
    fn resolve_type(&mut self, module: ModuleId, ty: &ast::Type) -> Type {
        match &ty.kind {
            TypeKind::Named(path) => self.named_type(module, path),
            TypeKind::List(item) => Type::List(self.inner_type(module, item)),
            TypeKind::Record(key, item) => {
                let keys = self.inner_type(module, key);
                if !matches!(*keys, Type::Text | Type::Kind(_) | Type::Any) {
                    let fault = error(
                        "bad-type",
                        "A record's keys are texts, or the names of a kind's entries.",
                    );
                    self.report(
                        fault.at(key.span).help("Write `{Text: Number}` or `{skill: Number}`."),
                    );
                }
                Type::Record(keys, self.inner_type(module, item))
            }
            TypeKind::Optional(inner) => match self.resolve_type(module, inner) {
                inner @ (Type::Roll | Type::Any | Type::Optional(_)) => inner,
                inner => Type::Optional(Box::new(inner)),
            },
        }
    }

    fn inner_type(&mut self, module: ModuleId, ty: &ast::Type) -> Box<Type> {
        let inner = self.resolve_type(module, ty);
        if inner == Type::Roll {
            let fault = error("bad-type", "A list or a record cannot hold Rolls.");
            self.report(fault.at(ty.span).help("Hold functions instead, such as `fn() => 2d6`."));
        }
        Box::new(inner)
    }

    fn named_type(&mut self, module: ModuleId, path: &[Name]) -> Type {
        let is_type = |target: Target| matches!(target, Target::Kind(_) | Target::Scale(_));
        let own = self.declaration(module, path, is_type);
        match (own, path) {
            (Some(Target::Kind(kind)), _) => return Type::Kind(kind),
            (Some(Target::Scale(scale)), _) => return Type::Scale(scale),
            (_, [name]) => match name.text.as_str() {
                "Any" => return Type::Any,
                "Number" => return Type::Number,
                "Bool" => return Type::Bool,
                "Text" => return Type::Text,
                "Fn" => return Type::Fn,
                "Formula" => return Type::Formula,
                "Roll" => return Type::Roll,
                "List" => return Type::List(Box::default()),
                "Record" => return Type::Record(Box::new(Type::Text), Box::default()),
                _ => {}
            },
            _ => {}
        }
        let meant = match path.last().map(|name| name.text.to_lowercase()).as_deref() {
            Some("int" | "integer" | "float" | "num" | "real" | "n") => "`Number`",
            Some("str" | "string") => "`Text`",
            Some("boolean") => "`Bool`",
            Some("dice" | "die") => "`Roll`",
            Some("function" | "table") => "`Fn`",
            Some("array") => "`[Number]`",
            _ => "`Number`, `Text`, `Bool`, `Roll`, a scale or a kind",
        };
        self.unknown_declaration(module, path, "type", is_type, &TYPES, &format!("Write {meant}."));
        Type::Any
    }

    /// The kind that a path names. If there is none, that has been reported.
    pub(super) fn kind_at(&mut self, module: ModuleId, path: &[Name]) -> Option<KindId> {
        let is_kind = |target: Target| matches!(target, Target::Kind(_));
        if let Some(Target::Kind(kind)) = self.declaration(module, path, is_kind) {
            return Some(kind);
        }
        let name = path.last().map_or("", |name| &name.text);
        self.unknown_declaration(
            module,
            path,
            "kind",
            is_kind,
            &[],
            &format!("Declare it first, as `kind {name} {{ … }}`."),
        );
        None
    }

    /// The module in which the last name of a path is to be found, and that name.
    pub(super) fn behind_aliases<'a>(
        &self,
        module: ModuleId,
        path: &'a [Name],
    ) -> Option<(ModuleId, &'a Name)> {
        let (last, aliases) = path.split_last()?;
        let step = |inside: ModuleId, alias: &Name| match self.binding(inside, &alias.text)? {
            Binding::Alias(used, _) => Some(used),
            _ => None,
        };
        let is_private = path[1..].iter().any(|name| name.text.starts_with('_'));
        aliases.iter().try_fold(module, step).filter(|_| !is_private).map(|inside| (inside, last))
    }

    /// Wants the best declaration of the right sort that a path names, looking past any others.
    pub(super) fn declaration(
        &mut self,
        module: ModuleId,
        path: &[Name],
        fits: impl Fn(Target) -> bool,
    ) -> Option<Target> {
        let (inside, name) = self.behind_aliases(module, path)?;
        let decl =
            self.meanings(inside, &name.text, Lets::None).find_map(|meaning| match meaning {
                Meaning::Bound(Binding::Decl(decl)) if fits(self.decls[decl].target) => Some(decl),
                _ => None,
            })?;
        self.want(decl);
        self.link_binding(name.span, Binding::Decl(decl));
        Some(self.decls[decl].target)
    }

    pub(super) fn link_binding(&mut self, used: crate::diagnostic::Span, binding: Binding) {
        if self.keeps_links
            && let Some(defined) = self.defined_at(binding)
        {
            self.note_link(used, defined);
        }
    }
}
