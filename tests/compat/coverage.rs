//! Asks `toad` what it offers, and fails for whatever the cases leave out or it no longer has.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use toadscript::Engine;

use crate::common::{Folder, is_refreshing, project_files, root, toad, words};
use crate::{cases, read};

/// The tokens of some scripts without their comments, with a space on both sides of each.
fn code_of(scripts: &[PathBuf]) -> String {
    let text: String = scripts.iter().map(|script| read(script)).collect();
    let tokens = Engine::highlight(&text).into_iter();
    let code = tokens.filter(|(_, kind)| !["comment", "doc"].contains(kind));
    code.fold(" ".into(), |all, (range, _)| all + &text[range] + " ")
}

fn topics(library: &str, language: bool) -> Vec<Value> {
    let all = toad(["doc", "--json", "--use", library]).succeeds().json();
    let is_language = |topic: &Value| topic["what"] == "built-in" || topic["what"] == "keyword";
    all.as_array().unwrap().iter().filter(|it| is_language(it) == language).cloned().collect()
}

fn text<'v>(topic: &'v Value, key: &str) -> &'v str {
    topic[key].as_str().unwrap()
}

/// What a call or a use of a name relies on.
fn promise(topic: &Value) -> String {
    let (what, name) = (text(topic, "what"), text(topic, "name"));
    let signature = text(topic, "signature").split_whitespace().collect::<Vec<_>>().join(" ");
    let is_called = what == "function" || what == "built-in";
    format!("{what} {}", if is_called { &signature } else { name })
}

/// Whether a line says all that a released one did. Parameters may follow, if they have defaults.
fn keeps(released: &str, line: &str) -> bool {
    let added = released.strip_suffix(')').and_then(|start| line.strip_prefix(start));
    let added = added.filter(|it| it.starts_with(", ") || released.ends_with("()"));
    line == released
        || added.is_some_and(|it| it.split(", ").all(|it| it.is_empty() || it.contains(" = ")))
}

/// Compares what is offered with `released/NAME.txt`. A refresh adds to it, and takes nothing away.
fn compare_released(name: &str, offered: &BTreeSet<String>) {
    let path = Path::new("tests/compat/released").join(name).with_extension("txt");
    let released = read(&path);
    let is_lost = |old: &&str| !offered.iter().any(|line| keeps(old, line));
    assert_eq!(released.lines().filter(is_lost).collect::<Vec<_>>(), [""; 0], "gone from {name}");
    let fresh: String = offered.iter().map(|line| format!("{line}\n")).collect();
    if fresh != released {
        assert!(is_refreshing(), "{path:?} lacks lines: `TOAD_REFRESH=1 cargo test --test compat`");
        std::fs::write(root().join(path), fresh).unwrap();
    }
}

#[track_caller]
fn assert_covered(left_out: Vec<String>) {
    assert!(left_out.is_empty(), "tests/compat has no case for:\n{}", left_out.join("\n"));
}

#[test]
fn every_built_in_and_keyword_is_covered() {
    let code = code_of(&cases("language", "toad"));
    let topics = topics("wild", true);
    let is_used = |topic: &&Value| match (text(topic, "what"), text(topic, "name")) {
        ("built-in", name) => code.contains(&format!(" {name} ( ")),
        // The one topic that is not a word of the language.
        (_, "dice") => true,
        (_, word) => code.contains(&format!(" {word} ")),
    };
    assert_covered(topics.iter().filter(|it| !is_used(it)).map(promise).collect());
    compare_released("language", &topics.iter().map(promise).collect());
}

