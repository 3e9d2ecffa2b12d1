//! Computing an entry's fields, which work like the cells of a spreadsheet.

use std::rc::Rc;

use smallvec::SmallVec;

use super::call::into_roll;
use super::store::Edit;
use super::{Machine, Step};
use crate::diagnostic::{Eval, Fault, Span, error};
use crate::program::{CodeId, Field, KindId, Part, Setting, Symbol, Type};
use crate::syntax::ast::BinaryOp;
use crate::value::{Closure, Entry, FieldSet, Roll, Value};

impl<'p> Machine<'p> {
    /// The value of an entry's field, by its index in the kind. A Roll field gives its Roll.
    #[inline]
    pub fn held_field(&mut self, entry: &Rc<Entry>, index: usize) -> Eval<Value> {
        match self.recall(entry, index) {
            Some(value) => Ok(value),
            None => self.compute_and_remember(entry, index),
        }
    }

    /// A field's value if it is at hand. What is read matters only to a field being computed.
    #[inline(always)]
    pub(super) fn recall(&self, entry: &Entry, index: usize) -> Option<Value> {
        entry.recall(index, self.program, self.context.stamp, !self.open_fields.is_empty())
    }

    pub fn is_roll_field(&self, kind: KindId, name: Symbol) -> bool {
        let index = self.field_place(kind, name);
        index.is_some_and(|index| matches!(self.program[kind].fields[index].ty, Type::Roll))
    }

    #[inline(never)]
    fn compute_and_remember(&mut self, entry: &Rc<Entry>, index: usize) -> Eval<Value> {
        let kind = &self.program[entry.kind()];
        let field = &kind.fields[index];
        let is_this =
            |open: &(Rc<Entry>, Symbol)| open.1 == field.name && Rc::ptr_eq(&open.0, entry);
        if let Some(start) = self.open_fields.iter().position(is_this) {
            return Err(self.cycle(entry, start).into());
        }
        let holders = Rc::strong_count(entry);
        let outer_reads = entry.swap_reads(FieldSet::one(index));
        self.open_fields.push((entry.clone(), field.name));
        let result = self.trace_field(entry, field.name, |machine| {
            machine.seal("a field", |machine| machine.deeper(|m| m.compute(entry, field)))
        });
        self.open_fields.pop();
        let inputs = entry.swap_reads(outer_reads);
        // A value that holds the entry itself could read any field later, and would never be freed.
        let holds_entry = Rc::strong_count(entry) > holders;
        entry.note_reads(if holds_entry { FieldSet::ALL } else { inputs });
        if let (Ok(value), false) = (&result, holds_entry) {
            entry.remember(index, kind, self.context.stamp, value.clone(), inputs);
        }
        result
    }

    fn compute(&mut self, entry: &Rc<Entry>, field: &Field) -> Eval<Value> {
        if let Some(pinned) = entry.pinned(field.name) {
            return self.admit_to_field(pinned.clone(), field, None);
        }
        let (mut value, changes) = self.starting_value(entry, field)?;
        for setting in changes {
            value = self.changed_by(entry, field, setting, value)?;
        }
        Ok(value)
    }

    /// The last value that is given for a whole field, and the settings that then build on it.
    pub fn starting_value(
        &mut self,
        entry: &Rc<Entry>,
        field: &Field,
    ) -> Eval<(Value, SmallVec<[&'p Setting; 2]>)> {
        let mut settings = self.settings_of(entry, field.name);
        let start = settings.iter().rposition(|setting| setting.replaces());
        let value = match start.map(|at| settings[at].value).or(field.default) {
            Some(code) => self.field_value(entry, field, code, None)?,
            None => self.blank(entry, field),
        };
        settings.drain(..start.map_or(0, |at| at + 1));
        Ok((value, settings))
    }

    /// The value of a field after one setting that builds on the `old` one.
    pub fn changed_by(
        &mut self,
        entry: &Rc<Entry>,
        field: &Field,
        setting: &Setting,
        old: Value,
    ) -> Eval<Value> {
        match setting.path.is_empty() {
            true => self.field_value(entry, field, setting.value, setting.op.zip(Some(old))),
            false => self.change_part(entry, field, setting, old),
        }
    }

    /// The value of a field after a setting such as `skills["Daggers"] += 10`.
    fn change_part(
        &mut self,
        entry: &Rc<Entry>,
        field: &Field,
        setting: &Setting,
        old: Value,
    ) -> Eval<Value> {
        let own = [Value::Entry(entry.clone())];
        let step = |part: &Part| match *part {
            Part::Field(name, span) => Ok(Step::Field(name, span)),
            Part::Index(code) => Ok(Step::Index(self.run(code, &own)?, self.program[code].span)),
        };
        let path = setting.path.iter().map(step).collect::<Eval<Vec<_>>>()?;
        let (value, span) = (self.run(setting.value, &own)?, self.program[setting.value].span);
        let changed =
            self.edit_inside_field(field, old, &path, Edit { op: setting.op, value, span });
        changed.map_err(|stop| {
            stop.amend(|fault| match (fault.code, setting.op, path.last()) {
                ("unknown-field", Some(_), Some(&Step::Index(_, key)))
                    if fault.span == Some(key) =>
                {
                    let (name, key) = (&self.program[field.name], self.program.sources.text(key));
                    fault.help(format!(
                        "To give it a first value, write a colon, as in `{name}[{key}]: 1`."
                    ))
                }
                _ => fault,
            })
        })
    }

    /// What the entry and its patches say about a field, in order.
    pub fn settings_of(&self, entry: &Entry, name: Symbol) -> SmallVec<[&'p Setting; 2]> {
        let (program, origin) = (self.program, &entry.origin);
        let mut found = SmallVec::new();
        let mut search = |settings: &'p [Setting]| {
            for setting in settings.iter().filter(|setting| setting.field == name) {
                found.push(setting);
            }
        };
        origin.listed.iter().for_each(|&id| search(&program[id].settings));
        origin.patches.iter().for_each(|&id| search(&program[id].settings));
        found
    }

