//! The Rust API. This file stops compiling if a released item goes or changes its type.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use toadscript::{
    Answer, BookOptions, Completion, Diagnostic, Die, Engine, Failure, Host, Import, Imported,
    Interrupt, Odds, Outcome, Prompt, Question, Reply, Rolled, Rulebook, Script, Settings,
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

    fn write(&self, _path: &Path, _text: &str) -> io::Result<()> {
        Ok(())
    }

    fn clock(&self) -> Option<Duration> {
        None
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

#[test]
fn data_goes_in_and_comes_out() -> Result<(), Failure> {
    let mut settings = Settings::fresh();
    settings.encoding = Some(String::from("koi8-r"));
    settings.time_limit = Some(Duration::from_secs(600));
    settings.memory_limit = None::<usize>;
    assert!(Engine::new(Arc::new(Bare), settings).settings().encoding.is_some());

    let mut engine = engine();
    engine.enter(&Script::code("fn hit(n) => d1 + n + bonus"))?;
    engine.set_option("bonus", Some("2"))?;
    engine.set_world(None::<&str>)?;
    engine.reseed(1_u64);
    engine.set_width(70_usize);
    engine.set_threads(1_usize);
    let answer = engine.call("hit", 4)?;
    assert_eq!(answer.value::<i64>()?, 7);
    let rolled: &Rolled = &answer.dice()[0];
    let die: &Die = &rolled.dice[0];
    assert_eq!((rolled.term.as_str(), rolled.total, die.value, die.face), ("d1", Some(1), 1, 1));
    assert!(die.is_kept() && !(die.dropped || die.rerolled || die.exploded || die.counted));

    let all: Vec<Odds> = engine.odds(&Question::new("hit", Script::call("hit", 4)?))?.odds();
    let (odds, outcome): (_, &Outcome) = (&all[0], &all[0].outcomes[0]);
    assert_eq!(
        (odds.mean, odds.lost, odds.trials, odds.mean_interval),
        (Some(7.0), 0.0, None, None)
    );
    assert!(odds.chance.is_none() && odds.means.is_none() && odds.label.as_deref() != Some(""));
    assert_eq!((outcome.value.as_i64(), outcome.p, outcome.interval), (Some(7), 1.0, None));
    assert!(outcome.fraction.is_none() && outcome.at_least.or(outcome.at_most).is_none());
    Ok(())
}

#[test]
fn sheets_and_books_go_through_the_engine() -> Result<(), Failure> {
    let imported: Imported = engine().import("pets.csv", b"Name\nToad\n", &Import::new("pet"));
    assert!(imported.script().is_some_and(|script| script.contains("pet \"Toad\"")));
    assert!(engine().export("pet")?.contains("Newt"));
    let mut options = BookOptions::default();
    (options.title, options.markdown, options.homebrew) = (Some(String::from("Pets")), true, true);
    (options.only, options.without) = (vec![String::from("pet")], Vec::<String>::new());
    let book: Rulebook = engine().book_with(&options)?;
    assert!(book.text.contains("Newt") && book.warnings.iter().all(|it| !it.is_error()));
    Ok(())
}

#[test]
fn a_prompt_is_stored_and_resumed() -> Result<(), Failure> {
    let mut prompt = Prompt::new(engine())?;
    prompt.load_beneath(&Script::file("pets.toad"), 1_u64)?;
    assert!(
        Prompt::is_unfinished("[1,") && prompt.completions(":und") == (0, vec![":undo".into()])
    );
    prompt.take("let gold = 3")?;
    let mut prompt = Prompt::open(engine(), &prompt.campaign()?, Path::new(""))?;
    let reply: Reply = prompt.take("gold")?;
    assert_eq!((reply.text(), reply.answers[0].text()), ("3".into(), "3".into()));
    assert!(reply.note.or(reply.confirmation).is_none() && !reply.is_over);
    assert!(prompt.names()?.text().contains("gold") && prompt.engine().settings().seed == 1);
    Ok(())
}
