//! Fields, entries and worlds by name, and what to say when one is not there.

use super::{Expr, ExprKind, Field, KindId, Program, Symbol, lookup_key};
use crate::diagnostic::{
    Fallible, Fault, Span, article, error, join_words, nearest, nearest_field,
};

impl Program {
    /// Whether listings show a field: it is neither private, nor displaced by a script's own.
    pub fn is_public(&self, field: &Field) -> bool {
        !field.is_displaced && !self[field.name].starts_with('_')
    }

    /// The names of a kind's public fields.
    pub fn public_fields(&self, kind: KindId) -> impl Iterator<Item = &str> {
        let fields = self[kind].fields.iter().filter(|field| self.is_public(field));
        fields.map(|field| &self[field.name])
    }

    /// The field that a text names, for a library's code or else for everyone else.
    pub fn field_called(&self, kind: KindId, name: &str, for_library: bool) -> Option<&Field> {
        let field = self[kind].field(self.symbols.find(name)?)?;
        match field.is_displaced && !for_library {
            true => self[kind].field(self.symbols.twin(field.name)?),
            false => Some(field),
        }
    }

    /// The index of a field that an entry, a patch, `with` or `new` may set.
    pub fn settable_field(&self, kind: KindId, name: &str, span: Span) -> Fallible<usize> {
        let field = self.field_called(kind, name, self.sources.is_library(span));
        self.settable(kind, field.map(|field| field.name), name, span)
    }

    /// The same for a name in a script, which may mean a user's field beside a library's.
    pub fn settable_symbol(&self, kind: KindId, name: Symbol, span: Span) -> Fallible<usize> {
        self.settable(kind, Some(name), &self[name], span)
    }

    fn settable(
        &self,
        kind: KindId,
        symbol: Option<Symbol>,
        name: &str,
        span: Span,
    ) -> Fallible<usize> {
        let def = &self[kind];
        let index = symbol.and_then(|symbol| def.field_index.get(&symbol));
        let Some(&index) = index else {
            let is_settable = |name: &&str| {
                self.field_called(kind, name, false).is_some_and(|field| !field.derived)
            };
            let fields = || self.public_fields(kind).filter(is_settable);
            let listed = join_words(fields().skip(2).map(|name| format!("`{name}`")), "and");
            let extend = format!(
                "`extend {} {{ {name}: … }}` adds a field, which only your own code will read.",
                def.name
            );
            let help =
                if listed.is_empty() { extend } else { format!("It has {listed}. {extend}") };
            let message = format!("There is no field `{name}` in {}.", article(&def.name));
            let fault = error("unknown-field", message).at(span);
            return Err(match nearest_field(name, &Vec::from_iter(fields())) {
                Some(near) => fault.help(format!("Did you mean `{near}`?")).fix(span, near),
                None if listed.ends_with(" more") => self.point_to_fields(fault, kind, &help),
                None => fault.help(help),
            });
        };
        if def.fields[index].derived {
            let message = format!("`{name}` is worked out from other fields, so it cannot be set.");
            let inputs = self.inputs_of(kind, &def.fields[index]);
            let help = match join_words(inputs.iter().map(|name| format!("`{name}`")), "or") {
                listed if listed.is_empty() => "Set the fields that it reads instead.".into(),
                listed => format!("Set {listed} instead, and it will follow."),
            };
            let fault = error("derived-field", message).at(span).help(help);
            return Err(fault.related(def.fields[index].span, "it is worked out here"));
        }
        Ok(index)
    }

    /// The fields that a script may set, among those that a field's own code names.
    fn inputs_of(&self, kind: KindId, field: &Field) -> Vec<&str> {
        let mut pending: Vec<&Expr> = field.default.iter().map(|&code| &self[code].body).collect();
        let mut inputs = Vec::new();
        while let Some(expr) = pending.pop() {
            if let ExprKind::Field(owner, name) = &expr.kind
                && owner.span == expr.span
                && self[kind].field(*name).is_some_and(|it| self.is_public(it) && !it.derived)
            {
                inputs.push(&self[*name]);
            }
            expr.each_child(self, |child| pending.push(child));
        }
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }

