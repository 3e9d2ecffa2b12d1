//! Calls whose callee is known only when they run: `f(x)` for a value `f`, and `x.f(a)`.

use smallvec::SmallVec;

use super::call::{into_roll, through_call};
use super::{Machine, Mode};
use crate::diagnostic::{Eval, Fault, Span, Stop, did_you_mean, error, join_words, plural};
use crate::program::{
    Apply, Arg, Binder, Builtin, Code, Expr, ExprKind, KindId, Method, Signature, Symbol, Type,
};
use crate::value::Value;

/// What a call turns out to call.
#[derive(Clone, Debug)]
pub(crate) enum Callee {
    /// A callable value.
    Value(Value),
    /// `kind.new`.
    New(KindId),
}

/// An argument that has been evaluated, or made a Roll.
#[derive(Clone, Debug)]
pub(crate) struct Passed {
    pub name: Option<(Symbol, Span)>,
    pub value: Value,
    /// Where it was written, unless a built-in passes it.
    pub span: Option<Span>,
}

impl<'p> Machine<'p> {
    #[inline(never)]
    pub(super) fn eval_apply(&mut self, apply: &Apply, call: Span) -> Eval<Value> {
        let found = self.first_callable(&apply.candidates)?;
        let (callee, receiver, args) = match (&apply.method, &apply.args[..]) {
            (Some(method), [first, rest @ ..]) => match self.choose_method(method, first, found)? {
                (callee, None) => (callee, None, rest),
                (callee, receiver) => (callee, receiver, &apply.args[..]),
            },
            (_, args) => match found {
                Some(callable) => (Callee::Value(callable), None, args),
                None => return Err(self.nothing_callable(apply)),
            },
        };
        match &callee {
            Callee::Value(callable) if self.is_direct(callable, args) => {
                self.call_directly(callable, receiver, args, call)
            }
            _ => self.match_and_call(&callee, receiver, args, call),
        }
    }

    /// `first` is the value of the first argument, if that has been evaluated.
    #[inline(never)]
    fn match_and_call(
        &mut self,
        callee: &Callee,
        first: Option<Value>,
        args: &[Arg],
        call: Span,
    ) -> Eval<Value> {
        let mut passed: SmallVec<[Passed; 4]> = SmallVec::new();
        passed.extend(args.first().zip(first).map(|(arg, value)| self.pass(arg, value)));
        for arg in &args[passed.len()..] {
            let waits = self.waits(callee, passed.len(), arg.name.map(|name| name.0));
            let value = self.eval_or_wait(arg.value, waits)?;
            passed.push(self.pass(arg, value));
        }
        self.invoke(callee, &mut passed).map_err(|stop| through_call(stop, call))
    }

    pub fn pass(&self, arg: &Arg, value: Value) -> Passed {
        Passed { name: arg.name, value, span: Some(self.program[arg.value].span) }
    }

