//! Calls whose callee is known only when they run.

use smallvec::SmallVec;

use crate::eval::{Callee, Passed};
use crate::odds::analysis::facts::Facts;
use crate::odds::analysis::tree::as_builtin_method;
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::{Outcomes, Solver};
use crate::odds::states::Frame;
use crate::odds::weights::weight::Weight;
use crate::program::{Apply, Arg, Builtin, CodeId, Expr};
use crate::value::Value;

/// A call of which the callee has been found.
struct Call<'a, 'p> {
    callee: Callee,
    /// The receiver of a method, if that is the first argument.
    first: Option<Passed>,
    args: &'p [Arg],
    expr: &'p Expr,
    facts: &'a Facts,
}

pub(crate) fn code_of(callable: &Value) -> Option<CodeId> {
    match callable {
        Value::Function(code) => Some(*code),
        Value::Closure(closure) => Some(closure.code),
        _ => None,
    }
}

impl<'p, W: Weight> Solver<'_, 'p, W> {
    pub(crate) fn apply(
        &mut self,
        apply: &'p Apply,
        expr: &'p Expr,
        facts: &Facts,
        frame: &[Value],
    ) -> Solve<Outcomes<W>> {
        let names = self.operands(&apply.candidates, |solver, name| solver.value(name, frame));
        let found = match names {
            Ok(names) if names.iter().all(|name| matches!(name, Outcomes::One(_))) => {
                names.into_iter().find_map(|name| match name {
                    Outcomes::One(value) => Some(value).filter(Value::is_callable),
                    Outcomes::Many(_) => None,
                })
            }
            Ok(names) if apply.method.is_none() && names.len() == 1 => {
                return self.product(names, |solver, callee| {
                    let call = Call {
                        callee: Callee::Value(std::mem::take(&mut callee[0])),
                        first: None,
                        args: &apply.args,
                        expr,
                        facts,
                    };
                    solver.pass_arguments(call, frame)
                });
            }
            Err(halt @ (Halt::Restart | Halt::Reveal(_))) => return Err(halt),
            _ => self.ask(facts, frame, |machine| machine.first_callable(&apply.candidates))?,
        };
        let (Some(method), Some((receiver, args))) = (&apply.method, apply.args.split_first())
        else {
            let callee = match found {
                Some(callable) => Callee::Value(callable),
                None => {
                    return self.ask(facts, frame, |machine| Err(machine.nothing_callable(apply)));
                }
            };
            return self.pass_arguments(
                Call { callee, first: None, args: &apply.args, expr, facts },
                frame,
            );
        };
        let call = |solver: &mut Self, (callee, first): (Callee, Option<Value>)| {
            let first = first.map(|value| solver.machine.pass(receiver, value));
            solver.pass_arguments(Call { callee, first, args, expr, facts }, frame)
        };
        let place = &self.program[receiver.value].body;
        let Some(waiting) =
            found.clone().map(Callee::Value).filter(|callee| self.machine.waits(callee, 0, None))
        else {
            let receivers = self.value(place, frame)?;
            return self.then(receivers, |solver, value| {
                // A bundle may be a record with a function of its own by that name.
                let may_have_method = solver.pools.is_bundled_record(&value);
                let mut choose = |solver: &mut Self, value: &mut [Value]| {
                    let chosen = solver.machine.method(
                        std::mem::take(&mut value[0]),
                        method,
                        found.clone(),
                    )?;
                    call(solver, chosen)
                };
                if may_have_method {
                    solver.holding(&mut [value], &mut choose)
                } else {
                    choose(solver, &mut [value])
                }
            });
        };
        if let Some(own) = self.ask(facts, frame, |machine| machine.peek_method(method, place))? {
            return call(self, own);
        }
        let rolls = self.capture(receiver.value, frame, true)?;
        self.then(rolls, |solver, roll| call(solver, (waiting.clone(), Some(roll))))
    }

    /// Whether it is a built-in after a dot, all of whose arguments are evaluated first.
    pub(crate) fn is_strict_method(&self, expr: &Expr) -> bool {
        as_builtin_method(expr).is_some_and(|(builtin, apply)| {
            !self.any_waits(&Callee::Value(Value::Builtin(builtin as usize)), &apply.args)
        })
    }

    fn any_waits(&self, callee: &Callee, args: &[Arg]) -> bool {
        let waits = |(position, arg): (usize, &Arg)| {
            self.machine.waits(callee, position, arg.name.map(|name| name.0))
        };
        args.iter().enumerate().any(waits)
    }

    /// Such a call, from the built-in and the values of the arguments.
    pub(crate) fn strict_method(
        &mut self,
        apply: &Apply,
        facts: &Facts,
        values: &mut [Value],
    ) -> Solve<Outcomes<W>> {
        let method = apply.method.as_ref().ok_or(Halt::Undecided)?;
        if self.pools.is_bundled_record(&values[1]) {
            return self
                .holding(values, &mut |solver, values| solver.strict_method(apply, facts, values));
        }
        let (callee, first) =
            self.machine.method(values[1].clone(), method, Some(values[0].clone()))?;
        let args = &apply.args[usize::from(first.is_none())..];
        if self.any_waits(&callee, args) {
            return Err(Halt::Undecided);
        }
        let values = first.into_iter().chain(values[2..].iter().cloned());
        let passed: SmallVec<[Passed; 4]> =
            args.iter().zip(values).map(|(arg, value)| self.machine.pass(arg, value)).collect();
        self.invoke(facts.id, Some(facts), &callee, &passed)
    }

    fn pass_arguments(&mut self, call: Call<'_, 'p>, frame: &[Value]) -> Solve<Outcomes<W>> {
        let positions = usize::from(call.first.is_some())..;
        let operands = self.operands(positions.zip(call.args), |solver, (position, arg)| {
            let waits = solver.machine.waits(&call.callee, position, arg.name.map(|name| name.0));
            solver.value_or_roll(arg.value, frame, waits)
        })?;
        self.product(operands, |solver, values| {
            let rest = call
                .args
                .iter()
                .zip(values)
                .map(|(arg, value)| solver.machine.pass(arg, std::mem::take(value)));
            let passed: SmallVec<[Passed; 4]> =
                call.first.clone().into_iter().chain(rest).collect();
            solver
                .invoke(call.facts.id, Some(call.facts), &call.callee, &passed)
                .map_err(|halt| halt.through(call.expr.span))
        })
    }

    /// Calls anything callable with arguments by position, as a built-in does.
    pub(crate) fn call_value(
        &mut self,
        site: usize,
        callable: &Value,
        args: &[Value],
    ) -> Solve<Outcomes<W>> {
        let pass = |value: &Value| Passed { name: None, value: value.clone(), span: None };
        let passed: SmallVec<[Passed; 4]> = args.iter().map(pass).collect();
        self.invoke(site, None, &Callee::Value(callable.clone()), &passed)
    }

    pub(crate) fn invoke(
        &mut self,
        site: usize,
        written: Option<&Facts>,
        callee: &Callee,
        passed: &[Passed],
    ) -> Solve<Outcomes<W>> {
        let mut values: SmallVec<[Value; 4]> = passed.iter().map(|arg| arg.value.clone()).collect();
        let with = |values: &[Value]| -> SmallVec<[Passed; 4]> {
            passed
                .iter()
                .zip(values)
                .map(|(arg, value)| Passed { value: value.clone(), name: arg.name, span: arg.span })
                .collect()
        };
        match callee {
            Callee::Value(Value::Builtin(index)) => {
                let builtin = Builtin::ALL[*index];
                let mut bound = self.machine.bind_builtin(builtin, &mut with(&values))?;
                self.builtin(site, builtin, &mut bound)
            }
            Callee::Value(callable) if let Some(code) = code_of(callable) => {
                let enter = |solver: &mut Self, frame: Frame| match written {
                    Some(written) => solver.call_from(written, code, &frame),
                    None => solver.call(code, &frame),
                };
                if let Some(frame) = self.frame_with_pools(callable, &values, with) {
                    return enter(self, frame);
                }
                self.on_concrete(&mut values, |solver, values| {
                    let frame = solver.machine.frame_for(callable, &mut with(values))?;
                    enter(solver, frame)
                })
            }
            _ => self.on_concrete(&mut values, |solver, values| {
                solver.operate(|machine| machine.invoke(callee, &mut with(values)))
            }),
        }
    }

    /// The frame of a call that is given lazy pools, if they can stay lazy. The evaluator checks
    /// their types on lists of all that each may hold.
    fn frame_with_pools(
        &mut self,
        callable: &Value,
        values: &[Value],
        with: impl Fn(&[Value]) -> SmallVec<[Passed; 4]>,
    ) -> Option<Frame> {
        if !values.iter().any(|value| self.pools.is_in(value)) {
            return None;
        }
        let shown: Vec<Value> = values
            .iter()
            .map(|value| self.pools.stand_in(value).unwrap_or_else(|| value.clone()))
            .collect();
        let mut frame = self.machine.frame_for(callable, &mut with(&shown)).ok()?;
        for (value, shown) in values.iter().zip(&shown) {
            if matches!(value, Value::Lazy(_))
                && !matches!(shown, Value::List(_))
                && !frame.iter().any(|held| held.is_identical(value))
            {
                return None;
            }
            if let (Value::Lazy(_), Value::List(stand_in)) = (value, shown) {
                let is_it = |held: &&mut Value| matches!(held, Value::List(list) if std::rc::Rc::ptr_eq(list, stand_in));
                *frame.iter_mut().find(is_it)? = value.clone();
            }
        }
        Some(frame)
    }
}
