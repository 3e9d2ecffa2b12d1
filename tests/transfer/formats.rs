//! Markdown pages, JSON and Foundry's roll tables.

use serde_json::json;

use crate::common::Folder;
use crate::tables::table;
use crate::{SCRIPT, import, import_things};

const PAGE: &str = "# Road\n\nProse, with | a bar.\n\n## Weather\n\n| d6 | Sky |\n|:-:|:-|\n\
    | 1-3 | **Rain** 1d6*10 or 1d4*100<br>[fog](x.md) |\n| 4–6 | [[Sun]] \\| <name> |\n^sky\n\n\
    **Foes**\n| `dice: 1d2` | Foe |\n|---|---|\n| 1-2 | orc |\n\n### Prices\n\n| Item | Note |\n|-|-|\n| a | b |\n";

#[test]
fn a_page_gives_its_roll_tables_and_names_the_rest() {
    table("t.md", PAGE, &[])
        .prints(r"table weather roll d6 { 1..3 => 'Rain 1d6*10 or 1d4*100\nfog' 4..6 => 'Sun | <name>' } table foes roll 1d2 { 1..2 => 'orc' }")
        .complains("leaves out 3 (Prices)");
    for choice in ["foes", "2"] {
        table("t.md", PAGE, &["--sheet", choice])
            .prints("table foes roll 1d2 { 1..2 => 'orc' }")
            .quietly();
    }
    table("t.md", PAGE, &["--sheet", "Wether"]).fails(1).complains("Did you mean `Weather`?");
    table(
        "t.md",
        "# Brews\n\n## d2 Colour\n\n1. red\n1. blue\n\n## Taste\n\n- sweet\n- sour\n",
        &[],
    )
    .prints("table colour roll d2 { 1 => 'red' 2 => 'blue' } table taste { 'sweet' 'sour' }");
}

#[test]
fn what_markdown_would_drop_is_named() {
    table("t.md", "| d2 | x |\n|-|-|\n| 1-2 | a | extra |\n", &[])
        .fails(1)
        .complains("`extra` stands under no heading");
    table("t.md", "Prose.\n\n| d2 | x |\n|-|-|\n| 1-2 | a |\n\n| 3 | b |\n", &[])
        .succeeds()
        .complains("is in no table");
}

#[test]
fn entries_may_go_on_in_the_next_table_and_keep_their_markdown() {
    import_things("# A\n\n| name | doc |\n|-|-|\n| **Rod** | *Long*. |\n\n# B\n\n| name | doc |\n|-|-|\n| Orb | |\n")
        .mentions("## *Long*.\nthing \"Rod\" {}\n\nthing \"Orb\" {}")
        .quietly();
    import_things("name,doc\nRod,\"See:\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\"\n")
        .mentions("## | 1 | 2 |\nthing \"Rod\"");
}

