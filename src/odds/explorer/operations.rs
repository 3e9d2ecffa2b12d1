//! The small operations that an expression is taken apart into. Their operands hold nothing lazy.

use smallvec::SmallVec;

use crate::diagnostic::Stop;
use crate::eval::{Callee, Passed, Step as PathStep};
use crate::odds::analysis::tree::slots_of;
use crate::odds::explorer::atoms::Atom;
use crate::odds::explorer::calls::Target;
use crate::odds::explorer::routine::{Op, Receiver, Register};
use crate::odds::explorer::steps::{Here, Step};
use crate::odds::explorer::{Explorer, Setting};
use crate::odds::question::faults::{Halt, Solve};
use crate::odds::solver::Outcomes;
use crate::odds::statements::stores::path_of;
use crate::odds::weights::weight::Weight;
use crate::program::{Apply, GlobalId, GlobalValue, Store};
use crate::value::Value;

pub(super) type Values = SmallVec<[Value; 4]>;

impl<'p, W: Weight> Explorer<'_, '_, 'p, W> {
    pub(super) fn operation(&mut self, here: Here<'_, 'p>) -> Solve<Step> {
        let Here { instance, point, .. } = here;
        let mut values: Values = point.reads.iter().map(|&it| self.value(instance, it)).collect();
        let slots = instance.routine.slots;
        let machine = &mut *self.solver.machine;
        let value = match point.op {
            Op::Branch => {
                let truth = machine.truth(&values[0])?;
                return self.branch(here, truth);
            }
            Op::IfUnset => return self.branch(here, matches!(values[0], Value::Unset)),
            Op::IfWaits(receiver) => {
                let waits = self.waits(receiver, slots, &values)?;
                return self.branch(here, waits);
            }
            Op::Match(lookup) => {
                let row = machine.choose_row(lookup, &values[0])?;
                return Ok(Step::Go(self.add_move(here, point.exits[row], [])?));
            }
            Op::Operate(_) | Op::Invoke(..) => return self.operate(here, values),
            Op::Each(builtin) => return self.each(here, builtin, values),
            Op::Define(global) => return self.define(here, global),
            Op::Unpack(pattern) => {
                let names = slots_of(pattern);
                let bound = machine.with_frame(
                    slots,
                    |_| {},
                    |machine| {
                        machine.unpack(pattern, values.remove(0))?;
                        Ok::<Values, Stop>(
                            names.iter().map(|&slot| machine.local(slot).clone()).collect(),
                        )
                    },
                )?;
                let bound = names.into_iter().map(Register).zip(bound);
                return Ok(Step::Go(self.add_move(here, point.exits[0], bound)?));
            }
            Op::Next => {
                let turns = values[1].as_int().unwrap_or(0);
                let Some(item) = values[0].as_items().and_then(|items| items.get(turns as u64))
                else {
                    return self.branch(here, false);
                };
                let writes = point.into.map(|into| (into, item)).into_iter();
                let writes = writes.chain([(point.reads[1], Value::Int(turns + 1))]);
                return Ok(Step::Go(self.add_move(here, point.exits[0], writes)?));
            }
            Op::Capture(code) => {
                let got = self.frame(here, &[]);
                let got = self.solver.capture(code, &got, true)?;
                return self.give(here, got, &[]);
            }
            Op::Find(apply) => {
                let mut frame = self.frame(here, &[]);
                let fill = |slots: &mut [Value]| slots.swap_with_slice(&mut frame);
                self.solver.machine.with_frame(slots, fill, |machine| {
                    match machine.first_callable(&apply.candidates)? {
                        None if apply.method.is_none() => Err(machine.nothing_callable(apply)),
                        found => Ok(found.unwrap_or_default()),
                    }
                })?
            }
            Op::Update(op) => machine.binary(op, values.remove(0), values.remove(0))?,
            Op::Change(change) => {
                let mut target = values.remove(0);
                machine.change(&mut target, change, values.remove(0))?;
                target
            }
            Op::Store(store) => {
                let value = values.pop().unwrap_or_default();
                self.in_store(store, slots, &values, |machine, path| {
                    machine.store(store, path, value)?;
                    Ok(machine.local(store.slot).clone())
                })?
            }
            Op::Items => machine.loop_items(values.remove(0))?,
            Op::Within => {
                let world = machine.world_named(&values[0])?;
                self.changed_setting(|setting| setting.world = world)
            }
            Op::Bind(global) => {
                let atom = self.atom(instance, point.reads[0]);
                self.changed_setting(|setting| setting.rolled.push((global, atom)))
            }
            Op::Whole { .. }
            | Op::Start
            | Op::Turn
            | Op::Read
            | Op::Set(_)
            | Op::Return
            | Op::Leave { .. } => {
                return Err(Halt::Undecided);
            }
        };
        self.give(here, Outcomes::One(value), &[])
    }

