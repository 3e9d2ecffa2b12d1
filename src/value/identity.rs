//! Sameness and order that need no evaluation.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::rc::Rc;

use super::{Closure, Formula, Roll, Value};

/// A value as a key. Two are equal only if no script could tell them apart.
#[derive(Clone, Debug)]
pub(crate) struct Exact(pub Value);

impl PartialEq for Exact {
    fn eq(&self, other: &Exact) -> bool {
        self.0.is_identical(&other.0)
    }
}

impl Eq for Exact {}

impl Hash for Exact {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash_exactly(state);
    }
}

fn all_identical(these: &[Value], those: &[Value]) -> bool {
    these.len() == those.len() && these.iter().zip(those).all(|(a, b)| a.is_identical(b))
}

impl Closure {
    fn is_identical(&self, other: &Closure) -> bool {
        self.code == other.code && all_identical(&self.captured, &other.captured)
    }
}

impl Roll {
    fn is_identical(&self, other: &Roll) -> bool {
        match (self, other) {
            (Roll::Code(a), Roll::Code(b)) => a.is_identical(b),
            (Roll::Fixed(a), Roll::Fixed(b)) => a.is_identical(b),
            (Roll::Applied(f, a), Roll::Applied(g, b)) => f.is_identical(g) && a.is_identical(b),
            (Roll::Joined(op, a, _), Roll::Joined(other_op, b, _)) => {
                op == other_op && a[0].is_identical(&b[0]) && a[1].is_identical(&b[1])
            }
            _ => false,
        }
    }
}

impl Value {
    /// Stricter than `==`: exactness, record order, pinned fields and captures count.
    #[inline]
    pub fn is_identical(&self, other: &Value) -> bool {
        use Value as V;
        match (self, other) {
            (V::None, V::None) | (V::True, V::True) | (V::False, V::False) => true,
            (V::Int(a), V::Int(b)) => a == b,
            _ => self.is_identical_inside(other),
        }
    }

    fn is_identical_inside(&self, other: &Value) -> bool {
        use Value as V;
        match (self, other) {
            (V::Unset, V::Unset) => true,
            (V::Approx(a), V::Approx(b)) => a == b,
            (V::Member(a), V::Member(b)) => a == b,
            (V::Scale(a), V::Scale(b)) => a == b,
            (V::Kind(a), V::Kind(b)) => a == b,
            (V::Function(a), V::Function(b)) => a == b,
            (V::Builtin(a), V::Builtin(b)) => a == b,
            (V::Ratio(a), V::Ratio(b)) => a.compare(**b).is_eq(),
            (V::Text(a), V::Text(b)) => a == b,
            (V::Range(a), V::Range(b)) => a == b,
            (V::Lazy(a), V::Lazy(b)) => a == b,
            (V::Count(a), V::Count(b)) => a == b,
            (V::List(a), V::List(b)) => Rc::ptr_eq(a, b) || all_identical(a.items(), b.items()),
            (V::Record(a), V::Record(b)) => {
                Rc::ptr_eq(a, b)
                    || a.may_match(b) && all_identical(a.values(), b.values()) && a.has_shape_of(b)
            }
            (V::Entry(a), V::Entry(b)) => Rc::ptr_eq(a, b) || a.is_identical(b),
            (V::Closure(a), V::Closure(b)) => Rc::ptr_eq(a, b) || a.is_identical(b),
            (V::Roll(a), V::Roll(b)) => Rc::ptr_eq(a, b) || a.is_identical(b),
            (V::Formula(a), V::Formula(b)) => match (&**a, &**b) {
                (Formula::Word(a), Formula::Word(b)) => a == b,
                (Formula::Joined(op, a, _), Formula::Joined(other_op, b, _)) => {
                    op == other_op && all_identical(a, b)
                }
                _ => false,
            },
            (V::Odds(a), V::Odds(b)) => {
                let mut outcomes = a.outcomes.iter().zip(&b.outcomes);
                Rc::ptr_eq(a, b)
                    || a.outcomes.len() == b.outcomes.len()
                        && outcomes.all(|(a, b)| a.p == b.p && a.value.is_identical(&b.value))
            }
            _ => false,
        }
    }

