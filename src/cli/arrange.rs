//! Puts a command line into the one order that clap can read without doubt.
//!
//! The command may be left out, flags may come before it, and code may start with a minus. So the
//! words are sorted into the command, then the flags, then `--` and everything else.

use std::cell::LazyCell;
use std::ffi::OsString;

use clap::{Arg, Command};

pub(super) struct Line {
    pub words: Vec<OsString>,
    /// No command was named, so a word that fails as code may be a mistyped one.
    pub is_implied: bool,
    pub has_json: bool,
}

pub(super) fn arrange(cli: &Command, words: impl IntoIterator<Item = OsString>) -> Line {
    let (mut flags, mut others) = (Vec::new(), Vec::new());
    let mut words = words.into_iter().peekable();
    let first = words.peek().cloned();
    let known = LazyCell::new(|| known_flags(cli, first.as_ref()));
    let mut may_be_command = true;
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        if text == "--" {
            may_be_command = !others.is_empty();
            others.extend(words.by_ref());
        } else if text.starts_with('-') && is_flag(&known, &text) {
            let value = if takes_value(&known, &text) { words.next() } else { None };
            flags.extend([word].into_iter().chain(value));
        } else {
            others.push(word);
        }
    }
    let has = |names: &[&str]| flags.iter().any(|flag| names.iter().any(|name| flag == name));
    let has_json = has(&["--json"]);
    let is_command = |word: &OsString| word == "help" || cli.find_subcommand(word).is_some();
    let is_named = may_be_command && others.first().is_some_and(is_command);
    let command = match others.first() {
        Some(_) if is_named => Some(others.remove(0)),
        _ if has(&["-h", "--help", "-V", "--version"]) => None,
        Some(_) => Some("run".into()),
        None => Some("repl".into()),
    };
    let divider = (!others.is_empty() && command.as_ref().is_some_and(|it| it != "help"))
        .then(|| OsString::from("--"));
    let words = ["toad".into()].into_iter().chain(command).chain(flags).chain(divider);
    Line { words: words.chain(others).collect(), is_implied: !is_named, has_json }
}

/// The flags that a line may have: those of its first word, or of every command if that is none.
fn known_flags(cli: &Command, first: Option<&OsString>) -> Vec<Arg> {
    let named = first.and_then(|word| cli.find_subcommand(word));
    let commands: Vec<_> = named.map_or_else(|| cli.get_subcommands().collect(), |it| vec![it]);
    let flags_of = |command: &Command| {
        let mut command = command.clone();
        command.build();
        command.get_arguments().cloned().collect::<Vec<_>>()
    };
    commands.into_iter().flat_map(flags_of).collect()
}

/// `--seed`, `-n` and `-n5` are flags. `-`, `-1`, `-d6` and `-n + 1` are not.
fn is_flag(known: &[Arg], word: &str) -> bool {
    let mut letters = word.chars();
    match (letters.next(), letters.next()) {
        (Some('-'), Some('-')) => letters.next().is_some_and(char::is_alphabetic),
        (Some('-'), Some(letter)) if letter.is_alphabetic() => {
            let rest = letters.as_str();
            let is_value = rest.starts_with('=') || rest.bytes().all(|it| it.is_ascii_digit());
            rest.is_empty() || is_value && known.iter().any(|it| it.get_short() == Some(letter))
        }
        _ => false,
    }
}

/// Whether the next word belongs to this flag.
fn takes_value(known: &[Arg], word: &str) -> bool {
    let is_named = |flag: &&Arg| match word.strip_prefix("--") {
        Some(long) => flag.get_long() == Some(long),
        None => flag.get_short().is_some_and(|short| word.chars().skip(1).eq([short])),
    };
    known.iter().find(is_named).is_some_and(|flag| flag.get_action().takes_values())
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use crate::cli::args::Cli;

    fn arranged(line: &str) -> String {
        let words = line.split_whitespace().map(Into::into);
        super::arrange(&Cli::command(), words).words.join(" ".as_ref()).to_string_lossy().into()
    }

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn sorts_commands_flags_and_code() {
        assert_eq!(arranged(""), "toad repl");
        assert_eq!(arranged("--use tft"), "toad repl --use tft");
        assert_eq!(arranged("-d6 --json"), "toad run --json -- -d6");
        assert_eq!(arranged("--seed 1 roll d6 -n5"), "toad roll --seed 1 -n5 -- d6");
        assert_eq!(arranged("odds -1 --mean -d4"), "toad odds --mean -- -1 -d4");
        assert_eq!(arranged("roll 2dF --dice -1,0"), "toad roll --dice -1,0 -- 2dF");
        assert_eq!(arranged("--world list list"), "toad list --world list");
        assert_eq!(arranged("-- check"), "toad run -- check");
        assert_eq!(arranged("help odds"), "toad help odds");
        assert_eq!(arranged("--version"), "toad --version");
    }
}
