//! What the targets in `fuzz/` run. Each function panics if the engine breaks a promise.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::diagnostic::FileId;
use crate::engine::{Answer, Engine, Failure, Question, Script, Settings, find_kind, look};
use crate::host::{Host, Interrupt};
use crate::session::Purpose;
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

/// Reads a spreadsheet as entries and as a table.
pub fn import(bytes: &[u8]) {
    let Ok(upload) = Upload::new("fuzz.csv", bytes) else { return };
    let mut engine = engine();
    let loaded = engine.session.load(&Script::unsaved("kinds.toad", KINDS), Purpose::Browse);
    let names = loaded.names();
    let kind = find_kind(&names, "spell").expect("the kind is declared above");
    let entries = look(&loaded, |machine| transfer::import_entries(machine, &names, kind, &upload));
    for draft in entries.into_iter().chain([transfer::import_table(&upload, "t", None)]) {
        let found = engine.check(&Script::unsaved("draft", draft.script.clone() + KINDS));
        for diagnostic in draft.diagnostics(&upload, "draft", &found) {
            diagnostic.render(80, false);
        }
    }
}

/// Explains a script, and runs its tests.
pub fn run(bytes: &[u8]) {
    let Some(script) = script(bytes) else { return };
    show(engine().explain(&script));
    drop(engine().test(&script));
}

/// Solves a script, and samples it.
pub fn solve(bytes: &[u8]) {
    let Some(question) = script(bytes).map(|script| Question::new("fuzz", script)) else { return };
    show(engine().odds(&question));
    show(engine().simulate(&question, 3));
}
