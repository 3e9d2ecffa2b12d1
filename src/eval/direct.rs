//! The short way through a call whose callee is known only when it runs.
//!
//! Most such calls give every parameter by position, and keep nothing unrolled. Their arguments need
//! no matching, so each goes straight to its place.

use super::Machine;
use super::call::through_call;
use crate::diagnostic::{Eval, Span};
use crate::program::{Arg, Builtin, Code, Type};
use crate::value::Value;

/// The most parameters that a built-in called this way may have.
const MOST_VALUES: usize = 3;

impl<'p> Machine<'p> {
    /// Whether [`Self::call_directly`] can take these arguments.
    #[inline]
    pub(super) fn is_direct(&self, callable: &Value, args: &[Arg]) -> bool {
        let fits = if let Value::Builtin(index) = callable {
            let builtin = Builtin::ALL[*index];
            let params = builtin.params();
            params.len() == args.len()
                && args.len() <= MOST_VALUES
                && params.iter().all(|param| !param.waits)
        } else {
            self.code_of(callable).is_some_and(|(code, _)| {
                code.params.len() == args.len()
                    && code.params.iter().all(|param| !matches!(param.ty, Type::Roll))
            })
        };
        fits && args.iter().all(|arg| arg.name.is_none())
    }

    /// `first` is the value of the first argument, if that has been evaluated.
    pub(super) fn call_directly(
        &mut self,
        callable: &Value,
        mut first: Option<Value>,
        args: &[Arg],
        call: Span,
    ) -> Eval<Value> {
        let program = self.program;
        let mut next = |machine: &mut Self, arg: &Arg| match first.take() {
            Some(value) => Ok(value),
            None => machine.eval(&program[arg.value].body),
        };
        let result = if let Value::Builtin(index) = callable {
            let mut values = [const { Value::Unset }; MOST_VALUES];
            for (value, arg) in values.iter_mut().zip(args) {
                std::mem::replace(value, next(self, arg)?).discard();
            }
            self.deeper(|machine| machine.builtin(Builtin::ALL[*index], &mut values[..args.len()]))
        } else {
            let (code, base) = self.open_frame(callable)?;
            for (slot, arg) in args.iter().enumerate() {
                let value = next(self, arg).inspect_err(|_| self.release(base))?;
                std::mem::replace(&mut self.stack[base + slot], value).discard();
            }
            let admitted =
                self.admit_in_place(code, base, args).inspect_err(|_| self.release(base));
            admitted.and_then(|()| match callable {
                Value::Function(function) => self.enter_function(*function, base),
                _ => self.enter(code, base),
            })
        };
        result.map_err(|stop| through_call(stop, call))
    }

    #[inline]
    fn admit_in_place(&mut self, code: &Code, base: usize, args: &[Arg]) -> Eval<()> {
        for ((slot, param), arg) in (base..).zip(&code.params).zip(args) {
            if !matches!(param.ty, Type::Any) {
                let (value, span) =
                    (std::mem::take(&mut self.stack[slot]), self.program[arg.value].span);
                let value = self.admit(value, &param.ty, param.name, Some(span))?;
                std::mem::replace(&mut self.stack[slot], value).discard();
            }
        }
        Ok(())
    }
}
