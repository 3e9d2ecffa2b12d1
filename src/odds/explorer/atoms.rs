//! Values as single words, so that states are small and quick to compare.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::odds::explorer::calls::as_call;
use crate::odds::states::cells_of;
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
    /// About how many cells of memory they take.
    pub cells: usize,
}

impl Default for Atoms {
    fn default() -> Atoms {
        let fixed = [Value::None, Value::False, Value::True, Value::Unset];
        Atoms { values: fixed.into_iter().map(Exact).collect(), cells: 0 }
    }
}

impl Atoms {
    pub fn intern(&mut self, value: Value, is_lazy: bool) -> Atom {
        match value {
            Value::Int(n) if let Some(atom) = Atom::whole(n) => atom,
            Value::None => Atom::NONE,
            Value::False => Atom::FALSE,
            Value::True => Atom::TRUE,
            _ => {
                let (index, is_new) = self.values.insert_full(Exact(value));
                if is_new {
                    self.cells += cells_of(&self.values[index].0) + 2;
                }
                Atom(index as u32 | if is_lazy { LAZY } else { 0 })
            }
        }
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
}
