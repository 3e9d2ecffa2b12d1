//! The lists inside a JSON file, each as a sheet with a row for each item.

use std::ops::Range;

use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::literal::Literal;
use super::sheet::{Form, MOST_COLUMNS, Row, Sheet};
use super::upload::MOST_SHEETS;
use super::{foundry, loosely};
use crate::diagnostic::{Fault, FileId, Span, error, join_words, warning};
use crate::display::clip;
use crate::sorting::OrderBy;

/// A value of a file that is known to be valid, with its place there.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    text: &'a str,
    pub span: Span,
}

/// Where the JSON of a text is, if it holds any. A fence, as a chat puts around it, is left out.
pub(super) fn find(text: &str, ending: &str) -> Option<Range<usize>> {
    let is_named = ["json", "jsonl", "ndjson"].contains(&ending);
    let fenced = || {
        text.trim().strip_prefix("```")?.strip_suffix("```")?.split_once('\n').map(|it| it.1.len())
    };
    let end = text.trim_end().len();
    let range = fenced().map_or(0..text.len(), |length| end - 3 - length..end - 3);
    let text = text[range.clone()].trim_start();
    let inside = text.trim_start_matches(|c: char| c.is_whitespace() || "[{".contains(c));
    (is_named || text.starts_with(['[', '{']) && inside.starts_with('"')).then_some(range)
}

/// If the file is not valid, that is added to `faults`.
pub(super) fn sheets(
    text: &str,
    range: Range<usize>,
    file: FileId,
    faults: &mut Vec<Fault>,
) -> Vec<Sheet> {
    let whole = Node { span: Span::new(file, range.start, range.end), text: &text[range] };
    if let Some(cause) =
        Deserializer::from_str(whole.text).into_iter::<Value>().find_map(Result::err)
    {
        faults.push(*invalid(whole, &cause));
        return Vec::new();
    }

    let mut sheets = Vec::new();
    let mut unread = Vec::new();
    match whole.values_from(0)[..] {
        [only] => gather(only, "", &mut sheets, &mut unread),
        // A value on each line.
        ref lines => list("", lines, &mut sheets),
    }
    if let Some(first) = unread.first().filter(|_| !sheets.is_empty()) {
        let keys =
            join_words(unread.iter().map(|key| format!("`{}`", clip(&key.cell(), 40))), "and");
        let message = format!("Only the file's lists are read, which leaves out {keys}.");
        faults.push(*warning("unread-key", message).at(first.span));
    }
    sheets
}

/// Finds the lists in a value, and the keys beside them that hold none.
fn gather<'a>(node: Node<'a>, name: &str, sheets: &mut Vec<Sheet>, unread: &mut Vec<Node<'a>>) {
    let fields = node.fields();
    let is_list = |value: &Node| value.is_array() && !value.items().is_empty();
    let has_lists = |value: &Node| value.is_array() && value.items().iter().any(Node::is_object);
    let is_entry = fields.iter().any(|(key, _)| loosely(&key.cell()) == "name");
    if sheets.len() > MOST_SHEETS {
    } else if node.is_array() {
        list(name, &node.items(), sheets);
    } else if let Some(table) = foundry::sheet(node) {
        sheets.push(table);
    } else if let [(key, inner)] = fields[..]
        && inner.is_object()
        && inner.fields().iter().all(|it| it.1.is_object() || it.1.is_array())
    {
        gather(inner, &key.cell(), sheets, unread);
    } else if fields
        .iter()
        .any(|(_, value)| if is_entry { has_lists(value) } else { is_list(value) })
    {
        for (key, value) in fields {
            match is_list(&value) {
                true => gather(value, &key.cell(), sheets, unread),
                false => unread.push(key),
            }
        }
    } else if fields.iter().all(|(_, value)| value.is_object()) {
        // Each entry stands under its name.
        sheets.extend(records(name, fields.into_iter().map(|(key, value)| (Some(key), value))));
    } else if is_entry {
        list(name, &[node], sheets);
    } else {
        // Each result stands under its roll.
        let pairs = fields.iter().map(|&(key, value)| vec![key, value]);
        sheets.extend(plain_rows(name, Form::Tab, pairs));
    }
}

fn list(name: &str, items: &[Node], sheets: &mut Vec<Sheet>) {
    if let Some(tables) = items.iter().map(|&item| foundry::sheet(item)).collect::<Option<Vec<_>>>()
    {
        sheets.extend(tables);
    } else if items.iter().any(Node::is_object) {
        sheets.extend(records(name, items.iter().map(|&item| (None, item))));
    } else if items.iter().all(Node::is_array) {
        sheets.extend(plain_rows(name, Form::Tab, items.iter().map(|item| item.items())));
    } else {
        sheets.extend(plain_rows(name, Form::List, items.iter().map(|&item| vec![item])));
    }
}

fn plain_rows<'a>(
    name: &str,
    form: Form,
    lines: impl Iterator<Item = Vec<Node<'a>>>,
) -> Option<Sheet> {
    let row = |(index, cells): (usize, Vec<Node>)| {
        let mut row = Row::new(index + 1, cells.first()?.span.to(cells.last()?.span));
        cells
            .iter()
            .enumerate()
            .for_each(|(column, cell)| row.push(column, &cell.cell(), cell.span));
        (!row.cells.is_empty()).then_some(row)
    };
    let rows: Vec<Row> = lines.enumerate().filter_map(row).collect();
    Some(Sheet::of_rows(name, form, rows.first()?.span, rows))
}

