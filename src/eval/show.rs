//! Values as plain data and as text.

use std::rc::Rc;

use unicode_width::UnicodeWidthStr;

use super::Machine;
use crate::diagnostic::{Eval, Span, error};
use crate::display;
use crate::limits::{VALUE_SIZE, too_large};
use crate::number::Number;
use crate::program::{Builtin, Expr};
use crate::syntax::ast::{Align, BinaryOp, Format};
use crate::value::{Data, Entry, EntryData, FieldSet, Roll, Standing, Value};

/// How many characters of a value a message shows.
const BRIEF_LENGTH: usize = 160;

/// Which entries are spelt out. The others go by their names.
#[derive(Clone, Copy, PartialEq)]
enum Entries {
    All,
    /// Those that no name could find again.
    Unlisted,
    None,
}

impl Machine<'_> {
    /// A value as plain data, with its entries in full.
    pub fn snapshot(&mut self, value: &Value) -> Eval<Data> {
        self.data(value, Entries::All, &mut 0)
    }

    /// The same with each entry by its name alone.
    pub fn brief_snapshot(&mut self, value: &Value) -> Eval<Data> {
        self.data(value, Entries::None, &mut 0)
    }

    /// A value as `"{x}"` shows it.
    #[allow(clippy::wrong_self_convention)]
    pub fn to_text(&mut self, value: &Value) -> Eval<String> {
        Ok(match value {
            Value::Text(text) => text.to_string(),
            Value::Int(n) => n.to_string(),
            _ => display::text(
                &self.data(value, Entries::None, &mut 0)?,
                display::Style { colour: false, ..self.setup.style },
            ),
        })
    }

    /// `expanded` counts the items of the ranges written out so far.
    fn data(&mut self, value: &Value, entries: Entries, expanded: &mut u64) -> Eval<Data> {
        self.work(1)?;
        Ok(match value {
            Value::Range(range) if range.count <= VALUE_SIZE as u64 => {
                *expanded += range.count;
                if *expanded > VALUE_SIZE as u64 {
                    return Err(too_large().into());
                }
                self.work(range.count as usize)?;
                Data::List(
                    (0..range.count as i64)
                        .map(|step| Data::Number(Number::Int(range.first + step)))
                        .collect(),
                )
            }
            Value::List(list) => Data::List(
                list.items()
                    .iter()
                    .map(|item| self.data(item, entries, expanded))
                    .collect::<Eval<_>>()?,
            ),
            Value::Record(record) => {
                let fields = record.iter().map(|(key, value)| {
                    Ok((key.to_string(), self.data(value, entries, expanded)?))
                });
                Data::Record(fields.collect::<Eval<_>>()?)
            }
            Value::Entry(entry) => {
                entry.note_reads(FieldSet::ALL);
                match entries {
                    Entries::Unlisted if entry.as_listed().is_some() => self.simple_data(value),
                    Entries::None => self.simple_data(value),
                    _ => self.deeper(|machine| machine.entry_data(entry, expanded))?,
                }
            }
            Value::Odds(odds) => Data::Odds(Box::new(odds.try_map(|value, standing| {
                let entries = if standing == Standing::InPlay { Entries::None } else { entries };
                self.data(value, entries, expanded)
            })?)),
            _ => self.simple_data(value),
        })
    }

    fn entry_data(&mut self, entry: &Rc<Entry>, expanded: &mut u64) -> Eval<Data> {
        let kind = &self.program[entry.kind()];
        let mut fields = Vec::new();
        for (index, field) in kind.fields.iter().enumerate() {
            let name = &self.program[field.name];
            let is_layout = name == "sheet" || name == "stat_block" && field.is_later;
            if self.program.is_public(field) && !is_layout {
                let value = self.held_field(entry, index)?;
                // A derived field may give a changed copy of this entry, whose own gives another.
                let entries = if field.derived { Entries::None } else { Entries::Unlisted };
                fields.push((name.into(), self.data(&value, entries, expanded)?));
            }
        }
        Ok(Data::Entry(Box::new(EntryData {
            kind: kind.name.clone(),
            name: entry.name.to_string(),
            fields,
            printed: self.text_field(entry, "_printed")?,
        })))
    }

    /// A field's text, if the entry has that field and it is not blank. A user's own comes first.
    pub fn text_field(&mut self, entry: &Rc<Entry>, name: &str) -> Eval<Option<String>> {
        let (kind, symbols) = (&self.program[entry.kind()], &self.program.symbols);
        let plain = symbols.find(name);
        let mut both = plain.and_then(|it| symbols.twin(it)).into_iter().chain(plain);
        let Some(&index) = both.find_map(|symbol| kind.field_index.get(&symbol)) else {
            return Ok(None);
        };
        Ok(match self.held_field(entry, index)? {
            Value::Text(text) if !text.trim().is_empty() => Some(text.trim_end().into()),
            _ => None,
        })
    }

    /// A value that holds no others to show.
    fn simple_data(&self, value: &Value) -> Data {
        let program = self.program;
        match value {
            Value::True | Value::False => Data::Bool(matches!(value, Value::True)),
            Value::Text(text) => Data::Text(text.to_string()),
            Value::Entry(entry) => Data::Reference(entry.name.to_string()),
            Value::Range(range) if range.count == 0 => Data::List(Vec::new()),
            Value::Range(range) => Data::Range(range.first, range.first + (range.count - 1) as i64),
            Value::Member(member) => Data::Member(program.member_name(*member).into(), *member),
            Value::Scale(scale) => Data::Code(program[*scale].name.clone()),
            Value::Kind(kind) => Data::Code(program[*kind].name.clone()),
            Value::Builtin(index) => Data::Code(Builtin::ALL[*index].name().into()),
            Value::Formula(formula) => Data::Code(self.formula_text(formula)),
            Value::Roll(roll) => match &**roll {
                Roll::Fixed(Value::None) => Data::None,
                roll => Data::Code(self.roll_text(roll)),
            },
            Value::Odds(_) => Data::Code("odds(…)".into()),
            Value::Lazy(_) => Data::Code("pool(…)".into()),
            _ => match (value.as_number(), self.code_of(value)) {
                (Some(number), _) => Data::Number(number),
                (_, Some((code, _))) if code.name.is_empty() => {
                    Data::Code(program.sources.text(code.span).into())
                }
                (_, Some((code, _))) => Data::Code(code.name.clone()),
                _ => Data::None,
            },
        }
    }

    pub(super) fn roll_text(&self, roll: &Roll) -> String {
        match roll {
            Roll::Code(closure) => {
                self.program.sources.text(self.program[closure.code].span).into()
            }
            Roll::Fixed(value) => self.brief(value),
            Roll::Applied(function, argument) => {
                format!("{}({})", self.brief(function), self.roll_text(argument))
            }
            Roll::Joined(op, [left, right], _) => {
                let side = |roll, is_safe: bool| match self.roll_text(roll) {
                    text if is_safe || text.chars().all(char::is_alphanumeric) => text,
                    text => format!("({text})"),
                };
                let adds = matches!(op, BinaryOp::Add | BinaryOp::Subtract);
                format!(
                    "{} {} {}",
                    side(left, adds),
                    op.symbol(),
                    side(right, *op == BinaryOp::Add)
                )
            }
        }
    }

    /// A value on one short line, for a message.
    pub fn brief(&self, value: &Value) -> String {
        let text = display::inline(&self.sketch(value, &mut 60));
        match text.char_indices().nth(BRIEF_LENGTH) {
            Some((cut, _)) => format!("{}…", &text[..cut]),
            None => text,
        }
    }

    /// The first parts of a value, as many as `budget` allows.
    fn sketch(&self, value: &Value, budget: &mut usize) -> Data {
        *budget = budget.saturating_sub(1);
        let mut part = |value| (*budget > 0).then(|| self.sketch(value, budget));
        match value {
            Value::List(list) => Data::List(list.items().iter().map_while(part).collect()),
            Value::Record(record) => Data::Record(
                record
                    .iter()
                    .map_while(|(key, value)| Some((key.to_string(), part(value)?)))
                    .collect(),
            ),
            Value::Text(text) => Data::Text(text.chars().take(BRIEF_LENGTH).collect()),
            _ => self.simple_data(value),
        }
    }

    /// Both sides of a failed comparison. Numbers that would print alike get all their digits.
    pub(super) fn contrast(&self, left: &Value, right: &Value) -> [String; 2] {
        let shown = [left, right].map(|side| self.brief(side));
        match (left.as_number(), right.as_number()) {
            (Some(a), Some(b)) if shown[0] == shown[1] => [a, b].map(|n| n.to_f64().to_string()),
            _ => shown,
        }
    }

    #[inline(never)]
    pub(super) fn eval_text(&mut self, pieces: &[(Expr, Format)]) -> Eval<Value> {
        let mut text = String::new();
        for (piece, format) in pieces {
            let value = self.eval(piece)?;
            self.write_piece(&mut text, &value, *format, piece.span)?;
        }
        Ok(Value::text(text)?)
    }

    /// Adds one `{value:format}` to a text.
    pub fn write_piece(
        &mut self,
        text: &mut String,
        value: &Value,
        format: Format,
        span: Span,
    ) -> Eval<()> {
        let number = value.as_number();
        let mut piece = match (number, format.decimals) {
            (Some(number), Some(decimals)) => number.with_decimals(decimals),
            (None, decimals) if decimals.is_some() || format.sign => {
                let message = format!(
                    "Only a number has a sign or decimals to show, but this is {}.",
                    self.describe(value)
                );
                return Err(error("wrong-type", message)
                    .at(span)
                    .help(self.number_hint(value))
                    .into());
            }
            _ => self.to_text(value)?,
        };
        if format.sign && !piece.starts_with('-') {
            piece.insert(0, '+');
        }
        let room = if format.width > 0 { format.width.saturating_sub(piece.width()) } else { 0 };
        let before = match (format.align, number) {
            (Some(Align::Right), _) | (None, Some(_)) => room,
            (Some(Align::Centre), _) => room / 2,
            (Some(Align::Left), _) | (None, None) => 0,
        };
        text.extend(std::iter::repeat_n(' ', before));
        text.push_str(&piece);
        text.extend(std::iter::repeat_n(' ', room - before));
        // No character takes more than four bytes.
        if text.len() > 4 * VALUE_SIZE {
            return Err(too_large().into());
        }
        self.work(piece.len() / 16)
    }
}