fn cover_library(library: &str) {
    let mut scripts = cases("libraries", "toad");
    scripts.retain(|script| script.file_name().unwrap().to_string_lossy().starts_with(library));
    let code = code_of(&scripts);
    let printed: String = scripts.iter().map(|it| read(&it.with_extension("out"))).collect();
    let is_listed = |start: &str, word: &str| {
        let mut lines = printed.lines().filter_map(|line| line.strip_prefix(start));
        lines.any(|line| line.split([' ', ':', ',', '[', ']']).any(|it| it == word))
    };

    let (mut offered, mut left_out) = (BTreeSet::new(), Vec::new());
    let mut note = |promise: String, is_covered: bool| {
        left_out.extend((!is_covered).then(|| promise.clone()));
        offered.insert(promise);
    };
    for topic in topics(library, false) {
        let name = text(&topic, "name");
        let uses = match text(&topic, "what") {
            "function" => vec![format!(" {name} ( "), format!(" map ( {name} ) ")],
            "option" => vec![format!(" set {name} = ")],
            "kind" => vec![format!(" {name} . "), format!(" {name} ( ")],
            _ => vec![format!(" {name} ")],
        };
        let is_covered = match text(&topic, "what") {
            "member" => is_listed("scales:", name),
            _ => uses.iter().any(|it| code.contains(it)),
        };
        note(promise(&topic), is_covered);
        for field in topic["fields"].as_array().into_iter().flatten() {
            let (what, field) = (text(field, "what"), text(field, "name"));
            note(format!("{what} {name}.{field}"), is_listed(&format!("kind {name}:"), field));
        }
    }
    let worlds = toad(["list", "world", "--json", "--use", library]).succeeds().json();
    for world in worlds.as_array().unwrap() {
        let name = &world["name"];
        note(format!("world {name}"), code.contains(&format!(" within {name} ")));
    }
    assert_covered(left_out);
    compare_released(library, &offered);
}

#[test]
fn every_name_of_every_library_is_covered() {
    let mains = project_files("stdlib", "toad");
    let mains = mains.iter().filter(|it| it.ends_with("main.toad") && it.iter().count() == 3);
    let libraries: Vec<_> =
        mains.map(|main| main.iter().nth(1).unwrap().to_str().unwrap()).collect();
    assert!(libraries.len() >= 4);
    libraries.into_iter().for_each(cover_library);
}

/// The flags that a page of help lists.
fn flags(help: &str) -> Vec<String> {
    let lines = help.lines().map(str::trim).filter(|line| line.starts_with('-'));
    let each = |line: &str| -> Vec<String> {
        let words = line.split([' ', ',']).filter(|word| !word.is_empty());
        words.take_while(|word| word.starts_with('-')).map(String::from).collect()
    };
    lines.flat_map(each).collect()
}

#[test]
fn every_command_and_flag_is_covered() {
    let transcripts: String = cases("commands", "txt").iter().map(|file| read(file)).collect();
    let lines: Vec<_> = transcripts.lines().filter(|it| it.starts_with("$ ")).map(words).collect();
    let uses = |command: Option<&str>, word: &str| {
        let mut lines = lines.iter().filter(|line| command.is_none_or(|it| line[2] == it));
        lines.any(|line| line.iter().any(|it| it == word))
    };

    let help = toad(["--help"]).succeeds().stdout;
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = commands.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"odds"), "{help}");
    let (mut offered, mut left_out) = (BTreeSet::new(), Vec::new());
    let mut note = |promise: String, is_covered: bool| {
        left_out.extend((!is_covered).then(|| promise.clone()));
        offered.insert(promise);
    };
    flags(&help).iter().for_each(|flag| note(format!("toad {flag}"), uses(Some(flag), flag)));
    // What many commands share needs a case with only one of them.
    let shared = flags(&toad(["help", "repl"]).succeeds().stdout);
    for command in commands {
        note(format!("toad {command}"), uses(Some(command), command));
        for flag in flags(&toad(["help", command]).succeeds().stdout) {
            let with = Some(command).filter(|_| !shared.contains(&flag));
            note(format!("toad {command} {flag}"), uses(with, &flag));
        }
    }

    let typed = read(Path::new("tests/compat/commands/files/typed.repl"));
    let help = Folder::new().pipe(":help\n", ["repl"]).succeeds().stdout;
    for word in help.lines().filter_map(|line| line.split_whitespace().next()) {
        if word.starts_with(':') {
            note(word.into(), typed.split_whitespace().any(|it| it == word));
        }
    }
    assert_covered(left_out);
    compare_released("commands", &offered);
}

