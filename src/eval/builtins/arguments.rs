//! Reading the arguments of a built-in, and saying what is wrong with one.

use std::ops::Index;
use std::rc::Rc;

use crate::diagnostic::{Fallible, Fault, error};
use crate::eval::Machine;
use crate::number::Number;
use crate::program::Builtin;
use crate::value::{Items, Roll, Text, Value};

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub builtin: Builtin,
    pub args: &'a [Value],
}

impl Index<usize> for Call<'_> {
    type Output = Value;

    #[inline]
    fn index(&self, index: usize) -> &Value {
        self.args.get(index).unwrap_or(&Value::Unset)
    }
}

impl<'a> Call<'a> {
    pub fn name(self) -> &'static str {
        self.builtin.name()
    }

    /// An optional argument, unless it was left out or is `none`.
    pub fn given(self, index: usize) -> Option<&'a Value> {
        self.args.get(index).filter(|value| !matches!(value, Value::Unset | Value::None))
    }

    pub fn roll(self, index: usize) -> Rc<Roll> {
        match &self[index] {
            Value::Roll(roll) => roll.clone(),
            value => Rc::new(Roll::Fixed(value.clone())),
        }
    }

    /// A fault whose help shows a call that works.
    pub fn fault(self, code: &'static str, message: String) -> Box<Fault> {
        error(code, message).help(format!("Write it like this: `{}`.", self.builtin.example()))
    }

    pub fn empty_list(self) -> Box<Fault> {
        error("empty-list", format!("`{}` needs at least one item, but got none.", self.name()))
            .help("Check first that there is one, with `if len(xs) > 0`.")
    }
}

impl Machine<'_> {
    /// Says that an argument is not what is `wanted`, such as "a list".
    #[cold]
    pub(super) fn unfit(&self, call: Call, index: usize, wanted: &str) -> Box<Fault> {
        let param = match call.builtin.params() {
            [_] => None,
            params => params.get(index).filter(|param| param.name != "xs"),
        };
        let place = param.map(|param| format!(" for `{}`", param.name)).unwrap_or_default();
        let got = self.describe(&call[index]);
        call.fault("wrong-type", format!("`{}` needs {wanted}{place}, not {got}.", call.name()))
    }

    #[inline]
    pub(super) fn number_at(&self, call: Call, index: usize) -> Fallible<Number> {
        call[index].as_number().ok_or_else(|| self.not_a_number(call, index))
    }

    #[cold]
    fn not_a_number(&self, call: Call, index: usize) -> Box<Fault> {
        let help = match &call[index] {
            Value::Text(_) => Some("Turn a text into a number with `number(text)`."),
            Value::Formula(_) => Some("Apply the formula first, as in `KIDS5(hero)`."),
            Value::Odds(_) => Some("Take one figure from the odds, such as `.mean`."),
            _ => None,
        };
        self.unfit(call, index, "a number").maybe_help(help.map(String::from))
    }

    /// A whole number that is not negative.
    pub(super) fn amount_at(&self, call: Call, index: usize) -> Fallible<u64> {
        let number = self.number_at(call, index)?;
        let Some(whole) = number.to_whole() else {
            let help = "Make it whole with `floor`, `ceil` or `round`.";
            return Err(self.unfit(call, index, "a whole number").help(help));
        };
        u64::try_from(whole).map_err(|_| {
            self.unfit(call, index, "0 or more").help("Stop it at zero with `max(n, 0)`.")
        })
    }

    pub(super) fn text_at<'a>(&self, call: Call<'a>, index: usize) -> Fallible<&'a Text> {
        let help = match call.args.get(index) {
            Some(Value::Text(text)) => return Ok(text),
            Some(Value::Entry(_) | Value::Member(_)) => Some("Give its name, with `.name`."),
            Some(Value::Int(_) | Value::Ratio(_) | Value::Approx(_)) => {
                Some("Turn a number into a text with `text(n)`.")
            }
            _ => None,
        };
        Err(self.unfit(call, index, "a text").maybe_help(help.map(String::from)))
    }

    #[inline]
    pub(super) fn items_at<'a>(&self, call: Call<'a>, index: usize) -> Fallible<Items<'a>> {
        call.args.get(index).and_then(Value::as_items).ok_or_else(|| self.not_a_list(call, index))
    }

    #[cold]
    fn not_a_list(&self, call: Call, index: usize) -> Box<Fault> {
        let list_them = |name: &str| format!("Get a list with `{name}.all()`.");
        let help = match &call[index] {
            value if let Some((table, _)) = self.as_table(value) => {
                let name = &table.name;
                Some(format!("`{name}()` rolls one row, and `draw({name}, 3)` gives a list of different ones."))
            }
            Value::Text(_) | Value::Record(_) | Value::Entry(_) | Value::Int(_) | Value::Member(_)
                if call.builtin == Builtin::Draw =>
            {
                Some("Give a list, as in `draw(1..52, 5)`, or a table without its brackets: `draw(loot, 3)`.".into())
            }
            Value::Int(_) if index == 0 => {
                Some("Dice give their total; for a list of the dice, write `pool(4d6)`.".into())
            }
            Value::Record(_) => Some("Get a list with `keys(record)` or `values(record)`.".into()),
            Value::Text(_) => Some("Get a list of its characters with `split(text, \"\")`.".into()),
            Value::Odds(_) => Some("Get a list with `.outcomes`.".into()),
            Value::Kind(kind) => Some(list_them(&self.program[*kind].name)),
            Value::Scale(scale) => Some(list_them(&self.program[*scale].name)),
            value if value.is_callable() && call[1].as_items().is_some() => {
                Some(format!("Put the list first, as in `{}`.", call.builtin.example()))
            }
            _ => None,
        };
        self.unfit(call, index, "a list").maybe_help(help)
    }

    pub(super) fn function_at<'a>(&self, call: Call<'a>, index: usize) -> Fallible<&'a Value> {
        let function = call.args.get(index).filter(|value| value.is_callable());
        function.ok_or_else(|| self.unfit(call, index, "a function"))
    }
}
