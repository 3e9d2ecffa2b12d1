//! The fields of records and entries.

use super::Call;
use crate::diagnostic::{Eval, Fallible};
use crate::eval::Machine;
use crate::program::Symbol;
use crate::value::{List, Value};

impl Machine<'_> {
    pub(super) fn keys_of(&mut self, call: Call) -> Eval<Value> {
        let keys: Vec<Value> = if let Value::Record(record) = &call[0] {
            record.keys().cloned().map(Value::Text).collect()
        } else {
            let fields = self.shown_fields(call)?;
            fields.into_iter().map(|field| Value::Text(self.text_of(field).clone())).collect()
        };
        self.work(keys.len())?;
        Ok(Value::list(keys)?)
    }

    pub(super) fn values_of(&mut self, call: Call) -> Eval<Value> {
        if let Value::Record(record) = &call[0] {
            self.work(record.len())?;
            return Ok(Value::list(record.values().to_vec())?);
        }
        let mut values = List::default();
        for field in self.shown_fields(call)? {
            values.push(self.field(&call[0], field)?)?;
        }
        Ok(values.into())
    }

    /// An entry's fields, but for the private ones.
    fn shown_fields(&self, call: Call) -> Fallible<Vec<Symbol>> {
        let Value::Entry(entry) = &call[0] else { return Err(self.unfit(call, 0, "a record")) };
        let fields = self.program[entry.kind()].fields.iter();
        Ok(fields.filter(|field| self.program.is_public(field)).map(|field| field.name).collect())
    }

    pub(super) fn get_or_default(&mut self, call: Call) -> Eval<Value> {
        let found = if let Some(items) = call[0].as_items() {
            let position = self.number_at(call, 1)?.to_whole();
            let index = match position.ok_or_else(|| self.unfit(call, 1, "a whole number"))? {
                from_end @ ..0 => items.len().checked_add_signed(from_end),
                position => (position as u64).checked_sub(1),
            };
            index.and_then(|index| items.get(index))
        } else if matches!(call[0], Value::Record(_) | Value::Entry(_)) {
            self.get(&call[0], self.text_at(call, 1)?)?
        } else {
            return Err(self.unfit(call, 0, "a record or a list").into());
        };
        Ok(found.or_else(|| call.given(2).cloned()).unwrap_or_default())
    }

    pub(super) fn without_field(&mut self, call: Call) -> Eval<Value> {
        let Value::Record(record) = &call[0] else {
            let help = match call[0] {
                Value::Entry(_) => Some("An entry keeps all its fields; change one using `with`."),
                Value::List(_) | Value::Range(_) => {
                    Some("Leave items out of a list with `xs.filter(fn(x) => x != unwanted)`.")
                }
                _ => None,
            };
            return Err(self.unfit(call, 0, "a record").maybe_help(help.map(String::from)).into());
        };
        let unwanted = self.text_at(call, 1)?;
        self.work(record.len())?;
        let others = record.iter().filter(|(key, _)| *key != unwanted);
        Ok(Value::record(others.map(|(key, value)| (key.clone(), value.clone())))?)
    }
}
