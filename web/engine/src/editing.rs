//! What the editor, the sliders and the forms ask about a script's text.

use serde::Serialize;
use serde_json::{Map, Value as Json};
use toadscript::{Completion, Engine, EntryDraft, Failure};

use crate::bench::{Bench, File};
use crate::problems::{Problem, units};

/// More than anyone slides. A sheet of a thousand rows would have many times as many.
const MOST_NUMERALS: usize = 200;

/// Where each token starts and ends, and what it is.
pub fn highlight(text: &str) -> Vec<(usize, usize, &'static str)> {
    let (mut bytes, mut counted) = (0, 0);
    let mut advance = |to: usize| {
        counted += text.get(bytes..to).unwrap_or_default().encode_utf16().count();
        bytes = to;
        counted
    };
    let tokens = Engine::highlight(text).into_iter();
    tokens.map(|(range, kind)| (advance(range.start), advance(range.end), kind)).collect()
}

#[derive(Serialize)]
pub struct Completions {
    from: usize,
    options: Vec<Offer>,
}

#[derive(Serialize)]
struct Offer {
    text: String,
    what: String,
    signature: String,
    doc: String,
}

impl Completions {
    pub fn new(before: &str, (start, found): (usize, Vec<Completion>)) -> Completions {
        let offer = |it: &Completion| Offer {
            text: it.text().into(),
            what: it.what().into(),
            signature: it.signature().into(),
            doc: it.doc().into(),
        };
        Completions { from: units(before, start), options: found.iter().map(offer).collect() }
    }
}

#[derive(Serialize)]
pub struct Outline {
    file: String,
    uses: Vec<String>,
    entries: Vec<EntryDraft>,
    worlds: Vec<(String, String)>,
    lets: Vec<String>,
    numerals: Vec<Numeral>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Numeral {
    from: usize,
    to: usize,
    value: f64,
    owner: String,
    label: String,
    in_dice: bool,
}

impl Outline {
    pub fn of(File { name, text }: &File) -> Outline {
        let toadscript::Outline { uses, entries, worlds, lets, numerals, .. } =
            Engine::outline(text);
        let last = numerals.len().saturating_sub(MOST_NUMERALS);
        let numerals = numerals.into_iter().skip(last).map(|it| Numeral {
            from: units(text, it.range.start),
            to: units(text, it.range.end),
            value: it.value,
            owner: it.owner,
            label: it.label,
            in_dice: it.in_dice,
        });
        Outline { file: name.clone(), uses, entries, worlds, lets, numerals: numerals.collect() }
    }
}

#[derive(Serialize)]
pub struct Sheet {
    text: String,
    /// The fields that hold a number, derived ones included.
    figures: Map<String, Json>,
}

pub fn sheet(bench: &Bench, kind: &str, entry: &str) -> Result<Sheet, Failure> {
    let answer = bench.engine().show(kind, entry)?;
    let mut figures: Map<String, Json> = answer.value()?;
    figures.retain(|_, value| value.is_number());
    Ok(Sheet { text: answer.text(), figures })
}

pub fn check(bench: &Bench) -> Vec<Problem> {
    Problem::all(&bench.engine().check(&bench.script()), bench)
}

/// The name of each test in the open file, with its fault if it failed.
pub fn test(bench: &Bench) -> Result<Vec<(String, Vec<Problem>)>, Failure> {
    let tested = bench.engine().test(&bench.script())?.into_iter();
    Ok(tested.map(|(name, fault)| (name, Problem::all(fault.as_slice(), bench))).collect())
}
