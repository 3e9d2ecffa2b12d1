//! Changing a part of a value: `with`, and assignments to fields and items.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Machine, operator};
use crate::diagnostic::{Eval, Fault, Span, error};
use crate::program::{Access, Change, Expr, Field, Slot, Store, Symbol, Type};
use crate::syntax::ast::BinaryOp;
use crate::value::{Entry, FieldSet, Items, List, Record, Value};

/// One step of a path into a value, with its index evaluated.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    Field(Symbol, Span),
    Index(Value, Span),
}

/// What happens at the end of a path: `= value`, or `+= value`.
pub(super) struct Edit {
    pub op: Option<BinaryOp>,
    pub value: Value,
    pub span: Span,
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn eval_with(&mut self, object: &Expr, changes: &[Change]) -> Eval<Value> {
        let mut target = self.eval(object)?;
        if let (Value::Entry(entry), false) = (&mut target, self.open_fields.is_empty()) {
            self.copy_for(entry, changes);
        }
        for change in changes {
            let waits = self.field_waits(&target, change.field);
            let value = self.eval_or_wait(change.value, waits)?;
            self.change(&mut target, change, value)?;
        }
        Ok(target)
    }

    /// A copy owes nothing to the fields that it replaces. So a field that holds such a copy, as a
    /// fighter's picture of itself unhurt, need not be computed again when only those change.
    fn copy_for(&self, entry: &mut Rc<Entry>, changes: &[Change]) {
        let place = |change: &Change| {
            self.field_place(entry.kind(), change.field).filter(|_| change.op.is_none())
        };
        let others = |all: FieldSet, change| Some(all.without(place(change)?));
        if self.program[entry.kind()].fields.len() <= FieldSet::DISTINCT
            && let Some(first) = changes.first().and_then(place)
            && let Some(others) = changes.iter().try_fold(FieldSet::ALL, others)
        {
            entry.note_reads(others);
            Entry::to_change(entry, first);
        }
    }

    /// Whether a value for this field is kept unrolled.
    pub fn field_waits(&self, target: &Value, field: Symbol) -> bool {
        matches!(target, Value::Entry(entry) if self.is_roll_field(entry.kind(), field))
    }

    /// Makes one change of a `with`.
    pub fn change(&mut self, target: &mut Value, change: &Change, value: Value) -> Eval<()> {
        let edit = Edit { op: change.op, value, span: self.program[change.value].span };
        self.edit(target, &[Step::Field(change.field, change.span)], edit)
    }

    #[inline(always)]
    pub(super) fn eval_store(&mut self, store: &Store) -> Eval<()> {
        let (&[Access::Field(name, span)], Value::Record(_), None) =
            (&store.path[..], self.local(store.slot), self.program[store.value].escape)
        else {
            return self.eval_any_store(store);
        };
        let value = self.eval(&self.program[store.value].body)?;
        if let Value::Int(n) = value
            && self.store_whole_number(store, name, n).is_some()
        {
            return Ok(());
        }
        self.store(store, &[Step::Field(name, span)], value)
    }

    /// `hero.hp -= 3`, done in place where the record is not shared and nothing can fail.
    #[inline(always)]
    fn store_whole_number(&mut self, store: &Store, name: Symbol, n: i64) -> Option<()> {
        let Value::Record(record) = self.local(store.slot) else { return None };
        let position = self.record_position(record, name)?;
        let Value::Record(record) = &mut self.stack[self.base + store.slot] else { return None };
        let field = Rc::get_mut(record)?.whole_number_mut(position)?;
        *field = match store.op {
            Some(op) => operator::calculate_whole_numbers(op, *field, n)?,
            None => n,
        };
        Some(())
    }

    #[inline(never)]
    fn eval_any_store(&mut self, store: &Store) -> Eval<()> {
        let mut path: SmallVec<[Step; 2]> = SmallVec::new();
        for access in &store.path {
            path.push(match access {
                Access::Field(name, span) => Step::Field(*name, *span),
                Access::Index(index) => Step::Index(self.eval(index)?, index.span),
            });
        }
        let waits = self.store_waits(store, &path)?;
        let code = &self.program[store.value];
        let (Some(op), false, Some(_)) = (store.op, waits, code.escape) else {
            let value = self.eval_or_wait(store.value, waits)?;
            return self.store(store, &path, value);
        };
        // The right side may assign this very part, so the part is read first.
        let old = self.held_at(self.local(store.slot).clone(), &path)?;
        let amount = self.eval(&code.body)?;
        let value = self.operate(op, old, amount, &code.span)?;
        self.edit_local(store.slot, &path, Edit { op: None, value, span: code.span })
    }

