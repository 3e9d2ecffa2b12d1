//! Checking values against types, and looking up the texts given for a kind.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Machine;
use crate::diagnostic::{Eval, Fallible, Fault, Span, Stop, error, join_words};
use crate::program::{Expected, Expr, Field, Symbol, Type};
use crate::syntax::quote;
use crate::value::{Items, Record, Text, Value};

/// Who asks for a type, and where the value was written.
#[derive(Clone, Copy)]
struct Demand<'a> {
    ty: &'a Type,
    name: Symbol,
    span: Option<Span>,
    /// In a field, a listed entry is a reference, and follows the world in force.
    refresh: bool,
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn eval_check(&mut self, expr: &Expr, expected: &Expected) -> Eval<Value> {
        let value = self.eval(expr)?;
        self.check(value, expected, expr.span)
    }

    #[inline(always)]
    pub fn check(&mut self, value: Value, expected: &Expected, span: Span) -> Eval<Value> {
        self.admit(value, &expected.ty, expected.name, Some(span))
    }

    /// A value as a parameter or a `let` of this type holds it.
    #[inline(always)]
    pub fn admit(
        &mut self,
        value: Value,
        ty: &Type,
        name: Symbol,
        span: Option<Span>,
    ) -> Eval<Value> {
        match (ty, &value) {
            (Type::Any | Type::Roll, _)
            | (Type::Number, Value::Int(_) | Value::Ratio(_))
            | (Type::Bool, Value::True | Value::False) => Ok(value),
            (Type::Kind(kind), Value::Entry(entry)) if entry.kind() == *kind => Ok(value),
            _ => self.meet(value, Demand { ty, name, span, refresh: false }),
        }
    }

    /// A value as a field of this type holds it.
    pub fn admit_to_field(
        &mut self,
        value: Value,
        field: &Field,
        span: Option<Span>,
    ) -> Eval<Value> {
        self.meet(value, Demand { ty: &field.ty, name: field.name, span, refresh: true })
    }

    fn meet(&mut self, value: Value, demand: Demand) -> Eval<Value> {
        Ok(self.convert(&value, demand.ty, demand)?.unwrap_or(value))
    }

    /// The value with its references looked up, or `None` if it is right as it is.
    fn convert(&mut self, value: &Value, ty: &Type, demand: Demand) -> Eval<Option<Value>> {
        let fits = match (ty, value) {
            (Type::Any | Type::Roll, _) | (Type::Optional(_), Value::None) => true,
            (Type::Optional(inner), _) => return self.convert(value, inner, demand),
            (Type::Number, Value::Count(_)) => true,
            (Type::Number, _) => value.as_number().is_some(),
            (Type::Bool, _) => value.as_bool().is_some(),
            (Type::Fn, _) => value.is_callable(),
            (Type::Text, Value::Text(_)) | (Type::Formula, Value::Formula(_)) => true,
            (Type::Scale(scale), Value::Member(member)) => member.scale() == *scale,
            (Type::Kind(kind), Value::Text(name)) => {
                let entry = self.entry_id(*kind, name, demand.span)?;
                return self.listed_entry(entry).map(Some);
            }
            (Type::Kind(kind), Value::Entry(entry)) if self.program.is_a(entry.kind(), *kind) => {
                let listed = entry.as_listed().filter(|_| demand.refresh);
                return listed.map(|id| self.listed_entry(id)).transpose();
            }
            (Type::List(item), Value::Range(_)) if **item == Type::Any => true,
            (Type::List(item), Value::Range(_)) if **item == Type::Number => true,
            (Type::List(item), Value::Range(range)) => {
                return self.convert_items(Items::Range(**range), item, demand);
            }
            (Type::List(item), Value::List(list)) => {
                return self.convert_items(Items::List(list.items()), item, demand);
            }
            (Type::Record(key, item), Value::Record(record)) => {
                return self.convert_record(record, key, item, demand);
            }
            _ => false,
        };
        if fits { Ok(None) } else { Err(self.mismatch(value, ty, demand).into()) }
    }

    fn convert_items(&mut self, items: Items, ty: &Type, demand: Demand) -> Eval<Option<Value>> {
        if *ty == Type::Any {
            return Ok(None);
        }
        let mut changed: Option<Vec<Value>> = None;
        for (index, item) in items.iter().enumerate() {
            self.work(1)?;
            if let Some(converted) = self.convert(&item, ty, demand)? {
                changed.get_or_insert_with(|| items.iter().collect())[index] = converted;
            }
        }
        Ok(changed.map(Value::list).transpose()?)
    }

    fn convert_record(
        &mut self,
        record: &Rc<Record>,
        keys: &Type,
        ty: &Type,
        demand: Demand,
    ) -> Eval<Option<Value>> {
        let mut changed: Option<Vec<(Text, Value)>> = None;
        let copy = || record.iter().map(|(key, value)| (key.clone(), value.clone())).collect();
        for (index, (key, value)) in record.iter().enumerate() {
            self.work(1)?;
            if let Type::Kind(kind) = keys {
                let entry = self.entry_id(*kind, key, demand.span)?;
                let spelling = self.program[entry].name.as_str();
                if spelling != &**key {
                    changed.get_or_insert_with(copy)[index].0 = spelling.into();
                }
            }
            if let Some(converted) = self.convert(value, ty, demand)? {
                changed.get_or_insert_with(copy)[index].1 = converted;
            }
        }
        let Some(fields) = changed else { return Ok(None) };
        // After `+` or an assignment, another spelling replaces the value. In a literal it is a slip.
        if let Err(fault) = refuse_repeats(record, &fields)
            && self.caches.shapes.values().any(|literal| record.has_shape(literal))
        {
            return Err(placed(fault.into(), demand.span));
        }
        Ok(Some(Value::record(fields)?))
    }

    #[cold]
    fn mismatch(&self, value: &Value, ty: &Type, demand: Demand) -> Box<Fault> {
        let (name, wanted) = (&self.program[demand.name], self.describe_type(demand.ty));
        let is_whole =
            demand.ty == ty || matches!(demand.ty, Type::Optional(inner) if **inner == *ty);
        let part = if is_whole { "this" } else { "one of them" };
        let message = format!("`{name}` must be {wanted}, but {part} is {}.", self.describe(value));
        let mut fault = error("wrong-type", message).help(self.type_hint(value, ty));
        fault.span = demand.span;
        fault
    }

    fn type_hint(&self, value: &Value, ty: &Type) -> String {
        let shown = self.brief(value);
        match (ty, value) {
            (Type::Number, _) => self.number_hint(value),
            (Type::Bool, _) => "Write `true` or `false`, without quotes.".into(),
            (Type::Text, Value::Entry(_) | Value::Member(_)) => "Give its `.name`.".into(),
            (Type::Text, _) => "Put a text in quotes.".into(),
            (Type::Fn, _) => {
                "Write a function as `fn(x) => …`, or give one's name without brackets.".into()
            }
            (Type::Formula, _) => {
                "Write capital letters and a divisor, without quotes, as in `KIDS5`.".into()
            }
            (Type::Scale(scale), _) => {
                let members = self.program[*scale].members.iter().map(|name| format!("`{name}`"));
                format!("Write {}, without quotes.", join_words(members, "or"))
            }
            (Type::Kind(kind), _) => {
                let kind = &self.program[*kind].name;
                format!("Give its name in quotes. `{kind}.all()` shows them.")
            }
            (Type::List(_), Value::Record(_)) => {
                "Write a list in square brackets: `[a, b]`.".into()
            }
            (Type::List(_), Value::Entry(entry)) => match entry.as_listed() {
                Some(_) => {
                    format!("Even one item goes in square brackets: `[{}]`.", quote(&entry.name))
                }
                None => "Even one item goes in square brackets, as in `[hero]`.".into(),
            },
            (Type::List(_), _) => format!("Even one item goes in square brackets: `[{shown}]`."),
            _ => "Write a record in braces, as in `{ \"Name\": 10 }`.".into(),
        }
    }
}

/// Fails if two keys as written have become one in `respelt`.
fn refuse_repeats(written: &Record, respelt: &[(Text, Value)]) -> Fallible<()> {
    let mut seen = FxHashMap::default();
    for (key, (name, _)) in written.keys().zip(respelt) {
        if let Some(first) = seen.insert(name, key) {
            let message = format!("\"{name}\" is given twice, as \"{first}\" and as \"{key}\".");
            return Err(error("field-twice", message).help("Remove one of them."));
        }
    }
    Ok(())
}

/// Gives a fault its place, if one is known.
pub(super) fn placed(stop: Stop, span: Option<Span>) -> Stop {
    match span {
        Some(span) => stop.at(span),
        None => stop,
    }
}
