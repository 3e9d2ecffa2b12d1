//! Reading fields and items.

use super::Machine;
use crate::diagnostic::{
    Eval, Fallible, Fault, MOST_WORDS, Span, error, join_words, nearest_field, plural,
};
use crate::program::{Builtin, Expr, ExprKind, KindId, Member, Symbol};
use crate::syntax::quote;
use crate::value::{Entry, Record, Text, Value};

/// A failed peek is tried again one step further in, so a long path must not be followed far.
const LONGEST_PEEK: u32 = 4;

/// The item at a place from 1.
#[inline(always)]
fn list_item(value: &Value, position: i64) -> Option<&Value> {
    let Value::List(list) = value else { return None };
    list.items().get(usize::try_from(position).ok()?.checked_sub(1)?)
}

impl Machine<'_> {
    /// The value of a local, or of a part of one, where it lies. That spares counting references
    /// along a path such as `sides[n].plan`. `None` means that the expression must be evaluated.
    #[inline(always)]
    pub(super) fn peek(&self, expr: &Expr) -> Option<&Value> {
        match &expr.kind {
            ExprKind::Local(slot) => Some(self.local(*slot)),
            ExprKind::Field(..) | ExprKind::Index(_) => self.peek_part(expr, LONGEST_PEEK),
            _ => None,
        }
    }

    fn peek_part(&self, expr: &Expr, steps_left: u32) -> Option<&Value> {
        let peek = |inner: &Expr| match inner.kind {
            ExprKind::Local(slot) => Some(self.local(slot)),
            _ => self.peek_part(inner, steps_left.checked_sub(1)?),
        };
        match &expr.kind {
            ExprKind::Field(object, name) => self.record_field(peek(object)?, *name),
            ExprKind::Index(sides) => {
                let position = self.plain_int(&sides[1])?;
                list_item(peek(&sides[0])?, position)
            }
            _ => None,
        }
    }

    /// A whole number that is written out, or that a local holds.
    #[inline(always)]
    pub(super) fn plain_int(&self, expr: &Expr) -> Option<i64> {
        match expr.kind {
            ExprKind::Int(n) => Some(n),
            ExprKind::Local(slot) => self.local(slot).as_int(),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn record_position(&self, record: &Record, name: Symbol) -> Option<usize> {
        record.field_position(name, self.caches.texts.get(name.0 as usize)?)
    }

    #[inline(always)]
    fn record_field<'v>(&self, value: &'v Value, name: Symbol) -> Option<&'v Value> {
        let Value::Record(record) = value else { return None };
        record.values().get(self.record_position(record, name)?)
    }

    /// `value.name`, if that needs nothing computed or rolled.
    #[inline(always)]
    fn field_at_hand(&self, value: &Value, name: Symbol) -> Option<Value> {
        let Value::Entry(entry) = value else {
            return self.record_field(value, name).map(Value::copy);
        };
        let held = self.recall(entry, self.field_place(entry.kind(), name)?);
        held.filter(|held| !matches!(held, Value::Roll(_)))
    }

    /// The index of a field in a kind. Most names are read from one kind only, so that is noted.
    #[inline(always)]
    pub(super) fn field_place(&self, kind: KindId, name: Symbol) -> Option<usize> {
        match self.caches.field_places.get(name.0 as usize).and_then(|place| place.get()) {
            Some((noted, index)) if noted as usize == kind.0 => Some(index as usize),
            _ => self.note_field_place(kind, name),
        }
    }

    #[inline(never)]
    fn note_field_place(&self, kind: KindId, name: Symbol) -> Option<usize> {
        let index = *self.program[kind].field_index.get(&name)?;
        if let Some(place) = self.caches.field_places.get(name.0 as usize) {
            place.set(Some((kind.0 as u32, index as u32)));
        }
        Some(index)
    }

    #[inline(always)]
    pub(super) fn eval_field(&mut self, object: &Expr, name: Symbol, span: &Span) -> Eval<Value> {
        match self.peek(object).and_then(|value| self.field_at_hand(value, name)) {
            Some(value) => Ok(value),
            None => self.eval_any_field(object, name, *span),
        }
    }

    #[inline(never)]
    fn eval_any_field(&mut self, object: &Expr, name: Symbol, whole: Span) -> Eval<Value> {
        let value = self.eval(object)?;
        self.field(&value, name).map_err(|stop| {
            let length = self.program[name].len() as u32;
            let word = Span { start: whole.end.saturating_sub(length), ..whole };
            let is_last = self.program.sources.text(word) == &self.program[name];
            super::through_call(stop, if is_last { word } else { whole })
        })
    }

    #[inline(always)]
    pub(super) fn eval_index(&mut self, sides: &[Expr; 2]) -> Eval<Value> {
        if let Some(position) = self.plain_int(&sides[1])
            && let Some(item) = self.peek(&sides[0]).and_then(|list| list_item(list, position))
        {
            return Ok(item.copy());
        }
        let (object, index) = (self.eval(&sides[0])?, self.eval(&sides[1])?);
        self.index_at(&object, &index, sides[1].span)
    }

    /// `value.name`.
    pub fn field(&mut self, value: &Value, name: Symbol) -> Eval<Value> {
        self.held(value, name).and_then(|held| self.reroll(held))
    }

    /// Like [`Self::field`], but a Roll field gives its Roll.
    #[inline]
    pub fn held(&mut self, value: &Value, name: Symbol) -> Eval<Value> {
        let program = self.program;
        let found = match value {
            Value::Record(record) => {
                let position = record.field_position(name, self.text_of(name));
                position.map(|position| record.values()[position].copy())
            }
            Value::Entry(entry) => match self.field_place(entry.kind(), name) {
                Some(index) => return self.held_field(entry, index),
                None => None,
            },
            Value::Member(member) => match &program[name] {
                "rank" => Some(Value::Int(member.index() as i64 + 1)),
                "name" => Some(Value::Text(program.member_name(*member).into())),
                _ => None,
            },
            Value::Scale(scale) => {
                let index = program[*scale].members.iter().position(|own| own == &program[name]);
                index.map(|index| Value::Member(Member::new(*scale, index)))
            }
            Value::Odds(odds) => return self.odds_field(odds, &program[name]),
            _ => None,
        };
        found.ok_or_else(|| self.no_field(value, &program[name]).into())
    }

    /// The index of an entry's field, by a name that is known only at run time.
    pub(super) fn field_named(&self, entry: &Entry, name: &str) -> Option<usize> {
        self.field_place(entry.kind(), self.program.field_called(entry.kind(), name, false)?.name)
    }

    /// The field of a record or an entry, if it has that field.
    pub fn get(&mut self, value: &Value, key: &Text) -> Eval<Option<Value>> {
        self.work(key.len() / 64)?;
        match value {
            Value::Record(record) => Ok(record.get(key).cloned()),
            Value::Entry(entry) => match self.field_named(entry, key) {
                Some(index) => {
                    self.held_field(entry, index).and_then(|held| self.reroll(held)).map(Some)
                }
                None => Ok(None),
            },
            _ => Err(self.no_field(value, key).into()),
        }
    }

    /// `value[index]` as written at a place. A library reads its own field, even one that a script's
    /// has displaced.
    pub fn index_at(&mut self, value: &Value, index: &Value, place: Span) -> Eval<Value> {
        if let (Value::Entry(entry), Value::Text(name)) = (value, index)
            && self.program.sources.is_library(place)
            && let Some(field) = self.program.field_called(entry.kind(), name, true)
        {
            return self.field(value, field.name);
        }
        self.index(value, index)
    }

    /// `value[index]`.
    pub fn index(&mut self, value: &Value, index: &Value) -> Eval<Value> {
        if let Some(item) = index.as_int().and_then(|position| list_item(value, position)) {
            return Ok(item.copy());
        }
        if let Some(items) = value.as_items() {
            if let Some(places) = index.as_items() {
                return self.slice(items, places);
            }
            return Ok(items.get(self.position(index, items.len())?).unwrap_or_default());
        }
        match (value, index) {
            (Value::Record(_) | Value::Entry(_), Value::Text(key)) => {
                self.get(value, key)?.ok_or_else(|| self.no_field(value, key).into())
            }
            _ => Err(self.cannot_index(value, index).into()),
        }
    }

    /// The place from 0 that an index means in a list of `length` items.
    #[inline]
    pub fn position(&self, index: &Value, length: u64) -> Fallible<u64> {
        match index.as_number().and_then(|number| number.to_whole()) {
            Some(n) if n != 0 && n.unsigned_abs() <= length => {
                Ok(if n > 0 { n as u64 - 1 } else { length - n.unsigned_abs() })
            }
            whole => Err(self.bad_position(index, whole, length)),
        }
    }

    #[cold]
    fn bad_position(&self, index: &Value, whole: Option<i64>, length: u64) -> Box<Fault> {
        let (message, help) = match whole {
            Some(0) => (
                "Lists are counted from 1, so there is no item 0.".into(),
                "Write `[1]` for the first item, and `[-1]` for the last.".into(),
            ),
            Some(n) if length == 0 => (
                format!("There is no item {n}: the list is empty."),
                "Check `len(xs) > 0` first. To add an item, write `xs += [x]`.".into(),
            ),
            Some(n) => (
                format!("There is no item {n}: the list has {}.", plural(length as usize, "item")),
                format!(
                    "Count from 1 to {length}, or back from -1. To add an item, write `xs += [x]`."
                ),
            ),
            None => (
                format!(
                    "A place in a list is a whole number, but this is {}.",
                    self.describe(index)
                ),
                match index {
                    Value::List(_) | Value::Range(_) => {
                        "Give one place at a time, as in `xs[2]`.".into()
                    }
                    _ if index.as_number().is_some() => "Make it whole with `round`.".into(),
                    _ => self.number_hint(index),
                },
            ),
        };
        error("bad-index", message).help(help)
    }

    #[cold]
    pub(super) fn cannot_index(&self, value: &Value, index: &Value) -> Box<Fault> {
        let help = match (value, index) {
            (Value::Record(_) | Value::Entry(_), Value::Entry(_) | Value::Member(_)) => {
                "A field's name is a text, so use its `.name`."
            }
            (Value::Record(_) | Value::Entry(_), _) => {
                "A field's name is a text, as in `r[\"hp\"]`."
            }
            (Value::Text(_), _) => "Cut the text into a list first, with `split`.",
            _ if value.is_callable() => "Call it with round brackets.",
            _ => "Square brackets take an item of a list, or a field of a record.",
        };
        let (value, index) = (self.describe(value), self.describe(index));
        error("bad-index", format!("Square brackets cannot look up {index} in {value}.")).help(help)
    }

    /// The fields that a value shows to the user.
    pub fn field_names(&self, value: &Value) -> Vec<String> {
        let program = self.program;
        match value {
            Value::Record(record) => record.keys().map(Text::to_string).collect(),
            Value::Entry(entry) => program.public_fields(entry.kind()).map(String::from).collect(),
            Value::Member(_) => vec!["name".into(), "rank".into()],
            Value::Scale(scale) => program[*scale].members.clone(),
            _ => Vec::new(),
        }
    }

    #[cold]
    pub(super) fn no_field(&self, value: &Value, name: &str) -> Box<Fault> {
        let is_tally = matches!(value, Value::Record(counts) if counts.values().iter().all(|it| it.as_int().is_some()));
        let advice = format!(" To take a missing one as 0, write `.get({}, 0)`.", quote(name));
        self.no_field_with(value, name, if is_tally { &advice } else { "" })
    }

    /// The `advice` follows the list of fields, if the help is that.
    pub(super) fn no_field_with(&self, value: &Value, name: &str, advice: &str) -> Box<Fault> {
        let message = format!("There is no field `{name}` in {}.", self.describe(value));
        let (fault, fields) = (error("unknown-field", message), self.field_names(value));
        let is_function = Builtin::named(name).is_some() || self.method_of(value, name).is_some();
        let help = match nearest_field(name, &Vec::from_iter(fields.iter().map(String::as_str))) {
            Some(near) => format!("Did you mean `{near}`?"),
            None if is_function => {
                format!("`{name}` is a function, so it needs brackets: `.{name}()`.")
            }
            None if !fields.is_empty() => {
                let has = join_words(fields.iter().map(|f| format!("`{f}`")), "and");
                match value {
                    Value::Entry(entry) if fields.len() > MOST_WORDS => {
                        let help = format!("It has {has}.");
                        return self.program.point_to_fields(fault, entry.kind(), &help);
                    }
                    _ => format!("It has {has}.{advice}"),
                }
            }
            None => match value {
                Value::Kind(kind) => {
                    format!(
                        "Choose an entry first: `{}(\"Name\").{name}`.",
                        self.program[*kind].name
                    )
                }
                Value::List(_) | Value::Range(_) if matches!(name, "length" | "size") => {
                    "For the number of items, write `len(xs)`.".into()
                }
                Value::List(_) => {
                    format!("For each item's field, write `xs.map(fn(x) => x.{name})`.")
                }
                Value::Text(_) => {
                    "This is only a name. Look its entry up first, as in `kind(\"Name\")`.".into()
                }
                Value::None => {
                    "Nothing was found or given here. Check it with `x != none` first.".into()
                }
                Value::Record(_) => {
                    format!("The record is empty. `r.get(\"{name}\", 0)` gives a default.")
                }
                _ => "Only records and entries have fields.".into(),
            },
        };
        fault.help(help)
    }
}
