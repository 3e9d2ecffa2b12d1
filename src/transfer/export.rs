//! Entries as cells that read back as the same values.

use std::iter::{once, once_with};
use std::rc::Rc;

use indexmap::IndexSet;

use super::cell::{Reader, needs_quotes};
use super::header::Family;
use super::literal::{Literal, quoted};
use crate::diagnostic::Eval;
use crate::display::{inline, is_blank};
use crate::eval::Machine;
use crate::number::Number;
use crate::program::{Field, KindId, Program, Symbol, Type};
use crate::report::{push_row, text_cell};
use crate::session::Named;
use crate::value::{Data, Entry, Value};

/// What an export writes for one field.
#[derive(Default)]
pub(super) struct Written {
    pub text: String,
    pub is_number: bool,
    /// It shows code, which an import will not read.
    pub is_code: bool,
}

/// The entries that the world offers, with a column for each field that an entry can give.
pub(crate) fn export(machine: &mut Machine, names: &[Named], kind: KindId) -> Eval<String> {
    let program = machine.program;
    let entries = machine.entries(kind)?;
    let entries: Vec<&Rc<Entry>> = entries
        .iter()
        .filter_map(|value| if let Value::Entry(entry) = value { Some(entry) } else { None })
        .collect();
    let present: IndexSet<KindId> = entries.iter().map(|entry| entry.kind()).collect();
    let mut family = Family::of(program, kind);
    let kind_heading = family.kind_heading();
    family.kinds.retain(|member| *member == kind || present.contains(member));
    let mut columns: IndexSet<Symbol> =
        family.fields().filter(|field| !field.derived).map(|field| field.name).collect();
    // Prose reads best at the far end of a row.
    columns.shift_remove(&Symbol::DOC);
    columns.insert(Symbol::DOC);
    let is_mixed = family.kinds.len() > 1;
    let mut out = String::new();
    let mut header: Vec<String> = columns.iter().map(|&name| text_cell(&program[name])).collect();
    header.splice(1..1, is_mixed.then(|| kind_heading.into()));
    push_row(&mut out, header);
    let mut reader = Reader::new(program, names, kind);
    for entry in entries {
        reader.kind = entry.kind();
        let mut cells = Vec::new();
        for &name in &columns {
            let Written { text, is_number, .. } = written(machine, &reader, entry, name)?;
            cells.push(if is_number { text } else { text_cell(&text) });
        }
        cells.splice(1..1, is_mixed.then(|| text_cell(&program[entry.kind()].name)));
        push_row(&mut out, cells);
    }
    Ok(out)
}

/// The code of a field's default, if it is the same for every entry and in every world.
pub(super) fn fixed_default(reader: &Reader, field: &Field) -> Option<Literal> {
    let program = reader.program;
    let Some(code) = field.default else { return (!field.required).then(Literal::none) };
    let source = program.sources.text(program[code].span);
    match field.ty {
        Type::Scale(_) | Type::Formula => reader.read(source, &field.ty).ok(),
        Type::Roll if program[code].captures.is_empty() => reader.read(source, &field.ty).ok(),
        _ => reader
            .remembered("default", source, || Literal::parse(source, &|_| None).ok_or(()))
            .ok(),
    }
}

fn is_given(program: &Program, entry: &Entry, name: Symbol) -> bool {
    let declared = entry.origin.listed.iter().flat_map(|&id| &program[id].settings);
    let patched = entry.origin.patches.iter().flat_map(|&id| &program[id].settings);
    declared.chain(patched).any(|setting| setting.field == name)
}