    fn branch(&mut self, here: Here, takes_first: bool) -> Solve<Step> {
        Ok(Step::Go(self.add_move(here, here.point.exits[usize::from(!takes_first)], [])?))
    }

    /// Goes on with the point's value, and with some other registers changed too.
    pub(super) fn give(
        &mut self,
        here: Here,
        got: Outcomes<W>,
        also: &[(Register, Value)],
    ) -> Solve<Step> {
        let (to, into) = (here.point.exits[0], here.point.into);
        let writes = |value| into.map(|into| (into, value)).into_iter().chain(also.iter().cloned());
        let odds = match got {
            Outcomes::One(value) if !self.is_lazy(&value) => {
                return Ok(Step::Go(self.add_move(here, to, writes(value))?));
            }
            got => self.spelt_out_in_game(got)?.odds(),
        };
        let mut ends = Vec::with_capacity(odds.outcomes.len());
        for (value, weight) in &odds.outcomes {
            ends.push((self.add_move(here, to, writes(value.clone()))?, weight.clone()));
        }
        Ok(self.roll(ends, odds.leak.clone()))
    }

    fn changed_setting(&mut self, change: impl FnOnce(&mut Setting)) -> Value {
        let mut setting = self.settings[self.setting].clone();
        change(&mut setting);
        self.atoms.value(Atom::of_index(self.settings.insert_full(setting).0))
    }

    /// `values` are the local and the indexes.
    fn in_store<T>(
        &mut self,
        store: &Store,
        slots: usize,
        values: &[Value],
        inner: impl FnOnce(&mut crate::eval::Machine<'p>, &[PathStep]) -> Result<T, Stop>,
    ) -> Solve<T> {
        let (path, fill) = (path_of(store, &values[1..]), |slots: &mut [Value]| {
            slots[store.slot] = values[0].clone()
        });
        Ok(self.solver.machine.with_frame(slots, fill, |machine| inner(machine, &path))?)
    }

    fn waits(&mut self, receiver: Receiver, slots: usize, values: &[Value]) -> Solve<bool> {
        Ok(match receiver {
            Receiver::Change(change) => self.solver.machine.field_waits(&values[0], change.field),
            Receiver::Store(store) => self
                .in_store(store, slots, values, |machine, path| machine.store_waits(store, path))?,
            Receiver::Argument(Apply { method: Some(_), .. }, 0) => {
                self.solver.machine.waits(&Callee::Value(values[0].clone()), 0, None)
            }
            Receiver::Argument(apply, position) => {
                let (callee, passes_receiver) = self.callee(apply, values)?;
                let name = apply.args[position].name.map(|(name, _)| name);
                self.solver.machine.waits(&callee, position - usize::from(!passes_receiver), name)
            }
        })
    }

    /// What a call calls, and whether the first argument as written is passed to it. `values` are
    /// what the callee's name means and then the arguments.
    fn callee(&mut self, apply: &Apply, values: &[Value]) -> Solve<(Callee, bool)> {
        let Some(method) = &apply.method else {
            return Ok((Callee::Value(values[0].clone()), true));
        };
        let found = Some(values[0].clone()).filter(Value::is_callable);
        let (callee, receiver) = self.solver.machine.method(values[1].clone(), method, found)?;
        Ok((callee, receiver.is_some()))
    }

    pub(super) fn callee_and_arguments(
        &mut self,
        apply: &Apply,
        values: &[Value],
    ) -> Solve<(Callee, SmallVec<[Passed; 4]>)> {
        let (callee, passes_first) = self.callee(apply, values)?;
        let args = apply.args.iter().zip(&values[1..]).skip(usize::from(!passes_first));
        Ok((
            callee,
            args.map(|(arg, value)| self.solver.machine.pass(arg, value.clone())).collect(),
        ))
    }

    /// A top-level `let` that rolls or chooses is called at its own line, so that no earlier choice
    /// can know its value.
    fn define(&mut self, here: Here<'_, 'p>, global: GlobalId) -> Solve<Step> {
        let machine = &mut *self.solver.machine;
        match machine.global(global).map_err(Halt::from) {
            Ok(_) => return self.branch(here, true),
            Err(Halt::Undecided) => drop(machine.take_signal()),
            Err(halt) if halt.needs_a_node() => {}
            Err(halt) => return Err(halt),
        }
        let GlobalValue::Code(code) = self.solver.program[global].value else {
            return Err(Halt::Global(global));
        };
        self.unrolled.get_or_insert_with(|| machine.globals.clone());
        self.sites[here.site.index()].chooses = true;
        let frame = vec![Value::Unset; self.solver.program[code].frame_size];
        self.enter(here, here.point.exits[1], Target::Code(code, frame), &[])
    }
}
