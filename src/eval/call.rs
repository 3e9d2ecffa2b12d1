//! Frames: running functions, closures and Rolls.

use std::rc::Rc;

use super::{Machine, Signal};
use crate::diagnostic::{Eval, Fallible, Span, Stop};
use crate::program::{Builtin, Code, CodeId, Expr, ExprKind, Slot, roll_escapes};
use crate::value::{Closure, Roll, Value};

/// Notes the call that a fault passed through. A fault without a place yet is the call's own.
#[cold]
pub(crate) fn through_call(stop: Stop, call: Span) -> Stop {
    stop.amend(|mut fault| {
        if fault.span.is_some_and(|span| !call.contains(span)) {
            fault.calls.push(call);
        }
        fault.at(call)
    })
}

impl Machine<'_> {
    /// Adds an empty frame for `code` to the stack, and gives its base.
    #[inline(always)]
    pub(super) fn reserve(&mut self, code: &Code) -> usize {
        let base = self.stack.len();
        self.stack.extend((0..code.frame_size).map(|_| Value::Unset));
        base
    }

    #[inline(always)]
    pub(super) fn release(&mut self, base: usize) {
        for value in self.stack.drain(base.min(self.stack.len())..) {
            value.discard();
        }
    }

    #[inline]
    pub(super) fn fill_captures(&mut self, code: &Code, base: usize, captured: &[Value]) {
        for (&(_, slot), value) in code.captures.iter().zip(captured) {
            std::mem::replace(&mut self.stack[base + slot], value.copy()).discard();
        }
    }

    /// Runs `code` in the frame at `base`, which is the last on the stack, and removes the frame.
    #[inline(always)]
    pub fn enter(&mut self, code: &Code, base: usize) -> Eval<Value> {
        if self.seen.trace.is_some() {
            return self.enter_traced(code, base);
        }
        self.enter_untraced(code, base)
    }

    #[inline(always)]
    pub(super) fn enter_untraced(&mut self, code: &Code, base: usize) -> Eval<Value> {
        let outer = std::mem::replace(&mut self.base, base);
        let result = self.deeper(
            #[inline(always)]
            |machine| machine.eval(&code.body),
        );
        self.base = outer;
        self.release(base);
        match result {
            Err(Stop::Signal) => match self.take_signal() {
                Signal::Return(value) => Ok(value),
                other => self.raise(other),
            },
            result => result,
        }
    }

    /// Runs code that takes no parameters. Captures beyond those that it uses are ignored.
    pub fn run(&mut self, code: CodeId, captured: &[Value]) -> Eval<Value> {
        let code = &self.program[code];
        let base = self.reserve(code);
        self.fill_captures(code, base, captured);
        self.enter(code, base)
    }

    /// Runs a script, and gives its frame back with its value.
    pub fn run_keeping_frame(&mut self, code: CodeId) -> Eval<(Value, Vec<Value>)> {
        let code = &self.program[code];
        self.base = self.reserve(code);
        let result = self.eval(&code.body);
        let frame = self.stack.split_off(self.base);
        Ok((result?, frame))
    }

    #[inline(always)]
    pub(super) fn eval_call(
        &mut self,
        function: CodeId,
        args: &[(Slot, Expr)],
        call: &Span,
    ) -> Eval<Value> {
        let base = self.reserve(&self.program[function]);
        for (slot, arg) in args {
            match self.eval_number(arg) {
                Ok(value) => {
                    std::mem::forget(std::mem::replace(&mut self.stack[base + slot], value))
                }
                Err(stop) => {
                    self.release(base);
                    return Err(stop);
                }
            }
        }
        self.enter_function(function, base).map_err(|stop| through_call(stop, *call))
    }

    #[inline(always)]
    pub(super) fn eval_builtin(
        &mut self,
        builtin: Builtin,
        args: &[(Slot, Expr)],
        call: &Span,
    ) -> Eval<Value> {
        if let (Builtin::Len, [(_, list)]) = (builtin, args)
            && let Some(Value::List(list)) = self.peek(list)
        {
            return Ok(Value::Int(list.items().len() as i64));
        }
        if let (Builtin::Explained, [(0, value), _], None) = (builtin, args, &self.seen.trace) {
            return self.eval(value);
        }
        let count = builtin.slot_count(args.last().map(|&(slot, _)| slot));
        match count {
            1 => self.call_builtin(builtin, args, [const { Value::Unset }; 1], call),
            2 => self.call_builtin(builtin, args, [const { Value::Unset }; 2], call),
            3 => self.call_builtin(builtin, args, [const { Value::Unset }; 3], call),
            _ => self.call_builtin(builtin, args, vec![Value::Unset; count], call),
        }
    }

    #[inline]
    fn call_builtin(
        &mut self,
        builtin: Builtin,
        args: &[(Slot, Expr)],
        mut values: impl AsMut<[Value]>,
        call: &Span,
    ) -> Eval<Value> {
        let values = values.as_mut();
        for (slot, arg) in args {
            std::mem::replace(&mut values[*slot], self.eval(arg)?).discard();
        }
        self.builtin(builtin, values).map_err(|stop| through_call(stop, *call))
    }

    fn capture(&self, id: CodeId) -> Fallible<Closure> {
        let captures = self.program[id].captures.iter();
        Closure::new(id, captures.map(|&(slot, _)| self.local(slot).clone()).collect())
    }

    pub fn make_closure(&self, code: CodeId) -> Fallible<Value> {
        if self.program[code].captures.is_empty() {
            return Ok(Value::Function(code));
        }
        Ok(Value::Closure(Rc::new(self.capture(code)?)))
    }

    /// Keeps an expression of the current frame unrolled.
    pub fn make_roll(&mut self, id: CodeId) -> Eval<Value> {
        let code = &self.program[id];
        if let Some(escape) = code.escape {
            return Err(roll_escapes(escape).into());
        }
        match &code.body.kind {
            ExprKind::Reroll(held) if matches!(held.kind, ExprKind::Local(_)) => self.eval(held),
            _ => Ok(Value::Roll(Rc::new(Roll::Code(self.capture(id)?)))),
        }
    }

    /// Evaluates an argument or a field's new value here and now, or keeps it unrolled.
    #[inline]
    pub(super) fn eval_or_wait(&mut self, code: CodeId, waits: bool) -> Eval<Value> {
        if waits { self.make_roll(code) } else { self.eval(&self.program[code].body) }
    }

    pub fn roll(&mut self, roll: &Roll) -> Eval<Value> {
        match roll {
            Roll::Code(closure) => self.run(closure.code, &closure.captured),
            Roll::Fixed(value) => Ok(value.clone()),
            Roll::Applied(function, argument) => {
                self.roll(argument).and_then(|argument| self.call(function, &[argument]))
            }
            Roll::Joined(op, [left, right], _) => self.deeper(|machine| {
                let (left, right) = (machine.roll(left)?, machine.roll(right)?);
                machine.binary(*op, left, right)
            }),
        }
    }

    /// What reading a slot or a field gives: the value held, or a roll of the Roll held.
    #[inline]
    pub fn reroll(&mut self, held: Value) -> Eval<Value> {
        match held {
            Value::Roll(roll) => self.roll(&roll),
            value => Ok(value),
        }
    }
}

/// A value as a Roll: itself if it is one, or else one that always gives it.
pub(super) fn into_roll(value: Value) -> Rc<Roll> {
    match value {
        Value::Roll(roll) => roll,
        value => Rc::new(Roll::Fixed(value)),
    }
}
