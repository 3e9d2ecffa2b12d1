//! The values that scripts compute with.
//!
//! Values are shared by reference count, and changed in place only when nothing else holds them.

mod closure;
mod count;
mod data;
mod distribution;
mod entry;
mod identity;
mod lazy;
mod list;
mod memo;
mod plays;
mod record;
mod text;

use std::rc::Rc;

pub(crate) use closure::{Closure, Formula, Roll};
pub(crate) use count::{Count, Counter};
pub(crate) use data::{Data, EntryData};
pub(crate) use distribution::{Distribution, Outcome, Standing};
pub(crate) use entry::{Entry, Origin, Stamp};
pub(crate) use identity::Exact;
pub(crate) use lazy::{AlikeId, Holding, KnowledgeId, Lazy, LazyList, Tag, ViewId};
pub(crate) use list::{Items, List, Range};
pub(crate) use memo::FieldSet;
pub(crate) use plays::{Decision, Play};
pub(crate) use record::{Record, Shape};
pub(crate) use text::Text;

use crate::diagnostic::Fallible;
use crate::limits::{VALUE_DEPTH, VALUE_SIZE, too_large, too_nested};
use crate::number::Number;
use crate::program::{Builtin, CodeId, KindId, Member, ScaleId};

/// Two words: a tag, and a payload that is always a whole word, so that it travels in registers.
#[derive(Clone, Debug, Default)]
pub(crate) enum Value {
    #[default]
    None,
    False,
    True,
    /// A parameter that the caller left out. Scripts never see it.
    Unset,
    Int(i64),
    /// The bits of an `f64`.
    Approx(u64),
    Member(Member),
    Scale(ScaleId),
    Kind(KindId),
    /// A declared function or table, or an anonymous function that captures nothing.
    Function(CodeId),
    /// An index into [`Builtin::ALL`].
    Builtin(usize),
    /// An exact number that is not whole.
    Ratio(Rc<Number>),
    Text(Text),
    List(Rc<List>),
    Range(Rc<Range>),
    Record(Rc<Record>),
    Entry(Rc<Entry>),
    Closure(Rc<Closure>),
    Formula(Rc<Formula>),
    Odds(Rc<Distribution<Value>>),
    /// What a slot or field of type `Roll` holds. Scripts only see what it rolls.
    Roll(Rc<Roll>),
    /// Something that the exact solver has not looked into yet. Scripts never see it.
    Lazy(Rc<Lazy>),
    /// A number that best play does not keep track of. Scripts can only add to it.
    Count(Rc<Count>),
}

impl Value {
    pub fn builtin(builtin: Builtin) -> Value {
        Value::Builtin(builtin as usize)
    }

    pub fn text(text: impl Into<String>) -> Fallible<Value> {
        Text::new(text.into()).map(Value::Text)
    }

    pub fn list(items: Vec<Value>) -> Fallible<Value> {
        List::new(items).map(|list| Value::List(Rc::new(list)))
    }

    /// A record of these fields. A repeated key keeps its first place and its last value.
    pub fn record(fields: impl IntoIterator<Item = (Text, Value)>) -> Fallible<Value> {
        let mut record = Record::default();
        for (key, value) in fields {
            record.insert(key, value)?;
        }
        Ok(Value::Record(Rc::new(record)))
    }

    #[inline(always)]
    pub fn as_int(&self) -> Option<i64> {
        if let Value::Int(n) = self { Some(*n) } else { None }
    }

