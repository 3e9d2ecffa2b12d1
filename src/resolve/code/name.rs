//! What a name means: a local, a field, a declaration, a built-in or a formula.

use super::scope::{Storage, Var};
use super::{ENTRY, Resolver, node};
use crate::diagnostic::{Fault, Span, error, warning};
use crate::number::Number;
use crate::program::{Builtin, Constant, Expr, ExprKind, Field, FormulaWord, GlobalId, Type};
use crate::resolve::Loader;
use crate::resolve::module::{Binding, DeclId, Lets, Meaning, ModuleId, Target, TopLet};
use crate::syntax::ast::{self, Name, StmtKind};

/// A call looks past this many locals of its name at most.
const HIDDEN_LOCALS: usize = 8;

impl Resolver<'_> {
    pub(super) fn name(&mut self, name: &Name) -> Expr {
        let innermost = self.vars(&name.text).next().map(|(level, var)| (level, var.clone()));
        if let Some((level, var)) = innermost {
            self.loader.note_link(name.span, var.span);
            return rerolled(self.held_var(level, &var, name.span), &var.ty);
        }
        if let Some(field) = self.bare_field(&name.text) {
            self.loader.note_link(name.span, field.span);
            return node(ExprKind::Field(Box::new(self.entry(name.span)), field.name), name.span);
        }
        self.advise_of_hidden_field(name);
        if name.text == "self" && self.fields.is_some() {
            return self.entry(name.span);
        }
        self.top_name(self.module, name)
    }

    /// A local or a global as it is held: a Roll is not rolled.
    pub(super) fn held_var(&mut self, level: usize, var: &Var, span: Span) -> Expr {
        match var.storage {
            Storage::Local(slot) => node(ExprKind::Local(self.read(level, slot)), span),
            Storage::Global(global) => node(ExprKind::Global(global), span),
        }
    }

    fn entry(&mut self, span: Span) -> Expr {
        let level = self.vars(ENTRY).next().map_or(0, |(level, _)| level);
        node(ExprKind::Local(self.read(level, 0)), span)
    }

    /// A field hides the names outside its entry, unless a library gained it after its release.
    pub(super) fn bare_field(&self, name: &str) -> Option<Field> {
        let field = self.loader.visible_field(self.fields?.0, name, self.module)?;
        let gives_way = field.is_later && self.loader.has_prior_meaning(self.module, name);
        (!gives_way).then(|| field.clone())
    }

    /// For a name that is no bare field here, although the kind has a field of that name.
    fn advise_of_hidden_field(&mut self, name: &Name) {
        let (Some((kind, _)), word) = (self.fields, &name.text) else { return };
        if self.loader.visible_field(kind, word, self.module).is_some() && !word.starts_with('_') {
            let message = format!(
                "The library now has a field `{word}` too. Here the name keeps the meaning that it has outside this entry."
            );
            let help =
                format!("Write `self.{word}` for the field, or else give yours another name.");
            self.loader
                .found
                .advice
                .push(*warning("name-beside-field", message).at(name.span).help(help));
        }
    }

    fn lets_in(&self, module: ModuleId) -> Lets {
        if module == self.module { self.lets } else { Lets::All }
    }

    /// A name at the top level of this module, or of one behind an alias.
    pub(super) fn top_name(&mut self, module: ModuleId, name: &Name) -> Expr {
        let meaning = self.meanings(module, name).into_iter().next();
        let builtin = Builtin::named(&name.text).filter(|_| module == self.module);
        match (meaning, builtin) {
            (Some(Meaning::Let(top)), _) => self.top_let(name, &top),
            (Some(Meaning::Bound(binding)), _) => self.bound(name, binding),
            (None, Some(builtin)) => {
                node(ExprKind::Constant(Constant::Builtin(builtin)), name.span)
            }
            (None, None) => {
                self.formula(module, name).unwrap_or_else(|| self.unknown(module, name))
            }
        }
    }

    fn meanings(&self, module: ModuleId, name: &Name) -> Vec<Meaning> {
        let is_private = module != self.module && name.text.starts_with('_');
        self.loader
            .meanings(module, &name.text, self.lets_in(module))
            .filter(|_| !is_private)
            .collect()
    }

    fn unknown(&mut self, module: ModuleId, name: &Name) -> Expr {
        if self.loader.modules[self.module].is_incomplete {
            return node(ExprKind::None, name.span);
        }
        let mut near = if module == self.module && !self.loader.has_many_errors() {
            self.local_names()
        } else {
            Vec::new()
        };
        near.extend(
            self.fields.iter().flat_map(|(kind, _)| self.loader.program.public_fields(*kind)),
        );
        let fault = self.loader.unknown_name(module, name, &near);
        self.fail(fault)
    }

    fn top_let(&mut self, name: &Name, top: &TopLet) -> Expr {
        self.loader.note_link(name.span, top.span);
        if let Some(assigned) = top.assigned {
            return self.fail(changing_name(name, assigned));
        }
        let is_roll =
            top.ty == Type::Roll || top.decl.is_some_and(|decl| self.loader.declares_roll(decl));
        top.decl.into_iter().for_each(|decl| self.loader.want(decl));
        rerolled(
            node(ExprKind::Global(top.global), name.span),
            if is_roll { &Type::Roll } else { &Type::Any },
        )
    }

    fn bound(&mut self, name: &Name, binding: Binding) -> Expr {
        self.loader.link_binding(name.span, binding);
        let constant = match binding {
            Binding::Member(member, ..) => Constant::Member(member),
            Binding::Broken => return node(ExprKind::None, name.span),
            Binding::Alias(..) => {
                let fault = error(
                    "bare-alias",
                    format!("`{}` stands for a whole file, not for a value.", name.text),
                );
                return self.fail(
                    fault
                        .at(name.span)
                        .help(format!("Write `{}.name` for something in it.", name.text)),
                );
            }
            Binding::Decl(decl) => {
                self.loader.want(decl);
                match self.loader.decls[decl].target {
                    Target::Option(option) => return node(ExprKind::Option(option), name.span),
                    Target::Letter(letter) => return self.formula_word(name, vec![letter], None),
                    Target::Scale(scale) => Constant::Scale(scale),
                    Target::Kind(kind) => Constant::Kind(kind),
                    _ => Constant::Function(self.loader.want_function(decl)),
                }
            }
        };
        node(ExprKind::Constant(constant), name.span)
    }

    /// Two or more capitals and a number, if that is what the name is.
    fn formula(&mut self, module: ModuleId, name: &Name) -> Option<Expr> {
        let capitals = name.text.trim_end_matches(|c: char| c.is_ascii_digit());
        let digits = &name.text[capitals.len()..];
        if digits.is_empty()
            || capitals.chars().count() < 2
            || !capitals.chars().all(char::is_uppercase)
        {
            return None;
        }
        let mut letters = Vec::new();
        for capital in capitals.chars() {
            let Some((decl, letter)) = self.loader.letter(module, capital) else {
                let is_explained = self.loader.modules[module].is_incomplete
                    || self.loader.broken.contains(&capital.to_lowercase().to_string());
                let fault = self.loader.unknown_letter(module, name, capital);
                return Some(if is_explained {
                    node(ExprKind::None, name.span)
                } else {
                    self.fail(fault)
                });
            };
            self.loader.want(decl);
            letters.push(letter);
        }
        Some(match digits.parse() {
            Ok(divisor @ 1..) => self.formula_word(name, letters, Some(Number::Int(divisor))),
            parsed => {
                let by = if parsed.is_ok() { "zero" } else { "too large a number" };
                let fault =
                    error("bad-formula", format!("The formula `{}` divides by {by}.", name.text));
                self.fail(
                    fault
                        .at(name.span)
                        .help("The number at its end is what the letters' sum is divided by."),
                )
            }
        })
    }

    fn formula_word(
        &mut self,
        name: &Name,
        letters: Vec<GlobalId>,
        divisor: Option<Number>,
    ) -> Expr {
        let word =
            self.loader.program.add(FormulaWord { text: name.text.clone(), letters, divisor });
        node(ExprKind::Constant(Constant::Formula(word)), name.span)
    }

    /// The module that an expression stands for, if it is an alias.
    pub(super) fn alias(&mut self, expr: &ast::Expr) -> Option<ModuleId> {
        let (module, name) = match &expr.kind {
            ast::ExprKind::Name(name)
                if self.vars(name).next().is_none() && self.bare_field(name).is_none() =>
            {
                (self.module, name)
            }
            ast::ExprKind::Field(object, name) if !name.text.starts_with('_') => {
                (self.alias(object)?, &name.text)
            }
            _ => return None,
        };
        match self.loader.meanings(module, name, self.lets_in(module)).next()? {
            Meaning::Bound(Binding::Alias(used, _)) => Some(used),
            _ => None,
        }
    }

    /// What a name in the place of a callee may mean, innermost first, up to the first meaning
    /// that is sure to be callable. Those that plainly are not callable are left out.
    pub(super) fn candidates(&mut self, module: ModuleId, name: &Name) -> Vec<Expr> {
        let mut candidates =
            if module == self.module { self.local_candidates(name) } else { Vec::new() };
        let meanings = self.meanings(module, name);
        let is_function = |meaning: &Meaning| matches!(meaning, Meaning::Bound(binding) if matches!(self.loader.target(*binding), Some(Target::Function(_))));
        // Reading a `let` computes it, so one that shares its name with its own file's function yields.
        let yields = matches!(&meanings[..], [Meaning::Let(top), next, ..] if is_function(next) && self.shares_file(top, next));
        for meaning in meanings.into_iter().skip(usize::from(yields)) {
            match meaning {
                Meaning::Let(top)
                    if top.may_be_callable
                        && top.assigned.is_none()
                        && top.ty.may_be_callable() =>
                {
                    self.top_let(name, &top);
                    candidates.push(node(ExprKind::GlobalIfReady(top.global), name.span));
                }
                Meaning::Bound(binding @ (Binding::Decl(_) | Binding::Broken)) => {
                    let target = self.loader.target(binding);
                    if !matches!(target, Some(Target::Scale(_))) {
                        candidates.push(self.bound(name, binding));
                    }
                    if !matches!(target, Some(Target::Scale(_) | Target::Option(_))) {
                        return candidates;
                    }
                }
                _ => {}
            }
        }
        match Builtin::named(&name.text).filter(|_| module == self.module) {
            Some(builtin) => {
                candidates.push(node(ExprKind::Constant(Constant::Builtin(builtin)), name.span))
            }
            None if candidates.is_empty() => candidates.extend(self.formula(module, name)),
            None => {}
        }
        candidates
    }

    fn shares_file(&self, top: &TopLet, other: &Meaning) -> bool {
        let decls = &self.loader.decls;
        matches!((top.decl, other), (Some(a), Meaning::Bound(Binding::Decl(b))) if decls[a].module == decls[*b].module)
    }

    fn local_candidates(&mut self, name: &Name) -> Vec<Expr> {
        let vars = self.vars(&name.text).take(HIDDEN_LOCALS).filter(|(_, var)| var.may_be_callable);
        let vars: Vec<_> = vars.map(|(level, var)| (level, var.clone())).collect();
        let mut candidates: Vec<_> =
            vars.iter().map(|(level, var)| self.held_var(*level, var, name.span)).collect();
        vars.iter().take(1).for_each(|(_, var)| self.loader.note_link(name.span, var.span));
        let being_defined = self.fields.and_then(|(_, field)| field);
        if let Some(field) = self.bare_field(&name.text)
            && field.ty.may_be_callable()
            && being_defined.is_none_or(|defined| self.loader.program[defined] != name.text)
        {
            candidates.push(node(
                ExprKind::Field(Box::new(self.entry(name.span)), field.name),
                name.span,
            ));
        }
        candidates
    }
}

