//! `list`, `show` and `doc`.

use crate::armoury;
use crate::common::{Ran, toad};

fn ask(line: &[&str]) -> Ran {
    armoury().toad([line, &["--use", "armoury.toad"]].concat())
}

#[test]
fn list_alone_counts_the_kinds() {
    let kinds = ask(&["list", "--json", "--world", "Light"]).succeeds().json();
    assert_eq!(kinds[1]["name"], "weapon");
    assert_eq!(kinds[1]["entries"], 1);
    ask(&["list"]).mentions("Something to hit with.").omits("It may be heavy");
}

#[test]
fn list_follows_the_world_and_forgives_a_plural() {
    ask(&["list", "Weapons"]).succeeds().mentions("Great Club").mentions("2d6");
    ask(&["list", "weapon", "--world", "Light"]).mentions("Club").omits("Great");
    ask(&["list", "weapon", "--csv"]).mentions("Great Club,");
    assert_eq!(ask(&["list", "weapon", "--json"]).json()[1]["weight"], 12);
    ask(&["list", "wepon"]).fails(1).complains("`weapon`");
    ask(&["list", "armoury.toad"]).fails(1).complains("--use armoury.toad");
}

#[test]
fn list_knows_worlds_options_and_tables() {
    ask(&["list", "worlds"]).succeeds().mentions("Light").mentions("Nothing heavy.");
    ask(&["list", "options", "--set", "to_hit=19"]).succeeds().mentions("to_hit").mentions("19");
    ask(&["list", "tables"]).succeeds().mentions("mood");
}

#[test]
fn show_gives_an_entry_or_its_sheet() {
    ask(&["show", "weapon", "great", "club"]).succeeds().mentions("Great Club").mentions("heavy");
    assert_eq!(ask(&["show", "weapon", "club", "--json"]).json()["damage"], "d6");
    ask(&["show", "hero", "Olga"]).succeeds().prints("Olga the brave\n");
    ask(&["show", "great", "club"]).fails(2).complains("toad show weapon \"Great Club\"");
    ask(&["show", "weapon"]).fails(2).complains("toad list weapon");
    ask(&["show", "weapon", "Clob"]).fails(1).complains("Club");
    ask(&["show", "weapon", "Great Club", "--world", "Light"]).fails(1).complains("Light");
}

#[test]
fn doc_covers_every_sort_of_name() {
    ask(&["doc", "hits"])
        .succeeds()
        .mentions("hits(bonus = 0)")
        .mentions("Whether an attack hits.");
    ask(&["doc", "weapon"]).mentions("weight: Number = 1").mentions("Rolled on a hit.");
    ask(&["doc", "weapon.damage"]).mentions("damage: Roll").mentions("required");
    ask(&["doc", "mood"]).mentions("angry");
    ask(&["doc", "club"]).mentions("A plain stick.");
    ask(&["doc", "Light"]).mentions("Nothing heavy.");
    ask(&["doc", "round"]).mentions("round(x, to = 1)");
    ask(&["doc", "given"]).mentions("discards");
    ask(&["doc", "hist"]).fails(1).complains("`hits`");
    assert_eq!(ask(&["doc", "weapon", "--json"]).json()[0]["fields"][0]["name"], "damage");
}

#[test]
fn doc_alone_lists_the_names() {
    ask(&["doc"])
        .succeeds()
        .mentions("hits")
        .mentions("weapon")
        .mentions("shuffle")
        .mentions("rigged");
}

#[test]
fn a_file_has_a_reference_too() {
    let ran = armoury().toad(["doc", "--reference", "armoury.toad"]).succeeds();
    ran.mentions("### `hits`").mentions("| `damage: Roll` (required) | Rolled on a hit. |");
}

#[test]
fn the_example_of_every_keyword_is_sound() {
    let topics = toad(["doc", "--json"]).succeeds().json();
    let keywords = topics.as_array().unwrap().iter().filter(|topic| topic["what"] == "keyword");
    let mut examples: Vec<_> = keywords.map(|topic| topic["signature"].as_str().unwrap()).collect();
    examples.dedup();
    assert!(examples.len() > 20);
    let folder = crate::common::Folder::new();
    for (index, example) in examples.iter().enumerate() {
        let world = if example.starts_with("within") { "world \"Low Magic\" {}\n" } else { "" };
        folder.write(format!("{index}.toad"), format!("use toad\n{world}{example}"));
    }
    folder.toad(["check"]).succeeds().quietly();
}
