//! Matching a call's arguments to parameters, the same way before and while a script runs.

use super::{Builtin, Param, Program, Type};
use crate::diagnostic::{Fallible, Fault, Span, error, join_words, plural};

/// What a caller needs to know of a function.
#[derive(Clone, Copy)]
pub(crate) enum Signature<'a> {
    Code { name: &'a str, params: &'a [Param], program: &'a Program },
    Builtin(Builtin),
}

impl<'a> Signature<'a> {
    pub fn len(self) -> usize {
        match self {
            Signature::Code { params, .. } => params.len(),
            Signature::Builtin(builtin) => builtin.params().len(),
        }
    }

    pub fn is_variadic(self) -> bool {
        matches!(self, Signature::Builtin(builtin) if builtin.is_variadic())
    }

    /// Whether the argument for this parameter is kept unrolled.
    pub fn waits(self, index: usize) -> bool {
        match self {
            Signature::Code { params, .. } => params.get(index).is_some_and(|p| p.ty == Type::Roll),
            Signature::Builtin(builtin) => builtin.params().get(index).is_some_and(|p| p.waits),
        }
    }

    pub fn position(self, name: &str) -> Option<usize> {
        self.param_names().position(|param| param == name).filter(|_| !self.is_variadic())
    }

    fn param_name(self, index: usize) -> &'a str {
        match self {
            Signature::Code { params, program, .. } => &program[params[index].name],
            Signature::Builtin(builtin) => builtin.params()[index].name,
        }
    }

    fn param_names(self) -> impl Iterator<Item = &'a str> {
        (0..self.len()).map(move |index| self.param_name(index))
    }

    fn is_optional(self, index: usize) -> bool {
        match self {
            Signature::Code { params, .. } => params[index].has_default,
            Signature::Builtin(builtin) => builtin.params()[index].default.is_some(),
        }
    }

    fn name(self) -> &'a str {
        match self {
            Signature::Code { name, .. } => name,
            Signature::Builtin(builtin) => builtin.name(),
        }
    }

    /// "`check`", or "This function" if it has no name.
    fn subject(self) -> String {
        match self.name() {
            "" => "This function".into(),
            name => format!("`{name}`"),
        }
    }

    fn usage(self) -> String {
        let names = |optional: bool| {
            let indexes = (0..self.len()).filter(move |&index| self.is_optional(index) == optional);
            indexes.map(move |index| self.param_name(index))
        };
        let needed = names(false).collect::<Vec<_>>().join(", ");
        let more = match join_words(names(true).map(|name| format!("`{name}: …`")), "and") {
            listed if listed.is_empty() => listed,
            listed => format!(" It can also be given {listed}."),
        };
        match self.name() {
            "" => format!("It was made as `fn({needed})`.{more}"),
            name => format!("Call it as `{name}({needed})`.{more}"),
        }
    }
}

/// Finds the parameter for each argument of one call, in the order written.
pub(crate) struct Binder<'a> {
    signature: Signature<'a>,
    positional: usize,
    named: Vec<usize>,
}

impl<'a> Binder<'a> {
    pub fn new(signature: Signature<'a>) -> Binder<'a> {
        Binder { signature, positional: 0, named: Vec::new() }
    }

    /// The parameter of the next argument. Those without a name come before those with one.
    #[inline]
    pub fn place(&mut self, name: Option<(&str, Span)>) -> Fallible<usize> {
        let Some((name, span)) = name else {
            if self.positional >= self.signature.len() && !self.signature.is_variadic() {
                return Err(self.too_many());
            }
            self.positional += 1;
            return Ok(self.positional - 1);
        };
        let index = match self.signature {
            Signature::Builtin(builtin) if name == "by" && builtin.takes_trailing_by() => {
                self.positional + 1
            }
            signature => signature.position(name).ok_or_else(|| self.unknown(name, span))?,
        };
        if index < self.positional || self.named.contains(&index) {
            let twice = error("argument-twice", format!("`{name}` is given twice in this call."));
            return Err(twice.at(span).help(self.signature.usage()));
        }
        self.named.push(index);
        Ok(index)
    }

    /// Fails if a parameter without a default got no argument.
    #[inline]
    pub fn finish(&self) -> Fallible<()> {
        let signature = self.signature;
        let is_missing =
            |index: &usize| !signature.is_optional(*index) && !self.named.contains(index);
        let mut missing = (self.positional..signature.len()).filter(is_missing).peekable();
        if missing.peek().is_none() || signature.is_variadic() {
            return Ok(());
        }
        let names = join_words(missing.map(|at| format!("`{}`", signature.param_name(at))), "and");
        let message = format!("{} still needs {names}.", signature.subject());
        Err(error("missing-argument", message).help(signature.usage()))
    }

    #[cold]
    fn too_many(&self) -> Box<Fault> {
        let signature = self.signature;
        let most = match signature.len() {
            0 => "no values".into(),
            count => format!("only {}", plural(count, "value")),
        };
        let message = format!("{} takes {most}, but is given more.", signature.subject());
        error("too-many-arguments", message).help(signature.usage())
    }

    #[cold]
    fn unknown(&self, name: &str, span: Span) -> Box<Fault> {
        let signature = self.signature;
        let message = format!("{} takes nothing called `{name}`.", signature.subject());
        let fault = error("unknown-argument", message).at(span);
        if matches!(signature, Signature::Builtin(builtin) if builtin.takes_trailing_by()) {
            return fault.help("Give it values without names, and a function as `by: f`.");
        }
        if signature.is_variadic() {
            return fault.help("Give it values without names.");
        }
        if let Some(help) = self.kind_hint(name) {
            return fault.help(help);
        }
        fault.help(signature.usage()).suggest(name, span, signature.param_names())
    }

    /// Help for an argument that is named after its kind, as in `spell: "Doom"`.
    fn kind_hint(&self, name: &str) -> Option<String> {
        let Signature::Code { name: function, params, program } = self.signature else {
            return None;
        };
        program.kinds.iter().find(|kind| kind.name == name)?;
        let takes_it = |param: &&Param| {
            let ty = if let Type::Optional(inner) = &param.ty { inner } else { &param.ty };
            matches!(ty, Type::Kind(kind) if program[*kind].name == name)
        };
        if let Some(param) = params.iter().skip(self.positional).find(takes_it) {
            return Some(format!("Give the {name} as `{}: …`.", &program[param.name]));
        }
        params.get(self.positional).filter(|next| next.ty == Type::Any)?;
        let before: Vec<_> =
            self.signature.param_names().take(self.positional).chain(["\"Name\""]).collect();
        Some(format!(
            "Give the {name} without `{name}:` in front, as in `{function}({})`.",
            before.join(", ")
        ))
    }
}
