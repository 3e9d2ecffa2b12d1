//! The Rust API, used as another program would use it.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use toadscript::{BookOptions, Engine, Host, Interrupt, Question, Script, Settings};

#[path = "../examples/chat_bot.rs"]
mod chat_bot;

/// One file in memory, and a record of what was printed.
#[derive(Default)]
struct Desk {
    printed: Mutex<Vec<String>>,
}

impl Host for Desk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let rules = "kind pet { legs = 4 }\npet \"Newt <3\" {}";
        (path == Path::new("pets.toad")).then(|| rules.into()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn print(&self, text: &str) {
        self.printed.lock().unwrap().push(text.into());
    }

    fn interrupt(&self) -> Option<Interrupt> {
        (self.printed.lock().unwrap().len() > 3).then_some(Interrupt::Cancelled)
    }
}

fn engine(desk: &Arc<Desk>) -> Engine {
    let mut settings = Settings::default();
    settings.uses = vec!["pets.toad".into()];
    settings.dice = Some(vec![3]);
    Engine::new(desk.clone(), settings)
}

#[test]
fn the_host_gives_files_and_takes_output() {
    let desk = Arc::default();
    let answer = engine(&desk).roll(&Script::code("print('hi'); d6 + pet.all()[1].legs")).unwrap();
    assert_eq!(*desk.printed.lock().unwrap(), ["hi"]);
    assert_eq!(answer.value_text(), "7");
    assert!(answer.text().contains("d6") && answer.svg().is_err());
}

#[test]
fn the_host_can_stop_a_script() {
    let failure =
        engine(&Arc::default()).run(&Script::code("while true { print(1) }")).unwrap_err();
    assert_eq!(failure.diagnostics()[0].code(), "interrupted");
}

#[test]
fn an_editor_gets_text_colours_and_places() {
    let text = Engine::decode(b"\xEF\xBB\xBF# \xC3\xA9\r\n2d6 + nope").unwrap();
    assert_eq!(text, "# é\n2d6 + nope");
    assert_eq!(Engine::highlight(&text)[..2], [(0..4, "comment"), (5..8, "dice")]);
    let found = engine(&Arc::default()).check(&Script::unsaved("a.toad", &text));
    assert_eq!(&text[found[0].range().unwrap()], "nope");
    assert!(Engine::decode(b"%PDF-1.7").is_err());
}

#[test]
fn the_book_holds_what_is_loaded() {
    let book = engine(&Arc::default()).book("Pets").unwrap();
    assert!(book.contains("<title>Pets</title>") && book.contains("Newt &lt;3"));
}

#[test]
fn dice_and_their_modifiers_have_documentation() {
    let mut engine = engine(&Arc::default());
    for word in ["kh", "kl2", "dl", "ro", "rr1", "cs>=8", "!", "!!", "dF", "d%", "4d6kh3"] {
        assert!(engine.doc(Some(word)).unwrap().text().contains("explode"), "{word}");
    }
    assert!(engine.doc(Some("khan")).is_err() && engine.doc(Some("")).is_err());
}

fn with_rules(rules: &str, settings: Settings) -> Engine {
    let mut engine = Engine::new(Arc::new(Desk::default()), settings);
    engine.enter(&Script::code(rules)).unwrap();
    engine
}