    /// Names the fields of a kind that hold a function for a library's rules to call, if it has any.
    pub fn hooks_hint(&self, kind: KindId) -> Option<String> {
        let is_hook = |field: &&Field| {
            field.ty.is_function() && self.is_public(field) && self.sources.is_library(field.span)
        };
        let hooks = self[kind].fields.iter().filter(is_hook);
        let hooks = join_words(hooks.map(|field| format!("`{}`", &self[field.name])), "or");
        let kind = article(&self[kind].name);
        (!hooks.is_empty())
            .then(|| format!("The rules call the code of {kind} only if it is in {hooks}."))
    }

    /// The fault of naming an entry that a kind does not have. `span` may be wider than the name.
    pub fn no_entry(&self, kind: KindId, name: &str, span: Option<Span>) -> Box<Fault> {
        let kind_name = &self[kind].name;
        let shown: String = name.chars().take(80).collect();
        let mut fault =
            error("unknown-entry", format!("There is no {kind_name} called \"{shown}\"."));
        let quoted = span.and_then(|span| self.sources.find_quoted(span, name));
        fault.span = quoted.or(span);
        let names = self[kind].entries.iter().map(|&entry| self[entry].name.as_str());
        let key = lookup_key(name);
        let elsewhere = self.catalog.entries.values().filter_map(|names| names.get(&key)).min();
        match (elsewhere, nearest(name, names)) {
            (Some(&other), _) => {
                let other_kind = article(&self[self[other].kind].name);
                fault.help(format!("\"{}\" is {other_kind}.", self[other].name))
            }
            (None, Some(near)) => {
                fault.fix = quoted.map(|quoted| (quoted, crate::syntax::quote(near)));
                fault.help(format!("Did you mean \"{near}\"?"))
            }
            (None, None) => fault
                .help(format!("`{kind_name} \"{shown}\" {{ … }}` adds one."))
                .command_help(format!(
                    "`{}` shows those there are, and `{kind_name} \"{shown}\" {{ … }}` adds one.",
                    self.command_about("list", kind)
                )),
        }
    }

    /// Gives a fault a help whose list of fields is cut short, and says where the rest are.
    pub fn point_to_fields(&self, fault: Box<Fault>, kind: KindId, help: &str) -> Box<Fault> {
        let command = self.command_about("doc", kind);
        fault.help(help).command_help(format!("{help} `{command}` lists every field."))
    }

    /// Such as `toad list weapon --use tft`. A command loads the library `toad` unless told otherwise.
    fn command_about(&self, command: &str, kind: KindId) -> String {
        let def = &self[kind];
        let first_field = def.fields.get(2).filter(|field| self.sources.is_library(field.span));
        let path = first_field.map(|field| &self.sources.get(field.span.file).name);
        let library = path.and_then(|it| it.split(['/', '.']).next()).filter(|it| *it != "toad");
        let flag = library.map(|library| format!(" --use {library}")).unwrap_or_default();
        format!("toad {command} {}{flag}", def.name)
    }

    pub fn no_world(&self, name: &str) -> Box<Fault> {
        let mut worlds: Vec<_> = self.catalog.worlds.values().copied().collect();
        worlds.sort();
        let names = || worlds.iter().map(|&world| self[world].name.as_str());
        let help = match nearest(name, names()) {
            Some(near) => format!("Did you mean \"{near}\"?"),
            None if worlds.is_empty() => {
                "Declare one as `world \"Name\" { … }`, or `use` its file.".into()
            }
            None => {
                format!("Choose {}.", join_words(names().map(|name| format!("\"{name}\"")), "or"))
            }
        };
        error("unknown-world", format!("There is no world called \"{name}\".")).help(help)
    }
}
