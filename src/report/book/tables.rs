//! Tables to roll on or to look things up in, with the chance of each row.

use std::rc::Rc;

use super::gather::Editor;
use super::telling::is_untold;
use super::{Block, Chapter, Phrase, Piece, Table, words};
use crate::diagnostic::{Eval, Stop};
use crate::dice::Chance;
use crate::display::{heading, percent};
use crate::eval::{Machine, Mode};
use crate::program::{Code, CodeId, Expr, ExprKind, Key, Match, Program, Role};
use crate::value::{Closure, Roll, Value};

/// A table that is in the book, and its documentation.
pub(super) struct Found {
    code: CodeId,
    doc: String,
}

/// The rows of a table's code, and the dice that it rolls if it is given no key.
fn parts(code: &Code) -> Option<(&Match, Option<&Expr>)> {
    let steps = if let ExprKind::Block(steps) = &code.body.kind {
        &steps[..]
    } else {
        std::slice::from_ref(&code.body)
    };
    let ExprKind::Match(lookup) = &steps.last()?.kind else { return None };
    let default = steps.iter().find_map(|step| {
        if let ExprKind::Default(_, dice) = &step.kind { Some(&**dice) } else { None }
    });
    let is_weighted = matches!(lookup.subject.kind, ExprKind::Weighted(_));
    Some((lookup, default.or(is_weighted.then_some(&lookup.subject))))
}

impl Editor<'_, '_> {
    /// The public tables, and those that options hold in this world.
    pub fn find_tables(&mut self) -> Eval<Vec<Found>> {
        let program = self.program;
        let codes = program.codes.iter().enumerate().filter(|(_, code)| code.role == Role::Table);
        let declared: Vec<(CodeId, &Code)> =
            codes.map(|(index, code)| (CodeId(index), &**code)).collect();
        let mut names: Vec<_> = self.names.iter().collect();
        names.sort_by_key(|named| named.span);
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
        if tables.is_empty() {
            return Ok(None);
        }
        let program = self.program;
        // The solver takes whole pieces of code, so each table's dice become one in a copy.
        let mut copy = program.clone();
        let mut as_code = |table: &Found| {
            let (code, dice) = (&program[table.code], parts(&program[table.code])?.1?);
            Some(copy.add(Code {
                body: dice.clone(),
                span: dice.span,
                frame_size: code.frame_size,
                ..Code::default()
            }))
        };
        let dice: Vec<Option<CodeId>> = tables.iter().map(&mut as_code).collect();
        let mut solver = Machine::new(&copy, self.machine.setup, Chance::seeded(0), Vec::new());
        let mut blocks = Vec::new();
        for (table, dice_code) in tables.iter().zip(dice) {
            let Some((lookup, dice)) = parts(&program[table.code]) else { continue };
            let chances = match dice_code
                .map(|code| solver.aside(Mode::Quiet, |it| row_chances(it, lookup, code)))
            {
                Some(Err(Stop::Fault(fault))) if fault.is_interrupt() => return Err(fault.into()),
                // Dice too large to solve leave a table without chances, but still a table.
                chances => chances.and_then(Result::ok),
            };
            let mut parts: Vec<Block> = (!table.doc.is_empty())
                .then(|| Block::Prose(table.doc.clone()))
                .into_iter()
                .collect();
            parts.push(Block::Table(self.table(lookup, dice, chances)));
            let (id, title) = self.table_ids.get(&table.code).cloned().unwrap_or_default();
            blocks.push(Block::Section(Chapter { id, title, blocks: parts }));
        }
        Ok(self.chapter("Tables", blocks))
    }

    fn table(&mut self, lookup: &Match, dice: Option<&Expr>, chances: Option<Vec<f64>>) -> Table {
        let program = self.program;
        let shape = |value: &Expr| {
            if let ExprKind::Record(shape, _) = value.kind { Some(&program[shape]) } else { None }
        };
        let fields = lookup.rows.first().and_then(|row| shape(&row.value));
        let fields = fields.filter(|&fields| {
            !fields.is_empty() && lookup.rows.iter().all(|row| shape(&row.value) == Some(fields))
        });
        let weights = dice.and_then(|dice| {
            if let ExprKind::Weighted(weights) = &dice.kind { Some(weights) } else { None }
        });
        let mut header = vec![match dice {
            _ if weights.is_some() => "Weight".into(),
            Some(dice) => match self.tell(dice) {
                told if is_untold(&told) => "Roll".into(),
                told => told.iter().map(Piece::text).collect(),
            },
            None => "For".into(),
        }];
        match fields {
            Some(fields) => header.extend(fields.iter().map(|&field| heading(&program[field]))),
            None => header.push("Result".into()),
        }
        header.extend(chances.is_some().then(|| "Chance".into()));
        let rows = lookup.rows.iter().enumerate().map(|(index, row)| {
            let keys = row
                .keys
                .iter()
                .map(|(key, _)| key_text(program, key))
                .collect::<Vec<_>>()
                .join(", ");
            let mut cells = vec![words(
                weights.and_then(|all| all.get(index)).map_or(keys, ToString::to_string),
            )];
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

    fn result(&mut self, value: &Expr) -> Phrase {
        let told = self.or_its_text(self.tell(value), value.span);
        if is_untold(&told) {
            self.note_untold("this row", value.span, "the row, which needs a line of its own");
        }
        told
    }
}

fn row_chances(machine: &mut Machine, lookup: &Match, dice: CodeId) -> Eval<Vec<f64>> {
    let roll = Rc::new(Roll::Code(Closure::new(dice, Vec::new())?));
    let solver = machine.setup.solver;
    let mut chances = vec![0.0; lookup.rows.len()];
    for outcome in solver.odds(machine, &roll)?.outcomes {
        chances[machine.choose_row(lookup, &outcome.value)?] += outcome.p;
    }
    Ok(chances)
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
