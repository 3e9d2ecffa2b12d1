//! Faults and doubts that show only once the whole program is known, or some of it is evaluated.

mod content;
mod effects;
mod lints;
mod merges;
mod tables;
mod trials;
mod unread;

use rustc_hash::FxHashSet;

use crate::diagnostic::{Eval, Fault, Stop};
use crate::eval::{Machine, Mode};
use crate::program::KindId;
use crate::resolve::Found;

/// Past this many errors nothing more is looked for, and past this many warnings no more of those.
const MOST_FAULTS: usize = 200;

struct Checker<'m, 'p> {
    machine: &'m mut Machine<'p>,
    errors: Vec<Fault>,
    warnings: Vec<Fault>,
    /// Whether this is a full check, which reports a failed `advise` and all other advice.
    advises: bool,
}

/// Checks a program that resolved without errors. Nothing is printed, and no statement runs.
///
/// Entries that were added to the content are checked alone, unless their kinds are among those
/// that earlier checks have `surveyed`.
pub(crate) fn check(
    machine: &mut Machine,
    found: &Found,
    surveyed: &FxHashSet<KindId>,
    advises: bool,
) -> Vec<Fault> {
    let program = machine.program;
    let warnings = lints::lint(program, &found.user_code);
    machine.context.mode = Mode::Quiet;
    let mut checker = Checker { machine, errors: Vec::new(), warnings, advises };
    checker.plain_values();
    let mut kinds = found.added_entries.iter().flat_map(|&id| &program[program[id].kind].lineage);
    if found.has_new_content || kinds.any(|kind| surveyed.contains(kind)) {
        checker.entries(&checker.listed());
        checker.worlds();
    } else if !found.added_entries.is_empty() {
        checker.entries(&found.added_entries);
        checker.entries_in_worlds(&found.added_entries);
    }
    for &(table, name) in &found.rolled_tables {
        checker.table_roll(table, name, found.gaps.get(&name).map_or(&[], Vec::as_slice));
    }
    if advises {
        checker.advise(found);
    }
    checker.warnings.into_iter().chain(checker.errors).collect()
}

impl Checker<'_, '_> {
    /// Looks for what would load and run, but not take effect as its author meant.
    fn advise(&mut self, found: &Found) {
        let program = self.machine.program;
        self.warnings.extend(found.advice.iter().cloned());
        self.warnings.extend(unread::lost_changes(program, &found.user_code));
        if found.has_new_content && self.errors.is_empty() {
            self.warnings.extend(unread::unread_hooks(program, &found.user_code));
            self.try_content(&found.trials);
        }
    }

    fn is_done(&self) -> bool {
        self.errors.len() > MOST_FAULTS || self.errors.last().is_some_and(Fault::is_interrupt)
    }

    /// Evaluates something for the sake of its fault, and gives its value if it has none.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Machine) -> Eval<T>) -> Option<T> {
        if self.is_done() {
            return None;
        }
        match work(self.machine) {
            Ok(value) => return Some(value),
            Err(Stop::Fault(fault)) => self.errors.push(*fault),
            Err(Stop::Signal) => {}
        }
        None
    }
}
