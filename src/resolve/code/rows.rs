//! The rows of tables and the arms of `match`, with the checks that need no evaluation.

use rustc_hash::FxHashMap;

use super::{Resolver, node};
use crate::diagnostic::{Fault, Span, error, join_words};
use crate::number::Number;
use crate::program::{Code, Expr, ExprKind, Key, Match, Member, Row, ScaleId};
use crate::resolve::module::{Binding, Target};
use crate::resolve::{Gap, Loader};
use crate::sorting::OrderBy;
use crate::syntax::ast::{self, KeyKind, KeyValue, Name, TableMode};

/// From this many number keys on, a table is searched by halves.
const MANY_KEYS: usize = 16;
const LOWEST: Number = Number::Approx(f64::MIN);

impl Resolver<'_> {
    pub(super) fn match_arms(&mut self, subject: &ast::Expr, rows: &[ast::Row]) -> ExprKind {
        let (subject, rows) = (self.expr(subject), self.rows(rows));
        if let Some(at) = rows.iter().position(is_else).filter(|&at| at + 1 < rows.len()) {
            let fault = error(
                "unreachable-row",
                "Nothing can reach this row, because `else` above it takes everything.",
            );
            self.loader.report(
                fault
                    .at(rows[at + 1].keys.first().map_or(subject.span, |key| key.1))
                    .help("Move the `else` row to the end."),
            );
        }
        ExprKind::Match(Box::new(Match {
            subject,
            rows,
            table: None,
            roll: None,
            by_low_end: Vec::new(),
        }))
    }

    /// A table is a function whose one parameter is the key, and whose roll is that key's default.
    pub fn table(
        mut self,
        signature: Code,
        name: &Name,
        mode: &TableMode,
        rows: &[ast::Row],
    ) -> Code {
        self.frame.is_function = true;
        self.frame.size = signature.params.len();
        let mut statements = Vec::new();
        let mut roll = None;
        if let TableMode::Roll(dice) = mode {
            let code = self.waiting(dice.span, |resolver| resolver.expr(dice));
            let default = Box::new(self.loader.program[code].body.clone());
            statements.push(node(ExprKind::Default(0, default), dice.span));
            roll = Some(code);
        }
        let mut rows = self.rows(rows);
        if matches!(mode, TableMode::Even) {
            let one = Key::Numbers(Some(Number::Int(1)), None);
            let unwritten = |span: Span| Span { end: span.start, ..span };
            rows.iter_mut().for_each(|row| row.keys.push((one, unwritten(row.value.span))));
        }
        let subject = match mode {
            TableMode::Weighted | TableMode::Even => self.weights(name, &mut rows),
            TableMode::Keyed | TableMode::Roll(_) => ExprKind::Local(0),
        };
        let by_low_end = self.check_keys(name, &rows, roll.is_some());
        let lookup = Match {
            subject: node(subject, name.span),
            rows,
            table: Some(self.symbol(&name.text)),
            roll,
            by_low_end,
        };
        statements.push(node(ExprKind::Match(Box::new(lookup)), name.span));
        let body: Expr = match statements.len() {
            1 => statements.remove(0),
            _ => node(ExprKind::Block(statements), name.span),
        };
        Code { body, frame_size: self.frame.size, ..signature }
    }

    /// Takes the weights from the rows, and numbers the rows from 1 instead.
    fn weights(&mut self, name: &Name, rows: &mut [Row]) -> ExprKind {
        let mut weights = Vec::new();
        for (key, _) in rows.iter_mut().filter_map(|row| row.keys.first_mut()) {
            let place = Some(Number::Int(weights.len() as i64 + 1));
            weights.push(if let Key::Numbers(Some(weight), _) = *key {
                weight
            } else {
                Number::Int(0)
            });
            *key = Key::Numbers(place, place);
        }
        if !rows.is_empty() && weights.iter().all(|weight| weight.to_f64() == 0.0) {
            let fault = error(
                "bad-table",
                format!("Every weight in `{}` is 0, so no row can come up.", name.text),
            );
            self.loader.report(fault.at(name.span).help("Give at least one row a weight above 0."));
        }
        ExprKind::Weighted(weights)
    }

    fn rows(&mut self, rows: &[ast::Row]) -> Vec<Row> {
        let row = |row: &ast::Row| Row {
            keys: row.keys.iter().filter_map(|key| Some((self.key(key)?, key.span))).collect(),
            value: self.expr(&row.value),
        };
        rows.iter().map(row).collect()
    }

    fn key(&mut self, key: &ast::Key) -> Option<Key> {
        let (low, high) = match &key.kind {
            KeyKind::Else => return Some(Key::Else),
            KeyKind::One(value) => return self.single_key(value),
            KeyKind::Range(low, high) => (
                low.as_ref().map(|end| self.single_key(end)),
                high.as_ref().map(|end| self.single_key(end)),
            ),
        };
        let (low, high) = (
            low.map_or(Some(None), |end| end.map(Some))?,
            high.map_or(Some(None), |end| end.map(Some))?,
        );
        let last_of = |member: Member| {
            Member::new(
                member.scale(),
                self.loader.program[member.scale()].members.len().saturating_sub(1),
            )
        };
        let (message, help) = match (low, high) {
            (Some(Key::Numbers(Some(low), _)), Some(Key::Numbers(Some(high), _)))
                if low.compare(high).is_gt() =>
            {
                BACKWARDS
            }
            (Some(Key::Numbers(low, _)), Some(Key::Numbers(high, _))) => {
                return Some(Key::Numbers(low, high));
            }
            (Some(Key::Numbers(low, _)), None) => return Some(Key::Numbers(low, None)),
            (None, Some(Key::Numbers(high, _))) => return Some(Key::Numbers(None, high)),
            (Some(Key::Members(low, _)), Some(Key::Members(high, _)))
                if low.scale() == high.scale() =>
            {
                match low <= high {
                    true => return Some(Key::Members(low, high)),
                    false => BACKWARDS,
                }
            }
            (Some(Key::Members(low, _)), None) => return Some(Key::Members(low, last_of(low))),
            (None, Some(Key::Members(high, _))) => {
                return Some(Key::Members(Member::new(high.scale(), 0), high));
            }
            _ => (
                "A range runs between two numbers, or two members of one scale.",
                "Join other keys with `or`.",
            ),
        };
        self.loader.report(error("bad-key", message).at(key.span).help(help));
        None
    }

    fn single_key(&mut self, value: &KeyValue) -> Option<Key> {
        Some(match value {
            KeyValue::Number(number) => {
                let number = Some(Number::from_decimal(*number));
                Key::Numbers(number, number)
            }
            KeyValue::Text(text) => Key::Text(self.symbol(text)),
            KeyValue::Bool(truth) => Key::Bool(*truth),
            KeyValue::None => Key::None,
            KeyValue::Member(path) => {
                self.member(path).map(|member| Key::Members(member, member))?
            }
        })
    }

    fn member(&mut self, path: &[Name]) -> Option<Member> {
        let (last, before) = path.split_last()?;
        let is_scale = |target| matches!(target, Target::Scale(_));
        if let Some(Target::Scale(scale)) = self.loader.declaration(self.module, before, is_scale) {
            return self.loader.member_of(scale, last);
        }
        let inside =
            self.loader.behind_aliases(self.module, path).map_or(self.module, |(inside, _)| inside);
        let fault = match self.loader.binding(inside, &last.text) {
            Some(binding @ Binding::Member(member, ..)) => {
                self.loader.link_binding(last.span, binding);
                return Some(member);
            }
            Some(Binding::Broken) => return None,
            None if self.loader.modules[self.module].is_incomplete => return None,
            None if self.vars(&last.text).next().is_none()
                && last.text.starts_with(char::is_uppercase) =>
            {
                self.loader.unknown_name(inside, last, &[])
            }
            _ => error(
                "bad-key",
                format!(
                    "A key is written out or is a scale's member, but `{}` is neither.",
                    last.text
                ),
            )
            .help("Put a text in quotes. To compare with a name's value, use `if`."),
        };
        self.loader.report(fault.at(last.span));
        None
    }

    /// Reports overlaps, gaps and missing members, and gives the index for searching many rows.
    fn check_keys(&mut self, name: &Name, rows: &[Row], is_rolled: bool) -> Vec<(Number, usize)> {
        let has_else = rows.iter().any(is_else);
        if rows.is_empty() {
            let fault = error("bad-table", format!("The table `{}` has no rows.", name.text));
            self.loader.report(fault.at(name.span).help("Add rows such as `1-3 => \"rain\"`."));
        }
        let mut numbers = Vec::new();
        let mut singles = FxHashMap::default();
        let mut scales = Vec::new();
        for (row, &(key, span)) in
            rows.iter().enumerate().flat_map(|(at, row)| row.keys.iter().map(move |key| (at, key)))
        {
            let program = &self.loader.program;
            let words: Vec<String> = match key {
                Key::Numbers(low, high) => {
                    numbers.push((low.unwrap_or(LOWEST), high, span, row));
                    continue;
                }
                Key::Members(low, high) => {
                    scales.push(low.scale());
                    (low.index()..=high.index())
                        .map(|at| member_word(self.loader, low.scale(), at))
                        .collect()
                }
                Key::Text(text) => vec![format!("\"{}\"", &program[text])],
                _ => vec![format!("`{}`", program.sources.text(span))],
            };
            let repeated: Vec<_> = words
                .into_iter()
                .filter_map(|word| Some((singles.insert(word.clone(), span)?, word)))
                .collect();
            repeated.into_iter().take(1).for_each(|(first, word)| self.overlap(&word, first, span));
        }
        scales.sort_unstable();
        scales.dedup();
        for scale in scales.into_iter().filter(|_| !has_else) {
            let words = (0..self.loader.program[scale].members.len())
                .map(|at| member_word(self.loader, scale, at));
            let missing = join_words(words.filter(|word| !singles.contains_key(word)), "or");
            if !missing.is_empty() {
                self.loader.report(gap(name, &missing).at(name.span));
            }
        }
        numbers.order_by(|a, b| a.0.compare(b.0));
        for pair in numbers.windows(2) {
            match self.check_neighbours(name, pair[0], pair[1]).filter(|_| !has_else) {
                Some(gap) if is_rolled && !self.loader.modules[self.module].is_library => {
                    self.loader.found.gaps.entry(name.span).or_default().push(gap)
                }
                Some(gap) => self.loader.report(gap.fault),
                None => {}
            }
        }
        if numbers.len() < MANY_KEYS {
            Vec::new()
        } else {
            numbers.iter().map(|key| (key.0, key.3)).collect()
        }
    }

    /// Reports an overlap of two keys, or gives the gap between them.
    fn check_neighbours(&mut self, name: &Name, below: NumberKey, above: NumberKey) -> Option<Gap> {
        let (low, (first, second)) = (above.0, (below.2.min(above.2), below.2.max(above.2)));
        let Some(high) = below.1.filter(|high| high.compare(low).is_lt()) else {
            let shared = if low.compare(LOWEST).is_eq() {
                "The lowest numbers".into()
            } else {
                low.to_string()
            };
            self.overlap(&shared, first, second);
            return None;
        };
        let (Number::Int(high), Number::Int(low)) = (high, low) else { return None };
        let (first, last) = (high + 1, low - 1);
        (first <= last).then(|| {
            let missing =
                if first == last { first.to_string() } else { format!("{first} to {last}") };
            Gap { keys: first..=last, fault: gap(name, &missing).at(above.2) }
        })
    }

    fn overlap(&mut self, shared: &str, first: Span, second: Span) {
        let fault =
            error("table-overlap", format!("{shared} would fall in two rows of this table."))
                .at(second);
        self.loader.report(
            fault
                .related(first, "the other row")
                .help("Change one of the keys, so that each value has one row."),
        );
    }
}

