//! The language server, spoken to over its real standard input and output.

mod common;

use std::io::BufReader;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use common::Folder;
use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value as Json, json};

const RULES: &str = r#"## Wits.
letter W = fn(c) => c.wits
letter B = fn(c) => c.brawn
## An animal friend.
kind pet {
  ## How fast it is.
  speed: Number = 1
}
## Small and damp.
pet "Great Newt" { speed: 2 }
## Gives it a meal.
fn feed(animal: pet, meals = 1) => animal.speed + meals
"#;

struct Editor {
    folder: Folder,
    server: Child,
    inbox: Receiver<Message>,
    requests: i32,
    /// The text of the document that was last opened or changed, and its name.
    text: String,
    name: String,
}

impl Drop for Editor {
    fn drop(&mut self) {
        // Closing its input lets the server clean up after itself.
        drop(self.server.stdin.take());
        _ = self.server.wait();
    }
}

impl Editor {
    fn start() -> Editor {
        let markdown = ["markdown", "plaintext"];
        Editor::able_to(json!({ "textDocument": {
            "hover": { "contentFormat": markdown },
            "completion": {
                "completionItem": { "documentationFormat": markdown },
                "completionItemKind": { "valueSet": [1] },
            },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": { "valueSet": [1] } },
            "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } } },
            "publishDiagnostics": { "relatedInformation": true },
        } }))
    }