    /// A hash that agrees with [`Value::is_identical`].
    pub fn hash_exactly<H: Hasher>(&self, state: &mut H) {
        let mut all = |values: &[Value]| values.iter().for_each(|value| value.hash_exactly(state));
        match self {
            Value::List(list) => all(list.items()),
            Value::Record(record) => record.values_hash().hash(state),
            Value::Closure(closure) => all(&closure.captured),
            Value::Roll(roll) => match &**roll {
                Roll::Code(closure) => all(&closure.captured),
                Roll::Fixed(value) | Roll::Applied(value, _) => value.hash_exactly(state),
                Roll::Joined(op, _, bulk) => (op, bulk.depth).hash(state),
            },
            Value::Int(n) => return n.hash(state),
            Value::Approx(bits) => bits.hash(state),
            Value::Ratio(ratio) => ratio.to_f64().to_bits().hash(state),
            Value::Member(member) => member.hash(state),
            Value::Function(code) => code.hash(state),
            Value::Text(text) => text.hash(state),
            Value::Range(range) => range.hash(state),
            Value::Lazy(lazy) => lazy.hash(state),
            Value::Count(count) => count.plus.hash(state),
            Value::Entry(entry) => (entry.origin.listed, entry.pins_hash()).hash(state),
            _ => {}
        }
        discriminant(self).hash(state);
    }

    /// A hash that agrees with `==`: values that are equal hash alike.
    pub fn hash_loosely<H: Hasher>(&self, state: &mut H) {
        /// A long range is equal to a list only if their first items are.
        const HASHED_ITEMS: usize = 256;
        if let Some(number) = self.as_number() {
            let bits = (number.to_f64() + 0.0).to_bits();
            return (bits ^ bits >> 32).hash(state);
        }
        if let Some(items) = self.as_items() {
            items.len().hash(state);
            return items.iter().take(HASHED_ITEMS).for_each(|item| item.hash_loosely(state));
        }
        match self {
            Value::Record(record) => {
                let field = |(key, value): (&super::Text, &Value)| {
                    let mut hasher = rustc_hash::FxHasher::default();
                    key.hash(&mut hasher);
                    value.hash_loosely(&mut hasher);
                    hasher.finish()
                };
                record.iter().map(field).fold(0, u64::wrapping_add).hash(state);
            }
            Value::Entry(entry) => entry.name.hash(state),
            Value::Formula(_) | Value::Roll(_) | Value::Closure(_) => {
                discriminant(self).hash(state)
            }
            _ => self.hash_exactly(state),
        }
    }

    /// The order of outcomes: by type, then by value, `false` first. Any two values have one.
    pub fn outcome_order(&self, other: &Value) -> Ordering {
        use Value as V;
        if let (Some(a), Some(b)) = (self.as_number(), other.as_number()) {
            return a.to_f64().total_cmp(&b.to_f64()).then_with(|| match (self, other) {
                (V::Approx(_), _) | (_, V::Approx(_)) => {
                    matches!(self, V::Approx(_)).cmp(&matches!(other, V::Approx(_)))
                }
                _ => a.compare(b),
            });
        }
        match (self, other) {
            (V::Text(a), V::Text(b)) => a.cmp(b),
            (V::Member(a), V::Member(b)) => a.cmp(b),
            (V::Range(a), V::Range(b)) if a.count > 0 && b.count > 0 => {
                (a.first, a.count).cmp(&(b.first, b.count))
            }
            (V::Record(a), V::Record(b)) => in_order(a.iter(), b.iter(), |a, b| {
                a.0.cmp(b.0).then_with(|| a.1.outcome_order(b.1))
            }),
            (V::Entry(a), V::Entry(b)) => a.name.cmp(&b.name).then_with(|| {
                in_order(a.pins().iter(), b.pins().iter(), |a, b| {
                    a.0.cmp(&b.0).then_with(|| a.1.outcome_order(&b.1))
                })
            }),
            _ => match (self.as_items(), other.as_items()) {
                (Some(a), Some(b)) => in_order(a.iter(), b.iter(), |a, b| a.outcome_order(&b)),
                _ => self.type_order().cmp(&other.type_order()),
            },
        }
    }

    fn type_order(&self) -> u8 {
        match self {
            Value::None => 0,
            Value::False => 1,
            Value::True => 2,
            Value::Int(_) | Value::Ratio(_) | Value::Approx(_) => 3,
            Value::Member(_) => 4,
            Value::Text(_) => 5,
            Value::List(_) | Value::Range(_) => 6,
            Value::Record(_) => 7,
            Value::Entry(_) => 8,
            _ => 9,
        }
    }
}

/// Dictionary order.
fn in_order<T>(
    mut these: impl Iterator<Item = T>,
    mut those: impl Iterator<Item = T>,
    order: impl Fn(T, T) -> Ordering,
) -> Ordering {
    loop {
        match (these.next(), those.next()) {
            (Some(a), Some(b)) => match order(a, b) {
                Ordering::Equal => {}
                unequal => return unequal,
            },
            (a, b) => return a.is_some().cmp(&b.is_some()),
        }
    }
}
