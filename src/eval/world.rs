//! The world in force: what it offers, and how it patches entries.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Machine, Mode};
use crate::diagnostic::{Eval, Fallible, Span, error};
use crate::program::{Action, CodeId, EntryId, Expr, KindId, PatchId, WorldId, WorldLine};
use crate::value::{Entry, Origin, Stamp, Text, Value};

/// A world, or none. Inside its `where` conditions it has its options but not yet its patches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct WorldKey {
    pub(super) id: Option<WorldId>,
    in_where: bool,
}

impl WorldKey {
    pub fn of(id: Option<WorldId>) -> WorldKey {
        WorldKey { id, in_where: false }
    }
}

/// A listed entry as one world has it.
#[derive(Clone)]
struct View {
    entry: Rc<Entry>,
    denied_by: Option<Span>,
}

/// What has been worked out so far, for every world.
#[derive(Default)]
pub(super) struct Worlds {
    views: FxHashMap<(Stamp, EntryId), View>,
    spellings: FxHashMap<(KindId, Text), EntryId>,
    bare_origins: FxHashMap<KindId, Rc<Origin>>,
    /// Each `where` that has held for some entry.
    matched: FxHashSet<CodeId>,
    /// The kinds whose entries have been listed, or searched in vain.
    surveyed: FxHashSet<KindId>,
}

impl Drop for Worlds {
    fn drop(&mut self) {
        self.views.values().for_each(|view| view.entry.origin.forget());
    }
}

impl<'p> Machine<'p> {
    pub fn world(&self) -> WorldKey {
        self.context.world
    }

