//! A Foundry roll table as a sheet. A result has a `text` up to Foundry 12, and then a `name` and a
//! `description`.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use pulldown_cmark::{Event, Parser};

use crate::diagnostic::{Span, error, warning};
use crate::display::clip;
use crate::sorting::OrderBy;
use crate::transfer::dice::dice_in;
use crate::transfer::json::Node;
use crate::transfer::keys::keys;
use crate::transfer::sheet::{Form, Row, Sheet};

/// The keys of an object that are not empty, each with its text and its value.
type Fields<'a> = IndexMap<String, (String, Node<'a>)>;

fn fields<'a>(node: Node<'a>, wanted: &[&str]) -> Fields<'a> {
    let pairs = node.fields().into_iter().map(|(key, value)| (key.cell(), value));
    let pairs = pairs.filter(|(key, _)| wanted.contains(&key.as_str()));
    pairs.map(|(key, value)| (key, (value.cell(), value))).filter(|it| !it.1.0.is_empty()).collect()
}

fn text<'a>(fields: &'a Fields, key: &str) -> &'a str {
    fields.get(key).map_or("", |it| &it.0)
}

/// The sheet of a value, if that is a roll table.
pub(in crate::transfer) fn sheet(node: Node) -> Option<Sheet> {
    let list = node.fields().into_iter().find(|(key, _)| key.cell() == "results")?.1;
    let table = fields(node, &["name", "formula", "description", "replacement"]);
    let keys = [
        "range",
        "weight",
        "text",
        "name",
        "description",
        "drawn",
        "documentUuid",
        "documentCollection",
        "collection",
    ];
    let results: Vec<_> =
        list.items().into_iter().map(|it| (it.opening(), fields(it, &keys))).collect();
    let is_ranged = results.iter().any(|it| it.1.contains_key("range"));
    let is_table = table.contains_key("formula") || is_ranged && table.contains_key("name");
    if !is_table {
        return None;
    }
    let mut faults = Vec::new();
    // Without a formula, Foundry makes one from the weights.
    let has_weights = results.iter().all(|it| it.1.contains_key("weight"));
    let (heading, key) = match table.get("formula") {
        Some((formula, place)) if dice_in(formula).is_empty() => {
            let message = format!(
                "The formula `{}` cannot be read, so the dice are chosen to fit the ranges.",
                clip(formula, 40)
            );
            faults.push(*warning("guessed-dice", message).at(place.span));
            ("Roll", "range")
        }
        Some((formula, _)) if is_ranged => (formula.as_str(), "range"),
        _ if has_weights => ("Weight", "weight"),
        _ => ("Roll", "range"),
    };
    let start = table.get("formula").map_or(node.opening(), |it| it.1.span);
    let words = |result: &Fields, key: &str| plain_text(text(result, key));
    let is_described = |(_, it): &(Span, Fields)| {
        it.contains_key("name")
            && !["", &words(it, "name")].contains(&words(it, "description").as_str())
    };
    let columns: &[&str] =
        if results.iter().any(is_described) { &["name", "description"] } else { &["result"] };
    let mut header = Row::new(0, start);
    std::iter::once(&heading)
        .chain(columns)
        .enumerate()
        .for_each(|(column, text)| header.push(column, text, start));
    let mut rows = vec![header];
    for (number, (place, result)) in (1..).zip(&results) {
        let mut row = Row::new(number, *place);
        if let Some((range, value)) = result.get(key) {
            row.push(0, range, value.span);
        }
        let said = ["name", "description", "text", "documentUuid"]
            .into_iter()
            .find(|key| !words(result, key).is_empty());
        for (index, &column) in columns.iter().enumerate() {
            // A result without a name goes by its text, which is then not given twice.
            let key = if index == 0 { said.unwrap_or("text") } else { column };
            if index > 0 && said == Some(key) {
                continue;
            }
            row.push(
                index + 1,
                &words(result, key),
                result.get(key).map_or(*place, |it| it.1.span),
            );
        }
        if ["documentUuid", "documentCollection", "collection"]
            .iter()
            .any(|key| text(result, key).contains("RollTable"))
        {
            let message =
                "In Foundry this result rolls on another table. Here it is only that table's name.";
            let help = "Import that table too, and call it in this row, as in `treasure()`.";
            faults.push(*warning("linked-table", message).at(*place).help(help));
        }
        if row.cells.is_empty() {
            let fault = error("empty-cell", "This result has no range and no text.");
            faults.push(*fault.at(*place).help("Delete it."));
        } else {
            rows.push(row);
        }
    }
    if let Some(joined) = drawn_together(&rows[1..]).filter(|_| key == "range") {
        rows.splice(1.., joined);
    }
    if text(&table, "replacement") == "false"
        || results.iter().any(|it| text(&it.1, "drawn") == "true")
    {
        let message = "Foundry does not draw a result of this table twice. Here every result can come up each time.";
        faults.push(
            *warning("drawn-results", message)
                .at(table.get("replacement").map_or(start, |it| it.1.span)),
        );
    }
    let mut sheet = Sheet::of_rows(text(&table, "name"), Form::Foundry, start, rows);
    (sheet.doc, sheet.faults) = (words(&table, "description"), faults);
    Some(sheet)
}

