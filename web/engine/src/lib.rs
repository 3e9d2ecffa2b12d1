//! The engine behind one function that takes and gives JSON. `src/engine/protocol.ts` is the other
//! side.

mod bench;
mod editing;
mod host;
mod problems;
mod prompt;
mod question;
mod shown;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use toadscript::{Balance, BookOptions, Engine, EntryDraft, Failure, Import, Sample, WorldDraft};
use wasm_bindgen::prelude::wasm_bindgen;

use bench::Bench;
use editing::{Completions, Outline};
use problems::Problem;
use question::Asked;
use shown::{Roll, Shown, clipped};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    bench: Bench,
    action: Action,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
enum Action {
    Decode {},
    Arguments {},
    Highlight {},
    Check {},
    Tidy {},
    Test {},
    Complete {
        before: String,
    },
    Outlines {},
    Catalog {},
    Sheet {
        kind: String,
        entry: String,
    },
    WriteEntry {
        replaced: Option<String>,
        draft: EntryDraft,
    },
    WriteWorld {
        replaced: Option<String>,
        draft: WorldDraft,
    },
    Roll {
        sampled: bool,
    },
    Explain {},
    /// With `trials` the odds are sampled, all in this worker.
    Odds {
        asked: Asked,
        pixels: u32,
        trials: Option<u64>,
    },
    Sample {
        asked: Asked,
        from: u64,
        to: u64,
    },
    Estimate {
        asked: Asked,
        pixels: u32,
        parts: Vec<Packed>,
    },
    Balance {
        request: Balance,
        pixels: u32,
    },
    Book {
        options: BookOptions,
    },
    /// The bytes are those of the file, or else what the reader of workbooks made of it.
    Import {
        name: String,
        is_workbook: bool,
        uses: Vec<String>,
        options: Import,
    },
    Export {
        kind: String,
    },
    ExportFoundry {
        table: String,
    },
    Prompt(prompt::Input),
}

/// A sample as JSON inside a text, which the page passes between workers without reading it.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Packed(Sample);

impl TryFrom<String> for Packed {
    type Error = serde_json::Error;

    fn try_from(text: String) -> Result<Packed, Self::Error> {
        serde_json::from_str(&text).map(Packed)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Reply<T> {
    Ok(T),
    Problems(Vec<Problem>),
}

/// Only a map whose keys are not texts can fail, and no reply has one.
fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn ok(answer: impl Serialize) -> String {
    json(&Reply::Ok(answer))
}

fn refusal(problems: Vec<Problem>) -> String {
    json(&Reply::<()>::Problems(problems))
}

/// Answers one request with `{"ok": …}` or `{"problems": […]}`. `bytes` are those of a file.
#[wasm_bindgen]
pub fn ask(request: &str, bytes: &[u8]) -> String {
    let answer = match serde_json::from_str(request) {
        Ok(Request { bench, action }) => answer(&bench, action, bytes)
            .map_err(|failure| Problem::all(failure.diagnostics(), &bench)),
        Err(cause) => Err(vec![Problem::bad_request(&cause)]),
    };
    answer.unwrap_or_else(refusal)
}

fn answer(bench: &Bench, action: Action, bytes: &[u8]) -> Result<String, Failure> {
    Ok(match action {
        Action::Decode {} => ok(Engine::decode(bytes)?),
        Action::Arguments {} => ok(bench.arguments()),
        Action::Highlight {} => ok(editing::highlight(bench.text())),
        Action::Check {} => ok(editing::check(bench)),
        Action::Tidy {} => ok(Engine::tidy(&bench.main, bench.text())?),
        Action::Test {} => ok(editing::test(bench)?),
        Action::Complete { before } => {
            ok(Completions::new(&before, bench.engine().completions(&bench.script(), &before)))
        }
        Action::Outlines {} => ok(bench.files.iter().map(Outline::of).collect::<Vec<_>>()),
        Action::Catalog {} => ok(bench.engine().catalog()?),
        Action::Sheet { kind, entry } => ok(editing::sheet(bench, &kind, &entry)?),
        Action::WriteEntry { replaced, draft } => {
            ok(Engine::write_entry(bench.text(), replaced.as_deref(), &draft)?)
        }
        Action::WriteWorld { replaced, draft } => ok(bench.engine().write_world(
            &bench.main,
            bench.text(),
            replaced.as_deref(),
            &draft,
        )?),
        Action::Roll { sampled } => {
            let bench = if sampled { &bench.sampled() } else { bench };
            let (mut engine, page) = bench.hosted();
            page.set_printing(true);
            ok(Roll::of(&engine.roll(&bench.script())?))
        }
        Action::Explain {} => ok(clipped(bench.engine().explain(&bench.script())?.text())),
        Action::Odds { asked, pixels, trials } => {
            let (answer, refused, warnings) = asked.answer(bench, |engine, it| match trials {
                Some(trials) => engine.simulate(it, trials),
                None => engine.odds(it),
            })?;
            ok(Shown::of(&answer, pixels, asked.study.is_none()).noting(refused, warnings))
        }
        Action::Sample { asked, from, to } => {
            let (part, refused, _) =
                asked.answer(bench, |engine, it| engine.sample(it, from..to))?;
            ok((json(&part), refused))
        }
        Action::Estimate { asked, pixels, parts } => {
            let mut sample = Sample::default();
            parts.into_iter().for_each(|Packed(part)| sample.add(part));
            let (answer, _, warnings) = asked.answer(bench, |it, all| it.estimate(all, &sample))?;
            let shown = Shown::of(&answer, pixels, asked.study.is_none());
            ok((json(&sample), shown.noting(Vec::new(), warnings)))
        }
        Action::Balance { request, pixels } => {
            let (mut engine, page) = bench.hosted();
            let answer = engine.balance(&request.script(bench.script()))?;
            let warnings = Problem::all(&page.take_warnings(), bench);
            let shown = Shown::of(&answer, pixels, false).noting(Vec::new(), warnings);
            ok((shown, answer.value::<Json>()?))
        }
        Action::Import { name, is_workbook, uses, options } => {
            let mut engine = bench.engine_using(uses);
            ok(match is_workbook.then(|| serde_json::from_slice(bytes)) {
                None => engine.import(&name, bytes, &options),
                Some(Ok(workbook)) => engine.import_workbook(&name, &workbook, &options),
                Some(Err(cause)) => return Ok(refusal(vec![Problem::bad_request(&cause)])),
            })
        }
        Action::Export { kind } => ok(bench.engine().export(&kind)?),
        Action::ExportFoundry { table } => ok(bench.engine().export_foundry(&table)?),
        Action::Prompt(input) => ok(prompt::take(bench, &input)?),
        Action::Book { options } => {
            let book = bench.engine().book_with(&options)?;
            ok((book.text, Problem::all(&book.warnings, bench)))
        }
    })
}
