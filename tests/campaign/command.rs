//! `toad --campaign FILE`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use crate::common::Folder;

const GAME: [&str; 2] = ["--campaign", "game.json"];

fn start(folder: &Folder) -> Child {
    folder.command(GAME).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

#[test]
fn two_evenings_roll_what_one_would_have() {
    let (first, second) =
        ("let deck = shuffle(1..20)\nlet hp = 60 - 3d6\n", "[deck, hp, d1000000]\n");
    let seeded = [GAME[0], GAME[1], "--seed", "7"];
    let whole = Folder::new().pipe(format!("{first}{second}"), ["--seed", "7"]).stdout;
    let folder = Folder::new();
    let begun = folder.pipe(first, seeded).succeeds().quietly().stdout;
    assert_eq!(begun + &folder.pipe(second, seeded).succeeds().quietly().stdout, whole);
}

#[test]
fn a_kill_at_any_moment_loses_at_most_the_input_in_hand() {
    let folder = Folder::new();
    let seeded = [GAME[0], GAME[1], "--seed", "1"];
    let (setup, turn) =
        ("let log = []; let bulk = shuffle(1..2000)\n", "log += [d1000000]; len(log)\n");
    folder.pipe(setup, seeded).succeeds();
    let (mut rng, mut saved) = (Xoshiro256PlusPlus::seed_from_u64(1), 0);
    for _ in 0..12 {
        let mut child = start(&folder);
        let mut typing = child.stdin.take().unwrap();
        typing.write_all(turn.repeat(100).as_bytes()).unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let first = lines.nth(rng.next_u64() as usize % 3).unwrap();
        std::thread::sleep(Duration::from_micros(rng.next_u64() % 30_000));
        child.kill().unwrap();
        child.wait().unwrap();
        let last = lines.last().unwrap_or(first);
        let seen: usize = last.split(' ').next().unwrap().parse().unwrap();
        saved = folder.pipe("len(log)\n", GAME).succeeds().quietly().stdout.trim().parse().unwrap();
        assert!(saved == seen || saved == seen + 1, "{seen} were seen, and {saved} saved");
    }
    let unbroken =
        Folder::new().pipe(format!("{setup}{}log\n", turn.repeat(saved)), ["--seed", "1"]);
    assert_eq!(folder.pipe("log\n", GAME).stdout.lines().last(), unbroken.stdout.lines().last());
    let mut left: Vec<_> =
        folder.path("").read_dir().unwrap().map(|it| it.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, [".game.json.lock", "game.json"]);
}

#[test]
fn a_second_toad_is_refused_until_the_first_has_left() {
    let folder = Folder::new();
    let mut first = start(&folder);
    first.stdin.as_mut().unwrap().write_all(b"let gold = 3; gold\n").unwrap();
    let mut lines = BufReader::new(first.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "3");
    folder.pipe("gold = 0\n", GAME).fails(1).complains("another toad");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("game.json", folder.path("link")).unwrap();
        folder.pipe("gold = 0\n", ["--campaign", "link"]).fails(1).complains("another toad");
    }
    drop(first.stdin.take());
    first.wait().unwrap();
    folder.pipe("gold\n", GAME).succeeds().prints("3\n");
}

#[test]
fn a_damaged_newer_or_foreign_file_is_left_as_it_is() {
    let folder = Folder::new();
    folder.pipe("let gold = 3\n", GAME).succeeds();
    let good = folder.read("game.json");
    for (text, cause) in [
        (&good[..good.len() / 2], "breaks off at line"),
        (&good.replace("\"values\"", "\"valus\""), "unknown field `valus`"),
        (&good.replace("\"state\": \"", "\"state\": \"x"), "its dice"),
        (&good.replace("campaign\": 1", "campaign\": 2, \"new\": []"), "newer ToadScript"),
        ("let gold = 3", "not a campaign"),
        ("{}", "not a campaign"),
        ("%PDF-1.7", "not a campaign"),
    ] {
        folder.write("game.json", text);
        folder.pipe("1\n", GAME).fails(1).complains("`game.json`").complains(cause).prints("");
        assert_eq!(folder.read("game.json"), text);
    }
    folder.write("game.json", format!("\u{feff}{}", good.replace('\n', "\r\n")));
    folder.pipe("gold\n", GAME).succeeds().prints("3\n");
    folder.pipe("1\n", ["--campaign", "."]).fails(1).complains("not a file");
    folder.pipe("1\n", ["--campaign", "no/game.json"]).fails(1).complains("folder");
}

#[test]
fn a_campaign_moves_with_its_folder_and_takes_new_flags() {
    let folder = Folder::new()
        .file("a/rules.toad", "option edge = 1\nworld \"W\" { set edge = 2 }\nkind pet {}")
        .file("more.toad", "fn more() => 40");
    let flags = ["--campaign", "a/game.json", "--use", "a/rules.toad", "--world", "W"];
    folder.pipe("let newt = pet.new(name: \"Newt\")\n", flags).succeeds().quietly();
    std::fs::rename(folder.path("a"), folder.path("b")).unwrap();
    let with = |input: &str, more: &[&str]| {
        folder.pipe(input, [&["--campaign", "b/game.json"], more].concat())
    };
    with("[newt.name, edge]\n", &[]).quietly().prints("[\"Newt\", 2]\n");
    with("1\n", &["--world", "Nowhere"]).fails(1).complains("Nowhere");
    with("", &["--use", "more.toad", "--set", "edge=3"]).succeeds().quietly();
    with("more() + edge\n", &[]).quietly().prints("43\n");
}

#[test]
fn a_save_that_fails_is_told_and_the_last_good_one_stays() {
    let folder = Folder::new();
    let huge = "let gold = 3\nlet text = \"aaaaaaaaé\"; for n in 1..20 { text += text }; let copy = text\n";
    folder.pipe(huge, GAME).fails(1).complains("16 MB");
    folder.pipe(format!("gold\n{huge}:undo\n"), GAME).succeeds().prints("3\n");
}