impl Loader {
    /// The declaration and the global of a letter, looking past any other meaning of its name.
    pub(in crate::resolve) fn letter(
        &self,
        module: ModuleId,
        letter: char,
    ) -> Option<(DeclId, GlobalId)> {
        self.meanings(module, letter.encode_utf8(&mut [0; 4]), Lets::None).find_map(|meaning| {
            let Meaning::Bound(Binding::Decl(decl)) = meaning else { return None };
            if let Target::Letter(global) = self.decls[decl].target {
                Some((decl, global))
            } else {
                None
            }
        })
    }

    fn declares_roll(&mut self, decl: DeclId) -> bool {
        let (stmt, module) = (self.syntax(decl), self.decls[decl].module);
        matches!(&stmt.kind, StmtKind::Let { ty, .. } if self.optional_type(module, ty.as_ref()) == Type::Roll)
    }
}

/// A read of something held under this type.
fn rerolled(held: Expr, ty: &Type) -> Expr {
    let span = held.span;
    if *ty == Type::Roll { node(ExprKind::Reroll(Box::new(held)), span) } else { held }
}

fn changing_name(name: &Name, assigned: Span) -> Box<Fault> {
    let message =
        format!("`{}` changes while its script runs, so it cannot be read from here.", name.text);
    error("changing-name", message)
        .at(name.span)
        .related(assigned, "this changes it, or a name that it reads")
        .help("Pass it in as a parameter, or give the changed value a name of its own.")
}
