//! Making, changing and reading texts.

use super::Call;
use crate::diagnostic::{Eval, Fallible, error};
use crate::eval::Machine;
use crate::limits::{VALUE_SIZE, too_large};
use crate::number::{Number, overflow};
use crate::syntax::ast::Decimal;
use crate::value::{List, Text, Value};

impl Machine<'_> {
    pub(super) fn change_text(&mut self, call: Call, change: fn(&str) -> String) -> Eval<Value> {
        let text = self.text_at(call, 0)?;
        self.work(text.length())?;
        Ok(Value::text(change(text))?)
    }

    pub(super) fn join_items(&mut self, call: Call) -> Eval<Value> {
        let items = self.items_at(call, 0)?;
        let separator = call.given(1).map(|_| self.text_at(call, 1)).transpose()?;
        items.expanded_len()?;
        let mut joined = Text::default();
        for (index, item) in items.iter().enumerate() {
            if let Some(separator) = separator.filter(|_| index > 0) {
                joined.append(separator)?;
            }
            let part = match item {
                Value::Text(text) => text,
                other => Text::new(self.to_text(&other)?)?,
            };
            self.work(1 + part.length())?;
            joined.append(&part)?;
        }
        Ok(Value::Text(joined))
    }

    pub(super) fn split_text(&mut self, call: Call) -> Eval<Value> {
        let text = self.text_at(call, 0)?;
        let separator = call.given(1).map(|_| self.text_at(call, 1)).transpose()?;
        let parts: Box<dyn Iterator<Item = &str>> = match separator.map(|text| &**text) {
            None => Box::new(text.split_whitespace()),
            Some("") => Box::new(text.split_inclusive(|_| true)),
            Some(separator) => Box::new(text.split(separator)),
        };
        let mut list = List::default();
        for part in parts {
            self.work(1 + part.len())?;
            list.push(Value::Text(part.into()))?;
        }
        Ok(list.into())
    }

    pub(super) fn replace_text(&mut self, call: Call) -> Eval<Value> {
        let (text, old, new) =
            (self.text_at(call, 0)?, self.text_at(call, 1)?, self.text_at(call, 2)?);
        if old.is_empty() {
            return Err(self.unfit(call, 1, "at least one character").into());
        }
        self.work(text.length())?;
        let found = text.matches(&**old).count();
        let untouched = text.length() - found * old.length();
        if found.saturating_mul(new.length()) > VALUE_SIZE.saturating_sub(untouched) {
            return Err(too_large().into());
        }
        Ok(Value::text(text.replace(&**old, new))?)
    }

    pub(super) fn read_number(&mut self, call: Call) -> Eval<Value> {
        let text = match &call[0] {
            Value::Text(text) => text,
            Value::True => return Ok(Value::Int(1)),
            Value::False => return Ok(Value::Int(0)),
            value if value.as_number().is_some() => return Ok(value.clone()),
            other => {
                let rank = matches!(other, Value::Member(_))
                    .then(|| "Get a member's place in its scale with `.rank`.".into());
                return Err(self.unfit(call, 0, "a text").maybe_help(rank).into());
            }
        };
        self.work(text.length())?;
        let number = parse_fraction(text)?.ok_or_else(|| {
            error(
                "not-a-number",
                format!("There is no number to read in {}.", self.describe(&call[0])),
            )
            .help("`number` reads texts such as \"12\", \"-2.5\", \"56%\" and \"1/3\".")
        })?;
        Ok(number.into())
    }
}

fn parse_fraction(text: &str) -> Fallible<Option<Number>> {
    let Some((above, below)) = text.split_once('/') else { return parse_decimal(text) };
    match (parse_decimal(above)?, parse_decimal(below)?) {
        (Some(above), Some(below)) => above.divide(below).map(Some),
        _ => Ok(None),
    }
}

fn parse_decimal(text: &str) -> Fallible<Option<Number>> {
    let text = text.trim();
    let text = text.strip_suffix('%').unwrap_or(text).replace(['–', '−'], "-").replace('_', "");
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let digits = unsigned.replacen('.', "", 1);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(None);
    }
    let places = unsigned.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    match text.replace('.', "").parse() {
        Ok(digits) if places <= 18 => {
            Ok(Some(Number::from_decimal(Decimal { digits, places: places as u32 })))
        }
        _ if places == 0 => Err(overflow()),
        _ => text.parse().ok().map(Number::approx).transpose(),
    }
}
