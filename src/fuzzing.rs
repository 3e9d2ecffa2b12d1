//! What the targets in `fuzz/` run. Each function panics if the engine breaks a promise.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::Value as Json;

use crate::diagnostic::FileId;
use crate::engine::{Answer, Engine, Failure, Question, Script, Settings, find_kind, look};
use crate::host::{Host, Interrupt};
use crate::report::book::{Selection, gather};
use crate::session::{Loaded, Purpose};
use crate::transfer::{self, Upload};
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

struct Unlimited;

impl Host for Unlimited {}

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

/// Reads a spreadsheet as entries and as a table, and checks the scripts that it becomes.
pub fn import(bytes: &[u8]) {
    thread_local! {
        /// Loaded once, since that takes far longer than reading a sheet.
        static LOADED: Loaded = {
            let engine = Engine::new(Arc::new(Unlimited), Settings::default());
            engine.analyse(&Script::unsaved("kinds.toad", KINDS), Purpose::Browse)
        };
    }
    let Ok(upload) = Upload::new("fuzz.csv", bytes, None) else { return };
    let entries = LOADED.with(|loaded| {
        let names = loaded.names();
        let kind = find_kind(&names, "spell").expect("the kind is declared above");
        look(loaded, |machine| transfer::import_entries(machine, &names, kind, &upload))
    });
    let drafts = entries.into_iter().map(|draft| (draft, KINDS));
    for (draft, kinds) in drafts.chain([(transfer::import_table(&upload, "t", None), "")]) {
        let found = match draft.script.is_empty() {
            true => Vec::new(),
            false => engine().check(&Script::unsaved("draft", draft.script.clone() + kinds)),
        };
        let diagnostics = draft.diagnostics(&upload, "draft", &found);
        diagnostics.iter().take(3).for_each(|diagnostic| _ = diagnostic.render(80, false));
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
