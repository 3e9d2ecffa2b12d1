//! Questions about kinds, entries and scales.

use std::rc::Rc;

use super::Call;
use crate::diagnostic::{Eval, Fallible};
use crate::eval::Machine;
use crate::program::Member;
use crate::value::{Entry, Value};

impl Machine<'_> {
    fn entry_at<'a>(&self, call: Call<'a>) -> Fallible<&'a Rc<Entry>> {
        match call.args {
            [Value::Entry(entry)] => Ok(entry),
            _ => Err(self.unfit(call, 0, "an entry")),
        }
    }

    pub(super) fn offered_entry(&mut self, call: Call) -> Eval<Value> {
        self.is_offered(self.entry_at(call)?).map(Value::from)
    }

    pub(super) fn list_problems(&mut self, call: Call) -> Eval<Value> {
        let problems = self.problems(self.entry_at(call)?)?;
        Ok(Value::list(problems.into_iter().map(Value::text).collect::<Fallible<_>>()?)?)
    }

    pub(super) fn all_of(&mut self, call: Call) -> Eval<Value> {
        let all = match call[0] {
            Value::Kind(kind) => self.entries(kind)?,
            Value::Scale(scale) => (0..self.program[scale].members.len())
                .map(|index| Value::Member(Member::new(scale, index)))
                .collect(),
            _ => return Err(self.unfit(call, 0, "a kind or a scale").into()),
        };
        self.work(all.len())?;
        Ok(Value::list(all)?)
    }

    pub(super) fn entry_or_none(&mut self, call: Call) -> Eval<Value> {
        let Value::Kind(kind) = call[0] else { return Err(self.unfit(call, 0, "a kind").into()) };
        let search = call[1].is_callable().then(|| {
            format!("To search with a function, write `{}.all().find(…)`.", self.program[kind].name)
        });
        let name = self.text_at(call, 1).map_err(|fault| fault.maybe_help(search))?;
        Ok(self.find(kind, name)?.unwrap_or_default())
    }
}
