//! The points of the routines in use, each with the tables that one exploration keeps for it.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::odds::analysis::tree::children;
use crate::odds::explorer::atoms::Atom;
use crate::odds::explorer::liveness::Use;
use crate::odds::explorer::lowering::Lowering;
use crate::odds::explorer::routine::{Each, Op, PointId, Register, Routine};
use crate::odds::explorer::table::Table;
use crate::odds::explorer::{Explorer, Source};
use crate::odds::weights::weight::Weight;
use crate::program::{Builtin, CodeId, ExprKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SiteId(pub u32);

impl SiteId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A routine's share of the explorer's sites and registers. A recursive call uses the same share,
/// once its caller's registers have been put away.
#[derive(Clone)]
pub(super) struct Instance<'p> {
    pub routine: Rc<Routine<'p>>,
    first_site: u32,
    first_register: u32,
}

impl Instance<'_> {
    pub fn site(&self, point: PointId) -> SiteId {
        SiteId(self.first_site + point.0 as u32)
    }

    /// Where a register is in the explorer's register file.
    pub fn index(&self, register: Register) -> u32 {
        self.first_register + register.0 as u32
    }

    pub fn register(&self, index: u32) -> Register {
        Register((index - self.first_register) as usize)
    }
}

/// What the walk does at a site. All but the last need neither the solver nor a look-up.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Goto(SiteId),
    Copy { from: u32, into: u32, next: SiteId },
    Set { atom: Atom, into: u32, next: SiteId },
    Branch { on: u32, yes: SiteId, no: SiteId },
    Return { result: u32, caller: u32 },
    Leave,
    Step,
}

/// Whether states are looked up at a site, so that those that are the same go on as one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Merging {
    Always,
    /// For as long as that finds some.
    OnTrial,
    /// Only if they become nodes here.
    Never,
}

pub(super) struct Site {
    pub action: Action,
    pub merging: Merging,
    /// Whether its `sums` are collected here.
    pub collects: bool,
    /// It has been seen to lead to a `choose`.
    pub chooses: bool,
    /// Whether its steps are worth keeping.
    pub remembers: bool,
    pub instance: u32,
    /// How many states have met an earlier one here, and how many have asked for a step.
    pub merged: usize,
    pub asked: usize,
    /// How many of its steps have been worked out whole, and how many moves those have in all.
    pub answers: usize,
    pub moves: usize,
    /// The node that each state here leads to.
    pub states: Table,
    /// The step for each setting of the registers that it reads.
    pub steps: Table,
    /// For a call: the caller that stands for each frame that has waited here.
    pub frames: Option<Box<Table>>,
    /// The live registers that are only added to, and what becomes of each.
    pub sums: SmallVec<[(u32, Use); 1]>,
}

impl<'p, W: Weight> Explorer<'_, '_, 'p, W> {
    pub(super) fn place(&self, site: SiteId) -> (&Instance<'p>, PointId) {
        let instance = &self.instances[self.sites[site.index()].instance as usize];
        (instance, PointId((site.0 - instance.first_site) as usize))
    }

    pub(super) fn instance_of_code(&mut self, code: CodeId) -> Instance<'p> {
        let (source, slots) = (Source::Code(code), self.solver.program[code].frame_size);
        if let Some(&known) = self.instance_of.get(&source) {
            return self.instances[known].clone();
        }
        let has_counts = self.solver.analysis.of_code(code).usage.loops && self.is_game;
        let callees = if has_counts { self.plain_callees(code) } else { FxHashMap::default() };
        self.instance(source, slots, |lowering| lowering.of_code(code, callees), |_, _| false)
    }

    /// The functions without a loop that some code calls, which it may be handing a count to.
    fn plain_callees(&mut self, code: CodeId) -> FxHashMap<CodeId, Rc<Routine<'p>>> {
        let program = self.solver.program;
        let (mut callees, mut waiting) = (FxHashMap::default(), vec![&program[code].body]);
        while let Some(expr) = waiting.pop() {
            if let ExprKind::Call(callee, _) = expr.kind
                && !self.solver.analysis.of_code(callee).usage.loops
            {
                callees.insert(callee, self.instance_of_code(callee).routine);
            }
            waiting.extend(children(program, expr));
        }
        callees
    }

    pub(super) fn instance_of_each(&mut self, builtin: Builtin) -> Instance<'p> {
        self.instance(Source::Each(builtin), Each::SLOTS, |it| it.of_each(builtin), |_, _| false)
    }

    /// The registers that `is_fixed` picks hold the same in every state, so no key includes them.
    pub(super) fn instance(
        &mut self,
        source: Source,
        slots: usize,
        lower: impl FnOnce(Lowering<'_, 'p>) -> Routine<'p>,
        is_fixed: impl Fn(&Routine, Register) -> bool,
    ) -> Instance<'p> {
        if let Some(&known) = self.instance_of.get(&source) {
            return self.instances[known].clone();
        }
        let solver = &mut *self.solver;
        let routine = solver.routines.lowered.entry(source.clone()).or_insert_with(|| {
            Rc::new(lower(Lowering::new(solver.program, &solver.analysis, slots)))
        });
        let instance = Instance {
            routine: routine.clone(),
            first_site: self.sites.len() as u32,
            first_register: self.registers.len() as u32,
        };
        let (routine, number) = (&instance.routine, self.instances.len());
        self.registers.resize(self.registers.len() + routine.meanings.len(), Atom::NONE);
        let table = |registers: &mut dyn Iterator<Item = Register>| {
            let varying = registers.filter(|&register| !is_fixed(routine, register));
            Table::new(varying.map(|register| instance.index(register)))
        };
        for (point, live) in routine.points.iter().zip(&routine.live) {
            let is_sum = |(register, usage): &&(Register, Use)| {
                !usage.is_looked_at() && !is_fixed(routine, *register)
            };
            let sums = live.registers.iter().filter(is_sum);
            let sums: SmallVec<_> = sums.map(|&(it, usage)| (instance.index(it), usage)).collect();
            self.sites.push(Site {
                action: action(&instance, point),
                merging: match point.op {
                    Op::Turn => Merging::Always,
                    Op::Whole { .. } => Merging::OnTrial,
                    _ => Merging::Never,
                },
                collects: !sums.is_empty()
                    && matches!(point.op, Op::Start | Op::Turn | Op::Leave { .. }),
                chooses: false,
                remembers: true,
                instance: number as u32,
                merged: 0,
                asked: 0,
                answers: 0,
                moves: 0,
                states: table(&mut live.registers.iter().map(|(register, _)| *register)),
                steps: table(&mut point.reads.iter().copied().chain([point.setting])),
                frames: None,
                sums,
            });
        }
        self.instance_of.insert(source, number);
        self.instances.push(instance.clone());
        instance
    }
}

fn action(instance: &Instance, point: &super::routine::Point) -> Action {
    let exit = |place: usize| instance.site(point.exits[place]);
    let read = || instance.index(point.reads[0]);
    match (point.op, point.into.map(|into| instance.index(into))) {
        (Op::Start | Op::Turn, _) | (Op::Read, None) => Action::Goto(exit(0)),
        (Op::Read, Some(into)) => Action::Copy { from: read(), into, next: exit(0) },
        (Op::Set(atom), Some(into)) => Action::Set { atom, into, next: exit(0) },
        (Op::Branch, _) => Action::Branch { on: read(), yes: exit(0), no: exit(1) },
        (Op::Return, _) => {
            Action::Return { result: read(), caller: instance.index(instance.routine.caller()) }
        }
        (Op::Leave { .. }, _) => Action::Leave,
        _ => Action::Step,
    }
}
