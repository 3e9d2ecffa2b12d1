//! The Rust API, used as another program would use it.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use toadscript::{Engine, Host, Interrupt, Script, Settings};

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
