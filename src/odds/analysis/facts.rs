//! What each expression does with the slots of its frame, worked out before it is solved.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::odds::analysis::order::Orders;
use crate::odds::analysis::recursion::Recursions;
use crate::odds::analysis::tree::{children, slots_of};
use crate::odds::analysis::usage::{Usage, Usages};
use crate::program::Slots;
use crate::program::{Code, CodeId, Expr, ExprKind, Program, Role, Slot};

/// The slots that are read later, for each way of leaving an expression.
#[derive(Clone, Default)]
struct Future {
    after: Slots,
    at_break: Slots,
    at_continue: Slots,
    /// The expression's value is its function's.
    tail: bool,
    /// A `return` here ends a function, in the world that it was called in.
    may_defer: bool,
}

impl Future {
    fn on_jumps(&self, usage: &Usage) -> Slots {
        let only_if = |jumps, live: &Slots| if jumps { live.clone() } else { Slots::default() };
        only_if(usage.breaks, &self.at_break).or(&only_if(usage.continues, &self.at_continue))
    }

    fn before(&self, usage: &Usage) -> Slots {
        usage.reads.or(&self.after.without(&usage.defines)).or(&self.on_jumps(usage))
    }

    fn followed_by(&self, after: Slots) -> Future {
        Future { after, tail: false, ..self.clone() }
    }
}

/// An expression in its place.
#[derive(Debug)]
pub(crate) struct Facts {
    pub id: usize,
    /// The function that it was studied as a part of.
    pub code: CodeId,
    pub usage: Usage,

    /// The slots that it reads.
    pub inputs: Vec<Slot>,
    /// The slots that it may assign and that are read later.
    pub outputs: Vec<Slot>,
    /// The slots that it only adds to.
    pub adds: Slots,
    /// The slots that it may read without that being their last use.
    pub copied: Slots,
    /// Those of them that must be fit to copy before it starts. A choice leaves that to each
    /// branch, for the slots that end with it.
    pub copies: Vec<Slot>,
    /// The slots of its function in which the order of a list makes no difference.
    pub unordered: Slots,
    /// It has parts that are run one after another, or instead of one another.
    pub is_compound: bool,
    /// The slots that it touches and that nothing reads afterwards.
    pub dead: Vec<Slot>,
    pub live_before: Slots,
    pub live_after: Slots,
    /// The slots that the loop around it carries from turn to turn.
    pub carried: Slots,
    /// It may `break`, `continue` or `return`.
    pub jumps: bool,
    /// For a call that ends a function: that function.
    pub ends: Option<CodeId>,
    /// For a `for`: the same about its turns, once the list is known.
    pub turns: Option<Rc<Facts>>,
    /// It has been seen to roll, so the ordinary evaluator is seldom tried again.
    pub rolls: Cell<bool>,
    /// The work that trying the evaluator all the same has saved, less what it has wasted.
    pub trust: Cell<i64>,
    /// Rises when a remembered result is reused, and falls when one has to be worked out.
    credit: Cell<i32>,
    /// The question at hand has looked at it.
    is_in_use: Cell<bool>,
}

impl Facts {
    /// Whether its value is all that comes of it.
    pub fn is_pure(&self) -> bool {
        self.outputs.is_empty() && !self.jumps
    }

    pub fn is_worth_remembering(&self) -> bool {
        self.credit.get() > 0 || self.inputs.is_empty()
    }

    pub fn note_lookup(&self, found: bool) {
        self.credit.set(self.credit.get().saturating_add(if found { 8 } else { -1 }));
    }
}

/// How many results are remembered for an expression before any has to prove useful.
const FIRST_CREDIT: i32 = 300;
/// Code that has rolled is left to the solver about this many times before it is tried again.
const FIRST_TRUST: i64 = -20;

pub(crate) struct Analysis<'p> {
    program: &'p Program,
    usages: Usages<'p>,
    facts: FxHashMap<*const Expr, Rc<Facts>>,
    /// Those that the question at hand has looked at.
    in_use: RefCell<Vec<Rc<Facts>>>,
    made: usize,
    code: CodeId,
    orders: Orders,
    recursions: Recursions,
    unordered: Slots,
}

/// What has been worked out about a program. It is the same for every question, so the machine
/// keeps it from one to the next.
#[derive(Default)]
pub(crate) struct Studies {
    usages: FxHashMap<*const Expr, Rc<Usage>>,
    facts: FxHashMap<*const Expr, Rc<Facts>>,
    made: usize,
    orders: Orders,
    recursions: Recursions,
}

