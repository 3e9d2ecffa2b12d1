//! A table as the JSON that Foundry's "Import Data" reads.

use serde::Serialize;

use crate::diagnostic::{Fallible, Fault, FileId, Span, did_you_mean, error, join_words};
use crate::display::heading;
use crate::number::Number;
use crate::program::{Code, Expr, ExprKind, Key, Match, Program, Role};
use crate::session::Named;
use crate::sorting::OrderBy;
use crate::syntax::ast::{self, TextPart};
use crate::syntax::parse_expression;
use crate::transfer::dice::{only_dice, reach};
use crate::transfer::table::whole_weights;

#[derive(Serialize)]
struct RollTable {
    name: String,
    description: String,
    formula: String,
    replacement: bool,
    results: Vec<TableResult>,
}

#[derive(Serialize)]
struct TableResult {
    /// Foundry reads this up to version 12, and `description` from then on.
    text: String,
    description: String,
    weight: u64,
    range: [i64; 2],
}

/// The JSON of the table that is called `name`.
pub(crate) fn export_foundry(program: &Program, names: &[Named], name: &str) -> Fallible<String> {
    let tables = || names.iter().filter(|named| named.what == "table");
    let named = tables().find(|named| named.name == name).ok_or_else(|| {
        let known = || tables().map(|named| named.name.as_str());
        let all = known().next().map(|_| format!("The tables are {}.", join_words(known(), "and")));
        error("unknown-table", format!("There is no table called `{name}`."))
            .help("Load the script that declares it.")
            .command_help("Load the script that declares it, with `--use`.")
            .maybe_help(did_you_mean(name, known()).or(all))
    })?;
    let is_it = |code: &&Code| {
        code.role == Role::Table
            && (code.span.contains(named.span) || named.declaration.contains(code.span))
    };
    let code = program.codes.iter().map(|code| &**code).find(is_it);
    let Some((lookup, dice)) = code.and_then(|code| code.table_rows().zip(code.table_dice()))
    else {
        return Err(unfit(
            named.span,
            "a table that has no dice",
            "Give it some, as in `table loot roll d20 { … }`.",
        ));
    };
    let (formula, ranges) = match &dice.kind {
        ExprKind::Weighted(weights) => weighted(weights).ok_or_else(|| {
            unfit(named.span, "weights as fine as these", "Round them to fewer digits.")
        })?,
        _ => rolled(program, lookup, dice)?,
    };
    let mut results = Vec::new();
    for (row, range) in ranges {
        let value = &lookup.rows[row].value;
        let source = program.sources.text(value.span);
        let text =
            parse_expression(FileId::default(), source).ok().and_then(|expr| words(&expr, source));
        let help = "Write a text, with at most dice inside it, as in `\"{2d6} wolves\"`.";
        let text =
            text.ok_or_else(|| unfit(value.span, "a result that is worked out by code", help))?;
        let weight = range[1].abs_diff(range[0]).saturating_add(1);
        results.push(TableResult { description: text.clone(), text, weight, range });
    }
    let table = RollTable {
        name: heading(&named.name),
        description: html(&named.doc),
        formula,
        replacement: true,
        results,
    };
    Ok(serde_json::to_string_pretty(&table).unwrap_or_default() + "\n")
}

/// A formula, and each range with the index of its row.
type Ranges = (String, Vec<(usize, [i64; 2])>);

fn weighted(weights: &[Number]) -> Option<Ranges> {
    let (mut total, mut ranges) = (0_i64, Vec::new());
    for (row, weight) in whole_weights(weights)?.into_iter().enumerate().filter(|it| it.1 > 0) {
        let low = total.checked_add(1)?;
        total = total.checked_add(weight)?;
        ranges.push((row, [low, total]));
    }
    Some((format!("1d{total}"), ranges))
}

