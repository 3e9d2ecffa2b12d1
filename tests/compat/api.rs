//! The Rust API. This file stops compiling if a released item goes or changes its type.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toadscript::{
    Answer, Completion, Diagnostic, Engine, Failure, Host, Interrupt, Question, Script, Settings,
    Severity, with_deep_stack,
};

type Answered = Result<Answer, Failure>;

struct Bare;

impl Host for Bare {}

struct Full;

impl Host for Full {
    fn read(&self, _path: &Path) -> io::Result<Vec<u8>> {
        Ok(b"option bonus = 1\nworld \"W\" {}\nkind pet {}\npet \"Newt\" {}".into())
    }

    fn identify(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn print(&self, _text: &str) {}

    fn warn(&self, _warning: &Diagnostic) {}

    fn interrupt(&self) -> Option<Interrupt> {
        [Interrupt::Cancelled, Interrupt::TimedOut, Interrupt::OutOfMemory].get(3).copied()
    }

    fn progress(&self, _done: f64) {}
}

fn engine() -> Engine {
    let mut settings = Settings::default();
    settings.uses = vec![String::from("pets.toad")];
    settings.world = Some(String::from("W"));
    settings.options = vec![(String::from("bonus"), String::from("10"))];
    settings.seed = 1_u64;
    settings.dice = None::<Vec<i64>>;
    settings.threads = 1_usize;
    settings.width = 60_usize;
    settings.colour = false;
    Engine::new(Arc::new(Full), settings)
}

#[test]
fn scripts_are_played() -> Result<(), Failure> {
    let ways: [fn(&mut Engine, &Script) -> Answered; 4] =
        [Engine::run, Engine::roll, Engine::explain, Engine::enter];
    for play in ways {
        let answer = play(&mut engine(), &Script::code("3d6 + bonus"))?;
        assert_eq!(answer.value_text(), "21");
        assert!(answer.text().contains("21") && answer.json().starts_with(r#"{"value":21"#));
    }
    assert!(engine().run(&Script::file("pets.toad"))?.text().is_empty());
    let text = with_deep_stack(|| engine().run(&Script::code("bonus")).unwrap().text());
    assert_eq!(text.unwrap(), "10");
    Ok(())
}

#[test]
fn questions_are_answered() -> Result<(), Failure> {
    let question = Question::new("a", Script::code("d2 + n")).beside("b", Script::code("d4 + n"));
    let question = question.for_each("n", "[1]");
    let csv: Option<String> = engine().odds(&question.clone().mean())?.csv();
    assert!(csv.is_some_and(|csv| csv.contains("2.5") && csv.contains("3.5")));
    assert!(engine().odds(&question.clone().at_most().fractions())?.json().contains("1/4"));
    let sampled = engine().simulate(&question.at_least(), 100_u64)?;
    assert!(sampled.svg()?.contains("<svg") && sampled.svg_within(400_u32)?.contains("<svg"));
    Ok(())
}

#[test]
fn what_is_loaded_is_shown() -> Result<(), Failure> {
    assert!(engine().list(Some("pet"))?.text().contains("Newt"));
    assert!(engine().show("pet", "newt")?.json().contains("Newt"));
    assert!(engine().doc(Some("clamp"))?.text().contains("low"));
    assert!(engine().book("Pets")?.contains("Newt"));
    let (start, found): (usize, Vec<Completion>) =
        engine().completions(&Script::code(""), "1 + clam");
    let parts: [&str; 4] = [found[0].text(), found[0].what(), found[0].signature(), found[0].doc()];
    assert_eq!((start, parts[0], parts[2]), (4, "clamp", "clamp(x, low, high)"));
    Ok(())
}

#[test]
fn studies_are_answers() -> Result<(), Failure> {
    let sweep = Question::new("n", Script::code("d4 + n")).for_each("n", "1..9");
    assert!(engine().odds(&sweep.reach(5.0))?.text().contains("n = 3"));
    let question = Question::new("aim", Script::code("let hero = { aim: 1 }; d4 + hero.aim"));
    assert!(engine().simulate(&question.vary("hero", 2.0), 10)?.text().contains("+2"));
    let measured = Script::code("option pet_measures = { name: 'size', trial: fn(pet) => d2 }");
    let request = toadscript::Balance::default().kind("pet").trials(10).script(measured);
    assert!(engine().balance(&request)?.svg()?.contains("Newt"));
    Ok(())
}

#[test]
fn faults_have_places() -> Result<(), Failure> {
    let mut engine = Engine::new(Arc::new(Bare), Settings::default());
    let text: String = Engine::decode(b"1 + clamb(2)")?;
    let tokens: Vec<(Range<usize>, &'static str)> = Engine::highlight(&text);
    assert_eq!(tokens[0], (0..1, "number"));

    let script = Script::unsaved("a.toad", text);
    let found: Vec<Diagnostic> = engine.check(&script);
    let fault = &found[0];
    assert!(fault.is_error() && fault.severity() == Severity::Error);
    assert_ne!(fault.severity(), Severity::Warning);
    assert_eq!((fault.code(), fault.file()), ("unknown-name", Some("a.toad")));
    assert_eq!((fault.line(), fault.column(), fault.range()), (Some(1), Some(5), Some(4..9)));
    assert!(fault.help().is_some() && fault.render(80, false).contains(fault.message()));

    let failure = engine.run(&script).unwrap_err();
    assert!(failure.diagnostics().len() == 1 && failure.json().contains("unknown-name"));
    let failure: Box<dyn std::error::Error> = failure.into();
    assert!(failure.to_string().contains(&fault.to_string()));

    let tested: Vec<(String, Option<Diagnostic>)> = engine.test(&Script::code("test 't' {}"))?;
    assert!(tested[0].0 == "t" && tested[0].1.is_none());
    Ok(())
}

#[test]
fn an_import_shows_each_fault_in_its_cell() {
    use toadscript::{DecimalMark, Import, Imported, Workbook};

    let _: fn(&mut Engine, &str) -> Result<String, Failure> = Engine::export;
    let _: fn(&mut Engine, &str) -> Result<String, Failure> = Engine::export_foundry;
    let _: fn(&mut Engine) -> Vec<PathBuf> = Engine::files;
    let _: fn(&mut Engine, &str, &[u8], &Import) -> Imported = Engine::import;
    let options = r#"{"kind": "table", "new_kind": false, "sheet": "A", "ignore": [], "decimal": "comma",
        "name": "t", "roll": "d2", "inline_dice": true, "uses": null}"#;
    let options: Import = serde_json::from_str(options).unwrap();
    assert_eq!(options.decimal, Some(DecimalMark::Comma));
    let book = r#"{"tabs": [{"name": "A", "is_hidden": false, "csv": "x,d2\na,2-x\nb,1"}]}"#;
    let book: Workbook = serde_json::from_str(book).unwrap();
    let mut engine = Engine::new(Arc::new(Bare), Settings::default());
    let imported = engine.import_workbook("t.xlsx", &book, &options);
    assert_eq!((imported.script(), imported.sheets()), (None, &["A".to_string()][..]));
    let fault = &imported.diagnostics()[0];
    let row = |number: usize, first: &str, second: &str| {
        let cells = [(0, first), (1, second)]
            .map(|(at, text)| serde_json::json!({"column": at, "text": text}));
        serde_json::json!({"number": number, "cells": cells})
    };
    let preview = serde_json::json!({
        "script": null,
        "sheets": ["A"],
        "grids": [{"name": "A", "rows": [row(1, "x", "d2"), row(2, "a", "2-x"), row(3, "b", "1")]}],
        "faults": [{
            "severity": "error", "code": "bad-cell", "message": fault.message(), "help": fault.help(),
            "grid": 0, "row": 2, "column": 1,
        }],
    });
    assert_eq!(serde_json::to_value(&imported).unwrap(), preview);
}

#[test]
fn best_play_tells_what_to_do() -> Result<(), Failure> {
    let mut engine = Engine::new(Arc::new(Bare), Settings::default());
    let question = Question::new("a", Script::code("min(d6, choose([3, 9]))"));
    let best = engine.odds(&question.clone().best())?;
    assert!(best.plays_text().is_some_and(|table| best.text().ends_with(&table)));
    let plays: Vec<toadscript::Play> = best.odds().remove(0).plays.unwrap();
    let last = &plays[5];
    assert_eq!((last.line, &last.choice, &last.next_best), (1, &9.into(), &Some(3.into())));
    assert!(last.gain == Some(3.0) && last.times < 0.17 && last.situation["d6"] == 6);
    assert_eq!(engine.odds(&question.best_lowest())?.odds()[0].mean, Some(2.5));
    Ok(())
}
