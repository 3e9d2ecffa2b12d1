//! What the world offers: its kinds, their entries, and one entry in full.

use super::answer::Body;
use super::doc::summary;
use super::{Answer, Engine, Failure};
use crate::diagnostic::{Eval, Fallible, did_you_mean, error, join_words};
use crate::eval::{Machine, Mode};
use crate::number::Number;
use crate::program::KindId;
use crate::session::{Loaded, Named};
use crate::sorting::OrderBy;
use crate::value::{Data, Value};

impl Engine {
    /// The entries of a kind that the world offers, or without a kind, the kinds themselves.
    /// `world`, `option` and `table` list those declarations.
    pub fn list(&mut self, kind: Option<&str>) -> Result<Answer, Failure> {
        let loaded = self.browse()?;
        let mut names = loaded.names();
        names.order_by(|a, b| a.name.cmp(&b.name));
        let Some(word) = kind else {
            return Ok(self.answer(Body::Listing(look(&loaded, |it| kinds(it, &names))?)));
        };
        let body = match (find_kind(&names, word), word.trim_end_matches('s')) {
            (Ok(kind), _) => Body::Entries(look(&loaded, |machine| {
                machine.entries(kind)?.iter().map(|entry| machine.snapshot(entry)).collect()
            })?),
            (_, "world") => Body::Listing(worlds(&loaded)),
            (_, "option") => Body::Listing(look(&loaded, |machine| options(machine, &names))?),
            (_, "table") => Body::Listing(tables(&names)),
            (Err(fault), _) => return Err(fault.into()),
        };
        Ok(self.answer(body))
    }

    /// One entry in full, laid out by its `sheet` field if its kind has one.
    pub fn show(&mut self, kind: &str, name: &str) -> Result<Answer, Failure> {
        let loaded = self.browse()?;
        let kind = find_kind(&loaded.names(), kind)?;
        let body = look(&loaded, |machine| {
            let entry = machine.look_up(kind, name)?;
            in_full(machine, &entry)
        })?;
        Ok(self.answer(body))
    }
}

/// A value as data, and laid out by `sheet` fields if it is an entry, or a list of entries, with such.
pub(super) fn in_full(machine: &mut Machine, value: &Value) -> Eval<Body> {
    let items = match value {
        Value::List(list) if !list.items().is_empty() => list.items(),
        _ => std::slice::from_ref(value),
    };
    let sheets = items.iter().map(|item| match item {
        Value::Entry(entry) => machine.text_field(entry, "sheet"),
        _ => Ok(None),
    });
    let sheets = sheets.collect::<Eval<Option<Vec<_>>>>()?;
    Ok(Body::Entry(machine.snapshot(value)?, sheets.map(|sheets| sheets.join("\n\n"))))
}

/// Reads values from a loaded program, without printing anything.
pub(crate) fn look<T>(
    loaded: &Loaded,
    read: impl FnOnce(&mut Machine) -> Eval<T>,
) -> Result<T, Failure> {
    loaded.machine().aside(Mode::Quiet, read).map_err(|stop| loaded.diagnose(stop).into())
}

/// The kind that a word on the command line names, in any letter case, singular or plural.
pub(crate) fn find_kind(names: &[Named], word: &str) -> Fallible<KindId> {
    let kinds = || names.iter().filter_map(|named| Some((named.name.as_str(), named.kind?)));
    let lower = word.to_lowercase();
    let singular = |plural, ending| Some(format!("{}{ending}", lower.strip_suffix(plural)?));
    let forms = [Some(lower.clone()), singular("s", ""), singular("es", ""), singular("ies", "y")];
    let loosely = |form: String| kinds().find(|(name, _)| name.to_lowercase() == form);
    let exactly = kinds().find(|(name, _)| *name == word);
    if let Some((_, kind)) = exactly.or_else(|| forms.into_iter().flatten().find_map(loosely)) {
        return Ok(kind);
    }
    let known = || kinds().map(|(name, _)| name);
    let fault = error("unknown-kind", format!("There is no kind called `{word}`."));
    Err(if lower.ends_with(".toad") {
        fault
            .help("Load the file first, and then name one of its kinds.")
            .command_help(format!("To see what a file holds, load it with `--use {word}`."))
    } else if known().next().is_none() {
        let help = "Nothing that is loaded declares a kind. Load a library too";
        fault.help(format!("{help}.")).command_help(format!("{help}, as with `--use toad`."))
    } else {
        let all = || format!("The kinds are {}.", join_words(known(), "and"));
        fault.help(did_you_mean(word, known()).unwrap_or_else(all))
    })
}

/// A row of a listing, which ends in the first sentence of the documentation.
fn row(name: &str, middle: Option<(&str, Data)>, doc: &str) -> Data {
    let cells = [Some(("name", Data::Text(name.into()))), middle];
    let cells = cells.into_iter().flatten().chain([("doc", Data::Text(summary(doc)))]);
    Data::Record(cells.map(|(key, value)| (key.into(), value)).collect())
}

fn kinds(machine: &mut Machine, names: &[Named]) -> Eval<Data> {
    let mut rows = Vec::new();
    for named in names {
        if let Some(kind) = named.kind {
            let count = Data::Number(Number::Int(machine.entries(kind)?.len() as i64));
            rows.push(row(&named.name, Some(("entries", count)), &named.doc));
        }
    }
    Ok(Data::List(rows))
}

fn options(machine: &mut Machine, names: &[Named]) -> Eval<Data> {
    let mut rows = Vec::new();
    for named in names {
        if let Some(option) = named.option {
            let value = machine.option(option)?;
            let value = match machine.snapshot(&value)? {
                Data::Code(code) if code.contains('\n') => {
                    Data::Code(format!("{} …", code.lines().next().unwrap_or_default()))
                }
                value => value,
            };
            rows.push(row(&named.name, Some(("value", value)), &named.doc));
        }
    }
    Ok(Data::List(rows))
}

fn tables(names: &[Named]) -> Data {
    let tables = names.iter().filter(|named| named.what == "table");
    Data::List(tables.map(|named| row(&named.name, None, &named.doc)).collect())
}

fn worlds(loaded: &Loaded) -> Data {
    let program = loaded.program();
    let mut ids: Vec<_> = program.catalog.worlds.values().copied().collect();
    ids.sort();
    Data::List(ids.into_iter().map(|id| row(&program[id].name, None, &program[id].doc)).collect())
}
