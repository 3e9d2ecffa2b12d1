//! Warns of what is written and never read: a change to a local, and code in an added field.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Fault, Span, warning};
use crate::program::{
    CodeId, Constant, Expr, ExprKind, Field, Pattern, Program, Role, Slot, Symbol,
};

/// Follows the locals of one function, counting its expressions in the order that they run.
#[derive(Default)]
struct Locals {
    time: usize,
    made: FxHashMap<Slot, usize>,
    last_read: FxHashMap<Slot, usize>,
    /// When each of the loops that are now open began, outermost first.
    loops: Vec<usize>,
    /// Each change with its place, and the time after which a read could see it.
    changes: Vec<(Slot, Span, usize)>,
    /// The functions that are made inside this one.
    inner: Vec<CodeId>,
}

/// A warning for each local that is changed after the last time that it is read.
pub(super) fn lost_changes(program: &Program, user_code: &[(CodeId, bool)]) -> Vec<Fault> {
    let mut pending: Vec<CodeId> = user_code.iter().map(|code| code.0).collect();
    let mut faults = Vec::new();
    while let Some(id) = pending.pop() {
        let (code, mut locals) = (&program[id], Locals::default());
        locals.made.extend((0..code.params.len()).map(|slot| (slot, 0)));
        locals.walk(program, &code.body);
        if let (Role::Script, ExprKind::Block(statements)) = (code.role, &code.body.kind) {
            // A script's own names outlive it at the prompt.
            statements.iter().for_each(|statement| locals.keep(statement));
        }
        let mut told = FxHashSet::default();
        for &(slot, span, time) in &locals.changes {
            if locals.last_read.get(&slot).is_none_or(|&read| read <= time) && told.insert(slot) {
                faults.push(*lost_change(program.sources.text(span)).at(span));
            }
        }
        pending.append(&mut locals.inner);
    }
    faults
}

fn lost_change(statement: &str) -> Box<Fault> {
    let name =
        statement.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    let message = format!("`{name}` is changed here and never used again, so the change is lost.");
    warning("lost-change", message).help(format!(
        "Only this copy changes. End the function with `{name}` to give it back, or put it back where it came from."
    ))
}

impl Locals {
    fn walk(&mut self, program: &Program, expr: &Expr) {
        self.time += 1;
        match &expr.kind {
            ExprKind::Local(slot) | ExprKind::Take(slot) => self.read(*slot),
            ExprKind::Closure(code) => {
                program[*code].captures.iter().for_each(|capture| self.read(capture.0));
                self.inner.push(*code);
            }
            ExprKind::For(names, parts) => {
                self.walk(program, &parts[0]);
                self.loops.push(self.time);
                self.make(names);
                self.walk(program, &parts[1]);
                self.loops.pop();
            }
            ExprKind::While(parts) => {
                self.loops.push(self.time);
                parts.iter().for_each(|part| self.walk(program, part));
                self.loops.pop();
            }
            _ => expr.each_child(program, |child| self.walk(program, child)),
        }
        match &expr.kind {
            ExprKind::Unpack(names, _) => self.make(names),
            ExprKind::Assign(slot, _) if !self.made.contains_key(slot) => {
                self.make(&Pattern::Slot(*slot))
            }
            ExprKind::Assign(slot, _) | ExprKind::Update(slot, ..) => self.change(*slot, expr.span),
            ExprKind::Store(store) => self.change(store.slot, expr.span),
            _ => {}
        }
    }

    fn read(&mut self, slot: Slot) {
        self.last_read.insert(slot, self.time);
    }

    fn make(&mut self, names: &Pattern) {
        self.time += 1;
        match names {
            Pattern::Slot(slot) => _ = self.made.insert(*slot, self.time),
            Pattern::List(parts, _) => parts.iter().for_each(|part| self.make(part)),
        }
    }

    /// In a loop that began after the local was made, the next turn may read the change.
    fn change(&mut self, slot: Slot, span: Span) {
        let made = self.made.get(&slot).copied().unwrap_or(0);
        let again = self.loops.iter().find(|&&start| start >= made);
        self.changes.push((slot, span, again.copied().unwrap_or(self.time)));
    }

    /// Counts the names that a statement makes as read at the very end.
    fn keep(&mut self, statement: &Expr) {
        match &statement.kind {
            ExprKind::Assign(slot, _) => self.keep_names(&Pattern::Slot(*slot)),
            ExprKind::Unpack(names, _) => self.keep_names(names),
            _ => {}
        }
    }

    fn keep_names(&mut self, names: &Pattern) {
        match names {
            Pattern::Slot(slot) => _ = self.last_read.insert(*slot, usize::MAX),
            Pattern::List(parts, _) => parts.iter().for_each(|part| self.keep_names(part)),
        }
    }
}

/// A warning for each field that a user adds to a library's kind and fills with code that nothing reads.
pub(super) fn unread_hooks(program: &Program, user_code: &[(CodeId, bool)]) -> Vec<Fault> {
    let read = names_read(program, user_code);
    let settings = program.entries.iter().flat_map(|entry| &entry.settings);
    let settings = settings.chain(program.patches.iter().flat_map(|patch| &patch.settings));
    let is_code = |code: CodeId| {
        matches!(
            program[code].body.kind,
            ExprKind::Closure(_) | ExprKind::Constant(Constant::Function(_))
        )
    };
    let filled: FxHashSet<Symbol> =
        settings.filter(|it| is_code(it.value)).map(|it| it.field).collect();
    let is_unread = |field: &&Field| {
        !program.sources.is_library(field.span)
            && (filled.contains(&field.name) || field.default.is_some_and(is_code))
            && !read.contains(&program[field.name])
    };
    let (mut faults, mut told) = (Vec::new(), FxHashSet::default());
    let kinds = program.kinds.iter().filter(|kind| program[kind.root()].is_library);
    for (kind, field) in
        kinds.flat_map(|kind| kind.fields.iter().filter(is_unread).map(move |it| (kind, it)))
    {
        if let (true, Some(&id)) = (told.insert(field.span), kind.lineage.first()) {
            let name = &program[field.name];
            let hooks = program.hooks_hint(id).map(|hint| hint + " ").unwrap_or_default();
            let fault = warning(
                "unread-hook",
                format!("Nothing reads `{name}`, so the code in it never runs."),
            );
            faults.push(*fault.at(field.span).help(format!(
                "{hooks}A field that you add runs only where your own code calls it."
            )));
        }
    }
    faults
}

/// Every word that the user's code has after a dot, as a bare field, or as a text.
fn names_read<'p>(program: &'p Program, user_code: &[(CodeId, bool)]) -> FxHashSet<&'p str> {
    let mut pending: Vec<&Expr> = user_code.iter().map(|code| &program[code.0].body).collect();
    let mut names = FxHashSet::default();
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::Field(_, name) | ExprKind::Constant(Constant::Text(name)) => {
                _ = names.insert(&program[*name])
            }
            ExprKind::Apply(apply) => {
                names.extend(apply.method.iter().map(|method| &program[method.name]))
            }
            ExprKind::Closure(code) => pending.push(&program[*code].body),
            _ => {}
        }
        expr.each_child(program, |child| pending.push(child));
    }
    names
}
