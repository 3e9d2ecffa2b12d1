//! Evaluating the user's entries, worlds, options and used `let`s.

use std::rc::Rc;

use super::{Checker, MOST_FAULTS};
use crate::diagnostic::{Span, warning};
use crate::eval::{WorldKey, through_call};
use crate::program::{Action, EntryId, GlobalValue, OptionId, World, WorldId, WorldLine};
use crate::value::{Entry, Value};

impl Checker<'_, '_> {
    pub(super) fn is_users(&self, span: Span) -> bool {
        span != Span::default() && !self.machine.program.sources.is_library(span)
    }

    pub(super) fn plain_values(&mut self) {
        let program = self.machine.program;
        for &id in &program.plain_globals {
            let global = &program[id];
            if matches!(global.value, GlobalValue::Code(_)) && self.is_users(global.span) {
                self.attempt(|machine| machine.global(id).map_err(|stop| stop.at(global.span)));
            }
        }
        let declared = (0..program.options.len())
            .map(OptionId)
            .filter(|&option| self.is_users(program[option].span));
        for option in declared.chain(program.overrides.iter().map(|set| set.0)).collect::<Vec<_>>()
        {
            self.attempt(|machine| {
                machine.option(option).map_err(|stop| stop.at(program[option].span))
            });
        }
    }

    /// Every entry that stands, in order.
    pub(super) fn listed(&self) -> Vec<EntryId> {
        let families = self.machine.program.catalog.entries.values();
        let mut listed: Vec<EntryId> = families.flat_map(|names| names.values()).copied().collect();
        listed.sort_unstable();
        listed
    }

    /// The user's entries in full, and of a library's those fields that the user has added.
    pub(super) fn entries(&mut self, listed: &[EntryId]) {
        let program = self.machine.program;
        let outer = self.machine.world();
        self.machine.set_world(WorldKey::of(None));
        for &id in listed {
            let (def, kind) = (&program[id], &program[program[id].kind]);
            let is_touched = self.is_users(def.span)
                || kind.fields.iter().any(|field| self.is_users(field.span))
                || kind.rules.iter().any(|rule| self.is_users(program[rule.condition].span));
            if is_touched
                && let Some(Value::Entry(entry)) = self.attempt(|machine| machine.listed_entry(id))
            {
                self.entry(&entry, def.span);
            }
        }
        self.machine.set_world(outer);
    }

    /// What the entry says itself comes first, since other fields fail only because those do.
    fn entry(&mut self, entry: &Rc<Entry>, span: Span) {
        let program = self.machine.program;
        let kind = &program[entry.kind()];
        let before = self.errors.len();
        let settings = entry.origin.listed.iter().flat_map(|&id| &program[id].settings);
        for &index in settings.filter_map(|setting| kind.field_index.get(&setting.field)) {
            self.attempt(|machine| {
                machine.held_field(entry, index).map_err(|stop| through_call(stop, span))
            });
        }
        if self.errors.len() > before {
            // Every field of a circle reports that same circle.
            let mut circles = 0;
            let own = self.errors.split_off(before).into_iter().filter(|fault| {
                circles += usize::from(fault.code == "field-cycle");
                fault.code != "field-cycle" || circles == 1
            });
            return self.errors.extend(own);
        }
        let advises = self.advises && self.is_users(span);
        for rule in kind.rules.iter().filter(|rule| rule.required) {
            self.rule(entry, rule, span);
        }
        for (index, field) in kind.fields.iter().enumerate() {
            if self.errors.len() == before && (advises || self.is_users(field.span)) {
                self.attempt(|machine| {
                    machine.held_field(entry, index).map_err(|stop| through_call(stop, span))
                });
            }
        }
        if advises && self.errors.len() == before && self.warnings.len() <= MOST_FAULTS {
            kind.rules
                .iter()
                .filter(|rule| !rule.required)
                .for_each(|rule| self.rule(entry, rule, span));
        }
    }

