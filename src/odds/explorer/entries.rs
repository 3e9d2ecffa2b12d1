//! One copy of each entry for all the states that hold it.
//!
//! What is worked out about that copy then serves every state. A field that has been set back to
//! its plain default, as when a condition has worn off, makes no difference to which entry it is.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::eval::Machine;
use crate::program::{Constant, EntryId, ExprKind, KindId, PatchId, Symbol, Type};
use crate::value::{Entry, Exact, List, Record, Value};

/// About how many cells an entry takes, with the fields that it remembers.
const CELLS_PER_ENTRY: usize = 150;

/// All that a script can tell an entry by.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    kind: KindId,
    listed: Option<EntryId>,
    patches: Vec<PatchId>,
    is_changed: bool,
    pins: Vec<(Symbol, Exact)>,
}

#[derive(Default)]
pub(super) struct Entries {
    met: FxHashMap<Exact, Rc<Entry>>,
    kept: FxHashMap<Identity, Rc<Entry>>,
}

impl Entries {
    pub fn cells(&self) -> usize {
        self.met.len() * CELLS_PER_ENTRY
    }

    /// The value with the kept copy of each entry in it. `None` if it has those already.
    pub fn share(&mut self, value: &Value, machine: &Machine) -> Option<Value> {
        match value {
            Value::Entry(entry) => {
                let kept = self.met.entry(Exact(value.clone())).or_insert_with(|| {
                    self.kept.entry(identity(entry, machine)).or_insert(entry.clone()).clone()
                });
                (!Rc::ptr_eq(kept, entry)).then(|| Value::Entry(kept.clone()))
            }
            Value::List(list) => {
                let mut copy = None;
                for (place, item) in list.items().iter().enumerate() {
                    if let Some(item) = self.share(item, machine) {
                        copy.get_or_insert_with(|| List::clone(list)).replace(place, item).ok()?;
                    }
                }
                copy.map(Value::from)
            }
            Value::Record(record) => {
                let mut copy = None;
                for (place, field) in record.values().iter().enumerate() {
                    if let Some(field) = self.share(field, machine) {
                        let copy = copy.get_or_insert_with(|| Record::clone(record));
                        copy.replace(place, field).ok()?;
                    }
                }
                copy.map(|copy| Value::Record(Rc::new(copy)))
            }
            _ => None,
        }
    }
}

fn identity(entry: &Entry, machine: &Machine) -> Identity {
    let pins =
        entry.pins().iter().filter(|(name, value)| !is_default(entry, *name, value, machine));
    Identity {
        kind: entry.kind(),
        listed: entry.origin.listed,
        patches: entry.origin.patches.clone(),
        is_changed: !entry.pins().is_empty(),
        pins: pins.map(|(name, value)| (*name, Exact(value.clone()))).collect(),
    }
}

/// Whether a field would have this value anyway, in every world and whatever the other fields hold.
fn is_default(entry: &Entry, name: Symbol, value: &Value, machine: &Machine) -> bool {
    let Some(field) = machine.program[entry.kind()].field(name) else { return false };
    if field.ty == Type::Roll || !machine.settings_of(entry, name).is_empty() {
        return false;
    }
    match (field.default.map(|code| &machine.program[code].body.kind), value) {
        (None, Value::None) => ![Symbol::NAME, Symbol::DOC].contains(&name),
        (Some(ExprKind::None), Value::None) => true,
        (Some(ExprKind::Int(default)), Value::Int(n)) => default == n,
        (Some(ExprKind::Constant(Constant::Bool(default))), _) => value.as_bool() == Some(*default),
        (Some(ExprKind::List(default)), Value::List(list)) => {
            default.is_empty() && list.items().is_empty()
        }
        (Some(ExprKind::Record(_, default)), Value::Record(record)) => {
            default.is_empty() && record.len() == 0
        }
        _ => false,
    }
}
