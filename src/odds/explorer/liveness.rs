//! Which registers are read later, and which of those are only added into the routine's result.
//!
//! A register that is only added to need not be part of a state. If its sum goes nowhere, it can be
//! set to 0. If it goes into the result, best play can collect it on the way and then set it to 0.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::odds::analysis::facts::Analysis;
use crate::odds::analysis::tree::slots_of;
use crate::odds::explorer::routine::{Op, Point, PointId, Register, Routine};
use crate::program::{Builtin, CodeId, ExprKind, Program, Symbol, Type};
use crate::syntax::ast::BinaryOp;

/// What becomes of the value in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    /// It is only added to, on paths that never return.
    Unending,
    /// On every path the result is this many times the value, plus what owes nothing to it.
    Times(i64),
    /// It only goes into these fields of the result.
    Into(Fields),
    /// Only these fields of it are read.
    Reads(Fields),
    Inspected,
}

/// Names of fields, as bits. Two names may share a bit, which only keeps more in the states.
type Fields = u64;

fn field(program: &Program, name: Symbol) -> Fields {
    1 << (FxBuildHasher.hash_one(&program[name]) % 64)
}

/// What the liveness of a routine rests on.
pub(crate) struct Surroundings<'a, 'p> {
    pub program: &'p Program,
    pub analysis: &'a Analysis<'p>,
    /// The functions whose use of their arguments is known. Any other inspects them.
    pub callees: FxHashMap<CodeId, Rc<Routine<'p>>>,
}

impl Use {
    /// Whether the value itself matters, whatever becomes of the result.
    pub fn is_looked_at(self) -> bool {
        matches!(self, Use::Reads(_) | Use::Inspected)
    }

    /// Two uses together, where they are not both sums.
    fn join(self, other: Use) -> Use {
        match (self, other) {
            (Use::Into(a), Use::Into(b)) => Use::Into(a | b),
            (Use::Reads(a), Use::Reads(b)) => Use::Reads(a | b),
            (own @ (Use::Into(_) | Use::Reads(_)), Use::Times(0) | Use::Unending)
            | (Use::Times(0) | Use::Unending, own @ (Use::Into(_) | Use::Reads(_))) => own,
            _ => Use::Inspected,
        }
    }

    /// One use on one path and the other on another.
    fn or(self, other: Use) -> Use {
        match (self, other) {
            (Use::Unending, other) | (other, Use::Unending) => other,
            _ if self == other => self,
            _ => self.join(other),
        }
    }

    /// Both uses on the same path.
    fn and(self, other: Use) -> Use {
        match (self, other) {
            (Use::Times(a), Use::Times(b)) => a.checked_add(b).map_or(Use::Inspected, Use::Times),
            (Use::Times(_) | Use::Unending, Use::Times(_) | Use::Unending) => Use::Unending,
            _ => self.join(other),
        }
    }

    /// The use of a value that goes, as `self`, into one that is used as `outer`.
    pub fn within(self, outer: Use) -> Use {
        match (self, outer) {
            (Use::Inspected | Use::Reads(_) | Use::Times(0) | Use::Unending, _) => self,
            (Use::Into(_), Use::Times(0)) => outer,
            (Use::Into(_), Use::Times(_)) => self,
            (Use::Into(own), Use::Reads(read)) if own & read == 0 => Use::Times(0),
            (Use::Into(_), Use::Reads(_)) => Use::Inspected,
            (Use::Times(a), Use::Times(b)) => a.checked_mul(b).map_or(Use::Inspected, Use::Times),
            _ => outer,
        }
    }
}

/// The registers that are read after some point, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Live {
    pub registers: Vec<(Register, Use)>,
    /// Some path from here returns.
    ends: bool,
}

impl Live {
    fn position(&self, register: Register) -> Result<usize, usize> {
        self.registers.binary_search_by_key(&register, |(own, _)| *own)
    }

    pub fn has(&self, register: Register) -> bool {
        self.position(register).is_ok()
    }

    pub fn use_of(&self, register: Register) -> Use {
        let unread = if self.ends { Use::Times(0) } else { Use::Unending };
        self.position(register).map_or(unread, |at| self.registers[at].1)
    }

    fn set(&mut self, register: Register, usage: Use) {
        match self.position(register) {
            Ok(at) => self.registers[at].1 = usage,
            Err(at) => self.registers.insert(at, (register, usage)),
        }
    }

    fn read(&mut self, register: Register, usage: Use) {
        self.set(register, self.use_of(register).and(usage));
    }

    fn without(mut self, written: impl IntoIterator<Item = Register>) -> Live {
        for register in written {
            self.registers.retain(|(own, _)| *own != register);
        }
        self
    }

    fn or(self, other: &Live) -> Live {
        if self == Live::default() {
            return other.clone();
        }
        let mut both = Live { registers: self.registers.clone(), ends: self.ends || other.ends };
        for &(register, _) in self.registers.iter().chain(&other.registers) {
            both.set(register, self.use_of(register).or(other.use_of(register)));
        }
        both
    }
}

