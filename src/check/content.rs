//! Evaluating the user's entries, worlds, options and used `let`s.

use std::rc::Rc;

use super::{Checker, MOST_FAULTS};
use crate::diagnostic::{Span, warning};
use crate::eval::{WorldKey, through_call};
use crate::program::{Action, EntryId, GlobalId, GlobalValue, OptionId, WorldId};
use crate::value::{Entry, Value};

impl Checker<'_, '_> {
    pub(super) fn is_users(&self, span: Span) -> bool {
        span != Span::default() && !self.machine.program.sources.is_library(span)
    }

    pub(super) fn plain_values(&mut self) {
        let program = self.machine.program;
        for (index, global) in program.globals.iter().enumerate() {
            if global.must_be_plain
                && matches!(global.value, GlobalValue::Code(_))
                && self.is_users(global.span)
            {
                self.attempt(|machine| {
                    machine.global(GlobalId(index)).map_err(|stop| stop.at(global.span))
                });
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

    /// The user's entries in full, and of a library's those fields that the user has added.
    pub(super) fn entries(&mut self) {
        let program = self.machine.program;
        let mut listed: Vec<EntryId> =
            program.catalog.entries.values().flat_map(|names| names.values()).copied().collect();
        listed.sort_unstable();
        let outer = self.machine.world();
        self.machine.set_world(WorldKey::of(None));
        for id in listed {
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

    pub(super) fn worlds(&mut self) {
        let program = self.machine.program;
        let mut worlds: Vec<WorldId> = program.catalog.worlds.values().copied().collect();
        worlds.sort_unstable();
        let outer = self.machine.world();
        for id in worlds {
            if self.is_users(program[id].span) && self.errors.is_empty() {
                self.machine.set_world(WorldKey::of(Some(id)));
                self.world(id);
            }
        }
        self.machine.set_world(outer);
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
        let can_fail = |index: &&usize| {
            world.lines[**index].condition.is_some()
                || matches!(world.lines[**index].action, Action::Patch(_))
        };
        let mut kinds: Vec<_> = world
            .general_lines
            .iter()
            .filter(can_fail)
            .map(|&index| world.lines[index].kind)
            .collect();
        kinds.sort_unstable();
        kinds.dedup();
        let mut entries: Vec<_> = kinds
            .iter()
            .flat_map(|&kind| &program[kind].entries)
            .chain(world.lines_naming.keys())
            .collect();
        entries.sort_unstable();
        for &entry in entries {
            // One faulty line fails for entry after entry, and once is enough.
            if self
                .attempt(|machine| machine.listed_entry(entry).map_err(|stop| stop.at(world.span)))
                .is_none()
            {
                return;
            }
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