#[test]
fn json_entries_read_as_the_sheet_does() {
    let first = r#""formula": "RRM3", "cost": 12.5, "tags": ["duel", "sport"]"#;
    let second = r#""cost": 25, "tags": null, "formula": "KKI3""#;
    let (one, two) = (
        format!(r#"{{"name": "\u00c9scrime", {first}}}"#),
        format!(r#"{{{second}, "name": "Maps"}}"#),
    );
    for file in [
        format!("[{one},\n{two}]"),
        format!("{{\"skills\": [{one}, {two}]}}"),
        format!("{one}\n{two}\n"),
        format!("```json\n[{one}, {two}]\n```\n"),
        format!("{{\"Éscrime\": {{{first}}}, \"Maps\": {{{second}}}}}"),
    ] {
        import("skill", file).prints(SCRIPT).quietly();
    }
    import("skill", "[{\"name\": \"A\", \"formula\": \"KI2\",\n \"cost\": \"lots\"}]")
        .fails(1)
        .complains("sheet.csv:2:10");
    import("skill", r#"[{"name": "A", "name": "B"}]"#).fails(1).complains("twice");
    import("skill", r#"[{"name": "A",}]"#).fails(1).complains("not valid JSON: trailing comma");
    table("t.json", "[".repeat(100_000), &[]).fails(1).complains("not valid JSON");
}

#[test]
fn a_foundry_table_is_read_as_players_see_it() {
    let old = json!({"name": "Road Foes", "description": "<p>Roll &amp; pray</p>", "formula": "1d4", "results": [
        {"text": "<b>[[1d4+1]]</b> @UUID[Actor.x]{Goblins}, [[/r 2d6]] gp", "range": [1, 2], "weight": 1},
        {"text": "a map", "range": [1, 2], "weight": 1},
        {"text": "Loot", "documentCollection": "RollTable", "range": ["3", "4"], "weight": 1},
    ]});
    table("t.json", old.to_string(), &[])
        .prints("## Roll & pray table road_foes roll 1d4 { 1..2 => '{1d4 + 1} Goblins, 2d6 gp; a map' 3..4 => 'Loot' }")
        .complains("rolls on another table");
    let new = json!({"name": "Loot", "formula": "", "replacement": false, "results": [
        {"name": "Coin", "description": "<p>Bent.</p>", "range": [1, 1], "weight": 3},
    ]});
    table("t.json", new.to_string(), &[])
        .prints("table loot weighted { 3 => { name: 'Coin', description: 'Bent.' } }")
        .complains("does not draw a result of this table twice");
}

#[test]
fn a_table_keeps_its_odds_through_foundry() {
    let script = r#"table road roll 2d6 { ..4 => "{d4 + 1} <b>wolves</b> & co", 7 or 9 => "rain", else => "sun" }
table loot weighted { 0.5 => "a", 0.25 => "b" }
table omen roll d66 { 11..36 => "a", 41..66 => "b" }
table deep { loot(), "c" }"#;
    let folder = Folder::new().file("a.toad", script);
    for name in ["road", "loot", "omen"] {
        folder
            .toad(["export", name, "--foundry", "--use", "a.toad", "-o", "t.json", "--replace"])
            .succeeds();
        folder.toad(["import", "table", "t.json", "-o", "b.toad", "--replace"]).succeeds();
        let odds = |file| {
            folder
                .toad(["odds", &format!("{name}()"), "--use", file, "--fractions"])
                .succeeds()
                .stdout
        };
        assert_eq!(odds("b.toad"), odds("a.toad"));
    }
    folder
        .toad(["export", "deep", "--foundry", "--use", "a.toad"])
        .fails(1)
        .complains("worked out by code");
    folder.toad(["export", "loot", "--use", "a.toad"]).fails(1).complains("--foundry");
}

#[test]
fn a_page_keeps_its_lists_and_sentences_beside_its_tables() {
    let page = "## Foes\nRoll every turn.\n\n| d2 | Foe |\n|-|-|\n| 1 | [[Giant Rat|rats]] ~5~ |\n\
        | 2 | ~~Wight~~ Wraith |\n\n## Rumours (d2)\n1. a\n2. b\n\n## To do\n- snacks\n";
    table("t.md", page, &[])
        .prints("## Roll every turn. table foes roll d2 { 1 => 'rats ~5~' 2 => 'Wraith' } table rumours roll d2 { 1 => 'a' 2 => 'b' }")
        .complains("leaves out 3 (To do)")
        .complains("struck out");
}

#[test]
fn foundry_results_may_overlap_or_lack_a_name() {
    let file = |results| json!({"name": "Fen", "formula": "1d8", "results": results}).to_string();
    let overlapping = json!([
        {"text": "Frogs", "range": [1, 4]}, {"text": "Hag", "range": [5, 8]}, {"text": "Lamp", "range": [4, 8]},
    ]);
    table("t.json", file(overlapping), &[])
        .prints("table fen roll 1d8 { 1..3 => 'Frogs' 4 => 'Frogs; Lamp' 5..8 => 'Hag; Lamp' }")
        .quietly();
    let mixed = json!([
        {"name": "", "description": "<p>[[2d4]] frogs</p>", "range": [1, 6]},
        {"name": "Hag", "description": "Wants gold", "range": [7, 8]},
    ]);
    table("t.json", file(mixed), &[])
        .prints("table fen roll 1d8 { 1..6 => { name: '{2d4} frogs', description: '' } 7..8 => { name: 'Hag', description: 'Wants gold' } }")
        .quietly();
}