pub(super) fn written(
    machine: &mut Machine,
    reader: &Reader,
    entry: &Rc<Entry>,
    name: Symbol,
) -> Eval<Written> {
    let program = machine.program;
    let kind = &program[entry.kind()];
    let Some(&index) = kind.field_index.get(&name) else { return Ok(Written::default()) };
    let field = &kind.fields[index];
    let is_given = name == Symbol::NAME || name == Symbol::DOC || is_given(program, entry, name);
    // An empty cell keeps a default that is a formula alive. Its value would freeze it.
    if !is_given && fixed_default(reader, field).is_none() {
        return Ok(Written::default());
    }
    let data = match machine.held_field(entry, index)? {
        Value::Entry(other) if other.as_listed().is_some() => {
            Data::Reference(other.name.to_string())
        }
        Value::List(list) if field.ty.has_references() => {
            let item = |item: &Value| match item {
                Value::Entry(other) if other.as_listed().is_some() => {
                    Ok(Data::Reference(other.name.to_string()))
                }
                _ => machine.snapshot(item),
            };
            Data::List(list.items().iter().map(item).collect::<Eval<_>>()?)
        }
        value => machine.snapshot(&value)?,
    };
    let (bare, value) = (bare(&data), literal(reader, &data, &field.ty));
    if name == Symbol::DOC
        || is_blank(&data) && (!is_given || value == fixed_default(reader, field))
    {
        return Ok(Written { text: bare, ..Written::default() });
    }
    let Some(value) = value else {
        return Ok(Written { text: inline(&data), is_number: false, is_code: true });
    };
    let is_number = matches!(&value, Literal::Number(code) if !code.contains('/'));
    if is_number && matches!(data, Data::Number(Number::Int(_))) {
        return Ok(Written { text: bare, is_number, is_code: false });
    }
    let reads_back = |text: &String| {
        let is_filled = !text.is_empty() && !Reader::is_dash(text, &field.ty);
        is_filled && reader.read(text, &field.ty).is_ok_and(|read| agrees(&read, &value))
    };
    Ok(match once(bare.clone()).chain(once_with(|| value.code())).find(reads_back) {
        Some(text) => Written { text, is_number, is_code: false },
        None => Written { text: bare, is_number, is_code: true },
    })
}

fn agrees(read: &Literal, value: &Literal) -> bool {
    let squeezed = |code: &str| code.replace(' ', "").to_lowercase();
    match (read, value) {
        (Literal::Number(a) | Literal::Word(a), Literal::Word(b)) => squeezed(a) == squeezed(b),
        _ => read == value,
    }
}

/// `None` if the value holds something that no literal can stand for.
fn literal(reader: &Reader, data: &Data, ty: &Type) -> Option<Literal> {
    let inner = match ty {
        Type::Optional(inner) => return literal(reader, data, inner),
        Type::List(item) | Type::Record(_, item) => item,
        _ => &Type::Any,
    };
    Some(match data {
        Data::None => Literal::none(),
        Data::Bool(truth) => Literal::Word(truth.to_string()),
        Data::Number(number) => Literal::number(*number),
        Data::Text(text) => Literal::Text(text.clone()),
        Data::Reference(name) if matches!(ty, Type::Kind(_)) => Literal::Text(name.clone()),
        Data::Member(_, member) => Literal::Word(reader.member_code(*member, *ty == Type::Any)),
        Data::Code(code) => Literal::Word(code.clone()),
        Data::List(items) => Literal::List(
            items.iter().map(|item| literal(reader, item, inner)).collect::<Option<_>>()?,
        ),
        Data::Record(fields) => {
            let field =
                |(key, value): &(String, Data)| Some((key.clone(), literal(reader, value, inner)?));
            Literal::Record(fields.iter().map(field).collect::<Option<_>>()?)
        }
        Data::Range(..) | Data::Reference(_) | Data::Entry(_) | Data::Odds(_) => return None,
    })
}

/// A value as a person would type it into a cell.
fn bare(data: &Data) -> String {
    let joined = |parts: Vec<String>| {
        parts.join(if parts.iter().any(|part| part.contains(',')) { "; " } else { ", " })
    };
    match data {
        Data::None => String::new(),
        Data::Bool(truth) => if *truth { "yes" } else { "no" }.into(),
        Data::Number(number) => Literal::number(*number).code().replace(' ', ""),
        Data::Text(text) if !text.is_empty() && needs_quotes(text) => quoted(text),
        Data::Text(text) => text.clone(),
        Data::List(items)
            if items.len() >= 4 && items.iter().all(|item| matches!(item, Data::Number(_))) =>
        {
            items.iter().map(bare).collect::<Vec<_>>().join("/")
        }
        Data::List(items) => joined(items.iter().map(bare).collect()),
        Data::Record(fields) => {
            joined(fields.iter().map(|(key, value)| format!("{key}: {}", bare(value))).collect())
        }
        _ => inline(data),
    }
}
