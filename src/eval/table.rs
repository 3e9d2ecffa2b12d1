//! Choosing the row of a table or the arm of a `match`.

use super::{Machine, Working};
use crate::diagnostic::{Eval, Fault, Stop, error};
use crate::number::Number;
use crate::program::{ExprKind, Key, Match, Row, Symbol};
use crate::value::Value;

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn eval_match(&mut self, lookup: &Match) -> Eval<Value> {
        let key = self.eval(&lookup.subject)?;
        let row = self.choose_row(lookup, &key)?;
        let is_weighted = matches!(lookup.subject.kind, ExprKind::Weighted(_));
        self.eval_row(lookup, row, Some(&key).filter(|_| !is_weighted))
    }

    /// The value of the row that was chosen, by a key or else by chance.
    #[inline]
    pub(super) fn eval_row(
        &mut self,
        lookup: &Match,
        index: usize,
        key: Option<&Value>,
    ) -> Eval<Value> {
        let row = &lookup.rows[index];
        let value = self.eval(&row.value)?;
        if let (Some(table), Some(_)) = (lookup.table, &self.seen.trace) {
            self.note(|machine| {
                let keys = row.keys.iter().map(|(_, span)| machine.program.sources.text(*span));
                let keys = keys.collect::<Vec<_>>().join(" or ");
                Working::Row {
                    table: machine.table_title(table, lookup),
                    key: key.map(|key| machine.brief(key)),
                    row: if keys.is_empty() { (index + 1).to_string() } else { keys },
                    result: machine.brief(&value),
                }
            });
        }
        Ok(value)
    }

    /// Users cannot write the name of a library's private table, so it is given as plain words.
    fn table_title(&self, table: Symbol, lookup: &Match) -> String {
        let name = &self.program[table];
        let in_library =
            lookup.rows.iter().any(|row| self.program.sources.is_library(row.value.span));
        match name.strip_prefix('_').filter(|_| in_library) {
            Some(words) => words.trim_end_matches("_table").replace('_', " "),
            None => name.into(),
        }
    }

    /// The index of the row for a key. For a table, a fault is the caller's, so it has no place.
    pub fn choose_row(&mut self, lookup: &Match, key: &Value) -> Eval<usize> {
        if let Some(row) = self.keyed_row(lookup, key) {
            return Ok(row);
        }
        self.work(lookup.rows.len())?;
        self.other_row(lookup, key).map_err(|fault| {
            Stop::Fault(match lookup.table {
                Some(_) => fault.related(lookup.subject.span, "the table"),
                None => fault.at(lookup.subject.span),
            })
        })
    }

    #[inline]
    fn keyed_row(&self, lookup: &Match, key: &Value) -> Option<usize> {
        let has_key = |row: &Row| row.keys.iter().any(|(own, _)| self.key_matches(own, key));
        if let (Some(number), false) = (key.as_number(), lookup.by_low_end.is_empty()) {
            let after = lookup.by_low_end.partition_point(|(low, _)| low.compare(number).is_le());
            let row = lookup.by_low_end[after.saturating_sub(1)].1;
            return has_key(&lookup.rows[row]).then_some(row);
        }
        lookup.rows.iter().position(has_key)
    }

    #[inline]
    fn key_matches(&self, key: &Key, value: &Value) -> bool {
        match (key, value) {
            (Key::Numbers(Some(Number::Int(low)), Some(Number::Int(high))), Value::Int(n)) => {
                low <= n && n <= high
            }
            (Key::Numbers(low, high), _) => value.as_number().is_some_and(|n| {
                low.is_none_or(|low| low.compare(n).is_le())
                    && high.is_none_or(|high| high.compare(n).is_ge())
            }),
            (Key::Members(low, high), Value::Member(member)) => low <= member && member <= high,
            (Key::Text(symbol), Value::Text(text)) => self.program[*symbol] == **text,
            (Key::Text(symbol), Value::Entry(entry)) => entry.is_called(&self.program[*symbol]),
            (Key::Bool(truth), _) => value.as_bool() == Some(*truth),
            (Key::None, Value::None) => true,
            _ => false,
        }
    }

    /// The `else` row, for a key that no other row has.
    fn other_row(&self, lookup: &Match, key: &Value) -> Result<usize, Box<Fault>> {
        let keys = || lookup.rows.iter().flat_map(|row| &row.keys).map(|(key, _)| key);
        self.check_candidates(key, keys().filter_map(|key| self.example(key)))?;
        let is_else = |row: &Row| row.keys.iter().any(|(key, _)| matches!(key, Key::Else));
        let otherwise = lookup.rows.iter().position(is_else);
        let has_row = |whole: Option<Number>| {
            whole.is_some_and(|n| self.keyed_row(lookup, &n.into()).is_some())
        };
        let fraction = key.as_number().filter(|number| number.to_whole().is_none());
        let between = fraction.is_some_and(|n| has_row(n.floor().ok()) && has_row(n.ceil().ok()));
        if let Some(row) = otherwise.filter(|_| !between || lookup.table.is_none()) {
            return Ok(row);
        }
        let subject = lookup
            .table
            .map_or("This `match`".into(), |name| format!("The table `{}`", &self.program[name]));
        let fault = error("no-row", format!("{subject} has no row for {}.", self.brief(key)));
        let texts = keys().filter_map(|key| {
            if let Key::Text(text) = key { Some(&self.program[*text]) } else { None }
        });
        let near = if let Value::Text(text) = key {
            crate::diagnostic::nearest(text, texts)
        } else {
            None
        };
        Err(match near {
            Some(near) => fault.help(format!("Did you mean \"{near}\"?")),
            None if between => fault.help("It falls between two rows. Make it whole with `round`."),
            None => fault.help("Add a row for it, or an `else => …` row for everything else."),
        })
    }

    /// A value of the type that a key matches.
    fn example(&self, key: &Key) -> Option<Value> {
        match *key {
            Key::Numbers(low, high) => low.or(high).map(Value::from),
            Key::Members(low, _) => Some(Value::Member(low)),
            Key::Text(text) => Some(Value::Text(self.program[text].into())),
            Key::Bool(truth) => Some(truth.into()),
            Key::None | Key::Else => None,
        }
    }
}
