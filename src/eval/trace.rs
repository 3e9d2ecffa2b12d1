//! The working behind a result, as `toad explain` shows it.

use super::{Machine, Mode};
use crate::diagnostic::Eval;
use crate::dice::{MOST_DICE, Rolled};
use crate::number::Number;
use crate::program::{Code, Role, Symbol};
use crate::value::{Entry, Roll, Value};

/// More steps than anyone reads. The rest are only counted.
const MOST_STEPS: usize = 5_000;
/// Deeper steps are only counted too.
const MOST_DEPTH: usize = 100;

/// One step, in words.
#[derive(Clone, Debug)]
pub(crate) enum Working {
    /// A function, with its arguments as in `check(score: 56)`, and the steps inside it.
    Call {
        call: String,
        result: Option<String>,
        steps: Vec<Working>,
    },
    /// `KIDS5 = (65 + 80 + 90 + 50) / 5 = 57`, or a labelled term such as `difficulty = -23`.
    Formula(String),
    Dice(Rolled),
    /// The table's name, the key looked up, the row's keys as written, and the row's value.
    Row {
        table: String,
        key: Option<String>,
        row: String,
        result: String,
    },
}

#[derive(Debug, Default)]
pub(crate) struct Trace {
    pub steps: Vec<Working>,
    pub left_out: usize,
    /// The steps of each call that is still open around the current one.
    outer: Vec<Vec<Working>>,
    taken: usize,
    /// How many dice the steps hold.
    dice: usize,
    /// Whether the code now running is a library's.
    in_library: bool,
}

impl Trace {
    /// Whether there is room for another step. If not, it counts as left out.
    fn admit(&mut self) -> bool {
        let room = self.taken < MOST_STEPS
            && self.outer.len() < MOST_DEPTH
            && self.dice < MOST_DICE as usize;
        *(if room { &mut self.taken } else { &mut self.left_out }) += 1;
        room
    }
}

impl Machine<'_> {
    /// Adds a step to the working, if it is being kept.
    pub fn note(&mut self, step: impl FnOnce(&mut Self) -> Working) {
        if self.seen.trace.as_mut().is_some_and(Trace::admit) {
            let step = step(self);
            if let Some(trace) = &mut self.seen.trace {
                if let Working::Dice(rolled) = &step {
                    trace.dice += rolled.dice.len();
                }
                trace.steps.push(step);
            }
        }
    }

    /// Adds a step for `explained(value, label)`. The label may not roll, since it is worked out only
    /// when the working is kept.
    pub(super) fn note_term(&mut self, value: &Value, label: &Roll) -> Eval<()> {
        if self.seen.trace.is_none() || value.as_number().is_some_and(Number::is_zero) {
            return Ok(());
        }
        let label = self.aside(Mode::Quiet, |machine| {
            let label = machine.seal("a label", |machine| machine.roll(label))?;
            machine.to_text(&label)
        })?;
        self.note(|machine| Working::Formula(format!("{label} = {}", machine.brief(value))));
        Ok(())
    }

    /// [`Self::enter`], with a step for the call. A private helper gets none, so what it does shows
    /// under its caller. Nor does a library's call to itself that has nothing to show.
    #[cold]
    #[inline(never)]
    pub(super) fn enter_traced(&mut self, code: &Code, base: usize) -> Eval<Value> {
        let is_library = self.program.sources.is_library(code.span);
        let from_library = self.swap_in_library(is_library);
        let is_shown = code.role == Role::Function && !code.name.is_empty() && !code.is_private;
        let call = (is_shown && self.open_step()).then(|| self.call_text(code, base));
        let result = self.enter_untraced(code, base);
        if let Some(call) = call {
            self.close_step(call, &result, !(is_library && from_library));
        }
        self.swap_in_library(from_library);
        result
    }

    /// Computes a field. Its working shows only if the user's own code reads it.
    pub(super) fn trace_field(
        &mut self,
        entry: &Entry,
        field: Symbol,
        compute: impl FnOnce(&mut Self) -> Eval<Value>,
    ) -> Eval<Value> {
        let Some(trace) = &self.seen.trace else { return compute(self) };
        let name = &self.program[field];
        if trace.in_library || name.starts_with('_') || !self.open_step() {
            let trace = self.seen.trace.take();
            let result = compute(self);
            self.seen.trace = trace;
            return result;
        }
        let result = compute(self);
        self.close_step(format!("{}.{name}", entry.name), &result, false);
        result
    }

    fn swap_in_library(&mut self, now: bool) -> bool {
        self.seen.trace.as_mut().is_some_and(|trace| std::mem::replace(&mut trace.in_library, now))
    }

    fn call_text(&self, code: &Code, base: usize) -> String {
        let given = code.params.iter().zip(&self.stack[base..]);
        let args: Vec<_> = given
            .filter(|(_, value)| !matches!(value, Value::Unset))
            .map(|(param, value)| format!("{}: {}", &self.program[param.name], self.brief(value)))
            .collect();
        format!("{}({})", code.name, args.join(", "))
    }

    /// Starts gathering the steps inside one. If this gives true, [`Self::close_step`] must follow.
    fn open_step(&mut self) -> bool {
        let Some(trace) = &mut self.seen.trace else { return false };
        let admitted = trace.admit();
        if admitted {
            trace.outer.push(std::mem::take(&mut trace.steps));
        }
        admitted
    }

    fn close_step(&mut self, call: String, result: &Eval<Value>, even_if_empty: bool) {
        let result = result.as_ref().ok().map(|value| self.brief(value));
        let Some(trace) = &mut self.seen.trace else { return };
        let outer = trace.outer.pop().unwrap_or_default();
        let steps = std::mem::replace(&mut trace.steps, outer);
        if even_if_empty || !steps.is_empty() {
            trace.steps.push(Working::Call { call, result, steps });
        } else {
            trace.taken -= 1;
        }
    }
}
