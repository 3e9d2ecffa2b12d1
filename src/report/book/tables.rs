//! Tables to roll on or to look things up in, with the chance of each row.

use std::rc::Rc;

use super::gather::Editor;
use super::telling::is_untold;
use super::{Block, Chapter, Phrase, Piece, Table, words};
use crate::diagnostic::{Eval, Stop};
use crate::display::{heading, percent};
use crate::eval::Machine;
use crate::number::Number;
use crate::program::{Code, CodeId, Expr, ExprKind, Key, Match, Program, Role, Row};
use crate::sorting::OrderBy;
use crate::value::{Closure, Roll, Value};

/// A table that is in the book, and its documentation.
pub(super) struct Found {
    code: CodeId,
    doc: String,
}

impl Editor<'_, '_> {
    /// The public tables, and those that options hold in this world.
    pub fn find_tables(&mut self) -> Eval<Vec<Found>> {
        let program = self.program;
        let codes = program.codes.iter().enumerate().filter(|(_, code)| code.role == Role::Table);
        let declared: Vec<(CodeId, &Code)> =
            codes.map(|(index, code)| (CodeId(index), &**code)).collect();
        let mut names: Vec<_> = self.names.iter().collect();
        names.order_by_key(|named| named.span);
        let mut found = Vec::new();
        for named in names {
            let code = match named.option.map(|option| self.machine.option(option)).transpose()? {
                Some(Value::Function(code)) if program[code].role == Role::Table => Some(code),
                _ if named.what != "table" => None,
                _ => declared
                    .iter()
                    .find(|(_, code)| {
                        code.span.contains(named.span) || named.declaration.contains(code.span)
                    })
                    .map(|it| it.0),
            };
            if let Some(code) = code.filter(|code| {
                !self.table_ids.contains_key(code) && self.wants(program[*code].span)
            }) && self.chooser.takes_table(&named.name)
            {
                let id = self.new_id(&format!("table {}", named.name));
                self.table_ids.insert(code, (id, heading(&named.name)));
                found.push(Found { code, doc: self.for_players(&named.doc, named.span) });
            }
        }
        Ok(found)
    }

    pub fn tables_chapter(&mut self, tables: &[Found]) -> Eval<Option<Chapter>> {
        let program = self.program;
        let mut blocks = Vec::new();
        for table in tables {
            let Some(lookup) = program[table.code].table_rows() else { continue };
            let chances = match row_chances(self.machine, lookup) {
                Err(Stop::Fault(fault)) if fault.is_interrupt() => return Err(fault.into()),
                // Dice too large to solve leave a table without chances, but still a table.
                chances => chances.ok().flatten(),
            };
            let mut parts: Vec<Block> = (!table.doc.is_empty())
                .then(|| Block::Prose(table.doc.clone()))
                .into_iter()
                .collect();
            parts.push(Block::Table(self.table(lookup, chances)));
            let (id, title) = self.table_ids.get(&table.code).cloned().unwrap_or_default();
            blocks.push(Block::Section(Chapter { id, title, blocks: parts }));
        }
        Ok(self.chapter("Tables", blocks))
    }

    fn table(&mut self, lookup: &Match, chances: Option<Vec<f64>>) -> Table {
        let program = self.program;
        let shape = |value: &Expr| {
            if let ExprKind::Record(shape, _) = value.kind { Some(&program[shape]) } else { None }
        };
        let fields = lookup.rows.first().and_then(|row| shape(&row.value));
        let fields = fields.filter(|&fields| {
            !fields.is_empty() && lookup.rows.iter().all(|row| shape(&row.value) == Some(fields))
        });
        let (title, keys) = self.first_column(lookup);
        let mut header = vec![title];
        match fields {
            Some(fields) => header.extend(fields.iter().map(|&field| heading(&program[field]))),
            None => header.push("Result".into()),
        }
        header.extend(chances.is_some().then(|| "Chance".into()));
        let rows = lookup.rows.iter().zip(keys).enumerate().map(|(index, (row, key))| {
            let mut cells = vec![words(key)];
            match (&row.value.kind, fields) {
                (ExprKind::Record(_, values), Some(_)) => {
                    cells.extend(values.iter().map(|value| self.result(value)))
                }
                _ => cells.push(self.result(&row.value)),
            }
            cells.extend(chances.as_ref().map(|all| {
                words(if all[index] > 0.0 { percent(all[index]) } else { String::new() })
            }));
            cells
        });
        Table { header, ..Table::new(&[], rows) }
    }