    #[inline]
    pub fn as_number(&self) -> Option<Number> {
        match self {
            Value::Int(n) => Some(Number::Int(*n)),
            Value::Ratio(ratio) => Some(**ratio),
            Value::Approx(bits) => Some(Number::Approx(f64::from_bits(*bits))),
            Value::Count(count) => count.read(),
            _ => None,
        }
    }

    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Value::True => Some(true),
            Value::False => Some(false),
            _ => None,
        }
    }

    /// The items of a list or a range.
    #[inline]
    pub fn as_items(&self) -> Option<Items<'_>> {
        match self {
            Value::List(list) => Some(Items::List(list.items())),
            Value::Range(range) => Some(Items::Range(**range)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn is_none(&self) -> bool {
        matches!(self, Value::None)
    }

    pub fn is_callable(&self) -> bool {
        use Value::*;
        matches!(self, Function(_) | Closure(_) | Builtin(_) | Formula(_) | Kind(_))
    }

    /// Whether dropping the value frees nothing.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        use Value::*;
        matches!(self, None | False | True | Unset | Int(_) | Approx(_) | Member(_))
            || matches!(self, Scale(_) | Kind(_) | Function(_) | Builtin(_))
    }

    /// Clones the value, without a call when it is a whole number.
    #[inline(always)]
    pub fn copy(&self) -> Value {
        if let Value::Int(n) = self { Value::Int(*n) } else { self.clone() }
    }

    /// Drops the value, without a call when it is plain.
    #[inline(always)]
    pub fn discard(self) {
        if self.is_plain() {
            std::mem::forget(self);
        }
    }

    /// Goes through the value, and all that is inside it but is not plain.
    pub fn each_inside(&self, visit: &mut dyn FnMut(&Value)) {
        visit(self);
        let mut all = |values: &mut dyn Iterator<Item = &Value>| {
            values.filter(|value| !value.is_plain()).for_each(|value| value.each_inside(visit));
        };
        match self {
            Value::List(list) => all(&mut list.items().iter()),
            Value::Record(record) => all(&mut record.values().iter()),
            Value::Entry(entry) => all(&mut entry.pins().iter().map(|(_, value)| value)),
            Value::Closure(closure) => all(&mut closure.captured.iter()),
            Value::Odds(odds) => all(&mut odds.outcomes.iter().map(|outcome| &outcome.value)),
            Value::Roll(roll) => match &**roll {
                Roll::Code(closure) => all(&mut closure.captured.iter()),
                Roll::Fixed(value) => value.each_inside(visit),
                Roll::Applied(function, argument) => {
                    all(&mut [function.clone(), Value::Roll(argument.clone())].iter());
                }
                Roll::Joined(_, sides, _) => all(&mut sides.clone().map(Value::Roll).iter()),
            },
            Value::Lazy(lazy) => match &**lazy {
                Lazy::Bundle(inner) => inner.0.each_inside(visit),
                Lazy::Call(_, inputs) => all(&mut inputs.iter().map(|input| &input.0)),
                _ => {}
            },
            _ => {}
        }
    }

    /// What this value adds to one that holds it.
    #[inline(always)]
    pub fn bulk(&self) -> Bulk {
        if self.is_plain() { Bulk { size: 1, depth: 0 } } else { self.shared_bulk() }
    }

    fn shared_bulk(&self) -> Bulk {
        let inside = match self {
            Value::Text(text) => return Bulk { size: text.length().max(1) as u32, depth: 0 },
            Value::List(list) => list.bulk(),
            Value::Record(record) => record.bulk(),
            Value::Entry(entry) => entry.bulk(),
            Value::Closure(closure) => closure.bulk,
            Value::Formula(formula) => formula.bulk(),
            Value::Roll(roll) => roll.bulk(),
            Value::Odds(odds) => Bulk::of(odds.outcomes.iter().map(|outcome| &outcome.value)),
            _ => return Bulk { size: 1, depth: 0 },
        };
        inside.nested()
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(truth: bool) -> Value {
        if truth { Value::True } else { Value::False }
    }
}

impl From<Number> for Value {
    #[inline]
    fn from(number: Number) -> Value {
        match number {
            Number::Int(n) => Value::Int(n),
            Number::Ratio(..) => Value::Ratio(Rc::new(number)),
            Number::Approx(x) => Value::Approx(x.to_bits()),
        }
    }
}

/// How much a container holds, counting a shared part each time it occurs, and how deep it goes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bulk {
    size: u32,
    /// May be too high after a deep item was replaced.
    depth: u32,
}

impl Bulk {
    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Bulk {
        values.into_iter().fold(Bulk::default(), |bulk, value| bulk.plus(value.bulk()))
    }

    pub fn size(self) -> usize {
        self.size as usize
    }

    fn nested(self) -> Bulk {
        Bulk { size: self.size.saturating_add(1), depth: self.depth + 1 }
    }

    #[inline]
    fn plus(self, other: Bulk) -> Bulk {
        Bulk { size: self.size.saturating_add(other.size), depth: self.depth.max(other.depth) }
    }

    #[inline]
    fn minus(self, other: Bulk) -> Bulk {
        Bulk { size: self.size.saturating_sub(other.size), ..self }
    }

    #[inline]
    fn checked(self) -> Fallible<Bulk> {
        if self.size() > VALUE_SIZE {
            Err(too_large())
        } else if self.depth >= VALUE_DEPTH {
            Err(too_nested())
        } else {
            Ok(self)
        }
    }

    /// Puts `value` in the place of an item of the container that this measures.
    #[inline]
    fn replace(&mut self, item: &mut Value, value: Value) -> Fallible<Value> {
        if !(item.is_plain() && value.is_plain()) {
            *self = self.minus(item.bulk()).plus(value.bulk()).checked()?;
        }
        Ok(std::mem::replace(item, value))
    }
}