fn gap(table: &Name, missing: &str) -> Box<Fault> {
    error("table-gap", format!("The table `{}` has no row for {missing}.", table.text))
        .help("Add the missing row, widen another, or end with `else => …`.")
}

/// A number key's ends, its span and its row.
type NumberKey = (Number, Option<Number>, Span, usize);

const BACKWARDS: (&str, &str) =
    ("This range runs backwards, so nothing falls in it.", "Put the lower end first.");

fn is_else(row: &Row) -> bool {
    row.keys.iter().any(|(key, _)| matches!(key, Key::Else))
}

fn member_word(loader: &Loader, scale: ScaleId, index: usize) -> String {
    format!("`{}`", loader.program.member_name(Member::new(scale, index)))
}

impl Loader {
    /// `Scale.member`. If there is no such member, that has been reported.
    pub(super) fn member_of(&mut self, scale: ScaleId, name: &Name) -> Option<Member> {
        let def = &self.program[scale];
        let index = def.members.iter().position(|member| *member == name.text).ok_or_else(|| {
            let members = join_words(def.members.iter().map(|member| format!("`{member}`")), "and");
            error(
                "unknown-member",
                format!("The scale `{}` has no member `{}`.", def.name, name.text),
            )
            .at(name.span)
            .help(format!("It has {members}; `{}.all()` lists them.", def.name))
            .suggest(&name.text, name.span, def.members.iter().map(String::as_str))
        });
        self.attempt(index).map(|index| Member::new(scale, index))
    }
}