    fn rule(&mut self, entry: &Rc<Entry>, rule: &crate::program::Rule, span: Span) {
        let broken = self.attempt(|machine| {
            machine.broken_rule(entry, rule).map_err(|stop| through_call(stop, span))
        });
        let faults = if rule.required { &mut self.errors } else { &mut self.warnings };
        faults.extend(broken.flatten().map(|fault| *fault.at(span)));
    }

    /// Does some work inside each of the user's worlds.
    pub(super) fn in_users_worlds(&mut self, mut work: impl FnMut(&mut Self, WorldId)) {
        let program = self.machine.program;
        let mut worlds: Vec<WorldId> = program.catalog.worlds.values().copied().collect();
        worlds.retain(|&world| self.is_users(program[world].span));
        worlds.sort_unstable();
        let outer = self.machine.world();
        for id in worlds {
            self.machine.set_world(WorldKey::of(Some(id)));
            work(self, id);
        }
        self.machine.set_world(outer);
    }

    /// The entries that a world names, and those of each kind that a line which `counts` is about
    /// as a whole, in order.
    pub(super) fn reached(&self, world: &World, counts: fn(&WorldLine) -> bool) -> Vec<EntryId> {
        let lines = world.general_lines.iter().map(|&index| &world.lines[index]);
        let mut kinds: Vec<_> = lines.filter(|line| counts(line)).map(|line| line.kind).collect();
        kinds.sort_unstable();
        kinds.dedup();
        let general = kinds.iter().flat_map(|&kind| &self.machine.program[kind].entries);
        let mut entries: Vec<_> = general.chain(world.lines_naming.keys()).copied().collect();
        entries.sort_unstable();
        entries.dedup();
        entries
    }

    /// Whether the world in force can make these entries. One faulty line fails for entry after
    /// entry, and once is enough.
    fn makes(&mut self, world: &World, entries: impl IntoIterator<Item = EntryId>) -> bool {
        entries.into_iter().all(|entry| {
            self.attempt(|machine| machine.listed_entry(entry).map_err(|stop| stop.at(world.span)))
                .is_some()
        })
    }

    /// Entries that are newer than the worlds, so that no line names them.
    pub(super) fn entries_in_worlds(&mut self, added: &[EntryId]) {
        let program = self.machine.program;
        self.in_users_worlds(|checker, id| {
            let world = &program[id];
            let is_reached = |&entry: &EntryId| {
                let mut lines = world.general_lines.iter().map(|&index| &world.lines[index]);
                lines.any(|line| can_fail(line) && program.is_a(program[entry].kind, line.kind))
            };
            if checker.errors.is_empty() {
                checker.makes(world, added.iter().copied().filter(is_reached));
            }
        });
    }

    pub(super) fn worlds(&mut self) {
        self.in_users_worlds(|checker, id| {
            if checker.errors.is_empty() {
                checker.world(id);
            }
        });
    }

    fn world(&mut self, id: WorldId) {
        let program = self.machine.program;
        let world = &program[id];
        let before = self.errors.len();
        for &(option, code) in &world.sets {
            self.attempt(|machine| {
                machine.option(option).map_err(|stop| stop.at(program[code].span))
            });
        }
        if !self.makes(world, self.reached(world, can_fail)) {
            return;
        }
        for line in world.lines.iter().filter(|_| self.errors.len() == before).collect::<Vec<_>>() {
            if let Some(condition) =
                line.condition.filter(|&condition| !self.machine.has_matched(condition))
            {
                let message = format!(
                    "No {} meets this condition, so the line does nothing.",
                    program[line.kind].name
                );
                let fault = warning("where-matches-nothing", message)
                    .help("Check the spelling of any tag or name in it.");
                self.warnings.push(*fault.at(program[condition].span));
            }
        }
    }
}

pub(super) fn is_patch(line: &WorldLine) -> bool {
    matches!(line.action, Action::Patch(_))
}

fn can_fail(line: &WorldLine) -> bool {
    line.condition.is_some() || is_patch(line)
}
