//! Deep copies of values that can pass between threads, as reference-counted values cannot.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::diagnostic::Fallible;
use crate::eval::Machine;
use crate::number::Number;
use crate::program::{CodeId, EntryId, FormulaId, KindId, Member, PatchId, ScaleId, Symbol};
use crate::syntax::ast::BinaryOp;
use crate::value::{
    Closure, Distribution, Entry, Formula, Origin, Range, Record, Roll, Shape, Text, Value,
};

pub(super) enum Portable {
    None,
    Unset,
    Bool(bool),
    Number(Number),
    Member(Member),
    Scale(ScaleId),
    Kind(KindId),
    Function(CodeId),
    Builtin(usize),
    Text(Box<str>),
    List(Box<[Portable]>),
    Range(Range),
    Record(Box<(Keys, Vec<Portable>)>),
    Entry(Box<(OriginKey, String, Pins)>),
    Closure(CodeId, Box<[Portable]>),
    FormulaWord(FormulaId),
    JoinedFormula(BinaryOp, Box<[Portable; 2]>),
    Odds(Box<Distribution<Portable>>),
    RollCode(CodeId, Box<[Portable]>),
    FixedRoll(Box<Portable>),
    JoinedRoll(BinaryOp, Box<[Portable; 2]>),
    AppliedRoll(Box<[Portable; 2]>),
}

type Keys = Vec<String>;
type Pins = Vec<(Symbol, Portable)>;
type OriginKey = (KindId, Option<EntryId>, Vec<PatchId>);

impl Portable {
    pub fn pack(value: &Value) -> Fallible<Portable> {
        Ok(match value {
            Value::None => Portable::None,
            Value::Unset => Portable::Unset,
            Value::False => Portable::Bool(false),
            Value::True => Portable::Bool(true),
            Value::Int(n) => Portable::Number(Number::Int(*n)),
            Value::Ratio(ratio) => Portable::Number(**ratio),
            Value::Approx(bits) => Portable::Number(Number::Approx(f64::from_bits(*bits))),
            Value::Member(member) => Portable::Member(*member),
            Value::Scale(scale) => Portable::Scale(*scale),
            Value::Kind(kind) => Portable::Kind(*kind),
            Value::Function(code) => Portable::Function(*code),
            Value::Builtin(builtin) => Portable::Builtin(*builtin),
            Value::Text(text) => Portable::Text((**text).into()),
            Value::List(list) => Portable::List(pack_all(list.items())?),
            Value::Range(range) => Portable::Range(**range),
            Value::Record(record) => {
                let keys = record.keys().map(Text::to_string).collect();
                Portable::Record(Box::new((keys, pack_all(record.values())?.into())))
            }
            Value::Entry(entry) => pack_entry(entry)?,
            Value::Closure(closure) => {
                Portable::Closure(closure.code, pack_all(&closure.captured)?)
            }
            Value::Formula(formula) => match &**formula {
                Formula::Word(word) => Portable::FormulaWord(*word),
                Formula::Joined(op, [a, b], _) => {
                    Portable::JoinedFormula(*op, Box::new([Portable::pack(a)?, Portable::pack(b)?]))
                }
            },
            Value::Odds(odds) => Portable::Odds(Box::new(convert_odds(odds, Portable::pack)?)),
            Value::Roll(roll) => pack_roll(roll)?,
            Value::Lazy(_) | Value::Count(_) => return Err(super::under_odds()),
        })
    }
}

fn pack_all(values: &[Value]) -> Fallible<Box<[Portable]>> {
    values.iter().map(Portable::pack).collect()
}

fn pack_entry(entry: &Entry) -> Fallible<Portable> {
    let origin = (entry.origin.kind, entry.origin.listed, entry.origin.patches.clone());
    let pins = entry.pins().iter().map(|(field, value)| Ok((*field, Portable::pack(value)?)));
    Ok(Portable::Entry(Box::new((origin, entry.name.to_string(), pins.collect::<Fallible<_>>()?))))
}

fn pack_roll(roll: &Roll) -> Fallible<Portable> {
    Ok(match roll {
        Roll::Code(closure) => Portable::RollCode(closure.code, pack_all(&closure.captured)?),
        Roll::Fixed(value) => Portable::FixedRoll(Box::new(Portable::pack(value)?)),
        Roll::Applied(function, argument) => {
            Portable::AppliedRoll(Box::new([Portable::pack(function)?, pack_roll(argument)?]))
        }
        Roll::Joined(op, [a, b], _) => {
            Portable::JoinedRoll(*op, Box::new([pack_roll(a)?, pack_roll(b)?]))
        }
    })
}