    pub fn first_callable(&mut self, candidates: &[Expr]) -> Eval<Option<Value>> {
        for candidate in candidates {
            let value = self.eval(candidate)?;
            if value.is_callable() {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// The fault of a call for which [`Self::first_callable`] found nothing.
    #[cold]
    pub fn nothing_callable(&mut self, apply: &Apply) -> Stop {
        let Some(callee) = apply.candidates.first() else { return Stop::Signal };
        let found = self.aside(Mode::Quiet, |machine| machine.eval(callee)).unwrap_or_default();
        Stop::Fault(self.not_callable(&found).at(callee.span))
    }

    #[cold]
    fn not_callable(&self, value: &Value) -> Box<Fault> {
        let help = match value {
            Value::List(_) | Value::Range(_) => "Take an item with square brackets: `xs[1]`.",
            Value::Record(_) | Value::Entry(_) => "Read a field with a dot: `x.name`.",
            _ if value.as_number().is_some() => "To multiply, put a `*` before the bracket.",
            _ => "Only a function, a table, a formula or a kind takes round brackets.",
        };
        error("not-callable", format!("This is {}, which cannot be called.", self.describe(value)))
            .help(help)
    }

    /// The callee of `x.f(…)`, and `x` if that is its first argument.
    fn choose_method(
        &mut self,
        method: &Method,
        receiver: &Arg,
        function: Option<Value>,
    ) -> Eval<(Callee, Option<Value>)> {
        let place = &self.program[receiver.value].body;
        match function {
            Some(function) if self.signature(&function).is_some_and(|takes| takes.waits(0)) => {
                Ok(match self.peek_method(method, place)? {
                    Some(own) => own,
                    None => (Callee::Value(function), Some(self.make_roll(receiver.value)?)),
                })
            }
            _ => self.eval(place).and_then(|value| self.method(value, method, function)),
        }
    }

    /// The receiver's own method, if it is a name or a field that can be read without rolling.
    pub fn peek_method(
        &mut self,
        method: &Method,
        place: &Expr,
    ) -> Eval<Option<(Callee, Option<Value>)>> {
        if !method.on_place || matches!(place.kind, ExprKind::Reroll(_)) {
            return Ok(None);
        }
        let forbidden = crate::dice::Chance::Forbidden("this place");
        let (seen, _) = self.aside(Mode::Quiet, |m| m.with_chance(forbidden, |m| m.eval(place)));
        match seen {
            Ok(receiver) => self.own_method(&receiver, method),
            Err(Stop::Fault(fault)) if !fault.is_interrupt() => Ok(None),
            Err(stop) => Err(stop),
        }
    }

    /// Like [`Self::choose_method`], for a receiver that has been evaluated.
    pub fn method(
        &mut self,
        receiver: Value,
        method: &Method,
        function: Option<Value>,
    ) -> Eval<(Callee, Option<Value>)> {
        match (self.own_method(&receiver, method)?, function) {
            (Some(own), _) => Ok(own),
            (None, Some(function)) => Ok((Callee::Value(function), Some(receiver))),
            (None, None) => Err(self.no_method(&receiver, method).into()),
        }
    }

    fn own_method(
        &mut self,
        receiver: &Value,
        method: &Method,
    ) -> Eval<Option<(Callee, Option<Value>)>> {
        let name = method.name;
        let field = match receiver {
            Value::Record(record) => record.get(self.text_of(name)).cloned(),
            Value::Entry(entry) => {
                let kind = &self.program[entry.kind()];
                let index = kind.field_index.get(&name).copied();
                let index = index.filter(|&index| {
                    let field = &kind.fields[index];
                    field.ty.may_be_callable() && !(field.is_later && method.beats_later_field)
                });
                index.map(|index| self.held_field(entry, index)).transpose()?
            }
            Value::Kind(kind) if &self.program[name] == "new" => {
                return Ok(Some((Callee::New(*kind), None)));
            }
            Value::Kind(_) | Value::Scale(_) | Value::Odds(_) => {
                let builtin = self.method_of(receiver, &self.program[name]).map(Value::builtin);
                return Ok(builtin.map(|builtin| (Callee::Value(builtin), Some(receiver.clone()))));
            }
            _ => None,
        };
        Ok(field.filter(Value::is_callable).map(|field| (Callee::Value(field), None)))
    }

    #[cold]
    fn no_method(&mut self, receiver: &Value, method: &Method) -> Box<Fault> {
        let name = &self.program[method.name];
        let fields = self.field_names(receiver);
        let builtins = Builtin::ALL.iter().map(|builtin| builtin.name());
        let known = fields.iter().map(String::as_str).chain(builtins).chain(["new"]);
        let (message, help) = if fields.iter().any(|field| field == name) {
            (
                format!("`{name}` is a plain field, which cannot be called."),
                Some("Leave out the round brackets.".into()),
            )
        } else {
            let found = self.describe(receiver);
            (
                format!("There is no function `{name}`, and {found} has no such field."),
                did_you_mean(name, known),
            )
        };
        error("unknown-function", message)
            .help("Check its spelling.")
            .maybe_help(help)
            .at(method.span)
    }

    /// The code of a function or a closure, and what it captured.
    pub fn code_of<'v>(&self, callable: &'v Value) -> Option<(&'p Code, &'v [Value])> {
        match callable {
            Value::Function(code) => Some((&self.program[*code], &[])),
            Value::Closure(closure) => Some((&self.program[closure.code], &closure.captured)),
            _ => None,
        }
    }

    fn signature(&self, callable: &Value) -> Option<Signature<'p>> {
        if let Value::Builtin(index) = callable {
            return Some(Signature::Builtin(Builtin::ALL[*index]));
        }
        let (code, _) = self.code_of(callable)?;
        Some(Signature::Code { name: &code.name, params: &code.params, program: self.program })
    }

    /// Whether the argument at this position, or of this name, is kept unrolled.
    pub fn waits(&self, callee: &Callee, position: usize, name: Option<Symbol>) -> bool {
        match callee {
            Callee::New(kind) => name.is_some_and(|name| self.is_roll_field(*kind, name)),
            Callee::Value(callable) => self.signature(callable).is_some_and(|signature| {
                let index =
                    name.map_or(Some(position), |name| signature.position(&self.program[name]));
                index.is_some_and(|index| signature.waits(index))
            }),
        }
    }

    /// Calls anything callable with arguments by position.
    pub fn call(&mut self, callable: &Value, args: &[Value]) -> Eval<Value> {
        if let Some((code, captured)) = self.code_of(callable)
            && code.params.len() == args.len()
            && code.own_slot.is_none()
            && code.params.iter().all(|param| matches!(param.ty, Type::Any))
        {
            let base = self.reserve(code);
            for (slot, arg) in self.stack[base..].iter_mut().zip(args) {
                std::mem::replace(slot, arg.copy()).discard();
            }
            self.fill_captures(code, base, captured);
            return self.enter(code, base);
        }
        let mut passed: SmallVec<[Passed; 4]> = SmallVec::new();
        for value in args {
            passed.push(Passed { name: None, value: value.clone(), span: None });
        }
        self.invoke(&Callee::Value(callable.clone()), &mut passed)
    }

    pub fn invoke(&mut self, callee: &Callee, args: &mut [Passed]) -> Eval<Value> {
        let callable = match callee {
            Callee::New(kind) => return self.new_entry(*kind, args),
            Callee::Value(callable) => callable,
        };
        if let Some((code, _)) = self.code_of(callable) {
            let base = self.push_frame(callable, args)?;
            return self.enter(code, base);
        }
        match (callable, args) {
            (Value::Builtin(index), args) => {
                let builtin = Builtin::ALL[*index];
                let mut values = self.bind_builtin(builtin, args)?;
                self.deeper(|machine| machine.builtin(builtin, &mut values))
            }
            (Value::Formula(formula), [Passed { name: None, value, .. }]) => {
                self.apply_formula(formula, value)
            }
            (Value::Kind(kind), [Passed { name: None, value, span }]) => {
                self.call_kind(*kind, value, *span)
            }
            (Value::Formula(_), _) => {
                let message =
                    "A formula is applied to one value, whose scores fill in its letters.";
                let help = format!("Write `({})(hero)`.", self.brief(callable));
                Err(error("wrong-arguments", message).help(help).into())
            }
            (Value::Kind(kind), _) => {
                let kind = &self.program[*kind].name;
                let message = format!("`{kind}(…)` takes one name, and finds that entry.");
                let help = format!("`{kind}.all()` lists them, and `{kind}.new(…)` makes one.");
                Err(error("wrong-arguments", message).help(help).into())
            }
            _ => Err(self.not_callable(callable).into()),
        }
    }

    /// Each argument's parameter, with its value moved out and made a Roll if it must be one.
    fn bind(
        &mut self,
        signature: Signature,
        args: &mut [Passed],
        mut take: impl FnMut(&mut Self, usize, Value, Option<Span>) -> Eval<()>,
    ) -> Eval<()> {
        let mut binder = Binder::new(signature);
        for arg in args {
            let index = binder.place(arg.name.map(|(name, span)| (&self.program[name], span)))?;
            let value = std::mem::take(&mut arg.value);
            let value = if signature.waits(index) { Value::Roll(into_roll(value)) } else { value };
            take(self, index, value, arg.span)?;
        }
        Ok(binder.finish()?)
    }

    /// The arguments of a built-in, as [`Self::builtin`] takes them.
    pub fn bind_builtin(
        &mut self,
        builtin: Builtin,
        args: &mut [Passed],
    ) -> Eval<SmallVec<[Value; 4]>> {
        let count = builtin.slot_count(None);
        let mut values = SmallVec::new();
        (0..count).for_each(|_| values.push(Value::Unset));
        self.bind(Signature::Builtin(builtin), args, |_, index, value, _| {
            values.resize(values.len().max(index + 1), Value::Unset);
            values[index] = value;
            Ok(())
        })?;
        Ok(values)
    }

    /// Puts a frame for a function or a closure on the stack, with all but its arguments.
    #[inline]
    pub(super) fn open_frame(&mut self, callable: &Value) -> Eval<(&'p Code, usize)> {
        let (code, captured) = self.code_of(callable).ok_or_else(|| self.not_callable(callable))?;
        let base = self.reserve(code);
        self.fill_captures(code, base, captured);
        if let Some(slot) = code.own_slot {
            self.stack[base + slot] = callable.clone();
        }
        Ok((code, base))
    }

    /// Puts the frame for a call of a function or a closure on the stack, and gives its base.
    pub(super) fn push_frame(&mut self, callable: &Value, args: &mut [Passed]) -> Eval<usize> {
        let (code, base) = self.open_frame(callable)?;
        let signature =
            Signature::Code { name: &code.name, params: &code.params, program: self.program };
        let bound = self.bind(signature, args, |machine, index, value, span| {
            let param = &code.params[index];
            machine.stack[base + index] = machine.admit(value, &param.ty, param.name, span)?;
            Ok(())
        });
        bound.map(|()| base).map_err(|stop| {
            self.release(base);
            stop.amend(|fault| self.point_to_callback(fault, code, args))
        })
    }

    /// The frame with which a call of a function or a closure would start.
    pub fn frame_for(&mut self, callable: &Value, args: &mut [Passed]) -> Eval<Vec<Value>> {
        let base = self.push_frame(callable, args)?;
        Ok(self.stack.split_off(base))
    }

    /// If a library or a built-in called the user's function, it is the function that must change.
    #[cold]
    fn point_to_callback(&self, mut fault: Box<Fault>, code: &Code, args: &[Passed]) -> Box<Fault> {
        let sources = &self.program.sources;
        let user_calls = args.iter().any(|arg| arg.span.is_some_and(|at| !sources.is_library(at)));
        let is_about_count = matches!(fault.code, "too-many-arguments" | "missing-argument");
        if !is_about_count || user_calls || args.is_empty() || sources.is_library(code.span) {
            return fault;
        }
        let (given, takes) = (plural(args.len(), "value"), code.params.len());
        let subject =
            if code.name.is_empty() { "This function".into() } else { format!("`{}`", code.name) };
        fault.message = format!("{subject} is called with {given}, but it takes {takes}.");
        fault.span = Some(code.span);
        let written = args.iter().map(|arg| arg.span.map(|at| format!("`{}`", sources.text(at))));
        let which =
            written.collect::<Option<Vec<_>>>().map(|all| format!(": {}", join_words(all, "and")));
        let help =
            format!("Give the function one parameter for each value{}.", which.unwrap_or_default());
        fault.help(help)
    }
}