    /// A field that nothing gives.
    fn blank(&self, entry: &Entry, field: &Field) -> Value {
        match field.name {
            Symbol::NAME => Value::Text(entry.name.clone()),
            Symbol::DOC => {
                Value::Text(entry.origin.listed.map_or("", |id| &self.program[id].doc).into())
            }
            _ if field.ty == Type::Roll => Value::Roll(into_roll(Value::None)),
            _ => Value::None,
        }
    }

    /// The value of one `field: code`, or of `field += code` with the operator and the old value.
    fn field_value(
        &mut self,
        entry: &Rc<Entry>,
        field: &Field,
        id: CodeId,
        old: Option<(BinaryOp, Value)>,
    ) -> Eval<Value> {
        let code = &self.program[id];
        let own = [Value::Entry(entry.clone())];
        let value = if field.ty == Type::Roll {
            let captured = own[..code.captures.len().min(1)].to_vec();
            Value::Roll(Rc::new(Roll::Code(Closure::new(id, captured)?)))
        } else {
            self.run(id, &own)
                .map_err(|stop| stop.amend(|fault| self.dice_in_field(fault, field)))?
        };
        self.settle(field, old, value, code.span)
    }

    /// Combines a field's new value with its old one, if there is an operator, and checks its type.
    pub(super) fn settle(
        &mut self,
        field: &Field,
        old: Option<(BinaryOp, Value)>,
        value: Value,
        span: Span,
    ) -> Eval<Value> {
        let value = match (old, &field.ty) {
            (None, Type::Roll) => Value::Roll(into_roll(value)),
            (Some((op, old)), Type::Roll) => {
                Value::Roll(Rc::new(Roll::joined(op, into_roll(old), into_roll(value))?))
            }
            (Some((op, old)), _) => self.binary(op, old, value).map_err(|stop| stop.at(span))?,
            (None, _) => value,
        };
        match (&field.ty, &value) {
            (Type::Any, _) | (Type::Number, Value::Int(_)) => Ok(value),
            _ => self.admit_to_field(value, field, Some(span)),
        }
    }

    fn dice_in_field(&self, fault: Box<Fault>, field: &Field) -> Box<Fault> {
        if fault.code != "dice-not-allowed" || fault.label.is_some() {
            return fault;
        }
        let name = &self.program[field.name];
        fault.label(format!("rolled for `{name}`")).help(format!(
            "To roll it at every read, declare the field as `{name}: Roll`. To roll it once, give \
             it to `new` or `with`."
        ))
    }

    #[cold]
    fn cycle(&self, entry: &Entry, start: usize) -> Box<Fault> {
        let open = &self.open_fields[start..];
        let is_one_entry = open.iter().all(|cell| cell.0.name == entry.name);
        let name = |(owner, field): &(Rc<Entry>, Symbol)| match is_one_entry {
            true => format!("`{}`", &self.program[*field]),
            false => format!("`{}` of \"{}\"", &self.program[*field], owner.name),
        };
        let mut names: Vec<_> = open.iter().chain(&open[..1]).map(name).collect();
        if names.len() > 12 {
            names.splice(8..names.len() - 1, ["…".into()]);
        }
        let help = match open.len() {
            1 => format!(
                "To change what {} was before, write `+=`. Inside an entry, a field's name hides any other name.",
                names[0]
            ),
            _ => "Give one of these fields a plain value.".into(),
        };
        let fields = if is_one_entry {
            format!("The fields of \"{}\"", entry.name)
        } else {
            "These fields".into()
        };
        let message = format!("{fields} go round in a circle: {}.", names.join(" needs "));
        error("field-cycle", message).help(help)
    }
}