#[test]
fn the_book_takes_options() {
    let mut options = BookOptions::default();
    options.markdown = true;
    assert!(engine(&Arc::default()).book_with(&options).unwrap().text.starts_with("# Pets"));
    assert!(serde_json::from_str::<BookOptions>(r#"{"markdwn": true}"#).is_err());
}

#[test]
fn data_comes_back_from_a_call_as_it_went_in() {
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct Pack {
        owner: String,
        weights: Vec<f64>,
        mount: Option<bool>,
    }
    let mut engine = with_rules("fn same(x) => x\nfn less(a, b) => a - b", Settings::default());
    for owner in ["", "\"); print(1); (\"", "{1 / 0} } \\ \r\n\0\x1a", "“é” ‘x’ # \u{202e}\u{feff}"]
    {
        let pack = Pack { owner: owner.into(), weights: vec![-2.5, 0.1, 3.0], mount: None };
        assert_eq!(engine.call("same", (&pack,)).unwrap().value::<Pack>().unwrap(), pack);
    }
    for float in [0.1 + 0.2, -1.5e-30, 6.25e40] {
        let back: f64 = engine.call("same", float).unwrap().value().unwrap();
        assert!((back / float - 1.0).abs() < 1e-12, "{float} came back as {back}");
    }
    assert_eq!(engine.call("less", (5, 3)).unwrap().text(), "2");
    assert_eq!(engine.call("less", serde_json::json!({ "b": 5, "a": 3 })).unwrap().text(), "-2");
    assert!(engine.call("same", 1).unwrap().value::<String>().is_err());
    assert_eq!(engine.call("1; same", 1).unwrap_err().diagnostics()[0].code(), "bad-call");
    assert!(engine.call("same", serde_json::json!({ "x: 1); same(x": 2 })).is_err());
}

#[test]
fn dice_and_odds_are_data() {
    let mut settings = Settings::default();
    settings.dice = Some(vec![2, 6]);
    let mut engine = with_rules("fn best(n) => (n)d6kh1", settings);
    let rolled = engine.call("best", 2).unwrap();
    let dice: Vec<_> = rolled.dice()[0].dice.iter().map(|die| (die.face, die.dropped)).collect();
    assert_eq!(dice, [(2, true), (6, false)]);
    assert!(rolled.odds().is_empty());
    let question = Question::new("best", Script::call("best", 1).unwrap()).at_least();
    let odds = engine.odds(&question).unwrap().odds();
    assert_eq!((odds[0].mean, odds[0].outcomes[3].at_least), (Some(3.5), Some(0.5)));
    assert_eq!(engine.run(&Script::code("odds(d4)")).unwrap().odds()[0].outcomes.len(), 4);
}

#[test]
fn options_worlds_and_seeds_change_between_calls() {
    let rules = "option edge = 1\nworld \"Grim\" { set edge = 2 }";
    let mut engine = with_rules(rules, Settings::default());
    let value = |engine: &mut Engine, code: &str| engine.run(&Script::code(code)).unwrap().text();
    engine.set_world(Some("Grim")).unwrap();
    assert!(
        engine.set_world(Some("Jolly")).is_err() && engine.set_option("edg", Some("1")).is_err()
    );
    assert_eq!(value(&mut engine, "edge"), "2");
    engine.set_option("edge", Some("3")).unwrap();
    assert_eq!(value(&mut engine, "edge"), "3");
    engine.set_option("edge", None).unwrap();
    engine.set_world(None).unwrap();
    assert_eq!(value(&mut engine, "edge"), "1");
    let first = value(&mut engine, "d1000000");
    engine.reseed(0);
    assert_eq!(value(&mut engine, "d1000000"), first);
    assert_ne!(Settings::fresh().seed, Settings::fresh().seed);
}

#[test]
fn a_limit_stops_one_call_and_leaves_the_engine_usable() {
    let (mut timed, mut weighed) = (Settings::default(), Settings::default());
    timed.time_limit = Some(std::time::Duration::from_millis(300));
    weighed.memory_limit = Some(1);
    let hoard = "let all = []; while true { all += [[len(all)]] }";
    for (settings, code, fault) in
        [(timed, "while true { }", "timeout"), (weighed, hoard, "out-of-memory")]
    {
        let mut engine = Engine::new(Arc::new(Desk::default()), settings);
        assert_eq!(engine.run(&Script::code(code)).unwrap_err().diagnostics()[0].code(), fault);
        assert_eq!(engine.run(&Script::code("1 + 1")).unwrap().text(), "2");
    }
}

#[test]
fn a_message_names_no_flag_unless_the_command_asks() {
    let mut engine = engine(&Arc::default());
    let failures = [
        engine.list(Some("a.toad")).unwrap_err(),
        engine.doc(Some("qqqqq")).unwrap_err(),
        engine.set_option("qqqqq", Some("1")).unwrap_err(),
        engine.run(&Script::code("pet(\"Qqqqq\")")).unwrap_err(),
        engine.run(&Script::code("given d6 > 1")).unwrap_err(),
    ];
    for text in failures.map(|failure| failure.to_string()) {
        assert!(!text.contains("`--") && !text.contains("`toad "), "{text}");
    }
}

#[test]
fn the_chat_bot_replies() {
    let reply = |message| chat_bot::reply("{1 / 0}\"", message);
    assert_eq!(reply("!roll 3d1 + 1").unwrap(), "{1 / 0}\" rolls [1, 1, 1]: 4");
    assert_ne!(reply("!roll 9d1000"), reply("!roll 9d1000"));
    assert_eq!(reply("!odds 2d6").unwrap(), "7 is likeliest, at 16.7%");
    assert!(reply("!attack 14").unwrap().starts_with("{1 / 0}\" hits with"));
    assert!(reply("!roll use \"secret.toad\"").unwrap().contains("no file"));
    assert_eq!((reply("hello there"), reply("!dance now")), (None, None));
}