impl<'p> Analysis<'p> {
    pub fn new(program: &'p Program, studies: Studies) -> Self {
        let Studies { usages, facts, made, orders, recursions } = studies;
        let (usages, (in_use, code, unordered)) =
            (Usages { program, known: usages }, Default::default());
        Analysis { program, usages, facts, in_use, made, code, orders, recursions, unordered }
    }

    /// Hands the studies over, without what this question has found out about its own values.
    pub fn take_studies(&mut self) -> Studies {
        let Analysis { usages, facts, in_use, made, orders, recursions, .. } =
            std::mem::replace(self, Analysis::new(self.program, Studies::default()));
        for own in in_use.take().iter().flat_map(|own| own.turns.iter().chain([own])) {
            own.is_in_use.set(false);
            own.rolls.set(false);
            own.trust.set(FIRST_TRUST);
            own.credit.set(FIRST_CREDIT);
        }
        Studies { usages: usages.known, facts, made, orders, recursions }
    }

    /// Whether each of two functions leads to the other. One may be asked about with itself.
    pub fn recur_together(&mut self, one: CodeId, other: CodeId) -> bool {
        self.recursions.join(self.program, one, other)
    }

    /// The facts of a code's body. A Roll that was studied as part of the function around it keeps
    /// those facts, which only count more slots as live.
    pub fn of_code(&mut self, id: CodeId) -> Rc<Facts> {
        let Code { body, role, .. } = &self.program[id];
        if !self.facts.contains_key(&std::ptr::from_ref(body)) {
            let is_function = matches!(role, Role::Function | Role::Table);
            self.code = id;
            let observed = self.orders.observed_in(self.program, &mut self.usages, id);
            let all: Slots = (0..self.program[id].frame_size).collect();
            self.unordered = observed.map(|it| all.without(&it)).unwrap_or_default();
            self.place(
                body,
                &Future { tail: is_function, may_defer: is_function, ..Future::default() },
            );
        }
        self.of(body)
    }

    /// The facts of a part of some code that has been through [`Self::of_code`].
    #[inline]
    pub fn of(&self, expr: &Expr) -> Rc<Facts> {
        let facts = &self.facts[&std::ptr::from_ref(expr)];
        if !facts.is_in_use.replace(true) {
            self.in_use.borrow_mut().push(facts.clone());
        }
        facts.clone()
    }

    /// Records the facts of an expression and its parts. Gives the slots that it copies.
    fn place(&mut self, expr: &'p Expr, future: &Future) -> Slots {
        use ExprKind::*;
        let parts = children(self.program, expr);
        let also = |slot: Slot| future.after.or(&[slot].into_iter().collect());
        let except = |slots: Vec<Slot>| future.after.without(&slots.into_iter().collect());
        let mut turns = std::option::Option::None;
        let copies = match &expr.kind {
            Local(_) | Take(_) => self.usages.of(expr).reads.and(&future.after),
            // What is captured may be read any number of times.
            Roll(_) | Closure(_) => self.usages.of(expr).reads.clone(),
            Block(_) => self.place_in_order(&parts, future),
            And(_) | Or(_) | Assert(_) | Default(..) => {
                let usage = self.usages.of(expr);
                let read_later = if let Default(..) = expr.kind {
                    usage.reads.clone()
                } else {
                    Slots::default()
                };
                self.place_choice(&parts, &future.followed_by(future.after.or(&read_later)), true)
            }
            If(branches, otherwise) => self.place_if(branches, otherwise, future),
            Match(_) => self.place_choice(&parts, future, false),
            Assign(slot, value) => self.place(value, &future.followed_by(except(vec![*slot]))),
            Unpack(names, value) => self.place(value, &future.followed_by(except(slots_of(names)))),
            Update(slot, _, value) => self.place(value, &future.followed_by(also(*slot))),
            Store(store) => {
                let copies = self.place_in_order(&parts, &future.followed_by(also(store.slot)));
                copies.or(&[store.slot].into_iter().collect())
            }
            Return(value) => {
                let after = Slots::default();
                self.place(value, &Future { after, tail: future.may_defer, ..future.clone() })
            }
            For(pattern, _) => {
                let turn = Usage::assigning(slots_of(pattern)).then(&self.usages.of(parts[1]));
                let head = future.before(&turn.repeated());
                let copies = self.place_body(parts[1], &head, future);
                turns = Some(self.facts_of(Rc::new(turn.repeated()), &copies, future));
                copies.or(&self.place(parts[0], &future.followed_by(head)))
            }
            While(_) => {
                let head = future.before(&self.usages.of(expr));
                let body = self.usages.of(parts[1]);
                let tested = future.after.or(&body.reads).or(&head);
                let copies = self.place_body(parts[1], &head, future);
                copies.or(&self.place(parts[0], &future.followed_by(tested)))
            }
            Within(_) | Rigged(_) => self.place_in_order(
                &parts,
                &Future { tail: false, may_defer: false, ..future.clone() },
            ),
            Apply(apply) => {
                // What the callee's name may mean is looked at, whichever is called.
                let names = self.usages.in_order(&parts[..apply.candidates.len()]).reads;
                names.or(&self.place_in_order(&parts, &future.followed_by(future.after.clone())))
            }
            _ => self.place_in_order(&parts, &future.followed_by(future.after.clone())),
        };
        let usage = self.usages.of(expr);
        let mut facts = self.facts_of(usage.clone(), &copies, future);
        let is_choice = |expr: &Expr| matches!(expr.kind, If(..) | Match(_));
        if is_choice(expr)
            || matches!(&expr.kind, Assign(_, value) | Return(value) if is_choice(value))
        {
            let later = future.after.or(&future.on_jumps(&usage));
            facts.copies.retain(|&slot| later.has(slot));
        }
        facts.is_compound = is_choice(expr)
            || matches!(expr.kind, Block(_) | And(_) | Or(_) | For(..) | While(_))
            || matches!(&expr.kind, Assign(_, value) | Return(value) if self.of(value).is_compound);
        facts.turns = turns.map(Rc::new);
        self.facts.insert(expr, Rc::new(facts));
        copies
    }

