//! Making entries with `new`, and holding them to their kind's rules.

use std::rc::Rc;

use super::{Machine, Passed};
use crate::diagnostic::{Eval, Fault, Span, Stop, article, error, join_words};
use crate::program::{KindId, Rule, Symbol};
use crate::value::{Entry, Value};

impl Machine<'_> {
    /// An entry that has only its kind's defaults.
    pub fn blank_entry(&mut self, kind: KindId) -> Entry {
        Entry::new(self.bare_origin(kind), "Unnamed".into())
    }

    /// `kind.new(field: value, …)`.
    pub(super) fn new_entry(&mut self, kind: KindId, args: &mut [Passed]) -> Eval<Value> {
        let program = self.program;
        let def = &program[kind];
        let mut entry = self.blank_entry(kind);
        for arg in args {
            let Some((name, span)) = arg.name else {
                let message =
                    format!("`{}.new` needs the name of each field that it is given.", def.name);
                let help = format!("Write it as `{}.new(name: \"…\")`.", def.name);
                return Err(super::types::placed(
                    error("wrong-arguments", message).help(help).into(),
                    arg.span,
                ));
            };
            let index = program.settable_symbol(kind, name, span)?;
            let value = std::mem::take(&mut arg.value);
            let value = self.settle(&def.fields[index], None, value, arg.span.unwrap_or(span))?;
            entry.pin(index, def.fields[index].name, value)?;
        }
        let missing = def.fields.iter().filter(|f| f.required && entry.pinned(f.name).is_none());
        let missing: Vec<_> = missing.map(|field| format!("`{}`", &program[field.name])).collect();
        if !missing.is_empty() {
            let message = format!(
                "To make {}, `new` still needs {}.",
                article(&def.name),
                join_words(missing, "and")
            );
            return Err(error("missing-field", message)
                .help("Give each as `field: value`.")
                .into());
        }
        let entry = Rc::new(entry);
        self.enforce_rules(&entry)?;
        Ok(Value::Entry(entry))
    }

    /// Fails, without a place, at the first `require` that the entry breaks.
    pub(super) fn enforce_rules(&mut self, entry: &Rc<Entry>) -> Eval<()> {
        for rule in self.program[entry.kind()].rules.iter().filter(|rule| rule.required) {
            if let Some(fault) = self.broken_rule(entry, rule)? {
                return Err(Stop::Fault(fault));
            }
        }
        Ok(())
    }

    /// The error of a broken `require`, or the warning of a broken `advise`.
    pub fn broken_rule(&mut self, entry: &Rc<Entry>, rule: &Rule) -> Eval<Option<Box<Fault>>> {
        let Some(why) = self.complaint(entry, rule)? else { return Ok(None) };
        let stop = if why.ends_with(['.', '!', '?']) { "" } else { "." };
        let message = format!(
            "The {} \"{}\" breaks a rule: {why}{stop}",
            self.program[entry.kind()].name,
            entry.name
        );
        let fault = match rule.required {
            true => {
                error("failed-require", message).help("Change its fields so that the rule holds.")
            }
            false => crate::diagnostic::warning("failed-advice", message),
        };
        let rule = self.program[rule.condition].span;
        Ok(Some(if self.program.sources.is_library(rule) {
            fault
        } else {
            fault.related(rule, "the rule")
        }))
    }

    /// The messages of every `require` and `advise` that the entry breaks.
    pub fn problems(&mut self, entry: &Rc<Entry>) -> Eval<Vec<String>> {
        let rules = self.program[entry.kind()].rules.iter();
        rules.filter_map(|rule| self.complaint(entry, rule).transpose()).collect()
    }

    fn complaint(&mut self, entry: &Rc<Entry>, rule: &Rule) -> Eval<Option<String>> {
        let own = [Value::Entry(entry.clone())];
        let condition = self.program[rule.condition].span;
        let trace = self.seen.trace.take();
        let result = self.seal("a rule of a kind", |machine| {
            let holds = machine.run(rule.condition, &own)?;
            if machine.truth(&holds).map_err(|fault| fault.at(condition))? {
                return Ok(None);
            }
            Ok(Some(match rule.message {
                Some(message) => {
                    machine.run(message, &own).and_then(|why| machine.to_text(&why))?
                }
                None => format!("`{}` must hold", machine.program.sources.text(condition)),
            }))
        });
        self.seen.trace = trace;
        result
    }

    /// Computes the named field of an entry, for the sake of its faults.
    pub(super) fn try_field(&mut self, entry: &Rc<Entry>, name: Symbol, span: Span) -> Eval<()> {
        let held = self.held(&Value::Entry(entry.clone()), name);
        held.map(drop).map_err(|stop| super::through_call(stop, span))
    }
}
