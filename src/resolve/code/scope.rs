//! The locals of a function, what it captures, and code that may wait as a Roll.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Resolver;
use crate::diagnostic::Span;
use crate::program::{Captured, Code, CodeId, Expr, GlobalId, Slot, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Storage {
    Local(Slot),
    /// A top-level `let` that a declaration reads.
    Global(GlobalId),
}

#[derive(Clone, Debug)]
pub(crate) struct Var {
    pub storage: Storage,
    pub span: Span,
    pub ty: Type,
    pub may_be_callable: bool,
    pub is_untyped_param: bool,
}

impl Var {
    pub fn new(storage: Storage, span: Span, ty: Type) -> Var {
        Var { storage, span, may_be_callable: ty.may_be_callable(), ty, is_untyped_param: false }
    }
}

/// Something that code does with its frame, in the order written.
#[derive(Clone, Copy)]
pub(super) enum Event {
    Read(Slot),
    Write(Slot, Span),
    /// `return`, or `break` or `continue` with the number of loops around it.
    Jump(usize, Span),
}

#[derive(Default)]
pub(super) struct Frame {
    pub size: usize,
    pub is_function: bool,
    /// How many loops stand around the code being resolved.
    pub loops: usize,
    pub captures: Vec<(Slot, Slot)>,
    pub events: Vec<Event>,
    /// For each name, what it has meant in the blocks still open, innermost last.
    vars: FxHashMap<String, Vec<Var>>,
    declared: Vec<String>,
    /// What each slot is called, even after its block has closed.
    slot_names: FxHashMap<Slot, Captured>,
}

impl Frame {
    pub fn declare(&mut self, name: &str, var: Var) {
        if let Storage::Local(slot) = var.storage {
            self.slot_names.insert(slot, Captured { name: name.into(), span: var.span });
        }
        self.vars.entry(name.into()).or_default().push(var);
        self.declared.push(name.into());
    }

    pub fn innermost(&self, name: &str) -> Option<&Var> {
        self.vars.get(name)?.last()
    }

    /// Every local in scope, hidden ones too.
    pub fn all(&self) -> impl Iterator<Item = (&String, &Var)> {
        self.vars.iter().flat_map(|(name, vars)| vars.iter().map(move |var| (name, var)))
    }

    /// What each name means now, in order of first declaration.
    pub fn in_scope(&self) -> Vec<(String, Var)> {
        let mut seen = FxHashSet::default();
        let names = self.declared.iter().filter(|name| seen.insert(*name));
        names.filter_map(|name| Some((name.clone(), self.innermost(name)?.clone()))).collect()
    }

    pub fn new_slot(&mut self) -> Slot {
        self.size += 1;
        self.size - 1
    }

    /// The slot in which this function holds its copy of a slot of the one around it.
    fn capture(&mut self, outer: Slot) -> Slot {
        let known =
            self.captures.iter().find(|capture| capture.0 == outer).map(|capture| capture.1);
        known.unwrap_or_else(|| {
            let slot = self.new_slot();
            self.captures.push((outer, slot));
            slot
        })
    }
}

impl Resolver<'_> {
    /// Declares a local in a new slot.
    pub(super) fn bind(&mut self, name: &str, span: Span, ty: Type) -> Slot {
        let slot = self.frame.new_slot();
        self.frame.declare(name, Var::new(Storage::Local(slot), span, ty));
        slot
    }

    /// Resolves `inner`, and then forgets the names that it declared.
    pub(super) fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.frame.declared.len();
        let result = inner(self);
        for name in self.frame.declared.split_off(before) {
            self.frame.vars.get_mut(&name).and_then(Vec::pop);
        }
        result
    }

    /// The locals of this name, innermost first, each with the level of its function.
    pub(super) fn vars<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (usize, &'a Var)> {
        let frames = self.outer.iter().enumerate().chain([(self.outer.len(), &self.frame)]).rev();
        frames.flat_map(move |(level, frame)| {
            frame.vars.get(name).into_iter().flatten().rev().map(move |var| (level, var))
        })
    }

    pub(super) fn local_names(&self) -> Vec<&str> {
        let frames = self.outer.iter().chain([&self.frame]).rev();
        frames.flat_map(|frame| frame.declared.iter().rev().map(String::as_str)).collect()
    }

    /// Notes a read of a slot of the function at `level`, and gives the slot that holds it here.
    pub(super) fn read(&mut self, level: usize, mut slot: Slot) -> Slot {
        let mut name = None;
        for (steps, frame) in self.outer.iter_mut().chain([&mut self.frame]).skip(level).enumerate()
        {
            if steps == 0 {
                name = frame.slot_names.get(&slot).cloned();
            } else {
                slot = frame.capture(slot);
                frame.slot_names.extend(name.clone().map(|name| (slot, name)));
            }
            frame.events.push(Event::Read(slot));
        }
        slot
    }

    /// What some slots of the function being resolved are called.
    pub(super) fn capture_names(&self, slots: impl IntoIterator<Item = Slot>) -> Vec<Captured> {
        let named = |slot| {
            let local = self.frame.slot_names.get(&slot).cloned().unwrap_or_default();
            match self.fields.and_then(|(_, field)| field).filter(|_| local.is_entry()) {
                Some(field) => {
                    let name = [Captured::ENTRY_OF, &self.loader.program[field]].concat();
                    Captured { name: name.into(), ..local }
                }
                None => local,
            }
        };
        slots.into_iter().map(named).collect()
    }

    /// Resolves an expression that can be evaluated in place, or kept as a Roll.
    pub(super) fn waiting(&mut self, span: Span, inner: impl FnOnce(&mut Self) -> Expr) -> CodeId {
        let (first_event, first_slot, loops) =
            (self.frame.events.len(), self.frame.size, self.frame.loops);
        let body = inner(self);
        let frame = &self.frame;
        let is_outer = |slot: Slot| {
            slot < first_slot || frame.captures.iter().any(|capture| capture.1 == slot)
        };
        let (mut captures, mut escape) = (Vec::new(), None);
        for event in &frame.events[first_event..] {
            match *event {
                Event::Read(slot) if is_outer(slot) => captures.push((slot, slot)),
                Event::Write(slot, at) if is_outer(slot) => escape = escape.or(Some(at)),
                Event::Jump(depth, at) if depth <= loops => escape = escape.or(Some(at)),
                _ => {}
            }
        }
        captures.sort_unstable();
        captures.dedup();
        let own_slots = if frame.size > first_slot { frame.size } else { 0 };
        let frame_size = own_slots.max(captures.last().map_or(0, |capture| capture.0 + 1));
        let capture_names = self.capture_names(captures.iter().map(|capture| capture.0));
        self.loader.program.add(Code {
            body,
            span,
            captures,
            capture_names,
            frame_size,
            escape,
            ..Code::default()
        })
    }
}
