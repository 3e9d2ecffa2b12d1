//! Calling a script's function with data from the program around it.

use serde::Serialize;
use serde_json::Value as Json;

use super::{Answer, Engine, Failure, Script};
use crate::diagnostic::{Fallible, Fault, error};
use crate::syntax::{is_name, quote};

impl Script {
    /// A call of a function, a table or a formula, to be run, entered or asked for its odds.
    ///
    /// A tuple or a list gives the arguments in order, a struct or a map gives them by name, and
    /// any other value is the only argument. So one list or record is passed as `(list,)`.
    /// Whatever a text holds, it arrives as that text and is never run.
    pub fn call(function: &str, arguments: impl Serialize) -> Result<Script, Failure> {
        let arguments = serde_json::to_value(arguments)
            .map_err(|cause| bad_call(format!("The arguments are not plain data: {cause}.")))?;
        Ok(Script::code(call_text(function, &arguments)?).named("<call>"))
    }
}

impl Engine {
    /// Calls a function with arguments as [`Script::call`] takes them, for its value and its dice.
    pub fn call(&mut self, function: &str, arguments: impl Serialize) -> Result<Answer, Failure> {
        self.roll(&Script::call(function, arguments)?)
    }
}

fn call_text(function: &str, arguments: &Json) -> Fallible<String> {
    if !function.split('.').all(is_name) {
        return Err(bad_call(format!("{} is not the name of a function.", quote(function))));
    }
    let named = |(name, value): (&String, &Json)| match is_name(name) {
        true => Ok(format!("{name}: {}", literal(value))),
        false => Err(bad_call(format!("{} is not the name of a parameter.", quote(name)))),
    };
    let arguments = match arguments {
        Json::Null => Vec::new(),
        Json::Array(items) => items.iter().map(literal).collect(),
        Json::Object(fields) => fields.iter().map(named).collect::<Fallible<_>>()?,
        only => vec![literal(only)],
    };
    Ok(format!("{function}({})", arguments.join(", ")))
}

/// Code that gives exactly this data.
fn literal(data: &Json) -> String {
    match data {
        Json::Null => "none".into(),
        Json::Bool(truth) => truth.to_string(),
        Json::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
            Some(float) => float_literal(float),
            None => number.to_string(),
        },
        Json::String(text) => quote(text),
        Json::Array(items) => {
            format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", "))
        }
        Json::Object(fields) => {
            let field = |(key, value): (&String, _)| format!("{}: {}", quote(key), literal(value));
            format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
    }
}

/// The language has no exponents, and a literal holds 18 digits. A whole number cannot be huge,
/// so this divides by a tiny power of ten in place of multiplying by a huge one.
pub(super) fn float_literal(float: f64) -> String {
    let (plain, scientific) = (float.to_string(), format!("{float:e}"));
    match scientific.split_once('e').filter(|_| plain.len() > 18) {
        Some((digits, power)) if float.abs() >= 1.0 => format!("({digits} / 10 ^ (-{power}))"),
        Some((digits, power)) => format!("({digits} * 10 ^ ({power}))"),
        None => plain,
    }
}

fn bad_call(message: String) -> Box<Fault> {
    error("bad-call", message).help(
        "Give a name such as `attack`, and arguments made of numbers, texts, lists and records.",
    )
}
