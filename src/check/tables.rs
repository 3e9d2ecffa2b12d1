//! Whether a table has a row for everything that its dice can roll.

use std::rc::Rc;

use super::Checker;
use crate::diagnostic::{Span, Stop, error, join_words};
use crate::program::{CodeId, Match};
use crate::resolve::Gap;
use crate::value::{Closure, Roll};

impl Checker<'_, '_> {
    pub(super) fn table_roll(&mut self, table: CodeId, name: Span, gaps: &[Gap]) {
        let program = self.machine.program;
        let Some(lookup @ &Match { roll: Some(roll), .. }) = program[table].table_rows() else {
            return;
        };
        let mut open = Vec::new();
        let missing = self.attempt(|machine| {
            let roll = Rc::new(Roll::Code(Closure::bare(roll)));
            let outcomes = match machine.setup.solver.odds(machine, &roll) {
                Ok(odds) => odds.outcomes,
                Err(Stop::Fault(fault)) if fault.is_interrupt() => return Err(Stop::Fault(fault)),
                // A roll that is too large to solve is checked only when it is rolled.
                Err(_) => Vec::new(),
            };
            let wholes = outcomes.iter().filter_map(|it| it.value.as_number()?.to_whole());
            let rolls: Vec<i64> = wholes.collect();
            open = gaps.iter().filter(|gap| !is_skipped(gap, &rolls)).collect();
            let mut missing = Vec::new();
            for outcome in outcomes {
                machine.work(1)?;
                if machine.choose_row(lookup, &outcome.value).is_err() {
                    missing.push(machine.brief(&outcome.value));
                }
            }
            Ok(missing)
        });
        if !open.is_empty() {
            self.errors.extend(open.into_iter().map(|gap| (*gap.fault).clone()));
        } else if let Some(missing) = missing.filter(|missing| !missing.is_empty()) {
            let (dice, missing) =
                (program.sources.text(program[roll].span), join_words(missing, "or"));
            let message = format!(
                "`{dice}` can roll {missing}, but the table `{}` has no row for that.",
                program[table].name
            );
            let help = "Add the missing row, leave the end of a range open as in `12..`, or end with `else => …`.";
            self.errors.push(*error("table-gap", message).at(name).help(help));
        }
    }
}

/// Whether the sorted rolls lie on both sides of a gap and never in it, as `d66` skips 17 to 20.
fn is_skipped(gap: &Gap, rolls: &[i64]) -> bool {
    let below = rolls.partition_point(|roll| roll < gap.keys.start());
    below > 0 && rolls.get(below).is_some_and(|next| next > gap.keys.end())
}
