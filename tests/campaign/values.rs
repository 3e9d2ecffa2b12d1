//! Every sort of value comes back as it was, from this release's files and from earlier ones.

use crate::Table;
use crate::common::{Folder, root};

const EVENING: &str = include_str!("format1/evening.repl");
const QUESTIONS: &str = include_str!("format1/questions.repl");

fn after_an_evening() -> Table {
    let mut table = Table::with_rules(include_str!("format1/rules.toad"));
    table.write("party.toad", include_str!("format1/party.toad")).types(EVENING);
    table.hears(&["gathers"]);
    table
}

#[test]
fn every_sort_of_value_comes_back_and_is_stored_the_same_again() {
    let mut first = after_an_evening();
    let mut third = first.next_evening().next_evening();
    assert_eq!(third.heard(), "");
    assert_eq!(third.prompt.campaign().unwrap(), first.prompt.campaign().unwrap());
    for question in QUESTIONS.lines() {
        assert_eq!(third.types(question), first.types(question), "{question}");
    }
    assert!(third.fails("pack = 3").contains("must be a list"));
}

#[test]
fn best_play_comes_back_with_its_choices() {
    let mut first = Table::with_rules("");
    let shown = first.types("let best = best_play(min(d6, choose([3, 9])))\nbest");
    assert!(shown.contains("next best"), "{shown}");
    let mut second = first.next_evening();
    assert_eq!(
        (second.types("best"), second.types("best.plays")),
        (shown, first.types("best.plays"))
    );
}

/// `game.json` is as the release that introduced format 1 wrote it. Never write it again.
#[test]
fn a_campaign_in_format_1_opens_whole() {
    let folder = Folder::new().with_copy("tests/campaign/format1", "game");
    let ran = folder.pipe(QUESTIONS, ["--campaign", "game/game.json"]).succeeds().quietly();
    let answers = std::fs::read_to_string(root().join("tests/campaign/format1/answers.txt"));
    ran.prints(&answers.unwrap().replace("\r\n", "\n"));
}

#[test]
fn the_deepest_value_comes_back() {
    toadscript::with_deep_stack(|| {
        let mut table = Table::with_rules("kind link { next: Any = none }");
        table.types("let deep = 1; for n in 1..990 { deep = link.new(next: deep) }");
        let count = "let n = 0; while [deep] != [1] { deep = deep.next; n += 1 }; n";
        assert_eq!(table.next_evening().types(count), "990");
    })
    .unwrap();
}

#[test]
fn no_damage_to_the_text_panics() {
    let table = after_an_evening();
    let whole = table.prompt.campaign().unwrap();
    let lines: Vec<_> = whole.lines().collect();
    for cut in (1..lines.len() - 1).step_by(7) {
        let failure = table.open(&lines[..cut].join("\n")).err().unwrap();
        assert_eq!(failure.diagnostics()[0].code(), "damaged-campaign");
    }
    let nested = format!("{{\"toad_campaign\": 1, \"inputs\": {}", "[".repeat(100_000));
    assert!(table.open(&nested).err().unwrap().to_string().contains("too deep"));
    let holding = |value: &str| {
        let dice = r#""dice": {"seed": 0, "state": "0 0 0 0"}"#;
        let values =
            format!(r#"{{"uses": ["rules.toad"], "values": [{{"name": "x", "value": {value}}}]}}"#);
        format!(r#"{{"toad_campaign": 1, {dice}, "in_play": {values}}}"#)
    };
    for value in
        [r#"{"$what": 1}"#, r#"{"a": 1, "a": 2}"#, r#"{"$range": [1, 2], "b": 1}"#, "1e999"]
    {
        assert!(
            table.open(&holding(value)).err().unwrap().to_string().contains("damaged"),
            "{value}"
        );
    }
    for value in [
        r#"{"$fraction": [1, 0]}"#,
        r#"{"$range": [-9223372036854775808, 9223372036854775807]}"#,
        r#"{"$joined": [1, "+", "a"]}"#,
        r#"{"$odds": {"outcomes": [], "lost": 1}}"#,
        r#"{"$code": {"text": "fn(x) => ("}}"#,
        r#"{"$code": {"text": "d6"}}"#,
        r#"{"$builtin": "nope"}"#,
    ] {
        let mut opened = table.open(&holding(value)).unwrap();
        opened.hears(&["`x` no longer fits"]);
        assert!(opened.fails("x").contains("`x`") && !opened.types("d6").is_empty());
    }
}