    fn held_at(&mut self, whole: Value, path: &[Step]) -> Eval<Value> {
        path.iter().try_fold(whole, |target, step| match step {
            Step::Field(name, span) => self.held(&target, *name).map_err(|stop| stop.at(*span)),
            Step::Index(index, span) => {
                self.index_at(&target, index, *span).map_err(|stop| stop.at(*span))
            }
        })
    }

    /// Whether the value of an assignment is kept unrolled, because it goes into a Roll field.
    pub fn store_waits(&mut self, store: &Store, path: &[Step]) -> Eval<bool> {
        let (field, before) = match path.split_last() {
            Some((Step::Field(name, _), [])) => {
                return Ok(self.field_waits(self.local(store.slot), *name));
            }
            Some((Step::Field(name, _), before)) => (Some(*name), before),
            Some((Step::Index(Value::Text(name), _), before)) => {
                (self.program.symbols.find(name), before)
            }
            _ => (None, path),
        };
        let Some(field) = field else { return Ok(false) };
        let target = self.held_at(self.local(store.slot).clone(), before)?;
        Ok(self.field_waits(&target, field))
    }

    /// Carries out an assignment in the current frame.
    pub fn store(&mut self, store: &Store, path: &[Step], value: Value) -> Eval<()> {
        let edit = Edit { op: store.op, value, span: self.program[store.value].span };
        self.edit_local(store.slot, path, edit)
    }

    #[inline]
    fn edit_local(&mut self, slot: Slot, path: &[Step], edit: Edit) -> Eval<()> {
        let mut target = self.take_local(slot);
        let result = self.edit(&mut target, path, edit);
        self.set_local(slot, target);
        result
    }

    /// Each part is moved out of its container while it changes, so that nothing else holds it.
    fn edit(&mut self, target: &mut Value, path: &[Step], edit: Edit) -> Eval<()> {
        let Some((step, rest)) = path.split_first() else {
            *target = match edit.op {
                Some(op) => self.operate(op, std::mem::take(target), edit.value, &edit.span)?,
                None => edit.value,
            };
            return Ok(());
        };
        let (Step::Field(_, span) | Step::Index(_, span)) = step;
        self.edit_part(target, step, rest, edit).map_err(|stop| stop.at(*span))
    }

    fn edit_part(
        &mut self,
        target: &mut Value,
        step: &Step,
        rest: &[Step],
        edit: Edit,
    ) -> Eval<()> {
        let program = self.program;
        if let Step::Index(Value::Text(key), _) = step {
            self.work(key.len() / 64)?;
        }
        match (&mut *target, step) {
            (Value::Record(record), Step::Field(name, _)) => {
                match record.field_position(*name, self.text_of(*name)) {
                    Some(position) => self.edit_record(record, position, rest, edit),
                    None => Err(self.cannot_add_field(target, &program[*name]).into()),
                }
            }
            (Value::Record(record), Step::Index(Value::Text(key), _)) => match record.position(key)
            {
                Some(position) => self.edit_record(record, position, rest, edit),
                None if rest.is_empty() && edit.op.is_none() => {
                    self.work(if Rc::strong_count(record) > 1 { record.len() } else { 1 })?;
                    Ok(Rc::make_mut(record).insert(key.clone(), edit.value)?)
                }
                None => {
                    let help = "To start from nothing, write `r[key] = r.get(key, 0) + …`.";
                    Err(self.no_field(target, key).help(help).into())
                }
            },
            (Value::Entry(entry), Step::Field(name, span)) => {
                let index = program.settable_symbol(entry.kind(), *name, *span)?;
                self.edit_entry(entry, index, rest, edit)
            }
            (Value::Entry(entry), Step::Index(Value::Text(name), span)) => {
                let index = program.settable_field(entry.kind(), name, *span)?;
                self.edit_entry(entry, index, rest, edit)
            }
            (Value::List(list), Step::Index(index, _)) => {
                let position = self.position(index, list.items().len() as u64)? as usize;
                self.work(if Rc::strong_count(list) > 1 { list.items().len() } else { 0 })?;
                let list = Rc::make_mut(list);
                let mut item = list.replace(position, Value::None)?;
                self.edit(&mut item, rest, edit)?;
                list.replace(position, item)?.discard();
                Ok(())
            }
            (Value::Range(range), Step::Index(..)) => {
                self.work(Items::Range(**range).expanded_len()?)?;
                *target = List::new(Items::Range(**range).to_vec()?)?.into();
                self.edit_part(target, step, rest, edit)
            }
            (_, Step::Index(index, _)) => Err(self.cannot_index(target, index).into()),
            (_, Step::Field(name, _)) => {
                let found = self.describe(target);
                let message = format!("`{}` cannot be changed in {found}.", &program[*name]);
                Err(error("wrong-type", message)
                    .help("Only a record or an entry has fields to change.")
                    .into())
            }
        }
    }

