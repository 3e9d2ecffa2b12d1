//! Remembers where the states multiplied, for a refusal to point at.

use crate::diagnostic::{Fault, Span, join_words};
use crate::display::with_commas;
use crate::odds::analysis::facts::Facts;
use crate::odds::question::faults::too_many_outcomes_unless;
use crate::odds::solver::Solver;
use crate::odds::states::States;
use crate::odds::weights::weight::Weight;
use crate::program::{Expr, ExprKind, Program, Slot};
use crate::sorting::OrderBy;
use crate::value::Value;

/// Fewer states than this are not to blame for a refusal.
const CROWD: usize = 5_000;

/// The statement that has left the most states.
pub(crate) struct Crowd<'p> {
    span: Span,
    states: usize,
    /// The locals that differ most between those states, most first.
    locals: Vec<Local<'p>>,
}

struct Local<'p> {
    name: &'p str,
    values: usize,
    is_number: bool,
}

/// A local's name, from a place in the code that reads it.
fn name_of<'p>(program: &'p Program, body: &'p Expr, slot: Slot) -> Option<&'p str> {
    let mut waiting = vec![body];
    while let Some(expr) = waiting.pop() {
        if matches!(expr.kind, ExprKind::Local(read) | ExprKind::Take(read) if read == slot) {
            let text = program.sources.text(expr.span);
            if text.chars().all(|c| c.is_alphanumeric() || c == '_') {
                return Some(text);
            }
        }
        expr.each_child(program, |child| waiting.push(child));
    }
    None
}

impl<'p, W: Weight> Solver<'_, 'p, W> {
    /// A statement has turned so many states into these.
    #[inline]
    pub(crate) fn note_growth(
        &mut self,
        expr: &Expr,
        facts: &Facts,
        before: usize,
        after: &States<W>,
    ) {
        let record = self.crowd.as_ref().map_or(CROWD, |crowd| 2 * crowd.states);
        if after.len() >= record && after.len() > before {
            self.crowd = Some(self.crowd_of(expr.span, facts, after));
        }
    }

    #[cold]
    fn crowd_of(&self, span: Span, facts: &Facts, states: &States<W>) -> Crowd<'p> {
        let local = |slot: Slot| {
            Some(Local {
                name: name_of(self.program, &self.program[facts.code].body, slot)?,
                values: states.groups(&[slot]).1,
                is_number: states.rows[0].0.get(slot).and_then(Value::as_number).is_some(),
            })
        };
        let mut locals: Vec<Local> = states.varying().into_iter().filter_map(local).collect();
        locals.order_by_key(|local| std::cmp::Reverse(local.values));
        locals.truncate(3);
        Crowd { span, states: states.len(), locals }
    }

    /// Makes a refusal point at the crowd, unless it has a cause of its own to tell.
    pub(crate) fn blame_the_crowd(&self, fault: Box<Fault>) -> Box<Fault> {
        let is_bare = fault.code == "odds-too-large" && fault.label.is_none();
        let Some(Crowd { span, states, locals }) = self.crowd.as_ref().filter(|_| is_bare) else {
            if !is_bare || !self.pools.have_lists() {
                return fault;
            }
            let remedy = "Ask fewer separate things about a list of dice or cards: `sort` it if its order is no matter, and join hands with `+` before counting them";
            return Box::new(Fault {
                span: fault.span,
                calls: fault.calls,
                ..*too_many_outcomes_unless(remedy)
            });
        };
        let count = |count: usize| with_commas(count as u64);
        let mut label = format!("here there are {} cases to follow", count(*states));
        if !locals.is_empty() {
            let told =
                locals.iter().map(|it| format!("`{}` has {} values", it.name, count(it.values)));
            label += &format!(": {}", join_words(told, "and"));
        }
        let remedy = match locals.first() {
            Some(Local { name, is_number: true, .. }) => {
                format!(
                    "Give `{name}` fewer values, as by capping it with `min`, or carry fewer numbers at once"
                )
            }
            Some(Local { name, .. }) => {
                format!("Keep less in `{name}`, such as a total or a count instead of every item")
            }
            None => "Carry fewer rolled values at once".into(),
        };
        too_many_outcomes_unless(&remedy).at(*span).label(label)
    }
}
