//! Values in the words of an error message.

use super::Machine;
use crate::diagnostic::{article, plural};
use crate::program::{Builtin, Role, Type};
use crate::value::Value;

impl<'p> Machine<'p> {
    /// Such as "the number 3" or "a list of 5 items".
    pub fn describe(&self, value: &Value) -> String {
        let program = self.program;
        match value {
            Value::None | Value::Unset => "none".into(),
            Value::True | Value::False => self.brief(value),
            Value::Int(_) | Value::Ratio(_) | Value::Approx(_) | Value::Count(_) => {
                format!("the number {}", self.brief(value))
            }
            Value::Text(_) => format!("the text {}", self.brief(value)),
            Value::List(_) | Value::Range(_) => match value.as_items().map_or(0, |xs| xs.len()) {
                0 => "an empty list".into(),
                count => format!("a list of {}", plural(count as usize, "item")),
            },
            Value::Lazy(_) => "a list of dice".into(),
            Value::Record(_) => "a record".into(),
            Value::Entry(entry) => {
                format!(
                    "the {} {}",
                    program[entry.kind()].name,
                    self.brief(&Value::Text(entry.name.clone()))
                )
            }
            Value::Member(member) => {
                format!("the {} `{}`", program[member.scale()].name, program.member_name(*member))
            }
            Value::Scale(scale) => format!("the scale `{}`", program[*scale].name),
            Value::Kind(kind) => format!("the kind `{}`", program[*kind].name),
            Value::Function(code) if !program[*code].name.is_empty() => {
                let what = if program[*code].role == Role::Table { "table" } else { "function" };
                format!("the {what} `{}`", program[*code].name)
            }
            Value::Builtin(index) => format!("the function `{}`", Builtin::ALL[*index].name()),
            Value::Function(_) | Value::Closure(_) => "a function".into(),
            Value::Formula(_) => format!("the formula `{}`", self.brief(value)),
            Value::Odds(_) => "a set of odds".into(),
            Value::Roll(_) => format!("the Roll `{}`", self.brief(value)),
        }
    }

    /// What `type_of` gives.
    pub fn type_name(&self, value: &Value) -> &'p str {
        match value {
            Value::None | Value::Unset => "None",
            Value::True | Value::False => "Bool",
            Value::Int(_) | Value::Ratio(_) | Value::Approx(_) | Value::Count(_) => "Number",
            Value::Text(_) => "Text",
            Value::List(_) | Value::Range(_) | Value::Lazy(_) => "List",
            Value::Record(_) => "Record",
            Value::Entry(entry) => &self.program[entry.kind()].name,
            Value::Member(member) => &self.program[member.scale()].name,
            Value::Scale(_) => "Scale",
            Value::Function(_) | Value::Closure(_) | Value::Builtin(_) | Value::Kind(_) => "Fn",
            Value::Formula(_) => "Formula",
            Value::Odds(_) => "Odds",
            Value::Roll(_) => "Roll",
        }
    }

    /// Such as "a number" or "a list in which each item is a skill".
    pub fn describe_type(&self, ty: &Type) -> String {
        match ty {
            Type::Any | Type::Roll => "any value".into(),
            Type::Number => "a number".into(),
            Type::Bool => "true or false".into(),
            Type::Text => "a text".into(),
            Type::Fn => "a function".into(),
            Type::Formula => "a formula".into(),
            Type::Scale(scale) => format!("a member of `{}`", self.program[*scale].name),
            Type::Kind(kind) => article(&self.program[*kind].name),
            Type::List(item) if **item == Type::Any => "a list".into(),
            Type::List(item) => {
                format!("a list in which each item is {}", self.describe_type(item))
            }
            Type::Record(_, item) if **item == Type::Any => "a record".into(),
            Type::Record(_, item) => {
                format!("a record in which each value is {}", self.describe_type(item))
            }
            Type::Optional(inner) => format!("{} or none", self.describe_type(inner)),
        }
    }

    /// How to get a number from a value that was used as one.
    pub fn number_hint(&self, value: &Value) -> String {
        match value {
            Value::None => "Nothing was given here. An `if` without an `else`, and a function \
                            that ends in a statement, give none."
                .into(),
            Value::True | Value::False => {
                "To count a condition, write `if x { 1 } else { 0 }`.".into()
            }
            Value::Text(_) => "Write a number without quotes, or read one with `number(x)`.".into(),
            Value::List(_) | Value::Range(_) => {
                "Use `sum(xs)` for the total, `xs[1]` for one item, or `map` for each item.".into()
            }
            Value::Record(record) => {
                let number = record.iter().find(|(_, value)| value.as_number().is_some());
                let field = number.map_or("field", |(key, _)| key);
                format!("Read one of its fields, as in `x.{field}`.")
            }
            Value::Entry(_) => "Read one of its fields with a dot.".into(),
            Value::Member(_) => "A member of a scale is no number, but its `.rank` is.".into(),
            Value::Odds(_) => "Read a figure from it, such as `.mean` or `.at_least(10)`.".into(),
            Value::Formula(_) => {
                format!(
                    "Apply the formula to someone first, as in `({})(hero)`.",
                    self.brief(value)
                )
            }
            _ if value.is_callable() => "Call it, with round brackets.".into(),
            _ => "Use a number here.".into(),
        }
    }
}
