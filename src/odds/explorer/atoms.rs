//! Values as single words, so that states are small and quick to compare.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::eval::Machine;
use crate::odds::explorer::calls::as_call;
use crate::odds::explorer::entries::Entries;
use crate::odds::states::own_cells;
use crate::program::CodeId;
use crate::value::{Exact, Value};

/// A value in one word. Two atoms are equal only if no script could tell their values apart.
///
/// With the top bit set, it is a whole number, counted from [`Atom::ZERO`]. Otherwise it is an index into [`Atoms`], and
/// the next bit tells whether the value holds anything lazy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Atom(pub u32);

const WHOLE: u32 = 1 << 31;
const LAZY: u32 = 1 << 30;

impl Atom {
    pub const NONE: Atom = Atom(0);
    pub const FALSE: Atom = Atom(1);
    pub const TRUE: Atom = Atom(2);
    pub const ZERO: Atom = Atom(WHOLE + (1 << 30));

    #[inline]
    pub fn whole(n: i64) -> Option<Atom> {
        (-(1 << 30)..1 << 30).contains(&n).then_some(Atom(Atom::ZERO.0.wrapping_add(n as u32)))
    }

    #[inline]
    pub fn as_whole(self) -> Option<i64> {
        (self.0 & WHOLE != 0).then_some(i64::from(self.0) - i64::from(Atom::ZERO.0))
    }

    /// Stands for a row of one of the explorer's own tables.
    pub fn of_index(index: usize) -> Atom {
        Atom(Atom::ZERO.0 + index as u32)
    }

    pub fn as_index(self) -> usize {
        self.0.wrapping_sub(Atom::ZERO.0) as usize
    }

    #[inline]
    pub fn is_lazy(self) -> bool {
        self.0 & (WHOLE | LAZY) == LAZY
    }
}

/// Every value met so far that does not fit in a word.
pub(crate) struct Atoms {
    values: IndexSet<Exact, FxBuildHasher>,
    entries: Entries,
    cells: usize,
}

impl Default for Atoms {
    fn default() -> Atoms {
        let fixed = [Value::None, Value::False, Value::True, Value::Unset];
        let values = fixed.into_iter().map(Exact).collect();
        Atoms { values, entries: Entries::default(), cells: 0 }
    }
}

impl Atoms {
    /// About how many cells of memory they take.
    pub fn cells(&self) -> usize {
        self.cells + self.entries.cells()
    }

    pub fn intern(&mut self, value: Value, is_lazy: bool, machine: &Machine) -> Atom {
        match value {
            Value::Int(n) if let Some(atom) = Atom::whole(n) => atom,
            Value::None => Atom::NONE,
            Value::False => Atom::FALSE,
            Value::True => Atom::TRUE,
            _ => {
                let value = Exact(value);
                let index = self.values.get_index_of(&value);
                let index = index.unwrap_or_else(|| self.add(value.0, machine));
                Atom(index as u32 | if is_lazy { LAZY } else { 0 })
            }
        }
    }

    fn add(&mut self, value: Value, machine: &Machine) -> usize {
        let value = self.entries.share(&value, machine).unwrap_or(value);
        let (index, is_new) = self.values.insert_full(Exact(value));
        if is_new {
            self.cells += own_cells(&self.values[index].0) + 3;
        }
        index
    }

    #[inline]
    pub fn value(&self, atom: Atom) -> Value {
        match atom.as_whole() {
            Some(n) => Value::Int(n),
            None => self.values[(atom.0 & !LAZY) as usize].0.clone(),
        }
    }

    /// The function and the inputs of a call that has been left to be made.
    #[inline]
    pub fn as_call(&self, atom: Atom) -> Option<(CodeId, Vec<Exact>)> {
        let (code, inputs) = as_call(&self.values.get_index(atom.0 as usize)?.0)?;
        Some((code, inputs.to_vec()))
    }

    /// Whether it is a list, a record or the like, of which code may read only a part.
    pub fn has_parts(&self, atom: Atom) -> bool {
        use Value::*;
        matches!(self.value(atom), List(_) | Record(_) | Entry(_) | Closure(_) | Roll(_))
    }

    /// Whether a changed copy of it costs more than a step of the solver does.
    pub fn is_heavy(&self, atom: Atom) -> bool {
        const LIGHT: usize = 32;
        let value = self.value(atom);
        matches!(value, Value::List(_) | Value::Record(_)) && value.bulk().size() > LIGHT
    }
}