/// The words that some Rust writes as the keys of JSON objects.
fn json_keys(source: &str) -> Vec<&str> {
    let parts: Vec<_> = source.split('"').collect();
    let is_key = |around: &&[&str]| {
        let is_word =
            !around[1].is_empty() && around[1].chars().all(|it| it.is_lowercase() || it == '_');
        let (before, after) = (around[0], around[2]);
        is_word
            && (after.starts_with(':') || after.starts_with("] = ") || before.ends_with("insert("))
    };
    parts.windows(3).filter(is_key).map(|around| around[1]).collect()
}

/// The fields of the types in some Rust that serde writes, by the names that it gives them.
fn serde_keys(source: &str) -> Vec<&str> {
    let mut keys = Vec::new();
    for (at, _) in source.match_indices("Serialize)]").chain(source.match_indices("Serialize, D")) {
        let lines = source[at..].lines().skip(1).map(str::trim);
        let mut attribute = "";
        for line in lines.take_while(|line| *line != "}").filter(|line| !line.starts_with("//")) {
            let is_unnamed = ["skip)", "flatten"].iter().any(|word| attribute.contains(word));
            let renamed = attribute.split("rename = \"").nth(1).and_then(|it| it.split('"').next());
            let before_colons = line.split(": ").take(line.matches(": ").count());
            let names = before_colons.filter_map(|text| text.rsplit(' ').next());
            let names = names.filter(|name| !is_unnamed && name.starts_with(char::is_lowercase));
            keys.extend(names.map(|name| renamed.unwrap_or(name)));
            attribute = if line.starts_with("#[") { line } else { "" };
        }
    }
    keys
}

#[test]
fn every_json_key_is_covered() {
    let transcripts: String = cases("commands", "txt").iter().map(|file| read(file)).collect();
    // What only the Rust API gives is pinned there.
    let transcripts = transcripts + &read(Path::new("tests/compat/api.rs"));
    let transcripts = transcripts + &read(Path::new("tests/compat/forms.rs"));
    let mut sources = project_files("src", "rs");
    // The language server's JSON is its protocol's, and a stored campaign pins its own.
    let is_apart = |file: &Path| file.starts_with("src/lsp") || file.ends_with("format.rs");
    // A `Sample` and a `Workbook` are made of these, and pass only between engines of one release.
    let passing = [
        "src/value",
        "src/program",
        "src/report/odds.rs",
        "src/engine/sample.rs",
        "src/transfer/workbook",
    ];
    sources.retain(|file| !is_apart(file) && !passing.iter().any(|it| file.starts_with(it)));
    let sources: Vec<_> = sources.iter().map(|file| read(file)).collect();
    let writers = sources.iter().filter(|source| source.contains("json!("));
    let keys: BTreeSet<_> = writers
        .flat_map(|source| json_keys(source))
        .chain(sources.iter().flat_map(|source| serde_keys(source)))
        .collect();
    assert!(keys.contains("outcomes") && keys.contains("severity") && keys.contains("fraction"));
    let left_out = keys.into_iter().map(|key| format!("\"{key}\":"));
    assert_covered(left_out.filter(|key| !transcripts.contains(key)).collect());
}

#[test]
fn a_signature_may_only_gain_parameters_with_defaults() {
    assert!(keeps("f(a)", "f(a)") && keeps("f(a)", "f(a, b = 1)") && keeps("f()", "f(a = 1)"));
    for broken in ["f(b)", "f(a, b)", "f(ab = 1)", "f()", "f(a: Text)"] {
        assert!(!keeps("f(a)", broken), "{broken}");
    }
}
