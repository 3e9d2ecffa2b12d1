//! Warns of a `+=` on a record that was meant to add to a number, but replaces it with a lower one.

use std::rc::Rc;

use super::Checker;
use crate::diagnostic::{Eval, Fault, warning};
use crate::eval::Machine;
use crate::program::{Field, Setting, Type};
use crate::syntax::ast::BinaryOp;
use crate::syntax::quote;
use crate::value::{Entry, Value};

impl Checker<'_, '_> {
    /// Looks at the fields of an entry that these settings merge a record into.
    pub(super) fn merges(&mut self, entry: &Rc<Entry>, settings: &[&Setting]) {
        let kind = &self.machine.program[entry.kind()];
        for &setting in
            settings.iter().filter(|it| it.op == Some(BinaryOp::Add) && it.path.is_empty())
        {
            if let Some(field) = kind.field(setting.field)
                && matches!(field.ty, Type::Record(..) | Type::Any | Type::Optional(_))
            {
                let found = self.attempt(|machine| {
                    machine.seal("a field", |it| lowered(it, entry, field, setting))
                });
                self.warnings.extend(found.flatten().map(|fault| *fault));
            }
        }
    }
}

fn lowered(
    machine: &mut Machine,
    entry: &Rc<Entry>,
    field: &Field,
    merge: &Setting,
) -> Eval<Option<Box<Fault>>> {
    let (mut before, changes) = machine.starting_value(entry, field)?;
    for setting in changes {
        let after = machine.changed_by(entry, field, setting, before.clone())?;
        if let (Value::Record(before), Value::Record(after), true) =
            (&before, &after, setting.value == merge.value)
        {
            let lower = before.iter().find_map(|(key, old)| {
                let (old, new) = (old.as_number()?, after.get(key)?.as_number()?);
                new.compare(old).is_lt().then(|| (quote(key), old, new))
            });
            let (name, place) = (&machine.program[field.name], machine.program[merge.value].span);
            return Ok(lower.map(|(key, old, new)| {
                let message = format!(
                    "This lowers {key} from {old} to {new} for \"{}\": `+=` on a record replaces what it names.",
                    entry.name
                );
                let help = format!("Write `{name}[{key}] += {new}` to add, or `{name}[{key}]: {new}` to replace.");
                warning("merge-lowers", message).at(place).help(help)
            }));
        }
        before = after;
    }
    Ok(None)
}
