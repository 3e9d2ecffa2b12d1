//! Every kind with its fields and entries, as data to build forms and pickers from.

use serde::Serialize;

use super::world::is_offered;
use crate::diagnostic::Eval;
use crate::display::inline;
use crate::engine::catalog::look;
use crate::engine::doc::summary;
use crate::engine::{Engine, Failure};
use crate::eval::Machine;
use crate::program::{Field, KindId, Program, Type};
use crate::session::Named;
use crate::sorting::OrderBy;

/// What the loaded files declare, to be read through serde.
///
/// In JSON it has `kinds`, each with its `fields` and `entries`, and `options`, `tables` and `worlds`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Catalog {
    kinds: Vec<Kind>,
    options: Vec<Setting>,
    tables: Vec<String>,
    worlds: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Kind {
    name: String,
    doc: String,
    /// This kind and those that it is like.
    lineage: Vec<String>,
    /// Those that an entry can give, apart from its name and its documentation.
    fields: Vec<FieldForm>,
    /// Those of just this kind, whether or not the world offers them.
    entries: Vec<Entry>,
}

#[derive(Clone, Debug, Serialize)]
struct FieldForm {
    name: String,
    doc: String,
    shape: Shape,
    required: bool,
    /// As the kind spells it.
    default: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "is", rename_all = "camelCase")]
enum Shape {
    Any,
    Number,
    Bool,
    Text,
    Function,
    Formula,
    Roll,
    Member { of: Vec<String> },
    Entry { kind: String },
    List { item: Box<Shape> },
    Record { key: Box<Shape>, item: Box<Shape> },
}

#[derive(Clone, Debug, Serialize)]
struct Entry {
    name: String,
    doc: String,
    offered: bool,
    /// The user's file that declares it. A library's entry has none.
    file: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Setting {
    name: String,
    doc: String,
    /// The value in force, if it is a number or true or false.
    value: Option<String>,
}

impl Engine {
    /// Every kind, entry, option, table and world in sight, in the order of their declarations.
    pub fn catalog(&mut self) -> Result<Catalog, Failure> {
        let loaded = self.browse()?;
        let (program, mut names) = (loaded.program(), loaded.names());
        names.retain(|named| !named.name.starts_with('_'));
        names.order_by_key(|named| named.span);
        let mut worlds: Vec<_> = program.catalog.worlds.values().copied().collect();
        worlds.sort();
        let worlds = worlds.into_iter().map(|id| program[id].name.clone()).collect();
        let (reader, mut catalog) = (Reader { program, names: &names }, Catalog::default());
        look(&loaded, |machine| {
            for named in &names {
                let (name, doc) = (named.name.clone(), summary(&named.doc));
                if let Some(kind) = named.kind {
                    catalog.kinds.push(reader.kind(machine, kind, name, doc)?);
                } else if let Some(option) = named.option {
                    let value = machine.option(option)?;
                    let is_simple = value.as_number().is_some() || value.as_bool().is_some();
                    let value = is_simple.then(|| machine.snapshot(&value)).transpose()?;
                    catalog.options.push(Setting { name, doc, value: value.as_ref().map(inline) });
                } else if named.what == "table" {
                    catalog.tables.push(name);
                }
            }
            Ok(Catalog { worlds, ..catalog })
        })
    }
}

struct Reader<'a> {
    program: &'a Program,
    names: &'a [Named],
}

impl Reader<'_> {
    /// With its alias, if it is behind one.
    fn name_of(&self, kind: KindId) -> String {
        let named = self.names.iter().find(|named| named.kind == Some(kind));
        named.map_or(&self.program[kind].name, |named| &named.name).clone()
    }

    fn kind(&self, machine: &mut Machine, id: KindId, name: String, doc: String) -> Eval<Kind> {
        let (program, kind) = (self.program, &self.program[id]);
        let mut entries = Vec::new();
        for &entry in kind.entries.iter().filter(|&&entry| program[entry].kind == id) {
            let source = program.sources.get(program[entry].span.file);
            entries.push(Entry {
                name: program[entry].name.clone(),
                doc: summary(&program[entry].doc),
                offered: is_offered(machine, entry)?,
                file: (!source.is_library).then(|| source.name.clone()),
            });
        }
        let is_given = |field: &&Field| {
            let name = &program[field.name];
            !field.derived && !name.starts_with('_') && !["name", "doc", "sheet"].contains(&name)
        };
        let form = |field: &Field| FieldForm {
            name: program[field.name].into(),
            doc: field.doc.clone(),
            shape: self.shape(&field.ty),
            required: field.required,
            default: field.default.map(|code| program.sources.text(program[code].span).into()),
        };
        let fields = kind.fields.iter().filter(is_given).map(form).collect();
        let lineage = kind.lineage.iter().map(|&kind| self.name_of(kind)).collect();
        Ok(Kind { name, doc, lineage, fields, entries })
    }

    fn shape(&self, ty: &Type) -> Shape {
        match ty {
            Type::Any => Shape::Any,
            Type::Number => Shape::Number,
            Type::Bool => Shape::Bool,
            Type::Text => Shape::Text,
            Type::Fn => Shape::Function,
            Type::Formula => Shape::Formula,
            Type::Roll => Shape::Roll,
            Type::Scale(scale) => {
                let scale = &self.program[*scale];
                // A name that is hidden, or behind an alias, is reached through its scale.
                let sighted = |named: &&Named| named.name.rsplit('.').next() == Some(&scale.name);
                let through = self.names.iter().find(sighted).map_or(&scale.name, |it| &it.name);
                let member = |member: &String| {
                    let is_it = |named: &Named| {
                        named.name == *member
                            && named.signature.starts_with(&format!("scale {} ", scale.name))
                    };
                    match self.names.iter().any(is_it) {
                        true => member.clone(),
                        false => format!("{through}.{member}"),
                    }
                };
                Shape::Member { of: scale.members.iter().map(member).collect() }
            }
            Type::Kind(kind) => Shape::Entry { kind: self.name_of(*kind) },
            Type::List(item) => Shape::List { item: self.shape(item).into() },
            Type::Record(key, item) => {
                Shape::Record { key: self.shape(key).into(), item: self.shape(item).into() }
            }
            Type::Optional(inner) => self.shape(inner),
        }
    }
}