fn rolled(program: &Program, lookup: &Match, dice: &Expr) -> Fallible<Ranges> {
    let source = program.sources.text(dice.span);
    let help = "Use plain or kept dice, sums and products, such as `2d6 + 1` or `2d20kh1`.";
    let (formula, (lowest, highest)) =
        formula(source).zip(reach(source)).ok_or_else(|| unfit(dice.span, "these dice", help))?;
    let (mut ranges, mut otherwise) = (Vec::new(), None);
    for (row, (key, span)) in lookup
        .rows
        .iter()
        .enumerate()
        .flat_map(|(at, row)| row.keys.iter().map(move |key| (at, key)))
    {
        let whole = |end: Fallible<Number>| end.ok().and_then(Number::to_whole);
        match key {
            Key::Else => otherwise = Some(row),
            Key::Numbers(low, high) => {
                let (low, high) =
                    (low.and_then(|it| whole(it.ceil())), high.and_then(|it| whole(it.floor())));
                // An open end stops at the furthest roll.
                let low = low.unwrap_or(lowest.min(high.unwrap_or(lowest)));
                ranges.push((row, [low, high.unwrap_or(highest.max(low))]));
            }
            _ => {
                return Err(unfit(*span, "a key that is not a number", "Give each row its rolls."));
            }
        }
    }
    ranges.order_by_key(|it| it.1);
    if let Some(row) = otherwise {
        let mut next = lowest;
        for [low, high] in
            ranges.iter().map(|it| it.1).chain([[highest.saturating_add(1); 2]]).collect::<Vec<_>>()
        {
            ranges.extend(
                (next < low && next <= highest).then(|| (row, [next, highest.min(low - 1)])),
            );
            next = next.max(high.saturating_add(1));
        }
        ranges.order_by_key(|it| it.1);
    }
    Ok((formula, ranges))
}

/// Dice as Foundry writes them, if it rolls them as we do.
fn formula(source: &str) -> Option<String> {
    let code = only_dice(source).filter(|code| reach(code).is_some())?;
    let term = |term: &str| match term {
        "d66" | "1d66" => Some("(1d6 * 10 + 1d6)".into()),
        _ if term.contains("d66") || term.contains("d(") => None,
        _ => Some(format!(
            "{}{}",
            if term.starts_with('d') { "1" } else { "" },
            term.replace("d%", "d100")
        )),
    };
    Some(code.split(' ').map(term).collect::<Option<Vec<String>>>()?.join(" "))
}

/// A result in Foundry's HTML, if it needs no code but dice.
fn words(expr: &ast::Expr, source: &str) -> Option<String> {
    let all = |parts: Vec<Option<String>>, between: &str| {
        Some(parts.into_iter().collect::<Option<Vec<_>>>()?.join(between))
    };
    let written = source.get(expr.span.range())?;
    match &expr.kind {
        ast::ExprKind::None => Some(String::new()),
        ast::ExprKind::Bool(truth) => Some(if *truth { "yes" } else { "no" }.into()),
        ast::ExprKind::Number { .. } => Some(written.into()),
        ast::ExprKind::Negate(inner) => Some(format!("-{}", words(inner, source)?)),
        ast::ExprKind::Text(parts) => {
            let part = |part: &TextPart| match part {
                TextPart::Plain(text) => Some(html(text)),
                TextPart::Value(value, _) => words(value, source),
            };
            all(parts.iter().map(part).collect(), "")
        }
        ast::ExprKind::List(items) => {
            all(items.iter().map(|item| words(item, source)).collect(), ", ")
        }
        ast::ExprKind::Record(fields) => {
            let field = |(key, value): &(ast::Expr, ast::Expr)| {
                Some(format!("{}: {}", html(&heading(key.plain_text()?)), words(value, source)?))
            };
            all(fields.iter().map(field).collect(), "; ")
        }
        _ => formula(written).map(|dice| format!("[[{dice}]]")),
    }
}

/// Text that Foundry will show as it is, and not take for HTML.
fn html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\n', "<br>")
}

fn unfit(place: Span, what: &str, help: &str) -> Box<Fault> {
    error("not-for-foundry", format!("A Foundry roll table cannot hold {what}."))
        .at(place)
        .help(help)
}
