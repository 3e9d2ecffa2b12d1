//! Runs the command lines of a transcript, in a copy of `commands/files`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::common::{Folder, Ran, words};

/// The JSON keys whose texts are prose, which may be reworded.
const PROSE: [&str; 7] = ["message", "help", "doc", "book", "summary", "fault", "notes"];

/// The transcript with the output that each of its commands gives today.
pub fn replay(transcript: &str) -> String {
    let folder = Folder::new().with_copy("tests/compat/commands/files", "");
    let mut fresh = String::new();
    for line in transcript.lines().filter(|line| line.starts_with("$ ")) {
        let output = run(&folder, &words(line)[1..]);
        fresh += &format!("{line}\n");
        fresh.extend(output.lines().map(|line| format!("{}\n", line.trim_end())));
    }
    fresh
}

fn run(folder: &Folder, line: &[String]) -> String {
    let (command, filter) = split_at(line, "|");
    let (command, input) = split_at(command, "<");
    let output = match (command, filter) {
        ([cat, file], _) if cat == "cat" => folder.read(file),
        ([_toad, args @ ..], [head]) if head == "head" => first_line(folder, args),
        ([_toad, args @ ..], _) => {
            let input = input.first().map(|file| input_from(folder, file)).unwrap_or_default();
            let Ran { status, stdout, .. } = folder.pipe(input, args);
            let ending = status.map_or("[killed]\n".into(), |it| format!("[status {it}]\n"));
            if status == Some(0) { stdout } else { stdout + &ending }
        }
        _ => panic!("{line:?} is no command"),
    };
    match filter {
        [has, wanted @ ..] if has == "has" => {
            let missing = wanted.iter().filter(|word| !output.contains(*word));
            let missing = missing.map(|word| format!("[lacks {word}]\n"));
            let status = output.lines().filter(|line| line.starts_with("[status"));
            let faults: String = missing.chain(status.map(|line| format!("{line}\n"))).collect();
            assert!(!faults.contains("[lacks"), "{line:?} gives {faults}in\n{output}");
            faults
        }
        _ => output.lines().map(|line| without_prose(line) + "\n").collect(),
    }
}

fn split_at<'w>(words: &'w [String], mark: &str) -> (&'w [String], &'w [String]) {
    match words.iter().position(|word| word == mark) {
        Some(at) => (&words[..at], &words[at + 1..]),
        None => (words, &[]),
    }
}

/// A `.lsp` file has one message on each line, and gets the protocol's headers here.
fn input_from(folder: &Folder, file: &str) -> String {
    let text = folder.read(file);
    if !file.ends_with(".lsp") {
        return text;
    }
    text.lines().map(|line| format!("Content-Length: {}\r\n\r\n{line}", line.len())).collect()
}

/// For a command that never ends by itself.
fn first_line(folder: &Folder, args: &[String]) -> String {
    let mut command = folder.command(args);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    line
}

fn without_prose(line: &str) -> String {
    fn blank(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(blank),
            Value::Object(fields) => {
                for (key, field) in fields {
                    if PROSE.contains(&key.as_str()) { *field = "…".into() } else { blank(field) }
                }
            }
            _ => {}
        }
    }
    match serde_json::from_str::<Value>(line) {
        Ok(mut document) if line.starts_with("{\"") || line.starts_with("[{\"") => {
            blank(&mut document);
            document.to_string()
        }
        _ => line.into(),
    }
}