/// Foundry draws every result whose range holds the roll. If any ranges overlap, this gives a row
/// for each stretch of rolls with the same results, unless that would take too much text.
fn drawn_together(results: &[Row]) -> Option<Vec<Row>> {
    let mut room: usize = 16 << 20;
    // The rolls at which each result starts and stops being drawn.
    let mut changes = Vec::new();
    for (index, row) in results.iter().enumerate() {
        let [key] = keys(&row.cell(0)?.text)?[..] else { return None };
        changes.extend([(key.low?, index), (key.high?.checked_add(1)?, index)]);
    }
    changes.sort_unstable();
    let (mut drawn, mut rows, mut overlaps) = (BTreeSet::new(), Vec::new(), false);
    for (&(from, index), &(until, _)) in changes.iter().zip(&changes[1.min(changes.len())..]) {
        if !drawn.remove(&index) {
            drawn.insert(index);
        }
        let Some(&first) = drawn.first().filter(|_| from < until) else { continue };
        overlaps |= drawn.len() > 1;
        let mut row = Row::new(results[first].number, results[first].span);
        row.push(0, &format!("{from}..{}", until - 1), results[first].cells[0].span);
        for cell in drawn.iter().flat_map(|&index| &results[index].cells) {
            room = room.checked_sub(cell.text.len())?;
            match row.cells.iter_mut().find(|it| it.column == cell.column) {
                Some(_) if cell.column == 0 => {}
                Some(earlier) => earlier.text.extend(["; ", &cell.text]),
                None => row.cells.push(cell.clone()),
            }
        }
        row.cells.order_by_key(|cell| cell.column);
        rows.push(row);
    }
    overlaps.then_some(rows)
}

/// What a player would see of Foundry's HTML and links. An inline roll stays as `[[2d6]]`.
fn plain_text(html: &str) -> String {
    /// No tag, entity or link is looked for further than this, which keeps the work linear.
    const LONGEST_MARK: usize = 1_000;
    let mut out = String::new();
    let mut rest = html;
    while let Some(at) = rest.find(['<', '&', '@', '[']) {
        out += &rest[..at];
        rest = &rest[at..];
        let (shown, length) = markup(&rest[..rest.floor_char_boundary(LONGEST_MARK)])
            .unwrap_or((rest[..1].into(), 1));
        out += &shown;
        rest = &rest[length..];
    }
    let lines: Vec<_> = (out + rest)
        .lines()
        .map(|line| line.trim().to_string())
        .filter(|it| !it.is_empty())
        .collect();
    lines.join("\n")
}

/// What the markup at the start of a text shows, and its length.
fn markup(text: &str) -> Option<(String, usize)> {
    const BREAKS: [&str; 12] =
        ["br", "p", "div", "li", "tr", "hr", "h1", "h2", "h3", "h4", "h5", "h6"];
    let label_at = |end: usize| Some(text[end..].strip_prefix('{')?.split_once('}')?.0);
    let word =
        |text: &str| text.chars().take_while(char::is_ascii_alphanumeric).collect::<String>();
    match text.as_bytes().first()? {
        b'<' => {
            let name = word(text[1..].trim_start_matches('/')).to_lowercase();
            let end = text.find('>').filter(|_| name.starts_with(char::is_alphabetic))?;
            let shown = if BREAKS.contains(&&*name) {
                "\n"
            } else if name == "td" {
                " "
            } else {
                ""
            };
            Some((shown.into(), end + 1))
        }
        b'&' => {
            let entity = &text[..=text.find(';').filter(|&end| end < 12)?];
            let Some(Event::Text(letter)) = Parser::new(entity).nth(1) else { return None };
            (!entity.contains(' ') && letter.chars().count() == 1)
                .then(|| (letter.replace('\u{a0}', " "), entity.len()))
        }
        // A link, such as `@UUID[Actor.x1]{Goblin}`.
        b'@' => {
            let opening = word(&text[1..]).len() + 1;
            let target =
                text[opening..].strip_prefix('[').filter(|_| opening > 1)?.split_once(']')?.0;
            let end = opening + target.len() + 2;
            Some(
                label_at(end)
                    .map_or((target.into(), end), |label| (label.into(), end + label.len() + 2)),
            )
        }
        // A button that rolls when it is clicked, such as `[[/r 2d6]]`.
        _ => {
            let command = text.strip_prefix("[[/")?.split_once("]]")?.0;
            let end = command.len() + 5;
            let dice = command.split_once(' ').map_or(command, |it| it.1).split('#').next()?.trim();
            Some(
                label_at(end)
                    .map_or((dice.into(), end), |label| (label.into(), end + label.len() + 2)),
            )
        }
    }
}