    fn able_to(capabilities: Json) -> Editor {
        let folder = Folder::new().file("rules.toad", RULES);
        let mut command = folder.command(["lsp"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        std::thread::spawn(move || {
            // The refusal of an unreadable message has no id, which `Message` cannot hold.
            let refusal = |_| Some(Notification::new("refusal".into(), ()).into());
            while let Some(message) = Message::read(&mut output).unwrap_or_else(refusal) {
                _ = sender.send(message);
            }
        });
        let (text, name) = Default::default();
        let mut editor = Editor { folder, server, inbox, requests: 0, text, name };
        let greeting =
            editor.request("initialize", json!({ "capabilities": capabilities })).unwrap();
        assert_eq!(greeting["capabilities"]["hoverProvider"], true);
        editor.notify("initialized", json!({}));
        editor
    }

    fn with(text: &str) -> Editor {
        let mut editor = Editor::start();
        editor.open("a.toad", text);
        editor
    }

    fn uri(&self, name: &str) -> String {
        let path = self.folder.path(name).to_str().unwrap().replace('\\', "/");
        format!(
            "file:///{}",
            path.trim_start_matches('/').replace(' ', "%20").replace('è', "%C3%A8")
        )
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn notify(&mut self, method: &str, params: Json) {
        self.send(Notification::new(method.into(), params));
    }

    fn next(&self) -> Message {
        self.inbox.recv_timeout(Duration::from_secs(60)).expect("the server answers")
    }

    fn request(&mut self, method: &str, params: Json) -> Result<Json, ResponseError> {
        self.requests += 1;
        self.send(Request::new(self.requests.into(), method.into(), params));
        loop {
            if let Message::Response(response) = self.next() {
                return response.response_result;
            }
        }
    }

    fn open(&mut self, name: &str, text: &str) {
        (self.name, self.text) = (name.into(), text.into());
        let document =
            json!({ "uri": self.uri(name), "languageId": "toad", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn change(&mut self, text: &str) {
        self.text = text.into();
        let document = json!({ "uri": self.uri(&self.name), "version": 2 });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.notify("textDocument/didChange", params);
    }

    /// The next diagnostics that are published for a file.
    fn diagnostics(&self, name: &str) -> Vec<Json> {
        loop {
            if let Message::Notification(note) = self.next()
                && note.params["uri"] == self.uri(name)
            {
                return note.params["diagnostics"].as_array().unwrap().clone();
            }
        }
    }

    fn ask(&mut self, method: &str, mut params: Json) -> Json {
        params["textDocument"] = json!({ "uri": self.uri(&self.name) });
        self.request(&format!("textDocument/{method}"), params).unwrap()
    }

    /// Asks about the place just after the last occurrence of some text.
    fn ask_after(&mut self, method: &str, text: &str) -> Json {
        let before = &self.text[..self.text.rfind(text).unwrap() + text.len()];
        let line = before.matches('\n').count();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        self.ask(method, json!({ "position": { "line": line, "character": character } }))
    }

    #[track_caller]
    fn hover_shows(&mut self, after: &str, wanted: &str) {
        let hover = self.ask_after("hover", after);
        assert!(
            hover["contents"]["value"].as_str().is_some_and(|it| it.contains(wanted)),
            "{hover}"
        );
    }
}

fn range(line: u32, from: u32, to: u32) -> Json {
    json!({ "start": { "line": line, "character": from }, "end": { "line": line, "character": to } })
}

#[test]
fn a_slip_is_marked_in_utf16_units_and_has_a_quick_fix() {
    let mut editor = Editor::with("let dégâts = 3\r\nprint(\"🎲é\", dégtâs)\r\n");
    let found = editor.diagnostics("a.toad");
    assert_eq!((found.len(), &found[0]["severity"]), (1, &json!(1)));
    assert_eq!(found[0]["range"], range(1, 13, 19));
    let params = json!({ "range": range(1, 14, 14), "context": { "diagnostics": found } });
    let edits = &editor.ask("codeAction", params)[0]["edit"]["changes"][editor.uri("a.toad")];
    assert_eq!(*edits, json!([{ "range": range(1, 13, 19), "newText": "dégâts" }]));
    editor.change("let dégâts = 3\nprint(dégâts)");
    assert!(editor.diagnostics("a.toad").is_empty());
}

#[test]
fn advice_is_a_warning_and_statements_do_not_run() {
    let editor = Editor::with("kind k { advise false, \"hmm\" }\nk \"x\" {}\nfail(\"ran\")");
    let found = editor.diagnostics("a.toad");
    assert_eq!((found.len(), &found[0]["severity"]), (1, &json!(2)));
}

#[test]
fn a_document_follows_the_unsaved_text_of_a_file_that_it_uses() {
    let mut editor = Editor::with("\nuse \"rules.toad\"\nfeed(\"Great Newt\")");
    assert!(editor.diagnostics("a.toad").is_empty());
    editor.open("rules.toad", &format!("{RULES}fn f() => nope"));
    let found = editor.diagnostics("a.toad");
    assert_eq!(found[0]["range"], range(1, 4, 16));
    assert!(found[0]["message"].as_str().unwrap().starts_with("In rules.toad, line 13"));
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], editor.uri("rules.toad"));
    editor.notify(
        "textDocument/didClose",
        json!({ "textDocument": { "uri": editor.uri("rules.toad") } }),
    );
    assert!(editor.diagnostics("a.toad").is_empty());
}

#[test]
fn completion_works_in_a_half_written_file() {
    let mut editor = Editor::with(
        "use \"rules.toad\"\nlet 🎲 = (fe\npet \"Toad\" { sp\nlet n = pet(\"é🎲\" + pet(\"gr",
    );
    let items = &editor.ask_after("completion", "(fe")["items"];
    assert_eq!(items[0]["textEdit"], json!({ "range": range(1, 10, 12), "newText": "feed" }));
    assert_eq!(items[0]["documentation"]["value"], "Gives it a meal.");
    assert_eq!(editor.ask_after("completion", "{ sp")["items"][0]["label"], "speed");
    assert_eq!(editor.ask_after("completion", "\"gr")["items"][0]["label"], "Great Newt");
}

#[test]
fn hover_explains_names_formulas_and_dice() {
    let text = "use \"rules.toad\"\nlet hp = 4d6kh3 + d6!\nfeed(\"great newt\")\n\
                print(pet(\"Great Newt\").speed, WWB3, hp)\nlet half = (feed";
    let mut editor = Editor::with(text);
    editor.hover_shows("\nfe", "feed(animal: pet, meals = 1)");
    editor.hover_shows("(fe", "Gives it a meal.");
    editor.hover_shows("\"great", "Small and damp.");
    editor.hover_shows("(pe", "An animal friend.");
    editor.hover_shows(".spe", "How fast it is.");
    editor.hover_shows("WW", "WWB3 = (W + W + B) / 3");
    editor.hover_shows("WW", "Wits.");
    editor.hover_shows("4d", "Mean 12.2446, from 3 to 18");
    editor.hover_shows("+ d", "Mean 4.2, from 1 up");
    editor.hover_shows("pri", "print(");
    editor.hover_shows(", h", "let hp");
    assert_eq!(editor.ask_after("hover", "kh3 +"), Json::Null);
}

#[test]
fn definitions_are_found_here_in_other_files_and_in_libraries() {
    let text =
        "use toad\nuse \"rules.toad\"\nfn f(é, n) => feed(\"Great Newt\", n) + check(é).roll";
    let mut editor = Editor::with(text);
    let (here, rules) = (editor.uri("a.toad"), editor.uri("rules.toad"));
    let mut find = |after| editor.ask_after("definition", after)[0].clone();
    assert_eq!(find("\", n"), json!({ "uri": here, "range": range(2, 8, 9) }));
    assert_eq!(find("fee"), json!({ "uri": rules, "range": range(11, 3, 7) }));
    assert_eq!(find("Great"), json!({ "uri": rules, "range": range(9, 4, 16) }));
    assert_eq!(find("rules"), json!({ "uri": rules, "range": range(0, 0, 0) }));
    let library = find("chec");
    let path = library["uri"].as_str().unwrap().trim_start_matches(if cfg!(windows) {
        "file:///"
    } else {
        "file://"
    });
    let line = library["range"]["start"]["line"].as_u64().unwrap() as usize;
    let copy = std::fs::read_to_string(path).unwrap();
    assert!(copy.lines().nth(line).unwrap().starts_with("fn check("));
    drop(editor);
    assert!(!std::path::Path::new(path).exists());
}

#[test]
fn the_outline_survives_a_broken_statement() {
    let mut editor = Editor::with(&format!("{RULES}fn half( {{\n\nworld \"W\" {{}}"));
    let symbols = editor.ask("documentSymbol", json!({}));
    let names: Vec<_> = symbols.as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["W", "B", "pet", "Great Newt", "feed", "half", "W"]);
    assert_eq!(symbols[2]["children"][0]["name"], "speed");
}

#[test]
fn formatting_changes_only_untidy_lines_and_never_a_broken_file() {
    let options = json!({ "options": { "tabSize": 8, "insertSpaces": false } });
    let mut editor = Editor::with("let a = 1\r\nlet  b=\"é\"\r\nlet c = 3\r\n");
    let lines =
        json!({ "start": { "line": 1, "character": 0 }, "end": { "line": 2, "character": 0 } });
    let edit = json!([{ "range": lines, "newText": "let b = \"é\"\r\n" }]);
    assert_eq!(editor.ask("formatting", options.clone()), edit);
    editor.change("fn  f( {");
    assert_eq!(editor.ask("formatting", options), Json::Null);
}

#[test]
fn a_runaway_neither_freezes_it_nor_passes_unnoticed() {
    let text =
        "## Spins.\nfn spin() { while true { } }\nkind k { n = spin() }\nk \"x\" {}\n999999d999999";
    let mut editor = Editor::with(text);
    editor.hover_shows("= spi", "Spins.");
    assert_eq!(editor.ask_after("hover", "9d9"), Json::Null);
    assert_eq!(editor.diagnostics("a.toad")[0]["code"], "timeout");
}

#[test]
fn it_has_the_same_limits_as_the_command() {
    let script = |calls, brackets| {
        let (open, close) = ("(".repeat(brackets), ")".repeat(brackets));
        format!(
            "fn down(n) => if n == 0 {{ 0 }} else {{ 1 + down(n - 1) }}\n\
             kind k {{ n = down({calls}) }}\nk \"x\" {{}}\n{open}1{close}"
        )
    };
    let mut editor = Editor::with(&script(9_990, 200));
    assert_eq!(editor.diagnostics("a.toad"), [Json::Null; 0]);
    for (text, limit) in [(script(10_010, 200), "10,000"), (script(1, 201), "200 deep")] {
        editor.change(&text);
        assert!(editor.diagnostics("a.toad")[0]["message"].as_str().unwrap().contains(limit));
    }
}

#[test]
fn odd_requests_get_errors_and_it_carries_on() {
    let mut editor = Editor::with("1");
    assert_eq!(editor.request("toad/nope", json!({})).unwrap_err().code, -32601);
    assert_eq!(editor.request("textDocument/hover", json!(7)).unwrap_err().code, -32602);
    editor.notify("textDocument/didOpen", json!(null));
    assert_eq!(
        editor.ask("hover", json!({ "position": { "line": 9, "character": 9 } })),
        Json::Null
    );
    editor.name = "unopened.toad".into();
    assert_eq!(editor.ask("documentSymbol", json!({})), Json::Null);
    assert_eq!(editor.request("shutdown", Json::Null).unwrap(), Json::Null);
    editor.notify("exit", Json::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn every_place_in_a_file_can_be_asked_about() {
    let text = "use \"rules.toad\" as r\nr.pet \"É🎲\" like \"Great Newt\" { speed: “a {r.feed(}” }.\n)) . ' \\ \"\"\"x";
    let mut editor = Editor::with(text);
    for (line, content) in text.lines().enumerate() {
        for character in 0..content.len() {
            for method in ["hover", "completion", "definition"] {
                editor.ask(method, json!({ "position": { "line": line, "character": character } }));
            }
        }
    }
    editor.hover_shows("r.pe", "An animal friend.");
}

#[test]
fn a_person_who_starts_it_is_told_what_it_is_for() {
    Folder::new().pipe("hello\n", ["lsp"]).fails(1).complains("toad check");
}

#[test]
fn a_message_that_cannot_be_read_is_refused_and_the_rest_go_on() {
    let mut editor = Editor::with("let size = 3\nsize");
    let broken: [&[u8]; 5] = [
        b"Content-Length: 5\r\n\r\n{oops",
        b"Content-Length: 2\r\n\r\n\xff\xfe",
        b"Content-Length: 2\r\n\r\n[1, 2]",
        b"Content-Length: many\r\n\r\n{}",
        b"hello\n",
    ];
    for bytes in broken {
        std::io::Write::write_all(editor.server.stdin.as_mut().unwrap(), bytes).unwrap();
        while !matches!(editor.next(), Message::Notification(it) if it.method == "refusal") {}
        assert_eq!(editor.ask("documentSymbol", json!({}))[0]["name"], "size");
    }
}

#[test]
fn an_address_with_bare_brackets_comes_back_as_it_was_sent() {
    let mut editor = Editor::start();
    let name = "[draft] 100% {new}.toad";
    editor.open(name, "use \"rules.toad\"\nfed(\"Great Newt\")");
    assert_eq!(editor.diagnostics(name).len(), 1);
    let line =
        json!({ "start": { "line": 1, "character": 0 }, "end": { "line": 1, "character": 0 } });
    let fixes =
        editor.ask("codeAction", json!({ "range": line, "context": { "diagnostics": [] } }));
    assert_eq!(fixes[0]["edit"]["changes"][editor.uri(name)][0]["newText"], "feed");
}

#[test]
fn a_plain_editor_gets_only_what_it_can_show() {
    let mut editor = Editor::able_to(json!({}));
    editor.open("a.toad", &format!("{RULES}feed(pet(\"Great Newt\"))"));
    let hover = editor.ask_after("hover", "fee");
    assert_eq!(hover["contents"]["kind"], "plaintext");
    assert!(!hover["contents"]["value"].as_str().unwrap().contains("```"));
    let symbols = editor.ask("documentSymbol", json!({}));
    let speed = symbols.as_array().unwrap().iter().find(|it| it["name"] == "speed").unwrap();
    assert_eq!(speed["containerName"], "pet");
    assert!(symbols.as_array().unwrap().iter().all(|it| it["kind"].as_i64() <= Some(18)));
}

#[test]
fn an_editor_that_can_watch_files_is_asked_to() {
    let editor = Editor::able_to(
        json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } }),
    );
    let Message::Request(request) = editor.next() else { panic!("the server asks first") };
    assert_eq!(
        request.params["registrations"][0]["registerOptions"]["watchers"][0]["globPattern"],
        "**/*.toad"
    );
}