/// Fills in the routine's `live`, and leaves out of each whole expression's reads those that its
/// parts turn out not to need.
pub(crate) fn work_out(routine: &mut Routine, around: &Surroundings) {
    routine.live = vec![Live::default(); routine.points.len()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (index, point) in routine.points.iter().enumerate() {
            let mut live = before(routine, point, around);
            live.set(routine.caller(), Use::Inspected);
            live.set(point.setting, Use::Inspected);
            if live != routine.live[index] {
                let live = live.or(&routine.live[index]);
                has_changed |= live != routine.live[index];
                routine.live[index] = live;
            }
        }
    }
    for (point, live) in routine.points.iter_mut().zip(&routine.live) {
        if matches!(point.op, Op::Whole { .. }) {
            point.reads.retain(|register| live.has(*register));
        }
    }
}

fn before(routine: &Routine, point: &Point, around: &Surroundings) -> Live {
    let at = |point: PointId| routine.live[point.0].clone();
    let after_any =
        || point.exits.iter().fold(Live::default(), |live, exit| live.or(&routine.live[exit.0]));
    let mut live = match point.op {
        Op::Whole { parts: Some(parts), .. } => return at(parts),
        Op::Whole { code, jumps, .. } => {
            let usage = &around.analysis.of(&code[0]).usage;
            let defined = usage.defines.list().into_iter().map(Register);
            let mut live = after_any().without(defined.chain(point.into));
            let exits =
                [jumps.broke.filter(|_| usage.breaks), jumps.continued.filter(|_| usage.continues)];
            live = exits.into_iter().flatten().fold(live, |live, exit| live.or(&at(exit)));
            if usage.returns {
                live = live.or(&at(routine.end).without([routine.result()]));
            }
            for (register, own) in &mut live.registers {
                if usage.assigns.has(register.0) {
                    *own = Use::Inspected;
                }
            }
            live
        }
        Op::Return => {
            return Live { registers: vec![(routine.result(), Use::Times(1))], ends: true };
        }
        Op::Leave { sums } => {
            let mut live = Live { registers: Vec::new(), ends: true };
            for (place, &register) in point.reads.iter().enumerate() {
                live.set(register, if place < sums { Use::Times(0) } else { Use::Inspected });
            }
            return live;
        }
        Op::IfUnset => {
            let mut live = after_any();
            live.set(point.reads[0], routine.live[point.exits[1].0].use_of(point.reads[0]));
            return live;
        }
        Op::Unpack(pattern) => after_any().without(slots_of(pattern).into_iter().map(Register)),
        Op::Next => at(point.exits[0]).without(point.into).or(&at(point.exits[1])),
        Op::Each(_) => after_any().without([routine.result()]),
        Op::Operate(expr) if matches!(expr.kind, ExprKind::Builtin(Builtin::Fail, _)) => {
            Live::default()
        }
        _ => after_any().without(point.into),
    };
    let value_use = match (point.into, point.exits.first()) {
        (Some(into), Some(next)) => routine.live[next.0].use_of(into),
        _ => Use::Times(0),
    };
    for (place, &register) in point.reads.iter().enumerate() {
        live.read(register, share_in_value(routine, point, place, around).within(value_use));
    }
    live
}

/// How one of a point's operands goes into the value that the point gives.
fn share_in_value(routine: &Routine, point: &Point, place: usize, around: &Surroundings) -> Use {
    let of_sum = |op| match op {
        BinaryOp::Subtract if place == 1 => Use::Times(-1),
        BinaryOp::Add | BinaryOp::Subtract => Use::Times(1),
        _ => Use::Inspected,
    };
    match point.op {
        Op::Read => Use::Times(1),
        Op::Update(op) => of_sum(op),
        Op::Operate(expr) => match &expr.kind {
            ExprKind::Binary(BinaryOp::Multiply, sides) => match sides[1 - place].kind {
                ExprKind::Int(factor) => Use::Times(factor),
                _ => Use::Inspected,
            },
            ExprKind::Binary(op, _) => of_sum(*op),
            ExprKind::Negate(_) => Use::Times(-1),
            ExprKind::Check(_, expected) if expected.ty == Type::Number => Use::Times(1),
            ExprKind::Record(shape, _) => {
                Use::Into(field(around.program, around.program[*shape][place]))
            }
            ExprKind::Field(_, name) => Use::Reads(field(around.program, *name)),
            ExprKind::Call(code, args) => {
                let of =
                    |callee: &Routine| callee.live[callee.start.0].use_of(Register(args[place].0));
                match around.callees.get(code) {
                    _ if Some(*code) == routine.code => of(routine),
                    callee => callee.map_or(Use::Inspected, |callee| of(callee)),
                }
            }
            _ => Use::Inspected,
        },
        _ => Use::Inspected,
    }
}