    fn edit_record(
        &mut self,
        record: &mut Rc<Record>,
        position: usize,
        rest: &[Step],
        edit: Edit,
    ) -> Eval<()> {
        self.work(if Rc::strong_count(record) > 1 { record.len() } else { 0 })?;
        let record = Rc::make_mut(record);
        let mut part = record.replace(position, Value::None)?;
        self.edit(&mut part, rest, edit)?;
        record.replace(position, part)?.discard();
        Ok(())
    }

    fn edit_entry(
        &mut self,
        entry: &mut Rc<Entry>,
        index: usize,
        rest: &[Step],
        edit: Edit,
    ) -> Eval<()> {
        let field = &self.program[entry.kind()].fields[index];
        let span = edit.span;
        let value = if rest.is_empty() {
            let old =
                edit.op.map(|op| self.held_field(entry, index).map(|old| (op, old))).transpose()?;
            self.settle(field, old, edit.value, span)?
        } else {
            let old = self.held_field(entry, index)?;
            self.edit_inside_field(field, old, rest, edit)?
        };
        // Reads of the copy are not counted for the original, so it must count them all now.
        entry.note_reads(FieldSet::ALL);
        Ok(Entry::to_change(entry, index).pin(index, field.name, value)?)
    }

    /// The value of an entry's field, with one part of it changed.
    pub(super) fn edit_inside_field(
        &mut self,
        field: &Field,
        mut value: Value,
        path: &[Step],
        edit: Edit,
    ) -> Eval<Value> {
        let span = edit.span;
        match self.step_to_entry_key(&field.ty, &mut value, path, edit.op)? {
            Some(step) => self.edit(&mut value, &[&[step], &path[1..]].concat(), edit)?,
            None => self.edit(&mut value, path, edit)?,
        }
        self.settle(field, None, value, span)
    }

    /// The first step into a field such as `{skill: Number}`, with the key spelt as its entry is.
    /// Such a key cannot be a misspelling, so a number that is not there yet starts from 0.
    fn step_to_entry_key(
        &mut self,
        ty: &Type,
        value: &mut Value,
        path: &[Step],
        op: Option<BinaryOp>,
    ) -> Eval<Option<Step>> {
        let (Type::Record(keys, items), Value::Record(record)) = (ty, value) else {
            return Ok(None);
        };
        let Type::Kind(kind) = **keys else { return Ok(None) };
        let (written, span) = match path.first() {
            Some(Step::Index(Value::Text(key), span)) => (key.clone(), *span),
            Some(Step::Field(name, span)) => (self.text_of(*name).clone(), *span),
            _ => return Ok(None),
        };
        if record.position(&written).is_some() {
            return Ok(None);
        }
        let id = self.entry_id(kind, &written, Some(span))?;
        let key = self.shared_text(&self.program[id].name);
        if op.is_some() && **items == Type::Number && record.position(&key).is_none() {
            self.work(record.len())?;
            Rc::make_mut(record).insert(key.clone(), Value::Int(0))?;
        }
        Ok(Some(Step::Index(Value::Text(key), span)))
    }

    #[cold]
    fn cannot_add_field(&self, record: &Value, name: &str) -> Box<Fault> {
        let mut fault = self.no_field_with(record, name, "");
        let help = fault.help.take().unwrap_or_default();
        fault.help(format!("{help} To add a new field, write `r[\"{name}\"] = …`."))
    }
}