    pub fn world_name(&self) -> Option<&'p str> {
        self.context.world.id.map(|id| self.program[id].name.as_str())
    }

    pub fn set_world(&mut self, world: WorldKey) {
        let number = world.id.map_or(0, |id| id.0 as u64 + 1) << 1 | u64::from(world.in_where);
        self.context.world = world;
        self.context.stamp = Stamp(u64::from(self.program.generation) << 32 | number);
    }

    pub fn in_world<T>(&mut self, world: WorldKey, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.world;
        self.set_world(world);
        let result = inner(self);
        self.set_world(outer);
        result
    }

    #[inline(never)]
    pub(super) fn eval_within(&mut self, name: &Expr, body: &Expr) -> Eval<Value> {
        let world = self.eval(name)?;
        let world = self.world_named(&world).map_err(|fault| fault.at(name.span))?;
        self.in_world(world, |machine| machine.eval(body))
    }

    /// The world that a `within` enters.
    pub fn world_named(&self, name: &Value) -> Fallible<WorldKey> {
        if let Some(what) = self.context.sealed {
            let message =
                format!("`within` cannot be used for {what}, which follows the world in force.");
            return Err(error("within-in-field", message)
                .help("Put `within` around the code that reads it."));
        }
        let Value::Text(name) = name else {
            let message =
                format!("`within` needs a world's name, but this is {}.", self.describe(name));
            return Err(error("wrong-type", message).help("Write it as `within \"Name\" { … }`."));
        };
        let world = self.program.find_world(name).ok_or_else(|| self.program.no_world(name))?;
        Ok(WorldKey::of(Some(world)))
    }

    pub(super) fn bare_origin(&mut self, kind: KindId) -> Rc<Origin> {
        self.worlds
            .bare_origins
            .entry(kind)
            .or_insert_with(|| Origin::new(kind, None, Vec::new()))
            .clone()
    }

    /// The entry of a kind with this name, whether or not the world offers it.
    pub(super) fn entry_id(
        &mut self,
        kind: KindId,
        name: &Text,
        span: Option<Span>,
    ) -> Fallible<EntryId> {
        self.spelt(kind, name).ok_or_else(|| self.program.no_entry(kind, name, span))
    }

    fn spelt(&mut self, kind: KindId, name: &Text) -> Option<EntryId> {
        let key = (kind, name.clone());
        self.worlds.spellings.get(&key).copied().or_else(|| {
            let Some(id) = self.program.find_entry(kind, name) else {
                self.worlds.surveyed.insert(kind);
                return None;
            };
            self.worlds.spellings.insert(key, id);
            Some(id)
        })
    }

    /// A listed entry as the world in force has patched it.
    pub fn listed_entry(&mut self, id: EntryId) -> Eval<Value> {
        Ok(Value::Entry(self.view(id)?.entry))
    }

    /// `kind.find(name)`, which ignores the filter.
    pub fn find(&mut self, kind: KindId, name: &str) -> Eval<Option<Value>> {
        self.spelt(kind, &name.into()).map(|id| self.listed_entry(id)).transpose()
    }

    /// `kind(name)`, which refuses what the world denies.
    pub fn look_up(&mut self, kind: KindId, name: &str) -> Eval<Value> {
        self.call_kind(kind, &Value::Text(name.into()), None)
    }

    pub(super) fn call_kind(
        &mut self,
        kind: KindId,
        name: &Value,
        span: Option<Span>,
    ) -> Eval<Value> {
        let program = self.program;
        let id = match name {
            Value::Text(name) => self.entry_id(kind, name, span)?,
            Value::Entry(entry) => self.entry_id(kind, &entry.name, span)?,
            _ => {
                let (kind, found) = (&program[kind].name, self.describe(name));
                let message =
                    format!("`{kind}(…)` finds an entry by its name, but this is {found}.");
                return Err(error("wrong-type", message)
                    .help(format!("Write `{kind}(\"Name\")`."))
                    .into());
            }
        };
        let view = self.view(id)?;
        let (Some(line), Some(world)) = (view.denied_by, self.context.world.id) else {
            return Ok(Value::Entry(view.entry));
        };
        let (world, kind, name) =
            (&program[world].name, &program[program[id].kind].name, &program[id].name);
        let fault = error("denied-entry", format!("The world \"{world}\" does not offer the {kind} \"{name}\"."))
            .related(line, "denied by this line")
            .help(format!("Add `allow {kind} \"{name}\"` to the world, or look past the filter with `{kind}.find(…)`."));
        Err(fault.into())
    }

    /// `kind.all()`: what the world offers, in order of declaration.
    pub fn entries(&mut self, kind: KindId) -> Eval<Vec<Value>> {
        self.worlds.surveyed.insert(kind);
        let mut offered = Vec::new();
        for &id in &self.program[kind].entries {
            self.work(1)?;
            let view = self.view(id)?;
            offered.extend(view.denied_by.is_none().then_some(Value::Entry(view.entry)));
        }
        Ok(offered)
    }

    /// An entry made by `new` is judged by the lines that name no entry.
    pub fn is_offered(&mut self, entry: &Rc<Entry>) -> Eval<bool> {
        if let Some(id) = entry.origin.listed {
            return Ok(self.view(id)?.denied_by.is_none());
        }
        let mut offered = true;
        for line in self.lines_about(None) {
            if !matches!(line.action, Action::Patch(_)) && self.selects(line, entry)? {
                offered = matches!(line.action, Action::Allow);
            }
        }
        Ok(offered)
    }

    pub fn has_matched(&self, condition: CodeId) -> bool {
        self.worlds.matched.contains(&condition)
    }

    /// The kinds of which one more entry might have changed what this machine has worked out.
    pub fn surveyed_kinds(&self) -> &FxHashSet<KindId> {
        &self.worlds.surveyed
    }

    #[inline]
    fn view(&mut self, id: EntryId) -> Eval<View> {
        match self.worlds.views.get(&(self.context.stamp, id)) {
            Some(view) => Ok(view.clone()),
            None => self.aside(Mode::Quiet, |machine| machine.deeper(|m| m.make_view(id))),
        }
    }

    fn make_view(&mut self, id: EntryId) -> Eval<View> {
        let def = &self.program[id];
        let patched = |patches: Vec<PatchId>| {
            Rc::new(Entry::new(Origin::new(def.kind, Some(id), patches), def.name.as_str().into()))
        };
        let mut view = View { entry: patched(Vec::new()), denied_by: None };
        for line in self.lines_about(Some(id)) {
            match line.action {
                _ if !self.selects(line, &view.entry)? => {}
                Action::Allow => view.denied_by = None,
                Action::Deny => view.denied_by = Some(line.span),
                Action::Patch(patch) => {
                    view.entry = patched([&view.entry.origin.patches[..], &[patch]].concat())
                }
            }
        }
        // Listed first, since checking it may lead back to it through a reference.
        let key = (self.context.stamp, id);
        self.worlds.views.insert(key, view.clone());
        self.check_patches(&view.entry).inspect_err(|_| drop(self.worlds.views.remove(&key)))?;
        if let Some(raised) = self.setup.raised.filter(|raised| raised.entry == id)
            && let Value::Entry(entry) =
                self.raised(&Value::Entry(view.entry.clone()), raised.path, raised.by)?
        {
            view.entry = entry;
            self.worlds.views.insert(key, view.clone());
        }
        Ok(view)
    }

    fn check_patches(&mut self, entry: &Rc<Entry>) -> Eval<()> {
        let program = self.program;
        let Some(&last) = entry.origin.patches.last() else { return Ok(()) };
        for patch in entry.origin.patches.iter().map(|&patch| &program[patch]) {
            patch
                .settings
                .iter()
                .try_for_each(|set| self.try_field(entry, set.field, patch.span))?;
        }
        self.enforce_rules(entry).map_err(|stop| super::through_call(stop, program[last].span))
    }

    /// The lines of the world in force that may concern an entry, in order.
    fn lines_about(&self, entry: Option<EntryId>) -> Vec<&'p WorldLine> {
        let program = self.program;
        let lineage =
            program.world_lineage(self.context.world.id.filter(|_| !self.context.world.in_where));
        let own_lines = |id: WorldId| {
            let world = &program[id];
            let naming = entry.and_then(|entry| world.lines_naming.get(&entry));
            let mut indexes =
                [&world.general_lines[..], naming.map_or(&[], Vec::as_slice)].concat();
            indexes.sort_unstable();
            indexes.dedup();
            indexes.into_iter().map(|index| &world.lines[index])
        };
        lineage.into_iter().flat_map(own_lines).collect()
    }

    fn selects(&mut self, line: &WorldLine, entry: &Rc<Entry>) -> Eval<bool> {
        if !self.program.is_a(entry.kind(), line.kind) {
            return Ok(false);
        }
        let Some(condition) = line.condition else { return Ok(true) };
        let own = [Value::Entry(entry.clone())];
        let holds = self
            .in_world(WorldKey { in_where: true, ..self.context.world }, |machine| {
                machine.seal("a world's `where`", |machine| machine.run(condition, &own))
            })?;
        let holds = self.truth(&holds).map_err(|fault| fault.at(self.program[condition].span))?;
        self.worlds.matched.extend(holds.then_some(condition));
        Ok(holds)
    }
}