    /// What picks a row: the column's heading, and each row's cell.
    fn first_column(&self, lookup: &Match) -> (String, Vec<String>) {
        let program = self.program;
        if let ExprKind::Weighted(weights) = &lookup.subject.kind {
            let as_written =
                || ("Weight".into(), weights.iter().map(ToString::to_string).collect());
            return as_one_die(weights).unwrap_or_else(as_written);
        }
        let title = match lookup.roll.map(|dice| self.tell(&program[dice].body)) {
            Some(told) if is_untold(&told) => "Roll".into(),
            Some(told) => told.iter().map(Piece::text).collect(),
            None => "For".into(),
        };
        let keys = |row: &Row| {
            row.keys.iter().map(|(key, _)| key_text(program, key)).collect::<Vec<_>>().join(", ")
        };
        (title, lookup.rows.iter().map(keys).collect())
    }

    fn result(&mut self, value: &Expr) -> Phrase {
        let told = self.or_its_text(self.tell(value), value.span);
        if is_untold(&told) {
            self.note_untold("this row", value.span, "the row, which needs a line of its own");
        }
        told
    }
}

/// Whole weights as the faces of one die, which players can roll: 3 and 1 are 1–3 and 4 of a d4.
fn as_one_die(weights: &[Number]) -> Option<(String, Vec<String>)> {
    let mut sides = 0_i64;
    let mut faces = |weight: &Number| {
        let (count, first) = (weight.to_whole()?, sides.checked_add(1)?);
        sides = sides.checked_add(count)?;
        Some(match count {
            ..=0 => "–".into(),
            1 => first.to_string(),
            _ => format!("{first}–{sides}"),
        })
    };
    let rows = weights.iter().map(&mut faces).collect::<Option<_>>()?;
    Some((format!("d{sides}"), rows))
}

/// The chance of each row, if the table is one to roll on.
fn row_chances(machine: &mut Machine, lookup: &Match) -> Eval<Option<Vec<f64>>> {
    if let ExprKind::Weighted(weights) = &lookup.subject.kind {
        let total: f64 = weights.iter().map(|weight| weight.to_f64()).sum();
        return Ok(Some(weights.iter().map(|weight| weight.to_f64() / total).collect()));
    }
    let Some(dice) = lookup.roll else { return Ok(None) };
    let roll = Rc::new(Roll::Code(Closure::bare(dice)));
    let solver = machine.setup.solver;
    let mut chances = vec![0.0; lookup.rows.len()];
    for outcome in solver.odds(machine, &roll)?.outcomes {
        chances[machine.choose_row(lookup, &outcome.value)?] += outcome.p;
    }
    Ok(Some(chances))
}

fn key_text(program: &Program, key: &Key) -> String {
    match *key {
        Key::Numbers(Some(low), Some(high)) if low.compare(high).is_eq() => low.to_string(),
        Key::Numbers(Some(low), Some(high)) if low.is_negative() => format!("{low} to {high}"),
        Key::Numbers(Some(low), Some(high)) => format!("{low}–{high}"),
        Key::Numbers(Some(low), None) => format!("{low} or more"),
        Key::Numbers(None, Some(high)) => format!("{high} or less"),
        Key::Members(low, high) if low == high => program.member_name(low).into(),
        Key::Members(low, high) => {
            format!("{} to {}", program.member_name(low), program.member_name(high))
        }
        Key::Text(text) => program[text].into(),
        Key::Bool(truth) => if truth { "yes" } else { "no" }.into(),
        Key::None => "none".into(),
        Key::Numbers(None, None) | Key::Else => "anything else".into(),
    }
}
