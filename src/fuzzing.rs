//! What the targets in `fuzz/` run. Each function panics if the engine breaks a promise.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::Value as Json;

use crate::diagnostic::FileId;
use crate::engine::{Answer, Engine, Failure, Question, Script, Settings, look};
use crate::host::{Host, Interrupt};
use crate::report::book::{Selection, gather};
use crate::session::Purpose;
use crate::transfer::{self, Import};
use crate::{Diagnostic, syntax};

/// A kind with a field of every type that a spreadsheet's cell can be read as.
const KINDS: &str = r#"
scale Heat { Cold, Warm, Hot }
letter K = fn(c) => c.know
letter I = fn(c) => c.intu
kind school {}
school "Fire" {}
kind spell {
  formula: Formula?, cost: Number = 1, toll: Roll = 0, heat: Heat = Cold, rare: Bool = false
  tags: [Text] = [], schools: [school] = [], needs: {school: Number} = {}, lgaite: Any = none
}"#;

/// Stops a script after a fixed amount of work, so that every run can be repeated.
#[derive(Default)]
struct Budget(AtomicU32);

impl Host for Budget {
    fn interrupt(&self) -> Option<Interrupt> {
        (self.0.fetch_add(1, Ordering::Relaxed) >= 3).then_some(Interrupt::TimedOut)
    }

    fn warn(&self, warning: &Diagnostic) {
        warning.render(80, false);
    }
}

/// Has one file, which declares the kinds that a sheet is read as.
#[derive(Default)]
struct Kinds(Budget);

impl Host for Kinds {
    fn read(&self, _path: &std::path::Path) -> std::io::Result<Vec<u8>> {
        Ok(KINDS.into())
    }

    fn interrupt(&self) -> Option<Interrupt> {
        self.0.interrupt()
    }
}

fn engine() -> Engine {
    Engine::new(Arc::new(Budget::default()), Settings { threads: 1, ..Settings::default() })
}

fn script(bytes: &[u8]) -> Option<Script> {
    syntax::decode(bytes).ok().map(|text| Script::unsaved("fuzz.toad", text))
}

fn show(result: Result<Answer, Failure>) {
    match result {
        Ok(answer) => drop((answer.text(), answer.json(), answer.csv(), answer.svg())),
        Err(failure) => drop((failure.to_string(), failure.json())),
    }
}

/// Decodes, tokenises, parses, resolves and checks, and renders every diagnostic.
pub fn parse(bytes: &[u8]) {
    let Ok(text) = syntax::decode(bytes) else { return };
    assert!(syntax::tokens(&text).iter().all(|token| text.get(token.range.clone()).is_some()));
    syntax::is_incomplete(&text);
    for diagnostic in engine().check(&Script::unsaved("fuzz.toad", text)) {
        diagnostic.render(80, false);
    }
}

/// Whatever parses is formatted, and formatting it again changes nothing.
pub fn format(bytes: &[u8]) {
    let Ok(text) = syntax::decode(bytes) else { return };
    let parses = !syntax::parse(FileId(0), &text).faults.iter().any(|fault| fault.is_error());
    match syntax::format(FileId(0), &text) {
        Ok(tidy) => assert_eq!(syntax::format(FileId(0), &tidy).as_ref(), Ok(&tidy)),
        Err(faults) => assert!(!parses, "{faults:?}"),
    }
}

/// Reads a file in any format as entries, as a new kind and as a table. Its length chooses its
/// ending.
pub fn import(bytes: &[u8]) {
    let ending = ["csv", "md", "txt"][bytes.len() % 3];
    let settings = Settings { uses: vec!["kinds.toad".into()], threads: 1, ..Settings::default() };
    let mut engine = Engine::new(Arc::new(Kinds::default()), settings);
    let (mut table, mut new_kind) = (Import::new("table"), Import::new("thing"));
    (table.inline_dice, new_kind.new_kind) = (bytes.len() % 2 == 0, true);
    for options in [Import::new("spell"), new_kind, table] {
        let imported = engine.import(&format!("fuzz.{ending}"), bytes, &options);
        let diagnostics = imported.diagnostics();
        assert_eq!(imported.script().is_none(), diagnostics.iter().any(Diagnostic::is_error));
        diagnostics.iter().take(3).for_each(|diagnostic| _ = diagnostic.render(80, false));
        serde_json::to_string(&imported).expect("the preview is plain data");
    }
}

/// Explains a script, runs its tests, and prints its book and its spreadsheets.
pub fn run(bytes: &[u8]) {
    let Some(script) = script(bytes) else { return };
    show(engine().explain(&script));
    let Ok(loaded) = engine().load(&script, Purpose::Test) else { return };
    loaded.run_tests();
    // Browsing loads every declaration of a library, which would take all the time.
    if loaded.program().sources.iter().any(|(_, source)| source.is_library) {
        return;
    }
    let Ok(loaded) = engine().load(&script, Purpose::Browse) else { return };
    let names = loaded.names();
    let all = Selection::default();
    if let Ok((book, _)) = look(&loaded, |machine| gather(machine, &names, &all)) {
        _ = (book.html(), book.markdown());
    }
    for kind in names.iter().filter_map(|named| named.kind) {
        _ = look(&loaded, |machine| transfer::export(machine, &names, kind));
    }
}

/// Solves a script, and samples it. Unless the solver lost some chance, it foresaw every sample.
pub fn solve(bytes: &[u8]) {
    let Some(question) = script(bytes).map(|script| Question::new("fuzz", script)) else { return };
    let (exact, sampled) = (engine().odds(&question), engine().simulate(&question, 5));
    if let (Ok(exact), Ok(sampled)) = (&exact, &sampled)
        && let (Some((possible, true)), Some((seen, _))) = (outcomes(exact), outcomes(sampled))
    {
        seen.iter().for_each(|value| assert!(possible.contains(value), "{value} is impossible"));
    }
    show(exact);
    show(sampled);
}

/// The values of some odds, and whether they are all that there are.
fn outcomes(answer: &Answer) -> Option<(Vec<Json>, bool)> {
    // serde_json reads less deep than a value may be.
    let odds: Json = serde_json::from_str(&answer.json()).ok()?;
    let values = odds["outcomes"].as_array()?.iter().map(|outcome| outcome["value"].clone());
    Some((values.collect(), odds["lost"] == 0))
}