    fn place_in_order(&mut self, parts: &[&'p Expr], future: &Future) -> Slots {
        let (mut future, mut copies) = (future.clone(), Slots::default());
        for part in parts.iter().rev() {
            copies = copies.or(&self.place(part, &future));
            future = future.followed_by(future.before(&self.usages.of(part)));
        }
        copies
    }

    /// A first part, and then one of the others, or none of them if they are optional.
    fn place_choice(&mut self, parts: &[&'p Expr], future: &Future, optional: bool) -> Slots {
        let mut live = if optional { future.after.clone() } else { Slots::default() };
        let mut copies = Slots::default();
        for row in &parts[1..] {
            copies = copies.or(&self.place(row, future));
            live = live.or(&future.before(&self.usages.of(row)));
        }
        copies.or(&self.place(parts[0], &future.followed_by(live)))
    }

    fn place_if(
        &mut self,
        branches: &'p [[Expr; 2]],
        otherwise: &'p Expr,
        future: &Future,
    ) -> Slots {
        let mut copies = self.place(otherwise, future);
        let mut live = future.before(&self.usages.of(otherwise));
        for [condition, branch] in branches.iter().rev() {
            let tested = future.followed_by(live.or(&future.before(&self.usages.of(branch))));
            copies = copies.or(&self.place(branch, future)).or(&self.place(condition, &tested));
            live = tested.before(&self.usages.of(condition));
        }
        copies
    }

    fn place_body(&mut self, body: &'p Expr, head: &Slots, future: &Future) -> Slots {
        let (at_break, at_continue) = (future.after.clone(), head.clone());
        self.place(body, &Future { at_break, at_continue, ..future.followed_by(head.clone()) })
    }

    fn facts_of(&mut self, usage: Rc<Usage>, copies: &Slots, future: &Future) -> Facts {
        self.made += 1;
        Facts {
            id: self.made,
            code: self.code,
            inputs: usage.reads.list(),
            outputs: usage.assigns.and(&future.after.or(&future.on_jumps(&usage))).list(),
            adds: usage.assigns.without(&usage.inspects),
            copied: copies.clone(),
            copies: copies.and(&usage.reads).list(),
            unordered: self.unordered.clone(),
            is_compound: false,
            dead: usage.reads.or(&usage.assigns).without(&future.after).list(),
            live_before: future.before(&usage),
            live_after: future.after.clone(),
            carried: future.at_continue.clone(),
            jumps: usage.breaks || usage.continues || usage.returns,
            ends: future.tail.then_some(self.code),
            turns: None,
            rolls: Cell::new(false),
            trust: Cell::new(FIRST_TRUST),
            credit: Cell::new(FIRST_CREDIT),
            is_in_use: Cell::new(false),
            usage: Usage::clone(&usage),
        }
    }
}