fn convert_odds<A, B>(
    odds: &Distribution<A>,
    mut convert: impl FnMut(&A) -> Fallible<B>,
) -> Fallible<Distribution<B>> {
    odds.try_map(|value, _| convert(value))
}

/// Makes values for one machine. They share texts, shapes and origins, which keeps them fast.
pub(super) struct Unpacker<'m, 'p> {
    machine: &'m mut Machine<'p>,
    shapes: FxHashMap<Keys, Rc<Shape>>,
    origins: FxHashMap<OriginKey, Rc<Origin>>,
}

impl<'m, 'p> Unpacker<'m, 'p> {
    pub fn new(machine: &'m mut Machine<'p>) -> Self {
        Unpacker { machine, shapes: FxHashMap::default(), origins: FxHashMap::default() }
    }

    pub fn unpack(&mut self, portable: &Portable) -> Fallible<Value> {
        Ok(match portable {
            Portable::None => Value::None,
            Portable::Unset => Value::Unset,
            Portable::Bool(truth) => (*truth).into(),
            Portable::Number(number) => (*number).into(),
            Portable::Member(member) => Value::Member(*member),
            Portable::Scale(scale) => Value::Scale(*scale),
            Portable::Kind(kind) => Value::Kind(*kind),
            Portable::Function(code) => Value::Function(*code),
            Portable::Builtin(builtin) => Value::Builtin(*builtin),
            Portable::Text(text) => Value::Text(self.machine.shared_text(text)),
            Portable::List(items) => Value::list(self.unpack_all(items)?)?,
            Portable::Range(range) => Value::Range(Rc::new(*range)),
            Portable::Record(record) => {
                let (shape, values) = (self.shape(&record.0), self.unpack_all(&record.1)?);
                Value::Record(Rc::new(Record::new(shape, values)?))
            }
            Portable::Entry(entry) => self.entry(&entry.0, &entry.1, &entry.2)?,
            Portable::Closure(code, captured) => {
                Value::Closure(Rc::new(Closure::new(*code, self.unpack_all(captured)?)?))
            }
            Portable::FormulaWord(word) => Value::Formula(Rc::new(Formula::Word(*word))),
            Portable::JoinedFormula(op, sides) => {
                let sides = [self.unpack(&sides[0])?, self.unpack(&sides[1])?];
                Value::Formula(Rc::new(Formula::joined(*op, sides)?))
            }
            Portable::Odds(odds) => {
                Value::Odds(Rc::new(convert_odds(odds, |value| self.unpack(value))?))
            }
            Portable::RollCode(..)
            | Portable::FixedRoll(_)
            | Portable::JoinedRoll(..)
            | Portable::AppliedRoll(_) => Value::Roll(self.unpack_roll(portable)?),
        })
    }

    pub fn unpack_roll(&mut self, portable: &Portable) -> Fallible<Rc<Roll>> {
        Ok(Rc::new(match portable {
            Portable::RollCode(code, captured) => {
                Roll::Code(Closure::new(*code, self.unpack_all(captured)?)?)
            }
            Portable::JoinedRoll(op, sides) => {
                Roll::joined(*op, self.unpack_roll(&sides[0])?, self.unpack_roll(&sides[1])?)?
            }
            Portable::AppliedRoll(parts) => {
                Roll::Applied(self.unpack(&parts[0])?, self.unpack_roll(&parts[1])?)
            }
            Portable::FixedRoll(value) => Roll::Fixed(self.unpack(value)?),
            value => Roll::Fixed(self.unpack(value)?),
        }))
    }

    fn unpack_all(&mut self, portables: &[Portable]) -> Fallible<Vec<Value>> {
        portables.iter().map(|portable| self.unpack(portable)).collect()
    }

    fn shape(&mut self, keys: &Keys) -> Rc<Shape> {
        if let Some(shape) = self.shapes.get(keys) {
            return shape.clone();
        }
        let shape = Rc::new(Shape::new(keys.iter().map(|key| self.machine.shared_text(key))));
        self.shapes.insert(keys.clone(), shape.clone());
        shape
    }

    fn entry(
        &mut self,
        key: &OriginKey,
        name: &str,
        pins: &[(Symbol, Portable)],
    ) -> Fallible<Value> {
        let origin = self.origins.entry(key.clone());
        let origin = origin.or_insert_with(|| Origin::new(key.0, key.1, key.2.clone())).clone();
        let mut entry = Entry::new(origin, self.machine.shared_text(name));
        let kind = &self.machine.program[key.0];
        for (field, value) in pins {
            let index = kind.field_index.get(field).copied().unwrap_or_default();
            entry.pin(index, *field, self.unpack(value)?)?;
        }
        Ok(Value::Entry(Rc::new(entry)))
    }
}
