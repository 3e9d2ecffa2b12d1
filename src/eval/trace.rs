//! The working behind a result, as `toad explain` shows it.

use super::Machine;
use crate::dice::Rolled;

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
    /// `KIDS5 = (65 + 80 + 90 + 50) / 5 = 57`.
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
}

impl Trace {
    /// Whether there is room for another step. If not, it counts as left out.
    fn admit(&mut self) -> bool {
        let room = self.taken < MOST_STEPS && self.outer.len() < MOST_DEPTH;
        *(if room { &mut self.taken } else { &mut self.left_out }) += 1;
        room
    }
}

impl Machine<'_> {
    /// Adds a step to the working, if it is being kept.
    pub fn note(&mut self, step: impl FnOnce(&mut Self) -> Working) {
        if self.trace.as_mut().is_some_and(Trace::admit) {
            let step = step(self);
            if let Some(trace) = &mut self.trace {
                trace.steps.push(step);
            }
        }
    }

    /// Starts gathering the steps of a call. If this gives true, [`Self::close_call`] must follow.
    pub(super) fn open_call(&mut self) -> bool {
        let Some(trace) = &mut self.trace else { return false };
        let admitted = trace.admit();
        if admitted {
            trace.outer.push(std::mem::take(&mut trace.steps));
        }
        admitted
    }

    /// Like [`Self::close_call`], but leaves no step if nothing happened inside.
    pub(super) fn close_call_unless_empty(&mut self, call: String, result: Option<String>) {
        match &mut self.trace {
            Some(trace) if trace.steps.is_empty() => {
                trace.steps = trace.outer.pop().unwrap_or_default();
                trace.taken -= 1;
            }
            _ => self.close_call(call, result),
        }
    }

    pub(super) fn close_call(&mut self, call: String, result: Option<String>) {
        if let Some(trace) = &mut self.trace {
            let outer = trace.outer.pop().unwrap_or_default();
            let steps = std::mem::replace(&mut trace.steps, outer);
            trace.steps.push(Working::Call { call, result, steps });
        }
    }
}