/// A row for each object, under a header of all their keys. An object may come with its name.
fn records<'a>(
    name: &str,
    objects: impl Iterator<Item = (Option<Node<'a>>, Node<'a>)>,
) -> Option<Sheet> {
    let mut headings: IndexMap<String, Span> = IndexMap::new();
    let (mut rows, mut faults) = (Vec::new(), Vec::new());
    for (index, (label, object)) in objects.enumerate() {
        let mut fields: Vec<_> =
            object.fields().into_iter().map(|(key, value)| (key.cell(), key.span, value)).collect();
        if let Some(label) = label.filter(|_| fields.iter().all(|it| loosely(&it.0) != "name")) {
            fields.insert(0, ("name".into(), label.span, label));
        }
        if !object.is_object() {
            let fault = error(
                "bad-item",
                format!("Item {} is not an object, as the others are.", index + 1),
            );
            faults.push(*fault.at(object.span).help("Write it as `{\"name\": …}`, or delete it."));
        }
        let mut row = Row::new(index + 2, object.opening());
        for (key, place, value) in fields {
            let heading = headings.entry(key);
            row.push(heading.index(), &value.cell(), value.span);
            heading.or_insert(place);
        }
        row.cells.order_by_key(|cell| cell.column);
        if let Some([_, again]) = row.cells.windows(2).find(|pair| pair[0].column == pair[1].column)
        {
            let fault =
                error("repeated-column", format!("Item {} gives this key twice.", index + 1));
            faults.push(*fault.at(again.span).help("Keep one of the two."));
        }
        rows.extend((!row.cells.is_empty()).then_some(row));
    }
    let start = rows.first()?.span;
    let mut header = Row::new(1, *headings.first()?.1);
    for (column, (key, place)) in headings.iter().enumerate().take(MOST_COLUMNS + 1) {
        header.push(column, if key.is_empty() { "?" } else { key }, *place);
    }
    rows.insert(0, header);
    let mut sheet = Sheet::of_rows(name, Form::Json, start, rows);
    sheet.faults = faults;
    Some(sheet)
}

/// The prose of a list of texts, which is how JSON often holds a description.
pub(super) fn paragraphs(source: &str) -> Option<String> {
    serde_json::from_str::<Vec<String>>(source).ok().map(|texts| texts.join("\n\n"))
}

fn invalid(Node { text, span }: Node, cause: &serde_json::Error) -> Box<Fault> {
    let lines = text.split_inclusive('\n').take(cause.line().saturating_sub(1));
    let at = text
        .floor_char_boundary(lines.map(str::len).sum::<usize>() + cause.column().saturating_sub(1));
    let cause = cause.to_string();
    let message =
        format!("This is not valid JSON: {}.", cause.split(" at line ").next().unwrap_or_default());
    let help = "JSON has straight double quotes around every key and text, commas only between items, and no comments.";
    let [start, end] =
        [at, text.ceil_char_boundary((at + 1).min(text.len()))].map(|at| span.start as usize + at);
    error("bad-json", message).at(Span::new(span.file, start, end)).help(help)
}

impl<'a> Node<'a> {
    fn is_array(&self) -> bool {
        self.text.starts_with('[')
    }

    fn is_object(&self) -> bool {
        self.text.starts_with('{')
    }

    /// Its first character, which stands for all of a value that may fill many lines.
    pub fn opening(self) -> Span {
        Span { end: self.span.start + 1, ..self.span }
    }

    /// The values that follow one another from an offset on. serde_json tells where each ends.
    fn values_from(self, mut at: usize) -> Vec<Node<'a>> {
        let mut values = Vec::new();
        loop {
            let rest = self.text[at..].trim_start_matches([' ', '\t', '\n', ',', ':']);
            let mut stream = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
            let Some(Ok(_)) = stream.next() else { return values };
            let start = self.text.len() - rest.len();
            at = start + stream.byte_offset();
            let origin = self.span.start as usize;
            let span = Span::new(self.span.file, origin + start, origin + at);
            values.push(Node { text: &self.text[start..at], span });
        }
    }

    /// Empty unless it is an array.
    pub fn items(self) -> Vec<Node<'a>> {
        if self.is_array() { self.values_from(1) } else { Vec::new() }
    }

    /// Each key with its value. Empty unless it is an object.
    pub fn fields(self) -> Vec<(Node<'a>, Node<'a>)> {
        let parts = if self.is_object() { self.values_from(1) } else { Vec::new() };
        parts.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect()
    }

    /// The value as one would type it into a cell.
    pub fn cell(self) -> String {
        match serde_json::from_str(self.text).unwrap_or_default() {
            Value::Null => String::new(),
            Value::String(text) => text.replace("\r\n", "\n"),
            Value::Number(_) => self.text.into(),
            other => match literal(other) {
                Literal::List(items) => {
                    format!("[{}]", items.iter().map(Literal::code).collect::<Vec<_>>().join(", "))
                }
                other => other.code(),
            },
        }
    }
}

fn literal(value: Value) -> Literal {
    match value {
        Value::Null => Literal::none(),
        Value::Bool(truth) => Literal::Word(truth.to_string()),
        Value::Number(number) if number.is_f64() => {
            Literal::Number(number.as_f64().unwrap_or(0.0).to_string())
        }
        Value::Number(number) => Literal::Number(number.to_string()),
        Value::String(text) => Literal::Text(text),
        Value::Array(items) => Literal::List(items.into_iter().map(literal).collect()),
        Value::Object(fields) => {
            Literal::Record(fields.into_iter().map(|(key, it)| (key, literal(it))).collect())
        }
    }
}
